"""Binary files."""

from pathlib import Path

import numpy as np

from bench.results import Target
from bench.signals import scratch_folder, walk, walk_query, walk_seed

READING = Target("Time of a search in a file, checked for changes at each read, over that of the same array")


def write(path, seed, length):
    import edfio
    import h5py
    import soundfile

    values = walk(seed, length)
    if path.suffix == ".npy":
        np.save(path, values)
    elif path.suffix == ".h5":
        with h5py.File(path, "w") as file:
            file["walk"] = values
    elif path.suffix == ".edf":
        edfio.Edf([edfio.EdfSignal(values, 250)]).write(path)
    elif path.suffix == ".fa":
        bases = np.random.default_rng(seed).choice(np.frombuffer(b"ACGT", np.uint8), (length // 80, 80))
        path.write_bytes(b"\n".join([b">walk", *map(bytes, bases), b""]))
    else:
        soundfile.write(path, values / np.abs(values).max(), 8000)


def search(query, path, loaded):
    import warpseek as ws

    series = np.asarray(ws.read_series(path)) if loaded else path
    return lambda: ws.search(query, series, threads=1).starts


def run(bench):
    length = 10**6 if bench.quick else 2 * 10**7
    for suffix in ".npy", ".h5", ".wav", ".flac", ".edf", ".fa":
        with scratch_folder() as folder:
            path, name = Path(folder, f"walk{suffix}"), f"`{suffix}`, random walk of {length:,} points"
            bench.call(write, path, walk_seed(bench), length)
            stored, loaded = bench.in_turns(*(bench.timer(search, walk_query(bench), path, flag) for flag in (0, 1)))
        bench.agree(name, stored.answer, loaded.answer, tolerance=0)
        bench.ratio(READING, name, stored, loaded)

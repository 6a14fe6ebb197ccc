"""The series that are searched, and the queries that are cut from them."""

import functools
import tempfile

import numpy as np

from .environments import ROOT

GENERATED_POINTS = 2_000_000
QUICK_POINTS = 200_000
CHUNK = 1 << 20
ECG_RECORDS = (100, 106, 119, 200, 233)
FILES = {
    "EEG": "long/eeg/S001R03.edf",
    "speech": "long/speech/digits.wav",
    "DNA": "long/dna/ecoli.fna.gz",
    "ECG at 90 Hz": "long/mitdb90/210.hea",
    "power demand": "long/sensors/PJME_hourly.csv.gz",
}


def power(count):
    """A power of ten as the tables show it."""
    return "10" + str(round(np.log10(count))).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def scratch_folder():
    """A temporary folder on disk, since the system's own may be in memory."""
    (ROOT / "build").mkdir(exist_ok=True)
    return tempfile.TemporaryDirectory(dir=ROOT / "build")


def ecg_file(bench):
    return f"long/mitdb/{bench.rng('ECG').choice(ECG_RECORDS)}.hea"


def read(bench, relative, columns=None):
    """A real recording as float64 (time, channels), or None if it is absent."""
    import warpseek as ws

    path = bench.data(relative)
    return None if path is None else np.array(ws.read_series(path, columns), dtype=float, order="C")


def _one_channel(bench, name):
    if name in ("random walk", "noise"):
        steps = bench.rng(name).normal(size=GENERATED_POINTS * 10 // 9)
        return steps if name == "noise" else steps.cumsum()
    if name in ("steps", "spikes"):  # Faint noise, with a large change about once in 200 samples.
        noise, sizes = bench.rng(name).normal(size=(2, GENERATED_POINTS // 2))
        changes = sizes * (bench.rng(name, "places").random(len(sizes)) < 0.005)
        return 0.02 * noise + (changes.cumsum() if name == "steps" else changes)
    values = read(bench, ecg_file(bench), [0]) if name == "ECG" else read(bench, FILES[name])
    return None if values is None else values.T.ravel()  # The EEG's channels go end to end.


def split(bench, values):
    """The part to search, and the last tenth, from which queries are cut."""
    edge = len(values) * 9 // 10
    return values[: min(edge, QUICK_POINTS) if bench.quick else edge], values[edge:]


def recordings(bench, names):
    """(name, series, spare) for each of these one-channel signals that is at hand."""
    for name in names:
        values = _one_channel(bench, name)
        if values is not None:
            yield name, *split(bench, values)


def cut_query(bench, name, spare, length):
    """A query from a seeded place. Flat ones are passed over, as the peers would divide by zero."""
    for start in bench.rng(name, length).permutation(len(spare) - length + 1):
        query = spare[start : start + length]
        if np.all(np.ptp(query, axis=0) > 0):
            return query.copy()
    raise ValueError(f"every {length} samples at the end of {name} have a flat channel")


def _fill_walk(values, level, state):
    for index in range(len(values)):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        level += np.int64(state) / 2.0**63
        values[index] = level
    return level


@functools.cache
def _compiled_fill_walk():
    import numba

    return numba.njit(cache=True, nogil=True)(_fill_walk)


def walk_chunks(seed, length):
    """A random walk with steps uniform in ±1, from a congruential generator: NumPy's take longer than a search."""
    rng, level = np.random.default_rng(seed), 0.0
    for start in range(0, length, CHUNK):
        values = np.empty(min(CHUNK, length - start))
        level = _compiled_fill_walk()(values, level, rng.integers(2**64, dtype=np.uint64))
        yield values


def fill_with_walk(values, seed):
    """Write a walk into an array of any dtype. Integers get larger steps, and wrap around."""
    for index, chunk in enumerate(walk_chunks(seed, len(values))):
        steps = (chunk * 16).astype(np.int64) if values.dtype.kind == "i" else chunk
        values[index * CHUNK : (index + 1) * CHUNK] = steps
    return values


def walk(seed, length, dtype=np.float64):
    return fill_with_walk(np.empty(length, dtype), seed)


def walk_query(bench, length=128):
    return bench.rng("query", length).normal(size=length).cumsum()


def walk_seed(bench):
    return int(bench.rng("walk").integers(2**32))

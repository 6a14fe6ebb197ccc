"""Each command, beside a script that makes the same call, and one that uses a peer.

Commands and scripts are timed once, as whole processes on one core, with compiled code cached if the library keeps
it. Growth is timed inside a warm process, since start-up would hide it.
"""

import contextlib
import io
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.harness import Timing
from bench.results import Target
from bench.signals import scratch_folder, walk_query

SCRIPT = Target("Time of a command over that of a script that makes the same call", at_most=1.2)
SCRIPT_WORST = Target("The worst of those commands", at_most=1.5, summary="worst")
GROWTH = Target("Growth of a command's time from a small file to a large, over its job's", at_most=1.3, summary="worst")
PEER = Target("A command against a script that uses a peer, on a small file", at_least=1, summary="worst")

PREAMBLE = "import sys, numpy as np; file = sys.argv[1]\n"
PEERS = {
    "STUMPY's Euclidean profile": """
import stumpy
profile = stumpy.stump(np.loadtxt(file), 100)[:, 0]
print(profile.argmin(), profile.argmax())""",
    "tslearn": """
from tslearn.clustering import TimeSeriesKMeans
model = TimeSeriesKMeans(4, metric="dtw", metric_params={"sakoe_chiba_radius": 10}, random_state=0)
print(model.fit_predict(np.loadtxt(file, delimiter=",")[:, 1:]))""",
    "aeon's MiniRocket": """
from aeon.classification.convolution_based import MiniRocketClassifier
train, test = (np.loadtxt(file, delimiter=",") for _ in range(2))
print(MiniRocketClassifier().fit(train[:, 1:], train[:, 0].astype(int)).score(test[:, 1:], test[:, 0]))""",
    "aeon": """
from aeon.distances import msm_alignment_path
print(msm_alignment_path(np.loadtxt(file), np.loadtxt(file)))""",
}


def write_walk(path, rng, rows):
    np.savetxt(path, rng.normal(size=rows).cumsum(), "%.4f")


def write_log(path, rng, rows, rooms=False):
    """A reading a second, of which one in a thousand is missing. With `rooms`, each 1,000 rows are a group."""
    times = np.datetime_as_string(np.datetime64("2024-01-01", "s") + np.arange(rows)).tolist()
    values = [f"{value:.4f}" for value in rng.normal(size=rows).cumsum().tolist()]
    values[500::1000] = [""] * len(values[500::1000])
    columns = {"time": times, "level": values} | ({"room": [f"r{row // 1000}" for row in range(rows)]} if rooms else {})
    path.write_text("\n".join(map(",".join, [columns, *zip(*columns.values(), strict=True)])) + "\n")


def write_set(path, rng, cases):
    """Noisy waves of four classes, with a label first in each row."""
    labels = np.arange(cases) % 4
    waves = np.sin(np.outer(labels + 1, np.linspace(0, 6, 100)) + rng.random((cases, 1)))
    np.savetxt(path, np.c_[labels, waves + 0.3 * rng.normal(size=waves.shape)], ["%d"] + ["%.4f"] * 100, ",")


def write_rooms(path, rng, rows):
    write_log(path, rng, rows, rooms=True)


class Job(NamedTuple):
    command: str
    script: str
    """Leaves in `answer` some of what the command prints."""
    write: Callable
    sizes: tuple[int, int]
    power: int = 1
    """The job grows as this power of the size."""
    peer: str | None = None


LOG = write_log, (200_000, 2_000_000)
WALK = write_walk, (8_000, 24_000), 2, "STUMPY's Euclidean profile"
JOBS = (
    Job("inspect FILE", "answer = [f'{len(ws.read_series(file)):,}']", *LOG),
    Job(
        "search query.csv FILE -k 10 --group-by room",
        "answer = ws.search('query.csv', ws.read_groups(file, 'room'), k=10).starts",
        write_rooms,
        (100_000, 1_000_000),
    ),
    Job(
        "search query.csv FILE -k 10 --resample 2s --fill 3",
        "answer = ws.search('query.csv', file, k=10, resample='2s', fill=3).starts",
        *LOG,
    ),
    Job("detect FILE --like query.csv", "answer = ws.detect(['query.csv'], file).starts", *LOG),
    Job("motifs FILE --length 100", "answer = ws.motifs(file, 100).starts.ravel()", *WALK),
    Job("discords FILE --length 100", "answer = ws.discords(file, 100).starts", *WALK),
    Job(
        "cluster FILE -k 4 --window 10 --format csv",
        "answer = ws.KMeans(4, window=10, random_state=0).fit(ws.read_dataset(file)[0]).distances_",
        write_set,
        (200, 4_000),
        peer="tslearn",
    ),
    Job(
        "classify FILE FILE --model ridge",
        "train, test = ws.read_dataset(file), ws.read_dataset(file)\n"
        "answer = [f'{ws.KernelRidgeClassifier().fit(*train).score(*test):.4f}']",
        write_set,
        (200, 600),
        power=2,
        peer="aeon's MiniRocket",
    ),
    Job(
        "align FILE FILE --measure msm",
        "answer = ws.align(ws.read_series(file), ws.read_series(file), measure='msm').path.ravel()",
        write_walk,
        (4_000, 16_000),
        power=2,
        peer="aeon",
    ),
)


def process(arguments, folder):
    """The seconds that this environment's Python takes, and the words and numbers that it prints."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True, text=True)
    return time.perf_counter() - start, re.findall(r"[^\s,]+", done.stdout)


def warm_command(arguments, folder):
    from warpseek.cli import main

    def call():
        text = io.StringIO()
        with contextlib.chdir(folder), contextlib.redirect_stdout(text), contextlib.redirect_stderr(text):
            if main(arguments):
                raise RuntimeError(text.getvalue())

    return call


def measure(bench, job, folder, peers):
    def timed(arguments, on):
        return Timing(*bench.call(process, arguments, folder, on=on), on)

    sizes = [size // (5 if bench.quick else 1) for size in job.sizes]
    files = {size: f"{job.write.__name__}_{size}.csv" for size in sizes}
    commands = {size: job.command.replace("FILE", file).split() for size, file in files.items()}
    for size, file in files.items():
        if not (folder / file).exists():
            job.write(folder / file, bench.rng(file), size)
    if job.peer and job.peer not in peers:
        for _ in range(1 + ("aeon" in job.peer)):  # Only aeon keeps its compiled code for the next process.
            peers[job.peer] = timed(["-c", PREAMBLE + PEERS[job.peer], files[sizes[0]]], "peers")

    name, script = f"`{job.command}`", f"{PREAMBLE}import warpseek as ws\n{job.script}\nprint(*answer)"
    for cpu in bench.cpus:
        small, large = (bench.time(warm_command, command, folder, on=cpu).seconds for command in commands.values())
        growth, note = large / small / (sizes[1] / sizes[0]) ** job.power, f"{large:.3f} s / {small:.3f} s"
        bench.record(GROWTH, f"{name}, {sizes[0]:,} to {sizes[1]:,} rows", growth, cpu=cpu, note=note)
        for size in sizes:
            ours, theirs = timed(["-m", "warpseek", *commands[size]], cpu), timed(["-c", script, files[size]], cpu)
            printed = iter(ours.answer)  # Each word is sought after the one before.
            bench.check(all(word in printed for word in theirs.answer), f"{name}: the script's answer differs")
            bench.ratio([SCRIPT, SCRIPT_WORST], f"{name}, {size:,} rows", ours, theirs)
            if job.peer and size == sizes[0]:
                bench.ratio(PEER, f"{name} against {job.peer}", peers[job.peer], ours)


def run(bench):
    peers = {}
    with scratch_folder() as folder:
        np.savetxt(Path(folder, "query.csv"), walk_query(bench))
        for job in JOBS:
            measure(bench, job, Path(folder), peers)

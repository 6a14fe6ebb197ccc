"""Starting and stopping the command."""

import os
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from bench.harness import Timing
from bench.results import Target
from bench.signals import scratch_folder, walk_query

SMALL = Target("Time of a small `warpseek search` over a script that calls one cached Numba function", at_most=1.3)
HELP = Target("Time of `warpseek --help` over that script", at_most=0.5)
INTERRUPT = Target("From Ctrl-C to the command's exit", at_most=0.5, summary="worst", unit="s")

WARPSEEK = [sys.executable, "-m", "warpseek"]
SCRIPT = """
import numba, numpy

@numba.njit(cache=True)
def first(values):
    return values[0]

print(first(numpy.ones(10)))
"""


def process_seconds(command, **variables):
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | variables, check=True, capture_output=True)
    return time.perf_counter() - start


def warm_timings(commands, repeats):
    """Median times after a first round. The commands take turns, so that a slow spell falls on them all."""
    rounds = [[process_seconds(command) for command in commands] for _ in range(1 + repeats)]
    return [Timing(statistics.median(times), None, "native") for times in zip(*rounds[1:], strict=True)]


def heed_interrupts():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs inherit "ignore".


def interrupt(command, wait):
    """Seconds from SIGINT to exit, and the exit status."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, preexec_fn=heed_interrupts, **quiet) as process:
        time.sleep(wait)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        status = process.wait()
    return time.perf_counter() - start, status


def starting(bench, folder):
    query, series = walk_query(bench), bench.rng("series").normal(size=10_000).cumsum()
    for name, values in {"query": query, "series": series}.items():
        np.save(folder / f"{name}.npy", values)
        np.savetxt(folder / f"{name}.csv", values)
    (folder / "script.py").write_text(SCRIPT)
    searches = [[*WARPSEEK, "search", folder / f"query.{kind}", folder / f"series.{kind}"] for kind in ("npy", "csv")]
    commands = [[sys.executable, folder / "script.py"], [*WARPSEEK, "--help"], *searches]
    script, usage, binary, text = bench.call(warm_timings, commands, 3 if bench.quick else 9)
    bench.ratio(SMALL, "10,000 points in a `.npy` file", binary, script)
    bench.ratio(SMALL, "10,000 points in a CSV file", text, script)
    bench.ratio(HELP, "`warpseek --help`", usage, script)


def stopping(bench, folder):
    """Noise prunes badly, and there are many copies of it, so each of these searches would run for seconds."""
    noise = bench.rng("noise").normal(size=10**7)
    np.save(folder / "noise.npy", noise)
    copies = [folder / f"noise{copy}.npy" for copy in range(200)]
    for copy in copies:
        copy.symlink_to(folder / "noise.npy")
    cases = [(4096, "20%", "dtw"), (256, "10%", "dtw"), (1024, "10%", "mdc"), (20_000, "0", "euclidean")]
    for length, window, measure in cases[:1] if bench.quick else cases:
        np.save(folder / "query.npy", bench.rng("noise", length).normal(size=length))
        np.save(folder / "short.npy", noise[: length + 100])
        search = [*WARPSEEK, "search", "--window", window, "--measure", measure, folder / "query.npy"]
        [short] = bench.call(warm_timings, [[*search, folder / "short.npy"]], 1)
        name = f"{measure} search of noise, query of {length:,}"
        seconds, status = bench.call(interrupt, [*search, *copies], short.seconds + 1)
        bench.check(status == 130, f"{name}: the exit status after Ctrl-C was {status}")
        bench.record(INTERRUPT, name, seconds)


def run(bench):
    bench.call(process_seconds, [*WARPSEEK, "compile", "search"])
    with scratch_folder() as folder:
        starting(bench, Path(folder))
        stopping(bench, Path(folder))

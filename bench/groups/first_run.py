"""The first run, from an empty cache."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

from bench.environments import ROOT
from bench.groups.startup import WARPSEEK, process_seconds
from bench.harness import Timing
from bench.results import Target
from bench.signals import scratch_folder

GUIDE = Target("Time of the guide's first search over that of release 0.2.0", at_most=0.25)
NOTEBOOK = Target("Time of a notebook of 21 steps over that of release 0.2.0", at_most=0.5)
FEATURE = Target("Compiling, in the first use of a feature", at_most=5, summary="worst", unit="s")
FILTER = Target("Compiling the search filter, which only long or many searches wait for", unit="s")

RELEASE = "301561f"
TIMED = """
import time
import numpy as np
import warpseek as ws
from warpseek.subsequence.filter_choice import compile_filter

series = np.random.default_rng(0).normal(size=3000).cumsum()
cases, labels, x, y = series.reshape(60, 50), np.arange(60) % 2, series[:50], series[50:100]
many = series.reshape(20, 50, 3)
for name in ws.__all__:
    getattr(ws, name)
began = time.perf_counter()
{}
print(time.perf_counter() - began)
"""
FIRST_USES = (
    "ws.search(x, series, measure='mdc')",
    "ws.search(many[0], series.reshape(-1, 3))",
    "ws.distance_profile(x, series)",
    "ws.detect([x], series)",
    "ws.motifs(series, 50)",
    "ws.discords(series, 50)",
    "ws.matrix_profile(series, 50, measure='euclidean')",
    "ws.distance(x, y)",
    "ws.align(x, y)",
    "ws.pairwise(cases)",
    "ws.pairwise(cases, measure='msm')",
    "ws.align(x, series, relax='y')",
    "ws.KNeighborsClassifier(window='auto').fit(cases, labels).predict(cases)",
    "ws.LDML().fit(many, labels[:20])",
    "ws.KMeans(2).fit(cases)",
    "ws.KernelRidgeClassifier().fit(cases, labels)",
)


def export_release(folder):
    """The folder that holds the last release's package, or None if the repository's history is not at hand."""
    archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        return None
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "src"], check=True)  # As installing would.
    return folder / "src"


def cold_seconds(command, **variables):
    with scratch_folder() as empty:
        return process_seconds(command, NUMBA_CACHE_DIR=empty, **variables)


def compiling_seconds(statement):
    with scratch_folder() as empty:
        command = ["env", f"NUMBA_CACHE_DIR={empty}", sys.executable, "-c", TIMED.format(statement)]
        return float(subprocess.check_output(command))


def against_release(bench, release):
    jobs = (
        [] if bench.quick else [(NOTEBOOK, "`bench/notebook.py`", [sys.executable, "-P", ROOT / "bench/notebook.py"])]
    )
    if record := bench.data("long/mitdb/119.hea"):
        search = [*WARPSEEK, "search", "--query-span", "1.2s..1.8s", record, "--columns", "MLII", "-k", "600"]
        jobs.append((GUIDE, "600 beats in half an hour of ECG, with no plot", search))
    for target, name, command in jobs:
        now = bench.call(cold_seconds, command, cores=2)
        then = bench.call(cold_seconds, command, PYTHONPATH=str(release), cores=2)
        bench.ratio(target, name, Timing(now, None, "native"), Timing(then, None, "native"))


def run(bench):
    with scratch_folder() as folder:
        if release := export_release(Path(folder)):
            against_release(bench, release)
        else:
            bench.skip("the comparisons with release 0.2.0, which need the repository's history")
    for statement in FIRST_USES[:1] if bench.quick else FIRST_USES:
        bench.record(FEATURE, f"`{statement}`", bench.call(compiling_seconds, statement))
    if not bench.quick:
        bench.record(FILTER, "one channel", bench.call(compiling_seconds, "compile_filter()"))

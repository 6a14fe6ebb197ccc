import subprocess
import sys

LATER = """
import numpy as np
from numba.core.event import install_recorder
import warpseek as ws
from warpseek.cli import main

assert main(["compile", "search", "bounds"]) == 0
series = np.random.default_rng(1).normal(size=(30_000, 3)).cumsum(axis=0)
with install_recorder("numba:compiler_lock") as loading_or_compiling:
    for values in series, series[:, 0].astype("f4"):
        for options in {"k": 5}, {"measure": "euclidean"}, {"measure": "mdc"}, {"max_distance": 12, "window": 0.2}:
            stats = ws.search(values[100:300], values, **options).stats
            assert stats.judged < stats.windows
        ws.lb_keogh(values[:50], values[50:100], window=3)
print(len(loading_or_compiling.buffer))
"""


def test_later_jobs_need_no_other_kernels():
    lines = subprocess.check_output([sys.executable, "-c", LATER], text=True).splitlines()
    assert [line.split()[0] for line in lines] == ["search", "bounds", "The", "0"]


def test_an_unknown_feature_is_refused_before_any_work(run):
    assert run("compile search serch").error.startswith("'serch' is not a feature. The features are search, ")

"""Compile warpseek for this CPU and keep the result, so that no later run has to wait.
Use it when building a container image, or on each worker of a cluster."""

import argparse
import time
from collections.abc import Callable
from typing import Any

import warpseek as ws

EXAMPLES = """\
warpseek compile
warpseek compile search distance"""


def _search(cases: Any) -> None:
    from ..files.delimited.narrowing import compile_narrowing
    from ..subsequence.filter_choice import compile_filter

    compile_narrowing()
    compile_filter(cases.shape[2])
    query, series = cases[0], cases.reshape(-1, cases.shape[2])
    for measure in ("dtw", "euclidean", "mdc"):
        ws.search(query, series, measure=measure, window=2)
        ws.distance_profile(query, series, measure=measure, window=2)
    ws.search(query, query, measure="euclidean")  # A few windows have another kernel than a long stretch of them.
    ws.search(query, series.repeat(8, axis=0), window=None, max_distance=1e9, amplitude=(0, 9))


def _detect(cases: Any) -> None:
    from ..subsequence.filter_choice import compile_filter

    compile_filter(cases.shape[2])
    ws.detect([cases[0]], cases.reshape(-1, cases.shape[2])).marks(0)
    repeating = cases[:1, :4].repeat(4000, axis=0).reshape(-1, cases.shape[2])  # Chains of ties have a kernel.
    ws.detect([repeating[:32]], repeating, max_score=0.5, threads=1)


def _patterns(cases: Any) -> None:
    series = cases.reshape(-1, cases.shape[2]).repeat(8, axis=0).cumsum(axis=0)  # Long enough to repay the filters.
    for find in (ws.matrix_profile, ws.discords):
        for measure in ("dtw", "euclidean"):
            find(series, 32, measure=measure)


def _for_each_measure(job: Callable[[Any, str], object]) -> Callable[[Any], object]:
    return lambda cases: [job(cases, measure) for measure in ("dtw", "euclidean", "ddtw", "mdc")]


def _other_measures(cases: Any) -> None:
    for measure in ("wdtw", "msm", "twe", "erp", "lcss"):
        ws.align(cases[0], cases[1], measure=measure)
        ws.pairwise(list(cases), measure=measure)
    ws.align(cases[0], cases[1], relax="y")


def _labels(cases: Any) -> list[int]:
    return [index % 2 for index in range(len(cases))]


JOBS: dict[str, Callable[[Any], object]] = {
    "search": _search,
    "detect": _detect,
    "patterns": _patterns,
    "distance": _for_each_measure(lambda cases, name: ws.distance(cases[0], cases[1], measure=name, normalize=True)),
    "align": _for_each_measure(lambda cases, name: ws.align(cases[0], cases[1], measure=name)),
    "pairwise": _for_each_measure(lambda cases, name: ws.pairwise(list(cases), measure=name)),
    "measures": _other_measures,
    "bounds": lambda cases: [bound(cases[0], cases[1]) for bound in (ws.lb_kim, ws.lb_keogh)] + [ws.envelope(cases[0])],
    "classify": lambda cases: ws.KNeighborsClassifier(window="auto").fit(list(cases), _labels(cases)).predict([*cases]),
    "ridge": lambda cases: ws.KernelRidgeClassifier().fit(list(cases), _labels(cases)),
    "cluster": lambda cases: ws.KMeans(2, random_state=0).fit(list(cases)),
}
"""For each feature, a tiny job that uses its kernels. It is given an array of shape (cases, time, channels)."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=f"any of {', '.join(JOBS)} (default: all)")


def run(args: argparse.Namespace) -> None:
    import numpy as np

    from ..kernels.cache import require_folder

    if unknown := [name for name in args.features if name not in JOBS]:
        raise ValueError(f"{unknown[0]!r} is not a feature. The features are {', '.join(JOBS)}.")
    folder = require_folder()
    for name in dict.fromkeys(args.features or JOBS):
        began = time.perf_counter()
        for channels in (1, 2):  # One channel has kernels of its own, and any greater number shares the others.
            JOBS[name](np.random.default_rng(0).normal(size=(40, 32, channels)))
        print(f"{name:<10}{time.perf_counter() - began:5.1f} s", flush=True)
    print(f"The compiled code is in {folder}")

"""Search against the UCR Suite."""

import time
from functools import partial
from typing import NamedTuple

import numpy as np

from bench.harness import Timing
from bench.results import Target
from bench.sides import check_against_ucr, our_search, places, ucr_search
from bench.signals import cut_query, recordings

SIGNALS = ("random walk", "ECG", "EEG", "speech", "DNA", "noise")
LENGTHS = (16, 64, 128, 512, 1024, 4096)
PERCENTS = (1, 5, 10, 20)
PEER_LIMIT_SECONDS = 20
SHORTENED_SECONDS = {True: 5, False: 1}  # In the core grid and outside it, where there are five times as many.

DTW = Target("DTW against `ucrdtw`, full grid", at_least=40)
DTW_WORST = Target("DTW against `ucrdtw`, worst case of the full grid", at_least=10, summary="worst")
DTW_CORE = Target("DTW against `ucrdtw`, core grid", at_least=20)
DTW_WHOLE = Target("DTW against `ucrdtw`, the cases of the full grid that were not shortened")
EUCLIDEAN = Target("Euclidean against `ucrdtw` at radius 0, full grid", at_least=45)
EUCLIDEAN_CORE = Target("Euclidean against `ucrdtw` at radius 0, core grid", at_least=25)
GENERIC = Target("DTW against `ucrdtw`, 5% windows, compiled for a generic CPU", at_least=5)
TOP_TEN = Target("Time of `k=10` over `k=1`", at_most=2)
TOP_HUNDRED = Target("`k=100` against `ucrdtw` finding one match", at_least=5)
THOUSAND = Target("`max_distance` giving 1,000 matches against `ucrdtw` finding one", at_least=5)
THOUSAND_WORST = Target("The worst of those cases of 1,000 matches", at_least=3, summary="worst")
DTYPES = {dtype: Target(f"Time of {dtype} input over float64", at_most=1) for dtype in ("float32", "int16")}
NORMALIZE = {
    "center": Target('Time of `normalize="center"` over the default', at_most=1),
    False: Target("Time of `normalize=False` over the default", at_most=1),
}


class Job(NamedTuple):
    """A case of the grid, with the peer's timing of it. A `percent` of 0 is Euclidean."""

    name: str
    query: np.ndarray
    series: np.ndarray
    percent: int
    radius: int
    peer: Timing
    is_whole: bool = True


def shortened(query, series, radius, limit, goal):
    """Time the peer on ever longer prefixes. Give one that takes about `goal`, or None if all fits in `limit`."""
    windows, total = 16, len(series) - len(query) + 1
    while windows < total:
        length = windows + len(query) - 1
        call, start = ucr_search(query, series[:length], radius), time.perf_counter()
        answer = call()
        seconds = time.perf_counter() - start
        if seconds * total / windows <= limit:  # Its pace only rises, as its best match so far improves.
            return None
        if seconds > goal / 2:
            return length, Timing(seconds, answer, "ucr")
        windows = int(windows * (goal / seconds if seconds > goal / 30 else 4))
    return None


def time_peer(bench, signal, query, series, percent, in_core):
    radius = len(query) * percent // 100
    name = f"{signal}, query of {len(query):,}, {f'{percent}% window' if percent else 'Euclidean'}"
    scale = 0.05 if bench.quick else 1
    limits = PEER_LIMIT_SECONDS * scale, SHORTENED_SECONDS[in_core] * scale
    if found := bench.call(shortened, query, series, radius, *limits, on="ucr"):
        length, peer = found
        return Job(f"{name}, first {length:,} points", query, series[:length], percent, radius, peer, is_whole=False)
    return Job(name, query, series, percent, radius, bench.time(ucr_search, query, series, radius, on="ucr"))


def time_ours(bench, job, cpu, **options):
    options |= {"window": job.radius} if job.percent else {"measure": "euclidean"}
    return bench.time(our_search, job.query, job.series, on=cpu, **options)


def time_checked(bench, job, cpu, **options):
    ours = time_ours(bench, job, cpu, **options)
    check_against_ucr(bench, job.name, job.query, job.series, job.radius, ours.answer, job.peer.answer)
    return ours


def best_match(bench, job, signal, in_core):
    targets = [DTW, DTW_WORST] if job.percent else [EUCLIDEAN]
    if in_core:
        targets.append(DTW_CORE if job.percent else EUCLIDEAN_CORE)
    if job.percent and job.is_whole:
        targets.append(DTW_WHOLE)
    timings = {cpu: time_checked(bench, job, cpu) for cpu in bench.cpus}
    for ours in timings.values():
        bench.ratio(targets, job.name, job.peer, ours, signal=signal, length=len(job.query), whole=job.is_whole)
    if bench.generic and job.percent == 5:
        bench.ratio(GENERIC, job.name, job.peer, time_checked(bench, job, "generic"))
    return timings


def has_room(job, matches):
    """Whether that many matches could lie side by side. If not, asking for them is asking for the whole profile."""
    return len(job.series) >= matches * len(job.query)


def thousandth_distance(query, series, radius):
    return our_search(query, series, window=radius, k=1000)().distances[-1]


def many_matches(bench, job):
    for cpu in bench.cpus if has_room(job, 100) else []:
        bench.ratio(TOP_HUNDRED, f"{job.name}, k=100", job.peer, time_checked(bench, job, cpu, k=100))
    if has_room(job, 1000):
        limit = bench.call(thousandth_distance, job.query, job.series, job.radius)
        for cpu in bench.cpus:
            ours = time_checked(bench, job, cpu, max_distance=limit)
            bench.check(len(ours.answer) >= 1000, f"{job.name}: max_distance found fewer matches than k")
            bench.ratio([THOUSAND, THOUSAND_WORST], f"{job.name}, {len(ours.answer):,} matches", job.peer, ours)


def other_inputs(bench, job, cpu, default):
    for setting, target in NORMALIZE.items():
        bench.ratio(target, f"{job.name}, normalize={setting}", time_ours(bench, job, cpu, normalize=setting), default)
    if len(job.query) != 128:  # The dtype matters only to reading the samples, which is the same for any query.
        return
    # Whole numbers that every dtype holds exactly, so that each does the same search.
    whole = job._replace(series=np.round(job.series * (32767 / np.abs(job.series).max())))
    jobs = (whole._replace(series=whole.series.astype(dtype)) for dtype in ("float64", *DTYPES))
    double, *others = bench.in_turns(*(partial(time_ours, bench, typed, cpu) for typed in jobs))
    for (dtype, target), ours in zip(DTYPES.items(), others, strict=True):
        bench.agree(f"{job.name}, {dtype}", places(ours.answer), places(double.answer), tolerance=0)
        bench.ratio(target, f"{job.name}, {dtype}", ours, double)


def run_case(bench, signal, query, series, percent):
    in_core = signal != "noise" and 64 <= len(query) <= 1024 and percent in (0, 5, 10)
    job = time_peer(bench, signal, query, series, percent, in_core)
    timings = best_match(bench, job, signal, in_core)
    if in_core and percent:
        for cpu, best in timings.items():
            bench.ratio(TOP_TEN, f"{job.name}, k=10", time_checked(bench, job, cpu, k=10), best)
    if in_core and percent == 5:
        many_matches(bench, job)
        for cpu, best in timings.items():
            other_inputs(bench, job, cpu, best)


def run(bench):
    for signal, series, spare in recordings(bench, SIGNALS):
        for length in (128,) if bench.quick else LENGTHS:
            query = cut_query(bench, signal, spare, length)
            for percent in (5, 0) if bench.quick else (*PERCENTS, 0):
                run_case(bench, signal, query, series, percent)

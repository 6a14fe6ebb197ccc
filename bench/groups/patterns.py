"""Motifs, discords and the matrix profile."""

import time
from unittest import mock

import numpy as np

from bench.harness import Timing
from bench.probes import process_peak_megabytes
from bench.results import Target
from bench.signals import ecg_file, read, recordings

JOBS = {
    "Euclidean profile": ("matrix_profile", {"measure": "euclidean"}),
    "DTW discords": ("discords", {}),
    "DTW motifs": ("motifs", {}),
    "DTW profile": ("matrix_profile", {}),
}
FASTER = {
    "Euclidean profile": Target("Euclidean matrix profile against `stumpy.stump`", at_least=25),
    "DTW discords": Target("Three discords under DTW against `stumpy.stump`", at_least=25),
    "DTW motifs": Target("Three motifs under DTW against `stumpy.stump`", at_least=2),
    "DTW profile": Target("Matrix profile under DTW against `stumpy.stump`", at_least=0.5),
}
THREADS = Target("Motifs, discords and profiles on two threads against one", at_least=1.7)
LENGTHS = (64, 256)
CHECKED_POINTS = 1 << 12


def stumpy_profile(series, length):
    """The default exclusion of warpseek, whose neighbours start at least `length` apart."""
    import stumpy

    stumpy.config.STUMPY_EXCL_ZONE_DENOM = length / (length - 1.5)  # It excludes ceil(length / this) on each side.
    stumpy.stump(series[: 4 * length], length)
    return lambda: np.array(stumpy.stump(series, length)[:, 0], float)


def run_once(job, series, length, threads=1):
    """The seconds, the distances and the peak megabytes. These calls are too long to repeat."""
    import warpseek as ws
    from warpseek.selfjoin import seeds
    from warpseek.subsequence import filter_choice

    name, options = JOBS[job]
    find, filter_choice.COMPILING_CELLS = getattr(ws, name), 0
    filter_choice.compile_filter()
    with mock.patch.multiple(seeds, _SEEDING_CELLS=0, _COMPILING_CELLS=0):  # Loads all that a long series needs.
        find(series[: 8 * length], length, threads=threads, **options)
    began = time.perf_counter()
    distances = find(series, length, threads=threads, **options).distances
    return time.perf_counter() - began, distances, process_peak_megabytes()


def ours(bench, job, series, length, *, on="native", threads=1):
    return Timing(*bench.call(run_once, job, series, length, threads, on=on, cores=threads)[:2], on)


def signals(bench):
    found = {name: series for name, series, _ in recordings(bench, ("random walk", "ECG", "EEG", "speech"))}
    if (power := read(bench, "long/sensors/PJME_hourly.csv.gz")) is not None:
        found["power"] = power[:, 0]
    return found | bench.further_signals()


def cut(bench, name, series, points):
    start = bench.rng(name, points).integers(max(1, len(series) - points))
    return series[start : start + points]


def against_stumpy(bench, found, small, large):
    for length in LENGTHS:
        peer = bench.time(stumpy_profile, found["random walk"][:small], length, on="peers")
        for signal, whole in found.items():
            part = cut(bench, signal, whole, CHECKED_POINTS)
            theirs = bench.time(stumpy_profile, part, length, on="peers").answer
            bench.agree(signal, ours(bench, "Euclidean profile", part, length).answer, theirs, tolerance=1e-4)
            for points in small, large:
                series = cut(bench, signal, whole, points)
                scaled = peer._replace(seconds=peer.seconds * ((len(series) - 2 * length) / (small - 2 * length)) ** 2)
                name = f"{signal}, {len(series):,} points, length {length}"
                note = f"STUMPY timed once, on {small:,} points of the walk" + ", and scaled by pairs" * (
                    points > small
                )
                for job in JOBS:
                    for cpu in bench.cpus if points == small and job != "DTW profile" else bench.cpus[:1]:
                        bench.ratio(FASTER[job], name, scaled, ours(bench, job, series, length, on=cpu), note=note)


def two_threads(bench, series, small, large):
    for job in JOBS:
        part = series[: small if job in ("DTW motifs", "DTW profile") else large]
        one, two = (ours(bench, job, part, 256, on=bench.cpus[0], threads=threads) for threads in (1, 2))
        bench.agree(f"{job} on two threads", two.answer, one.answer, tolerance=0)
        bench.ratio(THREADS, f"{job}, random walk, {len(part):,} points", one, two)


def whole_ecg(bench):
    if (ecg := read(bench, ecg_file(bench), [0])) is None:
        return
    ecg = ecg[: 20_000 if bench.quick else None]
    for job in "DTW discords", "DTW motifs":
        seconds, _, peak = bench.call(run_once, job, ecg, 256, 2, cores=2, fresh=True)
        name = f"{job}, {len(ecg):,} points, length 256"
        bench.record(Target(f"Three {job} of a whole ECG, on two threads", unit="s"), name, seconds)
        bench.record(Target(f"Peak memory of the process that finds the {job}", unit="MB"), name, peak)


def run(bench):
    found, (small, large) = signals(bench), (1 << 13, 1 << 14) if bench.quick else (1 << 16, 1 << 18)
    against_stumpy(bench, {name: found[name] for name in list(found)[: 2 if bench.quick else None]}, small, large)
    two_threads(bench, np.ascontiguousarray(found["random walk"][:large]), small, large)
    whole_ecg(bench)

"""The alignment experiment: how near each measure's path comes to a known warp."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...compare.alignment import align
from ...inputs.arrays import Doubles, Integers
from ...measures import DDTW, DTW, MDC
from ..baselines.resampling import sample_at
from ..journal import Journal
from ..report import Claim, Record, Section, pivot, verdict, where
from .figures import draw_alignment

MEASURES = {"DTW": DTW(guide=0), "MD-DTW": DTW(), "MDe-DTW": DDTW(), "MDC-DTW": MDC(context=5)}
LENGTH = 200
STRETCHED = 30
SIGNALS = ("random walk", "white noise")
NOISES = (0.0, 0.1)


class WarpedPair(NamedTuple):
    x: Doubles
    y: Doubles
    truth: Doubles
    """The time in x that each sample of y shows."""


def warped_pair(signal: str, noise: float, seed: int) -> WarpedPair:
    """A smoothed random series of two channels with deviation 1, and a copy that is rescaled and stretched."""
    generator = np.random.default_rng(seed)
    steps = generator.standard_normal((LENGTH, 2))
    x = gaussian_filter1d(steps.cumsum(axis=0) if signal == "random walk" else steps, 4, axis=0)
    x /= x.std(axis=0)
    curve = gaussian_filter1d(generator.standard_normal(LENGTH), 15)
    gain = 0.5 + (curve - curve.min()) / np.ptp(curve)
    durations = np.ones(LENGTH - 1)
    durations[generator.choice(LENGTH - 1, STRETCHED, replace=False)] += generator.integers(1, 4, STRETCHED)
    arrivals = np.concatenate([[0], durations.cumsum()])
    truth = np.interp(np.arange(arrivals[-1] + 1), arrivals, np.arange(LENGTH))
    y = sample_at(x * gain[:, None], truth)
    return WarpedPair(x, y + noise * generator.standard_normal(y.shape), truth)


def path_error(path: Integers, truth: Doubles) -> float:
    """The mean distance, in samples of x, from a path's cells to the true path."""
    return float(np.abs(path[:, 0] - truth[path[:, 1]]).mean())


def path_errors(signal: str, noise: float, seeds: int) -> dict[str, list[float]]:
    pairs = [warped_pair(signal, noise, seed) for seed in range(seeds)]
    return {
        name: [path_error(align(x, y, measure=measure).path, truth) for x, y, truth in pairs]
        for name, measure in MEASURES.items()
    }


def alignment(results: Journal, seeds: int) -> Section:
    records: list[Record] = [
        {"series": f"smoothed {signal}" + (f", with noise of {noise}" if noise else ""), "measure": name}
        | {"error": np.mean(errors), "standard error": np.std(errors) / seeds**0.5}
        for noise in NOISES
        for signal in SIGNALS
        for name, errors in results.keep(path_errors, signal, noise, seeds).items()
    ]
    clean = {signal: [record["error"] for record in where(records, series=f"smoothed {signal}")] for signal in SIGNALS}
    claim = Claim(
        "Paths come nearer the truth in the order " + ", ".join(MEASURES),
        "mean errors in samples of "
        + "; ".join(", ".join(f"{e:.2f}" for e in row) + f" on smoothed {signal}" for signal, row in clean.items()),
        verdict(
            all(a > b for row in clean.values() for a, b in pairwise(row)),
            all(row[-1] == min(row) for row in clean.values()),
        ),
    )
    text = (
        f"Mean path error in samples, ± its standard error, over seeds 0 to {seeds - 1}. A random series of {LENGTH} "
        f"samples, two channels and deviation 1 is multiplied by a smooth curve from 0.5 to 1.5, and {STRETCHED} of "
        "its steps are stretched by 1 to 3 samples. The rows that add noise to the copy are our own addition. "
        f"The figure shows the {SIGNALS[0]} of seed 0."
    )
    grid = pivot(records, "series", "measure", lambda record: f"{record['error']:.2f} ± {record['standard error']:.2f}")
    x, y, truth = warped_pair(SIGNALS[0], 0.0, 0)
    paths = {name: align(x, y, measure=measure).path for name, measure in MEASURES.items()}
    titled = {f"{name}: error {path_error(path, truth):.2f}": path for name, path in paths.items()}
    return Section("alignment", "Alignment", text, records, grid, [claim], partial(draw_alignment, x, y, truth, titled))

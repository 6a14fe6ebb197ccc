"""The scalar program's settings, and running it over a series."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...inputs import options
from ...inputs.arrays import Doubles, Integers, as_samples, as_series, require_finite
from ...kernels.bounds import envelope
from .loops import Query, Series, Setting, new_work, scan

TECHNIQUES = {
    "online_normalization": "online normalisation",
    "early_abandoning": "early abandoning",
    "reordering": "reordering",
    "lb_kim": "LB_Kim",
    "lb_keogh_query": "LB_Keogh (query envelope)",
    "lb_keogh_data": "LB_Keogh (data envelope)",
    "early_abandoning_dtw": "early-abandoning DTW",
}
SETTINGS = {
    "Naive ED": Setting(warping=False),
    "SOTA-ED": Setting(warping=False, early_abandoning=True),
    "UCR-ED": Setting(warping=False, online_normalization=True, early_abandoning=True, reordering=True),
    "Naive DTW": Setting(),
    "SOTA-DTW": Setting(early_abandoning=True, lb_keogh_query=True),
    "UCR-DTW": Setting(**dict.fromkeys(TECHNIQUES, True)),
    "GOAL": Setting(compare=False, warping=False, online_normalization=True),
}

# The running sums restart after this many windows, which sheds their rounding error.
EPOCH = 20_000


class Outcome(NamedTuple):
    """The best window, or -1 and infinity, and how many left at LB_Kim, each LB_Keogh and the distance itself."""

    start: int
    distance: float
    counts: Integers


def scalar_search(
    query: ArrayLike, series: ArrayLike, setting: Setting = SETTINGS["UCR-DTW"], *, window: options.Window = 0.05
) -> Outcome:
    """Find the nearest z-normalised window as the UCR Suite does, for one channel without gaps.

    This is a baseline. Like the original it trusts its running sums, so a spike or jump of about 10⁶ times a
    window's deviation can mislead it. `warpseek.search` has no such limit.

    >>> scalar_search([1, 3, 2, 5], [7, 0, 3, 1, 3, 2, 5, 4], SETTINGS["SOTA-DTW"], window=1).start
    3
    """
    pattern, values = as_series(query, "query"), as_samples(series, "series")
    require_finite(values, "series")
    if pattern.shape[1] != 1 or values.shape[1] != 1 or not 2 <= len(pattern) <= len(values):
        raise ValueError(
            "The scalar program needs one channel, and a query of 2 samples or more that fits in the series, "
            f"but query has shape {pattern.shape} and series {values.shape}."
        )
    prepared = prepare(pattern[:, 0], options.as_radius(window, len(pattern)), setting.reordering)
    return run(prepared, values[:, 0], setting)


def standardize(windows: Doubles) -> Doubles:
    """z-normalise along the last axis. A flat window becomes zeros."""
    shifted = windows - windows[..., :1]
    deviation = shifted.std(axis=-1, keepdims=True)
    return (shifted - shifted.mean(axis=-1, keepdims=True)) / np.where(deviation > 0, deviation, 1)


def envelope_of(values: Doubles, radius: int) -> tuple[Doubles, Doubles]:
    lower, upper = envelope(values.reshape(-1, 1), len(values), radius)
    return lower.ravel(), upper.ravel()


def prepare(query: Doubles, radius: int, reordering: bool) -> Query:
    values = standardize(query)
    order = np.argsort(-np.abs(values), kind="stable") if reordering else np.arange(len(values))
    lower, upper = envelope_of(values, radius)
    return Query(len(values), radius, values, order, values[order], lower[order], upper[order])


def run(query: Query, series: Doubles, setting: Setting, best: float = math.inf) -> Outcome:
    """Scan a clean series an epoch at a time for a window whose cost beats `best`."""
    length, start, counts = query.length, -1, np.zeros(4, np.int64)
    for offset in range(0, len(series) - length + 1, EPOCH):
        values = np.subtract(series[offset : offset + EPOCH + length - 1], series[offset], dtype=np.float64)
        lower, upper = envelope_of(values, query.radius) if setting.lb_keogh_data else (values, values)
        found, best = scan(Series(values, lower, upper), query, setting, best, new_work(length), counts)
        start = start if found < 0 else offset + found
    return Outcome(start, math.sqrt(best), counts)

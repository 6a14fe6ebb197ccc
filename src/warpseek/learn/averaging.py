"""The average of some series under DTW."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..compare.pairwise import pairwise, require_comparable
from ..inputs.arrays import Doubles, as_series
from ..inputs.collections import Collection
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.memory import require_memory
from ..inputs.names import counted
from ..inputs.options import Normalize, Window, as_count, as_threads
from ..measures import Measure
from ..sources.collections import as_collection, window_for
from .cases import (
    FILL_REMEDY,
    Series,
    as_sample_weight,
    has_channel_axis,
    normalized_cases,
    resampled,
    reusable,
    subset,
)
from .dba import Averager, as_tolerance, averaged_measure, safe_scale, scaled

MOST_MEDOID_CASES = 128


def average(
    X: Series,
    *,
    window: Window | Duration = None,
    length: int | None = None,
    init: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    max_iter: int = 30,
    tol: float = 1e-5,
    measure: str | Measure = "dtw",
    normalize: Normalize = False,
    channels_first: bool | None = None,
    threads: int | None = None,
) -> Doubles:
    """A series with a low sum of squared DTW distances to those in X, by DTW barycentre averaging (DBA).

    It is laid out as the cases are: (length,), (length, channels) or, with `channels_first`, (channels, length).

    Args:
        X: An array of shape (cases, time) or (cases, time, channels), or a list of series of any lengths.
        window, channels_first: As for `distance`.
        length: The average's length, to which the start is resampled. By default, the start's own.
        init: The series to start from. By default the medoid: the case with the least sum of squared distances. Of
            more than 128 cases, it is the medoid of 128 evenly spaced ones.
        sample_weight: How much each case counts.
        max_iter: The most rounds of aligning and averaging. 0 returns the start.
        tol: It stops once a round lowers the cost by no more than this share.
        measure: "dtw", or "euclidean" for the plain mean.
        normalize: As for `distance`. It applies to the cases, and not to `init` or the result.
        threads: How many cores to use; by default, all that this process may.

    >>> ws.average([[0, 6, 0, 0, 0], [0, 0, 0, 8, 0]])
    array([0., 7., 0., 0., 0.])
    """
    measure, threads = averaged_measure(measure, window), as_threads(threads)
    rounds, tol = as_count(max_iter, "max_iter", least=0), as_tolerance(tol)
    X = reusable(X)
    cases = normalized_cases(as_collection(X, "X", channels_first, remedy=FILL_REMEDY), normalize)
    require_comparable(cases, cases, measure, "X[0]")
    weights = as_sample_weight(sample_weight, len(cases))
    if not weights.all():
        cases, weights = subset(cases, np.flatnonzero(weights)), weights[weights > 0]
    given = [] if init is None else [_checked_start(init, cases, bool(channels_first))]
    scale = safe_scale(cases, *given)
    averager = Averager(scaled(cases, scale), weights, measure, window_for(window, channels_first, X=X), threads)
    start = given[0].values * scale if given else _medoid(averager)
    if length is not None:
        require_memory(
            64 * as_count(length, "length") * cases.channels, f"An average of {length:,} samples", "Ask for fewer."
        )
        start = resampled(start, length)
    measure.require_comparable(len(cases[0]), "X[0]", len(start), "the average")
    result = _descend(averager, Collection.join([start]), rounds, tol).values / scale
    if cases.channels == 1 and not has_channel_axis(X):
        return result[:, 0]
    return result.T if channels_first else result


def _checked_start(init: ArrayLike, cases: Collection, channels_first: bool) -> Collection:
    start = as_series(init, "init", channels_first)
    if start.shape[1] != cases.channels:
        raise OptionError(
            Option("init"),
            f" must be one series with the cases' {counted(cases.channels, 'channel')}, but has {start.shape[1]}.",
        )
    return Collection.join([start])


def _medoid(averager: Averager) -> Doubles:
    """Comparing all pairs of many cases would take far longer than averaging them, so a sample stands for them."""
    weights = averager.weights
    count = min(len(weights), MOST_MEDOID_CASES)
    chosen = np.arange(count) * len(weights) // count
    sample = subset(averager.cases, chosen)
    distances = pairwise(sample, measure=averager.measure, window=averager.window, threads=averager.threads)
    return sample[int((distances**2 * weights[chosen]).sum(axis=1).argmin())]


def _descend(averager: Averager, center: Collection, rounds: int, tol: float) -> Collection:
    owners, earlier_cost = np.zeros(len(averager.cases), dtype=np.int64), math.inf
    for _, (distances, moved) in zip(range(rounds), averager.rounds(center, owners), strict=False):
        if (cost := averager.cost(distances)) >= earlier_cost * (1 - tol):
            break
        center, earlier_cost = moved, cost
    return center

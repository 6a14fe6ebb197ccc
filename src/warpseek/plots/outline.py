"""A recording of any length, reduced in one pass to what a screen can show."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.sources import Source

MOST_BUCKETS = 4096
_MOST_DRAWN = np.float64(1e305)  # Infinity, or a fill value that would overflow an axis's range, is drawn as a gap.


class Outline(NamedTuple):
    """The extremes of equal buckets of samples. A bucket with nothing but gaps is NaN."""

    lows: Doubles
    """Shape (channels, buckets)."""
    highs: Doubles
    places: NDArray[Any]
    """Each bucket's first sample, as a stored time or else as an index."""
    marks: NDArray[Any]
    """The places of the samples that were asked for."""
    timed: bool


def trace_outline(source: Source, channels: int, marks: Integers) -> Outline:
    """Outline the first `channels` channels, and find the places of the samples at the sorted indices `marks`."""
    lows, highs = np.full((2, channels, MOST_BUCKETS), np.nan)
    places: list[NDArray[Any]] = []
    marked: list[NDArray[Any]] = []
    width, start, timed = 1, 0, False
    for values, times in source.chunks():
        if not len(values):
            continue
        stop, timed = start + len(values), times is not None
        while stop > width * MOST_BUCKETS:  # A text file's length is not known ahead, so buckets widen on the way.
            lows, highs, width = _halve(lows, np.fmin), _halve(highs, np.fmax), 2 * width
            places = [np.concatenate(places)[::2]] if places else []
        buckets = slice(start // width, (stop - 1) // width + 1)
        edges = np.arange(buckets.start, buckets.stop) * width - start
        for channel in range(channels):
            low, high = _extremes(values[:, channel], np.maximum(edges, 0))
            lows[channel, buckets] = np.fmin(lows[channel, buckets], low)
            highs[channel, buckets] = np.fmax(highs[channel, buckets], high)
        for found, rows in (
            (places, edges[edges >= 0]),
            (marked, marks[slice(*marks.searchsorted((start, stop)))] - start),
        ):
            found.append(rows + start if times is None else times[rows])
        start = stop
    count = -(-start // width)
    return Outline(lows[:, :count], highs[:, :count], np.concatenate(places), np.concatenate(marked), timed)


def _extremes(values: NDArray[Any], edges: Integers) -> tuple[NDArray[Any], NDArray[Any]]:
    low, high = np.fmin.reduceat(values, edges), np.fmax.reduceat(values, edges)
    if (low < -_MOST_DRAWN).any() or (high > _MOST_DRAWN).any():  # fmin and fmax pass over NaN only.
        return _extremes(np.where(np.abs(values) > _MOST_DRAWN, np.nan, values), edges)
    return low, high


def _halve(extremes: Doubles, keep: np.ufunc) -> Doubles:
    merged = keep(extremes[:, ::2], extremes[:, 1::2])
    return np.hstack([merged, np.full_like(merged, np.nan)])

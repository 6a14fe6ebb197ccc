"""The exact distances of the windows that no bound could rule out."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compare.pair_solver import doubtful, pairs_of
from ..compare.tables import CALL_EFFORT, effort, new_workspace, tabulate_series
from ..inputs.arrays import Doubles, Integers
from ..inputs.options import STANDARDIZED
from ..kernels.exact.primitives import CELLS, PAIRS
from ..kernels.exact.windows import judge_straight, judge_warped, straight_size
from ..measures import MDC, Measure

_MOST_SAMPLES = 1 << 18  # Converted to float64 at a time.
_NARROW, _WIDE = (0,) * PAIRS, (0,) * CELLS  # A tuple's length is part of its type, and sets the kernel's lanes.
_LEAST_WIDE_RUN = 8 * CELLS


def require_searchable(measure: Measure) -> None:
    if not (measure.is_dtw or (isinstance(measure, MDC) and measure.scores_values)):
        raise ValueError(
            f"measure must be 'dtw', 'euclidean', 'mdc' or an MDC scored on values in a search, but got {measure}. "
            "To compare windows by another measure, use pairwise."
        )


class Judge:
    """Gives each window the distance that `distance(query, window)` would, to the bit. Each thread needs its own."""

    def __init__(self, query: Doubles, measure: Measure, radius: int, normalization: int) -> None:
        """`query` is raw, of shape (length, channels)."""
        require_searchable(measure)
        measure.require_length(len(query), "query")
        self._query = np.array(query, dtype=np.float64, order="C")
        self._measure, self._normalization = measure, normalization
        self._radius = measure.radius(radius, len(query))
        self._form, (self._table,) = tabulate_series(self._query, measure, normalization)
        self._batch = PAIRS * (CALL_EFFORT // (PAIRS * effort(self._form, len(query), len(query), self._radius)))
        self._memory = np.empty(0)

    def distances(self, values: NDArray[Any], starts: Integers) -> Doubles:
        """The distances of gap-free windows in a (time, channels) block of any dtype. `starts` ascends strictly.

        One that overflows float64 is NaN, which is within no limit.
        """
        if not self._batch:  # Windows so long go one at a time, which answers Ctrl-C.
            return np.array([self._distance(values, start) for start in starts], dtype=np.float64)
        distances = np.empty(len(starts))
        done = 0
        while done < len(starts):
            samples, places = self._excerpt(values, starts[done : done + self._batch])
            out = distances[done : done + len(places)]
            self._judge(samples, places, out)
            if self._normalization != STANDARDIZED:
                for window in doubtful(out, samples, self._query).nonzero()[0]:
                    out[window] = self._distance(values, starts[done + window])
            done += len(places)
        return distances

    def _excerpt(self, values: NDArray[Any], starts: Integers) -> tuple[Doubles, Integers]:
        """A float64 (channels, time) copy of what the first of these windows cover, and where they start in it."""
        length, channels = self._query.shape
        first, room = int(starts[0]), max(_MOST_SAMPLES // channels, PAIRS * length)
        if first < 0 or starts[-1] + length > len(values) or values.shape[1] != channels:
            raise IndexError(f"Windows of shape {self._query.shape} do not fit a block of shape {values.shape} there.")
        near = starts if starts[-1] - first < room else starts[: starts.searchsorted(first + room)]
        stop = int(near[-1]) + length
        if stop - first <= 4 * length * len(near) and (len(near) >= PAIRS or len(near) == len(starts)):
            return np.array(values[first:stop].T, dtype=np.float64, order="C"), near - first
        apart = starts[: room // length]
        windows = values[(apart[:, None] + np.arange(length)).reshape(-1)]
        return np.ascontiguousarray(windows.T, dtype=np.float64), np.arange(0, len(windows), length, dtype=np.int64)

    def _judge(self, samples: Doubles, starts: Integers, out: Doubles) -> None:
        length, channels = self._query.shape
        if self._radius or not self._measure.is_dtw:
            if not len(self._memory):
                self._memory = new_workspace(self._form, length, length, PAIRS)
            judge_warped(samples, starts, self._table, self._radius, self._normalization, self._form, self._memory, out)
            return
        # More lanes hide the sums' latency, but pay only where windows are consecutive and need no gathering.
        is_run = len(starts) >= _LEAST_WIDE_RUN and starts[-1] < 2 * len(starts)
        lanes = _WIDE if is_run else _NARROW
        size = straight_size(length, channels, len(lanes))
        if len(self._memory) < size:
            self._memory = np.empty(size)
        judge_straight(samples, starts, self._table, self._normalization, self._form, lanes, self._memory, out)

    def _distance(self, values: NDArray[Any], start: int) -> float:
        window = np.array(values[start : start + len(self._query)], dtype=np.float64, order="C")
        (pair,) = pairs_of(self._query, window, self._measure, self._radius, self._normalization)
        try:
            return pair.distance()
        except ValueError:  # An error would end a search only if no bound happened to discard the window first.
            return math.nan

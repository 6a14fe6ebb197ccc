"""The exact distances of the windows that no bound could rule out."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compare.pair_solver import Overflow, doubtful, pairs_of, total_distance
from ..compare.tables import CALL_EFFORT, effort, is_straight, new_workspace, tabulate, tabulate_series
from ..inputs.arrays import Doubles, Integers
from ..inputs.options import STANDARDIZED
from ..kernels.exact.matrices import Cases, fill_block
from ..kernels.exact.primitives import CELLS, PAIRS
from ..kernels.exact.windows import judge_straight, judge_warped, straight_size
from ..measures import MDC, Measure

_MOST_SAMPLES = 1 << 18  # Converted to float64 at a time.
_MOST_COPIED = 1 << 15  # The copies of so many samples, and their descriptors, stay in the cache.
_NARROW, _WIDE = (0,) * PAIRS, (0,) * CELLS  # A tuple's length is part of its type, and sets the kernel's lanes.
_LEAST_WIDE_RUN = 8 * CELLS


class Judge:
    """Gives each window the distance that `distance(query, window)` would, to the bit. Each thread needs its own."""

    def __init__(self, query: Doubles, measure: Measure, radius: int, normalization: int) -> None:
        """`query` is raw, of shape (length, channels)."""
        measure.require_length(len(query), "query")
        self._query = np.array(query, dtype=np.float64, order="C")
        self._measure, self._normalization = measure, normalization
        self._radius = measure.radius(radius, len(query))
        self._form, self._tables = tabulate_series(self._query, measure, normalization)
        window_effort = len(self._tables) * effort(self._form, len(query), len(query), self._radius)
        self._batch = PAIRS * (CALL_EFFORT // (PAIRS * window_effort))
        # For these, the kernels normalise and describe the windows where they lie in the series.
        self._in_place = (measure.describes_by_values and self._form.derived is None) or (
            isinstance(measure, MDC) and measure.scores_values
        )
        self._memory = np.empty(0)

    def distances(self, values: NDArray[Any], starts: Integers) -> Doubles:
        """The distances of gap-free windows in a (time, channels) block of any dtype. `starts` ascends strictly.

        One that overflows float64 is NaN, which is within no threshold.
        """
        if not self._batch:  # Windows so long go one at a time, which answers Ctrl-C.
            return np.array([self._distance(values, start) for start in starts], dtype=np.float64)
        distances, done = np.empty(len(starts)), 0
        length, channels = self._query.shape
        judge = self._judge_in_place if self._in_place else self._judge_copies
        while done < len(starts):
            batch = starts[done : done + self._batch]
            if batch.item(0) < 0 or batch.item(-1) + length > len(values) or values.shape[1] != channels:
                raise IndexError(f"Windows of shape {self._query.shape} do not fit a block of {values.shape} there.")
            count, doubts = judge(values, batch, distances[done:])
            for window in doubts:
                distances[done + window] = self._distance(values, batch[window])
            done += count
        return distances

    def _judge_in_place(self, values: NDArray[Any], starts: Integers, out: Doubles) -> tuple[int, Iterable[int]]:
        """Judge the first of these windows. Returns how many, and which of those need `_distance` after all."""
        samples, places = self._excerpt(values, starts)
        out = out[: len(places)]
        self._judge(samples, places, out)
        return len(out), () if self._normalization == STANDARDIZED else doubtful(out, samples, self._query).nonzero()[0]

    def _judge_copies(self, values: NDArray[Any], starts: Integers, out: Doubles) -> tuple[int, Iterable[int]]:
        """Like `_judge_in_place`, for any measure: the windows become a collection, as in a row of `pairwise`."""
        length, form = len(self._query), self._form
        starts = starts[: max(_MOST_COPIED // self._query.size, PAIRS)]
        windows = np.ascontiguousarray(_laid_end_to_end(values, starts, length), dtype=np.float64)
        offsets, radii = np.arange(len(starts) + 1) * length, np.full(len(starts), self._radius)
        window_form, tables = tabulate(windows, offsets, self._measure, self._normalization)
        self._measure.require_same_features(window_form.guides or 1, form.guides or 1, "The descriptor of a window")
        if not len(self._memory):
            self._memory = new_workspace(form, length, length, PAIRS)
        out, found, doubts = out[: len(starts)], np.empty((1, len(starts))), np.zeros(len(starts), dtype=bool)
        out.fill(0)
        for query, table in zip(self._tables, tables, strict=True):
            xs, ys = Cases(query, offsets[:2], radii[:1]), Cases(table, offsets, radii)
            fill_block(xs, ys, form, is_straight(form, self._radius, length), 1, self._memory, found)
            doubts |= doubtful(found[0], query, table)
            with np.errstate(over="ignore"):
                out += found[0]
        return len(out), (doubts | np.isinf(out)).nonzero()[0]

    def _excerpt(self, values: NDArray[Any], starts: Integers) -> tuple[Doubles, Integers]:
        """A float64 (channels, time) copy of what the first of these windows cover, and where they start in it."""
        length, channels = self._query.shape
        first, room = starts.item(0), max(_MOST_SAMPLES // channels, PAIRS * length)
        near = starts if starts.item(-1) - first < room else starts[: starts.searchsorted(first + room)]
        stop = near.item(-1) + length
        if stop - first <= 4 * length * len(near) and (len(near) >= PAIRS or len(near) == len(starts)):
            return np.array(values[first:stop].T, dtype=np.float64, order="C"), near - first
        windows = _laid_end_to_end(values, starts[: room // length], length)
        return np.ascontiguousarray(windows.T, dtype=np.float64), np.arange(0, len(windows), length, dtype=np.int64)

    def _judge(self, samples: Doubles, starts: Integers, out: Doubles) -> None:
        (length, channels), (table,) = self._query.shape, self._tables
        if self._radius or not self._measure.is_dtw:
            if not len(self._memory):
                self._memory = new_workspace(self._form, length, length, PAIRS)
            judge_warped(samples, starts, table, self._radius, self._normalization, self._form, self._memory, out)
            return
        # More lanes hide the sums' latency, but pay only where windows are consecutive and need no gathering.
        is_run = len(starts) >= _LEAST_WIDE_RUN and starts[-1] < 2 * len(starts)
        lanes = _WIDE if is_run else _NARROW
        size = straight_size(length, channels, len(lanes))
        if len(self._memory) < size:
            self._memory = np.empty(size)
        judge_straight(samples, starts, table, self._normalization, self._form, lanes, self._memory, out)

    def _distance(self, values: NDArray[Any], start: int) -> float:
        window = np.array(values[start : start + len(self._query)], dtype=np.float64, order="C")
        try:
            return total_distance(pairs_of(self._query, window, self._measure, self._radius, self._normalization))
        except Overflow:  # An error would end a search only if no bound happened to discard the window first.
            return math.nan


def _laid_end_to_end(values: NDArray[Any], starts: Integers, length: int) -> NDArray[Any]:
    return values[(starts[:, None] + np.arange(length)).reshape(-1)]

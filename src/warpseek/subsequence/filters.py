"""What the scanner asks of a filter, and the filter that discards nothing."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..kernels.window_filter.state import SKIPPED
from .plan import Plan

Skips = NDArray[np.int64]
"""Rows of (query, first, stop), in ascending order: the query's starts from `first` up to `stop` are not searched.

Spans may overlap.
"""

NO_SKIPS: Skips = np.empty((0, 3), np.int64)
_WINDOWS_AT_ONCE = 1 << 16


class Survivors(NamedTuple):
    """A query's next windows for the judge, in order of start. All its other windows before `stop` are dealt with."""

    starts: Integers
    stop: int
    bounds: Doubles | None = None
    """A lower bound on each one's distance, if the filter has any."""
    copies: Integers | None = None
    """How many identical windows each stands for, itself and those right after it. None if always one."""


class Filter(Protocol):
    """Discards windows that are sure to be past their query's threshold. Each thread has its own.

    A filter is made from a `Plan` and an array of shape (queries, STAGES), to which it adds the windows that it skips
    and discards. How many it discards changes the time that a search takes, and never its result.
    """

    def scan(
        self, values: NDArray[Any], offset: int, count: int, skips: Skips, thresholds: Doubles
    ) -> Iterable[list[Survivors]]:
        """Go through the windows of a (time, channels) block that start before `count`, and yield each query's rest.

        Windows with a gap are skipped, as are `skips`. Starts count from the block's first sample, which is sample
        `offset` of the search. `thresholds` may fall at any time, and the filter may lower them where that is safe for
        the plan's k. An empty list is yielded between results that are far apart, so that the caller can stop.
        A filter that is done at once, with no survivors, may return an empty tuple.
        """

    def add_distances(self, query: int, starts: Integers, distances: Doubles) -> float:
        """Learn some windows' exact distances, and return a threshold that is safe. `starts` include the offset."""


class NoFilter:
    """Passes every window that is not skipped. It needs no preparing or compiling, and suits any measure."""

    def __init__(self, plan: Plan, counts: Integers) -> None:
        self._lengths, self._counts = [len(query) for query in plan.queries], counts

    def scan(
        self, values: NDArray[Any], offset: int, count: int, skips: Skips, thresholds: Doubles
    ) -> Iterator[list[Survivors]]:
        longest = max(self._lengths)
        step = max(_WINDOWS_AT_ONCE, longest)
        for first in range(0, count, step):
            stop = min(first + step, count)
            finite = np.isfinite(values[first : stop + longest - 1])
            gaps = None if np.count_nonzero(finite) == finite.size else np.r_[0, (~finite.all(axis=1)).cumsum()]
            yield [
                self._survivors(query, first, max(0, min(stop, len(values) - length + 1)), gaps, skips)
                for query, length in enumerate(self._lengths)
            ]

    def _survivors(self, query: int, first: int, stop: int, gaps: Integers | None, skips: Skips) -> Survivors:
        """`gaps` counts the missing samples before each, from sample `first`."""
        starts = np.arange(first, stop)
        if gaps is None and not len(skips):
            return Survivors(starts, stop)
        if gaps is not None:
            starts = starts[gaps[starts - first + self._lengths[query]] == gaps[starts - first]]
        starts = starts[~is_skipped(starts, skips[skips[:, 0] == query])]
        self._counts[query, SKIPPED] += max(0, stop - first) - len(starts)
        return Survivors(starts, stop)

    def add_distances(self, query: int, starts: Integers, distances: Doubles) -> float:
        return np.inf


def is_skipped(starts: Integers, skips: Skips) -> NDArray[np.bool_]:
    """`skips` are those of one query."""
    return skips[:, 1].searchsorted(starts, "right") > np.sort(skips[:, 2]).searchsorted(starts, "right")


def sort_skips(*parts: Skips) -> Skips:
    skips = np.concatenate(parts)
    return skips[np.lexsort((skips[:, 1], skips[:, 0]))]


def expand(firsts: Integers, counts: Integers) -> Integers:
    """Each first start, followed by the next `count - 1`."""
    if len(firsts) == 1:
        return np.arange(firsts[0], firsts[0] + counts[0])
    return (firsts - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())

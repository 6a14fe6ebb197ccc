"""One block through the filter and the judge: the windows that may be matches, with their exact distances."""

import math
import time
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.sources import Chunk
from ..kernels.window_filter.state import DTW, JUDGED, STAGES
from .amplitudes import Amplitudes
from .filter_choice import FilterChoice
from .filters import NO_SKIPS, Filter, Skips, Survivors, expand, is_skipped, sort_skips
from .judge import Judge
from .judging_order import SMALLEST_BATCH, in_order, local_bests_first, lowest_bounds_first
from .plan import Plan
from .rankings import END, Windows, add_times, pack_windows

_NOTHING = np.empty(0, np.int64), np.empty(0)
_CELLS_A_BATCH = 1 << 28  # Some tens of milliseconds of judging, after which the caller may stop.
_ORDERING_CELLS = 1 << 20  # What it costs to judge survivors out of order: so much once,
_ORDERING_CELLS_A_WINDOW = 1000  # and so much for each.
_SECONDS_A_YIELD = 0.02
_NO_ROWS = pack_windows(*_NOTHING)


class Found(NamedTuple):
    """Windows of one query in order of start. With earlier ones, they hold every match before `stop`."""

    query: int
    starts: Integers
    distances: Doubles
    stop: int


class Ranked(NamedTuple):
    """The same as rows, for the selector of one of the plan's rankings."""

    ranking: int
    windows: Windows
    stop: int


class _Block(NamedTuple):
    values: NDArray[Any]
    offset: int
    windows: int
    thresholds: Doubles
    filter: Filter


def _as_rows(times: NDArray[Any] | None, offset: int, found: Found) -> Ranked:
    rows = add_times(pack_windows(found.starts, found.distances), times, offset) if len(found.starts) else _NO_ROWS
    return Ranked(found.query, rows, found.stop)


class Scanner:
    """Scans blocks for one thread. With a k, it remembers good windows between blocks, so give it no window twice.

    `expected_windows` is the size of the whole search, if known, which decides whether a filter is worth compiling.
    """

    def __init__(self, plan: Plan, expected_windows: int = 0) -> None:
        self._plan, self._cells = plan, plan.cells
        self._judges = [
            Judge(query, plan.measure, radius, plan.normalization)
            for query, radius in zip(plan.queries, plan.radii, strict=True)
        ]
        self._counts = np.zeros((len(plan.queries), len(STAGES)), np.int64)
        self._choice = FilterChoice(plan, self._counts, sum(self._cells), expected_windows)
        self._amplitudes = [Amplitudes(query) for query in plan.queries] if plan.amplitude else []
        self._inadmissible = [0] * len(self._amplitudes)

    def peek_counts(self) -> Integers:
        """What became of each query's windows, in the layout of `Plan.new_counts`."""
        return np.column_stack([self._counts, self._inadmissible]) if self._amplitudes else self._counts.copy()

    def take_counts(self) -> Integers:
        """The same, and count again from zero."""
        counts = self.peek_counts()
        self._counts.fill(0)
        self._inadmissible = [0] * len(self._amplitudes)
        return counts

    def candidates(
        self, chunk: Chunk, offset: int, count: int, breaks: Integers | None, thresholds: Doubles
    ) -> Iterable[Ranked]:
        found = self.scan(chunk.values, offset=offset, count=count, breaks=breaks, thresholds=thresholds)
        return map(partial(_as_rows, chunk.times, offset), found) if found else ()

    def scan(
        self, values: NDArray[Any], *, offset: int, count: int, breaks: Integers | None, thresholds: Doubles
    ) -> Iterable[Found]:
        """Scan the windows of a (time, channels) block that start before `count` and overlap no break.

        Every window within its query's threshold is yielded, except some that a better match is sure to exclude.
        Something is yielded every few tens of milliseconds, if only an empty result, so that the caller can stop.
        A short block in which the filter leaves nothing gives an empty tuple, which spares a live stream all else.

        Args:
            values: The block. One too short for `count` windows is its recording's last.
            offset: The position of its first sample in the search, which is added to starts.
            count: How many starts belong to it.
            breaks: Ascending (start, stop) spans of its samples. A pause before sample i is (i, i).
            thresholds: Each query's, inclusive. Threads may share the array: it is read again as the scan goes, and
                lowered where that is proved safe for the plan's k.
        """
        chosen = self._choice.for_block(count, self._plan.k is not None or thresholds.item(0) < math.inf)
        return self.scan_with(chosen, values, offset, count, self.find_skips(values, count, breaks), thresholds)

    def choose_filter(self, count: int, can_discard: bool) -> Filter:
        return self._choice.for_block(count, can_discard)

    def scan_with(
        self, chosen: Filter, values: NDArray[Any], offset: int, count: int, skips: Skips, thresholds: Doubles
    ) -> Iterable[Found]:
        """`scan`, once its filter is chosen and its skipped starts are found."""
        batches = chosen.scan(values, offset, count, skips, thresholds)
        return self._judge_batches(_Block(values, offset, count, thresholds, chosen), batches) if batches else ()

    def _judge_batches(self, block: _Block, batches: Iterable[list[Survivors]]) -> Iterator[Found]:
        offset = block.offset
        reached, due = [0] * len(self._judges), time.monotonic() + _SECONDS_A_YIELD
        for batch in batches:
            for query, survivors in enumerate(batch):
                found = _NOTHING
                if len(survivors.starts):
                    found = yield from self._judge(block, query, survivors, reached[query])
                reached[query] = survivors.stop
                yield Found(query, *found, offset + survivors.stop)
            if not batch and time.monotonic() > due:
                yield Found(0, *_NOTHING, offset + reached[0])
                due = time.monotonic() + _SECONDS_A_YIELD

    def distances_at(self, values: NDArray[Any], start: int) -> Doubles:
        """Each query's distance from its gap-free window at this start."""
        return np.concatenate([judge.distances(values, np.array([start])) for judge in self._judges])

    def find_skips(self, values: NDArray[Any], count: int, breaks: Integers | None) -> Skips:
        """The starts whose windows overlap a break, or have an amplitude that the plan does not admit."""
        if (breaks is None or not len(breaks)) and self._plan.amplitude is None:
            return NO_SKIPS
        parts = []
        for query, length in enumerate(map(len, self._plan.queries)):
            broken = NO_SKIPS if breaks is None else np.insert(breaks - np.array([length - 1, 0]), 0, query, axis=1)
            parts.append(broken)
            if self._plan.amplitude is not None:
                outside = self._amplitudes[query].inadmissible(values, count, *self._plan.amplitude)
                if len(broken):  # Those are skipped for the break, and must not be counted twice.
                    outside &= ~is_skipped(np.arange(len(outside)), broken)
                self._inadmissible[query] += int(np.count_nonzero(outside))
                edges = np.flatnonzero(np.diff(outside, prepend=False, append=False))
                parts.append(np.insert(edges.reshape(-1, 2), 0, query, axis=1))
        return sort_skips(*parts)

    def _judge(
        self, block: _Block, query: int, survivors: Survivors, first: int
    ) -> Generator[Found, None, tuple[Integers, Doubles]]:
        """Return the starts and distances of the survivors that are within the threshold, yielding between batches.

        They are all the query's survivors from the start `first`.
        """
        starts, copies, offset, thresholds = survivors.starts, survivors.copies, block.offset, block.thresholds
        # Where DTW is only a lower bound on the measure, the filter needs exact distances to lower the threshold.
        informs_filter = self._plan.k is not None and not self._plan.measure.is_dtw
        if len(starts) <= SMALLEST_BATCH and copies is None and not informs_filter:  # Too few to order.
            distances = self._judges[query].distances(block.values, starts)
            self._counts[query, JUDGED] += len(starts)
        else:
            distances = yield from self._judge_in_batches(block, query, survivors, first, informs_filter)
        within = distances <= thresholds.item(query)
        if np.count_nonzero(within) < len(starts):
            starts, distances, copies = starts[within], distances[within], None if copies is None else copies[within]
        if copies is not None:
            return expand(starts + offset, copies), distances.repeat(copies)
        return starts + offset, distances

    def _judge_in_batches(
        self, block: _Block, query: int, survivors: Survivors, first: int, informs_filter: bool
    ) -> Generator[Found, None, Doubles]:
        """Return each survivor's distance, or NaN where an earlier batch showed that it is not needed."""
        starts, copies, offset, thresholds = survivors.starts, survivors.copies, block.offset, block.thresholds
        distances, judged = np.full(len(starts), np.nan), 0
        for batch in self._order(block, query, survivors, first, distances, informs_filter):
            if judged:
                yield Found(query, *_NOTHING, offset + first)
            distances[batch] = latest = self._judges[query].distances(block.values, starts[batch])
            judged += len(latest)
            if informs_filter:
                safe = block.filter.add_distances(query, starts[batch] + offset, latest)
                thresholds[query] = min(thresholds[query], safe)
        total = len(starts) if copies is None else copies.sum()
        if copies is not None:
            judged = copies[distances >= 0].sum()
        self._counts[query, JUDGED] += judged
        self._counts[query, DTW] += total - judged
        return distances

    def _order(
        self, block: _Block, query: int, survivors: Survivors, first: int, distances: Doubles, informs_filter: bool
    ) -> Iterator[slice | Integers]:
        starts, stop, bounds, copies = survivors
        cells, exclusion = self._cells[query], self._plan.exclusions[query]
        most = max(SMALLEST_BATCH, _CELLS_A_BATCH // cells)
        if bounds is not None and informs_filter:
            return lowest_bounds_first(bounds, block.thresholds[query : query + 1], most)
        is_dear = len(starts) > SMALLEST_BATCH and len(starts) * (cells - _ORDERING_CELLS_A_WINDOW) > _ORDERING_CELLS
        if bounds is None or copies is not None or exclusion == 1 or not is_dear:
            return in_order(len(starts), most)
        # No window lies before the search's first or after a recording's last, so there nothing unseen can be better.
        is_last = len(block.values) - len(self._plan.queries[query]) + 1 == stop < block.windows
        seen = first if block.offset + first else -END, END if is_last else stop
        return local_bests_first(starts, bounds, distances, exclusion, seen, most)

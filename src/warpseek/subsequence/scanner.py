"""One block through the cascade and the judge: the windows that may be matches, with their exact distances."""

import functools
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compare.tables import normalized
from ..inputs.arrays import Doubles, Integers
from ..kernels.window_filter.state import DTW, JUDGED, STAGES
from ..measures import Measure
from .cpu_filter.filter import KINDS, Filter, Survivors, expand
from .judge import Judge
from .judging_order import FEWEST_JUDGED, best_first, in_order, leaders_first

__all__ = ["STAGES", "Found", "Plan", "Scanner"]

_NO_BREAKS = np.empty((0, 2), np.int64)
_NOTHING = np.empty(0, np.int64), np.empty(0)
_CONVERTED_VALUES = 1 << 18
_CELLS_A_TURN = 1 << 28
_FEWEST_CELLS = 1 << 20  # Judging so many takes about as long as preparing to avoid it.
_SPARING_CELLS = 1000  # What it costs to find out whether a window need be judged.
_SECONDS_A_YIELD = 0.02
_FAR = 1 << 62


@dataclass(frozen=True)
class Plan:
    """What to search for. Each query is raw, of shape (length, channels)."""

    queries: tuple[Doubles, ...]
    radii: tuple[int, ...]
    exclusions: tuple[int, ...]
    k: int | None
    measure: Measure
    normalization: int


class Found(NamedTuple):
    """Windows of one query in order of start. With earlier ones, they hold every match before `stop`."""

    query: int
    starts: Integers
    distances: Doubles
    stop: int


class Scanner:
    """Scans blocks for one thread. It remembers good windows between blocks, so give it no window twice."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._judges = [
            Judge(query, plan.measure, radius, plan.normalization)
            for query, radius in zip(plan.queries, plan.radii, strict=True)
        ]
        self._longest = max(map(len, plan.queries))
        self._cells = [query.size * (2 * radius + 8) for query, radius in zip(plan.queries, plan.radii, strict=True)]
        self._counts = np.zeros((len(plan.queries), len(STAGES)), np.int64)
        self._unfiltered = _FEWEST_CELLS // sum(self._cells)

    @functools.cached_property
    def _filter(self) -> Filter:
        plan = self._plan
        shapes = [normalized(query, np.array([0, len(query)]), plan.normalization) for query in plan.queries]
        return Filter(
            shapes,
            plan.radii,
            plan.exclusions,
            self._counts,
            k=plan.k,
            normalization=plan.normalization,
            is_dtw=plan.measure.is_dtw,
        )

    def take_counts(self) -> Integers:
        """How many windows of each query each of STAGES has dealt with since the last call."""
        counts = self._counts.copy()
        self._counts.fill(0)
        return counts

    def scan(
        self, values: NDArray[Any], *, offset: int, count: int, breaks: Integers | None, limits: Doubles
    ) -> Iterator[Found]:
        """Scan the windows of a (time, channels) block that start before `count` and overlap no break.

        Every window within its query's limit is yielded, except some that a better match is sure to exclude.
        A block too short for `count` windows is its recording's last.
        `offset` is added to starts. `limits` holds each query's inclusive limit. Threads may share it: it is reread
        as the scan goes, and lowered to thresholds that are proved safe for the plan's k. Something is yielded every
        few tens of milliseconds, if only an empty result, so that the caller can stop.
        """
        if count <= self._unfiltered and (breaks is None or not len(breaks)) and np.isfinite(values).all():
            self._unfiltered -= count
            return self._scan_unfiltered(values, offset, count, limits)
        self._unfiltered = 0
        spans = _NO_BREAKS if breaks is None else np.array(breaks, np.int64, order="C")
        if values.dtype in KINDS and values.flags.c_contiguous and values.flags.aligned:
            return self._scan_in_place(values, offset, count, spans, limits)
        return self._scan_converted(values, offset, count, spans, limits)

    def _scan_unfiltered(self, values: NDArray[Any], offset: int, count: int, limits: Doubles) -> Iterator[Found]:
        for query, judge in enumerate(self._judges):
            starts = np.arange(min(count, len(values) - len(self._plan.queries[query]) + 1))
            distances = judge.distances(values, starts)
            self._counts[query, JUDGED] += len(starts)
            within = (distances <= limits[query]).nonzero()[0]
            yield Found(query, within + offset, distances[within], offset + len(starts))

    def _scan_converted(
        self, values: NDArray[Any], offset: int, count: int, breaks: Integers, limits: Doubles
    ) -> Iterator[Found]:
        dtype = values.dtype if values.dtype in KINDS else np.float64
        step = max(_CONVERTED_VALUES // values.shape[1], 4 * self._longest)
        for first in range(0, count, step):
            part = np.array(values[first : first + step + self._longest - 1], dtype, order="C")
            yield from self._scan_in_place(part, offset + first, min(step, count - first), breaks - first, limits)

    def _scan_in_place(
        self, values: NDArray[Any], offset: int, count: int, breaks: Integers, limits: Doubles
    ) -> Iterator[Found]:
        reached, due = [0] * len(limits), time.monotonic() + _SECONDS_A_YIELD
        for judging in self._filter.run(values, offset, count, breaks, limits):
            if judging:
                for query in range(len(limits)):
                    survivors, found = self._filter.take_survivors(query, limits[query]), _NOTHING
                    span = reached[query], self._filter.cursor(query)
                    if survivors is not None:
                        is_last = len(values) - len(self._plan.queries[query]) + 1 == span[1] < count
                        # Nothing lies before the axis or after the recording, so a match there is as sure as any.
                        known = span[0] if offset + span[0] else -_FAR, _FAR if is_last else span[1]
                        found = yield from self._judge(query, survivors, known, values, offset, limits)
                    reached[query] = span[1]
                    yield Found(query, *found, offset + span[1])
            elif time.monotonic() > due:
                yield Found(0, *_NOTHING, offset + reached[0])
                due = time.monotonic() + _SECONDS_A_YIELD

    def _judge(
        self,
        query: int,
        survivors: Survivors,
        span: tuple[int, int],
        values: NDArray[Any],
        offset: int,
        limits: Doubles,
    ) -> Generator[Found, None, tuple[Integers, Doubles]]:
        """Return the starts and distances of the survivors that are within the limit, yielding between turns."""
        starts, floors, copies = survivors
        distances, judged, exclusion = np.full(len(starts), np.nan), 0, self._plan.exclusions[query]
        most = max(FEWEST_JUDGED, _CELLS_A_TURN // self._cells[query])
        # Where DTW only bounds the measure, the judge alone can tighten the limit.
        tightens = self._plan.k is not None and not self._plan.measure.is_dtw
        is_long = len(starts) > FEWEST_JUDGED and len(starts) * (self._cells[query] - _SPARING_CELLS) > _FEWEST_CELLS
        turns: Iterator[slice | Integers] = in_order(len(starts), most)
        if tightens:
            turns = best_first(floors, limits[query : query + 1], most)
        elif is_long and exclusion > 1 and copies is None:
            turns = leaders_first(starts, floors, distances, exclusion, span, most)
        for turn in turns:
            if judged:
                yield Found(query, *_NOTHING, offset + max(span[0], 0))
            distances[turn] = latest = self._judges[query].distances(values, starts[turn])
            judged += len(latest)
            if tightens:
                limits[query] = min(limits[query], self._filter.add_witnesses(query, starts[turn] + offset, latest))
        total = len(starts) if copies is None else copies.sum()
        if copies is not None:
            judged = copies[distances >= 0].sum()
        self._counts[query, JUDGED] += judged
        self._counts[query, DTW] += total - judged
        within = distances <= limits[query]
        starts, distances = starts[within] + offset, distances[within]
        if copies is not None:
            return expand(starts, copies[within]), distances.repeat(copies[within])
        return starts, distances

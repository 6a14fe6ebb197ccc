"""Filter, then judge: the neighbours of a block of queries, for a measure that DTW bounds.

A training case is a *candidate* for a query while the lower bound on their distance is within the query's threshold.
To *judge* a candidate is to compute its exact distance. Here a *row* is a query's place in its block, and a *slot* is a
training case's place in the filter. The methods that return `Steps` are generators, which pause between kernel calls.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...compare.listed import PreparedCases, Result, Steps, listed_distances, ranks_within
from ...compare.tables import LEAST_SHARED_EFFORT
from ...inputs.arrays import Doubles, Integers
from ...inputs.options import Window
from ...kernels.exact.primitives import PAIRS
from ...kernels.neighbor_filter.state import LANES, RoundedCases
from ...kernels.structs import Singles
from ...runners.threads import chain_in_order
from .filter import NO_THRESHOLD, KnownBounds, NeighborFilter

Mask = NDArray[np.bool_]

_MOST_LOWER_BOUNDS = 1 << 19  # In one block, which has one for each of its queries and each training case.
_BLOCKS_A_THREAD = 4


class Neighbors(NamedTuple):
    """Both have shape (queries, wanted). Unless the request is `ranked`, a row's distances may be left infinite."""

    distances: Doubles
    cases: Integers


class NearPairs(NamedTuple):
    """The pairs of a query and a training case that are within some distance. Each array has an entry for each."""

    queries: Integers
    cases: Integers
    distances: Doubles


class NeighborRequest(NamedTuple):
    filter: NeighborFilter
    queries: PreparedCases
    wanted: int
    """How many neighbours."""
    ranked: bool
    """Whether the neighbours' order and distances are wanted, and not only which they are."""
    leave_out: bool = False
    """Whether the queries are the training cases, and none may be its own neighbour."""


class Finder:
    """One thread's work on a request."""

    def __init__(self, request: NeighborRequest, rounded: list[RoundedCases]) -> None:
        self.request, self._filter, self._rounded = request, request.filter, rounded
        self._memory = request.filter.allocate(request.queries)

    def unknown(self, chosen: Integers) -> KnownBounds:
        """Bounds for these queries under which every case that may be a neighbour is a candidate."""
        bounds = self._filter.unknown(chosen)
        if self.request.leave_out:
            bounds.lower_bounds[np.arange(len(chosen)), self._filter.slots[chosen]] = np.inf
        return bounds

    def nearest(
        self, window: Window, bounds: KnownBounds, *, lowers_threshold: bool = True
    ) -> Steps[tuple[Neighbors, Singles]]:
        """The neighbours, and thresholds that they are within, given bounds that hold for this window.

        Each lower bound is raised in place, to about its distance or past the given threshold. With
        `lowers_threshold` it need only pass the new threshold, which is quicker.
        """
        shape = len(bounds.chosen), self.request.wanted
        best = Neighbors(np.full(shape, np.inf), np.zeros(shape, dtype=np.int64))
        if self._filter.gives_upper_bounds:
            thresholds = yield from self._tighten(window, bounds, lowers_threshold=lowers_threshold)
            candidates = bounds.lower_bounds <= thresholds[:, None]
            if not self.request.ranked:
                self._accept_without_judging(candidates, best)
            yield from self._judge_candidates(window, bounds, candidates, best)
            return best, thresholds
        # The filter has lower bounds only, so thresholds must come from exact distances.
        candidates = np.ones(bounds.lower_bounds.shape, dtype=bool)
        if (bounds.thresholds == NO_THRESHOLD).any():
            yield from self._judge_likeliest(window, bounds, candidates, best)
            bounds = bounds._replace(thresholds=self._scaled(best.distances[:, -1]))
        yield from self._tighten_by_each_view(window, bounds, candidates)
        yield from self._judge_candidates(window, bounds, candidates, best)
        return best, self._scaled(best.distances[:, -1])

    def within(self, window: Window, chosen: Integers, max_distance: float) -> Steps[NearPairs]:
        """Every training case within `max_distance` of each chosen query."""
        bounds = self.unknown(chosen)._replace(thresholds=self._scaled(np.full(len(chosen), max_distance)))
        candidates = np.ones(bounds.lower_bounds.shape, dtype=bool)
        yield from self._tighten_by_each_view(window, bounds, candidates)
        rows, slots = _places(candidates)
        pairs, distances = np.column_stack((chosen[rows], self._filter.cases[slots])), np.empty(0)
        if len(pairs):
            queries, thresholds = self.request.queries, np.full(len(pairs), max_distance)
            distances = yield from listed_distances(queries, self._filter.training, window, pairs, thresholds)
        near = (distances <= max_distance) & (distances < np.inf)
        return NearPairs(pairs[near, 0], pairs[near, 1], distances[near])

    def _scaled(self, distances: Doubles) -> Singles:
        return self._filter.scaled(distances, self.request.queries)

    def _tighten(
        self, window: Window, bounds: KnownBounds, *, lowers_threshold: bool, view: int = 0, count: int = 0
    ) -> Steps[Singles]:
        """Run the filter, which raises the lower bounds in place. `count` is by default the neighbours wanted."""
        self._memory["lowers_threshold"] = lowers_threshold
        bounds, count = bounds._replace(thresholds=bounds.thresholds.copy()), count or self.request.wanted
        rounded = self._rounded[view]
        return self._filter.tighten(self._memory, self.request.queries, view, rounded, window, bounds, count)

    def _accept_without_judging(self, candidates: Mask, best: Neighbors) -> None:
        """A query with no more candidates than are wanted has them as its neighbours, and needs no exact distance."""
        rows, slots = _places(candidates)
        sure = np.bincount(rows) == self.request.wanted
        best.cases[sure] = self._filter.cases[slots[sure[rows]]].reshape(-1, self.request.wanted)
        candidates[sure] = False

    def _judge_likeliest(self, window: Window, bounds: KnownBounds, candidates: Mask, best: Neighbors) -> Steps[None]:
        """Where the filter has no upper bounds, get a threshold by judging the cases with the least lower bounds."""
        count = min(max(self.request.wanted, PAIRS), len(self._filter.training) - self.request.leave_out)
        yield from self._tighten(window, bounds, lowers_threshold=True, count=count)
        rows = np.repeat(np.arange(len(bounds.chosen)), count)
        slots = np.argpartition(bounds.lower_bounds, count - 1, axis=1)[:, :count].ravel()
        candidates[rows, slots] = False
        yield from self._judge(window, bounds.chosen, rows, slots, best)

    def _tighten_by_each_view(self, window: Window, bounds: KnownBounds, candidates: Mask) -> Steps[None]:
        """Sum the views' lower bounds. A case stops being a candidate as soon as its sum has passed the threshold."""
        total = np.zeros(bounds.lower_bounds.shape)
        candidates &= bounds.lower_bounds <= bounds.thresholds[:, None]
        for view in range(len(self._rounded)):
            of_view = bounds._replace(lower_bounds=np.where(candidates, np.float32(0), np.float32(np.inf)))
            yield from self._tighten(window, of_view, lowers_threshold=False, view=view)
            np.add(total, of_view.lower_bounds, out=total, where=candidates)
            np.maximum(bounds.lower_bounds, total * (1 - 2.0**-22), out=bounds.lower_bounds)  # Rounded down.
            candidates &= bounds.lower_bounds <= bounds.thresholds[:, None]

    def _judge_candidates(self, window: Window, bounds: KnownBounds, candidates: Mask, best: Neighbors) -> Steps[None]:
        """Judge in order of lower bound, in growing rounds, so that early distances rule out later candidates."""
        if not candidates.any():
            return
        rows, slots = _places(candidates)
        slots = slots[np.lexsort((bounds.lower_bounds[rows, slots], rows))]
        lower_bounds, ranks = bounds.lower_bounds[rows, slots], ranks_within(rows)
        first, stop = 0, max(self.request.wanted, PAIRS)  # Fewer than PAIRS would leave the exact kernels' lanes idle.
        while True:
            thresholds = self._scaled(best.distances[:, -1])
            due = (first <= ranks) & (ranks < stop) & (lower_bounds <= thresholds[rows])
            if not due.any():
                return
            yield from self._judge(window, bounds.chosen, rows[due], slots[due], best)
            first, stop = stop, 3 * stop

    def _judge(self, window: Window, chosen: Integers, rows: Integers, slots: Integers, best: Neighbors) -> Steps[None]:
        """Merge these cases into the best by their exact distances. `rows` is sorted."""
        queries, wanted = self.request.queries, self.request.wanted
        cases, thresholds = self._filter.cases[slots], best.distances[rows, -1]
        pairs = np.column_stack((chosen[rows], cases))
        distances = yield from listed_distances(queries, self._filter.training, window, pairs, thresholds)
        near = (distances < thresholds) | ((distances == thresholds) & (cases < best.cases[rows, -1]))
        rows = np.concatenate((np.repeat(np.arange(len(chosen)), wanted), rows[near]))
        distances, cases = np.append(best.distances, distances[near]), np.append(best.cases, cases[near])
        order = np.lexsort((cases, distances, rows))
        kept = order[ranks_within(rows[order]) < wanted].reshape(-1, wanted)
        best.distances[:], best.cases[:] = distances[kept], cases[kept]


def _places(mask: Mask) -> tuple[Integers, Integers]:
    """`np.nonzero`, which is several times slower on two dimensions than on one."""
    return np.divmod(np.flatnonzero(mask), mask.shape[1])


def map_query_blocks(
    task: Callable[[Finder, Integers], Steps[Result]],
    request: NeighborRequest,
    chosen: Integers,
    window: Window,
    threads: int,
) -> list[Result]:
    """Run a task on the chosen queries, in blocks small enough to hold a lower bound for each query and case."""
    slots, rows = len(request.filter.cases), len(chosen)
    if threads > 1:
        query_effort = slots // LANES * request.filter.pair_effort(request.queries, window)
        rows = max(-(-rows // (threads * _BLOCKS_A_THREAD)), LEAST_SHARED_EFFORT // query_effort)
    rows = max(1, min(rows, _MOST_LOWER_BOUNDS // slots))
    rounded = request.filter.round(request.queries)

    def run(first: int) -> Iterator[Result | None]:
        yield (yield from task(Finder(request, rounded), chosen[first : first + rows]))

    with closing(chain_in_order(run, range(0, len(chosen), rows), threads=threads)) as steps:
        return [result for result in steps if result is not None]

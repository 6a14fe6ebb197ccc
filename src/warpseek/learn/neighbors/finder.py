"""The nearest training cases of some queries, a block of queries at a time."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...compare.tables import CALL_EFFORT
from ...inputs.arrays import Doubles, Integers
from ...inputs.options import Window
from ...kernels.exact.primitives import PAIRS
from ...kernels.neighbor_filter.state import LANES, Rounded
from ...kernels.structs import Singles
from ...runners.threads import chain_in_order
from .exact import Result, Steps, Tables, listed_distances, ranks_within
from .filter import NO_LIMIT, Bounds, Sieve

Mask = NDArray[np.bool_]

_MOST_FLOORS = 1 << 19
_LEAST_SHARED_EFFORT = CALL_EFFORT // 20  # Less is done before another thread could start on it.
_BLOCKS_A_THREAD = 4


class Neighbors(NamedTuple):
    """Both have shape (queries, wanted). Unless the job is ranked, a row's distances may be left infinite."""

    distances: Doubles
    cases: Integers


class Job(NamedTuple):
    sieve: Sieve
    queries: Tables
    wanted: int
    """How many neighbours."""
    ranked: bool
    """Whether the neighbours' order and distances are wanted, and not only which they are."""
    leave_out: bool = False
    """Whether the queries are the training cases, and none may be its own neighbour."""


class Finder:
    """One thread's work on a job."""

    def __init__(self, job: Job, rounded: list[Rounded]) -> None:
        self.job, self._rounded, self._work = job, rounded, job.sieve.allocate(job.queries)

    def unknown(self, chosen: Integers) -> Bounds:
        sieve = self.job.sieve
        bounds = sieve.unknown(chosen)
        if self.job.leave_out:
            bounds.floors[np.arange(len(chosen)), sieve.slots[chosen]] = np.inf
        return bounds

    def find(self, window: Window, bounds: Bounds, *, tightens: bool = True) -> Steps[tuple[Neighbors, Singles]]:
        """The neighbours and their limits, given bounds that hold for this window.

        The floors are raised in place, to their distances or past the given limits. With `tightens` they need only
        pass the new limits, which is quicker.
        """
        sieve, shape = self.job.sieve, (len(bounds.chosen), self.job.wanted)
        best = Neighbors(np.full(shape, np.inf), np.zeros(shape, dtype=np.int64))
        if sieve.encloses:
            limits = yield from self._sift(window, bounds, tightens=tightens)
            is_open = bounds.floors <= limits[:, None]
            if not self.job.ranked:
                self._take_unrivalled(is_open, best)
            yield from self._judge_open(window, bounds, is_open, best)
            return best, limits
        is_open = np.ones(bounds.floors.shape, dtype=bool)
        if (bounds.limits == NO_LIMIT).any():
            yield from self._judge_likeliest(window, bounds, is_open, best)
            bounds = bounds._replace(limits=sieve.scaled(best.distances[:, -1]))
        yield from self._sift_each_view(window, bounds, is_open)
        yield from self._judge_open(window, bounds, is_open, best)
        return best, sieve.scaled(best.distances[:, -1])

    def _sift(self, window: Window, bounds: Bounds, *, tightens: bool, view: int = 0, count: int = 0) -> Steps[Singles]:
        sieve, queries = self.job[:2]
        self._work["tightens"] = tightens
        bounds = bounds._replace(limits=bounds.limits.copy())
        return sieve.sift(self._work, queries, view, self._rounded[view], window, bounds, count or self.job.wanted)

    def _take_unrivalled(self, is_open: Mask, best: Neighbors) -> None:
        """Where no more cases are open than are wanted, they are the neighbours whatever their distances."""
        rows, slots = np.divmod(np.flatnonzero(is_open), is_open.shape[1])
        sure = np.bincount(rows) == self.job.wanted
        best.cases[sure] = self.job.sieve.cases[slots[sure[rows]]].reshape(-1, self.job.wanted)
        is_open[sure] = False

    def _judge_likeliest(self, window: Window, bounds: Bounds, is_open: Mask, best: Neighbors) -> Steps[None]:
        """Where the sieve gives no ceilings, the exact distances of the cases that it likes best do."""
        count = min(max(self.job.wanted, PAIRS), len(self.job.sieve.training) - self.job.leave_out)
        yield from self._sift(window, bounds, tightens=True, count=count)
        rows = np.repeat(np.arange(len(bounds.chosen)), count)
        slots = np.argpartition(bounds.floors, count - 1, axis=1)[:, :count].ravel()
        is_open[rows, slots] = False
        yield from self._judge(window, bounds.chosen, rows, slots, best)

    def _sift_each_view(self, window: Window, bounds: Bounds, is_open: Mask) -> Steps[None]:
        """Sum the views' floors. A case closes as soon as its sum has passed the limit."""
        total = np.zeros(bounds.floors.shape)
        is_open &= bounds.floors <= bounds.limits[:, None]
        for view in range(len(self._rounded)):
            floors = np.where(is_open, np.float32(0), np.float32(np.inf))
            yield from self._sift(window, bounds._replace(floors=floors), tightens=False, view=view)
            np.add(total, floors, out=total, where=is_open)
            np.maximum(bounds.floors, total * (1 - 2.0**-22), out=bounds.floors)  # Rounded down.
            is_open &= bounds.floors <= bounds.limits[:, None]

    def _judge_open(self, window: Window, bounds: Bounds, is_open: Mask, best: Neighbors) -> Steps[None]:
        """Each query's lowest floors go first, in growing rounds, for as long as they could give a neighbour."""
        if not is_open.any():
            return
        rows, slots = np.divmod(np.flatnonzero(is_open), is_open.shape[1])
        slots = slots[np.lexsort((bounds.floors[rows, slots], rows))]
        floors, ranks = bounds.floors[rows, slots], ranks_within(rows)
        first, stop = 0, max(self.job.wanted, PAIRS)
        while True:
            due = (first <= ranks) & (ranks < stop) & (floors <= self.job.sieve.scaled(best.distances[:, -1])[rows])
            if not due.any():
                return
            yield from self._judge(window, bounds.chosen, rows[due], slots[due], best)
            first, stop = stop, 3 * stop

    def _judge(self, window: Window, chosen: Integers, rows: Integers, slots: Integers, best: Neighbors) -> Steps[None]:
        """Merge these cases into the best by their exact distances. `rows` is sorted."""
        sieve, queries, wanted = self.job[:3]
        cases, limits = sieve.cases[slots], best.distances[rows, -1]
        pairs = np.column_stack((chosen[rows], cases))
        distances = yield from listed_distances(queries, sieve.training, window, pairs, limits)
        near = (distances < limits) | ((distances == limits) & (cases < best.cases[rows, -1]))
        rows = np.concatenate((np.repeat(np.arange(len(chosen)), wanted), rows[near]))
        distances, cases = np.append(best.distances, distances[near]), np.append(best.cases, cases[near])
        order = np.lexsort((cases, distances, rows))
        kept = order[ranks_within(rows[order]) < wanted].reshape(-1, wanted)
        best.distances[:], best.cases[:] = distances[kept], cases[kept]


def map_blocks(
    task: Callable[[Finder, Integers], Steps[Result]], job: Job, chosen: Integers, window: Window, threads: int
) -> list[Result]:
    """Run a task on blocks of the chosen queries. They keep the floors, one for each query and case, in a bound."""
    sieve, queries = job[:2]
    rows = len(chosen)
    if threads > 1:
        query_effort = len(sieve.cases) // LANES * sieve.pair_effort(queries, window)
        rows = max(-(-rows // (threads * _BLOCKS_A_THREAD)), _LEAST_SHARED_EFFORT // query_effort)
    rows = max(1, min(rows, _MOST_FLOORS // len(sieve.cases)))
    rounded = sieve.round(queries)

    def run(first: int) -> Iterator[Result | None]:
        yield (yield from task(Finder(job, rounded), chosen[first : first + rows]))

    with closing(chain_in_order(run, range(0, len(chosen), rows), threads=threads)) as steps:
        return [result for result in steps if result is not None]


def find_neighbors(job: Job, window: Window, threads: int) -> Neighbors:
    def find(finder: Finder, chosen: Integers) -> Steps[tuple[Neighbors, Singles]]:
        return finder.find(window, finder.unknown(chosen))

    blocks = map_blocks(find, job, np.arange(len(job.queries)), window, threads)
    return Neighbors(*map(np.concatenate, zip(*(neighbors for neighbors, _ in blocks), strict=True)))

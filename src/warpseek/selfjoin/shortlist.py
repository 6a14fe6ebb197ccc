"""From a filter's candidates to each window's nearest neighbour."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..compare.listed import ranks_within
from ..inputs.arrays import Doubles, Integers
from ..kernels.selfjoin.state import Candidates
from ..kernels.structs import Allocation
from .judge import fill_distances
from .windows import NO_THRESHOLD, Windows, as_thresholds

_ENOUGH = 1 << 16
_FEWEST_HELD = 1 << 18


class Bounded(NamedTuple):
    """Windows, their candidate neighbours, and lower bounds on the costs."""

    windows: Integers
    neighbors: Integers
    bounds: Doubles

    def within(self, thresholds: Doubles) -> "Bounded":
        return self.take(np.flatnonzero(self.bounds <= thresholds[self.windows]))

    def take(self, rows: Integers | slice) -> "Bounded":
        return Bounded(self.windows[rows], self.neighbors[rows], self.bounds[rows])


class Judged(NamedTuple):
    """Windows, their candidate neighbours, and the exact distances."""

    windows: Integers
    neighbors: Integers
    distances: Doubles


class Outbox:
    """Where a kernel leaves its candidates. `step` is the most that it can add between two looks at their count."""

    def __init__(self, step: int) -> None:
        room = _ENOUGH + step
        self.struct = Allocation(Candidates, enough=_ENOUGH, windows=room, neighbors=room, bounds=room)
        self._all = Bounded(*map(self.struct.array, Bounded._fields))

    def empty(self, thresholds: Doubles) -> Bounded:
        count, self.struct["count"] = self.struct["count"], 0
        return self._all.take(slice(count)).within(thresholds)


class Shortlist:
    """Candidates that wait for the judge. Most are outdone while they wait, and are never judged."""

    def __init__(self, windows: Windows) -> None:
        self._thresholds, self._room = windows.thresholds, max(_FEWEST_HELD, 3 * windows.join.seekers)
        self._parts: list[Bounded] = []
        self._count = 0

    def add(self, candidates: Bounded) -> None:
        self._parts.append(candidates)
        self._count += len(candidates.windows)
        if self._count > self._room:
            self._parts = [part.within(self._thresholds) for part in self._parts]
            self._count = sum(len(part.windows) for part in self._parts)

    @property
    def is_crowded(self) -> bool:
        """Whether so many candidates tie, or nearly, that they must be judged to make room."""
        return self._count > self._room

    def take(self) -> Bounded:
        parts, self._parts, self._count = self._parts, [], 0
        none = np.empty(0, np.int64)
        columns = zip(Bounded(none, none, np.empty(0)), *(part.within(self._thresholds) for part in parts), strict=True)
        return Bounded(*map(np.concatenate, columns))


def judge_candidates(windows: Windows, candidates: Bounded) -> Iterator[Judged | None]:
    """The candidates that prove within their thresholds, which they lower. None is a pause between kernel calls."""
    join, thresholds = windows.join, windows.thresholds
    for part in [candidates] if join.is_euclidean else _best_first(candidates):
        starts, neighbors, _ = part.within(thresholds)
        distances = np.empty(len(starts))
        yield from fill_distances(join, windows.struct, starts, neighbors, distances)
        yield within_thresholds(windows, Judged(starts, neighbors, distances))


def within_thresholds(windows: Windows, judged: Judged) -> Judged:
    """Lower the thresholds by these distances, and keep the pairs that are still within them."""
    starts, neighbors, distances = judged
    np.fmin.at(windows.thresholds, starts, as_thresholds(distances))
    thresholds = windows.thresholds[starts]
    with np.errstate(over="ignore"):
        kept = (distances * distances <= thresholds) | (thresholds == NO_THRESHOLD)
    return Judged(starts[kept], neighbors[kept], distances[kept])


def _best_first(candidates: Bounded) -> Iterator[Bounded]:
    """Each window's most promising candidate, then its next four, and so on: each part may rule out the later ones."""
    ordered = candidates.take(np.lexsort((candidates.bounds, candidates.windows)))
    ranks = ranks_within(ordered.windows)
    first = 0
    while len(rows := np.flatnonzero((ranks >= first) & (ranks <= 4 * first))):
        yield ordered.take(rows)
        first = 4 * first + 1


class Nearest:
    """Each window's nearest neighbour so far, the earliest of equals, and its exact distance."""

    def __init__(self, count: int) -> None:
        self.distances: Doubles = np.full(count, np.inf)
        self.neighbors: Integers = np.full(count, -1)

    def add(self, judged: Judged) -> None:
        windows, neighbors, distances = judged
        before = self.distances[windows]
        np.fmin.at(self.distances, windows, distances)
        best = self.distances[windows]
        self.neighbors[windows[best < before]] = np.iinfo(np.int64).max
        ties = (distances == best) & (best < np.inf)
        np.minimum.at(self.neighbors, windows[ties], neighbors[ties])

    def known(self) -> Judged:
        windows = np.flatnonzero(self.neighbors >= 0)
        return Judged(windows, self.neighbors[windows], self.distances[windows])

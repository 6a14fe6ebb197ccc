"""Discords without a matrix profile.

Every window has an upper bound on the distance to its neighbour. Only the window with the highest is searched for, and
if that bound was already its exact distance, it is the next discord. Otherwise the neighbour that the search finds is
carried along its diagonal, where it lowers the bounds of the windows around. Most windows are never searched for.
"""

import math
import time
from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..runners.threads import chain_in_order
from ..subsequence.plan import Plan
from ..subsequence.scanner import Scanner
from .checkpoints import Checkpoint
from .join import Join
from .seeds import find_seeds, repays_seeds
from .shortlist import Judged
from .upper_bounds import UpperBounds
from .windows import Windows

_OUT = -1.0  # The bound of a window that cannot be a discord.
_FIRST_BLOCK = 1 << 13
_FIRST_STRETCH = 128
_LEAST_GAIN = 1 / 8  # A diagonal is followed while it settles this share of the windows that it passes.
_EXPECTED_SEARCHES = 100
_WINDOWS_A_SEARCH = 400  # Seeding so many takes about as long as a search. It is done once searches have cost as much.
_SHARED_SECONDS = 0.003  # Most of a shorter search's time is Python's, for which threads would only contend.
_STARTS_A_PEAK = 1024


class DiscordFinder:
    """`rank` says which match of a window counts as its neighbour: 1 for the nearest."""

    def __init__(self, join: Join, rank: int, threads: int) -> None:
        self._join, self._rank, self._breaks = join, rank, _breaks_of(join)
        self._threads, self._seconds_a_search = threads, 0.0
        self._windows = windows = Windows(join, threads, bars_copies=False)
        self._searches_to_seeding = (
            join.seekers / (_WINDOWS_A_SEARCH * threads) if rank == 1 and repays_seeds(join) else math.inf
        )
        self._bounders = [UpperBounds(windows) for _ in range(self._threads)]
        self._bounds: Doubles = np.where(join.eligible[: join.seekers], np.inf, _OUT)
        self._peaks = np.full(-(-join.seekers // _STARTS_A_PEAK), np.inf)
        """For each stretch of starts, its highest bound when that was last looked for. Bounds only fall."""
        self._neighbors: Integers = np.full(join.seekers, -1)
        """Known only for a window that has been searched for to the end, whose bound is then its exact distance."""
        self._last_distance = 0.0
        """A guess at the last discord's distance. No effort goes into lowering a bound that is below it."""

    def find(self, k: int, advance: Callable[[int], None], checkpoint: Checkpoint | None) -> Judged:
        """`advance` is told of each round of searches."""
        bounds, neighbors = self._bounds, self._neighbors
        starts: list[int] = []
        distances: list[float] = []
        if checkpoint is not None and (saved := checkpoint.saved) is not None:
            bounds[:], neighbors[:] = saved["bounds"], saved["neighbors"]
            starts, distances = saved["starts"].tolist(), saved["distances"].tolist()
        state = {"bounds": bounds, "neighbors": neighbors, "starts": starts, "distances": distances}
        while len(starts) < k and bounds[start := self._highest()] != _OUT:
            if neighbors[start] >= 0:
                starts.append(start)
                distances.append(bounds[start])
                bounds[self._join.excluded_by(start)] = _OUT
            else:
                advance(self._search_round(start, k - len(starts)))
                if checkpoint is not None and checkpoint.is_due():
                    checkpoint.save(**state)
        if checkpoint is not None:
            checkpoint.save(**state)
        return Judged(np.array(starts, np.int64), neighbors[starts], np.array(distances, np.float64))

    def _highest(self) -> int:
        """The first window with the highest bound."""
        while True:
            stretch = int(self._peaks.argmax())
            first = stretch * _STARTS_A_PEAK
            start = first + int(self._bounds[first : first + _STARTS_A_PEAK].argmax())
            if self._bounds[start] == self._peaks[stretch]:
                return start
            self._peaks[stretch] = self._bounds[start]

    def _search_round(self, first: int, wanted: int) -> int:
        """Search for a window on each thread, and return how many that was. `wanted` more discords are sought."""
        threads, began = self._threads if self._seconds_a_search >= _SHARED_SECONDS else 1, time.process_time()
        picks = list(zip(self._picks(first, threads), self._bounders, strict=False))
        # A thread's exact distance is set only now, when no other thread can write an older bound over it.
        found = chain_in_order(lambda pick: self._investigate(*pick), picks, threads=threads, caller_works=True)
        if exact := [each for each in found if each is not None]:
            for start, neighbor, distance in exact:
                self._neighbors[start], self._bounds[start] = neighbor, distance
            self._last_distance = self._guess_last(wanted)
        self._seconds_a_search += ((time.process_time() - began) / len(picks) - self._seconds_a_search) / 8
        self._searches_to_seeding -= len(picks)
        if self._searches_to_seeding < 0:
            self._searches_to_seeding, starts = math.inf, np.flatnonzero(self._bounds > self._last_distance)
            seeds = find_seeds(self._windows, starts, self._threads)
            self._bounds[starts] = np.minimum(self._bounds[starts], seeds.distances[starts])
        return len(picks)

    def _picks(self, first: int, threads: int) -> list[int]:
        """A window for each thread, far enough apart that what one learns is unlikely to spare the next."""
        picks, reach = [first], 4 * self._join.length
        bounds = self._bounds.copy() if threads > 1 else self._bounds
        while len(picks) < threads:
            bounds[max(0, picks[-1] - reach) : picks[-1] + reach] = _OUT
            if bounds[start := int(bounds.argmax())] <= self._last_distance or self._neighbors[start] >= 0:
                break
            picks.append(start)
        return picks

    def _guess_last(self, count: int) -> float:
        """The distance of the last of `count` more discords, if the windows searched for so far were all there are."""
        starts = np.flatnonzero(self._neighbors >= 0)
        starts = starts[self._bounds[starts] != _OUT]
        taken = _best_apart(starts, -self._bounds[starts], self._join.exclusion, count)
        return self._bounds[starts[taken[-1]]] if len(taken) == count else 0.0

    def _investigate(self, start: int, bounder: UpperBounds) -> Iterator[tuple[int, int, float] | None]:
        """Search for a window, for as long as it may be a discord, and pass on what that finds.

        Yields the window, its neighbour and their distance if the search ran to its end, and None between kernel calls.
        """
        join, rank, bound = self._join, self._rank, self._bounds[start]
        # Of 2·rank − 1 matches, `rank` are always far enough apart that no one window can exclude two of them.
        wanted, exclusion = 2 * rank - 1, join.exclusion if rank > 1 else 1
        plan = Plan((join.window(start),), (join.radius,), (exclusion,), wanted, join.measure, join.normalization)
        scanner = Scanner(plan, _EXPECTED_SEARCHES * join.count)
        threshold, is_whole = np.array([bound if rank == 1 else math.inf]), True
        found = [(np.empty(0, np.int64), np.empty(0))]
        for block in _blocks_around(join, start):
            if threshold[0] < self._last_distance <= bound:
                is_whole = False
                break
            values, breaks = join.values[block.start : block.stop + join.length - 1], self._breaks - block.start
            for each in scanner.scan(values, offset=block.start, count=len(block), breaks=breaks, thresholds=threshold):
                found.append((each.starts, each.distances))
                if rank == 1:
                    threshold[0] = each.distances.min(initial=threshold[0])
                yield None
        neighbors, distances = map(np.concatenate, zip(*found, strict=True))
        matches = _best_apart(neighbors, distances, exclusion, wanted)
        neighbors, distances = neighbors[matches], distances[matches]
        if not is_whole:
            self._bounds[start] = threshold[0]
        elif len(matches) < rank or distances[rank - 1] == math.inf:
            self._bounds[start] = _OUT
        else:
            yield start, neighbors[rank - 1], distances[rank - 1]
        if len(offsets := _spaced(neighbors, rank, 2 * join.exclusion - 1) - start) == rank:
            for direction in (1, -1):
                yield from self._carry(start, offsets, direction, bounder)

    def _carry(self, start: int, offsets: Integers, direction: int, bounder: UpperBounds) -> Iterator[None]:
        """Follow the diagonals of a window's matches, in ever longer stretches, for as long as they do some good."""
        join, bounds, reach, size = self._join, self._bounds, 0, min(_FIRST_STRETCH, bounder.most)
        while 0 <= start + direction * (reach + 1) < join.seekers:
            low, high = sorted((start + direction * (reach + 1), start + direction * (reach + size)))
            starts = (bounds[max(0, low) : high + 1] > self._last_distance).nonzero()[0] + max(0, low)
            for offset in offsets.tolist():
                starts = starts[join.may_meet(starts, starts + offset)]
            if len(starts):
                found = reduce(np.maximum, [bounder.of(starts, starts + offset) for offset in offsets.tolist()])
                before = bounds[starts]
                bounds[starts] = np.minimum(before, found)
                if self._rank == 1 and not join.split:
                    bounds[starts + offsets[0]] = np.minimum(bounds[starts + offsets[0]], found)
                gains = found <= self._last_distance if self._last_distance else found < before
                if np.count_nonzero(gains) < _LEAST_GAIN * len(gains):
                    return
                yield
            reach, size = reach + size, min(2 * size, bounder.most)


def _blocks_around(join: Join, start: int) -> Iterator[range]:
    """A window's possible neighbours in ever larger blocks, the nearest in time first."""
    (before, after), size = join.neighbors_of(start), _FIRST_BLOCK
    while before or after:
        yield from filter(None, (after[:size], before[-size:]))
        before, after, size = before[:-size], after[size:], 2 * size


def _best_apart(starts: Integers, scores: Doubles, exclusion: int, count: int) -> list[int]:
    """The rows of up to `count` matches: by score and then start, each that keeps `exclusion` from those before."""
    rows, taken = np.lexsort((starts, scores)), list[int]()
    while len(rows) and len(taken) < count:
        taken.append(rows[0])
        rows = rows[np.abs(starts[rows] - starts[rows[0]]) >= exclusion]
    return taken


def _spaced(neighbors: Integers, count: int, spacing: int) -> Integers:
    """`count` of these matches, the best if possible, that are `spacing` apart. Fewer if there are not so many."""
    taken = _best_apart(neighbors, np.arange(float(len(neighbors))), spacing, count)
    return neighbors[taken] if len(taken) == count else np.sort(neighbors)[::2][:count]


def _breaks_of(join: Join) -> Integers:
    """Spans of samples, as a scanner takes them, that just the windows which are not eligible overlap."""
    first, stop = np.flatnonzero(np.diff(np.r_[True, join.eligible, True])).reshape(-1, 2).T
    return np.column_stack(
        [np.where(first, first + join.length - 1, 0), np.where(stop < join.count, stop, len(join.values))]
    )

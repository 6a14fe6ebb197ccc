"""Which windows compete with which, in what order, and how a better one excludes a worse.

A search has a ranking for each query. A detection has one that all its queries share. Each ranking has one selector
and one threshold.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.times import widen_times
from ..kernels.overlaps import EXCLUDED, TAKEN, decide, narrow_to_better_rivals
from ..kernels.selection import DISTANCE, QUERY, SCORE, SHARED_COLUMNS, STAMP, START, STOP, absorb

Windows = NDArray[np.int64]
"""A row for each window, in order of start, with the columns that `kernels.selection` names."""

END = 1 << 62
"""Later than any start."""


def pack_windows(starts: Integers, distances: Doubles, columns: int = 3) -> Windows:
    """Rows with no times yet."""
    windows = np.zeros((len(starts), columns), np.int64)
    windows[:, START], windows[:, DISTANCE] = starts, distances.view(np.int64)
    return windows


def add_times(windows: Windows, times: NDArray[Any] | None, offset: int) -> Windows:
    """`times` belong to the samples of the block at `offset`."""
    if times is not None and len(windows):
        windows[:, STAMP] = widen_times(times[windows[:, START] - offset]).view(np.int64)
    return windows


def no_windows(ranking: "Ranking") -> Windows:
    return np.empty((0, ranking.columns), np.int64)


def floats_of(windows: Windows, column: int) -> Doubles:
    return windows[:, column].view(np.float64)


class OwnRanking(NamedTuple):
    """One query's windows, by distance and then start. Matches start at least `exclusion` apart."""

    exclusion: int

    @property
    def columns(self) -> int:
        return 3

    def order(self, windows: Windows) -> NDArray[np.intp]:
        return windows[:, DISTANCE].argsort(kind="stable")

    def threshold_of(self, best: Windows) -> float:
        """What a later window must be within to displace one of these. It loses a tie, so it must be better."""
        distances = floats_of(best, DISTANCE)
        return math.nextafter(distances.item(distances.argmax()), 0)  # Quicker than max() on a few.

    def windows_needed(self, k: int) -> int:
        """How many of the best windows always hold the k best matches, since each match excludes only so many."""
        return (k - 1) * (2 * self.exclusion - 1) + 1

    def absorb(self, table: Windows, settled: int, held: int, windows: Windows, stop: int) -> tuple[int, int]:
        """Add windows to a selector's table, settle what can be, and return its new `settled` and `held`."""
        return absorb(table, settled, held, windows, stop, self.exclusion)

    def settles_at(self, waiting: Windows, stop: int) -> int:
        """The first `stop`, after this one, at which a match can settle."""
        return (waiting.item(-1, START) if len(waiting) else stop) + self.exclusion


class SharedRanking(NamedTuple):
    """The windows of queries of these lengths, by score, distance, start, stop and query.

    No two that are taken share more than `overlap` of the shorter one's samples. Queries from the number `reported` on
    are counter-examples: their windows exclude others, and are then dropped.
    """

    lengths: tuple[int, ...]
    overlap: float
    reported: int

    @property
    def columns(self) -> int:
        return SHARED_COLUMNS

    @property
    def reach(self) -> int:
        """Two windows that start this far apart cannot exclude each other."""
        return max(self.lengths) - self._most_shared if self.overlap < 1 else 0

    @property
    def _most_shared(self) -> int:
        """How many samples any two windows may share."""
        return int(self.overlap * min(self.lengths))

    def order(self, windows: Windows) -> NDArray[np.intp]:
        return np.lexsort(windows.T[[QUERY, STOP, START, DISTANCE, SCORE]])

    def threshold_of(self, best: Windows) -> float:
        """A later window with an equal score may have a lesser distance, and so win the tie."""
        return float(floats_of(best, SCORE).max())

    def windows_needed(self, k: int) -> int:
        """Counter-examples may exclude any number of the best windows."""
        return END

    def decide(self, windows: Windows, seen: tuple[int, int], first_row: int = 0) -> tuple[NDArray[np.int8], int]:
        """Each window's state, given that only starts in the span `seen` are known, and the first row looked at."""
        states, lengths = np.zeros(len(windows), np.int8), (min(self.lengths), max(self.lengths))
        return states, decide(windows, states, first_row, seen, lengths, self.reach, self.overlap)

    def absorb(self, table: Windows, settled: int, held: int, windows: Windows, stop: int) -> tuple[int, int]:
        table[held : held + len(windows)] = windows
        waiting = table[settled : held + len(windows)]
        # A chain of ever better windows may be long, so begin with those that the last call saw too little beyond.
        begin = waiting[:, START].searchsorted(table[held - 1, START] - self.reach) if held > settled else 0
        states, first = self.decide(waiting, (-END, min(stop, END)), int(begin))
        is_kept = states[first:] != EXCLUDED
        kept, is_taken = waiting[first:][is_kept], states[first:][is_kept] == TAKEN
        # Events settle in order of start, so only those before the first undecided window do.
        ready = 0 if first else len(kept) if is_taken.all() else int(is_taken.argmin())
        events = kept[:ready][kept[:ready, QUERY] < self.reported]
        held = settled + first + len(events) + len(kept) - ready
        table[settled + first : held] = np.concatenate([events, kept[ready:]])
        return settled + len(events), held

    def settles_at(self, waiting: Windows, stop: int) -> int:
        """A window can settle once the starts have passed the last from which the shortest query could exclude it."""
        soonest = stop + max(1, min(self.lengths) - self._most_shared)
        recent = waiting[waiting[:, START].searchsorted(stop - self.reach) :]
        ends = recent[:, STOP] - self._most_shared
        return int(ends[ends > stop].min(initial=soonest))

    def excluded_starts(self, events: Windows) -> Integers:
        """Rows of (query, first, stop): the starts that these events exclude."""
        return self._rival_starts(events[:, START], events[:, STOP], events[:, STOP] - events[:, START])

    def starts_lost_anyway(self, waiting: Windows, count: int) -> Integers:
        """The starts at which a window worse than all these undecided ones is excluded, however they are decided.

        Either a window is taken or one of its better rivals is, so a rival of them all cannot be. That needs every
        rival to be known, as it is away from the ends of the `count` starts seen.
        """
        extents = np.empty((3, len(waiting)), np.int64)
        narrow_to_better_rivals(waiting, self.reach, self.overlap, extents)
        is_inside = (waiting[:, START] >= self.reach) & (waiting[:, START] < count - self.reach)
        spans = self._rival_starts(*extents[:, is_inside])
        return spans[spans[:, 1] < spans[:, 2]]

    def _rival_starts(self, starts: Integers, stops: Integers, sizes: Integers) -> Integers:
        lengths = np.array(self.lengths)[:, None]
        shared = (self.overlap * np.minimum(lengths, sizes)).astype(np.int64)
        queries = np.arange(len(lengths))[:, None]
        return np.stack(np.broadcast_arrays(queries, starts + shared - lengths + 1, stops - shared), 2).reshape(-1, 3)


Ranking = OwnRanking | SharedRanking

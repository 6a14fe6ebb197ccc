"""The one selector of matches, which arrays, streams and clusters all feed in order of start."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.memory import require_memory
from ..inputs.times import widen_times
from ..kernels.selection import DISTANCE, STAMP, START, absorb

Windows = NDArray[np.int64]
"""Shape (count, 3), in order of start: each window's start, the bits of its distance, and those of its time."""

NO_WINDOWS: Windows = np.empty((0, 3), np.int64)
END = np.iinfo(np.int64).max
_FEW_ROWS = 1 << 20


def pack_windows(starts: Integers, distances: Doubles, times: NDArray[Any] | None, offset: int) -> Windows:
    """`times` belong to the samples of the block at `offset`."""
    if not len(starts):
        return NO_WINDOWS
    windows = np.empty((len(starts), 3), np.int64)
    windows[:, START] = starts
    windows[:, DISTANCE] = distances.view(np.int64)
    windows[:, STAMP] = 0 if times is None else widen_times(times[starts - offset]).view(np.int64)
    return windows


def distances_of(windows: Windows) -> Doubles:
    return windows[:, DISTANCE].view(np.float64)


def rank(windows: Windows) -> NDArray[np.intp]:
    """The rows in order of distance, then start."""
    return windows[:, DISTANCE].argsort(kind="stable")


def keep_best(windows: Windows, count: int) -> Windows:
    return windows[np.sort(rank(windows)[:count])]


def windows_needed(k: int, exclusion: int) -> int:
    """How many of the best windows always hold the k best matches, since each match excludes only so many."""
    return (k - 1) * (2 * exclusion - 1) + 1


class Selector:
    """Holds the settled matches, at most about `k` of them, and the chain of windows that may yet become matches."""

    def __init__(self, exclusion: int, k: int | None, windows: Windows = NO_WINDOWS, settled: int = 0) -> None:
        if windows.shape[1:] != (3,) or not 0 <= settled <= len(windows):  # The kernel checks no bounds.
            raise ValueError(f"The saved state is damaged: {settled} settled in a table of shape {windows.shape}.")
        self.exclusion, self.k = exclusion, k
        self._table, self.settled, self._held = windows.copy(), settled, len(windows)
        self.threshold = math.inf
        """No window still to come can be among the best k if its distance is above this."""
        if k is not None and settled >= k:
            self._keep_k_matches(k)

    @property
    def windows(self) -> Windows:
        """With `settled`, all that another selector needs to carry on."""
        return self._table[: self._held]

    @property
    def settles_at(self) -> int | None:
        """The `stop` that settles the chain if nothing better comes first, or None without a chain."""
        return int(self._table[self._held - 1, START]) + self.exclusion if self._held > self.settled else None

    def feed(self, windows: Windows, stop: int) -> None:
        """Take the next windows. No other that matters starts before `stop`."""
        if not len(windows) and self._held == self.settled:
            return
        if self._held + len(windows) > len(self._table):
            self._grow(self._held * 3 // 2 + len(windows))
        before = self.settled
        self.settled, self._held = absorb(self._table, before, self._held, windows, stop, self.exclusion)
        if self.k is not None:
            if self.settled > before and self.settled >= self.k + self.k // 8:  # The slack spreads the sort's cost.
                self._keep_k_matches(self.k)
            self._shorten_chain(windows_needed(self.k, self.exclusion))

    def _grow(self, rows: int) -> None:
        if rows > _FEW_ROWS:  # The old table and the new exist together.
            job = f"Holding over {self._held:,} windows within the limit"
            require_memory(self._table.nbytes + 24 * rows, job, "Pass k, a smaller max_distance or a larger exclusion.")
        table = np.empty((rows, 3), np.int64)
        table[: self._held] = self.windows
        self._table = table

    def _keep_k_matches(self, k: int) -> None:
        best = keep_best(self._table[: self.settled], k)
        self._table[:k] = best
        self._close_up(k, self.settled)
        self.settled = k
        # A later window loses a tie, so only a strictly better one matters.
        self.threshold = math.nextafter(float(distances_of(best).max()), 0)

    def _shorten_chain(self, needed: int) -> None:
        if self._held - self.settled > 2 * needed:  # A chain's best windows are its last.
            self._close_up(self.settled, self._held - needed)

    def _close_up(self, start: int, stop: int) -> None:
        """Delete the rows from `start` to `stop`."""
        rest = self._table[stop : self._held]
        self._held = start + len(rest)
        self._table[start : self._held] = rest

    def take_settled(self) -> Windows:
        """Hand over the matches settled so far, in order of start."""
        matches = self._table[: self.settled].copy()
        self._table, self._held, self.settled = (
            self._table[self.settled : self._held].copy(),
            self._held - self.settled,
            0,
        )
        return matches

    def finish(self) -> Windows:
        """Settle what is left, and return the matches, best first."""
        self.feed(NO_WINDOWS, END)
        matches = self._table[: self.settled]
        return matches if self.settled < 2 else matches[rank(matches)[: self.k]]

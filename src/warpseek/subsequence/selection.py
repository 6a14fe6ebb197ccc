"""The one selector of matches and events, which arrays, streams and clusters all feed in order of start."""

import math

import numpy as np

from ..inputs.memory import require_memory
from .rankings import END, Ranking, Windows, no_windows

_FEW_ROWS = 1 << 20


def keep_best(ranking: Ranking, windows: Windows, count: int) -> Windows:
    """The best so many, still in order of start."""
    rows = ranking.order(windows)[:count]
    rows.sort()
    return windows.take(rows, axis=0)


class Selector:
    """Holds a ranking's settled matches, at most about `k` of them, and then the windows that may yet become matches.

    `windows` and `settled` are those of another selector, to carry on from where it was.
    """

    def __init__(self, ranking: Ranking, k: int | None, windows: Windows | None = None, settled: int = 0) -> None:
        table = no_windows(ranking) if windows is None else windows.copy()
        if table.shape[1:] != (ranking.columns,) or not 0 <= settled <= len(table):  # The kernels check no bounds.
            raise ValueError(f"The saved state is damaged: {settled} settled in a table of shape {table.shape}.")
        self.ranking, self.k = ranking, k
        self._table, self.settled, self._held = table, settled, len(table)
        self._is_borrowed = False
        self.threshold = math.inf
        """No window still to come can be among the best k if it is past this."""
        if k is not None and settled >= k:
            self._keep_k_matches(k)

    def copy(self) -> "Selector":
        """One to carry on with, while this one stays as it is. Their rows are shared until the copy must write."""
        twin = object.__new__(Selector)
        twin.__dict__ = vars(self) | {"_is_borrowed": True}
        return twin

    @property
    def windows(self) -> Windows:
        return self._table[: self._held]

    @property
    def is_empty(self) -> bool:
        return not self._held

    def settles_at(self, stop: int) -> int:
        """The first `stop`, after this one that it was last fed, at which a match can settle."""
        return self.ranking.settles_at(self._table[self.settled : self._held], stop)

    def feed(self, windows: Windows, stop: int) -> None:
        """Take the next windows. No other that matters starts before `stop`."""
        if not len(windows) and self._held == self.settled:
            return
        before = self.settled
        self._absorb(windows, stop)
        if self.k is not None:
            if self.settled > before and self.settled >= self.k + self.k // 8:  # The slack spreads the sort's cost.
                self._keep_k_matches(self.k)
            needed = self.ranking.windows_needed(self.k)
            if self._held - self.settled > 2 * needed:  # They are a chain, whose best windows are its last.
                self._delete_rows(self.settled, self._held - needed)

    def _absorb(self, windows: Windows, stop: int) -> None:
        if self._is_borrowed or self._held + len(windows) > len(self._table):
            self._grow(self._held * 3 // 2 + len(windows))
        self.settled, self._held = self.ranking.absorb(self._table, self.settled, self._held, windows, stop)

    def _grow(self, rows: int) -> None:
        columns = self.ranking.columns
        if rows > _FEW_ROWS:  # The old table and the new exist together.
            job = f"Holding over {self._held:,} windows within the threshold"
            require_memory(self._table.nbytes + 8 * columns * rows, job, "Pass k, or a lower threshold.")
        table = np.empty((rows, columns), np.int64)
        if self._held:
            table[: self._held] = self.windows
        self._table, self._is_borrowed = table, False

    def _keep_k_matches(self, k: int) -> None:
        if self.settled > k:
            self._table[:k] = keep_best(self.ranking, self._table[: self.settled], k)
            self._delete_rows(k, self.settled)
        self.settled, self.threshold = k, self.ranking.threshold_of(self._table[:k])

    def _delete_rows(self, start: int, stop: int) -> None:
        rest = self._table[stop : self._held]
        self._held = start + len(rest)
        self._table[start : self._held] = rest

    def take_settled(self) -> Windows:
        """Hand over the matches settled so far, in order of start."""
        matches, self._table = self._table[: self.settled].copy(), self._table[self.settled : self._held].copy()
        self._held, self.settled = len(self._table), 0
        return matches

    def end(self) -> None:
        """Settle what is left, as no more windows will come."""
        self.feed(self._table[:0], END)

    def finish(self) -> Windows:
        """Settle what is left, and return the matches, best first."""
        if self._held > self.settled:
            self._absorb(self._table[:0], END)
        matches = self._table[: self.settled]
        return matches if self.settled < 2 else matches.take(self.ranking.order(matches)[: self.k], axis=0)

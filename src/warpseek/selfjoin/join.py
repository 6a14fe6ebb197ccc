"""What a join is asked, in plain arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..measures import Measure

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Join:
    """Find the nearest neighbour of each eligible window of `values`, among those at least `exclusion` away."""

    values: Doubles
    """All the recordings along one axis, of shape (time, channels), far enough apart that none excludes another."""
    eligible: Mask
    """For each start, whether its window is whole, and holds no gap, pause or ignored sample."""
    length: int
    exclusion: int
    measure: Measure
    radius: int
    normalization: int
    split: int = 0
    """For a join of two series, where the second begins. Windows before it then seek their neighbours from it on."""

    @property
    def count(self) -> int:
        """Of starts."""
        return len(self.eligible)

    @property
    def seekers(self) -> int:
        """The starts before this are those that seek a neighbour."""
        return self.split or self.count

    @property
    def channels(self) -> int:
        return self.values.shape[1]

    @property
    def is_euclidean(self) -> bool:
        return self.measure.is_dtw and not self.radius

    @property
    def dtw_factor(self) -> float:
        """The measure is at least this times DTW. 0 if no bound holds."""
        return self.measure.dtw_factor(self.length)

    @property
    def cells_a_pair(self) -> int:
        """About what one exact distance costs, in cells of DTW."""
        return self.length * self.channels * (2 * self.radius + 8)

    @property
    def cells(self) -> int:
        """The same for brute force."""
        return self.cells_a_pair * self.seekers * (self.count - self.split) // (1 if self.split else 2)

    @property
    def has_pairs(self) -> bool:
        """Whether any window has a neighbour."""
        ends = np.flatnonzero(self.eligible)
        return bool(len(ends) and self.may_meet(ends[:1], ends[-1:])[0])

    def window(self, start: int) -> Doubles:
        return self.values[start : start + self.length]

    def excluded_by(self, start: int) -> slice:
        return slice(max(0, start - self.exclusion + 1), start + self.exclusion)

    def neighbors_of(self, start: int) -> tuple[range, range]:
        """The starts, before and after this one, that are far enough from it and in the right series."""
        return range(self.split, start - self.exclusion + 1), range(max(self.split, start + self.exclusion), self.count)

    def may_meet(self, windows: Integers, neighbors: Integers) -> Mask:
        """Which of these pairs of starts, which may lie off the axis, are a window and a possible neighbour."""
        placed = (windows >= 0) & (windows < self.seekers) & (neighbors >= self.split) & (neighbors < self.count)
        eligible = self.eligible.take(windows, mode="clip") & self.eligible.take(neighbors, mode="clip")
        return placed & eligible & (np.abs(windows - neighbors) >= self.exclusion)

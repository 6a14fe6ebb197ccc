"""Bounds on the distances from k-means' centres, carried from round to round, after Elkan (ICML 2003)."""

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.collections import Collection
from .dba import Averager

_MARGIN = 1e-8  # Far above the relative rounding error of a distance.
_UNDERFLOW = 1e-150


class CenterBounds:
    """Finds each case's nearest centre as the whole matrix would, computing only the distances that could matter.

    DTW breaks the triangle inequality, but along one fixed path it is a Euclidean norm. So a centre that moves changes
    no distance by more than the norm of its move along a path, which `_drifts` bounds.
    """

    def __init__(self, averager: Averager, centers: Collection) -> None:
        self._averager, self._centers = averager, centers
        self._longest = int(averager.cases.lengths.max())
        self._lower = averager.distances(centers)  # Shape (centres, cases).
        self._upper = self._lower.copy()

    def nearest(self, centers: Collection) -> Integers:
        """A case's leading centre is measured last, and only if its rivals' distances leave the lead in doubt."""
        self._follow(centers)
        is_leader = self._upper == self._upper.min(axis=0)
        for turn in ~is_leader, is_leader:
            rivals = self._lower <= self._upper.min(axis=0)
            if (wanted := rivals & turn & (rivals.sum(axis=0) > 1)).any():
                pairs, distances = self._averager.some_distances(centers, wanted)
                self._lower[tuple(pairs.T)] = self._upper[tuple(pairs.T)] = distances
        return np.where(rivals, self._lower, np.inf).argmin(axis=0)

    def note(self, centers: Collection, owners: Integers, distances: Doubles) -> None:
        """Take in each case's exact distance from one of these centres."""
        self._follow(centers)
        places = owners, np.arange(len(owners))
        self._lower[places] = self._upper[places] = distances

    def _follow(self, centers: Collection) -> None:
        if centers is not self._centers:
            drifts = self._drifts(self._centers, centers)[:, None]
            self._lower = np.maximum(self._lower * (1 - _MARGIN) - drifts, 0)
            self._upper, self._centers = self._upper * (1 + _MARGIN) + drifts, centers

    def _drifts(self, old: Collection, new: Collection) -> Doubles:
        """A path meets each of the centre's samples once, and repeats one for at most each later sample of the case."""
        if not np.array_equal(old.offsets, new.offsets):
            return np.full(len(new), np.inf)
        squares, starts = np.square(new.values - old.values).sum(axis=1), new.offsets[:-1]
        costs = np.add.reduceat(squares, starts) + (self._longest - 1) * np.maximum.reduceat(squares, starts)
        return np.sqrt(costs) * (1 + _MARGIN) + _UNDERFLOW

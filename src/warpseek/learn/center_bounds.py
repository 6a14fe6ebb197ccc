"""Bounds on the distances from k-means' centres, carried from round to round, after Elkan (ICML 2003)."""

import numpy as np

from ..compare.pairwise import pairwise
from ..inputs.arrays import Doubles, Integers
from ..inputs.collections import Collection
from .cases import subset
from .dba import Averager

_MARGIN = 1e-8  # Far above the relative rounding error of a distance.
_UNDERFLOW = 1e-150


class CenterBounds:
    """Finds each case's nearest centre as the whole matrix would, computing only the distances that could matter.

    DTW breaks the triangle inequality, but along one fixed path it is a Euclidean norm. So a centre that moves changes
    no distance by more than the norm of its move along a path, which `_drift` bounds.
    """

    def __init__(self, averager: Averager, centers: Collection) -> None:
        self._averager, self._centers = averager, centers
        self._longest = int(averager.cases.lengths.max())
        self._lower = averager.distances(centers)  # Shape (centres, cases).
        self._upper = self._lower.copy()

    def nearest(self, centers: Collection) -> Integers:
        averager = self._averager
        self._follow(centers)
        rivals = self._lower <= self._upper.min(axis=0)
        for number, is_rival in enumerate(rivals & (rivals.sum(axis=0) > 1)):
            if len(chosen := np.flatnonzero(is_rival)):
                sides = Collection.join([centers[number]]), subset(averager.cases, chosen)
                found = pairwise(*sides, measure=averager.measure, window=averager.window, threads=averager.threads)
                self._lower[number, chosen] = self._upper[number, chosen] = found[0]
        return np.where(rivals, self._lower, np.inf).argmin(axis=0)

    def note(self, centers: Collection, owners: Integers, distances: Doubles) -> None:
        """Take in each case's exact distance from one of these centres."""
        self._follow(centers)
        places = owners, np.arange(len(owners))
        self._lower[places] = self._upper[places] = distances

    def _follow(self, centers: Collection) -> None:
        if centers is not self._centers:
            drifts = np.array([[self._drift(old, new)] for old, new in zip(self._centers, centers, strict=True)])
            self._lower = np.maximum(self._lower * (1 - _MARGIN) - drifts, 0)
            self._upper, self._centers = self._upper * (1 + _MARGIN) + drifts, centers

    def _drift(self, old: Doubles, new: Doubles) -> float:
        """A path meets each of the centre's samples once, and repeats one for at most each later sample of the case."""
        if len(old) != len(new):
            return np.inf
        squares = np.square(new - old).sum(axis=1)
        return float(np.sqrt(squares.sum() + (self._longest - 1) * squares.max())) * (1 + _MARGIN) + _UNDERFLOW

"""One round of DTW barycentre averaging (Petitjean, Ketterlin and Gançarski, Pattern Recognition 2011)."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..compare.listed import PreparedCases
from ..compare.pairwise import pairwise
from ..compare.tables import CALL_EFFORT
from ..compare.tiles import Tile, compute
from ..inputs.arrays import Doubles, Integers
from ..inputs.collections import Collection
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.options import RAW, Window
from ..kernels.exact.matrices import Cases
from ..kernels.path_batches import add_aligned
from ..measures import Measure
from .base import checked_measure
from .paths import PathBatches

_MOST_UNSHARED_EFFORT = CALL_EFFORT // 10
_SAFE_EXPONENT = 300  # Sums of the squares of numbers from 2⁻³⁰⁰ to 2³⁰⁰ lie well inside float64's range.


class Round(NamedTuple):
    distances: Doubles
    """From each case to its centre, as that was before the round."""
    centers: Collection
    """The new centres."""


class Averager:
    """Moves centres towards their cases: each sample becomes the mean of the samples that DTW aligns with it.

    For fixed paths that mean has the least cost, and new paths can only cost less, so no round raises the total.
    """

    def __init__(self, cases: Collection, weights: Doubles, measure: Measure, window: Window, threads: int) -> None:
        self.cases, self.measure, self.window, self.threads = cases, measure, window, threads
        self._weights, self._prepared = weights, PreparedCases(cases, measure, RAW)

    def distances(self, centers: Collection) -> Doubles:
        """`pairwise(centers, cases)`. For small cases of one length, its checks would take longer than its work."""
        cases, lengths = self._prepared, centers.lengths
        if cases.shortest == cases.longest == lengths.min() == lengths.max():
            (ys,) = cases.with_radii(self.window)
            xs = Cases(centers.values, centers.offsets, np.full(len(centers), ys.radii[0]))
            tile = Tile(cases.form, [xs], [ys], 0, 0, triangular=False)
            if tile.effort <= _MOST_UNSHARED_EFFORT and (block := compute(tile)):
                return block.distances
        return pairwise(centers, self.cases, measure=self.measure, window=self.window, threads=self.threads)

    def rounds(self, centers: Collection, owners: Integers) -> Iterator[Round]:
        """One round after another without end, each from the centres of the last. `owners` gives each case's centre."""
        order = np.lexsort((self._prepared.lengths, owners))
        prepared, pairs = PreparedCases(centers, self.measure, RAW), np.column_stack((owners[order], order))
        batches = PathBatches(prepared, self._prepared, self.window, pairs, self.threads)
        while True:
            values = centers.values
            distances, differences, totals = np.empty(len(order)), np.zeros(values.shape), np.zeros(len(values))
            with closing(batches.map(lambda _, paths: paths)) as found:
                for paths in found:  # Summing on one thread, in one order, keeps the rounding the same for any threads.
                    distances[paths.pairs[:, 1]] = paths.distances
                    add_aligned(paths, batches.xs, batches.ys, self._weights, differences, totals)
            # Adding the mean difference, not taking the mean, leaves a centre that equals its cases exactly as it is.
            shifts = np.divide(differences, totals[:, None], out=differences, where=totals[:, None] > 0)
            centers = Collection(values + shifts, centers.offsets, centers.name, centers.labels)
            yield Round(distances, centers)
            batches.move(centers.values)


def averaged_measure(measure: str | Measure, window: Window | Duration) -> Measure:
    """The measure, if it is one that DBA minimises."""
    checked = checked_measure(measure, window)
    if not checked.is_dtw:
        raise OptionError(
            "Averaging (DBA) lowers the cost of plain DTW in a band, or of the Euclidean distance, so it cannot serve ",
            Option("window", window) if checked_measure(measure, None).is_dtw else Option("measure", measure),
            ". For that use k-medoids on the matrix from pairwise, such as "
            "kmedoids.fasterpam(ws.pairwise(X, measure=...), k); its medoids stand in for averages.",
        )
    return checked


def safe_scale(*collections: Collection) -> float:
    """1, or a power of two that keeps the squares of these values from overflowing or vanishing. It rounds nothing."""
    exponent = math.frexp(max(max(cases.values.max(), -cases.values.min()) for cases in collections))[1]
    return 1.0 if abs(exponent) < _SAFE_EXPONENT else 2.0 ** -int(np.clip(exponent, -1000, 1000))


def scaled(cases: Collection, scale: float) -> Collection:
    return cases if scale == 1 else replace(cases, values=cases.values * scale)


def as_tolerance(tol: float) -> float:
    if isinstance(tol, bool) or not isinstance(tol, int | float | np.number) or not 0 <= tol < 1:
        raise OptionError(Option("tol"), f" must be a share of the cost, at least 0 and below 1, but got {tol!r}.")
    return float(tol)

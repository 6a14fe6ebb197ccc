"""The rounds of DTW barycentre averaging (Petitjean, Ketterlin and Gançarski, Pattern Recognition 2011)."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compare.listed import PreparedCases, listed_distances
from ..compare.pairwise import pairwise
from ..compare.tables import CALL_EFFORT
from ..compare.tiles import Tile, compute
from ..inputs.arrays import Doubles, Integers
from ..inputs.collections import Collection
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.options import RAW, Window
from ..kernels.path_batches import add_aligned
from ..measures import Measure
from ..runners.threads import chain_in_order
from .base import checked_measure
from .paths import PathBatches

_MOST_UNSHARED_EFFORT = CALL_EFFORT // 10
_SAFE_EXPONENT = 300  # Sums of the squares of numbers from 2⁻³⁰⁰ to 2³⁰⁰ lie well inside float64's range.


class Round(NamedTuple):
    distances: Doubles
    """From each case to its centre, as that was before the round."""
    centers: Collection
    """The new centres."""


class _Plan(NamedTuple):
    """What stays the same while centres move but keep their lengths."""

    centers: PreparedCases
    batches: PathBatches
    tile: Tile | None
    """The matrix of distances, if it is small and all the lengths are equal."""


class Averager:
    """Moves centres towards their cases: each sample becomes the mean of the samples that DTW aligns with it.

    For fixed paths that mean has the least cost, and new paths can only cost less, so no round raises the total.
    """

    def __init__(self, cases: Collection, weights: Doubles, measure: Measure, window: Window, threads: int) -> None:
        self.cases, self.measure, self.window, self.threads = cases, measure, window, threads
        self.weights = np.ldexp(weights, -math.frexp(weights.max())[1])  # Exactly scaled, so that no sum overflows.
        self._prepared = PreparedCases(cases, measure, RAW)
        self._by_length = self._prepared.lengths.argsort(kind="stable")
        self._plan: _Plan | None = None

    def _plan_for(self, centers: Collection) -> _Plan:
        """For short series, planning takes as long as a round. So the last plan is kept, and given the new values."""
        if self._plan is not None and self._plan.centers.offsets is centers.offsets:
            self._plan.batches.xs.table[:] = centers.values
            return self._plan
        xs, ys = PreparedCases(Collection(centers.values.copy(), centers.offsets), self.measure, RAW), self._prepared
        batches = PathBatches(xs, ys, self.window, self.threads)
        tile = Tile(ys.form, [batches.xs], [batches.ys], 0, 0, triangular=False)
        is_small = xs.shortest == xs.longest == ys.shortest == ys.longest and tile.effort <= _MOST_UNSHARED_EFFORT
        self._plan = _Plan(xs, batches, tile if is_small else None)
        return self._plan

    def cost(self, distances: Doubles) -> float:
        """The weighted sum of the squares of the cases' distances."""
        return float((distances * distances * self.weights).sum())

    def distances(self, centers: Collection) -> Doubles:
        """`pairwise(centers, cases)`. For a small matrix, its checks would take longer than its work."""
        if (tile := self._plan_for(centers).tile) and (block := compute(tile)):
            return block.distances
        return pairwise(centers, self.cases, measure=self.measure, window=self.window, threads=self.threads)

    def some_distances(self, centers: Collection, wanted: NDArray[np.bool_]) -> tuple[Integers, Doubles]:
        """The rows of (centre, case) at which a mask over that matrix is true, and their distances."""
        plan, (numbers, places) = self._plan_for(centers), np.nonzero(wanted[:, self._by_length])
        pairs = np.column_stack((numbers, self._by_length[places]))

        def measure(part: Integers) -> Iterator[Doubles | None]:
            thresholds = np.full(len(part), np.inf)
            yield (yield from listed_distances(plan.centers, self._prepared, self.window, part, thresholds))

        threads = min(plan.batches.threads_for(pairs), len(pairs))
        with closing(chain_in_order(measure, np.array_split(pairs, threads), threads=threads)) as steps:
            return pairs, np.concatenate([found for found in steps if found is not None])

    def rounds(self, centers: Collection, owners: Integers) -> Iterator[Round]:
        """One round after another without end, each from the centres of the last. `owners` gives each case's centre."""
        pairs = np.empty((len(owners), 2), dtype=np.int64)
        pairs[:, 1] = order = np.lexsort((self._prepared.lengths, owners))
        pairs[:, 0] = owners[order]
        while True:
            values, batches, channels = centers.values, self._plan_for(centers).batches, self._prepared.form.guides
            distances, differences, totals = np.empty(len(order)), np.zeros(values.shape), np.zeros((len(values), 1))
            with closing(batches.map(pairs, lambda _, paths: paths)) as found:
                for paths in found:  # Summing on one thread, in one order, keeps the rounding the same for any threads.
                    distances[paths.pairs[:, 1]] = paths.distances
                    add_aligned(paths, batches.xs, batches.ys, channels, self.weights, differences, totals)
            # Adding the mean difference, not taking the mean, leaves a centre that equals its cases exactly as it is.
            centers = Collection(values + differences / np.maximum(totals, math.ulp(0)), centers.offsets)
            yield Round(distances, centers)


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

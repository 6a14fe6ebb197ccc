"""The training cases in float32, and running the filter's kernel over them."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...compare.listed import PreparedCases, Steps, widest_radius
from ...compare.tables import CALL_EFFORT, effort, form_of
from ...inputs.arrays import Doubles, Integers
from ...inputs.options import Window
from ...kernels.bounds import ENVELOPE_LANES
from ...kernels.neighbor_filter.keogh import interleave
from ...kernels.neighbor_filter.scan import scan_cases
from ...kernels.neighbor_filter.state import LANES, InterleavedCases, NeighborScan, RoundedCases
from ...kernels.strips import STRIP
from ...kernels.structs import Allocation, Singles

NO_THRESHOLD = np.float32(1e30)
"""Above every lower bound but the infinite ones, which leave a case out."""

_MOST_VALUE = 1e12  # Scaled values beyond this could overflow float32 when squared and summed.
_MOST_LENGTH = 1 << 19  # Beyond this the sums' relative error is no longer small.
_MOST_CONTEXT = 16  # How many rows of a point's descriptor, as under MDC, are set side by side as channels.
_SAMPLED_ROWS = 33  # About how many the centre and the scale are estimated from.


class KnownBounds(NamedTuple):
    """What is known of some queries' distances, in the filter's scale."""

    chosen: Integers
    """Which queries."""
    lower_bounds: Singles
    """Shape (queries, slots), where the slots are those of `NeighborFilter`."""
    thresholds: Singles
    """For each query, a distance that its neighbours are within."""


class NeighborFilter:
    """Bounds on a measure's distances from the training cases, found by plain DTW in float32.

    DTW runs on one or more *views* of the series, such as their values, their slopes or each channel apart. The views'
    distances sum to no more than the measure's, once that is divided by any `dtw_factor`.

    The training cases sit in *slots*, sorted by length so that the lanes of a register end at about the same row. The
    last case is repeated to fill the last register. `cases` and `slots` translate between the two numberings.
    """

    def __init__(self, training: PreparedCases) -> None:
        self.training = training
        measure = training.measure
        self.gives_upper_bounds = (
            measure.is_dtw_of_descriptors and len(training.tables) == 1 and measure.context <= _MOST_CONTEXT
        )
        """Whether DTW on the one view is the measure itself, so that it gives upper bounds too."""
        self.cases = _pad_to_registers(np.argsort(training.lengths, kind="stable"))
        """The training case in each slot."""
        views = _views(training)
        self.channels = views[0].shape[1]
        self._centers, self.scale = _find_centers_and_scale(views)
        self._rounded = [self._round(view, number, training, self.cases) for number, view in enumerate(views)]
        self._groups = [_interleaved(rounded, self.channels) for rounded in self._rounded]

    @cached_property
    def slots(self) -> Integers:
        """The slot of each training case."""
        return np.argsort(self.cases[: len(self.training)])

    def round(self, queries: PreparedCases) -> list[RoundedCases]:
        """Each view of the queries, shifted and scaled as the training cases are."""
        order = np.arange(len(queries))
        return [self._round(view, number, queries, order) for number, view in enumerate(_views(queries))]

    def _round(self, view: Doubles, number: int, cases: PreparedCases, order: Integers) -> RoundedCases:
        """View `number` in float32, with its cases listed in this order. One too large for float32 is never pruned."""
        starts = cases.offsets[:-1] * self.channels
        values = np.zeros(view.size + (cases.longest + STRIP) * self.channels + 4, dtype=np.float32)
        with np.errstate(over="ignore"):
            np.multiply(view - self._centers[number], self.scale, out=values[: view.size].reshape(view.shape))
        peaks = np.maximum.reduceat(np.abs(values[: view.size]), starts)
        if peaks.max() > _MOST_VALUE or cases.longest > _MOST_LENGTH:
            peaks[(peaks > _MOST_VALUE) | (cases.lengths > _MOST_LENGTH)] = np.inf
            np.clip(values, -_MOST_VALUE, _MOST_VALUE, out=values)
        # The added terms cover squares that underflow, in float32 here and in float64 in the exact kernels.
        peaks = (peaks[order] + np.float32(1e-14 + 1e-150 * self.scale)) * np.float32(math.sqrt(self.channels))
        return RoundedCases(values, starts[order], cases.lengths[order].astype(np.float32), peaks)

    def unknown(self, chosen: Integers) -> KnownBounds:
        """Bounds that rule out only the slots of padding."""
        lower_bounds = np.zeros((len(chosen), len(self.cases)), dtype=np.float32)
        lower_bounds[:, len(self.training) :] = np.inf
        return KnownBounds(chosen, lower_bounds, np.full(len(chosen), NO_THRESHOLD))

    def scaled(self, distances: Doubles, queries: PreparedCases) -> Singles:
        """Thresholds in the filter's scale, which rule out no case that is within these distances of the queries."""
        measure, longest = self.training.measure, max(self.training.longest, queries.longest)
        factor = 1.0 if measure.is_dtw_of_descriptors else measure.dtw_factor(longest)
        if not factor:
            return np.full(len(distances), NO_THRESHOLD)
        with np.errstate(over="ignore"):
            thresholds = distances / factor * self.scale * (1 + 2.0**-20) + 1e-30
        return np.minimum(thresholds, NO_THRESHOLD).astype(np.float32)

    def pair_effort(self, queries: PreparedCases, window: Window) -> int:
        """Roughly the most arithmetic that a pair takes."""
        training, form = self.training, form_of(self.channels, 1, 0)
        cells = effort(form, training.longest, queries.longest, widest_radius(queries, training, window))
        return cells + 8 * training.longest * self.channels + 200

    def allocate(self, queries: PreparedCases) -> Allocation:
        """Working memory for one thread. An array's keyword gives its size, or 0 if the kernel points it elsewhere."""
        slots, channels, rows, columns = len(self.cases), self.channels, self.training.longest, queries.longest
        envelope = (3 * rows + 3 * columns + STRIP) * channels + ENVELOPE_LANES
        return Allocation(
            NeighborScan,
            channels=channels,
            **dict.fromkeys(("query", "upper_bounds", "values", "starts", "lengths", "peaks", "lower_bounds"), 0),
            **dict.fromkeys(("radii", "keogh_costs", "estimates", "queue"), slots),
            **dict.fromkeys(("batch", "batch_starts"), LANES),
            envelope_low=envelope,
            envelope_high=envelope,
            batch_fields=4 * LANES,
            strip=STRIP * channels * LANES,
            row=columns * LANES,
            band_costs=(rows + columns + 2 * STRIP) * LANES,
            main_diagonal=rows + STRIP,
            band_reach=np.full(2 * LANES, -1),
        )

    def tighten(
        self,
        memory: Allocation,
        queries: PreparedCases,
        view: int,
        rounded: RoundedCases,
        window: Window,
        bounds: KnownBounds,
        count: int,
    ) -> Steps[Singles]:
        """Raise the lower bounds on one view. Returns an upper bound on each query's `count`-th least distance.

        The queries and the slots are cut into rectangles, each small enough for one kernel call.
        """
        pair_effort, radii = self.pair_effort(queries, window), queries.measure.radii(window, queries.lengths)
        memory["count"] = count
        memory["runs_dtw"] = pair_effort <= 2 * CALL_EFFORT  # Ctrl-C could not interrupt a longer batch.
        memory.array("radii")[:] = self.training.measure.radii(window, self.training.lengths[self.cases])
        upper_bounds = np.full((len(bounds.chosen), count), NO_THRESHOLD)
        batches = max(1, CALL_EFFORT // (pair_effort + 8 * count))
        width, height = batches * LANES, max(1, batches * LANES // len(self.cases))
        cases, groups, (chosen, lower_bounds, thresholds) = self._rounded[view], self._groups[view], bounds
        for top in range(0, len(chosen), height):
            rows = slice(top, top + height)
            for first in range(0, len(self.cases), width):
                stop = min(first + width, len(self.cases))
                span = first, stop, int(cases.lengths[first]), int(cases.lengths[stop - 1])
                scan_cases(
                    memory.address,
                    rounded,
                    chosen[rows],
                    radii,
                    cases,
                    groups,
                    span,
                    lower_bounds[rows],
                    upper_bounds[rows],
                    thresholds[rows],
                )
                yield
        return np.minimum(upper_bounds[:, -1], thresholds)


def _pad_to_registers(order: Integers) -> Integers:
    return np.concatenate((order, np.full(-len(order) % LANES, order[-1])))


def _views(cases: PreparedCases) -> list[Doubles]:
    """The descriptors, if the measure is DTW on those, and otherwise the values."""
    form, table = cases.form, cases.tables[0]
    if not cases.measure.is_dtw_of_descriptors:
        return [cases.values]
    if not form.context:
        return cases.tables
    context = min(form.context, _MOST_CONTEXT)  # Part of a long context still gives a lower bound.
    firsts, lasts = (np.repeat(ends, cases.lengths)[:, None] for ends in (cases.offsets[:-1], cases.offsets[1:] - 1))
    around = np.arange(len(table))[:, None] + (np.arange(context) - (context - 1) // 2)
    return [table[np.clip(around, firsts, lasts)].reshape(len(table), -1)]


def _find_centers_and_scale(views: list[Doubles]) -> tuple[list[Doubles], float]:
    """Each view's centre, and a power of two that brings typical values near 1. They affect only the speed."""
    samples = [np.sort(view[:: len(view) // _SAMPLED_ROWS | 1], axis=0) for view in views]
    spread = max(float((sample[-1] / 2 - sample[0] / 2).max()) for sample in samples)
    return [sample[len(sample) // 2] for sample in samples], 2.0 ** min(-math.frexp(spread)[1], 500)


def _interleaved(cases: RoundedCases, channels: int) -> InterleavedCases:
    # A group has a row for each sample of its last case, which is its longest, and the extra row of last samples.
    sizes = (cases.lengths[LANES - 1 :: LANES].astype(np.int64) + 1) * (channels * LANES)
    starts = np.concatenate(([0], sizes.cumsum()))
    memory = np.empty(starts[-1] + 4 * LANES + 16, dtype=np.float32)
    groups = InterleavedCases(memory[-memory.ctypes.data % 64 // memory.itemsize :], starts)  # Aligned to a cache line.
    interleave(cases, channels, groups)
    return groups

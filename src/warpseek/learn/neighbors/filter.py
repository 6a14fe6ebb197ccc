"""The training cases in float32, and running the sieve's kernel over them."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...compare.tables import CALL_EFFORT, effort, form_of
from ...inputs.arrays import Doubles, Integers
from ...inputs.options import Window
from ...kernels.bounds import ENVELOPE_LANES
from ...kernels.neighbor_filter.scan import sift
from ...kernels.neighbor_filter.screen import fill_packs
from ...kernels.neighbor_filter.state import LANES, Packs, Rounded, Sifting
from ...kernels.strips import STRIP
from ...kernels.structs import Allocation, Singles
from .exact import Steps, Tables, widest_radius

NO_LIMIT = np.float32(1e30)
"""Above every floor but the infinite ones, which leave a case out."""

_MOST_VALUE = 1e12  # Scaled values beyond this could overflow float32 when squared and summed.
_MOST_LENGTH = 1 << 19  # Beyond this the sums' relative error is no longer small.
_MOST_CONTEXT = 16
_SAMPLE = 33


class Bounds(NamedTuple):
    """What is known of some queries' distances, in the sieve's scale."""

    chosen: Integers
    """Which queries."""
    floors: Singles
    """Shape (queries, slots): no distance is below its floor."""
    limits: Singles
    """For each query, a distance that its neighbours are within."""


class Sieve:
    """Bounds on a measure, from plain DTW on *views* of the series whose DTW distances sum to no more than it.

    The training cases sit in *slots*, sorted by length and padded to whole registers.
    """

    def __init__(self, training: Tables) -> None:
        self.training = training
        measure = training.measure
        self.encloses = measure.minimizes and len(training.tables) == 1 and measure.context <= _MOST_CONTEXT
        """Whether DTW on the one view is the measure itself, so that it gives ceilings too."""
        self.cases = _whole_registers(np.argsort(training.lengths, kind="stable"))
        """The training case in each slot."""
        views = _views(training)
        self.channels = views[0].shape[1]
        self._centers, self.scale = _find_frame(views)
        self._rounded = [self._round(view, number, training, self.cases) for number, view in enumerate(views)]
        self._packs = [_pack(rounded, self.channels) for rounded in self._rounded]

    @cached_property
    def slots(self) -> Integers:
        """The slot of each training case."""
        return np.argsort(self.cases[: len(self.training)])

    def round(self, queries: Tables) -> list[Rounded]:
        order = np.arange(len(queries))
        return [self._round(view, number, queries, order) for number, view in enumerate(_views(queries))]

    def _round(self, view: Doubles, number: int, tables: Tables, order: Integers) -> Rounded:
        starts = tables.offsets[:-1] * self.channels
        values = np.zeros(view.size + (tables.longest + STRIP) * self.channels + 4, dtype=np.float32)
        with np.errstate(over="ignore"):
            np.multiply(view - self._centers[number], self.scale, out=values[: view.size].reshape(view.shape))
        peaks = np.maximum.reduceat(np.abs(values[: view.size]), starts)
        if peaks.max() > _MOST_VALUE or tables.longest > _MOST_LENGTH:
            peaks[(peaks > _MOST_VALUE) | (tables.lengths > _MOST_LENGTH)] = np.inf
            np.clip(values, -_MOST_VALUE, _MOST_VALUE, out=values)
        # The added terms cover squares that underflow, in float32 here and in float64 in the exact kernels.
        peaks = (peaks[order] + np.float32(1e-14 + 1e-150 * self.scale)) * np.float32(math.sqrt(self.channels))
        return Rounded(values, starts[order], tables.lengths[order].astype(np.float32), peaks)

    def unknown(self, chosen: Integers) -> Bounds:
        floors = np.zeros((len(chosen), len(self.cases)), dtype=np.float32)
        floors[:, len(self.training) :] = np.inf
        return Bounds(chosen, floors, np.full(len(chosen), NO_LIMIT))

    def scaled(self, distances: Doubles) -> Singles:
        """Limits that are no lower than these distances."""
        with np.errstate(over="ignore"):
            return np.minimum(distances * self.scale * (1 + 2.0**-20) + 1e-30, NO_LIMIT).astype(np.float32)

    def pair_effort(self, queries: Tables, window: Window) -> int:
        """Roughly the most work that a pair takes."""
        training, form = self.training, form_of(self.channels, 1, 0)
        cells = effort(form, training.longest, queries.longest, widest_radius(queries, training, window))
        return cells + 8 * training.longest * self.channels + 200

    def allocate(self, queries: Tables) -> Allocation:
        """Working memory for one thread."""
        slots, channels, rows, columns = len(self.cases), self.channels, self.training.longest, queries.longest
        envelope = (3 * rows + 3 * columns + STRIP) * channels + ENVELOPE_LANES
        return Allocation(
            Sifting,
            channels=channels,
            **dict.fromkeys(("query", "ceilings", "values", "starts", "lengths", "peaks", "floors"), 0),
            **dict.fromkeys(("radii", "bounds", "guesses", "queue"), slots),
            **dict.fromkeys(("batch", "places"), LANES),
            lower=envelope,
            upper=envelope,
            facts=4 * LANES,
            strip=STRIP * channels * LANES,
            row=columns * LANES,
            walls=(rows + columns + 2 * STRIP) * LANES,
            center=rows + STRIP,
            reaches=np.full(2 * LANES, -1),
        )

    def sift(
        self, work: Allocation, queries: Tables, view: int, rounded: Rounded, window: Window, bounds: Bounds, count: int
    ) -> Steps[Singles]:
        """Raise the floors on one view, and return a ceiling on each query's `count`-th least distance there."""
        pair_effort, radii = self.pair_effort(queries, window), queries.measure.radii(window, queries.lengths)
        work["count"], work["warps"] = count, pair_effort <= 2 * CALL_EFFORT  # A batch cannot be interrupted.
        work.array("radii")[:] = self.training.measure.radii(window, self.training.lengths[self.cases])
        ceilings = np.full((len(bounds.chosen), count), NO_LIMIT)
        batches = max(1, CALL_EFFORT // (pair_effort + 8 * count))
        width, height = batches * LANES, max(1, batches * LANES // len(self.cases))
        cases, packs, (chosen, floors, limits) = self._rounded[view], self._packs[view], bounds
        for top in range(0, len(chosen), height):
            rows = slice(top, top + height)
            for first in range(0, len(self.cases), width):
                stop = min(first + width, len(self.cases))
                span = first, stop, int(cases.lengths[first]), int(cases.lengths[stop - 1])
                sift(
                    work.address,
                    rounded,
                    chosen[rows],
                    radii,
                    cases,
                    packs,
                    span,
                    floors[rows],
                    ceilings[rows],
                    limits[rows],
                )
                yield
        return np.minimum(ceilings[:, -1], limits)


def _whole_registers(order: Integers) -> Integers:
    return np.concatenate((order, np.full(-len(order) % LANES, order[-1])))


def _views(tables: Tables) -> list[Doubles]:
    """The values where they are scored along some path in the band, and otherwise the descriptors."""
    form, table = tables.form, tables.tables[0]
    if form.scored:
        return [table[:, -form.scored :]]
    if not form.context:
        return tables.tables
    context = min(form.context, _MOST_CONTEXT)  # Part of a long context still gives a lower bound.
    firsts, lasts = (np.repeat(ends, tables.lengths)[:, None] for ends in (tables.offsets[:-1], tables.offsets[1:] - 1))
    around = np.arange(len(table))[:, None] + (np.arange(context) - (context - 1) // 2)
    return [table[np.clip(around, firsts, lasts)].reshape(len(table), -1)]


def _find_frame(views: list[Doubles]) -> tuple[list[Doubles], float]:
    """Each view's centre, and a power of two that brings typical values near 1. They affect only the speed."""
    samples = [np.sort(view[:: len(view) // _SAMPLE | 1], axis=0) for view in views]
    spread = max(float((sample[-1] / 2 - sample[0] / 2).max()) for sample in samples)
    return [sample[len(sample) // 2] for sample in samples], 2.0 ** min(-math.frexp(spread)[1], 500)


def _pack(cases: Rounded, channels: int) -> Packs:
    sizes = (cases.lengths[LANES - 1 :: LANES].astype(np.int64) + 1) * (channels * LANES)
    starts = np.concatenate(([0], sizes.cumsum()))
    memory = np.empty(starts[-1] + 4 * LANES + 16, dtype=np.float32)
    packs = Packs(memory[-memory.ctypes.data % 64 // memory.itemsize :], starts)  # Aligned to a cache line.
    fill_packs(cases, channels, packs)
    return packs

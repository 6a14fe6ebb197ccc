"""What a recurrence declares, and the kernels through which the sweep calls it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...jit import kernel
from ...lanes import Lanes, load, select, splat, square_root, store
from ..band import Band, on_diagonals
from ..local_costs import x_samples, y_samples
from ..primitives import (
    BROADCASTS,
    CELLS,
    Result,
    by_types,
    count_of,
    given,
    keep_rolled,
    subtract_evenly,
)
from ..workspace import Workspace

_MOST_SUM_OF_NORMS = 1e154  # A path that costs more may have avoided a cheaper cell only because its square overflowed.
_COMPACT_GROUPS = 32  # So many more channels then fit the first-level cache.


class Place(NamedTuple):
    """The step whose moves are wanted."""

    work: Workspace
    band: Band
    guides: int | None
    """As in `Form`."""
    bottom: int
    step: int
    part: Lanes


class Moves(NamedTuple):
    """What it costs to enter each cell of a step."""

    diagonal: Lanes
    above: Lanes
    left: Lanes
    start: Lanes
    """As a path's first cell."""
    are_alike: bool
    """Whether all four are equal, which saves an addition. It is a constant once the kernel is optimised."""


class Recurrence:
    """A recurrence has this and a named tuple of its parameters as its bases. It may also declare any of these:

    - `sides_alike = True`, if the moves from above and from the left always cost the same;
    - `starts_anywhere = True`, if a path may start in any cell of the first row or column;
    - `is_signed = True`, if a move may cost less than 0;
    - `has_root = True`, if the distance is the root of the path's cost;
    - `of_diagonals(self, offsets, longer)`, to keep a number for each |i − j|, which `on_diagonal` reads;
    - `scaled(self, scale)`, the recurrence whose distance is `scale` times this one's on tables multiplied by `scale`.
      A pair whose costs leave float64's range is then swept again at another scale.
    """

    def term(self, at: Place, channel: int) -> Lanes:
        """One channel's part in the cost between two points."""
        gap = gap_in(at, channel)
        return gap * gap

    def moves(self, at: Place, total: Lanes) -> Moves:
        """`total` is the sum of the channels' terms."""
        raise NotImplementedError

    def finish(self, costs: Lanes, shorter: Lanes) -> Lanes:
        """The distances of whole paths, given their costs and the length of the shorter series."""
        return costs


def _method(name: str, plain: Callable[..., Result]) -> Callable[..., Result]:
    """A kernel that calls a method of its first argument, or `plain` if that is None."""
    return by_types(lambda recurrence, *rest: getattr(getattr(recurrence, "instance_class", None), name, plain))


def root_of(self: object, costs: Lanes, shorter: Lanes) -> Lanes:
    return square_root(costs)


def sum_of_norms(self: object, costs: Lanes, shorter: Lanes) -> Lanes:
    """Infinity makes the caller sweep again at a smaller scale."""
    return select(costs < _MOST_SUM_OF_NORMS, costs, np.inf)


@kernel(inline=True)
def gap_in(at: Place, column: int) -> Lanes:
    """For each cell of the step, y − x in one column of their tables."""
    return subtract_evenly(y_samples(at.work, column, at.step, at.part), x_samples(at.work, column, at.part))


@kernel(inline=True)
def on_diagonal(at: Place) -> Lanes:
    """For each cell of the step, the number that `of_diagonals` gave its diagonal."""
    return on_diagonals(at.work.diagonals, at.work, at.band, at.step - at.bottom, at.part)


def _no_diagonals(self: object, offsets: Lanes, longer: Lanes) -> Lanes:
    return offsets


term_of = _method("term", Recurrence.term)
moves_of = _method("moves", Recurrence.moves)
distances_of = _method("finish", root_of)
diagonals_of = _method("of_diagonals", _no_diagonals)


def summed(term: Callable[..., Lanes]) -> Callable[..., Lanes]:
    """A kernel that adds a term over the channels, whose columns begin at `first`."""

    def add(recurrence: Recurrence, at: Place, first: int) -> Lanes:
        total = term(recurrence, at, first)
        for column in range(first + 1, first + given(at.guides, 1)):
            keep_rolled()
            total += term(recurrence, at, column)
        return total

    return by_types(lambda *arguments: add)


sum_terms = summed(term_of)


@kernel(inline=True)
def sum_terms_ahead(recurrence: Recurrence | None, at: Place, stop: int, group: int) -> None:
    """Put `sum_terms` in `work.terms`, for each step from this one to `stop`.

    It crosses the strip once for each `group` of channels, whose samples stay in the cache. The terms are added in
    the same order, so the sums are the same to the bit.
    """
    channels = given(at.guides, 1)
    if BROADCASTS and count_of(at.part) > 1:  # A channel then has four values in the strip, and not CELLS.
        group *= _COMPACT_GROUPS
    for first in range(0, channels, group):
        for step in range(at.step, stop):
            here, place = Place(at.work, at.band, at.guides, at.bottom, step, at.part), (step - at.step) * CELLS
            total = load(at.work.terms, place, CELLS) if first else splat(0.0, CELLS)
            for channel in range(first, min(first + group, channels)):
                keep_rolled()
                total += term_of(recurrence, here, channel)
            store(at.work.terms, place, total)

"""What each measure but plain DTW charges for the moves into a cell.

A recurrence is a named tuple of its parameters. Its class is part of its Numba type, so its methods are compiled into
the one sweep. docs/elastic.md writes each recurrence out.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numba import types

from ...inputs.arrays import Doubles
from ..jit import kernel
from ..lanes import Lanes, absolute, load, maximum, minimum, select, splat, square_root, store, with_lane
from .band import Band, on_diagonals
from .local_costs import x_samples, y_samples
from .primitives import CELLS, Result, by_types, clip, given, is_given, keep_rolled, subtract_evenly
from .workspace import Workspace

_MOST_SUM_OF_NORMS = 1e154  # A path that costs more may have avoided a cheaper cell only because its square overflowed.
MOST_EXPONENT = 600.0
"""WDTW's weights stop falling at e⁻⁶⁰⁰, where they are still ordinary numbers."""
_DOUBLINGS, _TAYLOR_TERMS = 14, 9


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
    - `of_diagonals(self, offsets, longer)`, to keep a number for each |i − j|, which `_by_diagonal` reads;
    - `scaled(self, scale)`, the recurrence whose distance is `scale` times this one's on tables multiplied by `scale`.
      A pair whose costs leave float64's range is then swept again at another scale.
    """

    def term(self, at: Place, channel: int) -> Lanes:
        """One channel's part in the cost between two points."""
        gap = _gap(at, channel)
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


def _root(self: object, costs: Lanes, shorter: Lanes) -> Lanes:
    return square_root(costs)


def _sum_of_norms(self: object, costs: Lanes, shorter: Lanes) -> Lanes:
    """Infinity makes the caller sweep again at a smaller scale."""
    return select(costs < _MOST_SUM_OF_NORMS, costs, np.inf)


@kernel(inline=True)
def _gap(at: Place, column: int) -> Lanes:
    return subtract_evenly(y_samples(at.work, column, at.step, at.part), x_samples(at.work, column, at.part))


def _norm_term(self: object, at: Place, channel: int) -> Lanes:
    """A term of the Euclidean distance between points, which `_norm` completes. One channel needs no root."""
    gap = _gap(at, channel)
    return gap * gap if is_given(at.guides) else absolute(gap)


@kernel(inline=True)
def _norm(at: Place, total: Lanes) -> Lanes:
    return square_root(total) if is_given(at.guides) else total


@kernel(inline=True)
def _by_diagonal(at: Place) -> Lanes:
    return on_diagonals(at.work.diagonals, at.work, at.band, at.step - at.bottom, at.part)


def _no_diagonals(self: object, offsets: Lanes, longer: Lanes) -> Lanes:
    return offsets


term_of = _method("term", Recurrence.term)
moves_of = _method("moves", Recurrence.moves)
distances_of = _method("finish", _root)
diagonals_of = _method("of_diagonals", _no_diagonals)


def _summed(term: Callable[..., Lanes]) -> Callable[..., Lanes]:
    """A kernel that adds a term over the channels, whose columns begin at `first`."""

    def add(recurrence: Recurrence, at: Place, first: int) -> Lanes:
        total = term(recurrence, at, first)
        for column in range(first + 1, first + given(at.guides, 1)):
            keep_rolled()
            total += term(recurrence, at, column)
        return total

    return by_types(lambda *arguments: add)


sum_terms = _summed(term_of)


@kernel(inline=True)
def sum_terms_ahead(recurrence: Recurrence | None, at: Place, stop: int, group: int) -> None:
    """Put `sum_terms` in `work.terms`, for each step from this one to `stop`.

    It crosses the strip once for each `group` of channels, whose samples stay in the cache. The terms are added in
    the same order, so the sums are the same to the bit.
    """
    channels = given(at.guides, 1)
    for first in range(0, channels, group):
        for step in range(at.step, stop):
            here, place = Place(at.work, at.band, at.guides, at.bottom, step, at.part), (step - at.step) * CELLS
            total = load(at.work.terms, place, CELLS) if first else splat(0.0, CELLS)
            for channel in range(first, min(first + group, channels)):
                keep_rolled()
                total += term_of(recurrence, here, channel)
            store(at.work.terms, place, total)


# ---- DTW with other costs and steps


def _unless_none(operation: Callable[[Lanes, float], Lanes]) -> Callable[..., Lanes]:
    """A kernel of lanes and a parameter, which leaves the lanes as they are where the parameter's type is None."""
    return by_types(lambda lanes, parameter: (lambda lanes, parameter: lanes) if parameter == types.none else operation)


_times, _plus = _unless_none(lambda lanes, factor: lanes * factor), _unless_none(lambda lanes, term: lanes + term)
_weight = by_types(
    lambda weights, channel: (
        (lambda weights, channel: 1.0) if weights == types.none else lambda weights, channel: weights[channel]
    )
)


class _Warping(NamedTuple):
    """Each subclass is one cost between points. A field that is None costs no arithmetic."""

    diagonal: float | None
    """How many times a diagonal move counts its cell."""
    penalty: float | None
    """Added for each other move."""
    weights: Doubles | None = None
    """Each channel's, all above 0."""


@kernel(inline=True)
def _warping_moves(cost: Lanes, diagonal: float | None, penalty: float | None) -> Moves:
    sideways = _plus(cost, penalty)
    return Moves(_times(cost, diagonal), sideways, sideways, cost, not (is_given(diagonal) or is_given(penalty)))


class SquaredMoves(_Warping, Recurrence):
    sides_alike = has_root = True
    finish = _root

    def term(self, at: Place, channel: int) -> Lanes:
        gap = _gap(at, channel)
        return gap * _weight(self.weights, channel) * gap  # In this order it overflows only if the result does.

    def moves(self, at: Place, total: Lanes) -> Moves:
        return _warping_moves(total, self.diagonal, self.penalty)

    def scaled(self, scale: float) -> Self:
        return self._replace(penalty=self.penalty and self.penalty * scale * scale)


class ManhattanMoves(_Warping, Recurrence):
    sides_alike = True

    def term(self, at: Place, channel: int) -> Lanes:
        return absolute(_gap(at, channel)) * _weight(self.weights, channel)

    def moves(self, at: Place, total: Lanes) -> Moves:
        return _warping_moves(total, self.diagonal, self.penalty)

    def scaled(self, scale: float) -> Self:
        return self._replace(penalty=self.penalty and self.penalty * scale)


class EuclideanMoves(ManhattanMoves):
    term = SquaredMoves.term  # type: ignore[assignment]
    finish = _sum_of_norms

    def moves(self, at: Place, total: Lanes) -> Moves:
        return _warping_moves(square_root(total), self.diagonal, self.penalty)


class CosineMoves(_Warping, Recurrence):
    """On unit vectors, where half the squared distance is 1 − cos, and unlike that cannot round below 0."""

    sides_alike = True

    def moves(self, at: Place, total: Lanes) -> Moves:
        return _warping_moves(total * 0.5, self.diagonal, self.penalty)


class _GivenParameters(NamedTuple):
    diagonal: float
    penalty: float
    matrix: Doubles


class GivenMoves(_GivenParameters, Recurrence):
    """A lone pair's local costs, from the user's matrix. The tables only give the lengths."""

    sides_alike = is_signed = True

    def term(self, at: Place, channel: int) -> Lanes:
        costs, (rows, columns) = splat(0.0, CELLS), self.matrix.shape
        for part in range(CELLS):
            cost = self.matrix[clip(at.bottom - part, 0, rows - 1), clip(at.step + part, 0, columns - 1)]
            costs = with_lane(costs, part, cost)
        return costs

    def moves(self, at: Place, total: Lanes) -> Moves:
        return _warping_moves(total, self.diagonal, self.penalty)


@kernel(inline=True)
def _logistic(x: Lanes) -> Lanes:
    """1 / (1 + e⁻ˣ) from + − × ÷ alone, since the last digit of a library's exponential differs between machines."""
    small = minimum(absolute(x), MOST_EXPONENT) * 0.5**_DOUBLINGS
    grown = splat(0.0, x)  # e^small − 1 by its Taylor series, and then the same of twice as much, and so on.
    for power in range(_TAYLOR_TERMS, 0, -1):
        grown = (grown + 1.0) * small * (1.0 / power)
    for _ in range(_DOUBLINGS):
        grown = grown * (grown + 2.0)
    return select(x < 0.0, 1.0, grown + 1.0) / (grown + 2.0)


class _WDTWParameters(NamedTuple):
    g: float


class WDTWMoves(_WDTWParameters, Recurrence):
    """Jeong, Jeong and Omitaomu, "Weighted dynamic time warping for time series classification" (2011)."""

    sides_alike = has_root = True
    finish = _root

    def of_diagonals(self, offsets: Lanes, longer: Lanes) -> Lanes:
        return _logistic((offsets - longer * 0.5) * self.g)

    def moves(self, at: Place, total: Lanes) -> Moves:
        cost = total * _by_diagonal(at)
        return Moves(cost, cost, cost, cost, True)

    def scaled(self, scale: float) -> Self:
        return self


# ---- Edit distances


def _x_split(recurrence: object, at: Place, channel: int) -> Lanes:
    """How far x[i] lies outside the interval from x[i − 1] to y[j]."""
    channels = given(at.guides, 1)
    least, most = x_samples(at.work, channels + channel, at.part), x_samples(at.work, 2 * channels + channel, at.part)
    return absolute(minimum(maximum(_gap(at, channel), least), most))


def _y_split(recurrence: object, at: Place, channel: int) -> Lanes:
    """How far y[j] lies outside the interval from y[j − 1] to x[i]."""
    channels = given(at.guides, 1)
    least = y_samples(at.work, channels + channel, at.step, at.part)
    most = y_samples(at.work, 2 * channels + channel, at.step, at.part)
    return absolute(minimum(maximum(_gap(at, channel), most * -1.0), least * -1.0))


_x_splits = _summed(by_types(lambda *arguments: _x_split))
_y_splits = _summed(by_types(lambda *arguments: _y_split))


class _MSMParameters(NamedTuple):
    c: float
    """The cost of a split or a merge, summed over the channels."""


class MSMMoves(_MSMParameters, Recurrence):
    """Stefan, Athitsos and Das, "The move-split-merge metric for time series" (2013).

    The derived columns are min(change, 0) for each channel and then max(change, 0), where change = x[i − 1] − x[i].
    """

    def term(self, at: Place, channel: int) -> Lanes:
        return absolute(_gap(at, channel))

    def moves(self, at: Place, total: Lanes) -> Moves:
        return Moves(total, _x_splits(None, at, 0) + self.c, _y_splits(None, at, 0) + self.c, total, False)

    def scaled(self, scale: float) -> Self:
        return self._replace(c=self.c * scale)


class _TWEParameters(NamedTuple):
    stiffness: float


class TWEMoves(_TWEParameters, Recurrence):
    """Marteau, "Time warp edit distance with stiffness adjustment for time series matching" (2009).

    The derived columns are the previous sample, and then the cost of deleting this one.
    """

    term, finish = _norm_term, _sum_of_norms

    def of_diagonals(self, offsets: Lanes, longer: Lanes) -> Lanes:
        return offsets * (2 * self.stiffness)

    def moves(self, at: Place, total: Lanes) -> Moves:
        channels = given(at.guides, 1)
        match = _norm(at, total) + _norm(at, sum_terms(self, at, channels)) + _by_diagonal(at)
        above, left = x_samples(at.work, 2 * channels, at.part), y_samples(at.work, 2 * channels, at.step, at.part)
        return Moves(match, above, left, match, False)

    def scaled(self, scale: float) -> Self:
        return self._replace(stiffness=min(self.stiffness * scale, 1e290))  # Infinity times an offset of 0 is NaN.


class _ERPParameters(NamedTuple):
    gap: float
    """Already in the derived columns."""


class ERPMoves(_ERPParameters, Recurrence):
    """Chen and Ng, "On the marriage of Lp-norms and edit distance" (2004).

    The derived columns are the cost of deleting this sample, and that of deleting all before it. A path starts by
    matching one series' first sample. To delete both first samples is never cheaper, by the triangle inequality.
    """

    starts_anywhere = True
    term, finish = _norm_term, _sum_of_norms

    def moves(self, at: Place, total: Lanes) -> Moves:
        work, channels, match = at.work, given(at.guides, 1), _norm(at, total)
        before = x_samples(work, channels + 1, at.part) + y_samples(work, channels + 1, at.step, at.part)
        above, left = x_samples(work, channels, at.part), y_samples(work, channels, at.step, at.part)
        return Moves(match, above, left, before + match, False)

    def scaled(self, scale: float) -> Self:
        return self


class _LCSSParameters(NamedTuple):
    epsilon: float
    unit: float
    """A power of two that brings `epsilon` near 1, so that a square under- or overflows only far from it."""


class LCSSMoves(_LCSSParameters, Recurrence):
    """Vlachos, Kollios and Gunopulos, "Discovering similar multidimensional trajectories" (2002). A match costs −1."""

    sides_alike = starts_anywhere = is_signed = True

    def term(self, at: Place, channel: int) -> Lanes:
        gap = _gap(at, channel)
        in_units = gap * self.unit
        return in_units * in_units if is_given(at.guides) else absolute(gap)

    def moves(self, at: Place, total: Lanes) -> Moves:
        limit = self.epsilon * self.unit if is_given(at.guides) else self.epsilon
        free = splat(-0.0, CELLS)  # Unlike 0, this changes no number, so the compiler drops the addition.
        match = select(_norm(at, total) <= limit, -1.0, splat(0.0, CELLS))
        return Moves(match, free, free, match, False)

    def finish(self, costs: Lanes, shorter: Lanes) -> Lanes:
        return costs / shorter + 1.0

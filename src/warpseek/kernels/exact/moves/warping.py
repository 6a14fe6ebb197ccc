"""The moves of DTW with other costs and steps, and of weighted DTW."""

from collections.abc import Callable
from typing import NamedTuple, Self

from numba import types

from ....inputs.arrays import Doubles
from ...jit import kernel
from ...lanes import Lanes, absolute, minimum, select, splat, square_root, with_lane
from ..primitives import (
    CELLS,
    by_types,
    clip,
    is_given,
)
from .base import Moves, Place, Recurrence, gap_in, on_diagonal, root_of, sum_of_norms

MOST_EXPONENT = 600.0
"""WDTW's weights stop falling at e⁻⁶⁰⁰, where they are still ordinary numbers."""
_DOUBLINGS, _TAYLOR_TERMS = 14, 9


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
    finish = root_of

    def term(self, at: Place, channel: int) -> Lanes:
        gap = gap_in(at, channel)
        return gap * _weight(self.weights, channel) * gap  # In this order it overflows only if the result does.

    def moves(self, at: Place, total: Lanes) -> Moves:
        return _warping_moves(total, self.diagonal, self.penalty)

    def scaled(self, scale: float) -> Self:
        return self._replace(penalty=self.penalty and self.penalty * scale * scale)


class ManhattanMoves(_Warping, Recurrence):
    sides_alike = True

    def term(self, at: Place, channel: int) -> Lanes:
        return absolute(gap_in(at, channel)) * _weight(self.weights, channel)

    def moves(self, at: Place, total: Lanes) -> Moves:
        return _warping_moves(total, self.diagonal, self.penalty)

    def scaled(self, scale: float) -> Self:
        return self._replace(penalty=self.penalty and self.penalty * scale)


class EuclideanMoves(ManhattanMoves):
    term = SquaredMoves.term  # type: ignore[assignment]
    finish = sum_of_norms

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
    finish = root_of

    def of_diagonals(self, offsets: Lanes, longer: Lanes) -> Lanes:
        return _logistic((offsets - longer * 0.5) * self.g)

    def moves(self, at: Place, total: Lanes) -> Moves:
        cost = total * on_diagonal(at)
        return Moves(cost, cost, cost, cost, True)

    def scaled(self, scale: float) -> Self:
        return self

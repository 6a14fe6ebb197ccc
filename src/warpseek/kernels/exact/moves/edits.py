"""The moves of the edit distances."""

from typing import NamedTuple, Self

from ...jit import kernel
from ...lanes import Lanes, absolute, maximum, minimum, select, splat, square_root
from ..local_costs import x_samples, y_samples
from ..primitives import CELLS, by_types, given, is_given
from .base import Moves, Place, Recurrence, gap_in, on_diagonal, sum_of_norms, sum_terms, summed


def _norm_term(self: object, at: Place, channel: int) -> Lanes:
    """A term of the Euclidean distance between points, which `_norm` completes. One channel needs no root."""
    gap = gap_in(at, channel)
    return gap * gap if is_given(at.guides) else absolute(gap)


@kernel(inline=True)
def _norm(at: Place, total: Lanes) -> Lanes:
    return square_root(total) if is_given(at.guides) else total


def _x_split(recurrence: object, at: Place, channel: int) -> Lanes:
    """How far x[i] lies outside the interval from x[i − 1] to y[j]."""
    channels = given(at.guides, 1)
    least, most = x_samples(at.work, channels + channel, at.part), x_samples(at.work, 2 * channels + channel, at.part)
    return absolute(minimum(maximum(gap_in(at, channel), least), most))


def _y_split(recurrence: object, at: Place, channel: int) -> Lanes:
    """How far y[j] lies outside the interval from y[j − 1] to x[i]."""
    channels = given(at.guides, 1)
    least = y_samples(at.work, channels + channel, at.step, at.part)
    most = y_samples(at.work, 2 * channels + channel, at.step, at.part)
    return absolute(minimum(maximum(gap_in(at, channel), most * -1.0), least * -1.0))


_x_splits = summed(by_types(lambda *arguments: _x_split))
_y_splits = summed(by_types(lambda *arguments: _y_split))


class _MSMParameters(NamedTuple):
    c: float
    """The cost of a split or a merge, summed over the channels."""


class MSMMoves(_MSMParameters, Recurrence):
    """Stefan, Athitsos and Das, "The move-split-merge metric for time series" (2013).

    The derived columns are min(change, 0) for each channel and then max(change, 0), where change = x[i − 1] − x[i].
    """

    def term(self, at: Place, channel: int) -> Lanes:
        return absolute(gap_in(at, channel))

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

    term, finish = _norm_term, sum_of_norms

    def of_diagonals(self, offsets: Lanes, longer: Lanes) -> Lanes:
        return offsets * (2 * self.stiffness)

    def moves(self, at: Place, total: Lanes) -> Moves:
        channels = given(at.guides, 1)
        match = _norm(at, total) + _norm(at, sum_terms(self, at, channels)) + on_diagonal(at)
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
    term, finish = _norm_term, sum_of_norms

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
        gap = gap_in(at, channel)
        in_units = gap * self.unit
        return in_units * in_units if is_given(at.guides) else absolute(gap)

    def moves(self, at: Place, total: Lanes) -> Moves:
        limit = self.epsilon * self.unit if is_given(at.guides) else self.epsilon
        free = splat(-0.0, CELLS)  # Unlike 0, this changes no number, so the compiler drops the addition.
        match = select(_norm(at, total) <= limit, -1.0, splat(0.0, CELLS))
        return Moves(match, free, free, match, False)

    def finish(self, costs: Lanes, shorter: Lanes) -> Lanes:
        return costs / shorter + 1.0

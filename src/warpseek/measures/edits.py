"""The edit distances. docs/elastic.md has their recurrences, and `kernels/exact/moves/` their moves' costs."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.options import MOST_PARAMETER, as_parameter
from ..kernels.exact import moves
from .base import Measure
from .norms import norms


class _EditDistance(Measure):
    can_relax: ClassVar[bool] = False
    describes_by_values = falls_with_radius = True


def _previous(values: Doubles, offsets: Integers) -> Doubles:
    """The sample before each, or 0 before a series' first."""
    previous = np.empty_like(values)
    previous[1:] = values[:-1]
    previous[offsets[:-1]] = 0
    return previous


@dataclass(frozen=True)
class MSM(_EditDistance):
    """Move-split-merge, of Stefan, Athitsos and Das (2013). `MSM()` is named "msm".

    Args:
        c: The least cost of a split or a merge, in each channel. The channels' costs are summed along one path.

    >>> ws.distance([1, 8, 3], [8, 3], measure=ws.MSM(c=1))
    8.0
    """

    c: float = 1.0

    def __post_init__(self) -> None:
        self._set(c=as_parameter(self.c, "c"))

    def derive(self, values: Doubles, offsets: Integers) -> list[Doubles]:
        change = _previous(values, offsets) - values
        return [np.minimum(change, 0), np.maximum(change, 0)]

    def recurrence(self, features: int) -> moves.Recurrence:
        return moves.MSMMoves(self.c * features)


@dataclass(frozen=True)
class TWE(_EditDistance):
    """Time warp edit distance, of Marteau (2009), with samples one unit of time apart. `TWE()` is named "twe".

    Args:
        stiffness: The cost of each unit of time by which a match or a deletion shifts a sample: the paper's ν.
        penalty: The further cost of each deletion: the paper's λ.

    >>> ws.distance([1, 8, 3], [8, 3], measure=ws.TWE(stiffness=0.5, penalty=1))
    16.5
    """

    stiffness: float = 0.001
    penalty: float = 1.0

    def __post_init__(self) -> None:
        self._set(stiffness=as_parameter(self.stiffness, "stiffness"), penalty=as_parameter(self.penalty, "penalty"))

    def derive(self, values: Doubles, offsets: Integers) -> list[Doubles]:
        previous = _previous(values, offsets)
        return [previous, norms(values - previous) + (self.stiffness + self.penalty)]

    def recurrence(self, features: int) -> moves.Recurrence:
        return moves.TWEMoves(self.stiffness)


@dataclass(frozen=True)
class ERP(_EditDistance):
    """Edit distance with real penalty, of Chen and Ng (2004). `ERP()` is named "erp".

    Args:
        gap: The value, in every channel, with which a sample is compared if it matches none of the other series.

    >>> ws.distance([1, 8, 3], [8, 3], measure=ws.ERP(gap=0))
    1.0
    """

    gap: float = 0.0

    def __post_init__(self) -> None:
        self._set(gap=as_parameter(self.gap, "gap", -MOST_PARAMETER))

    def derive(self, values: Doubles, offsets: Integers) -> list[Doubles]:
        deletions, lengths = norms(values - self.gap), np.diff(offsets)
        before = _previous(deletions, offsets)
        # Each series is summed apart, so that its sums round as they would for it alone.
        if lengths.min() == lengths.max():
            return [deletions, before.reshape(len(lengths), -1).cumsum(axis=1).ravel()]
        return [deletions, np.concatenate([before[start:stop].cumsum() for start, stop in pairwise(offsets.tolist())])]

    def recurrence(self, features: int) -> moves.Recurrence:
        return moves.ERPMoves(self.gap)


@dataclass(frozen=True)
class LCSS(_EditDistance):
    """Longest common subsequence, of Vlachos, Kollios and Gunopulos (2002). `LCSS()` is named "lcss".

    The distance is 1 − the samples matched ÷ the shorter length.

    Args:
        epsilon: Two samples may match if the Euclidean distance between them is at most this.

    >>> ws.distance([5, 6, 7, 0, 0], [9, 9, 5, 6, 7], measure=ws.LCSS(epsilon=0))
    0.4
    """

    epsilon: float = 1.0

    def __post_init__(self) -> None:
        self._set(epsilon=as_parameter(self.epsilon, "epsilon", most=1e300))

    def recurrence(self, features: int) -> moves.Recurrence:
        return moves.LCSSMoves(self.epsilon, 2.0 ** -math.frexp(max(self.epsilon, 1e-300))[1])

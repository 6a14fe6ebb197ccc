"""What an alignment keeps so that it can work out its costs when they are asked for."""

from typing import NamedTuple

import numpy as np

from ..inputs.arrays import Doubles
from ..kernels.exact.moves import GivenMoves
from ..kernels.exact.workspace import Form
from ..measures import DTW, Measure
from .pair_solver import Pair


class Problem(NamedTuple):
    """What an alignment needs, besides its series, to sweep its costs again."""

    measure: Measure
    radius: int
    matrix: Doubles | None = None
    """The user's own local costs."""

    def pair_of_matrix(self) -> Pair:
        assert self.matrix is not None
        assert isinstance(self.measure, DTW)
        moves = GivenMoves(self.measure.diagonal, self.measure.penalty, self.matrix)
        x, y = (np.zeros((length, 1)) for length in self.matrix.shape)
        return Pair(x, y, Form(None, recurrence=moves, region=self.measure.region), self.radius, may_transpose=False)

"""Upper bounds on the distances of listed pairs of windows, by the quickest way that the measure has."""

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..kernels.selfjoin.batches import BATCH
from .judge import judge_pairs
from .warped import Tables
from .windows import Windows

_CELLS_A_CALL = 1 << 25


class UpperBounds:
    """Each thread needs its own."""

    def __init__(self, windows: Windows) -> None:
        self._windows, join = windows, windows.join
        self._tables = Tables(windows, [1], BATCH) if join.measure.is_dtw and join.radius else None
        self.most = BATCH * (1 + _CELLS_A_CALL // (BATCH * join.cells_a_pair))
        """So many pairs take some hundredths of a second, after which a thread should be able to stop."""

    def of(self, starts: Integers, neighbors: Integers) -> Doubles:
        """The bound of two windows that are the same is exactly 0. None of them may be barred."""
        join, series = self._windows.join, self._windows.struct
        if self._tables is None:
            return judge_pairs(join, series, starts, neighbors, 1)
        bounds = self._tables.upper_bounds(starts, neighbors)
        if len(faint := np.isnan(bounds).nonzero()[0]):
            bounds[faint] = judge_pairs(join, series, starts[faint], neighbors[faint], 1)
        return bounds

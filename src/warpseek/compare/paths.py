"""A pair's warping path, in bounded memory.

A sweep records two bits a cell. When they pass the budget, it keeps only a few rows as checkpoints, and each stretch
between two is swept again, last first, as the path reaches it. Every sweep runs forwards through the same arithmetic,
so the path does not depend on the budget.
"""

import math
from collections import deque

import numpy as np

from ..inputs.arrays import Integers
from ..kernels.exact.band import pair_edges, strip_span
from ..kernels.exact.pairs import trace_back
from ..kernels.exact.primitives import CELLS
from ..kernels.exact.workspace import last_rows
from .pair_solver import NO_MOVES, Pair

BUDGET = 64 << 20
"""The most bytes of moves, and of checkpoints at each level of splitting."""


def find_path(pair: Pair, budget: int = BUDGET) -> tuple[float, Integers]:
    """The pair's distance, and its path as (steps, 2) indices into x and y."""
    tracer = _Tracer(pair, budget)
    found = tracer.trace(pair.start, len(pair.x))
    if pair.rescale(found):
        tracer = _Tracer(pair, budget)
        found = tracer.trace(pair.start, len(pair.x))
    return pair.unscaled(found), tracer.path[tracer.step :]


class _Tracer:
    """Fills a path from its end."""

    def __init__(self, pair: Pair, budget: int) -> None:
        rows, columns = len(pair.x), len(pair.y)
        self.pair, self.budget = pair, budget
        self.low, self.high = pair_edges(rows, columns, pair.radius)
        self.path = np.empty((rows + columns - 1, 2), dtype=np.int64)
        self.step = len(self.path) - 1
        self.path[-1] = rows - 1, columns - 1

    def trace(self, start: int, stop: int) -> float:
        """Follow the path up through these rows, given the row above them. Returns the last cell's distance."""
        columns = int(self.path[self.step, 1]) + 1  # The path never goes further right.
        strips, span = (stop - start) // CELLS, strip_span(CELLS, self.low, self.high, columns)
        size = strips * span * 2 * NO_MOVES.itemsize
        if size > self.budget and strips > 1:
            affordable = self.budget // (16 * (span + CELLS))
            pieces = max(2, min(-(-size // self.budget), affordable))
            return self._trace_in_pieces(start, stop, CELLS * -(-strips // pieces), columns)
        moves = np.empty((strips, 2 * span), dtype=NO_MOVES.dtype)
        found = self._sweep(start, stop, columns, moves)
        if found < math.inf or stop < len(self.pair.x):  # After an overflow the moves lead nowhere.
            self.step = trace_back(moves.reshape(-1), self.low, self.high, start, self.path, self.step)
        return found

    def _trace_in_pieces(self, start: int, stop: int, height: int, columns: int) -> float:
        rows = last_rows(self.pair.memory, self.pair.form, len(self.pair.x), len(self.pair.y))
        checkpoints = []
        *earlier, last = range(start, stop, height)
        for top in earlier:
            first = max(top - 1 + self.low, 0)
            checkpoints.append((top, first, rows[:, first : max(top + self.high, 0)].copy()))
            self._sweep(top, top + height, columns, NO_MOVES)
        found = self.trace(last, stop)
        while checkpoints and self.path[self.step, 0] < last:
            top, first, saved = checkpoints.pop()
            rows[:, first:] = math.inf
            rows[:, first : first + saved.shape[1]] = saved
            self.trace(top, top + height)
        return found

    def _sweep(self, start: int, stop: int, columns: int, moves: np.ndarray) -> float:
        return deque(self.pair.sweep(start, stop, columns, moves), maxlen=1)[0]

"""A pair's warping path, in bounded memory.

A sweep records two bits a cell. When they pass the budget, it keeps only a few rows as checkpoints, and each stretch
between two is swept again, last first, as the path reaches it. Every sweep runs forwards through the same arithmetic,
so the path does not depend on the budget.
"""

import math
from collections import deque

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..kernels.exact.band import FAR, pair_edges, strip_span
from ..kernels.exact.pairs import trace_back
from ..kernels.exact.primitives import CELLS
from ..kernels.exact.recurrence import Masks, Wanted
from ..kernels.exact.region import BEST_END, COLUMN, ROW, Region
from ..kernels.exact.workspace import ends_in, last_rows
from .pair_solver import NO_MOVES, Pair

BUDGET = 64 << 20
"""The most bytes of moves, and of checkpoints at each level of splitting."""


def find_path(pair: Pair, budget: int = BUDGET) -> tuple[float, Integers]:
    """The pair's distance, and its path as (steps, 2) indices into x and y."""
    region = pair.form.region
    if region is not None and (region.x_end or region.y_end):
        distance = pair.distance()  # The path is traced from its end, which only a whole sweep can tell.
        best = ends_in(pair.memory, pair.form, len(pair.x), len(pair.y))[BEST_END:]
        end = int(best[ROW]), int(best[COLUMN])
        if pair.is_transposed:
            return distance, _path_in_stretch(pair, distance, end[0], budget)
        return distance, _trace(pair, end, budget)[1]
    corner = len(pair.x) - 1, len(pair.y) - 1
    found, path = _trace(pair, corner, budget)
    if pair.rescale(found):
        found, path = _trace(pair, corner, budget)
    return pair.unscaled(found), path


def _path_in_stretch(whole: Pair, distance: float, last: int, budget: int) -> Integers:
    """The path of x to a stretch of y that ends at sample `last`, from ever longer tails until one holds it."""
    x, y, form = whole.y, whole.x, whole.form._replace(region=Region(y_start=FAR))
    length = 4 * len(x)
    while True:
        first = max(last + 1 - length, 0)
        tail = Pair(x, y[first : last + 1], form, whole.radius + len(x))
        found, path = _trace(tail, (len(x) - 1, last - first), budget)
        if found / whole.scale == distance or not first:
            return path + np.array([0, first])
        length *= 4


def _trace(pair: Pair, end: tuple[int, int], budget: int) -> tuple[float, Integers]:
    """The path to this cell and, if that is the corner, the distance as `Pair.sweep` gives it."""
    tracer = _Tracer(pair, end, budget)
    found = tracer.trace(pair.start, end[0] + 1 + (len(pair.x) - 1 - end[0]) % CELLS)
    return found, tracer.path[tracer.step :]


def accumulated_costs(pair: Pair, firsts: Integers, stops: Integers) -> Doubles:
    """The cost of the best path to each cell from `firsts[i]` to `stops[i]` in each row i, row after row."""
    counts = stops - firsts
    wanted = Wanted(firsts, stops, counts.cumsum() - stops, np.full(counts.sum(), np.inf))
    deque(pair.sweep(pair.start, len(pair.x), len(pair.y), wanted=wanted), maxlen=0)
    return wanted.out


class _Tracer:
    """Fills a path from its end."""

    def __init__(self, pair: Pair, end: tuple[int, int], budget: int) -> None:
        self.pair, self.budget = pair, budget
        self.low, self.high = pair_edges(len(pair.x), len(pair.y), pair.radius)
        self.step = sum(end)
        self.path = np.empty((self.step + 1, 2), dtype=np.int64)
        self.path[-1] = end
        self.ends_at_corner = end == (len(pair.x) - 1, len(pair.y) - 1)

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
        if found < math.inf or not self.ends_at_corner:  # After an overflow the moves lead nowhere.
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
        while checkpoints and self.path[self.step, 0] < last:  # Otherwise the path has reached its first cell.
            top, first, saved = checkpoints.pop()
            rows[:, first:] = math.inf
            rows[:, first : first + saved.shape[1]] = saved
            self.trace(top, top + height)
            last = top
        return found

    def _sweep(self, start: int, stop: int, columns: int, moves: Masks) -> float:
        return deque(self.pair.sweep(start, stop, columns, moves), maxlen=1)[0]

"""Warping paths of listed pairs, a register of pairs at a time, and the sums that DBA takes along them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from .exact.band import Band, band_of, first_top, strip_span, strip_steps
from .exact.listed import load_register
from .exact.matrices import Cases
from .exact.primitives import CELLS, PAIRS
from .exact.recurrence import lane_costs
from .exact.workspace import Form, carve
from .jit import kernel
from .lanes import lane, splat, square_root
from .structs import advance

HEIGHT = CELLS // PAIRS
"""The rows in a strip, when each lane holds a pair of its own."""

Moves = NDArray[np.unsignedinteger]
"""Two masks for each step of a sweep: the cells best entered diagonally, and those best entered from above."""


class Paths(NamedTuple):
    """Path p is `cells[starts[p]:stops[p]]`. Each has room for the longest it could be, and is filled from its end."""

    pairs: Integers
    """Rows of (case of xs, case of ys)."""
    distances: Doubles
    cells: Integers
    """Rows of (sample of x, sample of y)."""
    starts: Integers
    stops: Integers


@kernel(inline=True)
def trace_lane(moves: Moves, band: Band, number: int, columns: int, cells: Integers, stop: int) -> int:
    """Follow one lane's moves back from its last cell, writing the path to `cells` before `stop`. Returns its start."""
    span = strip_span(HEIGHT, band.low, band.high, band.columns)
    row, column, out = band.rows - 1, columns - 1, advance(cells, 0)
    strip = (row - first_top(band.rows, HEIGHT)) // HEIGHT
    while row >= 0:
        top = row + 1 - HEIGHT
        masks = advance(moves, 2 * (strip * span - strip_steps(top, HEIGHT, 0, band.low, band.high, band.columns)[0]))
        bit, above_strip = number, max(top - 1, -1)
        while row > above_strip:  # The first cell is entered diagonally, from outside the matrix, which ends the path.
            stop -= 1
            out[2 * stop], out[2 * stop + 1] = row, column
            by_diagonal, by_above = (masks[2 * column] >> bit) & 1, (masks[2 * column + 1] >> bit) & 1
            climb = by_diagonal | by_above
            row, bit = row - climb, bit + climb * PAIRS
            column -= by_diagonal | (1 - by_above)
        strip -= 1
    return stop


@kernel
def fill_paths(
    xs: Cases, ys: Cases, form: Form, longest: tuple[int, int], memory: Doubles, moves: Moves, paths: Paths
) -> None:
    """Find the pairs' distances and paths. Consecutive pairs with the same first case share a register.

    A pair whose distance is not finite gets an empty path.
    """
    zero, width, pairs = splat(0.0, PAIRS), xs.table.shape[1], paths.pairs
    work = carve(memory, form, longest[0], longest[1], zero)
    first = 0
    while first < len(pairs):
        query = pairs[first, 0]
        count, lengths, radii = load_register(xs, ys, form, pairs, first, work)
        x, rows = advance(xs.table, xs.offsets[query] * width), xs.offsets[query + 1] - xs.offsets[query]
        distances = square_root(lane_costs(x, rows, work, form, lengths, radii, None, moves))
        band = band_of(rows, lengths, radii)
        for number in range(count):
            pair = first + number
            paths.distances[pair], paths.starts[pair] = lane(distances, number), paths.stops[pair]
            if paths.distances[pair] < np.inf:
                columns = int(lane(lengths, number))
                paths.starts[pair] = trace_lane(moves, band, number, columns, paths.cells, paths.stops[pair])
        first += count


@kernel
def add_aligned(
    paths: Paths, xs: Cases, ys: Cases, weights: Doubles, differences: Doubles, weight_totals: Doubles
) -> None:
    """For each sample of xs, add up how far from it the samples of ys are that the paths align with it.

    A case of ys counts by its weight. `differences` and `weight_totals` have a row for each sample of xs.
    """
    for pair in range(len(paths.pairs)):
        first, second = paths.pairs[pair, 0], paths.pairs[pair, 1]
        x_start, y_start, weight = xs.offsets[first], ys.offsets[second], weights[second]
        for step in range(paths.starts[pair], paths.stops[pair]):
            i, j = np.uintp(x_start + paths.cells[step, 0]), np.uintp(y_start + paths.cells[step, 1])
            weight_totals[i] += weight
            for channel in range(differences.shape[1]):
                differences[i, channel] += weight * (ys.table[j, channel] - xs.table[i, channel])

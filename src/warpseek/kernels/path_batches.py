"""Warping paths of listed pairs, a register of pairs at a time, and the sums that DBA takes along them.

The sweep keeps every accumulated cost, and the way into a cell is worked out only for the cells on a path. A lone pair
records the way into every cell, which takes far less memory but about doubles the time of a sweep.
"""

from typing import NamedTuple

import numpy as np

from ..inputs.arrays import Doubles, Integers
from .exact.band import Band, band_of, strip_span
from .exact.listed import load_register
from .exact.matrices import Cases
from .exact.primitives import CELLS, PAIRS, clip, given, misalignment
from .exact.recurrence import Matrix, lane_costs
from .exact.workspace import Form, carve
from .jit import kernel
from .lanes import lane, splat, square_root, store
from .structs import Pointer, address_of, advance, pointer

HEIGHT = CELLS // PAIRS
"""The rows in a strip, when each lane holds a pair of its own."""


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
def _matrix_width(low: int, high: int, columns: int) -> int:
    """The cells from one row of a `Matrix` to the next: a strip's steps, and a wall on each side."""
    return (strip_span(HEIGHT, low, high, columns) + 2) | 1  # Odd sizes spread over the cache's sets.


def matrix_room(rows: int, columns: int, reach: int) -> int:
    """The elements that `fill_paths` needs for series up to these lengths, in bands that reach this far each way."""
    return ((rows + HEIGHT) * _matrix_width(-reach, reach, columns) + columns + 2) * PAIRS


@kernel(inline=True)
def _wall_in(matrix: Matrix, band: Band) -> None:
    """Make the cells just outside the band infinite, as the sweep may not have reached them."""
    wall = splat(np.inf, PAIRS)
    for column in range(-1, clip(band.high + 1, 0, band.columns)):
        store(matrix.costs, column * PAIRS - matrix.pitch, wall)
    for row in range(band.rows):
        store(matrix.costs, row * matrix.pitch + clip(row + band.low - 1, -1, band.columns) * PAIRS, wall)
        store(matrix.costs, row * matrix.pitch + clip(row + band.high + 1, -1, band.columns) * PAIRS, wall)


@kernel(inline=True)
def _trace_lanes(matrix: Matrix, count: int, cells: Pointer, starts: Pointer) -> None:
    """Extend each lane's path back from its cell at `starts`, which moves with it, to the first cell.

    Of equal ways in, the diagonal comes first and then the one from above. Each step waits for the last, so the lanes
    take theirs in turns, and the CPU works on all of them at once.
    """
    costs = pointer(address_of(matrix.costs), np.int64)  # As integers, costs keep their order and compare faster.
    moving = True
    while moving:
        moving = False
        for number in range(count):
            start = starts[number]
            row, column = cells[2 * start], cells[2 * start + 1]
            if row | column:
                here = advance(costs, row * matrix.pitch + column * PAIRS + number)
                diagonal, above, left = here[-matrix.pitch - PAIRS], here[-matrix.pitch], here[-PAIRS]
                cells[2 * start - 2] = row - ((diagonal <= left) | (above <= left))
                cells[2 * start - 1] = column - ((diagonal <= above) | (left < above))
                starts[number], moving = start - 1, True


@kernel
def fill_paths(
    xs: Cases, ys: Cases, form: Form, longest: tuple[int, int], memory: Doubles, room: Doubles, paths: Paths
) -> None:
    """Find the pairs' distances and paths. Consecutive pairs with the same first case share a register.

    A pair whose distance is not finite has no path to follow, and gets only the first cell.
    """
    work = carve(memory, form, longest[0], longest[1], splat(0.0, PAIRS))
    first, aligned = 0, advance(room, misalignment(advance(room, 0)))
    while first < len(paths.pairs):
        x, rows, count, lengths, radii = load_register(xs, ys, form, paths.pairs, first, work)
        band = band_of(rows, lengths, radii)
        pitch = _matrix_width(band.low, band.high, band.columns) * PAIRS
        matrix = Matrix(advance(aligned, HEIGHT * pitch), pitch)
        distances = square_root(lane_costs(x, rows, work, form, lengths, radii, None, matrix))
        for number in range(count):
            pair, last = first + number, paths.stops[first + number] - 1
            paths.distances[pair], paths.starts[pair] = lane(distances, number), last
            found = paths.distances[pair] < np.inf
            paths.cells[last, 0], paths.cells[last, 1] = found * (rows - 1), found * (int(lane(lengths, number)) - 1)
        _wall_in(matrix, band)
        _trace_lanes(matrix, count, advance(paths.cells, 0), advance(paths.starts, first))
        first += count


@kernel
def add_aligned(
    paths: Paths, xs: Cases, ys: Cases, channels: int | None, weights: Doubles, differences: Doubles, totals: Doubles
) -> None:
    """For each sample of xs, add up how far from it the samples of ys are that the paths align with it.

    A case of ys counts by its weight, and `totals` sums those. It and `differences` have a row for each sample of xs.
    `channels` is None for one, which is quicker.
    """
    width = given(channels, 1)
    for pair in range(len(paths.pairs)):
        first, second = paths.pairs[pair, 0], paths.pairs[pair, 1]
        x, y = advance(xs.table, xs.offsets[first] * width), advance(ys.table, ys.offsets[second] * width)
        sums, counts = advance(differences, xs.offsets[first] * width), advance(totals, xs.offsets[first])
        cells, weight = advance(paths.cells, 0), weights[second]
        for step in range(paths.starts[pair], paths.stops[pair]):
            i, j = cells[2 * step], cells[2 * step + 1]
            counts[i] += weight
            for channel in range(width):
                sums[i * width + channel] += weight * (y[j * width + channel] - x[i * width + channel])

"""The second stage: float32 DTW of a batch, over only the cells from which some lane could still finish in time.

Rows are the training cases' samples, so that a batch that dies early is never read to its end. Columns are the query's.
"""

import numpy as np

from ..jit import kernel
from ..lanes import Lanes, bits, gather_four, highest, load, maximum, multiply_add, select, splat, store
from ..strips import STRIP, Column, block_cells, is_alive, live_span, next_column
from ..structs import Singles, advance
from .screen import row_bound
from .state import LANES, Sifting


@kernel(inline=True)
def raise_walls(work: Sifting, left: Lanes, right: Lanes) -> None:
    """Mark the diagonals from -left to right as each lane's band. At equal lengths they are marked already."""
    if bits((left == load(work.reaches, 0, LANES)) & (right == load(work.reaches, LANES, LANES))) == (1 << LANES) - 1:
        return
    store(work.reaches, 0, left)
    store(work.reaches, LANES, right)
    for diagonal in range(-int(highest(left)) - STRIP, int(highest(right)) + STRIP + 1):
        wall = select((left >= -diagonal) & (right >= diagonal), splat(0.0, left), np.inf)
        store(work.walls, (work.center + diagonal) * LANES, wall)


@kernel(inline=True)
def load_strip(work: Sifting, first_row: int, channels: int) -> Lanes:
    """Put the next rows of each lane in the strip, and return their part of LB_Keogh."""
    for shift in range(0, STRIP * channels, 4):
        rows = gather_four(advance(work.values, first_row * channels + shift), work.places, LANES)
        for k in range(4):
            store(work.strip, (shift + k) * LANES, rows[k])
    cost = splat(np.float32(0), LANES)
    for k in range(STRIP):
        cost += row_bound(work, advance(work.strip, k * channels * LANES), first_row + k, channels)
    return cost


@kernel(inline=True)
def four(memory: Singles, index: int, stride: int) -> Column:
    return (
        load(memory, index * LANES, LANES),
        load(memory, (index + stride) * LANES, LANES),
        load(memory, (index + 2 * stride) * LANES, LANES),
        load(memory, (index + 3 * stride) * LANES, LANES),
    )


@kernel(inline=True)
def add_squares(costs: Column, samples: Column, value: float) -> Column:
    a, b, c, d = samples[0] - value, samples[1] - value, samples[2] - value, samples[3] - value
    return (
        multiply_add(a, a, costs[0]),
        multiply_add(b, b, costs[1]),
        multiply_add(c, c, costs[2]),
        multiply_add(d, d, costs[3]),
    )


@kernel(inline=True)
def sweep(
    work: Sifting, first_row: int, first: int, live: int, edge: int, allowance: Lanes, channels: int
) -> tuple[Column, int]:
    """Compute the strip from column `first`, past `live` for as long as a cell is within the allowance.

    Returns the last column, and the place after it.
    """
    row, strip, query, walls = work.row, work.strip, work.query, advance(work.walls, (work.center - first_row) * LANES)
    leading = four(strip, 0, channels)
    blocked = splat(np.inf, allowance)
    column = blocked, blocked, blocked, blocked
    corner = splat(np.inf if first_row else 0.0, allowance)
    j = first
    while j < edge:
        costs = add_squares(four(walls, j, -1), leading, query[j * channels])
        for channel in range(1, channels):
            costs = add_squares(costs, four(strip, channel, channels), query[j * channels + channel])
        above = load(row, j * LANES, LANES)
        column, corner = next_column(costs, False, column, above, corner), above
        store(row, j * LANES, column[3])
        j += 1
        if j > live and not is_alive(column, allowance):
            break
    return column, j


@kernel(inline=True)
def warp(work: Sifting, lengths: Lanes, radii: Lanes, rest: Lanes, cutoff: Lanes, channels: int) -> Lanes:
    """Each lane's cost if that is within its cutoff, and otherwise infinity or the cost of some worse path."""
    row, right = work.row, radii + maximum(work.length - lengths, 0.0)
    raise_walls(work, radii + maximum(lengths - work.length, 0.0), right)
    costs, reach = splat(np.inf, rest), int(highest(right))
    first = stop = cleared = 0  # The live columns of the last row, and how many have been set in this batch.
    for i in range(0, int(highest(lengths)), STRIP):
        rest -= load_strip(work, i, channels)
        allowance = select(lengths > i + STRIP, cutoff - maximum(rest, 0.0), select(lengths > i, cutoff, -1.0))
        edge = min(work.length, i + STRIP + reach)
        cleared = block_cells(row, cleared, edge, rest, LANES)
        column, stop = sweep(work, i, first, stop, edge, allowance, channels)
        if stop == work.length:
            for k in range(STRIP):
                costs = select(lengths == i + k + 1, column[k], costs)
        first, stop = live_span(row, first, stop, allowance, LANES)
        if first == stop:
            break
    return costs

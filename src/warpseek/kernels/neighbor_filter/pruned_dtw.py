"""The second stage: float32 DTW of a batch, over only the cells that some lane reaches within its threshold.

Rows are the training cases' samples, so that an abandoned batch is not read to its end. Columns are the query's. The
rows are swept in strips, as `kernels/strips.py` describes.
"""

import numpy as np

from ..jit import kernel
from ..lanes import Lanes, bits, gather_four, highest, load, maximum, multiply_add, select, splat, store
from ..strips import STRIP, Column, block_cells, is_alive, live_span, next_column
from ..structs import Singles, advance
from .keogh import row_bound
from .state import LANES, NeighborScan


@kernel(inline=True)
def mark_band(scan: NeighborScan, left: Lanes, right: Lanes) -> None:
    """Mark the diagonals from -left to right as each lane's band. At equal lengths they are marked already."""
    if (
        bits((left == load(scan.band_reach, 0, LANES)) & (right == load(scan.band_reach, LANES, LANES)))
        == (1 << LANES) - 1
    ):
        return
    store(scan.band_reach, 0, left)
    store(scan.band_reach, LANES, right)
    for diagonal in range(-int(highest(left)) - STRIP, int(highest(right)) + STRIP + 1):
        outside = select((left >= -diagonal) & (right >= diagonal), splat(0.0, left), np.inf)
        store(scan.band_costs, (scan.main_diagonal + diagonal) * LANES, outside)


@kernel(inline=True)
def gather_strip(scan: NeighborScan, first_row: int, channels: int) -> Lanes:
    """Put the next rows of each lane in the strip, and return their part of LB_Keogh."""
    for shift in range(0, STRIP * channels, 4):
        rows = gather_four(advance(scan.values, first_row * channels + shift), scan.batch_starts, LANES)
        for k in range(4):
            store(scan.strip, (shift + k) * LANES, rows[k])
    cost = splat(np.float32(0), LANES)
    for k in range(STRIP):
        cost += row_bound(scan, advance(scan.strip, k * channels * LANES), first_row + k, channels)
    return cost


@kernel(inline=True)
def load_column(memory: Singles, index: int, stride: int) -> Column:
    """Four registers that lie `stride` apart: one for each row of a strip."""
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
def sweep_live_cells(
    scan: NeighborScan, first_row: int, first: int, live: int, edge: int, allowance: Lanes, channels: int
) -> tuple[Column, int]:
    """Sweep a strip from column `first` to `live`, where the live cells above it end, and on while any cell is live.

    The band ends at column `edge`. Returns the last column, and the place after it.
    """
    row, strip, query, band_costs = (
        scan.row,
        scan.strip,
        scan.query,
        advance(scan.band_costs, (scan.main_diagonal - first_row) * LANES),
    )
    leading = load_column(strip, 0, channels)
    blocked = splat(np.inf, allowance)
    column = blocked, blocked, blocked, blocked
    corner = splat(np.inf if first_row else 0.0, allowance)
    j = first
    while j < edge:
        costs = add_squares(load_column(band_costs, j, -1), leading, query[j * channels])
        for channel in range(1, channels):
            costs = add_squares(costs, load_column(strip, channel, channels), query[j * channels + channel])
        above = load(row, j * LANES, LANES)
        column, corner = next_column(costs, False, column, above, corner), above
        store(row, j * LANES, column[3])
        j += 1
        if j > live and not is_alive(column, allowance):
            break
    return column, j


@kernel(inline=True)
def batch_costs(
    scan: NeighborScan, lengths: Lanes, radii: Lanes, remaining: Lanes, cost_threshold: Lanes, channels: int
) -> Lanes:
    """Each lane's cost if that is within its threshold, and otherwise infinity or the cost of some worse path.

    `remaining` is LB_Keogh's cost of the rows not yet swept. A cell is live while its cost is within the *allowance*:
    the threshold less `remaining`.
    """
    # The band is widened on one side by the difference of the lengths, so that it holds the last cell.
    row, right = scan.row, radii + maximum(scan.length - lengths, 0.0)
    mark_band(scan, radii + maximum(lengths - scan.length, 0.0), right)
    costs, reach = splat(np.inf, remaining), int(highest(right))
    first = stop = cleared = 0  # The live columns of the last row, and how many have been set in this batch.
    for i in range(0, int(highest(lengths)), STRIP):
        remaining -= gather_strip(scan, i, channels)
        # A lane that ends in this strip has no rows left to pay for, and one that has ended keeps no cell live.
        allowance = select(
            lengths > i + STRIP, cost_threshold - maximum(remaining, 0.0), select(lengths > i, cost_threshold, -1.0)
        )
        edge = min(scan.length, i + STRIP + reach)
        cleared = block_cells(row, cleared, edge, remaining, LANES)
        column, stop = sweep_live_cells(scan, i, first, stop, edge, allowance, channels)
        if stop == scan.length:  # The sweep reached the last column, which holds the cost of any lane that ends here.
            for k in range(STRIP):
                costs = select(lengths == i + k + 1, column[k], costs)
        first, stop = live_span(row, first, stop, allowance, LANES)
        if first == stop:
            break
    return costs

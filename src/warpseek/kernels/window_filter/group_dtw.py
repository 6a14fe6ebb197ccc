"""DTW in 16-bit integers of whole groups where they lie in the tile, for one channel and a band of few cells.

Such a DTW costs less than pooling a group, splitting it into runs and gathering their samples.
"""

import numpy as np

from ..jit import kernel
from ..lanes import REGISTER_BYTES, bits, ceiling, count_bits, load, lowest, minimum, multiply_add, splat, store
from ..strips import block_cells
from ..structs import Pointer, address_of, advance, pointer
from .payoff import is_worth_trying, record_payoff
from .shorts import add_square, convert_query, difference, short_values, to_shorts
from .state import ALL_LANES, GROUP, Query, Work

LANES = 2 * REGISTER_BYTES
"""The windows of a batch. They fill four registers, so that four chains of dependent cells overlap."""
BATCH = LANES // GROUP
MOST_CELLS = 2500
"""In a larger band, runs are cheaper than whole groups."""


def group_dtw_size(shape: tuple[int, ...], radius: int) -> int:
    """How many 16-bit integers a query needs for this stage, or 0 if it is to go without."""
    length, channels = shape
    is_suited = channels == 1 and radius > 0 and length * (2 * radius + 1) <= MOST_CELLS
    return (2 * radius + 2 + length) * LANES if is_suited else 0


@kernel(inline=True)
def load_groups(work: Work, i: int, j: int, length: int, gain: float, rows: Pointer) -> None:
    """Normalise the two groups at these places in the tile into their lanes of a batch."""
    samples, scales, shifts = advance(work.pool.samples, work.tile.at), work.tile.scales, work.tile.shifts
    scale, shift = load(scales, i, GROUP), load(shifts, i, GROUP)
    next_scale, next_shift = load(scales, j, GROUP), load(shifts, j, GROUP)
    for row in range(length):
        first = multiply_add(load(samples, i + row, GROUP), scale, shift)
        second = multiply_add(load(samples, j + row, GROUP), next_scale, next_shift)
        store(rows, row * LANES, to_shorts(first, second, gain))


@kernel(inline=True)
def fill_band(cells: Pointer, rows: Pointer, values: Pointer, length: int, radius: int, limit: int) -> int:
    """A batch's DTW, until it is past the limit in every lane. Returns how many rows that took.

    `cells` holds the latest row of the band, with the cell of column j at `j - row + radius`. So in the end the cell at
    `radius` has each lane's cost. If the batch was abandoned, it has some other cost that is past the limit.
    """
    blocked = ceiling(load(cells, 0, LANES))
    block_cells(cells, 0, 2 * radius + 2, blocked, LANES)
    store(cells, radius * LANES, splat(0, blocked))
    for row in range(length):
        first, stop = max(0, radius - row), radius + min(radius + 1, length - row)
        samples, corner, cost = load(rows, row * LANES, LANES), load(cells, first * LANES, LANES), blocked
        for diagonal in range(first, stop):
            above, value = load(cells, (diagonal + 1) * LANES, LANES), splat(values[row + diagonal - radius], blocked)
            cost, corner = add_square(minimum(cost, minimum(corner, above)), difference(samples, value)), above
            store(cells, diagonal * LANES, cost)
        if row % 4 == 3:  # Every path crosses this row, so its cheapest cell is a lower bound.
            for diagonal in range(first, stop - 1):
                cost = minimum(cost, load(cells, diagonal * LANES, LANES))
            if lowest(cost) > limit:
                return row + 1
    return length


@kernel(inline=True)
def group_cycles(query: Query, rows: int) -> int:
    """The cycles that a group takes if it is abandoned after so many rows."""
    return query.length + rows * (3 * query.radius + 3) // 2


@kernel(inline=False)
def bound_by_warping(work: Work, query: Query, count: int, worth: float) -> None:
    """Clear the lanes of the tile's `count` live groups whose DTW is past the threshold.

    A window would cost later stages about `worth` cycles. Groups with too few to repay their DTW are left as they are.
    """
    live, chosen, size = work.tile.live, work.tile.chosen, 0
    length, radius, least = query.length, query.radius, group_cycles(query, query.length) / worth
    for g in range(count):
        chosen[size] = g
        size += count_bits(live[g] & ALL_LANES) >= least
    size -= size % BATCH if 2 * (size % BATCH) <= BATCH else 0  # Nor does a last batch that is half empty repay it.
    if size == 0 or not is_worth_trying(query.warping, size):
        return
    gain, _, limit = convert_query(query)
    cells, cycles, discarded = pointer(address_of(work.tile.shorts), np.int16), 0, 0
    rows, values = advance(cells, (2 * radius + 2) * LANES), short_values(query)
    for first in range(0, size, BATCH):
        for slot in range(0, BATCH, 2):  # Idle lanes repeat the last group.
            g, h = chosen[min(first + slot, size - 1)], chosen[min(first + slot + 1, size - 1)]
            load_groups(work, live[g] >> GROUP, live[h] >> GROUP, length, gain, advance(rows, slot * GROUP))
        cycles += BATCH * group_cycles(query, fill_band(cells, rows, values, length, radius, limit))
        for slot in range(min(BATCH, size - first)):
            g = chosen[first + slot]
            past = live[g] & bits(load(cells, radius * LANES + slot * GROUP, GROUP) > limit)
            live[g], discarded = live[g] ^ past, discarded + count_bits(past)
    work.spent += cycles
    record_payoff(query.warping, size, cycles, discarded * worth)

"""`pruned_dtw` in the 16-bit integers of `shorts`, for twice as many runs at once. The runs have one channel."""

import numpy as np

from ..jit import kernel
from ..lanes import (
    Lanes,
    absolute,
    gather_four,
    load,
    maximum,
    minimum,
    multiply_add,
    splat,
    square_root,
    store,
    to_single,
)
from ..strips import STRIP, block_cells, is_alive, live_span
from ..structs import Pointer, address_of, advance, pointer
from .pruned_dtw import State, load_column, open_strip, strip_cycles
from .runs import ABSOLUTE, RELATIVE, SCALE, SHIFT, scaling_of, separation
from .shorts import COST_UNIT, PAIR, add_square, convert_query, difference, excess, short_values, to_shorts
from .state import GROUP, Level, Query, Work

REACHES = STRIP * PAIR
"""Where the half-widths of a strip's intervals begin, after their middles."""


@kernel(inline=True)
def interval_of(work: Work, level: Level, slot: int, row: int, samples: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The middle and the half-width of a row of GROUP runs, and its distance from the envelope."""
    scaling = scaling_of(work, 0, slot)
    middle = multiply_add(samples, load(scaling, SCALE, GROUP), load(scaling, SHIFT, GROUP))
    reach = multiply_add(absolute(middle), load(scaling, RELATIVE, GROUP), load(scaling, ABSOLUTE, GROUP))
    return middle, reach, separation(middle - reach, middle + reach, level.lower[row], level.upper[row])


@kernel(inline=True)
def load_short_strip(
    work: Work, level: Level, slot: int, first_row: int, gain: float, strip: Pointer
) -> tuple[Lanes, Lanes]:
    """Normalise the next rows of each lane into the strip, and return their part of LB_Keogh, in two halves."""
    samples, places = advance(work.pool.samples, first_row), advance(work.runs.places, slot)
    rows, next_rows = gather_four(samples, places, GROUP), gather_four(samples, advance(places, GROUP), GROUP)
    cost = next_cost = splat(np.float32(0.0), GROUP)
    for k in range(STRIP):
        middle, reach, gap = interval_of(work, level, slot, first_row + k, rows[k])
        next_middle, next_reach, next_gap = interval_of(work, level, slot + GROUP, first_row + k, next_rows[k])
        store(strip, k * PAIR, to_shorts(middle, next_middle, gain))
        # Adding 1 makes the half-width round up. One of 2¹⁵ already covers every wrapped difference.
        reach, next_reach = multiply_add(reach, gain, 1.0), multiply_add(next_reach, gain, 1.0)
        store(strip, REACHES + k * PAIR, to_shorts(minimum(reach, 2.0**15), minimum(next_reach, 2.0**15), 1.0))
        cost, next_cost = multiply_add(gap, gap, cost), multiply_add(next_gap, next_gap, next_cost)
    return cost, next_cost


@kernel(inline=True)
def next_cell(value: Lanes, middle: Lanes, reach: Lanes, left: Lanes, above: Lanes, corner: Lanes) -> Lanes:
    return add_square(minimum(left, minimum(above, corner)), excess(difference(value, middle), reach))


@kernel(inline=True)
def short_sweep(row: Pointer, strip: Pointer, values: Pointer, span: tuple[int, int], state: State) -> State:
    left, corner = state
    middles, reaches = load_column(strip, 0, corner, PAIR), load_column(strip, REACHES, corner, PAIR)
    for j in range(span[0], span[1]):
        value, above = splat(values[j], corner), load(row, j * PAIR, PAIR)
        a = next_cell(value, middles[0], reaches[0], left[0], above, corner)
        b = next_cell(value, middles[1], reaches[1], left[1], a, left[0])
        c = next_cell(value, middles[2], reaches[2], left[2], b, left[1])
        d = next_cell(value, middles[3], reaches[3], left[3], c, left[2])
        left, corner = (a, b, c, d), above
        store(row, j * PAIR, d)
    return left, corner


@kernel(inline=False)
def short_dtw(work: Work, query: Query, level: Level, slot: int) -> None:
    """Fill `work.dtw.ends` with a lower bound at each window's last row, for the PAIR runs from this slot."""
    length, radius, width, values = query.length, query.radius, level.width, short_values(query)
    row, strip = pointer(address_of(work.dtw.row), np.int16), pointer(address_of(work.dtw.strip), np.int16)
    gain, margin, limit = convert_query(query)
    units = np.float64(gain) ** 2 / COST_UNIT
    rest, next_rest = load(work.runs.bounds, slot, GROUP), load(work.runs.bounds, slot + GROUP, GROUP)
    first = stop = cleared = 0
    block_cells(work.dtw.ends, 0, 2 * (width + 2 * STRIP), rest, GROUP)
    for i in range(0, length + width - 1, STRIP):
        cost, next_cost = load_short_strip(work, level, slot, i, gain, strip)
        rest, next_rest = rest - cost, next_rest - next_cost
        # A cell may cost the limit less `rest`, the LB_Keogh of the rows to come. The margin in the limit is for a
        # whole path, so it covers the part so far. One unit more makes up for the limit's being rounded down.
        spare, next_spare = limit + 1 - maximum(rest, 0.0) * units, limit + 1 - maximum(next_rest, 0.0) * units
        allowance = to_shorts(maximum(spare, -1.0), maximum(next_spare, -1.0), 1.0)
        edge = min(length, i + STRIP + radius)
        cleared = block_cells(row, cleared, edge, allowance, PAIR)
        first, state = open_strip(row, i, first, radius, width, allowance, PAIR)
        span = first, min(edge, max(stop, first) + STRIP)
        while True:  # As in `fill_rows`.
            state, stop = short_sweep(row, strip, values, span, state), span[1]
            if stop == edge or not is_alive(state[0], allowance):
                break
            span = stop, min(edge, stop + STRIP)
        work.spent += strip_cycles(stop - first + 4, 1)  # Loading twice the lanes costs four columns more.
        if stop == length and i + STRIP >= length:
            for k in range(STRIP):
                # Back to a float32 cost, less the margin. The extra 1 covers float32's own rounding here.
                distance = maximum(square_root(to_single(state[0][k]) * COST_UNIT) - (margin + 1.0), 0.0) / gain
                store(work.dtw.ends, (i + k + STRIP - length + 1) * PAIR, distance * distance)
        first, stop = live_span(row, first, stop, allowance, PAIR)
        if first == stop and i + STRIP >= width:
            break

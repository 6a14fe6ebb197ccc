"""Banded float32 DTW of a batch of runs, one a lane, over only the cells that could finish within the threshold.

Rows are a run's samples and columns are the query's. A path may begin on the first row of any of the run's windows, so
the cost at the last row of each is a lower bound for that window. For runs of one window it is DTW itself.

A cell is dropped once its cost, plus the LB_Keogh of the rows still to come, is past the threshold in every lane. That
sum is the early abandoning of Rakthanmanon et al. (2012), applied to each cell as `strips` describes.
"""

import numpy as np

from ..jit import kernel
from ..lanes import REGISTER_BYTES, Lanes, ceiling, gather_four, load, maximum, minimum, multiply_add, splat, store
from ..strips import STRIP, Column, block_cells, is_alive, live_span, next_column
from ..structs import Pointer, Singles, advance
from .runs import ABSOLUTE, RELATIVE, SCALE, SHIFT, channel_count, scaling_of, separation, widen
from .shorts import PAIR
from .state import GROUP, Level, Query, Work

State = tuple[Column, Lanes]
"""A column of a strip, and the cell above it."""
HIGH = STRIP * GROUP
"""Where the upper ends of a strip's intervals begin, after the lower ends."""


@kernel(inline=True)
def strip_cycles(columns: int, channels: int) -> int:
    return (columns + 8) * 7 * channels  # A strip's overhead is that of eight columns.


@kernel(inline=True)
def load_strip(work: Work, query: Query, level: Level, slot: int, first_row: int, channels: int, spread: bool) -> Lanes:
    """Normalise the next rows of each lane into the strip, and return their part of LB_Keogh."""
    cost = splat(np.float32(0.0), GROUP)
    for channel in range(channels):
        scaling, strip = scaling_of(work, channel, slot), advance(work.dtw.strip, channel * 2 * HIGH)
        samples = advance(work.pool.samples, channel * work.pool.stride + first_row)
        rows = gather_four(samples, advance(work.runs.places, slot), GROUP)
        for k in range(STRIP):
            value = multiply_add(rows[k], load(scaling, SCALE, GROUP), load(scaling, SHIFT, GROUP))
            relative, fixed = load(scaling, RELATIVE, GROUP), load(scaling, ABSOLUTE, GROUP)
            low, high = widen(value, relative, fixed, spread)
            store(strip, k * GROUP, low)
            store(strip, HIGH + k * GROUP, high)
            place = channel * query.stride + first_row + k
            gap = separation(low, high, level.lower[place], level.upper[place])
            cost = multiply_add(gap, gap, cost)
    return cost


@kernel(inline=True)
def load_column(memory: Pointer, at: int, like: Lanes, lanes: int) -> Column:
    first, second = load(memory, at, like), load(memory, at + lanes, like)
    return first, second, load(memory, at + 2 * lanes, like), load(memory, at + 3 * lanes, like)


@kernel(inline=True)
def intervals_of(work: Work, channel: int, like: Lanes) -> tuple[Column, Column]:
    at = channel * 2 * HIGH
    return load_column(work.dtw.strip, at, like, GROUP), load_column(work.dtw.strip, at + HIGH, like, GROUP)


@kernel(inline=True)
def gap_to(low: Lanes, high: Lanes, value: float, spread: bool, sign: Lanes) -> Lanes:
    """`sign` is −1. Multiplying by it moves a subtraction off the adders, which on AMD also take every minimum."""
    if not spread:
        return low - value
    nearest = minimum(maximum(value, low), high)
    return multiply_add(nearest, sign, value) if REGISTER_BYTES > 16 else value - nearest


@kernel(inline=True)
def gaps_to(intervals: tuple[Column, Column], value: float, spread: bool, sign: Lanes) -> Column:
    """How far a value of the query lies from each of the strip's rows, in one channel."""
    low, high = intervals
    a, b = gap_to(low[0], high[0], value, spread, sign), gap_to(low[1], high[1], value, spread, sign)
    return a, b, gap_to(low[2], high[2], value, spread, sign), gap_to(low[3], high[3], value, spread, sign)


@kernel(inline=True)
def sweep(
    work: Work,
    query: Query,
    band_mask: Singles,
    span: tuple[int, int],
    state: State,
    many_channels: int | None,
    spread: bool,
) -> State:
    """Compute a span of the strip's columns, given the column to their left and the cell above that.

    With `spread` the rows are intervals, as in a run of several windows, and otherwise plain values.
    """
    row, stride, values = work.dtw.row, query.stride, query.values
    (column, corner), sign = state, splat(work.dtw.minus_one, state[1])
    intervals = intervals_of(work, 0, sign)
    for j in range(span[0], span[1]):
        a, b, c, d = gaps_to(intervals, values[j], spread, sign)
        if not spread:  # Runs need no mask, since a wider band still bounds from below.
            a, b = multiply_add(a, a, band_mask[j + 3]), multiply_add(b, b, band_mask[j + 2])
            c, d = multiply_add(c, c, band_mask[j + 1]), multiply_add(d, d, band_mask[j])
        elif many_channels is not None:
            a, b, c, d = a * a, b * b, c * c, d * d
        if many_channels is not None:
            for channel in range(1, many_channels):
                e, f, g, h = gaps_to(intervals_of(work, channel, sign), values[channel * stride + j], spread, sign)
                a, b, c, d = multiply_add(e, e, a), multiply_add(f, f, b), multiply_add(g, g, c), multiply_add(h, h, d)
        above = load(row, j * GROUP, GROUP)
        column, corner = next_column((a, b, c, d), spread and many_channels is None, column, above, corner), above
        store(row, j * GROUP, column[3])
    return column, corner


@kernel(inline=True)
def open_strip(row: Pointer, i: int, first: int, radius: int, width: int, like: Lanes, lanes: int) -> tuple[int, State]:
    """The first column of the strip from row `i`, given the last row's first live one, and what lies to its left."""
    zero, blocked = splat(0, like), ceiling(like)
    entry = corner = blocked
    if i < width:  # A path may begin on these rows, so the cells to their left cost nothing.
        first, entry, corner = 0, zero if width > 1 else blocked, zero
    elif i - width + 1 - radius > first:  # The band begins after the first live column.
        first = i - width + 1 - radius
        corner = load(row, (first - 1) * lanes, like)
    return first, ((entry, entry, entry, blocked), corner)


@kernel(inline=True)
def fill_rows(work: Work, query: Query, level: Level, slot: int, many_channels: int | None, spread: bool) -> bool:
    """Fill `work.dtw.ends` with the cost at each window's last row, or infinity. Returns False if time ran out."""
    length, radius, width, row = query.length, query.radius, level.width, work.dtw.row
    channels = channel_count(many_channels)
    rest = load(work.runs.bounds, slot, GROUP)  # LB_Keogh of the rows to come.
    cost_threshold, paused = splat(query.cost_threshold, rest), work.dtw.paused
    # The columns from `first` to `stop` are within the threshold. Those from `cleared` on still hold old values.
    begin, first, stop, cleared = paused[0], paused[1], paused[2], paused[3]
    paused[0] = paused[1] = paused[2] = paused[3] = 0
    if begin == 0:
        block_cells(work.dtw.ends, 0, 2 * (width + 2 * STRIP), rest, GROUP)
    for i in range(begin, length + width - 1, STRIP):
        if i > begin and work.spent > work.cycles_a_call:
            paused[0], paused[1], paused[2], paused[3] = i, first, stop, cleared
            store(work.runs.bounds, slot, rest)
            return False
        rest -= load_strip(work, query, level, slot, i, channels, spread)
        allowance, edge = cost_threshold - maximum(rest, 0.0), min(length, i + STRIP + radius)
        cleared = block_cells(row, cleared, edge, rest, GROUP)
        first, state = open_strip(row, i, first, radius, width, rest, GROUP)
        band_mask, span = advance(query.band_mask, radius - i), (first, min(edge, max(stop, first) + STRIP))
        while True:  # Past the last strip's live columns, go on only while a cell of this one is alive.
            state, stop = sweep(work, query, band_mask, span, state, many_channels, spread), span[1]
            if stop == edge or not is_alive(state[0], allowance):
                break
            span = stop, min(edge, stop + STRIP)
        work.spent += strip_cycles(stop - first, channels)
        if stop == length and i + STRIP >= length:  # A window may end on these rows.
            for k in range(STRIP):
                store(work.dtw.ends, (i + k + STRIP - length + 1) * PAIR, state[0][k])
        first, stop = live_span(row, first, stop, allowance, GROUP)
        if first == stop and i + STRIP >= width:
            break
    return True


@kernel(inline=True)
def pruned_dtw(work: Work, query: Query, level: Level, slot: int, many_channels: int | None) -> bool:
    """`fill_rows` for the GROUP runs from this slot. `many_channels` is the count of channels, or None for one."""
    if level.width > 1:
        return fill_rows(work, query, level, slot, many_channels, True)
    return fill_rows(work, query, level, slot, many_channels, False)

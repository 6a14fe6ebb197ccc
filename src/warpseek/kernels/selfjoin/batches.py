"""Banded float32 DTW of a batch of pairs of runs, a pair in each lane.

Rows are the samples that all windows of the streamed run hold, and columns are all the samples of the held run. The
band is wide enough for the band of each pair of their windows, and a path may begin and end anywhere in it. So the cost
is a lower bound for every such pair. For two single windows the path joins the corners, and the cost is DTW itself.
"""

import math

import numpy as np

from ...inputs.arrays import Integers
from ..jit import kernel
from ..lanes import (
    REGISTER_BYTES,
    Lanes,
    align_stack,
    bits,
    gather_four,
    greater_or_zero,
    lesser_cost,
    load,
    minimum,
    splat,
    store,
)
from ..structs import Singles, Struct, advance
from .runs import Runs, Work
from .state import Series

BATCH = REGISTER_BYTES // 2
"""Two registers, which hide most of the wait for the cell to the left."""


class Level(Struct):
    """The runs of one width on both sides, and the pairs of them that wait for DTW."""

    held: int  # The addresses of its Runs.
    streamed: int
    queued: int
    firsts: Integers  # Each waiting pair's held run, streamed run, and the cost past which it does not matter.
    seconds: Integers
    cost_thresholds: Singles
    places: Integers  # (2, BATCH): where the runs lie in their tables.


@kernel(inline=True)
def _gather(work: Work, runs: Runs, places: Integers, first: int, channels: int, spread: bool, out: Singles) -> None:
    """Put four samples of each lane's run in `out`, which is (4, channels, 2, BATCH)."""
    for channel in range(channels):
        for side in range(1 + spread):
            table = advance(runs.highs if side else runs.lows, channel * work.pitch + first)
            values = gather_four(table, places, BATCH)
            for k in range(4):
                store(out, ((k * channels + channel) * 2 + side) * BATCH, values[k])


@kernel(inline=True)
def _squared_gap(low: Lanes, high: Lanes, column: Singles, spread: bool) -> Lanes:
    if spread:
        gap = greater_or_zero(low - load(column, BATCH, BATCH), load(column, 0, BATCH) - high)
    else:
        gap = low - load(column, 0, BATCH)
    return gap * gap


@kernel(inline=True)
def _sweep_row(work: Work, values: Singles, first: int, stop: int, channels: int, spread: bool) -> None:
    """Advance `work.row`, which holds column j at place j + 1, by a row that spans these columns."""
    row, columns, step = work.row, work.column_values, 2 * BATCH
    low, high = load(values, 0, BATCH), load(values, BATCH, BATCH)
    left, corner = splat(np.inf, low), load(row, first * BATCH, BATCH)
    store(row, first * BATCH, left)
    for j in range(first, stop):
        cost = _squared_gap(low, high, advance(columns, j * channels * step), spread)
        for channel in range(1, channels):
            lows, highs = load(values, channel * step, BATCH), load(values, channel * step + BATCH, BATCH)
            cost += _squared_gap(lows, highs, advance(columns, (j * channels + channel) * step), spread)
        above = load(row, (j + 1) * BATCH, BATCH)
        left, corner = cost + minimum(left, lesser_cost(above, corner)), above
        store(row, (j + 1) * BATCH, left)
    store(row, (stop + 1) * BATCH, splat(np.inf, low))


@kernel(inline=True)
def _warp(work: Work, series: Series, level: Level, channels: int, spread: bool) -> Lanes:
    held, streamed, cost_thresholds = Runs(level.held), Runs(level.streamed), load(level.cost_thresholds, 0, BATCH)
    top, reach, size = held.width - 1, work.radius + held.width - 1, series.length + held.width - 1
    least, sample_size = splat(np.inf, cost_thresholds), channels * 2 * BATCH
    for j in range(min(size, top + reach + 1) + 1):
        store(work.row, j * BATCH, splat(0.0, least) if spread or j == 0 else least)
    gathered = 0
    for strip in range(top, series.length, 4):
        while gathered < min(size, strip + reach + 4):
            _gather(
                work,
                held,
                level.places,
                gathered,
                channels,
                spread,
                advance(work.column_values, gathered * sample_size),
            )
            gathered += 4
        _gather(work, streamed, advance(level.places, BATCH), strip, channels, spread, work.row_values)
        first = stop = 0
        for i in range(strip, min(strip + 4, series.length)):
            first, stop = max(0, i - reach), min(size, i + reach + 1)
            _sweep_row(work, advance(work.row_values, (i - strip) * sample_size), first, stop, channels, spread)
        work.spent += 16 * channels * (stop - first + 4)
        if (strip - top) & 4 or strip + 4 >= series.length:
            least = splat(np.inf, cost_thresholds)
            for j in range(first, stop):
                least = lesser_cost(least, load(work.row, (j + 1) * BATCH, BATCH))
            if not bits(least <= cost_thresholds):
                return least
    return least if spread else load(work.row, size * BATCH, BATCH)


@kernel(inline=False)
def warp_batch(work: Work, series: Series, level: Level, several: int | None) -> None:
    """Put each waiting pair's cost in `work.costs`. If all pass their thresholds, those may be lower bounds.

    `several` is the count of channels, or None for one, which then compiles to a kernel of its own.
    """
    align_stack()
    channels = 1 if several is None else several
    for slot in range(BATCH):
        used = slot if slot < level.queued else 0  # An idle lane repeats the first.
        level.places[slot] = level.firsts[used] * channels * work.pitch
        level.places[BATCH + slot] = level.seconds[used] * channels * work.pitch
        level.cost_thresholds[slot] = level.cost_thresholds[used]
    if Runs(level.held).width > 1:  # Constants let the compiler specialise the loops.
        store(work.costs, 0, _warp(work, series, level, channels, True))
    else:
        store(work.costs, 0, _warp(work, series, level, channels, False))


@kernel(inline=True)
def true_bounds(work: Work, cost: float, slack: float) -> tuple[float, float]:
    """The least and the most that the exact DTW cost of two windows can be, given the filter's and their slacks."""
    seen = math.sqrt(np.float64(cost))
    low, high = max(seen / work.stretch - slack, 0.0) / work.gain, (seen * work.stretch + slack) / work.gain
    return min(low * low, 1e300), high * high + 1e-290

"""Normalised windows in float32, and runs of them, as the DTW filter reads them.

The windows of a run give each of its samples nearly the same value. So a run is stored as one stretch of intervals, and
a bound on a pair of runs holds for every pair of their windows. A single window is a run of width 1, whose intervals
are points. A place that no window covers holds NaN there, and in wider runs the empty interval from ∞ to −∞.

The margin: float32 rounds a value by 2⁻²⁴ of itself, which moves a path of 2m cells by at most that share of √(2m)
times the window's largest value. That is its *slack*, in distance. The rounding of sums is in `Work.stretch`.
"""

import math

import numpy as np

from ...inputs.arrays import Doubles, Integers
from ...inputs.options import RAW
from ..bounds import fill_envelope
from ..jit import kernel
from ..lanes import (
    absolute,
    has_bit,
    highest,
    load,
    maximum,
    minimum,
    multiply_add,
    select,
    splat,
    store,
    to_single,
    total,
)
from ..structs import Singles, Struct, advance
from .state import Series

STEP = 16
"""The samples that a loop along time takes at once."""
_LARGEST = 1e14  # Values are clipped to this, which keeps sums finite and can only bring two windows nearer.


class Runs(Struct):
    """Runs of one width, one after another. Each has `Work.pitch` places for each channel."""

    width: int
    lows: Singles
    highs: Singles
    slacks: Doubles  # One for each run, as is the next: the largest among its windows.
    reaches: Doubles  # The largest distance that matters to any of its windows, or -1 if all of them are barred.
    lower: Singles  # The range of values that each sample of another run can meet. Only held runs have these.
    upper: Singles


class Work(Struct):
    """One thread's memory. It holds one band of windows, and streams the later ones past it a tile at a time."""

    series: int
    found: int
    radius: int
    pitch: int
    gain: float  # The filter sees a normalised value v as (v − origin)·gain.
    origins: Doubles  # For each channel.
    stretch: float  # The most that rounding can multiply a distance by.
    least_factor: float  # The measure is at least this times DTW.
    is_dtw: int  # Whether it is DTW itself, so that the filter may lower thresholds.
    level_count: int
    levels: Integers  # The addresses of the Levels, from the widest runs down to single windows.

    top: int  # The first held window, and how many there are.
    held: int
    tile_size: int
    tile_start: int  # The first streamed window, and how many there are.
    streamed: int
    next_block: int  # The next of the widest held runs to pair with the tile's.
    pending_count: int
    pending: Integers  # A stack of (level, held run, streamed run) on their way to a level's batch.
    spent: int  # A rough count of cycles, by which a kernel knows when to return to Python.

    row: Singles  # The last row of DTW's band.
    row_values: Singles  # (4, channels, 2, BATCH): the intervals of the next rows.
    column_values: Singles  # (pitch, channels, 2, BATCH)
    costs: Singles  # A batch's results.
    spare: Singles


@kernel(inline=False)
def load_window(work: Work, series: Series, runs: Runs, slot: int, start: int) -> None:
    """Normalise a window into a slot of the runs of width 1. A negative start leaves the slot empty."""
    length, barred = series.length, start < 0 or series.barred[start] > 0.0
    peak, tail = splat(np.float32(0.0), STEP), length - 1 - (length - 1) % STEP
    for channel in range(series.channels):
        out, at = advance(runs.lows, (slot * series.channels + channel) * work.pitch), channel * series.stride + start
        if barred:
            for sample in range(0, length, STEP):
                store(out, sample, splat(np.nan, peak))
            continue
        samples, first, mean = advance(series.samples, at), series.samples[at], series.means[at]
        factor = series.factors[at] * work.gain
        if series.normalization == RAW:
            first, mean = work.origins[channel], 0.0
        elif series.norms[at] == np.inf:
            factor, peak = 0.0, splat(np.inf, peak)
        for sample in range(0, length, STEP):
            values = to_single((load(samples, sample, STEP) - first - mean) * factor)
            values = minimum(maximum(values, -_LARGEST), _LARGEST)
            if sample == tail:
                values = select(has_bit((1 << (length - tail)) - 1, values), values, np.nan)
            store(out, sample, values)
            peak = maximum(absolute(values), peak)
    largest = highest(peak)
    # The last term covers values, and squares of differences, that are too small for float32.
    slack = math.sqrt(2 * length * series.channels) * (largest * 2.0**-23 + 1e-18)
    runs.slacks[slot] = slack if largest < 0.5 * _LARGEST else np.inf


@kernel(inline=True)
def merge_runs(work: Work, series: Series, runs: Runs, parts: Runs, count: int) -> None:
    """Make `count` runs from the narrower ones that they consist of."""
    ratio, channels, pitch = runs.width // parts.width, series.channels, work.pitch
    infinity = splat(np.float32(np.inf), STEP)
    part_highs = parts.highs if parts.width > 1 else parts.lows
    for run in range(count):
        runs.slacks[run] = 0.0
        for part in range(run * ratio, (run + 1) * ratio):
            runs.slacks[run] = max(runs.slacks[run], parts.slacks[part])
        for channel in range(channels):
            place = (run * channels + channel) * pitch
            # A run's table has empty places before and after it, so its parts can be read at any offset.
            for sample in range(0, series.length + runs.width - 1, STEP):
                low, high = infinity, 0.0 - infinity
                for part in range(ratio):
                    at = ((run * ratio + part) * channels + channel) * pitch + sample - part * parts.width
                    low, high = minimum(load(parts.lows, at, STEP), low), maximum(load(part_highs, at, STEP), high)
                store(runs.lows, place + sample, low)
                store(runs.highs, place + sample, high)


@kernel(inline=True)
def envelop_run(work: Work, series: Series, runs: Runs, run: int) -> None:
    """Only the samples that all windows of the other run hold are sure to be on a path, so the rest cost nothing."""
    length, width = series.length, runs.width
    size, reach = length + width - 1, work.radius + width - 1
    first, second = work.spare, advance(work.spare, 3 * work.pitch)
    for channel in range(series.channels):
        place = (run * series.channels + channel) * work.pitch
        lows, highs = advance(runs.lows, place), advance(runs.highs if width > 1 else runs.lows, place)
        lower, upper = advance(runs.lower, place), advance(runs.upper, place)
        fill_envelope(first, second, lows, size, 1, (reach, reach), length)
        for sample in range(width - 1, length):
            lower[sample] = first[sample]
        if width > 1:
            fill_envelope(first, second, highs, size, 1, (reach, reach), length)
        for sample in range(width - 1, length):
            upper[sample] = second[sample]
        if width == 1:  # Every path holds both corners.
            lower[0] = upper[0] = lows[0]
            lower[length - 1] = upper[length - 1] = lows[length - 1]


@kernel(inline=True)
def keogh_cost(work: Work, series: Series, held: Runs, first: int, streamed: Runs, second: int) -> float:
    """LB_Keogh of a streamed run against a held run's envelope."""
    cost, size = splat(np.float32(0.0), STEP), series.channels * work.pitch
    lower, upper = advance(held.lower, first * size), advance(held.upper, first * size)
    lows = advance(streamed.lows, second * size)
    highs = advance(streamed.highs, second * size) if held.width > 1 else lows
    for base in range(0, size, work.pitch):
        for at in range(base, base + series.length, STEP):
            below, above = load(lower, at, STEP) - load(highs, at, STEP), load(lows, at, STEP) - load(upper, at, STEP)
            gap = maximum(maximum(below, above), 0.0)  # This order makes 0 of NaN.
            cost = multiply_add(gap, gap, cost)
    return total(cost)

"""LB_Keogh and LB_Improved for a run of neighbouring windows at once, with consecutive samples in the lanes.

The windows of a run normalise a sample to nearly the same value. So the run is treated as one series whose samples are
narrow intervals, and a bound on that series holds for all its windows. A single window is a run with no spread.

LB_Improved is from Lemire, "Faster retrieval with a two-pass dynamic-time-warping lower bound" (2009).
"""

import numpy as np

from ..bounds import fill_envelope
from ..jit import kernel
from ..lanes import (
    Lanes,
    absolute,
    bit_length,
    count_bits,
    first_bit,
    has_bit,
    highest,
    load,
    lowest,
    maximum,
    minimum,
    multiply_add,
    select,
    splat,
    total,
)
from ..structs import Singles, advance
from .payoff import is_worth_trying, record_payoff
from .pool import group_at, values_of
from .state import AT, GROUP, LB_IMPROVED, LB_KEOGH, MOST_RUNS, REACH, Level, Query, Work
from .survivors import count_windows

SCALING_FIELDS = 4
SCALE, SHIFT, RELATIVE, ABSOLUTE = range(0, SCALING_FIELDS * MOST_RUNS, MOST_RUNS)
"""A run's windows normalise sample y to within |z| * RELATIVE + ABSOLUTE of z = y * SCALE + SHIFT."""
ROUNDING = 2.0**-20
WIDEST_SPREAD = 0.5
ENVELOPE_WINDOWS = 256
LEAST_IMPROVED_CELLS = 400
"""In a smaller band, DTW costs a run too little for LB_Improved to repay its envelope."""


@kernel(inline=True)
def keogh_cycles(work: Work, query: Query) -> int:
    return 60 + query.length * work.channels // 5


@kernel(inline=True)
def channel_count(many_channels: int | None) -> int:
    return 1 if many_channels is None else many_channels


@kernel(inline=True)
def scaling_of(work: Work, channel: int, slot: int) -> Singles:
    """Index this by SCALE, SHIFT, RELATIVE and ABSOLUTE."""
    return advance(work.runs.scalings, channel * SCALING_FIELDS * MOST_RUNS + slot)


@kernel(inline=True)
def span_of(values: Lanes, mask: int) -> tuple[float, float]:
    """The middle and the half-width of the range of the masked lanes."""
    chosen = has_bit(mask, values)
    low, high = lowest(select(chosen, values, np.inf)), highest(select(chosen, values, -np.inf))
    return 0.5 * (low + high), 0.5 * (high - low)


@kernel(inline=True)
def add_run(work: Work, index: int, mask: int, spread: bool, channels: int) -> bool:
    """Queue these windows of a pooled group as one run, unless they are normalised too differently. Returns which.

    Without `spread`, the run is a single window.
    """
    runs, slot, values, first = work.runs, work.runs.count, values_of(work, index), first_bit(mask)
    for channel in range(channels):
        scales, shifts = advance(values, (1 + 2 * channel) * GROUP), advance(values, (2 + 2 * channel) * GROUP)
        scaling = scaling_of(work, channel, slot)
        if not spread:
            scaling[SCALE], scaling[SHIFT] = scales[first], shifts[first]
            continue
        scale, scale_spread = span_of(load(scales, 0, GROUP), mask)
        relative = scale_spread / scale if scale > 0.0 else 0.0
        if relative > WIDEST_SPREAD:
            return False
        # The windows agree best on a sample near their means, so measure their shifts at the first one's mean.
        pivot = -shifts[first] / scales[first] if scale > 0.0 else 0.0
        middle, reach = span_of(multiply_add(load(scales, 0, GROUP), pivot, load(shifts, 0, GROUP)), mask)
        scaling[SCALE], scaling[SHIFT], scaling[RELATIVE] = scale, middle - pivot * scale, relative + ROUNDING
        scaling[ABSOLUTE] = reach + relative * abs(middle) + ROUNDING * (abs(pivot * scale) + abs(middle))
    runs.groups[slot], runs.masks[slot], runs.places[slot] = index, mask, group_at(work, index)[AT] + first
    runs.count = slot + 1
    return True


@kernel(inline=True)
def widen(value: Lanes, relative: Lanes, fixed: Lanes, spread: bool) -> tuple[Lanes, Lanes]:
    """The interval that holds a sample as each of a run's windows normalises it, given the run's own `value`."""
    if not spread:
        return value, value
    margin = multiply_add(absolute(value), relative, fixed)
    return value - margin, value + margin


@kernel(inline=True)
def separation(low: Lanes, high: Lanes, lower: Lanes, upper: Lanes) -> Lanes:
    """The distance between two intervals in each lane. It is 0 where they are NaN, so padding costs nothing."""
    return maximum(maximum(lower - high, low - upper), 0.0)


@kernel(inline=True)
def scaling_lanes(work: Work, channel: int, slot: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    scaling = scaling_of(work, channel, slot)
    scale, shift = splat(scaling[SCALE], GROUP), splat(scaling[SHIFT], GROUP)
    return scale, shift, splat(scaling[RELATIVE], GROUP), splat(scaling[ABSOLUTE], GROUP)


@kernel(inline=True)
def fill_keogh(work: Work, query: Query, level: Level, first: int, spread: bool, channels: int) -> None:
    """Set the bounds of the queued runs from slot `first` on to their LB_Keogh against the query's envelope."""
    runs, length, stride, lowers, uppers = work.runs, query.length, query.stride, level.lower, level.upper
    for slot in range(first, runs.count):
        cost = splat(np.float32(0.0), GROUP)
        for channel in range(channels):
            scale, shift, relative, fixed = scaling_lanes(work, channel, slot)
            samples = advance(work.pool.samples, channel * work.pool.stride + runs.places[slot])
            lower, upper = advance(lowers, channel * stride), advance(uppers, channel * stride)
            for i in range(0, length, GROUP):
                value = multiply_add(load(samples, i, GROUP), scale, shift)
                low, high = widen(value, relative, fixed, spread)
                gap = separation(low, high, load(lower, i, GROUP), load(upper, i, GROUP))
                cost = multiply_add(gap, gap, cost)
        runs.bounds[slot] = total(cost)


@kernel(inline=True)
def run_end(work: Work, query: Query, slot: int) -> int:
    """Where a queued run's samples end in the pool."""
    return group_at(work, work.runs.groups[slot])[AT] + bit_length(work.runs.masks[slot]) - 1 + query.length


@kernel(inline=True)
def take_envelope(work: Work, query: Query, slot: int) -> int:
    """Take the envelope of the samples of a queued run, and of the next runs that overlap it. Returns its cycles."""
    runs, radius = work.runs, query.radius
    at, stop = runs.places[slot], run_end(work, query, slot)
    reach = min(group_at(work, runs.groups[slot])[REACH], at + 2 * query.length + ENVELOPE_WINDOWS)
    while slot + 1 < runs.count and runs.places[slot + 1] < stop <= run_end(work, query, slot + 1) <= reach:
        slot += 1
        stop = run_end(work, query, slot)
    size = stop - at
    for channel in range(work.channels):
        samples = advance(work.pool.samples, channel * work.pool.stride + at)
        lower = advance(work.envelope.lower, channel * work.envelope.stride)
        upper = advance(work.envelope.upper, channel * work.envelope.stride)
        fill_envelope(lower, upper, samples, size, 1, (radius, radius), size)
    work.envelope.first, work.envelope.stop = at, at + size
    return (200 + size) * work.channels


@kernel(inline=True)
def improved_cost(work: Work, query: Query, slot: int, spread: bool) -> float:
    """The greater of LB_Keogh with the roles reversed and LB_Improved, for a queued run.

    LB_Improved's second pass needs the envelope of the samples once clamped to the query's envelope. That lies within
    the samples' own envelope, widened to the query's inner one.
    """
    reverse = extra = splat(np.float32(0.0), GROUP)
    at, mask = work.runs.places[slot], work.runs.masks[slot]
    last = bit_length(mask) - 1 - first_bit(mask)
    for channel in range(work.channels):
        scale, shift, relative, fixed = scaling_lanes(work, channel, slot)
        place, base = channel * work.envelope.stride + at - work.envelope.first, channel * query.stride
        lower, upper = advance(work.envelope.lower, place), advance(work.envelope.upper, place)
        values = advance(query.values, base)
        inner_lower, inner_upper = advance(query.inner_lower, base), advance(query.inner_upper, base)
        for j in range(0, query.length, GROUP):
            low = multiply_add(minimum(load(lower, j, GROUP), load(lower, j + last, GROUP)), scale, shift)
            high = multiply_add(maximum(load(upper, j, GROUP), load(upper, j + last, GROUP)), scale, shift)
            low, high = widen(low, relative, fixed, spread)[0], widen(high, relative, fixed, spread)[1]
            value = load(values, j, GROUP)
            gap = separation(value, value, low, high)
            reverse = multiply_add(gap, gap, reverse)
            low, high = minimum(low, load(inner_lower, j, GROUP)), maximum(high, load(inner_upper, j, GROUP))
            gap = separation(value, value, low, high)
            extra = multiply_add(gap, gap, extra)
    return max(total(reverse), work.runs.bounds[slot] + total(extra))


@kernel(inline=True)
def apply_improved(work: Work, query: Query, level: Level, first: int) -> int:
    """Give an infinite bound to each run from slot `first` on that `improved_cost` discards, and return how many."""
    runs, envelope, discarded = work.runs, work.envelope, 0
    for slot in range(first, runs.count):
        if not is_worth_trying(level.improved, 1):
            continue
        cycles = 50 + 2 * query.length * work.channels // 5
        if runs.places[slot] < envelope.first or run_end(work, query, slot) > envelope.stop:
            cycles += take_envelope(work, query, slot)
        is_past = improved_cost(work, query, slot, level.width > 1) > query.cost_threshold
        runs.bounds[slot] = np.inf if is_past else runs.bounds[slot]
        discarded, work.spent = discarded + is_past, work.spent + cycles
        record_payoff(level.improved, 1, cycles, is_past * level.unit_cycles)
    return discarded


@kernel(inline=True)
def drop_runs(work: Work, query: Query, first: int, stage: int, channels: int) -> None:
    """Remove the runs from slot `first` on whose bounds are past the threshold, and count their windows."""
    runs, threshold, kept, windows = work.runs, query.cost_threshold, first, 0
    groups, masks, places, bounds, scalings = runs.groups, runs.masks, runs.places, runs.bounds, runs.scalings
    for slot in range(first, runs.count):
        mask, bound = masks[slot], bounds[slot]
        groups[kept], masks[kept], places[kept], bounds[kept] = groups[slot], mask, places[slot], bound
        for field in range(channels * SCALING_FIELDS):
            scalings[field * MOST_RUNS + kept] = scalings[field * MOST_RUNS + slot]
        kept, windows = kept + 1 - (bound > threshold), windows + count_bits(mask) * (bound > threshold)
    runs.count = kept
    count_windows(work, query, stage, windows)


@kernel(inline=True)
def bound_runs(work: Work, query: Query, level: Level, first: int, are_seeds: bool, channels: int) -> None:
    """Thin out the queued runs from slot `first` on by LB_Keogh, and then by LB_Improved where that pays."""
    work.spent += keogh_cycles(work, query) * (work.runs.count - first)
    if level.width > 1:  # A constant lets the compiler specialise the loop.
        fill_keogh(work, query, level, first, True, channels)
    else:
        fill_keogh(work, query, level, first, False, channels)
    drop_runs(work, query, first, LB_KEOGH, channels)
    may_pay = not are_seeds and query.length * query.radius >= LEAST_IMPROVED_CELLS
    if may_pay and apply_improved(work, query, level, first):
        drop_runs(work, query, first, LB_IMPROVED, channels)

"""LB_Keogh and LB_Improved for a run of neighbouring windows at once, with consecutive samples in the lanes.

The windows of a run normalise a sample to nearly the same value. So the run is treated as one series whose samples are
narrow intervals, and a bound on that series holds for all its windows. A single window is a run with no spread.
"""

import numpy as np

from ..bounds import fill_envelope
from ..jit import kernel
from ..lanes import (
    Lanes,
    absolute,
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
from .state import GROUP, Level, Query, Work

SCALE, SHIFT, RELATIVE, ABSOLUTE, SCALING_FIELDS = range(5)
"""A run's windows normalise sample y to within |z| * RELATIVE + ABSOLUTE of z = y * SCALE + SHIFT."""
ROUNDING = 2.0**-20
WIDEST_SPREAD = 0.5
ENVELOPE_WINDOWS = 256


@kernel(inline=True)
def keogh_cycles(work: Work, query: Query) -> int:
    return 60 + query.length * work.channels // 5


@kernel(inline=True)
def scaling_of(level: Level, channel: int, slot: int) -> Singles:
    return advance(level.scalings, channel * SCALING_FIELDS * GROUP + slot)


@kernel(inline=True)
def span_of(values: Lanes, mask: int) -> tuple[float, float]:
    """The middle and the half-width of the range of the masked lanes."""
    chosen = has_bit(mask, values)
    low, high = lowest(select(chosen, values, np.inf)), highest(select(chosen, values, -np.inf))
    return 0.5 * (low + high), 0.5 * (high - low)


@kernel(inline=True)
def describe_run(work: Work, level: Level, values: Singles, mask: int, first: int) -> bool:
    """Put the run's scaling in the level's next slot. Returns whether its windows' are close enough to share it."""
    for channel in range(work.channels):
        scales, shifts = advance(values, (1 + 2 * channel) * GROUP), advance(values, (2 + 2 * channel) * GROUP)
        scaling = scaling_of(level, channel, level.queued)
        if level.width == 1:
            scaling[SCALE * GROUP], scaling[SHIFT * GROUP] = scales[first], shifts[first]
            scaling[RELATIVE * GROUP] = scaling[ABSOLUTE * GROUP] = 0.0
            continue
        scale, scale_spread = span_of(load(scales, 0, GROUP), mask)
        relative = scale_spread / scale if scale > 0.0 else 0.0
        if relative > WIDEST_SPREAD:
            return False
        # The spread is least if it is measured at the sample that the first window normalises to 0.
        pivot = -shifts[first] / scales[first] if scale > 0.0 else 0.0
        middle, spread = span_of(multiply_add(load(scales, 0, GROUP), pivot, load(shifts, 0, GROUP)), mask)
        scaling[SCALE * GROUP], scaling[SHIFT * GROUP] = scale, middle - pivot * scale
        scaling[RELATIVE * GROUP] = relative + ROUNDING
        scaling[ABSOLUTE * GROUP] = spread + relative * abs(middle) + ROUNDING * (abs(pivot * scale) + abs(middle))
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
def scaling_lanes(level: Level, channel: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    scaling = scaling_of(level, channel, level.queued)
    return (
        splat(scaling[SCALE * GROUP], GROUP),
        splat(scaling[SHIFT * GROUP], GROUP),
        splat(scaling[RELATIVE * GROUP], GROUP),
        splat(scaling[ABSOLUTE * GROUP], GROUP),
    )


@kernel(inline=True)
def keogh_cost(work: Work, query: Query, level: Level, at: int) -> float:
    """LB_Keogh of the run in the level's next slot against the query's envelope."""
    cost, spread = splat(np.float32(0.0), GROUP), level.width > 1
    for channel in range(work.channels):
        scale, shift, relative, fixed = scaling_lanes(level, channel)
        samples = advance(work.pool.samples, channel * work.pool.stride + at)
        lower, upper = advance(level.lower, channel * query.stride), advance(level.upper, channel * query.stride)
        for i in range(0, query.length, GROUP):
            value = multiply_add(load(samples, i, GROUP), scale, shift)
            low, high = widen(value, relative, fixed, spread)
            gap = separation(low, high, load(lower, i, GROUP), load(upper, i, GROUP))
            cost = multiply_add(gap, gap, cost)
    return total(cost)


@kernel(inline=True)
def take_envelope(work: Work, query: Query, at: int, reach: int) -> int:
    """Take the envelope of the pool's samples from `at`, and not past `reach`. Returns the cycles spent."""
    size, radius = min(reach - at, 2 * query.length + ENVELOPE_WINDOWS), query.radius
    for channel in range(work.channels):
        samples = advance(work.pool.samples, channel * work.pool.stride + at)
        lower = advance(work.envelope.lower, channel * work.envelope.stride)
        upper = advance(work.envelope.upper, channel * work.envelope.stride)
        fill_envelope(lower, upper, samples, size, 1, (radius, radius), size)
    work.envelope.first, work.envelope.stop = at, at + size
    return size * work.channels


@kernel(inline=True)
def improved_cost(work: Work, query: Query, level: Level, at: int, last: int, keogh: float) -> float:
    """The greater of LB_Keogh with the roles reversed and LB_Improved, for a run of `last` + 1 starts from `at`.

    LB_Improved's second pass needs the envelope of the samples once clamped to the query's envelope. That lies within
    the samples' own envelope, widened to the query's inner one.
    """
    reverse = extra = splat(np.float32(0.0), GROUP)
    spread = level.width > 1
    for channel in range(work.channels):
        scale, shift, relative, fixed = scaling_lanes(level, channel)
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
    return max(total(reverse), keogh + total(extra))

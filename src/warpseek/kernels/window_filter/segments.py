"""Bounds on groups of neighbouring windows, one a lane: the two corner cells, and LB_Keogh on segment means.

The squared distance to an interval is convex, so a segment of w samples costs at least w times the squared distance
from its mean to the mean of the envelope. A width of 1 is LB_Keogh itself. The bound on means is from Zhu and Shasha,
"Warping indexes with envelope transforms for query by humming" (2003); `bounds` cites LB_Kim and LB_Keogh.

A group is live while any of its windows is within the threshold. Each pass adds a few segments to the bounds of every
live group of the tile, and drops the groups that then exceed it, without a branch to mispredict.
"""

import numpy as np

from ..bounds import CORNER_LAYERS, excursion
from ..jit import kernel
from ..lanes import Lanes, absolute, bits, count_bits, load, minimum, multiply_add, store, to_single
from ..structs import Singles, advance, prefetch
from .correlation import bound_by_correlation, correlation_cycles
from .payoff import is_worth_trying, record_payoff
from .runs import keogh_cycles
from .state import (
    ALL_LANES,
    BUNDLE,
    GROUP,
    LB_KEOGH,
    LB_MEANS,
    Query,
    Segments,
    Spectrum,
    Work,
    level_of,
    segments_of,
)
from .survivors import count_windows
from .tiles import SUMS_START, claim_prefetch

Segment = tuple[Singles, float, float]
"""The samples' means where a segment lies in the tile's first window, and the range of its envelope."""
BUNDLE_CYCLES = 8


@kernel(inline=True)
def take_means(work: Work, width: int, first: int, stop: int) -> None:
    """The mean of the `width` samples from each position of the tile between `first` and `stop`."""
    share = 1.0 / width
    for channel in range(work.channels):
        sums = advance(work.tile.sums, channel * work.tile.stride + SUMS_START - 1)
        means = advance(work.tile.means, channel * work.tile.stride)
        for i in range(first, stop, GROUP):
            store(means, i, to_single(load(sums, i + width, GROUP) - load(sums, i, GROUP)) * share)


@kernel(inline=True)
def corner_cost(samples: Singles, values: Singles, step: int, scale: Lanes, shift: Lanes, layers: int) -> Lanes:
    """LB_Kim at one corner, going inwards by `step`: the cheapest cell in each of 1 or 3 L-shaped layers."""
    x0, q0 = multiply_add(load(samples, 0, GROUP), scale, shift), values[0]
    cost = (x0 - q0) * (x0 - q0)
    if layers > 1:
        x1, q1 = multiply_add(load(samples, step, GROUP), scale, shift), values[step]
        x2, q2 = multiply_add(load(samples, 2 * step, GROUP), scale, shift), values[2 * step]
        second = minimum(absolute(x1 - q1), minimum(absolute(x1 - q0), absolute(x0 - q1)))
        third = minimum(absolute(x2 - q2), minimum(absolute(x2 - q1), absolute(x1 - q2)))
        third = minimum(third, minimum(absolute(x2 - q0), absolute(x0 - q2)))
        cost = multiply_add(third, third, multiply_add(second, second, cost))
    return cost


@kernel(inline=True)
def segment_at(segments: Segments, source: Singles, index: int) -> Segment:
    return advance(source, segments.offsets[index]), segments.lower[index], segments.upper[index]


@kernel(inline=True)
def gap_at(segment: Segment, i: int, scale: Lanes, shift: Lanes, banded: bool) -> Lanes:
    means, lower, upper = segment
    value = multiply_add(load(means, i, GROUP), scale, shift)
    return excursion(value, lower, upper) if banded else value - lower


@kernel(inline=True)
def add_bundle(work: Work, query: Query, segments: Segments, bundle: int, count: int, layers: int, banded: bool) -> int:
    """One pass over the tile's `count` live groups. Returns how many are left.

    A stage's first pass has `layers`: it starts from LB_Kim with so many layers at each corner, in the bundle's
    channel. Later passes add to the bounds that the last one left.
    """
    channel, k, last = segments.channels[bundle], bundle * BUNDLE, query.length - 1
    base, bounds, live = channel * work.tile.stride, work.tile.bounds, work.tile.live
    scales, shifts = advance(work.tile.scales, base), advance(work.tile.shifts, base)
    samples = advance(work.pool.samples, channel * work.pool.stride + work.tile.at)
    values = advance(query.values, channel * query.stride)
    source = samples if segments.width == 1 else advance(work.tile.means, base)
    first, second = segment_at(segments, source, k), segment_at(segments, source, k + 1)
    third, fourth = segment_at(segments, source, k + 2), segment_at(segments, source, k + 3)
    width, cost_threshold, kept = np.float32(segments.width), np.float32(query.cost_threshold), 0
    ahead, step = claim_prefetch(work, count * GROUP, GROUP) if layers else (0, 0)
    for g in range(count):
        if layers:
            prefetch(ahead + g * step)
        i, mask = live[g] >> GROUP, live[g] & ALL_LANES
        scale, shift = load(scales, i, GROUP), load(shifts, i, GROUP)
        if layers:
            cost = corner_cost(advance(samples, i), values, 1, scale, shift, layers)
            cost += corner_cost(advance(samples, i + last), advance(values, last), -1, scale, shift, layers)
        else:
            cost = load(bounds, i, GROUP)
        a, b = gap_at(first, i, scale, shift, banded), gap_at(second, i, scale, shift, banded)
        c, d = gap_at(third, i, scale, shift, banded), gap_at(fourth, i, scale, shift, banded)
        cost = multiply_add(multiply_add(d, d, multiply_add(c, c, multiply_add(b, b, a * a))), width, cost)
        store(bounds, i, cost)
        live[g] = i << GROUP | mask & bits(cost <= cost_threshold)
    for g in range(count):  # A loop of its own, so that no iteration above waits for the one before.
        live[kept] = group = live[g]
        kept += group & ALL_LANES != 0
    work.spent += count * BUNDLE_CYCLES
    return kept


@kernel(inline=True)
def bound_by_segments(work: Work, query: Query, segments: Segments, count: int) -> int:
    """Thin out the tile's `count` live groups, and return how many are left."""
    if segments.width > 1:
        last = work.tile.live[count - 1] >> GROUP
        take_means(work, segments.width, work.tile.live[0] >> GROUP, last + query.length + GROUP - segments.width)
    bundle = 0
    while count and bundle < segments.bundles:
        # Without a band the envelope is a line, and needs no clamp unless the bundle ends in padding.
        banded = query.radius > 0 or segments.upper[(bundle + 1) * BUNDLE - 1] == np.inf
        # Constants let the compiler specialise each kind of pass.
        if bundle == 0 and segments.layers > 1:
            count = add_bundle(work, query, segments, bundle, count, CORNER_LAYERS, True)
        elif bundle == 0 and banded:
            count = add_bundle(work, query, segments, bundle, count, 1, True)
        elif bundle == 0:
            count = add_bundle(work, query, segments, bundle, count, 1, False)
        elif banded:
            count = add_bundle(work, query, segments, bundle, count, 0, True)
        else:
            count = add_bundle(work, query, segments, bundle, count, 0, False)
        bundle += 1
    return count


@kernel(inline=True)
def prefers_correlation(work: Work, query: Query, points: Segments, count: int) -> bool:
    """Whether an FFT is cheaper than summing squares, which for groups that got this far is abandoned about halfway."""
    summing = count * points.bundles * BUNDLE_CYCLES // 2
    return not work.seeds_only and summing > correlation_cycles(work, Spectrum(query.spectrum), count)


@kernel(inline=True)
def thin_groups(work: Work, query: Query, count: int, windows: int) -> int:
    """Take the tile's `count` groups, which hold so many windows, through each width of segment. Returns those left."""
    may_discard = not work.seeds_only and query.cost_threshold < np.inf
    for stage in range(query.segment_stages):
        segments = segments_of(query, stage)
        if count == 0:
            break
        spent, left = work.spent, 0
        if segments.width == 1 and query.spectrum and prefers_correlation(work, query, segments, count):
            count = bound_by_correlation(work, query, Spectrum(query.spectrum), count)
        elif stage == 0 or (may_discard and is_worth_trying(segments, windows)):
            count = bound_by_segments(work, query, segments, count)
        else:
            continue
        for g in range(count):
            left += count_bits(work.tile.live[g] & ALL_LANES)
        count_windows(work, query, LB_KEOGH if segments.width == 1 else LB_MEANS, windows - left)
        # Discarding a window saves what the next stage would have spent on it.
        worth = segments_of(query, stage + 1).unit_cycles if stage + 1 < query.segment_stages else 0.0
        level = level_of(query, 0)
        worth = worth or (keogh_cycles(work, query) + 0.5 * level.unit_cycles) / level.width
        record_payoff(segments, windows, work.spent - spent, (windows - left) * worth)
        windows = left
    return count

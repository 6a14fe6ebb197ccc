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
from ..lanes import Lanes, absolute, bits, lesser_cost, load, multiply_add, store, to_single
from ..structs import Singles, advance, prefetch
from .correlation import bound_by_correlation, correlation_cycles
from .group_dtw import bound_by_warping, group_cycles
from .payoff import is_worth_trying, record_payoff
from .runs import keogh_cycles
from .state import (
    ALL_LANES,
    BUNDLE,
    DTW,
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
from .tiles import SUMS_START, claim_prefetch, count_live, drop_discarded

Segment = tuple[Singles, float, float]
"""The samples' means where a segment lies in the tile's first window, and the range of its envelope."""
Bundle = tuple[Segment, Segment, Segment, Segment]
Corner = tuple[float, float, float]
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
def corner_values(values: Singles, step: int, layers: int) -> Corner:
    """The query's values from one corner inwards. Read before a loop, they stay in registers."""
    return (values[0], values[step], values[2 * step]) if layers > 1 else (values[0], values[0], values[0])


@kernel(inline=True)
def corner_cost(samples: Singles, values: Corner, step: int, scale: Lanes, shift: Lanes, layers: int) -> Lanes:
    """LB_Kim at one corner, going inwards by `step`: the cheapest cell in each of 1 or 3 L-shaped layers."""
    x0, q0 = multiply_add(load(samples, 0, GROUP), scale, shift), values[0]
    cost = (x0 - q0) * (x0 - q0)
    if layers > 1:
        x1, q1 = multiply_add(load(samples, step, GROUP), scale, shift), values[1]
        x2, q2 = multiply_add(load(samples, 2 * step, GROUP), scale, shift), values[2]
        second = lesser_cost(absolute(x1 - q1), lesser_cost(absolute(x1 - q0), absolute(x0 - q1)))
        third = lesser_cost(absolute(x2 - q2), lesser_cost(absolute(x2 - q1), absolute(x1 - q2)))
        third = lesser_cost(third, lesser_cost(absolute(x2 - q0), absolute(x0 - q2)))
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
def bundle_at(segments: Segments, source: Singles, bundle: int) -> Bundle:
    k = bundle * BUNDLE
    first, second = segment_at(segments, source, k), segment_at(segments, source, k + 1)
    return first, second, segment_at(segments, source, k + 2), segment_at(segments, source, k + 3)


@kernel(inline=True)
def bundle_cost(bundle: Bundle, i: int, scale: Lanes, shift: Lanes, banded: bool) -> Lanes:
    a, b = gap_at(bundle[0], i, scale, shift, banded), gap_at(bundle[1], i, scale, shift, banded)
    c, d = gap_at(bundle[2], i, scale, shift, banded), gap_at(bundle[3], i, scale, shift, banded)
    return multiply_add(d, d, multiply_add(c, c, multiply_add(b, b, a * a)))


@kernel(inline=True)
def add_bundles(
    work: Work, query: Query, segments: Segments, span: tuple[int, int], count: int, layers: int, banded: bool
) -> int:
    """One pass over the tile's `count` live groups, with one or two bundles of one channel. Returns those left.

    `span` holds the first bundle and how many there are. A stage's first pass has `layers`: it starts from LB_Kim with
    so many layers at each corner, in the bundle's channel. Later passes add to the bounds that the last one left.
    """
    (bundle, bundles), last = span, query.length - 1
    channel = segments.channels[bundle]
    base, bounds, live = channel * work.tile.stride, work.tile.bounds, work.tile.live
    scales, shifts = advance(work.tile.scales, base), advance(work.tile.shifts, base)
    samples = advance(work.pool.samples, channel * work.pool.stride + work.tile.at)
    values = advance(query.values, channel * query.stride)
    source = samples if segments.width == 1 else advance(work.tile.means, base)
    first, second = bundle_at(segments, source, bundle), bundle_at(segments, source, bundle + bundles - 1)
    width, cost_threshold = np.float32(segments.width), np.float32(query.cost_threshold)
    ahead, step = claim_prefetch(work, count * GROUP, GROUP) if layers else (0, 0)
    head, tail = corner_values(values, 1, layers), corner_values(advance(values, last), -1, layers)
    for g in range(count):
        if layers:
            prefetch(ahead + g * step)
        i, mask = live[g] >> GROUP, live[g] & ALL_LANES
        scale, shift = load(scales, i, GROUP), load(shifts, i, GROUP)
        if layers:
            cost = corner_cost(advance(samples, i), head, 1, scale, shift, layers)
            cost += corner_cost(advance(samples, i + last), tail, -1, scale, shift, layers)
        else:
            cost = load(bounds, i, GROUP)
        cost = multiply_add(bundle_cost(first, i, scale, shift, banded), width, cost)
        if bundles == 2:
            cost = multiply_add(bundle_cost(second, i, scale, shift, banded), width, cost)
        store(bounds, i, cost)
        live[g] = i << GROUP | mask & bits(cost <= cost_threshold)
    work.spent += count * bundles * BUNDLE_CYCLES
    return drop_discarded(work, count)  # A loop of its own, so that no iteration above waits for the one before.


@kernel(inline=True)
def needs_clamp(query: Query, segments: Segments, bundle: int) -> bool:
    """Without a band the envelope is a line, and needs none unless the bundle ends in padding."""
    return query.radius > 0 or segments.upper[(bundle + 1) * BUNDLE - 1] == np.inf


@kernel(inline=False)
def bound_by_segments(work: Work, query: Query, segments: Segments, count: int) -> int:
    """Thin out the tile's `count` live groups, and return how many are left."""
    if segments.width > 1:
        last = work.tile.live[count - 1] >> GROUP
        take_means(work, segments.width, work.tile.live[0] >> GROUP, last + query.length + GROUP - segments.width)
    # Constants let the compiler specialise each kind of pass.
    if segments.layers > 1:
        count = add_bundles(work, query, segments, (0, 1), count, CORNER_LAYERS, True)
    elif needs_clamp(query, segments, 0):
        count = add_bundles(work, query, segments, (0, 1), count, 1, True)
    else:
        count = add_bundles(work, query, segments, (0, 1), count, 1, False)
    bundle = 1
    while count and bundle < segments.bundles:  # Later passes drop fewer groups, so they take two bundles at once.
        is_alone = bundle + 1 == segments.bundles or segments.channels[bundle] != segments.channels[bundle + 1]
        if is_alone:
            count = add_bundles(work, query, segments, (bundle, 1), count, 0, True)
        elif needs_clamp(query, segments, bundle) or needs_clamp(query, segments, bundle + 1):
            count = add_bundles(work, query, segments, (bundle, 2), count, 0, True)
        else:
            count = add_bundles(work, query, segments, (bundle, 2), count, 0, False)
        bundle += 1 if is_alone else 2
    return count


@kernel(inline=True)
def prefers_correlation(work: Work, query: Query, points: Segments, count: int) -> bool:
    """Whether an FFT is cheaper than summing squares, which for groups that got this far is abandoned about halfway."""
    summing = count * points.bundles * BUNDLE_CYCLES // 2
    return not work.seeds_only and summing > correlation_cycles(work, Spectrum(query.spectrum), count)


@kernel(inline=True)
def thin_groups(work: Work, query: Query, count: int, windows: int) -> int:
    """Take the tile's `count` groups, which hold so many windows, through each of its bounds. Returns those left."""
    may_discard = not work.seeds_only and query.cost_threshold < np.inf
    level = level_of(query, 0)
    # The cycles that a window costs in the pool, if half of those there reach DTW.
    pooled_worth = (keogh_cycles(work, query) + 0.5 * level.unit_cycles) / level.width
    for stage in range(query.segment_stages):
        segments = segments_of(query, stage)
        if count == 0:
            break
        spent, groups = work.spent, count
        if segments.width == 1 and query.spectrum and prefers_correlation(work, query, segments, count):
            count = bound_by_correlation(work, query, Spectrum(query.spectrum), count)
        elif stage == 0 or (may_discard and is_worth_trying(segments, windows)):
            count = bound_by_segments(work, query, segments, count)
        else:
            continue
        left = count_live(work, count)
        count_windows(work, query, LB_KEOGH if segments.width == 1 else LB_MEANS, windows - left)
        # Discarding a window saves what the next stage would have spent on it.
        worth = segments_of(query, stage + 1).unit_cycles if stage + 1 < query.segment_stages else 0.0
        saved = (windows - left) * (worth or pooled_worth)
        # Where `group_dtw` comes next, its time goes by the group, so only groups discarded whole save any.
        if query.warps_groups and query.warping.credit >= 0.0 and not worth:
            saved = min(saved, (groups - count) * group_cycles(query, query.length))
        record_payoff(segments, windows, work.spent - spent, saved)
        windows = left
    if count and query.warps_groups and may_discard:
        bound_by_warping(work, query, count, 2 * pooled_worth)  # What LB_Keogh leaves nearly all reaches DTW.
        count = drop_discarded(work, count)
        count_windows(work, query, DTW, windows - count_live(work, count))
    return count

"""A query's tables: its envelopes for each level of runs, and its segments in the order that prunes soonest."""

import numpy as np

from ...inputs.arrays import Doubles, Integers
from ..bounds import CORNER_LAYERS, envelope
from ..jit import kernel
from ..strips import STRIP
from ..structs import advance
from .payoff import MOST_TRIES
from .pruned_dtw import strip_cycles
from .state import BUNDLE, GROUP, Level, Query, Segments, level_of, segments_of

BUCKETS = 256


@kernel(inline=False)
def rank(keys: Doubles, count: int, order: Integers, ends: Integers) -> None:
    """Fill `order` with the indices of the keys, least first. A rough order serves, so this is a bucket sort."""
    least, most = np.inf, -np.inf
    for i in range(count):
        least, most = min(least, keys[i]), max(most, keys[i])
    scale = (BUCKETS - 1) / max(most - least, 2.0**-60)
    for bucket in range(BUCKETS + 1):
        ends[bucket] = 0
    for i in range(count):
        ends[int((keys[i] - least) * scale) + 1] += 1
    for bucket in range(BUCKETS):
        ends[bucket + 1] += ends[bucket]
    for i in range(count):
        bucket = int((keys[i] - least) * scale)
        order[ends[bucket]] = i
        ends[bucket] += 1


@kernel(inline=False)
def fill_segments(query: Query, segments: Segments, lower: Doubles, upper: Doubles) -> None:
    """Cut the rows between the corners into segments, and those of each channel into bundles.

    A normalised window lies mostly near zero, so the segments whose envelope is furthest from zero come first. A
    channel's last bundle is padded with segments that cost nothing.
    """
    width, channels, size = segments.width, lower.shape[1], lower.shape[1] * query.stride
    segments.layers = CORNER_LAYERS if width == 1 and query.radius > 1 and query.length > 2 * CORNER_LAYERS else 1
    count = (query.length - 2 * segments.layers) // width
    bundles = (count + BUNDLE - 1) // BUNDLE
    lows, highs, keys = query.spare_doubles, advance(query.spare_doubles, size), advance(query.spare_doubles, 2 * size)
    order, bundle_order = query.spare_integers, advance(query.spare_integers, size)
    bundle_keys, ends = advance(keys, size), advance(bundle_order, size)
    for channel in range(channels):
        base = channel * query.stride
        for i in range(count):
            low, high, first = 0.0, 0.0, segments.layers + i * width
            for row in range(first, first + width):
                low, high = low + lower[row, channel], high + upper[row, channel]
            lows[base + i], highs[base + i], keys[i] = low / width, high / width, min(-low, high)
        rank(keys, count, advance(order, base), ends)
        for bundle in range(bundles):
            bundle_keys[channel * bundles + bundle] = keys[order[base + bundle * BUNDLE]]
    segments.bundles = channels * bundles
    rank(bundle_keys, segments.bundles, bundle_order, ends)
    for bundle in range(segments.bundles):
        segments.channels[bundle] = channel = bundle_order[bundle] // bundles
        base, first = channel * query.stride, (bundle_order[bundle] - channel * bundles) * BUNDLE
        for k in range(BUNDLE):
            place, i = bundle * BUNDLE + k, order[base + min(first + k, count - 1)]
            segments.offsets[place] = segments.layers + i * width
            segments.lower[place] = lows[base + i] if first + k < count else -np.inf
            segments.upper[place] = highs[base + i] if first + k < count else np.inf


@kernel(inline=False)
def fill_level(query: Query, level: Level, lower: Doubles, upper: Doubles) -> None:
    """The envelope for runs of the level's width. Only rows that all of a run's windows hold can add to LB_Keogh."""
    last, channels = level.width - 1, lower.shape[1]
    level.unit_cycles = query.length / STRIP * strip_cycles(2 * query.radius + STRIP, channels) / GROUP
    # The first batches meet the loosest threshold, and a level dropped on their evidence is missed for a long while.
    level.credit = MOST_TRIES * GROUP * level.unit_cycles
    for channel in range(channels):
        base = channel * query.stride
        for row in range(query.stride):
            level.lower[base + row], level.upper[base + row] = -np.inf, np.inf
        for row in range(last, query.length):  # The run's first window has the sample in this row, its last above it.
            level.lower[base + row] = min(lower[row, channel], lower[row - last, channel])
            level.upper[base + row] = max(upper[row, channel], upper[row - last, channel])
        for row in (base, base + query.length - 1):
            if last == 0:  # A path holds both corners, so the end rows meet the query's ends.
                level.lower[row] = level.upper[row] = query.values[row]


@kernel
def prepare_query(address: int, values: Doubles, segment_widths: Integers, run_widths: Integers) -> None:
    """Fill in the tables of the `Query` at this address. `values` is the query as the filter sees it."""
    query, (length, channels) = Query(address), values.shape
    lower, upper = envelope(values, length, query.radius)
    inner_lower, inner_upper = envelope(upper, length, query.radius)[0], envelope(lower, length, query.radius)[1]
    for channel in range(channels):
        for row in range(query.stride):
            place, is_inner = channel * query.stride + row, 0 < row < length - 1
            query.values[place] = values[row, channel] if row < length else np.nan
            # LB_Keogh has counted the corner cells, so LB_Improved leaves the end columns out.
            query.inner_lower[place] = inner_lower[row, channel] if is_inner else -np.inf
            query.inner_upper[place] = inner_upper[row, channel] if is_inner else np.inf
    for diagonal in range(2 * query.radius + 2 * STRIP - 1):
        query.band_mask[diagonal] = 0.0 if STRIP - 1 <= diagonal < 2 * query.radius + STRIP else np.inf

    size, tables, indices = channels * query.stride, query.tables, query.indices
    for depth in range(query.level_count):
        level = level_of(query, depth)
        level.width, level.lower, level.upper = run_widths[depth], tables, advance(tables, size)
        fill_level(query, level, lower, upper)
        tables = advance(tables, 2 * size)
    for stage in range(query.segment_stages):
        segments = segments_of(query, stage)
        segments.width, segments.lower, segments.upper = segment_widths[stage], tables, advance(tables, size)
        segments.channels, segments.offsets = indices, advance(indices, size)
        fill_segments(query, segments, lower, upper)
        tables, indices = advance(tables, 2 * size), advance(indices, 2 * size)

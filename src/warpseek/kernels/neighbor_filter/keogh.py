"""The first stage: LB_Kim's end cells and LB_Keogh between them, for a register of training cases at a time."""

import numpy as np

from ..bounds import excursion, fill_envelope
from ..jit import kernel
from ..lanes import Lanes, bits, gather_four, load, lowest, maximum, minimum, multiply_add, select, splat, store
from ..structs import Singles, advance
from .state import LANES, InterleavedCases, NeighborScan, RoundedCases, least_distance, most_distance, rounding_margins

# Under a wide band LB_Keogh is mostly 0, and a little of the unwarped cost orders the cases far better.
UNWARPED_SHARE = 1 / 16


@kernel
def interleave(cases: RoundedCases, channels: int, groups: InterleavedCases) -> None:
    """Copy the cases into their groups, whose values need room for 4 × LANES more elements at the end."""
    values, starts = advance(cases.values, 0), advance(cases.starts, 0)
    for group in range(len(groups.starts) - 1):
        first, body = group * LANES, groups.starts[group] + channels * LANES
        for case in range(first, first + LANES):
            last = starts[case] + (int(cases.lengths[case]) - 1) * channels
            for channel in range(channels):
                groups.values[groups.starts[group] + channel * LANES + case - first] = values[last + channel]
        for shift in range(0, (groups.starts[group + 1] - body) // LANES, 4):
            rows = gather_four(advance(values, shift), advance(starts, first), LANES)
            for k in range(4):
                store(groups.values, body + (shift + k) * LANES, rows[k])


@kernel(inline=True)
def fill_query_envelope(scan: NeighborScan, shortest: int, longest: int) -> None:
    """One envelope of the query that holds for training cases of all these lengths."""
    reach = scan.radius + max(0, longest - scan.length), scan.radius + max(0, scan.length - shortest)
    fill_envelope(scan.envelope_low, scan.envelope_high, scan.query, scan.length, scan.channels, reach, longest)


@kernel(inline=True)
def cell_cost(samples: Singles, point: Singles, channels: int) -> Lanes:
    """The squared distance from one sample of each lane to one of the query."""
    cost = splat(np.float32(0), LANES)
    for channel in range(channels):
        gap = load(samples, channel * LANES, LANES) - point[channel]
        cost = multiply_add(gap, gap, cost)
    return cost


@kernel(inline=True)
def row_bound(scan: NeighborScan, samples: Singles, row: int, channels: int) -> Lanes:
    """LB_Keogh's term for one sample of each lane."""
    cost = splat(np.float32(0), LANES)
    for channel in range(channels):
        place = row * channels + channel
        gap = excursion(load(samples, channel * LANES, LANES), scan.envelope_low[place], scan.envelope_high[place])
        cost = multiply_add(gap, gap, cost)
    return cost


@kernel(inline=True)
def inner_costs(scan: NeighborScan, body: Singles, rows: int, lasts: Lanes, channels: int) -> tuple[Lanes, Lanes]:
    """LB_Keogh and the unwarped cost, over the rows between each lane's first and its last."""
    keogh = unwarped = splat(np.float32(0), LANES)
    for row in range(1, rows - 1):
        samples, inside = advance(body, row * channels * LANES), lasts > row
        point = advance(scan.query, min(row, scan.length - 1) * channels)
        keogh += select(inside, row_bound(scan, samples, row, channels), 0.0)
        unwarped += select(inside, cell_cost(samples, point, channels), 0.0)
    return keogh, unwarped


@kernel(inline=True)
def unwarped_cost(scan: NeighborScan, body: Singles) -> Lanes:
    """The cost between the first row and the last, for lanes as long as the query. Two sums overlap their additions."""
    first, stop = scan.channels, (scan.length - 1) * scan.channels
    even = odd = splat(np.float32(0), LANES)
    for place in range(first, stop - 1, 2):
        gap = load(body, place * LANES, LANES) - scan.query[place]
        other = load(body, (place + 1) * LANES, LANES) - scan.query[place + 1]
        even, odd = multiply_add(gap, gap, even), multiply_add(other, other, odd)
    if stop > first and (stop - first) % 2:
        even += cell_cost(advance(body, (stop - 1) * LANES), advance(scan.query, stop - 1), 1)
    return even + odd


@kernel(inline=True)
def bound_group(scan: NeighborScan, group: Singles, rows: int, first: int, lockstep: bool) -> None:
    """Raise the lower bounds of the group whose first case is `first`, and estimate each case's cost.

    `lockstep` says that the band is one diagonal. The envelope is then the query, and LB_Keogh the unwarped cost.
    """
    lower_bounds, lengths, channels = (
        load(scan.lower_bounds, first, LANES),
        load(scan.lengths, first, LANES),
        scan.channels,
    )
    wanted = lower_bounds <= scan.threshold
    if not bits(wanted):
        store(scan.estimates, first, splat(np.inf, lower_bounds))
        return
    body = advance(group, channels * LANES)
    if lockstep:
        keogh = unwarped = unwarped_cost(scan, body)
    elif channels == 1:
        keogh, unwarped = inner_costs(scan, body, rows, lengths - 1, 1)
    else:
        keogh, unwarped = inner_costs(scan, body, rows, lengths - 1, channels)
    # Every path holds the first cell and the last. The group's extra first row has each lane's last sample.
    head = select(lengths > 1, cell_cost(body, scan.query, channels), 0.0)
    tail = cell_cost(group, advance(scan.query, (scan.length - 1) * channels), channels)
    relative, absolute = rounding_margins(scan, lengths, load(scan.peaks, first, LANES))
    store(scan.keogh_costs, first, keogh + tail)
    store(scan.lower_bounds, first, maximum(least_distance(head + keogh + tail, relative, absolute), lower_bounds))
    store(scan.estimates, first, select(wanted, head + keogh + tail + unwarped * UNWARPED_SHARE, np.inf))
    if scan.lowers_threshold and scan.count == 1:  # At equal lengths the diagonal is a path: an upper bound.
        upper_bounds = most_distance(head + unwarped + tail, relative, absolute)
        scan.threshold = lowest(
            minimum(select(wanted & (lengths == scan.length), upper_bounds, np.inf), scan.threshold)
        )

"""The filter's driver: LB_Keogh on every training case, then float32 DTW on those left, the most promising first."""

import numpy as np

from ...inputs.arrays import Integers
from ..jit import kernel
from ..lanes import align_stack, bits, first_bit, lane, load, lowest, minimum, select, splat, store
from ..structs import Singles, advance
from .keogh import bound_group, fill_query_envelope
from .pruned_dtw import batch_costs
from .state import (
    LANES,
    InterleavedCases,
    NeighborScan,
    RoundedCases,
    least_distance,
    most_cost,
    most_distance,
    rounding_margins,
)

RANK_RATIO = 1.25  # Estimates within this ratio count as equal, which spares a sort.
PAST_THRESHOLD = 1 + 2.0**-10  # DTW is abandoned only this far past the threshold, so that the case stays ruled out.


@kernel(inline=True)
def enqueue(scan: NeighborScan, first: int, stop: int, least: float) -> tuple[int, float]:
    """Queue the candidates whose estimates are about `least`. Returns how many, and the least estimate that is left."""
    size, others = 0, splat(np.float32(np.inf), LANES)
    for group in range(first, stop, LANES):
        estimates = select(
            load(scan.lower_bounds, group, LANES) <= scan.threshold, load(scan.estimates, group, LANES), np.inf
        )
        chosen = estimates <= least * RANK_RATIO
        estimates = select(chosen, np.inf, estimates)
        store(scan.estimates, group, estimates)
        others = minimum(others, estimates)
        mask = bits(chosen)
        while mask:
            scan.queue[size] = group + first_bit(mask)
            size += 1
            mask &= mask - 1
    return size, lowest(others)


@kernel(inline=True)
def keep_upper_bound(scan: NeighborScan, upper_bound: float) -> None:
    """Insert it among the `count` least. The greatest of those is a safe threshold."""
    place = scan.count - 1
    if upper_bound < scan.upper_bounds[place]:
        while place and scan.upper_bounds[place - 1] > upper_bound:
            scan.upper_bounds[place] = scan.upper_bounds[place - 1]
            place -= 1
        scan.upper_bounds[place] = upper_bound
        if scan.lowers_threshold:
            scan.threshold = min(scan.threshold, scan.upper_bounds[scan.count - 1])


@kernel(inline=False)
def bound_batch(scan: NeighborScan, size: int) -> None:
    """Run DTW on the first `size` cases of the batch, and record their bounds. Spare lanes repeat its first case."""
    align_stack()
    fields = scan.batch_fields
    for k in range(LANES):
        case = scan.batch[k if k < size else 0]
        scan.batch_starts[k] = scan.starts[case]
        fields[k], fields[LANES + k] = scan.lengths[case], scan.peaks[case]
        fields[2 * LANES + k], fields[3 * LANES + k] = min(scan.radii[case], scan.radius), scan.keogh_costs[case]
    lengths, radii, remaining = load(fields, 0, LANES), load(fields, 2 * LANES, LANES), load(fields, 3 * LANES, LANES)
    relative, absolute = rounding_margins(scan, lengths, load(fields, LANES, LANES))
    beyond = scan.threshold * PAST_THRESHOLD
    cost_threshold = most_cost(beyond, relative, absolute)
    if scan.channels == 1:  # A constant 1 compiles to a copy without the loops over channels.
        costs = batch_costs(scan, lengths, radii, remaining, cost_threshold, 1)
    else:
        costs = batch_costs(scan, lengths, radii, remaining, cost_threshold, scan.channels)
    lower_bounds = minimum(least_distance(costs, relative, absolute), beyond)
    upper_bounds = most_distance(costs, relative, absolute)
    for k in range(size):
        scan.lower_bounds[scan.batch[k]] = max(scan.lower_bounds[scan.batch[k]], lane(lower_bounds, k))
        keep_upper_bound(scan, lane(upper_bounds, k))


@kernel(inline=True)
def bound_candidates(scan: NeighborScan, first: int, stop: int) -> None:
    """Run DTW on each case whose lower bound is still within the threshold when its place in the order comes."""
    size, least = 0, -1.0  # The first round queues nothing, and only finds the least estimate.
    while least < np.inf:
        queued, least = enqueue(scan, first, stop, least)
        for place in range(queued):
            scan.batch[size] = scan.queue[place]
            size += scan.lower_bounds[scan.queue[place]] <= scan.threshold
            if size == LANES:
                bound_batch(scan, size)
                size = 0
    if size:
        bound_batch(scan, size)


@kernel
def scan_cases(
    address: int,
    queries: RoundedCases,
    chosen: Integers,
    radii: Integers,
    cases: RoundedCases,
    groups: InterleavedCases,
    span: tuple[int, int, int, int],
    lower_bounds: Singles,
    upper_bounds: Singles,
    thresholds: Singles,
) -> None:
    """For each chosen query, raise its row of `lower_bounds` over a span of the cases.

    `address` is that of a `NeighborScan`. `span` is the first case, the stop, and their least and greatest length.
    If DTW runs, each lower bound ends either within rounding of the distance or above the query's threshold. One that
    is infinite to begin with leaves its case out. `upper_bounds` and `thresholds` are lowered in place.
    """
    scan = NeighborScan(address)
    first, stop, shortest, longest = span
    scan.values, scan.starts = advance(cases.values, 0), advance(cases.starts, 0)
    scan.lengths, scan.peaks = advance(cases.lengths, 0), advance(cases.peaks, 0)
    for row in range(len(chosen)):
        query = chosen[row]
        scan.query, scan.length = advance(queries.values, queries.starts[query]), int(queries.lengths[query])
        scan.peak, scan.radius, scan.threshold = queries.peaks[query], radii[query], thresholds[row]
        scan.lower_bounds = advance(lower_bounds, row * lower_bounds.shape[1])
        scan.upper_bounds = advance(upper_bounds, row * scan.count)
        fill_query_envelope(scan, shortest, longest)
        lockstep = scan.radius == 0 and shortest == scan.length and longest == scan.length
        for group in range(first // LANES, stop // LANES):
            rows = (groups.starts[group + 1] - groups.starts[group]) // (scan.channels * LANES) - 1
            bound_group(scan, advance(groups.values, groups.starts[group]), rows, group * LANES, lockstep)
        if scan.runs_dtw:
            bound_candidates(scan, first, stop)
        thresholds[row] = scan.threshold

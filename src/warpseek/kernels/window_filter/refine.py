"""The second half of the filter: take each query's pooled groups through dearer bounds, up to DTW itself.

A group is split into runs, each run is bounded by LB_Keogh and LB_Improved, and those left queue for a batch of DTW.
Windows that DTW leaves are split into narrower runs for the next level, and last into single windows.

When the best k are wanted, seeds go first: a few promising windows, whose distances lower the threshold for the rest.
"""

import numpy as np

from ...inputs.arrays import Doubles
from ..jit import kernel
from ..lanes import align_stack, bit_length, bits, count_bits, first_bit, has_bit, load, lowest, select, splat
from ..strips import STRIP
from ..structs import Singles, advance
from .payoff import is_worth_trying, record_payoff
from .pruned_dtw import pruned_dtw
from .runs import describe_run, improved_cost, keogh_cost, keogh_cycles, take_envelope
from .state import (
    AT,
    DTW,
    GROUP,
    GROUP_COLUMNS,
    LB_IMPROVED,
    LB_KEOGH,
    LB_MEANS,
    LIVE,
    NEXT,
    REACH,
    START,
    Level,
    Query,
    Work,
)
from .survivors import add_solved_window, count_windows
from .threshold import lower_threshold


@kernel(inline=True)
def values_of(work: Work, group: int) -> Singles:
    return advance(work.pool.values, group * (1 + 2 * work.channels) * GROUP)


@kernel(inline=True)
def push(work: Work, group: int, mask: int, depth: int) -> None:
    if mask:
        entry = advance(work.pending.stack, 3 * work.pending.count)
        entry[0], entry[1], entry[2] = group, mask, depth
        work.pending.count += 1


@kernel(inline=True)
def push_seed(work: Work, query: Query) -> None:
    """Take the window with the least lower bound out of the next few groups, and send it straight to the last level."""
    best, best_bound, best_lane = -1, query.cost_threshold, 0
    for _ in range(query.groups_a_seed):
        group = query.next_seed
        if group < 0:
            break
        bounds = load(values_of(work, group), 0, GROUP)
        bounds = select(has_bit(work.pool.groups[group * GROUP_COLUMNS + LIVE], bounds), bounds, np.inf)
        bound = lowest(bounds)
        if bound < best_bound:
            best, best_bound, best_lane = group, bound, first_bit(bits(bounds == bound))
        query.next_seed = work.pool.groups[group * GROUP_COLUMNS + NEXT]
    if best >= 0:
        work.pool.groups[best * GROUP_COLUMNS + LIVE] ^= 1 << best_lane
        push(work, best, 1 << best_lane, query.level_count - 1)


@kernel(inline=True)
def admit_group(work: Work, query: Query) -> None:
    """Take the next group from the pool, less the windows that a threshold lowered since then discards."""
    index = query.first_group
    group, values = advance(work.pool.groups, index * GROUP_COLUMNS), values_of(work, index)
    query.admitted, query.first_group = index, group[NEXT]
    bounds = load(values, 0, GROUP)
    cost_threshold = splat(query.cost_threshold, bounds)
    mask = group[LIVE] & bits(bounds <= cost_threshold)
    count_windows(work, query, LB_MEANS, count_bits(group[LIVE] ^ mask))
    push(work, index, mask, 0)


@kernel(inline=True)
def bound_run(work: Work, query: Query) -> None:
    """Take a run from the pending windows, and queue it for DTW unless LB_Keogh or LB_Improved discards it."""
    work.pending.count -= 1
    entry = advance(work.pending.stack, 3 * work.pending.count)
    index, windows, depth = entry[0], entry[1], entry[2]
    level, first = Level(query.levels[depth]), first_bit(windows)
    mask = windows & (((1 << level.width) - 1) << first)
    push(work, index, windows ^ mask, depth)
    is_pointless = count_bits(mask) == 1 or query.cost_threshold == np.inf
    skips_level = level.width > 1 and (is_pointless or not is_worth_trying(level, 1))
    if skips_level or not describe_run(work, level, values_of(work, index), mask, first):
        push(work, index, mask, depth + 1)
        return
    group = advance(work.pool.groups, index * GROUP_COLUMNS)
    at, last = group[AT] + first, bit_length(mask) - 1 - first
    cost, cycles = keogh_cost(work, query, level, at), keogh_cycles(work, query)
    work.spent += cycles
    if cost > query.cost_threshold:
        count_windows(work, query, LB_KEOGH, count_bits(mask))
        return
    enveloped = work.envelope.first <= at and at + last + query.length <= work.envelope.stop
    # Only the group that is being admitted is worth a new envelope, which will serve those after it too.
    if (enveloped or index == query.admitted) and query.radius and is_worth_trying(level.improved, 1):
        cycles *= 2
        if not enveloped:
            cycles += take_envelope(work, query, group[AT], group[REACH])
        discarded = improved_cost(work, query, level, at, last, cost) > query.cost_threshold
        work.spent += cycles
        record_payoff(level.improved, 1, cycles, discarded * level.unit_cycles)
        if discarded:
            count_windows(work, query, LB_IMPROVED, count_bits(mask))
            return
    slot = level.queued
    level.groups[slot], level.masks[slot], level.places[slot], level.bounds[slot] = index, mask, at, cost
    level.queued += 1


@kernel(inline=True)
def solve_batch(work: Work, query: Query, depth: int, many_channels: int | None) -> None:
    """Empty a level's queue through DTW. Windows within the threshold go to the next level or the judge."""
    level = Level(query.levels[depth])
    count = level.queued
    if level.width > 1 and count < GROUP:
        windows = 0
        for slot in range(count):
            windows += count_bits(level.masks[slot])
        if windows <= 2 * GROUP:  # So few are as quickly done one by one.
            for slot in range(count):
                push(work, level.groups[slot], level.masks[slot], query.level_count - 1)
            level.queued = 0
            return
    for slot in range(count, GROUP):  # Idle lanes read real samples, and begin past any threshold.
        level.places[slot], level.bounds[slot] = level.places[0], np.inf
    spent, discarded = work.spent, 0
    if not pruned_dtw(work, query, level, many_channels):
        return  # The queues are as they were, so the next call comes back to this batch.
    level.queued = lanes_alive = 0
    for window in range(level.width):
        lanes_alive |= bits(load(work.dtw.ends, (STRIP + window) * GROUP, GROUP) <= query.cost_threshold)
    for slot in range(count):
        index, mask, live = level.groups[slot], level.masks[slot], 0
        first = first_bit(mask)
        for window in range(bit_length(mask) - first if lanes_alive >> slot & 1 else 0):
            if work.dtw.ends[(STRIP + window) * GROUP + slot] <= query.cost_threshold:
                live |= mask & (1 << (first + window))
        discarded += count_bits(mask ^ live)
        if level.width > 1:
            push(work, index, live, depth + 1)
        elif live:
            start = work.pool.groups[index * GROUP_COLUMNS + START] + first
            add_solved_window(work, query, start, work.dtw.ends[STRIP * GROUP + slot])
    count_windows(work, query, DTW, discarded)
    finer = Level(query.levels[min(depth + 1, query.level_count - 1)])
    cycles = (work.spent - spent) * count / GROUP + count * keogh_cycles(work, query)
    record_payoff(level, count, cycles, discarded * finer.unit_cycles / finer.width)


@kernel(inline=True)
def refine_query(work: Work, query: Query, many_channels: int | None) -> bool:
    """Returns False if time ran out. Queues fill before they are solved, and seeds finish before any group enters."""
    work.envelope.stop = 0
    if work.seeds_only:
        query.first_group = -1
    if not (query.k and work.is_dtw):
        query.next_seed = -1
    while work.spent < work.cycles_a_call:
        full, waiting = -1, -1
        for depth in range(query.level_count):
            queued = Level(query.levels[depth]).queued
            if queued == GROUP:
                full = depth
            if queued and waiting < 0:
                waiting = depth
        if full < 0:
            if work.pending.count:
                bound_run(work, query)
                continue
            if query.next_seed >= 0:
                push_seed(work, query)
                query.admitted = -1
                continue
            if query.first_group >= 0 and (waiting < 0 or query.admitted >= 0):
                admit_group(work, query)
                continue
            if waiting < 0:
                return True
        solve_batch(work, query, full if full >= 0 else waiting, many_channels)
    return False


@kernel
def refine(address: int, thresholds: Doubles, many_channels: int | None) -> bool:
    """Go on with the pool for a short while, lowering `thresholds` where that is safe. Returns whether it is empty.

    `many_channels` is the count of channels, or None for one, which then gets a faster kernel of its own.
    """
    align_stack()
    work = Work(address)
    work.spent = 0
    for q in range(work.pending.query, work.query_count):
        query, work.pending.query = Query(work.queries[q]), q
        lower_threshold(query, thresholds[q])
        finished = refine_query(work, query, many_channels)
        if query.threshold < thresholds[q]:
            thresholds[q] = query.threshold
        if not finished:
            return False
    return True

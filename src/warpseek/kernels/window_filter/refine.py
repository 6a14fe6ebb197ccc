"""The second half of the cascade: take one query's pooled groups through dearer bounds, up to DTW itself."""

import numpy as np

from ...inputs.arrays import Doubles
from ..jit import kernel
from ..lanes import align_stack, bit_length, bits, count_bits, first_bit, has_bit, load, lowest, select, splat
from ..strips import STRIP
from ..structs import Singles, advance
from .gates import is_open, settle
from .pruned_dtw import warp
from .runs import envelop, improved_cost, keogh_cost, keogh_cycles, shape_run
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
    Gate,
    Level,
    Query,
    Work,
)
from .threshold import lower_limit, report_cost, tally


@kernel(inline=True)
def values_of(work: Work, group: int) -> Singles:
    return advance(work.group_values, group * (1 + 2 * work.channels) * GROUP)


@kernel(inline=True)
def push(work: Work, group: int, mask: int, depth: int) -> None:
    if mask:
        entry = advance(work.pending, 3 * work.pending_count)
        entry[0], entry[1], entry[2] = group, mask, depth
        work.pending_count += 1


@kernel(inline=True)
def send_scout(work: Work, query: Query) -> None:
    """Send the most promising window of the next few groups ahead, so that the rest meet a tight threshold."""
    best, best_floor, best_lane = -1, query.cutoff, 0
    for _ in range(query.scout_groups):
        group = query.next_scout
        if group < 0:
            break
        floors = load(values_of(work, group), 0, GROUP)
        floors = select(has_bit(work.groups[group * GROUP_COLUMNS + LIVE], floors), floors, np.inf)
        floor = lowest(floors)
        if floor < best_floor:
            best, best_floor, best_lane = group, floor, first_bit(bits(floors == floor))
        query.next_scout = work.groups[group * GROUP_COLUMNS + NEXT]
    if best >= 0:
        work.groups[best * GROUP_COLUMNS + LIVE] ^= 1 << best_lane
        push(work, best, 1 << best_lane, query.level_count - 1)


@kernel(inline=True)
def admit_group(work: Work, query: Query) -> None:
    """Check the next group against the threshold as it now stands."""
    index = query.first_group
    group, values = advance(work.groups, index * GROUP_COLUMNS), values_of(work, index)
    query.admitted, query.first_group = index, group[NEXT]
    floors = load(values, 0, GROUP)
    cutoff = splat(query.cutoff, floors)
    mask = group[LIVE] & bits(floors <= cutoff)
    tally(work, query, LB_MEANS, count_bits(group[LIVE] ^ mask))
    push(work, index, mask, 0)


@kernel(inline=True)
def bound_run(work: Work, query: Query) -> None:
    """Take a run from the pending windows, and queue it for DTW unless a bound along time discards it."""
    work.pending_count -= 1
    entry = advance(work.pending, 3 * work.pending_count)
    index, windows, depth = entry[0], entry[1], entry[2]
    level, first = Level(query.levels[depth]), first_bit(windows)
    mask = windows & (((1 << level.width) - 1) << first)
    push(work, index, windows ^ mask, depth)
    worthless = level.width > 1 and (count_bits(mask) == 1 or query.cutoff == np.inf or not is_open(level, 1))
    if worthless or not shape_run(work, level, values_of(work, index), mask, first):
        push(work, index, mask, depth + 1)
        return
    group = advance(work.groups, index * GROUP_COLUMNS)
    at, last = group[AT] + first, bit_length(mask) - 1 - first
    cost, cycles = keogh_cost(work, query, level, at), keogh_cycles(work, query)
    work.spent += cycles
    if cost > query.cutoff:
        tally(work, query, LB_KEOGH, count_bits(mask))
        return
    enveloped = work.enveloped_from <= at and at + last + query.length <= work.enveloped_to
    # Only the group that is being admitted is worth a new envelope, which will serve those after it too.
    if (enveloped or index == query.admitted) and query.radius and is_open(Gate(level.improved), 1):
        cycles *= 2
        if not enveloped:
            cycles += envelop(work, query, group[AT], group[REACH])
        discarded = improved_cost(work, query, level, at, last, cost) > query.cutoff
        work.spent += cycles
        settle(Gate(level.improved), 1, cycles, discarded * level.unit_cycles)
        if discarded:
            tally(work, query, LB_IMPROVED, count_bits(mask))
            return
    slot = level.queued
    level.groups[slot], level.masks[slot], level.places[slot], level.floors[slot] = index, mask, at, cost
    level.queued += 1


@kernel(inline=True)
def run_batch(work: Work, query: Query, depth: int, several: int | None) -> None:
    """Empty a level's queue through DTW. Windows that stay within the cutoff go to the next level or the judge."""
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
    for slot in range(count, GROUP):  # Idle lanes read real samples, and are dead from the start.
        level.places[slot], level.floors[slot] = level.places[0], np.inf
    spent, settled = work.spent, 0
    if not warp(work, query, level, several):
        return  # The queues are as they were, so the next call comes back to this batch.
    level.queued = lanes_alive = 0
    for window in range(level.width):
        lanes_alive |= bits(load(work.ends, (STRIP + window) * GROUP, GROUP) <= query.cutoff)
    for slot in range(count):
        index, mask, live = level.groups[slot], level.masks[slot], 0
        first = first_bit(mask)
        for window in range(bit_length(mask) - first if lanes_alive >> slot & 1 else 0):
            if work.ends[(STRIP + window) * GROUP + slot] <= query.cutoff:
                live |= mask & (1 << (first + window))
        settled += count_bits(mask ^ live)
        if level.width > 1:
            push(work, index, live, depth + 1)
        elif live:
            start = work.groups[index * GROUP_COLUMNS + START] + first
            report_cost(work, query, start, work.ends[STRIP * GROUP + slot])
    tally(work, query, DTW, settled)
    finer = Level(query.levels[min(depth + 1, query.level_count - 1)])
    cycles = (work.spent - spent) * count / GROUP + count * keogh_cycles(work, query)
    settle(level, count, cycles, settled * finer.unit_cycles / finer.width)


@kernel(inline=True)
def refine_query(work: Work, query: Query, several: int | None) -> bool:
    work.enveloped_to = 0
    if work.probing:
        query.first_group = -1
    if not (query.witness_count and work.is_dtw):
        query.next_scout = -1
    while work.spent < work.cycles_a_call:
        full, waiting = -1, -1
        for depth in range(query.level_count):
            queued = Level(query.levels[depth]).queued
            if queued == GROUP:
                full = depth
            if queued and waiting < 0:
                waiting = depth
        if full < 0:
            if work.pending_count:
                bound_run(work, query)
                continue
            if query.next_scout >= 0:
                send_scout(work, query)
                query.admitted = -1
                continue
            if query.first_group >= 0 and (waiting < 0 or query.admitted >= 0):
                admit_group(work, query)
                continue
            if waiting < 0:
                return True
        run_batch(work, query, full if full >= 0 else waiting, several)
    return False


@kernel
def refine(address: int, limits: Doubles, several: int | None) -> bool:
    """Go on with the pool for a short while, lowering `limits` where that is safe. Returns whether it is empty.

    `several` is the count of channels, or None for one, which then compiles to a kernel of its own.
    """
    align_stack()
    work = Work(address)
    work.spent = 0
    for q in range(work.refining, work.query_count):
        query, work.refining = Query(work.queries[q]), q
        lower_limit(query, limits[q])
        finished = refine_query(work, query, several)
        if query.limit < limits[q]:
            limits[q] = query.limit
        if not finished:
            return False
    return True

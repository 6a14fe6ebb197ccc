"""The first half of the cascade: walk the block in tiles, and pool the groups that cheap bounds leave alive."""

import numpy as np

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..lanes import align_stack, load, splat, store
from ..structs import advance
from .irregular import pass_irregular, skip_breaks
from .segments import thin_groups
from .state import ALL_LANES, AT, GROUP, GROUP_COLUMNS, LIVE, NEXT, REACH, START, Query, Work
from .threshold import lower_limit, report
from .tiles import load_tile, measure_windows

SMALLEST_TILE = 4 * GROUP
MORE, REFINE = 1, 2


@kernel(inline=True)
def pool_group(work: Work, query: Query, i: int, mask: int, reach: int) -> None:
    """Keep what later stages need of the group at window i of the tile."""
    index = work.pooled
    work.pooled += 1
    group = advance(work.groups, index * GROUP_COLUMNS)
    group[AT], group[START], group[LIVE] = work.tile_at + i, work.tile_start + i, mask
    group[NEXT], group[REACH] = -1, reach
    values = advance(work.group_values, index * (1 + 2 * work.channels) * GROUP)
    floors = load(work.floors, i, GROUP)
    store(values, 0, floors if query.segment_stages else splat(0.0, floors))
    for channel in range(work.channels):
        store(values, (1 + 2 * channel) * GROUP, load(work.scales, channel * work.tile_stride + i, GROUP))
        store(values, (2 + 2 * channel) * GROUP, load(work.shifts, channel * work.tile_stride + i, GROUP))
    if query.first_group < 0:
        query.first_group = query.next_scout = index
    else:
        work.groups[query.last_group * GROUP_COLUMNS + NEXT] = index
    query.last_group = index


@kernel(inline=True)
def sift_tile(work: Work, query: Query, stop: int) -> None:
    """Take the query's cursor through the tile's regular windows, and no further than `stop`."""
    first = query.cursor - work.tile_start
    room = (work.pool_size - work.pooled) * GROUP
    wanted = min(stop - work.tile_start, work.tile_size - query.length + 1, first + room)
    if wanted <= first:
        return
    end = wanted
    for channel in range(work.channels):
        end = measure_windows(work, query, channel, first, end)
    query.cursor, query.stuck = work.tile_start + end, end < wanted
    if end == first:
        return
    if query.limit == np.inf and not query.witness_count:  # Nothing can be discarded.
        report(work, query, work.tile_start + first, end - first, 0, 0.0)
        return
    count, live = (end - first + GROUP - 1) // GROUP, work.live
    for g in range(count):
        live[g] = (first + g * GROUP) << GROUP | ALL_LANES
    live[count - 1] -= ALL_LANES - (ALL_LANES >> (count * GROUP - (end - first)))
    count = thin_groups(work, query, count, end - first)
    for g in range(count):
        pool_group(work, query, live[g] >> GROUP, live[g] & ALL_LANES, work.tile_at + end + query.length - 1)


@kernel(inline=True)
def hindmost(work: Work, breaks: Integers) -> int:
    """The address of the unfinished query that is furthest behind, the longest on a tie; 0 if there is none."""
    address, cursor, length = 0, work.size, 0
    for q in range(work.query_count):
        query = Query(work.queries[q])
        skip_breaks(work, query, breaks)
        if query.cursor < query.stop and (query.cursor < cursor or (query.cursor == cursor and query.length > length)):
            address, cursor, length = work.queries[q], query.cursor, query.length
    return address


@kernel(inline=True)
def take_step(work: Work, leader: Query, breaks: Integers) -> None:
    """Load a tile at the leader's cursor, and let every query use it."""
    start, was_stuck, pooled = leader.cursor, leader.stuck, work.pooled
    if was_stuck and pass_irregular(work, leader, skip_breaks(work, leader, breaks)):
        return
    load_tile(work, start, min(work.tile_wanted, leader.stop - start) + leader.length - 1)
    for q in range(work.query_count):
        query = Query(work.queries[q])
        if not work.crowded:
            sift_tile(work, query, skip_breaks(work, query, breaks))
    if was_stuck and leader.cursor == start and work.pooled == pooled and not work.crowded:
        report(work, leader, start, 1, 0, 0.0)  # Even its own tile cannot hold this window.
        leader.cursor += 1
    # Tiles shrink where they are often cut short, so that little of the work on them is lost.
    work.tile_wanted = min(work.tile_windows, max(2 * (leader.cursor - start), work.tile_wanted // 2) + SMALLEST_TILE)
    if work.pooled > pooled:
        work.tile_at += (work.tile_size + GROUP - 1) // GROUP * GROUP


@kernel(inline=True)
def has_room(work: Work) -> bool:
    in_arena = work.tile_at + work.tile_stride <= work.arena_stride
    return (
        in_arena
        and work.pooled < work.pool_quota
        and not work.crowded
        and work.spent < (work.patience if work.pooled else work.cycles_a_call)
    )


@kernel
def sift(
    address: int, samples: int, kind: int, size: int, offset: int, breaks: Integers, limits: Doubles, count: int
) -> int:
    """Go on through the block until there is enough to refine or to judge, and return what is to be done next.

    A positive `count` begins a new block, with that many windows. The last call's pool must have been refined.
    """
    align_stack()
    work = Work(address)
    work.samples, work.kind, work.size, work.offset = samples, kind, size, offset
    work.spent = work.pooled = work.tile_at = work.refining = 0
    for q in range(work.query_count):
        query = Query(work.queries[q])
        lower_limit(query, limits[q])
        if count > 0:
            query.cursor, query.stop, query.next_break = 0, max(0, min(count, size - query.length + 1)), 0
    leader = hindmost(work, breaks)
    while leader and has_room(work):
        take_step(work, Query(leader), breaks)
        leader = hindmost(work, breaks)
    if work.pooled:  # Only refining tightens the threshold, which improves fastest at first.
        work.pool_quota = min(2 * work.pool_quota, work.pool_size // 2)
        work.patience = min(work.patience * 3 // 2, work.cycles_a_call)
    return MORE * (leader != 0) + REFINE * (work.pooled > 0)

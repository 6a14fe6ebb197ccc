"""The pool: groups that the cheap bounds left, kept over several tiles so that DTW has enough to fill its lanes."""

import numpy as np

from ...inputs.arrays import Integers
from ..jit import kernel
from ..lanes import bits, count_bits, load, splat, store
from ..structs import Singles, advance
from .state import ALL_LANES, AT, GROUP, GROUP_COLUMNS, LB_MEANS, LIVE, NEXT, REACH, SOLVED, START, Query, Work
from .survivors import count_windows


@kernel(inline=True)
def group_at(work: Work, index: int) -> Integers:
    return advance(work.pool.groups, index * GROUP_COLUMNS)


@kernel(inline=True)
def values_of(work: Work, index: int) -> Singles:
    """A group's lower bounds, followed by each channel's scales and shifts."""
    return advance(work.pool.values, index * (1 + 2 * work.channels) * GROUP)


@kernel(inline=True)
def pool_groups(work: Work, query: Query, count: int, reach: int) -> None:
    """Keep what later stages need of the tile's `count` live groups, whose samples end at `reach`."""
    tile, first = work.tile, work.pool.count
    for index in range(first, first + count):
        i, mask = tile.live[index - first] >> GROUP, tile.live[index - first] & ALL_LANES
        group, values, bounds = group_at(work, index), values_of(work, index), load(tile.bounds, i, GROUP)
        group[AT], group[START], group[REACH] = tile.at + i, tile.start + i, reach
        group[LIVE], group[SOLVED], group[NEXT] = mask, 0, index + 1
        store(values, 0, bounds if query.segment_stages else splat(0.0, bounds))
        for channel in range(work.channels):
            store(values, (1 + 2 * channel) * GROUP, load(tile.scales, channel * tile.stride + i, GROUP))
            store(values, (2 + 2 * channel) * GROUP, load(tile.shifts, channel * tile.stride + i, GROUP))
    if query.first_group < 0:
        query.first_group = first
    else:
        group_at(work, query.last_group)[NEXT] = first
    query.last_group, work.pool.count = first + count - 1, first + count
    group_at(work, query.last_group)[NEXT] = -1


@kernel(inline=True)
def list_groups(work: Work, query: Query) -> None:
    """Move the query's groups from their linked list to the agenda."""
    index, count = query.first_group, 0
    while index >= 0:
        work.agenda.groups[count] = index
        index, count = group_at(work, index)[NEXT], count + 1
    query.first_group, work.agenda.count = -1, count


@kernel(inline=True)
def drop_dead_groups(work: Work) -> None:
    """Shorten the agenda to the groups that still have a live window, or a solved one that may exclude others."""
    groups, kept = work.agenda.groups, 0
    for place in range(work.agenda.count):
        groups[kept] = index = groups[place]
        kept += group_at(work, index)[LIVE] | group_at(work, index)[SOLVED] != 0
    work.agenda.count = kept


@kernel(inline=True)
def lanes_within(work: Work, index: int, cost: float) -> int:
    """The windows of a group whose lower bounds are at most this cost."""
    return bits(load(values_of(work, index), 0, GROUP) <= np.float32(cost))


@kernel(inline=True)
def live_windows(work: Work, query: Query, index: int) -> int:
    """A group's live windows, less those that a threshold lowered since it was pooled discards."""
    live = group_at(work, index)[LIVE]
    kept = live & lanes_within(work, index, query.cost_threshold)
    count_windows(work, query, LB_MEANS, count_bits(live ^ kept))
    return kept

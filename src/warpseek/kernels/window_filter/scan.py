"""The first half of the filter: walk the block in tiles, and pool the groups that cheap bounds cannot discard."""

import numpy as np

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..lanes import align_stack
from .irregular import pass_irregular, pass_skipped
from .pool import pool_groups
from .segments import thin_groups
from .state import ALL_LANES, GROUP, Query, Work
from .survivors import add_unbounded
from .threshold import lower_threshold
from .tiles import load_tile, measure_windows

SMALLEST_TILE = 4 * GROUP
NewBlock = tuple[int, int, int, int, int]
"""How many of a block's windows to scan, and then its `address`, `kind`, `size` and `offset`, as `Block` has them."""


@kernel(inline=True)
def scan_tile(work: Work, query: Query, stop: int) -> None:
    """Bound the query's windows from its cursor, until `stop`, the tile's end, an irregular window or a full pool."""
    first = query.cursor - work.tile.start
    room = (work.pool.capacity - work.pool.count) * GROUP
    wanted = min(stop - work.tile.start, work.tile.size - query.length + 1, first + room)
    if wanted <= first:
        return
    end = wanted
    for channel in range(work.channels):
        end = measure_windows(work, query, channel, first, end)
    query.cursor, query.at_irregular = work.tile.start + end, end < wanted
    if end == first:
        return
    if query.threshold == np.inf and not query.k:  # Nothing can be discarded.
        add_unbounded(work, query, work.tile.start + first, end - first, 0)
        return
    count, live = (end - first + GROUP - 1) // GROUP, work.tile.live
    for g in range(count):
        live[g] = (first + g * GROUP) << GROUP | ALL_LANES
    live[count - 1] -= ALL_LANES - (ALL_LANES >> (count * GROUP - (end - first)))
    count = thin_groups(work, query, count, end - first)
    if count:
        pool_groups(work, query, count, work.tile.at + end + query.length - 1)


@kernel(inline=True)
def furthest_behind(work: Work, skips: Integers) -> int:
    """The address of the unfinished query that is furthest behind, the longest on a tie; 0 if there is none."""
    address, cursor, length = 0, work.block.size, 0
    for q in range(work.query_count):
        query = Query(work.queries[q])
        pass_skipped(work, query, skips)
        if query.cursor < query.stop and (query.cursor < cursor or (query.cursor == cursor and query.length > length)):
            address, cursor, length = work.queries[q], query.cursor, query.length
    return address


@kernel(inline=True)
def take_step(work: Work, lagging: Query, skips: Integers) -> None:
    """Load a tile at the cursor of the query that is furthest behind, and let every query use it."""
    start, at_irregular, pooled = lagging.cursor, lagging.at_irregular, work.pool.count
    if at_irregular and pass_irregular(work, lagging, pass_skipped(work, lagging, skips)):
        return
    load_tile(work, start, min(work.tile.next_windows, lagging.stop - start) + lagging.length - 1, lagging.length - 1)
    for q in range(work.query_count):
        query = Query(work.queries[q])
        while not work.survivors.is_full:  # Once for each span between skipped starts.
            stop = pass_skipped(work, query, skips)
            scan_tile(work, query, stop)
            if query.cursor < stop or stop == query.stop:
                break
    if at_irregular and lagging.cursor == start and work.pool.count == pooled and not work.survivors.is_full:
        add_unbounded(work, lagging, start, 1, 0)  # Even its own tile cannot hold this window.
        lagging.cursor += 1
    # Tiles shrink where they are often cut short, so that little of the work on them is lost.
    wanted = max(2 * (lagging.cursor - start), work.tile.next_windows // 2) + SMALLEST_TILE
    work.tile.next_windows = min(work.tile.most_windows, wanted)
    if work.pool.count > pooled:
        work.tile.at += (work.tile.size + GROUP - 1) // GROUP * GROUP


@kernel(inline=True)
def has_room(work: Work) -> bool:
    tile_fits = work.tile.at + work.tile.stride <= work.pool.stride
    return (
        tile_fits
        and work.pool.count < work.pool.quota
        and not work.survivors.is_full
        and work.spent < (work.pool.patience if work.pool.count else work.cycles_a_call)
    )


@kernel(inline=True)
def begin_block(work: Work, skips: Integers, block: NewBlock) -> None:
    row, (windows, address, kind, size, offset) = 0, block
    work.block.address, work.block.kind, work.block.size, work.block.offset = address, kind, size, offset
    for q in range(work.query_count):
        query = Query(work.queries[q])
        query.cursor, query.stop = 0, max(0, min(windows, work.block.size - query.length + 1))
        while row < len(skips) and skips[row, 0] < q:
            row += 1
        query.next_skip = row
        if not query.k:  # The threshold is then the caller's alone, and a new block's may be higher.
            query.threshold = np.inf


@kernel(inline=False)
def scan_tiles(work: Work, skips: Integers, thresholds: Doubles) -> bool:
    """Go on through the block until there is enough to refine or to judge. Returns whether it has more windows."""
    align_stack()
    work.spent = work.tile.at = work.agenda.query = 0
    for q in range(work.query_count):
        query = Query(work.queries[q])
        query.pooled_from = query.cursor
        lower_threshold(query, thresholds[q])
    lagging = furthest_behind(work, skips)
    while lagging and has_room(work):
        take_step(work, Query(lagging), skips)
        lagging = furthest_behind(work, skips)
    if work.pool.count:  # Only refining lowers the threshold, so refine often at first, when it falls fastest.
        work.pool.quota = min(2 * work.pool.quota, work.pool.capacity // 2)
        work.pool.patience = min(work.pool.patience * 3 // 2, work.cycles_a_call)
    return lagging != 0

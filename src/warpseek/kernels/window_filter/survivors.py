"""The list of windows that no bound could discard, and the counts of those that one did."""

import math

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..structs import advance
from .state import COUNT, DTW, FIRST, IDENTICAL, OWNER, STAGE_COUNT, SURVIVOR_COLUMNS, Query, Work
from .threshold import add_upper_bound, upper_distance

MOST_ENTRIES, MOST_WINDOWS = 16384, 65536


@kernel(inline=True)
def count_windows(work: Work, query: Query, stage: int, windows: int) -> None:
    if not work.seeds_only:
        work.counts[query.index * STAGE_COUNT + stage] += windows


@kernel(inline=False)
def add_survivors(work: Work, query: Query, start: int, count: int, identical: int, bound: float) -> None:
    """List `count` consecutive windows, none nearer than `bound`, for the judge."""
    if work.seeds_only:
        return
    survivors = work.survivors
    survivors.windows += count
    survivors.is_full = survivors.count >= MOST_ENTRIES or survivors.windows >= MOST_WINDOWS
    if survivors.count and count > 1 and not identical:  # With no threshold, tile after tile extends one entry.
        last = advance(survivors.entries, (survivors.count - 1) * SURVIVOR_COLUMNS)
        follows = last[OWNER] == query.index and last[FIRST] + last[COUNT] == start
        if follows and last[COUNT] > 1 and not last[IDENTICAL]:
            last[COUNT] += count
            return
    entry = advance(survivors.entries, survivors.count * SURVIVOR_COLUMNS)
    entry[OWNER], entry[FIRST], entry[COUNT], entry[IDENTICAL] = query.index, start, count, identical
    survivors.bounds[survivors.count] = bound
    survivors.count += 1


@kernel(inline=True)
def add_unbounded(work: Work, query: Query, start: int, count: int, identical: int) -> None:
    """List windows that go to the judge without any bound, and so without passing through the pool."""
    add_survivors(work, query, start, count, identical, 0.0)
    query.pooled_from = start + count


@kernel(inline=True)
def add_solved_window(work: Work, query: Query, start: int, cost: float) -> None:
    """List a window whose float32 DTW is known. Give or take the margin, that bounds its distance from both sides."""
    root = math.sqrt(cost)
    add_survivors(work, query, start, 1, 0, (root / query.margin_factor - query.margin) / query.distance_gain)
    if work.is_dtw:
        add_upper_bound(query, work.block.offset + start, upper_distance(query, cost))


@kernel
def take_survivors(address: int, index: int, threshold: float, entries: Integers, bounds: Doubles) -> tuple[int, int]:
    """Copy out one query's entries that are still within the threshold. Returns their count and that of their windows.

    Call it for each query in order: the call for the last empties the list.
    """
    work, count, windows = Work(address), 0, 0
    survivors = work.survivors
    for row in range(survivors.count):
        entry = advance(survivors.entries, row * SURVIVOR_COLUMNS)
        if entry[OWNER] == index and survivors.bounds[row] > threshold:
            work.counts[index * STAGE_COUNT + DTW] += entry[COUNT]
        elif entry[OWNER] == index:
            for column in range(SURVIVOR_COLUMNS):
                entries[count, column] = entry[column]
            bounds[count] = survivors.bounds[row]
            count, windows = count + 1, windows + entry[COUNT]
    if index == work.query_count - 1:
        survivors.count = survivors.windows = survivors.is_full = 0
    return count, windows

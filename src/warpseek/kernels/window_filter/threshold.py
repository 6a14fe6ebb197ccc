"""The threshold, its margin for rounding, and the list of windows that pass it."""

import math

import numpy as np

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..structs import advance
from .state import ALIKE, COUNT, DTW, FIRST, FOUND_COLUMNS, OWNER, STAGE_COUNT, Query, Work

LARGEST_CUTOFF = 1e30
FOUND_ENTRIES, FOUND_WINDOWS = 16384, 65536


@kernel(inline=True)
def lower_limit(query: Query, limit: float) -> None:
    if limit <= query.limit:
        reach = (limit * query.gain + query.slack) * query.stretch
        query.limit = limit
        query.cutoff = reach * reach if reach * reach < LARGEST_CUTOFF else np.inf


@kernel(inline=False)
def add_witness(query: Query, start: int, distance: float) -> None:
    """Note that the window at `start` is within `distance`.

    The k-th best window so far is no safe threshold, since one better match can exclude two. The worst of k windows
    that are too far apart for one match to exclude two of them is safe.
    """
    if not distance < query.limit or query.witness_count == 0:
        return
    starts, distances = query.witness_starts, query.witness_distances
    worst, neighbour = 0, -1
    for i in range(query.witness_count):
        if distances[i] > distances[worst]:
            worst = i
        if distances[i] < np.inf and -query.spacing < starts[i] - start < query.spacing:
            if neighbour >= 0:
                return
            neighbour = i
    replaced = worst if neighbour < 0 else neighbour
    if distance < distances[replaced]:
        starts[replaced], distances[replaced] = start, distance
        for i in range(query.witness_count):
            if distances[i] > distance:
                distance = distances[i]
        lower_limit(query, distance)


@kernel(inline=False)
def report(work: Work, query: Query, start: int, count: int, alike: int, floor: float) -> None:
    """Send `count` consecutive windows, none nearer than `floor`, to the judge."""
    if work.probing:
        return
    work.found_windows += count
    work.crowded = work.found_count >= FOUND_ENTRIES or work.found_windows >= FOUND_WINDOWS
    if work.found_count and count > 1 and not alike:  # A profile is one long stretch, not one for each tile.
        last = advance(work.found, (work.found_count - 1) * FOUND_COLUMNS)
        if last[OWNER] == query.index and last[FIRST] + last[COUNT] == start and last[COUNT] > 1 and not last[ALIKE]:
            last[COUNT] += count
            return
    entry = advance(work.found, work.found_count * FOUND_COLUMNS)
    entry[OWNER], entry[FIRST], entry[COUNT], entry[ALIKE] = query.index, start, count, alike
    work.found_floors[work.found_count] = floor
    work.found_count += 1


@kernel(inline=True)
def tally(work: Work, query: Query, stage: int, windows: int) -> None:
    if not work.probing:
        work.counts[query.index * STAGE_COUNT + stage] += windows


@kernel(inline=True)
def report_cost(work: Work, query: Query, start: int, cost: float) -> None:
    """Report a window whose DTW the filter has finished. It tightens the threshold before any judging."""
    root = math.sqrt(cost)
    report(work, query, start, 1, 0, (root / query.stretch - query.slack) / query.gain)
    if work.is_dtw:
        add_witness(query, work.offset + start, (root + query.slack) * query.stretch / query.gain)


@kernel
def add_witnesses(address: int, starts: Integers, distances: Doubles) -> float:
    """Tighten a query's limit by judged windows, and return it."""
    query = Query(address)
    for i in range(len(starts)):
        add_witness(query, starts[i], distances[i])
    return query.limit


@kernel
def collect(address: int, index: int, limit: float, entries: Integers, floors: Doubles) -> tuple[int, int]:
    """Copy out a query's entries that are within the limit, and return how many they are and their windows.

    The last query's turn empties the list.
    """
    work, count, windows = Work(address), 0, 0
    for row in range(work.found_count):
        entry = advance(work.found, row * FOUND_COLUMNS)
        if entry[OWNER] == index and work.found_floors[row] > limit:
            work.counts[index * STAGE_COUNT + DTW] += entry[COUNT]
        elif entry[OWNER] == index:
            for column in range(FOUND_COLUMNS):
                entries[count, column] = entry[column]
            floors[count] = work.found_floors[row]
            count, windows = count + 1, windows + entry[COUNT]
    if index == work.query_count - 1:
        work.found_count = work.found_windows = work.crowded = 0
    return count, windows

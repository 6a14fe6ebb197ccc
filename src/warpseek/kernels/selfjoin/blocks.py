"""The DTW filter's loop: bound a block of pairs as one pair of runs, and split the block only if that fails.

A thread *holds* one band of windows and *streams* the later windows past it, a tile at a time. A block is all pairs of
a window in one held run and a window in one streamed run. Depth 0 has the widest runs, and the last has single windows.
A run's *reach* is the greatest threshold among its windows, as a distance in the filter's units.
"""

import math

import numpy as np

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..structs import advance
from .batches import BATCH, Level, true_bounds, warp_batch
from .runs import Runs, Work, envelop_run, keogh_cost, load_window, merge_runs
from .state import Candidates, Series, propose_pair

CYCLES_A_CALL = 60_000_000
_NO_THRESHOLD = 3e38  # Finite, so that the infinite cost of an empty run passes it.


@kernel(inline=True)
def _runs_of(work: Work, depth: int, is_held: bool) -> Runs:
    level = Level(work.levels[depth])
    return Runs(level.held if is_held else level.streamed)


@kernel(inline=True)
def _reach_of(work: Work, series: Series, window: int) -> float:
    threshold = series.thresholds[window]
    return math.sqrt(threshold) * work.gain / work.least_factor if threshold > 0.0 else 0.0


@kernel(inline=False)
def _refresh_reaches(work: Work, series: Series, is_held: bool, first: int, stop: int) -> None:
    """Reread the thresholds of one side's windows from `first` to `stop`, and pass them up to their runs."""
    start, count = (work.top, work.held) if is_held else (work.tile_start, work.streamed)
    parts = _runs_of(work, work.level_count - 1, is_held)
    for slot in range(first, stop):
        is_empty = slot >= count or series.barred[start + slot] > 0.0
        parts.reaches[slot] = -1.0 if is_empty else _reach_of(work, series, start + slot)
    for depth in range(work.level_count - 2, -1, -1):
        runs = _runs_of(work, depth, is_held)
        ratio = runs.width // parts.width
        for run in range(first // runs.width, (stop - 1) // runs.width + 1):
            reach = -1.0
            for part in range(run * ratio, (run + 1) * ratio):
                reach = max(reach, parts.reaches[part])
            runs.reaches[run] = reach
        parts = runs


@kernel(inline=True)
def _widest_runs(work: Work, windows: int) -> int:
    """How many of the widest runs it takes to cover so many windows."""
    return (windows - 1) // _runs_of(work, 0, True).width + 1


@kernel(inline=True)
def _load_side(work: Work, series: Series, is_held: bool) -> None:
    """Normalise the windows of the held band or of the tile, and merge them into the runs of every level."""
    start, count = (work.top, work.held) if is_held else (work.tile_start, work.streamed)
    slots = _widest_runs(work, count) * _runs_of(work, 0, True).width
    for depth in range(work.level_count - 1, -1, -1):
        runs = _runs_of(work, depth, is_held)
        if runs.width == 1:
            for slot in range(slots):
                load_window(work, series, runs, slot, start + slot if slot < count else -1)
        else:
            merge_runs(work, series, runs, _runs_of(work, depth + 1, is_held), slots // runs.width)
        for run in range(slots // runs.width if is_held else 0):
            envelop_run(work, series, runs, run)
    _refresh_reaches(work, series, is_held, 0, slots)
    work.spent += slots * series.channels * work.pitch


@kernel(inline=True)
def _push(work: Work, depth: int, first: int, second: int) -> None:
    entry = advance(work.pending, 3 * work.pending_count)
    entry[0], entry[1], entry[2] = depth, first, second
    work.pending_count += 1


@kernel(inline=False)
def _split(work: Work, depth: int, first: int, second: int) -> None:
    ratio = _runs_of(work, depth, True).width // _runs_of(work, depth + 1, True).width
    for held in range(first * ratio, (first + 1) * ratio):
        for streamed in range(second * ratio, (second + 1) * ratio):
            _push(work, depth + 1, held, streamed)


@kernel(inline=True)
def _bound_block(work: Work, series: Series, depth: int, first: int, second: int) -> bool:
    """Discard a block, split it, or queue it for DTW. Returns whether its level's batch is then full."""
    level = Level(work.levels[depth])
    held, streamed = Runs(level.held), Runs(level.streamed)
    farthest = work.tile_start + (second + 1) * held.width - 1 - (work.top + first * held.width)
    if farthest < series.exclusion or min(held.reaches[first], streamed.reaches[second]) < 0.0:
        return False
    reach = max(held.reaches[first], streamed.reaches[second]) + held.slacks[first] + streamed.slacks[second]
    cost_threshold = min((reach * work.stretch) ** 2, _NO_THRESHOLD)
    work.spent += 20 + series.length * series.channels // 4
    if keogh_cost(work, series, held, first, streamed, second) > cost_threshold:
        return False
    if held.width > 1 and cost_threshold == _NO_THRESHOLD:
        _split(work, depth, first, second)
        return False
    level.firsts[level.queued], level.seconds[level.queued], level.cost_thresholds[level.queued] = (
        first,
        second,
        cost_threshold,
    )
    level.queued += 1
    return level.queued == BATCH


@kernel(inline=True)
def _take_pair(work: Work, series: Series, level: Level, first: int, second: int, cost: float) -> None:
    """Lower both windows' thresholds by the pair's float32 cost, and propose each as the other's neighbour."""
    lower, upper = true_bounds(work, cost, Runs(level.held).slacks[first] + Runs(level.streamed).slacks[second])
    i, j = work.top + first, work.tile_start + second
    for window, slot, is_held in ((i, first, True), (j, second, False)):
        if work.is_dtw and upper < series.thresholds[window]:
            series.thresholds[window] = upper
            _refresh_reaches(work, series, is_held, slot, slot + 1)
    propose_pair(series, Candidates(work.found), i, j, lower * work.least_factor**2)


@kernel(inline=True)
def _run_batch(work: Work, series: Series, depth: int, several: int | None) -> None:
    """Run DTW on a level's queued blocks. One within its threshold is split, or proposed if it is a single pair."""
    level = Level(work.levels[depth])
    warp_batch(work, series, level, several)
    for slot in range(level.queued):
        if work.costs[slot] <= level.cost_thresholds[slot]:
            if depth + 1 < work.level_count:
                _split(work, depth, level.firsts[slot], level.seconds[slot])
            else:
                _take_pair(work, series, level, level.firsts[slot], level.seconds[slot], work.costs[slot])
    level.queued = 0


@kernel(inline=True)
def _next_tile(work: Work, series: Series) -> bool:
    """Move on to the next tile that has a window which is not barred. Returns whether there is one."""
    start = work.tile_start + work.streamed
    while start < series.count and series.barred[start] > 0.0:
        start += 1
    work.tile_start, work.streamed, work.next_block = start, min(work.tile_size, series.count - start), 0
    return start < series.count


@kernel
def join_tiles(address: int, several: int | None) -> bool:
    """Stream tiles past the held band for a short while. Returns whether the series has ended.

    A band begins with `streamed` at 0. `several` is as for `warp_batch`.
    """
    work = Work(address)
    series, found = Series(work.series), Candidates(work.found)
    work.spent, down = 0, _widest_runs(work, work.held)
    while work.spent < CYCLES_A_CALL and found.count < found.enough:
        if not work.pending_count and work.streamed and work.next_block < down:
            for second in range(_widest_runs(work, work.streamed)):
                _push(work, 0, work.next_block, second)
            work.next_block += 1
        # A batch is run once it is full or, when no block is pending, from the widest level that has any queued.
        depth = 0
        if work.pending_count:
            work.pending_count -= 1
            entry = advance(work.pending, 3 * work.pending_count)
            depth = entry[0]
            if not _bound_block(work, series, depth, entry[1], entry[2]):
                continue
        while depth < work.level_count and not Level(work.levels[depth]).queued:
            depth += 1
        if depth < work.level_count:
            _run_batch(work, series, depth, several)
            continue
        sides = 1 if work.streamed else 2  # The held side is loaded only with the first tile.
        if not _next_tile(work, series):
            return True
        for side in range(sides):
            _load_side(work, series, side == 1)
    return False


@kernel
def bound_pairs(address: int, firsts: Integers, seconds: Integers, out: Doubles, several: int | None) -> None:
    """An upper bound on the DTW cost of each listed pair of windows that are not barred."""
    work = Work(address)
    series, level = Series(work.series), Level(work.levels[work.level_count - 1])
    held, streamed = Runs(level.held), Runs(level.streamed)
    for pair in range(0, len(out), BATCH):
        level.queued = min(BATCH, len(out) - pair)
        for slot in range(level.queued):
            load_window(work, series, held, slot, firsts[pair + slot])
            load_window(work, series, streamed, slot, seconds[pair + slot])
            level.firsts[slot], level.seconds[slot], level.cost_thresholds[slot] = slot, slot, np.inf
        warp_batch(work, series, level, several)
        for slot in range(level.queued):
            out[pair + slot] = true_bounds(work, work.costs[slot], held.slacks[slot] + streamed.slacks[slot])[1]
    level.queued = 0

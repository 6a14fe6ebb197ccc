"""The second half of the filter: take each query's pooled groups through dearer bounds, up to DTW itself.

The groups are gone through once for each level. A level splits their live windows into runs, bounds each run by
LB_Keogh and LB_Improved, and solves those left by DTW. Each level's runs are narrower than the last's, and the final
level has single windows. Runs are bounded a few dozen at a time, with no branch on any one's result, so that the CPU
can work on several at once.

Seeds, which `seeds` chooses, go through DTW before a level does. Their distances let other windows be discarded.
"""

import numpy as np

from ...inputs.arrays import Doubles
from ..jit import kernel
from ..lanes import align_stack, bit_length, bits, count_bits, first_bit, load
from ..strips import STRIP
from .payoff import is_worth_trying, record_payoff
from .pool import drop_dead_groups, group_at, list_groups, live_windows, values_of
from .pruned_dtw import pruned_dtw
from .runs import add_run, bound_runs, channel_count, keogh_cycles
from .seeds import drop_excluded, queue_seeds
from .short_dtw import short_dtw
from .shorts import LONGEST, PAIR
from .state import DTW, GROUP, LIVE, MOST_RUNS, SOLVED, START, Level, Query, Work, level_of
from .survivors import add_solved_window, count_windows
from .threshold import lower_threshold

BEST_SEEDS, LOCAL_SEEDS, RUNS = range(3)
"""The steps at each level: seeds that lower the threshold, seeds that exclude their neighbours, and then the rest."""
SKIPPED_RUNS = GROUP // 2
"""About how many runs a group costs the finer levels when a level skips it. This paces the level's retries."""


@kernel(inline=True)
def queue_runs(work: Work, query: Query, level: Level, channels: int) -> None:
    """Split the next groups' live windows into the level's runs. Windows that fit in none stay live for later."""
    agenda, width = work.agenda, level.width
    while agenda.next < agenda.count and work.runs.count <= MOST_RUNS - GROUP:
        index = agenda.groups[agenda.next]
        agenda.next += 1
        # Where windows crowd within the threshold, a level discards few, but its bounds show more to be excluded.
        if width > 1 and not (agenda.is_crowded or is_worth_trying(level, SKIPPED_RUNS)):
            continue
        windows, left = live_windows(work, query, index), 0
        while windows:
            first = first_bit(windows)
            mask = windows & (((1 << width) - 1) << first)
            windows ^= mask
            if (width > 1 and mask == 1 << first) or not add_run(work, index, mask, width > 1, channels):
                left |= mask
        group_at(work, index)[LIVE] = left


@kernel(inline=True)
def keep_survivors(work: Work, query: Query, level: Level, slot: int, lane: int) -> int:
    """Act on the DTW of a run of which some windows are within the threshold, and return how many those are."""
    index, mask, live = work.runs.groups[slot], work.runs.masks[slot], 0
    group, bounds, first = group_at(work, index), values_of(work, index), first_bit(mask)
    for window in range(first, bit_length(mask)):
        cost = work.dtw.ends[(STRIP + window - first) * PAIR + lane]
        live |= (cost <= query.cost_threshold) << window
        if mask >> window & 1:
            bounds[window] = cost if level.width == 1 or cost > bounds[window] else bounds[window]
    if level.width == 1:
        group[SOLVED] |= mask
        add_solved_window(work, query, group[START] + first, bounds[first])
        return 1
    group[LIVE] |= live & mask
    return count_bits(live & mask)


@kernel(inline=True)
def batch_size(work: Work, query: Query, level: Level) -> int:
    """PAIR where `short_dtw` can take the level's runs, and otherwise GROUP. A paused batch must stay as it was."""
    is_suited = work.channels == 1 and level.width > 1 and query.length <= LONGEST
    return PAIR if is_suited and query.cost_threshold < np.inf and not work.dtw.paused[0] else GROUP


@kernel(inline=True)
def solve_batch(work: Work, query: Query, depth: int, many_channels: int | None) -> None:
    """Take the last batch of runs in the queue, or all if it has fewer, through DTW."""
    runs, level = work.runs, level_of(query, depth)
    size = batch_size(work, query, level) if runs.count > GROUP else GROUP  # If they fit, float32 is tighter.
    count = min(runs.count, size)
    first, windows = runs.count - count, 0
    for slot in range(first, runs.count):
        windows += count_bits(runs.masks[slot])
    if level.width > 1 and count < GROUP and windows <= 2 * GROUP:  # So few are as quickly done one by one.
        for slot in range(count):
            group_at(work, runs.groups[slot])[LIVE] |= runs.masks[slot]
        runs.count = 0
        return
    for slot in range(count, size):  # Idle lanes read real samples, and begin past any threshold.
        runs.places[slot], runs.bounds[slot] = runs.places[0], np.inf
    spent = work.spent
    if many_channels is None and size == PAIR:
        short_dtw(work, query, level, first)
    elif not pruned_dtw(work, query, level, first, many_channels):
        return  # The queue is as it was, so the next call comes back to this batch.
    runs.count, lanes = first, 0
    for window in range(level.width):
        lanes |= bits(load(work.dtw.ends, (STRIP + window) * PAIR, PAIR) <= query.cost_threshold)
    lanes &= (1 << count) - 1
    while lanes:
        windows -= keep_survivors(work, query, level, first + first_bit(lanes), first_bit(lanes))
        lanes &= lanes - 1
    count_windows(work, query, DTW, windows)
    finer = level_of(query, min(depth + 1, query.level_count - 1))
    cycles = (work.spent - spent) * count / size + count * keogh_cycles(work, query)
    record_payoff(level, count, cycles, windows * finer.unit_cycles / finer.width)


@kernel(inline=True)
def next_step(work: Work, query: Query) -> None:
    """Finish the agenda's step, and begin the next. One that is not worth taking begins with no groups left to do."""
    agenda = work.agenda
    if agenda.step == RUNS:
        agenda.step, agenda.depth = BEST_SEEDS, agenda.depth + 1
        drop_dead_groups(work)
        is_wanted = query.k > 0 and work.is_dtw > 0 and agenda.count >= query.groups_a_seed * GROUP // 4
    elif agenda.step == BEST_SEEDS:
        agenda.step = LOCAL_SEEDS
        is_wanted = query.excludes > 0 and is_worth_trying(level_of(query, agenda.depth).excluding, agenda.count)
        agenda.seeds = 0 if is_wanted else -1
    else:
        agenda.step, level = RUNS, level_of(query, agenda.depth)
        agenda.is_crowded = agenda.seeds >= 0 and drop_excluded(work, query, level)
        is_wanted = level.width == 1 or query.cost_threshold < np.inf or agenda.is_crowded > 0
    if work.seeds_only or agenda.depth == query.level_count:
        agenda.count = 0
    agenda.next = 0 if is_wanted else agenda.count


@kernel(inline=True)
def refine_query(work: Work, query: Query, many_channels: int | None) -> bool:
    """Work through the agenda, and return False if time ran out first."""
    agenda, runs, channels = work.agenda, work.runs, channel_count(many_channels)
    if query.first_group >= 0:
        list_groups(work, query)
        agenda.step, agenda.depth, work.envelope.stop = BEST_SEEDS, 0, 0
        agenda.next = 0 if query.k and work.is_dtw else agenda.count
    while agenda.count:
        if work.spent >= work.cycles_a_call:
            return False
        depth = agenda.depth if agenda.step == RUNS else query.level_count - 1
        level = level_of(query, depth)
        if runs.count >= batch_size(work, query, level) or (runs.count and agenda.next == agenda.count):
            solve_batch(work, query, depth, many_channels)
        elif agenda.next < agenda.count:
            first = runs.count
            if agenda.step == RUNS:
                queue_runs(work, query, level, channels)
            else:
                queue_seeds(work, query, agenda.step == LOCAL_SEEDS, channels)
            bound_runs(work, query, level, first, agenda.step != RUNS, channels)
        else:
            next_step(work, query)
    return True


@kernel(inline=False)
def refine(work: Work, thresholds: Doubles, many_channels: int | None) -> bool:
    """Go on with the pool for a short while, and return whether it is finished."""
    align_stack()
    work.spent = 0
    for q in range(work.agenda.query, work.query_count):
        query, work.agenda.query = Query(work.queries[q]), q
        lower_threshold(query, thresholds[q])
        finished = refine_query(work, query, many_channels)
        if query.threshold < thresholds[q]:
            thresholds[q] = query.threshold
        if not finished:
            return False
    return True

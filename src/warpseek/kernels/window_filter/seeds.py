"""Seeds: promising windows that are solved ahead of the rest, because their distances let others be discarded.

When the best k are wanted, seeds lower the threshold. And where many neighbouring windows are within the threshold,
a seed among them shows that those which are worse are excluded by a better match.
"""

import numpy as np

from ..jit import kernel
from ..lanes import bit_length, bits, count_bits, first_bit, has_bit, lane, load, lowest, select, splat
from .payoff import record_payoff
from .pool import group_at, lanes_within, values_of
from .runs import add_run
from .state import ALL_LANES, DTW, GROUP, LIVE, SOLVED, START, Level, Query, Work, level_of
from .survivors import count_windows
from .threshold import cost_threshold_of, upper_distance

RUNS_A_SEED = 2
"""A neighbourhood gets a seed only if its live windows would make so many runs at the coming level."""
GROUP_CYCLES = 20


@kernel(inline=True)
def queue_seeds(work: Work, query: Query, is_local: bool, channels: int) -> None:
    """From each of the next stretches of groups, queue the window with the least lower bound.

    A stretch is one `exclusion` long if `is_local`, and otherwise has a fixed count of groups.
    """
    agenda, width = work.agenda, level_of(query, work.agenda.depth).width
    while agenda.next < agenda.count and work.runs.count < GROUP:
        first, stop = agenda.next, min(agenda.count, agenda.next + query.groups_a_seed)
        if is_local:
            end, stop, windows = group_at(work, agenda.groups[first])[START] + query.exclusion, first, 0
            while stop < agenda.count and group_at(work, agenda.groups[stop])[START] < end:
                windows, stop = windows + count_bits(group_at(work, agenda.groups[stop])[LIVE]), stop + 1
            first = first if windows >= RUNS_A_SEED * width else stop
        agenda.next = stop
        least = owners = splat(np.float32(np.inf), GROUP)  # Each lane's least bound, and the group that has it.
        for place in range(first, stop):
            index = agenda.groups[place]
            bounds = load(values_of(work, index), 0, GROUP)
            is_better = has_bit(group_at(work, index)[LIVE], bounds) & (bounds < least)
            least, owners = select(is_better, bounds, least), select(is_better, index, owners)
        bound = lowest(least)
        if bound < query.cost_threshold:
            window = first_bit(bits(least == bound))
            best, best_mask = int(lane(owners, window)), 1 << window
            group_at(work, best)[LIVE] ^= best_mask
            add_run(work, best, best_mask, False, channels)
            agenda.seeds += 1


@kernel(inline=True)
def lanes_before(start: int, position: int) -> int:
    """Of the windows of a group that begins at `start`, those that start before `position`."""
    return ALL_LANES >> min(max(start + GROUP - position, 0), GROUP)


@kernel(inline=True)
def exclude_around(work: Work, query: Query, place: int, window: int) -> int:
    """Discard the windows that are sure to be excluded, given one solved window, and return their count.

    That window is a match, or is excluded by a better match within `exclusion` of it. Either way there is a match at
    least as good among the windows near it whose bounds do not exceed its distance. So a window that is worse, and is
    within `exclusion` of every one of those, is no match.
    """
    groups, exclusion = work.agenda.groups, query.exclusion
    seed = earliest = latest = group_at(work, groups[place])[START] + window
    if seed - exclusion + 1 < query.pooled_from or seed + exclusion > query.cursor:  # Some are not in the pool.
        return 0
    threshold = cost_threshold_of(query, upper_distance(query, values_of(work, groups[place])[window]))
    first, stop, excluded = place, place + 1, 0
    while first > 0 and group_at(work, groups[first - 1])[START] + GROUP > seed - exclusion:
        first -= 1
    while stop < work.agenda.count and group_at(work, groups[stop])[START] < seed + exclusion:
        stop += 1
    for other in range(first, stop):
        group = group_at(work, groups[other])
        rivals = (group[LIVE] | group[SOLVED]) & lanes_within(work, groups[other], threshold)
        if rivals:
            earliest = min(earliest, group[START] + first_bit(rivals))
            latest = max(latest, group[START] + bit_length(rivals) - 1)
    for other in range(first, stop):
        group = group_at(work, groups[other])
        near = lanes_before(group[START], earliest + exclusion) & ~lanes_before(group[START], latest - exclusion + 1)
        worse = group[LIVE] & near & ~lanes_within(work, groups[other], threshold)
        group[LIVE] ^= worse
        excluded += count_bits(worse)
    return excluded


@kernel(inline=True)
def drop_excluded(work: Work, query: Query, level: Level) -> bool:
    """Apply `exclude_around` to every solved window, before this level's runs are made.

    Returns whether most seeds were within the threshold.
    """
    agenda, excluded, matched = work.agenda, 0, 0
    for place in range(agenda.count):
        solved = group_at(work, agenda.groups[place])[SOLVED]
        while solved:
            excluded += exclude_around(work, query, place, first_bit(solved))
            solved, matched = solved & (solved - 1), matched + 1
    count_windows(work, query, DTW, excluded)
    # An excluded window is near enough to the threshold that it would often have needed a DTW of its own.
    solving = level_of(query, query.level_count - 1).unit_cycles
    cycles = agenda.count * GROUP_CYCLES + (agenda.seeds + GROUP - 1) // GROUP * GROUP * solving
    record_payoff(level.excluding, agenda.count, cycles, 0.5 * excluded * solving)
    return 2 * matched > agenda.seeds > 0

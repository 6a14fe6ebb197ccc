"""The order in which the judge takes the filter's survivors, so that it may be spared some.

Each function yields ascending indices into the survivors, and expects them judged before it is resumed.
"""

from collections.abc import Iterator

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..kernels.exclusion import KNOWN, OPEN, WANTED, want_leaders

FEWEST_JUDGED = 32
_LEADER_ROUNDS = 6  # Two for the best match on a slope, and two for each that follows it.


def in_order(count: int, most: int) -> Iterator[slice]:
    return (slice(first, first + most) for first in range(0, count, most))


def best_first(floors: Doubles, limit: Doubles, most: int) -> Iterator[Integers]:
    """Ever larger sets of the windows with the lowest floors, for as long as those are within `limit[0]`."""
    order = floors.argsort(kind="stable")
    ranked, done, size = floors[order], 0, FEWEST_JUDGED
    while done < (end := min(done + size, int(ranked.searchsorted(limit[0], "right")))):
        yield np.sort(order[done:end])
        done, size = end, min(2 * size, most)


def leaders_first(
    starts: Integers, floors: Doubles, distances: Doubles, exclusion: int, span: tuple[int, int], most: int
) -> Iterator[Integers]:
    """The best window of each neighbourhood, and then only those that a match is not sure to exclude.

    The survivors are all that matter among the starts in `span`. `distances` is where the judge's results appear.
    """
    values, states = floors.copy(), np.full(len(starts), OPEN, np.int8)
    for rounds_left in range(_LEADER_ROUNDS, -1, -1):
        want_leaders(starts, values, states, exclusion, *span)
        chosen = np.flatnonzero(states == WANTED)
        is_last = not rounds_left or not len(chosen)
        if is_last:
            chosen = np.flatnonzero(states < KNOWN)
        yield from (chosen[turn] for turn in in_order(len(chosen), most))
        if is_last:
            return
        values[chosen], states[chosen] = np.fmin(distances[chosen], np.inf), KNOWN  # An overflow's NaN is far.

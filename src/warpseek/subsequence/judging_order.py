"""Ordering the filter's survivors so that early exact distances let later ones be skipped.

Each function yields batches of at most `most` ascending indices into the survivors, and expects a batch to have been
judged before it is resumed.
"""

from collections.abc import Iterator

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..kernels.exclusion import JUDGED, UNJUDGED, WANTED, want_local_bests

SMALLEST_BATCH = 32
_ROUNDS = 6  # Two to prove the best match on a slope, and two for each match further along it.


def in_order(count: int, most: int) -> Iterator[slice]:
    return (slice(first, first + most) for first in range(0, count, most))


def lowest_bounds_first(bounds: Doubles, threshold: Doubles, most: int) -> Iterator[Integers]:
    """Ever larger batches of the windows with the lowest bounds, while those are within `threshold[0]`, which falls."""
    order = bounds.argsort(kind="stable")
    ranked, done, size = bounds[order], 0, SMALLEST_BATCH
    while done < (end := min(done + size, int(ranked.searchsorted(threshold[0], "right")))):
        yield np.sort(order[done:end])
        done, size = end, min(2 * size, most)


def local_bests_first(
    starts: Integers, bounds: Doubles, distances: Doubles, exclusion: int, seen: tuple[int, int], most: int
) -> Iterator[Integers]:
    """The window with the lowest bound in each neighbourhood, and then only those that no match is sure to exclude.

    `starts` holds every survivor in the span `seen`. `distances` is where the judge's results appear.
    """
    values, states = bounds.copy(), np.full(len(starts), UNJUDGED, np.int8)
    for rounds_left in range(_ROUNDS, -1, -1):
        want_local_bests(starts, values, states, exclusion, *seen)
        chosen = np.flatnonzero(states == WANTED)
        is_last = not rounds_left or not len(chosen)
        if is_last:
            chosen = np.flatnonzero(states < JUDGED)
        yield from (chosen[batch] for batch in in_order(len(chosen), most))
        if is_last:
            return
        values[chosen], states[chosen] = np.fmin(distances[chosen], np.inf), JUDGED  # An overflow's NaN is far.

"""Skipping the exact distances of windows that a better neighbour is sure to exclude.

If a window's exact distance is below the lower bound of every window within `exclusion` of it, it is a match, and
those neighbours are not, whatever their exact distances.
"""

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from .jit import kernel

UNJUDGED, WANTED, JUDGED, EXCLUDED = range(4)


@kernel(inline=True)
def is_local_best(starts: Integers, values: Doubles, states: NDArray[np.int8], i: int, exclusion: int) -> bool:
    """For a judged window, whether no judged neighbour beats it.

    For an unjudged one, whether it has no judged neighbour, and no unjudged one with a lower bound.
    """
    step, near, is_judged = 0, True, states[i] == JUDGED
    while near:  # Outwards on both sides, so that on a slope the answer comes at once.
        step, near = step + 1, False
        for j in (i - step, i + step):
            if 0 <= j < len(starts) and abs(starts[j] - starts[i]) < exclusion:
                near, beats = True, values[j] < values[i] or (values[j] == values[i] and j < i)
                if states[j] == JUDGED and (beats or not is_judged):
                    return False
                if states[j] < JUDGED and beats and not is_judged:
                    return False
    return True


@kernel
def want_local_bests(
    starts: Integers, values: Doubles, states: NDArray[np.int8], exclusion: int, first: int, stop: int
) -> None:
    """Mark as WANTED the windows whose distances could prove a match, and as EXCLUDED the neighbours of one proved.

    `values` are distances where JUDGED, and lower bounds elsewhere. `starts` ascends, and holds every window that
    matters from `first` up to `stop`.
    """
    for i in range(len(starts)):
        if states[i] == JUDGED and is_local_best(starts, values, states, i, exclusion):
            low, high = i, i + 1
            while low > 0 and starts[i] - starts[low - 1] < exclusion:
                low -= 1
            while high < len(starts) and starts[high] - starts[i] < exclusion:
                high += 1
            is_match = first <= starts[i] - exclusion + 1 and starts[i] + exclusion <= stop
            for j in range(low, high):
                if states[j] < JUDGED and values[j] <= values[i]:
                    states[j], is_match = WANTED, False
            for j in range(low, high if is_match else low):
                if j != i:
                    states[j] = EXCLUDED
    for i in range(len(starts)):
        if states[i] == UNJUDGED and is_local_best(starts, values, states, i, exclusion):
            states[i] = WANTED

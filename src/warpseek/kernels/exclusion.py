"""Sparing the judge the windows that a better neighbour is sure to exclude.

A window that beats everything within the exclusion on both sides is a match, so the rest of those are not, whatever
their exact distances. Lower bounds suffice to show that it beats them.
"""

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from .jit import kernel

OPEN, WANTED, KNOWN, EXCLUDED = range(4)


@kernel(inline=True)
def leads(starts: Integers, values: Doubles, states: NDArray[np.int8], i: int, exclusion: int) -> bool:
    """Whether no known neighbour beats a known window, or no neighbour is known or seems to beat an open one."""
    step, near, is_known = 0, True, states[i] == KNOWN
    while near:  # Both sides in turn, so that on a slope the answer comes at once.
        step, near = step + 1, False
        for j in (i - step, i + step):
            if 0 <= j < len(starts) and abs(starts[j] - starts[i]) < exclusion:
                near, beats = True, values[j] < values[i] or (values[j] == values[i] and j < i)
                if states[j] == KNOWN and (beats or not is_known):
                    return False
                if states[j] < KNOWN and beats and not is_known:
                    return False
    return True


@kernel
def want_leaders(
    starts: Integers, values: Doubles, states: NDArray[np.int8], exclusion: int, first: int, stop: int
) -> None:
    """Mark the windows whose distances would settle the most, and those that are now sure to be excluded.

    `values` are distances where KNOWN, and lower bounds elsewhere. `starts` ascends, and holds every window that
    matters from `first` up to `stop`.
    """
    for i in range(len(starts)):
        if states[i] == KNOWN and leads(starts, values, states, i, exclusion):
            low, high = i, i + 1
            while low > 0 and starts[i] - starts[low - 1] < exclusion:
                low -= 1
            while high < len(starts) and starts[high] - starts[i] < exclusion:
                high += 1
            is_match = first <= starts[i] - exclusion + 1 and starts[i] + exclusion <= stop
            for j in range(low, high):
                if states[j] < KNOWN and values[j] <= values[i]:
                    states[j], is_match = WANTED, False
            for j in range(low, high if is_match else low):
                if j != i:
                    states[j] = EXCLUDED
    for i in range(len(starts)):
        if states[i] == OPEN and leads(starts, values, states, i, exclusion):
            states[i] = WANTED

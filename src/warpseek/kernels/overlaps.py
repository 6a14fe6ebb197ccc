"""Greedy selection among windows of unequal lengths, when only some of them are known yet.

Two windows are rivals if they share more than `overlap` of the shorter one's samples. Greedy selection takes a window
exactly when each of its better rivals is excluded, so one can be taken as soon as that is so and no unseen window
could be its rival. Taking it excludes its other rivals, which may free the windows that waited for those.
"""

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Integers
from .jit import kernel
from .selection import DISTANCE, QUERY, SCORE, START, STOP

UNDECIDED, TAKEN, EXCLUDED = range(3)


@kernel(inline=True)
def _is_rival(rows: Integers, row: int, start: int, stop: int, overlap: float) -> bool:
    shared = min(rows[row, STOP], stop) - max(rows[row, START], start)
    return shared > overlap * min(rows[row, STOP] - rows[row, START], stop - start)


@kernel(inline=True)
def _beats(rows: Integers, row: int, other: int) -> bool:
    for column in (SCORE, DISTANCE, START, STOP):
        if rows[row, column] != rows[other, column]:
            return rows[row, column] < rows[other, column]
    return rows[row, QUERY] < rows[other, QUERY]


@kernel(inline=True)
def _has_better_rival(rows: Integers, states: NDArray[np.int8], row: int, reach: int, overlap: float) -> bool:
    step, is_near = 0, True
    while is_near:  # Outwards on both sides, so that on a slope the answer comes at once.
        step, is_near = step + 1, False
        for other in (row - step, row + step):
            if 0 <= other < len(rows) and abs(rows[other, START] - rows[row, START]) < reach:
                is_near = True
                may_win = states[other] != EXCLUDED and _beats(rows, other, row)
                if may_win and _is_rival(rows, row, rows[other, START], rows[other, STOP], overlap):
                    return True
    return False


@kernel
def decide(
    rows: Integers,
    states: NDArray[np.int8],
    row: int,
    seen: tuple[int, int],
    lengths: tuple[int, int],
    reach: int,
    overlap: float,
) -> int:
    """Mark each window that is sure to be TAKEN or EXCLUDED, and return the first row that was looked at.

    `rows` are in order of start, and hold every window that matters among the starts in the span `seen`. Those before
    `row` are known to wait for later ones. `lengths` are the shortest and the longest that a window can have, and
    rivals start less than `reach` apart.
    """
    first, (shortest, longest) = row, lengths
    while row < len(rows):
        # Of the unseen windows, these two are the likeliest rivals.
        is_blocked = (
            states[row] != UNDECIDED
            or _is_rival(rows, row, seen[1], seen[1] + shortest, overlap)
            or _is_rival(rows, row, seen[0] - 1, seen[0] - 1 + longest, overlap)
        )
        if is_blocked or _has_better_rival(rows, states, row, reach, overlap):
            row += 1
            continue
        start, stop, taken = rows[row, START], rows[row, STOP], row
        while row > 0 and rows[row - 1, START] > start - 2 * reach:  # Back to the first that may now be free.
            row -= 1
        first, other = min(first, row), row
        while other < len(rows) and rows[other, START] < start + reach:
            if _is_rival(rows, other, start, stop, overlap):
                states[other] = EXCLUDED
            other += 1
        states[taken] = TAKEN
    return first


@kernel
def narrow_to_better_rivals(waiting: Integers, reach: int, overlap: float, out: Integers) -> None:
    """Give each undecided window the latest start, earliest stop and greatest length of it and its better rivals."""
    for row in range(len(waiting)):
        start, stop = waiting[row, START], waiting[row, STOP]
        latest, earliest, longest = start, stop, stop - start
        other = row
        while other > 0 and waiting[other - 1, START] > start - reach:
            other -= 1
        while other < len(waiting) and waiting[other, START] < start + reach:
            if _beats(waiting, other, row) and _is_rival(waiting, other, start, stop, overlap):
                latest, earliest = max(latest, waiting[other, START]), min(earliest, waiting[other, STOP])
                longest = max(longest, waiting[other, STOP] - waiting[other, START])
            other += 1
        out[0, row], out[1, row], out[2, row] = latest, earliest, longest

"""Windows that no bound should see: those that the caller skips, those with a gap, and flat ones. Each costs O(1)."""

import numpy as np

from ...inputs.arrays import Integers
from ..jit import kernel
from .state import SKIPPED, Query, Work
from .survivors import add_unbounded, count_windows
from .tiles import FLAT_GAIN, sample

MOST_AT_ONCE = 16384


@kernel(inline=True)
def skip_to(work: Work, query: Query, start: int) -> None:
    start = min(start, query.stop)
    count_windows(work, query, SKIPPED, start - query.cursor)
    query.cursor = start


@kernel(inline=True)
def pass_skipped(work: Work, query: Query, skips: Integers) -> int:
    """Move the cursor past starts that are to be skipped, and return the next start that is.

    `skips` has rows of (query, first start, stop), in ascending order.
    """
    while query.next_skip < len(skips) and skips[query.next_skip, 0] == query.index:
        if query.cursor < skips[query.next_skip, 1]:
            return min(skips[query.next_skip, 1], query.stop)
        skip_to(work, query, max(query.cursor, skips[query.next_skip, 2]))
        query.next_skip += 1
    return query.stop


@kernel(inline=True)
def pass_irregular(work: Work, query: Query, stop: int) -> bool:
    """If the cursor is at a window with a gap or at a flat one, move it past those like it and return True.

    Otherwise set the gains to suit that window, so that the next tile can resolve it.
    """
    channels, first, length = work.channels, query.cursor, query.length
    stop = min(stop, first + max(MOST_AT_ONCE, length))
    start, end = first, first  # Move `start` past each gap until a whole window from it has none.
    while end < start + length and start < stop:
        for channel in range(channels):
            if not abs(sample(work, end * channels + channel)) < np.inf:
                start = end + 1
        end += 1
    work.spent += (end - first + length) * channels * 4
    if start > first:
        skip_to(work, query, min(start, stop))
        return True

    # Find how far every channel stays flat. One that changes within the first window leaves no flat windows.
    flat_end = min(stop, first + MOST_AT_ONCE) + length - 1
    for channel in range(channels):
        origin, amplitude, i = sample(work, first * channels + channel), 0.0, first
        while i < flat_end and sample(work, i * channels + channel) == origin:
            i += 1
        flat_end = max(i, first + length) if i >= first + length else first
        for j in range(i, first + length):
            amplitude = max(amplitude, abs(sample(work, j * channels + channel) - origin))
        work.tile.gains[channel] = 1.0 / amplitude if amplitude > 0.0 else FLAT_GAIN
    count = flat_end - length + 1 - first
    if count > 0:
        add_unbounded(work, query, first, count, 1)
        query.cursor += count
    return count > 0

"""Windows that no bound should see: those with a break or a gap, and flat ones. Each costs O(1)."""

import numpy as np

from ...inputs.arrays import Integers
from ..jit import kernel
from .state import SKIPPED, Query, Work
from .threshold import report, tally
from .tiles import FLAT_GAIN, sample

LONGEST_STRETCH = 16384


@kernel(inline=True)
def skip_to(work: Work, query: Query, start: int) -> None:
    start = min(start, query.stop)
    tally(work, query, SKIPPED, start - query.cursor)
    query.cursor = start


@kernel(inline=True)
def skip_breaks(work: Work, query: Query, breaks: Integers) -> int:
    """Move the cursor past windows that overlap a break, and return the start of the next window that does."""
    while query.next_break < len(breaks):
        blocked = breaks[query.next_break, 0] - query.length + 1
        if query.cursor < blocked:
            return min(blocked, query.stop)
        skip_to(work, query, max(query.cursor, breaks[query.next_break, 1]))
        query.next_break += 1
    return query.stop


@kernel(inline=True)
def pass_irregular(work: Work, query: Query, stop: int) -> bool:
    """Move the cursor past windows with gaps or flat ones, if it is at one. Otherwise fit the gains to its window."""
    channels, first, length = work.channels, query.cursor, query.length
    stop = min(stop, first + max(LONGEST_STRETCH, length))
    start, end = first, first
    while end < start + length and start < stop:
        for channel in range(channels):
            if not abs(sample(work, end * channels + channel)) < np.inf:
                start = end + 1
        end += 1
    work.spent += (end - first + length) * channels * 4
    if start > first:
        skip_to(work, query, min(start, stop))
        return True

    flat_end = min(stop, first + LONGEST_STRETCH) + length - 1
    for channel in range(channels):
        origin, amplitude, i = sample(work, first * channels + channel), 0.0, first
        while i < flat_end and sample(work, i * channels + channel) == origin:
            i += 1
        flat_end = max(i, first + length) if i >= first + length else first
        for j in range(i, first + length):
            amplitude = max(amplitude, abs(sample(work, j * channels + channel) - origin))
        work.gains[channel] = 1.0 / amplitude if amplitude > 0.0 else FLAT_GAIN
    count = flat_end - length + 1 - first
    if count > 0:
        report(work, query, first, count, 1, 0.0)
        query.cursor += count
    return count > 0

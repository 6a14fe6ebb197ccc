"""Reading many short stretches of a recording in one pass."""

from collections.abc import Iterator

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.sources import CHUNK_VALUES, Source


def read_excerpts(source: Source, starts: Integers, stops: Integers) -> Iterator[Doubles]:
    """The samples of each span, in float64. `starts` ascends. A span past the end comes out short."""
    held, first = np.empty((0, source.channel_count)), 0
    chunks = None if source.seekable else source.chunks()
    for row, (start, stop) in enumerate(zip(starts.tolist(), stops.tolist(), strict=True)):
        if chunks is None and stop > first + len(held):  # One read serves all the spans that start soon after.
            near = stops[row : starts.searchsorted(start + CHUNK_VALUES // source.channel_count, "right")]
            held, first = source.read(start, int(near.max())).values, start
        while chunks is not None and stop > first + len(held) and (chunk := next(chunks, None)) is not None:
            passed = min(start - first, len(held))
            held, first = np.concatenate([held[passed:], chunk.values]), first + passed
        yield np.array(held[start - first : stop - first], np.float64, order="C")

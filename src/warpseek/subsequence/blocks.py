"""Dividing recordings into overlapping blocks, in such a way that each window belongs to exactly one."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..inputs.sources import CHUNK_VALUES, Chunk, Source
from ..inputs.times import find_pauses
from ..sources.arrays import ArraySource
from .job import Job, Spans, merge_spans
from .stream_buffer import Splitter

_LEAST_WORK = 1 << 23  # Windows times their values. Less is not worth handing to another thread.
_VIEWED_VALUES = 1 << 21
_COPIED_VALUES = 1 << 21  # Over all the blocks in flight.
_PACED_SECONDS = 0.25
_BLOCKS_A_THREAD = 4  # Some stretches cost far more than others, so one each would leave threads idle.


class Track(NamedTuple):
    """What a block must know of its recording."""

    number: int
    name: str
    origin: int
    """Where its first sample lies on the one axis that all recordings share."""
    ignored: Spans | None
    max_gap: float | None
    regular: bool
    """Whether it has a sample rate."""


class Block(NamedTuple):
    """The windows that begin at samples `start` up to `stop` of a recording, and the samples that they cover."""

    track: Track
    start: int
    stop: int
    chunk: Chunk

    def breaks(self) -> Spans | None:
        """The spans, relative to the block, that no window may overlap. A pause before sample i is (i, i)."""
        track, times, spans = self.track, self.chunk.times, None
        if track.ignored is not None:
            spans = track.ignored[track.ignored[:, 1].searchsorted(self.start, "right") :] - self.start
            spans = spans[: spans[:, 0].searchsorted(len(self.chunk.values))].clip(0, len(self.chunk.values))
        if track.max_gap is not None and times is not None:
            if (falls := np.flatnonzero(times[1:] < times[:-1])).size:  # Only joined recordings can be unsorted.
                raise ValueError(
                    f"max_gap needs times in order, but {track.name} goes back from {times[falls[0]]} to "
                    f"{times[falls[0] + 1]}. Join the recordings in order of time."
                )
            pauses = find_pauses(times, track.max_gap)
            spans = pauses if spans is None or not len(spans) else merge_spans(np.concatenate([spans, pauses]))
        elif track.max_gap is not None and not track.regular:
            raise ValueError(f"max_gap needs a time column or a time index, but {track.name} has neither.")
        return spans


class Stretch(NamedTuple):
    """Like a block, but of any size and not yet read."""

    track: Track
    start: int
    stop: int
    source: Source

    def blocks(self, size: int, overlap: int, limit: Callable[[int], int] | None = None) -> Iterator[Block]:
        """`limit` may choose a smaller size for each block in turn."""
        stop = self.start
        while (start := stop) < self.stop:
            most = min(size, self.stop - start)
            stop = start + (most if limit is None else limit(most))
            yield Block(self.track, start, stop, self.source.read(start, stop + overlap))


class Pacer:
    """Keeps blocks brief, however hard the search, for a bar or a checkpoint that moves only when one ends."""

    def __init__(self, job: Job, threads: int) -> None:
        self._least, self._threads = least_block(job), threads
        self._in_flight: deque[int] = deque()
        self._done, self._began = 0, time.monotonic()

    def limit(self, most: int) -> int:
        if len(self._in_flight) >= (2 * self._threads if self._threads > 1 else 1):
            self._done += self._in_flight.popleft()  # No more are drawn until the oldest has ended.
        rate = self._done / (time.monotonic() - self._began + 1e-3) / self._threads
        self._in_flight.append(min(most, max(self._least, int(rate * _PACED_SECONDS))))
        return self._in_flight[-1]


def least_block(job: Job) -> int:
    work = sum(query.size for query in job.plan.queries)
    return max(_LEAST_WORK // max(work, 64), 4 * job.overlap, 1)


def block_size(job: Job, stretch: Stretch, threads: int) -> int:
    """Large enough that Python's share of the time is nothing, and small enough to keep all threads busy."""
    source, length, least = stretch.source, stretch.stop - stretch.start, least_block(job)
    if length <= least:
        return least
    viewed = isinstance(source, ArraySource) and type(source.array) is np.ndarray and source.array.dtype != object
    most = max(least, (_VIEWED_VALUES if viewed else _COPIED_VALUES // (2 * threads)) // source.channel_count)
    count = max(-(-length // most), min(length // least, _BLOCKS_A_THREAD * threads) if threads > 1 else 1)
    if count > threads:
        count += -count % threads
    return -(-length // count)


def stream_block_size(job: Job, start: int) -> int:
    """Grows along the stream, so that a short one is still shared among threads. Checkpoints depend on it."""
    return max(least_block(job), min(start // 8, CHUNK_VALUES // job.sources[0].channel_count))


def divide(job: Job, firsts: Sequence[int | None]) -> Iterator[Stretch | Block]:
    """Each recording in turn: as a stretch from its sample in `firsts`, or where that is None as a stream's blocks."""
    origin = 0
    for number, (source, first) in enumerate(zip(job.sources, firsts, strict=True)):
        track = Track(number, source.name, origin, job.ignored[number], job.max_gap, source.rate is not None)
        length = 0
        if first is None:
            for block in _split_stream(job, track, source):
                length = block.stop
                yield block
        elif first < (length := source.length or 0):
            yield Stretch(track, first, length, source)
        origin += length + job.spacing


def _split_stream(job: Job, track: Track, source: Source) -> Iterator[Block]:
    overlap = job.overlap
    splitter = Splitter(source.channel_count, overlap, source.name)
    full = stream_block_size(job, 0) + overlap
    for values, times in source.chunks():
        times = splitter.conform(times) if len(values) else None
        while len(values):
            room = full - splitter.stop
            splitter.add(values[:room], None if times is None else times[:room], room)
            values, times = values[room:], None if times is None else times[room:]
            if splitter.stop == full:
                yield Block(track, splitter.start, full - overlap, splitter.cut())
                full += stream_block_size(job, splitter.start)
    if splitter.stop > splitter.start:
        yield Block(track, splitter.start, splitter.stop, splitter.cut())

"""Dividing recordings into overlapping blocks, in such a way that each window belongs to exactly one."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..inputs.arrays import Integers
from ..inputs.errors import Option, OptionError
from ..inputs.pauses import NO_PAUSES, MaxGap, PauseFinder
from ..inputs.sources import CHUNK_VALUES, Chunk, Source
from ..sources.arrays import ArraySource
from .ignored import Spans, merge_spans
from .job import Job
from .stream_buffer import StreamBuffer

_LEAST_WORK = 1 << 23  # Windows times their values. Less is not worth handing to another thread.
_VIEWED_VALUES = 1 << 21  # In a block that is a view of an array.
_COPIED_VALUES = 1 << 21  # In all the blocks that are being scanned, where each is a copy.
_FEW_MATCHES = 1024
_PACED_SECONDS = 0.25
_BLOCKS_A_THREAD = 4  # Some parts of a series cost far more than others, so one each would leave threads idle.


class Track(NamedTuple):
    """What a block must know of its recording."""

    number: int
    name: str
    origin: int
    """Where its first sample lies when all recordings are laid end to end."""
    ignored: Spans | None
    has_rate: bool


class Block(NamedTuple):
    """The windows that begin at samples `start` up to `stop` of a recording, and the samples that they cover."""

    track: Track
    start: int
    stop: int
    chunk: Chunk
    pauses: Integers = NO_PAUSES
    """The samples of the chunk that follow a pause."""

    def breaks(self) -> Spans | None:
        """The spans of the chunk that no window may overlap. A pause before sample i is the empty span (i, i)."""
        spans, length = self.track.ignored, len(self.chunk.values)
        if spans is not None:
            spans = spans[spans[:, 1].searchsorted(self.start, "right") :]
            spans = (spans[: spans[:, 0].searchsorted(self.start + length)] - self.start).clip(0, length)
        if not len(self.pauses):
            return spans
        pauses = np.column_stack([self.pauses, self.pauses])
        return pauses if spans is None else merge_spans(np.concatenate([spans, pauses]))

    def count_pauses(self) -> int:
        """Those that no other block of the recording counts."""
        return int(self.pauses.searchsorted(self.stop - self.start, "right")) if len(self.pauses) else 0


def make_block(track: Track, start: int, stop: int, chunk: Chunk, finder: PauseFinder | None) -> Block:
    """`finder` has seen the recording's earlier blocks, or is None if it can have no pauses."""
    if finder is None:
        return Block(track, start, stop, chunk)
    times, is_stated = chunk.times, finder.max_gap != "auto"
    if times is None:
        if is_stated and not track.has_rate:
            raise OptionError(Option("max_gap"), f" needs a time column or a time index, but {track.name} has neither.")
        return Block(track, start, stop, chunk)
    if is_stated and (falls := np.flatnonzero(times[1:] < times[:-1])).size:  # Only joined recordings are unsorted.
        raise OptionError(
            Option("max_gap"),
            f" needs times in order, but {track.name} goes back from {times[falls[0]]} to {times[falls[0] + 1]}. "
            "Join the recordings in order of time.",
        )
    return Block(track, start, stop, chunk, finder.in_block(start, times))


class UnreadSpan(NamedTuple):
    """The windows that begin at samples `start` up to `stop` of a recording that can be read by position."""

    track: Track
    start: int
    stop: int
    source: Source
    finder: PauseFinder | None
    """If there is one, the blocks must be read in order and in one process."""

    def split(self, size: int, shorten: Callable[[int], int] | None = None) -> Iterator["UnreadSpan"]:
        """`shorten` may choose a smaller size for each part in turn."""
        stop = self.start
        while (start := stop) < self.stop:
            most = min(size, self.stop - start)
            stop = start + (most if shorten is None else shorten(most))
            yield UnreadSpan(self.track, start, stop, self.source, self.finder)

    def read(self, overlap: int) -> Block:
        chunk = self.source.read(self.start, self.stop + overlap)
        return make_block(self.track, self.start, self.stop, chunk, self.finder)

    def blocks(self, size: int, overlap: int, shorten: Callable[[int], int] | None = None) -> Iterator[Block]:
        return (part.read(overlap) for part in self.split(size, shorten))


class Pacer:
    """Keeps blocks brief, however hard the search, for a bar or a checkpoint that moves only when one ends."""

    def __init__(self, job: Job, threads: int) -> None:
        self._least, self._threads = least_block(job), threads
        self._in_flight: deque[int] = deque()
        self._done, self._began = 0, time.monotonic()

    def shorten(self, size: int) -> int:
        # The threads ask for another block only when the oldest has ended, which tells how much is done.
        if len(self._in_flight) >= (2 * self._threads if self._threads > 1 else 1):
            self._done += self._in_flight.popleft()
        rate = self._done / (time.monotonic() - self._began + 1e-3) / self._threads
        self._in_flight.append(min(size, max(self._least, int(rate * _PACED_SECONDS))))
        return self._in_flight[-1]


def least_block(job: Job) -> int:
    """The fewest windows that are worth a task. Stored checkpoints of streams depend on it."""
    work = sum(query.size for query in job.plan.queries)
    return max(_LEAST_WORK // max(work, 64), 4 * job.overlap, 1)


def is_viewed(source: Source) -> bool:
    """Whether its blocks are views, which take no time to read and no memory."""
    return isinstance(source, ArraySource) and type(source.array) is np.ndarray and source.array.dtype != object


def block_size(job: Job, span: UnreadSpan, threads: int) -> int:
    """Large enough that Python's share of the time is nothing, and small enough to keep all threads busy."""
    source, length, least = span.source, span.stop - span.start, least_block(job)
    if length <= least:
        return least
    # A thread waits once its block has found much that is still unread, which is rare when few matches are wanted.
    few = job.plan.k is not None and job.plan.k <= _FEW_MATCHES and job.plan.overlap is None and not job.plan.amplitude
    viewed_values = 16 * _VIEWED_VALUES if few else _VIEWED_VALUES
    most = max(least, (viewed_values if is_viewed(source) else _COPIED_VALUES // (2 * threads)) // source.channel_count)
    count = max(-(-length // most), min(length // least, _BLOCKS_A_THREAD * threads) if threads > 1 else 1)
    if count > threads:
        count += -count % threads
    return -(-length // count)


def stream_block_size(job: Job, start: int) -> int:
    """Grows along the stream, so that a short one is still shared among threads. Stored checkpoints depend on it."""
    return max(least_block(job), min(start // 8, CHUNK_VALUES // job.sources[0].channel_count))


def divide(job: Job, firsts: Sequence[int | None]) -> Iterator[UnreadSpan | Block]:
    """Each recording in turn: as a span from its sample in `firsts`, or where that is None as a stream's blocks."""
    origin, max_gap = 0, job.max_gap
    for number, (source, first) in enumerate(zip(job.sources, firsts, strict=True)):
        track = Track(number, source.name, origin, job.ignored[number], source.rate is not None)
        length = 0
        if first is None:
            for block in _split_stream(job, track, source, None if max_gap is None else PauseFinder(max_gap)):
                length = block.stop
                yield block
        elif first < (length := source.length or 0):
            yield UnreadSpan(track, first, length, source, _wind_finder(max_gap, track, source, first))
        origin += length + job.spacing


def _wind_finder(max_gap: MaxGap, track: Track, source: Source, first: int) -> PauseFinder | None:
    """A finder that has seen the samples before `first`, or None if the source has no times."""
    if max_gap is None or ((max_gap == "auto" or track.has_rate) and not has_times(source)):
        return None
    finder = PauseFinder(max_gap)
    for _ in UnreadSpan(track, 0, first, source, finder).blocks(max(1, CHUNK_VALUES // source.channel_count), 0):
        pass
    return finder


def has_times(source: Source) -> bool:
    """Whether a source is known to store times. A stream's show only as it is read."""
    if (stated := getattr(source, "has_times", None)) is not None:
        return bool(stated)
    return source.seekable and not isinstance(source, ArraySource) and source.read(0, 1).times is not None


def _split_stream(job: Job, track: Track, source: Source, finder: PauseFinder | None) -> Iterator[Block]:
    overlap = job.overlap
    buffer = StreamBuffer(source.channel_count, overlap, source.name)
    full = stream_block_size(job, 0) + overlap
    for values, times in source.chunks():
        times = buffer.conform(times) if len(values) else None
        while len(values):
            room = full - buffer.stop
            buffer.add(values[:room], None if times is None else times[:room], room)
            values, times = values[room:], None if times is None else times[room:]
            if buffer.stop == full:
                yield make_block(track, buffer.start, full - overlap, buffer.cut(), finder)
                full += stream_block_size(job, buffer.start)
    if buffer.stop > buffer.start:
        yield make_block(track, buffer.start, buffer.stop, buffer.cut(), finder)

"""What search needs of a series, be it an array, a file or a stream."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .columns import Columns, find_columns

CHUNK_VALUES = 1 << 18
"""How many values, over all channels, a chunk holds where its source is free to choose."""


class Chunk(NamedTuple):
    """Consecutive samples."""

    values: NDArray[Any]
    """Shape (time, channels), of any real dtype, with NaN for gaps."""
    times: NDArray[Any] | None = None
    """Each sample's time, if the source stores one: datetime64, timedelta64 or plain numbers."""

    def cut(self, start: int, stop: int) -> "Chunk":
        return Chunk(self.values[start:stop], None if self.times is None else self.times[start:stop])

    @staticmethod
    def join(chunks: Sequence["Chunk"]) -> "Chunk":
        """A copy of them end to end, with times if all have them."""
        times = [chunk.times for chunk in chunks if chunk.times is not None]
        values = np.concatenate([chunk.values for chunk in chunks])
        return Chunk(values, np.concatenate(times) if len(times) == len(chunks) else None)


def collect(chunks: Iterable[Chunk], start: int, stop: int, *, read_on: bool = False) -> Chunk:
    """The samples from `start` up to `stop` of these chunks. With `read_on`, the later chunks are drawn too."""
    parts: list[Chunk] = []
    offset = 0
    for chunk in chunks:
        if not parts or (offset < stop and start < offset + len(chunk.values)):
            parts.append(chunk.cut(max(0, start - offset), max(0, stop - offset)))
        offset += len(chunk.values)
        if offset >= stop and not read_on:
            break
    return Chunk.join(parts)


class Reordered(Exception):
    """A source met rows out of time order and now gives them sorted, so its reader must start again.

    It is raised at most once, and never by a source that is `seekable`.
    """


class Source(ABC):
    """A series that is read a chunk at a time. Sources that are `seekable` pickle, for a cluster's workers."""

    name: str = "series"
    """What messages and `Matches.sources` call it."""
    channels: tuple[str, ...] | None = None
    """The channels' names, if it has any."""
    channel_count: int
    rate: float | None = None
    """Samples a second, if the source states it. Without stored times, sample i lies at i / rate seconds."""
    timezone: Any = None
    """The zone in which the user's own times are, if any. Those in chunks are then in UTC."""
    has_other_units: bool = False
    """Whether its times are plain numbers that are known not to be seconds."""
    length: int | None = None
    """The number of samples, or None if only reading it all would tell."""
    seekable: bool = False
    """Whether `length` is known and `read` costs only what it returns."""
    repeatable: bool = True
    """False for a stream, which can be read only once."""
    sequential: bool = False
    """Whether `chunks` is far cheaper than overlapping reads, as when the samples are compressed in large pieces."""
    remarks: tuple[str, ...] = ()
    """What was guessed about the samples or done to them, in order, for a recording's summary."""

    def _describe_as(self, other: "Source") -> None:
        """Take on all that describes another source, but for its length."""
        self.name, self.channels, self.channel_count = other.name, other.channels, other.channel_count
        self.rate, self.timezone, self.has_other_units = other.rate, other.timezone, other.has_other_units
        self.seekable, self.repeatable, self.sequential = other.seekable, other.repeatable, other.sequential

    @abstractmethod
    def chunks(self) -> Iterator[Chunk]:
        """Every sample in order, in chunks of a few megabytes at most."""

    @abstractmethod
    def read(self, start: int, stop: int) -> Chunk:
        """The samples from `start` up to `stop`, or up to the end if that comes first."""

    def select(self, columns: Columns) -> "Source":
        """These channels, by name or position, in this order."""
        return _Selection(self, find_columns(columns, self.channels, self.channel_count, self.name))

    def is_portable(self) -> bool:
        """Whether it pickles as a reference, from which another process can read any part."""
        return self.seekable

    def reads_concurrently(self) -> bool:
        """Whether several threads can `read` at once, in any order, and get done sooner by it."""
        return False

    def progress(self) -> float | None:
        """The share of its file that the current pass has read, where the length cannot tell."""
        return None

    def fingerprint(self) -> str | None:
        """Text that changes whenever the samples do, or None if only reading them all would tell."""
        return None

    @property
    def paths(self) -> tuple[Path, ...]:
        """Every file that it reads."""
        return ()

    def check_unchanged(self) -> None:
        """Raise InputChanged, which names the file, if that is no longer what was opened. Reading checks this too."""
        return


class SeekableSource(Source):
    """A source that needs to define only `read`."""

    length: int
    seekable = True

    def chunks(self) -> Iterator[Chunk]:
        step = max(1, CHUNK_VALUES // self.channel_count)
        return (self.read(start, start + step) for start in range(0, self.length, step))


class _Selection(Source):
    def __init__(self, whole: Source, places: list[int]) -> None:
        self._describe_as(whole)
        self.channels = whole.channels and tuple(whole.channels[place] for place in places)
        self._whole, self._places, self.channel_count, self.length = whole, places, len(places), whole.length

    def chunks(self) -> Iterator[Chunk]:
        return map(self._narrow, self._whole.chunks())

    def read(self, start: int, stop: int) -> Chunk:
        return self._narrow(self._whole.read(start, stop))

    def _narrow(self, chunk: Chunk) -> Chunk:
        return Chunk(chunk.values.take(self._places, axis=1), chunk.times)

    def is_portable(self) -> bool:
        return self._whole.is_portable()

    def fingerprint(self) -> str | None:
        whole = self._whole.fingerprint()
        return whole and f"{whole} {self._places}"

    @property
    def paths(self) -> tuple[Path, ...]:
        return self._whole.paths

    def check_unchanged(self) -> None:
        self._whole.check_unchanged()

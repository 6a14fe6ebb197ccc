"""What the sources that are computed from another source share."""

from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from ..inputs.arrays import Integers
from ..inputs.columns import Columns
from ..inputs.pauses import NO_PAUSES, MaxGap, PauseFinder
from ..inputs.sources import CHUNK_VALUES, Chunk, Reordered, Source, collect

Marked = tuple[Chunk, Integers]
"""A chunk, and the positions in the whole series of those of its samples that follow a pause."""


class DerivedSource(Source):
    """Samples computed from those of `inner` as they are read, and the same to the bit however they are read."""

    def __init__(self, inner: Source, setting: Any, max_gap: MaxGap) -> None:
        self.inner, self.setting, self.max_gap = inner, setting, max_gap
        self._describe_as(inner)
        self._is_read_through = False

    @property
    def remarks(self) -> tuple[str, ...]:  # type: ignore[override]
        return *self.inner.remarks, self._remark()

    @abstractmethod
    def _remark(self) -> str: ...

    @abstractmethod
    def marked_chunks(self) -> Iterator[Marked]:
        """Every sample in order, from one pass over `inner`."""

    @abstractmethod
    def _seek(self, start: int, stop: int) -> Chunk:
        """`read` for a seekable source."""

    def chunks(self) -> Iterator[Chunk]:
        length, step = 0, max(1, CHUNK_VALUES // self.channel_count)
        for chunk, _ in self.marked_chunks():
            count = len(chunk.values)
            length += count
            yield from (chunk.cut(start, start + step) for start in range(0, count, step))
        self.length, self._is_read_through = length, True

    def read(self, start: int, stop: int) -> Chunk:
        if self.seekable:
            return self._seek(start, stop)
        if not self.repeatable:
            self.inner.read(0, 0)  # A piped file keeps its samples from here on, and an iterator refuses.
        try:  # Until the end has been seen once, a later row might belong earlier.
            return collect(self.chunks(), start, stop, read_on=not self._is_read_through)
        except Reordered:
            return collect(self.chunks(), start, stop)

    def select(self, columns: Columns) -> Self:
        return type(self)(self.inner.select(columns), self.setting, self.max_gap)

    def is_portable(self) -> bool:
        return self.inner.is_portable()

    def fingerprint(self) -> str | None:
        inner = self.inner.fingerprint()
        return inner and f"{inner} {type(self).__name__} {self.setting!r} {self.max_gap!r} {self.inner.rate}"

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.inner.paths

    def check_unchanged(self) -> None:
        self.inner.check_unchanged()

    def progress(self) -> float | None:
        return self.inner.progress()

    def __getstate__(self) -> dict[str, Any]:
        # The length is stored so that unpickling needs no file.
        names = ("inner", "setting", "max_gap", "rate", "length")
        return {"version": 1} | {name: getattr(self, name) for name in names}

    def __setstate__(self, state: dict[str, Any]) -> None:
        DerivedSource.__init__(self, state["inner"], state["setting"], state["max_gap"])
        self.rate, self.length = state["rate"], state["length"]


def mark_pauses(source: Source, max_gap: MaxGap) -> Iterator[Marked]:
    """A source's chunks with its pauses. A derived source knows its own, which even times would no longer show."""
    if isinstance(source, DerivedSource):
        return source.marked_chunks()
    finder = PauseFinder(max_gap)
    return ((chunk, NO_PAUSES if chunk.times is None else finder.feed(chunk.times)) for chunk in source.chunks())

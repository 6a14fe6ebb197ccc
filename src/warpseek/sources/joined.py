"""Recordings joined end to end."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..inputs.sources import Chunk, Source


class JoinedSource(Source):
    """Consecutive parts of one recording, which have the same channels and rate."""

    def __init__(self, parts: Sequence[Source]) -> None:
        self._describe_as(parts[0])
        self.parts, self.name = parts, f"{parts[0].name} to {parts[-1].name}"
        self.has_other_units = any(part.has_other_units for part in parts)
        self.seekable = all(part.seekable for part in parts)
        self.repeatable = all(part.repeatable for part in parts)
        self.sequential = any(part.sequential for part in parts)
        self._lengths = [part.length for part in parts]  # `chunks` fills in those unknown.
        if None not in self._lengths:
            self.length = sum(filter(None, self._lengths))

    def chunks(self) -> Iterator[Chunk]:
        for number, part in enumerate(self.parts):
            length = 0
            for chunk in part.chunks():
                length += len(chunk.values)
                yield chunk
            self._lengths[number] = length

    def read(self, start: int, stop: int) -> Chunk:
        pieces = []
        for part, length in zip(self.parts, self._lengths, strict=True):
            length = sum(len(chunk.values) for chunk in part.chunks()) if length is None else length
            if start < length:
                pieces.append(part.read(max(start, 0), stop))
            start, stop = start - length, stop - length
            if stop <= 0:
                break
        if len(pieces) < 2:
            return pieces[0] if pieces else self.parts[-1].read(0, 0)
        return Chunk.join(pieces)

    def is_portable(self) -> bool:
        return all(part.is_portable() for part in self.parts)

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(path for part in self.parts for path in part.paths)

    def check_unchanged(self) -> None:
        for part in self.parts:
            part.check_unchanged()

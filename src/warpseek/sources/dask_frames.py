"""A source for Dask's Series and DataFrame."""

import copy
from collections.abc import Iterator
from typing import Any

from ..inputs.columns import Columns
from ..inputs.sources import Chunk, Source, collect
from .streams import StreamSource


class DaskFrameSource(Source):
    """Computes one partition at a time, and reads them as a stream of frames, so their times must be in order."""

    def __init__(self, frame: Any, name: str) -> None:
        self.name, self._frame = name, frame
        first = self._stream()
        self.channels, self.channel_count = first.channels, first.channel_count
        self.timezone, self.has_other_units = first.timezone, first.has_other_units
        self._signal_in_text = first.signal_in_text

    def _stream(self) -> StreamSource:
        return StreamSource((part.compute() for part in self._frame.partitions), self.name, 1, None)

    def chunks(self) -> Iterator[Chunk]:
        stream = self._stream()
        stream.signal_in_text = self._signal_in_text
        return stream.chunks()

    def select(self, columns: Columns) -> Source:
        chosen = copy.copy(self)
        chosen._signal_in_text = None
        return Source.select(chosen, columns)

    def read(self, start: int, stop: int) -> Chunk:
        return collect(self.chunks(), start, stop)

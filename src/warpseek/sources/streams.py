"""Reading a stream's pieces, which may be numbers, arrays or data frames."""

import copy
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..inputs.arrays import as_numbers
from ..inputs.columns import Columns, list_channels
from ..inputs.sources import Chunk, Source
from .frames import FrameSource, Layout, is_frame, refuse_signal_in_text


def as_piece(piece: Any, name: str, channel_count: int, channels_first: bool | None) -> Chunk:
    """One piece of a stream whose query has `channel_count` channels: a number, a sample, or any number of samples."""
    values, times = piece if isinstance(piece, Chunk) else (piece, None)
    values = as_numbers(values, name)
    if values.ndim > 2:
        raise ValueError(f"{name} must have shape (time,) or (time, channels), but has shape {values.shape}.")
    if values.ndim == 2:
        return Chunk(values.T if channels_first else values, times)
    return Chunk(values.reshape(-1, channel_count if values.size in (0, channel_count) else 1), times)


def require_time_order(times: Any, latest: Any, name: str) -> None:
    """A stream cannot be sorted. `latest` is the time of the sample before these, or None."""
    times = np.concatenate([times[:1] if latest is None else [latest], times])  # A lone first time may be missing.
    if (faults := np.flatnonzero(~(times[1:] >= times[:-1]))).size:
        before, after = times[faults[0] : faults[0] + 2]
        fault = f"the time {after} after {before}" if after == after else f"a sample with no time ({after})"
        raise ValueError(f"{name} has {fault}, but a stream's times must be in order.")


class StreamSource(Source):
    """An iterator of arrays, frames or numbers, which is read once."""

    repeatable = False
    signal_in_text: str | None = None
    """A column that the first frame stores as strings. It is refused unless the channels are chosen."""

    def __init__(self, pieces: Iterable[Any], name: str, channel_count: int, channels_first: bool | None) -> None:
        self.name, self.channel_count, self._channels_first = name, channel_count, channels_first
        self._pieces = (piece for piece in pieces if not (hasattr(piece, "__len__") and 0 in np.shape(piece)[:1]))
        self._unread = list(itertools.islice(self._pieces, 1))
        if not self._unread:
            raise ValueError(f"{name} is empty: its iterator gave no samples. An iterator can be searched only once.")
        self._layout: Layout | None = None
        if self._is_frame(first := self._unread[0]):
            frame = FrameSource(first, name, False, sort=False)
            self._layout, self.has_other_units = frame.layout, frame.has_other_units
            self.channels, self.channel_count, self.timezone = frame.channels, frame.channel_count, frame.timezone
            self.signal_in_text = frame.signal_in_text
        else:
            self.channel_count = as_piece(first, name, channel_count, channels_first).values.shape[1]

    def _is_frame(self, piece: Any) -> bool:
        return not isinstance(piece, np.ndarray) and not self._channels_first and is_frame(piece)

    def _as_chunk(self, piece: Any, name: str) -> Chunk:
        if not self._is_frame(piece):
            return as_piece(piece, name, self.channel_count, self._channels_first)
        frame = FrameSource(piece, name, False, sort=False, like=self._layout)
        if self.channels and self.channels != frame.channels:
            frame = frame.select(self.channels)
        return frame.read(0, frame.length)

    def chunks(self) -> Iterator[Chunk]:
        if not self._unread:
            raise ValueError(f"{self.name} is a stream that has been read already.")
        refuse_signal_in_text(self.signal_in_text, self.name)
        latest = None
        for number, piece in enumerate(itertools.chain([self._unread.pop()], self._pieces)):
            name = f"Chunk {number} of {self.name}"
            chunk = self._as_chunk(piece, name)
            if chunk.values.shape[1] != self.channel_count:
                raise ValueError(
                    f"{name} has shape {chunk.values.shape}, but the first had "
                    f"{list_channels(None, self.channel_count)}. "
                    "Every chunk is (time, channels), or (channels, time) with channels_first=True."
                )
            if chunk.times is not None and len(chunk.times):
                require_time_order(chunk.times, latest, name)
                latest = chunk.times[-1]
            yield chunk

    def select(self, columns: Columns) -> Source:
        chosen = copy.copy(self)
        chosen.signal_in_text = None
        return Source.select(chosen, columns)

    def read(self, start: int, stop: int) -> Chunk:
        raise ValueError(f"{self.name} is a stream, so its samples cannot be read again.")

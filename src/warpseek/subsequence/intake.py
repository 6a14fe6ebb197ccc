"""Checking the chunks that a user pushes to a live search."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.columns import list_channels
from ..inputs.pauses import require_same_unit
from ..inputs.sources import Chunk, Source
from ..inputs.times import as_times, zone_of
from ..sources.arrays import is_instance, open_array
from ..sources.frames import FrameSource, Layout, counts_other_units, is_frame
from ..sources.opening import conform
from ..sources.streams import as_piece, require_time_order
from .options import SearchOptions


class Intake:
    """Turns one stream's numbers, arrays and frames into chunks with the query's channels, and times in order.

    Its attributes are replaced and never changed in place, so `copy.copy` takes a snapshot.
    """

    def __init__(self, query: Source, options: SearchOptions) -> None:
        self._query, self._max_gap, self._channels_first = query, options.max_gap, options.channels_first
        self.begun = False
        self.latest: Any = None
        """The last sample's time, if the stream has times."""
        self.layout: Layout | None = None
        """The roles of the first frame's columns, which later frames may be too short to show."""
        self.timezone: Any = None

    def admit(self, chunk: Any, times: Any) -> Chunk:
        frame = None
        if type(chunk) not in (np.ndarray, float) and not self._channels_first and is_frame(chunk) and len(chunk):
            if len(chunk.shape) == 2 or self._query.channel_count == 1:
                frame = FrameSource(chunk, "chunk", False, sort=False, like=self.layout)
                chunk = conform(frame, self._query).read(0, len(chunk))
            elif is_instance(chunk, "pandas", "Series"):  # With several channels, a series is a frame's row.
                row = open_array(chunk.to_numpy()[None], "chunk", False)
                row.channels = tuple(map(str, chunk.index))
                chunk = conform(row, self._query).read(0, 1)
        checked = self._check(chunk, times)
        if not self.begun and len(checked.values):
            self.begun, self.layout = True, frame.layout if frame else None
            if frame and times is None:
                self.timezone = frame.timezone
                require_same_unit(self._max_gap, frame.has_other_units, "the stream")
            elif checked.times is not None:
                self.timezone = zone_of(times)
                if self._max_gap not in (None, "auto"):
                    is_other = counts_other_units(getattr(times, "name", ""), checked.times)
                    require_same_unit(self._max_gap, is_other, "the stream")
        return checked

    def _check(self, chunk: Any, times: Any) -> Chunk:
        wanted = self._query.channel_count
        piece = as_piece(chunk, "chunk", wanted, self._channels_first)
        count, channels = piece.values.shape
        if not count:
            return Chunk(piece.values)
        if channels != wanted:
            raise ValueError(
                f"chunk has shape {np.shape(chunk)}, but the query has {list_channels(None, wanted)}. "
                f"A chunk is {'(channels, time)' if self._channels_first else '(time, channels)'}, or one sample."
            )
        given = piece.times if times is None else times
        if given is None:
            return piece
        times = as_times(given)
        if times is None or times.size != count or times.ndim > 1:
            raise ValueError(f"times must be {count} numbers or dates, one for each sample, but got {given!r}.")
        return Chunk(piece.values, times.reshape(-1))

    def follow(self, times: NDArray[Any]) -> None:
        """Note the next times, which must be of the same type as those before and no earlier."""
        require_time_order(times, self.latest, "chunk")
        self.latest = times[-1]

"""Gathering a stream's chunks, of any sizes, into overlapping blocks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.sources import Chunk
from ..inputs.times import widen_times


class StreamBuffer:
    """Holds the samples from `start` up to `stop`.

    It never overwrites one, so blocks stay valid for other threads, and it can be rewound.
    """

    def __init__(self, channel_count: int, overlap: int, name: str, start: int = 0) -> None:
        self.start = self.stop = self._origin = start
        self.time_type: np.dtype[Any] | None = None
        self._overlap, self._name = overlap, name
        self._values = np.empty((0, channel_count))
        self._times: NDArray[Any] | None = None
        self.begun = False

    def mark(self) -> tuple[Any, ...]:
        """Its present state, for `rewind`."""
        return self.start, self.stop, self.begun, self.time_type, self._origin, self._values, self._times

    def rewind(self, mark: tuple[Any, ...]) -> None:
        self.start, self.stop, self.begun, self.time_type, self._origin, self._values, self._times = mark

    def conform(self, times: NDArray[Any] | None) -> NDArray[Any] | None:
        """Times in the type that the first samples set, or an error. This changes nothing."""
        if times is None and self.time_type is None:
            return None
        if times is not None and not self.begun:
            fine = np.dtype(f"{times.dtype.kind}8[us]") if times.dtype.kind in "Mm" else times.dtype
            return widen_times(times.astype(np.promote_types(times.dtype, fine), copy=False))
        if times is None or self.time_type is None:
            raise ValueError(f"{self._name} has times for some samples but not for others. Give them for all or none.")
        if times.dtype == self.time_type:
            return times
        kinds = {times.dtype.kind, self.time_type.kind}
        if (len(kinds) == 1 or kinds <= set("iuf")) and ((converted := times.astype(self.time_type)) == times).all():
            return converted
        raise ValueError(
            f"{self._name} has times of type {times.dtype} after times of type {self.time_type}, which cannot hold "
            "them. Use one type throughout."
        )

    def add(self, values: NDArray[Any], times: NDArray[Any] | None, room: int) -> None:
        """Append samples with conformed times. If that needs new memory, it takes room for `room` samples more."""
        if not self.begun:
            self.begun, self.time_type = True, None if times is None else times.dtype
            self._move(max(len(values), room))
        count, first = len(values), self.stop - self._origin
        if first + count > len(self._values):
            self._move(max(count, room))
            first = self.stop - self._origin
        self._values[first : first + count] = values
        if self._times is not None:
            self._times[first : first + count] = times
        self.stop += count

    def _move(self, room: int) -> None:
        held, count = self.peek(), self.stop - self.start
        values = np.empty((count + room, self._values.shape[1]))
        values[:count] = held.values
        times = None if self.time_type is None else np.empty(count + room, self.time_type)
        if times is not None and held.times is not None:
            times[:count] = held.times
        self._values, self._times, self._origin = values, times, self.start  # All at once, in case of Ctrl-C.

    def peek(self) -> Chunk:
        first, stop = self.start - self._origin, self.stop - self._origin
        return Chunk(self._values[first:stop], None if self._times is None else self._times[first:stop])

    def cut(self) -> Chunk:
        """All that is held, as a block. Only the overlap stays, which windows still to come will need."""
        block = self.peek()
        self.start = max(self.start, self.stop - self._overlap)
        return block

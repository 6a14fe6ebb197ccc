"""A source whose short gaps are interpolated."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..inputs.arrays import Integers
from ..inputs.durations import Duration
from ..inputs.filling import NO_LIMIT, Anchors, Filler, interpolate
from ..inputs.names import counted
from ..inputs.pauses import NO_PAUSES, MaxGap
from ..inputs.sources import CHUNK_VALUES, Chunk, Source
from .derived import DerivedSource, Marked, mark_pauses
from .durations import in_samples

_FIRST_LOOK = 64

_Anchor = tuple[int, float]


class FilledSource(DerivedSource):
    """Each channel's gaps of up to `limit`, as `as_fill` gives it, filled with a line between their two neighbours.

    Gaps at the ends and across a pause stay as they are. No row is added, so positions are those of `inner`.
    """

    def __init__(self, inner: Source, limit: int | Duration, max_gap: MaxGap = "auto") -> None:
        super().__init__(inner, in_samples(limit, "fill", [inner]), max_gap)
        self.length = inner.length

    def _remark(self) -> str:
        return "filled" if self.setting == NO_LIMIT else f"gaps of up to {counted(self.setting, 'sample')} filled"

    def marked_chunks(self) -> Iterator[Marked]:
        filler, pauses, position = Filler(self.setting, self.channel_count), NO_PAUSES, 0
        for chunk, found in mark_pauses(self.inner, self.max_gap):
            chunk, pauses = filler.push(chunk, found), np.concatenate([pauses, found])
            position += len(chunk.values)
            yield chunk, pauses[pauses < position]
            pauses = pauses[pauses >= position]
        if rest := filler.flush():
            yield rest, pauses

    def chunks(self) -> Iterator[Chunk]:
        if not self.seekable or self.sequential:
            return super().chunks()
        step = max(1, CHUNK_VALUES // self.channel_count)  # Seeking holds nothing back, however long a gap is.
        return (self._seek(start, start + step) for start in range(0, self.length or 0, step))

    def _seek(self, start: int, stop: int) -> Chunk:
        values, times = chunk = self.inner.read(start, stop)
        if values.dtype.kind != "f" or (known := np.isfinite(values)).all():
            return chunk
        before, after = Anchors.none(self.channel_count), Anchors.none(self.channel_count)
        for side, (anchors, row) in enumerate([(before, 0), (after, len(values) - 1)]):
            for channel in np.flatnonzero(~known[row]).tolist():
                anchors.positions[channel], anchors.values[channel] = self._around(start + row, channel)[side]
        pauses = NO_PAUSES if times is None and not isinstance(self.inner, DerivedSource) else self._pauses
        return Chunk(interpolate(values, start, self.setting, pauses, before, after), times)

    @cached_property
    def _pauses(self) -> Integers:
        return np.concatenate([pauses for _, pauses in mark_pauses(self.inner, self.max_gap)])

    @cached_property
    def _latest_gaps(self) -> dict[int, tuple[_Anchor, _Anchor]]:
        """By channel. A gap that spans many blocks would otherwise be read through again for each."""
        return {}

    def _around(self, position: int, channel: int) -> tuple[_Anchor, _Anchor]:
        """The known samples on each side of the gap that holds this position."""
        ends = self._latest_gaps.get(channel)
        if ends is None or not ends[0][0] < position < ends[1][0]:
            ends = self._nearest_known(position, channel, -1), self._nearest_known(position, channel, 1)
            self._latest_gaps[channel] = ends
        return ends

    def _nearest_known(self, position: int, channel: int, direction: int) -> _Anchor:
        """Its position and value; or, at an end or past the limit, the first position not looked at, and NaN."""
        reach = min(self.setting, position if direction < 0 else (self.length or 0) - 1 - position)
        done = 0
        while done < reach:
            count = min(reach - done, max(done, _FIRST_LOOK), max(1, CHUNK_VALUES // self.channel_count))
            start = position - done - count if direction < 0 else position + done + 1
            outward = self.inner.read(start, start + count).values[::direction, channel]
            if len(known := np.flatnonzero(np.isfinite(outward))):
                return position + direction * (done + int(known[0]) + 1), float(outward[known[0]])
            done += count
        return position + direction * (done + 1), np.nan

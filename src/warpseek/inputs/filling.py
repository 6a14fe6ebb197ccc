"""Filling short gaps by linear interpolation, in a block of samples or as a stream arrives."""

import copy
from numbers import Integral
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .arrays import Doubles, Integers
from .durations import Duration, as_seconds, is_duration
from .errors import Option, OptionError
from .pauses import NO_PAUSES, MaxGap, PauseFinder
from .sources import Chunk

Fill = int | Duration | Literal["linear"]
"""The longest gap to fill: a number of samples, a duration, or "linear" for no limit."""

NO_LIMIT = 1 << 62


def as_fill(fill: Fill) -> int | Duration:
    """A number of samples, which is `NO_LIMIT` for "linear", or a duration that a series' rate must yet settle."""
    if isinstance(fill, str) and fill == "linear":
        return NO_LIMIT
    if is_duration(fill):
        as_seconds(fill, "fill")
        return fill
    if isinstance(fill, Integral) and not isinstance(fill, bool) and fill >= 0:
        return min(int(fill), NO_LIMIT)
    rule = "the longest gap to fill, in samples (3) or as a time ('2h'), or 'linear' for no limit"
    raise OptionError(Option("fill"), f" must be {rule}, but got {fill!r}.")


class Anchors(NamedTuple):
    """For each channel, the nearest known sample on one side of a block. Its value is NaN if there is none."""

    positions: Integers
    values: Doubles

    @classmethod
    def none(cls, channel_count: int) -> Self:
        return cls(np.zeros(channel_count, np.int64), np.full(channel_count, np.nan))


def between(left: Doubles, right: Doubles, offsets: NDArray[Any], spans: NDArray[Any]) -> Doubles:
    """The values at these offsets along lines from `left` to `right`. Equal ends give exactly their own value."""
    with np.errstate(over="ignore", invalid="ignore"):
        values = (right - left) / spans * offsets + left
        if not (overflows := np.isinf(values)).any():
            return values
        return np.where(overflows, left * (1 - offsets / spans) + right * (offsets / spans), values)


def interpolate(
    values: NDArray[Any], start: int, limit: int, pauses: Integers, before: Anchors, after: Anchors
) -> Doubles:
    """A copy of the (time, channels) block at position `start`, with each channel's gaps of up to `limit` filled.

    A gap needs a known sample on both sides, and no pause between the two. `pauses` are the sorted positions of the
    samples that follow one.
    """
    filled = np.array(values, np.float64)
    missing = ~np.isfinite(filled)
    for channel in np.flatnonzero(missing.any(axis=0)):
        column, rows = filled[:, channel], np.flatnonzero(missing[:, channel])
        firsts = np.flatnonzero(np.diff(rows, prepend=-2) > 1)
        counts = np.diff(firsts, append=len(rows))
        left, right = rows[firsts] - 1 + start, rows[firsts] + counts + start
        left_values, right_values = column.take(left - start, mode="clip"), column.take(right - start, mode="clip")
        if rows[0] == 0:
            left[0], left_values[0] = before.positions[channel], before.values[channel]
        if rows[-1] == len(column) - 1:
            right[-1], right_values[-1] = after.positions[channel], after.values[channel]
        is_unbroken = pauses.searchsorted(left, "right") == pauses.searchsorted(right, "right")
        is_filled = (right - left - 1 <= limit) & is_unbroken & ~np.isnan(left_values) & ~np.isnan(right_values)
        gaps = np.flatnonzero(is_filled).repeat(counts[is_filled])
        rows = rows[is_filled.repeat(counts)]
        offsets = rows + start - left[gaps]
        column[rows] = between(left_values[gaps], right_values[gaps], offsets, (right - left)[gaps])
    return filled


class Filler:
    """Fills a stream's gaps of up to `limit` samples, with the same result however the stream is cut into chunks.

    A sample is held back while a gap at or before it may yet be filled, so the output lags by up to `limit` samples.
    Attributes are replaced and never changed in place, so `copy.copy` takes a snapshot.

    >>> from warpseek.inputs.filling import Chunk, Filler
    >>> filler = Filler(limit=2, channel_count=1)
    >>> [filler.push(Chunk(np.array([[value]]))).values.ravel().tolist() for value in (1, np.nan, 3.0)]
    [[1], [], [2.0, 3.0]]
    """

    def __init__(self, limit: int, channel_count: int, max_gap: MaxGap = "auto") -> None:
        self.limit, self._finder = limit, PauseFinder(max_gap)
        self._start = self._stop = 0  # The held samples lie from one up to the other.
        self._held: tuple[Chunk, ...] = ()
        self._pauses = NO_PAUSES
        self._before = self._latest = Anchors.none(channel_count)  # Before the held samples, and among all so far.

    def push(self, chunk: Chunk, pauses: Integers | None = None) -> Chunk:
        """The samples that are now final, which may be none. `pauses` spares finding them from the chunk's times."""
        count, start = len(chunk.values), self._stop
        if not count:
            return chunk
        if pauses is None:
            self._finder = copy.copy(self._finder)  # A snapshot shares the old one.
            pauses = NO_PAUSES if chunk.times is None else self._finder.feed(chunk.times)
        known, self._stop = np.isfinite(chunk.values), start + count
        if not self._held and known.all():
            last = np.array(chunk.values[-1], np.float64)
            self._start, self._pauses = self._stop, NO_PAUSES
            self._before = self._latest = Anchors(np.full(len(last), self._stop - 1), last)
            return chunk
        self._pauses = np.concatenate([self._pauses, pauses])
        self._note_latest(chunk.values, known, start)
        self._hold(chunk)
        positions, values = self._latest
        is_open = ~np.isnan(values) & (self._stop - positions - 1 <= self.limit)
        stop = int(positions.min(where=is_open, initial=self._stop - 1)) + 1
        return self._release(stop) if stop > self._start else chunk.cut(0, 0)

    def flush(self) -> Chunk | None:
        """What is still held, as the stream ends: a gap at the very end stays one. None if nothing is."""
        held = self._release(self._stop) if self._held else None
        self._before = self._latest = Anchors.none(len(self._latest.values))
        return held

    def _note_latest(self, values: NDArray[Any], known: NDArray[np.bool_], start: int) -> None:
        rows, is_seen = len(known) - 1 - known[::-1].argmax(axis=0), known.any(axis=0)
        positions = np.where(is_seen, start + rows, self._latest.positions)
        latest = np.where(is_seen, values[rows, np.arange(len(rows))], self._latest.values)
        self._latest = Anchors(positions, np.where(positions < self._pauses.max(initial=0), np.nan, latest))

    def _hold(self, chunk: Chunk) -> None:
        # Joining neighbours of like size keeps both the number of chunks and the copying small in a long gap.
        held = [*self._held, Chunk.join([chunk])]
        while len(held) > 1 and len(held[-2].values) <= len(held[-1].values):
            held[-2:] = [Chunk.join(held[-2:])]
        self._held = tuple(held)

    def _release(self, stop: int) -> Chunk:
        values, times = self._held[0] if len(self._held) == 1 else Chunk.join(self._held)
        nothing_after = Anchors.none(values.shape[1])
        filled = Chunk(interpolate(values, self._start, self.limit, self._pauses, self._before, nothing_after), times)
        count, self._start = stop - self._start, stop
        # The rest is held as filled so far. Its only gaps that may yet close begin just after the latest known samples.
        self._held = (Chunk.join([filled.cut(count, len(values))]),) if count < len(values) else ()
        positions, latest = self._latest
        self._before = Anchors(positions, np.where(positions < stop, latest, np.nan))
        self._pauses = self._pauses[self._pauses >= stop]
        return filled.cut(0, count)

    def state(self) -> dict[str, Any]:
        """Numbers, text and arrays alone, for `from_state`. Whoever stores it gives it a version."""
        return {
            "limit": self.limit,
            "finder": (self._finder.max_gap, self._finder.state()),
            "span": (self._start, self._stop),
            "held": [tuple(chunk) for chunk in self._held],
            "pauses": self._pauses,
            "anchors": (tuple(self._before), tuple(self._latest)),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        filler = cls(state["limit"], 0, state["finder"][0])
        filler._finder.restore(state["finder"][1])
        (filler._start, filler._stop), filler._pauses = state["span"], state["pauses"]
        filler._held = tuple(Chunk(*chunk) for chunk in state["held"])
        filler._before, filler._latest = (Anchors(*anchors) for anchors in state["anchors"])
        return filler

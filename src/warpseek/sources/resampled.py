"""A source on an even grid of times."""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.durations import spell_seconds
from ..inputs.errors import Option, OptionError
from ..inputs.filling import between
from ..inputs.pauses import NO_PAUSES, MaxGap
from ..inputs.sources import CHUNK_VALUES, Chunk, Source
from .derived import DerivedSource, Marked, mark_pauses
from .summary import RESAMPLED

_HEAD = 64  # The samples that settle the grid. A live stream waits for them.
_BREAK = 10.001  # So many usual steps are a break, such as a market's night, across which no line is drawn.
_INDEX_SPACING = 4096


class _Grid(NamedTuple):
    """Where the new samples lie. A *place* is a time on this grid: sample k of the output has place k."""

    step: Any
    """A timedelta64, seconds, or for a series that has only a rate, a number of its samples."""
    origin: Any
    """The time of place 0; or for plain numbers, that time divided by the step."""
    averages: bool = False
    """Whether each new sample is the mean of those from its time up to the next one's."""
    longest: float = math.inf
    """The longest step between two samples, in places, that is interpolated."""

    @classmethod
    def of(cls, head: NDArray[Any], step: float, max_gap: MaxGap) -> Self:
        """From the first times of a series, and the step in their unit or in seconds."""
        if head.dtype.kind in "Mm":
            nanoseconds = max(1, round(step * 1e9))
            unit, size = next(each for each in (("s", 10**9), ("us", 1000), ("ns", 1)) if nanoseconds % each[1] == 0)
            spacing: Any = np.timedelta64(nanoseconds // size, unit)  # type: ignore[call-overload]
            epoch = np.zeros((), f"{head.dtype.kind}8[{unit}]")
            grid = cls(spacing, epoch + (head[0].astype(np.result_type(head, epoch)) - epoch) // spacing * spacing)
        else:
            grid = cls(step, math.floor(float(head[0]) / step))
        places = grid.places(head)
        steps = np.diff(places)
        if not len(steps):
            return grid._replace(averages=True)
        usual = float(np.median(steps[steps > 0])) if steps.any() else math.inf
        # Coarse stamps repeat, so the samples may be far denser than their usual step says.
        averages = bool(min(usual, steps.mean()) < 0.501)
        first = math.floor(places[0]) if averages else math.ceil(places[0])
        origin = grid.origin + first * (grid.step if head.dtype.kind in "Mm" else 1)
        return cls(grid.step, origin, averages, max(_BREAK * usual, 1) if max_gap == "auto" else math.inf)

    def places(self, times: NDArray[Any]) -> Doubles:
        if times.dtype.kind in "Mm":
            whole, part = np.divmod(times - self.origin, self.step)
            return whole + part / self.step
        places = times.astype(np.float64) / self.step
        # 0.3 / 0.1 falls short of 3, but only through rounding.
        rounding = 2 * np.finfo(times.dtype if times.dtype.kind == "f" else np.float64).eps * np.abs(places)
        nearest = np.rint(places)
        return np.where(np.abs(places - nearest) <= np.minimum(rounding + 1e-9, 0.01), nearest, places) - self.origin

    def knots(self, times: NDArray[Any]) -> Doubles:
        """The place at which each sample counts. Those that share one are averaged."""
        return np.floor(self.places(times)) if self.averages else self.places(times)

    def times(self, start: int, stop: int) -> NDArray[Any]:
        steps = np.arange(start, stop)
        if isinstance(self.step, np.timedelta64):
            return self.origin + steps * self.step
        rate = round(1 / self.step)  # Dividing by 10 gives 0.3, where multiplying by 0.1 does not.
        return (self.origin + steps) / rate if rate and 1 / rate == self.step else (self.origin + steps) * self.step


class _Line(NamedTuple):
    """The broken line through some consecutive samples, from which new ones are read off."""

    places: Doubles
    values: Doubles
    is_joined: NDArray[np.bool_]
    """Whether a line is drawn from each knot to the next."""
    pauses: Integers
    """The new samples that follow a pause's beginning."""

    @classmethod
    def through(cls, chunk: Chunk, pauses: Integers, grid: _Grid) -> Self:
        """`pauses` are positions in the chunk, which has times."""
        assert chunk.times is not None
        places = grid.places(chunk.times)
        knots = np.floor(places) if grid.averages else places
        firsts = np.flatnonzero(np.diff(knots, prepend=-np.inf))
        follows_pause = np.isin(firsts[1:], pauses)
        is_joined = ~follows_pause & (places[firsts[1:]] - places[firsts[1:] - 1] <= grid.longest)
        knots = knots[firsts]
        paused = np.floor(knots[:-1][follows_pause]).astype(np.int64) + 1
        return cls(knots, _means(chunk.values, firsts), np.r_[is_joined, False], paused)

    def at(self, start: int, stop: int) -> Doubles:
        places = np.arange(start, stop, dtype=np.float64)
        left = self.places.searchsorted(places, "right") - 1
        values, rows = self.values[left], np.flatnonzero(self.places[left] != places)
        values[rows] = np.nan
        rows = rows[self.is_joined[left[rows]]]
        left = left[rows]
        offsets, spans = places[rows] - self.places[left], self.places[left + 1] - self.places[left]
        values[rows] = between(self.values[left], self.values[left + 1], offsets[:, None], spans[:, None])
        return values


def _means(values: NDArray[Any], firsts: Integers) -> Doubles:
    """Of the known values in each group of rows, or NaN."""
    values = np.array(values, np.float64, order="C")
    missing = ~np.isfinite(values)
    values[missing] = np.nan
    if len(firsts) == len(values):
        return values
    # Rounding must not turn a flat stretch into faint noise, which z-normalising would blow up.
    least, most = np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts)
    values[missing] = 0
    with np.errstate(over="ignore", invalid="ignore"):
        means = np.add.reduceat(values, firsts) / np.add.reduceat(~missing, firsts, dtype=np.int64)
    return np.where(np.isfinite(means), means.clip(least, most), np.nan)


class ResampledSource(DerivedSource):
    """A sample every `step` seconds, at whole multiples of the step.

    Where the step holds two samples or more, each new one is the mean from its time up to the next. Otherwise it is
    interpolated. Pauses stay gaps, and so do breaks of over ten usual steps, unless `max_gap` says what to bridge.
    """

    def __init__(self, inner: Source, step: float, max_gap: MaxGap = "auto") -> None:
        super().__init__(inner, step, max_gap)
        self.rate = 1 / step
        if inner.has_other_units:
            raise self._refusal("has times that are numbers in a unit other than seconds.")
        if inner.seekable and inner.length:
            last = self._timed(inner.read(inner.length - 1, inner.length), inner.length - 1).times
            assert last is not None
            self.length = self._require_samples(math.floor(self._grid.places(last)[0]) + 1)

    def _remark(self) -> str:
        return f"{RESAMPLED} {spell_seconds(self.setting)} (positions count on that grid)"

    def _refusal(self, *cause: str | Option) -> OptionError:
        return OptionError(Option("resample", spell_seconds(self.setting)), f" cannot be done: {self.name} ", *cause)

    def _require_samples(self, length: int) -> int:
        if length < 1:
            raise self._refusal("is shorter than one step.")
        return length

    def _timed(self, chunk: Chunk, start: int) -> Chunk:
        """A series that has only a rate is timed by its positions."""
        if chunk.times is not None:
            return chunk
        if self.inner.rate is None:
            raise self._refusal(
                "has no times and no rate. Give it times, or open a file with its ", Option("rate"), "."
            )
        return Chunk(chunk.values, np.arange(start, start + len(chunk.values)))

    def _grid_for(self, head: Chunk) -> _Grid:
        times = self._timed(head.cut(0, _HEAD), 0).times
        assert times is not None
        return _Grid.of(times, self.setting * (self.inner.rate or 1 if head.times is None else 1), self.max_gap)

    @cached_property
    def _grid(self) -> _Grid:
        return self._grid_for(self.inner.read(0, _HEAD))

    def marked_chunks(self) -> Iterator[Marked]:
        marked = ((chunk, pauses) for chunk, pauses in mark_pauses(self.inner, self.max_gap) if len(chunk.values))
        head: list[Marked] = []
        while sum(len(chunk.values) for chunk, _ in head) < _HEAD and (more := next(marked, None)):
            head.append((Chunk.join(more[:1]), more[1]))  # A stream may reuse its buffer.
        first = Chunk.join([chunk for chunk, _ in head])
        grid, done, step = self._grid_for(first), 0, max(1, CHUNK_VALUES // self.channel_count)
        for line, stop in self._lines(itertools.chain(head, marked), grid):
            for start in range(done, stop, step):
                done = min(start + step, stop)
                times = None if first.times is None else grid.times(start, done)
                yield Chunk(line.at(start, done), times), line.pauses[(start <= line.pauses) & (line.pauses < done)]
        self._require_samples(done)

    def _lines(self, marked: Iterator[Marked], grid: _Grid) -> Iterator[tuple[_Line, int]]:
        """Overlapping lines, each with the number of new samples that it makes final."""
        held: list[Chunk] = []
        start, stop, pauses, latest = 0, 0, NO_PAUSES, np.empty(0)
        for chunk, found in marked:
            chunk = self._timed(chunk, stop)
            assert chunk.times is not None
            knots = np.concatenate([latest, grid.knots(chunk.times)])
            if not (knots[1:] >= knots[:-1]).all():
                raise self._refusal("goes back in time. Join its parts in order of time.")
            held.append(Chunk.join([chunk]))
            stop, pauses, latest = stop + len(chunk.values), np.concatenate([pauses, found]), knots[-1:]
            if knots[0] < knots[-1]:
                whole = Chunk.join(held)
                line = _Line.through(whole, pauses - start, grid)
                # More samples may join the last knot, so it is not final, and the one before must be kept for its line.
                yield line, math.floor(line.places[-2]) + 1
                kept = int(grid.knots(whole.times).searchsorted(line.places[-2]))  # type: ignore[arg-type]
                held, start = [whole.cut(kept, stop - start)], start + kept
                pauses = pauses[pauses > start]
        yield _Line.through(Chunk.join(held), pauses - start, grid), math.floor(latest[0]) + 1

    def _seek(self, start: int, stop: int) -> Chunk:
        stop = min(stop, self.length or 0)
        start, has_times = min(start, stop), self.inner.read(0, 1).times is not None
        values = np.empty((stop - start, self.channel_count))
        done = start
        while done < stop:  # One new sample may stand for many, so the old ones are read a chunk at a time.
            first, last, reached = (self._rows_by_times if has_times else self._rows_by_rate)(done, stop)
            pauses = self._index[2] if has_times or isinstance(self.inner, DerivedSource) else NO_PAUSES
            line = _Line.through(self._timed(self.inner.read(first, last), first), pauses - first, self._grid)
            values[done - start : reached - start], done = line.at(done, reached), reached
        return Chunk(values, self._grid.times(start, stop) if has_times else None)

    def _rows_by_rate(self, start: int, stop: int) -> tuple[int, int, int]:
        """Rows of `inner` that settle the new samples from `start`, and how far, up to `stop`, they do so."""
        ratio = self._grid.step
        stop = min(stop, start + max(1, int(CHUNK_VALUES / self.channel_count / ratio)))
        return max(0, math.floor(start * ratio) - 2), math.ceil(stop * ratio) + 2, stop

    def _rows_by_times(self, start: int, stop: int) -> tuple[int, int, int]:
        """As `_rows_by_rate`. Each end takes two steps in the index, so that the knots next to the span are whole."""
        rows, knots, _ = self._index
        below = max(0, int(knots.searchsorted(start)) - 1)
        ahead = below + 2 + CHUNK_VALUES // self.channel_count // _INDEX_SPACING
        stop = min(stop, max(start + 1, math.floor(knots[ahead]))) if ahead < len(knots) else stop
        above = min(int(knots.searchsorted(stop)), len(knots) - 1)
        first, last = max(0, knots.searchsorted(knots[below]) - 1), knots.searchsorted(knots[above], "right")
        return int(rows[first]), int(rows[last]) if last < len(rows) else self.inner.length or 0, stop

    @cached_property
    def _index(self) -> tuple[Integers, Doubles, Integers]:
        """A few of the rows of `inner` with their knots, and all its pauses, from one pass."""
        parts, start = [], 0
        for chunk, pauses in mark_pauses(self.inner, self.max_gap):
            rows, times = np.arange(0, len(chunk.values), _INDEX_SPACING), self._timed(chunk, start).times
            assert times is not None
            parts.append((rows + start, self._grid.knots(times[rows]), pauses))
            start += len(chunk.values)
        rows, knots, pauses = map(np.concatenate, zip(*parts, strict=True))
        if not (knots[1:] >= knots[:-1]).all():
            raise self._refusal("goes back in time. Join its parts in order of time.")
        return rows, knots, pauses

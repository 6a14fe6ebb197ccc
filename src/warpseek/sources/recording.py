"""A recording in a file, which is read only as its samples are needed."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import migration
from ..files.reader import Fault, blame
from ..inputs.columns import Columns
from ..inputs.durations import Duration
from ..inputs.errors import Option
from ..inputs.filling import Fill, as_fill
from ..inputs.pauses import GivenMaxGap, MaxGap, as_max_gap, require_same_unit
from ..inputs.sources import Chunk, Reordered, Source
from .file import FileSource
from .summary import SORTED, Summary

Result = TypeVar("Result")


class Recording(Source):
    """A series as `read_series` opens it, which is read only as its samples are needed.

    Slices and `np.asarray` give shape (time, channels). Rows that are out of time order come sorted, and positions
    count in that order.

    Args:
        source: What gives the samples.
        origin: The file or frame that they come from, if `source` only transforms those.

    >>> np.savetxt("log.csv", [[0, 7], [1, np.nan], [2, 9]], delimiter=",", header="time,level", comments="")
    >>> log = ws.read_series("log.csv")
    >>> log.channels, log.times, log.fill(1)[:, 0]
    (('level',), array([0., 1., 2.]), array([7., 8., 9.]))
    """

    def __init__(self, source: Source, origin: Source | None = None) -> None:
        self.source, self.origin, self._summary = source, origin or source, Summary()
        self._describe_as(source)
        self.has_times: bool = getattr(source, "has_times", getattr(self.origin, "has_times", False))
        self.format: str | None = getattr(self.origin, "format", None)

    @property
    def length(self) -> int | None:  # type: ignore[override]
        return self.source.length

    @property
    def paths(self) -> tuple[Path, ...]:
        """Every file that it reads."""
        return self.origin.paths

    def check_unchanged(self) -> None:
        self.origin.check_unchanged()

    def is_portable(self) -> bool:
        return self.source.is_portable()

    def reads_concurrently(self) -> bool:
        return self.source.reads_concurrently()

    def fingerprint(self) -> str | None:
        return self.source.fingerprint()

    def progress(self) -> float | None:
        return self.origin.progress()

    def select(self, columns: Columns) -> "Recording":
        """The same recording with only these channels, in this order, by name or by position."""
        narrowed = Recording(self.source.select(columns), self.origin)
        narrowed._summary = self._summary
        return narrowed

    def fill(self, limit: Fill = "linear", *, max_gap: GivenMaxGap = "auto") -> "Recording":
        """A lazy recording in which each channel's short gaps are interpolated. Positions stay as they are.

        Args:
            limit: The longest gap to fill, in samples or as a duration, or "linear" for no limit.
            max_gap: What counts as a pause, as in `search`. A gap at a pause or at either end stays a gap.
        """
        from .filled import FilledSource

        return Recording(FilledSource(self.source, as_fill(limit), self._as_max_gap(max_gap)), self.origin)

    def resample(self, step: Duration, *, max_gap: GivenMaxGap = "auto") -> "Recording":
        """A lazy recording on an even grid, in which positions then count.

        Args:
            step: The grid's step, such as "30min". Denser samples are averaged, and sparser ones interpolated.
            max_gap: What counts as a pause, as in `search`. Pauses become gaps.
        """
        from .rates import as_step
        from .resampled import ResampledSource

        return Recording(ResampledSource(self.source, as_step(step), self._as_max_gap(max_gap)), self.origin)

    def _as_max_gap(self, max_gap: GivenMaxGap) -> MaxGap:
        require_same_unit(max_gap, self.has_other_units, self.name)
        return as_max_gap(max_gap)

    def chunks(self) -> Iterator[Chunk]:
        start = 0
        try:
            for chunk in self.source.chunks():
                self._summary.note(self.source, start, chunk)
                start += len(chunk.values)
                yield chunk
        except Reordered:
            self._summary.restart(self.source)
            raise
        self._summary.rows = start

    def read(self, start: int, stop: int) -> Chunk:
        """The samples from `start` up to `stop`, with their times if it stores any."""
        if start < 0 or stop < 0:
            raise ValueError(f"start and stop must not be negative, but got {start} and {stop}.")
        chunk = self.source.read(start, stop)
        self._summary.note(self.source, start, chunk)
        if len(chunk.values) < stop - start and len(chunk.values):
            self._summary.rows = start + len(chunk.values)
        return chunk

    def load(self) -> Chunk:
        """All its samples, with their times if it stores any."""
        return self.read(0, self.length or np.iinfo(np.int64).max)

    def _pass(self, consume: Callable[[Iterator[Chunk]], Result]) -> Result:
        """Go through the samples in their final order."""
        if isinstance(self.source, FileSource):
            self.source.keep()
        try:
            return consume(self.chunks())
        except Reordered:
            return consume(self.chunks())

    def ends(self) -> tuple[Chunk, Any]:
        """Its first 4,096 samples, and the last one's stored time or None, from one pass over all."""

        def consume(chunks: Iterator[Chunk]) -> tuple[Chunk, Any]:
            first: list[Chunk] = []
            for chunk in chunks:
                first += [chunk] * (sum(len(each.values) for each in first) < 4096)
            return Chunk.join(first).cut(0, 4096), None if chunk.times is None else chunk.times[-1]

        return self._pass(consume)

    @property
    def times(self) -> NDArray[Any] | None:
        """Each sample's time: from the time column, or else in seconds from the rate. None if there is neither."""
        if self.has_times:
            return self._pass(lambda chunks: np.concatenate([chunk.times for chunk in chunks]))  # type: ignore[misc]
        return None if self.rate is None else np.arange(len(self)) / self.rate

    def position(self, time: Any) -> int:
        """The position of the first sample at or after a time, or the length if there is none.

        The time is a date or a number like those in the time column, or else seconds from the start. It may be text,
        such as "2024-01-31 08:00", "0:01:30" or "12.5s".
        """
        from .moments import sample_at

        self.check_time(time)
        if self.has_times:
            return self._pass(lambda chunks: self._count_earlier(chunks, time))
        length = len(self)
        with blame(self.name, "a series with such a time"):
            if self.rate is None:
                raise Fault("has no time column and no rate. Use positions, or pass ", Option("rate"), ".")
            return min(sample_at(time, self.rate), length)

    def _count_earlier(self, chunks: Iterator[Chunk], time: Any) -> int:
        from .moments import as_time

        count, day_first = 0, getattr(getattr(self.origin, "reader", self.origin), "day_first", None)
        for _, times in chunks:
            assert times is not None
            with blame(self.name, "a series with such a time"):
                earlier = times < as_time(time, times.dtype, day_first)
            count += int(np.count_nonzero(earlier))
            if not earlier[-1] and self._summary.rows:  # A whole pass has shown that no later row belongs earlier.
                break
        return count

    def check_time(self, time: Any) -> None:
        """Refuse text such as "2s" where times count other units, or a date without a zone where they have one."""
        from .moments import require_clear

        how: Any = getattr(self.origin, "reader", self.origin)
        if hasattr(how, "has_local_times"):
            with blame(self.name, "a series with such a time"):
                require_clear(time, how)

    def count_gaps(self, max_gap: MaxGap = "auto") -> None:
        """Count gaps from now on, as samples are read, for `summary`. Pauses are counted too, as `max_gap` has them."""
        self._summary.is_counting, self._summary.max_gap = True, max_gap
        self._summary.restart(self.source)

    def summary(self) -> str:
        """One line on what has been read, by this recording or by one selected from it. It reads nothing itself."""
        table = getattr(vars(self.origin).get("reader"), "table", None)
        read = self._summary.last_read(self.source)
        remarks = [*(table.guesses(read.channels) if table else ()), *self.source.remarks]
        if isinstance(self.origin, FileSource) and self.origin.findings.in_order is False:
            remarks.append(SORTED)
        return self._summary.line(read, remarks)

    def __getstate__(self) -> dict[str, Any]:
        return {"version": 1, "source": self.source, "origin": self.origin}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "version" not in state:
            file = FileSource.__new__(FileSource)
            file.__setstate__(migration.upgrade_recording(state))
            state = {"source": file, "origin": file}
        Recording.__init__(self, state["source"], state["origin"])

    def __len__(self) -> int:
        known = self.length or self._summary.rows
        return known or self._pass(lambda chunks: sum(len(chunk.values) for chunk in chunks))

    def __bool__(self) -> bool:
        return True  # Python would otherwise read the file for its length.

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter(self.load().values)  # Python would otherwise read the file once for each sample.

    def __getitem__(self, key: Any) -> Any:
        rows, *rest = key if isinstance(key, tuple) else (key,)
        if isinstance(rows, int | np.integer):
            row = range(len(self))[rows]
            return self.read(row, row + 1).values[(0, *rest)]
        if not isinstance(rows, slice):
            raise TypeError(f"A recording is indexed by a position or a slice, not {rows!r}. For channels, use select.")
        start, stop, step = rows.start or 0, rows.stop, rows.step or 1
        if start < 0 or stop is None or stop < 0 or step < 0:
            span = range(len(self))[rows]
            start, stop = (min(span[0], span[-1]), max(span[0], span[-1]) + 1) if span else (0, 0)
        return self.read(start, stop).values[(slice(None, None, step), *rest)]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("A recording is read from its file, which makes a copy.")
        values = self.load().values
        # Read-only values are ones that the recording holds, so the caller gets a copy.
        return np.array(values, dtype, copy=None if values.flags.writeable else True)

    def __repr__(self) -> str:
        return f"<Recording {self.summary()}>"

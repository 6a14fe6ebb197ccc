"""A recording in a file, which is read only as its samples are needed."""

import math
import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import migration
from ..files.formats import FORMATS, identify, locate
from ..files.options import Options, checked
from ..files.reader import FRAME, Fault, Reader, blame
from ..inputs.columns import Columns, as_columns
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.filling import Fill, as_fill
from ..inputs.names import printable
from ..inputs.pauses import GivenMaxGap, MaxGap, as_max_gap, require_same_unit
from ..inputs.sources import Chunk, Reordered, Source
from .file import FileSource
from .frames import is_frame
from .summary import SORTED, Summary

Result = TypeVar("Result")


def read_series(
    path: str | os.PathLike[str] | Any,
    columns: Columns | None = None,
    *,
    time: str | int | bool | None = None,
    rate: float | None = None,
    format: str | None = None,
    part: str | None = None,
    channels_first: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    day_first: bool | None = None,
    time_format: str | None = None,
    gaps: str | float | Iterable[str | float] = (),
    sort: bool = False,
    encoding: str | None = None,
    dtype: DTypeLike | None = None,
    channel_count: int | None = None,
) -> "Recording":
    """Open a recording: text, Parquet, Excel, .npy, raw binary, WAV, FLAC, WFDB, EDF, HDF5, MATLAB or FASTA.

    Most files need no option. One that can be read two ways raises a ValueError that names the option to pass.
    An option that the format has no use for is ignored.

    Args:
        path: A local file, a folder of Parquet files, "-" for standard input, or a data frame.
        columns: The channels to read, by name in any letter case or by position among the signals. Default: all.
            A name may also pick a column of numbers that was set aside, such as a counter.
        time: The time column, by name or by position among all columns, or False to make all numbers signals.
        rate: Samples a second, for a file that does not state it.
        format: The format, where the file's name misleads: a key of `warpseek.files.formats.FORMATS`.
        part: The sheet, dataset, variable or sequence, where a file has several.
        channels_first: Whether each row is a channel, not a sample.
        delimiter: The character between cells, "tab", or "space" for any run of spaces.
        decimal: The decimal mark, "." or ",".
        header: Whether the first row names the columns.
        skip_rows: The number of lines at the top to ignore.
        day_first: Whether 01/02/2024 is in February.
        time_format: How the times are spelled, as for strptime: "%y-%m-%d".
        gaps: Other words or numbers that stand for a missing value in a table, such as "unavailable" or -9999.
        sort: Whether a table is one series, to be put in order of time even if that shuffles its rows together.
        encoding: The text's encoding, if it is not UTF-8.
        dtype: The type of raw binary samples, such as "int16" or ">f4".
        channel_count: The number of interleaved channels in raw binary.

    >>> with open("log.csv", "w") as file:
    ...     print("time;flow", "31.01.2024 08:00;1,5", "31.01.2024 08:10;off", sep="\\n", file=file)
    >>> log = ws.read_series("log.csv", gaps="off")
    >>> log.channels, log[:, 0].tolist()
    (('flow',), [1.5, nan])
    """
    table = (time, delimiter, decimal, header, skip_rows or 0, day_first, encoding)
    options = Options(*table, dtype, channel_count, part, channels_first, gaps, time_format, sort)  # type: ignore[arg-type]
    if is_frame(path):
        return _read_held(path, columns, rate, None, options)[()]
    recording = Recording(_open_file(path, rate, format, options))
    return recording if columns is None else recording.select(columns)


def read_groups(
    path: str | os.PathLike[str] | Any, by: Columns, columns: Columns | None = None, **options: Any
) -> dict[Hashable, "Recording"]:
    """Read a table in long format as one recording for each label, for `search`, `pairwise` or an estimator.

    The table is read once, and its signals and times are held in memory.

    Args:
        path: A text, Excel, Parquet or Feather table, or a data frame.
        by: The column that says which series a row belongs to, or several, by name or by position among all columns.
        columns: The channels to read. Default: all.
        **options: Those of `read_series`.

    Returns:
        The recordings in order of their labels, which are tuples if `by` names several columns.

    >>> with open("rooms.csv", "w") as file:
    ...     print("room,time,level", "hall,0,1", "attic,0,5", "hall,1,2", "attic,1,7", sep="\\n", file=file)
    >>> {room: log[:, 0].tolist() for room, log in ws.read_groups("rooms.csv", by="room").items()}
    {'attic': [5.0, 7.0], 'hall': [1.0, 2.0]}
    """
    rate, format = options.pop("rate", None), options.pop("format", None)
    if unknown := set(options) - (set(Options._fields) - {"group_by"}):
        raise TypeError(f"read_groups() got an unexpected keyword argument {unknown.pop()!r}")
    if by is None or (isinstance(by, list | tuple) and not by):
        raise ValueError("by must name the column that says which series a row belongs to.")
    given = {name: value for name, value in options.items() if value is not None}
    return _read_held(path, columns, rate, format, Options(**given, group_by=tuple(as_columns(by))))


def _read_held(
    path: Any, columns: Columns | None, rate: float | None, format: str | None, options: Options
) -> dict[Hashable, "Recording"]:
    from ..files.readers.parquet import open_frame
    from ..files.table.reader import TableReader
    from .groups import hold_groups

    if is_frame(path):
        name, kind, options = "the data frame", FRAME, _checked(rate, format, options)
        with blame(name, kind):
            reader: Reader = open_frame(path, options)
    else:
        file = _open_file(path, rate, format, options)
        name, kind, reader = file.name, FORMATS[file.format].title, file.reader
    if not isinstance(reader, TableReader):
        raise ValueError(f"{printable(name)}: is no table, so it has no column to group by.")
    return {key: Recording(source) for key, source in hold_groups(reader, name, kind, columns, rate).items()}


def _checked(rate: Any, format: str | None, options: Options) -> Options:
    if format is not None and format not in FORMATS:
        raise OptionError(Option("format"), f" must be one of {', '.join(FORMATS)}, but got {format!r}.")
    if rate is not None and (isinstance(rate, bool) or not isinstance(rate, Real) or not 0 < float(rate) < math.inf):
        raise OptionError(Option("rate"), f" must be a positive number of samples a second, but got {rate!r}.")
    return checked(options)


def _open_file(path: Any, rate: float | None, format: str | None, options: Options) -> FileSource:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be the name of a file, or a data frame, but got {type(path).__name__}.")
    options, given = _checked(rate, format, options), os.fspath(path)
    name = "standard input" if given == "-" else given
    with blame(name, "its name suggests"):
        file = locate(given)
        format = format or identify(file, options)
    return FileSource(name, file, format, options, rate)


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
        self.source, self.origin, self._summary = source, origin or source, Summary(source)
        self.name, self.channels, self.channel_count = source.name, source.channels, source.channel_count
        self.rate, self.timezone, self.has_other_units = source.rate, source.timezone, source.has_other_units
        self.seekable, self.repeatable, self.sequential = source.seekable, source.repeatable, source.sequential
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
        """The share of the file that the current pass has read, where the length cannot tell."""
        return self.origin.progress() if isinstance(self.origin, FileSource) else None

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
        remarks = [*(table.guesses()[:3] if table else ()), *getattr(self.source, "remarks", ())]
        if isinstance(self.origin, FileSource) and self.origin.findings.in_order is False:
            remarks.append(SORTED)
        return self._summary.line(remarks)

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
        # A view of a mapped file would change with the file, or crash once that is rewritten.
        return np.array(values, dtype, copy=None if values.flags.writeable else True)

    def __repr__(self) -> str:
        return f"<Recording {self.summary()}>"

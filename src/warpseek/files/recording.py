"""A recording in a file, which is read only as its samples are needed."""

import copy
import math
import os
from collections.abc import Callable, Generator, Iterator
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..inputs.columns import Columns, as_columns, find_columns, fold
from ..inputs.names import printable
from ..inputs.sources import Chunk, Reordered, Source
from .formats import FORMATS, identify, locate, open_reader
from .options import Options, checked
from .reader import AS_THEY_COME, BLOCK_VALUES, Fault, Reader, blame
from .summary import summarize
from .tally import Tally

Result = TypeVar("Result")


def read_series(
    path: str | os.PathLike[str],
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
    encoding: str | None = None,
    dtype: DTypeLike | None = None,
    channel_count: int | None = None,
) -> "Recording":
    """Open a recording: text, Parquet, Excel, .npy, raw binary, WAV, FLAC, WFDB, EDF, HDF5, MATLAB or FASTA.

    Most files need no option. One that can be read two ways raises a ValueError that names the option to pass.
    An option that the format has no use for is ignored.

    Args:
        path: A local file, or "-" for standard input.
        columns: The channels to read, by name in any letter case or by position among the signals. Default: all.
        time: The time column, by name or by position among all columns, or False for none.
        rate: Samples a second, for a file that does not state it.
        format: The format, where the file's name misleads: a key of `warpseek.files.formats.FORMATS`.
        part: The sheet, dataset, variable or sequence, where a file has several.
        channels_first: Whether each row is a channel, not a sample.
        delimiter: The character between cells, "tab", or "space" for any run of spaces.
        decimal: The decimal mark, "." or ",".
        header: Whether the first row names the columns.
        skip_rows: The number of lines at the top to ignore.
        day_first: Whether 01/02/2024 is in February.
        encoding: The text's encoding, if it is not UTF-8.
        dtype: The type of raw binary samples, such as "int16" or ">f4".
        channel_count: The number of interleaved channels in raw binary.

    Example:
        >>> ecg = read_series("100.hea", columns="MLII")  # doctest: +SKIP
        >>> ecg.rate, ecg[:360].shape  # doctest: +SKIP
        (360.0, (360, 1))
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be the name of a file, but got {type(path).__name__}.")
    if format is not None and format not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, but got {format!r}.")
    if rate is not None and (isinstance(rate, bool) or not isinstance(rate, Real) or not 0 < rate < math.inf):
        raise ValueError(f"rate must be a positive number of samples a second, but got {rate!r}.")
    options = checked(
        Options(
            time,
            delimiter,
            decimal,
            header,
            skip_rows or 0,
            day_first,
            encoding,
            dtype,
            channel_count,
            part,
            channels_first,
        )
    )
    given = os.fspath(path)
    name = "standard input" if given == "-" else given
    with blame(name, "its name suggests"):
        file = locate(given)
        format = format or identify(file, options)
    with blame(name, FORMATS[format].title):
        reader = open_reader(file, format, options)
    recording = Recording(name, format, options, reader, rate)
    return recording if columns is None else recording.select(columns)


class Recording(Source):
    """The signals of one file, as `read_series` opens it. Slices and `np.asarray` give shape (time, channels).

    Rows that are out of time order come stably sorted, and positions count in that order.
    """

    def __init__(self, name: str, format: str, options: Options, reader: Reader, rate: float | None = None) -> None:
        self._options, self.has_other_units = options, reader.has_other_units
        self.name, self.format, self._reader, self._given_rate = name, format, reader, rate
        self.repeatable, self.has_times, self.timezone = reader.repeatable, reader.has_times, reader.timezone
        self.sequential = reader.piece > 1
        self._tally = Tally()
        self._started = [False]  # Shared with narrowed copies, as a pipe is.
        self._held: Chunk | None = None
        self._narrow(tuple(range(reader.width)))

    def _narrow(self, positions: tuple[int, ...]) -> None:
        reader, self._positions, self.channel_count = self._reader, positions, len(positions)
        self.channels = reader.names and tuple(reader.names[at] for at in positions)
        try:
            self.length, stated = reader.extent(positions)
        except Fault:  # Channels of different rates are an error only if they are read together.
            self.length, stated = None, None
        if stated and self._given_rate and not math.isclose(stated, self._given_rate):
            raise ValueError(
                f"{printable(self.name)}: states a rate of {stated:g} Hz, but rate (--rate) is {self._given_rate:g}."
            )
        self.rate = stated or self._given_rate
        self.seekable = reader.seekable and self.length is not None

    @property
    def paths(self) -> tuple[Path, ...]:
        """Every file that it reads."""
        return self._reader.paths

    def fingerprint(self) -> str:
        """How the file is read. With the file's own size and date, that settles the samples."""
        return f"{self.format} {self._options} {self._positions}"

    def select(self, columns: Columns) -> "Recording":
        """The same recording with only these channels, in this order, by name or by position."""
        columns, signals = as_columns(columns), [fold(name) for name in self.channels or ()]
        for name, role in self._reader.aside.items():
            if fold(name) not in signals and any(fold(name) == fold(each) for each in columns if isinstance(each, str)):
                raise ValueError(
                    f"{printable(self.name)}: {name!r} is its {role} column, which is not searched as a signal."
                )
        chosen = find_columns(columns, self.channels, self.channel_count, self.name)
        narrowed = copy.copy(self)
        narrowed._narrow(tuple(self._positions[at] for at in chosen))
        if self._held is not None:
            narrowed._hold(Chunk(self._held.values[:, chosen], self._held.times))
        return narrowed

    def chunks(self) -> Iterator[Chunk]:
        """Every sample in order. On finding rows out of time order it raises Reordered, and sorts them from then on."""
        if self._held is None and self._tally.in_order is not False and (yield from self._chunks_while_in_order()):
            return
        whole = self._held or self._hold(self._sorted())
        step = max(1, BLOCK_VALUES // self.channel_count)
        for start in range(0, len(whole.values), step):
            yield self.read(start, start + step)

    def _chunks_while_in_order(self) -> Generator[Chunk, None, bool]:
        """Returns False if the very first chunk is out of order, when no one need start again."""
        rows, last = 0, None
        for chunk in self._blocks():
            if chunk.times is not None:
                if (row := _first_out_of_order(chunk.times, last)) is not None:
                    if row and not self.repeatable:  # A live reader is owed the rows before the fault.
                        yield _cut(chunk, 0, row)
                    self._note_disorder(rows + row, chunk.times[row])
                    if rows:
                        raise Reordered
                    return False
                last = chunk.times[-1]
            self._tally.note(self._positions, rows, chunk.values)
            rows += len(chunk.values)
            yield chunk
        if not rows:
            raise ValueError(f"{printable(self.name)}: holds no samples.")
        self._tally.rows, self._tally.in_order = rows, True
        return True

    def _note_disorder(self, row: int, time: Any) -> None:
        if not self.repeatable:
            raise ValueError(
                f"{printable(self.name)}: sample {row:,} goes back in time, to {time}. A stream cannot be sorted: "
                "pass a file, or time=False (--time none) to take the rows as they come."
            )
        self._tally.in_order = False
        self._tally.restart(None)

    def _blocks(self) -> Iterator[Chunk]:
        if not self.repeatable and self._started[0]:
            raise ValueError(
                f"{printable(self.name)}: is a stream, which can be read only once. Save it to a file first."
            )
        self._started[0] = True
        with blame(self.name, FORMATS[self.format].title):
            yield from self._reader.blocks(self._positions)

    def _sorted(self) -> Chunk:
        from .stacking import refuse_interleaving

        values, times = _joined(list(self._blocks()))
        assert times is not None
        order = np.argsort(times.view(np.int64) if times.dtype.kind in "mM" else times, kind="stable")
        times = times[order]
        with blame(self.name, "a table"):
            refuse_interleaving(order, times, AS_THEY_COME)
        return Chunk(values.take(order, axis=0), times)

    def _hold(self, whole: Chunk) -> Chunk:
        whole.values.flags.writeable = False
        self._held, self.length, self._tally.rows = whole, len(whole.values), len(whole.values)
        return whole

    def _pass(self, consume: Callable[[Iterator[Chunk]], Result]) -> Result:
        """Go through the samples in their final order. A stream is kept, since it will not come again."""
        if not self.repeatable and self._held is None:
            self._hold(_joined(list(self.chunks())))
        try:
            return consume(self.chunks())
        except Reordered:
            return consume(self.chunks())

    def read(self, start: int, stop: int) -> Chunk:
        if start < 0 or stop < 0:
            raise ValueError(f"start and stop must not be negative, but got {start} and {stop}.")
        if self._held is not None:
            chunk = _cut(self._held, start, stop)
        elif self.seekable and self.length:
            first = min(start, self.length - 1)  # An empty span takes its type from a sample.
            with blame(self.name, FORMATS[self.format].title):
                chunk = self._reader.read(first, max(first + 1, min(stop, self.length)), self._positions)
            chunk = _cut(chunk, start - first, max(0, stop - first))
        else:
            return self._pass(lambda chunks: self._collect(chunks, start, stop))
        if len(chunk.values):
            self._tally.note(self._positions, start, chunk.values)
        return chunk

    def _collect(self, chunks: Iterator[Chunk], start: int, stop: int) -> Chunk:
        parts: list[Chunk] = []
        offset = 0
        for chunk in chunks:
            if not parts or (offset < stop and start < offset + len(chunk.values)):
                parts.append(_cut(chunk, max(0, start - offset), max(0, stop - offset)))
            offset += len(chunk.values)
            if offset >= stop and self._order_is_known():
                break
        return _joined(parts)

    def _order_is_known(self) -> bool:
        """Whether no later row can turn out to belong earlier."""
        return not self.has_times or self._tally.in_order is not None

    def load(self) -> Chunk:
        """All its samples, with their times if it stores any."""
        return self.read(0, np.iinfo(np.int64).max)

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
        from .timeline import as_time, sample_at

        def count_earlier(chunks: Iterator[Chunk]) -> int:
            count = 0
            for _, times in chunks:
                assert times is not None
                with blame(self.name, "a series with such a time"):
                    earlier = times < as_time(time, times.dtype, self._reader.day_first)
                count += int(np.count_nonzero(earlier))
                if not earlier[-1] and self._order_is_known():
                    break
            return count

        if self.has_times:
            self.check_time(time)
            return self._pass(count_earlier)
        length = len(self)
        if self.rate is None:
            raise ValueError(
                f"{printable(self.name)}: has no time column and no rate. Use positions, or pass rate (--rate)."
            )
        with blame(self.name, "a series with such a time"):
            return min(sample_at(time, self.rate), length)

    def check_time(self, time: Any) -> None:
        """Refuse text such as "2s" where times count other units, or a date without a zone where they have one."""
        from .timeline import require_clear

        with blame(self.name, "a series with such a time"):
            require_clear(time, self._reader)

    def progress(self) -> float | None:
        """The share of the file that the current pass has read, where the length cannot tell."""
        return self._reader.progress()

    def count_gaps(self) -> None:
        """Count gaps from now on, as samples are read, for `summary`."""
        self._tally.counts_gaps = True
        if self._held is not None:
            self._tally.note(self._positions, 0, self._held.values)

    def summary(self) -> str:
        """One line on what has been read, by this recording or by one selected from it. It reads nothing itself."""
        read = copy.copy(self)
        read._narrow(self._tally.channels or self._positions)
        return summarize(read, self._tally, self._reader.aside)

    def __len__(self) -> int:
        known = self.length or self._tally.rows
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


def _cut(chunk: Chunk, start: int, stop: int) -> Chunk:
    return Chunk(chunk.values[start:stop], None if chunk.times is None else chunk.times[start:stop])


def _joined(chunks: list[Chunk]) -> Chunk:
    times = [chunk.times for chunk in chunks if chunk.times is not None]
    return Chunk(np.concatenate([chunk.values for chunk in chunks]), np.concatenate(times) if times else None)


def _first_out_of_order(times: NDArray[Any], last: Any) -> int | None:
    if last is not None and times[0] < last:
        return 0
    ticks = times.view(np.int64) if times.dtype.kind in "mM" else times  # Integers compare faster.
    backwards = ticks[1:] < ticks[:-1]
    return int(backwards.argmax()) + 1 if backwards.any() else None

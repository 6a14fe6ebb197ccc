"""A recording in a file, which is read only as its samples are needed."""

import copy
import math
import os
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..files.formats import FORMATS, identify, locate, open_reader
from ..files.options import Options, checked
from ..files.reader import blame
from ..inputs.columns import Columns
from ..inputs.names import printable
from ..inputs.sources import Chunk
from .file import FileSource
from .summary import summarize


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


class Recording(FileSource):
    """The signals of one file, as `read_series` opens it. Slices and `np.asarray` give shape (time, channels).

    Rows that are out of time order come stably sorted, and positions count in that order.
    """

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
        from .moments import sample_at

        if self.has_times:
            self.check_time(time)
            return self._pass(lambda chunks: self._count_earlier(chunks, time))
        length = len(self)
        if self.rate is None:
            raise ValueError(
                f"{printable(self.name)}: has no time column and no rate. Use positions, or pass rate (--rate)."
            )
        with blame(self.name, "a series with such a time"):
            return min(sample_at(time, self.rate), length)

    def _count_earlier(self, chunks: Iterator[Chunk], time: Any) -> int:
        from .moments import as_time

        count = 0
        for _, times in chunks:
            assert times is not None
            with blame(self.name, "a series with such a time"):
                earlier = times < as_time(time, times.dtype, self._reader.day_first)
            count += int(np.count_nonzero(earlier))
            if not earlier[-1] and self._order_is_known():
                break
        return count

    def check_time(self, time: Any) -> None:
        """Refuse text such as "2s" where times count other units, or a date without a zone where they have one."""
        from .moments import require_clear

        with blame(self.name, "a series with such a time"):
            require_clear(time, self._reader)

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

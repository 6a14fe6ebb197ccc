"""`read_series` and `read_groups`: checking their options, and opening a file or a data frame as recordings."""

import math
import os
from collections.abc import Hashable, Iterable
from numbers import Real
from typing import Any

from numpy.typing import DTypeLike

from ..files.formats import FORMATS, identify, locate
from ..files.options import Options, checked
from ..files.reader import FRAME, Reader, blame
from ..inputs.columns import Columns, as_columns
from ..inputs.errors import Option, OptionError
from ..inputs.names import printable
from .file import FileSource
from .frames import is_frame
from .recording import Recording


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
) -> Recording:
    """Open a recording: text, Parquet, Feather, Excel, NumPy, raw, audio, WFDB, EDF, HDF5, netCDF, MATLAB or FASTA.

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
) -> dict[Hashable, Recording]:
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
) -> dict[Hashable, Recording]:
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

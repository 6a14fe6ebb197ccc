"""Labelled collections, in the formats of the UCR and UEA archives."""

import gzip
import os
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ...inputs.arrays import Doubles
from ...inputs.durations import is_duration, samples_in, usual_step
from ...inputs.errors import Option
from ...inputs.filling import NO_PAUSES, Anchors, Fill, as_fill, interpolate
from ...inputs.times import as_times
from ..options import Options, checked
from ..reader import Fault, blame
from .arff import read_arff
from .rows import COMMENT_MARKS, Dataset, Line
from .table import read_table
from .ts import read_ts

_LONGEST_LINE, _MOST_LINES = 1 << 25, 4_000_000


def read_dataset(
    path: str | os.PathLike[str],
    *,
    fill: Fill | None = None,
    header: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8-sig",
) -> tuple[Doubles | list[Doubles], NDArray[Any] | None]:
    """Read labelled series from a `.ts` or `.arff` file, or from a table with a label and a series in each row.

    Args:
        path: The file, which is gzipped if its name ends in `.gz`.
        fill: The longest run of missing values to interpolate: a count, a duration for a `.ts` file with dates, or
            `"linear"` for no limit. A run at either end of a case repeats the nearest value. The rest stay NaN.
        header: Whether a table's first row names its columns. Needed only where the file can be read both ways.
        decimal: A table's decimal mark. Needed only where the file can be read both ways.
        encoding: The file's text encoding.

    Returns:
        The cases, as a float64 array of shape (cases, time, channels), or as a list of (time, channels) arrays if
        their lengths differ; and their labels, as integers, floats or text, or None if the file has none.

    >>> with open("moves.csv", "w") as file:
    ...     print("up,0,1,2", "down,2,1,0", sep="\\n", file=file)
    >>> X, y = ws.read_dataset("moves.csv")
    >>> X.shape, y.tolist()
    ((2, 3, 1), ['up', 'down'])
    """
    limit = None if fill is None else as_fill(fill)
    options = checked(Options(header=header, decimal=decimal, encoding=encoding))
    with blame(os.fspath(path), "a labelled set"):
        dataset = _parse(_read_lines(Path(path), encoding), options)
        if is_duration(limit):
            times = as_times(np.array(dataset.stamps)) if "-" in "".join(dataset.stamps[:1]) else None
            if times is None or (step := usual_step(times)) is None:
                raise Fault("has no evenly spaced dates, so ", Option("fill", fill), " must be a number of samples.")
            limit = samples_in(limit, "fill", step)
        return _as_cases(dataset, limit), dataset.labels  # type: ignore[arg-type]


def _read_lines(path: Path, encoding: str) -> list[Line]:
    """The lines that are not blank."""
    lines = []
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding=encoding) as file:
            for number, text in enumerate(iter(partial(file.readline, _LONGEST_LINE + 1), ""), 1):
                if len(text) > _LONGEST_LINE or number > _MOST_LINES:
                    limits = f"{_MOST_LINES:,} lines, of {_LONGEST_LINE >> 20} MiB each"
                    raise Line(number, "").fault(f"a labelled set may have at most {limits}. Each holds one case.")
                if not text.isspace():  # `Line(...)` would take twice as long.
                    lines.append(tuple.__new__(Line, (number, text.rstrip("\n"))))
    except UnicodeError as error:
        cause = f"is not {encoding.removesuffix('-sig')} text ({error}). If it is text, name its encoding, as with "
        raise Fault(cause, Option("encoding", "utf-16"), " or ", Option("encoding", "cp1252"), ".") from error
    return lines


def _parse(lines: list[Line], options: Options) -> Dataset:
    first = next((line.text.lstrip()[:20].lower() for line in lines if not line.is_comment), None)
    if first is None:
        raise Fault("holds no cases.")
    if not first.startswith("@"):
        return read_table(lines, options)
    reader = read_arff if first.startswith(("@relation", "@attribute")) else read_ts
    return reader([line for line in lines if not line.text.lstrip().startswith(COMMENT_MARKS)])


def _as_cases(dataset: Dataset, limit: int | None) -> Doubles | list[Doubles]:
    values, lengths = dataset.values, dataset.lengths
    if (lengths == lengths[0, 0]).all() and np.isfinite(values).all():
        return np.ascontiguousarray(values.reshape(*lengths.shape, -1).transpose(0, 2, 1))
    cases, stop = [], 0
    for line, counts in zip(dataset.lines, lengths.tolist(), strict=True):
        series = np.full((max(counts), len(counts)), np.nan)
        for channel, count in enumerate(counts):
            series[:count, channel], stop = values[stop : stop + count], stop + count
        if not np.isfinite(series).all():
            present = np.flatnonzero(~np.isnan(series).all(axis=1))
            if not len(present):
                raise line.fault("this case has no values.")
            series = series[: present[-1] + 1] if dataset.padded else series
            series = series if limit is None else _filled(series, limit, line)
        cases.append(series)
    return np.stack(cases) if len({len(series) for series in cases}) == 1 else cases


def _filled(series: Doubles, limit: int, line: Line) -> Doubles:
    """Each channel's first and last known values stand in as neighbours beyond its ends."""
    known, channels = np.isfinite(series), np.arange(series.shape[1])
    if not (is_seen := known.any(axis=0)).all():
        raise line.fault(f"channel {is_seen.argmin()} of this case has no values to fill from.")
    before = Anchors(np.full(len(channels), -1), series[known.argmax(axis=0), channels])
    after = Anchors(np.full(len(channels), len(series)), series[-1 - known[::-1].argmax(axis=0), channels])
    return interpolate(series, 0, limit, NO_PAUSES, before, after)

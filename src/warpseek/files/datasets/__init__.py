"""Labelled collections, in the formats of the UCR and UEA archives."""

import gzip
import os
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ...inputs.arrays import Doubles
from ...inputs.durations import is_duration, samples_in, usual_step
from ...inputs.errors import Option
from ...inputs.filling import Anchors, Fill, as_fill, interpolate
from ...inputs.pauses import NO_PAUSES
from ...inputs.times import as_times
from ..options import Options, checked
from ..reader import Fault, blame
from .arff import read_arff
from .rows import Dataset, Lines, fault, is_comment, split_at_data
from .table import read_table
from .ts import read_ts

_LONGEST_LINE, _MOST_LINES = 1 << 25, 4_000_000
_PIECE_LETTERS = 1 << 19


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


def _read_lines(path: Path, encoding: str) -> Lines:
    """The lines that are not blank."""
    texts: list[str] = []
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding=encoding) as file:
            while piece := file.read(_PIECE_LETTERS) + file.readline(_LONGEST_LINE + 1):
                texts += piece.removesuffix("\n").split("\n")
                if len(texts[-1]) > _LONGEST_LINE or len(texts) > _MOST_LINES:
                    limits = f"{_MOST_LINES:,} lines, of {_LONGEST_LINE >> 20} MiB each"
                    raise fault(len(texts), f"a labelled set may have at most {limits}. Each holds one case.")
    except UnicodeError as error:
        cause = f"is not {encoding.removesuffix('-sig')} text ({error}). If it is text, name its encoding, as with "
        raise Fault(cause, Option("encoding", "utf-16"), " or ", Option("encoding", "cp1252"), ".") from error
    return {line: text for line, text in enumerate(texts, 1) if text and not text.isspace()}


def _parse(lines: Lines, options: Options) -> Dataset:
    first = next((text.lstrip()[:20].lower() for text in lines.values() if not is_comment(text)), None)
    if first is None:
        raise Fault("holds no cases.")
    if not first.startswith("@"):
        return read_table(lines, options)
    return (read_arff if first.startswith(("@relation", "@attribute")) else read_ts)(*split_at_data(lines))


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
                raise fault(line, "this case has no values.")
            series = series[: present[-1] + 1] if dataset.padded else series
            series = series if limit is None else _filled(series, limit, line)
        cases.append(series)
    return np.stack(cases) if len({len(series) for series in cases}) == 1 else cases


def _filled(series: Doubles, limit: int, line: int) -> Doubles:
    """Each channel's first and last known values stand in as neighbours beyond its ends."""
    known, channels = np.isfinite(series), np.arange(series.shape[1])
    if not (is_seen := known.any(axis=0)).all():
        raise fault(line, f"channel {is_seen.argmin()} of this case has no values to fill from.")
    before = Anchors(np.full(len(channels), -1), series[known.argmax(axis=0), channels])
    after = Anchors(np.full(len(channels), len(series)), series[-1 - known[::-1].argmax(axis=0), channels])
    return interpolate(series, 0, limit, NO_PAUSES, before, after)

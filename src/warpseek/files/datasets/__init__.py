"""Labelled collections, in the formats of the UCR and UEA archives."""

import gzip
import os
import zlib
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from ...inputs.arrays import Doubles
from .arff import read_arff
from .cases import Dataset, Line, Malformed
from .table import read_table
from .ts import read_ts


def read_dataset(
    path: str | os.PathLike[str],
    *,
    fill: Literal["linear"] | None = None,
    header: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8-sig",
) -> tuple[Doubles | list[Doubles], NDArray[Any] | None]:
    """Read labelled series from a `.ts` or `.arff` file, or from a table with a label and a series in each row.

    Args:
        path: The file, which is gzipped if its name ends in `.gz`.
        fill: `"linear"` interpolates the missing values inside each case, which otherwise stay NaN.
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
    if fill not in (None, "linear"):
        raise ValueError(f'fill must be None or "linear", but got {fill!r}.')
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be None, "." or ",", but got {decimal!r}.')
    try:
        dataset = _parse(_read_lines(Path(path), encoding), header, decimal)
        cases = [_finish(series, line, dataset.padded, fill) for line, series in dataset.cases]
    except Malformed as error:
        raise ValueError(f"{os.fspath(path)}{f', line {error.line}' if error.line else ''}: {error}") from None
    return np.stack(cases) if len({len(series) for series in cases}) == 1 else cases, dataset.labels


def _read_lines(path: Path, encoding: str) -> list[Line]:
    """The lines that are not blank, with accents composed so that labels which look alike are one class."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding=encoding) as file:
            lines = [
                Line(number, normalize("NFC", text.rstrip("\n"))) for number, text in enumerate(file, 1) if text.strip()
            ]
    except UnicodeError as error:
        raise Malformed(
            None,
            f"this is not {encoding.removesuffix('-sig')} text ({error}). If it is text, name its encoding, "
            'such as encoding="utf-16" or encoding="cp1252".',
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Malformed(None, f"this is not a whole gzip file ({error}).") from error
    except LookupError as error:
        raise ValueError(f'encoding must name a text encoding, such as "cp1252", but got {encoding!r}.') from error
    return lines


def _parse(lines: list[Line], header: bool | None, decimal: str | None) -> Dataset:
    first = next((line.text.lstrip().lower() for line in lines if not line.is_comment), None)
    if first is None:
        raise Malformed(None, "the file holds no cases.")
    if first.startswith("@"):
        reader = read_arff if first.startswith(("@relation", "@attribute")) else read_ts
        dataset = reader([Line(line.number, line.text.strip()) for line in lines if not line.is_comment])
    else:
        dataset = read_table(lines, header, decimal)
    if not dataset.cases:
        raise Malformed(None, "the file holds no cases.")
    channels = dataset.cases[0][1].shape[1]
    for line, series in dataset.cases:
        if series.shape[1] != channels:
            raise Malformed(line, f"this case has {series.shape[1]} channels, but the first has {channels}.")
    return dataset


def _finish(series: Doubles, line: int, padded: bool, fill: str | None) -> Doubles:
    """A case without its padding, and filled if asked."""
    present = np.flatnonzero(~np.isnan(series).all(axis=1))
    if not len(present):
        raise Malformed(line, "this case has no values.")
    series = np.ascontiguousarray(series[: present[-1] + 1] if padded else series)
    if fill is not None:
        for channel, values in enumerate(series.T):
            known = np.isfinite(values)
            if not known.any():
                raise Malformed(line, f"channel {channel} of this case has no values to fill from.")
            values[~known] = np.interp(np.flatnonzero(~known), np.flatnonzero(known), values[known])
    return series

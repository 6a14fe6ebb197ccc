"""Columns of dates and times of day as NumPy's times.

Arrow parses each date once it is spelled as in ISO 8601, and a time of day is added to it as a duration. Arrow's
strptime is slower on times of day, and takes no fractions of a second, no 24:00 and no leap second.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inputs.arrays import Integers
from .spellings import CLOCK_FIELDS, MONTHS, has_date, spelling

Letters = NDArray[np.uint8]
"""Shape (cells, width): the bytes of each cell, padded with zeros."""

_ISO_STOPS = {"year": 4, "month": 7, "day": 10}
_MONTH_OF_QUARTER = np.frombuffer(b"000104071000", np.uint8).reshape(-1, 2)  # Quarters 0 and 5 get no real month.
SECOND = 1_000_000
MINUTE, HOUR, DAY_LENGTH = 60 * SECOND, 3600 * SECOND, 86_400 * SECOND
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ("day", "month", "year"), ("month", "day", "year"), ("year", "month", "day")


class BadTime(Exception):
    def __init__(self, row: int) -> None:
        self.row = row


def as_letters(cells: Sequence[str]) -> Letters:
    texts = np.array([cell.encode() for cell in cells], dtype=bytes)
    return texts.view(np.uint8).reshape(len(cells), texts.itemsize)


def parse_times(
    letters: Letters, *, dated: bool, day_first: bool | None = None, format: str | None = None
) -> NDArray[Any]:
    """datetime64 (in UTC, where a cell has an offset) or, if not `dated`, timedelta64. An empty cell gives NaT."""
    ticks = parse_ticks(letters, dated, DAY_FIRST if day_first else MONTH_FIRST, format)
    return ticks.view("datetime64[us]" if dated else "timedelta64[us]")


def parse_ticks(letters: Letters, dated: bool, order: Sequence[str], format: str | None = None) -> Integers:
    """Microseconds. `order` names the fields of a date such as 01/02/03. Raises BadTime for the first bad cell."""

    def attempt(letters: Letters) -> Integers | None:
        ticks = np.full(len(letters), np.iinfo(np.int64).min)
        with suppress(ValueError, BadTime):
            for rows, cells in by_shape(letters):
                if match := spelling(text := spelled(cells[0]), format):
                    ticks[rows] = _parse_shape(cells, match, order)
                if text and (not match or has_date(match) != dated):
                    return None
            return ticks
        return None

    if (ticks := attempt(letters)) is None:  # Shapes are parsed out of order, so the row is still unknown.
        raise BadTime(bisect_left(range(len(letters)), True, key=lambda row: attempt(letters[: row + 1]) is None))
    return ticks


def spelled(cell: NDArray[np.uint8]) -> str:
    return cell.tobytes().rstrip(b"\0").decode(errors="replace")


def by_shape(letters: Letters) -> Iterator[tuple[NDArray[np.intp] | slice, Letters]]:
    """The rows of each shape, and their cells."""
    shapes = letters - np.uint8(ord("0"))
    shapes.clip(np.uint8(9), np.uint8(255), out=shapes)  # All digits become one, and no other letter does.
    if not (changed := shapes[1:] != shapes[:-1]).any():
        yield slice(None), letters
        return
    firsts = np.flatnonzero(np.r_[True, changed.any(axis=1)])  # Shapes come in runs, which are quicker to sort.
    codes = np.unique(shapes.view(f"V{shapes.shape[1]}")[firsts, 0], return_inverse=True)[1]
    codes = np.repeat(codes.astype(np.min_scalar_type(codes.max())), np.diff(firsts, append=len(letters)))
    for rows in np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1]):
        yield rows, letters.take(rows, axis=0)


def _parse_shape(cells: Letters, match: re.Match[str], order: Sequence[str]) -> Integers:
    """Raises ValueError or BadTime."""
    texts = {name: text for name, text in match.groupdict().items() if text}
    fields = {name: cells[:, slice(*match.span(name))] for name in texts}
    if "first" in fields:
        fields |= zip(order, (fields["first"], fields["second"], fields["year"]), strict=True)
    if "fraction" in fields:
        fields["fraction"] = fields["fraction"][:, :6]
    names = {*CLOCK_FIELDS, "days", "zone_hour", "zone_minute"} & fields.keys()
    counts = defaultdict[str, Any](int, {name: _number(fields[name]) for name in names})
    last_hour = 12 if "half" in texts else 24 if "year" in texts else 9999
    limits = {"hour": last_hour, "minute": 59 if "hour" in texts else 9999, "seconds": 60}
    if any(counts[name].max() > limits[name] for name in names & limits.keys()):
        raise ValueError
    if "half" in texts:
        counts["hour"] = counts["hour"] % 12 + 12 * (texts["half"] == "p")
    sign, places = int(texts.get("sign", "") + "1"), len(texts.get("fraction", "")[:6])
    units = {"days": DAY_LENGTH, "hour": HOUR, "minute": MINUTE, "seconds": SECOND, "fraction": SECOND // 10**places}
    units |= {"zone_hour": -sign * HOUR, "zone_minute": -sign * MINUTE}
    ticks = _midnights(fields, texts.get("name")) if "year" in fields else np.zeros(len(cells), np.int64)
    for name, count in counts.items():
        ticks += count * np.int64(units[name])
    return ticks


def _number(digits: Letters) -> Any:
    zero = np.uint8(0) if digits.shape[1] <= 2 else np.int64(0)  # Bytes are far quicker.
    return reduce(lambda number, digit: number * 10 + (digit & 15), digits.T, zero)


def _midnights(fields: dict[str, Letters], month_name: str | None) -> Integers:
    """The start of each cell's day. Where rows have the date of the row above, only the first of each run is parsed."""
    fields = {name: fields[name] for name in fields.keys() & {*_ISO_STOPS, "quarter", "ordinal"}}
    changes = (digit[1:] != digit[:-1] for field in fields.values() for digit in field.T)
    firsts = np.flatnonzero(np.r_[True, reduce(np.logical_or, changes)])
    counts = np.diff(firsts, append=len(fields["year"]))
    if has_runs := 4 * len(firsts) < len(fields["year"]):
        fields = {name: field[firsts] for name, field in fields.items()}
    days = _parse_iso(_as_iso(fields, month_name))
    if "ordinal" in fields:
        years, days = days.astype("M8[Y]"), days + (_number(fields["ordinal"]).astype(np.int64) - 1)
        if (days.astype("M8[Y]") != years).any():
            raise ValueError
    return (days.view(np.int64) * DAY_LENGTH).repeat(counts if has_runs else 1)


def _as_iso(fields: dict[str, Letters], month_name: str | None) -> Letters:
    """Each date as a line such as 2024-01-31."""
    count, year_digits = fields["year"].shape
    if year_digits == 1 or ("day" in fields and fields["day"].shape[1] > 2):
        raise ValueError
    line = b"2000-%02d-01\n" % (MONTHS.index(month_name or "jan") + 1)
    lines = np.frombuffer(bytearray(line * count), np.uint8).reshape(count, len(line))
    if year_digits == 2:  # As POSIX reads them.
        lines[_number(fields["year"]) >= 69, :2] = list(b"19")
    if "quarter" in fields:
        lines[:, 5:7] = _MONTH_OF_QUARTER.take(_number(fields["quarter"]), axis=0, mode="clip")
    for name in fields.keys() & _ISO_STOPS.keys():
        for at, digit in enumerate(fields[name].T, _ISO_STOPS[name] - fields[name].shape[1]):
            lines[:, at] = digit
    return lines


def _parse_iso(lines: Letters) -> NDArray[np.datetime64]:
    """Raises ValueError. A cast would import pyarrow.compute, which takes longer than reading most files."""
    import pyarrow as pa  # Most data frames never need it.
    from pyarrow import csv

    reading = csv.ReadOptions(column_names=["date"], use_threads=False, block_size=lines.size + 1)
    converting = csv.ConvertOptions(column_types={"date": pa.date32()}, null_values=[])
    column = csv.read_csv(pa.BufferReader(pa.py_buffer(lines)), reading, convert_options=converting)["date"].chunk(0)
    return np.frombuffer(column.buffers()[1], np.int32, len(lines)).astype("M8[D]")


def _dates(year: NDArray[Any], month: Any, day: Any) -> NDArray[Any]:
    """Raises BadTime for the first that does not exist."""
    months = np.datetime64("1970-01") + ((year - 1970) * 12 + month - 1) * np.timedelta64(1, "M")
    days: NDArray[Any] = months + (day - 1) * np.timedelta64(DAY_LENGTH, "us")
    if (is_bad := (month < 1) | (month > 12) | (day < 1) | (days >= months + np.timedelta64(1, "M"))).any():
        raise BadTime(int(is_bad.argmax()))
    return days


def unpack_clock(numbers: NDArray[Any], digits: int) -> NDArray[Any]:
    """Times of day of so many digits, with the colons left out, as in 830. Raises BadTime."""
    full = numbers.astype(np.float64) * 10 ** (6 - digits)
    if (is_bad := (full < 0) | (full > 240000) | (full % 10000 >= 6000) | (full % 100 >= 60)).any():
        raise BadTime(int(is_bad.argmax()))
    return (full // 10000 * 3600 + full // 100 % 100 * 60 + full % 100) * np.timedelta64(SECOND, "us")


def join_parts(
    parts: Sequence[NDArray[Any]], clock_digits: int = 0, counts_days: bool = False, counts_quarters: bool = False
) -> NDArray[Any]:
    """Times from one column; a date and a time of day or an hour; or a year, a month and so on. Raises BadTime.

    A time of day may be packed into `clock_digits`. If it `counts_days`, the day of the year follows the year, and if
    it `counts_quarters`, the quarter does.
    """
    if len(parts) == 1:
        return parts[0]
    if clock_digits:
        return np.asarray(join_parts(parts[:-1], 0, counts_days) + unpack_clock(parts[-1], clock_digits))
    days, clock = parts[0], parts[1:]
    if counts_days:
        days, clock = join_parts([days, np.ones(1)]) + (clock[0] - 1.0) * np.timedelta64(DAY_LENGTH, "us"), clock[1:]
    elif counts_quarters:
        return join_parts([days, 3.0 * clock[0] - 2])
    elif days.dtype.kind != "M":
        year, month, day, *clock = (np.asarray(part, np.float64) for part in [*parts, *[1] * (len(parts) == 2)])
        days = _dates(year, month, day)
    for part, unit in zip(clock, (HOUR, MINUTE, SECOND), strict=False):
        days = days + (part if part.dtype.kind == "m" else np.rint(part * float(unit)).astype("m8[us]"))
    return days

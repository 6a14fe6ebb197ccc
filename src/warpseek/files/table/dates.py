"""Dates and times of day in their usual spellings, read a column at a time.

The cells of a column share a few shapes, such as 00/00/0000 0:00. Each shape is matched once, and NumPy then reads the
digits of all its cells together. No strptime is as quick, and Arrow's takes no fractions of a second.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inputs.arrays import Integers
from ..reader import AS_THEY_COME, Fault

Letters = NDArray[np.uint8]
"""Shape (cells, width): the bytes of each cell, padded with zeros."""

LONGEST = 64
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY, _YEAR = r"(?P<day>00?)(?:st|nd|rd|th)?", r"(?P<year>0000|00)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_DATES = (
    r"(?P<year>0000)[-/.](?P<month>00?)(?:[-/.](?P<day>00?))",
    r"(?P<year>0000)[-/](?P<month>00)$",
    r"(?P<year>0000)(?P<month>00)(?P<day>00)(?=[t _]0)",
    rf"(?P<first>00?)(?P<mark>[-/.])(?P<second>00?)(?P=mark){_YEAR}",
    rf"{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
    rf"{_NAME}[-/ ]+{_DAY},?[-/ ]{_YEAR}",
    rf"(?P<year>0000)[-/ ]{_NAME}[-/ ]{_DAY}",
    rf"{_NAME}[-/ ](?P<year>0000)$",
)
_FRACTION, _HALF = r"(?:[.,](?P<fraction>0+))?", r"\s?(?P<half>[ap])\.?m\.?"
_TIME_OF_DAY = (
    rf"(?:(?:[t_:]|,? +|,? at )(?P<hour>00?)(?:[:.]?(?P<minute>00)(?:[:.]?(?P<seconds>00){_FRACTION})?)?(?:{_HALF})?"
    r" ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hour>00):?(?P<zone_minute>00)?)?)?"
)
_CTIME = rf"{_WEEKDAY}{_NAME} +{_DAY}{_TIME_OF_DAY} (?P<year>0000)"
_CLOCKS = (
    rf"(?:(?P<days>0+) days?,? )?(?P<hour>0{{1,4}}):(?P<minute>00)(?::(?P<seconds>00){_FRACTION})?(?:{_HALF})?",
    r"(?P<minute>0{1,4}):(?P<seconds>00)[.,](?P<fraction>0+)",
)
_ZEROED = str.maketrans("123456789", "0" * 9)
SECOND = 1_000_000
DAY_LENGTH = 86_400 * SECOND
_NOT_A_TIME = np.iinfo(np.int64).min


class BadTime(Exception):
    def __init__(self, row: int) -> None:
        self.row = row


def spelling(cell: str) -> re.Match[str] | None:
    """Where the fields of a date or a clock time lie in the cell, or None if it is neither."""
    return _match(cell.translate(_ZEROED)) if len(cell) <= LONGEST else None


@lru_cache(maxsize=4096)
def _match(shape: str) -> re.Match[str] | None:
    if shape.count("0") < 3:
        return None
    patterns = [*(_WEEKDAY + date + _TIME_OF_DAY for date in _DATES), _CTIME, *_CLOCKS]
    return next(filter(None, (re.fullmatch(rf"[ '\[]*{pattern}[] ']*", shape.lower()) for pattern in patterns)), None)


def has_date(match: re.Match[str]) -> bool:
    return "year" in match.re.groupindex


def has_short_year(cell: str) -> bool:
    """Whether it is three numbers of which any could be the year."""
    match = spelling(cell)
    return match is not None and "first" in match.re.groupindex and len(match["year"]) == 2


def has_offset(cell: str) -> bool:
    match = spelling(cell)
    return match is not None and bool(match.groupdict().get("sign"))


def is_local(cell: str) -> bool:
    """Whether it has an offset other than zero."""
    return has_offset(cell) and re.search(r"[-+]00:?(00)?\W*$", cell) is None


def is_day(cell: str) -> bool:
    """Whether it is a date with no time of day."""
    match = spelling(cell)
    return match is not None and has_date(match) and not match["hour"]


def as_letters(cells: Sequence[str]) -> Letters:
    texts = np.array([cell.encode() for cell in cells], dtype=bytes)
    return texts.view(np.uint8).reshape(len(cells), texts.itemsize)


def spelled(cell: NDArray[np.uint8]) -> str:
    return cell.tobytes().rstrip(b"\0").decode(errors="replace")


class _Fields:
    """Cells of one shape."""

    def __init__(self, match: re.Match[str], letters: Letters) -> None:
        self.match, self.letters = match, letters
        self.texts = {name: text for name, text in match.groupdict().items() if text}

    def __getitem__(self, name: str) -> Any:
        """A field's value in each cell, to six digits, or 0 if the shape lacks the field."""
        if name not in self.texts:
            return np.int32(0)
        start, stop = self.match.span(name)
        stop, value = min(stop, start + 6), None
        if (stop - start) % 2:
            value, start = (self.letters[:, start] & 15).astype(np.int32), start + 1
        for place in range(start, stop, 2):  # Gathering is the slow part, so digits are gathered in pairs.
            pair = self.letters[:, place : place + 2].view("<u2")[:, 0].copy() & 0x0F0F
            pair = (pair * (10 * 256 + 1) >> 8).astype(np.int32)  # The high byte becomes 10 × first + second.
            value = pair if value is None else value * 100 + pair
        return value

    def date_runs(self) -> tuple["_Fields", NDArray[np.intp]]:
        """The first cell of each run of one date, and the runs' lengths. A date is worked out once for its run."""
        hour = self.match.start("hour")
        width = hour if hour > self.match.start("year") else self.letters.shape[1]
        changed = np.zeros(len(self.letters), bool)
        changed[0] = True
        step = 8 if width >= 8 else 4  # So many letters are compared at a time. No date is shorter than four.
        for place in {*range(0, width - step, step), width - step}:
            words = self.letters[:, place : place + step].view(f"u{step}")[:, 0].copy()
            changed[1:] |= words[1:] != words[:-1]
        starts = np.flatnonzero(changed)
        return _Fields(self.match, self.letters[starts]), np.diff(starts, append=len(changed))


def _by_shape(letters: Letters) -> Iterator[tuple[NDArray[np.intp] | slice, _Fields | None]]:
    """The rows of each shape, in the order that the shapes first appear."""
    shapes = letters - np.uint8(ord("0"))
    shapes.clip(np.uint8(9), np.uint8(255), out=shapes)  # All digits become one, and no other letter does.
    changed = shapes[1:] != shapes[:-1]
    if not changed.any():
        yield slice(None), _fields_of(letters)
        return
    # Shapes come in runs, so only the first cell of each is sorted.
    is_first = np.zeros(len(letters), bool)
    is_first[0] = is_first[np.flatnonzero(changed) // letters.shape[1] + 1] = True
    firsts = np.flatnonzero(is_first)
    distinct, numbers = np.unique(shapes.view(f"V{shapes.shape[1]}")[firsts, 0], return_inverse=True)
    numbers = np.repeat(numbers.astype(np.min_scalar_type(len(distinct))), np.diff(firsts, append=len(letters)))
    groups = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    for rows in sorted(groups, key=lambda rows: rows[0]):
        yield rows, _fields_of(letters.take(rows, axis=0))


def _fields_of(letters: Letters) -> _Fields | None:
    match = spelling(spelled(letters[0]))
    return match and _Fields(match, letters)


def day_order(letters: Letters) -> tuple[bool | None, bool]:
    """Whether the day comes first, by the first cell that tells, and whether the answer changes any of these dates."""
    telling, matters = [], False
    for rows, fields in _by_shape(letters):
        if fields and "first" in fields.texts:
            first, second = fields["first"], fields["second"]
            matters |= bool((first != second).any())
            tells = np.flatnonzero((first > 12) != (second > 12))[:1]
            telling += [(np.arange(len(letters))[rows][at], bool(first[at] > 12)) for at in tells]
    return (min(telling)[1] if telling else None), matters


def ask_day_order(example: str) -> Fault:
    return Fault(
        f"dates such as {example!r} fit both day-first and month-first. "
        "Pass day_first=True (--day-first) or day_first=False (--month-first)."
    )


def parse_times(letters: Letters, *, dated: bool, day_first: bool | None = None) -> NDArray[Any]:
    """datetime64 (in UTC, where a cell has an offset) or, if not `dated`, timedelta64. An empty cell gives NaT."""
    ticks, valid = np.full(len(letters), _NOT_A_TIME), np.zeros(len(letters), bool)
    for rows, fields in _by_shape(letters):
        if fields is None or has_date(fields.match) != dated:
            valid[rows] = ~letters[rows].any(axis=1)
            continue
        clock, fits = _clock(fields, dated)
        if dated:
            distinct, repeats = fields.date_runs()
            days, exists = (np.repeat(each, repeats) for each in _days(distinct, day_first))
            clock, fits = clock + days * DAY_LENGTH, fits & exists
        ticks[rows], valid[rows] = clock, fits
    if not valid.all():
        raise BadTime(int(valid.argmin()))
    return ticks.view("datetime64[us]" if dated else "timedelta64[us]")


def _clock(fields: _Fields, dated: bool) -> tuple[Any, Any]:
    """Microseconds since midnight, and whether each is a time that exists."""
    hour, minute, seconds = fields["hour"], fields["minute"], fields["seconds"]
    fits = (seconds <= 60) & (minute < (60 if "hour" in fields.texts else 10_000)) & (hour <= (24 if dated else 10_000))
    if half := fields.texts.get("half"):
        fits &= hour <= 12
        hour = hour % 12 + (12 if half == "p" else 0)
    if sign := fields.texts.get("sign"):
        minute = minute - int(f"{sign}1") * (fields["zone_hour"] * 60 + fields["zone_minute"])
    ticks = (hour * 3600 + minute * 60 + seconds).astype(np.int64)
    if "days" in fields.texts:
        ticks += fields["days"].astype(np.int64) * 86_400
    ticks *= SECOND
    if fraction := fields.texts.get("fraction"):
        ticks += fields["fraction"] * 10 ** max(0, 6 - len(fraction))
    return ticks, fits


def _days(fields: _Fields, day_first: bool | None) -> tuple[Integers, Any]:
    """Days since 1970, and whether each is a date that exists."""
    year, month, day = fields["year"], fields["month"], fields["day"] if "day" in fields.texts else 1
    if len(fields.texts["year"]) == 2:
        year = year + np.where(year < 69, 2000, 1900)  # As POSIX reads them.
    if "name" in fields.texts:
        month = _MONTHS.index(fields.texts["name"]) + 1
    elif "first" in fields.texts:
        day, month = (fields["first"], fields["second"]) if day_first else (fields["second"], fields["first"])
        if len(fields.texts["year"]) == 2:
            _refuse_year_first(fields)
    months = (year - 1970) * 12 + month - 1
    least = int(months.min())
    firsts = np.arange(least, months.max() + 2).astype("datetime64[M]").astype("datetime64[D]").view(np.int64)
    months -= least
    return firsts.take(months) + (day - 1), (month >= 1) & (month <= 12) & (day >= 1) & (
        day <= np.diff(firsts).take(months)
    )


def _refuse_year_first(fields: _Fields) -> None:
    """24-03-31 beside 24-04-01 are two days in a row. With the year last, sorting would scramble such a column."""
    first, second, last = (np.diff(fields[name]) for name in ("first", "second", "year"))
    turns = (first == 0) & (np.abs(second) == 1) & (last * second >= -30) & (last * second <= -27)
    if turns.any():
        raise Fault(
            f"dates such as {spelled(fields.letters[turns.argmax()])!r} seem to start with a two-digit year. "
            f"Write years in full{AS_THEY_COME}."
        )

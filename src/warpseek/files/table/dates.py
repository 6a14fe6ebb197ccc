"""Dates and times of day in their usual spellings, read a column at a time.

The cells of a column share a few shapes, such as 00/00/0000 0:00. Each shape is matched once, and NumPy then reads the
digits of all its cells together. No strptime is as quick, and Arrow's takes no fractions of a second.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inputs.arrays import Integers
from ...inputs.errors import Option, OptionError
from ..reader import Unclear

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
_FRACTION, _HALF = r"(?:[.,](?P<fraction>0+))?", r"\s*(?P<half>[ap])\.?m\.?"
_OFFSET = r"(?P<sign>[-+])(?P<zone_hour>00):?(?P<zone_minute>00)?"
_TIME_OF_DAY = (
    rf"(?:(?:[t_:]|,? +|,? at )(?P<hour>00?)(?:[:.]?(?P<minute>00)(?:[:.]?(?P<seconds>00){_FRACTION})?)?(?:{_HALF})?"
    rf" ?(?:z|utc|gmt)?(?:{_OFFSET})?)?"
)
_CTIME = rf"{_WEEKDAY}{_NAME} +{_DAY}{_TIME_OF_DAY} (?P<year>0000)"
_CLOCK_FIRST = rf"(?P<hour>00?):(?P<minute>00)(?::(?P<seconds>00){_FRACTION})?(?:{_HALF})?,? "
# An interval stands for its start. Shapes are matched as bytes, of which an en dash has three.
_DASH = "(?:-|\xe2\x80\x93)"
_END_DATE = rf"(?:(?: {_DASH} |/)0+[-/.]0+[-/.][-+0:.tz ]+)?"
_CLOCKS = (
    rf"(?:(?P<days>0+) days?,? )?(?P<hour>0{{1,4}}):(?P<minute>00)(?::(?P<seconds>00){_FRACTION})?(?:{_HALF})?",
    r"(?P<minute>0{1,4}):(?P<seconds>00)[.,](?P<fraction>0+)",
    # Both ends have seconds or neither has, as 01:30:00-04:00 is a time and its offset.
    rf"(?P<hour>00?):(?P<minute>00)(?::(?P<seconds>00))? ?{_DASH} ?00?:00(?(seconds):00)",
)
_DIRECTIVES = {
    "Y": "(?P<year>0000)",
    "y": "(?P<year>00)",
    "m": "(?P<month>00?)",
    "d": "(?P<day>00?)",
    "j": "(?P<day>0{1,3})",
    "H": "(?P<hour>00?)",
    "I": "(?P<hour>00?)",
    "M": "(?P<minute>00?)",
    "S": "(?P<seconds>00?)",
    "p": _HALF,
    "f": "(?P<fraction>0+)",
    "z": f"(?:z|{_OFFSET})",
    "b": _NAME,
    "B": _NAME,
    "%": "%",
    **dict.fromkeys("aAZ", "[a-z]+"),
}
_CLOCK_FIELDS = ("hour", "minute", "seconds", "fraction")
_ZEROED = str.maketrans("123456789", "0" * 9)
SECOND = 1_000_000
DAY_LENGTH = 86_400 * SECOND
_DAY_ORDERS = (Option("day_first", True), " or ", Option("day_first", False), ".")
_NOT_A_TIME = np.iinfo(np.int64).min


class BadTime(Exception):
    def __init__(self, row: int) -> None:
        self.row = row


def spelling(cell: str, format: str | None = None) -> re.Match[str] | None:
    """Where the fields of a date or a clock time lie in the cell, or None if it is neither, or is not in `format`."""
    return _match(cell.translate(_ZEROED), format) if len(cell) <= LONGEST else None


@lru_cache(maxsize=4096)
def _match(shape: str, format: str | None) -> re.Match[str] | None:
    if format is None and shape.count("0") < 3:
        return None
    patterns = [*(_WEEKDAY + date + _TIME_OF_DAY + _END_DATE for date in _DATES), _CTIME, *_CLOCKS]
    patterns = [_pattern_of(format)] if format else patterns + [_CLOCK_FIRST + date for date in _DATES[:5]]
    shape = shape.lower() if shape.isascii() else _bytewise(shape.replace("\u202f", "   "))
    return next(filter(None, (re.fullmatch(rf"[ '\[]*{pattern}[] ']*", shape) for pattern in patterns)), None)


def _bytewise(text: str) -> str:
    """One letter for each byte, so that a field's place in a match is its place among the bytes."""
    return text.encode().lower().decode("latin-1")


def _pattern_of(format: str) -> str:
    """The shapes that a format of strptime's allows."""
    pieces = re.split(r"%(.?)", format)
    pieces[::2] = [re.sub(r"(\\ )+", " +", re.escape(_bytewise(text.translate(_ZEROED)))) for text in pieces[::2]]
    pieces[1::2] = [_DIRECTIVES[letter] for letter in pieces[1::2]]
    return "".join(pieces)


def require_format(format: Any) -> None:
    try:
        fields = re.compile(_pattern_of(format)).groupindex
    except (KeyError, TypeError, re.error):
        fields = {}
    if "year" not in fields and ("minute" not in fields or {"day", "month", "name"} & set(fields)):
        known = " ".join(f"%{letter}" for letter in _DIRECTIVES)
        raise OptionError(
            Option("time_format"), f" must spell a date with its year, or a time, with {known}, but got {format!r}."
        )


def has_date(match: re.Match[str]) -> bool:
    return "year" in match.re.groupindex


def has_offset(cell: str, format: str | None = None) -> bool:
    match = spelling(cell, format)
    return match is not None and bool(match.groupdict().get("sign"))


def is_day(cell: str, format: str | None) -> bool:
    """Whether it is a date with no time of day, or at midnight."""
    fields = match.groupdict() if (match := spelling(cell, format)) else {}
    clock = "".join(cell[slice(*match.span(name))] for name in _CLOCK_FIELDS if match and fields.get(name))
    return "year" in fields and not clock.removeprefix("12" * (fields.get("half") == "a")).strip("0")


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
        hour = self.match.start("hour") if "hour" in self.texts else 0
        last = max(self.match.end(name) for name in ("year", "month", "day", "second", "name") if name in self.texts)
        width = hour if hour >= last else self.letters.shape[1]
        changed = np.zeros(len(self.letters), bool)
        changed[0] = True
        step = min(8, 1 << width.bit_length() - 1)  # So many letters are compared at a time.
        for place in {*range(0, width - step, step), width - step}:
            words = self.letters[:, place : place + step].view(f"u{step}")[:, 0].copy()
            changed[1:] |= words[1:] != words[:-1]
        starts = np.flatnonzero(changed)
        return _Fields(self.match, self.letters[starts]), np.diff(starts, append=len(changed))


def _by_shape(letters: Letters, format: str | None = None) -> Iterator[tuple[NDArray[np.intp] | slice, _Fields | None]]:
    """The rows of each shape, in the order that the shapes first appear."""
    shapes = letters - np.uint8(ord("0"))
    shapes.clip(np.uint8(9), np.uint8(255), out=shapes)  # All digits become one, and no other letter does.
    changed = shapes[1:] != shapes[:-1]
    if not changed.any():
        yield slice(None), _fields_of(letters, format)
        return
    # Shapes come in runs, so only the first cell of each is sorted.
    is_first = np.zeros(len(letters), bool)
    is_first[0] = is_first[np.flatnonzero(changed) // letters.shape[1] + 1] = True
    firsts = np.flatnonzero(is_first)
    distinct, numbers = np.unique(shapes.view(f"V{shapes.shape[1]}")[firsts, 0], return_inverse=True)
    numbers = np.repeat(numbers.astype(np.min_scalar_type(len(distinct))), np.diff(firsts, append=len(letters)))
    groups = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    for rows in sorted(groups, key=lambda rows: rows[0]):
        yield rows, _fields_of(letters.take(rows, axis=0), format)


def _fields_of(letters: Letters, format: str | None) -> _Fields | None:
    match = spelling(spelled(letters[0]), format)
    return match and _Fields(match, letters)


def settle_day_order(batches: Iterable[Letters]) -> bool | None:
    """Whether the day comes first, by reading on until the dates tell. None if it makes no difference.

    In 24-03-01 the year may come first too, unless that field varies most, as a day does.
    """
    seen, example, mark = np.zeros((3, 100), bool), "", ""
    day_first, matters, may_lead = None, False, True
    for letters in batches:
        for _, fields in _by_shape(letters):
            if fields and "first" in fields.texts:
                first, second, last = fields["first"], fields["second"], fields["year"]
                example, mark = example or spelled(fields.letters[0]), fields.texts["mark"]
                seen[0, first] = seen[1, second] = seen[2, last % 100] = True
                is_date = second.max() <= 12 and 1 <= last.min() <= last.max() <= 31
                may_lead &= bool(is_date) and len(fields.texts["first"]) == 2
                matters |= bool((first != second).any())
                if day_first is None and len(tells := np.flatnonzero((first > 12) != (second > 12))):
                    day_first = bool(first[tells[0]] > 12)
        firsts, seconds, lasts = seen.sum(axis=1)
        may_lead &= not (firsts >= seconds and firsts > lasts)
        if day_first is not None and not may_lead:
            return day_first
    if example and may_lead and (mark != "." or seen.sum() > 3):
        format = Option("time_format", mark.join(["%y", "%m", "%d"]) + _clock_format(example))
        cause = f"dates such as {example!r} may start with a two-digit year. If so, pass "
        raise Unclear(cause, format, ". If it comes last, pass ", *_DAY_ORDERS)
    if matters and day_first is None:
        raise Unclear(f"dates such as {example!r} fit both day-first and month-first. Pass ", *_DAY_ORDERS)
    return day_first


def _clock_format(example: str) -> str:
    """The directives for what follows the date."""
    directives = iter(["%H", "%M", "%S", "%f"])
    return re.sub("(?i)[ap]m", "%p", re.sub(r"\d+", lambda _: next(directives, ""), example.strip()[8:]))


def is_packed_clock(numbers: NDArray[Any], digits: int) -> NDArray[np.bool_]:
    """Which of them are times of day of so many digits, with the colons left out."""
    full = numbers * 10 ** (6 - digits)
    return (full >= 0) & (full <= 240000) & (full % 10000 < 6000) & (full % 100 < 60)


def unpack_clock(numbers: NDArray[Any], digits: int) -> NDArray[Any]:
    """Raises BadTime."""
    if (is_bad := ~is_packed_clock(numbers, digits) & ~np.isnan(numbers)).any():
        raise BadTime(int(is_bad.argmax()))
    full = numbers.astype(np.float64) * 10 ** (6 - digits)
    return (full // 10000 * 3600 + full // 100 % 100 * 60 + full % 100) * np.timedelta64(SECOND, "us")


def join_parts(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Times from one column; a date and a time of day or an hour; or a year, a month and so on. Raises BadTime."""
    if len(parts) == 1:
        return parts[0]
    if parts[0].dtype.kind == "M":
        clock = parts[1] if parts[1].dtype.kind == "m" else parts[1] * np.timedelta64(3600 * SECOND, "us")
        return parts[0] + clock
    is_known: Any = np.isfinite(parts).all(axis=0)
    year, month, day = (np.where(is_known, part, 1).clip(0, 9999).astype(np.int64) for part in [*parts, np.ones(1)][:3])
    days, exists = _days_of(year, month, day)
    if not exists.all():
        raise BadTime(int(exists.argmin()))
    seconds = sum(np.where(is_known, part, 0) * 60.0 ** (2 - at) for at, part in enumerate(parts[3:]))
    ticks = days * DAY_LENGTH + np.rint(seconds * SECOND).astype(np.int64)
    return np.where(is_known, ticks, _NOT_A_TIME).view("datetime64[us]")


def parse_times(
    letters: Letters, *, dated: bool, day_first: bool | None = None, format: str | None = None
) -> NDArray[Any]:
    """datetime64 (in UTC, where a cell has an offset) or, if not `dated`, timedelta64. An empty cell gives NaT."""
    ticks, valid = np.full(len(letters), _NOT_A_TIME), np.zeros(len(letters), bool)
    for rows, fields in _by_shape(letters, format):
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
    elif "month" not in fields.texts:  # The day, if any, counts through the year.
        first, following = _days_of(year, 1, 1)[0], _days_of(year + 1, 1, 1)[0]
        return first + (day - 1), (day >= 1) & (day <= following - first)
    return _days_of(year, month, day)


def _days_of(year: Any, month: Any, day: Any) -> tuple[Integers, Any]:
    months = (year - 1970) * 12 + month - 1
    least = int(months.min())
    firsts = np.arange(least, months.max() + 2).astype("datetime64[M]").astype("datetime64[D]").view(np.int64)
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (day <= np.diff(firsts).take(months - least))
    return firsts.take(months - least) + (day - 1), exists

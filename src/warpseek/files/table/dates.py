"""Dates and times of day in their usual spellings, read a column at a time.

The cells of a column share a few shapes, such as 00/00/0000 0:00. Each shape is matched once, which gives the places of
its fields, and NumPy's calendar makes dates of their numbers. Arrow's strptime is slower, takes no fractions of a
second and allows 30 February. NumPy's cast from text crashes on a bad cell in a long array.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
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
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +|[a-z]{2}\.?, )?"
# Shapes are matched as bytes, of which an en dash has three, as has a sign for year, month or day in Chinese.
_DASH, _SIGN = "(?:-|\xe2\x80\x93)", "[\x80-\xff]{3} ?"
_DATES = (
    r"(?P<year>0000)[-/.](?P<month>00?)(?:[-/.](?P<day>00?))",
    rf"(?P<year>0000)(?:{_SIGN}|\. )(?P<month>00?)(?:{_SIGN}|\. )(?P<day>00?)(?:{_SIGN}|\.)?",
    r"(?P<year>0000)(?P<month>00)(?P<day>00)(?=[t _:]0)",
    rf"(?P<first>00?)(?P<mark>[-/.])(?P<second>00?)(?P=mark){_YEAR}",
    rf"{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
    rf"{_NAME}[-/ ]+{_DAY},?[-/ ]{_YEAR}",
    rf"(?P<year>0000)[-/ ]{_NAME}[-/ ]{_DAY}",
)
_PERIODS = (
    *(r"(?P<year>0000)(?:[-/]|-?m)(?P<month>00)", r"(?P<month>00)/(?P<year>0000)"),
    *(rf"{_NAME}[-/ ](?P<year>0000)", rf"(?P<year>0000)[-/ ]{_NAME}"),
    *(r"(?P<year>0000)[- ]?q(?P<quarter>0)", r"q(?P<quarter>0)[-/ ](?P<year>0000)"),
)
# Three digits after a colon, or after nothing, are milliseconds.
_FRACTION, _HALF = r"(?:(?:[.,]|:?(?=000(?!0)))(?P<fraction>0+))?", r"\s*(?P<half>[ap])\.?m\.?"
_OFFSET = r"(?P<sign>[-+])(?P<zone_hour>00):?(?P<zone_minute>00)?"
_TIME_OF_DAY = (
    rf"(?:(?:[t_:]|,? +|,? at )(?P<hour>00?)(?:[:.]?(?P<minute>00|(?<=:)0)(?:[:.]?(?P<seconds>00|(?<=:)0)"
    rf"{_FRACTION})?)?(?:{_HALF})? ?(?:z|utc|gmt)?(?:{_OFFSET}(?: \(.*\))?)?)?"
)
_CTIME = rf"{_WEEKDAY}{_NAME} +{_DAY}{_TIME_OF_DAY} (?P<year>0000)"
_CLOCK_FIRST = rf"(?P<hour>00?):(?P<minute>00)(?::(?P<seconds>00){_FRACTION})?(?:{_HALF})?,? "
# An interval stands for its start.
_END_DATE = rf"(?:(?: {_DASH} |/)0+[-/.]0+[-/.][-+0:.tz ]+)?"
_CLOCKS = (
    rf"(?:(?P<days>0+) days?,? )?(?P<hour>0{{1,4}}):(?P<minute>00|0(?=:))"
    rf"(?::(?P<seconds>00?){_FRACTION})?(?:{_HALF})?",
    r"(?P<minute>0{1,4}):(?P<seconds>00)[.,](?P<fraction>0+)",
    # Both ends have seconds or neither has, as 01:30:00-04:00 is a time and its offset.
    rf"(?P<hour>00?):(?P<minute>00)(?::(?P<seconds>00))? ?{_DASH} ?00?:00(?(seconds):00)",
)
_DIRECTIVES = {
    "Y": "(?P<year>0000)",
    "y": "(?P<year>00)",
    "m": "(?P<month>00?)",
    "d": "(?P<day>00?)",
    "j": "(?P<ordinal>0{1,3})",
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
MINUTE, HOUR, DAY_LENGTH = 60 * SECOND, 3600 * SECOND, 86_400 * SECOND
_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = ("day", "month", "year"), ("month", "day", "year"), ("year", "month", "day")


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
    patterns = [*(_WEEKDAY + date + _TIME_OF_DAY + _END_DATE for date in _DATES), *_PERIODS, _CTIME, *_CLOCKS]
    patterns = [_pattern_of(format)] if format else patterns + [_CLOCK_FIRST + date for date in _DATES]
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
    if "year" not in fields and ("minute" not in fields or {"day", "ordinal", "month", "name"} & set(fields)):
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


def parse_times(
    letters: Letters, *, dated: bool, day_first: bool | None = None, format: str | None = None
) -> NDArray[Any]:
    """datetime64 (in UTC, where a cell has an offset) or, if not `dated`, timedelta64. An empty cell gives NaT."""
    ticks = _parse(letters, dated, _DAY_FIRST if day_first else _MONTH_FIRST, format)
    return ticks.view("datetime64[us]" if dated else "timedelta64[us]")


def _parse(letters: Letters, dated: bool, order: Sequence[str], format: str | None = None) -> Integers:
    """Microseconds. `order` names the fields of a date such as 01/02/03. Raises BadTime for the first bad cell."""

    def attempt(letters: Letters) -> Integers | None:
        ticks = np.full(len(letters), np.iinfo(np.int64).min)
        with suppress(ValueError, BadTime):
            for rows, cells in _by_shape(letters):
                if match := spelling(text := _spelled(cells[0]), format):
                    ticks[rows] = _parse_shape(cells, match, order)
                if text and (not match or has_date(match) != dated):
                    return None
            return ticks
        return None

    if (ticks := attempt(letters)) is None:  # Shapes are parsed out of order, so the row is still unknown.
        raise BadTime(bisect_left(range(len(letters)), True, key=lambda row: attempt(letters[: row + 1]) is None))
    return ticks


def _spelled(cell: NDArray[np.uint8]) -> str:
    return cell.tobytes().rstrip(b"\0").decode(errors="replace")


def _by_shape(letters: Letters) -> Iterator[tuple[NDArray[np.intp] | slice, Letters]]:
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
    names = {*_CLOCK_FIELDS, "days", "zone_hour", "zone_minute"} & fields.keys()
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
    """The start of each cell's day. Most rows have the date of the row above, so only the others are worked out."""
    fields = {name: fields[name] for name in fields.keys() & {"year", "quarter", "month", "day", "ordinal"}}
    count, year_digits = fields["year"].shape
    if year_digits == 1 or ("day" in fields and fields["day"].shape[1] > 2):
        raise ValueError
    changes = (digit[1:] != digit[:-1] for field in fields.values() for digit in field.T)
    firsts = np.flatnonzero(np.r_[True, reduce(np.logical_or, changes)])
    parts = {name: _number(field[firsts]).astype(np.int64) for name, field in fields.items()}
    year, month = parts["year"], parts.get("month", _MONTHS.index(month_name or "jan") + 1)
    if year_digits == 2:  # As POSIX reads them.
        year += np.where(year >= 69, 1900, 2000)
    days = _dates(year, 3 * parts["quarter"] - 2 if "quarter" in parts else month, parts.get("day", 1))
    if "ordinal" in parts:
        days += (parts["ordinal"] - 1) * DAY_LENGTH
        if (days.astype("M8[Y]").view(np.int64) != year - 1970).any():
            raise ValueError
    return days.view(np.int64).repeat(np.diff(firsts, append=count))


def _dates(year: NDArray[Any], month: Any, day: Any) -> NDArray[Any]:
    """Raises BadTime for the first that does not exist."""
    months = np.datetime64("1970-01") + ((year - 1970) * 12 + month - 1) * np.timedelta64(1, "M")
    days: NDArray[Any] = months + (day - 1) * np.timedelta64(DAY_LENGTH, "us")
    if (is_bad := (month < 1) | (month > 12) | (day < 1) | (days >= months + np.timedelta64(1, "M"))).any():
        raise BadTime(int(is_bad.argmax()))
    return days


def settle_day_order(batches: Iterable[Letters], *, has_clock: bool = False) -> bool | None:
    """Whether the day comes first, by reading on until one order alone fits. None if it makes no difference.

    An order fits while every date exists. A leading year, as in 24-03-01, is the rarest, so it must also not make
    the rows travel much further through time than the others do. If two orders still fit, one wins only if the rows
    run on over midnight in it. With `has_clock`, each date has several times of day in another column.
    """
    travel = dict.fromkeys([_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST], 0.0)
    example, matters, above, running_on = "", False, dict[Any, Any](), set[Any]()
    for letters in batches:
        if not (example := example or _open_example(letters)):
            continue
        ticks, faults = {}, {}
        for order in travel:
            try:
                ticks[order] = np.r_[above.get(order, [])[-1:], _parse(letters, True, order)[letters[:, 0] > 0]]
            except BadTime as bad:
                faults[order] = bad.row
        if not ticks:  # The order that gets furthest will report the fault.
            return max(faults, key=faults.__getitem__) == _DAY_FIRST
        above, travel = ticks, {order: travel[order] + np.abs(np.diff(ticks[order])).sum() for order in ticks}
        running_on |= {order for order in ticks if _runs_over_midnight(ticks[order], has_clock)}
        if travel.get(_YEAR_FIRST, 0) > 2 * min(travel.values()):
            del travel[_YEAR_FIRST]
        if list(travel) in ([_DAY_FIRST], [_MONTH_FIRST]):
            return _DAY_FIRST in travel
        matters |= not np.array_equal(ticks.get(_DAY_FIRST, ()), ticks.get(_MONTH_FIRST, ()))
    orders = Option("day_first", True), " or ", Option("day_first", False), "."
    # Within one day the orders travel alike, and then points are a hint that the year comes last.
    is_dotted = "." in example[:4] and len(set(travel.values())) == 1 < len(travel)
    if example and _YEAR_FIRST in travel and not is_dotted:
        directives = iter(["%y", "%m", "%d", "%H", "%M", "%S", "%f"])
        format = re.sub("(?i)[ap]m", "%p", re.sub(r"\d+", lambda _: next(directives, ""), example.strip()))
        cause = f"dates such as {example!r} may start with a two-digit year. If so, pass "
        raise Unclear(cause, Option("time_format", format), ". If it comes last, pass ", *orders)
    fitting = travel.keys() & running_on or travel.keys()
    if matters and _DAY_FIRST in fitting and _MONTH_FIRST in fitting:
        raise Unclear(f"dates such as {example!r} fit both day-first and month-first. Pass ", *orders)
    return _DAY_FIRST in fitting if matters else None


def _runs_over_midnight(ticks: NDArray[Any], has_clock: bool) -> bool:
    """Whether there are several rows a day, and a short step leads from one day into the next."""
    steps = np.abs(np.diff(ticks))[np.diff(ticks // DAY_LENGTH) != 0]
    return 3 * len(steps) < len(ticks) and bool((steps <= (DAY_LENGTH if has_clock else DAY_LENGTH / 4)).any())


def _open_example(letters: Letters) -> str:
    """A cell whose spelling leaves the order of its fields open, or nothing."""
    matches = ((cell, spelling(cell)) for cell in (_spelled(cells[0]) for _, cells in _by_shape(letters)))
    return next((cell for cell, match in matches if match and "first" in match.re.groupindex), "")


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

"""Dates and times of day in their usual spellings, read a column at a time.

The cells of a column share a few shapes, such as 00/00/0000 0:00. Each shape is matched once, its cells are rearranged
into ISO 8601, and Arrow parses that. Arrow's strptime is slower, takes no fractions of a second and accepts 30 February.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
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
DAY_LENGTH = 86_400 * SECOND
_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = ("day", "month", "year"), ("month", "day", "year"), ("year", "month", "day")
_ISO_PLACES = {
    "year": (0, 4),
    "month": (5, 7),
    "day": (8, 10),
    "hour": (11, 13),
    "minute": (14, 16),
    "seconds": (17, 19),
}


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
    """Microseconds, where `order` names the fields of a date such as 01/02/03. Raises BadTime for the first bad cell."""

    def attempt(letters: Letters) -> Integers | None:
        ticks = np.full(len(letters), np.iinfo(np.int64).min)
        with suppress(ValueError):
            for rows, cells in _by_shape(letters):
                if match := spelling(text := _spelled(cells[0]), format):
                    ticks[rows] = _parse_shape(cells, match, order)
                if text and (not match or has_date(match) != dated):
                    return None
            return ticks
        return None

    if (ticks := attempt(letters)) is None:  # Arrow does not say which cell it refused.
        raise BadTime(bisect_left(range(len(letters)), True, key=lambda row: attempt(letters[: row + 1]) is None))
    return ticks


def _spelled(cell: NDArray[np.uint8]) -> str:
    return cell.tobytes().rstrip(b"\0").decode(errors="replace")


def _by_shape(letters: Letters) -> Iterator[tuple[NDArray[np.intp] | slice, Letters]]:
    """The rows of each shape, and their cells."""
    shapes = letters - np.uint8(ord("0"))
    shapes.clip(np.uint8(9), np.uint8(255), out=shapes)  # All digits become one, and no other letter does.
    if (shapes[1:] == shapes[:-1]).all():
        yield slice(None), letters
        return
    codes = np.from_dlpack(_as_strings(shapes).dictionary_encode().indices)
    for rows in np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1]):
        yield rows, letters.take(rows, axis=0)


def _as_strings(letters: Letters) -> Any:
    import pyarrow as pa  # It is slow to import, and a search of an array needs only `spelling`.

    offsets = np.arange(0, letters.size + 1, letters.shape[1], np.int32)
    return pa.StringArray.from_buffers(len(letters), pa.py_buffer(offsets), pa.py_buffer(letters.ravel()))


def _parse_shape(cells: Letters, match: re.Match[str], order: Sequence[str]) -> Integers:
    """Raises ValueError."""
    texts = {name: text for name, text in match.groupdict().items() if text}
    fields = {name: cells[:, slice(*match.span(name))] for name in texts}
    if "first" in fields:
        fields |= zip(order, (fields["first"], fields["second"], fields["year"]), strict=True)
    if not fields.keys() & {"half", "days", "ordinal"}:
        with suppress(ValueError):
            return _parse_as_iso(fields, texts, len(cells))
    # Arrow takes no 12-hour clock, 24:00, leap second, long duration or day of the year, so these are added afterwards.
    names = ("days", "ordinal", "hour" if "hour" in fields else "minute", "seconds")
    counts = {name: np.from_dlpack(_as_strings(fields.pop(name)).cast("int64")) for name in names if name in fields}
    hour, limits = (
        counts.get("hour", 0),
        {"hour": 12 if "half" in texts else 24 if "year" in texts else 9999, "seconds": 60},
    )
    if any(np.max(counts.get(name, 0)) > most for name, most in limits.items()):
        raise ValueError
    if "half" in texts:
        hour = hour % 12 + 12 * (texts["half"] == "p")
    ticks, days = _parse_as_iso(fields, texts, len(cells)), counts.get("days", 0) + counts.get("ordinal", 1) - 1
    if (
        "ordinal" in counts
        and np.diff(np.array([ticks, ticks + days * DAY_LENGTH], "M8[us]").astype("M8[Y]"), axis=0).any()
    ):
        raise ValueError
    return ticks + (((days * 24 + hour) * 60 + counts.get("minute", 0)) * 60 + counts.get("seconds", 0)) * SECOND


def _parse_as_iso(fields: dict[str, Letters], texts: dict[str, str], count: int) -> Integers:
    """The fields are copied into a template, which supplies those that are missing. Raises ValueError."""
    import pyarrow as pa

    month = _MONTHS.index(texts["name"]) + 1 if "name" in texts else int("month" not in fields)
    template = f"{2000 if 'year' in fields else 1970}-{month:02}-{int('day' not in fields):02}T00:00:00"
    places = dict(_ISO_PLACES)
    if "fraction" in fields:
        fields = fields | {"fraction": fields["fraction"][:, :6]}
        template += "." + texts["fraction"][:6]
        places["fraction"] = 20, len(template)
    if "sign" in texts:
        template += texts["sign"] + "0000"
        places |= {"zone_hour": (-4, len(template) - 2), "zone_minute": (-2, len(template))}
    iso = np.frombuffer(bytearray(template.encode()) * count, np.uint8).reshape(count, -1)
    for name in places.keys() & fields.keys():
        (start, stop), width = places[name], fields[name].shape[1]
        iso[:, start:stop][:, -width:].view(f"V{width}")[:] = fields[name].view(f"V{width}")
    if "year" in fields and fields["year"].shape[1] == 2:  # As POSIX reads them.
        iso[iso[:, 2:4].view("S2")[:, 0] >= b"69", :2] = tuple(b"19")
    return np.from_dlpack(_as_strings(iso).cast(pa.timestamp("us", "UTC" if "sign" in texts else None)).view("int64"))


def settle_day_order(batches: Iterable[Letters]) -> bool | None:
    """Whether the day comes first, by reading on until one order alone fits. None if it makes no difference.

    An order fits while every date exists. A leading year, as in 24-03-01, is the rarest, so it must also not make
    the rows travel much further through time than the others do.
    """
    travel = dict.fromkeys([_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST], 0.0)
    example, matters, above = "", False, dict[Sequence[str], Integers]()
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
    if matters and _DAY_FIRST in travel and _MONTH_FIRST in travel:
        raise Unclear(f"dates such as {example!r} fit both day-first and month-first. Pass ", *orders)
    return _DAY_FIRST in travel if matters else None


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


def join_parts(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Times from one column; a date and a time of day or an hour; or a year, a month and so on. Raises BadTime."""
    if len(parts) == 1:
        return parts[0]
    days, clock = parts[0], parts[1:]
    if days.dtype.kind != "M":
        year, month, day, *clock = (np.asarray(part, np.float64) for part in [*parts, *[1] * (len(parts) == 2)])
        months = np.datetime64("1970-01") + ((year - 1970) * 12 + month - 1) * np.timedelta64(1, "M")
        days = months + (day - 1) * np.timedelta64(DAY_LENGTH, "us")
        if (is_bad := (month < 1) | (month > 12) | (day < 1) | (days >= months + np.timedelta64(1, "M"))).any():
            raise BadTime(int(is_bad.argmax()))
    for part, unit in zip(clock, (3600 * SECOND, 60 * SECOND, SECOND), strict=False):
        days = days + (part if part.dtype.kind == "m" else np.rint(part * float(unit)).astype("m8[us]"))
    return days

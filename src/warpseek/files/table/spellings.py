"""Recognising a date or a time of day in its usual spellings, and finding where its fields lie.

A cell is matched by its shape, such as 00/00/0000 0:00, of which a whole column has only a few.
"""

import re
from functools import lru_cache
from typing import Any

from ...inputs.errors import Option, OptionError

LONGEST = 64
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAME = rf"(?P<name>{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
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
    rf"{_FRACTION})?)?(?:{_HALF})? ?(?:z|utc|gmt)?(?:{_OFFSET}(?: ?[(\[].*[])])?)?)?"
)
_CTIME = rf"{_WEEKDAY}{_NAME} +{_DAY}{_TIME_OF_DAY} (?P<year>0000)"
_DASHED = r"(?P<year>0000)-(?P<month>00)-(?P<day>00)[-t_ ](?P<hour>00)-(?P<minute>00)-(?P<seconds>00)"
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
CLOCK_FIELDS = ("hour", "minute", "seconds", "fraction")
_ZEROED = str.maketrans("123456789", "0" * 9)


def spelling(cell: str, format: str | None = None) -> re.Match[str] | None:
    """Where the fields of a date or a clock time lie in the cell, or None if it is neither, or is not in `format`."""
    return _match(cell.translate(_ZEROED), format) if len(cell) <= LONGEST else None


@lru_cache(maxsize=4096)
def _match(shape: str, format: str | None) -> re.Match[str] | None:
    if format is None and shape.count("0") < 3:
        return None
    patterns = [*(_WEEKDAY + date + _TIME_OF_DAY + _END_DATE for date in _DATES), *_PERIODS, _CTIME, _DASHED, *_CLOCKS]
    patterns = [_pattern_of(format)] if format else patterns + [_CLOCK_FIRST + date for date in _DATES]
    shape = shape.lower() if shape.isascii() else _bytewise(shape.replace("\u202f", "   ").replace("\xa0", "  "))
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
    clock = "".join(cell[slice(*match.span(name))] for name in CLOCK_FIELDS if match and fields.get(name))
    return "year" in fields and not clock.removeprefix("12" * (fields.get("half") == "a")).strip("0")

"""Which of a table's columns are signals and which make the time, judged by their first values.

A name is a hint, which the values must bear out. A role that rests on how the values run records their direction, so
that later rows can be checked against it.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ...inputs.arrays import Doubles
from ...inputs.columns import is_index_name, is_time_name
from ...inputs.errors import Option
from ..reader import Unclear
from .dates import BadTime, as_letters, parse_times, spelling, unpack_clock

# What a column holds. A clock is a time of day or a duration, with no date.
NUMBER, DATE, CLOCK, TEXT, EMPTY = "number", "date", "clock", "text", "empty"
# What it is for, if it is not just text or empty.
SIGNAL, TIME, INDEX, GROUP = "signal", "time", "index", "group"
CONVINCING_ROWS = 16
"""So many values that step evenly are no longer likely to be a signal's."""

_FEW_ROWS = 8
"""So many will do if the steps are exact, or a name agrees."""

_TIME_HINT = re.compile(
    r"((t|ts|elapsed|epoch) ?)?([mun]?s|m?secs?|(milli|micro|nano)?(s|seconds?)|mins?|minutes|hours|)( elapsed)?"
    r"|.*\b(times?|timestamps?|date|zeit|datum|temps|tiempo)\b.*"
)
_FAINT_TIME_HINT = re.compile(r".*time.*|.* (ts|[mun]s|secs?|seconds)|[bhm]?jd( .*)?")
_INDEX_HINT = re.compile(r"i|n|no|nr|(.* )?(index|idx|id|row|samples?|frame|step|tick|seq|counter)( no| nr| number)?")
_DURATION_HINT = re.compile(r"dura[tcz]|dur[ée]e|dauer|\b(pace|length|total|moving)\b")
_OTHER_UNIT = re.compile(r"[mµμun]s(ecs?)?|(milli|micro|nano)(s|seconds?)|mins?|minutes|h|hours|days|year|ticks")
_CALENDAR = (
    *(("year|yr|y+", 1600, 2300), ("month|mon?|m+", 1, 12), ("day|dy|d+", 1, 31)),
    *(("hour|hr|h+", 0, 24), ("minute|min|mn|m+", 0, 59), ("seconds?|sec|s+", 0, 60)),
)
_EPOCH = 1e9
_EPOCHS = (1e9, 1e12, 1e15, 1e18)


class Column(NamedTuple):
    name: str | None
    """None if the table has no header."""
    kind: str
    cells: Sequence[Any] | Doubles = ()
    """Its first cells. Those of a column of numbers are an array of floats."""
    is_index: bool = False
    """Whether the file says so."""
    example: str = ""
    """One of its cells. Of dates it is the longest, which has a time of day if any has."""

    @property
    def numbers(self) -> Doubles:
        numbers = np.asarray(self.cells if self.kind == NUMBER else (), np.float64)
        return numbers[np.isfinite(numbers)]

    @property
    def is_whole(self) -> bool:
        return self.kind == NUMBER and bool((self.numbers % 1 == 0).all())

    @property
    def words(self) -> str:
        """Its name without units in brackets, punctuation and letter case."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"[(\[].*", "", self.name or ""))
        return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


class Role(NamedTuple):
    name: str
    why: str
    direction: int = 0
    """1 or -1 if the role rests on values that rise or fall, and so may prove wrong."""


def counts_other_units(column: Column) -> bool:
    """Whether a time column holds numbers that are not seconds, by its name or by their size as seconds since 1970."""
    words = column._replace(name=re.sub(r"[(\[]", " ", column.name or "")).words.split()
    in_other_unit = any(map(_OTHER_UNIT.fullmatch, words)) or bool((column.numbers > 100 * _EPOCH).any())
    # A spreadsheet's serial dates count days, and 20240131 counts nothing.
    counts_days = bool({"date", "datetime", "datum"} & set(words)) and bool((column.numbers < _EPOCH / 10).any())
    if len(steps := np.diff(column.numbers)) and 25_000 < column.numbers[0] < 60_000:
        # Their steps are whole minutes, which as seconds would be no round number.
        minutes, thousandths = np.abs(np.median(steps)) * np.array([1440, 1000])
        counts_days |= bool(
            minutes > 0.9 and abs(minutes - round(minutes)) < 0.01 < abs(thousandths - round(thousandths))
        )
    return column.kind == NUMBER and (in_other_unit or counts_days)


def direction_of(numbers: Doubles) -> int:
    """1 if nine in ten of their moves are up, -1 if down, or else 0."""
    moves = np.sign(np.diff(numbers))
    return int(np.sign(moves.sum())) if abs(moves.sum()) >= 0.8 * np.count_nonzero(moves) else 0


def role_of_numbers(column: Column, at: int, *, first: bool, leading: bool, timed: bool) -> Role | None:
    """The role of a column of numbers that is no signal.

    It is `first` among the numbers, or at least `leading`, with no signal to its left. A `timed` table has its time.
    """
    name, words, numbers = column.name, column.words, column.numbers
    steps, direction = np.diff(numbers), direction_of(numbers)
    if is_time_name(name or "") and (direction or not timed or not steps.any()):
        return Role(TIME, "its name says so")
    if words == "year" and not timed and len(steps) and (np.abs(steps) == 1).mean() > 0.7:
        return Role(TIME, "it holds years")
    may_be_years = name and first and not timed and len(steps) >= _FEW_ROWS and column.is_whole
    if may_be_years and (steps == direction).all() and 1800 < numbers.min() < numbers.max() < 2101:
        return Role(TIME, "it counts as years do", max(direction, 0))
    if column.is_whole and words in ("year", "month", "day", "hour", "minute", "weekday"):
        return Role(INDEX, "it is a part of a date")
    if leading:
        may_number_rows = direction or (column.is_whole and (first or name))
    else:  # Among the signals it may be a heat index.
        may_number_rows = column.is_whole and (direction or (name and 2 * np.sum(steps == 1) >= len(steps)))
    if name is not None and is_index_name(name) and may_number_rows:
        return Role(INDEX, "its name says so" if name else "it has no name")
    is_convincing = len(steps) >= (3 if name is None and first and not timed else _FEW_ROWS)
    is_faint = leading and is_convincing and not timed and _FAINT_TIME_HINT.fullmatch(words)
    is_named = _hints_at_time(column) or bool(is_faint and ((steps > 0).all() or numbers.min() > _EPOCH))
    is_epoch = len(numbers) > 0 and any(unit <= numbers.min() <= numbers.max() < 2.5 * unit for unit in _EPOCHS)
    if is_epoch and (is_named or (name is None and leading and direction and len(steps) >= 3)):
        return Role(TIME, "its numbers are the size of times since 1970")
    if not direction:
        return None
    if is_epoch and is_convincing and (_is_steady(steps * direction) or (leading and not timed)):
        return Role(TIME, "its numbers step as times since 1970 do", direction if timed else max(direction, 0))
    counts = column.is_whole and not is_named and (steps == direction).mean() >= 0.9
    if column.is_whole and _INDEX_HINT.fullmatch(words) and len(steps) > 1 and (counts or not np.ptp(steps)):
        return Role(INDEX, "it counts, and its name agrees")
    if counts and leading and (is_convincing or (len(steps) > 4 and numbers[0] > 1e4)) and not is_epoch:
        return Role(INDEX, "it counts by one", direction)
    # A second clock keeps ticking, as a running maximum of response times does not.
    keeps_ticking = leading or _is_steady(steps * direction) or np.count_nonzero(steps) >= CONVINCING_ROWS
    if is_named and (keeps_ticking if timed else direction > 0):
        return Role(TIME, "it runs one way, and its name agrees", direction)
    is_candidate = leading and is_convincing and bool((steps * direction >= 0).all()) and not timed
    if is_candidate and direction > 0 and _is_even(numbers):
        return Role(TIME, "it rises in even steps", direction)
    is_brisk = np.count_nonzero(steps) >= max(CONVINCING_ROWS, len(steps) / 2)
    is_doubtful = (
        (is_brisk or _is_even(numbers)) if name is None else len(steps) >= CONVINCING_ROWS and _is_steady(steps)
    )
    if not timed and (is_named or (is_candidate and is_doubtful)):
        raise time_or_signal(name or at, "runs one way, as a time would")
    return None


def time_or_signal(column: str | int, cause: str) -> Unclear:
    choices = Option("time", column), " if it is the time, or ", Option("time", False), " if it is a signal."
    return Unclear(f"column {column!r} {cause}. Pass ", *choices)


def _hints_at_time(column: Column) -> bool:
    """A capital T is as often a temperature, and a unit in brackets must be one of time."""
    unit = re.search(r"[(\[](.*)[)\]]", column.name or "")
    if not column.words or (column.name in ("T", "Ts", "S") and (column.numbers < _EPOCH).all()):
        return False
    return bool(_TIME_HINT.fullmatch(column.words) and (not unit or _TIME_HINT.fullmatch(unit[1].lower())))


def _is_even(numbers: Doubles) -> bool:
    """Whether they lie on a line. Many may be rounded by up to half a step, as no signal stays so near for long."""
    steps, line = np.diff(numbers), np.linspace(numbers[0], numbers[-1], len(numbers))
    stray, highest = np.ptp(numbers - line), np.abs(steps).max()
    moves = np.flatnonzero(steps)
    if 5 < len(moves) < len(steps) and np.ptp(np.diff(moves)) <= 1 and np.allclose(steps[moves], steps[moves[0]]):
        return len(steps) <= (len(moves) + 2) * np.diff(moves).max()  # Too few digits were saved: a regular staircase.
    if CONVINCING_ROWS < len(moves) < len(steps):  # Its stairs are lower where the same digits reach further.
        return bool(stray <= 1.5 * highest <= np.ptp(numbers) / 12)
    return bool(stray <= abs(line[1] - line[0]) * (0.5 if len(numbers) > 64 else 2e-3))


def _is_steady(steps: Doubles) -> bool:
    """Whether they rise by a clock's steps, with jitter."""
    usual = np.median(steps)
    return bool((np.abs(steps - usual) < usual / 5).mean() >= 0.9)


def is_time_of_day(days: Column, clock: Column, format: str | None) -> bool | None:
    """Whether a clock holds the times of day of these dates rather than durations, or None if it may hold either.

    Times of day run one way within each date. Durations do not, and most are short or else pass 24 hours.
    """
    hours = _ticks(clock, format) / 3600e6
    if _DURATION_HINT.search(clock.words) or (hours >= 25).any():
        return False
    if len(dates := _ticks(days, format)) != len(hours):
        return True
    is_known = np.isfinite(hours + dates)
    hours, dates = hours[is_known], dates[is_known]
    moves = np.diff(hours)[(np.diff(dates) == 0) & (np.diff(hours) != 0)]
    falls, direction = np.mean(moves < 0) if len(moves) else 0, direction_of(dates)
    is_ordered, is_many = falls <= 0.1 or (falls >= 0.9 and (direction <= 0 or len(moves) > 8)), len(moves) > 8
    is_short = len(set(dates)) > 2 and np.ptp(hours) > 0 and hours.max() < 6
    if not is_time_name(clock.name or ""):
        return False if is_short and not (is_ordered and is_many) else bool(is_ordered) or None
    is_doubtful = direction and (is_short or (is_many and 1 / 3 < falls < 2 / 3))
    return None if is_doubtful and not is_ordered else True


def _ticks(column: Column, format: str | None) -> Doubles:
    """The first times of a column in microseconds, or none if they do not parse, which a later pass reports."""
    times: Any = np.asarray(column.cells)
    if times.dtype.kind == "U":
        letters = as_letters([cell if spelling(cell, format) or spelling(cell) else "" for cell in times.tolist()])
        format, times = format if spelling(column.example, format) else None, np.zeros(0)
        for day_first in False, True:
            with suppress(BadTime):
                times = parse_times(letters, dated=column.kind == DATE, day_first=day_first, format=format)
                break
    return np.asarray((times - np.zeros(1, times.dtype)) / np.timedelta64(1, "us") if len(times) else (), np.float64)


def packed_clock_digits(days: Column, clock: Column) -> int:
    """4 if the numbers beside these dates are times of day such as 830, 6 if such as 83000, or else 0."""
    numbers, is_named = clock.numbers, _hints_at_time(clock) or re.fullmatch("hour|h+m+s*", clock.words)
    if not (is_named and clock.is_whole and 1 < len(numbers) == len(days.cells) and numbers.max() >= 100):
        return 0
    digits = 6 if numbers.max() > 2400 or len(clock.example) == 6 else 4
    within_days = np.diff(numbers)[[one == other for one, other in pairwise(days.cells)]]
    try:
        unpack_clock(numbers, digits)
    except BadTime:
        return 0
    return digits if direction_of(np.cumsum(np.r_[0, within_days])) else 0


def packed_date_format(column: Column) -> str | None:
    """The format of numbers such as 20240131 and 2024013108, if all are such dates and they run one way."""
    if column.kind != NUMBER or not re.fullmatch(r"(18|19|20)\d{4}(\d\d){0,4}", column.example):
        return None
    format = "%Y%m%d%H%M%S"[: len(column.example) - 2]
    try:
        parse_times(as_letters([f"{number:.0f}" for number in column.numbers]), dated=True, format=format)
    except BadTime:
        return None
    # A count can stay among valid dates only for a month's length, and among valid months for a year's.
    is_meant = (
        len(set(column.numbers)) > (12 if format == "%Y%m" else 31) or _hints_at_time(column) or "yy" in column.words
    )
    return format if is_meant and (direction_of(column.numbers) or not np.ptp(column.numbers)) else None


def is_day_of_year(column: Column) -> bool:
    return re.fullmatch(r"doy|day of (the )?year|j(ulian )?day", column.words) is not None


def find_calendar(columns: Sequence[Column], free: Sequence[int]) -> list[int]:
    """The columns among `free` that hold a year, its month or day, and as many finer parts as tell the rows apart.

    Unless their names say which is which, they must stand side by side before the signals.
    """
    named: list[int] = []
    for names, *_ in _CALENDAR:
        named += [at for at in free if at not in named and re.fullmatch(names, columns[at].words)][:1] or [-1]
    ordinals = [at for at in free if is_day_of_year(columns[at])]
    ranges = [limits for _, *limits in _CALENDAR]
    if free and columns[free[0]].name is None:
        return _calendar(columns, free[:-1], ranges)
    # Names in another language prove nothing, so the values must tell every row apart.
    unnamed = (
        (free[:-1], [*free[:-1][:3][::-1], *free[3:-1]]) if free and len(columns[free[0]].cells) > _FEW_ROWS else ()
    )
    return (
        _calendar(columns, named, ranges)
        or _calendar(
            columns, [named[0], *ordinals[:1], *named[3:]] if ordinals else [], [ranges[0], (1, 366), *ranges[3:]]
        )
        or next(filter(None, (_calendar(columns, order, ranges, strict=True) for order in unnamed)), [])
    )


def _calendar(
    columns: Sequence[Column], order: Sequence[int], ranges: Sequence[Any], strict: bool = False
) -> list[int]:
    """The first of these columns that lie in their ranges and together run one way. A missing one is -1.

    If `strict`, no two rows may share a time.
    """
    parts: list[int] = []
    stamps = np.zeros(len(columns[order[0]].cells) if order else 0)
    for at, (low, high) in zip(order, ranges, strict=False):
        numbers = columns[at].numbers
        may_have_fraction = high == 60 or (high == 24 and not strict and columns[at].name is not None)
        if at < 0 or len(numbers) < max(len(stamps), 2) or not low <= numbers.min() <= numbers.max() <= high:
            break
        is_idle = (len(parts) > 3 or (columns[at].name is not None and not strict)) and not np.ptp(numbers)
        if not (columns[at].is_whole or may_have_fraction) or (parts and np.diff(stamps).all() and not is_idle):
            break
        parts, stamps = [*parts, at], stamps * (1000 if high > 99 else 100) + numbers
    return parts if len(parts) > 1 and direction_of(stamps) and (not strict or np.diff(stamps).all()) else []

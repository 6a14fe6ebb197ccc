"""Finding a table's time where it is not one plain column: packed dates, a date beside a clock, or calendar parts."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from ...inputs.arrays import Doubles
from ...inputs.columns import is_time_name
from ...inputs.errors import Option
from ..options import Options
from ..reader import Unclear, listing
from .dates import BadTime, as_letters, parse_times, unpack_clock
from .roles import CLOCK, CONVINCING_ROWS, DATE, FEW_ROWS, NUMBER, TEXT, Column, direction_of, hints_at_time
from .spellings import is_day, spelling

_DURATION_HINT = re.compile(r"dura[tcz]|dur[ée]e|dauer|\b(pace|length|total|moving)\b")
_CALENDAR = (
    *(("year|yr|y+", 1600, 2300), ("month|mon?|m+", 1, 12), ("day|dy|d+", 1, 31)),
    *(("hour|hr|h+", 0, 24), ("minute|min|mn|m+", 0, 59), ("seconds?|sec|s+", 0, 60)),
)
_QUARTER = ("quarter", "qtr")
_LEADING_COLUMNS = 6
_AS_THEY_COME = Option("time", False), " to take the rows as they come."


def find_spelled(columns: Sequence[Column], format: str, chosen: int | None) -> int:
    for at in range(len(columns)) if chosen is None else [chosen]:
        if spelling(columns[at].example, format):
            return at
    examples = listing([repr(column.example[:40]) for column in columns if column.example], 4)
    raise Unclear("has no column that fits ", Option("time_format", format), f". Its cells are like {examples}.")


def guess_format(columns: Sequence[Column], chosen: int | None, groups: Sequence[int]) -> tuple[int, str] | None:
    """A column of times that would pass for something else, and its format.

    Taken as numbers, dates such as 20240131 would leap at the end of each month, as if the recording paused. Beside a
    date, 22.10.05 is a time of day if it changes within that date.
    """
    if all(column.kind != DATE for column in columns):
        places = range(min(len(columns), _LEADING_COLUMNS)) if chosen is None else [chosen]
        formats = ((at, packed_date_format(columns[at])) for at in places if at not in groups)
        return next(((at, format) for at, format in formats if format), None)
    for at, (day, clock) in enumerate(pairwise(columns), 1):
        is_dotted = [bool(re.fullmatch(r"\d\d?\.\d\d\.\d\d", each.example)) for each in (day, clock)]
        if is_dotted == [False, True] and _subdivides(day, clock):
            return at, "%H.%M.%S"
    return None


def _subdivides(days: Column, clock: Column) -> bool:
    """Whether dates recur, with several cells of the other column to each."""
    return days.kind == DATE and len(set(clock.cells)) > 2 * len(set(days.cells))


def choose_time(
    columns: Sequence[Column], timed: Sequence[int], named: int | None, options: Options
) -> tuple[list[int], int]:
    """The best of the `timed` columns, and the clock or the hour that completes it if it is a bare date.

    With them comes the number of digits of a clock that is written as one number, or 0.
    """

    def completes(day: int, clock: int) -> bool:
        """Whether this clock is that date's time of day. Where it may be either, naming one of them settles it."""
        verdict = _is_time_of_day(columns[day], columns[clock], options.time_format)
        if verdict is None and named is None and not options.sort:
            date, time = (columns[at].name or at for at in (day, clock))
            raise Unclear(
                *(f"column {time!r} is out of order within days, as durations would be. Pass ", Option("time", date)),
                *(" if it holds durations, or ", Option("time", time), " if it holds times of day."),
            )
        return named != day if verdict is None else verdict

    dated = [at for at in timed if columns[at].kind == DATE]
    days = [at for at in dated if _holds_days(columns[at], options.time_format)]
    hinted = [at for at in timed if is_time_name(columns[at].name or "")]
    if (chosen := named) is None:
        chosen = min(timed, key=lambda at: (at not in hinted, at not in dated, at in days))
        chosen = next((at for at in dated if at not in days), chosen) if columns[chosen].kind == CLOCK else chosen
    if days and columns[chosen].kind == CLOCK:
        day = max((at for at in days if at < chosen), default=days[0])
        if named == day + 1 or completes(day, chosen):
            return [day, chosen], 0
        chosen = day if named is None else chosen
    following = takewhile(timed.__contains__, range(chosen + 1, len(columns)))
    for clock in (*hinted, *following, chosen - 1) if chosen in days else ():
        if clock in timed and columns[clock].kind == CLOCK and completes(chosen, clock):
            return [chosen, clock], 0
    for day, clock in (chosen, chosen + 1), (chosen, chosen - 1), (chosen - 1, chosen):
        if day in days and _is_packed_clock(columns[day].cells, columns, clock):
            return [day, clock], clock_digits(columns[clock])
    hours = [at for at, column in enumerate(columns) if chosen in days and _holds_hours(column, at == chosen + 1)]
    if hours or named is not None or options.group_by:
        return [chosen, *hours[:1]], 0
    return [_moving_time(columns, timed, chosen)], 0


def _moving_time(columns: Sequence[Column], timed: Sequence[int], chosen: int) -> int:
    """A time that stands still gives way to one that runs. Beside a packed clock it is a date, in an unknown order."""
    column = columns[chosen]
    may_be_date = column.is_whole and re.fullmatch(r"\d{5,8}", column.example)
    if may_be_date and any(
        at in timed and _is_packed_clock(column.cells, columns, at) for at in (chosen + 1, chosen - 1)
    ):
        cause = f"has dates such as {column.example} beside a time of day. Spell them out, as with "
        raise Unclear(cause, Option("time_format", "%y%m%d"), " or ", Option("time_format", "%d%m%y"), ".")
    is_still = len(set(column.cells)) == 1
    return next((at for at in timed if is_still and direction_of(columns[at].numbers)), chosen)


def _holds_days(column: Column, format: str | None) -> bool:
    cells = [column.example, *column.cells[:: len(column.cells) // 31 + 1]]
    return all(is_day(cell, format) for cell in map(str, cells) if spelling(cell, format))


def _holds_hours(column: Column, follows_date: bool) -> bool:
    numbers = column.numbers
    if not (len(numbers) and column.is_whole and 0 <= numbers.min() <= numbers.max() <= 25):  # Not 0830, which is 8:30.
        return False
    is_named = column.words in ("hour", "hr", "hh") and column.name != "HR"
    return is_named or bool(follows_date and np.ptp(numbers) >= 23 and (np.abs(np.diff(numbers)) == 1).mean() > 0.9)


def _is_time_of_day(days: Column, clock: Column, format: str | None) -> bool | None:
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


def keeps_time_with(column: Column, time: Column, format: str | None) -> bool:
    """Whether it is these dates or times of day again, counted since 1970 or in fractions of days.

    A signal may well rise by one a second, a minute or an hour, as a charge at 1 A does, so those prove nothing.
    """
    if len(numbers := np.asarray(column.cells)) <= CONVINCING_ROWS or not direction_of(column.numbers):
        return False
    steps = np.diff(numbers)
    units = (1e-3, 1, 1e3, 1e6) if numbers[0] > 1e9 else (86400e6,) if 0 < np.abs(steps[0]) < 0.5 else ()
    if not units or len(micros := np.diff(_ticks(time, format))) != len(steps):
        return False
    moving = (steps != 0) | (micros != 0)
    return any(np.isclose(steps * unit, micros, 0.01)[moving].mean() >= 0.9 for unit in units)


def ticks_at_other_rate(column: Column, time: Column, format: str | None) -> bool:
    """Whether it is the time of other signals, which were sampled faster or slower and set beside the first."""
    if not column.name or (column.heading, column.kind) != (time.heading, time.kind):
        return False
    one, other = (np.diff(each.numbers if each.kind == NUMBER else _ticks(each, format)) for each in (column, time))
    one, other = one[np.isfinite(one)], other[np.isfinite(other)]
    return min(len(one), len(other)) >= FEW_ROWS and not np.isclose(one.mean(), other.mean(), rtol=0.1, atol=0)


def _ticks(column: Column, format: str | None) -> Doubles:
    """The first times of a column in microseconds, or none if they do not parse, which a later pass reports."""
    times: Any = np.asarray(column.cells)
    if times.dtype.kind == "f":  # As 20240131 is.
        times = np.array([f"{number:.0f}" for number in times])
    if times.dtype.kind == "U":
        letters = as_letters([cell if spelling(cell, format) or spelling(cell) else "" for cell in times.tolist()])
        format, times = format if spelling(column.example, format) else None, np.zeros(0)
        for day_first in False, True:
            with suppress(BadTime):
                times = parse_times(letters, dated=column.kind == DATE, day_first=day_first, format=format)
                break
    return np.asarray((times - np.zeros(1, times.dtype)) / np.timedelta64(1, "us") if len(times) else (), np.float64)


def _is_packed_clock(days: Any, columns: Sequence[Column], at: int) -> bool:
    """Whether the numbers in this column are those days' times of day, such as 830 or 83000.

    With no name to say so they must tell the rows apart, and pass the hour evenly or for too long to be a count.
    """
    if not (0 <= at < len(columns) and (clock := columns[at]).is_whole and 1 < len(clock.numbers) == len(days)):
        return False
    if not (digits := clock_digits(clock)):
        return False
    try:
        seconds = unpack_clock(clock.numbers, digits) / np.timedelta64(1, "s")
    except BadTime:
        return False
    steps = np.diff(seconds)[[one == other for one, other in pairwise(days)]]
    if not direction_of(np.cumsum(np.r_[0, steps])):
        return False
    if hints_at_time(clock) or re.fullmatch("hour|h+m+s*", clock.words):
        return True
    is_convincing = len(steps) >= (CONVINCING_ROWS if np.ptp(steps) else FEW_ROWS)
    leaves_signal = any(column.kind == NUMBER for column in columns[at + 1 :])
    return bool(is_convincing and leaves_signal and steps.all() and np.ptp(clock.numbers // 100))


def clock_digits(clock: Column) -> int:
    """How many digits these numbers have as packed times of day, or 0 if they are too small to be any."""
    highest = clock.numbers.max()
    return 0 if highest < 100 else 6 if highest > 2400 or len(clock.example) == 6 else 4


def packed_date_format(column: Column) -> str | None:
    """The format of numbers such as 20240131 and 2024013108, if all are such dates and they run one way."""
    if column.kind == TEXT and all(map(str.isdecimal, column.cells)):  # A typed table may store them as text.
        column = column._replace(kind=NUMBER)
    if column.kind != NUMBER or not re.fullmatch(r"(18|19|20)\d{4}(\d\d){0,4}", column.example):
        return None
    format = "%Y%m%d%H%M%S"[: len(column.example) - 2]
    try:
        parse_times(as_letters([f"{number:.0f}" for number in column.numbers]), dated=True, format=format)
    except BadTime:
        return None
    if format == "%Y%m" and _parts_of_year(*np.divmod(column.numbers, 100)) < 12:
        return None
    # A count can stay among valid dates only for a month's length, and among valid months for a year's.
    is_meant = (
        len(set(column.numbers)) > (12 if format == "%Y%m" else 31) or hints_at_time(column) or "yy" in column.words
    )
    return format if is_meant and (direction_of(column.numbers) or not np.ptp(column.numbers)) else None


def is_day_of_year(column: Column) -> bool:
    return re.fullmatch(r"doy|day of (the )?year|j(ulian )?day", column.words) is not None


def counts_quarters(year: Column, part: Column) -> bool:
    return not _is_named_month(part) and (part.words in _QUARTER or _parts_of_year(year.numbers, part.numbers) == 4)


def _is_named_month(column: Column) -> bool:
    return re.fullmatch(_CALENDAR[1][0], column.words) is not None


def _parts_of_year(years: Doubles, parts: Doubles) -> int:
    """How far they count before each new year. Until one shows otherwise, they are taken for months."""
    return int(parts.max()) if np.ptp(years) and parts.min() == 1 else 12


def find_calendar(columns: Sequence[Column], free: Sequence[int]) -> list[int]:
    """The columns among `free` that hold a year and as many finer parts as tell the rows apart.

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
        (free[:-1], [*free[:-1][:3][::-1], *free[3:-1]]) if free and len(columns[free[0]].cells) > FEW_ROWS else ()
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
        if high == 24 and _is_packed_clock(stamps, columns, clock := at if at >= 0 else max(parts) + 1):
            parts, stamps = [*parts, clock], stamps * 1e6 + columns[clock].numbers
            break
        numbers = columns[at].numbers
        may_have_fraction = high == 60 or (high == 24 and not strict and columns[at].name is not None)
        if at < 0 or len(numbers) < max(len(stamps), 2) or not low <= numbers.min() <= numbers.max() <= high:
            break
        is_idle = (len(parts) > 3 or (columns[at].name is not None and not strict)) and not np.ptp(numbers)
        if not (columns[at].is_whole or may_have_fraction) or (parts and np.diff(stamps).all() and not is_idle):
            break
        parts, stamps = [*parts, at], stamps * (1000 if high > 99 else 100) + numbers
    if len(parts) < 2 or not direction_of(stamps) or (strict and not np.diff(stamps).all()):
        return []
    years, months = (columns[at].numbers for at in parts[:2])
    if len(parts) == 2 and (strict or columns[parts[0]].name is None):
        # Two columns fall in these ranges by chance, as an engine's speed and its gear do, or a season and its rounds.
        return parts if np.median(np.abs(np.diff(years))) <= 1 and _parts_of_year(years, months) in (4, 12) else []
    return parts


def refuse_lost_time(columns: Sequence[Column], at: int, time: list[int], *, is_text: bool, is_timed: bool) -> None:
    """Set aside, a time or a part of one would leave the rows in a wrong order without a word."""
    column, left = columns[at], columns[at - 1]
    if is_text:
        is_clock = time == [at - 1] and re.match(r"\d\d?[:.h]\d\d", column.example)
        if (is_clock and _subdivides(left, column)) if is_timed else _is_meant_as_time(column):
            raise unread(columns, at)
    if column.example.upper() in ("AM", "PM") and at - 1 in time and left.kind == CLOCK:
        cause = f"has {column.example} in a column apart from its time. Put the two in one cell, or pass "
        raise Unclear(cause, *_AS_THEY_COME)
    if column.words == "year" and not is_timed and direction_of(column.numbers) < 0 and np.ptp(column.numbers) > 1:
        cause = f"has its latest {column.name!r} first, but no times to sort by. Add a column of dates, or pass "
        raise Unclear(cause, *_AS_THEY_COME)


def unread(columns: Sequence[Column], at: int) -> Unclear:
    name = columns[at].name or f"column {at}"
    cause = f"has times such as {columns[at].example[:60]!r} in {name!r}, which cannot be read. Spell them out with "
    return Unclear(cause, Option("time_format"), ", as for strptime, or pass ", *_AS_THEY_COME)


def _is_meant_as_time(column: Column) -> bool:
    """Going by its name or its clock; or because it holds days that fall, or years that do not rise."""
    is_named = is_time_name(column.name or "") or column.words in ("datum", "zeit", "month", "day", "hour")
    if re.search(r"\d\d" if is_named else r"\b\d{4}\b.*\b\d\d?:\d\d\b", column.example):
        return True
    if re.fullmatch(r"\d\d?[-/. ]+\w+\.?[-/. ]+\d\d?(:\d\d)*|[A-Z][a-z]{2} \d\d?( [\d:]+)?", column.example):
        numbers = [tuple(map(int, re.findall(r"\d{1,4}", str(cell)))) for cell in column.cells]
        if sum(above > below for above, below in pairwise(numbers)) > max(3, 0.7 * len(numbers)):
            return True
    found = [re.search(r"^(19|20)\d\d(?=\D.{,20}$)|(?<=[ ./-])(19|20)\d\d$", str(cell)) for cell in column.cells]
    years = [match[0] for match in found if match]
    return len(years) == len(found) and 2 * len(set(column.cells)) > len(years) > 1 and years[0] >= years[-1]

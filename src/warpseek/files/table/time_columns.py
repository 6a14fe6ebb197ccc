"""Choosing a table's time among its columns of times, and the time of day that completes a date."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from ...inputs.columns import is_time_name
from ...inputs.errors import Option
from ..options import Options
from ..reader import Unclear, listing
from .column import CLOCK, DATE, Column
from .hints import hints_at_duration
from .packed_times import clock_digits, is_packed_clock
from .rates import ticks
from .spellings import is_day, spelling
from .steps import direction_of


def find_spelled(columns: Sequence[Column], format: str, chosen: int | None) -> int:
    for at in range(len(columns)) if chosen is None else [chosen]:
        if spelling(columns[at].example, format):
            return at
    examples = listing([repr(column.example[:40]) for column in columns if column.example], 4)
    raise Unclear("has no column that fits ", Option("time_format", format), f". Its cells are like {examples}.")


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
        if day in days and is_packed_clock(columns[day].cells, columns, clock):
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
        at in timed and is_packed_clock(column.cells, columns, at) for at in (chosen + 1, chosen - 1)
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
    hours = ticks(clock, format) / 3600e6
    if hints_at_duration(clock) or (hours >= 25).any():
        return False
    if len(dates := ticks(days, format)) != len(hours):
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

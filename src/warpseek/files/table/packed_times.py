"""Dates and times of day that would pass for something else, as 20240131, 0830 and 22.10.05 do."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ...inputs.arrays import Doubles
from ...inputs.columns import is_time_name
from .column import CONVINCING_ROWS, DATE, FEW_ROWS, NUMBER, TEXT, Column
from .dates import BadTime, as_letters, parse_times, unpack_clock
from .hints import hints_at_time
from .steps import direction_of

_LEADING_COLUMNS = 6


def guess_format(columns: Sequence[Column], chosen: int | None, groups: Sequence[int]) -> tuple[int, str] | None:
    """A column of times that would pass for something else, and its format.

    Taken as numbers, dates such as 20240131 would leap at the end of each month, as if the recording paused. Beside a
    date, 22.10.05 is a time of day if it changes within that date.
    """
    is_dated = any(column.kind == DATE for column in columns)
    for at in range(min(len(columns), _LEADING_COLUMNS)) if chosen is None else [chosen]:
        # Beside spelled dates, it matters only if it is a whole time that will be chosen by its name.
        may_win = len(columns[at].example) > 8 and (at == chosen or is_time_name(columns[at].name or ""))
        if (may_win or not is_dated) and at not in groups and (format := packed_date_format(columns[at])):
            return at, format
    for at, (day, clock) in enumerate(pairwise(columns), 1):
        is_dotted = [bool(re.fullmatch(r"\d\d?\.\d\d\.\d\d", each.example)) for each in (day, clock)]
        if is_dotted == [False, True] and subdivides(day, clock):
            return at, "%H.%M.%S"
    return None


def subdivides(days: Column, clock: Column) -> bool:
    """Whether dates recur, with several cells of the other column to each."""
    return days.kind == DATE and len(set(clock.cells)) > 2 * len(set(days.cells))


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
    if format == "%Y%m" and parts_of_year(*np.divmod(column.numbers, 100)) < 12:
        return None
    # A count can stay among valid dates only for a month's length, and among valid months for a year's.
    is_meant = (
        len(set(column.numbers)) > (12 if format == "%Y%m" else 31) or hints_at_time(column) or "yy" in column.words
    )
    return format if is_meant and (direction_of(column.numbers) or not np.ptp(column.numbers)) else None


def parts_of_year(years: Doubles, parts: Doubles) -> int:
    """How far they count before each new year. Until one shows otherwise, they are taken for months."""
    return int(parts.max()) if np.ptp(years) and parts.min() == 1 else 12


def is_packed_clock(days: Any, columns: Sequence[Column], at: int) -> bool:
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

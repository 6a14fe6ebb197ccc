"""A time that is spread over columns of numbers: a year, a month and so on."""

import re
from collections.abc import Sequence

import numpy as np

from .column import FEW_ROWS, Column
from .hints import DATE_PARTS, hints_at_day_of_year, hints_at_month
from .packed_times import clock_digits, is_packed_clock, parts_of_year
from .roles import may_be_label
from .steps import direction_of

_RANGES = ((1600, 2300), (1, 12), (1, 31), (0, 24), (0, 59), (0, 60))
_ORDINAL = (_RANGES[0], (1, 366), *_RANGES[3:])


def find_calendar(columns: Sequence[Column], free: Sequence[int]) -> tuple[list[int], bool] | None:
    """The columns among `free` that hold a year and as many finer parts as tell the rows apart.

    Unless their names say which is which, they must stand side by side before the signals. With them comes whether the
    second is the day of the year.
    """
    if not free:
        return None
    if columns[free[0]].name is None:
        starts = (0, 1) if may_be_label(columns[free[0]]) else (0,)  # A station's number may come first.
        guesses = [
            (free[at:-1], ranges, at > 0 or ranges is _ORDINAL) for ranges in (_RANGES, _ORDINAL) for at in starts
        ]
    else:
        named: list[int] = []
        for names in DATE_PARTS:
            named += [at for at in free if at not in named and re.fullmatch(names, columns[at].words)][:1] or [-1]
        ordinals = [at for at in free if hints_at_day_of_year(columns[at])][:1]
        guesses = [(named, _RANGES, False), *(([named[0], at, *named[3:]], _ORDINAL, False) for at in ordinals)]
        # Names in another language prove nothing, so the values must tell every row apart.
        orders = (free[:-1], [*free[:-1][:3][::-1], *free[3:-1]]) if len(columns[free[0]].cells) > FEW_ROWS else ()
        guesses += [(order, _RANGES, True) for order in orders]
    for order, ranges, strict in guesses:
        if parts := _calendar(columns, order, ranges, strict):
            return parts, ranges is _ORDINAL
    return None


def _calendar(
    columns: Sequence[Column], order: Sequence[int], ranges: Sequence[tuple[int, int]], strict: bool
) -> list[int]:
    """The first of these columns that lie in their ranges and together run one way. A missing one is -1.

    If `strict`, no two rows may share a time.
    """
    parts: list[int] = []
    stamps = np.zeros(len(columns[order[0]].cells) if order else 0)
    for at, (low, high) in zip(order, ranges, strict=False):
        if high == 24 and is_packed_clock(stamps, columns, clock := at if at >= 0 else max(parts) + 1):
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
    if ranges is _ORDINAL and strict:  # Or else a week and its day would pass for a day and its hour.
        return parts if len(parts) == 3 and clock_digits(columns[parts[2]]) else []
    if len(parts) == 2 and (strict or columns[parts[0]].name is None):
        # Two columns fall in these ranges by chance, as an engine's speed and its gear do, or a season and its rounds.
        return parts if np.median(np.abs(np.diff(years))) <= 1 and parts_of_year(years, months) in (4, 12) else []
    return parts


def counts_quarters(year: Column, part: Column) -> bool:
    is_quarter = part.words in ("quarter", "qtr") or parts_of_year(year.numbers, part.numbers) == 4
    return is_quarter and not hints_at_month(part)

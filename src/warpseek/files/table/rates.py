"""How fast a column of times runs: in which unit, and whether in step with another."""

from contextlib import suppress
from typing import Any

import numpy as np

from ...inputs.arrays import Doubles
from .column import CONVINCING_ROWS, DATE, FEW_ROWS, NUMBER, Column
from .dates import DAY_LENGTH, BadTime, as_letters, parse_times
from .hints import hints_at_other_unit, words_with_unit
from .roles import EPOCH
from .spellings import spelling
from .steps import direction_of


def counts_other_units(column: Column) -> bool:
    """Whether a time column holds numbers that are not seconds, by its name or by their size as seconds since 1970."""
    in_other_unit = hints_at_other_unit(column) or bool((column.numbers > 100 * EPOCH).any())
    # A spreadsheet's serial dates count days, and 20240131 counts nothing.
    is_named_date = not words_with_unit(column).isdisjoint(["date", "datetime", "datum"])
    counts_days = is_named_date and bool((column.numbers < EPOCH / 10).any())
    if len(steps := np.diff(column.numbers)) and 25_000 < column.numbers[0] < 60_000:
        # Their steps are whole minutes, which as seconds would be no round number.
        minutes, thousandths = np.abs(np.median(steps)) * np.array([1440, 1000])
        if minutes > 0.9 and abs(minutes - (step := round(minutes))) < 0.01 < abs(thousandths - round(thousandths)):
            # Steps of 24 minutes are rarer than what they would be in seconds, which is 60 Hz.
            counts_days |= step in (1, 2, 5, 10, 15, 20, 30) or step % 60 == 0 or 1440 % step > 0
    return column.kind == NUMBER and (in_other_unit or counts_days)


def keeps_time_with(column: Column, time: Column, format: str | None) -> bool:
    """Whether it is these dates or times of day again, counted since 1970 or in fractions of days.

    A signal may well rise by one a second, a minute or an hour, as a charge at 1 A does, so those prove nothing.
    """
    if len(numbers := np.asarray(column.cells)) <= CONVINCING_ROWS or not direction_of(column.numbers):
        return False
    steps = np.diff(numbers)
    units = (1e-3, 1, 1e3, 1e6) if numbers[0] > 1e9 else (86400e6,) if 0 < np.abs(steps[0]) < 0.5 else ()
    if not units or len(micros := np.diff(ticks(time, format))) != len(steps):
        return False
    moving = (steps != 0) | (micros != 0)
    for unit in units:  # Rounding shows in each step, but hardly in their sum.
        agree = np.isclose(steps * unit, micros, 0.1)
        if agree[moving].mean() >= 0.9 and np.isclose(steps[agree].sum() * unit, micros[agree].sum(), 0.01):
            return True
    return False


def belies_dates(column: Column, time: Column, format: str | None) -> bool:
    """Whether a column named `day` leaps from one date to the next, as the readings beside `night` do."""
    if column.words != "day" or time.kind != DATE:
        return False
    is_next_day = np.abs(np.diff(np.floor(ticks(time, format) / DAY_LENGTH))) == 1
    leaps = np.abs(np.diff(column.cells))[: len(is_next_day)] > 1
    return len(leaps) == len(is_next_day) and is_next_day.sum() >= FEW_ROWS and leaps[is_next_day].mean() > 0.5


def ticks_at_other_rate(column: Column, time: Column, format: str | None) -> bool:
    """Whether it is the time of other signals, which were sampled faster or slower and set beside the first."""
    if not column.name or (column.heading, column.kind) != (time.heading, time.kind):
        return False
    one, other = (np.diff(each.numbers if each.kind == NUMBER else ticks(each, format)) for each in (column, time))
    one, other = one[np.isfinite(one)], other[np.isfinite(other)]
    return min(len(one), len(other)) >= FEW_ROWS and not np.isclose(one.mean(), other.mean(), rtol=0.1, atol=0)


def ticks(column: Column, format: str | None) -> Doubles:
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

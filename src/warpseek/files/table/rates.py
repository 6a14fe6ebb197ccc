"""How fast a column of times runs: in which unit, and whether in step with another."""

from contextlib import suppress
from typing import Any

import numpy as np

from ...inputs.arrays import Doubles
from .column import CONVINCING_ROWS, DATE, FEW_ROWS, NUMBER, Column
from .dates import DAY_LENGTH, HOUR, MINUTE, SECOND, BadTime, as_letters, parse_times
from .hints import hints_at_other_unit, hints_faintly_at_time, words_with_unit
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
    """Whether it is these times again, in another unit or from another start.

    Keeping step proves that for numbers since 1970 and for fractions of days. But a signal may well rise by one a
    second, so smaller numbers must also follow the time's jitter, or have a name that hints at a time.
    """
    if len(numbers := np.asarray(column.cells)) <= CONVINCING_ROWS or not direction_of(column.numbers):
        return False
    steps = np.diff(numbers)
    micros = np.diff(np.asarray(time.cells) * SECOND if time.kind == NUMBER else ticks(time, format))
    if len(micros) != len(steps) or not (moving := (steps != 0) | (micros != 0)).any():
        return False
    units: list[float] = []  # Each in microseconds.
    is_hinted = hints_faintly_at_time(column)
    if numbers[0] > EPOCH or is_hinted or np.isclose(micros, np.median(micros), 0.02).mean() < 0.5:
        units += [1e-3, 1, 1e3, SECOND, 1e9, MINUTE, *[HOUR] * is_hinted]  # A charge at 1 A follows the hours.
    if time.kind != NUMBER and 0 < np.abs(steps[0]) < 0.5:
        units.append(DAY_LENGTH)
    return any(np.isclose(steps * unit, micros, 0.01)[moving].mean() >= 0.9 for unit in units)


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

"""A table's time columns as one array of times, over one pass through its blocks."""

import datetime
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.sources import Chunk
from . import dates
from .columns import CLOCK, DATE, NUMBER
from .dates import DAY_LENGTH, SECOND
from .reader import AS_THEY_COME, Fault


def settle_day_order(batches: Iterable[dates.Letters]) -> bool | None:
    """Whether the day comes first, by reading on until a date tells. None if it makes no difference."""
    doubt = None
    for letters in batches:
        day_first, matters = dates.day_order(letters)
        if day_first is not None:
            return day_first
        if matters and doubt is None:
            doubt = dates.spelled(letters[0])
    if doubt is not None:
        raise dates.ask_day_order(doubt)
    return None


class Untimed(dates.BadTime):
    """A row has a value but no time."""


class Timeline:
    """Reads the time columns of consecutive blocks, in one pass over a table."""

    def __init__(self, kinds: Sequence[str], example: str, day_first: bool | None, stated: bool = False) -> None:
        """`stated` is whether the user gave `day_first`, and so said that the year comes last."""
        self.kinds, self.day_first = kinds, day_first
        self.clock = Clock(example) if list(kinds) == [CLOCK] and example else None
        self.years = ShortYears() if not stated and dates.has_short_year(example) else None

    def stamp(self, values: NDArray[Any], columns: Sequence[NDArray[Any]], keep_rows: bool = False) -> Chunk:
        """The values with their times. A row with neither is dropped, or with `keep_rows` refused. Raises BadTime.

        Each column holds times, or the letters that spell them.
        """
        if not columns:
            return Chunk(values)
        times, *clock = (self._parse(column, kind) for column, kind in zip(columns, self.kinds, strict=True))
        if clock:
            since_midnight = clock[0] * np.timedelta64(3600 * 10**6, "us") if self.kinds[1] == NUMBER else clock[0]
            times = times.astype("datetime64[D]") + since_midnight
        # NaT is the least of the integers, which are quicker to scan.
        if not np.isfinite(times.view(np.int64).min().view(times.dtype) if times.dtype.kind in "mM" else times).all():
            untimed = ~np.isfinite(times)
            orphans = untimed & (keep_rows | ~np.isnan(values).all(axis=1))
            if orphans.any():
                raise Untimed(int(orphans.argmax()))
            values, times = values[~untimed], times[~untimed]
        return Chunk(values, self.clock.unwind(times) if self.clock and len(times) else times)

    def _parse(self, column: NDArray[Any], kind: str) -> NDArray[Any]:
        if column.ndim == 1:
            return column
        if kind == DATE and self.day_first is None:
            self.day_first = settle_day_order([column])
        times = dates.parse_times(column, dated=kind == DATE, day_first=self.day_first)
        if kind == DATE and self.years and self.years.start_with_year(times, self.day_first):
            raise Fault(
                f"dates such as {dates.spelled(column[0])!r} may start with a two-digit year. "
                f"If they do, write years in full{AS_THEY_COME}. If the year comes last, "
                "pass day_first=True (--day-first) or day_first=False (--month-first)."
            )
        return times


class ShortYears:
    """Notices dates such as 24-03-01, 24-03-02 that run plainly with the year first, and oddly with the year last."""

    ENOUGH = 40

    def __init__(self) -> None:
        self.days: list[datetime.date] = []

    def start_with_year(self, times: NDArray[np.datetime64], day_first: bool | None) -> bool:
        """Take in the next times, as read with the year last. The first few dates settle the answer."""
        if len(self.days) >= self.ENOUGH:
            return False
        days = times.view(np.int64)[~np.isnat(times)] // DAY_LENGTH
        latest = np.array([self.days[-1] if self.days else None], "datetime64[D]").view(np.int64)
        fresh = days[days != np.concatenate([latest, days[:-1]])][: self.ENOUGH - len(self.days)]
        self.days += fresh.view("datetime64[D]").tolist()
        if len(self.days) < 2 or not len(fresh):
            return False
        fields = [(*((day.day, day.month) if day_first else (day.month, day.day)), day.year % 100) for day in self.days]
        try:
            other = np.diff([datetime.date(2000 + year, month, day).toordinal() for year, month, day in fields])
        except ValueError:
            return False
        steps = np.diff([day.toordinal() for day in self.days])
        return _is_ordered(other) and (not _is_ordered(steps) or np.abs(steps).min() >= 365)


def _is_ordered(steps: NDArray[Any]) -> bool:
    return bool((steps > 0).all() or (steps < 0).all())


class Clock:
    """Makes times of day count on past midnight, or minutes and seconds past the hour, from chunk to chunk."""

    def __init__(self, example: str) -> None:
        match = dates.spelling(example)
        self.period = DAY_LENGTH if match and "hour" in match.re.groupindex else 3600 * SECOND
        self.last: int | None = None
        self.turns = self.direction = 0

    def unwind(self, times: NDArray[np.timedelta64]) -> NDArray[np.timedelta64]:
        ticks = times.view(np.int64)
        steps = np.diff(ticks, prepend=ticks[0] if self.last is None else self.last)
        short = steps[np.abs(steps) <= self.period // 2]
        self.direction = self.direction or int(np.sign(np.sign(short).sum()))  # It is -1 if the newest come first.
        direction = self.direction or 1
        wraps = (steps * direction < -self.period // 2) & (np.maximum(ticks, ticks - steps) <= self.period)
        turns = self.turns + direction * np.cumsum(wraps)
        self.last, self.turns = int(ticks[-1]), int(turns[-1])
        return (ticks + turns * self.period).view(times.dtype)

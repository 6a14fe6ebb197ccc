"""A table's time columns as one array of times, over one pass through its blocks."""

import datetime
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inputs.sources import Chunk
from ..reader import AS_THEY_COME, Fault
from . import dates
from .dates import DAY_LENGTH, SECOND
from .roles import CLOCK, DATE, NUMBER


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
        self.kinds, self.example, self.day_first = kinds, example, day_first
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
        if self.years and self.years.start_with_year(times, self.day_first):
            raise Fault(
                f"dates such as {self.example!r} may start with a two-digit year. "
                f"If they do, write years in full{AS_THEY_COME}. If the year comes last, "
                "pass day_first=True (--day-first) or day_first=False (--month-first)."
            )
        return Chunk(values, self.clock.unwind(times) if self.clock and len(times) else times)

    def _parse(self, column: NDArray[Any], kind: str) -> NDArray[Any]:
        if column.ndim == 1:
            return column
        if kind == DATE and self.day_first is None:
            self.day_first = settle_day_order([column])
        return dates.parse_times(column, dated=kind == DATE, day_first=self.day_first)


class ShortYears:
    """Notices dates such as 24-03-01, 24-03-02 that run plainly with the year first, and oddly with the year last.

    Each of the first few dates is judged with those before it, so the answer does not depend on where blocks end.
    """

    FEWEST, MOST = 8, 40

    def __init__(self) -> None:
        self.days: list[datetime.date] = []
        self.latest = np.empty(0, "datetime64[us]")

    def start_with_year(self, times: NDArray[np.datetime64], day_first: bool | None) -> bool:
        """Take in the next times, as read with the year last."""
        if len(self.days) >= self.MOST or not len(times):
            return False
        times = np.concatenate([self.latest, times.astype(self.latest.dtype)])
        self.days, self.latest = self.days or [times[0].item().date()], times[-1:]
        for at in np.flatnonzero(np.diff(times.view(np.int64) // DAY_LENGTH))[: self.MOST - len(self.days)]:
            before, after = times[at : at + 2].tolist()
            self.days.append(after.date())
            if (len(self.days) == 2 and _is_overnight(before, after)) or self._are_scrambled(day_first):
                return True
        return False

    def _are_scrambled(self, day_first: bool | None) -> bool:
        if len(self.days) < self.FEWEST or _is_ordered(self.days):
            return False
        fields = [(*((day.day, day.month) if day_first else (day.month, day.day)), day.year % 100) for day in self.days]
        try:
            return _is_ordered([datetime.date(2000 + year, month, day) for year, month, day in fields])
        except ValueError:
            return False


def _is_overnight(before: datetime.datetime, after: datetime.datetime) -> bool:
    """Whether the year moves by one just as the clock goes round, as a day would. A yearly series has no such clock."""
    earlier, later = sorted([before, after])
    is_anniversary = (earlier.year + 1, earlier.month, earlier.day) == (later.year, later.month, later.day)
    return is_anniversary and later.time() < earlier.time()


def _is_ordered(days: list[datetime.date]) -> bool:
    return sorted(days) in (days, days[::-1])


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

"""A table's time columns as one array of times, and the times that users type."""

import datetime
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.sources import Chunk
from . import dates
from .columns import CLOCK, DATE, NUMBER
from .reader import AS_THEY_COME, Fault, Reader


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
        self.clock = dates.Clock(example) if list(kinds) == [CLOCK] and example else None
        self.years = dates.ShortYears() if not stated and dates.has_short_year(example) else None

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


def as_time(value: Any, dtype: np.dtype[Any], day_first: bool | None) -> Any:
    """A time that the user gave, fit to compare with times of this dtype. Plain numbers count as seconds."""
    time = _from_text(value.strip(), day_first) if isinstance(value, str) else value
    if dtype.kind in "iuf" and isinstance(value, str) and re.fullmatch(r"\d+:\d\d", value.strip()) and time is not None:
        time = time // 60  # Into a recording, 1:30 is a minute and a half.
    if isinstance(time, datetime.datetime) and time.tzinfo is not None:
        time = time.astimezone(datetime.UTC).replace(tzinfo=None)
    if isinstance(time, datetime.date):
        time = np.datetime64(time)
    elif isinstance(time, datetime.timedelta):
        time = np.timedelta64(time)
    kind = np.asarray(time).dtype.kind
    if kind not in "iufmM" or not np.isfinite(time):
        raise Fault(f"{value!r} is not a time. Write one as in '2024-01-31 08:00', '0:01:30' or '12.5s'.")
    if (kind == "M") != (dtype.kind == "M"):
        wanted = "dates, such as '2024-01-31 08:00'" if dtype.kind == "M" else "not dates but numbers, such as 12.5"
        raise Fault(f"has no time {value!r}: its times are {wanted}.")
    if kind == "m" and dtype.kind != "m":
        return time / np.timedelta64(1, "s")
    return np.timedelta64(round(time * 1e6), "us") if dtype.kind == "m" and kind != "m" else time


def require_clear(time: Any, reader: Reader) -> None:
    """Refuse a typed time that would not mean what it says in this file."""
    if not isinstance(time, str):
        return
    if reader.has_other_units and re.search(r"[a-z]\s*$|:", time, re.IGNORECASE):
        raise Fault(
            f"its times are numbers in a unit other than seconds. Write {time!r} in that unit, as a number like 1500.0."
        )
    is_date = (match := dates.spelling(time.strip())) and dates.has_date(match)
    if (
        reader.has_local_times
        and is_date
        and not dates.has_offset(time)
        and not re.search(r"(?i)(z|utc|gmt)\s*$", time)
    ):
        raise Fault(
            f"its times have a zone, so {time!r} may be local or UTC. "
            "Say which, as in '2024-01-31 08:00+01:00' or '2024-01-31 07:00Z'."
        )


def sample_at(time: Any, rate: float) -> int:
    """The first sample at or after a time from the start, given as for `as_time`."""
    # The allowance keeps 0.07 s at 100 Hz from being sample 8.
    return max(0, math.ceil(as_time(time, np.dtype(float), None) * rate * (1 - 1e-14)))


def _from_text(text: str, day_first: bool | None) -> Any:
    if match := dates.spelling(text):
        letters = dates.as_letters([text])
        order = settle_day_order([letters]) if day_first is None else day_first
        try:
            return dates.parse_times(letters, dated=dates.has_date(match), day_first=order)[0]
        except dates.BadTime:
            return None
    number = text.removesuffix("s")
    try:
        return int(number) if number.isdecimal() else float(number)
    except ValueError:
        return None

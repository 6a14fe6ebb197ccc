"""The times that users type, and where in a recording they fall."""

import datetime
import math
import re
from typing import Any

import numpy as np

from ..files.reader import Fault, Reader
from ..files.table import dates, day_order, spellings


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
    if reader.start_time and time.count(":") == 2:
        _refuse_time_of_day(time, reader, reader.start_time)
    is_date = (match := spellings.spelling(time.strip())) and spellings.has_date(match)
    if (
        reader.has_local_times
        and is_date
        and not spellings.has_offset(time)
        and not re.search(r"(?i)(z|utc|gmt)\s*$", time)
    ):
        raise Fault(
            f"its times have a zone, so {time!r} may be local or UTC. "
            "Say which, as in '2024-01-31 08:00+01:00' or '2024-01-31 07:00Z'."
        )


def _refuse_time_of_day(time: str, reader: Reader, start: datetime.time) -> None:
    """Times count from the start. One that lies in the recording only as a time of day was surely meant as that."""
    length, rate = reader.extent([0])
    seconds, duration = as_time(time, np.dtype(float), None), (length or 0) / (rate or 1)
    elapsed = (seconds - 3600 * start.hour - 60 * start.minute - start.second - start.microsecond / 1e6) % 86400
    if elapsed <= duration < seconds:
        raise Fault(f"its times count from its start, at {start}. For {time!r} that day, write '{elapsed:.9g}s'.")


def sample_at(time: Any, rate: float) -> int:
    """The first sample at or after a time from the start, given as for `as_time`."""
    # The allowance keeps 0.07 s at 100 Hz from being sample 8.
    return max(0, math.ceil(as_time(time, np.dtype(float), None) * rate * (1 - 1e-14)))


def _from_text(text: str, day_first: bool | None) -> Any:
    if match := spellings.spelling(text):
        letters = dates.as_letters([text])
        order = day_order.settle_day_order([letters]) if day_first is None else day_first
        try:
            return dates.parse_times(letters, dated=spellings.has_date(match), day_first=order)[0]
        except dates.BadTime:
            return None
    number = text.removesuffix("s")
    try:
        return int(number) if number.isdecimal() else float(number)
    except ValueError:
        return None

"""Time axes, and the pauses in them."""

import datetime
import re
import warnings
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Duration = float | str | datetime.timedelta | np.timedelta64

_SECONDS = {"": 1, "ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "min": 60, "h": 3600, "d": 86400}
_DURATION = re.compile(rf"\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*({'|'.join(_SECONDS)})\s*")
_SECOND = np.timedelta64(1, "s")


def as_max_gap(max_gap: Duration | None) -> float | None:
    """In seconds, or in the axis's own unit where times are plain numbers."""
    if max_gap is None:
        return None
    if isinstance(max_gap, str) and (parts := _DURATION.fullmatch(max_gap.lower())):
        seconds = float(parts[1]) * _SECONDS[parts[2]]
    elif isinstance(max_gap, datetime.timedelta):
        seconds = max_gap / datetime.timedelta(seconds=1)
    elif isinstance(max_gap, np.timedelta64):
        seconds = float(max_gap / _SECOND)
    elif isinstance(max_gap, Real) and not isinstance(max_gap, bool):
        seconds = float(max_gap)
    else:
        raise (ValueError if isinstance(max_gap, str) else TypeError)(
            f"max_gap must be seconds, a timedelta, or text such as '250ms', '1.5s', '90min', '2h' or '1d', "
            f"but got {max_gap!r}."
        )
    if not seconds > 0:
        raise ValueError(f"max_gap must be above 0, but got {max_gap!r}.")
    return seconds


def _has_unit(duration: Duration | None) -> bool:
    """Whether a duration is a length of time, and not a bare number in whatever unit the times have."""
    if isinstance(duration, str):
        return duration.strip()[-1:].isalpha()
    return isinstance(duration, datetime.timedelta | np.timedelta64)


def require_same_unit(max_gap: Duration | None, has_other_units: bool, owner: str) -> None:
    """Refuse a length of time for `owner`'s times if those are numbers that are known not to be seconds."""
    if has_other_units and _has_unit(max_gap):
        raise ValueError(
            f"max_gap is {max_gap!r}, but the times of {owner} are numbers in a unit other than seconds. "
            "Pass a number in that unit."
        )


def find_pauses(times: NDArray[Any], max_gap: float) -> NDArray[np.int64]:
    """Shape (pauses, 2): the empty span (i, i) for each sample i that comes over `max_gap` after the one before."""
    steps = times[1:] - times[:-1]
    if times.dtype.kind in "Mm":
        steps = steps / _SECOND
    elif times.dtype.kind == "f":
        # 0.8 - 0.7 exceeds 0.1, but only through the rounding of the times themselves.
        steps = steps - 2 * np.spacing(np.abs(times[1:]))
    return (np.flatnonzero(steps > max_gap * (1 + 1e-15)) + 1).repeat(2).reshape(-1, 2)


def widen_times(times: NDArray[Any]) -> NDArray[Any]:
    """Times in a native type of eight bytes, so that they can travel as int64 whatever their kind."""
    if times.dtype.kind in "Mm":
        return times.astype(times.dtype.newbyteorder("="), copy=False)
    return times.astype(np.float64 if times.dtype.kind == "f" else np.int64, copy=False)


def zone_of(clock: Any) -> Any:
    """The time zone of a pandas, Polars or PyArrow column of dates, or of one date. None if it has none."""
    kind = getattr(clock, "dtype", None) or getattr(clock, "type", None)
    return getattr(kind, "tz", None) or getattr(kind, "time_zone", None) or getattr(clock, "tzinfo", None)


def as_times(clock: Any) -> NDArray[Any] | None:
    """Numbers, dates or durations as an array. None for anything else, such as text that is not ISO 8601."""
    if getattr(getattr(clock, "dtype", None), "tz", None) is not None:
        return np.asarray(getattr(clock, "array", clock).tz_convert(None))
    times = np.asarray(clock)
    if times.dtype.kind in "Mmiuf":
        return times
    durations = times.size and isinstance(times.flat[0], datetime.timedelta)
    try:
        with warnings.catch_warnings(action="ignore"):  # NumPy warns as it turns zoned times into UTC.
            return times.astype("timedelta64" if durations else "datetime64")
    except (TypeError, ValueError):
        return None


def first_out_of_order(times: NDArray[Any], latest: Any = None) -> int | None:
    """The first position whose time is earlier than the one before it, which for position 0 is `latest`."""
    if latest is not None and times[0] < latest:
        return 0
    ticks = _as_ticks(times)
    backwards = ticks[1:] < ticks[:-1]
    return int(backwards.argmax()) + 1 if backwards.any() else None


def time_order(times: NDArray[Any]) -> NDArray[np.intp]:
    """The positions that sort times, of which none is missing. Equal times keep their order."""
    return np.argsort(_as_ticks(times), kind="stable")


def _as_ticks(times: NDArray[Any]) -> NDArray[Any]:
    """Integers compare faster than dates."""
    return widen_times(times).view(np.int64) if times.dtype.kind in "mM" else times

"""Time axes: their types, their zones and their order."""

import datetime
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray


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
    if times.dtype.kind in "SU":  # NumPy 2.4 can crash on a bad date in a long array of fixed-width text.
        times = times.astype(object)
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

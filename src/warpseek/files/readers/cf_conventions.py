"""The attributes with which netCDF, and HDF5 after it, say what stored numbers mean (the CF conventions)."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# What netCDF leaves in values that were never written, unless the variable names another.
_DEFAULT_FILLS = {
    "i2": 1 - 2**15,
    "i4": 1 - 2**31,
    "i8": 2 - 2**63,
    "u2": 2**16 - 1,
    "u4": 2**32 - 1,
    "u8": 2**64 - 2,
    **dict.fromkeys(("f4", "f8"), 15 * 2.0**119),
}
_MICROSECONDS = {
    "days?|d": 864e8,
    "hours?|hrs?|h": 36e8,
    "minutes?|mins?": 6e7,
    "seconds?|secs?|s": 1e6,
    "milliseconds?|msecs?|ms": 1e3,
    "microseconds?|usecs?|us": 1.0,
    "nanoseconds?|nsecs?|ns": 1e-3,
}
_EPOCH = re.compile(
    r"(\d+)-(\d+)-(\d+)(?:[ t]+(\d+)(?::(\d+))?(?::([\d.]+))?)? *(?:z|utc|gmt)? *(?:([+-])(\d\d?):?(\d\d)?)?"
)


class Packing(NamedTuple):
    scale: float = 1.0
    offset: float = 0.0
    fills: tuple[float, ...] = ()
    is_unsigned: bool = False

    @classmethod
    def of(cls, attributes: Mapping[str, Any], dtype: np.dtype[Any], *, netcdf: bool = True) -> "Packing | None":
        """None if the values are stored as they are meant."""
        default = _DEFAULT_FILLS.get(dtype.str[1:], ()) if netcdf else ()
        fills = _numbers(attributes.get("_FillValue", default)) + _numbers(attributes.get("missing_value", ()))
        scale, offset = _numbers(attributes.get("scale_factor", 1)), _numbers(attributes.get("add_offset", 0))
        if len(scale) != 1 or len(offset) != 1:  # The names are used for something else.
            scale, offset = [1], [0]
        is_unsigned = dtype.kind == "i" and _text(attributes, "_Unsigned") == "true"
        if dtype.kind == "f":  # A fill value is often written in double precision beside values in single.
            with np.errstate(over="ignore"):
                fills = np.array(fills, dtype).tolist()
        else:
            fills = [int(fill) for fill in fills if fill % 1 == 0]
            fills = [fill + (fill < 0) * is_unsigned * 256**dtype.itemsize for fill in fills]
        packing = cls(float(scale[0]), float(offset[0]), tuple(fills), is_unsigned)
        return packing if packing != cls() else None

    def times(self, factor: float) -> "Packing":
        return self._replace(scale=self.scale * factor, offset=self.offset * factor)

    def unpack(self, stored: NDArray[Any]) -> NDArray[Any]:
        """The values, in a masked array if any is a gap."""
        values = stored.view(stored.dtype.str.replace("i", "u")) if self.is_unsigned else stored
        gaps = np.logical_or.reduce([values == fill for fill in self.fills])
        if (self.scale, self.offset) != (1, 0):
            values = values.astype(np.float64) * self.scale + self.offset
        return np.ma.masked_array(values, gaps) if gaps.any() else values


class Clock(NamedTuple):
    """What a coordinate with units such as "hours since 1990-1-1" counts."""

    microseconds: float
    epoch: np.datetime64 | None
    """In UTC. None where NumPy's calendar would give wrong dates, so that times are durations from the epoch."""

    @classmethod
    def of(cls, attributes: Mapping[str, Any]) -> "Clock | None":
        unit, _, since = _text(attributes, "units").partition(" since ")
        size = next((size for names, size in _MICROSECONDS.items() if re.fullmatch(names, unit.strip())), None)
        if not since or size is None:
            return None
        epoch, calendar = None, _text(attributes, "calendar") or "standard"
        if (parts := _EPOCH.fullmatch(since.strip())) and calendar in ("standard", "gregorian", "proleptic_gregorian"):
            year, month, day, hour, minute = (int(part or 0) for part in parts.groups()[:5])
            zone = int(f"{parts[7] or ''}1") * (3600 * int(parts[8] or 0) + 60 * int(parts[9] or 0))
            with suppress(ValueError, OverflowError):
                if year > 1582 or calendar == "proleptic_gregorian":  # The standard calendar was Julian until then.
                    seconds = datetime.timedelta(seconds=float(parts[6] or 0) - zone)
                    epoch = np.datetime64(datetime.datetime(year, month, day, hour, minute) + seconds, "us")
        return cls(size, epoch)

    def times(self, microseconds: NDArray[Any]) -> NDArray[Any]:
        # A fraction of a day is inexact in binary, and 01:00 should not become 00:59:59.999999.
        ticks = np.round(microseconds, -3 if self.microseconds > 1e6 else 0).astype("m8[us]")
        return ticks if self.epoch is None else self.epoch + ticks


def _numbers(attribute: Any) -> list[float]:
    """Some writers give a number as text."""
    values = np.ravel(attribute)
    with suppress(ValueError, TypeError):
        return list((values if values.dtype.kind in "iuf" else values.astype(float)).tolist())
    return []


def _text(attributes: Mapping[str, Any], name: str) -> str:
    value = attributes.get(name, "")
    return (value.decode("latin-1") if isinstance(value, bytes) else str(value)).strip("\0 ").lower()

"""The scale, offset and fill values with which netCDF, and HDF5 after it, store numbers (the CF conventions)."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# What netCDF leaves in values that were never written, unless the variable names another.
_DEFAULT_FILLS = {"i2": -32767, "u2": 65535, "i4": -2147483647, "f4": 15 * 2.0**119, "f8": 15 * 2.0**119}


class Packing(NamedTuple):
    scale: float
    offset: float
    fills: list[NDArray[Any]]
    is_unsigned: bool

    @classmethod
    def of(cls, attributes: Mapping[str, Any], dtype: np.dtype[Any], *, netcdf: bool) -> "Packing | None":
        """None if the values are stored as they are meant."""
        fill = attributes.get("_FillValue", _DEFAULT_FILLS.get(dtype.str[1:], ()) if netcdf else ())
        fills = [*np.ravel(fill).astype(dtype), *np.ravel(attributes.get("missing_value", ())).astype(dtype)]
        scale, offset = (np.ravel(attributes.get(*each)).item() for each in (("scale_factor", 1), ("add_offset", 0)))
        packing = cls(float(scale), float(offset), fills, "true" in str(attributes.get("_Unsigned")).lower())
        return packing if packing != (1, 0, [], False) else None

    def unpack(self, stored: NDArray[Any]) -> NDArray[Any]:
        values = stored.view(stored.dtype.str.replace("i", "u")) if self.is_unsigned else stored
        if (self.scale, self.offset) != (1, 0):
            values = values.astype(np.float64) * self.scale + self.offset
        return np.where(gaps, np.nan, values) if (gaps := np.isin(stored, self.fills)).any() else values

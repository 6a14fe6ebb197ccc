"""Refusing integers that float64, in which all distances are computed, would round."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_ALL_EXACT_UP_TO = 2**53


def describe_rounded_integer(values: NDArray[Any]) -> str | None:
    """What is wrong, worded to follow the name of whatever holds the values. None if float64 holds each exactly."""
    if values.dtype.kind not in "iu" or values.dtype.itemsize < 8:
        return None
    if isinstance(values, np.ma.MaskedArray):
        values = values.compressed()
    if int(values.min(initial=0)) >= -_ALL_EXACT_UP_TO and int(values.max(initial=0)) <= _ALL_EXACT_UP_TO:
        return None
    # The largest integers round up to a float that does not fit their type, so the float below stands in for it.
    floats = np.minimum(values.astype(np.float64), np.nextafter(float(np.iinfo(values.dtype).max), 0))
    rounded = values[floats.astype(values.dtype) != values]
    if not rounded.size:
        return None
    return (
        f"holds the integer {rounded[0]}, which float64 would round, so nearby values would become equal. "
        "Subtract an offset first, or convert them to floats if their last digits do not matter."
    )

"""Series and collections, from whatever array-like the user holds."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .columns import fold, is_time_name, list_channels, names_differ
from .errors import Option, OptionError
from .integers import describe_rounded_integer

Doubles = NDArray[np.float64]
Integers = NDArray[np.int64]

_UNREAL = (complex, np.complexfloating, np.datetime64, np.timedelta64)  # NumPy would make floats of them.
_TIME_TYPES = ("date", "time", "duration", "period")


def as_numbers(values: Any, name: str, *, exact: bool = True) -> NDArray[Any]:
    """A real array, copied only if it must be. Masked and missing values become NaN.

    With `exact`, an integer that float64 would round is an error.
    """
    if type(values) is np.ndarray and values.dtype.kind == "f":
        return values
    if isinstance(values, str | bytes):
        raise TypeError(f"{name} must be an array of real numbers, but got the text {values[:40]!r}.")
    if not isinstance(values, np.ndarray):
        _require_no_times(values, name)
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must be an array of real numbers, but its rows differ in length.") from error
    if array.dtype == object:
        array = _from_objects(values, array, name)
    if array.dtype.kind not in "biuf":
        held = {"c": "complex numbers", "U": "text", "S": "text", "M": "dates"}.get(array.dtype.kind, array.dtype)
        raise TypeError(f"{name} must hold real numbers, but holds {held}. Pass only the signal's real values.")
    if exact and (fault := describe_rounded_integer(values if isinstance(values, np.ma.MaskedArray) else array)):
        raise ValueError(f"{name} {fault}")
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        return np.where(values.mask, np.nan, array)
    if array.ndim > 1 and isinstance(values, list | tuple) and any(map(_is_masked_type, set(map(type, values)))):
        return np.array([as_numbers(row, name) for row in values])  # np.asarray dropped their masks.
    return array


def _is_masked_type(kind: type) -> bool:
    return issubclass(kind, np.ma.MaskedArray)


def column_names(values: Any) -> tuple[str, ...]:
    """A data frame's column labels, if all are text."""
    labels = tuple(values.columns) if _is_frame(values) else ()
    return labels if all(isinstance(label, str) for label in labels) else ()


def _is_frame(values: Any) -> bool:
    return hasattr(type(values), "columns") and hasattr(type(values), "dtypes")


def _require_no_times(values: Any, name: str) -> None:
    """Times would pass for one more channel, and swamp the others. Polars even turns dates into floats."""
    for label, dtype in zip(values.columns, values.dtypes, strict=True) if _is_frame(values) else ():
        if str(dtype).lower().startswith(_TIME_TYPES) or (len(values.columns) > 1 and is_time_name(str(label))):
            raise TypeError(f"{name} must hold only signals, but its column {label!r} holds times. Drop that column.")


def require_same_order(labels: tuple[str, ...], name: str, other_labels: tuple[str, ...], other_name: str) -> None:
    """Refuse to pair channels by position where both sides name them, and the names say otherwise."""
    if names_differ(labels, other_labels):
        is_reordered = set(map(fold, labels)) == set(map(fold, other_labels))
        raise ValueError(
            f"{name} has {list_channels(labels, len(labels))}, but {other_name} has "
            f"{list_channels(other_labels, len(other_labels))}. "
            + ("Put their columns in the same order." if is_reordered else "Select the same columns of each.")
            + " To pair them as they stand, rename the columns or pass plain arrays."
        )


def _from_objects(values: Any, array: NDArray[Any], name: str) -> Doubles:
    if hasattr(values, "isna"):  # pandas.NA has no float value.
        array = np.where(np.asarray(values.isna()), np.nan, array)
    text = next((item for item in array.flat if isinstance(item, str | bytes)), None)
    if text is not None:
        raise TypeError(f"{name} must hold real numbers, but holds the text {text[:40]!r}. Pass only its signals.")
    if odd := [kind.__name__ for kind in set(map(type, array.flat)) if issubclass(kind, _UNREAL)]:
        raise TypeError(f"{name} must hold real numbers, but holds {min(odd)}. Pass only the signal's real values.")
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{name} must be an array of real numbers, but got {type(values).__name__}: {error}") from error


def is_time_last(shape: tuple[int, ...], name: str, channels_first: bool | None) -> bool:
    """Whether a series of this shape is laid out (channels, time). A shape that no series can have is an error."""
    if channels_first not in (None, True, False):
        raise TypeError(f"channels_first must be True or False, but got {channels_first!r}.")
    if len(shape) not in (1, 2):
        raise ValueError(f"{name} must have shape (time,) or (time, channels), but has shape {shape}.")
    if 0 in shape:
        raise ValueError(f"{name} is empty, with shape {shape}. A series needs at least one sample.")
    if len(shape) == 2 and channels_first is None and shape[0] < shape[1]:
        raise OptionError(
            f"{name} has shape {shape}, which is fewer samples than channels. Pass ",
            Option("channels_first", True),
            " if it is (channels, time), or ",
            Option("channels_first", False),
            " if it is (time, channels).",
        )
    return len(shape) == 2 and bool(channels_first)


def as_samples(values: Any, name: str, channels_first: bool | None = None) -> NDArray[Any]:
    """A (time, channels) view in the input's own dtype, which may hold gaps."""
    array = as_numbers(values, name)
    return array.T if is_time_last(array.shape, name, channels_first) else array.reshape(len(array), -1)


def require_finite(series: NDArray[Any], name: str, *remedy: str | Option) -> None:
    finite = np.isfinite(series)
    if np.count_nonzero(finite) < finite.size:  # Quicker than all() on short series.
        sample, channel = np.argwhere(~finite)[0]
        place = f"sample {sample}" + (f" of channel {channel}" if series.shape[1] > 1 else "")
        message = f"{name} has a gap ({series[sample, channel]}) at {place}. Fill it in or cut it out first."
        raise OptionError(message, " " * any(remedy), *remedy)


def as_series(
    values: Any,
    name: str,
    channels_first: bool | None = None,
    *,
    padded: bool = False,
    remedy: Sequence[str | Option] = (),
) -> Doubles:
    """A private, C-ordered float64 copy of shape (time, channels), without gaps.

    With `padded`, trailing samples that are NaN in every channel are dropped. `remedy` ends the error for a gap.
    """
    series = np.array(as_samples(values, name, channels_first), dtype=np.float64, order="C")
    if padded and math.isnan(series[-1, 0]) and len(present := np.flatnonzero(~np.isnan(series).all(axis=1))):
        series = series[: present[-1] + 1]
    require_finite(series, name, *remedy)
    return series

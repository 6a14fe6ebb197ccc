"""The times of a series that is compared whole, for the axes of its plot."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.sources import Source
from ..sources.arrays import is_instance
from ..sources.cases import holds_times
from ..sources.frames import is_frame
from ..sources.opening import is_transposed_frame, open_source
from ..sources.xarrays import is_xarray, time_dimension

Times = NDArray[Any] | None


def times_of(series: Any, name: str, channels_first: bool | None) -> Times:
    """Each sample's time, in the order in which `align` takes them. None if it has none, or cannot be read again."""
    if type(series) in (np.ndarray, list, tuple):
        return None
    if is_frame(series) and is_transposed_frame(series, name, channels_first):
        return None
    if is_instance(series, "pandas", "DataFrame", "Series") and series.index.nlevels == 1 and holds_times(series.index):
        index = series.index.to_timestamp() if hasattr(series.index, "to_timestamp") else series.index
        times = np.asarray(index.tz_localize(None) if getattr(index, "tz", None) else index)
        return times if times.dtype.kind in "Mmiuf" else None
    is_timed_array = is_xarray(series) and (not is_instance(series, "xarray", "DataArray") or time_dimension(series))
    if not (isinstance(series, Source) or is_timed_array or (is_frame(series) and getattr(series, "ndim", 2) == 2)):
        return None
    source = open_source(series, name, False)
    if not source.repeatable:
        return None
    chunks = [(len(chunk.values), chunk.times) for chunk in source.chunks()]
    if chunks and all(times is not None for _, times in chunks):
        return np.concatenate([times for _, times in chunks])  # type: ignore[misc]
    return None if source.rate is None else np.arange(sum(length for length, _ in chunks)) / source.rate

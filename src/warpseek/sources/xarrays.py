"""xarray's DataArray and Dataset, whose dimensions say which axis is time, and whose coordinates name the rest."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.columns import is_time_name
from ..inputs.fingerprints import checksum
from ..inputs.sources import Chunk, Source
from ..inputs.times import as_times, first_out_of_order, time_order, zone_of
from .arrays import InMemorySource, is_instance, open_array

_CHANNEL = "warpseek_channel"
_SECONDS = ("", "s", "sec", "second", "seconds")


def is_xarray(value: Any) -> bool:
    return is_instance(value, "xarray", "DataArray", "Dataset")


def time_dimension(data: Any) -> Hashable | None:
    """The dimension that is named as a time, or else the last whose coordinate holds dates or durations."""
    named = [each for each in data.dims if is_time_name(str(each))]
    dated = [each for each in data.dims if each in data.coords and data[each].dtype.kind in "Mm"]
    return (named or dated or [None])[-1]


def _signals(dataset: Any, name: str) -> tuple[Any, Hashable]:
    """A Dataset's numeric variables along time, and that dimension."""
    time = next(iter(dataset.dims)) if len(dataset.dims) == 1 else time_dimension(dataset)
    kept = [key for key, each in dataset.data_vars.items() if time in each.dims and each.dtype.kind in "biuf"]
    if not kept:
        raise ValueError(
            f"{name} has no numeric variable along a dimension of time; its dimensions are {list(dataset.dims)}. "
            "Rename that dimension to 'time'."
        )
    if len({frozenset(dataset[key].dims) for key in kept}) > 1:
        raise ValueError(f"The variables of {name} differ in their dimensions. Select some, as in {name}[{kept[:1]}].")
    return dataset[kept], time


def split_dataset(dataset: Any, name: str) -> dict[Hashable, Any] | None:
    """A series for each step along the dimension that a Dataset has besides time, or None if it has only time."""
    signals, time = _signals(dataset, name)
    others = [each for each in signals.dims if each != time]
    if len(others) > 1:
        raise ValueError(f"{name} has the dimensions {others} besides time. Select along them, or stack them into one.")
    if not others:
        return None
    keys = signals.get_index(others[0])
    return {key: signals.isel({others[0]: at}) for at, key in enumerate(keys if keys.is_unique else range(len(keys)))}


def channel_names(array: Any, dimension: Hashable) -> tuple[str, ...]:
    labels = tuple(array[dimension].values.tolist())
    return labels if all(isinstance(label, str) for label in labels) else ()


def open_xarray(data: Any, name: str, channels_first: bool | None) -> Source:
    """A Dataset's variables are its channels. A DataArray with no dimension of time is a plain array."""
    if is_instance(data, "xarray", "Dataset"):
        signals, dimension = _signals(data, name)
        return XarraySource(signals.to_dataarray(_CHANNEL), dimension, name)
    time = time_dimension(data)
    if time is None or data.ndim > 2:
        return open_array(data, name, channels_first)
    source = XarraySource(data, time, name)
    return source if source.channels or source.has_times else source.samples


class XarraySource(InMemorySource):
    """A DataArray of one or two dimensions, with its times and its channels' names, in order of time."""

    def __init__(self, array: Any, time: Hashable, name: str) -> None:
        array = array.transpose(time, ...)
        self._times: NDArray[Any] | None = None
        if time in array.coords and (times := as_times(array.get_index(time))) is not None:
            if (missing := np.flatnonzero(times != times)).size:
                raise ValueError(f"{name} has no time at position {missing[0]}. Drop such samples.")
            if first_out_of_order(times) is not None:
                order = time_order(times)
                array, times = array.isel({time: order}), times[order]
                if (times[1:] == times[:-1]).any():
                    raise ValueError(
                        f"{name} goes back in time and repeats times, so it may be several series. Pass one."
                    )
            self._times, self.timezone = times, zone_of(array.get_index(time))
            self.has_other_units = times.dtype.kind not in "Mm" and array[time].attrs.get("units", "") not in _SECONDS
        self.samples = open_array(array, name, False)
        self.name, self.length, self.channel_count = name, len(array), self.samples.channel_count
        self.sequential, self.has_times = self.samples.sequential, self._times is not None
        self.channels = (channel_names(array, array.dims[1]) if array.ndim == 2 else ()) or None

    def _timed(self, chunk: Chunk, start: int) -> Chunk:
        return Chunk(chunk.values, None if self._times is None else self._times[start : start + len(chunk.values)])

    def chunks(self) -> Iterator[Chunk]:
        start = 0
        for chunk in self.samples.chunks():
            yield self._timed(chunk, start)
            start += len(chunk.values)

    def read(self, start: int, stop: int) -> Chunk:
        return self._timed(self.samples.read(start, stop), start)

    def fingerprint(self) -> str | None:
        samples = self.samples.fingerprint()
        return samples and f"{samples} {checksum([Chunk(np.empty(0), self._times)])}"

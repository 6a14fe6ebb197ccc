"""Loading whole series and collections of them, from arrays, frames, recordings and the containers of those."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..inputs import collections
from ..inputs.arrays import as_numbers, column_names, require_same_order
from ..inputs.collections import Collection, is_list, name_case
from ..inputs.columns import is_time_name
from ..inputs.durations import Duration, is_duration
from ..inputs.options import Window
from ..inputs.sources import Source
from .arrays import is_instance
from .cases import holds_times, split_cases
from .durations import in_samples
from .frames import is_frame
from .opening import is_transposed_frame, load_samples, open_source
from .xarrays import channel_names, is_xarray, time_dimension

_BARE = {np.ndarray, list, tuple}


def as_arrays(x: Any, y: Any, window: Window | Duration, channels_first: bool | None) -> tuple[Any, Any, Window]:
    """Two series as bare arrays in the layout that `channels_first` says, and the window in samples or as a share."""
    if type(x) in _BARE and type(y) in _BARE and not is_duration(window):
        return x, y, window  # type: ignore[return-value]
    (first, names), (second, other_names) = _unwrap(x, "x", channels_first), _unwrap(y, "y", channels_first)
    require_same_order(names, "x", other_names, "y")
    sources = (open_source(series, name, channels_first) for series, name in ((x, "x"), (y, "y")))
    return first, second, in_samples(window, "window", sources, least=0)


def _unwrap(series: Any, name: str, channels_first: bool | None) -> tuple[Any, tuple[str, ...]]:
    """One series' samples in the layout that `channels_first` says, and its channels' names if it has any."""
    if is_frame(series) and is_transposed_frame(series, name, channels_first):
        return series, ()
    samples, names = _plain_frame(series, name), column_names(series)
    if samples is None:
        if not (isinstance(series, Source) or is_frame(series) or is_xarray(series) or hasattr(series, "partitions")):
            return series, ()
        if is_instance(series, "xarray", "DataArray") and time_dimension(series) is None:
            return series, ()
        source = open_source(series, name, False)
        samples, names = load_samples(source), source.channels or ()
        samples = samples[:, 0] if getattr(series, "ndim", 2) == 1 else samples
    return samples.T if channels_first else samples, names


def _plain_frame(series: Any, name: str) -> Any:
    """The values of a frame that holds nothing but signals, as they stand. None for anything else."""
    if is_instance(series, "pandas", "DataFrame", "Series"):
        if series.index.nlevels > 1:
            return None
    elif not is_instance(series, "polars", "DataFrame", "Series"):
        return None
    try:
        return as_numbers(series, name)
    except TypeError:
        if not column_names(series):
            raise
        return None


def as_collection(cases: Any, name: str, channels_first: bool | None = None, *, remedy: str = "") -> Collection:
    """A private float64 copy of any collection of series, with its channels' names.

    Trailing samples that are NaN in every channel are padding, and are dropped. Any other gap is an error, to whose
    message `remedy` is added. A `Collection` passes through.
    """
    listed, keys = _list_cases(cases, name)
    if listed is None:
        array, names = _unwrap_block(cases, name, channels_first)
        collection = collections.as_collection(array, name, channels_first, remedy=remedy)
        return replace(collection, labels=names) if names else collection
    if plain := collections.join_plain(listed, name, channels_first):
        return collections.without_padding(plain, remedy, keys)
    names = ()
    if not set(map(type, listed)) <= _BARE:
        listed, names = _unwrap_each(listed, name, keys, channels_first)
    return replace(collections.as_collection(listed, name, channels_first, remedy=remedy, keys=keys), labels=names)


def window_for(window: Window | Duration, channels_first: bool | None, **named: Any) -> Window:
    """A window in samples if it is a duration, by the times or the rate of the cases of these collections."""

    def sources() -> Iterator[Source]:
        for name, cases in named.items():
            if cases is None or isinstance(cases, Iterator):  # An iterator is spent by now.
                continue
            listed, keys = _list_cases(cases, name)
            if listed is None:  # The cases of one array share their times.
                listed = [_first_case(cases, name)]
            for index, case in enumerate(listed):
                yield open_source(case, name_case(name, index, keys), bool(channels_first))

    return in_samples(window, "window", sources(), least=0)


def _first_case(block: Any, name: str) -> Any:
    if is_instance(block, "xarray", "DataArray") and (time := time_dimension(block)) is not None:
        return block.transpose(..., time)[0]
    if is_instance(block, "pandas", "DataFrame"):
        return block.iloc[0]
    return block[0] if isinstance(block, Collection) else as_numbers(block, name)[0]


def _list_cases(cases: Any, name: str) -> tuple[list[Any] | None, list[Any] | None]:
    """The cases one by one, with their keys if they have any; or None if they are one block of numbers."""
    if isinstance(cases, Collection):
        return None, None
    if isinstance(cases, Source):
        raise ValueError(f"{name} is one recording, but must be a collection. For a single series, pass [{name}].")
    if (split := split_cases(cases, name)) is not None:
        return list(split.values()), list(split)
    if is_instance(cases, "xarray", "Dataset"):
        raise ValueError(f"{name} has no dimension but time, so it is one series. For a single series, pass [{name}].")
    return list(cases) if is_list(cases) else None, None


def _unwrap_each(
    cases: Sequence[Any], name: str, keys: Sequence[Any] | None, channels_first: bool | None
) -> tuple[list[Any], tuple[str, ...]]:
    arrays, first_names, first_case = [], (), ""
    for index, case in enumerate(cases):
        case_name = name_case(name, index, keys)
        samples, names = _unwrap(case, case_name, channels_first)
        require_same_order(names, case_name, first_names, first_case)
        if names and not first_names:
            first_names, first_case = names, case_name  # type: ignore[assignment]
        arrays.append(samples)
    return arrays, first_names


def _unwrap_block(block: Any, name: str, channels_first: bool | None) -> tuple[Any, tuple[str, ...]]:
    """Cases that are the rows of one array or frame, and their channels' names."""
    if is_instance(block, "xarray", "DataArray") and block.ndim > 1 and (time := time_dimension(block)) is not None:
        case, *channel = (dimension for dimension in block.dims if dimension != time)
        order = (case, *channel, time) if channels_first else (case, time, *channel)
        return block.transpose(*order), channel_names(block, channel[0]) if channel else ()
    if is_frame(block) and len(block.shape) == 2:
        _require_rows_as_cases(block, name)
    return block, ()


def _require_rows_as_cases(frame: Any, name: str) -> None:
    """A frame's rows are its cases, so one whose rows are moments in time must be reshaped first."""
    labels = getattr(frame, "column_names", None) if hasattr(type(frame), "column_names") else list(frame.columns)
    assert labels is not None
    types = [str(kind).lower() for kind in (frame.dtypes if hasattr(frame, "dtypes") else frame.schema.types)]
    times = [
        label
        for label, kind in zip(labels, types, strict=True)
        if kind.startswith(("date", "time", "duration", "period")) or (len(labels) > 1 and is_time_name(str(label)))
    ]
    if times and (key := _likely_key(frame, [label for label in labels if label not in times], times[0])) is not None:
        raise TypeError(
            f"{name} is a long table: its column {times[0]!r} holds times, and {key!r} seems to name the series. "
            f"Pass ws.read_groups({name}, by={key!r})."
        )
    if times:
        raise TypeError(
            f"{name} must have a series in each row, but its column {times[0]!r} holds times. If each other column is "
            f"a series, pass those as a dict. If it is one series, pass [{name}]. If each row is one, drop that column."
        )
    if is_instance(frame, "pandas", "DataFrame") and holds_times(frame.index) and not holds_times(frame.columns):
        raise ValueError(
            f"{name} must have a series in each row, but its index holds times. Pass {name}.T if each column is a "
            f"series, [{name}] if it is one series, or {name}.to_numpy() if each row is one."
        )


def _likely_key(frame: Any, labels: list[Any], time: Any) -> Any:
    """For a message: the column with the fewest values, if those repeat and either it is text or the times do too."""
    counts = {label: len(set(np.asarray(frame[label]).tolist())) for label in [*labels[:20], time]}
    times_repeat = counts.pop(time) < len(frame)
    is_text = {label: np.asarray(frame[label][:1]).dtype.kind in "OUT" for label in counts}
    keys = [label for label, count in counts.items() if 1 < count < len(frame) and (is_text[label] or times_repeat)]
    return min(keys, key=lambda label: (not is_text[label], counts[label]), default=None)

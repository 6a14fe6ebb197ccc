"""Opening what users pass as queries and series, and agreeing on their channels and rate."""

import itertools
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..inputs.arrays import Doubles, as_series
from ..inputs.columns import Columns, as_columns, find_columns, fold, list_channels
from ..inputs.sources import Reordered, Source
from .arrays import open_array
from .frames import FrameSource, is_frame
from .joined import JoinedSource
from .streams import StreamSource

_NAMED = (str, os.PathLike, Source)


def open_source(value: Any, name: str, channels_first: bool | None, channel_count: int = 1) -> Source:
    """`channel_count` is the query's, by which a stream's samples are told from its chunks."""
    if isinstance(value, np.ndarray):
        return open_array(value, name, channels_first)
    if isinstance(value, Source):
        return value
    if isinstance(value, str | os.PathLike):
        from .recording import read_series

        return read_series(value, channels_first=channels_first)
    if is_frame(value) and not (channels_first and len(value.shape) == 2):
        return FrameSource(value, name, channels_first)
    if isinstance(value, Iterable) and not hasattr(value, "__len__") and not hasattr(value, "shape"):
        return StreamSource(value, name, channel_count, channels_first)
    return open_array(value, name, channels_first)


def open_recordings(
    series: Any, channels_first: bool | None, channel_count: int
) -> tuple[list[Source], list[Hashable] | None]:
    """Each recording, and the labels by which matches name them if `series` is a list of paths or a dict."""
    if isinstance(series, Mapping):
        if not series:
            raise ValueError("series is an empty dict. It needs at least one recording.")
        named = series.items()
        return [open_source(value, str(key), channels_first, channel_count) for key, value in named], list(series)
    if isinstance(series, Iterator):
        first = list(itertools.islice(series, 1))
        series = itertools.chain(first, series)
        if first and isinstance(first[0], _NAMED):  # As from Path.glob.
            series = list(series)
    if isinstance(series, list | tuple) and series:
        if all(isinstance(item, _NAMED) for item in series):
            sources = [open_source(item, "series", channels_first) for item in series]
            return sources, [source.name for source in sources]
        if isinstance(series[0], (np.ndarray, *_NAMED)) or is_frame(series[0]):
            return [_open_rows(series, channels_first)], None
    return [open_source(series, "series", channels_first, channel_count)], None


def _open_rows(rows: Sequence[Any], channels_first: bool | None) -> Source:
    try:
        return open_array(rows, "series", channels_first)
    except ValueError as error:
        hint = "To rank several recordings together pass a dict of them, and for one recording's chunks pass iter(...)."
        raise ValueError(f"{error} {hint}") from None


def match_channels(
    queries: Sequence[Source], sources: Sequence[Source], columns: Columns | None
) -> tuple[list[Source], list[Source]]:
    """Narrow and order everyone's channels so that they correspond."""
    chosen = list(sources)
    if columns is not None:
        columns = as_columns(columns)
        chosen = [source.select(columns) for source in sources]
        queries = [_narrow_query(query, chosen[0], sources[0], columns) for query in queries]
    model = next((query for query in queries if query.channels), queries[0])
    chosen[0] = conform(chosen[0], model)
    model = model if _has_channels(chosen[0], model.channels) else chosen[0]
    for query in queries:
        if _has_channels(sources[0], query.channels) and not _has_channels(chosen[0], query.channels) and not columns:
            raise ValueError(
                f"Queries searched together need the same channels, but {query.name} has {_channels_of(query)} "
                f"and {model.name} has {_channels_of(model)}. Search for each apart."
            )
        if query.channel_count != chosen[0].channel_count:
            raise _mismatch(chosen[0], query)
    return [conform(query, chosen[0]) for query in queries], [chosen[0], *(conform(s, model) for s in chosen[1:])]


def _narrow_query(query: Source, chosen: Source, whole: Source, columns: list[str | int]) -> Source:
    if _has_channels(query, chosen.channels):
        return query.select(chosen.channels or ())
    if query.channel_count <= chosen.channel_count:
        return query
    if query.channel_count == whole.channel_count:  # It was cut from such a series, so the same places apply.
        return query.select(find_columns(columns, whole.channels, whole.channel_count, whole.name))
    return query.select(columns)


def _has_channels(source: Source, names: Sequence[str] | None) -> bool:
    if not names or not source.channels:
        return False
    return len(set(names)) == len(names) and set(map(fold, names)) <= set(map(fold, source.channels))


def conform(source: Source, model: Source) -> Source:
    """The channels that `model` names, or else all of them if the counts agree."""
    if source.channels != model.channels and _has_channels(source, model.channels):
        return source.select(model.channels or ())
    if source.channel_count != model.channel_count:
        raise _mismatch(source, model)
    return source


def _channels_of(source: Source) -> str:
    return list_channels(source.channels, source.channel_count)


def _mismatch(source: Source, model: Source) -> ValueError:
    first, second = (
        f"{side.name} has {_channels_of(side)}"
        + ("" if side.channels or side.length is None else f", with shape {(side.length, side.channel_count)}")
        for side in (model, source)
    )
    return ValueError(f"{first}, but {second}. Choose which to compare, by name or position, with columns=.")


def load_query(query: Source) -> Doubles:
    if query.length is not None and query.seekable:
        return as_series(query.read(0, query.length).values, query.name, channels_first=False)
    try:
        parts = [np.array(chunk.values) for chunk in query.chunks()]
    except Reordered:
        return load_query(query)
    return as_series(np.concatenate(parts) if parts else [], query.name, channels_first=False)


def settle_order(sources: Iterable[Source]) -> bool:
    """Read through every source that may yet raise `Reordered`, so that none will. Returns whether any did."""
    reordered = False
    for source in sources:
        if isinstance(source, JoinedSource):
            reordered |= settle_order(source.parts)
        elif source.repeatable and not source.seekable:
            try:
                for _ in source.chunks():
                    pass
            except Reordered:
                reordered = True
    return reordered

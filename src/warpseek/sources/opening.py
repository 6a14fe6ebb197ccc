"""Opening what users pass as queries and series, and agreeing on their channels and rate."""

import itertools
import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, as_series, column_names
from ..inputs.columns import Columns, as_columns, find_columns, fold, list_channels, names_differ
from ..inputs.errors import Option, OptionError
from ..inputs.names import printable
from ..inputs.sources import Reordered, Source
from .arrays import ArraySource, is_instance, open_array
from .cases import split_cases
from .dask_frames import DaskFrameSource
from .filled import FilledSource
from .frames import FrameSource, is_frame
from .joined import JoinedSource
from .streams import StreamSource
from .xarrays import is_xarray, open_xarray

_NAMED = (str, os.PathLike, Source)

_TO_FILL = "To interpolate it, pass ", Option("fill", "linear"), "."
_MOST_UNPACKED_VALUES = 1 << 26


def open_source(value: Any, name: str, channels_first: bool | None, channel_count: int = 1) -> Source:
    """`channel_count` is the query's, by which a stream's samples are told from its chunks."""
    if isinstance(value, np.ndarray):
        return open_array(value, name, channels_first)
    if isinstance(value, Source):
        return value
    if isinstance(value, str | os.PathLike):
        from .reading import read_series

        return read_series(value, channels_first=channels_first)
    if (cases := split_cases(value, name)) is not None:
        if len(cases) != 1:
            raise ValueError(f"{name} must be one series, but holds {len(cases):,}. Pass one of them.")
        return open_source(next(iter(cases.values())), name, channels_first)
    if is_frame(value) and not is_transposed_frame(value, name, channels_first):
        return FrameSource(value, name, False if channels_first else channels_first)
    if is_xarray(value):
        return open_xarray(value, name, channels_first)
    if is_instance(value, "dask.dataframe", "Series", "DataFrame"):
        return DaskFrameSource(value, name)
    if isinstance(value, Iterable) and not hasattr(value, "__len__") and not hasattr(value, "shape"):
        return StreamSource(value, name, channel_count, channels_first)
    return open_array(value, name, channels_first)


def is_transposed_frame(frame: Any, name: str, channels_first: bool | None) -> bool:
    """`channels_first` is for arrays, and for frames that only wrap one. Named columns are channels regardless."""
    if not channels_first or len(frame.shape) != 2:
        return False
    if not (column_names(frame) or hasattr(type(frame), "column_names")):
        return True
    if frame.shape[0] < frame.shape[1]:
        raise OptionError(
            f"{name} is a data frame of shape {frame.shape}, whose named columns are its channels: ",
            Option("channels_first", True),
            " is for arrays. If each row is a channel, transpose it or pass it as an array.",
        )
    return False


def open_recordings(
    series: Any, channels_first: bool | None, channel_count: int, name: str = "series"
) -> tuple[list[Source], list[Hashable] | None]:
    """Each recording, and the labels by which matches name them if `series` holds several, as a dict does."""
    if isinstance(series, np.ndarray):
        return [open_array(series, name, channels_first)], None
    if (cases := split_cases(series, name)) is not None:
        if not cases:
            raise ValueError(f"{name} is an empty dict. It needs at least one recording.")
        named = cases.items()
        return [open_source(value, str(key), channels_first, channel_count) for key, value in named], list(cases)
    if isinstance(series, Iterator):
        first = list(itertools.islice(series, 1))
        series = itertools.chain(first, series)
        if first and isinstance(first[0], _NAMED):  # As from Path.glob.
            series = list(series)
    if isinstance(series, list | tuple) and series:
        if all(isinstance(item, _NAMED) for item in series):
            sources = [open_source(item, name, channels_first) for item in series]
            return sources, [source.name for source in sources]
        if isinstance(series[0], (np.ndarray, *_NAMED)) or is_frame(series[0]):
            return [_open_rows(series, name, channels_first)], None
    return [open_source(series, name, channels_first, channel_count)], None


def _open_rows(rows: Sequence[Any], name: str, channels_first: bool | None) -> Source:
    try:
        return open_array(rows, name, channels_first)
    except ValueError as error:
        hint = "To rank several recordings together pass a dict of them, and for one recording's chunks pass iter(...)."
        raise ValueError(f"{error} {hint}") from None


def match_channels(
    queries: Sequence[Source], sources: Sequence[Source], columns: Columns | None
) -> tuple[list[Source], list[Source]]:
    """Narrow and order everyone's channels so that they correspond."""
    chosen = list(sources)
    if columns is None and len(queries) == len(sources) == 1 and not (queries[0].channels or sources[0].channels):
        return list(queries), [conform(sources[0], queries[0])]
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
    queries = [conform(query, chosen[0]) for query in queries]
    chosen[1:] = [conform(source, model) for source in chosen[1:]]
    if columns is None:  # Otherwise the user has said which channel goes with which.
        _require_same_names([*queries, *chosen])
    return queries, chosen


def _require_same_names(sources: Sequence[Source]) -> None:
    first, *others = [source for source in sources if source.channels] or sources[:1]
    for other in others:
        if names_differ(first.channels, other.channels):
            names, theirs = first.channels or (), list(map(fold, other.channels or ()))
            shared = [name for name in names if fold(name) in theirs]
            raise OptionError(
                f"{first.name} has {_channels_of(first)}, but {other.name} has {_channels_of(other)}. ",
                *(("Compare what they share with ", Option("columns", shared), ", or pair") if shared else ("Pair",)),
                " them as they stand with ",
                Option("columns", list(range(len(names)))),
                ".",
            )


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
    wider = max(source, model, key=lambda side: side.channel_count)
    example = list(wider.channels or range(wider.channel_count))[: min(source.channel_count, model.channel_count)]
    may_be_rows = type(source) is ArraySource and model.channel_count == 1
    return OptionError(
        f"{first}, but {second}. Choose which to compare, by name or position, as with ",
        Option("columns", example),
        f". If each row of {source.name} is a recording, pass a dict of them." if may_be_rows else ".",
    )


def load_samples(source: Source) -> NDArray[Any]:
    """All of them, with any gaps, in shape (time, channels)."""
    if type(source) is ArraySource:
        return source.read(0, source.length).values
    stored = sum(path.stat().st_size for path in source.paths if path.is_file())

    def require_room(length: int) -> None:  # A small compressed file could otherwise fill any memory.
        if stored and length * source.channel_count > max(stored, _MOST_UNPACKED_VALUES):
            raise ValueError(
                f"{printable(source.name)} unpacks to more than {_MOST_UNPACKED_VALUES:,} values, which is the limit "
                "for a query or a series to compare. Cut out a part. In a search, the query comes first."
            )

    require_room(source.length or 0)
    if source.length is not None and source.seekable:
        return source.read(0, source.length).values
    parts, length = [], 0
    try:
        for chunk in source.chunks():
            require_room(length := length + len(chunk.values))
            parts.append(np.array(chunk.values))
    except Reordered:
        return load_samples(source)
    return np.concatenate(parts) if parts else np.empty(0)


def load_query(query: Source) -> Doubles:
    return as_series(load_samples(query), query.name, False, remedy=() if isinstance(query, FilledSource) else _TO_FILL)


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

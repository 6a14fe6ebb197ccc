"""The containers that hold several series under keys: dicts, groupbys, MultiIndexes, nested frames and Datasets."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from ..inputs.arrays import as_numbers
from ..inputs.columns import is_time_name
from .arrays import is_instance
from .xarrays import split_dataset

Cases = Mapping[Hashable, Any]


def split_cases(value: Any, name: str) -> Cases | None:
    """Each series by its key, if the value is such a container. The series are as yet unchecked."""
    if is_instance(value, "xarray", "Dataset"):  # It is also a Mapping, but of channels.
        return split_dataset(value, name)
    if isinstance(value, Mapping):
        return value
    if is_instance(value, "pandas.core.groupby", "GroupBy"):
        return _split_pandas_groups(value)
    if is_instance(value, "polars.dataframe.group_by", "GroupBy"):
        return _split_polars_groups(value)
    if is_instance(value, "pandas", "DataFrame", "Series") and len(value):
        if (nested := _split_nested(value, name)) is not None:
            return nested
        return _split_levels(value, name) if value.index.nlevels > 1 else None
    return None


def holds_times(index: Any) -> bool:
    """Whether a pandas index holds dates or durations, or numbers under the name of a time."""
    kind = index.inferred_type
    return kind.startswith(("date", "time", "period")) or (kind != "string" and is_time_name(str(index.name)))


def _unwrapped(key: Any) -> Hashable:
    return key[0] if isinstance(key, tuple) and len(key) == 1 else key


def _split_pandas_groups(groups: Any) -> Cases:
    """The columns that made the groups are left out, or a numeric key would pass for a channel."""
    columns, keys = getattr(groups.obj, "columns", ()), []
    for key in groups.keys if isinstance(groups.keys, list) else [groups.keys]:
        if is_instance(key, "pandas", "Grouper"):
            key = None if key.freq else key.key
        elif is_instance(key, "pandas", "Series"):
            key = key.name if key.name in columns and key.equals(groups.obj[key.name]) else None
        if isinstance(key, Hashable) and key in columns:
            keys.append(key)
    cases = {}
    for key, group in groups:
        if len(group):
            group = group.drop(columns=keys, errors="ignore") if keys else group
            cases[_unwrapped(key)] = _without_constant_levels(group)
    return cases


def _without_constant_levels(group: Any) -> Any:
    """Grouping by a level of the index leaves that level in each group."""
    if group.index.nlevels == 1:
        return group
    constant = [level for level, codes in enumerate(group.index.codes) if (codes == codes[0]).all()]
    return group.droplevel(constant[: group.index.nlevels - 1])


def _split_polars_groups(groups: Any) -> Cases:
    """Polars gives its groups in no set order unless asked to, so they are sorted, as those of pandas are."""
    names = [key.meta.output_name() if hasattr(key, "meta") else key for key in _flattened(groups.by)]
    listed = list(groups)
    if not groups.maintain_order:
        listed.sort(key=lambda pair: [(part is None, part) for part in pair[0]])
    keys = [name for name in names if all(name in group.columns and group[name].n_unique() == 1 for _, group in listed)]
    return {_unwrapped(key): group.drop(keys) for key, group in listed}


def _flattened(keys: Any) -> list[Any]:
    return [each for key in keys for each in (key if isinstance(key, list | tuple) else [key])]


def _split_levels(frame: Any, name: str) -> Cases | None:
    """One level of the index is time, and the others name the case. Cases come in order of first appearance."""
    levels = frame.index.levels
    timed = [place for place, level in enumerate(levels) if holds_times(level)]
    time = last = len(levels) - 1
    if last not in timed and levels[last].inferred_type in ("string", "categorical"):
        if len(timed) != 1:
            return None  # The index only labels the rows.
        time = timed[0]
    elif last not in timed and timed:  # (date, hour) is a day's samples, but (date, sensor) is not.
        raise ValueError(
            f"{name} has the index levels {list(frame.index.names)}, of which level {timed[0]} holds times but the "
            "last does not. Say which makes the series with groupby(level=...), or join the levels into one time."
        )
    others = [place for place in range(len(levels)) if place != time]
    cases, keys = frame.index.droplevel(time).factorize(use_na_sentinel=False)
    ranks = levels[time].argsort().argsort()[frame.index.codes[time]]
    ordered = frame.droplevel(others).take(np.lexsort((ranks, cases)))
    stops = np.bincount(cases).cumsum().tolist()
    return {key: ordered.iloc[start:stop] for key, start, stop in zip(keys, [0, *stops], stops, strict=False)}


def _split_nested(frame: Any, name: str) -> Cases | None:
    """A row for each case and a column for each channel, with a whole series in each cell, as sktime has it."""
    columns = (
        [frame] if frame.ndim == 1 else [column for _, column in frame.items()] if frame.dtypes.eq("O").any() else []
    )
    is_nested = [column.dtype == object and np.ndim(column.iloc[0]) > 0 for column in columns]
    if not any(is_nested):
        return None
    if not all(is_nested):
        label = columns[is_nested.index(False)].name
        raise ValueError(f"{name} has a series in each cell, but not in its column {label!r}. Drop that column.")
    keys = frame.index if frame.index.is_unique else range(len(frame))
    if len(columns) == 1:
        return dict(zip(keys, columns[0], strict=True))
    return {
        key: _join_cells(cells, frame.columns, f"{name}[{key!r}]") for key, *cells in zip(keys, *columns, strict=True)
    }


def _join_cells(cells: list[Any], labels: Any, name: str) -> Any:
    import pandas as pd

    channels = [as_numbers(cell, name) for cell in cells]
    if len(shapes := {channel.shape for channel in channels}) > 1 or channels[0].ndim != 1:
        raise ValueError(
            f"{name} must have one channel in each cell, all of one length, but has shapes {sorted(shapes)}."
        )
    times = cells[0].index if isinstance(cells[0], pd.Series) else None
    return pd.DataFrame(np.column_stack(channels), times, labels, copy=False)

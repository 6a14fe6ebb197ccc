"""A source for the data frames and series of pandas, Polars and PyArrow."""

import contextlib
import copy
import datetime
import warnings
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import as_numbers, is_time_last
from ..inputs.columns import Columns, find_columns, is_time_name
from ..inputs.fingerprints import checksum
from ..inputs.sources import Chunk, SeekableSource
from ..inputs.times import as_times, time_order, zone_of
from .arrays import is_instance

if TYPE_CHECKING:
    from ..files.table.roles import Column

_ROWS_SAMPLED = 4096
_OBJECTS_SAMPLED = 64
_LABELS_SAMPLED = 200

Layout = tuple[list[Any], list[int], list[int]]
"""A frame's labels, and the positions of its signals and of the columns that make its time."""


def is_frame(value: Any) -> bool:
    return (
        is_instance(value, "pandas", "DataFrame", "Series")
        or is_instance(value, "polars", "DataFrame", "Series")
        or is_instance(value, "pyarrow", "Table", "RecordBatch")
    )


class FrameSource(SeekableSource):
    """A frame's signals, told from its time, index and text columns as a file's are. Rows count in order of time.

    The frames of a stream are not sorted, and each is read `like` the first, as it may be too short to judge.
    """

    def __init__(
        self, frame: Any, name: str, channels_first: bool | None, *, sort: bool = True, like: Layout | None = None
    ) -> None:
        self.name, self.length = name, len(frame)
        labels, columns = _split_columns(frame)
        is_time_last((self.length, len(columns)), name, False)
        self.layout: Layout = (labels, [0], [])
        described = []
        if len(frame.shape) == 2 and like and like[0] == labels:
            self.layout = like
        elif len(frame.shape) == 2:
            described = [_describe(label, column) for label, column in zip(labels, columns, strict=True)]
            self.layout = (labels, *_find_roles(labels, described, name))
        _, signals, clocks = self.layout
        is_time_last((self.length, len(signals)), name, channels_first)
        self._columns, self.channel_count = [columns[at] for at in signals], len(signals)
        as_numbers(self._columns[0][:1], name, exact=False)
        if all(isinstance(labels[at], str) and labels[at] for at in signals):
            self.channels = tuple(labels[at] for at in signals)
        time_columns = [columns[at] for at in clocks]
        chosen = _find_clocks(frame, time_columns)
        self._times = self._read_times(chosen)
        if chosen:
            label = labels[clocks[0]] if chosen is time_columns else frame.index.name
            self.has_other_units = counts_other_units(label, chosen[0])
        if any(column.cells for column in described):
            self._refuse_stacked(described)
        self._order = self._sort_times() if sort else None

    def _read_times(self, clocks: list[Any]) -> NDArray[Any] | None:
        """From no column, one, or a date and a time of day."""
        if not clocks:
            return None
        self.timezone = zone_of(clocks[0])
        parts = [times for times in map(as_times, clocks) if times is not None]
        if len(parts) < len(clocks):
            raise ValueError(f"{self.name} has a time column in which some cells are no dates. Mend or drop it.")
        return sum(parts[1:], parts[0])

    def _refuse_stacked(self, described: list["Column"]) -> None:
        from ..files.reader import blame
        from ..files.table.stacking import refuse_stacked

        with blame(self.name, "a table"):
            refuse_stacked(described, [] if self._times is None else self._times[:_LABELS_SAMPLED].tolist())

    def _sort_times(self) -> NDArray[np.intp] | None:
        times = self._times
        if times is None or _never_falls(times):
            return None
        if (missing := np.flatnonzero(times != times)).size:
            raise ValueError(f"{self.name} has no time in row {missing[0]}. Drop such rows, or pass only the signals.")
        from ..files.reader import blame
        from ..files.table.stacking import refuse_interleaving

        order = time_order(times)
        self._times = times[order]
        with blame(self.name, "a table"):
            refuse_interleaving(order, self._times)
        message = (
            f"{self.name} has rows out of time order. They were sorted by time, and positions count in that order."
        )
        warnings.warn(message, stacklevel=2)
        self._columns = [as_numbers(column, self.name) for column in self._columns]
        return order

    def read(self, start: int, stop: int) -> Chunk:
        rows = slice(start, stop) if self._order is None else self._order[start:stop]
        parts = [as_numbers(column[rows], self.name) for column in self._columns]
        values = parts[0][:, None] if len(parts) == 1 else np.stack(parts, axis=1)
        return Chunk(values, None if self._times is None else self._times[start:stop])

    def select(self, columns: Columns) -> Self:
        places = find_columns(columns, self.channels, self.channel_count, self.name)
        chosen = copy.copy(self)
        chosen._columns, chosen.channel_count = [self._columns[place] for place in places], len(places)
        chosen.channels = self.channels and tuple(self.channels[place] for place in places)
        return chosen

    def is_portable(self) -> bool:
        return False

    def fingerprint(self) -> str:
        return str(checksum(self.chunks()))


def _split_columns(frame: Any) -> tuple[list[Any], list[Any]]:
    """The labels, and the columns as things that slice by position without copying."""
    if is_instance(frame, "pandas", "Series"):
        return [frame.name], [_column_of(frame)]
    if is_instance(frame, "pandas", "DataFrame"):
        return list(frame.columns), [_column_of(column) for _, column in frame.items()]
    if is_instance(frame, "polars", "Series"):
        return [frame.name], [frame]
    if is_instance(frame, "polars", "DataFrame"):
        return frame.columns, frame.get_columns()
    return frame.column_names, frame.columns


def _column_of(series: Any) -> Any:
    if str(series.dtype).startswith("period"):
        return np.asarray(series.array.to_timestamp())
    return series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array


def _find_roles(labels: list[Any], described: list["Column"], name: str) -> tuple[list[int], list[int]]:
    """The positions of the signals, and of the columns that make the time."""
    from ..files.reader import Fault
    from ..files.table.roles import Column, assign_roles

    if not all(isinstance(label, str) for label in labels):  # Like an array's, such columns are not judged by value.
        described = [Column(column.name, column.kind, column.numbers[:0]) for column in described]
    try:
        return assign_roles(described, None)[:2]
    except Fault:
        raise TypeError(
            f"{name} must have a column of real numbers that is not a time or an index, but its columns are {labels}."
        ) from None


def counts_other_units(label: Any, column: Any) -> bool:
    """Whether a column of times holds numbers that are known not to be seconds."""
    from ..files.table import roles

    return roles.counts_other_units(_describe(label, column[:1]))


def _describe(label: Any, column: Any) -> "Column":
    from ..files.table.roles import CLOCK, DATE, NUMBER, TEXT, Column
    from ..files.table.stacking import may_label_series

    name, kind = str(label), str(column.dtype if hasattr(column, "dtype") else column.type).lower()
    first = np.asarray(column[:1]).flat[0]
    dated = isinstance(first, np.datetime64 | np.timedelta64 | datetime.date | datetime.timedelta)
    if dated or (isinstance(first, str) and is_time_name(name)):
        times = as_times(column[:_OBJECTS_SAMPLED])
        return Column(name, TEXT if times is None else DATE if times.dtype.kind == "M" else CLOCK, np.empty(0))
    if not kind.startswith(("bool", "cat", "dict", "str", "large_str")):
        with contextlib.suppress(TypeError, ValueError):
            if (numbers := as_numbers(column[:_ROWS_SAMPLED], name, exact=False)).ndim == 1:
                labels = numbers[:_LABELS_SAMPLED].tolist() if may_label_series(name, NUMBER) else ()
                return Column(name, NUMBER, numbers[np.isfinite(numbers)].astype(np.float64), cells=labels)
    head = np.asarray(column[:_LABELS_SAMPLED] if isinstance(first, str) else [])
    return Column(name, TEXT, np.empty(0), cells=list(map(str, head)))


def _find_clocks(frame: Any, time_columns: list[Any]) -> list[Any]:
    """A pandas index of dates, or one named as a time, comes before any column. One of rising floats comes after."""
    if not is_instance(frame, "pandas", "DataFrame", "Series") or frame.index.nlevels > 1:
        return time_columns
    from ..files.table.roles import CLOCK, DATE

    index = frame.index
    head = _describe(index.name, _column_of(index[:_OBJECTS_SAMPLED]))  # A range would be spelled out whole.
    if head.kind in (DATE, CLOCK) or (len(head.numbers) and is_time_name(str(index.name))):
        return [_column_of(index)]
    return time_columns or ([_column_of(index)] if index.dtype.kind == "f" and index.is_monotonic_increasing else [])


def _never_falls(times: NDArray[Any]) -> bool:
    step = 1 << 20  # The comparison's result must not grow with the frame.
    parts = (times[start : start + step + 1] for start in range(0, len(times), step))
    return all((part[1:] >= part[:-1]).all() for part in parts)

"""Parquet tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from ...inputs.sources import Chunk
from ..arrow import to_array, to_letters, to_matrix, to_numpy
from ..delimited.cells import column_kind
from ..options import Options
from ..reader import AS_THEY_COME, BLOCK_VALUES, Fault, Reader
from ..table.dates import BadTime, has_offset, is_local
from ..table.roles import CLOCK, DATE, EMPTY, NUMBER, TEXT, Column, assign_roles, counts_other_units, label
from ..table.stacking import may_label_series, refuse_stacked
from ..table.time_axis import Timeline, settle_day_order

_HEAD_ROWS = 200


class ParquetReader(Reader):
    def __init__(self, path: Path, options: Options) -> None:
        self.paths = (path,)
        with path.open("rb") as file:  # Given a name, Arrow would try it as an address too.
            table = parquet.ParquetFile(file)
            rows, self.fields = table.metadata.num_rows, table.schema_arrow.names
            indexes = (table.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        if not rows:
            raise Fault("holds no samples.")
        if len(set(self.fields)) < len(self.fields):
            raise Fault("has several columns of one name. Give each its own.")
        head = next(self._batches(range(len(self.fields)), _HEAD_ROWS))
        columns = [_describe(name, array, name in indexes) for name, array in zip(self.fields, head, strict=True)]
        self.signals, self.time, roles = assign_roles(columns, options.time)
        if options.time is not False and any(column.cells for column in columns):
            refuse_stacked(columns, list(zip(*(_as_keys(head[at]) for at in self.time), strict=True)), AS_THEY_COME)
        self.names = tuple(label(columns, at) for at in self.signals)
        self.aside = {label(columns, at): role for at, role in roles.items()}
        self.width, self.has_times, self.length = len(self.signals), bool(self.time), rows
        self.kinds, self.day_first = [columns[at].kind for at in self.time], options.day_first
        self.example, self.order_stated = "", options.day_first is not None
        self.timezone = getattr(head[self.time[0]].type, "tz", None) if self.time else None
        self.has_local_times = self.timezone not in (None, "UTC", "Etc/UTC", "+00:00")
        self.has_other_units = bool(self.time) and counts_other_units(columns[self.time[0]])
        if self.time and pa.types.is_string(head[self.time[0]].type):
            self.example = head[self.time[0]].drop_null()[0].as_py()
            self.timezone = "UTC" if has_offset(self.example) else None
            self.has_local_times = is_local(self.example)
            if self.day_first is None and not self.example[:4].isdecimal():
                self.day_first = settle_day_order(to_letters(batch[0]) for batch in self._batches(self.time[:1]))

    def _batches(self, positions: Sequence[int], rows: int | None = None) -> Iterator[list[Any]]:
        names = [self.fields[at] for at in positions]
        rows = rows or max(1, BLOCK_VALUES // len(names))
        with self.paths[0].open("rb") as file:
            table = parquet.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20, page_checksum_verification=True)
            for batch in table.iter_batches(rows, columns=names, use_threads=False):
                if batch.num_rows:
                    yield [_plain(batch.column(name)) for name in names]

    def blocks(self, channels: Sequence[int]) -> Iterator[Chunk]:
        timeline, start = Timeline(self.kinds, self.example, self.day_first, self.order_stated), 0
        for batch in self._batches([*(self.signals[channel] for channel in channels), *self.time]):
            arrays = [to_array(array) for array in batch]
            try:
                chunk = timeline.stamp(to_matrix(arrays[: len(channels)]), arrays[len(channels) :], keep_rows=True)
            except BadTime as bad:
                raise Fault(
                    f"row {start + bad.row:,} has no valid time. To ignore the times, pass time=False (--time none)."
                ) from None
            start += len(chunk.values)
            yield chunk


def _plain(array: Any) -> Any:
    """The array in a type that NumPy has too, if it holds numbers or times."""
    kind = array.type
    if pa.types.is_dictionary(kind):
        return _plain(array.dictionary_decode())
    if pa.types.is_decimal(kind):  # By way of text, each becomes the nearest float.
        return array.cast(pa.string()).cast(pa.float64())
    if pa.types.is_date(kind):
        return array.cast(pa.timestamp("ms"))
    if pa.types.is_time(kind):
        return array.cast(pa.time64("ns")).view(pa.duration("ns"))
    return array.cast(pa.string()) if pa.types.is_large_string(kind) or pa.types.is_string_view(kind) else array


def _as_keys(array: Any) -> list[Any]:
    """Values that are equal where the array's are."""
    return list(array.to_pylist() if pa.types.is_string(array.type) else to_numpy(array).tolist())


def _describe(name: str, array: Any, is_index: bool) -> Column:
    kind = array.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        numbers = to_numpy(array).astype(np.float64)
        labels = numbers.tolist() if may_label_series(name, NUMBER) else ()
        return Column(name, NUMBER, numbers[np.isfinite(numbers)], is_index, cells=labels)
    if pa.types.is_string(kind):
        cells = [cell or "" for cell in array.to_pylist()]
        spelled, example = column_kind(cells), max(cells, key=len)
        if spelled in (DATE, CLOCK):
            return Column(name, spelled, np.empty(0), example=example)
        return Column(name, TEXT, np.empty(0), example=example, cells=cells)
    if pa.types.is_timestamp(kind):  # The coarsest spelling that holds them all shows whether they are whole days.
        example = max(np.datetime_as_string(to_numpy(array), "auto").tolist(), key=len)
        return Column(name, DATE, np.empty(0), example=example)
    held = CLOCK if pa.types.is_duration(kind) else TEXT
    return Column(name, EMPTY if pa.types.is_null(kind) else held, np.empty(0))

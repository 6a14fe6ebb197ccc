"""Tables that Arrow holds as typed columns: Parquet files and folders, Feather, and data frames."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from ...inputs.errors import Option
from ...inputs.extras import import_extra
from ..arrow import to_numpy
from ..delimited.cells import column_kind
from ..formats import parquet_parts
from ..options import Options
from ..reader import BLOCK_VALUES, Fault, Reader
from ..stored_text import ask_to_convert, may_start_signal, spell_signal
from ..table.column import CLOCK, DATE, EMPTY, NUMBER, TEXT, Column
from ..table.dates import BadTime
from ..table.reader import Batch, TableReader
from ..table.roles import GROUP

_HEAD_ROWS = 1000
_STREAMING = {"pre_buffer": False, "buffer_size": 1 << 20, "page_checksum_verification": True}

Batches = Callable[[list[str], int], Iterator[Any]]
"""Gives record batches that have the named columns, with at most so many rows."""


class ArrowReader(TableReader):
    keeps_rows = True

    def __init__(self, schema: Any, length: int | None, batches: Batches, options: Options) -> None:
        self.schema, self.length, self.batches = schema, length, batches
        if len(set(schema.names)) < len(schema.names):
            raise Fault("has several columns of one name. Give each its own.")
        if not (head := next(self._batches(range(len(schema)), _HEAD_ROWS), None)):
            raise Fault("holds no samples.")
        indexes = (schema.pandas_metadata or {}).get("index_columns", [])
        self._describe([_describe(name, head[at], name in indexes) for at, name in enumerate(schema.names)], options)
        if self.table.time and (zone := getattr(head[self.table.time[0]].type, "tz", None)):
            self.timezone, self.has_local_times = zone, zone not in ("UTC", "Etc/UTC", "+00:00")

    def _batches(self, positions: Sequence[int], rows: int) -> Iterator[dict[int, Any]]:
        fields = {at: self.schema.field(at) for at in positions}
        for batch in self.batches([field.name for field in fields.values()], rows):
            if batch.num_rows:
                yield {at: _plain(_dated(batch.column(field.name), field)) for at, field in fields.items()}

    def _read(self, positions: Sequence[int], convert: Callable[[Batch], Any]) -> Iterator[Any]:
        start, table = 0, self.table
        watches = self._takes_all_signals(positions)
        texts = [at for at, role in table.roles.items() if watches and role.name == TEXT]
        watched = [at for at in texts if len(cells := table.columns[at].cells) and may_start_signal(cells)]
        positions = list(dict.fromkeys([*positions, *watched]))
        for batch in self._batches(positions, max(1, BLOCK_VALUES // len(positions))):
            for at, array in batch.items():
                if table.roles[at].name in (TEXT, GROUP):
                    batch[at] = array.dictionary_encode()
                elif table.columns[at].kind in (DATE, CLOCK) and pa.types.is_integer(array.type):  # By time_format.
                    batch[at] = array.cast(pa.string())
            for at in watched:
                if spell_signal(batch[at].dictionary[:99].to_pylist()):
                    raise ask_to_convert(table.labels[at])
            try:
                yield convert(batch)
            except BadTime as bad:
                cause = f"row {start + bad.row:,} has no valid time. To ignore the times, pass "
                raise Fault(cause, Option("time", False), ".") from None
            start += len(array)


def open_parquet(path: Path, options: Options) -> Reader:
    from pyarrow import parquet

    # A folder such as year=2024 stands for a column that its files leave out.
    parts = {
        part: dict(unquote(name).split("=", 1) for name in part.parent.relative_to(path).parts if "=" in name)
        for part in parquet_parts(path)
    } or {path: {}}
    schema, length = None, 0
    for part, labels in parts.items():
        with part.open("rb") as file:  # Given a name, Arrow would try it as an address too.
            table = parquet.ParquetFile(file)
            own, length = table.schema_arrow, length + table.metadata.num_rows
        for name in [name for name in labels if name not in own.names]:
            own = own.append(pa.field(name, pa.string()))
        if not (schema := schema or own).equals(own):
            raise Fault(f"has other columns or types in {part.name} than in {next(iter(parts)).name}.")

    def batches(names: list[str], rows: int) -> Iterator[Any]:
        for part, labels in parts.items():
            with part.open("rb") as file:
                table = parquet.ParquetFile(file, **_STREAMING)
                stored = [name for name in names if name in table.schema_arrow.names]
                for batch in table.iter_batches(rows, columns=stored, use_threads=False):
                    for name in [name for name in names if name not in stored]:
                        batch = batch.append_column(name, pa.repeat(labels[name], batch.num_rows))
                    yield batch

    reader = ArrowReader(schema, length, batches, options)
    reader.paths = tuple(parts)
    return reader


def open_feather(path: Path, options: Options) -> Reader:
    def batches(names: list[str], rows: int) -> Iterator[Any]:
        with path.open("rb") as file:
            table = pa.ipc.open_file(file)
            for at in range(table.num_record_batches):
                yield from _sliced(table.get_batch(at), names, rows)

    with path.open("rb") as file:
        return ArrowReader(pa.ipc.open_file(file).schema, None, batches, options)


def open_frame(frame: Any, options: Options) -> ArrowReader:
    try:
        table = pa.table(frame.to_frame() if len(frame.shape) == 1 else frame)
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        column, cause = error.args[-1].replace("column None", "the index"), error.args[0]
        raise Fault(f"has a column whose cells are not of one type. {column}: {cause}.") from None
    return ArrowReader(table.schema, table.num_rows, partial(_sliced, table), options)


def _sliced(table: Any, names: list[str], rows: int) -> Iterator[Any]:
    chosen = pa.table(table).select(names)
    for start in range(0, chosen.num_rows, rows):
        yield from chosen.slice(start, rows).combine_chunks().to_batches()


def _dated(array: Any, field: Any) -> Any:
    """pandas stores periods, such as months, as their numbers. Each becomes the time at which it starts."""
    metadata = field.metadata or {}
    if getattr(field.type, "extension_name", None) == "pandas.period":
        array, frequency = array.storage, field.type.freq
    elif metadata.get(b"ARROW:extension:name") == b"pandas.period":
        frequency = json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
    else:
        return array
    pandas = import_extra("pandas", "pandas", "Reading periods")
    ordinals = array.fill_null(np.iinfo(np.int64).min).to_numpy()
    return pa.array(pandas.PeriodIndex.from_ordinals(ordinals, freq=frequency).to_timestamp())


def _plain(array: Any) -> Any:
    """The array in a type that NumPy has too, if it holds numbers or times."""
    kind = array.type
    if pa.types.is_dictionary(kind):
        return _plain(array.dictionary).take(array.indices)  # Arrow cannot take from Polars' string views.
    if pa.types.is_decimal(kind):  # By way of text, each becomes the nearest float.
        return array.cast(pa.string()).cast(pa.float64())
    if pa.types.is_date(kind):
        return array.cast(pa.timestamp("ms"))
    if pa.types.is_time(kind):
        return array.cast(pa.time64("ns")).view(pa.duration("ns"))
    return array.cast(pa.string()) if pa.types.is_large_string(kind) or pa.types.is_string_view(kind) else array


def _describe(name: str, array: Any, is_index: bool) -> Column:
    kind = array.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        numbers: Any = to_numpy(array)
        return Column(name, NUMBER, numbers.astype(np.float64), is_index, example=str(numbers[0]))
    if pa.types.is_string(kind):
        cells = [cell or "" for cell in array.to_pylist()]
        spelled, example = column_kind(cells), max(cells, key=len)
        return Column(name, spelled if spelled in (DATE, CLOCK) else TEXT, cells, example=example)
    if pa.types.is_timestamp(kind):  # The coarsest spelling that holds them all shows whether they are whole days.
        cells = np.datetime_as_string(to_numpy(array), "auto").tolist()
        return Column(name, DATE, cells, example=max(cells, key=len))
    if pa.types.is_duration(kind):
        return Column(name, CLOCK, to_numpy(array))
    return Column(name, EMPTY if pa.types.is_null(kind) else TEXT)

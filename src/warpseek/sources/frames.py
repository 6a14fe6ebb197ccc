"""A source for the data frames and series of pandas, Polars and PyArrow."""

import contextlib
import copy
import datetime
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import as_numbers, is_time_last
from ..inputs.columns import Columns, as_columns, find_columns, fold, is_time_name
from ..inputs.errors import OptionError
from ..inputs.sources import Chunk
from ..inputs.times import as_times, zone_of
from .arrays import InMemorySource, is_instance

if TYPE_CHECKING:
    from ..files.table.column import Column
    from ..files.table.description import Table

_ROWS_JUDGED = 1000
_SPELLED = str | datetime.time | datetime.date
_OBJECTS_SAMPLED = 64
_ROWS_CHECKED = 1 << 16


class Layout(NamedTuple):
    """How a frame is read. A monitor stores it as a plain tuple, so new fields go last and need defaults."""

    labels: list[Any]
    signals: list[int]
    clocks: list[int]
    """The positions of the columns that make its time."""
    format: str | None = None
    """Of dates such as 20240131."""
    clock_digits: int = 0
    """This and the next two say how several columns join into one time, as in `Table`."""
    counts_days: bool = False
    counts_quarters: bool = False


def is_frame(value: Any) -> bool:
    return (
        is_instance(value, "pandas", "DataFrame", "Series")
        or is_instance(value, "polars", "DataFrame", "Series")
        or is_instance(value, "pyarrow", "Table", "RecordBatch")
    )


class FrameSource(InMemorySource):
    """A frame's signals, told from its time, index and text columns as a file's are. Rows count in order of time.

    The frames of a stream are not sorted, and each is read `like` the first, as it may be too short to judge.
    """

    signal_in_text: str | None = None
    """The name of such a column. It is refused only on reading, as `select` may yet leave it out."""

    def __init__(
        self, frame: Any, name: str, channels_first: bool | None, *, sort: bool = True, like: Layout | None = None
    ) -> None:
        self.name, self.length = name, len(frame)
        labels, columns = _split_columns(frame)
        is_time_last((self.length, len(columns)), name, False)
        self.layout = Layout(labels, [0], [])
        table = None
        if like and like.labels == labels:
            self.layout = like
        elif len(frame.shape) == 2:
            table = _describe_table(frame, labels, columns, name)
            format = table.format_of(table.time[0]) if table.time else None
            joining = table.clock_digits, table.counts_days, table.counts_quarters
            self.layout = Layout(labels, table.signals, table.time, format, *joining)
        signals, clocks = self.layout.signals, self.layout.clocks
        is_time_last((self.length, len(signals)), name, channels_first)
        self._columns, self.channel_count = [columns[at] for at in signals], len(signals)
        self._spare = {fold(str(labels[at])): (labels[at], columns[at]) for at in table.spare} if table else {}
        as_numbers(self._columns[0][:1], name, exact=False)
        if all(isinstance(labels[at], str) and labels[at] for at in signals):
            self.channels = tuple(labels[at] for at in signals)
        time_columns = [columns[at] for at in clocks]
        chosen = _find_clocks(frame, time_columns)
        if chosen and chosen is not time_columns and self.layout is not like:
            self.layout = Layout(labels, signals, clocks, _packed_format(frame.index))
        self._times = self._read_times(chosen, self.layout)
        if len(chosen) == 1 and not self.layout.format:
            label = labels[clocks[0]] if chosen is time_columns else frame.index.name
            self.has_other_units = counts_other_units(label, chosen[0])
        if table:
            self._check(table, columns)
            self.signal_in_text = _find_signal_in_text(table, columns)
        if sort and is_instance(frame, "pandas", "DataFrame", "Series"):
            self._refuse_summary(frame.index)
        self._order = self._sort_times(table) if sort else None

    def _read_times(self, clocks: list[Any], layout: Layout) -> NDArray[Any] | None:
        if not clocks:
            return None
        self.timezone = zone_of(clocks[0])
        parts = [as_times(clock) if _is_typed_or_iso(clock) else None for clock in clocks]
        if len(parts) == 1 and parts[0] is not None and not layout.format:
            return parts[0]
        from ..files.table import dates

        try:
            with _blame(self.name):
                if layout.format:
                    parts[0] = _unpack_dates(clocks[0], layout.format)
                pairs = zip(parts, clocks, strict=True)
                parsed = [_parse_times(clock, len(parts) == 1) if part is None else part for part, clock in pairs]
                return dates.join_parts(parsed, layout.clock_digits, layout.counts_days, layout.counts_quarters)
        except ValueError as error:
            if not isinstance(error.__cause__, dates.BadTime):
                raise
            raise ValueError(f"{self.name} has no valid time in row {error.__cause__.row}. Mend or drop it.") from None

    def _check(self, table: "Table", columns: list[Any]) -> None:
        """Check the rows as a file's are checked, a block at a time."""
        from ..files.table.scan import Scan

        scan = Scan(table, table.signals, None, are_named=False)
        needs = [*scan.keys, *scan.guessed, *scan.counters]
        for start in range(0, self.length if needs else 0, _ROWS_CHECKED):
            rows = slice(start, start + _ROWS_CHECKED)
            block = {at: _as_codes(columns[at][rows], table.columns[at].kind) for at in needs}
            values = as_numbers(self._columns[-1][rows], self.name, exact=False)
            with _blame(self.name):
                scan.check(block, None if self._times is None else self._times[rows], values)

    def _refuse_summary(self, index: Any) -> None:
        """`frame.loc["Total"] = frame.sum()` adds a row that would pass for a sample."""
        if self.length > _ROWS_CHECKED or not (isinstance(index[0], str) or isinstance(index[-1], str)):
            return
        from ..files.table.hints import hints_at_summary
        from ..files.table.summaries import find_summary

        # Where every row has a word, one of its own says nothing. A number stands for any label that says nothing.
        stands_out = not isinstance(index[self.length // 2], str)
        labels = [each if isinstance(each, str) and (stands_out or hints_at_summary(each)) else "0" for each in index]
        if set(labels) == {"0"}:
            return
        values = np.stack([as_numbers(column, self.name, exact=False) for column in self._columns], axis=1)
        if (row := find_summary(values.astype(np.float64), labels, are_classes=False)) is not None:
            raise ValueError(
                f"{self.name} has a row {index[row]!r} that looks like a summary of the others. Drop that row, or "
                "pass an array if it is a sample."
            )

    def _sort_times(self, table: "Table | None") -> NDArray[np.intp] | None:
        times = self._times
        if times is None or _never_falls(times):
            return None
        if (missing := np.flatnonzero(times != times)).size:
            raise ValueError(f"{self.name} has no time in row {missing[0]}. Drop such rows, or pass only the signals.")
        from ..files.options import Options
        from ..files.table.column import NUMBER, Column
        from ..files.table.description import Table

        with _blame(self.name):
            order = (table or Table([Column(None, NUMBER)], Options())).order(times)
        self._times = times[order]
        message = (
            f"{self.name} has rows out of time order. They were sorted by time, and positions count in that order."
        )
        warnings.warn(message, stacklevel=2)
        self._columns = [as_numbers(column, self.name) for column in self._columns]
        return order

    def read(self, start: int, stop: int) -> Chunk:
        refuse_signal_in_text(self.signal_in_text, self.name)
        rows = slice(start, stop) if self._order is None else self._order[start:stop]
        parts = [as_numbers(column[rows], self.name) for column in self._columns]
        values = parts[0][:, None] if len(parts) == 1 else np.stack(parts, axis=1)
        return Chunk(values, None if self._times is None else self._times[start:stop])

    def select(self, columns: Columns) -> Self:
        names, picked = list(map(fold, self.channels or ())), []
        for column in as_columns(columns):
            if isinstance(column, str) and fold(column) in self._spare and fold(column) not in names:
                label, values = self._spare[fold(column)]
                picked.append((label, values if self._order is None else as_numbers(values, self.name)))
            else:
                (place,) = find_columns(column, self.channels, self.channel_count, self.name)
                picked.append((self.channels and self.channels[place], self._columns[place]))
        chosen = copy.copy(self)
        chosen.signal_in_text = None
        chosen._columns, chosen.channel_count = [values for _, values in picked], len(picked)
        chosen.channels = self.channels and tuple(label for label, _ in picked)
        return chosen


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


@contextlib.contextmanager
def _blame(name: str) -> Iterator[None]:
    """A table's faults name options, which a frame takes by way of `read_series`."""
    from ..files.reader import FRAME, blame

    try:
        with blame(name, FRAME):
            yield
    except OptionError as error:
        raise OptionError(*error.args, " ws.read_series takes a data frame and these options.") from None


def _describe_table(frame: Any, labels: list[Any], columns: list[Any], name: str) -> "Table":
    from ..files.options import Options
    from ..files.table.column import NUMBER
    from ..files.table.description import Table

    described = [_describe(label, column) for label, column in zip(labels, columns, strict=True)]
    if not any(each.kind == NUMBER and not is_time_name(each.name or "") for each in described):
        raise TypeError(
            f"{name} must have a column of real numbers that is not a time or an index, but its columns are {labels}."
        )
    if not all(isinstance(label, str) for label in labels):  # Like an array's, such columns are not judged by value.
        described = [column._replace(cells=(), example="") for column in described]
    with _blame(name):
        return Table(described, Options(), has_index_times=bool(_find_clocks(frame, [])))


def _find_signal_in_text(table: "Table", columns: list[Any]) -> str | None:
    """Judged by rows from the whole length of the frame, as a sensor may start late."""
    from ..files.stored_text import spell_signal
    from ..files.table.column import TEXT

    for at, role in table.roles.items():
        if role.name == TEXT and spell_signal(_as_text(columns[at][:: max(1, len(columns[at]) // _ROWS_JUDGED)])):
            return table.labels[at]
    return None


def refuse_signal_in_text(column: str | None, name: str) -> None:
    if column is not None:
        from ..files.stored_text import ask_to_convert

        with _blame(name):
            raise ask_to_convert(column)


def _as_text(column: Any) -> list[str]:
    return [str(cell) if isinstance(cell, _SPELLED) else "" for cell in np.asarray(column).tolist()]


def _as_codes(column: Any, kind: str) -> NDArray[Any]:
    if kind == "number":
        return as_numbers(column, "", exact=False)
    if is_instance(column, "pandas.api.extensions", "ExtensionArray"):
        return np.asarray(column.factorize()[0])
    if is_instance(column, "polars", "Series"):
        return np.asarray(column.hash())
    codes: dict[str, int] = {}
    return np.array([codes.setdefault(cell, len(codes)) for cell in _as_text(column)])


def _is_typed_or_iso(column: Any) -> bool:
    """NumPy would read 24-03-01 too, as a day in the year 24."""
    first = np.asarray(column[:1]).flat[0]
    return not isinstance(first, str) or (first[:4].isdecimal() and first[4:5] == "-")


def _parse_times(column: Any, is_alone: bool) -> NDArray[Any]:
    """Times that NumPy does not read, from their text."""
    from ..files.table import dates, day_order, spellings
    from ..files.table.scan import Clock

    cells = _as_text(column)
    letters, match = dates.as_letters(cells), spellings.spelling(cells[0])
    if not match:
        raise dates.BadTime(0)
    times = dates.parse_times(letters, dated=spellings.has_date(match), day_first=day_order.settle_day_order([letters]))
    return Clock(cells[0], None).unwind(times) if is_alone and times.dtype.kind == "m" else times


def _packed_format(index: Any) -> str | None:
    from ..files.table.packed_times import packed_date_format

    return packed_date_format(_describe(index.name, _column_of(index[:_ROWS_JUDGED])))


def _unpack_dates(column: Any, format: str) -> NDArray[Any]:
    """Dates such as 20240131, from numbers or text."""
    from ..files.table import dates

    if isinstance(np.asarray(column[:1]).flat[0], str):
        return dates.parse_times(dates.as_letters(_as_text(column)), dated=True, format=format)
    digits = np.nan_to_num(as_numbers(column, "", exact=False), posinf=0, neginf=0).astype(np.int64).astype(bytes)
    return dates.parse_times(digits[:, None].view(np.uint8), dated=True, format=format)


def counts_other_units(label: Any, column: Any) -> bool:
    """Whether a column of times holds numbers that are known not to be seconds."""
    from ..files.table import rates

    return rates.counts_other_units(_describe(label, column[:1]))


def _describe(label: Any, column: Any) -> "Column":
    from ..files.table import spellings
    from ..files.table.column import CLOCK, DATE, NUMBER, TEXT, Column

    name, kind = str(label), str(column.dtype if hasattr(column, "dtype") else column.type).lower()
    first = np.asarray(column[:1]).flat[0]
    is_typed = isinstance(first, np.datetime64 | np.timedelta64 | datetime.date | datetime.timedelta)
    if is_typed and (times := as_times(column[:_OBJECTS_SAMPLED])) is not None:
        if times.dtype.kind == "m":
            return Column(name, CLOCK, times)
        cells = np.datetime_as_string(times, "auto").tolist()
        return Column(name, DATE, cells, example=max(cells, key=len))
    if isinstance(first, _SPELLED) and (match := spellings.spelling(str(first))):
        return Column(
            name, DATE if spellings.has_date(match) else CLOCK, _as_text(column[:_OBJECTS_SAMPLED]), example=str(first)
        )
    if not is_typed and not kind.startswith(("bool", "cat", "dict", "str", "large_str")):
        with contextlib.suppress(TypeError, ValueError):
            numbers: Any = as_numbers(column[:_ROWS_JUDGED], name, exact=False)
            if numbers.ndim == 1:
                return Column(name, NUMBER, numbers.astype(np.float64), example=str(numbers[0]).removesuffix(".0"))
    if not isinstance(first, str):
        return Column(name, TEXT)
    may_be_date = first.isdecimal() and len(first) >= len("202401")
    return Column(name, TEXT, _as_text(column[:_ROWS_JUDGED]), example=first if may_be_date else "")


def _find_clocks(frame: Any, time_columns: list[Any]) -> list[Any]:
    """A pandas index of dates, or one named as a time, comes before any column. One of rising floats comes after."""
    if not is_instance(frame, "pandas", "DataFrame", "Series") or frame.index.nlevels > 1:
        return time_columns
    from ..files.table.column import CLOCK, DATE

    index = frame.index
    head = _describe(index.name, _column_of(index[:_OBJECTS_SAMPLED]))  # A range would be spelled out whole.
    if head.kind in (DATE, CLOCK) or (len(head.numbers) and is_time_name(str(index.name))):
        return [_column_of(index)]
    return time_columns or ([_column_of(index)] if index.dtype.kind == "f" and index.is_monotonic_increasing else [])


def _never_falls(times: NDArray[Any]) -> bool:
    step = 1 << 20  # The comparison's result must not grow with the frame.
    parts = (times[start : start + step + 1] for start in range(0, len(times), step))
    return all((part[1:] >= part[:-1]).all() for part in parts)

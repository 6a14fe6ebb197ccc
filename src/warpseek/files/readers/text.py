"""Delimited text, from a file or a pipe."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...inputs.sources import Chunk
from ..arrow import to_letters
from ..delimited.cells import NO_DELIMITER, column_kind, decimal_mark, is_number, kind_of, plain_number, split
from ..delimited.layout import Layout, find_delimiter, find_layout
from ..delimited.lines import as_column, read_head, skip_lines, whole_rows
from ..delimited.parsing import Parser
from ..formats import FORMATS, marked_format
from ..options import Options
from ..reader import AS_THEY_COME, Fault, Reader
from ..streams import Stream, as_utf8
from ..table import dates
from ..table.roles import CONVINCING_ROWS, DATE, EMPTY, NUMBER, TEXT, Column, assign_roles, counts_other_units, label
from ..table.stacking import may_label_series, refuse_stacked
from ..table.time_axis import Timeline, settle_day_order
from .arrays import ArrayReader, orient

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(?P<zone>Z|[-+]\d\d:?\d\d)?)?")


class Text:
    """Text whose head has been read, and which can be read again from its start: once, or any number of times."""

    def __init__(self, open_pieces: Callable[[], Iterator[bytes]], stream: Stream | None, options: Options) -> None:
        self.open_pieces, self.stream = open_pieces, stream
        self.repeatable = stream is None or stream.repeatable
        rest = open_pieces()
        enough = (lambda lines: False) if self.repeatable else partial(_is_enough, options=options)
        head, self.lines, self.is_whole = read_head(rest, options.skip_rows, enough)
        self.once = None if self.repeatable else chain([head], rest)

    def pieces(self) -> Iterator[bytes]:
        return self.open_pieces() if self.once is None else self.once


def _is_enough(lines: list[str], options: Options) -> bool:
    """Whether a pipe has delivered enough to tell its layout. A live sensor should not be kept waiting for more."""
    try:
        layout = find_layout(lines, options)
    except Fault:
        return sum(any(map(str.isdigit, line)) for line in lines) > 4 * CONVINCING_ROWS
    if len(layout.rows) > CONVINCING_ROWS or (len(layout.kinds) == 1 and len(layout.rows) > 1):
        return True
    columns = _columns(layout)
    if columns[0].kind == TEXT and layout.names is None:  # These may be settings above the table.
        return False
    steps = np.diff(columns[0].numbers)
    may_count = columns[0].kind == NUMBER and bool((steps >= 0).all() or (steps <= 0).all())
    if may_count and options.time is None and (layout.names is None or len(layout.rows) < 4):
        return False
    return len(layout.rows) > 1 and all(column.kind != EMPTY or not column.name for column in columns)


def _columns(layout: Layout) -> list[Column]:
    columns = []
    for at, kind in enumerate(layout.kinds):
        numbers = _numbers([row[at] for row in layout.rows[:200] if kind == NUMBER], layout.decimal or ".")
        name = layout.names[at] if layout.names else None
        example = max((row[at] for row in layout.rows), key=len) if kind == DATE else _example(layout, at)
        labels = [row[at] for row in layout.rows] if may_label_series(name, kind) else ()
        columns.append(Column(name, kind, numbers[np.isfinite(numbers)], example=example, cells=labels))
    return columns


def _numbers(cells: list[str], decimal: str) -> NDArray[np.float64]:
    if decimal == ".":
        with suppress(ValueError):
            return np.array(cells, np.float64)
    plain = (plain_number(cell, decimal) for cell in cells)
    return np.array([float(cell.replace(",", ".")) for cell in plain if is_number(cell)])


def _example(layout: Layout, at: int) -> str:
    return next((row[at] for row in layout.rows if kind_of(row[at]) == layout.kinds[at]), "")


class TextReader(Reader):
    text: Text

    def progress(self) -> float | None:
        return None if self.text.stream is None else self.text.stream.share_read


class TableReader(TextReader):
    """Rows of samples."""

    def __init__(self, text: Text, layout: Layout, options: Options) -> None:
        self.text, self.layout, self.repeatable = text, layout, text.repeatable
        self._look_below_empty_cells()
        columns = _columns(self.layout)
        self.signals, self.time, self.roles = assign_roles(columns, options.time)
        if options.time is not False:
            times = list(zip(*([row[at] for row in layout.rows] for at in self.time), strict=True))
            refuse_stacked(columns, times, AS_THEY_COME)
        self.width, self.has_times = len(self.signals), bool(self.time)
        self.may_end_in_sum = options.time is None and not self.time  # A row with a time is a sample.
        self.names = tuple(label(columns, at) for at in self.signals) if layout.names else None
        self.aside = {label(columns, at): role for at, role in self.roles.items() if role != EMPTY or columns[at].name}
        self.day_first, self.order_stated = options.day_first, options.day_first is not None
        self.timezone = "UTC" if any(dates.has_offset(_example(self.layout, at)) for at in self.time) else None
        self.has_local_times = any(dates.is_local(_example(self.layout, at)) for at in self.time)
        self.has_other_units = bool(self.time) and counts_other_units(columns[self.time[0]])
        if self.time and self.day_first is None and self.layout.kinds[self.time[0]] == DATE:
            self._settle_day_order(self.time[0])

    def _rows(self) -> Iterator[bytes]:
        pieces = skip_lines(self.text.pieces(), self.layout.start)
        return whole_rows(pieces, self.layout.delimiter, quoted_text=TEXT in self.layout.kinds)

    def _cells(self, at: int) -> Iterator[Any]:
        """A column of the whole file, as blocks of strings."""
        return (table[0] for table in Parser(self.layout, {at: pa.string()}, self._rows, self.repeatable).tables())

    def _look_below_empty_cells(self) -> None:
        """A named column that starts empty may be a late signal, a place for notes, or unused."""
        kinds, names = self.layout.kinds, self.layout.names
        for at in [at for at, kind in enumerate(kinds) if kind == EMPTY and not self.text.is_whole]:
            if not (names[at] if names else at < len(kinds) - 1):
                continue
            if not self.repeatable:
                kinds[at] = NUMBER
                continue
            filled = (column.drop_null()[:100] for column in self._cells(at) if column.null_count < len(column))
            found = (column_kind(cell.strip() for cell in column.to_pylist()) for column in filled)
            kind = next((kind for kind in found if kind != EMPTY), EMPTY)
            kinds[at] = kind if kind in (NUMBER, EMPTY) else TEXT

    def _settle_day_order(self, at: int) -> None:
        match = dates.spelling(_example(self.layout, at))
        if match and "first" in match.re.groupindex:
            head = [dates.as_letters([row[at][: dates.LONGEST] for row in self.layout.rows])]
            self.day_first = settle_day_order(chain(head, map(to_letters, self._cells(at)) if self.repeatable else ()))

    def _time_type(self, at: int) -> Any:
        example = _example(self.layout, at)
        if self.layout.kinds[at] == NUMBER:  # A float would round nanoseconds since 1970.
            return pa.int64() if example.isdecimal() and int(example) > 2**53 else pa.float64()
        iso = _ISO_DATE.fullmatch(example)
        padded = any(f" {example}" in line for line in self.text.lines[self.layout.start :][:3])
        return pa.timestamp("us", "UTC" if iso["zone"] else None) if iso and not padded else pa.string()

    def blocks(self, channels: Sequence[int]) -> Iterator[Chunk]:
        signals = [self.signals[channel] for channel in channels]
        # Reading the index and the empty columns too keeps a row of totals or a late value from passing unseen.
        types = {at: pa.null() for at, role in self.roles.items() if role == EMPTY}
        types |= {at: pa.float64() for at, role in self.roles.items() if role == "index"}
        types |= dict.fromkeys(signals, pa.float64()) | {at: self._time_type(at) for at in self.time}
        example = _example(self.layout, self.time[0]) if self.time else ""
        timeline = Timeline([self.layout.kinds[at] for at in self.time], example, self.day_first, self.order_stated)
        parser = Parser(self.layout, types, self._rows, self.repeatable)
        return parser.chunks(signals, self.time, timeline, self.may_end_in_sum)


class NumbersReader(TextReader):
    """One channel, written along a row, or along many."""

    width = 1

    def __init__(self, text: Text, delimiter: str, decimal: str | None, start: int, one_row: bool) -> None:
        self.text, self.repeatable = text, text.repeatable
        self.delimiter, self.decimal, self.start, self.one_row = delimiter, decimal, start, one_row

    def _pieces(self) -> Iterator[bytes]:
        return skip_lines(self.text.pieces(), self.start)

    def blocks(self, channels: Sequence[int]) -> Iterator[Chunk]:
        rows = partial(_rows_of_numbers, self._pieces, self.delimiter, self.one_row)
        return _parse_numbers(rows, self.decimal, self.repeatable, noun="value")


def _rows_of_numbers(pieces: Callable[[], Iterator[bytes]], delimiter: str, one_row: bool) -> Iterator[bytes]:
    return whole_rows(as_column(pieces(), delimiter, one_row), NO_DELIMITER, quoted_text=False)


def _parse_numbers(
    rows: Callable[[], Iterator[bytes]], decimal: str | None, repeatable: bool, noun: str
) -> Iterator[Chunk]:
    parser = Parser(Layout(NO_DELIMITER, decimal, 0, None, [NUMBER], []), {0: pa.float64()}, rows, repeatable, noun)
    return parser.chunks([0], [], Timeline([], "", None))


def open_table(text: Text, options: Options) -> Reader:
    """A reader of rows of samples, of one row that is the series, or of one row for each channel."""
    layout = find_layout(text.lines, options)
    numbers, others = layout.kinds.count(NUMBER), set(layout.kinds) - {NUMBER, EMPTY}
    if layout.names is not None or numbers + layout.kinds.count(TEXT) < 2 or others - {TEXT}:
        return TableReader(text, layout, options)
    if options.channels_first and not others:
        return _transposed(text, layout)
    if options.channels_first is not False and not any(line.strip() for line in text.lines[layout.start + 1 :]):
        return NumbersReader(text, layout.delimiter, layout.decimal, layout.start, one_row=True)
    if text.is_whole and not others:
        orient((len(layout.rows), numbers), options.channels_first)
    elif text.repeatable and not others and len(layout.rows) < numbers:
        orient((sum(piece.count(b"\n") for piece in text.pieces()) - layout.start, numbers), options.channels_first)
    return TableReader(text, layout, options)


def _transposed(text: Text, layout: Layout) -> Reader:
    channels = []
    for number, line in enumerate(b"".join(text.pieces()).split(b"\n")[layout.start :], layout.start + 1):
        if line.strip():
            rows = partial(_rows_of_numbers, [line + b"\n"].__iter__, layout.delimiter, one_row=True)
            chunks = _parse_numbers(rows, layout.decimal, True, noun=f"line {number:,}, value")
            channels.append(np.concatenate([np.empty(0), *(chunk.values[:, 0] for chunk in chunks)]))
            if len(channels[-1]) != len(channels[0]):
                raise Fault(
                    f"line {number:,} has {len(channels[-1]):,} values, but the first has {len(channels[0]):,}."
                )
    return ArrayReader(np.array(channels), channels_first=True)


def _open(stream: Stream, options: Options) -> Text:
    return Text(partial(_text_of, stream, options.encoding), stream, options)


def _text_of(stream: Stream, encoding: str | None) -> Iterator[bytes]:
    pieces = stream.pieces()
    first = next(pieces, b"")
    if not stream.repeatable and (marked := marked_format(first[:4096])):
        raise Fault(f"looks like {FORMATS[marked].title}, which must be read from a file. Save it first.")
    return as_utf8(chain([first], pieces), encoding)


def open_text(stream: Stream, options: Options) -> Reader:
    return open_table(_open(stream, options), options)


def open_numbers(stream: Stream, options: Options) -> Reader:
    """Every number in reading order, however the lines are broken, as the UCR Suite's programs read them."""
    text = _open(stream, options)
    sample = [line[:4096] for line in text.lines[options.skip_rows :]]
    delimiter = options.delimiter or find_delimiter(sample, options)
    cells = [cell for row in split(sample[:9], delimiter) for cell in row.cells]
    decimal = options.decimal or decimal_mark(cells, delimiter)
    return NumbersReader(text, delimiter, decimal, options.skip_rows, one_row=False)

"""Delimited text, from a file or a pipe."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from ...inputs.errors import Option
from ...inputs.sources import Chunk
from ..arrow import to_numpy
from ..delimited.cells import GAPS, NO_DELIMITER, column_kind, decimal_mark, kind_of, plain_number, split
from ..delimited.layout import Layout, find_delimiter, find_layout
from ..delimited.lines import as_column, read_head, skip_lines, whole_rows, without_notes
from ..delimited.parsing import Parser
from ..delimited.placeholders import Placeholder
from ..formats import FORMATS, marked_format
from ..options import Options, is_number
from ..reader import Fault, Reader, Unclear
from ..streams import Stream, as_utf8
from ..table.column import CONVINCING_ROWS, DATE, EMPTY, NUMBER, TEXT, Column
from ..table.reader import MOST_COLUMNS, Batch, TableReader
from ..table.roles import GROUP, INDEX
from .arrays import ArrayReader, orient

_LABELS = pa.dictionary(pa.int32(), pa.string())
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(?P<zone>Z|[-+]\d\d:?\d\d)?)?")


class Text:
    """Text whose head has been read, and which can be read again from its start: once, or any number of times."""

    def __init__(self, open_pieces: Callable[[], Iterator[bytes]], stream: Stream | None, options: Options) -> None:
        self.open_pieces, self.stream, self.options = open_pieces, stream, options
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
    if any(column.kind == TEXT and len(set(column.cells)) > 1 for column in columns):  # Series may take turns.
        return False
    steps = np.diff(columns[0].numbers)
    may_count = columns[0].kind == NUMBER and bool((steps >= 0).all() or (steps <= 0).all())
    if may_count and options.time is None and (layout.names is None or len(layout.rows) < 4):
        return False
    return len(layout.rows) > 1 and all(column.kind != EMPTY or not column.name for column in columns)


def _columns(layout: Layout) -> list[Column]:
    columns = []
    for at, (kind, cells) in enumerate(zip(layout.kinds, zip(*layout.rows, strict=True), strict=True)):
        example = max(cells, key=len) if kind == DATE else _example(cells, kind)
        head = _numbers(cells, layout.decimal or ".") if kind == NUMBER else cells
        columns.append(
            Column(
                layout.names[at] if layout.names else None,
                kind,
                head,
                example=example,
                unit="".join(layout.units[at : at + 1]),
            )
        )
    return columns


def _numbers(cells: Sequence[str], decimal: str) -> Any:
    if decimal == ".":
        with suppress(ValueError):
            return np.array(cells, np.float64)
    plain = (cell if is_number(cell) else plain_number(cell, decimal) for cell in cells)
    return np.array([float(cell.replace(",", ".")) if is_number(cell) else np.nan for cell in plain])


def _example(cells: Sequence[str], kind: str) -> str:
    return next((cell for cell in cells if kind_of(cell) == kind != EMPTY), "")


class TextReader(Reader):
    text: Text

    def progress(self) -> float | None:
        return None if self.text.stream is None else self.text.stream.share_read


class DelimitedReader(TextReader, TableReader):
    """Rows of samples."""

    def __init__(self, text: Text, layout: Layout, options: Options) -> None:
        self.text, self.layout, self.repeatable = text, layout, text.repeatable
        if len(layout.kinds) > MOST_COLUMNS:
            raise Fault(f"has {len(layout.kinds):,} columns, but a table may have at most {MOST_COLUMNS:,}.")
        self._look_below_empty_cells()
        self._describe(_columns(layout), options)
        if options.header is None and not options.skip_rows:
            self._refuse_settings()
        if layout.names is None and options.channels_first is None and len(self.table.signals) == len(layout.kinds):
            self._refuse_wrapped_series()

    def _refuse_wrapped_series(self) -> None:
        """A series may be written a few samples to a line. Each is then nearer to the next than to the one below."""
        values = np.array([column.cells for column in self.table.columns]).T
        if len(values) <= CONVINCING_ROWS or values.shape[1] < 4 or not np.isfinite(values).all():
            return
        along = np.abs(np.diff(values.ravel(), append=values[-1, -1])).reshape(values.shape).mean(axis=0)
        if along.max() < 0.7 * np.abs(np.diff(values, axis=0)).mean(axis=0).min():
            skip = (" and ", Option("skip_rows", self.layout.start)) if self.layout.start else ()
            raise Unclear(
                "has rows that seem to continue the row above. If they are one series, pass ",
                *(Option("format", "numbers"), *skip),
                *(". If each column is a channel, pass ", Option("channels_first", False), "."),
            )

    def _refuse_settings(self) -> None:
        """A logger may write when it started, or each channel's rate or length, in the very columns of its samples."""
        signals = [self.table.columns[at].numbers for at in self.table.signals]
        if any(len(each) <= 4 for each in signals):
            return
        if self.layout.names is None:
            found = all(1e9 <= each[0] < 2.5e12 and np.abs(each[1:]).max() < 1e6 for each in signals)
        else:
            found = len(signals) > 1 and all(
                each[0] == signals[0][0] // 1 > 10 * np.abs(each[1:]).max() and (each % 1).any() for each in signals
            )
        if found:
            raise Unclear(
                f"line {self.layout.start + 1} holds {signals[0][0]:.0f}, which may be a start time or a rate. ",
                *("Pass ", Option("skip_rows"), " with the number of lines above the samples, or "),
                *(Option("header", self.layout.names is not None), " if it is one."),
            )

    def _rows(self) -> Iterator[bytes]:
        pieces = skip_lines(self.text.pieces(), self.layout.start)
        blocks = whole_rows(pieces, self.layout.delimiter, quoted_text=TEXT in self.layout.kinds)
        # In a single column a blank line is a gap, so it does not end the table.
        kinds = self.layout.kinds
        return without_notes(blocks, self.layout.delimiter, kinds) if len(kinds) > 1 else blocks

    def _look_below_empty_cells(self) -> None:
        """A named column that starts empty may be a late signal, a place for notes, or unused."""
        kinds, names = self.layout.kinds, self.layout.names
        empty = [at for at, kind in enumerate(kinds) if kind == EMPTY and (names[at] if names else at < len(kinds) - 1)]
        if self.text.is_whole or not empty:
            return
        if not self.repeatable:
            kinds[:] = [NUMBER if at in empty else kind for at, kind in enumerate(kinds)]
            return
        parser = Parser(self.layout, dict.fromkeys(empty, pa.string()), self._rows, True, skips_events=True)
        for batch in parser.read(dict):
            for at, column in batch.items():
                if kinds[at] == EMPTY and column.null_count < len(column):
                    kind = column_kind(cell.strip() for cell in column.drop_null()[:100].to_pylist())
                    kinds[at] = kind if kind in (NUMBER, EMPTY) else TEXT
            if all(kinds[at] != EMPTY for at in empty):
                break

    def _type(self, at: int) -> Any:
        column, table = self.table.columns[at], self.table
        if table.roles[at].name in (TEXT, GROUP):
            return _LABELS
        if column.kind == NUMBER:  # A float would round nanoseconds since 1970.
            is_long = at in table.time and column.example.isdecimal() and int(column.example) > 2**53
            return pa.int64() if is_long else pa.float64()
        iso = not table.options.time_format and _ISO_DATE.fullmatch(column.example)
        padded = any(f" {column.example}" in line for line in self.text.lines[self.layout.start :])
        return pa.timestamp("us", "UTC" if iso["zone"] else None) if iso and not padded else pa.string()

    def _read(self, positions: Sequence[int], convert: Callable[[Batch], Any]) -> Iterator[Any]:
        table = self.table
        # Reading the index and the empty columns too keeps a row of totals or a late value from passing unseen.
        types = {at: pa.null() for at, role in table.roles.items() if role.name == EMPTY}
        indexes = [at for at in table.spare if table.roles[at].name == INDEX]
        types |= {at: self._type(at) for at in [*positions, *indexes]}
        watches = not self.text.is_whole and self._takes_all_signals(positions)
        texts = [at for at, role in table.roles.items() if watches and role.name == TEXT]
        placeholders = {at: each for at in texts if (each := Placeholder.of(table.columns[at], table.labels[at]))}
        types |= dict.fromkeys(placeholders, _LABELS)

        def checked(batch: Batch) -> Any:
            for at, placeholder in placeholders.items():
                placeholder.check(batch[at])
            return convert(batch)

        # A line of words may stand for a lost sample, which only times would show.
        parser = Parser(
            self.layout, types, self._rows, self.repeatable, labels=table.groups, skips_events=bool(table.time)
        )
        return parser.read(checked, table.time)

    def _arrays(self, batch: Batch) -> dict[int, Any]:
        """The parser takes whole numbers for integers while it can, which is quicker."""
        arrays = super()._arrays(batch)
        return arrays | {
            at: array.astype(np.float64)
            for at, array in arrays.items()
            if array.dtype in (np.int64, np.uint64) and self._type(at) == pa.float64()
        }


class NumbersReader(TextReader):
    """One channel, written along a row, or along many."""

    width = 1

    def __init__(self, text: Text, layout: Layout, one_row: bool) -> None:
        self.text, self.repeatable, self.layout, self.one_row = text, text.repeatable, layout, one_row

    def blocks(self, channels: Sequence[int]) -> Iterator[Chunk]:
        return self.parse(lambda: skip_lines(self.text.pieces(), self.layout.start), "value")

    def parse(self, pieces: Callable[[], Iterable[bytes]], noun: str) -> Iterator[Chunk]:
        """The numbers are stacked and parsed as a column, so a message counts each `noun` and not lines."""

        def rows() -> Iterator[bytes]:
            return whole_rows(as_column(pieces(), self.layout.delimiter, self.one_row), NO_DELIMITER, quoted_text=False)

        options = self.text.options
        column = Layout(NO_DELIMITER, self.layout.decimal, 0, None, [NUMBER], [], GAPS | set(options.gaps))
        for batch in Parser(column, {0: pa.float64()}, rows, self.repeatable, noun).read(dict):
            yield Chunk(options.blanked(to_numpy(batch[0]).astype(np.float64, copy=False)[:, None]))


def open_table(text: Text, options: Options) -> Reader:
    """A reader of rows of samples, of one row that is the series, or of one row for each channel."""
    layout = find_layout(text.lines, options)
    numbers, others = layout.kinds.count(NUMBER), set(layout.kinds) - {NUMBER, EMPTY}
    if layout.names is not None or numbers + layout.kinds.count(TEXT) < 2 or others - {TEXT}:
        return DelimitedReader(text, layout, options)
    if options.channels_first and not others:
        return _transposed(text, layout)
    if options.channels_first is not False and not any(line.strip() for line in text.lines[layout.start + 1 :]):
        return NumbersReader(text, layout, one_row=True)
    if text.is_whole and not others:
        orient((len(layout.rows), numbers), options.channels_first)
    elif text.repeatable and not others and len(layout.rows) < numbers:
        orient((sum(piece.count(b"\n") for piece in text.pieces()) - layout.start, numbers), options.channels_first)
    return DelimitedReader(text, layout, options)


def _transposed(text: Text, layout: Layout) -> Reader:
    channels, reader = [], NumbersReader(text, layout, one_row=True)
    for number, line in enumerate(b"".join(text.pieces()).split(b"\n")[layout.start :], layout.start + 1):
        if line.strip():
            chunks = reader.parse([line + b"\n"].copy, f"line {number:,}, value")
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
    return NumbersReader(text, Layout(delimiter, decimal, options.skip_rows, None, [], []), one_row=False)

"""Blocks of delimited text as columns. Arrow does the parsing, with nothing left for it to guess."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import pyarrow as pa
from pyarrow import csv

from ...inputs.errors import Option
from ...inputs.names import counted
from ..arrow import keep_freed_memory
from ..options import is_number
from ..reader import Fault, Unclear
from ..streams import as_lines
from ..table.column import DATE, EMPTY, FEW_ROWS
from ..table.dates import BadTime
from ..table.reader import Batch
from ..table.scan import Untimed
from .cells import MULTIPLIER, NO_DELIMITER, SPACES, Row, decimal_mark, split, unit_of
from .events import without_events
from .layout import Layout
from .lines import count_lines, squeeze

_LARGE_BLOCK = 1 << 20


class _BadRow(Fault):
    line = 0
    """The index of its line in the block."""


class Parser:
    """One pass over a table. A block that Arrow refuses is tidied and tried again, and then blamed on a line."""

    def __init__(
        self,
        layout: Layout,
        types: Mapping[int, Any],
        blocks: Callable[[], Iterator[bytes]],
        repeatable: bool,
        noun: str = "line",
        labels: Sequence[int] = (),
        skips_events: bool = False,
    ) -> None:
        """In the columns `labels`, a cell such as NA is no gap."""
        self.labels, self.skips_events = labels, skips_events
        self.layout, self.types, self.blocks, self.repeatable, self.noun = layout, types, blocks, repeatable, noun
        self.decimal, self.width = layout.decimal, len(layout.kinds)
        self.filled = 1 + max((at for at, kind in enumerate(layout.kinds) if kind != EMPTY), default=0)
        self.numeric = [at for at, kind in types.items() if kind == pa.float64()]
        whole = (at for at in self.numeric if all(row[at].lstrip("-").isdecimal() for row in layout.rows[:99]))
        self.whole = dict.fromkeys(whole, pa.int64())
        units = {at: unit for at in self.numeric if (unit := unit_of(row[at] for row in layout.rows))}
        self.units = {at: unit for at, unit in units.items() if not any(MULTIPLIER.search(r[at]) for r in layout.rows)}
        self.blocks_done = self.lines_done = 0
        self.kept = sorted({0, *types, self.width - 1})  # With both ends, no narrowed row can pass for a blank line.
        # It pays only if most columns go, and only in a search: importing Numba costs more than it saves on most files.
        self.narrows = self.width >= 8 + 3 * len(self.kept) and "numba" in sys.modules

    def read(self, convert: Callable[[Batch], Any], time: Sequence[int] = ()) -> Iterator[Any]:
        """What `convert` makes of each block. If it finds a bad time, the message quotes the columns `time`."""
        keep_freed_memory()
        self.whole |= {at: pa.uint64() for at in time if at in self.whole}  # It is quicker still without a sign.
        for block in self.blocks():
            yield from self._up_to_fault(block, convert, time)
            self.blocks_done += 1
            self.lines_done += 0 if self.repeatable else count_lines(block)
        if self.layout.kinds[0] == DATE and 0 not in time:  # Dates that go unread must still not end in a label.
            last = next(split(as_lines(block[block.rfind(b"\n", 0, -1) + 1 :]), self.layout.delimiter))
            if (cell := "".join(last.cells[:1])).replace(" ", "").isalpha() and cell not in self.layout.gaps:
                raise Fault(f"ends with a row that has {cell[:40]!r} for a date. Remove that row.")

    def _up_to_fault(self, block: bytes, convert: Callable[[Batch], Any], time: Sequence[int]) -> Iterator[Any]:
        """A stream gives the rows above a bad one first, so that what it yields does not depend on how it arrived."""
        try:
            if (table := self._table(block)).num_rows:
                try:
                    yield convert(dict(zip(self.types, table.columns, strict=True)))
                except BadTime as bad:
                    row = self._rows(self._without_events(block))[bad.row]
                    raise self._bad_time(row, time, isinstance(bad, Untimed)) from None
        except _BadRow as bad:
            if bad.line and not self.repeatable:
                yield from self._up_to_fault(block[: -len(block.split(b"\n", bad.line)[-1])], convert, time)
            raise

    def _table(self, block: bytes) -> Any:
        data = squeeze(block) if self.layout.delimiter == SPACES else block
        has_quotes = b'"' in data
        table = self._parse_as_it_is(data, has_quotes)
        if table is None and (cleared := self._without_events(block)) != block:
            return self._table(cleared)
        # Trimming would hide a quote left open in the last cell.
        if table is None and (not has_quotes or data.count(b'"') % 2 == 0):
            with suppress(pa.ArrowInvalid):
                table = self._converted(self._parse_as_text(data, self.layout.delimiter))
        if table is None:
            return self._parse_row_by_row(block)
        if has_quotes and table.num_rows < count_lines(block):
            self._rows(block)  # A quote left open would have swallowed rows.
        return table

    def _line(self, row: Row) -> int:
        """The line number of a row of the current block. A file's lines are counted only when a message needs it."""
        if self.repeatable and not self.lines_done:
            self.lines_done = sum(map(count_lines, islice(self.blocks(), self.blocks_done)))
        return self.layout.start + self.lines_done + row.line + 1

    def _parse_as_it_is(self, data: bytes, has_quotes: bool) -> Any:
        """The table, or None. Columns are parsed as integers, which is quicker, until one of them holds a fraction."""
        delimiter, columns = self.layout.delimiter, None
        if self.narrows and len(data) >= _LARGE_BLOCK and not has_quotes:
            from .narrowing import narrowed

            if narrow := narrowed(data, delimiter, self.kept):
                data, columns = narrow, self.kept
        if self.whole and b"x" not in data and b"X" not in data:  # Arrow would take 0x10 for an integer.
            with suppress(pa.ArrowInvalid):
                return self._parse(data, delimiter, {**self.types, **self.whole}, columns)
            self.whole = {}
        with suppress(pa.ArrowInvalid):
            return self._parse(data, delimiter, self.types, columns)
        return None

    def _parse(self, data: bytes, delimiter: str, types: Mapping[int, Any], columns: list[int] | None = None) -> Any:
        """`columns` are those that the rows still have, if they were narrowed."""
        names = list(map(str, columns or range(self.width)))
        reading = csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1)
        converting = csv.ConvertOptions(
            column_types={str(at): kind for at, kind in types.items()},
            include_columns=[str(at) for at in types],
            decimal_point=self.decimal or ".",
            null_values=self.layout.gaps,
            strings_can_be_null=not self.labels,
            check_utf8=False,
        )
        parsing = csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=self.width > 1)
        return csv.read_csv(pa.BufferReader(data), reading, parsing, converting)

    def _rows(self, block: bytes) -> list[Row]:
        """The rows that Arrow sees in a block, in its order."""
        *rows, last = split(as_lines(block), self.layout.delimiter)
        if last.cells:
            raise self._fault(last, "opens a quote that is never closed. The file may be truncated.")
        return [row if row.cells else Row(row.line, [""]) for row in rows if row.cells or self.width == 1]

    def _without_events(self, block: bytes) -> bytes:
        return without_events(block, self.layout) if self.skips_events and self.width > 1 else block

    def _parse_as_text(self, data: bytes, delimiter: str) -> dict[int, Any]:
        """Each column as bare strings. They settle the decimal mark, if it was still open."""
        from .tidying import bare, marked

        table = self._parse(data, delimiter, dict.fromkeys(self.types, pa.string()))
        gaps = self.layout.gaps
        columns = {at: bare(table[str(at)], () if at in self.labels else gaps, self.units.get(at)) for at in self.types}
        if self.decimal is None:
            cells = chain.from_iterable(marked(columns[at]) for at in self.numeric)
            self.decimal = decimal_mark(cells, self.layout.delimiter)
        return columns

    def _converted(self, columns: Mapping[int, Any]) -> Any:
        from .tidying import convert

        return pa.table({str(at): convert(columns[at], kind, self.decimal or ".") for at, kind in self.types.items()})

    def _parse_row_by_row(self, block: bytes) -> Any:
        """The slow way, for lines of spaces, uneven rows and odd quotes, and to find the line at fault."""
        from .tidying import first_refused

        rows = self._rows(block)
        for row in rows:
            self._fit_width(row)
        if not rows:
            return pa.table({})
        text = "".join(
            '"' + f'"{NO_DELIMITER}"'.join(cell.replace('"', '""') for cell in row.cells) + '"\n' for row in rows
        )
        columns = self._parse_as_text(text.encode(), NO_DELIMITER)
        with suppress(pa.ArrowInvalid):
            return self._converted(columns)
        index, at = min((first_refused(columns[at], kind, self.decimal or "."), at) for at, kind in self.types.items())
        raise self._bad_number(rows[index], at)

    def _fit_width(self, row: Row) -> None:
        """Let a row lack empty cells at its end, or add a remark that stands apart or that the header has room for."""
        remarks = row.cells[self.width :]
        beyond = remarks[self.layout.spare :] if any(remarks[:1]) else []
        if (len(row.cells) < self.filled and any(row.cells)) or any(beyond) or any(map(is_number, remarks)):
            found = f"{counted(len(row.cells), 'cell')} where the table has {self.width}"
            cause = f"has {found}: {self.layout.delimiter.join(row.cells)[:60]!r}."
            raise self._fault(row, cause, "The file may be truncated or damaged.")
        row.cells[:] = [*row.cells, *[""] * self.width][: self.width]

    def _fault(self, row: Row, cause: str, *remedy: Any) -> Fault:
        line = self._line(row)
        if row.cells == self.layout.names:
            cause, remedy = "repeats the header, as where files were joined.", ("Remove it, or split the file there.",)
        # Above one column, any setting passes for its name.
        may_lie_above = not self.layout.names or (self.width == 1 and self.layout.start > 1)
        if self.noun == "line" and remedy and may_lie_above and line <= self.layout.start + FEW_ROWS:
            skip = "If it lies above the table, pass ", Option("skip_rows", line), "."
            names = (
                ()
                if row.line or self.layout.names
                else ("If it names the columns, pass ", Option("header", True), ". ")
            )
            return Unclear(f"line {line} {cause} ", *names, *skip, " ", *remedy)
        fault = _BadRow(f"{self.noun} {line:,} {cause}" + " " * bool(remedy), *remedy)
        fault.line = row.line
        return fault

    def _bad_number(self, row: Row, at: int) -> Fault:
        cell = row.cells[at][:40]
        column = repr(self.layout.names[at]) if self.layout.names and self.layout.names[at] else at
        cause = "in a column that was empty until then" if self.types[at] == pa.null() else "which is not a number"
        cause = f"has {cell!r}{f' in column {column}' * (self.width > 1)}, {cause}."
        others = (" The other signals can be picked with ", Option("columns"), ".") * (len(self.numeric) > 1)
        if self.decimal == "," and re.search(r"\d\.\d", cell) and "," not in cell:
            return self._fault(row, cause, "It has a point, but the table's decimal mark is a comma.", *others)
        if unit_of([cell]):
            if letters := MULTIPLIER.search(cell):
                doubt = f"{letters[0].strip()!r} may be a unit or multiply the number. Write it with plain digits."
                return self._fault(row, cause, doubt, *others)
            return self._fault(row, cause, "A unit must be the same in every cell of its column.", *others)
        if any(map(str.isdigit, cell)) and not cell.startswith("#"):  # To call it a gap would lose a value.
            return self._fault(row, cause, "Write it with plain digits, as in -1.5.")
        return self._fault(row, cause, "If it stands for a missing value, pass ", Option("gaps", [cell]), ".")

    def _bad_time(self, row: Row, time: Sequence[int], is_missing: bool) -> Fault:
        if is_missing:
            remedy = "Remove the rows that are no samples, or ignore the times with ", Option("time", False), "."
            return self._fault(row, "has a value but no time.", *remedy)
        cause = f"has {' '.join(row.cells[at] for at in time)[:60]!r}, which is not a valid time like those above it."
        if not any(map(str.isdigit, row.cells[time[0]])):
            return self._fault(row, cause, "If it is no sample, remove that row.")
        spell = "Spell them out with ", Option("time_format"), ", or ignore them with ", Option("time", False), "."
        return self._fault(row, cause, *spell)

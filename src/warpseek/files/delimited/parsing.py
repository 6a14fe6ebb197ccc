"""Blocks of delimited text as chunks. Arrow does the parsing, with nothing left for it to guess."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ...inputs.names import counted
from ...inputs.sources import Chunk
from ..arrow import to_array, to_matrix
from ..reader import AS_THEY_COME, Fault
from ..streams import as_lines
from ..table.dates import BadTime
from ..table.roles import EMPTY, TEXT
from ..table.time_axis import Timeline, Untimed
from ..table.totals import Sums, find_labelled, is_label, may_have_label
from .cells import GAPS, NO_DELIMITER, SPACES, Row, decimal_mark, has_unit, split
from .layout import Layout
from .lines import count_lines, squeeze


class _BadRow(Fault):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line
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
    ) -> None:
        self.layout, self.types, self.blocks, self.repeatable, self.noun = layout, types, blocks, repeatable, noun
        self.decimal, self.width = layout.decimal, len(layout.kinds)
        self.filled = 1 + max((at for at, kind in enumerate(layout.kinds) if kind != EMPTY), default=0)
        self.numeric = [at for at, kind in types.items() if kind == pa.float64()]
        self.whole = [at for at in self.numeric if all(row[at].lstrip("-").isdecimal() for row in layout.rows[:99])]
        self.blocks_done = self.lines_done = 0

    def tables(self) -> Iterator[Any]:
        """Each block's table, whose columns are named by their positions."""
        return (table for table in map(self._table, self._counted_blocks()) if table.num_rows)

    def _counted_blocks(self) -> Iterator[bytes]:
        for block in self.blocks():
            yield block
            self.blocks_done += 1
            self.lines_done += 0 if self.repeatable else count_lines(block)

    def _table(self, block: bytes) -> Any:
        data = squeeze(block) if self.layout.delimiter == SPACES else block
        table = self._parse_as_it_is(data)
        # Trimming would hide a quote left open in the last cell.
        if table is None and (b'"' not in data or data.count(b'"') % 2 == 0):
            with suppress(pa.ArrowInvalid):
                table = self._converted(self._parse_as_text(data, self.layout.delimiter))
        if table is None:
            return self._parse_row_by_row(block)
        if b'"' in block and table.num_rows < count_lines(block):
            self._rows(block)  # A quote left open would have swallowed rows.
        return table

    def _line(self, row: Row) -> int:
        """The line number of a row of the current block. A file's lines are counted only when a message needs it."""
        if self.repeatable and not self.lines_done:
            self.lines_done = sum(map(count_lines, islice(self.blocks(), self.blocks_done)))
        return self.layout.start + self.lines_done + row.line + 1

    def chunks(
        self, signals: Sequence[int], time: Sequence[int], timeline: Timeline, may_end_in_sum: bool = False
    ) -> Iterator[Chunk]:
        last, sums = (b"", 0, 0), Sums(len(signals)) if may_end_in_sum else None
        read = partial(self._chunk, signals=signals, time=time, timeline=timeline, sums=sums)
        for block in self._counted_blocks():
            last = block, self.blocks_done, self.lines_done
            yield from self._up_to_fault(block, read)
        block, self.blocks_done, self.lines_done = last
        self._refuse_totals(block, sums is not None and sums.ends_in_total())

    def _up_to_fault(self, block: bytes, read: Callable[[bytes], Chunk | None]) -> Iterator[Chunk]:
        """A stream gives the rows above a bad one first, so that what it yields does not depend on how it arrived."""
        try:
            chunk = read(block)
        except _BadRow as bad:
            if bad.line and not self.repeatable:
                yield from self._up_to_fault(block[: -len(block.split(b"\n", bad.line)[-1])], read)
            raise
        if chunk is not None and len(chunk.values):
            yield chunk

    def _chunk(
        self, block: bytes, signals: Sequence[int], time: Sequence[int], timeline: Timeline, sums: Sums | None
    ) -> Chunk | None:
        table = self._table(block)
        if not table.num_rows:
            return None
        values = [self._column(table, at) for at in signals]
        if sums:
            sums.add(values)
        try:
            return timeline.stamp(to_matrix(values), [self._column(table, at) for at in time])
        except Untimed as bad:
            raise self._fault(self._rows(block)[bad.row], "has a value but no time.") from None
        except BadTime as bad:
            raise self._bad_time(block, bad.row, time, timeline.day_first) from None

    def _refuse_totals(self, block: bytes, is_sum: bool) -> None:
        """Totals at the end of the last block would pass for samples, unless their label lies among the numbers."""
        texts = [at for at, kind in enumerate(self.layout.kinds) if kind == TEXT]
        if not is_sum and not (texts and may_have_label(block)):
            return
        rows = [row for row in self._rows(block) if any(row.cells)]
        if labelled := find_labelled(rows, self.layout.rows, texts):
            raise self._total(*labelled)
        if is_sum:
            raise self._fault(
                rows[-1], f"holds the sum of all those before it, as a total would. Remove it{AS_THEY_COME}."
            )

    def _parse_as_it_is(self, data: bytes) -> Any:
        """The table, or None. Columns are parsed as integers, which is quicker, until one of them holds a fraction."""
        if self.whole and b"x" not in data and b"X" not in data:  # Arrow would take 0x10 for an integer.
            with suppress(pa.ArrowInvalid):
                return self._parse(data, self.layout.delimiter, {**self.types, **dict.fromkeys(self.whole, pa.int64())})
            self.whole = []
        with suppress(pa.ArrowInvalid):
            return self._parse(data, self.layout.delimiter, self.types)
        return None

    def _column(self, table: Any, at: int) -> Any:
        array = to_array(table[str(at)])
        return array.astype(np.float64, copy=False) if at in self.numeric else array

    def _parse(self, data: bytes, delimiter: str, types: Mapping[int, Any]) -> Any:
        names = [str(at) for at in range(self.width)]
        return csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=delimiter, quote_char=b'"' in data and '"', ignore_empty_lines=self.width > 1),
            csv.ConvertOptions(
                column_types={str(at): kind for at, kind in types.items()},
                include_columns=[str(at) for at in types],
                decimal_point=self.decimal or ".",
                null_values=GAPS,
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )

    def _rows(self, block: bytes) -> list[Row]:
        """The rows that Arrow sees in a block, in its order."""
        *rows, last = split(as_lines(block), self.layout.delimiter)
        if last.cells:
            raise self._fault(last, "opens a quote that is never closed. The file may be truncated.")
        return [row if row.cells else Row(row.line, [""]) for row in rows if row.cells or self.width == 1]

    def _parse_as_text(self, data: bytes, delimiter: str) -> dict[int, Any]:
        """Each column as bare strings. They settle the decimal mark, if it was still open."""
        from .tidying import bare, marked

        table = self._parse(data, delimiter, dict.fromkeys(self.types, pa.string()))
        columns = {at: bare(table[str(at)]) for at in self.types}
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
        """Let a row have more or fewer empty cells at its end than the others, where no signal's place is in doubt."""
        if (len(row.cells) < self.filled and any(row.cells)) or any(row.cells[self.width :]):
            found = f"{counted(len(row.cells), 'cell')} where the table has {self.width}"
            raise self._fault(
                row,
                f"has {found}: {self.layout.delimiter.join(row.cells)[:60]!r}. "
                f"{self._if_first(row) or 'The file may be truncated or damaged.'}",
            )
        row.cells[:] = [*row.cells, *[""] * self.width][: self.width]

    def _fault(self, row: Row, cause: str) -> Fault:
        return _BadRow(f"{self.noun} {self._line(row):,} {cause}", row.line)

    def _if_first(self, row: Row) -> str:
        """The remedy for a line that may lie above the table, and not in it."""
        line = self._line(row)
        if self.noun != "line" or self.layout.names or line > self.layout.start + 3:
            return ""
        skip = f"If it lies above the table, pass skip_rows={line} (--skip-rows {line})."
        return f"If it names the columns, pass header=True (--header). {skip}" if row.line == 0 else skip

    def _total(self, row: Row, label: str) -> Fault:
        return self._fault(row, f"is labelled {label!r}, so it is no sample. Remove that row.")

    def _bad_number(self, row: Row, at: int) -> Fault:
        if is_label(row.cells[at]):
            return self._total(row, row.cells[at])
        column = repr(self.layout.names[at]) if self.layout.names and self.layout.names[at] else at
        cause = "in a column that was empty until then" if self.types[at] == pa.null() else "which is not a number"
        where = f" in column {column}" if self.width > 1 else ""
        mend = (
            "A unit belongs in the column's name."
            if has_unit(row.cells[at])
            else "For a gap, leave the cell empty or write NA."
        )
        remedy = self._if_first(row) or mend
        return self._fault(row, f"has {row.cells[at][:40]!r}{where}, {cause}. {remedy}")

    def _bad_time(self, block: bytes, index: int, time: Sequence[int], day_first: bool | None) -> Fault:
        row = self._rows(block)[index]
        order = {None: "", True: " with the day first", False: " with the month first"}[day_first]
        text = " ".join(row.cells[at] for at in time)[:60]
        if is_label(text.strip()):
            return self._total(row, text.strip())
        remedy = self._if_first(row) or "To ignore the times, pass time=False (--time none)."
        return self._fault(row, f"has {text!r}, which is not a valid time{order}. {remedy}")

"""What the readers of tables share. Each supplies its first cells, and then its columns in blocks, through Arrow."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from itertools import chain, pairwise
from typing import Any, Self
from unicodedata import normalize

import numpy as np

from ...inputs.sources import Chunk
from ..arrow import to_array, to_letters
from ..options import Options
from ..reader import Fault, Reader
from . import dates, day_order, spellings
from .column import CLOCK, DATE, EMPTY, TEXT, Column
from .description import Table
from .rates import counts_other_units
from .scan import Clock, Scan
from .summaries import refuse_summary

MOST_COLUMNS = 1 << 14
"""As many as a spreadsheet has."""
Batch = Mapping[int, Any]
"""Arrow's columns by their positions. Labels are dictionaries, and times that Arrow has not parsed are strings."""


class TableReader(Reader):
    table: Table
    keeps_rows = False
    """Whether a row with nothing in it is a sample, since the length is known beforehand."""
    are_signals_named = False

    def with_named_signals(self) -> Self:
        reader = copy(self)
        reader.are_signals_named = True
        return reader

    def table_columns(self, channels: Sequence[int]) -> list[int]:
        numeric = self.table.signals + self.table.spare
        return [numeric[channel] for channel in channels]

    def channels_in(self, table_columns: Sequence[int]) -> tuple[int, ...]:
        channels = {at: channel for channel, at in enumerate(self.table.signals + self.table.spare)}
        if missing := [at for at in table_columns if at not in channels]:
            raise Fault(f"no longer has numbers in column {missing[0]}.")
        return tuple(channels[at] for at in table_columns)

    def _describe(self, columns: Sequence[Column], options: Options) -> None:
        self.table = table = Table(columns, options)
        options = table.options
        self.width, self.has_times, self.day_first = len(table.signals), bool(table.time), options.day_first
        self.names = tuple(table.labels[at] for at in table.signals) if columns[0].name is not None else None
        self.spare = tuple(table.labels[at] for at in table.spare)
        if not table.time:
            return
        time = table.columns[table.time[0]]
        self.has_other_units = len(table.time) == 1 and counts_other_units(time)
        if spellings.has_offset(time.example, options.time_format):
            self.timezone, self.has_local_times = "UTC", re.search(r"[-+]00:?(00)?\W*$", time.example) is None
        match = None if table.format_of(table.time[0]) or time.kind != DATE else spellings.spelling(time.example)
        if self.day_first is None and match and "first" in match.re.groupindex:
            head = dates.as_letters([cell[: spellings.LONGEST] for cell in time.cells])
            rest = self._read(table.time[:1], lambda batch: batch[table.time[0]]) if self.repeatable else ()
            moments = set(zip(*(table.columns[at].cells for at in table.time), strict=False))
            has_clock = len(moments) > 2 * len(set(time.cells))
            self.day_first = day_order.settle_day_order(chain([head], map(to_letters, rest)), has_clock=has_clock)

    def _read(self, positions: Sequence[int], convert: Callable[[Batch], Any]) -> Iterator[Any]:
        """What `convert` makes of each block of these columns. A BadTime that it raises is blamed on its row."""
        raise NotImplementedError

    def _takes_all_signals(self, positions: Sequence[int]) -> bool:
        """Whether the user counts on us to find them, so that one mistaken for text would be lost unseen."""
        return not self.are_signals_named and set(self.table.signals) <= set(positions)

    def _scan(self, channels: Sequence[int]) -> Scan:
        return Scan(self.table, self.table_columns(channels), self.day_first, self.are_signals_named)

    def _arrays(self, batch: Batch) -> dict[int, Any]:
        return {at: to_array(column) for at, column in batch.items() if self.table.columns[at].kind != EMPTY}

    def _chunk(self, scan: Scan, batch: Batch) -> Chunk:
        return scan.chunk(self._arrays(batch), self.keeps_rows)

    def blocks(self, channels: Sequence[int]) -> Iterator[Chunk]:
        scan = self._scan(channels)
        may_sum_up = not self.table.time and self.table.options.time is not False
        texts = [at for at, column in enumerate(self.table.columns) if may_sum_up and column.kind == TEXT][:1]
        labels = [at for at in texts if len(self.table.columns[at].cells)]  # Lists or flags label no row.
        needs = sorted({*scan.needs, *labels})
        blocks = self._read(needs, lambda batch: (self._chunk(scan, batch), batch[labels[0]] if labels else None))
        blocks = (block for block in blocks if len(block[0].values))
        if not may_sum_up:
            return (chunk for chunk, _ in blocks)
        chunks = refuse_summary(blocks, labels_lead=texts == [0])
        # Where the length is known, no one asks for more after the last row, so the check must run a chunk ahead.
        return (chunk for chunk, _ in pairwise(chain(chunks, [None])) if chunk) if self.keeps_rows else chunks

    def groups(self, channels: Sequence[int]) -> dict[tuple[Hashable, ...], Chunk]:
        """The rows of each group as they come, by its labels."""
        scan, numbers = self._scan(channels), dict[tuple[Hashable, ...], int]()

        def convert(batch: Batch) -> tuple[Chunk, Any]:
            chunk = self._chunk(scan, batch)
            keys, codes = _label_rows([batch[at] for at in self.table.groups])
            renumbered = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
            return chunk, renumbered.astype(np.min_scalar_type(len(numbers)))[codes[scan.kept]]

        if not (parts := list(self._read(scan.needs, convert))):
            raise Fault("holds no samples.")
        # Each block is sorted while it fits the cache, and its rows then go straight to their places.
        counts = np.array([np.bincount(codes, minlength=len(numbers)) for _, codes in parts])
        stops = counts.sum(axis=0).cumsum()
        places = starts = stops - counts.sum(axis=0)
        whole = [
            np.empty((stops[-1], *kind[0].shape[1:]), np.result_type(*{each.dtype for each in kind}))
            for kind in zip(*(chunk for chunk, _ in parts), strict=True)
            if kind[0] is not None
        ]
        for count in counts:
            chunk, codes = parts.pop(0)
            order = np.argsort(codes, kind="stable")
            rows = np.repeat(places - (count.cumsum() - count), count) + np.arange(len(order))
            for target, array in zip(whole, chunk, strict=False):
                target[rows] = array.take(order, axis=0)
            places = places + count
        spans = zip(numbers, starts, stops, strict=True)
        return {key: self._unwound(Chunk(*whole).cut(start, stop)) for key, start, stop in spans if start < stop}

    def _unwound(self, group: Chunk) -> Chunk:
        """Each group's times of day pass midnight on their own."""
        time = self.table.columns[self.table.time[0]] if len(self.table.time) == 1 else None
        if group.times is None or time is None or time.kind != CLOCK or not time.example:
            return group
        return Chunk(group.values, Clock(time.example, self.table.options.time_format).unwind(group.times))


def _label_rows(columns: Sequence[Any]) -> tuple[list[tuple[Hashable, ...]], Any]:
    """The distinct tuples of labels in these dictionaries, and which of them each row has."""
    keys: list[tuple[Hashable, ...]] = [()]
    codes: Any = 0
    for column in columns:
        array = column.combine_chunks() if hasattr(column, "chunks") else column
        labels = [
            normalize("NFC", each.strip()) if isinstance(each, str) else each
            for each in [*array.dictionary.to_pylist(), None]
        ]
        codes = codes * len(labels) + to_array(array).astype(np.int64)
        if len(keys) > 1:
            used, codes = np.unique(codes, return_inverse=True)
        else:
            used = np.arange(len(labels))
        keys = [(*keys[code // len(labels)], labels[code % len(labels)]) for code in used.tolist()]
    return keys, codes

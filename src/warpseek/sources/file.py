"""A file's reader as a source: the chosen channels, in order of time."""

import json
import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..files.formats import FORMATS, open_reader
from ..files.options import Options
from ..files.reader import BLOCK_VALUES, Fault, Reader, blame
from ..inputs.columns import Columns, find_columns
from ..inputs.errors import Option
from ..inputs.fingerprints import Stamp
from ..inputs.names import printable
from ..inputs.sources import Chunk, Reordered, Source, collect
from ..inputs.times import first_out_of_order, time_order

# What is pickled besides the way of reading, so that a search can be planned, and matches shown, without the file.
_DESCRIPTION = (
    *("name", "channels", "channel_count", "rate", "length", "has_times", "timezone", "has_other_units"),
    *("seekable", "repeatable", "sequential"),
)


@dataclass
class _Findings:
    """What reading has shown. The selections of one file share it."""

    has_started: bool = False
    in_order: bool | None = None


class FileSource(Source):
    """What search needs of a file. Rows are passed on as they are read, and held only if they must be sorted."""

    _are_signals_named = False
    _table_columns: Sequence[int] | None = None
    """Where its channels stand among all the columns, if it is a table."""

    def __init__(self, name: str, path: Path | None, format: str, options: Options, rate: float | None = None) -> None:
        self.name, self._path, self.format, self.options, self._given_rate = name, path, format, options, rate
        with self._blame():
            self.reader = reader = open_reader(path, format, options)
        self.repeatable, self.has_times, self.timezone = reader.repeatable, reader.has_times, reader.timezone
        self.has_other_units, self.sequential, self._stamp = reader.has_other_units, reader.piece > 1, reader.stamp
        self.findings = _Findings()
        self._held: Chunk | None = None
        self._positions: tuple[int, ...] = ()
        self._narrow(tuple(range(reader.width)))

    @cached_property
    def reader(self) -> Reader:
        """After unpickling, the file is opened only when it is needed."""
        self.check_unchanged()
        with self._blame():
            reopen = _reopen if self._is_stamped else _reopen.__wrapped__
            reader = reopen(self._path, self.format, self.options, self._stamp)
        names = (reader.names or ()) + reader.spare
        if self._table_columns:  # Another release may find other signals in the table, or other names.
            with self._blame():
                self._positions = reader.channels_in(self._table_columns)
        elif self.channels and len(set(names)) == len(names):
            self._positions = tuple(find_columns(self.channels, names, len(names), self.name))
        return reader.with_named_signals() if self._are_signals_named else reader

    def _blame(self) -> Any:
        return blame(self.name, FORMATS[self.format].title)

    def _narrow(self, positions: tuple[int, ...]) -> None:
        reader, self._positions, self.channel_count = self.reader, positions, len(positions)
        self.channels, self._table_columns = reader.names_of(positions), reader.table_columns(positions)
        try:
            self.length, stated = reader.extent(positions)
        except Fault:  # Channels of different rates are an error only if they are read together.
            self.length, stated = None, None
        if stated and self._given_rate and not math.isclose(stated, self._given_rate):
            with self._blame():
                raise Fault(f"states a rate of {stated:g} Hz, but ", Option("rate"), f" is {self._given_rate:g}.")
        self.rate = stated or self._given_rate
        self.seekable = reader.seekable and self.length is not None

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(Path(path) for path, _ in self._stamp.files)

    def reads_concurrently(self) -> bool:
        return self.seekable and self._held is None and self.reader.reads_concurrently

    @property
    def _is_stamped(self) -> bool:
        """0.2.0 pickled no stamp, and a pipe has none."""
        return any(state for _, state in self._stamp.files)

    def check_unchanged(self) -> None:
        if self._is_stamped:
            self._stamp.check()

    def reading(self) -> dict[str, Any]:
        """How the file is read: its format, the options that are not at their defaults, and the channels' positions."""
        return {"format": self.format, "options": self.options.non_default(), "positions": list(self._positions)}

    def fingerprint(self) -> str:
        """With the file's own size and date, the way of reading settles the samples."""
        return json.dumps(self.reading(), default=str)

    def select(self, columns: Columns) -> Self:
        """The same file with only these channels, in this order, by name or by position."""
        narrowed = object.__new__(type(self))
        vars(narrowed).update(vars(self), _are_signals_named=True)
        if self._held is None or (self.repeatable and "reader" in vars(self)):
            positions = narrowed.reader.find(columns, narrowed._positions, self.name)
            if self._held is None or not set(positions) <= set(self._positions):
                narrowed._held, narrowed.reader = None, narrowed.reader.with_named_signals()
                narrowed._narrow(tuple(positions))
                return narrowed
        chosen = find_columns(columns, self.channels, self.channel_count, self.name)
        narrowed._positions, narrowed.channel_count = tuple(self._positions[at] for at in chosen), len(chosen)
        narrowed.channels = self.channels and tuple(self.channels[at] for at in chosen)
        narrowed._table_columns = self._table_columns and [self._table_columns[at] for at in chosen]
        narrowed._hold(Chunk(self._held.values[:, chosen], self._held.times))
        return narrowed

    def chunks(self) -> Iterator[Chunk]:
        """Every sample in order. On finding rows out of time order it raises Reordered, and sorts them from then on."""
        may_be_in_order = self.findings.in_order is not False and (self.repeatable or not self.options.sort)
        if self._held is None and may_be_in_order and (yield from self._chunks_while_in_order()):
            return
        whole = self._held or self._hold(self._sorted())
        step = max(1, BLOCK_VALUES // self.channel_count)
        for start in range(0, len(whole.values), step):
            yield whole.cut(start, start + step)

    def _chunks_while_in_order(self) -> Generator[Chunk, None, bool]:
        """Returns False if the very first chunk is out of order, when no one need start again."""
        rows, last = 0, None
        for chunk in self._blocks():
            if chunk.times is not None:
                if (row := first_out_of_order(chunk.times, last)) is not None:
                    if row and not self.repeatable:  # A live reader is owed the rows before the fault.
                        yield chunk.cut(0, row)
                    self._note_disorder(rows + row, chunk.times[row])
                    if rows:
                        raise Reordered
                    return False
                last = chunk.times[-1]
            rows += len(chunk.values)
            yield chunk
        if not rows:
            raise ValueError(f"{printable(self.name)}: holds no samples.")
        self.findings.in_order = True
        return True

    def _note_disorder(self, row: int, time: Any) -> None:
        if not self.repeatable:
            with self._blame():
                cause = f"sample {row:,} goes back in time, to {time}. To wait for its end and sort it, pass "
                raise Fault(
                    cause, Option("sort", True), ", or ", Option("time", False), " to take the rows as they come."
                )
        self.findings.in_order = False

    def _blocks(self) -> Iterator[Chunk]:
        if not self.repeatable and self.findings.has_started:
            raise ValueError(
                f"{printable(self.name)}: is a stream, which can be read only once. Save it to a file first."
            )
        self.findings.has_started, reader = True, self.reader
        with self._blame():
            yield from reader.stamp.checked(reader.blocks(self._positions))

    def _sorted(self) -> Chunk:
        whole = Chunk.join(list(self._blocks()))
        if whole.times is None:
            return whole
        with self._blame():
            order = getattr(getattr(self.reader, "table", None), "order", time_order)(whole.times)
        self.findings.in_order = order is None
        return whole if order is None else Chunk(whole.values.take(order, axis=0), whole.times[order])

    def _hold(self, whole: Chunk) -> Chunk:
        whole.values.flags.writeable = False
        self._held, self.length = whole, len(whole.values)
        return whole

    def keep(self) -> None:
        """Hold a pipe's samples, which will not come again, so that they can be read many times."""
        if not self.repeatable and self._held is None:
            self._hold(Chunk.join(list(self.chunks())))

    def read(self, start: int, stop: int) -> Chunk:
        self.keep()
        if self._held is not None:
            return self._held.cut(start, stop)
        if not (self.seekable and self.length):
            try:  # Until its times have been seen to the end, a later row might belong earlier.
                return collect(self.chunks(), start, stop, read_on=self.has_times and self.findings.in_order is None)
            except Reordered:
                return collect(self.chunks(), start, stop)
        first, reader = min(start, self.length - 1), self.reader  # An empty span takes its type from a sample.
        with self._blame(), reader.stamp.reading():
            chunk = reader.read(first, max(first + 1, min(stop, self.length)), self._positions)
        return chunk.cut(start - first, max(0, stop - first))

    def progress(self) -> float | None:
        return None if self._held is not None else self.reader.progress()

    def __getstate__(self) -> dict[str, Any]:
        can_reopen = self.repeatable and self._is_stamped
        return self.reading() | {
            "version": 1,
            "path": self._path and str(self._path),
            "stamp": self._stamp.files,
            "given_rate": self._given_rate,
            "are_signals_named": self._are_signals_named,
            "table_columns": self._table_columns,
            "description": {name: getattr(self, name) for name in _DESCRIPTION},
            "samples": None if can_reopen or self._held is None else tuple(self._held),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state["description"])
        self._path, self._stamp = state["path"] and Path(state["path"]), Stamp(state["stamp"])
        self.format, self.options, self._given_rate = state["format"], Options(**state["options"]), state["given_rate"]
        self._positions, self.findings, self._held = tuple(state["positions"]), _Findings(has_started=True), None
        self._are_signals_named = state.get("are_signals_named", False)
        self._table_columns = state.get("table_columns")
        if state["samples"] is not None:
            self._hold(Chunk(np.asarray(state["samples"][0]), state["samples"][1]))


@lru_cache(maxsize=2)
def _reopen(path: Path | None, format: str, options: Options, stamp: Stamp) -> Reader:
    """A cluster's worker unpickles the same file for each block, and some formats are slow to open."""
    if path is None or not path.exists():
        raise Fault("is gone, so its samples cannot be read again.")
    return open_reader(path, format, options)

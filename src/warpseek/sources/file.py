"""A file's reader as a source: the chosen channels, in order of time."""

import copy
import math
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

from ..files.formats import FORMATS
from ..files.options import Options
from ..files.reader import AS_THEY_COME, BLOCK_VALUES, Fault, Reader, blame
from ..files.tally import Tally
from ..inputs.columns import Columns, as_columns, find_columns, fold
from ..inputs.names import printable
from ..inputs.sources import Chunk, Reordered, Source
from ..inputs.times import first_out_of_order, time_order

Result = TypeVar("Result")


class FileSource(Source):
    """What search needs of a file. Rows are passed on as they are read, and held only if they must be sorted."""

    def __init__(self, name: str, format: str, options: Options, reader: Reader, rate: float | None = None) -> None:
        self._options, self.has_other_units = options, reader.has_other_units
        self.name, self.format, self._reader, self._given_rate = name, format, reader, rate
        self.repeatable, self.has_times, self.timezone = reader.repeatable, reader.has_times, reader.timezone
        self.sequential = reader.piece > 1
        self._tally = Tally()
        self._started = [False]  # Shared with narrowed copies, as a pipe is.
        self._held: Chunk | None = None
        self._narrow(tuple(range(reader.width)))

    def _narrow(self, positions: tuple[int, ...]) -> None:
        reader, self._positions, self.channel_count = self._reader, positions, len(positions)
        self.channels = reader.names and tuple(reader.names[at] for at in positions)
        try:
            self.length, stated = reader.extent(positions)
        except Fault:  # Channels of different rates are an error only if they are read together.
            self.length, stated = None, None
        if stated and self._given_rate and not math.isclose(stated, self._given_rate):
            raise ValueError(
                f"{printable(self.name)}: states a rate of {stated:g} Hz, but rate (--rate) is {self._given_rate:g}."
            )
        self.rate = stated or self._given_rate
        self.seekable = reader.seekable and self.length is not None

    @property
    def paths(self) -> tuple[Path, ...]:
        """Every file that it reads."""
        return self._reader.paths

    def check_unchanged(self) -> None:
        self._reader.stamp.check()

    def reading(self) -> dict[str, Any]:
        """How the file is read. Options are named and defaults left out, so a new option changes no stored one."""
        defaults = Options()._asdict()
        options = {name: value for name, value in self._options._asdict().items() if value is not defaults[name]}
        return {"format": self.format, "options": options, "positions": self._positions}

    def fingerprint(self) -> str:
        """With the file's own size and date, the way that it is read settles the samples."""
        return str(self.reading())

    def select(self, columns: Columns) -> Self:
        """The same recording with only these channels, in this order, by name or by position."""
        columns, signals = as_columns(columns), [fold(name) for name in self.channels or ()]
        for name, role in self._reader.aside.items():
            if fold(name) not in signals and any(fold(name) == fold(each) for each in columns if isinstance(each, str)):
                raise ValueError(
                    f"{printable(self.name)}: {name!r} is its {role} column, which is not searched as a signal."
                )
        chosen = find_columns(columns, self.channels, self.channel_count, self.name)
        narrowed = copy.copy(self)
        narrowed._narrow(tuple(self._positions[at] for at in chosen))
        if self._held is not None:
            narrowed._hold(Chunk(self._held.values[:, chosen], self._held.times))
        return narrowed

    def chunks(self) -> Iterator[Chunk]:
        """Every sample in order. On finding rows out of time order it raises Reordered, and sorts them from then on."""
        if self._held is None and self._tally.in_order is not False and (yield from self._chunks_while_in_order()):
            return
        whole = self._held or self._hold(self._sorted())
        step = max(1, BLOCK_VALUES // self.channel_count)
        for start in range(0, len(whole.values), step):
            yield self.read(start, start + step)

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
            self._tally.note(self._positions, rows, chunk.values)
            rows += len(chunk.values)
            yield chunk
        if not rows:
            raise ValueError(f"{printable(self.name)}: holds no samples.")
        self._tally.rows, self._tally.in_order = rows, True
        return True

    def _note_disorder(self, row: int, time: Any) -> None:
        if not self.repeatable:
            raise ValueError(
                f"{printable(self.name)}: sample {row:,} goes back in time, to {time}. A stream cannot be sorted: "
                "pass a file, or time=False (--time none) to take the rows as they come."
            )
        self._tally.in_order = False
        self._tally.restart(None)

    def _blocks(self) -> Iterator[Chunk]:
        if not self.repeatable and self._started[0]:
            raise ValueError(
                f"{printable(self.name)}: is a stream, which can be read only once. Save it to a file first."
            )
        self._started[0] = True
        with blame(self.name, FORMATS[self.format].title):
            yield from self._reader.stamp.checked(self._reader.blocks(self._positions))

    def _sorted(self) -> Chunk:
        from ..files.table.stacking import refuse_interleaving

        values, times = Chunk.join(list(self._blocks()))
        assert times is not None
        order = time_order(times)
        times = times[order]
        with blame(self.name, "a table"):
            refuse_interleaving(order, times, AS_THEY_COME)
        return Chunk(values.take(order, axis=0), times)

    def _hold(self, whole: Chunk) -> Chunk:
        whole.values.flags.writeable = False
        self._held, self.length, self._tally.rows = whole, len(whole.values), len(whole.values)
        return whole

    def _pass(self, consume: Callable[[Iterator[Chunk]], Result]) -> Result:
        """Go through the samples in their final order. A stream is kept, since it will not come again."""
        if not self.repeatable and self._held is None:
            self._hold(Chunk.join(list(self.chunks())))
        try:
            return consume(self.chunks())
        except Reordered:
            return consume(self.chunks())

    def read(self, start: int, stop: int) -> Chunk:
        if start < 0 or stop < 0:
            raise ValueError(f"start and stop must not be negative, but got {start} and {stop}.")
        if self._held is not None:
            chunk = self._held.cut(start, stop)
        elif self.seekable and self.length:
            first = min(start, self.length - 1)  # An empty span takes its type from a sample.
            with blame(self.name, FORMATS[self.format].title), self._reader.stamp.reading():
                chunk = self._reader.read(first, max(first + 1, min(stop, self.length)), self._positions)
            chunk = chunk.cut(start - first, max(0, stop - first))
        else:
            return self._pass(lambda chunks: self._collect(chunks, start, stop))
        if len(chunk.values):
            self._tally.note(self._positions, start, chunk.values)
        return chunk

    def _collect(self, chunks: Iterator[Chunk], start: int, stop: int) -> Chunk:
        parts: list[Chunk] = []
        offset = 0
        for chunk in chunks:
            if not parts or (offset < stop and start < offset + len(chunk.values)):
                parts.append(chunk.cut(max(0, start - offset), max(0, stop - offset)))
            offset += len(chunk.values)
            if offset >= stop and self._order_is_known():
                break
        return Chunk.join(parts)

    def _order_is_known(self) -> bool:
        """Whether no later row can turn out to belong earlier."""
        return not self.has_times or self._tally.in_order is not None

    def progress(self) -> float | None:
        """The share of the file that the current pass has read, where the length cannot tell."""
        return self._reader.progress()

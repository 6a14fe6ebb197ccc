"""What a format's reader gives to a Recording, and how it reports a fault."""

import datetime
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from ..inputs.columns import Columns, as_columns, find_columns, fold
from ..inputs.errors import Option, OptionError
from ..inputs.fingerprints import InputChanged, Stamp
from ..inputs.names import counted, printable
from ..inputs.sources import Chunk

BLOCK_VALUES = 1 << 19
"""The number of values in a chunk, over all its channels."""
POINTER = " For a look at it: warpseek inspect "
FRAME = "a data frame"


class Fault(OptionError):
    """What is wrong with a file, worded to follow its name."""


class Unclear(Fault):
    """A fault in how a table is laid out, which a look at the file would explain."""


@contextmanager
def blame(name: str, kind: str) -> Iterator[None]:
    """Turn a Fault, or whatever a format's library raises on a damaged file, into one line that names the file."""
    try:
        yield
    except Fault as fault:
        is_file = isinstance(fault, Unclear) and kind != FRAME and name != "standard input"
        look = f"{POINTER}{shlex.quote(printable(name))}" * is_file
        raise OptionError(f"{printable(name)}: ", *fault.args, look) from None
    except (InputChanged, MemoryError, ModuleNotFoundError, PermissionError, FileNotFoundError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise ValueError(
            f"{printable(name)}: cannot be read as {kind}, so it may be truncated or damaged: {cause}"
        ) from error


class Reader:
    """One open file. A subclass defines `read` if its format can seek, and `blocks` if it cannot.

    Channels are asked for by their positions among the signals. A seekable reader holds no open handle.
    """

    paths: tuple[Path, ...] = ()
    stamp = Stamp()
    """Its files as they were when `open_reader` opened them."""
    names: tuple[str, ...] | None = None
    width: int
    length: int | None = None
    rate: float | None = None
    start_time: datetime.time | None = None
    """The time of day at which it starts, in a format that states one although its times count from 0."""
    seekable = False
    reads_concurrently = False
    """Whether `read` keeps no state, and does its work without the GIL."""
    piece = 1
    """How many samples are compressed together, so that reading any of them costs as much as reading all."""
    repeatable = True
    has_times = False
    day_first: bool | None = None
    timezone: Any = None
    has_local_times = False
    """Whether the file shows times in a zone other than the UTC that they are read as."""
    has_other_units = False
    """Whether its times are numbers that are known not to be seconds."""
    spare: tuple[str, ...] = ()
    """The names of other columns of numbers, which can be asked for by the positions after the signals'."""

    def names_of(self, channels: Sequence[int]) -> tuple[str, ...] | None:
        return self.names and tuple((self.names + self.spare)[at] for at in channels)

    def find(self, columns: Columns, among: Sequence[int], owner: str) -> list[int]:
        """The channels that `columns` picks from `among`, or by name from the spare ones."""
        names = self.names_of(among)
        spare = {fold(name): self.width + at for at, name in enumerate(self.spare)}
        spare = {name: at for name, at in spare.items() if name not in map(fold, names or ())}
        return [
            spare[fold(column)]
            if isinstance(column, str) and fold(column) in spare
            else among[find_columns(column, names, len(among), owner)[0]]
            for column in as_columns(columns)
        ]

    def table_columns(self, channels: Sequence[int]) -> list[int] | None:
        """Where these channels stand among all the columns, if it is a table."""
        return None

    def channels_in(self, table_columns: Sequence[int]) -> tuple[int, ...]:
        raise Fault("is no longer the table that it was.")

    def with_named_signals(self) -> Self:
        """A reader for signals that the user has named, which need not ask whether another column is one."""
        return self

    def extent(self, channels: Sequence[int]) -> tuple[int | None, float | None]:
        """The length and the rate of these channels. Raises Fault if they do not share them."""
        return self.length, self.rate

    def read(self, start: int, stop: int, channels: Sequence[int]) -> Chunk:
        """The samples of a span that is not empty and lies within the file."""
        raise NotImplementedError

    def blocks(self, channels: Sequence[int]) -> Iterator[Chunk]:
        length, step = self.extent(channels)[0] or 0, self.piece * max(1, BLOCK_VALUES // len(channels) // self.piece)
        for start in range(0, length, step):
            yield self.read(start, min(start + step, length), channels)

    def progress(self) -> float | None:
        return None


def listing(items: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(map(printable, items[:most]))
    return shown + (f" and {len(items) - most} more" if len(items) > most else "")


def choose_part(names: Sequence[str], wanted: str | None, noun: str) -> str:
    """The one sheet, dataset, variable or record to read."""
    if not names:
        raise Fault(f"holds no {noun} of plain numbers to read as a signal.")
    if wanted is None and len(names) == 1:
        return names[0]
    if wanted in names:
        return str(wanted)
    alike = [name for name in names if wanted is not None and name.casefold() == wanted.lstrip("/").casefold()]
    if len(alike) == 1:
        return alike[0]
    cause = f"holds {counted(len(names), noun)}" if wanted is None else f"has no {noun} {wanted!r} with a signal in it"
    raise Fault(f"{cause}. Choose with ", Option("part"), f" from: {listing(names)}.")


def shared_rate(rates: Sequence[float], names: Sequence[str], channels: Sequence[int]) -> float:
    """The rate of channels that are to be read together. Resampling them would change their values."""
    groups: dict[float, list[str]] = {}
    for channel in channels:
        groups.setdefault(rates[channel], []).append(names[channel])
    if len(groups) > 1:
        found = "; ".join(f"{listing(group, 6)} at {rate:g} Hz" for rate, group in groups.items())
        raise Fault(f"has channels of different rates: {found}. Choose those of one rate with ", Option("columns"), ".")
    return rates[channels[0]]

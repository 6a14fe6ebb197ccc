"""Tables that are held in memory: the groups of a long table, and data frames that are read with options."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any, Self

from ..files.reader import Fault, blame
from ..files.table.description import Table
from ..files.table.reader import TableReader
from ..inputs.columns import Columns, find_columns
from ..inputs.sources import Chunk
from .arrays import InMemorySource
from .summary import SORTED

_DESCRIPTION = ("name", "channels", "rate", "timezone", "has_other_units", "has_local_times", "day_first", "remarks")


class HeldSource(InMemorySource):
    """Samples of a table, in order of time. It pickles with them."""

    has_local_times, start_time = False, None
    day_first: bool | None = None
    table: Table | None = None
    """How its table was read. That is not pickled."""

    def __init__(self, samples: Chunk, description: dict[str, Any], paths: tuple[Path, ...]) -> None:
        vars(self).update(description)
        samples.values.flags.writeable = False
        self._samples, self._paths, self.has_times = samples, paths, samples.times is not None
        self.length, self.channel_count = samples.values.shape

    @property
    def paths(self) -> tuple[Path, ...]:
        return self._paths

    def read(self, start: int, stop: int) -> Chunk:
        return self._samples.cut(start, stop)

    def select(self, columns: Columns) -> Self:
        places = find_columns(columns, self.channels, self.channel_count, self.name)
        description = self._description() | {"channels": self.channels and tuple(self.channels[at] for at in places)}
        samples = Chunk(self._samples.values.take(places, axis=1), self._samples.times)
        return type(self)(samples, description, self.paths)

    def _description(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _DESCRIPTION}

    def __getstate__(self) -> dict[str, Any]:
        paths = tuple(map(str, self.paths))
        return {"version": 1, "samples": tuple(self._samples), "description": self._description(), "paths": paths}

    def __setstate__(self, state: dict[str, Any]) -> None:
        HeldSource.__init__(self, Chunk(*state["samples"]), state["description"], tuple(map(Path, state["paths"])))


def hold_groups(
    reader: TableReader, name: str, kind: str, columns: Columns | None, rate: float | None
) -> dict[Hashable, HeldSource]:
    """Each group by its key, in order of the keys. A table that is not grouped gives one, under the key ()."""
    reader = reader if columns is None else reader.with_named_signals()
    places = reader.find(columns, range(reader.width), name) if columns is not None else range(reader.width)
    description = {each: getattr(reader, each) for each in _DESCRIPTION[3:-1]}
    description |= {"channels": reader.names_of(places), "rate": rate, "table": reader.table}
    with blame(name, kind), reader.stamp.reading():
        groups = reader.groups(places) if reader.table.groups else {(): Chunk.join(list(reader.blocks(places)))}
        if not groups:
            raise Fault("holds no samples.")
    sources, guesses = {}, tuple(reader.table.guesses(description["channels"]))
    keys = list(zip(*map(_typed, zip(*groups, strict=True)), strict=True)) or [()]
    for key, (values, times) in sorted(zip(keys, groups.values(), strict=True), key=lambda pair: _rank(pair[0])):
        own: dict[str, Any] = {"name": f"{name}[{label_of(key)}]" if key else name, "remarks": guesses}
        try:
            order = None if times is None else reader.table.order(times)
        except Fault as fault:
            with blame(name, kind):
                raise type(fault)(f"the group {label_of(key)} " * bool(key), *fault.args) from None
        if order is not None and times is not None:
            values, times, own["remarks"] = values.take(order, axis=0), times[order], (*guesses, SORTED)
        sources[key[0] if len(key) == 1 else key] = HeldSource(Chunk(values, times), description | own, reader.paths)
    return sources


def label_of(key: Hashable) -> str:
    return ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def _typed(labels: tuple[Any, ...]) -> tuple[Any, ...]:
    """Text as integers, where that loses nothing: 7, but not 007."""
    is_whole = all(isinstance(label, str) and re.fullmatch("0|-?[1-9][0-9]{0,17}", label) for label in labels)
    return tuple(map(int, labels)) if is_whole else labels


def _rank(key: tuple[Any, ...]) -> list[tuple[bool, Any]]:
    return [(label is None, label) for label in key]

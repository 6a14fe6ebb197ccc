"""One pass over a table's blocks: making the times, and checking every row against what the first ones suggested."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inputs.errors import Option
from ...inputs.integers import describe_rounded_integer
from ...inputs.sources import Chunk
from ..reader import Fault, Unclear
from . import dates, day_order, spellings
from .column import CLOCK, DATE, TEXT
from .dates import DAY_LENGTH, HOUR
from .description import Table
from .hints import hints_at_source
from .order import GroupBy, ask_for_groups, stacks_series, tells_series
from .roles import CONSTANT_LABEL

Block = Mapping[int, NDArray[Any]]
"""Columns by their positions: numbers, times or the letters that spell them, and text as codes."""


class Untimed(dates.BadTime):
    """A row has a value but no time."""


class Scan:
    def __init__(self, table: Table, signals: Sequence[int], day_first: bool | None, are_named: bool) -> None:
        self.table, self.signals, self.day_first, options = table, signals, day_first, table.options
        is_clock = [table.columns[at].kind for at in table.time] == [CLOCK]
        example = table.columns[table.time[0]].example if is_clock else ""
        self.clock = Clock(example, options.time_format) if example and not table.groups else None
        spare = [] if are_named or table.groups or list(signals) != table.signals else table.spare
        self.guessed = [at for at in spare if table.roles[at].direction and at not in table.time]
        self._latest = {at: np.empty(0) for at in self.guessed}
        self.keys = [] if options.time is False or options.sort else table.keys
        self.counters = [table.counter] if self.keys and table.counter is not None else []
        if not (table.time or table.has_index_times or self.counters):
            self.keys = [at for at in self.keys if table.columns[at].kind == TEXT or hints_at_source(table.columns[at])]
        self.needs = sorted({*signals, *table.time, *self.guessed, *self.keys, *self.counters, *table.groups})
        self.kept: Any = slice(None)
        """The rows of the latest block that were not dropped."""

    def chunk(self, block: Block, keep_rows: bool = False) -> Chunk:
        """A row with neither a value nor a time is dropped, or with `keep_rows` refused. Raises BadTime."""
        if fault := next(filter(None, (describe_rounded_integer(block[at]) for at in self.signals)), None):
            raise Fault(fault)
        values = self.table.options.blanked(_as_matrix([block[at] for at in self.signals]))
        times, self.kept = self.times(block), slice(None)
        self.check(block, times, values[:, -1])
        if times is None:
            return Chunk(values)
        # NaT is the least of the integers, which are quicker to scan.
        if not np.isfinite(times.view(np.int64).min().view(times.dtype) if times.dtype.kind in "mM" else times).all():
            self.kept = np.isfinite(times)
            if (orphans := ~self.kept & (keep_rows | ~np.isnan(values).all(axis=1))).any():
                raise Untimed(int(orphans.argmax()))
            values, times = values[self.kept], times[self.kept]
        return Chunk(values, self.clock.unwind(times) if self.clock and len(times) else times)

    def times(self, block: Block) -> NDArray[Any] | None:
        parts: list[NDArray[Any]] = []
        for at in self.table.time:
            part, is_date, format = block[at], self.table.columns[at].kind == DATE, self.table.format_of(at)
            if part.ndim == 2:
                if is_date and self.day_first is None and not format:
                    self.day_first = day_order.settle_day_order([part])
                part = dates.parse_times(part, dated=is_date, day_first=self.day_first, format=format)
            parts.append(part)
        return (
            dates.join_parts(parts, self.table.clock_digits, self.table.counts_days, self.table.counts_quarters)
            if parts
            else None
        )

    def check(self, block: Block, times: NDArray[Any] | None, values: NDArray[Any]) -> None:
        """`values` are those of one signal."""
        table = self.table
        if self.keys and table.groups:  # One group stands for all.
            rows = np.flatnonzero(np.all([block[at] == block[at][-1] for at in table.groups], axis=0))
            block, values = {at: column[rows] for at, column in block.items()}, values[rows]
            times = None if times is None else times[rows]
        for at in self.keys:
            name, labels, keys = table.labels[at], block[at], [table.labels[each] for each in [*table.groups, at]]
            for restarts in (np.diff(block[counter].astype(float)) < 0 for counter in self.counters):
                if restarts.any() and np.array_equal(restarts, labels[1:] != labels[:-1]):
                    raise ask_for_groups(f"counts its rows afresh wherever {name!r} changes", keys)
            if tells_series(table.columns[at], labels, times, values):
                raise ask_for_groups(f"has rows that take turns, told apart by {name!r}", keys)
            if times is None and not self.counters and stacks_series(table.columns[at], labels):
                raise ask_for_groups(f"has no times, and rows of more than one {name!r}", keys)
        for at, latest in self._latest.items():
            # A counter may skip, wrap or start again, but it never steps back twice in a row.
            numbers = np.concatenate([latest, block[at]])
            moves = np.flatnonzero(np.diff(numbers))
            is_back = np.diff(numbers)[moves] * table.roles[at].direction < 0
            if table.roles[at] == CONSTANT_LABEL and is_back.any():
                raise Unclear(
                    f"{table.labels[at]!r} was set aside as a constant label, but later it changes. ",
                    *("If it tells series apart, use ", GroupBy("group_by", table.labels[at])),
                    *(". If not, name the signals with ", Option("columns"), "."),
                )
            if (is_back[1:] & is_back[:-1]).any():
                why = table.roles[at].why.partition(",")[0]
                raise Unclear(
                    f"{table.labels[at]!r} was set aside as {why} at first, but later it turns. ",
                    *("Name the signals with ", Option("columns"), ", or pass ", Option("time", False), " for all."),
                )
            self._latest[at] = numbers[[*moves[-1:], -1]]


def _as_matrix(columns: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Shape (rows, columns). Many columns are far quicker to stack as rows, and then to turn."""
    if len(columns) > 8:
        return np.ascontiguousarray(np.array(columns).T)
    return columns[0][:, None] if len(columns) == 1 else np.stack(columns, axis=1)


class Clock:
    """Makes times of day count on past midnight, or minutes and seconds past the hour, from chunk to chunk."""

    def __init__(self, example: str, format: str | None) -> None:
        match = spellings.spelling(example, format)
        self.period = DAY_LENGTH if match and "hour" in match.re.groupindex else HOUR
        self.last: int | None = None
        self.periods = self.direction = 0

    def unwind(self, times: NDArray[np.timedelta64]) -> NDArray[np.timedelta64]:
        ticks = times.view(np.int64)
        steps = np.diff(ticks, prepend=ticks[0] if self.last is None else self.last)
        short = steps[np.abs(steps) <= self.period // 2]
        self.direction = self.direction or int(np.sign(np.sign(short).sum()))  # It is -1 if the newest come first.
        direction = self.direction or 1
        wraps = (steps * direction < -self.period // 2) & (np.maximum(ticks, ticks - steps) <= self.period)
        periods = self.periods + direction * np.cumsum(wraps)
        self.last, self.periods = int(ticks[-1]), int(periods[-1])
        return (ticks + periods * self.period).view(times.dtype)

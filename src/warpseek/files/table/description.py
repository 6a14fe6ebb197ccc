"""One description of a table, be it text, a sheet, Parquet or a data frame: each column's role, and the rows' order."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inputs.columns import find_columns, is_index_name, is_time_name
from ...inputs.errors import Option
from ...inputs.times import first_out_of_order, time_order
from ..options import Options
from ..reader import Unclear, listing
from . import spellings
from .column import CLOCK, DATE, EMPTY, NUMBER, TEXT, Column
from .date_parts import counts_quarters, find_calendar
from .hints import hints_at_source
from .lost_times import refuse_lost_time, unread
from .order import ask_for_groups, find_overlap, refuse_false_years
from .packed_times import clock_digits, guess_format
from .rates import belies_dates, keeps_time_with, ticks_at_other_rate
from .roles import (
    CONSTANT_LABEL,
    DATE_PART,
    GROUP,
    INDEX,
    ROLE_OF_KIND,
    SIGNAL,
    TIME,
    Candidate,
    Role,
    may_be_label,
    time_or_signal,
)
from .steps import direction_of, ticks_steadily
from .time_columns import choose_time, find_spelled

_MOST_KEYS = 6


class Table:
    """Its attributes hold positions among all the columns."""

    def __init__(self, columns: Sequence[Column], options: Options, *, has_index_times: bool = False) -> None:
        self.columns, self.options, self.has_index_times = list(columns), options, has_index_times
        self.labels = [column.name or f"column {at}" for at, column in enumerate(columns)]
        self.groups = [self._find(name, "group by") for name in options.group_by]
        self._narrow_head()
        chosen = None if options.time is None or options.time is False else self._find(options.time, "take as the time")
        if options.time is not False:
            chosen = self._apply_format(chosen)
        self.roles = {at: ROLE_OF_KIND[column.kind] for at, column in enumerate(self.columns) if column.kind != NUMBER}
        self.roles |= dict.fromkeys(self.groups, Role(GROUP, "it was named"))
        self.time: list[int] = []
        """No column; one; a date and then a time of day or an hour; or a year, a month and so on."""
        self.clock_digits = 0
        """Of a time of day that is written as one number, as 830 is."""
        self.counts_days = False
        """Whether the year is followed by the day of the year, in place of a month and a day."""
        self.counts_quarters = False
        """Whether it is followed by the quarter alone."""
        if options.time is not False:
            self._find_time(chosen, has_index_times)
        for at in self._free():
            is_index = self.columns[at].is_index or (self.columns[at].name == "" and at == 0 and options.time is False)
            self.roles[at] = Role(INDEX, "the file says so") if is_index else Role(SIGNAL, "it holds numbers")
        self.signals = [at for at in sorted(self.roles) if self.roles[at].name == SIGNAL]
        self.spare = [at for at in sorted(self.roles) if self._is_spare(at)]
        """The other columns of numbers, which are signals only on request."""
        if not self.signals:
            found = listing([f"{self.labels[at]} ({role.name})" for at, role in sorted(self.roles.items())])
            remedy = (" To search its numbers, pass ", Option("time", False), ".") if self.spare else ()
            raise Unclear(f"holds no signal, only: {found}.", *remedy)
        self.keys = self._find_keys()
        """The columns that may tell several series apart, the likeliest first."""
        counters = [at for at, column in enumerate(self.columns[:_MOST_KEYS]) if not self.time and _counts(column)]
        self.counter = counters[0] if counters and self.keys else None
        """In a table with no times, a column that numbers the rows, and so starts again with each series."""

    def _is_spare(self, at: int) -> bool:
        return self.columns[at].kind == NUMBER and self.roles[at].name in (TIME, INDEX)

    def _free(self) -> list[int]:
        return [at for at in range(len(self.columns)) if at not in self.roles]

    def _find(self, column: str | int, purpose: str) -> int:
        try:
            return find_columns(column, self.labels, len(self.labels), "")[0]
        except ValueError:
            cause = f"has no one column {column!r} to {purpose}. Its columns are: {listing(self.labels)}."
            raise Unclear(cause) from None

    def _narrow_head(self) -> None:
        """Judge numbers without the user's gaps, and by the rows of one group if the head has enough of them."""
        keys = list(zip(*(self.columns[at].cells for at in self.groups), strict=True))
        usual, count = Counter(keys).most_common(1)[0] if keys else (None, 0)
        rows = np.array([key == usual for key in keys]) if count > 3 else slice(None)
        for at, column in enumerate(self.columns):
            if column.kind == NUMBER and (keys or self.options.gaps):
                self.columns[at] = column._replace(cells=self.options.blanked(np.asarray(column.cells)[rows]))

    def _apply_format(self, chosen: int | None) -> int | None:
        """Mark as times the column that a given or guessed format spells. A given format also chooses the time."""
        if given := self.options.time_format:
            at = chosen = find_spelled(self.columns, given, chosen)
        elif guess := guess_format(self.columns, chosen, self.groups):
            at, self.options = guess[0], self.options._replace(time_format=guess[1])
        else:
            return chosen
        match = spellings.spelling(self.columns[at].example, self.options.time_format)
        self.columns[at] = self.columns[at]._replace(kind=DATE if match and spellings.has_date(match) else CLOCK)
        return chosen

    def _find_time(self, chosen: int | None, is_timed: bool) -> None:
        columns, roles = self.columns, self.roles
        if chosen is not None and columns[chosen].kind in (TEXT, EMPTY):
            raise unread(columns, chosen)
        if chosen is not None:
            roles[chosen] = Role(TIME, "it was named")
        is_timed |= any(role.name == TIME for role in roles.values())
        if not is_timed and (calendar := find_calendar(columns, self._free())):
            parts, self.counts_days = calendar
            self.time, is_timed = parts, True
            self.clock_digits = clock_digits(columns[parts[-1]]) if len(parts) > 2 else 0
            self.counts_quarters = len(parts) == 2 and counts_quarters(columns[parts[0]], columns[parts[1]])
            roles |= dict.fromkeys(parts, Role(TIME, "it is a part of a date"))
        self._judge_numbers(is_timed)
        timed = sorted(at for at, role in roles.items() if role.name == TIME)
        if timed and not self.time:
            self.time, self.clock_digits = choose_time(columns, timed, chosen, self.options)
            numeric = [at for at in self.time[1:] if columns[at].kind == NUMBER]
            roles |= dict.fromkeys(numeric, Role(TIME, "it is the time of day of the date"))
        for at in set(timed) - set(self.time):
            if chosen is None and ticks_at_other_rate(columns[at], columns[self.time[0]], self.options.time_format):
                raise Unclear(
                    f"has several columns {columns[at].name!r} that step at different rates. Pick one by position, ",
                    *("as with ", Option("time", self.time[0]), ", and name its signals in ", Option("columns"), "."),
                )
            roles[at] = roles[at]._replace(why=f"{roles[at].why}, but the times come from elsewhere")
        for at in self._free()[:-1] if self.time else ():
            if at > timed[0] or not may_be_label(columns[at]):
                break  # To the right of a signal, it is a signal that is idle.
            roles[at] = CONSTANT_LABEL
        for at in range(len(columns)):
            is_text = roles.get(at) == ROLE_OF_KIND[TEXT]
            refuse_lost_time(columns, at, self.time, is_text=is_text, is_timed=is_timed or bool(self.time))

    def _judge_numbers(self, is_timed: bool) -> None:
        free = [at for at in self._free() if not self.columns[at].is_index or is_time_name(self.labels[at])]
        leading, times = True, {self.columns[at].heading for at, role in self.roles.items() if role.name == TIME}
        clock = self.columns[self.time[0]].numbers if self.time else None  # The years, or the first time in numbers.
        spelled = [(self.columns[at], self.format_of(at)) for at, role in self.roles.items() if role.name == TIME]
        spelled = [(column, format) for column, format in spelled if column.kind != NUMBER][:2]
        for at in free:
            column = self.columns[at]
            if at == free[-1] and not is_time_name(column.name or "") and all(each in self.roles for each in free[:-1]):
                break  # A table has a signal, however it runs.
            if clock is not None and np.array_equal(np.floor(column.numbers) if self.time else column.numbers, clock):
                role: Role | None = Role(TIME, "it is the time again")
            elif at > free[0] and self._repeats_counter(column, free[0]):
                role = self.roles[free[0]]
            elif column.name and column.heading in times and ticks_steadily(column.numbers):
                role = Role(TIME, "it has the name of a time")
            elif self.groups and column.name in ("t", "ts") and not is_timed:  # The head may hold one moment alone.
                role = Role(TIME, "its name suggests so", 1)
            else:
                role = Candidate(
                    column, at, first=at == free[0], leading=leading, timed=is_timed, others=self.columns[at + 1 :]
                ).role()
            if role == DATE_PART and any(belies_dates(column, *time) for time in spelled):
                role = None
            if role is None and any(keeps_time_with(column, *time) for time in spelled):
                role = Role(TIME, "it steps as the time does", direction_of(column.numbers))
            if role:
                clock = column.numbers if role.name == TIME and not is_timed else clock
                self.roles[at], is_timed = role, is_timed or role.name == TIME
                times |= {column.heading} if role.name == TIME else set()
            # A label that numbers the series may stand before the time.
            leading &= role is not None or (column.is_whole and not np.diff(column.numbers).any() and at == free[0])

    def _repeats_counter(self, column: Column, first: int) -> bool:
        """A scope may number the rows anew beside each channel."""
        is_counter = first in self.roles and self.roles[first].name == INDEX and self.roles[first].direction != 0
        return is_counter and _counts(column) and np.array_equal(column.cells, self.columns[first].cells)

    def _find_keys(self) -> list[int]:
        found = []
        stamps = list(zip(*(self.columns[at].cells for at in self.time), strict=False))
        several = self.signals[:64] if len(self.signals) > 1 else []
        has_ties = len(set(stamps)) < len(stamps)
        for at, column in enumerate(self.columns):
            role, is_named = self.roles[at].name, hints_at_source(column)
            is_id = role == INDEX and (has_ties or is_named or not np.diff(column.numbers).any())
            if len(column.cells) and (role == TEXT or is_id or (at in several and (is_named or column.is_whole))):
                distinct = len(set(column.cells))
                recurs = distinct <= len(column.cells) / 2
                if recurs or role == TEXT or (has_ties and not (is_id and distinct == len(column.cells))):
                    is_apart = has_ties and recurs and len(set(zip(stamps, column.cells, strict=False))) == len(stamps)
                    found.append((not is_apart, not (is_named and recurs), role != TEXT, not recurs, distinct == 1, at))
        return [at for *_, at in sorted(found)[:_MOST_KEYS]]

    def format_of(self, at: int) -> str | None:
        """`time_format`, if it is this column's. It may spell only the date, or only the time of day beside it."""
        format = self.options.time_format
        return format if format and spellings.spelling(self.columns[at].example, format) else None

    def guesses(self, channels: Sequence[str] | None) -> list[str]:
        """Remarks on a few columns of numbers that are not among these channels, although their names do not say so."""
        remarks, recalled = [], set(channels or ()) - {self.labels[at] for at in self.signals}
        for at in (at for at in self.spare if at in self.time or self.labels[at] not in recalled):
            name, role = self.columns[at].name, self.roles[at].name
            if name is None or not (is_time_name(name) or is_index_name(name) or (self.time[1:] and at in self.time)):
                fate = f"taken as {role}" if at in self.time or role == INDEX else "set aside"
                remarks.append(f"{self.labels[at] if name is None else repr(name)} {fate}")
        return remarks[:3]

    def order(self, times: NDArray[Any]) -> NDArray[np.intp] | None:
        """The positions that put rows with these times in order, or None if they are. Equal times keep their order."""
        if (row := first_out_of_order(times)) is None:
            return None
        if not self.options.sort:
            is_guess = bool(self.time and self.roles[self.time[0]].direction)
            # Times that fall back to their start may be those of a second series.
            if is_guess and not (self.keys and times[row] <= times[0]):
                name = self.columns[self.time[0]].name or self.time[0]
                raise time_or_signal(name, f"rises as a time would, but falls at sample {row:,}")
            refuse_false_years(times)
            if (overlap := row if is_guess else find_overlap(times)) is not None:
                time = np.datetime_as_string(times[overlap], "auto") if times.dtype.kind == "M" else times[overlap]
                cause = f"goes back in time at sample {overlap:,}, to {time}, and sorting would shuffle two"
                keys = [self.labels[at] for at in self.groups + self.keys[:1]]
                raise ask_for_groups(f"{cause} stretches together", keys if self.keys else [])
        return time_order(times)


def _counts(column: Column) -> bool:
    return len(column.numbers) > 8 and column.is_whole and (np.diff(column.numbers) == 1).mean() > 0.7

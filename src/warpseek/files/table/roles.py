"""What each of a table's columns is for, judged by their first values.

A role that rests on how the values run records their direction, so that later rows can be checked against it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...inputs.columns import is_index_name, is_time_name
from ...inputs.errors import Option
from ..reader import Unclear
from .column import CLOCK, CONVINCING_ROWS, DATE, EMPTY, FEW_ROWS, TEXT, Column
from .hints import has_unit_of_time, hints_at_counter, hints_at_time, hints_faintly_at_time
from .steps import counts_evenly, direction_of, drifts, is_even, is_short_curve, is_steady, may_tick

# What a column is for, if it is not just text or empty.
SIGNAL, TIME, INDEX, GROUP, LABEL = "signal", "time", "index", "group", "label"
EPOCH = 1e9
"""Seconds since 1970 have been more than this since 2001."""
_HIGHEST_OF_PART = {"year": 2300, "month": 12, "day": 366, "hour": 24, "minute": 60, "weekday": 7}


class Role(NamedTuple):
    name: str
    why: str
    direction: int = 0
    """1 or -1 if the role rests on values that rise or fall, and so may prove wrong."""


ROLE_OF_KIND = {
    DATE: Role(TIME, "it holds dates"),
    CLOCK: Role(TIME, "it holds times of day or durations"),
    TEXT: Role(TEXT, "it holds no numbers or times"),
    EMPTY: Role(EMPTY, "it holds nothing"),
}
DATE_PART = Role(INDEX, "it is a part of a date")
CONSTANT_LABEL = Role(INDEX, "it is a constant label before the time", 1)


def may_be_label(column: Column) -> bool:
    """Whether it holds one whole number throughout. An idle signal does too, but may have a unit."""
    numbers = column.numbers
    return column.is_whole and len(numbers) > 3 and not np.ptp(numbers) and not column.has_unit


def time_or_signal(column: str | int, cause: str) -> Unclear:
    choices = Option("time", column), " if it is the time, or ", Option("time", False), " if it is a signal."
    return Unclear(f"column {column!r} {cause}. Pass ", *choices)


class Candidate:
    """A column of numbers, in its place in the table, that may be something other than a signal.

    It is `first` among the numbers, or at least `leading`, with no signal to its left. A `timed` table has its time
    already. The `others` stand to its right.
    """

    def __init__(
        self, column: Column, at: int, *, first: bool, leading: bool, timed: bool, others: Sequence[Column]
    ) -> None:
        self.column, self.at, self.others = column, at, others
        self.first, self.leading, self.timed = first, leading, timed
        self.numbers = numbers = column.numbers
        self.steps, self.direction = np.diff(numbers), direction_of(numbers)
        self.is_epoch = len(numbers) > 0 and any(
            unit <= numbers.min() <= numbers.max() < 2.5 * unit for unit in EPOCH * np.array([1, 1e3, 1e6, 1e9])
        )
        """Whether they are as large as seconds since 1970, or as those in a finer unit."""
        self.is_convincing = len(self.steps) >= (3 if column.name is None and first and not timed else FEW_ROWS)
        """Whether there are enough of them for their steps to count as evidence."""
        self.is_hinted = hints_at_time(column) or (not timed and self._bears_out_weak_hint())

    def _bears_out_weak_hint(self) -> bool:
        if self.first and self.direction > 0 and len(self.steps) > 2 and has_unit_of_time(self.column):
            return True
        is_faint = self.leading and self.is_convincing and hints_faintly_at_time(self.column)
        return is_faint and bool(may_tick(self.steps) or self.numbers.min() > EPOCH)

    def role(self) -> Role | None:
        """None for a signal. Raises Unclear if it may as well be a time as a signal."""
        if is_time_name(self.column.name or "") and (self.direction or not self.timed or not self.steps.any()):
            return Role(TIME, "its name says so")
        role = self._as_date_part() or self._as_row_numbers() or self._as_epoch()
        if role or not self.direction:
            return role
        return self._as_counter() or self._as_clock()

    def _as_date_part(self) -> Role | None:
        column, numbers, steps = self.column, self.numbers, self.steps
        if column.words == "year" and not self.timed and counts_evenly(numbers):
            return Role(TIME, "it holds years")
        may_be_years = column.name and self.first and not self.timed and len(steps) >= FEW_ROWS and column.is_whole
        if may_be_years and (steps == self.direction).all() and 1800 < numbers.min() < numbers.max() < 2101:
            return Role(TIME, "it counts as years do", max(self.direction, 0))
        # Milliseconds advance by a fixed step modulo 1,000. A latency of that name does not.
        may_be_milliseconds = self.timed and self.leading and column.words in ("ms", "millisecond")
        if may_be_milliseconds and 0 in numbers and len(set(steps % 1000)) == 1:
            return Role(TIME, "it counts milliseconds", 1)
        if column.is_whole and (highest := _HIGHEST_OF_PART.get(column.words)):
            # Past its range it must count on, if only between fresh starts.
            moves = np.sign(steps[steps != 0])
            if (numbers <= highest).all() or abs(moves.sum()) >= 0.3 * len(moves):
                return DATE_PART
        return None

    def _as_row_numbers(self) -> Role | None:
        name, is_whole, steps = self.column.name, self.column.is_whole, self.steps
        if name is None or not is_index_name(name) or (self.is_epoch and not name and self.direction):
            return None
        if self.leading:  # Rows may have been shuffled, but a heat index after the date has its values many times.
            is_before_date = self.at == 0 or any(other.kind == DATE for other in self.others)
            may_be_shuffled = not name or is_before_date or len(set(self.numbers)) in (1, len(self.numbers))
            may_number_rows = self.direction or (is_whole and may_be_shuffled and (self.first or name))
        else:
            may_number_rows = is_whole and self.direction
        if may_number_rows or (is_whole and name and 2 * np.sum(steps == 1) >= len(steps)):
            return Role(INDEX, "its name says so" if name else "it has no name")
        return None

    def _as_epoch(self) -> Role | None:
        direction = self.direction
        if not self.is_epoch:
            return None
        if self.is_hinted or (not self.column.name and self.leading and direction and len(self.steps) >= 3):
            return Role(TIME, "its numbers are the size of times since 1970")
        if not (direction and self.is_convincing):
            return None
        if not is_steady(self.steps * direction):
            if self.timed or not self.leading:
                return None
            # Counts of bytes or of people are as large, and come several to a table.
            if any(direction_of(other.numbers) for other in self.others):
                raise self._ask()
        return Role(TIME, "its numbers step as times since 1970 do", direction if self.timed else max(direction, 0))

    def _as_counter(self) -> Role | None:
        column, steps = self.column, self.steps
        if not column.is_whole:
            return None
        counts = not self.is_hinted and (steps == self.direction).mean() >= 0.9
        if hints_at_counter(column) and len(steps) > 1 and (counts or not np.ptp(steps)):
            return Role(INDEX, "it counts, and its name agrees")
        may_skip = self.first and not self.timed and self.is_convincing and column.words.endswith(" number")
        if may_skip and (steps > 0).all():
            return Role(INDEX, "it counts with skips, and its name agrees", self.direction)
        is_long_enough = self.is_convincing or (len(steps) > 4 and self.numbers[0] > 1e4)
        if counts and self.leading and is_long_enough and not self.is_epoch:
            return Role(INDEX, "it counts by one", self.direction)
        return None

    def _as_clock(self) -> Role | None:
        steps, direction = self.steps, self.direction
        # A second clock keeps ticking, as a running maximum of response times does not.
        keeps_ticking = self.leading or is_steady(steps * direction) or np.count_nonzero(steps) >= CONVINCING_ROWS
        if self.is_hinted and (keeps_ticking if self.timed else direction > 0):
            return Role(TIME, "it runs one way, and its name agrees", direction)
        # A temperature that is swept steps more evenly than the time beside it.
        if self.timed or any(is_time_name(other.name or "") and direction_of(other.numbers) for other in self.others):
            return None
        never_turns = self.leading and self.is_convincing and bool((steps * direction >= 0).all())
        if never_turns and direction > 0 and is_even(self.numbers):
            return Role(TIME, "it rises in even steps", direction)
        if self.is_hinted or (never_turns and (self._may_be_rough_clock() or self._may_time_events())):
            raise self._ask()
        return None

    def _may_be_rough_clock(self) -> bool:
        """With a name that is no hint, it must step as a clock does. With none, it need only keep moving."""
        steps = self.steps
        if self.column.name is None:
            return bool(np.count_nonzero(steps) >= max(CONVINCING_ROWS, len(steps) / 2)) or is_even(self.numbers)
        return len(steps) >= CONVINCING_ROWS and is_steady(steps) and not is_short_curve(steps)

    def _may_time_events(self) -> bool:
        """Whether it may hold the seconds from the start to each event, as no other column does.

        Those are fractions that start at 0 and rise irregularly. So may a distance, but then a unit often says so.
        """
        if not self.first or any(hints_at_time(other) and direction_of(other.numbers) for other in self.others):
            return False
        may_be_signal = self.column.is_whole or self.column.has_unit or drifts(self.steps)
        return bool(self.numbers[0] == 0 < np.median(self.steps)) and not may_be_signal

    def _ask(self) -> Unclear:
        return time_or_signal(self.column.name or self.at, "runs one way, as a time would")

"""What each of a table's columns is for, judged by their first values.

A name is a hint, which the values must bear out. A role that rests on how the values run records their direction, so
that later rows can be checked against it.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...inputs.arrays import Doubles
from ...inputs.columns import is_index_name, is_time_name
from ...inputs.errors import Option
from ..reader import Unclear

# What a column holds. A clock is a time of day or a duration, with no date.
NUMBER, DATE, CLOCK, TEXT, EMPTY = "number", "date", "clock", "text", "empty"
# What it is for, if it is not just text or empty.
SIGNAL, TIME, INDEX, GROUP, LABEL = "signal", "time", "index", "group", "label"
CONVINCING_ROWS = 16
"""So many values that step evenly are no longer likely to be a signal's."""

FEW_ROWS = 8
"""So many will do if the steps are exact, or a name agrees."""

_MANY_ROWS = 64
"""For fewer, a smooth signal often rises as steadily as a clock."""

_TIME_HINT = re.compile(
    r"((t|ts|elapsed|epoch) ?)?([mun]?s|m?secs?|(milli|micro|nano)?(s|seconds?)|mins?|minutes|hours|)( elapsed)?"
    r"|.*\b(times?|timestamps?|date|zeit|datum|temps|tiempo)\b.*"
)
_FAINT_TIME_HINT = re.compile(r".*time.*|.* (ts|[mun]s|secs?|seconds)|[bhm]?jd( .*)?")
_INDEX_HINT = re.compile(r"i|n|no|nr|(.* )?(index|idx|id|row|samples?|frame|step|tick|seq|counter)( no| nr| number)?")
_OTHER_UNIT = re.compile(r"[mµμun]s(ecs?)?|(milli|micro|nano)(s|seconds?)|mins?|minutes|h|hours|days|year|ticks")
_TIME_UNIT = re.compile(r"^[(\[]?([mµμun]?s|secs?|seconds|min|h)[)\]]?$")
_EPOCH = 1e9
_EPOCHS = (1e9, 1e12, 1e15, 1e18)


class Column(NamedTuple):
    name: str | None
    """None if the table has no header."""
    kind: str
    cells: Sequence[Any] | Doubles = ()
    """Its first cells. Those of a column of numbers are an array of floats."""
    is_index: bool = False
    """Whether the file says so."""
    example: str = ""
    """One of its cells. Of dates it is the longest, which has a time of day if any has."""
    unit: str = ""
    """What stands below its name in a row of units."""

    @property
    def numbers(self) -> Doubles:
        numbers = np.asarray(self.cells if self.kind == NUMBER else (), np.float64)
        return numbers[np.isfinite(numbers)]

    @property
    def is_whole(self) -> bool:
        return self.kind == NUMBER and bool((np.floor(numbers := self.numbers) == numbers).all())

    @property
    def has_unit(self) -> bool:
        return re.search(r"[(\[].*\w", f"{self.name} {self.unit}") is not None

    @property
    def heading(self) -> tuple[str, str]:
        """Its name and its unit, without the .1 that pandas adds to a name that it has met before."""
        return re.sub(r"\.\d+$", "", self.name or ""), self.unit

    @property
    def words(self) -> str:
        """Its name without units in brackets, punctuation and letter case."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"[(\[].*", "", self.name or ""))
        return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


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
CONSTANT_LABEL = Role(INDEX, "it is a constant label before the time", 1)


def may_be_label(column: Column) -> bool:
    """Whether it holds one whole number throughout. An idle signal does too, but may have a unit."""
    numbers = column.numbers
    return column.is_whole and len(numbers) > 3 and not np.ptp(numbers) and not column.has_unit


def counts_other_units(column: Column) -> bool:
    """Whether a time column holds numbers that are not seconds, by its name or by their size as seconds since 1970."""
    words = column._replace(name=re.sub(r"[(\[]", " ", column.name or "")).words.split()
    words += _TIME_UNIT.findall(column.unit)
    in_other_unit = any(map(_OTHER_UNIT.fullmatch, words)) or bool((column.numbers > 100 * _EPOCH).any())
    # A spreadsheet's serial dates count days, and 20240131 counts nothing.
    counts_days = bool({"date", "datetime", "datum"} & set(words)) and bool((column.numbers < _EPOCH / 10).any())
    if len(steps := np.diff(column.numbers)) and 25_000 < column.numbers[0] < 60_000:
        # Their steps are whole minutes, which as seconds would be no round number.
        minutes, thousandths = np.abs(np.median(steps)) * np.array([1440, 1000])
        if minutes > 0.9 and abs(minutes - (step := round(minutes))) < 0.01 < abs(thousandths - round(thousandths)):
            # Steps of 24 minutes are rarer than what they would be in seconds, which is 60 Hz.
            counts_days |= step in (1, 2, 5, 10, 15, 20, 30) or step % 60 == 0 or 1440 % step > 0
    return column.kind == NUMBER and (in_other_unit or counts_days)


def direction_of(numbers: Doubles) -> int:
    """1 if nine in ten of their moves are up, -1 if down, or else 0."""
    moves = np.sign(np.diff(numbers))
    return int(np.sign(moves.sum())) if abs(moves.sum()) >= 0.8 * np.count_nonzero(moves) else 0


def role_of_numbers(
    column: Column, at: int, *, first: bool, leading: bool, timed: bool, others: Sequence[Column]
) -> Role | None:
    """The role of a column of numbers that is no signal.

    It is `first` among the numbers, or at least `leading`, with no signal to its left. A `timed` table has its time.
    The `others` stand to its right.
    """
    name, words, numbers = column.name, column.words, column.numbers
    steps, direction = np.diff(numbers), direction_of(numbers)
    if is_time_name(name or "") and (direction or not timed or not steps.any()):
        return Role(TIME, "its name says so")
    if words == "year" and not timed and len(steps) and (np.abs(steps) == 1).mean() > 0.7:
        return Role(TIME, "it holds years")
    may_be_years = name and first and not timed and len(steps) >= FEW_ROWS and column.is_whole
    if may_be_years and (steps == direction).all() and 1800 < numbers.min() < numbers.max() < 2101:
        return Role(TIME, "it counts as years do", max(direction, 0))
    # Milliseconds advance by a fixed step modulo 1,000. A latency of that name does not.
    if timed and leading and words in ("ms", "millisecond") and 0 in numbers and len(set(steps % 1000)) == 1:
        return Role(TIME, "it counts milliseconds", 1)
    if column.is_whole and words in ("year", "month", "day", "hour", "minute", "weekday"):
        return Role(INDEX, "it is a part of a date")
    if leading:
        may_number_rows = direction or (column.is_whole and (first or name))
    else:  # Among the signals it may be a heat index.
        may_number_rows = column.is_whole and (direction or (name and 2 * np.sum(steps == 1) >= len(steps)))
    is_epoch = len(numbers) > 0 and any(unit <= numbers.min() <= numbers.max() < 2.5 * unit for unit in _EPOCHS)
    if name is not None and is_index_name(name) and may_number_rows and not (is_epoch and not name and direction):
        return Role(INDEX, "its name says so" if name else "it has no name")
    is_convincing = len(steps) >= (3 if name is None and first and not timed else FEW_ROWS)
    is_faint = leading and is_convincing and not timed and _FAINT_TIME_HINT.fullmatch(words)
    is_named = hints_at_time(column) or bool(is_faint and (_may_tick(steps) or numbers.min() > _EPOCH))
    is_named |= bool(first and not timed and direction > 0 and len(steps) > 2 and _TIME_UNIT.match(column.unit))
    if is_epoch and (is_named or (not name and leading and direction and len(steps) >= 3)):
        return Role(TIME, "its numbers are the size of times since 1970")
    if not direction:
        return None
    if is_epoch and is_convincing and (_is_steady(steps * direction) or (leading and not timed)):
        # Counts of bytes or of people are as large, and come several to a table.
        if not _is_steady(steps * direction) and any(direction_of(other.numbers) for other in others):
            raise time_or_signal(name or at, "runs one way, as a time would")
        return Role(TIME, "its numbers step as times since 1970 do", direction if timed else max(direction, 0))
    counts = column.is_whole and not is_named and (steps == direction).mean() >= 0.9
    if column.is_whole and _INDEX_HINT.fullmatch(words) and len(steps) > 1 and (counts or not np.ptp(steps)):
        return Role(INDEX, "it counts, and its name agrees")
    if first and not timed and is_convincing and column.is_whole and words.endswith(" number") and (steps > 0).all():
        return Role(INDEX, "it counts with skips, and its name agrees", direction)
    if counts and leading and (is_convincing or (len(steps) > 4 and numbers[0] > 1e4)) and not is_epoch:
        return Role(INDEX, "it counts by one", direction)
    # A second clock keeps ticking, as a running maximum of response times does not.
    keeps_ticking = leading or _is_steady(steps * direction) or np.count_nonzero(steps) >= CONVINCING_ROWS
    if is_named and (keeps_ticking if timed else direction > 0):
        return Role(TIME, "it runs one way, and its name agrees", direction)
    # A temperature that is swept steps more evenly than the time beside it.
    timed |= any(is_time_name(other.name or "") and direction_of(other.numbers) for other in others)
    is_candidate = leading and is_convincing and bool((steps * direction >= 0).all()) and not timed
    if is_candidate and direction > 0 and _is_even(numbers):
        return Role(TIME, "it rises in even steps", direction)
    is_brisk = np.count_nonzero(steps) >= max(CONVINCING_ROWS, len(steps) / 2)
    is_doubtful = (
        (is_brisk or _is_even(numbers))
        if name is None
        else len(steps) >= CONVINCING_ROWS and _is_steady(steps) and not _is_short_curve(steps)
    )
    if not timed and (is_named or (is_candidate and (is_doubtful or (first and _may_time_events(column, others))))):
        raise time_or_signal(name or at, "runs one way, as a time would")
    return None


def ticks_steadily(column: Column) -> bool:
    direction = direction_of(column.numbers)
    return bool(direction) and _is_steady(np.diff(column.numbers) * direction)


def time_or_signal(column: str | int, cause: str) -> Unclear:
    choices = Option("time", column), " if it is the time, or ", Option("time", False), " if it is a signal."
    return Unclear(f"column {column!r} {cause}. Pass ", *choices)


def hints_at_time(column: Column) -> bool:
    """A capital T is as often a temperature, and a unit in brackets must be one of time."""
    unit = re.search(r"[(\[](.*)[)\]]", column.name or "")
    if not column.words or (column.name in ("T", "Ts", "S") and (column.numbers < _EPOCH).all()):
        return False
    return bool(_TIME_HINT.fullmatch(column.words) and (not unit or _TIME_HINT.fullmatch(unit[1].lower())))


def _is_even(numbers: Doubles) -> bool:
    """Whether they lie on a line. Many may be rounded by up to half a step, as no signal stays so near for long."""
    steps, line = np.diff(numbers), np.linspace(numbers[0], numbers[-1], len(numbers))
    stray, highest = np.ptp(numbers - line), np.abs(steps).max()
    moves = np.flatnonzero(steps)
    if 5 < len(moves) < len(steps) and np.ptp(np.diff(moves)) <= 1 and np.allclose(steps[moves], steps[moves[0]]):
        return len(steps) <= (len(moves) + 2) * np.diff(moves).max()  # Too few digits were saved: a regular staircase.
    if CONVINCING_ROWS < len(moves) < len(steps):  # Its stairs are lower where the same digits reach further.
        return bool(stray <= 1.5 * highest <= np.ptp(numbers) / 12)
    return bool(stray <= abs(line[1] - line[0]) * (0.5 if len(numbers) > _MANY_ROWS else 2e-3))


def _may_tick(steps: Doubles) -> bool:
    """Whether they always rise, and more steadily or for longer than a signal does in a query."""
    return bool((steps > 0).all()) and (len(steps) >= _MANY_ROWS or (_is_steady(steps) and not _is_short_curve(steps)))


def _may_time_events(column: Column, others: Sequence[Column]) -> bool:
    """Whether a rising column may hold the seconds from the start to each event, as no other column does.

    Those are fractions that start at 0 and rise irregularly. So may a distance, but then a unit often says so.
    """
    if any(hints_at_time(other) and direction_of(other.numbers) for other in others):
        return False
    steps = np.diff(numbers := column.numbers)
    return bool(numbers[0] == 0 < np.median(steps)) and not (column.is_whole or column.has_unit or _drifts(steps))


def _is_short_curve(steps: Doubles) -> bool:
    return len(steps) < _MANY_ROWS and _drifts(steps)


def _drifts(steps: Doubles) -> bool:
    """Whether they change slowly, as those of a smooth signal do. A clock's jitter changes from step to step."""
    strays = steps - steps.mean()
    return bool(np.ptp(steps) > 1e-6 * steps.max() and strays[1:] @ strays[:-1] > strays @ strays / 2)


def _is_steady(steps: Doubles) -> bool:
    """Whether they rise by a clock's steps, with jitter."""
    usual = np.median(steps)
    return bool((np.abs(steps - usual) < usual / 5).mean() >= 0.9)

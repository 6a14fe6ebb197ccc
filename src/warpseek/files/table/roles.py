"""Which of a table's columns are signals and which holds the time."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...inputs.columns import find_columns, is_index_name, is_time_name
from ..reader import AS_THEY_COME, Fault, listing
from .dates import is_day

# What a column holds. A clock is a time of day or a duration, with no date.
NUMBER, DATE, CLOCK, TEXT, EMPTY = "number", "date", "clock", "text", "empty"

# These may name a signal too (T for temperature, a response time), so their values must also run one way.
_MAYBE_TIME = re.compile(
    r"((t|ts|elapsed|epoch) ?)?(s|secs?|seconds?|ms|msec|millis|milliseconds|us|micros|ns|nanos|mins?|minutes|hours|)"
    r"( elapsed)?|.*\b(time|timestamps?|times|date|zeit|datum|temps|tiempo)\b.*"
)
_MAYBE_INDEX = re.compile(r"i|n|no|nr|(.* )?(index|idx|id|row|samples?|frame|step|tick|seq|counter)( no| nr| number)?")
_OTHER_UNIT = re.compile(r"[mµμun]s(ecs?)?|(milli|micro|nano)(s|seconds?)|mins?|minutes|h|hours|days|ticks")
_CALENDAR = ("year", "month", "day", "hour", "minute", "weekday")
_ROLE_OF_KIND = {DATE: "time", CLOCK: "time", TEXT: TEXT, EMPTY: EMPTY}
_EPOCH = 1e9
CONVINCING_ROWS = 16
"""So many rising values are no longer likely to be a signal's."""


class Column(NamedTuple):
    name: str | None
    """None if the table has no header."""
    kind: str
    numbers: NDArray[np.float64]
    """Its first values without the gaps, if it holds numbers."""
    is_index: bool = False
    """Whether the file says so."""
    example: str = ""
    """One of its cells. Of dates it is the longest, which has a time of day if any has."""
    cells: Sequence[Any] = ()
    """Its first cells, if they may say which series each row belongs to."""


class Roles(NamedTuple):
    signals: list[int]
    time: list[int]
    """No column, one, or a date and then a time of day or an hour."""
    aside: dict[int, str]
    """What each column that is no signal is."""


def words_of(name: str) -> str:
    """A name without its units in brackets, its punctuation and its letter case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"[(\[].*", "", name))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def label(columns: Sequence[Column], position: int) -> str:
    return columns[position].name or f"column {position}"


def assign_roles(columns: Sequence[Column], time: str | int | bool | None) -> Roles:
    """Sort the columns by their kinds, names and first values. `time` is the user's choice, or False for none."""
    aside = {at: _ROLE_OF_KIND[column.kind] for at, column in enumerate(columns) if column.kind != NUMBER}
    numeric = [at for at in range(len(columns)) if at not in aside]
    for at in numeric:
        column, alone = columns[at], len(numeric) == 1
        role = _role_by_name(column, alone, at == 0, trust_name=time is None) if column.name is not None else None
        if column.name is None and at == numeric[0] and not alone and time is None and "time" not in aside.values():
            role = _role_by_values(column.numbers, at)
        if role or column.is_index:
            aside[at] = role or "index"
    axis = _time_axis(columns, aside, time)
    aside |= dict.fromkeys(axis, "time")
    signals = [at for at in numeric if at not in aside]
    if not signals:
        found = listing([f"{label(columns, at)} ({role})" for at, role in sorted(aside.items())])
        remedy = " If the time is the signal, pass time=False (--time none)." if set(axis) & set(numeric) else ""
        raise Fault(f"holds no signal, only: {found}.{remedy}")
    if time is not False:
        _refuse_unread_times(columns, axis)
    return Roles(signals, axis, aside)


def counts_other_units(column: Column) -> bool:
    """Whether a time column holds numbers that are not seconds, by its name or by their size as seconds since 1970."""
    words = words_of(re.sub(r"[(\[]", " ", column.name or "")).split()
    in_other_unit = any(map(_OTHER_UNIT.fullmatch, words)) or bool((column.numbers > 100 * _EPOCH).any())
    # A spreadsheet's serial dates count days, and 20240131 counts nothing.
    counts_days = bool({"date", "datetime", "datum"} & set(words)) and bool((column.numbers < _EPOCH / 10).any())
    return column.kind == NUMBER and (in_other_unit or counts_days)


def _role_by_name(column: Column, alone: bool, first: bool, trust_name: bool) -> str | None:
    name, steps = column.name or "", np.diff(column.numbers)
    if trust_name and is_time_name(name):
        return "time"
    if alone:
        return None
    words, one_way = words_of(name), _runs_one_way(steps)
    unit = re.search(r"[(\[](.*)[)\]]", name)
    if one_way and words and _MAYBE_TIME.fullmatch(words) and (not unit or _MAYBE_TIME.fullmatch(unit[1].lower())):
        return "time"
    whole = bool((column.numbers % 1 == 0).all())
    if (whole and words in _CALENDAR) or (is_index_name(name) and (one_way or (whole and (first or bool(name))))):
        return "index"
    counts = whole and one_way and len(steps) > 1 and bool((np.abs(steps) == 1).all())
    numbers_rows = first and counts and len(steps) >= CONVINCING_ROWS and column.numbers[0] in (0, 1)
    return "index" if numbers_rows or (counts and _MAYBE_INDEX.fullmatch(words)) else None


def _runs_one_way(steps: NDArray[np.float64]) -> bool:
    return bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))


def _role_by_values(numbers: NDArray[np.float64], position: int) -> str | None:
    """The role of the first column of numbers in a table without a header."""
    steps = np.diff(numbers)
    if len(steps) < 3 or not _runs_one_way(steps):
        return None
    if (steps == 1).all() and numbers[0] < _EPOCH:
        return "index"
    if np.ptp(steps) <= 1e-3 * abs(steps[0]) or numbers.min() >= _EPOCH:
        return "time"
    if np.count_nonzero(steps) < max(CONVINCING_ROWS, len(steps) / 2):
        return None
    raise Fault(
        f"has no header, and column {position} runs one way, as a time would. Pass time={position} "
        f"(--time {position}) if it is the time, or time=False (--time none) if it is a signal."
    )


def _time_axis(columns: Sequence[Column], aside: Mapping[int, str], time: str | int | bool | None) -> list[int]:
    if time is False:
        return []
    timed = sorted(at for at, role in aside.items() if role == "time")
    if time is not None:
        chosen = _find_time(time, columns)
        if columns[chosen].kind in (TEXT, EMPTY):
            raise Fault(f"{label(columns, chosen)!r} cannot be the time, as it holds no dates or numbers.")
    elif timed:
        chosen = min(timed, key=lambda at: (not is_time_name(columns[at].name or ""), columns[at].kind != DATE))
    else:
        return []
    for pair in ([chosen, chosen + 1], [chosen, chosen - 1], [chosen - 1, chosen]):
        if set(pair) <= set(timed) and [columns[at].kind for at in pair] == [DATE, CLOCK]:
            return pair
    if columns[chosen].kind == DATE and is_day(columns[chosen].example):
        return [chosen, *[at for at, role in aside.items() if role == "index" and _is_hour(columns[at])][:1]]
    return [chosen]


def _is_hour(column: Column) -> bool:
    return words_of(column.name or "") == "hour" and bool((column.numbers <= 25).all())  # Not 0830, which is 8:30.


def _refuse_unread_times(columns: Sequence[Column], axis: Sequence[int]) -> None:
    """Set aside as text, a time or a part of one would leave the rows in a wrong order without a word."""
    for at, column in enumerate(columns):
        if column.kind != TEXT:
            continue
        is_half = column.example.upper() in ("AM", "PM") and words_of(column.name or "") in ("", "am pm", "ampm")
        if is_half and at - 1 in axis:
            cause = f"has {column.example} in a column apart from its time. Put the two in one cell"
        elif not axis and _is_meant_as_time(column):
            cause = (
                f"has times such as {column.example[:60]!r} in {label(columns, at)!r}, which cannot be read. "
                "Write them as in 2024-01-31 08:00"
            )
        else:
            continue
        raise Fault(f"{cause}{AS_THEY_COME}.")


def _is_meant_as_time(column: Column) -> bool:
    words = words_of(column.name or "")
    is_named = is_time_name(column.name or "") or words in ("datum", "zeit", *_CALENDAR)
    return re.search(r"\d\d" if is_named else r"\b\d{4}\b.*\b\d\d?:\d\d\b", column.example) is not None


def _find_time(time: str | int, columns: Sequence[Column]) -> int:
    names = [label(columns, at) for at in range(len(columns))]
    try:
        return find_columns(time, names, len(names), "")[0]
    except ValueError:
        raise Fault(f"has no one column {time!r} to take as the time. Its columns are: {listing(names)}.") from None

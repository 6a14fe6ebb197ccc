"""Refusing a table whose time cannot be read, where it would otherwise be set aside as text."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...inputs.columns import is_time_name
from ...inputs.errors import Option
from ..reader import Unclear
from .column import CLOCK, Column
from .packed_times import subdivides
from .steps import direction_of

_AS_THEY_COME = Option("time", False), " to take the rows as they come."


def refuse_lost_time(columns: Sequence[Column], at: int, time: list[int], *, is_text: bool, is_timed: bool) -> None:
    """Set aside, a time or a part of one would leave the rows in a wrong order without a word."""
    column, left = columns[at], columns[at - 1]
    if is_text:
        is_clock = time == [at - 1] and re.match(r"\d\d?[:.h]\d\d", column.example)
        if (is_clock and subdivides(left, column)) if is_timed else _is_meant_as_time(column):
            raise unread(columns, at)
    if column.example.upper() in ("AM", "PM") and at - 1 in time and left.kind == CLOCK:
        cause = f"has {column.example} in a column apart from its time. Put the two in one cell, or pass "
        raise Unclear(cause, *_AS_THEY_COME)
    if column.words == "year" and not is_timed and direction_of(column.numbers) < 0 and np.ptp(column.numbers) > 1:
        cause = f"has its latest {column.name!r} first, but no times to sort by. Add a column of dates, or pass "
        raise Unclear(cause, *_AS_THEY_COME)


def unread(columns: Sequence[Column], at: int) -> Unclear:
    name = columns[at].name or f"column {at}"
    cause = f"has times such as {columns[at].example[:60]!r} in {name!r}, which cannot be read. Spell them out with "
    return Unclear(cause, Option("time_format"), ", as for strptime, or pass ", *_AS_THEY_COME)


def _is_meant_as_time(column: Column) -> bool:
    """Going by its name or its clock; or because it holds days that fall, or years that do not rise."""
    is_named = is_time_name(column.name or "") or column.words in ("datum", "zeit", "month", "day", "hour")
    if re.search(r"\d\d" if is_named else r"\b\d{4}\b.*\b\d\d?:\d\d\b", column.example):
        return True
    if re.fullmatch(r"\d\d?[-/. ]+\w+\.?[-/. ]+\d\d?(:\d\d)*|[A-Z][a-z]{2} \d\d?( [\d:]+)?", column.example):
        numbers = [tuple(map(int, re.findall(r"\d{1,4}", str(cell)))) for cell in column.cells]
        if sum(above > below for above, below in pairwise(numbers)) > max(3, 0.7 * len(numbers)):
            return True
    found = [re.search(r"^(19|20)\d\d(?=\D.{,20}$)|(?<=[ ./-])(19|20)\d\d$", str(cell)) for cell in column.cells]
    years = [match[0] for match in found if match]
    return len(years) == len(found) and 2 * len(set(column.cells)) > len(years) > 1 and years[0] >= years[-1]

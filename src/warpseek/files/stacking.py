"""Noticing several series that are stacked in one column of values, and so would be searched as one."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .columns import CONVINCING_ROWS, NUMBER, TEXT, Column, label, words_of
from .reader import Fault

_SOURCE = r"(sensor|device|station|channel|variable|metric|tag) ?"
_NAMES_SOURCE = re.compile(rf"{_SOURCE}(name|type|id)?")
_NUMBERS_SOURCE = re.compile(rf"id|{_SOURCE}(id|no|nr|number)?")
# Rows of one date that differ in these are in time order all the same.
_PART_OF_TIME = re.compile(r".*\b(time|hours?|day|month|quarter|period|interval|shift|slot|session|am ?pm)\b.*")
_CLOCK = re.compile(r"\d:\d\d|^(am|pm|morning|day|night)$", re.IGNORECASE)
_REMEDY = "Give each series a column or a file of its own"


def refuse_stacked(columns: Sequence[Column], times: Sequence[Any], remedy: str = "") -> None:
    """Refuse a table in whose first rows, which have these times or none, several series take turns."""
    for at, column in enumerate(columns):
        if _takes_turns(column.cells) and _tells_series(column, times):
            name = label(columns, at)
            raise Fault(f"has several series stacked in one column, which {name!r} tells apart. {_REMEDY}{remedy}.")


def _takes_turns(cells: Sequence[Any]) -> bool:
    changes = sum(map(lambda one, other: one != other, cells, cells[1:]))
    return len(cells) >= CONVINCING_ROWS and 2 * changes >= len(cells) >= 2 * len(set(cells))


def _tells_series(column: Column, times: Sequence[Any]) -> bool:
    """Whether its name says so, or it alone tells apart the many rows that share a time."""
    words, times = words_of(column.name or ""), times[: len(column.cells)]
    if column.kind == TEXT and _NAMES_SOURCE.fullmatch(words):
        return True
    if column.kind == TEXT and (_PART_OF_TIME.fullmatch(words) or any(map(_CLOCK.search, column.cells[:2]))):
        return False
    is_shared = 0 < 3 * len(set(times)) <= 2 * len(times)
    return is_shared and len(set(zip(times, column.cells, strict=False))) == len(times)


def may_label_series(name: str | None, kind: str) -> bool:
    """Whether `refuse_stacked` needs this column's cells."""
    return kind == TEXT or (kind == NUMBER and _NUMBERS_SOURCE.fullmatch(words_of(name or "")) is not None)


def refuse_interleaving(order: NDArray[np.intp], times: NDArray[Any], remedy: str = "") -> None:
    """Refuse to sort series that lie one below another over the same `times`, which are already in this `order`."""
    reunited = np.count_nonzero((times[1:] == times[:-1]) & (np.diff(order) > 1))
    if reunited >= max(CONVINCING_ROWS // 2, len(times) / 3):
        raise Fault(f"goes through the same times more than once, as several stacked series would. {_REMEDY}{remedy}.")

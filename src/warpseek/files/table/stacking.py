"""Noticing several series that are stacked in one column of values, and so would be searched as one."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..reader import Fault
from .roles import CONVINCING_ROWS, NUMBER, TEXT, Column, label, words_of

# Cells alone cannot tell two rooms from "start" and "stop", or from the quarters of a year. The name must say so.
_QUANTITY = re.compile(r"(sensor|variable|metric) ?(name|type|id)?")
_SOURCE = re.compile(r"(sensor|device|station|channel|tag|series|site|room|symbol|ticker) ?(name|id|no|nr|number)?")
_CLOCK = re.compile(r"\d:\d\d")
_REMEDY = "Give each series a column or a file of its own"
_AS_ARRAY = ", or pass the signals as an array to take the rows as they come"


def refuse_stacked(columns: Sequence[Column], times: Sequence[Any], remedy: str = _AS_ARRAY) -> None:
    """Refuse a table in whose first rows, which have these times or none, several series take turns."""
    for at, column in enumerate(columns):
        if _takes_turns(column.cells) and _tells_series(column, times):
            name = label(columns, at)
            raise Fault(f"has several series stacked in one column, which {name!r} tells apart. {_REMEDY}{remedy}.")


def _takes_turns(cells: Sequence[Any]) -> bool:
    changes = sum(map(lambda one, other: one != other, cells, cells[1:]))
    return len(cells) >= CONVINCING_ROWS and 2 * changes >= len(cells) >= 2 * len(set(cells))


def _tells_series(column: Column, times: Sequence[Any]) -> bool:
    """Whether it names what is measured, or names a source and alone tells apart the many rows that share a time."""
    words, times = words_of(column.name or ""), times[: len(column.cells)]
    if column.kind == TEXT and _QUANTITY.fullmatch(words):
        return not _CLOCK.search(column.cells[0])  # Melting a table of days by times of day gives one series.
    is_shared = _SOURCE.fullmatch(words) is not None and 0 < 3 * len(set(times)) <= 2 * len(times)
    return is_shared and len(set(zip(times, column.cells, strict=False))) == len(times)


def may_label_series(name: str | None, kind: str) -> bool:
    """Whether `refuse_stacked` needs this column's cells."""
    return kind == TEXT or (kind == NUMBER and _SOURCE.fullmatch(words_of(name or "")) is not None)


def refuse_interleaving(order: NDArray[np.intp], times: NDArray[Any], remedy: str = _AS_ARRAY) -> None:
    """Refuse to sort series that lie one below another over the very same `times`, which are in this `order`."""
    passes = int(np.searchsorted(times, times[0], side="right"))
    length, rest = divmod(len(times), passes)
    if passes < 2 or rest or length < CONVINCING_ROWS:
        return
    # Dates alone may be listed once for each hour of the day, and then sorting is just what they need.
    if times.dtype.kind == "M" and (times == times.astype("datetime64[D]")).all():
        return
    are_same = (times[::passes] == times[passes - 1 :: passes]).all()
    if are_same and (np.diff(order.reshape(length, passes)) == length).all():
        raise Fault(f"goes through the same times more than once, as several stacked series would. {_REMEDY}{remedy}.")

"""Telling one series whose rows are out of order from several series in one table, which must not be interleaved."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inputs.errors import Option
from ...inputs.times import widen_times
from ..reader import Unclear
from .column import CONVINCING_ROWS, TEXT, Column
from .hints import hints_at_quantity, hints_at_source
from .steps import recur_regularly

_ROWS_SAMPLED = 1024


class GroupBy(Option):
    """The command line's flag is a function in the library."""

    def __str__(self) -> str:
        return f"ws.read_groups(..., by={'COLUMN' if self.value is ... else repr(self.value)})"


def ask_for_groups(cause: str, keys: Sequence[str]) -> Unclear:
    option = GroupBy("group_by", ... if not keys else keys[0] if len(keys) == 1 else list(keys))
    return Unclear(
        *(f"{cause}. If it holds several series, part them with ", option, ". If it is one, read it with "),
        *(Option("sort", True), " to order it by time, or with ", Option("time", False), " as the rows come."),
    )


def find_overlap(times: NDArray[Any]) -> int | None:
    """A row that steps back into a stretch of time that other rows cover. None if sorting would mix no stretches.

    Lone late or early rows aside, sorting must not part two neighbours that are an ordinary step apart.
    """
    ticks = widen_times(times).view(np.int64) if times.dtype.kind != "f" else times
    steps = np.diff(ticks)
    if np.count_nonzero(steps < 0) > np.count_nonzero(steps > 0):  # The newest come first.
        ticks, steps = -ticks, -steps
    if not len(backs := np.flatnonzero(steps < 0)):
        return None
    if times.dtype.kind == "M" and 3 * len(backs) > len(steps) > CONVINCING_ROWS and np.diff(np.sort(ticks)).all():
        return None  # Distinct dates in no order at all form no stretches.
    # Where stamps are coarse, a late row may share its time with others.
    follows = np.greater_equal if 2 * np.count_nonzero(steps) < len(steps) else np.greater
    is_late = (backs + 2 == len(ticks)) | follows(ticks.take(backs + 2, mode="clip"), ticks[backs])
    is_early = (backs == 0) | follows(ticks[backs + 1], ticks[backs - 1])
    rows = np.delete(np.arange(len(ticks)), (backs + is_late)[is_late | is_early])
    ticks, steps = ticks[rows], np.diff(ticks[rows])
    ranks = np.empty_like(rows)
    ranks[np.argsort(ticks, kind="stable")] = np.arange(len(rows))
    usual = np.median(steps[steps > 0]) if (steps > 0).any() else 0
    parted = np.flatnonzero((np.diff(ranks) != 1) & (steps >= 0) & (steps <= 1.5 * usual))
    if not len(parted):
        return None
    backs = np.flatnonzero(steps < 0)
    return int(rows[backs[min(backs.searchsorted(parted[0]), len(backs) - 1)] + 1])


def refuse_false_years(times: NDArray[Any]) -> None:
    """Rows may run on through the calendar while their years leap. Sorting would then tear them apart."""
    if times.dtype.kind != "M" or not (np.abs(np.diff(times)) > np.timedelta64(300, "D")).any():
        return
    months, remedy = times.astype("M8[M]").view(np.int64), (Option("time", False), " to take the rows as they come")
    years = 1970 + months // 12
    if ((np.minimum(years[1:], years[:-1]) == 1969) & (np.abs(np.diff(years)) == 99)).any():
        raise Unclear("leaps by a century, as two-digit years do after 68. Write them in full, or pass ", *remedy, ".")
    moves = np.diff(months)
    if (
        moves.min() < 0
        and np.count_nonzero(np.diff(years)) > 4
        and (moves % 12).max() == 1
        and (moves % 12).sum() in (11, 12)
    ):
        cause = "runs through one year with months from several, as a typical year of weather does. Pass "
        raise Unclear(cause, *remedy, ", or ", Option("sort", True), " to order them by year.")


def stacks_series(column: Column, labels: NDArray[Any]) -> bool:
    """Whether these labels bear out a name such as `id`, where no time shows that the rows of one follow another's.

    Numbers may be a sensor's readings, so they must come in a fixed cycle, or in one run each.
    """
    if not (hints_at_source(column) and (labels[1:] != labels[:-1]).any()):
        return False
    return len(np.unique(labels)) <= len(labels) / 4 if column.kind == TEXT else recur_regularly(labels, times=4)


def tells_series(column: Column, labels: NDArray[Any], times: NDArray[Any] | None, values: NDArray[Any]) -> bool:
    """Whether the rows of several series take turns, with these labels from this column.

    They do if the labels recur and alone tell apart the many rows that share a time, or if a value is far nearer to
    the last one with its label than to the one just above.
    """
    is_text = column.kind == TEXT
    if not (is_change := labels[1:] != labels[:-1]).any():
        return False
    # The stretch whose labels change most stands for the block. It must be long enough for them to recur.
    start = _ROWS_SAMPLED * int(np.add.reduceat(is_change, range(0, len(is_change), _ROWS_SAMPLED), dtype=int).argmax())
    is_long = times is not None and np.count_nonzero(np.diff(times[start : start + _ROWS_SAMPLED])) < 3
    rows = slice(start, start + _ROWS_SAMPLED * (32 if is_long else 1))
    labels, values = labels[rows], values[rows]
    steps = np.zeros(0) if times is None else np.diff(times[rows]).astype(np.float64)
    ties, changes = len(steps) - np.count_nonzero(steps), np.count_nonzero(labels[1:] != labels[:-1])
    if (
        len(labels) < 4
        or 4 * changes < len(labels)
        or not (is_text or 4 * ties >= len(labels) or 1.1 * changes > len(labels))
    ):
        return False
    order = np.argsort(labels, kind="stable")
    is_same = labels[order[1:]] == labels[order[:-1]]
    if 2 * np.count_nonzero(is_same) < len(labels):
        return False
    if 4 * ties >= len(labels) and (is_text or len(labels) >= CONVINCING_ROWS):
        moments = np.r_[0, np.cumsum(steps != 0)][order]
        is_apart = np.count_nonzero(np.diff(moments)[is_same] == 0) <= len(labels) // 100
        if is_apart and (is_text or len(labels) - is_same.sum() <= 2 * np.bincount(moments).max()):
            return True
    is_few = is_text or (len(labels) - is_same.sum() <= CONVINCING_ROWS and 1.1 * changes > len(labels))
    if not is_few or len(labels) < CONVINCING_ROWS or np.array_equal(labels, values):
        return False
    if hints_at_quantity(column):
        return True
    with np.errstate(all="ignore"):
        values = values.astype(np.float64)
        within, across = np.nansum(np.abs(np.diff(values[order])[is_same])), np.nansum(np.abs(np.diff(values)))
    # On an even clock a recurring label is more likely a weekday, which explains a part of each step too.
    is_even = len(steps) > 0 and 2 * np.count_nonzero(steps == np.median(steps)) > len(steps)
    return bool(within / is_same.sum() < across / len(values) * (0.3 if is_text and not is_even else 0.05))

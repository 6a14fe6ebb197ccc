"""Telling from a whole column whether 01/02/03 starts with the day, the month or the year."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inputs.errors import Option
from ..reader import Unclear
from .dates import DAY_FIRST, DAY_LENGTH, MONTH_FIRST, YEAR_FIRST, BadTime, Letters, by_shape, parse_ticks, spelled
from .spellings import spelling


def settle_day_order(batches: Iterable[Letters], *, has_clock: bool = False) -> bool | None:
    """Whether the day comes first, by reading on until one order alone fits. None if it makes no difference.

    An order fits while every date exists. A leading year, as in 24-03-01, is the rarest, so it must also not make
    the rows travel much further through time than the others do. If two orders still fit, one wins only if the rows
    run on over midnight or the new year in it. With `has_clock`, each date has several times of day in another column.
    """
    travel = dict.fromkeys([DAY_FIRST, MONTH_FIRST, YEAR_FIRST], 0.0)
    example, matters, above, running_on = "", False, dict[Any, Any](), set[Any]()
    for letters in batches:
        if not (example := example or _open_example(letters)):
            continue
        ticks, faults = {}, {}
        for order in travel:
            try:
                ticks[order] = np.r_[above.get(order, [])[-1:], parse_ticks(letters, True, order)[letters[:, 0] > 0]]
            except BadTime as bad:
                faults[order] = bad.row
        if not ticks:  # The order that gets furthest will report the fault.
            return max(faults, key=faults.__getitem__) == DAY_FIRST
        above, travel = ticks, {order: travel[order] + np.abs(np.diff(ticks[order])).sum() for order in ticks}
        running_on |= {order for order in ticks if _runs_over_midnight(ticks[order], has_clock)}
        running_on |= {order for order in ticks if _runs_over_new_year(ticks[order])}
        if travel.get(YEAR_FIRST, 0) > 2 * min(travel.values()):
            del travel[YEAR_FIRST]
        if list(travel) in ([DAY_FIRST], [MONTH_FIRST]):
            return DAY_FIRST in travel
        matters |= not np.array_equal(ticks.get(DAY_FIRST, ()), ticks.get(MONTH_FIRST, ()))
    orders = Option("day_first", True), " or ", Option("day_first", False), "."
    # Within one day the orders travel alike, and then points are a hint that the year comes last.
    is_dotted = "." in example[:4] and len(set(travel.values())) == 1 < len(travel)
    if example and YEAR_FIRST in travel and not is_dotted:
        directives = iter(["%y", "%m", "%d", "%H", "%M", "%S", "%f"])
        format = re.sub("(?i)[ap]m", "%p", re.sub(r"\d+", lambda _: next(directives, ""), example.strip()))
        cause = f"dates such as {example!r} may start with a two-digit year. If so, pass "
        raise Unclear(cause, Option("time_format", format), ". If it comes last, pass ", *orders)
    fitting = travel.keys() & running_on or travel.keys()
    if matters and DAY_FIRST in fitting and MONTH_FIRST in fitting:
        raise Unclear(f"dates such as {example!r} fit both day-first and month-first. Pass ", *orders)
    return DAY_FIRST in fitting if matters else None


def _runs_over_midnight(ticks: NDArray[Any], has_clock: bool) -> bool:
    """Whether there are several rows a day, and a short step leads from one day into the next."""
    steps = np.abs(np.diff(ticks))[np.diff(ticks // DAY_LENGTH) != 0]
    return 3 * len(steps) < len(ticks) and bool((steps <= (DAY_LENGTH if has_clock else DAY_LENGTH / 4)).any())


def _runs_over_new_year(ticks: NDArray[Any]) -> bool:
    """Whether they step by months for over a year. In the other order, those would be days of January alone."""
    if np.ptp(ticks) <= 366 * DAY_LENGTH:
        return False
    days = np.diff(np.unique(ticks)) / DAY_LENGTH
    return bool(28 <= days.min() <= days.max() <= min(days.min() + 3, 184))


def _open_example(letters: Letters) -> str:
    """A cell whose spelling leaves the order of its fields open, or nothing."""
    matches = ((cell, spelling(cell)) for cell in (spelled(cells[0]) for _, cells in by_shape(letters)))
    return next((cell for cell, match in matches if match and "first" in match.re.groupindex), "")

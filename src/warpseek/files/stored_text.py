"""One word such as ? makes pandas store a whole signal as strings, which would then be set aside as text."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from ..inputs.errors import Option
from .delimited.cells import first_distinct, kind_of
from .reader import Unclear
from .table.column import CONVINCING_ROWS, NUMBER
from .table.steps import drifts


def spell_signal(cells: Iterable[str]) -> bool:
    """Whether these strings, in the order of their rows, are mostly numbers and no codes.

    Whole numbers are often stored as text because they are codes. Those have no sign, and do not drift up and down.
    """
    cells = [cell.strip() for cell in cells]
    distinct = first_distinct(cells)
    numbers = [cell for cell in distinct if kind_of(cell) == NUMBER]
    if len(numbers) <= (least := max(4, len(distinct) / 2)):
        return False
    if sum("." in cell or "," in cell for cell in numbers) > least or any(cell[0] == "-" for cell in numbers):
        return True
    values = np.array([cell for cell in cells if re.fullmatch("0|[1-9][0-9]{0,14}", cell)], np.float64)
    values = values[np.diff(values, prepend=-1) != 0]
    return len(values) > max(least, CONVINCING_ROWS) and drifts(values) and abs(np.sign(np.diff(values)).mean()) < 0.4


def may_start_signal(cells: Collection[str]) -> bool:
    """One word may fill the rows before a sensor starts."""
    return len(first_distinct(cells)) < 2 or spell_signal(cells)


def ask_to_convert(name: str) -> Unclear:
    return Unclear(
        f"stores the numbers of {name!r} as text. If it is a signal, convert it to numbers. ",
        *("If not, name the signals with ", Option("columns"), "."),
    )

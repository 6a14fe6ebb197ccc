"""One word such as ? makes pandas store a whole signal as strings, which would then be set aside as text."""

from collections.abc import Iterable

from ..inputs.errors import Option
from .delimited.cells import first_distinct, kind_of
from .reader import Unclear
from .table.column import NUMBER


def spell_signal(cells: Iterable[str]) -> bool:
    """Whether these strings are mostly fractions. Whole numbers are often stored as text because they are codes."""
    distinct = first_distinct(cells)
    fractions = sum(("." in cell or "," in cell) and kind_of(cell.strip()) == NUMBER for cell in distinct)
    return fractions > max(4, len(distinct) / 2)


def may_start_signal(cells: Iterable[str]) -> bool:
    """One word may fill the rows before a sensor starts."""
    return len(distinct := first_distinct(cells)) < 2 or spell_signal(distinct)


def ask_to_convert(name: str) -> Unclear:
    return Unclear(
        f"stores the numbers of {name!r} as text. If it is a signal, convert it to numbers. ",
        *("If not, name the signals with ", Option("columns"), "."),
    )

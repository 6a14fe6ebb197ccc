"""A column as its name and its first cells show it, whatever the format of its table."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...inputs.arrays import Doubles

# What a column holds. A clock is a time of day or a duration, with no date.
NUMBER, DATE, CLOCK, TEXT, EMPTY = "number", "date", "clock", "text", "empty"
CONVINCING_ROWS = 16
"""So many values that step evenly are no longer likely to be a signal's."""

FEW_ROWS = 8
"""So many will do if the steps are exact, or a name agrees."""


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

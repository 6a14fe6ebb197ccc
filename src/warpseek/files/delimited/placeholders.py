"""A column that holds one word in a table's first rows may be a label, or a sensor that has not started yet."""

from typing import Any, Self

import pyarrow as pa

from ...inputs.errors import Option
from ..reader import Unclear
from ..table.column import EMPTY, NUMBER, Column
from .cells import GAPS, kind_of


class Placeholder:
    """Watches the later rows of such a column, which was set aside as text."""

    def __init__(self, name: str, word: str) -> None:
        self.name, self.word, self.numbers, self.has_other_words = name, word, set[str](), False

    @classmethod
    def of(cls, column: Column, name: str) -> Self | None:
        cells = set(column.cells)
        # A word among empty cells marks an event, and later events may be numbered.
        words = cells if any(map(str.isalnum, column.example)) else cells - GAPS
        return cls(name, column.example) if words == {column.example} else None

    def check(self, labels: Any) -> None:
        """`labels` are the column's next cells, as Arrow's dictionaries."""
        for chunk in () if self.has_other_words else labels.chunks:
            cells = {cell.decode(errors="replace").strip() for cell in chunk.dictionary[:99].view(pa.binary()).tolist()}
            self.numbers |= {cell for cell in cells if kind_of(cell) == NUMBER}
            self.has_other_words |= any(kind_of(cell) not in (NUMBER, EMPTY) for cell in cells - {self.word})
        few_codes = 4 if any(map(str.isalnum, self.word)) else 0  # A status such as OK may give way to those.
        if len(self.numbers) > few_codes and not self.has_other_words:
            raise Unclear(
                f"{self.name!r} was set aside as it holds {self.word!r} at first, but later it holds numbers. ",
                *("If that is a missing value, pass ", Option("gaps", [self.word])),
                *(". If not, name the signals with ", Option("columns"), "."),
            )

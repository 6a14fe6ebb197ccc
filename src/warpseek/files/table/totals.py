"""Telling a spreadsheet's last rows of totals from samples."""

import math
import re
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..delimited.cells import Row

_TOTAL = re.compile(r"\b((grand |sub)?totals?|sum|summe|gesamt|mean|average)\b:?", re.IGNORECASE)
_FOOTER_ROWS = 5
_SHEET_ROWS = 1 << 20  # No spreadsheet has more, so a longer table is spared the sums.
_ROUNDING = 1e-3  # A spreadsheet saves the digits that it shows.
_TOWERING = 16  # A few sparse counts may well add up to a last burst.


def is_label(cell: str) -> bool:
    return _TOTAL.fullmatch(cell) is not None


def may_have_label(block: bytes) -> bool:
    return _TOTAL.search(block[-4096:].decode(errors="replace")) is not None


def find_labelled(rows: Sequence[Row], head: Sequence[list[str]], texts: Sequence[int]) -> tuple[Row, str] | None:
    """One of the last `rows` that a column of text calls a total, and its label. `head` is the table's first rows."""
    for row, at in product(rows[-_FOOTER_ROWS:], texts):
        label = row.cells[at : at + 1]
        if label and is_label(label[0]):
            # A label that other rows bear too, such as the grade "average", is a sample's.
            tables = (head, [other.cells for other in rows])
            if all(sum(cells[at : at + 1] == label for cells in table) <= 1 for table in tables):
                return row, label[0]
    return None


class Sums:
    """Each signal's latest value, and the sum and the greatest size of those before it."""

    def __init__(self, width: int) -> None:
        self._rows = 0
        self._latest, self._sums, self._peaks = np.zeros((3, width))

    def add(self, signals: Sequence[NDArray[Any]]) -> None:
        self._rows += len(signals[0])
        if self._rows > _SHEET_ROWS:
            return
        with np.errstate(over="ignore", invalid="ignore"):
            for at, values in enumerate(signals):
                self._add(at, values)

    def _add(self, at: int, values: NDArray[Any]) -> None:
        earlier, latest = values[:-1], self._latest[at]
        if math.isnan(total := earlier.sum()):
            earlier = earlier[~np.isnan(earlier)]
            total = earlier.sum()
        self._sums[at] += total + latest
        self._peaks[at] = max(self._peaks[at], abs(latest), earlier.max(initial=0), -earlier.min(initial=0))
        self._latest[at] = values[-1] if math.isfinite(values[-1]) else 0

    def ends_in_total(self) -> bool:
        """Whether a signal's latest value is the sum of the others. To rule out chance, it must dwarf them too."""
        return self._rows <= _SHEET_ROWS and any(
            abs(latest) / _TOWERING > peak and math.isclose(latest, total, rel_tol=_ROUNDING)
            for latest, total, peak in zip(self._latest, self._sums, self._peaks, strict=True)
        )

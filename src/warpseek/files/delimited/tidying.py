"""Columns that Arrow's reader would not take as they stand: padded gaps, grouped thousands, a typeset minus.

Importing Arrow's functions takes longer than reading most files, so only a file that needs this module loads it.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from typing import Any

import pyarrow as pa
from pyarrow import compute

from .cells import GROUP_MARKS, GROUPED


def bare(cells: Any, gaps: Collection[str], unit: tuple[str, str] | None) -> Any:
    """Strings without their padding and their unit, and null where that leaves a gap."""
    cells = compute.utf8_trim_whitespace(cells)
    if _letters_in(cells, "'\""):  # PhysioNet's quotes, or any that came after padding.
        cells = compute.replace_substring_regex(cells, "^'(.*)'$|^\"(.*)\"$", r"\1\2")
    if unit:
        before, after = (rf"\Q{text}\E" for text in unit)
        cells = compute.replace_substring_regex(cells, rf"^{before}(.*\d)[\s\pZ]*{after}$", r"\1")
    if not gaps:
        return cells
    is_gap = compute.match_substring_regex(cells, f"^({'|'.join(map(re.escape, sorted(gaps)))})$")
    return compute.if_else(is_gap, pa.nulls(len(cells), pa.string()), cells)


def _letters_in(cells: Any, letters: str) -> list[str]:
    """Those that the column may hold, by a quick look for the last byte of each. The others need no pass over it."""
    data = b"".join(chunk.buffers()[2] or b"" for chunk in cells.chunks)
    return [letter for letter in letters if letter.encode()[-1:] in data]


def marked(cells: Any) -> Iterator[str]:
    """The cells that may show the decimal mark."""
    return (cell.as_py() for cell in cells.filter(compute.match_substring_regex(cells, "[.,]")))


def convert(cells: Any, kind: Any, decimal: str) -> Any:
    """Bare strings as numbers of this type, or as nulls. Times stay strings. Raises ArrowInvalid."""
    if pa.types.is_null(kind) and cells.null_count < len(cells):
        raise pa.ArrowInvalid("The column is not empty.")
    if pa.types.is_dictionary(kind):
        return cells.dictionary_encode()
    if kind not in (pa.float64(), pa.int64()):
        return cells
    if _letters_in(cells, "−"):
        cells = compute.replace_substring(cells, "−", "-", max_replacements=1)
    if _letters_in(cells, " "):  # A logger may line up its signs.
        cells = compute.replace_substring_regex(cells, r"^([-+]) +", r"\1")
    if marks := _letters_in(cells, GROUP_MARKS[decimal]):
        joined = cells
        for mark in marks:
            joined = compute.replace_substring(joined, mark, "")
        # A point that groups nothing must not pass for a decimal mark beside commas, so it is spoiled.
        others = cells if decimal == "." else compute.replace_substring(cells, ".", "?")
        cells = compute.if_else(compute.match_substring_regex(cells, f"^{GROUPED[decimal].pattern}$"), joined, others)
    return (cells if decimal == "." else compute.replace_substring(cells, ",", ".")).cast(kind)


def first_refused(cells: Any, kind: Any, decimal: str) -> int:
    """The index of the first cell that `convert` refuses, or the length if there is none."""

    def is_refused(last: int) -> bool:
        try:
            convert(cells[: last + 1], kind, decimal)
        except pa.ArrowInvalid:
            return True
        return False

    return bisect_left(range(len(cells)), True, key=is_refused) if is_refused(len(cells)) else len(cells)

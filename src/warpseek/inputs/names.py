"""Names from users' files, and counts, as messages show them."""

import re
from typing import Any

# Control characters, line separators, overrides of the writing direction, and bytes that were not text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
NUMBER = re.compile(r"[+-]?\d+(\.\d*)?(e[+-]\d+)?")
_FORMULA = re.compile(r"\s*[=+\-@]")


def printable(name: object) -> str:
    """The name with its control characters spelled out, so that it cannot break a line or steer a terminal."""
    text = str(name)
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def spreadsheet_cell(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(cell, str) or NUMBER.fullmatch(cell):
        return cell
    return ("'" if _FORMULA.match(cell) else "") + printable(cell)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"

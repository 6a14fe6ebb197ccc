"""A logger's remarks between the rows, such as "Zero" or "// clock set to 06:30"."""

import re

from ..streams import as_lines
from .cells import split
from .layout import Layout

_WORDS_OR_COMMENT = re.compile(rb"\n(?:[^\d\n]+|[ \t,;|]*(?:#|%|//)[^\n]*)(?=\n)")


def without_events(block: bytes, layout: Layout, least_cells: int) -> bytes:
    """The block with a blank line for each, so that the others keep their numbers.

    An event has too few cells for a row, and no digits unless it is a comment. Nor may it start as a row does, since it
    may then be one that was cut.
    """

    def blanked(match: re.Match[bytes]) -> bytes:
        cells = next(split(as_lines(match[0][1:]), layout.delimiter)).cells
        if not any(cells) or len(cells) >= least_cells or match[0].count(b'"') % 2:
            return match[0]
        return match[0] if cells[0] and any(row[0].startswith(cells[0]) for row in layout.rows) else b"\n"

    return _WORDS_OR_COMMENT.sub(blanked, b"\n" + block)[1:]

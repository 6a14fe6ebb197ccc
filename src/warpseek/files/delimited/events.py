"""A logger's remarks between the rows, such as "Zero" or "// clock set to 06:30"."""

import re
from functools import cache

from ..options import is_number
from ..streams import as_lines
from .cells import split
from .layout import Layout

_COMMENT = rb"[ \t,;|]*(?:#|%|//)[^\n]*"
# Below a blank line, words are more likely the title of another table.
_CANDIDATE = re.compile(rb"\n(?<!\n\n)(?<!\n\r\n)(?:(%s)|[^\d\n]+)(?=\n)" % _COMMENT)


def without_events(block: bytes, layout: Layout) -> bytes:
    """The block with a blank line for each, so that the others keep their numbers.

    An event is a comment in which no cell is a number, or one cell of words. If a row starts with those words, it may
    be another that was cut.
    """
    firsts = {row[0] for row in layout.rows}

    @cache
    def is_event(line: bytes, is_comment: bool) -> bool:
        cells = next(split(as_lines(line), layout.delimiter)).cells
        if not any(cells) or any(map(is_number, cells)) or line.count(b'"') % 2:
            return False
        return is_comment or (len(cells) == 1 and not any(first.startswith(cells[0]) for first in firsts))

    return _CANDIDATE.sub(lambda match: b"\n" if is_event(match[0][1:], bool(match[1])) else match[0], b"\n" + block)[
        1:
    ]

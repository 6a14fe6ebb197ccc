"""A logger's remarks between the rows, such as "Zero" or "// clock set to 06:30"."""

import re
from functools import cache

from ..options import is_number
from ..streams import as_lines
from .cells import split
from .header import COMMENT
from .layout import Layout

# A line that starts with a mark or has no digits. Below a blank line, it is more likely the title of another table.
_CANDIDATE = re.compile(rb"\n(?<!\n\n)(?<!\n\r\n)([ \t,;|]*[#%/][^\n]*|[^\d\n]+)(?=\n)")


def without_events(block: bytes, layout: Layout) -> bytes:
    """The block with a blank line for each, so that the others keep their numbers.

    An event is a comment in which no cell is a number, or one cell of words. If a row starts with those words, it may
    be another that was cut.
    """
    firsts = {row[0] for row in layout.rows}

    @cache
    def is_event(line: bytes) -> bool:
        [text] = as_lines(line)
        cells = next(split([text], layout.delimiter)).cells
        if not any(cells) or any(map(is_number, cells)) or text.count('"') % 2:
            return False
        if COMMENT.match(text.lstrip(" \t,;|")):
            return True
        is_words = len(cells) == 1 and not text.startswith("#") and not re.search("[0-9]", text)
        return is_words and not any(first.startswith(cells[0]) for first in firsts)

    cleared = _CANDIDATE.sub(lambda match: b"\n" if is_event(match[1]) else match[0], b"\n" + block)
    return cleared[1:]

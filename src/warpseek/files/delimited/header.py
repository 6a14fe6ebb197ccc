"""The head of a text table, be its rows samples or labelled cases: titles, names, and where the values begin."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

from ...inputs.columns import LABEL_NAMES, is_time_name, names_index
from ...inputs.errors import Option
from ..options import is_number
from ..reader import Unclear
from ..table.column import CLOCK, CONVINCING_ROWS, DATE, EMPTY, TEXT
from .cells import GAPS, UNIT, VALUES, Row, kind_of

COMMENT = re.compile(r"\s*(#(?![A-Z/0]+[!?]|N/A)|%|//)+\s*")
_HEDGED_NUMBER = re.compile(r"([<>]=?|[~≈≤≥]|about|approx\.?) ?-?\d+[.,]\d\d+", re.IGNORECASE)
_FINE_TIME = re.compile(r"[(\[]?([mµun]s|sec|seconds)[)\]]?$")
_KEY_OF_NAMES = re.compile(r"(channel|signal|column)? ?(name|title|label)s? ?[:=]", re.IGNORECASE)
_NAME_HEADER = ("Pass ", Option("header", True), " if it names the columns, or ", Option("header", False), " if not.")


def find_head(
    rows: Sequence[Row], kinds: Sequence[str], comments: set[int], header: bool | None
) -> tuple[list[Row], Row | None, int]:
    """The written rows above the values; the one of them that holds names, if any; and where the values begin.

    `kinds` are those of the columns further down, and `comments` are lines. A header of numbers passes for values.
    """
    first = _settle_first(rows, _first_values(rows, kinds, comments), kinds, comments, header)
    above = [_uncommented(row) if row.line in comments else row for row in rows[:first]]
    above = [row for row in above if any(row.cells) and (len(kinds) > 1 or row.line not in comments)]
    for at in [at for at, row in enumerate(above) if len(row.cells) >= len(kinds)][-1:]:
        above[at] = _untagged(above[at], len(kinds))
    numbered = [row.cells[:1] for row in rows[first : first + 3]] == [["1"], ["2"], ["3"]]
    names = None if header is False else _header(above, kinds, bool(header), numbered)
    if names and len(kinds) == 1 and len(above) > 1 and names.line + 1 < rows[first].line and _is_setting(names):
        names = None
    if names and len(kinds) > 1 and first < len(rows) - 1 and _holds_units(rows[first].cells, rows[first + 1].cells):
        first += 1
    return above, names, first


def _holds_units(cells: Sequence[str], second: Sequence[str]) -> bool:
    """Whether a row below the names holds units that pass for numbers, as s,1,N and 500 Hz,500 Hz do."""
    units = [re.sub(r"^\d+ (?=k?Hz)|^1$", "", cell) for cell in cells]
    is_worded = sum(unit not in GAPS and unit != "-" for unit in units) > 1
    return is_worded and all(map(UNIT.fullmatch, units)) and all(map(is_number, filter(None, second)))


def is_header_of_numbers(row: Row, second: Sequence[str], below: Iterable[str], *, are_classes: bool) -> bool:
    """Whether a first row that holds numbers names the columns, as positions, years or wavelengths do.

    It does if its words say so and its numbers agree. With less evidence the user is asked. `second` is the next row,
    and `below` is the rest of the first column, which is expected to recur if it holds classes.
    """
    first, *rest = cells = [cell.strip().lower() for cell in row.cells]
    ask = Unclear(f"line {row.line + 1:,}: this row could be a header or values. ", *_NAME_HEADER)
    if not rest:
        if first == "0" and _zero_stands_out([cell for cell in below if is_number(cell) and cell not in GAPS]):
            raise ask
        return False
    if kind_of(first) in VALUES:
        if first in ("0", "1") and _counts(cells) and (cells == second or not _counts(second)):
            is_whole = any(cell.lstrip("-").isdecimal() for cell in chain(second, below))
            if (first == "0") + (len(cells) > 2) + (not is_whole) > 1:  # Values may show one of these signs by chance.
                raise ask
        return False
    if first in (others := [cell.lower() for cell in below]):
        return False
    numbered = [cell for cell in rest if is_number(cell) and cell != "nan"]
    is_counted = _counts(numbered) and (numbered[0] == "0" or len(numbered) > (1 if are_classes and not first else 7))
    numbers = [float(cell.replace(",", ".")) for cell in numbered]
    is_ordered = {(a < b) - (a > b) for a, b in pairwise(numbers)} in ({1}, {-1})
    pairs = zip(row.cells[1:], second[1:], strict=False)
    words = {cell for cell, lower in pairs if is_number(lower) and not is_number(cell) and cell not in GAPS}
    is_known = bool(first) and (first in LABEL_NAMES or names_index(first, 0))
    if (is_known and (is_ordered or words)) or (is_counted and (is_known or not first)):
        return True
    if first and 2 * sum(kind_of(word) == TEXT for word in words) > len(rest) > 1:
        return True
    stands_out = (len(others) > 1 and all(map(is_number, others))) or (are_classes and len(set(others)) < len(others))
    is_long = len(numbers) >= CONVINCING_ROWS or (is_counted and len(numbers) > 7 and not _counts(second[1:]))
    is_alone_whole = are_classes and is_counted and not any(cell.strip(" -").isdecimal() for cell in second[1:])
    if is_known or (is_ordered and (is_long or (first and stands_out) or is_alone_whole)):
        raise ask
    return False


def _zero_stands_out(cells: Sequence[str]) -> bool:
    """Whether a 0 above these numbers is far from them or spelled otherwise. pandas calls an unnamed series that."""
    if len(cells) < CONVINCING_ROWS:
        return False
    values = [float(cell.replace(",", ".")) for cell in cells]
    is_far = abs(values[0]) > 3 * max(abs(a - b) for a, b in pairwise(values)) > 0
    return is_far or (any(cell.endswith((".0", ",0")) for cell in cells) and not any(map(str.isdecimal, cells)))


def _counts(cells: Sequence[str]) -> bool:
    """Whether they are whole numbers that rise by one."""
    start = int(cells[0]) if cells and cells[0].isdecimal() and len(cells[0]) < 9 else None
    return start is not None and all(cell == str(number) for number, cell in enumerate(cells, start))


def _is_setting(row: Row) -> bool:
    """Whether a line above one column holds a name and its value."""
    return re.search("[,;\t:=]", without_unit(row.cells[0])) is not None


def without_unit(name: str) -> str:
    return re.sub(r"[(\[].*", "", name)


def _fit(row: Row, kinds: Sequence[str]) -> tuple[int, int]:
    """How many of the row's cells are values of their column's kind, and how many are of another."""
    pairs = [(kind_of(cell), kind) for cell, kind in zip(row.cells, kinds, strict=False) if kind != TEXT]
    fitting = sum(found == kind or (kind == EMPTY and found in VALUES) for found, kind in pairs if found != EMPTY)
    return fitting, sum(found not in (kind, EMPTY) and kind != EMPTY for found, kind in pairs)


def is_values(row: Row, kinds: Sequence[str]) -> bool:
    fitting, clashing = _fit(row, kinds)
    return fitting > 0 and not clashing and len(row.cells) == len(kinds)


def _first_values(rows: Sequence[Row], kinds: Sequence[str], comments: set[int]) -> int:
    """The first row that fits the columns, but for a row of settings that is sparse or set apart above their names."""
    fitting = (at for at, row in enumerate(rows) if row.line not in comments and is_values(row, kinds))
    first, second = next(fitting, len(rows)), next(fitting, 0)
    between = rows[first + 1 : second]
    if not any(2 * _fit(row, kinds)[1] > len(kinds) > 1 for row in between):
        return first
    return second if not any(between[0].cells) or 2 * _fit(rows[first], kinds)[0] < len(kinds) else first


def _settle_first(
    rows: Sequence[Row], first: int, kinds: Sequence[str], comments: set[int], header: bool | None
) -> int:
    """Tell a faulty first row from a title, which would go unread."""
    written = [at for at in range(first) if any(rows[at].cells) and rows[at].line not in comments]
    if header:
        return first if written and len(rows[written[-1]].cells) >= len(kinds) - 1 else first + 1
    if len(kinds) == 1 and written[-2:] == [first - 2, first - 1] and _is_spoiled(rows[first - 2 : first]):
        return first - 1
    for at in reversed(written):
        cells, (fitting, clashing) = rows[at].cells, _fit(rows[at], kinds)
        is_title = not fitting or (clashing > 0 and (len(cells) != len(kinds) or any(map(is_time_name, cells))))
        is_title |= len(cells) == 2 and len(kinds) > 4 and kind_of(cells[0]) == TEXT  # Such as "Run 12".
        is_apart = at < first - 1 and len(written) == written.index(at) + 1 and clashing
        values = cells[1:] if kinds[0] == TEXT and len(cells) > 2 and any(cells[1:]) else cells
        if (is_title or is_apart) and not GAPS.issuperset(values):
            break
        first = at
    return first


def _is_spoiled(rows: Sequence[Row]) -> bool:
    """Whether two lines above one column are its name and a number such as <0.05, not a title and a name."""
    name, below = (" ".join(row.cells) for row in rows)
    return len(without_unit(name).split()) == 1 and _HEDGED_NUMBER.fullmatch(below) is not None


def _uncommented(row: Row) -> Row:
    name = COMMENT.sub("", row.cells[0], count=1)
    return Row(row.line, [name, *row.cells[1:]] if name else row.cells[1:])


def _untagged(row: Row, width: int) -> Row:
    """Without a word that only introduces the names, as in "Fields: time x y" and ";Names,time,x,y"."""
    tag, *names = row.cells
    is_tagged = len(names) == width and all(names) and is_time_name(names[0]) and re.fullmatch(";.+|.+:", tag)
    return Row(row.line, names) if is_tagged else row


def _header(above: Sequence[Row], kinds: Sequence[str], insist: bool, numbered: bool) -> Row | None:
    """The row of names: the last above the values, unless that gives units or has a name twice."""
    # Among settings with a value for each channel, only the key tells which one holds the names.
    settings = [row for row in above if len(row.cells) == len(kinds) > 2 and row.cells[0].endswith((":", "="))]
    if len(settings) > 2 and settings[-1] is above[-1] and not is_time_name(above[-1].cells[0][:-1]):
        above = [row for row in settings if _KEY_OF_NAMES.fullmatch(row.cells[0])] or above
    # Units and codes may run on for many rows below a few of the names.
    while len(above) > 1 and not above[-1].cells[0] and not _as_names(above[-1], kinds, insist, numbered, True):
        above = above[:-1]
    chosen = None
    for at in reversed(range(max(0, len(above) - 4), len(above))):
        if at < len(above) - 1 and above[at].line + 1 < above[at + 1].line:
            break
        upper = _as_names(above[at], kinds, insist, numbered, may_be_longer=at >= len(above) - 2)
        if upper and (chosen is None or _names_better(upper.cells, chosen.cells, kinds)):
            chosen = upper
        elif chosen and _are_distinct(chosen.cells, kinds):
            break
        if chosen is None and at < len(above) - 1:
            break
    return chosen


def _are_distinct(names: Sequence[str], kinds: Sequence[str]) -> bool:
    needed = [name for name, kind in zip(names, kinds, strict=False) if kind != EMPTY]
    return len(set(needed)) == len(needed) and all(needed[1:])


def _names_better(upper: Sequence[str], lower: Sequence[str], kinds: Sequence[str]) -> bool:
    if not _are_distinct(lower, kinds) and _are_distinct(upper, kinds):
        return True
    if any(kind_of(cell) in VALUES for cell in upper) or len(upper) > len(lower):
        return False
    times = [any(map(is_time_name, cells)) for cells in (upper, lower)]
    units = [sum(UNIT.fullmatch(cell) is not None for cell in cells[: len(kinds)]) for cells in (upper, lower)]
    # Lone letters such as t and v are names as often as units.
    mostly_units = 2 * units[1] >= len(kinds) and units[1] >= units[0] and not times[1]
    # A spreadsheet pads a title with empty cells. Names are as short only if their first unit is surely one of time.
    needed = [name for name, kind in zip(upper, kinds, strict=False) if kind != EMPTY or not _FINE_TIME.match(lower[0])]
    return (mostly_units and all(needed[1:])) or (times == [True, False] and all(upper))


def _as_names(row: Row, kinds: Sequence[str], insist: bool, numbered: bool, may_be_longer: bool) -> Row | None:
    """The row with a name for each column and perhaps a few more, if it names most of them."""
    cells, width = row.cells, len(kinds)
    if any(cells[width:]):  # Spaces part a unit from its name.
        cells = re.sub(r"\n(?=[(\[])", " ", "\n".join(cells)).split("\n")
    if len(cells) == width - 1 and kinds[:2] == [DATE, CLOCK] and list(map(is_time_name, cells[:2])) == [True, False]:
        cells = [cells[0], "time of day", *cells[1:]]  # They part a date from its clock too.
    elif len(cells) == width - 1 and kinds[-1] == EMPTY:  # The rows end with a delimiter.
        cells = [*cells, ""]
    elif len(cells) == width - 1 and numbered:  # R leaves its row numbers unnamed.
        cells = ["", *cells]
    cells = cells[: max([width, *(at + 1 for at, cell in enumerate(cells) if cell)])]
    if not width <= len(cells) <= width + (min(width - 1, 2) if may_be_longer else 0):
        return None
    needed = [cell for cell, kind in zip(cells, kinds, strict=False) if kind != EMPTY]
    names_most = 2 * sum(map(bool, needed)) > len(needed) or (len(needed) > 1 and all(needed[1:]))
    return Row(row.line, cells) if insist or names_most else None


def with_leading_gaps(rows: Sequence[Row], first: int, width: int, header: Row | None, insist: bool) -> int:
    """Empty rows above the first value are gaps if they follow the header or open the file, and not after a title."""
    if width == 1 and header and not insist and len(without_unit(header.cells[0]).split()) > 1:
        header = None
    top = first
    while top and not any(rows[top - 1].cells):
        top -= 1
    follows_header = header is not None and top > 0 and rows[top - 1].line >= header.line
    if follows_header and width == 1:
        return top
    if follows_header or top == 0:
        return next((at for at in range(top, first) if len(rows[at].cells) == width), first)
    return first

"""Finding, from the first lines of a text table, its delimiter, its header and where its numbers begin."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from ...inputs.columns import is_time_name
from ...inputs.errors import Option
from ..options import Options, is_number
from ..reader import Fault, Unclear
from ..table.roles import CLOCK, DATE, EMPTY, NUMBER, TEXT
from .cells import (
    GAPS,
    NO_DELIMITER,
    SPACES,
    Row,
    column_kind,
    count_notes,
    decimal_mark,
    holds_readings,
    kind_of,
    require_clear_points,
    split,
)
from .lines import HEAD_LINES

_VALUES = (NUMBER, DATE, CLOCK)
_DELIMITERS = ("\t", ";", "|", ",", SPACES)
_DIGIT = re.compile(r"\d")
_HEDGED_NUMBER = re.compile(r"([<>]=?|[~≈≤≥]|about|approx\.?) ?-?\d+[.,]\d\d+", re.IGNORECASE)
_COMMENT = re.compile(r"\s*(#(?![A-Z/0]+[!?]|N/A)|%|//)+\s*")
_UNIT = re.compile(
    r"|-|[(\[].*[)\]]|.{0,3}[°%²µ\ufffd].{0,3}|\w{1,4}/[\w^/]{1,5}|(yy|dd|hh|mm)[-ymdhs:/. ]*"
    r"|[numkh]?([smgvawntjlcfk]|hz|pa|wh|bar)|units?|secs?|seconds|min|h|deg ?[cf]?|degrees"
    r"|yr|mo|dy|hr|mn|rad|dps|rpm|bpm|ppm|db|psi|mmhg|cm|counts?|utc|a\.?u\.?",
    re.IGNORECASE,
)
_NAME_HEADER = ("Pass ", Option("header", True), " if it names the columns, or ", Option("header", False), " if not.")


class Layout(NamedTuple):
    delimiter: str
    decimal: str | None
    """None while only whole numbers have been seen."""
    start: int
    """The number of lines above the first row of values."""
    names: list[str] | None
    kinds: list[str]
    rows: list[list[str]]
    """The first rows of values."""
    gaps: frozenset[str] = GAPS
    spare: int = 0
    """How many more cells the header has than the rows, some of which may use them for remarks."""


def find_layout(lines: Sequence[str], options: Options) -> Layout:
    """The layout of a table that starts with these lines."""
    lines = ["" if at < options.skip_rows or line[:-1] == "sep=" else line for at, line in enumerate(lines)]
    delimiter = options.delimiter or find_delimiter(lines, options)
    rows = list(split(lines, delimiter))
    if options.gaps:
        rows = [Row(line, ["NA" if cell in options.gaps else cell for cell in cells]) for line, cells in rows]
    comments = {row.line for row in rows if _COMMENT.match(lines[row.line]) and row.cells[0] != "#"}
    comments |= {row.line for row in rows if delimiter == SPACES and row.cells[:1] == ["#"]}
    kinds = _body_kinds([row for row in rows if row.line not in comments])
    rows = rows[: len(rows) - count_notes(reversed(rows))] if len(kinds) > 1 else rows
    width = len(kinds)
    for row in rows if width > 1 else ():  # Remarks may stand beside the table, with an empty column between.
        if any(row.cells[width:]) and not row.cells[width] and _is_values(Row(0, row.cells[:width]), kinds):
            del row.cells[width:]
    first = _settle_first(rows, _first_values(rows, kinds, comments), kinds, comments, options.header)
    above = [_uncommented(row) if row.line in comments else row for row in rows[:first]]
    above = [row for row in above if any(row.cells) and (len(kinds) > 1 or row.line not in comments)]
    numbered = [row.cells[:1] for row in rows[first : first + 3]] == [["1"], ["2"], ["3"]]
    header = None if options.header is False else _header(above, kinds, bool(options.header), numbered)
    if header and width == 1 and len(above) > 1 and header.line + 1 < rows[first].line and _is_setting(header):
        header = None
    first = _with_leading_gaps(rows, first, width, header, bool(options.header))
    spare = len(header.cells) - width if header else 0
    body = [row.cells[:width] for row in rows[first:] if width <= len(row.cells) <= width + spare]
    if not body:
        raise Fault("holds no rows of numbers.")
    _refuse_longer_table(above, len(body), rows[first].line if header is None else header.line)
    # Settings may stand beside the first rows, with an empty column between.
    beside = next((at for at, kind in enumerate(kinds) if kind != EMPTY), 0) if not header else 0
    columns = list(zip(*body, strict=True))
    kinds = [column_kind(column) for column in columns]
    kinds = [NUMBER if kind == TEXT and holds_readings(columns[at]) else kind for at, kind in enumerate(kinds)]
    if beside > 1 and kinds[0] == TEXT and kinds[beside - 1] == EMPTY:
        kinds[: beside - 1] = [TEXT] * (beside - 1)
    numbers = (cell for cells in body for cell, kind in zip(cells, kinds, strict=True) if kind == NUMBER)
    decimal = options.decimal or decimal_mark(numbers, delimiter)
    if not options.decimal and decimal == "." and delimiter != ",":
        for column in columns:
            require_clear_points(column)
    if not header and options.header is None and above and delimiter == "," and decimal is None:
        _refuse_split_numbers(above[-1], kinds)
    names = header.cells[:width] if header else None
    return Layout(delimiter, decimal, rows[first].line, names, kinds, body, GAPS | set(options.gaps), spare)


def _refuse_longer_table(above: Sequence[Row], length: int, start: int) -> None:
    """The layout follows the last rows, so a summary of another width could pass for the table above it."""
    if len(above) > length and sum(kind_of(row.cells[0]) in _VALUES for row in above) > max(length, 8):
        cause = f"holds a second table from line {start + 1:,}. Save the first alone, or read the second with "
        raise Unclear(cause, Option("skip_rows", start), ".")


def _refuse_split_numbers(above: Row, kinds: Sequence[str]) -> None:
    """Decimal commas that are not quoted give each number two cells under one name."""
    unnamed = len(kinds) - len(above.cells)
    if len(above.cells) > 1 and is_time_name(above.cells[0]) and 0 < 2 * unnamed == kinds.count(NUMBER):
        cause = f"line {above.line + 1} has too few names for its rows, as if decimal commas had split the numbers. "
        raise Unclear(cause, "Save it with another delimiter, or pass ", Option("header", False), " if they are whole.")


def _is_setting(row: Row) -> bool:
    """Whether a line above one column holds a name and its value."""
    return re.search("[,;\t:=]", _without_unit(row.cells[0])) is not None


def find_delimiter(lines: Sequence[str], options: Options) -> str:
    """The first delimiter that splits the last lines into nothing but values, or else the first that frees any."""
    numbered = [at for at, line in enumerate(lines) if _DIGIT.search(line) and not _COMMENT.match(line)]
    for blank in reversed([at for at, line in enumerate(lines) if not line.strip()]):  # A legend may follow the table.
        if _hold_values([lines[at][:2000] for at in numbered[-9:] if at > blank]):
            break
        numbered = [at for at in numbered if at < blank] or numbered
    sample = [lines[at][:2000] for at in numbered[-9:]]
    shares = {delimiter: _share_of_values(sample, delimiter) for delimiter in _DELIMITERS}
    usable = [delimiter for delimiter, share in shares.items() if share]
    delimiter = next((each for each in usable if shares[each] > 0.9), usable[0] if usable else NO_DELIMITER)
    if delimiter not in (",", NO_DELIMITER):
        return delimiter
    return _settle_commas(lines, numbered, options.decimal) or delimiter


def _hold_values(lines: Sequence[str]) -> bool:
    """Whether they may be rows. Prose has spaces too, and a number here and there."""
    is_split = any(_share_of_values(lines, each) > (0.25 if each == SPACES else 0) for each in _DELIMITERS)
    return is_split or any(kind_of(line.strip()) in _VALUES for line in lines)


def _share_of_values(lines: Sequence[str], delimiter: str) -> float:
    """The share of cells that are not text, or 0 if the delimiter frees no value in most lines."""
    rows = [
        [kind_of(cell) for cell in row.cells] for line in lines if delimiter in line for row in split([line], delimiter)
    ]
    rows = [kinds for kinds in rows if len(kinds) > 1 and any(kind in _VALUES for kind in kinds)]
    if not rows or 2 * len(rows) < len(lines):
        return 0.0
    return 1 - sum(kinds.count(TEXT) for kinds in rows) / sum(map(len, rows))


def _settle_commas(lines: Sequence[str], numbered: Sequence[int], decimal: str | None) -> str | None:
    """The delimiter of lines such as 28,78, which may be two numbers or one. None if the lines are not like that."""
    first = next((at for at in numbered if is_number(lines[at].strip())), len(lines))
    pairs = [lines[at].strip() for at in numbered if at >= first and "," in lines[at]]
    if not pairs or decimal == "." or not all(re.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?", line) for line in pairs):
        return None
    if decimal == ",":
        return NO_DELIMITER
    above = next((line for line in reversed(lines[:first]) if line.strip()), "")
    if "," in above and (above == lines[first - 1] or sum(bool(line.strip()) for line in lines[:first]) == 1):
        return ","
    is_named = above and above == lines[first - 1] and not _COMMENT.match(above) and _is_name(above)
    if is_named or any(re.search(r",0\d", line) for line in pairs):  # No whole number starts with a zero.
        return NO_DELIMITER
    raise Unclear(
        f"{pairs[0]!r} may be two columns or one number with a decimal comma. Pass ",
        *(Option("delimiter", ","), " for the first, or ", Option("decimal", ","), " for the second."),
    )


def _is_name(line: str) -> bool:
    """Whether a line above a single column is more like its name than like a title."""
    return len(_without_unit(line).split()) <= 2 and ":" not in line


def _without_unit(name: str) -> str:
    return re.sub(r"[(\[].*", "", name)


def _body_kinds(rows: Sequence[Row]) -> list[str]:
    """What each column holds, judged by the last rows, which are the least likely to be titles."""
    valued = list(islice((cells for _, cells in reversed(rows) if any(kind_of(cell) in _VALUES for cell in cells)), 9))
    if not valued:
        last = next((row for row in reversed(rows) if any(row.cells)), None)
        example = f" Line {last.line + 1:,} reads {' '.join(last.cells)[:60]!r}." if last else ""
        if rows and rows[-1].line + 1 >= HEAD_LINES:
            cause = f"holds no rows of numbers in its first {HEAD_LINES:,} lines.{example}"
            raise Unclear(f"{cause} If they start later, pass ", Option("skip_rows"), ".")
        raise Fault(f"holds no rows of numbers.{example}")
    width = Counter(sorted(map(len, valued), reverse=True)).most_common(1)[0][0]  # The widest wins a tie.
    sample = [cells for cells in valued if len(cells) == width]
    return [column_kind(column) for column in zip(*sample, strict=True)]


def _fit(row: Row, kinds: Sequence[str]) -> tuple[int, int]:
    """How many of the row's cells are values of their column's kind, and how many are of another."""
    pairs = [(kind_of(cell), kind) for cell, kind in zip(row.cells, kinds, strict=False) if kind != TEXT]
    fitting = sum(found == kind or (kind == EMPTY and found in _VALUES) for found, kind in pairs if found != EMPTY)
    return fitting, sum(found not in (kind, EMPTY) and kind != EMPTY for found, kind in pairs)


def _is_values(row: Row, kinds: Sequence[str]) -> bool:
    fitting, clashing = _fit(row, kinds)
    return fitting > 0 and not clashing and len(row.cells) == len(kinds)


def _first_values(rows: Sequence[Row], kinds: Sequence[str], comments: set[int]) -> int:
    """The first row that fits the columns, but for a row of settings that is sparse or set apart above their names."""
    fitting = (at for at, row in enumerate(rows) if row.line not in comments and _is_values(row, kinds))
    first, second = next(fitting, len(rows)), next(fitting, 0)
    between = rows[first + 1 : second]
    if not any(2 * _fit(row, kinds)[1] > len(kinds) > 1 for row in between):
        return first
    return second if not any(between[0].cells) or 2 * _fit(rows[first], kinds)[0] < len(kinds) else first


def _settle_first(
    rows: Sequence[Row], first: int, kinds: Sequence[str], comments: set[int], header: bool | None
) -> int:
    """Tell a header of numbers from a first row, and a faulty first row from a title, which would go unread."""
    written = [at for at in range(first) if any(rows[at].cells) and rows[at].line not in comments]
    if header:
        return first if written and len(rows[written[-1]].cells) >= len(kinds) - 1 else first + 1
    if not written and first < len(rows) - 1 and header is None and len(kinds) > 1:
        cells, count = rows[first].cells, [str(number) for number in range(len(kinds))]
        if cells == ["", *count[:-1]]:  # As pandas writes unnamed columns.
            return first + 1
        if cells == count and not any(cell.lstrip("-").isdecimal() for row in rows[first + 1 :] for cell in row.cells):
            raise Unclear(f"line {rows[first].line + 1} counts from 0, as numbered columns would. ", *_NAME_HEADER)
    is_top = header is None and first < len(rows) - 1 and kinds[0] == TEXT and first - 1 not in written
    if is_top and _counts_across(rows[first]) and not _counts_across(rows[first + 1]):
        raise Unclear(f"line {rows[first].line + 1} counts from column to column, as years would. ", *_NAME_HEADER)
    if len(kinds) == 1 and written[-2:] == [first - 2, first - 1] and _is_spoiled(rows[first - 2 : first]):
        return first - 1
    for at in reversed(written):
        cells, (fitting, clashing) = rows[at].cells, _fit(rows[at], kinds)
        is_title = not fitting or (clashing and (len(cells) != len(kinds) or any(map(is_time_name, cells))))
        is_apart = at < first - 1 and len(written) == written.index(at) + 1 and clashing
        if (is_title or is_apart) and not all(cell in GAPS for cell in cells):
            break
        first = at
    return first


def _counts_across(row: Row) -> bool:
    numbers = [int(cell) for cell in row.cells if cell.isdecimal() and len(cell) < 9]
    return len(numbers) > 7 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _is_spoiled(rows: Sequence[Row]) -> bool:
    """Whether two lines above one column are its name and a number such as <0.05, not a title and a name."""
    name, below = (" ".join(row.cells) for row in rows)
    return len(_without_unit(name).split()) == 1 and _HEDGED_NUMBER.fullmatch(below) is not None


def _uncommented(row: Row) -> Row:
    name = _COMMENT.sub("", row.cells[0], count=1)
    return Row(row.line, [name, *row.cells[1:]] if name else row.cells[1:])


def _header(above: Sequence[Row], kinds: Sequence[str], insist: bool, numbered: bool) -> Row | None:
    """The row of names: the last above the values, unless that gives units or has a name twice."""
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
    if any(kind_of(cell) in _VALUES for cell in upper) or len(upper) > len(lower):
        return False
    times = [any(map(is_time_name, cells)) for cells in (upper, lower)]
    units = [sum(_UNIT.fullmatch(cell) is not None for cell in cells[: len(kinds)]) for cells in (upper, lower)]
    # Lone letters such as t and v are names as often as units.
    mostly_units = 2 * units[1] >= len(kinds) and units[1] >= units[0] and not times[1]
    return (mostly_units and all(upper[1:])) or (times == [True, False] and all(upper))


def _as_names(row: Row, kinds: Sequence[str], insist: bool, numbered: bool, may_be_longer: bool) -> Row | None:
    """The row with a name for each column and perhaps a few more, if it names most of them."""
    cells, width = row.cells, len(kinds)
    if len(cells) > width:  # Spaces part a unit from its name.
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


def _with_leading_gaps(rows: Sequence[Row], first: int, width: int, header: Row | None, insist: bool) -> int:
    """Empty rows above the first value are gaps if they follow the header or open the file, and not after a title."""
    if width == 1 and header and not insist and len(_without_unit(header.cells[0]).split()) > 1:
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

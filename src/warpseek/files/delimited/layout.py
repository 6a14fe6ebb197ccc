"""Finding, from the first lines of a text table, its delimiter, its columns' kinds and its decimal mark."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from ...inputs.columns import is_time_name
from ...inputs.errors import Option
from ..options import Options, is_number
from ..reader import Fault, Unclear
from ..table.column import CONVINCING_ROWS, EMPTY, NUMBER, TEXT
from .cells import (
    GAPS,
    NO_DELIMITER,
    SPACES,
    VALUES,
    Row,
    column_kind,
    count_notes,
    find_decimal,
    kind_of,
    kind_with_readings,
    require_clear_points,
    split,
)
from .header import COMMENT, find_head, is_header_of_numbers, is_values, with_leading_gaps, without_unit
from .lines import HEAD_LINES

_DELIMITERS = ("\t", ";", "|", ",", SPACES)
_DIGIT = re.compile(r"\d")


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
    units: Sequence[str] = ()
    """The row below the names, if it has a cell for each."""


def find_layout(lines: Sequence[str], options: Options) -> Layout:
    """The layout of a table that starts with these lines."""
    lines = ["" if at < options.skip_rows or line[:-1] == "sep=" else line for at, line in enumerate(lines)]
    delimiter = options.delimiter or find_delimiter(lines, options)
    rows = list(split(lines, delimiter))
    if options.gaps:
        rows = [Row(line, ["NA" if cell in options.gaps else cell for cell in cells]) for line, cells in rows]
    dashes = _blank_dashes(row.cells for row in rows if "--" in lines[row.line])
    comments = {row.line for row in rows if COMMENT.match(lines[row.line]) and row.cells[0] != "#"}
    comments |= {row.line for row in rows if delimiter == SPACES and row.cells[:1] == ["#"]}
    kinds = _body_kinds([row for row in rows if row.line not in comments])
    rows = rows[: len(rows) - count_notes(reversed(rows), kinds)] if len(kinds) > 1 else rows
    width = len(kinds)
    for row in rows if width > 1 else ():  # Remarks may stand beside the table, with an empty column between.
        if any(row.cells[width:]) and not row.cells[width] and is_values(Row(0, row.cells[:width]), kinds):
            del row.cells[width:]
    above, header, first = find_head(rows, kinds, comments, options.header)
    if header is None and options.header is None and first < len(rows) - 1:
        below = [row.cells for row in rows[first + 1 :] if any(row.cells)]
        if below and is_header_of_numbers(rows[first], below[0], (cells[0] for cells in below), are_classes=False):
            header, first = rows[first], first + 1
    first = with_leading_gaps(rows, first, width, header, bool(options.header))
    spare = len(header.cells) - width if header else 0
    body = [row.cells[:width] for row in rows[first:] if width <= len(row.cells) <= width + spare]
    if not body:
        raise Fault("holds no rows of numbers.")
    _refuse_table_above(above, len(body), rows[first].line if header is None else header.line)
    # Settings may stand beside the first rows, with an empty column between.
    beside = next((at for at, kind in enumerate(kinds) if kind != EMPTY), 0) if not header else 0
    columns = list(zip(*body, strict=True))
    kinds = [kind_with_readings(column) for column in columns]
    if beside > 1 and kinds[0] == TEXT and kinds[beside - 1] == EMPTY:
        kinds[: beside - 1] = [TEXT] * (beside - 1)
    quantities = [column for column, kind in zip(columns, kinds, strict=True) if kind == NUMBER]
    decimal = options.decimal or find_decimal(quantities, delimiter)
    if not options.decimal and decimal == "." and delimiter != ",":
        for column in columns:
            require_clear_points(column)
    if not header and options.header is None and above and delimiter == "," and decimal is None:
        _refuse_split_numbers(above[-1], kinds)
    names = header.cells[:width] if header else None
    units = next((row.cells for row in above if header and row.line > header.line and len(row.cells) == width), [])
    return Layout(
        delimiter, decimal, rows[first].line, names, kinds, body, GAPS.union(options.gaps, dashes), spare, units
    )


def _blank_dashes(rows: Iterable[list[str]]) -> set[str]:
    """Make gaps of the runs of dashes that stand beside numbers, and return them. A row of nothing else is a rule."""
    dashes = set[str]()
    for cells in rows:
        if any(map(is_number, cells)):
            dashes.update(cell for cell in cells if len(cell) > 1 and not cell.strip("-"))
            cells[:] = ["NA" if cell in dashes else cell for cell in cells]
    return dashes


def _refuse_table_above(above: Sequence[Row], length: int, start: int) -> None:
    """The layout follows the last rows, so a table above them of another width could pass for titles."""
    kinds = [set(map(kind_of, row.cells)) for row in above if kind_of(row.cells[0]) in VALUES]
    if len(kinds) > max(length, 8) or sum(TEXT not in each for each in kinds) > CONVINCING_ROWS:
        cause = f"holds a second table from line {start + 1:,}. Save the first alone, or read the second with "
        raise Unclear(cause, Option("skip_rows", start), ".")


def _refuse_split_numbers(above: Row, kinds: Sequence[str]) -> None:
    """Decimal commas that are not quoted give each number two cells under one name."""
    unnamed = len(kinds) - len(above.cells)
    if len(above.cells) > 1 and is_time_name(above.cells[0]) and 0 < 2 * unnamed == kinds.count(NUMBER):
        cause = f"line {above.line + 1} has too few names for its rows, as if decimal commas had split the numbers. "
        raise Unclear(cause, "Save it with another delimiter, or pass ", Option("header", False), " if they are whole.")


def find_delimiter(lines: Sequence[str], options: Options) -> str:
    """The first delimiter that splits the last lines into nothing but values, or else the first that frees any."""
    numbered = [at for at, line in enumerate(lines) if _DIGIT.search(line) and not COMMENT.match(line)]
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
    return is_split or any(kind_of(line.strip()) in VALUES for line in lines)


def _share_of_values(lines: Sequence[str], delimiter: str) -> float:
    """The share of cells that are not text, or 0 if the delimiter frees no value in most lines."""
    rows = [
        [kind_of(cell) for cell in row.cells] for line in lines if delimiter in line for row in split([line], delimiter)
    ]
    rows = [kinds for kinds in rows if len(kinds) > 1 and any(kind in VALUES for kind in kinds)]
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
    is_named = above and above == lines[first - 1] and not COMMENT.match(above) and _is_name(above)
    if is_named or any(re.search(r",0\d", line) for line in pairs):  # No whole number starts with a zero.
        return NO_DELIMITER
    raise Unclear(
        f"{pairs[0]!r} may be two columns or one number with a decimal comma. Pass ",
        *(Option("delimiter", ","), " for the first, or ", Option("decimal", ","), " for the second."),
    )


def _is_name(line: str) -> bool:
    """Whether a line above a single column is more like its name than like a title."""
    return len(without_unit(line).split()) <= 2 and ":" not in line


def _body_kinds(rows: Sequence[Row]) -> list[str]:
    """What each column holds, judged by the last rows, which are the least likely to be titles."""
    valued = list(islice((cells for _, cells in reversed(rows) if any(kind_of(cell) in VALUES for cell in cells)), 9))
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

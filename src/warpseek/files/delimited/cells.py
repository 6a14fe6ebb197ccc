"""Lines of text as rows of cells, and what each cell holds."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice
from typing import NamedTuple

import numpy as np

from ...inputs.errors import Option
from ..options import is_number
from ..reader import Unclear
from ..table import spellings
from ..table.column import CLOCK, CONVINCING_ROWS, DATE, EMPTY, NUMBER, TEXT
from ..table.steps import recur_regularly

VALUES = (NUMBER, DATE, CLOCK)
SPACES = " "
"""The delimiter that stands for any run of spaces and tabs."""
NO_DELIMITER = "\x1f"
"""The delimiter of a table with one column: a character that text does not hold."""
GAPS = frozenset(
    ["", "?", "NA", "na", "N/A", "n/a", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NAN", "NaT", "null", "NULL", "None"]
)

# A column of these was meant as numbers. It is read or refused as such, and never set aside as text.
_DRESSED_NUMBER = re.compile(
    r"\(?[-+−－]?[$€£]?\d+([.,'’\s]\d{3})*([.,．]\d+)?(\s?[%€]|\s[°a-zµ/]{1,5})?[-)]?"
    r"|\S{0,8}\s-?\d+[.,]\d{3,}|-?\d+[.,]\d+([°a-z/]{1,5}|d[-+]\d+)|-?\d+°[cf]?"
    r"|[-+] +\d+([.,]\d+)?|#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)",
    re.IGNORECASE,
)
_WITH_UNIT = re.compile(
    r"""((?:[a-z]{0,2}\$|[€£¥₹]|[a-z]\w{0,20} ?[:(]|\w{0,20} ?=|\[) ?"?|)"""  # A currency, a label or a bracket.
    r"[-+−]?[0-9](?:[\d.,'’\s]*\d)?(?:e[-+]\d+)?"
    r"(\s?[^-−+\d\s.,:_/('][^-+\s014-9]{0,9}|)",
    re.IGNORECASE,
)
UNIT = re.compile(
    r"|-|[(\[].*[)\]]|.{0,3}[°%²µ\ufffd].{0,3}|\w{1,4}/[\w^/]{1,5}|(yy|dd|hh|mm)[-ymdhs:/. ]*"
    r"|[numkh]?([smgvawntjlcfk]|hz|pa|wh|bar)|units?|secs?|seconds|min|h|deg ?[cf]?|degrees"
    r"|yr|mo|dy|hr|mn|rad|dps|rpm|bpm|ppm|db|psi|mmhg|cm|counts?|utc|a\.?u\.?",
    re.IGNORECASE,
)
MULTIPLIER = re.compile(r"(?<=\d)([KB]|\s?(k|M|[BbMm]n))(?=\s?[$€£¥₹]?[\"\])]*$)")
"""What may stand for thousands, millions or billions after a number. Set off by a space, K and B are units."""
GROUP_MARKS = {decimal: f"{other}'’ \xa0\u2007\u2009\u202f" for decimal, other in (".,", ",.")}
"""What may part the thousands, for each decimal mark."""
GROUPED = {
    decimal: re.compile(rf"[-+]?[1-9][0-9]{{0,2}}([{marks}][0-9]{{3}})+([{decimal}][0-9]*)?")
    for decimal, marks in GROUP_MARKS.items()
}
_ALPHANUMERIC = re.compile(r"[^\W_]")
_PROSE = re.compile(r"[#(*<`]|[^\W\d]+( [^\W\d]+){2}")  # Unlike the start of a row that was cut short.
_PADDED = re.compile(r"""[\s'"]""")


class Row(NamedTuple):
    line: int
    """The index of the line on which it starts."""
    cells: list[str]
    """Empty for a blank line."""


def split(lines: Sequence[str], delimiter: str) -> Iterator[Row]:
    if delimiter == SPACES:
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    for cells in reader:
        if _PADDED.search(lines[line]):
            cells = list(map(_bare if "'" in lines[line] else str.strip, cells))
            cells = cells if len(cells) > 1 or lines[line].strip() else []
        yield Row(line, cells)
        line = reader.line_num


def _bare(cell: str) -> str:
    """Without padding, and without the single quotes that PhysioNet's exports use."""
    cell = cell.strip()
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == "'" else cell


def kind_of(cell: str) -> str:
    if cell in GAPS:
        return EMPTY
    if is_number(cell):
        return NUMBER
    if match := spellings.spelling(cell):
        return DATE if spellings.has_date(match) else CLOCK
    return NUMBER if len(cell) < 40 and _DRESSED_NUMBER.fullmatch(cell) else TEXT


def count_notes(upwards: Iterable[Row], kinds: Sequence[str]) -> int:
    """How many of a table's rows, given from the last, are notes below a blank row or a line of prose.

    A note holds only words. It may add one value, as in "Weight : 2 mg", if it neither starts nor is as wide as a row.
    """
    count = 0
    for seen, row in enumerate(upwards, 1):
        values = (at for at, cell in enumerate(row.cells) if cell and kind_of(cell) != TEXT)
        may_add_value = kinds[0] in VALUES and len(row.cells) not in (2, len(kinds))
        if (first := next(values, None)) is not None and not (first and may_add_value and next(values, None) is None):
            break
        may_be_prose = len(row.cells) == 1 or (may_add_value and first is None)  # Spaces may have split it.
        if not any(row.cells) or (may_be_prose and _PROSE.match(" ".join(row.cells))):
            count = seen
    return count


def column_kind(cells: Iterable[str]) -> str:
    """What most of its cells hold, so that a stray word among numbers is an error and does not make them text."""
    filled = list(filterfalse(GAPS.__contains__, cells))
    # A placeholder such as - says nothing of the column.
    counts = Counter(map(kind_of, islice(filter(_ALPHANUMERIC.search, filled), 100)))
    kind = max((NUMBER, DATE, CLOCK, TEXT), key=counts.__getitem__)
    if kind == TEXT:  # A word such as ERR may fill most rows of a signal, but it is always the same word.
        distinct = Counter(map(kind_of, islice(dict.fromkeys(filled), 100)))
        return NUMBER if distinct[NUMBER] > 4 * distinct[TEXT] else TEXT
    return kind if counts[kind] else TEXT if filled else EMPTY


def unit_of(cells: Iterable[str]) -> tuple[str, str] | None:
    """What stands before and after the number in each of these cells, if that is the same in all and not nothing."""
    units = set()
    for cell in filterfalse(GAPS.__contains__, cells):
        if is_number(cell) or not (match := _WITH_UNIT.fullmatch(cell)) or not (match[1] or match[2]):
            break
        units.add((match[1], match[2].strip()))
    return units.pop() if len(units) == 1 else None


def kind_with_readings(cells: Sequence[str]) -> str:
    kind = column_kind(cells)
    return NUMBER if kind == TEXT and holds_readings(cells) else kind


def first_distinct(cells: Iterable[str]) -> list[str]:
    """Enough different cells to judge a column by, without its gaps."""
    return list(islice(dict.fromkeys(filterfalse(GAPS.__contains__, cells)), 99))


def holds_readings(cells: Sequence[str]) -> bool:
    """Whether they are many numbers in one wrapping, such as temp=20.5 or 230V, and no codes.

    Whole numbers must end in a unit that no room or tenor does, as 102A and 3M do, and not recur as labels would.
    """
    unit, distinct = unit_of(cells[:9]), first_distinct(cells)
    if unit is None or len(distinct) <= 4 or not all(unit_of([cell]) == unit for cell in distinct):
        return False
    is_unit = unit[1] in ("V", "W", "K") or (len(unit[1]) > 1 and unit[1].isalpha() and UNIT.fullmatch(unit[1]))
    may_be_whole = is_unit and len(cells) > CONVINCING_ROWS and not recur_regularly(np.array(cells), times=2)
    return bool(may_be_whole) or any(re.search(r"\d[.,]\d", cell) for cell in distinct)


def require_clear_points(cells: Sequence[str]) -> None:
    """A column that leaps between 998 and 1.002 may group its thousands with points."""
    pointed = [cell for cell in cells if "." in cell]
    may_group = len(pointed) > 3 and all(map(GROUPED[","].fullmatch, pointed))
    if may_group and any(len(cell) == 3 and cell.isdecimal() for cell in cells):
        raise _ask_decimal("point", pointed[0], ".", ",")


def _ask_decimal(noun: str, cell: str, mark: str, other: str) -> Unclear:
    return Unclear(
        f"the {noun} in {cell!r} may be a decimal mark or may group thousands. Pass ",
        *(Option("decimal", mark), " for the first, or ", Option("decimal", other), " for the second."),
    )


def find_decimal(quantities: Sequence[Sequence[str]], delimiter: str) -> str | None:
    """The decimal mark of these equally many cells of each quantity, or None if they are whole numbers."""
    with_commas = [text for text in map(" ".join, quantities) if "," in text]
    if with_commas and all(t.count(".") > t.count(",") and not re.search(r"\.\d{3}[.,]", t) for t in with_commas):
        return "."  # A stray comma must not turn every point into a mark of thousands.
    return decimal_mark(chain.from_iterable(zip(*quantities, strict=True)), delimiter)


def decimal_mark(cells: Iterable[str], delimiter: str) -> str | None:
    """The mark that these cells use, or None if they hold only whole numbers."""
    marked = list(islice((cell for cell in cells if ("." in cell or "," in cell) and kind_of(cell) == NUMBER), 500))
    if not marked:
        return None
    votes: Counter[str] = Counter()
    for cell in marked:
        last = max(".,", key=cell.rfind)
        other = "." if last == "," else ","
        if not GROUPED[other].fullmatch(cell):
            votes[last] += 1
        elif cell.count(last) > 1:
            votes[other] += 1
    if votes:
        return votes.most_common(1)[0][0]
    # Semicolons part the cells where commas are decimal marks, so there it is a point that is in doubt.
    mark, other = (",", ".") if "," in marked[0] else (".", ",")
    if (mark == ",") == (delimiter == ";"):
        return mark
    raise _ask_decimal("comma" if mark == "," else "point", marked[0], mark, other)


def plain_number(cell: str, decimal: str) -> str:
    """A number without the marks that group its thousands, and with an ASCII minus. Anything else stays as it is."""
    if cell.startswith("−"):
        cell = f"-{cell[1:]}"
    return re.sub(rf"[^-0-9{decimal}]", "", cell) if GROUPED[decimal].fullmatch(cell) else cell

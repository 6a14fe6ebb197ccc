"""Which of a table's rows are cases, and which of its columns are labels and samples."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...inputs.arrays import Doubles
from .cases import MISSING, Malformed, as_number

LABEL_NAMES = ("label", "class", "target", "class_label", "classlabel")
INDEX_NAMES = ("index", "id", "unnamed: 0")
_KNOWN_NAMES = (*LABEL_NAMES, *INDEX_NAMES, "")
_STATISTICS = ("sum", "mean", "average", "avg", "median", "std", "stdev", "sd", "min", "max", "count", "all")
_TOTAL = re.compile(r"\b(sub)?totals?\b")
_BEGINS_AS_NUMBER = re.compile(r"\W*\d")
_DIGIT = re.compile(r"\d")
_LONG_RUN = 16


class Row(NamedTuple):
    line: int
    cells: list[str]


def count_numbers(cells: list[str]) -> int:
    return sum(_number(cell) is not None for cell in cells)


def take_header(rows: list[Row], header: bool | None) -> tuple[Row, list[Row]]:
    """The columns' names, if any, and the rows of cases. Titles, and the repeated header of joined files, go."""
    first = next((place for place, row in enumerate(rows) if _is_case(row, rows[place + 1 : place + 2])), None)
    if first is None:
        raise Malformed(rows[0].line if rows else None, "found no row that holds a label and then numbers.")
    least, cases = len(rows[first].cells) - 1, rows[first:]
    words = [row for row in rows[:first] if sum(bool(cell.strip()) for cell in row.cells) >= least > 0]
    if words:
        names = words[0]
    elif header or (header is None and _is_header(cases[0], cases[1:])):
        names = cases[0]
    else:
        return Row(0, []), cases
    cases = [row for row in cases if row.cells != names.cells] if words or _has_words(names) else cases[1:]
    labels = {_name(row.cells[0]) for row in cases} - {""}
    damaged = [row for row in words if _name(row.cells[0]) in labels]  # Kept, so that their text is reported.
    return Row(names.line, [_name(cell) for cell in names.cells]), damaged + cases


def find_columns(header: Row, rows: list[Row]) -> tuple[int, list[int]]:
    """The label's column, and those of an index or notes. Any other that stands apart from the samples is an error."""
    names = header.cells
    named = next((place for place, name in enumerate(names) if name in LABEL_NAMES), None)
    unique = len({row.cells[0] for row in rows}) == len(rows) > 1
    if named is not None and unique and all(len(row.cells) == len(names) + 1 and row.cells[-1].strip() for row in rows):
        names, named = ["", *names], named + 1  # R gives its column of row names no cell in the header.
    indexes = [place for place, name in enumerate(names) if name in INDEX_NAMES or not (place or name)]
    if named is not None:
        indexes += [
            place for place in range(len(names)) if place not in (named, *indexes) and _is_notes(names, rows, place)
        ]
    others = [place for place, name in enumerate(names) if name and place not in (named, *indexes)]
    label, apart = named, _unnumbered(names, others)
    if label is None:
        is_index = 0 in indexes and unique  # One that repeats itself holds the labels, whatever its name.
        label = apart[0] if len(apart) == 1 and (is_index or 0 not in indexes) else 0
        if is_index and label == 0:
            raise Malformed(
                rows[0].line,
                "the first column looks like an index, so the labels' column is in doubt. Name it label in the header.",
            )
    if others and label < others[-1]:
        apart += [place for place in others if place < label]
    if stray := [names[place] for place in apart if place != label]:
        raise Malformed(
            header.line,
            f"the column {stray[0][:40]!r} seems to be neither the label nor a sample. Delete it, or name it id to "
            "skip it. If it is a sample, number it and put it with the others.",
        )
    return label, [place for place in indexes if place != label]


def _is_notes(names: list[str], rows: list[Row], place: int) -> bool:
    """Whether a column holds words and no number, under a name that is not a numbered sample's."""
    cells = () if _DIGIT.search(names[place]) else [_name(row.cells[place]) for row in rows if place < len(row.cells)]
    return not MISSING.issuperset(cells) and not any(map(_BEGINS_AS_NUMBER.match, cells))


def _unnumbered(names: list[str], columns: list[int]) -> list[int]:
    """Where most of these columns are numbered, the rest. The x of x, x.1, x.2 counts as numbered."""
    stems = {names[place].rstrip("0123456789").rstrip(".+-_ ") for place in columns if _DIGIT.search(names[place])}
    rest = [place for place in columns if not _DIGIT.search(names[place]) and names[place] not in stems]
    return rest if len(columns) - len(rest) >= max(len(rest), 2) else []


def require_no_summary(labels: list[str], cases: list[tuple[int, Doubles]]) -> None:
    """A spreadsheet's row of totals or means, above or below the cases, would pass for a class of one."""
    names = [_name(label) for label in labels]
    for place, rest in (-1, slice(-1)), (0, slice(1, None)):
        if len(names) < 3 or names[place] in names[rest]:
            continue
        (line, values), apart = cases[place], _stands_apart(names[place], names[rest])
        named = _TOTAL.search(names[place]) or (apart and names[place] in _STATISTICS)
        if named or (as_number(names[place]) is None and _sums_up(values, [series for _, series in cases[rest]])):
            raise Malformed(
                line,
                f"the row {labels[place][:40]!r} looks like a summary of the others. "
                "Delete it, or if it is a case, move it between two others.",
            )


def _sums_up(values: Doubles, others: list[Doubles]) -> bool:
    """Whether these are the columns' sums or means, to the few digits that a spreadsheet may have saved."""
    if len(others) < 3 or any(len(series) != len(values) for series in others) or len(np.unique(values)) < 2:
        return False
    with np.errstate(all="ignore"):
        table = np.array(others)
        totals = np.nansum(table, axis=0)
        means, margin = totals / np.isfinite(table).sum(axis=0), 1e-3 * np.abs(np.diff(table, axis=0)).mean()
        return any((np.abs(values - summary) < margin).all() for summary in (totals, means))


def _name(cell: str) -> str:
    return cell.strip().lower()


def _number(cell: str) -> float | None:
    return as_number(cell.replace(",", "."))


def _has_words(row: Row) -> bool:
    return count_numbers(row.cells) < sum(_name(cell) not in MISSING for cell in row.cells)


def _is_numeric(cells: list[str]) -> bool:
    """Whether a row looks like numbers, so that text in it is a fault and not a title or a column's name."""
    values = [cell.strip() for cell in cells[1:] if cell.strip()]
    numbers = sum(cell.lower() in MISSING or bool(_BEGINS_AS_NUMBER.match(cell)) for cell in values)
    return bool(values) and (2 * numbers >= len(values) or as_number(cells[0]) is not None)


def _is_case(row: Row, following: list[Row]) -> bool:
    """A title such as "Run 12" is a word and a number too, but is far shorter than the row below it."""
    is_title = len(row.cells) == 2 and _has_words(row) and any(len(below.cells) > 4 for below in following)
    return _is_numeric(row.cells) and not is_title


def _is_header(row: Row, below: list[Row]) -> bool:
    """Whether a first row of numbers names the columns, as positions, times or wavelengths do."""
    cells = [_name(cell) for cell in row.cells]
    first, counts = cells[0], _counts_columns(cells)
    labels = [_name(other.cells[0]) for other in below if other.cells != row.cells]
    if set(cells[1:]) & set(LABEL_NAMES):
        return True
    if first in labels and _number(first) is None:
        return False
    if counts and first in _KNOWN_NAMES:
        return True
    if not counts:
        if _number(first) is not None:
            return False
        ordered = _runs_one_way(cells[1:])
        if first and first in _KNOWN_NAMES:
            if ordered or _has_words(Row(row.line, cells[1:])):
                return True
        elif not (ordered and (len(cells) > _LONG_RUN or _stands_apart(first, labels))):
            return False
    raise Malformed(row.line, "this row could be a header or a case. Pass header=True or header=False.")


def _counts_columns(cells: list[str]) -> bool:
    """Whether a row is like the header that pandas writes for unnamed columns."""
    named = [cell for cell in cells if cell not in _KNOWN_NAMES]
    starts = (0, 1) if len(named) < len(cells) else (0,)
    return len(cells) > 2 and any(named == [str(start + step) for step in range(len(named))] for start in starts)


def _runs_one_way(cells: list[str]) -> bool:
    numbers = [number for number in map(_number, cells) if number is not None]
    return {(a < b) - (a > b) for a, b in pairwise(numbers)} in ({1}, {-1})


def _stands_apart(label: str, others: list[str]) -> bool:
    """Whether a label that no other row has is odd for that: the others repeat, or they are numbers and it is not."""
    return len(set(others)) < len(others) or (_number(label) is None and count_numbers(others) == len(others) > 1)

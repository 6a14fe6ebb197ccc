"""The UCR archive's `.tsv` and `.txt`, and what a spreadsheet makes of them: a label and a series in each row.

Delimiters, quotes, decimal marks and gaps are those of any table. What is particular here is that rows may differ in
length, that a header may be all numbers, and which column holds the label.
"""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from ...inputs.arrays import Doubles
from ...inputs.errors import Option
from ...inputs.names import counted
from ..delimited.cells import GAPS, NO_DELIMITER, SPACES, decimal_mark, split
from ..delimited.layout import find_delimiter
from ..options import Options
from .rows import COMMENT_MARKS, INDEX_NAMES, LABEL_NAMES, Dataset, Line, as_number, parse_labels, parse_rows

_KNOWN_NAMES = (*LABEL_NAMES, *INDEX_NAMES, "")
_BEGINS_AS_NUMBER = re.compile(r"\W*\d")
_DIGIT = re.compile(r"\d")
_LONG_RUN = 16  # So many values that only rise or fall are more like wavelengths than like a case.
_CELLS_SAMPLED = 1000


def read_table(lines: list[Line], options: Options) -> Dataset:
    sample = [re.sub(r"[^\s,;|]*$", "", text[:160]) if len(text) > 160 else text for _, text in lines[-5:]]
    rows, delimiter = _unquoted(lines, find_delimiter(sample, options))
    header, rows = _take_header(_without_comments(rows, delimiter) or lines[:1], delimiter, options.header)
    label_column, skipped = _find_columns(header, rows, delimiter) if header else (0, [])
    labels, samples = _split_labels(rows, delimiter, label_column, skipped)
    if (decimal := _find_decimal(samples, delimiter, options.decimal)) == "," or options.decimal == ",":
        labels = [text if as_number(text, ",") is None else text.replace(",", ".") for text in labels]
    values, lengths = parse_rows(samples, rows, delimiter, decimal)
    if (lengths == lengths[0]).all():
        _require_no_summary(rows, labels, values.reshape(len(rows), -1))
    _require_no_odd_row(rows, (lengths[:, 0] + 1 + len(skipped)).tolist())
    return Dataset(rows, values, lengths, parse_labels(labels, rows))


def _split_labels(rows: list[Line], delimiter: str, label: int, skipped: list[int]) -> tuple[list[str], list[str]]:
    """Each row's label, and the text of its samples."""
    if label == 0 and not skipped and all(delimiter in row.text for row in rows):  # As in the archive.
        parts = [row.text.partition(delimiter) for row in rows]
        return [part[0].strip() for part in parts], [part[2] for part in parts]
    taken = sorted([label, *skipped], reverse=True)
    labels, samples, last, least = [], [], taken[0], max(taken[0], len(taken)) + 1
    for row in rows:
        cells = row.text.split(delimiter, last + 1)
        if len(cells) < least:
            raise row.fault(f"a row must hold a label and a series, but this one is {' '.join(cells)[:40]!r}.")
        labels.append(cells[label].strip())
        for column in taken:
            del cells[column]
        samples.append(delimiter.join(cells))
    return labels, samples


def _unquoted(lines: list[Line], delimiter: str) -> tuple[list[Line], str]:
    """The rows that are not empty, and a delimiter at which `str.split` gives their cells."""
    if any('"' in line.text for line in lines):
        if unclosed := next((line for line in lines if line.text.count('"') % 2 and not line.is_comment), None):
            raise unclosed.fault("the quotes in this row do not close.")
        lines = [Line(at, NO_DELIMITER.join(next(split([text], delimiter)).cells)) for at, text in lines]
        delimiter = NO_DELIMITER
    elif delimiter == SPACES:
        lines = [Line(at, _squeezed(text.replace("\t", " ").strip())) for at, text in lines]
    filler = f" {delimiter}"
    return [line for line in lines if line.text.lstrip(filler)], delimiter


def _squeezed(text: str) -> str:
    while "  " in text:
        text = text.replace("  ", " ")
    return text


def _cells(row: str, delimiter: str, most: int = _CELLS_SAMPLED) -> list[str]:
    """The row's first cells, as names are compared."""
    return [cell.strip().lower() for cell in row.split(delimiter, most)[:most]]


def _is_number(cell: str) -> bool:
    return as_number(cell) is not None or as_number(cell, ",") is not None


def _without_comments(rows: list[Line], delimiter: str) -> list[Line]:
    """A label such as #1 begins as a comment does, and so does a case that was commented out."""
    if {row.text.lstrip()[:1] for row in rows}.isdisjoint(COMMENT_MARKS):
        return rows
    labels = {_cells(row.text, delimiter, 1)[0] for row in rows if not row.is_comment}

    def is_case(label: str, *values: str) -> bool:
        return bool(label[1:2].strip()) and label[1:] not in labels and len(values) > 1 and all(map(_is_number, values))

    return [row for row in rows if not row.is_comment or is_case(*_cells(row.text, delimiter))]


def _take_header(rows: list[Line], delimiter: str, header: bool | None) -> tuple[Line | None, list[Line]]:
    """The row of names, if any, and the rows of cases. Titles, units and the repeated header of joined files go."""
    first = next((at for at in range(len(rows)) if _is_case(rows[at : at + 2], delimiter)), None)
    if first is None:
        raise rows[0].fault("found no row that holds a label and then numbers.")
    cases, least = rows[first:], min(rows[first].text.count(delimiter), _CELLS_SAMPLED)
    above = [row for row in rows[:first] if sum(map(bool, _cells(row.text, delimiter))) >= least]
    if not (above or header or (header is None and _is_header(cases, delimiter))):
        return None, cases
    names = (above or cases)[0]
    is_all_numbers = all(
        map(_is_number, filter(None, _cells(names.text, delimiter)))
    )  # A case may equal such a header.
    cases = cases[1:] if is_all_numbers and not above else [row for row in cases if row.text != names.text]
    if not cases:
        raise names.fault("there is no case below this header.")
    labels = {_cells(row.text, delimiter, 1)[0] for row in cases} - {""}
    # A row of words that has a case's label is a damaged case. It is kept, so that its text is reported.
    return names, [row for row in above if _cells(row.text, delimiter, 1)[0] in labels] + cases


def _is_case(rows: list[Line], delimiter: str) -> bool:
    """Whether the first of two rows looks like numbers, so that text in it is a fault and not a title or a name."""
    label, *values = _cells(rows[0].text, delimiter, 32)
    if len(values) == 1 and not _is_number(label) and rows[-1].text.count(delimiter) > 3:  # A title, as "Run 12" is.
        return False
    numbers = [cell in GAPS or bool(_BEGINS_AS_NUMBER.match(cell)) for cell in values if cell]
    return bool(numbers) and (2 * sum(numbers) >= len(numbers) or as_number(label) is not None)


def _is_header(rows: list[Line], delimiter: str) -> bool:
    """Whether a first row of numbers names the columns, as positions, times or wavelengths do."""
    first, *rest = cells = _cells(rows[0].text, delimiter, 1 << 16)
    if not set(LABEL_NAMES).isdisjoint(rest):
        return True
    named = [cell for cell in cells[:_CELLS_SAMPLED] if cell not in _KNOWN_NAMES]
    starts = (0, 1) if len(named) < len(cells[:_CELLS_SAMPLED]) else (0,)
    counts_up = len(cells) > 2 and any(all(cell == str(at) for at, cell in enumerate(named, start)) for start in starts)
    if _is_number(first) and not counts_up:
        return False
    labels = [_cells(row.text, delimiter, 1)[0] for row in rows[1:] if row.text != rows[0].text]
    if first in labels and not _is_number(first):
        return False
    numbers = [as_number(cell.replace(",", ".")) for cell in rest[:_CELLS_SAMPLED] if cell not in GAPS]
    is_ordered = {np.sign(b - a) for a, b in pairwise(each for each in numbers if each is not None)} in ({1}, {-1})
    if first in _KNOWN_NAMES and (counts_up or (first and (is_ordered or None in numbers))):
        return True
    is_unlike_labels = len(set(labels)) < len(labels) or (len(labels) > 1 and all(map(_is_number, labels)))
    if counts_up or (first and first in _KNOWN_NAMES) or (is_ordered and (len(cells) > _LONG_RUN or is_unlike_labels)):
        remedy = "Pass ", Option("header", True), " or ", Option("header", False), "."
        raise rows[0].fault("this row could be a header or a case. ", *remedy)
    return False


def _require_no_odd_row(rows: list[Line], widths: list[int]) -> None:
    """Rows may differ in length, but one that alone differs has lost or gained a value, or was cut short."""
    (usual, count), *others = Counter(widths).most_common()
    if count > 2 and len(others) == 1 and others[0][1] == 1:
        raise rows[widths.index(others[0][0])].fault(
            f"this row has {counted(others[0][0], 'value')}, but every other has {usual}. "
            "If the cases do differ in length, pad the shorter ones with NaN."
        )


def _find_columns(header: Line, rows: list[Line], delimiter: str) -> tuple[int, list[int]]:
    """The label's column, and those of an index or notes. Any other that stands apart from the samples is an error."""
    names = _cells(header.text, delimiter, len(header.text))
    label = next((place for place, name in enumerate(names) if name in LABEL_NAMES), None)
    is_unique = len({_cells(row.text, delimiter, 1)[0] for row in rows}) == len(rows) > 1
    if (
        label is not None
        and is_unique
        and all(row.text.rstrip(delimiter).count(delimiter) == len(names) for row in rows)
    ):
        names, label = ["", *names], label + 1  # R gives its column of row names no cell in the header.
    skipped = [place for place, name in enumerate(names) if name in INDEX_NAMES or not (place or name)]
    others = [place for place, name in enumerate(names) if name and place != label and place not in skipped]
    if label is not None and (worded := [place for place in others if not _DIGIT.search(names[place])]):
        table = [row.text.split(delimiter) for row in rows]
        skipped += [place for place in worded if _are_notes([cells[place] for cells in table if place < len(cells)])]
        others = [place for place in others if place not in skipped]
    # Where most columns are numbered, the rest stand apart. The x of x, x.1, x.2 counts as numbered.
    stems = {names[place].rstrip("0123456789").rstrip(".+-_ ") for place in others if _DIGIT.search(names[place])}
    apart = [place for place in others if not _DIGIT.search(names[place]) and names[place] not in stems]
    apart = apart if len(others) - len(apart) >= max(len(apart), 2) else []
    if label is None:
        has_index = 0 in skipped and is_unique  # One that repeats itself holds the labels, whatever its name.
        label = apart[0] if len(apart) == 1 and (has_index or 0 not in skipped) else 0
        if has_index and label == 0:
            raise rows[0].fault(
                "the first column looks like an index, so which is the label? Name it label in the header."
            )
    apart += [place for place in others if place < label < others[-1]]
    if stray := [names[place] for place in apart if place != label]:
        raise header.fault(
            f"the column {stray[0][:40]!r} seems to be neither the label nor a sample. Delete it, or name it id to "
            "skip it. If it is a sample, number it and put it with the others."
        )
    return label, [place for place in skipped if place != label]


def _are_notes(cells: list[str]) -> bool:
    return not any(map(_BEGINS_AS_NUMBER.match, cells)) and not GAPS.issuperset(map(str.strip, cells))


def _find_decimal(rows: list[str], delimiter: str, given: str | None) -> str:
    """Without a comma it is the point, whatever is given, since one option may serve two files."""
    with_commas = [row for row in rows if "," in row] if delimiter != "," else []
    if not with_commas or given:
        return given if with_commas and given else "."
    cells = [cell for row in dict.fromkeys(with_commas[:20] + rows[:20]) for cell in _cells(row, delimiter)]
    text = " ".join(cells)
    if text.count(".") > text.count(",") and not re.search(r"\.\d{3}[.,]", text):
        return "."  # A stray comma must not turn every point into a mark of thousands.
    return decimal_mark(sorted(cells, key=lambda cell: "," not in cell), delimiter) or "."


def _require_no_summary(rows: list[Line], labels: list[str], table: Doubles) -> None:
    """A spreadsheet's rows of totals or means, above or below the cases, would pass for classes of one."""
    last = len(rows) - 1
    for place, others in [(0, table[1:]), *((at, table[:at]) for at in range(last, max(last - 4, 1), -1))]:
        if len(others) < 2 or _is_number(labels[place]) or labels.count(labels[place]) > 1 or not np.ptp(table[place]):
            continue
        with np.errstate(all="ignore"):
            totals, steps = np.nansum(others, axis=0), np.abs(np.diff(others, axis=0))
            margin = 0.02 * np.nansum(steps) / np.isfinite(steps).sum()  # Few digits may have been saved.
            means = [totals / np.isfinite(others).sum(axis=0)] * (len(others) > 2)  # A third case may lie midway.
            if any((np.abs(table[place] - summary) < margin).all() for summary in [totals, *means]):
                raise rows[place].fault(
                    f"the row {labels[place][:40]!r} looks like a summary of the others. "
                    "Delete it, or if it is a case, move it among the others."
                )

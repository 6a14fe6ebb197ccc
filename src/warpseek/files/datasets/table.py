"""The UCR archive's `.tsv` and `.txt`, and what a spreadsheet makes of them: a label and a series in each row.

Titles, names, roles, decimal marks, gaps and summaries are found as in any table. What is particular here is that rows
may differ in length and be very long, and that a label may look like a comment or a name.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice, repeat

from ...inputs.columns import LABEL_NAMES
from ...inputs.names import counted
from ..delimited.cells import (
    GAPS,
    NO_DELIMITER,
    SPACES,
    Row,
    column_kind,
    find_decimal,
    kind_of,
    kind_with_readings,
    split,
)
from ..delimited.header import find_head, is_header_of_numbers
from ..delimited.layout import find_delimiter
from ..delimited.lines import HEAD_LINES, squeeze
from ..options import Options, is_number
from ..reader import Fault
from ..table.column import NUMBER, TEXT, Column
from ..table.labels import find_case_roles
from ..table.roles import LABEL
from ..table.summaries import find_summary
from .rows import Dataset, Lines, fault, is_comment, parse_labels, parse_rows

_CELLS_SAMPLED, _CELLS_JUDGED = 1000, 32


def read_table(lines: Lines, options: Options) -> Dataset:
    # A label such as #1 would make its row a comment, which has no say.
    sample = [re.sub(r"^#(?=\w)", "", text[:80]) for text in islice(reversed(lines.values()), 5)][::-1]
    rows, delimiter = _plain_rows(lines, find_delimiter(sample, options))
    rows = _without_comments(rows, delimiter) or dict([min(lines.items())])
    header, rows = _take_header(rows, delimiter, options.header)
    label, skipped = _find_columns(*header, list(rows.values()), delimiter) if header else (0, [])
    labels, samples = _split_labels(rows, delimiter, label, skipped)
    if (decimal := _find_decimal(samples, delimiter, options.decimal)) == "," or options.decimal == ",":
        labels = [text.replace(",", ".") if is_number(text.strip()) else text for text in labels]
    values, lengths = parse_rows(samples, numbers := list(rows), delimiter, decimal)
    if (lengths != lengths[0]).any():
        _require_no_odd_row(numbers, (lengths[:, 0] + 1 + len(skipped)).tolist())
    elif (row := find_summary(values.reshape(len(rows), -1), labels, are_classes=True)) is not None:
        cause = f"the row {labels[row].strip()[:40]!r} looks like a summary of the others. "
        raise fault(numbers[row], cause, "Delete it, or if it is a case, move it among the others.")
    return Dataset(numbers, values, lengths, parse_labels(labels, numbers))


def _plain_rows(lines: Lines, delimiter: str) -> tuple[Lines, str]:
    """The rows, and a delimiter at which `str.split` gives their cells."""
    if '"' in "".join(lines.values()):
        if unclosed := [line for line, text in lines.items() if text.count('"') % 2 and not is_comment(text)]:
            raise fault(unclosed[0], "the quotes in this row do not close.")
        cells = {line: next(split([text], delimiter)).cells for line, text in lines.items()}
        return {line: NO_DELIMITER.join(row) for line, row in cells.items()}, NO_DELIMITER
    if delimiter == SPACES:
        squeezed = squeeze("\n".join([*lines.values(), ""]).encode()).decode()
        return dict(zip(lines, squeezed.lstrip(" ").split("\n"), strict=False)), delimiter
    return lines, delimiter


def _cells(row: str, delimiter: str, most: int = _CELLS_SAMPLED) -> list[str]:
    """The row's first cells, and its last, where a label may stand."""
    cells = row.split(delimiter, most - 1)
    cells[-1] = cells[-1].rpartition(delimiter)[2]
    return list(map(str.strip, cells))


def _labels(rows: Iterable[str], delimiter: str) -> Iterator[str]:
    return (row.partition(delimiter)[0].strip().lower() for row in rows)


def _without_comments(rows: Lines, delimiter: str) -> Lines:
    """Empty rows go too. A label such as #1 begins as a comment does, and so does a case that was commented out."""
    if all(first.isalnum() or first == "-" for first in {row[:1] for row in rows.values()}):
        return rows
    rows = {line: row for line, row in rows.items() if row.lstrip(f" {delimiter}")}
    labels = set(_labels(filterfalse(is_comment, rows.values()), delimiter))

    def is_case(label: str, *values: str) -> bool:
        are_samples = len(values) > 1 and any(values) and all(is_number(cell) or cell in GAPS for cell in values)
        return are_samples and bool(label[1:2].strip()) and label[1:].lower() not in labels

    return {line: row for line, row in rows.items() if not is_comment(row) or is_case(*_cells(row, delimiter))}


def _take_header(rows: Lines, delimiter: str, header: bool | None) -> tuple[tuple[int, str] | None, Lines]:
    """The line of names, if any, and the rows of cases. Titles, units and the repeated header of joined files go."""
    lines, texts = list(rows), list(rows.values())
    names, titles = _find_names(texts, delimiter, lines[0])
    if names is None and header is not False:
        others = list(filter(texts[titles].__ne__, texts[titles + 1 :]))
        row, second = Row(lines[titles] - 1, texts[titles].split(delimiter)), "".join(others[:1]).split(delimiter)
        if header or is_header_of_numbers(row, second, _labels(others, delimiter), are_classes=True):
            names = titles
    first = titles + (names == titles)
    if not first:
        return None, rows
    # A row that is all numbers is not looked for again, as a case may equal it.
    worded = {text for text in texts[:first] if not all(map(is_number, filter(None, _cells(text, delimiter))))}
    cases = {line: rows[line] for line in lines[first:] if rows[line] not in worded}
    if not cases:
        raise fault(lines[first - 1], "there is no case below this header.")
    # A row of words that has a case's label is a damaged case. It is kept, so that its text is reported.
    labels = set(_labels(cases.values(), delimiter)) - {""}
    above = (_cells(text.lower(), delimiter) for text in texts[:titles])
    damaged = {
        lines[at]: texts[at]
        for at, (label, *rest) in enumerate(above)
        if label in labels and LABEL_NAMES.isdisjoint(rest)
    }
    return None if names is None else (lines[names], texts[names]), damaged | cases


def _find_names(texts: list[str], delimiter: str, line: int) -> tuple[int | None, int]:
    """Which row holds names, if words show it, and how many precede the numbers. Long rows are cut to one width."""
    if len(cells := _cells(texts[0], delimiter, 8)) > 2 and all(map(is_number, cells[1:])):
        return None, 0  # As in the archive, where looking further would take as long as the rest.
    head = [_cells(text, delimiter, _CELLS_JUDGED) for text in texts[:HEAD_LINES]]
    sample = list(islice(filter(_may_be_case, reversed(head)), 9)) or head
    width = sorted(map(len, sample))[len(sample) // 2]
    cut = [_cells(text, delimiter, width) for text in texts[:HEAD_LINES]]
    even = (cells[: width - 1] + cells[-1:] for cells in sample if len(cells) >= width)
    kinds = list(map(column_kind, zip(*even, strict=True)))
    if len(set(map(len, sample))) == 1:  # Among even rows, a title that holds a number is known by its other width.
        cut = [whole if any(map(is_number, whole)) else part for whole, part in zip(head, cut, strict=True)]
    else:  # Among ragged ones, a word for a label must not make a title of a case.
        kinds[0] = TEXT
    _, names, first = find_head([Row(*each) for each in enumerate(cut)], kinds, set(), None)
    if first == len(head):
        raise fault(line, "found no row that holds a label and then numbers.")
    for at, text in enumerate(texts[: first + (names is None)]):  # A row that names the label needs no other proof.
        cells = [cell.strip() for cell in text.lower().split(delimiter)]
        if len(cells) >= width - 1 and not LABEL_NAMES.isdisjoint(cells[at == first :]):
            return at, first
    return names.line if names else None, first


def _may_be_case(cells: list[str]) -> bool:
    kinds = [kind_of(cell) for cell in cells[1:] if cell]
    return bool(kinds) and (2 * kinds.count(TEXT) <= len(kinds) or is_number(cells[0]))


def _find_columns(line: int, header: str, rows: list[str], delimiter: str) -> tuple[int, list[int]]:
    """The label's column, and the others that hold no samples."""
    names, firsts = [name.strip() for name in header.lower().split(delimiter)], list(_labels(rows, delimiter))
    is_unique, is_named = len(set(firsts)) == len(rows) > 1, not LABEL_NAMES.isdisjoint(names)
    if is_named and is_unique and all(row.rstrip(delimiter).count(delimiter) == len(names) for row in rows):
        names = ["", *names]  # R gives its column of row names no cell in the header.
    # A numbered column is a sample, so text in it is a fault and not a note.
    worded = [at for at, name in enumerate(names) if name and name not in LABEL_NAMES and not re.search(r"\d", name)]
    table = [row.split(delimiter, worded[-1] + 1) for row in rows] if worded else []
    kinds = {at: kind_with_readings([cells[at].strip() for cells in table if at < len(cells)]) for at in worded}
    columns = [Column(name, kinds.get(at, NUMBER), () if at else firsts) for at, name in enumerate(names)]
    try:
        roles = find_case_roles(columns)
    except Fault as error:
        raise fault(line, *error.args) from None
    label = next(at for at, role in roles.items() if role.name == LABEL)
    return label, [at for at in roles if at != label]


def _split_labels(rows: Lines, delimiter: str, label: int, skipped: list[int]) -> tuple[list[str], list[str]]:
    """Each row's label, and the text of its samples."""
    if label == 0 and not skipped:  # As in the archive, where splitting and joining would add a tenth to the time.
        labels, marks, samples = map(list, zip(*map(str.partition, rows.values(), repeat(delimiter)), strict=True))
        if all(marks):
            return labels, samples
    taken = sorted([label, *skipped], reverse=True)
    table = [row.split(delimiter, taken[0] + 1) for row in rows.values()]
    if min(map(len, table)) <= (least := max(taken[0], len(taken))):
        line, cells = next(pair for pair in zip(rows, table, strict=True) if len(pair[1]) <= least)
        raise fault(line, f"a row must hold a label and a series, but this one is {' '.join(cells)[:40]!r}.")
    columns = {place: [cells.pop(place) for cells in table] for place in taken}
    return columns[label], list(map(delimiter.join, table))


def _find_decimal(rows: list[str], delimiter: str, given: str | None) -> str:
    """Without a comma it is the point, whatever is given, since one option may serve two files."""
    with_commas = [row for row in rows if "," in row] if delimiter != "," else []
    if not with_commas or given:
        return given if with_commas and given else "."
    cells = [cell for row in dict.fromkeys(with_commas[:20] + rows[:20]) for cell in _cells(row, delimiter)]
    return find_decimal([sorted(cells, key=lambda cell: "," not in cell)], delimiter) or "."


def _require_no_odd_row(lines: list[int], widths: list[int]) -> None:
    """Rows may differ in length, but one that alone differs has lost or gained a value, or was cut short."""
    (usual, count), (odd, odd_count), *others = Counter(widths).most_common()
    if count > 2 and odd_count == 1 and not others:
        cause = f"this row has {counted(odd, 'value')}, but every other has {usual}. "
        raise fault(lines[widths.index(odd)], cause, "If the cases do differ in length, pad the shorter ones with NaN.")

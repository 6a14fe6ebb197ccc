"""The UCR archive's `.tsv` and `.txt`, and what a spreadsheet makes of them: a label and a series in each row.

Delimiters, quotes, titles, names, decimal marks and gaps are those of any table. What is particular here is that rows
may differ in length, that a header may be all numbers, and which column holds the label.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import filterfalse, islice, pairwise, repeat

import numpy as np

from ...inputs.arrays import Doubles
from ...inputs.errors import Option
from ...inputs.names import counted
from ..delimited.cells import GAPS, NO_DELIMITER, SPACES, decimal_mark, split
from ..delimited.layout import find_delimiter, find_layout
from ..delimited.lines import squeeze
from ..options import Options, is_number
from .rows import LABEL_NAMES, Dataset, Lines, between_indexes, fault, is_comment, names_index, parse_labels, parse_rows

_BEGINS_AS_NUMBER = re.compile(r"\W*\d")
_DIGIT = re.compile(r"\d")
_GAPS = {gap.lower() for gap in GAPS}
_LONG_RUN = 16  # So many values that only rise or fall are more like wavelengths than like a case.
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
    if (lengths == lengths[0]).all():
        _require_no_summary(numbers, labels, values.reshape(len(rows), -1))
    else:
        _require_no_odd_row(numbers, (lengths[:, 0] + 1 + len(skipped)).tolist())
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
    """The row's first cells, as names are compared."""
    return [cell.strip().lower() for cell in row.split(delimiter, most)[:most]]


def _labels(rows: Iterable[str], delimiter: str) -> list[str]:
    return [row.partition(delimiter)[0].strip().lower() for row in rows]


def _without_comments(rows: Lines, delimiter: str) -> Lines:
    """Empty rows go too. A label such as #1 begins as a comment does, and so does a case that was commented out."""
    if all(first.isalnum() or first == "-" for first in {row[:1] for row in rows.values()}):
        return rows
    rows = {line: row for line, row in rows.items() if row.lstrip(f" {delimiter}")}
    labels = set(_labels(filterfalse(is_comment, rows.values()), delimiter))

    def is_case(label: str, *values: str) -> bool:
        are_samples = len(values) > 1 and any(values) and all(is_number(cell) or cell in _GAPS for cell in values)
        return are_samples and bool(label[1:2].strip()) and label[1:] not in labels

    return {line: row for line, row in rows.items() if not is_comment(row) or is_case(*_cells(row, delimiter))}


def _take_header(rows: Lines, delimiter: str, header: bool | None) -> tuple[tuple[int, str] | None, Lines]:
    """The line of names, if any, and the rows of cases. Titles, units and the repeated header of joined files go."""
    lines, texts = list(rows), list(rows.values())
    first = next((at for at in range(len(rows)) if _is_case(texts[at : at + 2], delimiter)), None)
    if first is None:
        raise fault(lines[0], "found no row that holds a label and then numbers.")
    names = _find_names(texts[: first + 1], delimiter) if first else None
    if names is None and (header or (header is None and _is_header(lines[first], texts[first:], delimiter))):
        names, first = first, first + 1
    if not first:
        return None, rows
    # A row that is all numbers is not looked for again, as a case may equal it.
    worded = {text for text in texts[:first] if not all(map(is_number, filter(None, _cells(text, delimiter))))}
    cases = {line: rows[line] for line in lines[first:] if rows[line] not in worded}
    if not cases:
        raise fault(lines[first - 1], "there is no case below this header.")
    # A row of words that has a case's label is a damaged case. It is kept, so that its text is reported.
    labels, above = set(_labels(cases.values(), delimiter)) - {""}, _labels(texts[:first], delimiter)
    damaged = {
        lines[at]: texts[at] for at in range(first) if above[at] in labels and not _is_case([texts[at]], delimiter)
    }
    return None if names is None else (lines[names], texts[names]), damaged | cases


def _is_case(rows: list[str], delimiter: str) -> bool:
    """Whether the first of two rows looks like numbers, so that text in it is a fault and not a title or a name."""
    label, *values = _cells(rows[0], delimiter, _CELLS_JUDGED)
    if len(values) == 1 and not is_number(label) and rows[-1].count(delimiter) > 3:  # A title, as "Run 12" is.
        return False
    numbers = [cell in _GAPS or bool(_BEGINS_AS_NUMBER.match(cell)) for cell in values if cell]
    return bool(numbers) and (2 * sum(numbers) >= len(numbers) or is_number(label))


def _find_names(rows: list[str], delimiter: str) -> int | None:
    """Which of the rows above the last, a case, holds names: one that names the label, or else as in any table."""
    width = min(rows[-1].rstrip(f" {delimiter}").count(delimiter) + 1, _CELLS_JUDGED)
    above = [_cells(row, delimiter, len(row)) for row in rows[:-1]]
    if named := [at for at, cells in enumerate(above) if len(cells) >= width - 1 and set(LABEL_NAMES) & set(cells)]:
        return named[0]
    # They are set over plain rows of one width. None of them is a case, so their numbers are made to read as names.
    above = [[_BEGINS_AS_NUMBER.sub(r"n\g<0>", cell) for cell in cells[:width]] for cells in above]
    table = [NO_DELIMITER.join(cells) for cells in [*above, *([number] * width for number in "123")]]
    names = find_layout(table, Options(delimiter=NO_DELIMITER)).names
    return next((at for at, cells in enumerate(above) if names in (cells, ["", *cells])), None)


def _is_header(line: int, rows: list[str], delimiter: str) -> bool:
    """Whether a first row of numbers names the columns, as positions, times or wavelengths do."""
    first, *rest = cells = _cells(rows[0], delimiter, 1 << 16)
    if not set(LABEL_NAMES).isdisjoint(rest):
        return True
    is_known = first in LABEL_NAMES or names_index(first, 0)
    counts = [cell for cell in cells[is_known:_CELLS_SAMPLED] if cell not in ("", "id", "index")]
    starts = (0, 1) if len(counts) < len(cells[:_CELLS_SAMPLED]) else (0,)
    counts_up = len(cells) > 2 and any(all(cell == str(at) for at, cell in enumerate(counts, each)) for each in starts)
    if is_number(first) and not counts_up:
        return False
    labels = _labels((row for row in rows if row != rows[0]), delimiter)
    if first in labels and not is_number(first):
        return False
    numbers = [float(cell.replace(",", ".")) for cell in rest[:_CELLS_SAMPLED] if is_number(cell) and cell not in _GAPS]
    is_ordered = {np.sign(b - a) for a, b in pairwise(numbers)} in ({1}, {-1})
    has_words = any(not is_number(cell) and cell not in _GAPS for cell in rest[:_CELLS_SAMPLED])
    if is_known and (counts_up or (first and (is_ordered or has_words))):
        return True
    is_unlike_labels = len(set(labels)) < len(labels) or (len(labels) > 1 and all(map(is_number, labels)))
    if counts_up or (first and is_known) or (is_ordered and (len(cells) > _LONG_RUN or is_unlike_labels)):
        remedy = "Pass ", Option("header", True), " or ", Option("header", False), "."
        raise fault(line, "this row could be a header or a case. ", *remedy)
    return False


def _find_columns(line: int, header: str, rows: list[str], delimiter: str) -> tuple[int, list[int]]:
    """The label's column, and those of an index or notes. Any other that stands apart from the samples is an error."""
    names = _cells(header, delimiter, len(header))
    is_unique, is_named = len(set(_labels(rows, delimiter))) == len(rows) > 1, not set(LABEL_NAMES).isdisjoint(names)
    if is_named and is_unique and all(row.rstrip(delimiter).count(delimiter) == len(names) for row in rows):
        names = ["", *names]  # R gives its column of row names no cell in the header.
    label = next((place for place, name in enumerate(names) if name in LABEL_NAMES), None)
    places = [place for place, name in enumerate(names) if (name or not place) and place != label]
    worded = [place for place in places if names[place] and not _DIGIT.search(names[place])]
    table = [row.split(delimiter) for row in rows] if is_named and worded else []
    notes = {place for place in worded if _are_notes([cells[place] for cells in table if place < len(cells)])}
    # Where most columns are numbered, the rest stand apart. The x of x, x.1, x.2 counts as numbered.
    stems = {name.rstrip("0123456789").rstrip(".+-_ ") for name in names if _DIGIT.search(name)}
    others = [place for place in places if place not in notes and not names_index(names[place], place)]
    apart = [place for place in others if not _DIGIT.search(names[place]) and names[place] not in stems]
    if len(others) - len(apart) < max(len(apart), 2):
        others, apart = between_indexes(names, [place for place in places if place not in notes]), []
    if label is None:
        has_index = 0 not in others and is_unique  # One that repeats itself holds the labels, whatever its name.
        label = apart[0] if len(apart) == 1 and (has_index or 0 in others) else 0
        if has_index and label == 0:
            raise fault(line, "the first column looks like an index, so which is the label? Name it label.")
        if label == 0 and not apart and 0 in others:
            others = between_indexes(names, others[1:])
    apart += [place for place in others if place < label < others[-1]]
    if stray := [names[place] for place in apart if place != label]:
        cause = f"the column {stray[0][:40]!r} seems to be neither the label nor a sample. Delete it, or name it id to "
        raise fault(line, cause, "skip it. If it is a sample, number it and put it with the others.")
    return label, list(set(places) - {label, *others})


def _are_notes(cells: list[str]) -> bool:
    return not any(map(_BEGINS_AS_NUMBER.match, cells)) and not GAPS.issuperset(map(str.strip, cells))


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
    text = " ".join(cells)
    if text.count(".") > text.count(",") and not re.search(r"\.\d{3}[.,]", text):
        return "."  # A stray comma must not turn every point into a mark of thousands.
    return decimal_mark(sorted(cells, key=lambda cell: "," not in cell), delimiter) or "."


def _require_no_odd_row(lines: list[int], widths: list[int]) -> None:
    """Rows may differ in length, but one that alone differs has lost or gained a value, or was cut short."""
    (usual, count), (odd, odd_count), *others = Counter(widths).most_common()
    if count > 2 and odd_count == 1 and not others:
        cause = f"this row has {counted(odd, 'value')}, but every other has {usual}. "
        raise fault(lines[widths.index(odd)], cause, "If the cases do differ in length, pad the shorter ones with NaN.")


def _require_no_summary(lines: list[int], labels: list[str], table: Doubles) -> None:
    """A spreadsheet's rows of totals or means, above or below the cases, would pass for classes of one."""
    last = len(table) - 1
    for place, others in [(0, table[1:]), *((at, table[:at]) for at in range(last, max(last - 4, 1), -1))]:
        label = labels[place].strip()
        if len(others) < 2 or is_number(label) or labels.count(labels[place]) > 1 or not np.ptp(table[place]):
            continue
        with np.errstate(all="ignore"):
            totals, steps = np.nansum(others, axis=0), np.abs(np.diff(others, axis=0))
            margin = 0.02 * np.nansum(steps) / np.isfinite(steps).sum()  # Few digits may have been saved.
            means = [totals / np.isfinite(others).sum(axis=0)] * (len(others) > 2)  # A third case may lie midway.
            if any((np.abs(table[place] - summary) < margin).all() for summary in [totals, *means]):
                remedy = "Delete it, or if it is a case, move it among the others."
                raise fault(lines[place], f"the row {label[:40]!r} looks like a summary of the others. ", remedy)

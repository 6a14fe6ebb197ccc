"""The UCR archive's `.tsv` and `.txt`, and what a spreadsheet makes of them: a label and a series in each row."""

import csv
import re
from collections import Counter
from contextlib import suppress

from ...inputs.arrays import Doubles
from ...inputs.names import counted
from ..delimited.cells import plain_number
from .cases import Dataset, Line, Malformed, as_number, parse_values, plain_labels
from .headers import Row, count_numbers, find_columns, require_no_summary, take_header

_COULD_BE_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*")


def read_table(lines: list[Line], header: bool | None, decimal: str | None) -> Dataset:
    separator = _find_separator(lines, decimal)
    rows = [Row(line.number, _split(line, separator)) for line in lines]
    names, rows = take_header(_without_comments(rows, lines), header)
    _require_no_odd_row(rows)
    label_column, indexes = find_columns(names, rows)
    taken = sorted([label_column, *indexes], reverse=True)
    labels = []
    for line, cells in rows:
        if len(cells) < max(taken[0], len(taken)) + 1:
            raise Malformed(line, f"a row must hold a label and a series, but this one is {' '.join(cells)[:40]!r}.")
        labels.append(Line(line, cells[label_column].strip()))
        for column in taken:
            del cells[column]
    decimal = decimal or _decimal_mark(rows)
    if decimal == ",":
        labels = [Line(line, _with_point(label)) for line, label in labels]
    if decimal == "," and not _points_group(rows):  # One option may serve two files, of which this has points.
        rows, decimal = [Row(line, [_with_point(cell) for cell in cells]) for line, cells in rows], "."
    cases = [(row.line, _parse_row(row, decimal)[:, None]) for row in rows]
    require_no_summary([label.text for label in labels], cases)
    return Dataset(cases, plain_labels(labels))


def _find_separator(lines: list[Line], decimal: str | None) -> str:
    """The first separator that is in most of the text, so that titles and comments have no say."""
    total = sum(len(line.text) for line in lines if not line.is_comment)
    for separator in "\t;" if decimal == "," else "\t;,":
        if 2 * sum(len(line.text) for line in lines if separator in line.text.strip() and not line.is_comment) > total:
            return separator
    return " "


def _split(line: Line, separator: str) -> list[str]:
    if '"' not in line.text:
        return line.text.split(None if separator == " " else separator)
    try:
        text = line.text.strip(" ")
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise Malformed(line.number, f"the quotes in this row do not close at the end of a value ({error}).") from error


def _without_comments(rows: list[Row], lines: list[Line]) -> list[Row]:
    """A label such as #1 begins as a comment does, and so does a case that was commented out."""
    labels = {row.cells[0].strip() for row, line in zip(rows, lines, strict=True) if not line.is_comment}

    def is_case(cells: list[str]) -> bool:
        rest = cells[0].strip()[1:]
        return bool(rest[:1].strip()) and rest not in labels and count_numbers(cells[1:]) == len(cells) - 1 > 1

    return [
        row
        for row, line in zip(rows, lines, strict=True)
        if (is_case(row.cells) if line.is_comment else any(cell.strip() for cell in row.cells))
    ]


def _require_no_odd_row(rows: list[Row]) -> None:
    """Rows may differ in length, but one that alone differs has lost or gained a value, or was cut short."""
    widths = Counter(len(row.cells) for row in rows).most_common()
    if len(widths) == 2 and widths[0][1] > 2 and widths[1][1] == 1:
        (usual, _), (odd, _) = widths
        line = next(row.line for row in rows if len(row.cells) == odd)
        raise Malformed(
            line,
            f"this row has {counted(odd, 'value')}, but every other has {usual}. "
            "If the cases do differ in length, pad the shorter ones with NaN.",
        )


def _decimal_mark(rows: list[Row]) -> str:
    with_commas = [(line, cell) for line, cells in rows if "," in "".join(cells) for cell in cells if "," in cell]
    if not with_commas or not _points_group(rows):
        return "."
    if all(_COULD_BE_THOUSANDS.fullmatch(cell) for _, cell in with_commas):
        line, cell = with_commas[0]
        raise Malformed(
            line,
            f'the comma in {cell.strip()!r} may mark decimals or thousands. Pass decimal="," if it marks decimals, '
            'or decimal="." if it marks thousands.',
        )
    return ","


def _points_group(rows: list[Row]) -> bool:
    """Whether any points group thousands: each could, and one must, or else they do not outnumber the commas."""
    with_points = [cell.strip() for _, cells in rows if "." in "".join(cells) for cell in cells if "." in cell]
    commas = sum("".join(cells).count(",") for _, cells in rows)
    is_proved = any("," in cell or cell.count(".") > 1 for cell in with_points)
    return (is_proved or len(with_points) <= commas) and all(plain_number(cell, ",") != cell for cell in with_points)


def _with_point(cell: str) -> str:
    number = cell.replace(",", ".")
    return cell if as_number(number) is None else number


def _parse_row(row: Row, decimal: str) -> Doubles:
    if decimal == ".":
        with suppress(Malformed):  # Few files group their thousands, so only those pay for a look at each cell.
            return parse_values(row.cells, row.line)
    return parse_values([_plain(cell, decimal) for cell in row.cells], row.line)


def _plain(cell: str, decimal: str) -> str:
    """A number as Python writes it. Anything else stays as it is."""
    number = plain_number(cell.strip(), decimal).replace(decimal, ".")
    return cell if as_number(number) is None else number

"""What the formats of labelled sets share: numbered lines, and the samples and labels in them."""

from collections.abc import Sequence
from itertools import pairwise, repeat
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from ...inputs.arrays import Doubles, Integers
from ..arrow import to_numpy
from ..delimited.cells import GAPS, NO_DELIMITER, plain_number
from ..options import is_number
from ..reader import Fault

COMMENT_MARKS = ("#", "%")
LABEL_NAMES = ("label", "class", "target", "class_label", "classlabel")
INDEX_NAMES = ("index", "id", "unnamed: 0")

_BATCH_VALUES = 1 << 15


class Line(NamedTuple):
    number: int
    text: str

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip().startswith(COMMENT_MARKS)

    def fault(self, *cause: Any) -> Fault:
        return Fault(f"line {self.number:,}: ", *cause)


class Dataset(NamedTuple):
    lines: list[Line]
    """Where each case is written."""
    values: Doubles
    """Each channel of the first case end to end, then those of the second, and so on."""
    lengths: Integers
    """Shape (cases, channels)."""
    labels: NDArray[Any] | None
    padded: bool = True
    """Whether missing values at the end of a case are padding."""
    stamps: Sequence[str] = ()
    """The times of the first case's samples, if the file has any."""


def split_at_data(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The declarations before `@data`, and the cases after it."""
    for place, line in enumerate(lines):
        if line.text.strip().lower() == "@data":
            if place == len(lines) - 1:
                raise Fault("holds no cases.")
            return [Line(number, text.strip()) for number, text in lines[:place]], lines[place + 1 :]
        if not line.text.lstrip().startswith("@"):
            raise line.fault(f"expected a declaration or @data, but found {line.text[:40]!r}.")
    raise lines[-1].fault("the file ends before its @data line.")


def as_number(cell: str, decimal: str = ".") -> float | None:
    number = plain_number(cell.strip(), decimal)
    return (
        float(number.replace(",", "."))
        if is_number(number) and ("," if decimal == "." else ".") not in number
        else None
    )


def parse_rows(
    rows: Sequence[str], lines: Sequence[Line], delimiter: str = ",", decimal: str = "."
) -> tuple[Doubles, Integers]:
    """The numbers of all rows end to end, with NaN for missing values, and how many each row has.

    Each of `lines` gave equally many rows, and the counts have shape (lines, rows of each).
    """
    counts = np.fromiter(map(str.count, rows, repeat(delimiter)), np.int64, len(rows)) + 1
    offsets, per_line = np.r_[0, counts.cumsum()], len(rows) // len(lines)
    values = np.empty(offsets[-1])
    edges = np.unique(np.r_[offsets.searchsorted(np.arange(0, offsets[-1], _BATCH_VALUES)), len(rows)])
    for start, stop in pairwise(edges.tolist()):
        try:
            column = "\n".join([*rows[start:stop], ""]).replace(delimiter, "\n")
            values[offsets[start] : offsets[stop]] = _parse_column(column, decimal)
        except pa.ArrowInvalid:  # Grouped thousands and other rare spellings, or a fault.
            for at in range(start, stop):
                cells = rows[at].split(delimiter)
                values[offsets[at] : offsets[at + 1]] = _parse_cells(cells, lines[at // per_line], decimal)
    return values, counts.reshape(-1, per_line)


def _parse_column(text: str, decimal: str) -> Doubles:
    """Arrow is quickest on one long column, and that also serves rows of any lengths."""
    data = text.encode()
    table = csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(column_names=["values"], use_threads=False, block_size=len(data) + 1),
        csv.ParseOptions(delimiter=NO_DELIMITER, quote_char=False, ignore_empty_lines=False),
        csv.ConvertOptions(column_types={"values": pa.float64()}, null_values=list(GAPS), decimal_point=decimal),
    )
    return to_numpy(table.column(0))


def _parse_cells(cells: list[str], line: Line, decimal: str) -> Doubles:
    values = np.empty(len(cells))
    for place, cell in enumerate(cells):
        if (value := np.nan if cell.strip() in GAPS else as_number(cell, decimal)) is None:
            raise line.fault(f"value {place + 1}, {cell.strip()[:40]!r}, is not a number.")
        values[place] = value
    return values


def parse_labels(labels: Sequence[str], lines: Sequence[Line], declared: Sequence[str] = ()) -> NDArray[Any]:
    """Integers if every class is a distinct one, else floats if they are undeclared numbers, else text.

    Declared classes decide for all, so that the parts of one dataset agree. Accents are composed, so that labels which
    look alike are one class.
    """
    distinct = dict.fromkeys(labels)
    classes = {normalize("NFC", text) for text in declared or distinct}
    numbers = {text: _as_label(text) for text in classes}
    codes = [text for text in classes if declared or text.isdecimal()]  # 01 and 001 are two classes, unlike 1 and 1.0.
    kinds = set(map(type, numbers.values()))
    is_numeric = kinds <= ({int} if declared else {int, float}) and len({numbers[text] for text in codes}) == len(codes)
    known, found = set(numbers.values()) if is_numeric else classes, {}
    for text in distinct:
        found[text] = _as_label(text) if is_numeric else normalize("NFC", text)
        if not declared and text.lower() in ("", "?", "nan"):
            raise lines[labels.index(text)].fault("this case has no label.")
        if found[text] not in known:
            cause = f"the label {text[:40]!r} is not among the declared classes {list(declared)[:12]}."
            raise lines[labels.index(text)].fault(cause)
    return np.array([found[text] for text in labels])


def _as_label(text: str) -> int | float | None:
    number = as_number(text) if "," not in text else None
    if number is None or not (number.is_integer() and abs(number) < 2**63):
        return number
    return int(text) if text.lstrip("+-").isdecimal() else int(number)

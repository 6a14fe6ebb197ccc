"""What the formats of labelled sets share: numbered lines, and the samples and labels in them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from ...inputs.arrays import Doubles
from ..arrow import to_numpy
from ..delimited.cells import GAPS, NO_DELIMITER, is_number, plain_number
from ..reader import Fault

MISSING = GAPS | {"?"}
LABEL_NAMES = ("label", "class", "target", "class_label", "classlabel")
INDEX_NAMES = ("index", "id", "unnamed: 0")

_BATCH_CHARACTERS = 1 << 21


class Line(NamedTuple):
    """A line of the file, or the part of one that holds a label or one channel's samples."""

    number: int
    text: str

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip().startswith(("#", "%"))

    def fault(self, *cause: Any) -> Fault:
        return Fault(f"line {self.number:,}: ", *cause)


class Dataset(NamedTuple):
    lines: list[Line]
    """Where each case is written."""
    channels: list[Doubles]
    """Those of the first case, then those of the second, and so on. Every case has equally many."""
    labels: NDArray[Any] | None
    padded: bool = True
    """Whether missing values at the end of a case are padding."""
    stamps: Sequence[str] = ()
    """The times of the first case's samples, if the file has any."""


def split_at_data(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The declarations before `@data`, and the cases after it."""
    for place, line in enumerate(lines):
        if line.text.lower() == "@data":
            return lines[:place], lines[place + 1 :]
        if not line.text.startswith("@"):
            raise line.fault(f"expected a declaration or @data, but found {line.text[:40]!r}.")
    raise lines[-1].fault("the file ends before its @data line.")


def as_number(cell: str, decimal: str = ".") -> float | None:
    number = plain_number(cell.strip(), decimal)
    return (
        float(number.replace(",", "."))
        if is_number(number) and ("," if decimal == "." else ".") not in number
        else None
    )


def parse_rows(rows: Sequence[Line], delimiter: str = ",", decimal: str = ".") -> list[Doubles]:
    """The numbers in each row, with NaN for missing values."""
    parsed = []
    for batch in _batches(rows):
        try:
            values = _parse_column("\n".join([*(row.text for row in batch), ""]).replace(delimiter, "\n"), decimal)
        except pa.ArrowInvalid:  # Grouped thousands and other rare spellings, or a fault.
            parsed += [_parse_cells(row, delimiter, decimal) for row in batch]
            continue
        stops = np.cumsum([row.text.count(delimiter) + 1 for row in batch]).tolist()
        if stops[-1] != len(values):
            raise batch[0].fault("this row, or one soon after it, holds a control character.")
        parsed += [values[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]
    return parsed


def _batches(rows: Sequence[Line]) -> Iterator[Sequence[Line]]:
    start = size = 0
    for stop, row in enumerate(rows, 1):
        size += len(row.text)
        if size >= _BATCH_CHARACTERS or stop == len(rows):
            yield rows[start:stop]
            start, size = stop, 0


def _parse_column(text: str, decimal: str) -> Doubles:
    """Arrow is quickest on one long column, and that also serves rows of any lengths."""
    table = csv.read_csv(
        pa.BufferReader(text.encode()),
        csv.ReadOptions(column_names=["values"], use_threads=False),
        csv.ParseOptions(delimiter=NO_DELIMITER, quote_char=False, ignore_empty_lines=False),
        csv.ConvertOptions(column_types={"values": pa.float64()}, null_values=list(MISSING), decimal_point=decimal),
    )
    return to_numpy(table.column(0))


def _parse_cells(row: Line, delimiter: str, decimal: str) -> Doubles:
    cells = row.text.split(delimiter)
    values = np.empty(len(cells))
    for place, cell in enumerate(cells):
        if (value := np.nan if cell.strip() in MISSING else as_number(cell, decimal)) is None:
            raise row.fault(f"value {place + 1}, {cell.strip()[:40]!r}, is not a number.")
        values[place] = value
    return values


def parse_labels(labels: Sequence[Line], declared: Sequence[str] = ()) -> NDArray[Any]:
    """Integers if every class is a distinct one, else floats if they are undeclared numbers, else text.

    Declared classes decide for all, so that the parts of one dataset agree. Accents are composed, so that labels which
    look alike are one class.
    """
    first_lines = {label.text: label for label in reversed(labels)}
    classes = {normalize("NFC", text) for text in declared or first_lines}
    numbers = {text: _as_label(text) for text in classes}
    codes = [text for text in classes if declared or text.isdecimal()]  # 01 and 001 are two classes, unlike 1 and 1.0.
    kinds = set(map(type, numbers.values()))
    is_numeric = kinds <= ({int} if declared else {int, float}) and len({numbers[text] for text in codes}) == len(codes)
    known, found = set(numbers.values()) if is_numeric else classes, {}
    for text, line in first_lines.items():
        found[text] = _as_label(text) if is_numeric else normalize("NFC", text)
        if not declared and text.lower() in ("", "?", "nan"):
            raise line.fault("this case has no label.")
        if found[text] not in known:
            raise line.fault(f"the label {text[:40]!r} is not among the declared classes {list(declared)[:12]}.")
    return np.array([found[label.text] for label in labels])


def _as_label(text: str) -> int | float | None:
    number = as_number(text) if "," not in text else None
    if number is None or not (number.is_integer() and abs(number) < 2**63):
        return number
    return int(text) if text.lstrip("+-").isdecimal() else int(number)

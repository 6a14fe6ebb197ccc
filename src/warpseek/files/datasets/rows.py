"""What the formats of labelled sets share: numbered lines, and the samples and labels in them."""

from collections.abc import Sequence
from itertools import pairwise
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

_BATCH_LETTERS = 1 << 17
_NEWLINE = ord("\n")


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
    ends = np.cumsum(np.fromiter(map(len, rows), np.int64, len(rows)) + 1)
    edges = dict.fromkeys([*ends.searchsorted(np.arange(0, ends[-1], _BATCH_LETTERS)).tolist(), len(rows)])
    values, counts, per_line = [], [], len(rows) // len(lines)
    for start, stop in pairwise(edges):
        letters = np.frombuffer("\n".join([*rows[start:stop], ""]).encode(), np.int8)
        stops = np.flatnonzero((letters == ord(delimiter)) | (letters == _NEWLINE))
        counts.append(np.diff(np.flatnonzero(letters[stops] == _NEWLINE), prepend=-1))
        try:
            is_bare = decimal == "." and _are_bare(letters, stops)
            values.append(_parse_bare(letters, stops) if is_bare else _parse_column(letters, stops, decimal))
        except pa.ArrowInvalid:  # Grouped thousands and other rare spellings, or a fault.
            for at in range(start, stop):
                values.append(_parse_cells(rows[at].split(delimiter), lines[at // per_line], decimal))
    return np.concatenate(values), np.concatenate(counts).reshape(-1, per_line)


def _are_bare(letters: NDArray[np.int8], stops: Integers) -> bool:
    """Whether no cell is padded or a gap. Each ends before one of `stops`, and no gap ends in a digit."""
    firsts, lasts = letters.take(stops + 1, mode="wrap"), letters.take(stops - 1)
    return bool(firsts.min() > ord(" ") and ord("0") <= lasts.min() and lasts.max() <= ord("9"))


def _parse_bare(letters: NDArray[np.int8], stops: Integers) -> Doubles:
    """Cast the cells where they lie. Arrow's strings must adjoin, so each delimiter is a string too, marked as null."""
    offsets = np.zeros(2 * len(stops) + 1, np.int64)
    offsets[1::2], offsets[2::2] = stops, stops + 1
    is_valid = bytes([0b01010101]) * (len(stops) // 4 + 1)
    buffers = [pa.py_buffer(each) for each in (is_valid, offsets, letters)]
    numbers = pa.Array.from_buffers(pa.large_string(), 2 * len(stops), buffers).cast(pa.float64())
    return np.frombuffer(numbers.buffers()[1], np.float64, len(numbers))[::2].copy()


def _parse_column(letters: NDArray[np.int8], stops: Integers, decimal: str) -> Doubles:
    """Arrow's reader is quickest on one long column, and that also serves rows of any lengths."""
    data = letters.copy()
    data[stops] = _NEWLINE
    table = csv.read_csv(
        pa.BufferReader(pa.py_buffer(data)),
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

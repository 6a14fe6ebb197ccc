"""What the formats of labelled sets share: numbered lines, and the samples and labels in them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...inputs.arrays import Doubles, Integers
from ..arrow import keep_freed_memory, to_numpy
from ..delimited.cells import GAPS, plain_number
from ..delimited.tidying import bare, convert, first_refused
from ..options import is_number
from ..reader import Fault

Lines = dict[int, str]
"""Each line's text by its number in the file."""

COMMENT_MARKS = ("#", "%")

_BLOCK_LETTERS = 1 << 19


class _BadCell(Exception):
    """Its place among the cells, and its text."""


class Dataset(NamedTuple):
    lines: list[int]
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


def fault(line: int, *cause: Any) -> Fault:
    return Fault(f"line {line:,}: ", *cause)


def is_comment(text: str) -> bool:
    return text.lstrip().startswith(COMMENT_MARKS)


def split_at_data(lines: Lines) -> tuple[Lines, Lines]:
    """The declarations up to and with `@data`, and the cases after it."""
    head, body = {}, {line: text for line, text in lines.items() if not is_comment(text)}
    for line in list(body):
        head[line] = text = body.pop(line).strip()
        if text.lower() == "@data":
            if not body:
                raise Fault("holds no cases.")
            return head, body
        if not text.startswith("@"):
            raise fault(line, f"expected a declaration or @data, but found {text[:40]!r}.")
    raise fault(max(head), "the file ends before its @data line.")


def parse_rows(
    rows: Sequence[str], lines: Sequence[int], delimiter: str = ",", decimal: str = "."
) -> tuple[Doubles, Integers]:
    """The numbers of all rows end to end, with NaN for missing values, and how many each row has.

    Each of `lines` gave equally many rows, and the counts have shape (lines, rows of each).
    """
    keep_freed_memory()
    values, counts, step = [], [], max(1, _BLOCK_LETTERS // (1 + sum(map(len, rows)) // len(rows)))
    for start in range(0, len(rows), step):
        letters = np.frombuffer("\n".join(["", *rows[start : start + step], ""]).encode(), np.uint8)
        breaks = ((letters == ord(delimiter)) | (letters == ord("\n"))).nonzero()[0]
        firsts = (letters.take(breaks) == ord("\n")).nonzero()[0]  # Of each row, counted in cells.
        try:
            values.append(_parse_cells(letters, breaks, decimal))
        except _BadCell as bad:
            place, cell = bad.args
            row = int(firsts.searchsorted(place, "right")) - 1
            cause = f"value {place - firsts[row] + 1}, {cell[:40]!r}, is not a number."
            raise fault(lines[(start + row) * len(lines) // len(rows)], cause) from None
        counts.append(firsts[1:] - firsts[:-1])
    return np.concatenate(values), np.concatenate(counts).reshape(len(lines), -1)


def _parse_cells(letters: NDArray[np.uint8], breaks: Integers, decimal: str) -> Doubles:
    """The numbers between these breaks, which are tidied as any table's are, if they need it.

    Arrow's CSV reader needs rows of one length, and takes twice as long even over one long column. So the cells are
    cast where they lie. Arrow's strings must adjoin, so each break is a string too, marked as null.
    """
    offsets = np.empty(2 * len(breaks), np.int32)
    offsets[::2], offsets[1::2] = breaks, breaks + 1
    is_valid = bytes([0b01010101]) * (len(breaks) // 4 + 1)
    buffers = [pa.py_buffer(each) for each in (is_valid, offsets[1:], letters)]
    cells = pa.Array.from_buffers(pa.string(), len(offsets) - 2, buffers)
    # A cast is slow to fail, so it is not tried on padding or gaps. No gap ends in a digit, and NaN casts as it stands.
    firsts, lasts = letters[1:].take(breaks[:-1]), letters.take(breaks[1:] - 1)
    if decimal == "." and firsts.min() > ord(" ") and ((lasts - ord("0") <= 9) | (lasts == ord("N"))).all():
        with suppress(pa.ArrowInvalid):
            return np.frombuffer(cells.cast(pa.float64()).buffers()[1], count=len(cells))[::2].copy()
    cells = bare(pa.chunked_array([cells.drop_null()]), GAPS, None)
    with suppress(pa.ArrowInvalid):
        return to_numpy(convert(cells, pa.float64(), decimal))
    raise _BadCell(place := first_refused(cells, pa.float64(), decimal), cells[place].as_py())


def parse_labels(labels: Sequence[str], lines: Sequence[int], declared: Sequence[str] = ()) -> NDArray[Any]:
    """Integers if every class is a distinct one, else floats if they are undeclared numbers, else text.

    Declared classes decide for all, so that the parts of one dataset agree. Accents are composed, so that labels which
    look alike are one class.
    """
    texts = {label: normalize("NFC", label.strip()) for label in dict.fromkeys(labels)}
    classes = {normalize("NFC", text) for text in declared} or set(texts.values())
    numbers = {text: _as_label(text) for text in classes}
    codes = [text for text in classes if declared or text.isdecimal()]  # 01 and 001 are two classes, unlike 1 and 1.0.
    kinds = set(map(type, numbers.values()))
    is_numeric = kinds <= ({int} if declared else {int, float}) and len({numbers[text] for text in codes}) == len(codes)
    known, found = set(numbers.values()) if is_numeric else classes, {}
    for label, text in texts.items():
        found[label] = _as_label(text) if is_numeric else text
        if not declared and text.lower() in ("", "?", "nan"):
            raise fault(lines[labels.index(label)], "this case has no label.")
        if found[label] not in known:
            cause = f"the label {text[:40]!r} is not among the declared classes {list(declared)[:12]}."
            raise fault(lines[labels.index(label)], cause)
    return np.fromiter(map(found.get, labels), np.array(list(found.values())).dtype, len(labels))


def _as_label(text: str) -> int | float | None:
    if "," in text or not is_number(text := plain_number(text, ".")):
        return None
    if not ((number := float(text)).is_integer() and abs(number) < 2**63):
        return number
    return int(text) if text.lstrip("+-").isdecimal() else int(number)

"""Arrow columns as NumPy arrays. Arrow's own conversions import pandas, which takes longer than most searches."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .table.dates import Letters
from .table.spellings import LONGEST

_GAP_OF_KIND = {"f": np.nan, "M": "NaT", "m": "NaT"}


def keep_freed_memory() -> None:
    """Once it has freed so much at a time, glibc stops unmapping each block's arrays and faulting them in again."""
    pa.allocate_buffer(1 << 24, pa.system_memory_pool())


def _whole(column: Any) -> Any:
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _missing(array: Any) -> NDArray[np.bool_]:
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)] == 0


@cache
def _dtype(kind: Any) -> np.dtype[Any]:
    if pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
        return np.dtype(f"{'M' if pa.types.is_timestamp(kind) else 'm'}8[{kind.unit}]")
    letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
    return np.dtype(f"{letter}{kind.bit_width // 8}")


def to_numpy(column: Any) -> NDArray[Any]:
    """Numbers, timestamps or durations, with NaN or NaT for nulls. Without nulls it is a view."""
    array = _whole(column)
    dtype = _dtype(array.type)
    values = np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)
    if array.null_count:
        values = values.astype(dtype if dtype.kind in _GAP_OF_KIND else np.float64)
        values[_missing(array)] = _GAP_OF_KIND[values.dtype.kind]
    return values


def to_array(column: Any) -> NDArray[Any]:
    """Strings as letters, a dictionary as codes of which a null's comes last, and all else as `to_numpy` gives it."""
    if pa.types.is_dictionary(column.type):
        array = _whole(column)
        return np.nan_to_num(to_numpy(array.indices), nan=len(array.dictionary)).astype(np.int32, copy=False)
    return to_letters(column) if pa.types.is_string(column.type) else to_numpy(column)


def to_words(column: Any) -> list[str]:
    """A dictionary's values as text, of which a null has none."""
    words = [*map(str, (array := _whole(column)).dictionary.to_pylist()), ""]
    return [words[code] for code in to_array(array).tolist()]


def to_letters(column: Any) -> Letters:
    """A column of strings, of which those too long to be dates are cut. A null has no letters."""
    array = _whole(column)
    offsets = np.frombuffer(array.buffers()[1], np.int32, len(array) + 1, array.offset * 4)
    lengths = np.diff(offsets)
    width = int(lengths.max())
    if width == 0:
        return np.zeros((len(array), 1), np.uint8)
    data = np.frombuffer(array.buffers()[2], np.uint8)[offsets[0] : offsets[-1]]
    if width == lengths.min():
        return data.reshape(len(array), width)
    width = min(width, LONGEST + 1)
    padded = np.concatenate([data, np.zeros(width, np.uint8)])
    windows = np.ndarray(len(data) + 1, f"V{width}", padded, strides=1)  # One item is quicker to copy than a row.
    letters = windows[offsets[:-1] - offsets[0]].view(np.uint8).reshape(len(array), width)
    letters *= np.tri(width + 1, width, -1, np.uint8).take(lengths, axis=0, mode="clip")
    return letters

"""Cutting a few columns out of wide rows of text. Arrow would take every cell apart, at several times the cost."""

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Integers
from .jit import kernel
from .lanes import bits, count_bits, first_bit, load, splat

_STEP, _NEWLINE = 64, ord("\n")


@kernel(inline=True)
def _after_cells(text: NDArray[np.uint8], at: int, delimiter: int, count: int) -> int:
    """The position after so many cells from `at` and the byte that ends the last, or one beyond the text's length."""
    while count and at < len(text):
        first = min(at, len(text) - _STEP)
        codes = load(text, first, _STEP)
        is_end = (codes == splat(np.uint8(delimiter), codes)) | (codes == splat(np.uint8(_NEWLINE), codes))
        ends = bits(is_end) & (-1 << (at - first))
        if count <= count_bits(ends):
            for _ in range(count - 1):
                ends &= ends - 1
            return first + first_bit(ends) + 1
        at, count = first + _STEP, count - count_bits(ends)
    return len(text) + 1 if count else at


@kernel
def pick_cells(text: NDArray[np.uint8], lines: int, delimiter: int, skips: Integers, out: NDArray[np.uint8]) -> int:
    """Copy from each line the cell after the first `skips[0]`, the cell after `skips[1]` more, and so on to its last.

    The text has no quotes, at least 64 bytes and `lines` line ends. Returns the bytes written, or 0 if a line has
    another number of cells.
    """
    stop = size = 0
    for _ in range(lines):
        for skip in skips:
            start = _after_cells(text, stop, delimiter, skip)
            stop = _after_cells(text, start, delimiter, 1)
            if stop > len(text):
                return 0
            for at in range(np.uint64(start), np.uint64(stop)):
                out[np.uint64(size)] = text[at]
                size += 1
        # With one at the end of each line, none is left to have been passed in the middle of one.
        if text[stop - 1] != _NEWLINE:
            return 0
    return size if stop == len(text) else 0

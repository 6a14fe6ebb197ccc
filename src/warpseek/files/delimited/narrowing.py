"""Cutting the unused columns out of wide rows before Arrow parses them. Importing this module imports Numba."""

from collections.abc import Sequence

import numpy as np

from ...kernels.cells import pick_cells
from ...kernels.jit import add_demand, is_ready
from .lines import count_lines

COMPILING_MEGABYTES = 400
"""Narrowing so much text, in any number of runs, saves as much time as compiling takes."""


def narrowed(block: bytes, delimiter: str, columns: Sequence[int]) -> bytes:
    """Rows without quotes, cut down to these columns, which end with the last.

    Nothing if any row has another width, or if the kernel is not yet worth compiling.
    """
    codes, out = np.frombuffer(block, np.uint8), np.empty(len(block), np.uint8)
    given = codes, count_lines(block), ord(delimiter), np.diff([-1, *columns]) - 1, out
    is_compiled = pick_cells.overloads or is_ready(pick_cells, *given)  # type: ignore[attr-defined]
    if is_compiled or add_demand(pick_cells, len(block) >> 20, *given) >= COMPILING_MEGABYTES:
        return out[: pick_cells(*given)].tobytes()
    return b""


def compile_narrowing() -> None:
    pick_cells(np.frombuffer(b"", np.uint8), 0, 0, np.zeros(0, np.int64), np.zeros(0, np.uint8))

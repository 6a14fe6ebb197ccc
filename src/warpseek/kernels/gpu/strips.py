"""The DTW recurrence, for one thread that has a whole cost matrix to itself.

A strip of rows lives in registers and moves right a column at a time. Only its bottom row, the *edge*, goes through
memory, for the next strip to read. The threads' edges are interleaved there, so that a warp's accesses coalesce.

Numba widens every integer to 64 bits and tests every signed index for wraparound. The casts here undo both, which
saves some 50 instructions a column.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy import int32, uint32
from numpy.typing import NDArray

from .jit import gpu_part

Reals = NDArray[np.floating]
Samples = NDArray[np.floating | np.integer]
"""In the user's own dtype."""
Real = float | np.floating
Int = int | np.integer
Rows = TypeVar("Rows")
"""Whatever a sweep's `load_strip` reads the rows from."""

Memory = tuple[Reals, Reals, Reals]
"""The strip's samples, its accumulated costs in the last column swept, and the edge."""
Places = tuple[Int, Int, Int, Int, Int]
"""The first and last column of the band in the strip's top row; what to add to a column to read the edge, and to write
it; and the column at which the strip above stopped."""
Carried = tuple[Real, Real, Real]
"""The costs above the strip in the last column swept and in the next, and the least in its bottom row so far."""


def edge_size(height: int, columns: int, diagonals: int) -> int:
    """The room that one thread needs for the edge of a strip of `height` rows, in a band of so many diagonals."""
    return min(columns, diagonals + height) + height + 1


def make_sweep(
    height: int,
    real: type,
    least_of: Callable[[Real, Real, Real], Real],
    load_strip: Callable[[Reals, Rows, Int], None],
    local_cost: Callable[[Reals, int, Reals, Int], Real],
) -> Callable[..., Real]:
    """`load_strip(strip, x, top)` loads `height` rows of x. `local_cost(strip, row, y, column)` is one cell's cost.

    An array stays in registers only if every loop over it has a constant count, so `height` is compiled in.
    """
    blocked, free = real(np.inf), real(0)

    @gpu_part
    def advance(
        y: Reals, memory: Memory, places: Places, start: Int, stop: Int, masks: bool, state: Carried
    ) -> Carried:
        """Take the strip through these columns. Unless it `masks` cells, all its rows must be in the band there."""
        (strip, costs, edge), (enters, leaves, read, write, known), (diagonal, ahead, least) = memory, places, state
        column = int32(start)
        while column < int32(stop):
            following = int32(column + 1)
            # The cell above the strip is fetched a column early, since every cell of its column waits for it.
            corner, ahead = ahead, edge[uint32(read + following)] if following < known else blocked
            lowest, highest = min(int32(column - enters), int32(height - 1)), max(int32(column - leaves), int32(0))
            inside, above = uint32((2 << int(lowest)) - (1 << int(highest))), corner  # A bit for each row in the band.
            for row in range(height):
                left = costs[row]
                above = local_cost(strip, row, y, uint32(column)) + least_of(diagonal, left, above)
                if masks and not uint32(inside & uint32(1 << row)):
                    above = blocked
                costs[row], diagonal = above, left
            edge[uint32(write + column)] = above
            column, diagonal, least = following, corner, least_of(least, least, above)
        return diagonal, ahead, least

    @gpu_part
    def sweep(
        x: Rows,
        y: Reals,
        shape: tuple[int, int],
        band: tuple[int, int],
        spread: int,
        threshold: float | None,
        memory: Memory,
    ) -> Real:
        """The cost of the best path, or a lower bound on it that is above `threshold`, if there is one.

        `band` is the first and the last diagonal, counted as column − row. A path may begin up to `spread` rows late
        and end as many early, where `spread` is less than `height`.
        """
        rows, columns, low, high = int32(shape[0]), int32(shape[1]), int32(band[0]), int32(band[1])
        strip, costs, edge = memory
        best, top, known = blocked, int32(0), int32(0)
        while top < rows:
            load_strip(strip, x, top)
            for row in range(height):
                costs[row] = free if row < int32(spread - top) else blocked
            enters, leaves, below = int32(top + low), int32(top + high), int32(top + height)
            first, stop = max(enters, int32(0)), min(int32(leaves + height), columns)
            # Between these two columns, the whole strip is inside the band.
            open_first = min(max(int32(enters + height - 1), first), stop)
            open_stop = min(max(int32(leaves + 1), open_first), stop)
            # An edge is indexed from its reader's first column, so that its size follows the band's and not y's.
            places = enters, leaves, int32(height - first), int32(height - max(int32(below + low), int32(0))), known
            diagonal = free if top == 0 else edge[height - 1] if first else blocked
            state = diagonal, edge[height] if first < known else blocked, blocked
            state = advance(y, memory, places, first, open_first, True, state)
            state = advance(y, memory, places, open_first, open_stop, False, state)
            least = advance(y, memory, places, open_stop, stop, True, state)[2]
            if below >= rows - spread:
                for row in range(height):
                    if int32(rows - spread - top - 1) <= row < int32(rows - top):
                        best = least_of(best, best, costs[row])
            elif threshold is not None and least > threshold:
                return least
            top, known = below, stop
        return best

    return sweep

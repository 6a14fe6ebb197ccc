"""DTW for the float32 filters: a matrix in each lane, a strip of rows at a time, over only the cells that matter.

A filter keeps the last row of the last strip. A cell is dead once its cost passes an allowance in every lane, and the
next strip need only begin at the first live cell and go on until a whole column of it is dead. This is EAPrunedDTW,
from Herrmann and Webb, "Early abandoning and pruning for elastic distances including dynamic time warping" (2021).
"""

from .jit import kernel
from .lanes import Lanes, bits, ceiling, lesser_cost, load, minimum, multiply_add, store
from .structs import Singles

STRIP = 4
"""Rows that advance together, so that four chains of dependent cells overlap."""

Column = tuple[Lanes, Lanes, Lanes, Lanes]


@kernel(inline=True)
def _enter(cost: Lanes, rooted: bool, left: Lanes, above: Lanes, corner: Lanes) -> Lanes:
    # The cell to the left comes in last, since each row's chain of those is what limits the speed.
    upper = lesser_cost(above, corner)
    return multiply_add(cost, cost, minimum(left, upper)) if rooted else cost + lesser_cost(left, upper)


@kernel(inline=True)
def next_column(costs: Column, rooted: bool, left: Column, above: Lanes, corner: Lanes) -> Column:
    """The recurrence on one column of a strip, given the cells above it and above the column to its left.

    If `rooted`, the costs are differences that have yet to be squared, which then takes no instruction of its own.
    """
    first = _enter(costs[0], rooted, left[0], above, corner)
    second = _enter(costs[1], rooted, left[1], first, left[0])
    third = _enter(costs[2], rooted, left[2], second, left[1])
    return first, second, third, _enter(costs[3], rooted, left[3], third, left[2])


@kernel(inline=True)
def is_alive(column: Column, allowance: Lanes) -> bool:
    # Rows past a lane's last may be NaN, which this order of arguments ignores.
    return bits(minimum(column[3], minimum(column[2], minimum(column[1], column[0]))) <= allowance) != 0


@kernel(inline=True)
def block_cells(row: Singles, first: int, stop: int, like: Lanes, lanes: int) -> int:
    """Make these cells of the row impassable, and return where that ends."""
    for j in range(first, stop):
        store(row, j * lanes, ceiling(like))
    return max(first, stop)


@kernel(inline=True)
def live_span(row: Singles, first: int, stop: int, allowance: Lanes, lanes: int) -> tuple[int, int]:
    """Narrow a span of the row to its live cells. Those cut from its end are blocked, as later strips read them."""
    while stop > first and not bits(load(row, (stop - 1) * lanes, allowance) <= allowance):
        stop -= 1
        store(row, stop * lanes, ceiling(allowance))
    while first < stop and not bits(load(row, first * lanes, allowance) <= allowance):
        first += 1
    return first, stop

"""The one recurrence, s(i, j) = d(i, j) + min(s(i−1, j−1), s(i−1, j), s(i, j−1)), for one step of a strip of rows.

A step holds four registers of cells, in *parts*: part p is the cell in row `bottom − p`, with a lane for each series
that is compared with x.

    column   t      t  t+1 t+2 t+3
    top      3      .   .   .   3      With a register of series, a strip has four rows and a step is a column.
             2      .   .   2          With a lone one, it has as many rows as four registers have lanes, and its
             1      .   1              steps are skewed along anti-diagonals, whose cells are independent.
    bottom   0      0
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from ..jit import OPTIONS, kernel
from ..lanes import bits, lesser_cost, minimum, select, splat
from .primitives import joined, part_numbers, part_of, slide, tiled

Cells = tuple[Any, Any]
"""Lanes of costs, and of the scores beside them."""
State = tuple[Cells, Cells]
"""The last step's cells, and the cells above them that it does not hold itself."""


@kernel(inline=True)
def _enter(diagonal: Cells, early: Cells, late: Cells, local: Cells, scored: Any) -> tuple[Cells, Any, Any]:
    """The cells that three ways lead into, and where the first and the last way are among the best.

    `late` is the way that is known last. Among ways of equal cost, the least score wins.
    """
    best = minimum(lesser_cost(diagonal[0], early[0]), late[0])
    by_diagonal, by_late = diagonal[0] == best, late[0] == best
    if scored is None:
        return (best + local[0], local[1]), by_diagonal, by_late
    first, last = select(by_diagonal, diagonal[1], np.inf), select(by_late, late[1], np.inf)
    score = minimum(minimum(first, select(early[0] == best, early[1], np.inf)), last)
    return (best + local[0], score + local[1]), by_diagonal & (first == score), by_late & (last == score)


@kernel(inline=True)
def _split(cells: Cells, part: Any) -> tuple[Cells, Cells, Cells, Cells]:
    """From the top down."""
    costs, scores = cells
    return (
        (part_of(costs, 3, part), part_of(scores, 3, part)),
        (part_of(costs, 2, part), part_of(scores, 2, part)),
        (part_of(costs, 1, part), part_of(scores, 1, part)),
        (part_of(costs, 0, part), part_of(scores, 0, part)),
    )


def _before_column(corner: Cells, top: int, bottom: int) -> State:
    part = corner[0]
    left = select(part_numbers(part) == bottom + 1, 0.0, splat(np.inf, tiled(part)))
    return (left, left), (splat(0.0, part), splat(0.0, part)) if top == 0 else corner


@kernel(inline=True)
def _below(diagonal: Cells, above: Cells, left: Cells, local: Cells, guides: Any, scored: Any) -> Cells:
    # Only the quickest steps are bound by the wait along a row, rather than by that down the column.
    if guides is None:
        return _enter(diagonal, above, left, local, scored)[0]
    return _enter(diagonal, left, above, local, scored)[0]


def _next_column(above: Cells, state: State, local: Cells, guides: Any, scored: Any) -> tuple[State, int, int]:
    # Each row waits for the one above, and the CPU overlaps that wait with the next columns.
    left, here = _split(state[0], above[0]), _split(local, above[0])
    a = _below(state[1], above, left[0], here[0], guides, scored)
    b = _below(left[0], a, left[1], here[1], guides, scored)
    c = _below(left[1], b, left[2], here[2], guides, scored)
    d = _below(left[2], c, left[3], here[3], guides, scored)
    cells = joined(joined(d[0], c[0]), joined(b[0], a[0])), joined(joined(d[1], c[1]), joined(b[1], a[1]))
    diagonal = slide(state[0][0], state[1][0]), slide(state[0][1], state[1][1])
    moved = slide(cells[0], above[0]), slide(cells[1], above[1])
    _, by_diagonal, by_above = _enter(diagonal, state[0], moved, local, scored)
    return (cells, above), bits(by_diagonal), bits(by_above)


def _before_anti_diagonal(corner: Cells, top: int, bottom: int) -> State:
    blocked = splat(np.inf, tiled(corner[0]))
    origin = select(part_numbers(corner[0]) == bottom, 0.0, blocked)
    return (blocked, blocked), (origin, origin) if top <= 0 else (slide(blocked, corner[0]), slide(blocked, corner[1]))


def _next_anti_diagonal(above: Cells, state: State, local: Cells, guides: Any, scored: Any) -> tuple[State, int, int]:
    left, diagonal = state
    moved = slide(left[0], above[0]), slide(left[1], above[1])
    cells, by_diagonal, by_above = _enter(diagonal, left, moved, local, scored)
    return (cells, moved), bits(by_diagonal), bits(by_above)


def _by_skew(straight: Callable[..., Any], skewed: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that compiles as `skewed` where its first argument's cells have a single lane."""

    def either(*args: Any) -> Any:
        raise TypeError("Only kernels can call this.")

    choose = overload(either, jit_options={**OPTIONS, "forceinline": True}, strict=False)
    choose(lambda cells, *rest: skewed if cells[0].count == 1 else straight)
    return either


first_state = _by_skew(_before_column, _before_anti_diagonal)
"""The state before a strip's first step, given the cell above and to the left of its top cell.

Paths begin at no cost in the cell above and to the left of the matrix."""
next_step = _by_skew(_next_column, _next_anti_diagonal)
"""The next state, given the cell above the step's top cell.

It comes with two masks: the cells best entered diagonally, and those best entered from above."""

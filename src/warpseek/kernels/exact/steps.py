"""One step of a strip: the recurrence on as many cells as four registers hold.

Those cells are in *parts*. Part p is the cell in row `bottom − p`, with a lane for each series that is compared with x.

    column   t      t  t+1 t+2 t+3
    top      3      .   .   .   3      With a register of series, a strip has four rows and a step is a column.
             2      .   .   2          With a lone pair, it has as many rows as four registers have lanes, and its
             1      .   1              steps are *skewed* along anti-diagonals, whose cells are independent.
    bottom   0      0

Where every move into a cell costs the same, s(i, j) = d(i, j) + min(s(i−1, j−1), s(i−1, j), s(i, j−1)): `next_step`.
Where moves cost differently, each is added before the minimum is taken: `next_step_by_moves`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..jit import kernel
from ..lanes import Lanes, lesser_cost, minimum, select, splat
from .primitives import CELLS, Result, by_types, joined, part_numbers, part_of, slide

Cells = tuple[Lanes, Lanes]
"""Accumulated costs, and the sums of the scored columns along the same paths. Unused scores are compiled away."""
State = tuple[Cells, Cells]
"""The last step's cells, and the cells just above them: all of those if skewed, and otherwise the top one."""


class Ways(NamedTuple):
    """The three ways into each cell of a step, where they cost differently."""

    by_diagonal: Lanes
    """The whole cost of the path that comes that way or, if `all_alike`, its cost before the move."""
    from_above: Lanes
    """The cost of the move alone."""
    from_left: Lanes
    sides_alike: bool
    """Whether the last two are equal. The flags are constants once the kernel is optimised."""
    all_alike: bool
    """Whether the diagonal move costs the same too."""
    are_signed: bool
    """Whether a cost may be negative."""


@kernel(inline=True)
def enter(diagonal: Cells, early: Cells, late: Cells, local: Cells, scored: int | None) -> tuple[Cells, Lanes, Lanes]:
    """The cells that three neighbours lead into, and masks of where `diagonal` and `late` are among the best ways in.

    `late` is whichever of the other two is computed last, and so enters the minimum last. Among ways of equal cost,
    the least score wins.
    """
    best = minimum(lesser_cost(diagonal[0], early[0]), late[0])
    by_diagonal, by_late = diagonal[0] == best, late[0] == best
    if scored is None:
        return (best + local[0], local[1]), by_diagonal, by_late
    score = select(by_diagonal, diagonal[1], np.inf)
    score = select(early[0] == best, minimum(score, early[1]), score)  # With AVX-512, one masked instruction.
    score = select(by_late, minimum(score, late[1]), score)
    return (best + local[0], score + local[1]), by_diagonal & (diagonal[1] == score), by_late & (late[1] == score)


@kernel(inline=True)
def _split(cells: Cells, part: Lanes) -> tuple[Cells, Cells, Cells, Cells]:
    """The four parts of a column, from the top down."""
    costs, scores = cells
    return (
        (part_of(costs, 3, part), part_of(scores, 3, part)),
        (part_of(costs, 2, part), part_of(scores, 2, part)),
        (part_of(costs, 1, part), part_of(scores, 1, part)),
        (part_of(costs, 0, part), part_of(scores, 0, part)),
    )


def _before_column(corner: Cells, top: int, bottom: int) -> State:
    part = corner[0]
    left = select(part_numbers(part) == bottom + 1, 0.0, splat(np.inf, CELLS))
    return (left, left), (splat(0.0, part), splat(0.0, part)) if top == 0 else corner


def _above_column(edge: Cells, state: State) -> Cells:
    return slide(state[0][0], state[1][0]), slide(state[0][1], state[1][1])


@kernel(inline=True)
def _below(diagonal: Cells, above: Cells, left: Cells, local: Cells, guides: int | None, scored: int | None) -> Cells:
    # Take the slowest input last: the left cell for one channel, whose steps are short, and otherwise the cell above.
    if guides is None:
        return enter(diagonal, above, left, local, scored)[0]
    return enter(diagonal, left, above, local, scored)[0]


def _next_column(
    above: Cells, diagonal: Cells, left: Cells, local: Cells, guides: int | None, scored: int | None
) -> State:
    # Each row waits for the one above, and the CPU fills that wait with the next columns.
    corners, lefts, here = _split(diagonal, above[0]), _split(left, above[0]), _split(local, above[0])
    a = _below(corners[0], above, lefts[0], here[0], guides, scored)
    b = _below(corners[1], a, lefts[1], here[1], guides, scored)
    c = _below(corners[2], b, lefts[2], here[2], guides, scored)
    d = _below(corners[3], c, lefts[3], here[3], guides, scored)
    return (joined(joined(d[0], c[0]), joined(b[0], a[0])), joined(joined(d[1], c[1]), joined(b[1], a[1]))), above


@kernel(inline=True)
def _lesser(a: Lanes, b: Lanes, ways: Ways) -> Lanes:
    return minimum(a, b) if ways.are_signed else lesser_cost(a, b)


@kernel(inline=True)
def _by_moves(by_diagonal: Lanes, left: Lanes, above: Lanes, from_left: Lanes, from_above: Lanes, ways: Ways) -> Lanes:
    # Rounding never reverses an order, so moves that cost the same can share one addition after their minimum.
    if ways.all_alike:
        return _lesser(_lesser(by_diagonal, above, ways), left, ways) + from_above
    if ways.sides_alike:
        return _lesser(by_diagonal, _lesser(left, above, ways) + from_above, ways)
    return _lesser(_lesser(by_diagonal, left + from_left, ways), above + from_above, ways)


def _next_column_by_moves(above: Cells, left: Cells, ways: Ways) -> State:
    entries, sides = _split((ways.by_diagonal, left[0]), above[0]), _split((ways.from_left, ways.from_above), above[0])
    a = _by_moves(entries[0][0], entries[0][1], above[0], sides[0][0], sides[0][1], ways)
    b = _by_moves(entries[1][0], entries[1][1], a, sides[1][0], sides[1][1], ways)
    c = _by_moves(entries[2][0], entries[2][1], b, sides[2][0], sides[2][1], ways)
    d = _by_moves(entries[3][0], entries[3][1], c, sides[3][0], sides[3][1], ways)
    cells = joined(joined(d, c), joined(b, a))
    return (cells, cells), above


def _before_anti_diagonal(corner: Cells, top: int, bottom: int) -> State:
    blocked = splat(np.inf, CELLS)
    origin = select(part_numbers(corner[0]) == bottom, 0.0, blocked)
    return (blocked, blocked), (origin, origin) if top <= 0 else (slide(blocked, corner[0]), slide(blocked, corner[1]))


def _above_anti_diagonal(edge: Cells, state: State) -> Cells:
    return state[1]


def _next_anti_diagonal(
    above: Cells, diagonal: Cells, left: Cells, local: Cells, guides: int | None, scored: int | None
) -> State:
    moved = slide(left[0], above[0]), slide(left[1], above[1])
    return enter(diagonal, left, moved, local, scored)[0], moved


def _next_anti_diagonal_by_moves(above: Cells, left: Cells, ways: Ways) -> State:
    moved = slide(left[0], above[0])
    cells = _by_moves(ways.by_diagonal, left[0], moved, ways.from_left, ways.from_above, ways)
    return (cells, cells), (moved, moved)


def _by_skew(straight: Callable[..., Result], skewed: Callable[..., Result]) -> Callable[..., Result]:
    """A kernel that compiles as `skewed` where its first argument, a cell of the row above, has a single lane."""
    return by_types(lambda cells, *rest: skewed if cells[0].count == 1 else straight)


first_state = _by_skew(_before_column, _before_anti_diagonal)
"""The state before a strip's first step, given the cell above and to the left of its top cell.

A strip that holds row 0 gets a cost of 0 in cell (−1, −1), from which paths begin."""
cells_above = _by_skew(_above_column, _above_anti_diagonal)
"""The cells just above a state's own, which are also the next step's diagonal neighbours."""
next_step = _by_skew(_next_column, _next_anti_diagonal)
"""The next state, given the cell above the step's top cell and the step's diagonal and left neighbours."""
next_step_by_moves = _by_skew(_next_column_by_moves, _next_anti_diagonal_by_moves)
"""The next state, given the cell above the step's top cell, the step's left neighbours and the `Ways` in."""

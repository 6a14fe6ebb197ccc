"""Sweeping a cost matrix in strips of rows, of which only the bottom one goes through memory.

The first strip starts above row 0, so that the last ends on x's last row. Cells off the matrix need no care: those
above or to the left have no finite cost, and those to the right lead nowhere. Cells outside the band get an infinite
cost from the fence.
"""

from typing import Any

import numpy as np

from ..jit import kernel
from ..lanes import align_stack, bits, lane, load, minimum, multiply_add, select, splat, store, with_lane
from ..structs import advance
from .band import Band, band_of, fence_at, first_top, open_band, strip_span, strip_steps
from .local_costs import context_costs, load_strip, rows_of, samples_at, squares
from .primitives import count_of, given, height_of, part_of, skew_of, tiled
from .steps import Cells, first_state, next_step
from .workspace import Form, Workspace


@kernel(inline=True)
def _last_row(work: Workspace, column: int, part: Any) -> Cells:
    return load(work.costs, column * count_of(part), part), load(work.scores, column * count_of(part), part)


@kernel(inline=True)
def _keep_bottom(work: Workspace, column: int, cells: Cells, scored: Any, part: Any) -> Any:
    """Put a step's bottom cell in the last row, and return the distance² so far of the path to it."""
    cost, score = part_of(cells[0], 0, part), part_of(cells[1], 0, part)
    store(work.costs, column * count_of(part), cost)
    if scored is None:
        return cost
    store(work.scores, column * count_of(part), score)
    return select(cost < np.inf, score, np.inf)


@kernel(inline=True)
def sweep_strip(
    x: Any,
    work: Workspace,
    band: Band,
    form: Form,
    guides: Any,
    context: Any,
    scored: Any,
    top: int,
    start: int,
    part: Any,
    moves: Any,
) -> Any:
    """Advance `work.costs` by one strip, and return the least distance² so far of any path through its bottom row.

    `guides`, `context` and `scored` repeat the form's fields, as Numba prunes branches only on arguments. `start` is
    the top of the first strip of this run. If `moves` is an array with room, each step writes its
    two masks to it.
    """
    align_stack()
    height, skew = height_of(part), skew_of(part)
    bottom, ahead = top + height - 1, skew * (height - 1)
    first, stop = strip_steps(top, height, skew, band.low, band.high, band.columns)
    # Between these steps every cell is in its lane's band, and needs no fence.
    open_first, open_stop = band.open_low + bottom, band.open_high + top - ahead + 1
    if context is not None and top < 0:  # Rows above 0 have stale terms too.
        open_first = stop
    load_strip(x, work, band, form, context, top, first, top == start, part)
    one, least = splat(1.0, tiled(part)), splat(np.inf, part)
    held = rows_of(work, 0, part)  # Only a lone pair has registers to spare for holding these.
    state = first_state(_last_row(work, first - 1 + ahead, part), top, bottom)
    for step in range(first, stop):
        if guides is None:
            factor = other = (held if skew else rows_of(work, 0, part)) - samples_at(work, 0, step, part)
        elif context is None:
            factor, other = squares(work, 0, guides, step, part), one
        else:
            factor, other = context_costs(work, band, guides, context, bottom, step, part), one
        if step < open_first or step >= open_stop:
            if context is not None:  # Terms outside the band are stale, and an earlier pair's NaN would pass the fence.
                factor = minimum(factor, np.inf)
            # Adding 0 or infinity rounds the same, fused or not.
            cost = multiply_add(factor, other, fence_at(work, band, step - bottom, part))
        else:
            cost = factor * other
        local = cost, cost if scored is None else squares(work, given(guides, 1), scored, step, part)
        state, by_diagonal, by_above = next_step(_last_row(work, step + ahead, part), state, local, guides, scored)
        if moves is not None and len(moves):
            span = strip_span(height, band.low, band.high, band.columns)
            masks = advance(moves, 2 * ((top - start) // height * span + step - first))
            masks[0], masks[1] = by_diagonal, by_above
        least = minimum(_keep_bottom(work, step, state[0], scored, part), least)
    return least


@kernel(inline=True)
def final_costs(work: Workspace, form: Form, lengths: Any) -> Any:
    """Each lane's distance², once the last strip is swept. Not finite if a cost overflowed."""
    totals = lengths
    for number in range(count_of(lengths)):
        at = (int(lane(lengths, number)) - 1) * count_of(lengths) + number
        chosen = work.scores if given(form.scored, 0) and work.costs[at] < np.inf else work.costs
        totals = with_lane(totals, number, chosen[at])
    return totals


@kernel(inline=True)
def _scaled(planes: Any, place: int, factors: Any, column: int, zero: Any) -> Any:
    value = load(planes, place, zero)
    return value if factors is None else value * load(factors, column * count_of(zero), zero)


@kernel(inline=True)
def straight_costs(x: Any, rows: int, width: int, planes: Any, steps: tuple[int, int], factors: Any, zero: Any) -> Any:
    """The recurrence in a band of one diagonal, which is a plain sum.

    `steps` are the planes' pitch and stride. Unless `factors` is None, each plane is first scaled by its lanes there.
    """
    (pitch, stride), total = steps, zero
    for row in range(rows):
        difference = x[row * width] - _scaled(planes, row * stride, factors, 0, zero)
        local = difference * difference
        for column in range(1, width):
            difference = x[row * width + column] - _scaled(planes, column * pitch + row * stride, factors, column, zero)
            local += difference * difference
        total += local
    return total


@kernel(inline=True)
def lane_costs(
    x: Any, rows: int, work: Workspace, form: Form, lengths: Any, radii: Any, limits: Any, moves: Any = None
) -> Any:
    """The distance² from the table at pointer `x` to the series in each lane, which have these lengths and radii.

    `limits` is None, or lanes of squared distances: once every lane is sure to pass its limit, the sweep stops and
    returns lower bounds that are above them.
    """
    band = band_of(rows, lengths, radii)
    open_band(work, band, lengths, radii)
    height = height_of(lengths)
    start = first_top(rows, height)
    for top in range(start, rows, height):
        least = sweep_strip(x, work, band, form, form.guides, form.context, form.scored, top, start, lengths, moves)
        if limits is not None and bits(least > limits) == (1 << count_of(lengths)) - 1:
            return least
    return final_costs(work, form, lengths)

"""The one recurrence: s(i, j) = d(i, j) + min(s(i−1, j−1), s(i−1, j), s(i, j−1)).

The cost matrix is swept in strips of rows, and each strip along its anti-diagonals, whose cells are independent. One
step holds four registers of cells, in *parts*: at step t, part p is the cell in row `bottom − p` and column `t + p`.

    column   t  t+1 t+2 t+3
    top      .   .   .   3      A part has a lane for each series that is compared with x.
             .   .   2          With a register of them, a strip has four rows.
             .   1              With a single one, it has as many rows as four registers have lanes.
    bottom   0

So the cells to the left are the last step's, those above are the last step's moved along by one part, and only a
strip's bottom row goes through memory. The first strip starts above row 0, so that the last ends on x's last row.
Cells off the matrix need no care: those above or to the left have no finite way in, and those to the right lead
nowhere. Cells outside the band get an infinite cost from the fence.
"""

from typing import Any

import numpy as np

from ..jit import kernel
from ..lanes import align_stack, bits, lane, load, minimum, multiply_add, select, splat, store, with_lane
from ..structs import advance
from .band import Band, band_of, open_band, strip_span, strip_steps
from .local_costs import load_strip, stage_costs
from .primitives import clip, count_of, first_part, given, lesser_cost, part_numbers, slide, tiled
from .workspace import STAGED_STEPS, Form, Workspace


@kernel(inline=True)
def _best_score(best: Any, costs: tuple[Any, Any, Any], scores: tuple[Any, Any, Any]) -> tuple[Any, Any, Any]:
    """The least score among the ways in that cost `best`, and whether the first and second ways have it."""
    first, second = select(costs[0] == best, scores[0], np.inf), select(costs[1] == best, scores[1], np.inf)
    score = minimum(minimum(first, second), select(costs[2] == best, scores[2], np.inf))
    return score, (costs[0] == best) & (first == score), (costs[1] == best) & (second == score)


@kernel(inline=True)
def sweep_strip(
    x: Any,
    work: Workspace,
    band: Band,
    form: Form,
    guides: Any,
    scored: Any,
    top: int,
    start: int,
    part: Any,
    moves: Any,
) -> Any:
    """Advance `work.costs` by one strip, and return the least distance² so far of any path through its bottom row.

    `guides` and `scored` repeat the form's fields, as Numba prunes branches only on arguments. `start` is the top of
    the first strip of this run. If `moves` is an array with room, each step of the run writes two masks to it: the
    cells best entered diagonally, and those best entered from above.
    """
    align_stack()
    pairs, blocked = count_of(part), splat(np.inf, tiled(part))
    cells = count_of(blocked)
    height = cells // pairs
    bottom, entering = top + height - 1, cells - pairs
    first, stop = strip_steps(top, height, band.low, band.high, band.columns)
    open_first, open_stop = band.open_low + bottom, band.open_high + bottom - 2 * height + 3
    load_strip(x, work, band, form, form.context, top, top == start, part)
    held = load(work.strip, 0, blocked)
    cost, score, least = blocked, blocked, splat(np.inf, part)
    diagonal = slide(blocked, load(work.costs, (first - 1) * pairs + entering, part))
    diagonal_score = slide(blocked, load(work.scores, (first - 1) * pairs + entering, part))
    if top <= 0:
        diagonal = diagonal_score = select(part_numbers(part) == bottom, 0.0, blocked)

    # One channel's local cost is worked out on the way. Any other is staged, a few steps at a time.
    begin = first
    while begin < stop:
        end = stop
        if guides is not None:
            end = clip(stop, begin, begin + STAGED_STEPS)
            stage_costs(work, form, form.context, bottom, begin, end - begin, part)
        for step in range(begin, end):
            at, staged = step * pairs, (step - begin) * cells
            if guides is None:
                factor = other = held - load(work.planes, at, held)
            else:
                factor, other = load(work.staged, staged, held), splat(1.0, held)
            if step < open_first or step >= open_stop:
                place = step - bottom - band.low + 2 * height
                fence = load(work.fence, (place & 1) * work.fence_pitch + (place >> 1) * pairs, held)
                local = multiply_add(factor, other, fence)  # Adding 0 or infinity rounds the same, fused or not.
            else:
                local = factor * other

            above = slide(cost, load(work.costs, at + entering, part))
            # The operand that arrives last goes last: for a lone pair that is the one whose lanes had to move.
            early, late = (cost, above) if pairs == 1 else (above, cost)
            best = minimum(lesser_cost(diagonal, early), late)
            reached = first_part(best + local, part)
            if scored is None:
                by_diagonal, by_above = diagonal == best, above == best
                least = minimum(reached, least)
            else:
                above_score = slide(score, load(work.scores, at + entering, part))
                ways, scores = (diagonal, above, cost), (diagonal_score, above_score, score)
                score, by_diagonal, by_above = _best_score(best, ways, scores)
                score, diagonal_score = score + load(work.staged, STAGED_STEPS * cells + staged, held), above_score
                store(work.scores, at, first_part(score, part))
                least = minimum(select(reached < np.inf, first_part(score, part), least), least)
            cost, diagonal = best + local, above
            store(work.costs, at, reached)
            if moves is not None and len(moves):
                span = strip_span(height, band.low, band.high, band.columns)
                masks = advance(moves, 2 * ((top - start) // height * span + step - first))
                masks[0], masks[1] = bits(by_diagonal), bits(by_above)
        begin = end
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
def straight_costs(x: Any, rows: int, width: int, planes: Any, pitch: int, factors: Any, zero: Any) -> Any:
    """The recurrence in a band of one diagonal, which is a plain sum. Each plane is first scaled by its factor."""
    total, lanes = zero, count_of(zero)
    factor = load(factors, 0, zero)
    for row in range(rows):
        difference = x[row * width] - load(planes, row * lanes, zero) * factor
        local = difference * difference
        for column in range(1, width):
            value = load(planes, column * pitch + row * lanes, zero) * load(factors, column * lanes, zero)
            difference = x[row * width + column] - value
            local += difference * difference
        total += local
    return total


@kernel(inline=True)
def lane_costs(x: Any, rows: int, work: Workspace, form: Form, lengths: Any, radii: Any, limits: Any) -> Any:
    """The distance² from the table at pointer `x` to the series in each lane, which have these lengths and radii.

    `limits` is None, or lanes of squared distances: once every lane is sure to pass its limit, the sweep stops and
    returns lower bounds that are above them.
    """
    band = band_of(rows, lengths, radii)
    open_band(work, band, lengths, radii)
    height = count_of(tiled(lengths)) // count_of(lengths)
    start = -(-rows % height)
    for top in range(start, rows, height):
        least = sweep_strip(x, work, band, form, form.guides, form.scored, top, start, lengths, None)
        if limits is not None and bits(least > limits) == (1 << count_of(lengths)) - 1:
            return least
    return final_costs(work, form, lengths)

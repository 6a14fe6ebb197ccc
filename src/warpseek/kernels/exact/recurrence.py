"""Sweeping a cost matrix in strips of rows, of which only the bottom one goes through memory.

The first strip starts above row 0, so that the last ends on x's last row. Cells off the matrix need no care: no path
of finite cost reaches those above or to the left, and those to the right lead nowhere. Cells outside the band get an
infinite cost from the fence.

Numba drops a branch on `option is None` only where `option` is an argument, which is why the functions here take the
fields of a `Form` one by one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..lanes import (
    Lanes,
    absolute,
    align_stack,
    bits,
    lane,
    load,
    maximum,
    minimum,
    multiply_add,
    select,
    splat,
    store,
    with_lane,
)
from ..structs import Pointer, advance
from .band import (
    FAR,
    Band,
    band_of,
    diagonal_block,
    diagonal_blocks,
    first_top,
    lane_edges,
    on_diagonals,
    strip_span,
    strip_steps,
)
from .local_costs import context_costs, load_strip, prepare_context, squares, x_samples, y_samples
from .moves import Place, Recurrence, diagonals_of, moves_of, sum_terms, sum_terms_ahead
from .primitives import (
    CELLS,
    count_of,
    declares,
    given,
    height_of,
    is_given,
    keep_branch,
    part_of,
    repeat_for_rows,
    skew_of,
)
from .region import (
    Region,
    best_ends,
    clear_ends,
    ends_from,
    fence_of,
    free_starts,
    is_start,
    keep_last_column,
    narrowed,
    offer_last_column,
    row_steps,
    starts_until,
    unfenced,
)
from .steps import Cells, Ways, cells_above, enter, first_state, next_step, next_step_by_moves
from .workspace import Form, Workspace

Masks = NDArray[np.unsignedinteger]
"""Two integers for each step, with a bit for each of its cells: those best entered diagonally, and from above."""


class Wanted(NamedTuple):
    """Cells of a lone pair to report: those of row i from `firsts[i]` to `stops[i]`, both of which never fall."""

    firsts: Integers
    stops: Integers
    offsets: Integers
    """Cell (i, j) goes to `out[offsets[i] + j]`."""
    out: Doubles


class Matrix(NamedTuple):
    """Room for the accumulated costs of a register of pairs, including those in the first strip's rows above 0."""

    costs: Pointer
    """The lanes of cell (i, j) begin at `costs[i * pitch + j * PAIRS]`."""
    pitch: int


@kernel(inline=True)
def begin_sweep(
    work: Workspace, band: Band, lengths: Lanes, radii: Lanes, recurrence: Recurrence | None, region: Region | None
) -> None:
    """Fence each lane's band, and clear what an earlier sweep left."""
    lows, highs = lane_edges(band.rows, lengths, radii)
    pairs, height, blocked = count_of(lengths), height_of(lengths), splat(np.inf, CELLS)
    for block in range(diagonal_blocks(band, lengths)):
        place, diagonals = diagonal_block(work, band, block, lengths)
        if region is None:
            inside = (diagonals >= repeat_for_rows(lows)) & (diagonals <= repeat_for_rows(highs))
            store(work.fence, place, select(inside, 0.0, blocked))
        if recurrence is not None:  # noqa: SIM102
            if declares(recurrence, "of_diagonals"):
                longer = repeat_for_rows(maximum(lengths, band.rows))
                store(work.diagonals, place, diagonals_of(recurrence, absolute(diagonals), longer))
    for block in range(-1, band.columns // height + 1):
        store(work.costs, block * height * pairs, blocked)
    store(work.costs, band.columns * pairs, blocked)
    if region is not None:
        clear_ends(work)


@kernel(inline=True)
def _last_row(work: Workspace, column: int, part: Lanes) -> Cells:
    return load(work.costs, column * count_of(part), part), load(work.scores, column * count_of(part), part)


@kernel(inline=True)
def _keep_bottom(work: Workspace, column: int, cells: Cells, scored: int | None, part: Lanes) -> Lanes:
    """Put a step's bottom cell in the last row, and return the total so far of the path to it."""
    cost, score = part_of(cells[0], 0, part), part_of(cells[1], 0, part)
    store(work.costs, column * count_of(part), cost)
    if scored is None:
        return cost
    store(work.scores, column * count_of(part), score)
    return select(cost < np.inf, score, np.inf)


@kernel(inline=True)
def _keep_column(matrix: Matrix, bottom: int, column: int, costs: Lanes, part: Lanes) -> None:
    place = bottom * matrix.pitch + column * count_of(part)
    store(matrix.costs, place, part_of(costs, 0, part))
    store(matrix.costs, place - matrix.pitch, part_of(costs, 1, part))
    store(matrix.costs, place - 2 * matrix.pitch, part_of(costs, 2, part))
    store(matrix.costs, place - 3 * matrix.pitch, part_of(costs, 3, part))


@kernel(inline=True)
def _report(wanted: Wanted, cells: Cells, is_scored: bool, top: int, step: int) -> None:
    bottom = top + CELLS - 1
    if wanted.firsts[max(top, 0)] - CELLS < step < wanted.stops[bottom]:
        totals = select(cells[0] < np.inf, cells[1], np.inf) if is_scored else cells[0]
        for row in range(max(top, 0), bottom + 1):
            column = step + bottom - row
            if wanted.firsts[row] <= column < wanted.stops[row]:
                wanted.out[wanted.offsets[row] + column] = lane(totals, bottom - row)


@kernel(inline=True)
def sweep_strip(
    x: Pointer,
    work: Workspace,
    band: Band,
    lengths: Lanes,
    radii: Lanes,
    top: int,
    start: int,
    moves: Masks | None,
    wanted: Wanted | None,
    guides: int | None,
    context: int | None,
    scored: int | None,
    derived: int | None,
    group: int | None,
    recurrence: Recurrence | None,
    region: Region | None,
    matrix: Matrix | None = None,
) -> Lanes:
    """Advance `work.costs` by one strip, and return the least total so far of any path through its bottom row.

    `start` is the top of the first strip of this kernel call. Each step writes its masks to `moves`, if it has room,
    and its costs to `matrix`.
    """
    align_stack()
    part, height, skew = lengths, height_of(lengths), skew_of(lengths)
    bottom, ahead = top + height - 1, skew * (height - 1)
    first, stop = strip_steps(top, height, skew, band.low, band.high, band.columns)
    band_first = first
    # Between these steps every cell is in its lane's band, and needs no fence.
    open_first, open_stop = band.open_low + bottom, band.open_high + top - ahead + 1
    # Plain DTW's paths start from a zero that `first_state` places. Others are started by a mask, in `is_start` cells.
    origin_top, origin_bottom = top, bottom
    if region is not None:
        inside, first_end = (
            row_steps(region, band.rows, bottom, lengths, radii),
            ends_from(region, band.rows, bottom, lengths),
        )
        open_first, open_stop = unfenced(inside)
        if context is None:  # A context needs the terms of the whole band.
            first, stop = narrowed(first, stop, inside)
    if region is not None or recurrence is not None:
        starts = free_starts(region, declares(recurrence, "starts_anywhere"))
        starts_stop, origin_top, origin_bottom = starts_until(starts, top), FAR, FAR

    width = given(guides, 1) + given(scored, 0) + given(derived, 0)
    load_strip(work.strip, x, band.rows, width, width, bottom, 0, 0.0 if is_given(recurrence) else np.inf, part)
    if context is not None:
        prepare_context(x, work, band, given(guides, 1), width, context, top, first, top == start, part)
        if top < 0:  # Rows above 0 have stale terms, as cells outside the band do.
            open_first = stop
    if group is not None:
        sum_terms_ahead(recurrence, Place(work, band, guides, bottom, first, part), stop, group)
    one, least = splat(1.0, CELLS), splat(np.inf, part)
    held = x_samples(work, 0, part)  # Only a lone pair has registers to spare for holding these.
    state = first_state(_last_row(work, first - 1 + ahead, part), origin_top, origin_bottom)

    for step in range(first, stop):
        if recurrence is None:
            # The local cost is factor × other, so that multiplying and adding the fence can be one instruction.
            if guides is None:
                factor = other = (held if skew else x_samples(work, 0, part)) - y_samples(work, 0, step, part)
            elif context is not None:
                factor, other = context_costs(work, band, guides, context, bottom, step, part), one
            elif group is not None:
                factor, other = load(work.terms, (step - first) * CELLS, CELLS), one
            else:
                factor, other = squares(work, 0, guides, step, part), one
            if step < open_first or step >= open_stop:
                if context is not None:  # A stale term may be an earlier pair's NaN, which would pass the fence.
                    factor = minimum(factor, np.inf)
                fence = (
                    on_diagonals(work.fence, work, band, step - bottom, part)
                    if region is None
                    else fence_of(inside, step)
                )
                cost = multiply_add(factor, other, fence)  # Adding 0 or infinity rounds the same, fused or not.
            else:
                cost = factor * other
            local = cost, cost if scored is None else squares(work, given(guides, 1), scored, step, part)
            above, left = _last_row(work, step + ahead, part), state[0]
            diagonal = cells_above(above, state)
            if region is not None and step < starts_stop:
                keep_branch()
                begins = is_start(starts, bottom, step, part)
                diagonal = select(begins, 0.0, diagonal[0]), select(begins, 0.0, diagonal[1])
            state = next_step(above, diagonal, left, local, guides, scored)
            if moves is not None:
                _, by_diagonal, by_above = enter(diagonal, left, cells_above(above, state), local, scored)
        else:
            at = Place(work, band, guides, bottom, step, part)
            total = sum_terms(recurrence, at, 0) if group is None else load(work.terms, (step - first) * CELLS, CELLS)
            costs = moves_of(recurrence, at, total)
            left, diagonal = state[0], cells_above((part, part), state)
            all_alike, from_above, from_left = costs.are_alike, costs.above, costs.left
            entered = diagonal[0] if all_alike else diagonal[0] + costs.diagonal
            if step < starts_stop:
                keep_branch()
                begun = splat(0.0, CELLS) if all_alike else costs.start
                entered = select(is_start(starts, bottom, step, part), begun, entered)
            if step < open_first or step >= open_stop:
                keep_branch()
                fence = (
                    on_diagonals(work.fence, work, band, step - bottom, part)
                    if region is None
                    else fence_of(inside, step)
                )
                entered = entered if all_alike else entered + fence
                from_above, from_left = from_above + fence, from_left + fence
            sides_alike, are_signed = declares(recurrence, "sides_alike"), declares(recurrence, "is_signed")
            ways = Ways(entered, from_above, from_left, sides_alike, all_alike, are_signed)
            above = _last_row(work, step + ahead, part)  # Loaded any sooner, it spills from AVX2's registers.
            state = next_step_by_moves(above, left, ways)
            if moves is not None:
                by_diagonal = (entered + from_above if all_alike else entered) == state[0][0]  # type: ignore[assignment]
                by_above = cells_above(above, state)[0] + from_above == state[0][0]  # type: ignore[assignment]
        if moves is not None and len(moves):
            span = strip_span(height, band.low, band.high, band.columns)
            masks = advance(moves, 2 * ((top - start) // height * span + step - band_first))
            masks[0], masks[1] = bits(by_diagonal), bits(by_above)
        if matrix is not None:
            _keep_column(matrix, bottom, step, state[0][0], part)
        if wanted is not None:
            _report(wanted, state[0], is_given(scored), top, step)
        if region is not None and step >= first_end:
            keep_last_column(work, state[0], step, lengths, scored)
        least = minimum(_keep_bottom(work, step, state[0], scored, part), least)

    if region is not None and first_end < stop:
        offer_last_column(work, region, band.rows, top, lengths, is_given(scored))
    return least


@kernel(inline=True)
def final_costs(work: Workspace, band: Band, lengths: Lanes, scored: int | None, region: Region | None) -> Lanes:
    """The total of each lane's path, once the last strip is swept. Not finite if it overflowed or there is none."""
    if region is not None:
        return best_ends(work, region, band, lengths, is_given(scored))
    totals = lengths
    for number in range(count_of(lengths)):
        at = (int(lane(lengths, number)) - 1) * count_of(lengths) + number
        chosen = work.scores if is_given(scored) and work.costs[at] < np.inf else work.costs
        totals = with_lane(totals, number, chosen[at])
    return totals


@kernel(inline=True)
def _scaled(planes: Pointer, place: int, factors: Pointer | None, column: int, zero: Lanes) -> Lanes:
    value = load(planes, place, zero)
    return value if factors is None else value * load(factors, column * count_of(zero), zero)


@kernel(inline=True)
def straight_costs(
    x: Pointer, rows: int, width: int, planes: Pointer, steps: tuple[int, int], factors: Pointer | None, zero: Lanes
) -> Lanes:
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
    x: Pointer,
    rows: int,
    work: Workspace,
    form: Form,
    lengths: Lanes,
    radii: Lanes,
    thresholds: Lanes | None,
    matrix: Matrix | None = None,
) -> Lanes:
    """The total cost from the table `x` to the series in each lane, which have these lengths and radii.

    `distances_of` makes distances of them. `thresholds` are squared: once every lane is sure to pass its own,
    the sweep may stop and return lower bounds that are above them.
    """
    guides, context, scored, derived, group, recurrence, region = form
    band = band_of(rows, lengths, radii)
    begin_sweep(work, band, lengths, radii, recurrence, region)
    height = height_of(lengths)
    start = first_top(rows, height)
    for top in range(start, rows, height):
        least = sweep_strip(
            x,
            work,
            band,
            lengths,
            radii,
            top,
            start,
            None,
            None,
            guides,
            context,
            scored,
            derived,
            group,
            recurrence,
            region,
            matrix,
        )
        if thresholds is not None:
            # A row bounds the distance only if every path crosses it, and only under a root are thresholds costs.
            has_root = not is_given(recurrence) or declares(recurrence, "has_root")
            if has_root and not is_given(region) and bits(least > thresholds) == (1 << count_of(lengths)) - 1:
                return least
    return final_costs(work, band, lengths, scored, region)

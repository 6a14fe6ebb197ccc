"""One pair. A kernel call sweeps only some of its strips, so that the caller can answer Ctrl-C and keep checkpoints."""

import math

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..lanes import lane, minimum, splat
from ..structs import address_of, advance, prefetch
from .band import Band, band_of, strip_span, strip_steps
from .moves import distances_of
from .primitives import CELLS
from .recurrence import Masks, Wanted, begin_sweep, final_costs, straight_costs, sweep_strip
from .workspace import Form, carve, load_lane, with_constants


@kernel
def sweep_pair(
    x: Doubles,
    y: Doubles,
    radius: int,
    form: Form,
    memory: Doubles,
    start: int,
    stop: int,
    columns: int,
    moves: Masks,
    wanted: Wanted | None,
) -> float:
    """Sweep the strips whose tops are `range(start, stop, CELLS)`, over the first `columns` columns.

    A call that starts at the first strip sets `memory` up, and a later one carries on from the row that it holds. The
    result is the distance once every strip and column is swept, and 0 while strips remain.
    """
    form = with_constants(form)
    guides, context, scored, derived, group, recurrence, region = form
    length, radii = splat(float(len(y)), 1), splat(float(radius), 1)
    work = carve(memory, form, len(x), len(y), length)
    band = band_of(len(x), length, radii)
    if start <= 0:
        load_lane(work, form, 0, advance(y, 0), len(y))
        begin_sweep(work, band, length, radii, recurrence, region)
    band = Band(band.rows, columns, band.low, band.high, band.open_low, band.open_high)
    for top in range(start, stop, CELLS):
        sweep_strip(
            advance(x, 0),
            work,
            band,
            length,
            radii,
            top,
            start,
            moves,
            wanted,
            guides,
            context,
            scored,
            derived,
            group,
            recurrence,
            region,
        )
    if stop < len(x):
        return 0.0
    costs = final_costs(work, band, length, scored, region)
    return lane(distances_of(recurrence, costs, minimum(length, len(x))), 0)


@kernel
def straight_pair(x: Doubles, y: Doubles) -> float:
    """The distance of two tables of one shape, in a band of one diagonal."""
    rows, width = x.shape
    costs = straight_costs(advance(x, 0), rows, width, advance(y, 0), (1, width), None, splat(0.0, 1))
    return math.sqrt(lane(costs, 0))


@kernel
def trace_back(moves: Masks, low: int, high: int, start: int, path: Integers, step: int) -> int:
    """Extend `path` backwards from the cell `path[step]`, and return the index at which the path then begins.

    `moves` are those of the strips from row `start` down, swept as far as that cell's column and no further. The path
    is followed to its first cell, or to just above those strips. `low` and `high` are the band's outer diagonals.

    A strip has two masks for each anti-diagonal, with a bit for each `part`, which is a row counted up from the strip's
    bottom. The first says that the cell was reached diagonally, and the second from above; with neither, it was from
    the left. A diagonal move goes back two anti-diagonals, and any other move one.
    """
    row, column = path[step, 0], path[step, 1]
    columns = column + 1
    span = strip_span(CELLS, low, high, columns)
    while row >= start:
        strip = (row - start) // CELLS
        top = start + strip * CELLS
        part = top + CELLS - 1 - row
        masks = advance(moves, 2 * (strip * span + column - part - strip_steps(top, CELLS, 1, low, high, columns)[0]))
        for ahead in range(0, 4 * CELLS, 16):  # The path is likely to cross the strip after next at about this step.
            prefetch(address_of(advance(masks, -4 * span - ahead)))
        while row >= top:
            by_diagonal, by_above = (masks[0] >> part) & 1, (masks[1] >> part) & 1
            if row * column == 0 and (by_diagonal or row + column == 0):  # A diagonal move from outside is a start.
                return step
            masks, climb = advance(masks, -2 - 2 * by_diagonal), by_diagonal | by_above
            row, part = row - climb, part + climb
            column -= by_diagonal | (1 - by_above)
            step -= 1
            path[step, 0], path[step, 1] = row, column
    return step

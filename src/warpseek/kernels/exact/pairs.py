"""One pair. Its strips are swept a run at a time, so that the caller can answer Ctrl-C and keep checkpoints."""

import math
from typing import Any

from ..jit import kernel
from ..lanes import lane, splat
from ..structs import address_of, advance, prefetch
from .band import Band, band_of, open_band, strip_span, strip_steps
from .primitives import CELLS
from .recurrence import final_costs, straight_costs, sweep_strip
from .workspace import Form, carve, load_lane


@kernel
def sweep_pair(
    x: Any, y: Any, radius: int, form: Form, memory: Any, start: int, stop: int, columns: int, moves: Any
) -> float:
    """Sweep the strips whose tops are `range(start, stop, CELLS)`, over the first `columns` columns.

    A run that starts at the first strip sets `memory` up, and a later one carries on from the row that it holds. The
    result is the distance once every strip and column is swept.
    """
    length, radii = splat(float(len(y)), 1), splat(float(radius), 1)
    work = carve(memory, form, len(x), len(y), length)
    band = band_of(len(x), length, radii)
    if start <= 0:
        load_lane(work, form, 0, advance(y, 0), len(y))
        open_band(work, band, length, radii)
    band = Band(band.rows, columns, band.low, band.high, band.open_low, band.open_high)
    for top in range(start, stop, CELLS):
        sweep_strip(advance(x, 0), work, band, form, form.guides, form.context, form.scored, top, start, length, moves)
    return math.sqrt(lane(final_costs(work, form, length), 0))


@kernel
def straight_pair(x: Any, y: Any) -> float:
    """The distance of two tables of one shape, in a band of one diagonal."""
    rows, width = x.shape
    costs = straight_costs(advance(x, 0), rows, width, advance(y, 0), (1, width), None, splat(0.0, 1))
    return math.sqrt(lane(costs, 0))


@kernel
def trace_back(moves: Any, low: int, high: int, start: int, path: Any, step: int) -> int:
    """Extend `path` backwards from its row `step`, through the run that began at `start`, and return the new step.

    The run must have been swept as far as that cell's column. The path ends at (0, 0), or just above the run.
    """
    row, column = path[step, 0], path[step, 1]
    columns = column + 1
    span = strip_span(CELLS, low, high, columns)
    while row >= start and row + column > 0:
        strip = (row - start) // CELLS
        top = start + strip * CELLS
        part = top + CELLS - 1 - row
        masks = advance(moves, 2 * (strip * span + column - part - strip_steps(top, CELLS, 1, low, high, columns)[0]))
        for ahead in range(0, 4 * CELLS, 16):  # The path is likely to cross the strip after next at about this step.
            prefetch(address_of(advance(masks, -4 * span - ahead)))
        while row >= top and row + column > 0:
            by_diagonal, by_above = (masks[0] >> part) & 1, (masks[1] >> part) & 1
            masks, climb = advance(masks, -2 - 2 * by_diagonal), by_diagonal | by_above
            row, part = row - climb, part + climb
            column -= by_diagonal | (1 - by_above)
            step -= 1
            path[step, 0], path[step, 1] = row, column
    return step

"""The local costs d(i, j) of a strip's cells.

The order of the sums is fixed, because rounding picks paths: the squared differences of one pair of samples are added
from the first column to the last, and a context then adds those sums from its earliest offset to its latest. No sum
is ever kept running by subtraction.
"""

import numpy as np

from ..jit import kernel
from ..lanes import Lanes, load, splat, store
from ..structs import Pointer, advance
from .band import Band, strip_steps
from .primitives import (
    BROADCASTS,
    CELLS,
    clip,
    count_of,
    height_of,
    keep_rolled,
    load_rows,
    repeat_for_rows,
    skew_of,
    subtract_evenly,
)
from .workspace import Workspace

# How many steps ahead a lone pair computes a context's terms. Its loads straddle several earlier stores, and would
# stall the CPU if those were recent.
_SKEWED_LEAD = 8


@kernel(inline=True)
def _set_row(strip: Pointer, column: int, number: int, value: float, part: Lanes) -> None:
    place = column * height_of(part) + number
    if BROADCASTS:
        strip[place] = value
    else:
        store(strip, place * count_of(part), splat(value, part))


@kernel(inline=True)
def load_strip(
    strip: Pointer, x: Pointer, rows: int, width: int, count: int, bottom: int, shift: int, outside: float, part: Lanes
) -> None:
    """Lay the first `count` columns of x out for `x_samples`, each row with the sample from `shift` rows up.

    Rows above the matrix get the value `outside`.
    """
    for column in range(count):
        for number in range(height_of(part)):
            _set_row(strip, column, number, x[clip(bottom - number - shift, 0, rows - 1) * width + column], part)
    for number in range(clip(bottom + 1, 0, height_of(part)), height_of(part)):
        keep_rolled()
        for column in range(count):
            _set_row(strip, column, number, outside, part)


@kernel(inline=True)
def x_samples(work: Workspace, column: int, part: Lanes) -> Lanes:
    """For each cell of a step, its row's entry in one column of x's table."""
    return load_rows(advance(work.strip, column * (height_of(part) if BROADCASTS else CELLS)), part)


@kernel(inline=True)
def y_samples(work: Workspace, column: int, step: int, part: Lanes) -> Lanes:
    """For each cell of a step, its own entry in one column of y's table."""
    place = column * work.pitch + step * work.stride
    return load(work.planes, place, CELLS) if skew_of(part) else repeat_for_rows(load(work.planes, place, part))


@kernel(inline=True)
def square(work: Workspace, column: int, step: int, part: Lanes) -> Lanes:
    gap = subtract_evenly(y_samples(work, column, step, part), x_samples(work, column, part))
    return gap * gap


@kernel(inline=True)
def squares(work: Workspace, first: int, count: int, step: int, part: Lanes) -> Lanes:
    """The squared differences at a step, summed over `count` columns."""
    total = square(work, first, step, part)
    for column in range(first + 1, first + count):
        keep_rolled()
        total += square(work, column, step, part)
    return total


@kernel(inline=True)
def _terms_of(work: Workspace, band: Band, context: int, bottom: int, step: int, part: Lanes) -> tuple[Pointer, int]:
    """Where a step keeps its squared differences for the contexts that need them, and the stride between steps.

    Each column, or each anti-diagonal if skewed, has room for one strip and for the `context − 1` rows before it. Later
    rows lie at lower addresses, so a strip overwrites only rows of the previous column that no context needs any more.
    """
    pairs, height = count_of(part), height_of(part)
    stride, line = (height + context - 1) * pairs, step + skew_of(part) * bottom + 2 * height
    return advance(work.terms, line * stride + (band.rows - bottom) * pairs), stride


@kernel(inline=True)
def _keep_terms(work: Workspace, band: Band, guides: int, context: int, bottom: int, step: int, part: Lanes) -> None:
    store(_terms_of(work, band, context, bottom, step, part)[0], 0, squares(work, 0, guides, step, part))


@kernel(inline=True)
def prepare_context(
    x: Pointer,
    work: Workspace,
    band: Band,
    guides: int,
    width: int,
    context: int,
    top: int,
    first: int,
    is_first: bool,
    part: Lanes,
) -> None:
    """Compute the terms that a strip's `first` step needs, and load the rows whose terms its steps will add.

    Terms are computed `context − 1` rows ahead of the cells that use them. The first strip of a kernel call has had no
    strip to do that for it, and so catches up here.
    """
    extra, height, skew = context - 1, height_of(part), skew_of(part)
    for earlier in range(is_first * ((extra + height - 1) // height), -1, -1):
        ahead = top + extra - earlier * height
        bottom = ahead + height - 1
        load_strip(work.strip, x, band.rows, width, guides, bottom, extra >> 1, np.inf, part)
        begin, end = strip_steps(ahead, height, skew, band.low, band.high, band.columns + extra)
        for step in range(begin, (end if earlier else first + extra + skew * _SKEWED_LEAD) if bottom >= -1 else 0):
            _keep_terms(work, band, guides, context, bottom, step, part)


@kernel(inline=True)
def context_costs(work: Workspace, band: Band, guides: int, context: int, bottom: int, step: int, part: Lanes) -> Lanes:
    """Each cell's sum of `context` terms along its diagonal. It computes one more step's terms, so call it in order.

    Each term serves `context` cells, so a cell costs channels + context operations, not their product.
    """
    extra, skew = context - 1, skew_of(part)
    _keep_terms(work, band, guides, context, bottom + extra, step + extra + skew * _SKEWED_LEAD, part)
    terms, stride = _terms_of(work, band, context, bottom, step, part)
    total = load(terms, 0, CELLS)
    for offset in range(1, context):
        keep_rolled()
        total += load(terms, offset * ((1 + skew) * stride - count_of(part)), total)
    return total

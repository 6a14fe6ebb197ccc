"""The local costs d(i, j) of a strip's cells.

The order of the sums is fixed, because rounding picks paths: the squared differences of one pair of samples are added
from the first column to the last, and a context then adds those sums from its earliest offset to its latest. No sum
is ever kept running by subtraction.
"""

from typing import Any

import numpy as np

from ..jit import kernel
from ..lanes import load, splat, store
from ..structs import advance
from .band import Band, strip_steps
from .primitives import (
    BROADCASTS,
    clip,
    count_of,
    given,
    height_of,
    keep_rolled,
    load_rows,
    skew_of,
    subtract_evenly,
    tiled,
)
from .workspace import Form, Workspace

_SKEWED_LEAD = 8  # A skewed load straddles several stores, and would stall if they were recent.


@kernel(inline=True)
def _spread(strip: Any, x: Any, rows: int, width: int, count: int, bottom: int, shift: int, part: Any) -> None:
    """Lay `count` columns of x out as a strip's cells are, from `shift` rows up. Rows above 0 are made impassable."""
    for column in range(count):
        for number in range(height_of(part)):
            sample = x[clip(bottom - number - shift, 0, rows - 1) * width + column]
            value, place = sample if number <= bottom else np.inf, (column * height_of(part) + number) * count_of(part)
            if BROADCASTS:
                strip[place] = value
            else:
                store(strip, place, splat(value, part))


@kernel(inline=True)
def rows_of(work: Workspace, column: int, part: Any) -> Any:
    """The samples of x that a strip's cells meet in one column."""
    return load_rows(advance(work.strip, column * count_of(tiled(part))), part)


@kernel(inline=True)
def samples_at(work: Workspace, column: int, step: int, part: Any) -> Any:
    """The samples that a step's cells meet in one plane."""
    place = column * work.pitch + step * work.stride
    return load(work.planes, place, tiled(part)) if skew_of(part) else tiled(load(work.planes, place, part))


@kernel(inline=True)
def _square(work: Workspace, column: int, step: int, part: Any) -> Any:
    gap = subtract_evenly(samples_at(work, column, step, part), rows_of(work, column, part))
    return gap * gap


@kernel(inline=True)
def squares(work: Workspace, first: int, count: int, step: int, part: Any) -> Any:
    """The squared differences at a step, summed over `count` columns."""
    total = _square(work, first, step, part)
    for column in range(first + 1, first + count):
        keep_rolled()
        total += _square(work, column, step, part)
    return total


@kernel(inline=True)
def _terms_of(work: Workspace, band: Band, context: int, bottom: int, step: int, part: Any) -> tuple[Any, int]:
    """Where a step keeps its squared differences, and how far apart the steps keep theirs.

    Each column, or each anti-diagonal if skewed, has room for one strip and the rows above it that a context reaches.
    Later rows lie at lower addresses, and so overwrite just the rows of the one before that are no longer needed.
    """
    pairs, height = count_of(part), height_of(part)
    stride, line = (height + context - 1) * pairs, step + skew_of(part) * bottom + 2 * height
    return advance(work.terms, line * stride + (band.rows - bottom) * pairs), stride


@kernel(inline=True)
def _keep_terms(work: Workspace, band: Band, guides: int, context: int, bottom: int, step: int, part: Any) -> None:
    store(_terms_of(work, band, context, bottom, step, part)[0], 0, squares(work, 0, guides, step, part))


@kernel(inline=True)
def load_strip(
    x: Any, work: Workspace, band: Band, form: Form, context: Any, top: int, first: int, is_first: bool, part: Any
) -> None:
    """Lay x's samples out for a strip, and compute the terms that its `first` step needs and no strip has left."""
    guides, height = given(form.guides, 1), height_of(part)
    width = guides + given(form.scored, 0)
    _spread(work.strip, x, band.rows, width, width, top + height - 1, 0, part)
    if context is not None:
        extra, skew = context - 1, skew_of(part)
        for earlier in range(is_first * ((extra + height - 1) // height), -1, -1):
            ahead = top + extra - earlier * height
            bottom = ahead + height - 1
            _spread(work.strip, x, band.rows, width, guides, bottom, extra >> 1, part)
            begin, end = strip_steps(ahead, height, skew, band.low, band.high, band.columns + extra)
            for step in range(begin, (end if earlier else first + extra + skew * _SKEWED_LEAD) if bottom >= -1 else 0):
                _keep_terms(work, band, guides, context, bottom, step, part)


@kernel(inline=True)
def context_costs(work: Workspace, band: Band, guides: int, context: int, bottom: int, step: int, part: Any) -> Any:
    """A step's sums along the diagonals. It adds the terms of one more step, so steps must come in order.

    Each term serves `context` cells, so a cell costs channels + context operations, not their product.
    """
    extra, skew = context - 1, skew_of(part)
    _keep_terms(work, band, guides, context, bottom + extra, step + extra + skew * _SKEWED_LEAD, part)
    terms, stride = _terms_of(work, band, context, bottom, step, part)
    total = load(terms, 0, tiled(part))
    for offset in range(1, context):
        keep_rolled()
        total += load(terms, offset * ((1 + skew) * stride - count_of(part)), total)
    return total

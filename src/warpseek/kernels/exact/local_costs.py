"""The local costs d(i, j) of a strip's cells.

The order of the sums is fixed, because rounding picks paths: the squared differences of one pair of samples are added
from the first column to the last, and a context then adds those sums from its earliest offset to its latest. No sum
is ever kept running by subtraction.
"""

from typing import Any

import numpy as np

from ..jit import kernel
from ..lanes import load, minimum, splat, store
from ..structs import advance
from .band import Band, strip_steps
from .primitives import clip, count_of, given, slide, subtract_on_multipliers, tiled
from .workspace import STAGED_STEPS, Form, Workspace


@kernel(inline=True)
def _spread(strip: Any, x: Any, rows: int, width: int, count: int, bottom: int, part: Any) -> None:
    pairs, cells = count_of(part), count_of(tiled(part))
    for column in range(count):
        for number in range(cells // pairs):
            sample = x[clip(bottom - number, 0, rows - 1) * width + column]
            store(strip, column * cells + number * pairs, splat(sample, part))


@kernel(inline=True)
def _two_squares(strip: Any, plane: Any, part: Any) -> tuple[Any, Any]:
    """One column's squared differences at two steps, which share most of their loads."""
    x, y = load(strip, 0, tiled(part)), load(plane, 0, tiled(part))
    later_y = load(plane, 1, y) if count_of(part) == 1 else slide(y, load(plane, count_of(y), part))
    earlier, later = x - y, subtract_on_multipliers(x, later_y)
    return earlier * earlier, later * later


@kernel(inline=False)
def _fill_squares(
    out: Any, stride: int, strip: Any, planes: Any, pitch: int, count: int, steps: int, part: Any
) -> None:
    """Squared differences summed over `count` columns, for this many steps, rounded up to an even number."""
    pairs, cells = count_of(part), count_of(tiled(part))
    for half in range((steps + 1) >> 1):
        step = 2 * half
        earlier, later = _two_squares(strip, advance(planes, step * pairs), part)
        for column in range(1, count):
            more = _two_squares(advance(strip, column * cells), advance(planes, column * pitch + step * pairs), part)
            earlier, later = earlier + more[0], later + more[1]
        store(out, step * stride, earlier)
        store(out, (step + 1) * stride, later)


@kernel(inline=True)
def _terms_of(work: Workspace, context: int, bottom: int, step: int, part: Any) -> tuple[Any, int]:
    """Where a step keeps its squared differences, and how far apart the steps keep theirs.

    Each anti-diagonal has room for one strip and the rows above it that a context reaches. Later rows lie at lower
    addresses, and so overwrite just the rows of the anti-diagonal before that are no longer needed.
    """
    pairs = count_of(part)
    height = count_of(tiled(part)) // pairs
    stride = (height + context - 1) * pairs
    return advance(work.terms, (step + bottom + 2 * height) * stride - bottom * pairs), stride


@kernel(inline=True)
def load_strip(
    x: Any, work: Workspace, band: Band, form: Form, context: Any, top: int, is_first: bool, part: Any
) -> None:
    """Lay x's samples out as the strip's cells are, and compute the terms of its contexts that no strip has left.

    Each term serves `context` cells along a diagonal, so a cell costs channels + context operations, not their product.
    """
    guides, height = given(form.guides, 1), count_of(tiled(part)) // count_of(part)
    width = guides + given(form.scored, 0)
    if context is not None:
        extra = context - 1
        for earlier in range(is_first * ((extra + height - 1) // height), -1, -1):
            ahead = top + extra - earlier * height
            bottom = ahead + height - 1
            _spread(work.strip, x, band.rows, width, guides, bottom - (extra >> 1), part)
            first, stop = strip_steps(ahead, height, band.low, band.high, band.columns + extra)
            terms, stride = _terms_of(work, context, bottom, first, part)
            planes = advance(work.planes, first * count_of(part))
            _fill_squares(terms, stride, work.strip, planes, work.pitch, guides, (bottom >= 0) * (stop - first), part)
    _spread(work.strip, x, band.rows, width, width, top + height - 1, part)


@kernel(inline=False)
def _sum_contexts(out: Any, terms: Any, stride: int, context: int, steps: int, part: Any) -> None:
    wide = tiled(part)
    for half in range((steps + 1) >> 1):
        at = 2 * half * stride
        earlier, later = load(terms, at, wide), load(terms, at + stride, wide)
        for _ in range(1, context):
            at += 2 * stride - count_of(part)
            earlier, later = earlier + load(terms, at, wide), later + load(terms, at + stride, wide)
        # Cells outside the band sum stale terms, and a NaN from an earlier pair's overflow would pass the fence.
        store(out, 2 * half * count_of(wide), minimum(earlier, np.inf))
        store(out, (2 * half + 1) * count_of(wide), minimum(later, np.inf))


@kernel(inline=True)
def stage_costs(work: Workspace, form: Form, context: Any, bottom: int, first: int, steps: int, part: Any) -> None:
    """Fill `work.staged` for these steps of the strip that `load_strip` loaded."""
    guides, cells = given(form.guides, 1), count_of(tiled(part))
    planes = advance(work.planes, first * count_of(part))
    if context is None:
        _fill_squares(work.staged, cells, work.strip, planes, work.pitch, guides, steps, part)
    else:
        terms, stride = _terms_of(work, context, bottom, first, part)
        _sum_contexts(work.staged, terms, stride, context, steps, part)
    if given(form.scored, 0):
        scores, values = advance(work.staged, STAGED_STEPS * cells), advance(work.strip, guides * cells)
        _fill_squares(
            scores, cells, values, advance(planes, guides * work.pitch), work.pitch, given(form.scored, 0), steps, part
        )

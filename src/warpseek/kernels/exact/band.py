"""The Sakoe-Chiba band of each lane, and the steps that a strip takes through it."""

from typing import Any, NamedTuple

import numpy as np

from ..jit import kernel
from ..lanes import highest, load, lowest, maximum, minimum, select, splat, store
from .primitives import clip, count_of, height_of, part_numbers, skew_of, tiled
from .workspace import Workspace

_FAR = 2**40


class Band(NamedTuple):
    """The cells to sweep, with diagonals counted as j − i."""

    rows: int
    columns: int
    low: int
    """The first diagonal in any lane's band."""
    high: int
    """The last."""
    open_low: int
    """The first diagonal that no lane fences off."""
    open_high: int
    """The last."""


@kernel(inline=True)
def first_top(rows: int, height: int) -> int:
    """The top of the first strip: row 0 or above it, so that the last strip ends on the last row."""
    return -(-rows % height)


@kernel(inline=True)
def pair_edges(rows: int, columns: int, radius: int) -> tuple[int, int]:
    """The first and the last diagonal of a lone pair's band."""
    return min(columns - rows, 0) - radius, max(columns - rows, 0) + radius


@kernel(inline=True)
def _edges(rows: int, lengths: Any, radii: Any) -> tuple[Any, Any]:
    """`pair_edges` for each lane."""
    return minimum(lengths - rows, 0.0) - radii, maximum(lengths - rows, 0.0) + radii


@kernel(inline=True)
def band_of(rows: int, lengths: Any, radii: Any) -> Band:
    lows, highs = _edges(rows, lengths, radii)
    # An edge that reaches the matrix's corner needs no fence.
    open_low = highest(select(lows > 1 - rows, lows, -_FAR))
    open_high = lowest(select(highs < lengths - 1.0, highs, _FAR))
    return Band(rows, int(highest(lengths)), int(lowest(lows)), int(highest(highs)), int(open_low), int(open_high))


@kernel(inline=True)
def open_band(work: Workspace, band: Band, lengths: Any, radii: Any) -> None:
    """Fence each lane's band, and clear the last row."""
    lows, highs = _edges(band.rows, lengths, radii)
    pairs, blocked = count_of(lengths), splat(np.inf, tiled(lengths))
    height, skew = height_of(lengths), skew_of(lengths)
    # A skewed step's parts lie on every other diagonal, so the fence then keeps even and odd ones apart.
    for block in range(2 * ((band.high - band.low) // (2 * height) + 3)):
        parity, place = block & skew, (block >> skew) * height
        diagonals = (part_numbers(lengths) + place) * (1 + skew) + (band.low - 2 * height + parity)
        inside = (diagonals >= tiled(lows)) & (diagonals <= tiled(highs))
        store(work.fence, parity * work.fence_pitch + place * pairs, select(inside, 0.0, blocked))
    for block in range(-1, band.columns // height + 1):
        store(work.costs, block * height * pairs, blocked)
    store(work.costs, band.columns * pairs, blocked)


@kernel(inline=True)
def fence_at(work: Workspace, band: Band, diagonal: int, part: Any) -> Any:
    """The fence for a step whose bottom cell is on this diagonal."""
    place, skew = diagonal - band.low + 2 * height_of(part), skew_of(part)
    return load(work.fence, (place & skew) * work.fence_pitch + (place >> skew) * count_of(part), tiled(part))


@kernel(inline=True)
def strip_steps(top: int, height: int, skew: int, low: int, high: int, columns: int) -> tuple[int, int]:
    """A strip's steps: from its top row's entering the band until its bottom row has left it."""
    return clip(top + low, 0, _FAR) + skew * (clip(-top, 0, _FAR) - (height - 1)), clip(top + height + high, 0, columns)


@kernel(inline=True)
def strip_span(height: int, low: int, high: int, columns: int) -> int:
    """The most steps that any strip of a lone pair takes."""
    return (high - low + height if high - low + height < columns else columns) + height - 1

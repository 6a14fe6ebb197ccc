"""The Sakoe-Chiba band of each lane, and the steps that a strip takes through it.

Lanes may have different bands. A sweep covers them all, and keeps each lane's paths inside its own by adding a *fence*
to the local costs: 0 inside the band and infinity outside. Steps that are inside every band skip the fence.
"""

from typing import NamedTuple

from ..jit import kernel
from ..lanes import Lanes, highest, load, lowest, maximum, minimum, select
from ..structs import Pointer
from .primitives import CELLS, clip, count_of, height_of, part_numbers, skew_of
from .workspace import Workspace

FAR = 2**40
"""Further than any series is long."""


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
def lane_edges(rows: int, lengths: Lanes, radii: Lanes) -> tuple[Lanes, Lanes]:
    """`pair_edges` for each lane."""
    return minimum(lengths - rows, 0.0) - radii, maximum(lengths - rows, 0.0) + radii


@kernel(inline=True)
def band_of(rows: int, lengths: Lanes, radii: Lanes) -> Band:
    lows, highs = lane_edges(rows, lengths, radii)
    # An edge that reaches the matrix's corner cuts nothing off, and needs no fence.
    open_low = highest(select(lows > 1 - rows, lows, -FAR))
    open_high = lowest(select(highs < lengths - 1.0, highs, FAR))
    return Band(rows, int(highest(lengths)), int(lowest(lows)), int(highest(highs)), int(open_low), int(open_high))


@kernel(inline=True)
def diagonal_blocks(band: Band, part: Lanes) -> int:
    """How many blocks, each of a step's size, hold a number for every diagonal that the sweep touches."""
    return 2 * ((band.high - band.low) // (2 * height_of(part)) + 3)


@kernel(inline=True)
def diagonal_block(work: Workspace, band: Band, block: int, part: Lanes) -> tuple[int, Lanes]:
    """Where one of those blocks is kept, and the diagonal of each of its lanes.

    A lone pair's step has cells on every other diagonal, so it keeps the even and the odd ones apart.
    """
    height, skew = height_of(part), skew_of(part)
    parity, place = block & skew, (block >> skew) * height
    diagonals = (part_numbers(part) + place) * (1 + skew) + (band.low - 2 * height + parity)
    return parity * work.fence_pitch + place * count_of(part), diagonals


@kernel(inline=True)
def on_diagonals(numbers: Pointer, work: Workspace, band: Band, diagonal: int, part: Lanes) -> Lanes:
    """The entries of `work.fence` or `work.diagonals` for a step whose bottom cell is on this diagonal."""
    place, skew = diagonal - band.low + 2 * height_of(part), skew_of(part)
    return load(numbers, (place & skew) * work.fence_pitch + (place >> skew) * count_of(part), CELLS)


@kernel(inline=True)
def strip_steps(top: int, height: int, skew: int, low: int, high: int, columns: int) -> tuple[int, int]:
    """A strip's steps: from its top row's entering the band until its bottom row has left it."""
    return clip(top + low, 0, FAR) + skew * (clip(-top, 0, FAR) - (height - 1)), clip(top + height + high, 0, columns)


@kernel(inline=True)
def strip_span(height: int, low: int, high: int, columns: int) -> int:
    """The most steps that any strip takes."""
    return (high - low + height if high - low + height < columns else columns) + height - 1

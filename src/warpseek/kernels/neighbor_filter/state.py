"""What the sieve's stages share, and the margins that make its float32 results safe.

Everything is in the units of the rounded series. A floor is a number that a true distance is not below, and a ceiling
one that it is not above.
"""

from typing import Any, NamedTuple

import numpy as np

from ...inputs.arrays import Integers
from ..jit import kernel
from ..lanes import REGISTER_BYTES, Lanes, minimum, square_root
from ..structs import Singles, Struct

LANES = REGISTER_BYTES // 4
HUGE = 3e38  # Above every cost and below infinity, which marks the cells outside the band.


class Rounded(NamedTuple):
    """Series in float32, end to end. An array with an entry for each case repeats the last to fill a register."""

    values: Singles
    """Flat, and followed by slack of the longest series and a strip."""
    starts: Integers
    lengths: Singles
    peaks: Singles
    """No sample of the case has a larger norm. Infinite if float32 can say nothing about the case."""


class Packs(NamedTuple):
    """Each LANES consecutive cases side by side, as (time, channels, LANES), with their last samples in front."""

    values: Singles
    starts: Integers


class Sifting(Struct):
    """One thread's state. The kernel points the fields that were allocated empty at its arguments."""

    channels: int
    count: int  # Neighbours wanted.
    tightens: int  # Whether the limit falls as neighbours are found.
    warps: int  # Whether to go past the bounds.
    # The query.
    query: Singles
    length: int
    radius: int
    peak: float
    lower: Singles
    upper: Singles
    limit: float
    ceilings: Singles  # The `count` least so far, ascending.
    # An entry for each training case.
    values: Singles
    starts: Integers
    lengths: Singles
    peaks: Singles
    radii: Singles
    floors: Singles
    bounds: Singles  # A lower bound on the cost of every row but the first.
    guesses: Singles  # The order in which to try the cases; infinite for those that need no trying.
    queue: Integers
    # The batch of cases that is being warped, one a lane.
    batch: Integers
    places: Integers
    facts: Singles
    strip: Singles
    row: Singles
    walls: Singles  # For each diagonal, 0 in the lanes whose band holds it and infinity in the others.
    center: int  # The main diagonal's place among them.
    reaches: Singles  # How far to the left and to the right the walls stand.


@kernel(inline=True)
def margins(work: Sifting, lengths: Any, peaks: Lanes) -> tuple[Any, Lanes]:
    """The relative and the absolute error of a distance from the query, each with a factor of 4 to spare.

    Each addition along a path errs by 2⁻²⁴ of the sum. Rounding moves each sample by 2⁻²⁴ of its norm, and by the
    triangle inequality that moves a distance by no more than the root of those moves' squares along the path.
    """
    steps = lengths + work.length
    return (steps + (work.channels + 32)) * 2.0**-23, square_root(steps) * (peaks + work.peak) * 2.0**-22


@kernel(inline=True)
def floor_of(cost: Lanes, relative: Lanes, absolute: Lanes) -> Lanes:
    return square_root(cost) * (np.float32(1) - relative) - absolute


@kernel(inline=True)
def ceiling_of(cost: Lanes, relative: Lanes, absolute: Lanes) -> Lanes:
    return square_root(cost) * (np.float32(1) + relative) + absolute


@kernel(inline=True)
def cutoff_of(distance: float, relative: Lanes, absolute: Lanes) -> Lanes:
    """No computed cost passes this on a path whose true distance is within `distance`."""
    root = (absolute + distance) * (np.float32(1) + relative)
    return minimum(root * root, HUGE)

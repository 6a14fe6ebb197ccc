"""What the filter's stages share, and the margins that turn their float32 costs into safe bounds.

All distances here are in the units of the rounded series, which are shifted and scaled to lie near 1.
"""

from typing import NamedTuple

import numpy as np

from ...inputs.arrays import Integers
from ..jit import kernel
from ..lanes import REGISTER_BYTES, Lanes, minimum, splat, square_root
from ..structs import Singles, Struct

LANES = REGISTER_BYTES // 4
HUGE = 3e38  # Above every cost and below infinity, which marks the cells outside the band.


class RoundedCases(NamedTuple):
    """Series in float32, end to end. An array with an entry for each case repeats the last to fill a register."""

    values: Singles
    """Flat, with spare room at the end for the longest series and a strip, since short lanes read past their ends."""
    starts: Integers
    lengths: Singles
    """Floats, so that they load into the same lanes as the costs."""
    peaks: Singles
    """No sample of the case has a larger norm. Infinite if float32 can say nothing about the case."""


class InterleavedCases(NamedTuple):
    """Groups of LANES consecutive cases, each stored as (time, channels, LANES), so that one load reads all of them.

    A group begins with an extra row that holds each case's last sample, as their lengths may differ.
    """

    values: Singles
    starts: Integers


class NeighborScan(Struct):
    """One thread's state. The kernel points the fields that were allocated empty at its arguments."""

    channels: int
    count: int  # How many neighbours are wanted.
    lowers_threshold: int  # Whether the threshold falls as neighbours are found.
    runs_dtw: int  # Whether the cases that pass LB_Keogh go on to float32 DTW.
    # The query.
    query: Singles
    length: int
    radius: int
    peak: float  # As in `RoundedCases.peaks`. Rounding errors are in proportion to it.
    envelope_low: Singles
    envelope_high: Singles
    threshold: float  # A case whose distance is above this is no neighbour.
    upper_bounds: Singles  # The `count` least upper bounds so far, ascending.
    # An entry for each training case.
    values: Singles
    starts: Integers
    lengths: Singles
    peaks: Singles
    radii: Singles
    lower_bounds: Singles  # On the distance.
    keogh_costs: Singles  # A lower bound on the cost of all rows but the first, for early abandoning.
    estimates: Singles  # A guess at the cost, which orders the cases; infinite for those that need no DTW.
    queue: Integers  # The cases that are next for DTW.
    # The batch of cases in DTW, one in each lane.
    batch: Integers
    batch_starts: Integers
    batch_fields: Singles  # Four registers: the cases' lengths, peaks, radii and `keogh_costs`.
    strip: Singles  # The cases' samples in the rows being swept.
    row: Singles  # The accumulated costs in the last row swept.
    band_costs: Singles  # For each diagonal, 0 in the lanes whose band holds it and infinity in the others.
    main_diagonal: int  # Its place in `band_costs`.
    band_reach: Singles  # Two registers: how far left and right of it `band_costs` is 0.


@kernel(inline=True)
def rounding_margins(scan: NeighborScan, lengths: Lanes, peaks: Lanes) -> tuple[Lanes, Lanes]:
    """The relative and the absolute error of a distance from the query, each with a factor of 4 to spare.

    Each addition along a path errs by 2⁻²⁴ of the sum. Rounding moves each sample by 2⁻²⁴ of its norm, and by the
    triangle inequality that moves a distance by no more than the root of those moves' squares along the path.
    """
    steps = splat(scan.length, lengths) + lengths
    return (steps + (scan.channels + 32)) * 2.0**-23, square_root(steps) * (peaks + scan.peak) * 2.0**-22


@kernel(inline=True)
def least_distance(cost: Lanes, relative: Lanes, absolute: Lanes) -> Lanes:
    """The least that the exact distance can be, if float32 gave this cost."""
    return square_root(cost) * (np.float32(1) - relative) - absolute


@kernel(inline=True)
def most_distance(cost: Lanes, relative: Lanes, absolute: Lanes) -> Lanes:
    """The most that the exact distance can be, if float32 gave this cost."""
    return square_root(cost) * (np.float32(1) + relative) + absolute


@kernel(inline=True)
def most_cost(distance: float, relative: Lanes, absolute: Lanes) -> Lanes:
    """The most that float32 can give as the cost of a path whose exact distance is within `distance`."""
    root = (absolute + distance) * (np.float32(1) + relative)
    return minimum(root * root, HUGE)

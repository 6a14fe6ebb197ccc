"""The exact Euclidean distances of listed pairs of windows, a pair in each lane."""

from ...inputs.arrays import Doubles, Integers
from ..exact.normalization import center_into
from ..exact.recurrence import straight_costs
from ..jit import kernel
from ..lanes import Lanes, gather_four, load, splat, square_root, store
from ..structs import advance
from .moments import LANES
from .state import Series


def scratch_size(length: int, channels: int) -> int:
    """The zeros that `judge_straight_pairs` needs."""
    return (length + 4) * LANES * (channels + 2) + length * channels


@kernel(inline=False)
def _normalize(series: Series, channel: int, starts: Integers, spare: Doubles, out: Doubles) -> Lanes:
    """Centre one channel of each lane's window into `out`, and return the factors that finish normalising them."""
    samples = advance(series.samples, channel * series.stride)
    for first in range(0, series.length, 4):
        rows = gather_four(advance(samples, first), starts, LANES)
        for row in range(4):
            store(spare, (first + row) * LANES, rows[row])
    return center_into(out, LANES, spare, LANES, series.length, series.normalization, splat(0.0, LANES))


@kernel
def judge_straight_pairs(address: int, firsts: Integers, seconds: Integers, scratch: Doubles, out: Doubles) -> None:
    """Set `out[p]` to the Euclidean distance of the windows that start at `firsts[p]` and `seconds[p]`.

    `address` is that of the `Series`. The length of `firsts`, `seconds` and `out` is a multiple of LANES.
    """
    series, zero = Series(address), splat(0.0, LANES)
    length, channels, pitch = series.length, series.channels, (series.length + 4) * LANES
    spare, other, planes = advance(scratch, 0), advance(scratch, pitch), advance(scratch, 2 * pitch)
    origin = advance(planes, channels * pitch)  # A window of zeros. `planes` get each channel's differences.
    for pair in range(0, len(out), LANES):
        for channel in range(channels):
            plane = advance(planes, channel * pitch)
            factor = _normalize(series, channel, advance(firsts, pair), spare, plane)
            other_factor = _normalize(series, channel, advance(seconds, pair), spare, other)
            for at in range(0, length * LANES, LANES):
                store(plane, at, load(plane, at, zero) * factor - load(other, at, zero) * other_factor)
        # The differences' distance from zero has the bits of the windows' distance from each other.
        store(out, pair, square_root(straight_costs(origin, length, channels, planes, (pitch, LANES), None, zero)))

"""Euclidean costs along diagonals of the matrix of all pairs of windows, a diagonal in each lane, in float64.

From the pair (i − 1, j − 1) to (i, j), the product of the two centred windows gains that of the samples which enter and
loses that of those which leave, as in MPX (Zimmerman et al., 2019). So a pair takes constant time, whatever the length.

The margin, with u = 2⁻⁵³ and length m: a centred sample is off by at most 2(m + 2)u of its window's norm. So a step
adds less than 16(m + 8)u of the product of the largest norms met so far, and the first product less than m steps do.
That also covers the rounding of the sums of squares and the means, here and in the exact kernels.
"""

import numpy as np

from ...inputs.arrays import Doubles
from ...inputs.options import RAW
from ..jit import kernel
from ..lanes import Lanes, bits, first_bit, has_bit, load, lowest, maximum, minimum, multiply_add, select, splat, store
from ..structs import advance
from .moments import LANES
from .state import Candidates, Series, propose_pair

_UNDERFLOW = 1e-290  # More than all that a cost's terms can lose by being too small for float64.


@kernel(inline=True)
def product_error(length: int, steps: int) -> float:
    """The rounding error in a product after so many steps, as a share of the product of the largest norms."""
    return 2.0**-53 * 16 * (length + 8) * (length + steps)


@kernel(inline=True)
def first_products(series: Series, row: int, column: int, like: Lanes) -> Lanes:
    """The product of one centred window with each of some consecutive ones. Both places include the channel's."""
    xs, ys = advance(series.samples, row), advance(series.samples, column)
    total, firsts, first, mean = splat(0.0, like), load(ys, 0, like), xs[0], series.means[row]
    for sample in range(series.length):
        # One side sums to zero, so the other needs only to lose its offset.
        total = multiply_add(load(ys, sample, like) - firsts, xs[sample] - first - mean, total)
    return total


@kernel(inline=True)
def _offer(series: Series, found: Candidates, i: int, j: int, cost: Lanes, error: Lanes, spare: Doubles) -> None:
    """Deal with the pairs of window i and each lane's window from j on. A cost that is NaN may be anything."""
    barred = load(series.barred, j, cost) + series.barred[i]
    lower, thresholds = maximum(cost - error, 0.0) + barred, load(series.thresholds, j, cost)
    if not bits(lower <= maximum(thresholds, series.thresholds[i])):
        return
    allowed = -1 << min(max(max(i + series.exclusion, series.first_neighbor) - j, 0), LANES)
    upper = select(has_bit(allowed, cost), minimum(cost + error + barred, np.inf), np.inf)
    store(series.thresholds, j, minimum(upper, thresholds))
    series.thresholds[i] = min(series.thresholds[i], lowest(upper))
    store(spare, 0, lower)
    lanes = bits(lower <= maximum(thresholds, series.thresholds[i])) & allowed
    while lanes:
        lane = first_bit(lanes)
        propose_pair(series, found, i, j + lane, spare[lane])
        lanes &= lanes - 1


@kernel(inline=False)
def follow_diagonals(series: Series, found: Candidates, top: int, rows: int, diagonal: int, sums: Doubles) -> None:
    """Filter the pairs (i, i + d) for `rows` windows i from `top`, and LANES diagonals d from `diagonal`.

    `sums` holds 2·LANES values for each row: the costs and their errors' scale, summed over the channels so far.
    """
    zero, share = splat(0.0, LANES), product_error(series.length, rows + series.channels)
    for channel in range(series.channels):
        base = channel * series.stride + top
        product, peak, peaks = first_products(series, base, base + diagonal, zero), 0.0, zero
        for row in range(rows):
            i, j = base + row, base + row + diagonal
            norm, factor = series.norms[i], series.factors[i]
            norms, factors = load(series.norms, j, zero), load(series.factors, j, zero)
            peak, peaks = max(peak, norm), maximum(peaks, norms)
            norms, scale = norms * factors, factors * (2.0 * factor)
            energy = multiply_add(norms, norms, (norm * factor) * (norm * factor))
            if series.normalization == RAW:
                apart = load(series.samples, j, zero) - series.samples[i]
                apart += load(series.means, j, zero) - series.means[i]
                energy = multiply_add(apart * series.length, apart, energy)
            cost, size, place = energy - product * scale, multiply_add(peaks * peak, scale, energy), 2 * LANES * row
            if channel:
                cost, size = cost + load(sums, place, zero), size + load(sums, place + LANES, zero)
            if channel + 1 < series.channels:
                store(sums, place, cost)
                store(sums, place + LANES, size)
            else:
                error = multiply_add(size, share, _UNDERFLOW)
                _offer(series, found, top + row, top + row + diagonal, cost, error, advance(sums, place))
            entering = load(series.entering, j + 1, zero) * series.entering[i + 1]
            product += multiply_add(load(series.leaving, j + 1, zero), -series.leaving[i + 1], entering)


@kernel
def join_diagonals(address: int, results: int, top: int, bottom: int, diagonal: int, stop: int, sums: Doubles) -> int:
    """Filter the diagonals up to `stop` in the rows from `top` to `bottom`. Returns the first that is left to do."""
    series, found = Series(address), Candidates(results)
    while diagonal < stop and found.count < found.enough:
        rows = min(bottom, series.count - diagonal) - top
        follow_diagonals(series, found, top, rows, diagonal, advance(sums, 0))
        diagonal += LANES
    return diagonal

"""Lower bounds on the cost of DTW, and the envelopes that they rest on. The inner parts take float32 or float64.

LB_Keogh is from Keogh and Ratanamahatana, "Exact indexing of dynamic time warping" (2005). LB_Kim is from Kim, Park
and Chu (2001), in the form of Rakthanmanon et al. (2012), which reads three layers of cells at each corner.
"""

import math

import numpy as np

from ..inputs.arrays import Doubles
from .jit import kernel
from .lanes import Lanes, lane, load, maximum, minimum, store
from .structs import Pointer, advance

ENVELOPE_LANES = 16
CORNER_LAYERS = 3
_CACHED_VALUES = 8192


@kernel(inline=True)
def excursion(values: Lanes, lower: Lanes | float, upper: Lanes | float) -> Lanes:
    """How far each lane lies outside [lower, upper], with its sign; 0 inside."""
    return values - minimum(maximum(values, lower), upper)  # Clamping spares a branch for each side.


@kernel(inline=False)
def fill_envelope(
    lower: Pointer, upper: Pointer, x: Pointer, size: int, channels: int, reach: tuple[int, int], rows: int
) -> None:
    """Set row i of `lower` and `upper`, for i < rows, to the extremes of x from i − reach[0] to i + reach[1].

    x has `size` samples, and all three are laid out (time, channels). The results are worked out in place, so each
    needs room for rows + reach[0] + reach[1] samples and ENVELOPE_LANES values more.
    """
    before, after = reach
    held = min(size, rows + after)
    # Start from copies of x that are extended at both ends by its end values.
    for i in range(held * channels):
        lower[before * channels + i] = upper[before * channels + i] = x[i]
    for first, stop, end in (0, before, 0), (before + held, before + rows + after, held - 1):
        for channel in range(channels):
            value = x[end * channels + channel]
            for row in range(first, stop):
                lower[row * channels + channel] = upper[row * channels + channel] = value
    covered, span = 1, before + after + 1
    # Each row holds the extremes of the `covered` samples from it on, and each pass doubles that count. These
    # log(span) passes have no branches, and so beat the one pass of Lemire's queue.
    while covered < span:
        step = min(covered, span - covered)
        covered += step
        ahead = step * channels
        for i in range(0, (rows + span - covered) * channels, ENVELOPE_LANES):
            store(lower, i, minimum(load(lower, i, ENVELOPE_LANES), load(lower, i + ahead, ENVELOPE_LANES)))
            store(upper, i, maximum(load(upper, i, ENVELOPE_LANES), load(upper, i + ahead, ENVELOPE_LANES)))


@kernel
def envelope(x: Doubles, length: int, radius: int) -> tuple[Doubles, Doubles]:
    """For each sample of a series of this length, the range of the samples of x that the band lets it meet."""
    size, channels = x.shape
    before, after = radius + max(0, length - size), radius + max(0, size - length)
    rows = before + length + after + ENVELOPE_LANES
    lower, upper = np.empty((rows, channels)), np.empty((rows, channels))
    step = max(_CACHED_VALUES // channels, 4 * (before + after + 1))  # So many rows stay in the cache.
    for first in range(0, length, step):
        skipped, at = max(first - before, 0), first * channels
        samples, reach = advance(x, skipped * channels), (before - first + skipped, after + first - skipped)
        count = min(step, length - first)
        fill_envelope(advance(lower, at), advance(upper, at), samples, size - skipped, channels, reach, count)
    return lower[:length], upper[:length]


@kernel(inline=False)
def has_gap(x: Doubles) -> bool:
    gaps = 0
    for value in x.flat:
        gaps += not abs(value) < np.inf
    return gaps > 0


@kernel
def keogh_bound(x: Doubles, y: Doubles, radius: int) -> float:
    """LB_Keogh of y against x's envelope, or NaN for a gap.

    The terms are added in the order that a path adds its costs, so rounding cannot lift the bound above DTW.
    """
    if has_gap(x) or has_gap(y):
        return np.nan
    (lower, upper), cost = envelope(x, len(y), radius), 0.0
    for i in range(len(y)):
        row = 0.0
        for c in range(y.shape[1]):
            gap = excursion(load(y, i * y.shape[1] + c, 1), lower[i, c], upper[i, c])
            row += lane(gap * gap, 0)
        cost += row
    return math.sqrt(cost)


@kernel(inline=False)
def cheapest_in_layer(x: Doubles, y: Doubles, layer: int, from_end: bool) -> float:
    """The least cost among the cells `layer` steps from a corner, one of which every path visits."""
    cheapest = np.inf
    for a in range(min(layer + 1, len(x))):
        for b in range(0 if a == layer else layer, min(layer + 1, len(y))):
            i, j = (len(x) - 1 - a, len(y) - 1 - b) if from_end else (a, b)
            cost = 0.0
            for c in range(x.shape[1]):
                cost += (x[i, c] - y[j, c]) * (x[i, c] - y[j, c])
            cheapest = min(cheapest, cost)
    return cheapest


@kernel
def kim_bound(x: Doubles, y: Doubles, _radius: int) -> float:
    """LB_Kim, or NaN for a gap. It holds for any radius, and takes one only to be called as `keogh_bound` is.

    Short series get fewer layers, since a cell that lay in the layers of both corners would be counted twice.
    """
    if has_gap(x) or has_gap(y):
        return np.nan
    longest, cost = max(len(x), len(y)), 0.0
    for layer in range(min(CORNER_LAYERS, (longest + 1) // 2)):
        cost += cheapest_in_layer(x, y, layer, False)
    for layer in range(min(CORNER_LAYERS, longest // 2) - 1, -1, -1):
        cost += cheapest_in_layer(x, y, layer, True)
    return math.sqrt(cost)

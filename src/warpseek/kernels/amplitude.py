"""A window's amplitude: its deviation as a multiple of the query's.

With several channels, a deviation is the root of their summed variances. Samples are multiplied by `gain`, a power of
two near the inverse of the query's deviation, so that no square overflows or vanishes unless the amplitude is extreme.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from .jit import kernel

_LEAST_STEP = 512


@kernel(inline=False)
def _deviation(values: Doubles, start: int, length: int, gain: float) -> float:
    """This defines a window's deviation. It depends on the window's samples alone, and so not on any block."""
    squares = 0.0
    for channel in range(values.shape[1]):
        first, total = values[start, channel], 0.0
        for i in range(start, start + length):
            total += (values[i, channel] - first) * gain
        mean = total / length
        for i in range(start, start + length):
            centred = (values[i, channel] - first) * gain - mean
            squares += centred * centred
    return math.sqrt(squares / length) if squares < np.inf else np.inf


@kernel
def measure_deviations(values: Doubles, starts: Integers, length: int, gain: float, out: Doubles) -> None:
    for i in range(len(starts)):
        out[i] = _deviation(values, starts[i], length, gain)


@kernel(inline=False)
def _add_variances(values: Doubles, first: int, count: int, length: int, gain: float, out: Doubles) -> float:
    """Estimate the variances of `count` windows by sliding sums, and return a bound on the error of any of them.

    A window with a gap gets NaN.
    """
    size, energy = count + length - 1, 0.0
    for i in range(count):
        out[i] = 0.0
    for channel in range(values.shape[1]):
        origin, total, squares, last_gap = np.nan, 0.0, 0.0, -1
        for i in range(size):
            entering = values[first + i, channel]
            if not abs(entering) < np.inf:
                origin, total, squares, last_gap = np.nan, 0.0, 0.0, i
            else:
                origin = entering if origin != origin else origin
                change = (entering - origin) * gain
                total, squares, energy = total + change, squares + change * change, energy + change * change
            window = i - length + 1
            if window > last_gap:
                out[window] += (squares - total * total / length) / length
                change = (values[first + window, channel] - origin) * gain
                total, squares = total - change, squares - change * change
            elif window >= 0:
                out[window] = np.nan
    return 2.0**-49 * (size + 8) * energy / math.sqrt(length)


@kernel
def mark_inadmissible(
    values: Doubles, length: int, gain: float, unit: float, low: float, high: float, out: NDArray[np.bool_]
) -> None:
    """For each start, whether its window's deviation over `unit` is outside [low, high]. One with a gap is not.

    Sliding sums decide nearly all windows, and those within their error of either end are measured exactly.
    """
    step = max(length, _LEAST_STEP)
    variances = np.empty(step)
    least, most = (low * unit) ** 2, (high * unit) ** 2
    for first in range(0, len(out), step):
        count = min(step, len(out) - first)
        error = _add_variances(values, first, count, length, gain, variances)
        for i in range(count):
            below, above = (variances[i] - error) * (1 - 2.0**-40), (variances[i] + error) * (1 + 2.0**-40)
            is_outside = above < least or below > most
            is_inside = (below >= least or low == 0) and above <= most
            if not (error < np.inf and (is_inside or is_outside or below != below)):
                is_outside = not low <= _deviation(values, first + i, length, gain) / unit <= high
            out[first + i] = is_outside

"""Euclidean lengths that round alike on every CPU, and neither overflow nor underflow on the way."""

import math

from ...inputs.arrays import Doubles
from ..jit import kernel
from .normalization import ENLARGE, LEAST_SQUARES, MOST_SQUARES, SHRINK


@kernel(inline=True)
def _sum_of_squares(samples: Doubles, row: int, scale: float) -> float:
    total = 0.0
    for channel in range(samples.shape[1]):
        value = samples[row, channel] * scale
        total += value * value
    return total


@kernel
def fill_norms(samples: Doubles, lengths: Doubles, directions: Doubles) -> None:
    """Each row's length and, unless `directions` is empty, its unit vector followed by 1 if the row is all zeros."""
    channels = samples.shape[1]
    for row in range(len(samples)):
        squares, scale = _sum_of_squares(samples, row, 1.0), 1.0
        if not LEAST_SQUARES <= squares <= MOST_SQUARES:
            scale = ENLARGE if squares < LEAST_SQUARES else SHRINK
            squares = _sum_of_squares(samples, row, scale)
        length = math.sqrt(squares)
        lengths[row] = length / scale
        if len(directions):
            divisor = length if length else 1.0
            for channel in range(channels):
                directions[row, channel] = samples[row, channel] * scale / divisor
            directions[row, channels] = 0.0 if length else 1.0

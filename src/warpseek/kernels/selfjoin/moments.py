"""Each window's mean and deviation, taken from its own samples as the exact kernels take them.

Running sums would be quicker, but a join is quadratic and this is not, and a spike cannot spoil the windows after it.
"""

import math

import numpy as np

from ...inputs.arrays import Doubles
from ...inputs.options import CENTERED, RAW, STANDARDIZED
from ..exact.normalization import center_into
from ..jit import kernel
from ..lanes import absolute, load, maximum, multiply_add, select, splat, square_root, store
from ..structs import advance
from .state import Series

LANES = 16
_LEAST_SQUARES, _MOST_SQUARES = 1e-200, 1e200


@kernel
def measure_windows(address: int, first: int, stop: int, weights: Doubles, keys: Doubles, scratch: Doubles) -> None:
    """Fill in a `Series` for the windows from `first` to `stop`. `scratch` has LANES places for each sample of one.

    To `keys` is added each normalised window's product with `weights`, (channels, length), which twins have in common.
    """
    series, zero = Series(address), splat(0.0, LANES)
    length, centred = series.length, advance(scratch, 0)
    spread = math.sqrt(length / max(length - 1, 1))
    for channel in range(series.channels):
        for start in range(first, stop, LANES):
            at = channel * series.stride + start
            center_into(centred, LANES, advance(series.samples, at), 1, length, CENTERED, zero)
            squares = peak = key = zero
            for sample in range(length):
                value = load(centred, sample * LANES, zero)
                squares, peak = multiply_add(value, value, squares), maximum(peak, absolute(value))
                key = multiply_add(value, weights[channel, sample], key)
            in_range = (squares >= _LEAST_SQUARES) & (squares <= _MOST_SQUARES)
            factor = zero + 1.0
            if series.normalization == STANDARDIZED:
                factor = select(in_range, 1.0 / square_root(squares / length), select(peak == 0.0, zero, factor))
            key *= factor
            if series.normalization == RAW:
                key += load(series.samples, at, zero)
            store(keys, start, load(keys, start, zero) + key)
            store(series.factors, at, factor)
            store(series.norms, at, select(in_range | (peak == 0.0), square_root(squares), np.inf))
            store(series.means, at, zero - load(centred, 0, zero))
            store(series.leaving, at + 1, load(centred, 0, zero) * spread)
            store(series.entering, at, load(centred, (length - 1) * LANES, zero) * spread)

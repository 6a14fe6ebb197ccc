"""Normalising one channel of a series or window in each lane."""

import numpy as np

from ...inputs.arrays import Doubles, Integers
from ...inputs.options import RAW, STANDARDIZED
from ..jit import kernel
from ..lanes import Lanes, absolute, bits, load, select, splat, square_root, store
from ..structs import Pointer, advance
from .primitives import count_of

# A sum of squares outside this range may have lost digits. Powers of two bring it back, and round nothing.
LEAST_SQUARES, MOST_SQUARES = 1e-240, 1e280
SHRINK, ENLARGE = 2.0**-600, 2.0**600
_FAINT = 1e-50  # Values above this that differ at all have squares in range.


@kernel(inline=True)
def scale_into(out: Pointer, out_step: int, source: Pointer, step: int, length: int, factor: Lanes) -> None:
    for sample in range(length):
        store(out, sample * out_step, load(source, sample * step, factor) * factor)


@kernel(inline=False)
def center_into(
    out: Pointer, out_step: int, source: Pointer, step: int, length: int, normalization: int, zero: Lanes
) -> Lanes:
    """Write the centred samples to `out`, and return the factor that completes their normalisation.

    `out` must not overlap `source`. Subtracting the first sample first keeps an offset from costing digits, and makes
    a flat series exactly zero.
    """
    if normalization == RAW:
        scale_into(out, out_step, source, step, length, zero + 1.0)
        return zero + 1.0
    rescaled, scale = False, zero + 1.0
    samples, sample_step = source, step
    while True:
        first, total, squares = load(samples, 0, zero), zero, zero
        for sample in range(length):
            change = load(samples, sample * sample_step, zero) - first
            store(out, sample * out_step, change)
            total += change
        mean = total / length
        for sample in range(length):
            centred = load(out, sample * out_step, zero) - mean
            store(out, sample * out_step, centred)
            squares += centred * centred
        if normalization == STANDARDIZED:
            factor = select(squares > 0.0, 1.0 / square_root(squares / length), 0.0)
            faint = (squares < LEAST_SQUARES) & (absolute(first) < _FAINT)
            scale = select(squares <= MOST_SQUARES, select(faint, ENLARGE, zero + 1.0), SHRINK)
        else:  # Only the sum can have overflowed. The factor undoes the shrinking that cures it.
            factor, scale = 1.0 / scale, select(absolute(mean) < np.inf, zero + 1.0, SHRINK)
        if rescaled or bits(scale == 1.0) == (1 << count_of(zero)) - 1:
            return factor
        scale_into(out, out_step, source, step, length, scale)
        rescaled, samples, sample_step = True, out, out_step


@kernel(inline=False)
def _normalize(values: Pointer, length: int, channels: int, normalization: int, out: Pointer) -> None:
    for channel in range(channels):
        source, target = advance(values, channel), advance(out, channel)
        factor = center_into(target, channels, source, channels, length, normalization, splat(0.0, 1))
        scale_into(target, channels, target, channels, length, factor)


@kernel
def normalize_cases(values: Doubles, offsets: Integers, normalization: int, out: Doubles) -> None:
    """Normalise each channel of series that lie end to end in a (samples, channels) array."""
    channels = values.shape[1]
    for case in range(len(offsets) - 1):
        start, length = offsets[case] * channels, offsets[case + 1] - offsets[case]
        _normalize(advance(values, start), length, channels, normalization, advance(out, start))


@kernel
def normalize_pair(x: Doubles, y: Doubles, normalization: int, x_out: Doubles, y_out: Doubles) -> None:
    """Two series in one call, which for short ones costs more than the arithmetic."""
    _normalize(advance(x, 0), len(x), x.shape[1], normalization, advance(x_out, 0))
    _normalize(advance(y, 0), len(y), y.shape[1], normalization, advance(y_out, 0))

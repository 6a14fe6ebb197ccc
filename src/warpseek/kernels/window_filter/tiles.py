"""Tiles: cache-sized stretches of the block, recentred and rescaled, with every window's mean and deviation.

A window is regular if its tile's running sums resolve it well. The first one that is not (a gap, a flat stretch, the
calm after a spike) ends the tile, and the next tile is centred on it. So the bounds see only regular windows, and one
margin covers them all.
"""

import math

import numpy as np

from ...inputs.options import RAW, STANDARDIZED
from ..jit import kernel
from ..lanes import (
    REGISTER_BYTES,
    Lanes,
    bits,
    first_bit,
    load,
    multiply_add,
    shift_in,
    splat,
    square_root,
    store,
    to_double,
    to_single,
)
from ..structs import address_of, advance, pointer, prefetch
from .state import ALL_LANES, FLOAT32, FLOAT64, GROUP, INT16, OFFSET_RATIO, VARIANCE_ERROR, Query, Work

SUM_LANES = 8 if REGISTER_BYTES == 64 else 4
SUMS_START = 8
"""The index of the sum of one sample. The zero before it is the sum of none, and stores stay aligned."""
FLAT_GAIN = 2.0**900
"""The gain of a flat channel: under it no change is small enough for its square to vanish."""
TINY, HUGE = 2.0**-60, 2.0**80
"""The range of sums of squares that leaves float32 room to work."""


@kernel(inline=True)
def summing_error(tile_size: int, length: int) -> float:
    """The rounding error in a window's mean, as a share of the running sum at its end."""
    return 2.0**-53 * (tile_size / 4 + 8) / length


@kernel(inline=True)
def sample(work: Work, index: int) -> float:
    if work.kind == FLOAT64:
        return pointer(work.samples, np.float64)[index]
    if work.kind == FLOAT32:
        return pointer(work.samples, np.float32)[index]
    return pointer(work.samples, np.int16)[index]


@kernel(inline=True)
def add_on(values: Lanes, carried: tuple[Lanes, Lanes, Lanes, Lanes]) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """One step of a running sum: the values and their sums by 2, by 4 and from the start, given the last step's."""
    twos = values + shift_in(carried[0], values, 1)
    fours = twos + shift_in(carried[1], twos, 2)
    whole = fours + shift_in(carried[2], fours, 4) if SUM_LANES == 8 else fours
    return values, twos, fours, carried[3] + whole


@kernel(inline=True)
def accumulate(work: Work, channel: int, address: int, kind: int) -> None:
    """Recentre one channel of the tile, which lies contiguous at `address`, and take its running sums."""
    origin, gain = work.origins[channel], work.gains[channel]
    values = advance(work.arena, channel * work.arena_stride + work.tile_at)
    sums = advance(work.sums, channel * work.tile_stride + SUMS_START)
    squares = advance(work.squares, channel * work.tile_stride + SUMS_START)
    sums[-1] = squares[-1] = 0.0
    zero = splat(0.0, SUM_LANES)
    linear = quadratic = (zero, zero, zero, zero)
    for i in range(0, work.tile_size, SUM_LANES):
        if kind == FLOAT64:
            raw = load(pointer(address, np.float64), i, SUM_LANES)
        elif kind == FLOAT32:
            raw = to_double(load(pointer(address, np.float32), i, SUM_LANES))
        else:
            raw = to_double(load(pointer(address, np.int16), i, SUM_LANES))
        centred = (raw - origin) * gain
        linear, quadratic = add_on(centred, linear), add_on(centred * centred, quadratic)
        store(values, i, to_single(centred))
        store(sums, i, linear[3])
        store(squares, i, quadratic[3])


@kernel(inline=True)
def load_tile(work: Work, start: int, size: int) -> None:
    work.tile_start, work.tile_size = start, size
    channels = work.channels
    for channel in range(channels):
        work.origins[channel] = sample(work, start * channels + channel)
        address, kind = work.samples + start * (8 >> work.kind), work.kind
        if channels > 1 or start + size + SUM_LANES > work.size:  # Never read past the user's array.
            staging = work.staging
            for i in range(size):
                staging[i] = sample(work, (start + i) * channels + channel)
            address, kind = address_of(staging), FLOAT64
        if kind == FLOAT64:  # Constants let the compiler specialise the loop.
            accumulate(work, channel, address, FLOAT64)
        elif kind == FLOAT32:
            accumulate(work, channel, address, FLOAT32)
        else:
            accumulate(work, channel, address, INT16)
    work.spent += size * channels * 4


@kernel(inline=True)
def take_moments(
    work: Work, channel: int, length: int, span: tuple[int, int], fixed: tuple[float, float], normalization: int
) -> int:
    """Set the scale and shift of a span of windows, up to the first that is not resolved, and return where that is.

    `fixed` holds the scale and the shift for the normalizations that do not take them from the window.
    """
    base = channel * work.tile_stride
    sums, squares = advance(work.sums, base + SUMS_START - 1), advance(work.squares, base + SUMS_START - 1)
    scales, shifts = advance(work.scales, base), advance(work.shifts, base)
    share, root = 1.0 / length, np.float32(math.sqrt(length))
    pollution = summing_error(work.tile_size, length) * length / VARIANCE_ERROR
    item = work.channels * (8 >> work.kind)
    ahead = work.samples + (work.tile_start + work.tile_size - length) * item + channel * GROUP * (8 >> work.kind)
    scale, shift = splat(np.float32(fixed[0]), GROUP), splat(np.float32(fixed[1]), GROUP)
    for i in range(span[0], span[1], GROUP):
        prefetch(ahead + i * item)  # The next tile.
        prefetch(ahead + i * item + 64)
        running = load(squares, i + length, GROUP)
        energy, total = running - load(squares, i, GROUP), load(sums, i + length, GROUP) - load(sums, i, GROUP)
        opposite = total * -share
        deviance = multiply_add(opposite, total, energy)
        if normalization == STANDARDIZED:
            scale = root / square_root(to_single(deviance))
        store(scales, i, scale)
        store(shifts, i, shift if normalization == RAW else to_single(opposite) * scale)
        resolved = bits(multiply_add(running, pollution, multiply_add(energy, OFFSET_RATIO**-2, TINY)) <= deviance)
        if resolved != ALL_LANES:
            return min(span[1], i + first_bit(~resolved))
    return span[1]


@kernel(inline=True)
def measure_windows(work: Work, query: Query, channel: int, first: int, stop: int) -> int:
    """Set the scale and shift of the tile's windows from `first`, and return where they cease to be regular."""
    base, flat = channel * work.tile_stride, work.gains[channel] == FLAT_GAIN
    scale, shift, ceiling = 0.0, 0.0, 0.0 if flat else HUGE
    if work.normalization != STANDARDIZED and not flat:
        scale = query.gain / work.gains[channel]
        ceiling /= max(1.0, scale * scale)
    if work.normalization == RAW:
        shift = (work.origins[channel] - query.origin[channel]) * query.gain
    energies = advance(work.squares, base + SUMS_START - 1 + query.length)
    if not (energies[first] <= ceiling and shift * shift <= HUGE):
        return first
    if not energies[stop - 1] <= ceiling:  # A gap, or a value that float32 cannot square.
        stop = first
        while energies[stop] <= ceiling:
            stop += 1
    if flat:
        for i in range(first, stop, GROUP):
            store(work.scales, base + i, splat(np.float32(0.0), GROUP))
            store(work.shifts, base + i, splat(np.float32(shift), GROUP))
        return stop
    if work.normalization == STANDARDIZED:  # A constant lets the compiler specialise the loop.
        return take_moments(work, channel, query.length, (first, stop), (scale, shift), STANDARDIZED)
    return take_moments(work, channel, query.length, (first, stop), (scale, shift), work.normalization)

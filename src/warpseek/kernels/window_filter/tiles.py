"""Tiles: cache-sized parts of the block, recentred and rescaled, with every window's mean and deviation.

A window is regular if its tile's running sums give its mean and deviation to nearly float32's precision. The first
one that is not (a gap, a flat window, the calm after a spike) ends the tile, and the next tile is centred on it. So
the bounds see only regular windows, and one margin for rounding covers them all.
"""

import math

import numpy as np

from ...inputs.options import RAW, STANDARDIZED
from ..jit import kernel
from ..lanes import (
    REGISTER_BYTES,
    Lanes,
    bits,
    count_bits,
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
"""The gain of a flat channel. It is so large that any change at all shows in the running squares."""
TINY, HUGE = 2.0**-60, 2.0**80
"""The range of sums of squares that leaves float32 room to work."""


@kernel(inline=True)
def summing_error(tile_size: int, length: int) -> float:
    """The rounding error in a window's mean, as a share of the running sum at its end."""
    return 2.0**-53 * (tile_size / 4 + 8) / length


@kernel(inline=True)
def sample(work: Work, index: int) -> float:
    if work.block.kind == FLOAT64:
        return pointer(work.block.address, np.float64)[index]
    if work.block.kind == FLOAT32:
        return pointer(work.block.address, np.float32)[index]
    return pointer(work.block.address, np.int16)[index]


@kernel(inline=True)
def claim_prefetch(work: Work, samples: int, samples_a_step: int) -> tuple[int, int]:
    """For a pass over so many samples of a channel: where to begin prefetching the next tile, and the step to take.

    Memory delivers samples barely faster than we use them, so it must be kept busy. Each of a tile's first three
    passes fetches a third of the next tile.
    """
    first, size = work.tile.prefetched, 8 >> work.block.kind
    if first >= work.tile.prefetch_stop:
        return first, 0
    work.tile.prefetched += samples * size // 3
    return first, (samples_a_step * size + 2) // 3


@kernel(inline=True)
def prefix_step(values: Lanes, carried: tuple[Lanes, Lanes, Lanes, Lanes]) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """One step of a prefix sum across lanes, by doubling.

    Returns the values and their sums over the last 2, the last 4 and all samples. `carried` is the last step's result.
    """
    twos = values + shift_in(carried[0], values, 1)
    fours = twos + shift_in(carried[1], twos, 2)
    whole = fours + shift_in(carried[2], fours, 4) if SUM_LANES == 8 else fours
    return values, twos, fours, carried[3] + whole


@kernel(inline=True)
def accumulate(work: Work, channel: int, address: int, kind: int, last: int) -> None:
    """Recentre one channel of the tile, which lies contiguous at `address`, and take its running sums.

    The last step, if it is not a whole one, reads at the address `last`.
    """
    origin, gain = work.tile.origins[channel], work.tile.gains[channel]
    values = advance(work.pool.samples, channel * work.pool.stride + work.tile.at)
    sums = advance(work.tile.sums, channel * work.tile.stride + SUMS_START)
    squares = advance(work.tile.squares, channel * work.tile.stride + SUMS_START)
    sums[-1] = squares[-1] = 0.0
    zero, whole = splat(0.0, SUM_LANES), work.tile.size - work.tile.size % SUM_LANES
    linear = quadratic = (zero, zero, zero, zero)
    ahead, step = claim_prefetch(work, work.tile.size, SUM_LANES)
    for i in range(0, work.tile.size, SUM_LANES):
        prefetch(ahead)
        ahead += step
        source = address + i * (8 >> kind) if i < whole else last
        if kind == FLOAT64:
            raw = load(pointer(source, np.float64), 0, SUM_LANES)
        elif kind == FLOAT32:
            raw = to_double(load(pointer(source, np.float32), 0, SUM_LANES))
        else:
            raw = to_double(load(pointer(source, np.int16), 0, SUM_LANES))
        centred = (raw - origin) * gain
        linear, quadratic = prefix_step(centred, linear), prefix_step(centred * centred, quadratic)
        store(values, i, to_single(centred))
        store(sums, i, linear[3])
        store(squares, i, quadratic[3])


@kernel(inline=True)
def load_tile(work: Work, start: int, size: int, overlap: int) -> None:
    """Make these samples of the block the tile. The next tile is expected to begin with the last `overlap`."""
    work.tile.start, work.tile.size = start, size
    channels = work.channels
    row_bytes = channels * (8 >> work.block.kind)
    work.tile.prefetched = work.block.address + (start + size) * row_bytes
    work.tile.prefetch_stop = work.tile.prefetched + (size - overlap) * row_bytes
    for channel in range(channels):
        work.tile.origins[channel] = sample(work, start * channels + channel)
        address, kind = work.block.address + start * (8 >> work.block.kind), work.block.kind
        staging, spare = work.tile.staging, size % SUM_LANES
        if channels > 1:
            for i in range(size):
                staging[i] = sample(work, (start + i) * channels + channel)
            address, kind = address_of(staging), FLOAT64
        last = address + (size - spare) * (8 >> kind)
        if channels == 1 and start + size + SUM_LANES > work.block.size:  # Never read past the user's array.
            for byte in range(spare * (8 >> kind)):
                pointer(address_of(staging), np.uint8)[byte] = pointer(last, np.uint8)[byte]
            last = address_of(staging)
        if kind == FLOAT64:  # Constants let the compiler specialise the loop.
            accumulate(work, channel, address, FLOAT64, last)
        elif kind == FLOAT32:
            accumulate(work, channel, address, FLOAT32, last)
        else:
            accumulate(work, channel, address, INT16, last)
    work.spent += size * channels * 4


@kernel(inline=True)
def take_moments(
    work: Work, channel: int, length: int, span: tuple[int, int], fixed: tuple[float, float], normalization: int
) -> int:
    """Set the scale and shift of a span of windows, up to the first irregular one, and return where that is.

    `fixed` holds the scale and the shift for the normalizations that do not take them from the window.
    """
    base = channel * work.tile.stride
    sums, squares = advance(work.tile.sums, base + SUMS_START - 1), advance(work.tile.squares, base + SUMS_START - 1)
    scales, shifts = advance(work.tile.scales, base), advance(work.tile.shifts, base)
    share, root = 1.0 / length, np.float32(math.sqrt(length))
    summing_noise = summing_error(work.tile.size, length) * length / VARIANCE_ERROR
    ahead, step = claim_prefetch(work, span[1] - span[0], GROUP)
    scale, shift = splat(np.float32(fixed[0]), GROUP), splat(np.float32(fixed[1]), GROUP)
    for i in range(span[0], span[1], GROUP):
        prefetch(ahead)
        ahead += step
        running = load(squares, i + length, GROUP)
        energy, total = running - load(squares, i, GROUP), load(sums, i + length, GROUP) - load(sums, i, GROUP)
        opposite = total * -share  # Minus the mean.
        deviance = multiply_add(opposite, total, energy)  # The sum of squares about the window's own mean.
        if normalization == STANDARDIZED:
            scale = root / square_root(to_single(deviance))
        store(scales, i, scale)
        store(shifts, i, shift if normalization == RAW else to_single(opposite) * scale)
        # A window is regular if that stands clear of the rounding in the running squares, and of its offset.
        resolved = bits(multiply_add(running, summing_noise, multiply_add(energy, OFFSET_RATIO**-2, TINY)) <= deviance)
        if resolved != ALL_LANES:
            return min(span[1], i + first_bit(~resolved))
    return span[1]


@kernel(inline=True)
def measure_windows(work: Work, query: Query, channel: int, first: int, stop: int) -> int:
    """Set the scale and shift of the tile's windows from `first`, and return the first irregular one."""
    base, flat = channel * work.tile.stride, work.tile.gains[channel] == FLAT_GAIN
    scale, shift, most_energy = 0.0, 0.0, 0.0 if flat else HUGE
    if work.normalization != STANDARDIZED and not flat:
        scale = query.gain / work.tile.gains[channel]
        most_energy /= max(1.0, scale * scale)
    if work.normalization == RAW:
        shift = (work.tile.origins[channel] - query.origin[channel]) * query.gain
    energies = advance(work.tile.squares, base + SUMS_START - 1 + query.length)
    if not (energies[first] <= most_energy and shift * shift <= HUGE):
        return first
    if not energies[stop - 1] <= most_energy:  # A gap, or a value that float32 cannot square.
        stop = first
        while energies[stop] <= most_energy:
            stop += 1
    if flat:
        for i in range(first, stop, GROUP):
            store(work.tile.scales, base + i, splat(np.float32(0.0), GROUP))
            store(work.tile.shifts, base + i, splat(np.float32(shift), GROUP))
        return stop
    if work.normalization == STANDARDIZED:  # A constant lets the compiler specialise the loop.
        return take_moments(work, channel, query.length, (first, stop), (scale, shift), STANDARDIZED)
    return take_moments(work, channel, query.length, (first, stop), (scale, shift), work.normalization)


@kernel(inline=True)
def drop_discarded(work: Work, count: int) -> int:
    """Of the tile's `count` listed groups, keep those that have a live window, and return how many they are."""
    live, kept = work.tile.live, 0
    for g in range(count):
        live[kept] = group = live[g]
        kept += group & ALL_LANES != 0
    return kept


@kernel(inline=True)
def count_live(work: Work, count: int) -> int:
    windows = 0
    for g in range(count):
        windows += count_bits(work.tile.live[g] & ALL_LANES)
    return windows

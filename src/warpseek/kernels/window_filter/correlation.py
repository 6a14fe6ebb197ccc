"""Without a band, every window's cost at once from its dot product with the query, by FFT.

The samples are read as rows of GROUP, and each column is transformed in its own lane, so butterflies need no shuffles.
The columns are mixed only in the spectrum. Two spans of samples go through together, as real and imaginary parts.
"""

import math

import numpy as np

from ..jit import kernel
from ..lanes import (
    Lanes,
    bit_length,
    bits,
    has_bit,
    load,
    maximum,
    multiply_add,
    select,
    splat,
    store,
    to_double,
    to_single,
)
from ..structs import Singles, advance
from .state import ALL_LANES, GROUP, Query, Spectrum, Work
from .tiles import SUMS_START, drop_discarded

Complex = tuple[Lanes, Lanes]
ROW = 2 * GROUP
MIXED_ROWS = 8


@kernel(inline=True)
def load_row(rows: Singles, index: int) -> Complex:
    return load(rows, index * ROW, GROUP), load(rows, index * ROW + GROUP, GROUP)


@kernel(inline=True)
def store_row(rows: Singles, index: int, real: Lanes, imaginary: Lanes) -> None:
    store(rows, index * ROW, real)
    store(rows, index * ROW + GROUP, imaginary)


@kernel(inline=True)
def rotate(value: Complex, cosine: float, sine: float) -> Complex:
    return multiply_add(value[1], -sine, value[0] * cosine), multiply_add(value[0], sine, value[1] * cosine)


@kernel(inline=True)
def butterflies(rows: Singles, spectrum: Spectrum, half: int, inverse: bool) -> None:
    """One stage of a radix-2 FFT. Forward stages leave the rows in bit-reversed order, and inverse ones restore it."""
    size, twiddles = spectrum.rows, spectrum.twiddles
    step = size // half
    for block in range(0, size, 2 * half):
        for j in range(half):
            a, b = load_row(rows, block + j), load_row(rows, block + j + half)
            cosine, sine = twiddles[j * step], twiddles[j * step + 1]
            if inverse:
                b = rotate(b, cosine, sine)
            difference = a[0] - b[0], a[1] - b[1]
            if not inverse:
                difference = rotate(difference, cosine, -sine)
            store_row(rows, block + j, a[0] + b[0], a[1] + b[1])
            store_row(rows, block + j + half, difference[0], difference[1])


@kernel(inline=True)
def mix(rows: Singles, spectrum: Spectrum, channel: int) -> None:
    """Turn the samples' spectrum in `rows` into that of their dot products with one channel of the query, in place.

    Each column was transformed by itself, so multiplying by the query's spectrum must also combine the columns.

    A window that starts in column c meets the query's column v in the samples' column c + v. If c + v >= GROUP, that
    is a column of the next row, whose spectrum is this row's times `delays`. So `scratch` holds each row followed by
    that delayed copy, real parts and then imaginary ones, and a load at offset v gives the columns c + v. The
    `crossed` sums are the products with the weights' imaginary parts.
    """
    scratch, delays = spectrum.scratch, spectrum.delays
    for first in range(0, spectrum.rows, MIXED_ROWS):
        for k in range(MIXED_ROWS):  # Stored well ahead of the loads that straddle them, which would stall.
            value = load_row(rows, first + k)
            later = rotate(value, delays[2 * (first + k)], delays[2 * (first + k) + 1])
            store_row(scratch, 2 * k, value[0], later[0])
            store_row(scratch, 2 * k + 1, value[1], later[1])
        for k in range(MIXED_ROWS):
            weights = advance(spectrum.weights, (channel * spectrum.rows + first + k) * ROW)
            real = crossed_real = imaginary = crossed_imaginary = splat(np.float32(0.0), GROUP)
            for v in range(GROUP):
                x, y = load(scratch, 2 * k * ROW + v, GROUP), load(scratch, (2 * k + 1) * ROW + v, GROUP)
                real, crossed_real = (
                    multiply_add(x, weights[2 * v], real),
                    multiply_add(y, weights[2 * v + 1], crossed_real),
                )
                imaginary = multiply_add(y, weights[2 * v], imaginary)
                crossed_imaginary = multiply_add(x, weights[2 * v + 1], crossed_imaginary)
            store_row(rows, first + k, real - crossed_real, imaginary + crossed_imaginary)


@kernel(inline=True)
def samples_before(samples: Singles, at: int, stop: int) -> Lanes:
    """Zeros stand for the samples from `stop` on, which may be anything."""
    values = load(samples, min(at, stop), GROUP)
    return select(has_bit((1 << min(max(stop - at, 0), GROUP)) - 1, values), values, 0.0)


@kernel(inline=True)
def take_dots(work: Work, spectrum: Spectrum, channel: int, first: int, last: int, stop: int) -> None:
    """Put in `work.tile.means` the dot products of the tile's windows from `first` to `last`, which end at `stop`."""
    samples, dots = advance(work.pool.samples, channel * work.pool.stride + work.tile.at), work.tile.means
    rows, windows = spectrum.buffer, spectrum.windows
    for start in range(first, last + 1, 2 * windows):
        for t in range(spectrum.rows):
            at = start + t * GROUP
            store_row(rows, t, samples_before(samples, at, stop), samples_before(samples, at + windows, stop))
        stages = bit_length(spectrum.rows) - 1
        for stage in range(stages):
            butterflies(rows, spectrum, spectrum.rows >> (stage + 1), False)
        mix(rows, spectrum, channel)
        for stage in range(stages):
            butterflies(rows, spectrum, 1 << stage, True)
        for part in range(2):
            begin = start + part * windows
            for at in range(begin, min(begin + windows, last + 1), GROUP):
                store(dots, at, load(rows, 2 * (at - begin) + part * GROUP, GROUP))


@kernel(inline=True)
def correlation_cycles(work: Work, spectrum: Spectrum, count: int) -> int:
    span = (work.tile.live[count - 1] >> GROUP) - (work.tile.live[0] >> GROUP)
    return (span // (2 * spectrum.windows) + 1) * spectrum.rows * 200 * work.channels


@kernel(inline=False)
def bound_by_correlation(work: Work, query: Query, spectrum: Spectrum, count: int) -> int:
    """Thin out the tile's `count` live groups, and return how many are left.

    The cost is |z|² − 2 z·q + |q|², whose terms may dwarf it. So each term's rounding error is taken off it.
    """
    live, bounds, length = work.tile.live, work.tile.bounds, query.length
    first, last = live[0] >> GROUP, (live[count - 1] >> GROUP) + bit_length(live[count - 1] & ALL_LANES) - 1
    work.spent += correlation_cycles(work, spectrum, count)
    for channel in range(work.channels):
        take_dots(work, spectrum, channel, first, last, last + length)
        base = channel * work.tile.stride
        sums, squares = (
            advance(work.tile.sums, base + SUMS_START - 1),
            advance(work.tile.squares, base + SUMS_START - 1),
        )
        query_sum, query_energy = spectrum.sums[channel], spectrum.energies[channel]
        error = spectrum.error * math.sqrt(squares[last + length] * query_energy)
        for g in range(count):
            i = live[g] >> GROUP
            scale, shift = (
                to_double(load(work.tile.scales, base + i, GROUP)),
                to_double(load(work.tile.shifts, base + i, GROUP)),
            )
            total = load(sums, i + length, GROUP) - load(sums, i, GROUP)
            energy = (load(squares, i + length, GROUP) - load(squares, i, GROUP)) * scale * scale
            energy = multiply_add(shift, multiply_add(total * 2.0, scale, shift * length), energy)
            dot = multiply_add(to_double(load(work.tile.means, i, GROUP)) + error, scale, shift * query_sum)
            cost = to_single(maximum(multiply_add(energy + query_energy, 1.0 / query.margin_factor, dot * -2.0), 0.0))
            store(bounds, i, cost + load(bounds, i, GROUP) if channel else cost)
    for g in range(count):
        live[g] &= ~ALL_LANES | bits(load(bounds, live[g] >> GROUP, GROUP) <= query.cost_threshold)
    return drop_discarded(work, count)

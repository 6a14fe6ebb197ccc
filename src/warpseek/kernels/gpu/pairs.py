"""DTW of every pair of two sets of series, in float64 and in the CPU's order of operations."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from .jit import GpuKernel, gpu_kernel, gpu_part, unfused_product
from .strips import Int, Real, Reals, make_sweep

REGISTERS = 128


class Stack(NamedTuple):
    """Cases, padded to one length."""

    values: Reals
    """(time, channels, cases), so that neighbouring threads read neighbouring addresses."""
    lengths: NDArray[np.int64]
    radii: NDArray[np.int64]


def strip_height(diagonals: int, channels: int) -> int:
    """A taller strip saves memory traffic, but takes registers, and wastes more cells at the band's edges."""
    wanted = 8 if diagonals < 48 else 16
    return max(4, min(wanted, 1 << (32 // channels).bit_length() >> 1))


@gpu_part
def least_of(a: Real, b: Real, c: Real) -> Real:
    lesser = a if a < b else b  # `min` would spend more instructions on NaN, which no cost is.
    return lesser if lesser < c else c


@functools.cache
def matrix_kernel(height: int, channels: int) -> GpuKernel:
    """The kernel for strips of this height."""

    @gpu_part
    def load_strip(strip: Reals, x: Reals, top: Int) -> None:
        for row in range(height):
            for channel in range(channels):
                strip[row, channel] = x[np.uint32(min(np.int32(top + row), np.int32(len(x) - 1))), channel]

    @gpu_part
    def local_cost(strip: Reals, row: int, y: Reals, column: Int) -> float:
        gap = strip[row, 0] - y[column, 0]
        total = unfused_product(gap, gap)
        for channel in range(1, channels):
            gap = strip[row, channel] - y[column, channel]
            total += unfused_product(gap, gap)
        return total

    sweep = make_sweep(height, np.float64, least_of, load_strip, local_cost)

    @gpu_kernel(REGISTERS)
    def fill_matrix(xs: Stack, ys: Stack, symmetric: bool, edges: Reals, out: Reals) -> None:
        """Each thread takes a pair at a time, and has a column of `edges`."""
        strip = cuda.local.array((height, channels), np.float64)
        costs = cuda.local.array(height, np.float64)
        thread, count = cuda.grid(1), out.shape[1]
        # In a symmetric matrix each case meets the half that follows it around a circle, so all rows are as long.
        partners = count // 2 if symmetric else count
        for pair in range(thread, len(out) * partners, cuda.gridsize(1)):
            i, j = pair // partners, pair % partners
            if symmetric:
                j = (i + 1 + j) % count
            rows, columns, radius = xs.lengths[i], ys.lengths[j], min(xs.radii[i], ys.radii[j])
            band = min(columns - rows, 0) - radius, max(columns - rows, 0) + radius
            memory = strip, costs, edges[:, thread]
            cost = sweep(xs.values[:, :, i], ys.values[:, :, j], (rows, columns), band, 0, None, memory)
            out[i, j] = math.sqrt(cost)
            if symmetric:
                out[j, i] = math.sqrt(cost)
        if symmetric:
            for i in range(thread, count, cuda.gridsize(1)):
                out[i, i] = 0.0

    return fill_matrix

"""The search filter's first stage: each window's mean and deviation, LB_Kim, and LB_Keogh on means and on samples."""

import math
from typing import NamedTuple

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from .jit import SIMULATED, gpu_kernel, gpu_part
from .strips import Reals, Samples

TILE_THREADS = 8 if SIMULATED else 256  # The simulator's barriers are slow.
SHARE = 11  # Samples for each thread to sum. An odd number spreads the threads over the banks of shared memory.
TILE = TILE_THREADS * SHARE
DOUBTFUL = -1.0
"""The bound of a window whose squares leave float64's range. Only the judge can deal with it."""

_SUMS = TILE + 1  # The size of a shared array must be a name or a literal.
_RESOLVED = 2.0**-20  # Running sums are trusted for a window that holds this share of the squares summed so far.
_LEAST_SQUARES, _MOST_SQUARES = 1e-240, 1e280


class WindowTable(NamedTuple):
    """Window w normalises x to `(x - series[w] - shifts[w]) * scales[w]`, so that an offset costs no digits."""

    bounds: Reals
    """A float32 lower bound on each window's cost, which later stages only raise. Infinite if it is skipped."""
    shifts: Reals
    scales: Reals


class SegmentTable(NamedTuple):
    """Ever finer ways to cut the rows between the query's corners into segments. A width of 1 gives LB_Keogh itself."""

    stages: NDArray[np.int32]
    """For each way, its width and the end of its part of the other arrays."""
    offsets: NDArray[np.int32]
    envelope: Reals
    """The middle of each segment's envelope and half its height, both summed over the segment's rows."""


@gpu_part
def direct_moments(series: Samples, start: int, length: int) -> tuple[float, float, float]:
    """A bound, a shift and a scale from the samples themselves: near a gap, after a spike, or where all is flat."""
    first, total, squares, is_flat = np.float64(series[start]), 0.0, 0.0, True
    for place in range(start, start + length):
        value = np.float64(series[place])
        if not math.isfinite(value):
            return np.inf, 0.0, 0.0
        total += value - first
        is_flat &= value == first
    if is_flat:
        return 0.0, 0.0, 0.0
    shift = total / length
    for place in range(start, start + length):
        centred = np.float64(series[place]) - first - shift
        squares += centred * centred
    if not _LEAST_SQUARES < squares < _MOST_SQUARES:
        return DOUBTFUL, 0.0, 0.0
    return 0.0, shift, math.sqrt(length / squares)


@gpu_part
def lb_segments(sums: Reals, place: int, mean: float, scale: float, segments: SegmentTable, budget: float) -> float:
    """The best of the stages' bounds, or the first partial one that is over the budget."""
    best, segment = 0.0, np.uint32(0)
    for stage in range(len(segments.stages)):
        width, stop = segments.stages[stage, 0], segments.stages[stage, 1]
        total, allowed, level = 0.0, budget * width, mean * width
        while segment < stop and total <= allowed:
            at = place + segments.offsets[segment]
            value = (sums[np.uint32(at + width)] - sums[np.uint32(at)] - level) * scale
            gap = abs(value - segments.envelope[segment, 0]) - segments.envelope[segment, 1]
            if gap > 0.0:
                total += gap * gap
            segment = np.uint32(segment + 1)
        best = max(best, np.float32(total) / np.float32(width))  # type: ignore[assignment]
        if total > allowed:
            break
    return best


@gpu_kernel()
def bound_windows(series: Samples, query: Reals, segments: SegmentTable, threshold: float, out: WindowTable) -> None:
    """Each block of threads takes a tile of samples. Only windows within `threshold`, a cost, get a shift and scale."""
    sums = cuda.shared.array(_SUMS, np.float64)
    squares = cuda.shared.array(_SUMS, np.float64)
    thread, length = cuda.threadIdx.x, len(query)
    base = cuda.blockIdx.x * (TILE - length + 1)
    origin = np.float64(series[base])

    # Running sums: each thread sums its share, the shares' totals are accumulated by doubling, and each thread adds
    # the total before its share. A gap or a spike spoils the rest of the tile, which the test for each window notices.
    for step in range(SHARE):
        place = step * TILE_THREADS + thread
        sums[place + 1] = np.float64(series[np.uint32(min(base + place, len(series) - 1))]) - origin
    cuda.syncthreads()
    mine, total, energy = thread * SHARE, 0.0, 0.0
    for step in range(SHARE):
        value = sums[mine + step + 1]
        total, energy = total + value, energy + value * value
        sums[mine + step + 1], squares[mine + step + 1] = total, energy
    if thread == 0:
        sums[0] = squares[0] = 0.0
    reach = SHARE
    while reach < TILE:
        cuda.syncthreads()
        if mine >= reach:
            total += sums[np.uint32(mine + SHARE - reach)]
            energy += squares[np.uint32(mine + SHARE - reach)]
        cuda.syncthreads()
        sums[mine + SHARE], squares[mine + SHARE] = total, energy
        reach *= 2
    cuda.syncthreads()
    total, energy = sums[mine], squares[mine]
    for step in range(1, SHARE):
        sums[mine + step] += total
        squares[mine + step] += energy
    cuda.syncthreads()

    share = 1.0 / length
    for place in range(thread, min(TILE, len(series) - base) - length + 1, TILE_THREADS):
        begin, end, start = np.uint32(place), np.uint32(place + length), np.uint32(base + place)
        first, total = np.float64(series[start]), sums[end] - sums[begin]
        mean = total * share
        energy = squares[end] - squares[begin] - total * mean
        is_regular = _RESOLVED * squares[end] + _LEAST_SQUARES < energy < _MOST_SQUARES
        if is_regular:
            bound, shift, scale = 0.0, mean - (first - origin), 1.0 / math.sqrt(energy * share)
        else:
            bound, shift, scale = direct_moments(series, base + place, length)
        if bound == 0.0:
            last = np.float64(series[np.uint32(base + place + length - 1)])
            head, tail = -shift * scale - query[0], (last - first - shift) * scale - query[length - 1]
            bound = head * head + tail * tail  # LB_Kim: every path holds both corners.
            if is_regular and bound <= threshold:
                bound += lb_segments(sums, place, mean, scale, segments, threshold - bound)
        out.bounds[start] = bound
        if out.bounds[start] <= threshold:
            out.shifts[start], out.scales[start] = shift, scale

"""The search filter's later stages: one float32 DTW bounds a run of neighbouring windows, as on the CPU.

A window is *live* while its bound is within the threshold. A run's *leader* is its window with the lowest bound.
"""

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from .jit import gpu_kernel, gpu_part, saturate
from .strips import Int, Real, Reals, Samples, make_sweep
from .window_bounds import DOUBTFUL, WindowTable

HEIGHT, REGISTERS = 32, 168
GAIN = 2.0**-7
"""Brings every gap between normalised values below 1, where `saturate` only clamps at 0."""

Starts = NDArray[np.int32]
Interval = tuple[float, float]
"""Its middle and half its width, times GAIN."""
Scaling = tuple[float, float, Interval, Interval]
"""A run's windows normalise x to `(x - first - shift) * scale + level`: first, shift, and the scales and levels."""


@gpu_kernel()
def list_runs(bounds: Reals, count: int, width: int, threshold: float, leaders: Starts, total: Starts) -> None:
    """Append the leader of each run of `width` that has a live window, in no particular order."""
    first = cuda.grid(1) * width
    leader, least = -1, np.float32(np.inf)
    for window in range(first, min(first + width, count)):
        if bounds[np.uint32(window)] < least:
            leader, least = window, bounds[np.uint32(window)]
    if least <= threshold:
        leaders[cuda.atomic.add(total, 0, 1)] = leader


@gpu_part
def load_intervals(strip: Reals, run: tuple[Samples, Int, Int, Scaling], top: Int) -> None:
    """For each sample of the strip, an interval that holds every value that the run's windows normalise it to."""
    series, start, last, (first, shift, (scale, scale_reach), (level, level_reach)) = run
    for row in range(HEIGHT):
        value = np.float64(series[np.uint32(min(np.int32(start + top + row), np.int32(last)))]) - first - shift
        strip[row, 0], strip[row, 1] = value * scale + level, abs(value) * scale_reach + level_reach


@gpu_part
def excursion(strip: Reals, row: int, query: Reals, column: Int) -> Real:
    """The squared distance from the query's sample to the row's interval."""
    gap = saturate(abs(strip[row, 0] - query[column]) - strip[row, 1])
    return gap * gap


@gpu_part
def least_of(a: Real, b: Real, c: Real) -> Real:
    """Costs order as their bits do, and Hopper GPUs take the least of three integers in one instruction."""
    bits = min(np.float32(a).view(np.int32), np.float32(b).view(np.int32), np.float32(c).view(np.int32))
    return np.int32(bits).view(np.float32)


sweep = make_sweep(HEIGHT, np.float32, least_of, load_intervals, excursion)


@gpu_part
def interval(least: float, most: float) -> Interval:
    """It is a little too wide, which covers rounding its middle."""
    return (least + most) * (GAIN / 2), (most - least) * (GAIN / 2 * (1 + 2.0**-20))


@gpu_part
def describe_run(
    series: Samples, windows: WindowTable, leader: Int, width: int, count: int, threshold: float
) -> tuple[Int, Int, Scaling]:
    """The first and the last live window of the leader's run, and how its live windows normalise a sample."""
    (bounds, shifts, scales), begin = windows, leader - leader % width
    start, end, calmest, least_scale = leader, leader, leader, scales[leader]
    for window in range(begin, min(begin + width, count)):
        if bounds[window] <= threshold:
            start, end, least_scale = min(start, window), max(end, window), min(least_scale, scales[window])
            if scales[window] > scales[calmest]:
                calmest = window
    # Measured from the mean of the window that varies least, no sample loses digits that another window needs.
    first, shift, lowest, highest = np.float64(series[calmest]), shifts[calmest], 0.0, 0.0
    for window in range(start, end + 1):
        if bounds[window] <= threshold:
            level = (first - np.float64(series[window]) + (shift - shifts[window])) * scales[window]
            lowest, highest = min(lowest, level), max(highest, level)
    return start, end, (first, shift, interval(least_scale, scales[calmest]), interval(lowest, highest))


@gpu_kernel(REGISTERS)
def bound_runs(
    series: Samples,
    query: Reals,
    radius: int,
    threshold: float,
    windows: WindowTable,
    work: tuple[Starts, int, int, int],
    edges: Reals,
    out: tuple[Starts, Reals],
) -> None:
    """Raise the bounds of runs by one float32 DTW each. For a run of one window, that is the window's own cost.

    `query` is scaled by GAIN. `work` says to take `count` of the leaders, `step` apart, each for a run of `width`.
    Each thread has a column of `edges`. `out` receives each run's leader and cost.
    """
    strip = cuda.local.array((HEIGHT, 2), np.float32)
    costs = cuda.local.array(HEIGHT, np.float32)
    bounds, (leaders, count, step, width) = windows.bounds, work
    thread, length = cuda.grid(1), len(query)
    for item in range(thread, count, cuda.gridsize(1)):
        leader = np.int64(leaders[item * step])
        cost: Real = np.float32(DOUBTFUL)
        if bounds[leader] != DOUBTFUL:  # A doubtful window always leads its run, which is then left alone.
            start, end, scaling = describe_run(series, windows, leader, width, len(series) - length + 1, threshold)
            run = series, start, end + length - 1, scaling
            # The widest run's band serves all, which keeps a warp's threads in step.
            shape, band = (length + end - start, length), (1 - width - radius, radius)
            memory = strip, costs, edges[:, thread]
            cost = sweep(run, query, shape, band, end - start, np.float32(threshold * GAIN**2), memory)
            cost *= np.float32(GAIN**-2)
            for window in range(start, end + 1):
                bounds[window] = max(bounds[window], cost)
        out[0][item], out[1][item] = leader, cost

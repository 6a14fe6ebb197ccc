"""Checking and normalising cases that are on the GPU already, where they lie and in their own dtype and strides."""

import math
from typing import NamedTuple

import numpy as np
from numba import cuda

from ...inputs.arrays import Doubles, Integers
from ...inputs.options import RAW, STANDARDIZED
from .jit import gpu_kernel, gpu_part, unfused_product
from .strips import Samples

_LEAST_PEAK = 1e-40  # Values that reach this, and differ at all, have squared differences in float64's range.


class Spans(NamedTuple):
    """Where each case lies in a block of shape (rows, time), (rows, time, channels) or (rows, channels, time)."""

    rows: Integers
    starts: Integers
    lengths: Integers


@gpu_part
def sample_of(block: Samples, time_last: bool, row: int, time: int, channel: int) -> float:
    if block.ndim == 2:
        return np.float64(block[row, time])
    return np.float64(block[row, channel, time] if time_last else block[row, time, channel])


@gpu_kernel()
def copy_case(case: Samples, time_last: bool, out: Doubles) -> None:
    """Convert one series to a float64 (time, channels) array."""
    for time in range(cuda.grid(1), len(out), cuda.gridsize(1)):
        for channel in range(out.shape[1]):
            if case.ndim == 1:
                out[time, channel] = case[time]
            else:
                out[time, channel] = case[channel, time] if time_last else case[time, channel]


@gpu_kernel()
def check_cases(block: Samples, time_last: bool, spans: Spans, channels: int, most: float) -> None:
    """Take the padding off each case's length, and set the length to 0 unless the case is *ordinary*.

    That is, it has no gap, and each channel is all zeros or has a greatest magnitude from `_LEAST_PEAK` to `most`.
    """
    for case in range(cuda.grid(1), len(spans.rows), cuda.gridsize(1)):
        row, start, length, is_ordinary = spans.rows[case], spans.starts[case], 0, True
        for channel in range(channels):
            peak, present = 0.0, 0
            for time in range(spans.lengths[case]):
                size = abs(sample_of(block, time_last, row, start + time, channel))
                if not math.isnan(size):
                    is_ordinary = is_ordinary and present == time
                    peak, present = max(peak, size), present + 1
            is_in_range = peak == 0.0 or _LEAST_PEAK <= peak < most
            is_ordinary, length = is_ordinary and is_in_range and (channel == 0 or present == length), present
        spans.lengths[case] = length if is_ordinary else 0


@gpu_kernel()
def stack_cases(block: Samples, time_last: bool, spans: Spans, normalization: int, out: Doubles) -> None:
    """Write ordinary cases to a zero-padded (time, channels, cases) array. Each thread takes one channel of a case.

    It normalises in the order of operations of `exact.normalization.center_into`, which rescales no such case.
    """
    longest, channels, count = out.shape
    for item in range(cuda.grid(1), channels * count, cuda.gridsize(1)):
        channel, case = item // count, item % count
        row, start, length = spans.rows[case], spans.starts[case], spans.lengths[case]
        first = 0.0 if normalization == RAW else sample_of(block, time_last, row, start, channel)
        total = squares = 0.0
        for time in range(longest):
            change = sample_of(block, time_last, row, start + time, channel) - first if time < length else 0.0
            out[time, channel, case] = change
            total += change
        if normalization != RAW:
            mean = total / length
            for time in range(length):
                centred = out[time, channel, case] - mean
                out[time, channel, case] = centred
                squares += unfused_product(centred, centred)
        if normalization == STANDARDIZED:
            factor = 1.0 / math.sqrt(squares / length) if squares > 0.0 else 0.0
            for time in range(length):
                out[time, channel, case] *= factor

"""The responses of series to a bank of short, dilated filters, and how those responses are distributed."""

import numpy as np

from ..inputs.arrays import Integers
from .jit import kernel
from .lanes import REGISTER_BYTES, bits, count_bits, load, splat, store
from .structs import Singles

TAPS = 9
LANES = REGISTER_BYTES // 4


@kernel
def fill_responses(padded: Singles, first: int, taps: Singles, dilation: int, out: Singles) -> None:
    """Set `out[case, filter, t]` to the sum of `taps[filter, k] * padded[case, first + t + k * dilation]`.

    The length of `out`'s last axis is a multiple of LANES.
    """
    cases, filters, length = out.shape
    for case in range(cases):
        for number in range(filters):
            for sample in range(0, length, LANES):
                response, start = splat(np.float32(0), LANES), case * padded.shape[1] + first + sample
                for tap in range(TAPS):
                    response += load(padded, start + tap * dilation, LANES) * taps[number, tap]
                store(out, (case * filters + number) * length + sample, response)


@kernel
def count_above(responses: Singles, levels: Singles, edges: Integers, out: Singles) -> None:
    """Set `out[case, filter, level, segment]` to how many of the segment's responses are above that level.

    Segment s is from `edges[s]` to `edges[s + 1]`. Each row of `responses` has room for LANES more after the last.
    """
    cases, filters, length = responses.shape
    for row in range(cases * filters):
        case, number = divmod(row, filters)
        for level in range(levels.shape[1]):
            for segment in range(len(edges) - 1):
                count, stop = 0, edges[segment + 1]
                for sample in range(edges[segment], stop, LANES):
                    above = bits(load(responses, row * length + sample, LANES) > levels[number, level])
                    count += count_bits(above if stop - sample >= LANES else above & ((1 << (stop - sample)) - 1))
                out[case, number, level, segment] = count

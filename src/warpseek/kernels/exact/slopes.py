"""The derivative estimate of DDTW and MDC."""

from typing import TypeVar

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..lanes import Lanes

Value = TypeVar("Value", Lanes, float)


@kernel(inline=True)
def slope(before: Value, here: Value, after: Value) -> Value:
    """Keogh and Pazzani's estimate. Numbers and lanes both come through here, and so round alike."""
    return ((here - before) + (after - before) * 0.5) * 0.5


@kernel
def fill_slopes(values: Doubles, offsets: Integers, out: Doubles) -> None:
    """Each channel's slopes, for series of three samples or more that lie end to end. An end takes its neighbour's."""
    for case in range(len(offsets) - 1):
        first, stop = offsets[case], offsets[case + 1]
        for sample in range(first, stop):
            at = min(max(sample, first + 1), stop - 2)
            for channel in range(values.shape[1]):
                out[sample, channel] = slope(values[at - 1, channel], values[at, channel], values[at + 1, channel])

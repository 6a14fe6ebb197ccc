"""The derivative estimate of DDTW and MDC."""

from typing import Any

from ..jit import kernel


@kernel(inline=True)
def slope(before: Any, here: Any, after: Any) -> Any:
    """Keogh and Pazzani's estimate. Numbers and lanes both come through here, and so round alike."""
    return ((here - before) + (after - before) * 0.5) * 0.5


@kernel
def fill_slopes(values: Any, offsets: Any, out: Any) -> None:
    """Each channel's slopes, for series of three samples or more that lie end to end. An end takes its neighbour's."""
    for case in range(len(offsets) - 1):
        first, stop = offsets[case], offsets[case + 1]
        for sample in range(first, stop):
            at = min(max(sample, first + 1), stop - 2)
            for channel in range(values.shape[1]):
                out[sample, channel] = slope(values[at - 1, channel], values[at, channel], values[at + 1, channel])

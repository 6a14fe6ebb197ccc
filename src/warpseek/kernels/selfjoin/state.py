"""The memory that both filters use: what is known of every window, and the candidates that a thread has found."""

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..structs import Struct

MARGIN = 128
"""How far past the last sample every array of `Series` reaches, so that lanes may run off the end."""
UNWANTED = -1.0
"""The threshold of a window whose neighbour is not sought."""


class Series(Struct):
    """A series and its windows, shared by all threads. An array has `stride` places for each channel."""

    length: int
    channels: int
    normalization: int
    exclusion: int
    count: int  # Of windows.
    first_neighbor: int  # Windows before this one are nobody's neighbour.
    stride: int
    samples: Doubles  # Without gaps, which are filled with any nearby value.
    means: Doubles  # Each window's mean, less its first sample.
    factors: Doubles  # What a centred window is multiplied by to normalise it.
    norms: Doubles  # The root of a centred window's sum of squares, or infinity if float64 cannot hold that sum.
    entering: Doubles  # The last sample of each centred window, times √(length / (length − 1)).
    leaving: Doubles  # The same of the first sample of the window before it.
    barred: Doubles  # One for each window, as are the rest: infinity if it takes no part in the join, or else 0.
    twins: Integers  # The last earlier window that is the same once normalised, or -1.
    thresholds: (
        Doubles  # Threads lower these without a lock. If one undoes another's change, the threshold is still valid.
    )


class Candidates(Struct):
    """Windows, each with a window that may be its nearest neighbour and a lower bound on their cost."""

    count: int
    enough: int  # A filter returns once it has so many. The arrays have room for one more of its steps.
    windows: Integers
    neighbors: Integers
    bounds: Doubles


@kernel(inline=True)
def _propose(series: Series, found: Candidates, window: int, neighbor: int, bound: float) -> None:
    twin = series.twins[neighbor]
    # An earlier twin that is far enough away has the same distance, and wins the tie.
    if bound <= series.thresholds[window] and (twin < 0 or abs(twin - window) < series.exclusion):
        found.windows[found.count], found.neighbors[found.count], found.bounds[found.count] = window, neighbor, bound
        found.count += 1


@kernel(inline=True)
def propose_pair(series: Series, found: Candidates, first: int, second: int, bound: float) -> None:
    """Make each window a candidate for the other, if the lower bound on their cost is within that one's threshold."""
    _propose(series, found, first, second, bound)
    _propose(series, found, second, first, bound)

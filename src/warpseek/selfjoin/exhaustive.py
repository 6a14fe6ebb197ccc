"""For a small join, or a measure that no bound holds for: every window is judged against all later ones."""

from collections.abc import Iterator

import numpy as np

from ..subsequence.judge import Judge
from .shortlist import Judged, within_thresholds
from .windows import Windows

BAND_SIZE = 16
_CELLS_A_CALL = 1 << 25


def judge_band(windows: Windows, top: int, bottom: int) -> Iterator[float | Judged]:
    """Yields the share that is done, and the pairs that may be nearest. A pair serves both its windows."""
    join = windows.join
    size = 1 + _CELLS_A_CALL // join.cells_a_pair
    for window in (top + np.flatnonzero(windows.active[top:bottom])).tolist():
        judge, later = (
            Judge(join.window(window), join.measure, join.radius, join.normalization),
            join.neighbors_of(window)[1],
        )
        for first in range(0, len(later), size):
            neighbors = later[first] + np.flatnonzero(windows.active[later[first] : later[first] + size])
            distances, own = judge.distances(join.values, neighbors), np.full(len(neighbors), window)
            yield within_thresholds(
                windows, Judged(np.r_[own, neighbors], np.r_[neighbors, own], np.tile(distances, 2))
            )
            yield (window - top + first / len(later)) / (bottom - top)

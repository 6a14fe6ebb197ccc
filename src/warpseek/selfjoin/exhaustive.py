"""For measures that no bound holds for: every window is judged against every other, as a search would do it."""

from collections.abc import Iterator

import numpy as np

from ..subsequence.judge import Judge
from .join import Join
from .shortlist import Judged

BAND_SIZE = 16
_CELLS_A_CALL = 1 << 26


def judge_band(join: Join, top: int, bottom: int) -> Iterator[float | Judged]:
    """Yields the share that is done, and the best of each batch of neighbours. The measure need not be symmetric."""
    size = 1 + _CELLS_A_CALL // (join.length * join.channels * (2 * join.radius + 8))
    starts = np.flatnonzero(join.eligible)
    for window in starts[(starts >= top) & (starts < bottom)].tolist():
        judge = Judge(join.window(window), join.measure, join.radius, join.normalization)
        neighbors = starts[(starts >= join.split) & (np.abs(starts - window) >= join.exclusion)]
        for first in range(0, len(neighbors), size):
            distances = judge.distances(join.values, neighbors[first : first + size])
            best = np.where(distances < np.inf, distances, np.inf).argmin(0, keepdims=True)
            yield Judged(np.array([window]), neighbors[first + best], distances[best])
            yield (window - top + first / len(neighbors)) / (bottom - top)

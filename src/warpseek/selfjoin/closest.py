"""Motifs without a whole matrix profile.

Only windows whose neighbour is about as near as the last motif matter. So a pass looks for neighbours within one
threshold, which discards nearly every pair. It is a guess from the seeds, and is raised if it gives too few motifs.
"""

import math

import numpy as np

from ..inputs.arrays import Integers
from .driver import Driver
from .join import Join, Mask
from .shortlist import Nearest

_ROWS_AT_ONCE = 4096


def find_motifs(driver: Driver, k: int) -> Integers:
    """The motifs, each as the window whose neighbour in `driver.nearest` is the other of its pair."""
    join, flat = driver.windows.join, driver.windows.flat
    wanted, threshold, spare = ~flat, driver.threshold, 2
    while True:
        if math.isnan(threshold):
            # A window's true neighbour may be excluded where its seed is not, so more seeds are taken than motifs.
            guesses = driver.guesses()
            guessed, _ = select_motifs(join, guesses, flat, math.inf, k + spare)
            threshold = guesses.distances[guessed[-1]] if len(guessed) == k + spare else math.inf
            threshold = math.inf if threshold <= driver.threshold else threshold
        driver.run(threshold, wanted)
        motifs, free = select_motifs(join, driver.nearest, flat, threshold, k)
        wanted = free & (driver.nearest.distances > threshold)
        if len(motifs) == k or threshold == math.inf or not wanted.any():
            return motifs
        threshold, spare = math.nan, 4 * spare + k


def select_motifs(join: Join, nearest: Nearest, flat: Mask, threshold: float, k: int) -> tuple[Integers, Mask]:
    """The first k motifs among the pairs within the threshold, and which windows could still be part of another."""
    windows, neighbors, distances = nearest.known()
    free = ~flat & join.eligible
    rows = np.flatnonzero((distances <= threshold) & free[windows] & free[neighbors])
    windows, neighbors, distances = windows[rows], neighbors[rows], distances[rows]
    order = np.lexsort((np.maximum(windows, neighbors), np.minimum(windows, neighbors), distances))
    taken: list[int] = []
    for first in range(0, len(order), _ROWS_AT_ONCE):
        rows = order[first : first + _ROWS_AT_ONCE]
        rows = rows[free[windows[rows]] & free[neighbors[rows]]]
        for window, neighbor in zip(windows[rows].tolist(), neighbors[rows].tolist(), strict=True):
            if len(taken) < k and free[window] and free[neighbor]:
                taken.append(window)
                free[join.excluded_by(window)] = free[join.excluded_by(neighbor)] = False
        if len(taken) == k:
            break
    return np.array(taken, np.int64), free

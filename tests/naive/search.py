"""Subsequence search by brute force, sharing no code with the product."""

import numpy as np

from . import measures


def profile(query, series, window=0.05, normalize=True, measure="dtw"):
    """Every window's distance, or infinity if it holds a gap."""
    query, series = measures.columns(query), measures.columns(series)
    windows = [series[start : start + len(query)] for start in range(len(series) - len(query) + 1)]
    whole = [start for start, values in enumerate(windows) if np.isfinite(values).all()]
    distances = np.full(len(windows), np.inf)
    if measure != "dtw":
        distances[whole] = [measures.distance(query, windows[start], measure, window, normalize) for start in whole]
    elif whole:
        shapes = np.array([measures.normalized(windows[start], normalize) for start in whole])
        distances[whole] = _dtw(measures.normalized(query, normalize), shapes, measures.radius(window, len(query)))
    return distances


def _dtw(query, windows, radius):
    """The textbook recurrence, for all windows at once."""
    length = len(query)
    above = np.full((length + 1, len(windows)), np.inf)
    above[0] = 0
    for i in range(length):
        row = np.full_like(above, np.inf)
        for j in range(max(0, i - radius), min(length, i + radius + 1)):
            cost = ((windows[:, j] - query[i]) ** 2).sum(axis=1)
            row[j + 1] = cost + np.minimum(np.minimum(above[j], above[j + 1]), row[j])
        above = row
    return np.sqrt(above[length])


def greedy(distances, exclusion, k=None, max_distance=np.inf):
    """The starts of the matches in a profile, best first."""
    taken, free = [], np.isfinite(distances) & (np.asarray(distances) <= max_distance)
    for start in np.argsort(distances, kind="stable").tolist():
        if free[start] and (k is None or len(taken) < k):
            taken.append(start)
            free[max(0, start - exclusion + 1) : start + exclusion] = False
    return taken


def amplitudes(query, series):
    """Each window's deviation as a multiple of the query's, or NaN if it holds a gap."""
    query, series = measures.columns(query), measures.columns(series)
    windows = np.array([series[start : start + len(query)] for start in range(len(series) - len(query) + 1)])
    with np.errstate(invalid="ignore"):
        return np.sqrt(windows.var(axis=1).sum(axis=1) / query.var(axis=0).sum())

"""DBA and Lloyd's algorithm from their definitions, on the naive paths."""

import numpy as np

from . import measures


def dba_round(center, X, weights=None, window=None):
    """Each sample of the centre becomes the weighted mean of the samples that are aligned with it."""
    center = measures.columns(center)
    sums, totals = np.zeros_like(center), np.zeros((len(center), 1))
    for series, weight in zip(X, np.ones(len(X)) if weights is None else weights, strict=True):
        for i, j in measures.align(center, series, window=window)[1]:
            sums[i] += weight * measures.columns(series)[j]
            totals[i] += weight
    return sums / totals


def lloyd_round(centers, X, window=None):
    labels = measures.pairwise(X, centers, window=window).argmin(axis=1)
    groups = ([X[case] for case in np.flatnonzero(labels == number)] for number in range(len(centers)))
    return [dba_round(center, group, window=window) for center, group in zip(centers, groups, strict=True)]

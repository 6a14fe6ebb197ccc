"""The matrix profile, motifs and discords from their definitions, given the distances of all pairs of windows."""

import numpy as np


def without_trivial_matches(matrix, exclusion):
    starts = np.arange(len(matrix))
    return np.where(np.abs(starts[:, None] - starts) >= exclusion, matrix, np.inf)


def profile(matrix):
    """Each row's least distance, and the first column that has it or -1."""
    distances = matrix.min(axis=1)
    return distances, np.where(distances < np.inf, matrix.argmin(axis=1), -1)


def motifs(matrix, flat, exclusion, k, shift=0):
    """Rows of (start, later start, distance). `shift` sets a second series so far after the first, as `flat` has it."""
    pairs = [
        (distance, *sorted((start, shift + neighbor)))
        for start, (distance, neighbor) in enumerate(zip(*profile(matrix), strict=True))
        if neighbor >= 0 and not flat[start] and not flat[shift + neighbor]
    ]
    taken = []
    for distance, first, second in sorted(pairs):
        if len(taken) < k and all(abs(a - b) >= exclusion for a in (first, second) for row in taken for b in row[:2]):
            taken.append((first, second, distance))
    return [(first, second - shift, distance) for first, second, distance in taken]


def best_matches(distances, exclusion, count):
    taken, left = [], distances.copy()
    while len(taken) < count and left.min() < np.inf:
        taken.append(left.argmin())
        left[np.abs(np.arange(len(left)) - taken[-1]) < exclusion] = np.inf
    return taken


def discords(matrix, exclusion, k, n_neighbors=1):
    """Rows of (start, neighbour, distance)."""
    matches = [best_matches(row, exclusion, n_neighbors) for row in matrix]
    rows = [(start, own[-1], matrix[start, own[-1]]) for start, own in enumerate(matches) if len(own) == n_neighbors]
    taken = []
    for row in sorted(rows, key=lambda row: (-row[2], row[0])):
        if len(taken) < k and all(abs(row[0] - other[0]) >= exclusion for other in taken):
            taken.append(row)
    return taken

"""Kernel ridge regression from landmarks to classes, with the penalty of least leave-one-out error."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from ..inputs.arrays import Doubles, Integers

PENALTIES = np.logspace(-3, 1, 9)

_LEAST_EIGENVALUE = 1e-6
_BLOCK = 4096


class Ridge(NamedTuple):
    weights: Doubles
    """Shape (landmarks, classes). A case's kernel to the landmarks, times these, predicts its targets."""
    penalty: float
    error: float
    """The share of the targets' variance that is left in the leave-one-out residuals."""


def solve_ridge(among_landmarks: Doubles, to_landmarks: Doubles, codes: Integers) -> Ridge:
    """The fit at the best of `PENALTIES`.

    A case's target for a class is 1 if `codes` puts it there and otherwise 0, less that class's share of the cases.
    `to_landmarks` has a row for each case, and is overwritten. If every case is a landmark, pass one array for both.
    This is Nyström's method, which in that case is exact: the kernel's rows are turned into orthogonal features, on
    which ridge regression has a closed form for every penalty at once.
    """
    eigenvalues, vectors = np.linalg.eigh(among_landmarks)
    # A kernel of DTW distances is indefinite, and adding a penalty to a negative eigenvalue could give 0. Dividing by
    # the absolute values instead flips those directions, for training cases and new ones alike.
    roots = np.sqrt(np.maximum(np.abs(eigenvalues), _LEAST_EIGENVALUE))
    projection = vectors / roots
    if to_landmarks is among_landmarks:
        features, variances = vectors * (eigenvalues / roots), (eigenvalues / roots) ** 2
    else:
        features = _multiply_in_place(to_landmarks, projection)
        variances, rotation = np.linalg.eigh(features.T @ features)
        features, projection = _multiply_in_place(features, rotation), projection @ rotation
    shares = np.bincount(codes) / len(codes)
    members = csr_matrix((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    correlations = members @ features - shares[:, None] * features.sum(axis=0)  # Shape (classes, features).
    shrinkages = 1 / (np.maximum(variances, 0) + PENALTIES[:, None])
    errors = _leave_one_out_errors(features, codes, correlations, shrinkages)
    best = errors.argmin()
    return Ridge(projection @ (correlations * shrinkages[best]).T, float(PENALTIES[best]), float(errors[best]))


def _leave_one_out_errors(features: Doubles, codes: Integers, correlations: Doubles, shrinkages: Doubles) -> Doubles:
    """For each penalty, the squared residuals that the cases would have if each were left out, over their targets'.

    A case that is alone in its class does not count, as the best guess for it would always be to ignore the kernel.
    A left-out residual is the fitted one over 1 − the case's leverage. Its square is expanded as
    |target|² − 2 target·fit + |fit|², none of which needs a number for every case and class.
    """
    sizes = np.bincount(codes)
    shares, counted = sizes / len(codes), np.flatnonzero(sizes[codes] > 1)
    if len(sizes) == 1 or not len(counted):
        return np.ones(len(shrinkages))
    target_squares, towards_target = 1 - 2 * shares + shares @ shares, correlations - shares @ correlations
    if len(shares) > features.shape[1]:
        correlations = np.asarray(np.linalg.qr(correlations, mode="r"))  # Fewer rows, and fits of the same lengths.
    errors = np.zeros(len(shrinkages))
    for first in range(0, len(counted), _BLOCK):
        rows, classes = features[counted[first : first + _BLOCK]], codes[counted[first : first + _BLOCK]]
        leverages, products = shrinkages @ np.square(rows).T, shrinkages @ (rows * towards_target[classes]).T
        fit_squares = np.array([np.square(rows @ (correlations * each).T).sum(axis=1) for each in shrinkages])
        errors += ((target_squares[classes] - 2 * products + fit_squares) / (1 - leverages) ** 2).sum(axis=1)
    return errors / target_squares[codes[counted]].sum()


def _multiply_in_place(tall: Doubles, square: Doubles) -> Doubles:
    for first in range(0, len(tall), _BLOCK):
        tall[first : first + _BLOCK] = tall[first : first + _BLOCK] @ square
    return tall

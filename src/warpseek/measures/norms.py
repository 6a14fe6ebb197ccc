"""The lengths and directions of a series' samples, at any scale."""

import numpy as np

from ..inputs.arrays import Doubles
from ..kernels.exact.norms import fill_norms


def norms(samples: Doubles) -> Doubles:
    """The Euclidean length of each row."""
    if samples.shape[1] == 1:
        return np.abs(samples[:, 0])
    lengths = np.empty(len(samples))
    fill_norms(np.ascontiguousarray(samples), lengths, np.empty((0, 0)))
    return lengths


def unit_vectors(samples: Doubles) -> Doubles:
    """Each row at length 1, with one more column. A row of zeros points along that, at right angles to all others."""
    directions = np.empty((len(samples), samples.shape[1] + 1))
    fill_norms(np.ascontiguousarray(samples), np.empty(len(samples)), directions)
    return directions

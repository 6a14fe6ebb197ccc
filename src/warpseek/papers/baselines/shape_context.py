"""SC-DTW (Zhang et al., 2015), reconstructed."""

import numpy as np

from ...inputs.arrays import Doubles
from ...inputs.memory import require_memory
from ...measures import Described

ANGLES = 12
RINGS = np.geomspace(1 / 8, 2, 5)  # Outer radii, in mean distances between points.


def shape_context(series: Doubles) -> Doubles:
    """For each point of a (time, 1) series, where the others lie: a row of 5 rings × 12 angles.

    Time and values are scaled to [0, 1]. A row holds the square roots of its bins' shares of the other points, so
    that squared Euclidean cost stands in for the original's χ². Time and memory grow with the length squared.
    """
    if series.shape[1] != 1 or len(series) < 2:
        raise ValueError(f"SC-DTW needs one channel and 2 samples or more, but got a series of shape {series.shape}.")
    values, length, bins = series[:, 0], len(series), ANGLES * len(RINGS)
    require_memory(64 * length**2, f"SC-DTW on {length:,} samples", "Resample the series to fewer.")
    points = np.linspace(0, 1, length) + 1j * (values - values.min()) / (np.ptp(values) or 1)
    offsets = points - points[:, None]
    radii = np.abs(offsets)
    rings = np.searchsorted(RINGS * radii.sum() / (length * (length - 1)), radii)
    sectors = np.floor(np.angle(offsets) / (2 * np.pi) * ANGLES).astype(np.intp) % ANGLES
    places = np.arange(length)[:, None] * bins + rings * ANGLES + sectors
    counts = np.bincount(places[(radii > 0) & (rings < len(RINGS))], minlength=length * bins)
    return np.sqrt(counts.reshape(length, bins) / (length - 1))


SC_DTW = Described(shape_context, score="values")

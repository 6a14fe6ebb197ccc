"""A query's spectrum, laid out for `kernels.window_filter.correlation`."""

import functools

import numpy as np
from numpy.typing import NDArray

from ...inputs.arrays import Doubles
from ...kernels.structs import Allocation
from ...kernels.window_filter.correlation import MIXED_ROWS, ROW
from ...kernels.window_filter.state import GROUP, MOST_TILE_WINDOWS, Spectrum

_SHORTEST = 96  # For shorter queries, summing and abandoning is never much slower.


def transform_rows(length: int, radius: int) -> int:
    """The size of the query's FFT in rows of GROUP samples, or 0 if it has no use for one."""
    if radius or length < _SHORTEST:
        return 0
    samples = max(1024, min(4 * length, MOST_TILE_WINDOWS // 2 + length + GROUP))
    return (1 << (samples - 1).bit_length()) // GROUP


def transform_windows(length: int, rows: int) -> int:
    """How many windows the real part of a transform gives before it wraps around, and the imaginary part too."""
    return (rows - -(-length // GROUP)) * GROUP


@functools.lru_cache(maxsize=8)
def _tables(rows: int) -> tuple[NDArray[np.intp], NDArray[np.complex64]]:
    """The frequencies in bit-reversed order, and the roots of unity."""
    order = np.arange(rows).reshape((2,) * (rows.bit_length() - 1)).T.ravel()
    return order, np.exp(2j * np.pi / rows * np.arange(rows)).astype(np.complex64)


def prepare_spectrum(values: Doubles, rows: int) -> Allocation:
    """`values` is the query as the filter sees it, of shape (length, channels)."""
    length, channels = values.shape
    order, twiddles = _tables(rows)
    padded = np.zeros((channels, rows * GROUP))
    padded[:, :length] = values.T
    weights = np.fft.ifft(padded.reshape(channels, rows, GROUP), axis=1)[:, order]
    return Allocation(
        Spectrum,
        rows=rows,
        windows=transform_windows(length, rows),
        # Percival's bound for convolution by FFT, with room for mixing the columns and for rounding the inputs.
        error=(16 * rows.bit_length() + 64) * 2.0**-24,
        twiddles=twiddles[: rows // 2].view(np.float32),
        delays=twiddles[order].view(np.float32),
        weights=np.ascontiguousarray(weights, np.complex64).view(np.float32),
        sums=values.sum(axis=0),
        energies=(values * values).sum(axis=0),
        buffer=rows * ROW,
        scratch=2 * MIXED_ROWS * ROW,
    )

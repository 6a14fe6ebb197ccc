"""A query's spectrum, laid out for `kernels.window_filter.correlation`."""

import functools

import numpy as np
from numpy.typing import NDArray

from ...inputs.arrays import Doubles
from ...kernels.structs import Allocation, Layout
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


@functools.lru_cache(maxsize=64)
def _spectrum_layout(length: int, channels: int, rows: int) -> tuple[Layout, NDArray[np.intp]]:
    """What does not depend on the query's values: the struct's layout, and the frequencies in bit-reversed order."""
    order = np.arange(rows).reshape((2,) * (rows.bit_length() - 1)).T.ravel()
    roots = np.exp(2j * np.pi / rows * np.arange(rows)).astype(np.complex64)
    layout = Layout(
        Spectrum,
        rows=rows,
        windows=transform_windows(length, rows),
        # Percival's bound for convolution by FFT, with room for mixing the columns and for rounding the inputs.
        error=(16 * rows.bit_length() + 64) * 2.0**-24,
        twiddles=roots[: rows // 2].view(np.float32),
        delays=roots[order].view(np.float32),
        weights=channels * rows * ROW,
        sums=channels,
        energies=channels,
        buffer=rows * ROW,
        scratch=2 * MIXED_ROWS * ROW,
    )
    return layout, order


def prepare_spectrum(values: Doubles, rows: int) -> Allocation:
    """`values` is the query as the filter sees it, of shape (length, channels)."""
    length, channels = values.shape
    layout, order = _spectrum_layout(length, channels, rows)
    padded = np.zeros((channels, rows * GROUP), np.complex128)
    padded[:, :length] = values.T
    weights = np.fft.ifft(padded.reshape(channels, rows, GROUP), axis=1).take(order, axis=1)
    spectrum = Allocation.of(layout)
    spectrum.array("weights").view(np.complex64)[:] = weights.ravel()
    values.sum(axis=0, out=spectrum.array("sums"))
    (values * values).sum(axis=0, out=spectrum.array("energies"))
    return spectrum

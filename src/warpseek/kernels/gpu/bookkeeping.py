"""The search's kernels that do no arithmetic on samples."""

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from .jit import gpu_kernel
from .strips import Reals, Samples


@gpu_kernel()
def skip_spans(spans: NDArray[np.int64], bounds: Reals) -> None:
    """Each block of threads marks the windows of one (first, stop) span as skipped."""
    span = cuda.blockIdx.x
    for window in range(spans[span, 0] + cuda.threadIdx.x, spans[span, 1], cuda.blockDim.x):
        bounds[window] = np.inf


@gpu_kernel()
def count_discarded(bounds: Reals, count: int, threshold: float, totals: NDArray[np.int32]) -> None:
    """Add up the windows that are skipped, and the others that are past the threshold."""
    skipped = pruned = 0
    for window in range(cuda.grid(1), count, cuda.gridsize(1)):
        if bounds[window] == np.inf:
            skipped += 1
        elif bounds[window] > threshold:
            pruned += 1
    cuda.atomic.add(totals, 0, skipped)
    cuda.atomic.add(totals, 1, pruned)


@gpu_kernel()
def take(series: Samples, places: NDArray[np.int64], out: Samples) -> None:
    for item in range(cuda.grid(1), len(places), cuda.gridsize(1)):
        out[item] = series[places[item]]

"""A small search that the GPU must get right before its filter is trusted."""

import functools

import numpy as np

from ...inputs.options import STANDARDIZED
from ...kernels.gpu.jit import SIMULATED
from ...kernels.window_filter.state import STAGES
from ...measures import DTW
from ...runners.gpu import wrong_results
from ..filters import NO_SKIPS
from ..judge import Judge
from ..plan import Plan
from .filter import GpuFilter

_WINDOWS, _LENGTH, _RADIUS = (20, 16, 2) if SIMULATED else (6000, 128, 12)
_TOLERANCE = 0.01  # Many times the margin, and far less than a broken kernel would be off by.


@functools.cache
def try_filter(dtype: np.dtype[np.generic]) -> None:
    """Refuse a GPU or a compiler whose filter loses one of the nearer windows, or gives one a wrong bound."""
    walk = np.random.default_rng(0).normal(0, 20, (_WINDOWS + 2 * _LENGTH - 1, 1)).cumsum(axis=0)
    query, series = walk[:_LENGTH], walk[_LENGTH:].astype(dtype)
    exact = Judge(query, DTW(), _RADIUS, STANDARDIZED).distances(series, np.arange(_WINDOWS))
    threshold, bounds = np.median(exact), np.full(_WINDOWS, np.inf)
    plan = Plan((query,), (_RADIUS,), (1,), None, DTW(), STANDARDIZED)
    # With no memory to spare it has so few threads that even this search goes through every width of run.
    gpu_filter = GpuFilter(plan, np.zeros((1, len(STAGES)), np.int64), budget=0)
    for batch in gpu_filter.scan(series, 0, _WINDOWS, NO_SKIPS, np.array([threshold])):
        for survivors in batch:
            bounds[survivors.starts] = survivors.bounds
    gaps = (exact - bounds)[(exact <= threshold) | (bounds < np.inf)]
    if not ((gaps >= 0) & (gaps < _TOLERANCE)).all():
        raise wrong_results()

"""The filter for the Euclidean distance, which follows diagonals."""

from collections.abc import Iterator

import numpy as np

from ..inputs.options import STANDARDIZED
from ..kernels.jit import is_ready
from ..kernels.selfjoin.diagonals import join_diagonals
from ..kernels.selfjoin.moments import LANES
from ..kernels.selfjoin.screen import MOST_ROWS, PATCH, Screen, screen_diagonals
from ..kernels.structs import Allocation
from .join import Join
from .shortlist import Bounded, Outbox
from .windows import Windows

_STEPS_A_CALL = 1 << 25
_SAMPLED_DIAGONALS = 32 * PATCH
_SMALLEST_NORM, _LARGEST_NORM = 1e-12, 1e12  # Beside the typical one. Past these, float32 leaves it all to float64.


class EuclideanFilter:
    """Takes a band of rows across all its diagonals. Any number of threads may share one."""

    def __init__(self, windows: Windows) -> None:
        self._windows, join = windows, windows.join
        # A diagonal's first product takes as long as `length` steps, but rounding errors grow with the steps.
        self.band_size = min(MOST_ROWS, PATCH * max(16, join.length // 4))
        self.is_screened = _can_screen(join)
        self._screen = _prepare_screen(windows, self.band_size) if self.is_screened else None

    @staticmethod
    def is_compiled(join: Join) -> bool:
        call = 0, 0, 0, 0, 0, 0, np.empty(0)
        return is_ready(screen_diagonals, *call, 0) if _can_screen(join) else is_ready(join_diagonals, *call)

    def scan(self, top: int, bottom: int, sampling: int = 1) -> Iterator[tuple[float, Bounded]]:
        """Filter the pairs whose earlier window is in this band. Yields the share that is done, and candidates.

        With `sampling`, only one stretch of diagonals in so many is taken.
        """
        windows, join = self._windows, self._windows.join
        outbox, sums = Outbox(2 * PATCH * self.band_size), np.empty(2 * LANES * self.band_size)
        first = diagonal = max(join.exclusion, join.split - bottom + 1) // PATCH * PATCH
        step = PATCH * (1 + _STEPS_A_CALL // (PATCH * (self.band_size + join.length) * join.channels))
        step, end = step if sampling == 1 else min(step, _SAMPLED_DIAGONALS), join.count - top
        while diagonal < end:
            call = windows.struct.address, outbox.struct.address, top, bottom, diagonal, min(diagonal + step, end), sums
            diagonal = join_diagonals(*call) if self._screen is None else screen_diagonals(*call, self._screen.address)
            diagonal += (sampling - 1) * step
            yield min(1.0, (diagonal - first) / (end - first)), outbox.empty(windows.thresholds)


def _can_screen(join: Join) -> bool:
    return join.channels == 1 and join.normalization == STANDARDIZED


def _prepare_screen(windows: Windows, rows: int) -> Allocation:
    series = windows.struct
    size = series["stride"] // PATCH * PATCH
    active = series.array("barred")[:size] == 0
    norms = series.array("norms")[:size]
    ordinary = norms[active & (norms > 0) & (norms < np.inf)]
    gain = 1 / np.median(ordinary[:: 1 + len(ordinary) // 1024]) if len(ordinary) else 1.0
    with np.errstate(all="ignore"):
        norms, entering, leaving = (series.array(name)[:size] * gain for name in ("norms", "entering", "leaving"))
        growth = norms * norms + 5 * (entering * entering + leaving * leaving)
        growth[~(growth < _LARGEST_NORM**2)] = np.inf
        # A diagonal that reaches a patch began at most `rows` windows before it.
        sums = np.convolve(growth.reshape(-1, PATCH).sum(axis=1), np.ones(rows // PATCH + 1))[: size // PATCH]
        norms[~active] = np.inf
        least = norms.reshape(-1, PATCH).min(axis=1)
        drifts = np.where(least > _SMALLEST_NORM, np.sqrt(sums) / least, np.inf)
        drifts[np.isnan(drifts)] = np.inf
        drifts[~active.reshape(-1, PATCH).any(axis=1)] = 1.0
        thresholds = series.array("thresholds")[:size].reshape(-1, PATCH).max(axis=1)
        return Allocation(
            Screen, gain=gain, entering=entering, leaving=leaving, norms=norms, drifts=drifts, thresholds=thresholds
        )

"""Choosing a scanner's filter.

The CPU filter makes a search tens of times faster, but takes some seconds to compile, in which the judge alone can get
through millions of windows. So it is used whenever it is already compiled. It is compiled for a search that would
take longer without it, or once smaller searches, in this process or earlier ones, have together taken that long.
"""

from typing import ClassVar

import numpy as np

from ..inputs.arrays import Integers
from ..inputs.options import STANDARDIZED
from ..kernels.window_filter.state import STAGES
from ..measures import DTW
from .cpu_filter.filter import CpuFilter
from .filters import NO_SKIPS, Filter, NoFilter
from .plan import Plan

PREPARING_CELLS = 1 << 19
"""The judge fills about so many cells of DTW in the time that it takes to prepare the CPU filter for a search."""
COMPILING_CELLS = 6 * 10**10
"""And so many in the time that it takes to compile it."""
DEMAND_CELLS = 10**9
"""The unit in which processes tell later ones how much they judged for want of the filter."""


class FilterChoice:
    """Chooses for one scanner, which is expected to meet so many windows. It never goes back to `NoFilter`."""

    _unfiltered_cells: ClassVar[int] = 0  # Over this whole process, those that a filter could have saved.
    _compiled: ClassVar[set[bool]] = set()  # The filters known to be compiled: True for several channels.

    def __init__(self, plan: Plan, counts: Integers, cells_a_window: int, expected_windows: int) -> None:
        self._plan, self._counts, self._cells_a_window = plan, counts, cells_a_window
        self._expected_cells = expected_windows * self._cells_a_window
        self._filter: Filter = NoFilter(plan, counts)
        self._is_final = not all(plan.measure.dtw_factor(len(query)) for query in plan.queries)  # No bound holds.
        # Without a band, the judge is quicker than its cells suggest, and the filter may have an FFT to prepare.
        self._preparing_cells = PREPARING_CELLS * (1 if any(plan.radii) else 2)
        self._cells, self._next_look = 0, self._preparing_cells
        if plan.device == "cuda":
            from .gpu_filter.filter import GpuFilter

            self._filter, self._is_final = GpuFilter(plan, counts), True

    def for_block(self, windows: int, can_discard: bool) -> Filter:
        """`can_discard` is False where there is no threshold and none to come, as in a profile."""
        if self._is_final:
            return self._filter
        cells = windows * self._cells_a_window
        self._cells += cells
        if self._cells > self._preparing_cells and self._is_worth_having(cells, can_discard):
            self._filter, self._is_final = CpuFilter(self._plan, self._counts), True
        return self._filter

    def _is_worth_having(self, cells: int, can_discard: bool) -> bool:
        channels = self._plan.queries[0].shape[1]
        is_several = channels > 1
        if is_several not in self._compiled and self._cells >= self._next_look:
            self._next_look = 2 * self._cells  # Looking on disk is too slow to do for each of a monitor's chunks.
            if CpuFilter.is_compiled(channels):
                self._compiled.add(is_several)
        if is_several in self._compiled:
            return True
        if not can_discard:
            return False
        before = self._unfiltered_cells
        FilterChoice._unfiltered_cells = after = before + cells
        if max(after, self._expected_cells) >= COMPILING_CELLS:
            return True
        units = after // DEMAND_CELLS - before // DEMAND_CELLS
        return units > 0 and CpuFilter.add_demand(channels, units) * DEMAND_CELLS >= COMPILING_CELLS


def compile_filter(channels: int = 1) -> None:
    """Compile the CPU filter for one channel, or for several, so that every later search uses it."""
    series = np.sin(np.arange(200.0 * channels)).reshape(-1, channels)
    plan = Plan((series[:16],), (2,), (8,), 1, DTW(), STANDARDIZED)
    cpu_filter = CpuFilter(plan, np.zeros((1, len(STAGES)), np.int64))
    for _ in cpu_filter.scan(series, 0, len(series), NO_SKIPS, np.full(1, np.inf)):
        cpu_filter.add_distances(0, np.zeros(1, np.int64), np.zeros(1))

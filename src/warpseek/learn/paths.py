"""The warping paths of many pairs, in batches: the same paths as `align` gives one at a time."""

from collections.abc import Callable, Generator

import numpy as np

from ..compare.listed import PreparedCases, Result, case_of, widest_radius
from ..compare.pair_solver import NO_MOVES, Pair
from ..compare.paths import find_path
from ..compare.tables import CALL_EFFORT, LEAST_SHARED_EFFORT, effort, new_workspace
from ..inputs.arrays import Doubles, Integers
from ..inputs.options import Window
from ..kernels.exact.band import strip_span
from ..kernels.exact.matrices import Cases
from ..kernels.exact.primitives import PAIRS
from ..kernels.path_batches import HEIGHT, Paths, fill_paths
from ..runners.threads import map_in_order

_MOST_CELLS = 1 << 17  # Of a batch's paths, so that they are still in the cache when they are used.


class PathBatches:
    """Listed pairs, divided into batches once, however often their paths are then found.

    `pairs` has rows of (case of xs, case of ys). Those with the same first case should be together, and sorted by
    length. The measure must be DTW, on values whose squares do not overflow. `use_effort` is the caller's work on a
    pair's path.
    """

    def __init__(
        self, xs: PreparedCases, ys: PreparedCases, window: Window, pairs: Integers, threads: int, use_effort: int = 0
    ) -> None:
        (self.xs,), (self.ys,) = xs.with_radii(window), ys.with_radii(window)
        self._pairs, self._form, self._longest = pairs, xs.form, (xs.longest, ys.longest)
        reach = widest_radius(xs, ys, window) + abs(xs.longest - ys.longest)
        pair_effort = effort(xs.form, xs.longest, ys.longest, reach)
        self._in_lanes = PAIRS * pair_effort <= CALL_EFFORT
        registers = min(CALL_EFFORT // (pair_effort + use_effort), _MOST_CELLS // (xs.longest + ys.longest)) // PAIRS
        self._size = PAIRS * max(1, registers) if self._in_lanes else 1
        if len(pairs) * (pair_effort + use_effort) < LEAST_SHARED_EFFORT or pair_effort > 16 * CALL_EFFORT:
            threads = 1  # In the second case because Ctrl-C reaches only the main thread, and would wait for the pair.
        self._threads = threads
        self._most_cells = xs.lengths[pairs[:, 0]] + ys.lengths[pairs[:, 1]] - 1
        self._most_moves = (xs.longest // HEIGHT + 1) * 2 * strip_span(HEIGHT, -reach, reach, ys.longest)

    def move(self, values: Doubles) -> None:
        """Give the cases of xs other values, of the same shape."""
        self.xs = Cases(values, self.xs.offsets, self.xs.radii)

    def map(self, use: Callable[[int, Paths], Result]) -> Generator[Result, None, None]:
        """Call `use` on threads with each batch's first pair's number and its paths, and yield the results in order."""
        firsts = range(0, len(self._pairs), self._size)
        return map_in_order(lambda first: use(first, self._align(first)), firsts, threads=self._threads)

    def _align(self, first: int) -> Paths:
        xs, ys, form, batch = self.xs, self.ys, self._form, self._pairs[first : first + self._size]
        if not self._in_lanes:
            radius = int(min(xs.radii[batch[0, 0]], ys.radii[batch[0, 1]]))
            distance, cells = find_path(Pair(case_of(xs, batch[0, 0]), case_of(ys, batch[0, 1]), form, radius))
            return Paths(batch, np.array([distance]), cells, np.array([0]), np.array([len(cells)]))
        stops = np.add.accumulate(self._most_cells[first : first + self._size])
        paths = Paths(batch, np.empty(len(batch)), np.empty((stops[-1], 2), np.int64), np.empty_like(stops), stops)
        memory, moves = new_workspace(form, *self._longest, PAIRS), np.empty(self._most_moves, NO_MOVES.dtype)
        fill_paths(xs, ys, form, self._longest, memory, moves, paths)
        return paths

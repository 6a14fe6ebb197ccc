"""The warping paths of many pairs, in batches: the same paths as `align` gives one at a time."""

from collections.abc import Callable, Generator

import numpy as np

from ..compare.listed import PreparedCases, Result, case_of, widest_radius
from ..compare.pair_solver import Pair
from ..compare.paths import find_path
from ..compare.tables import CALL_EFFORT, LEAST_SHARED_EFFORT, effort, new_workspace
from ..inputs.arrays import Integers
from ..inputs.options import Window
from ..kernels.exact.primitives import PAIRS
from ..kernels.path_batches import Paths, fill_paths, matrix_room
from ..runners.threads import map_in_order

_MOST_CELLS = 1 << 17  # Of a batch's paths, so that they are still in the cache when they are used.
_MOST_ROOM = 1 << 21  # More costs would spill from the cache, and lone pairs, which keep two bits a cell, are quicker.


class PathBatches:
    """Aligns listed pairs of a case of xs and a case of ys.

    The measure must be DTW, on values whose squares do not overflow. `use_effort` is the work of using a path.
    """

    def __init__(self, xs: PreparedCases, ys: PreparedCases, window: Window, threads: int, use_effort: int = 0) -> None:
        (self.xs,), (self.ys,) = xs.with_radii(window), ys.with_radii(window)
        self._form, self._longest = xs.form, (xs.longest, ys.longest)
        reach = widest_radius(xs, ys, window) + abs(xs.longest - ys.longest)
        sweep_effort, most_cells = effort(xs.form, xs.longest, ys.longest, reach), xs.longest + ys.longest - 1
        self._pair_effort, self._room = sweep_effort + use_effort, matrix_room(xs.longest, ys.longest, reach)
        self._in_lanes = PAIRS * sweep_effort <= CALL_EFFORT and self._room <= _MOST_ROOM
        registers = min(CALL_EFFORT // self._pair_effort, _MOST_CELLS // most_cells) // PAIRS
        self._size = PAIRS * max(1, registers) if self._in_lanes else 1
        # Ctrl-C reaches only the main thread, which would have to wait for a very long pair on another.
        self._threads = threads if sweep_effort <= 16 * CALL_EFFORT else 1
        self._stops = np.arange(most_cells, most_cells * self._size + 1, most_cells, dtype=np.int64)

    def threads_for(self, pairs: Integers) -> int:
        return self._threads if len(pairs) * self._pair_effort >= LEAST_SHARED_EFFORT else 1

    def map(self, pairs: Integers, use: Callable[[int, Paths], Result]) -> Generator[Result, None, None]:
        """Call `use` on threads with each batch's first pair's number and its paths, and yield the results in order.

        `pairs` has rows of (case of xs, case of ys). Those with the same first case should be together, and sorted by
        length.
        """
        return map_in_order(
            lambda first: use(first, self._align(pairs[first : first + self._size])),
            range(0, len(pairs), self._size),
            threads=self.threads_for(pairs),
        )

    def _align(self, batch: Integers) -> Paths:
        xs, ys, form, count = self.xs, self.ys, self._form, len(batch)
        if not self._in_lanes:
            radius = int(min(xs.radii[batch[0, 0]], ys.radii[batch[0, 1]]))
            distance, cells = find_path(Pair(case_of(xs, batch[0, 0]), case_of(ys, batch[0, 1]), form, radius))
            return Paths(batch, np.array([distance]), cells, np.array([0]), np.array([len(cells)]))
        stops = self._stops[:count]
        paths = Paths(batch, np.empty(count), np.empty((stops[-1], 2), np.int64), np.empty_like(stops), stops)
        memory, room = new_workspace(form, *self._longest, PAIRS), np.empty(self._room)
        fill_paths(xs, ys, form, self._longest, memory, room, paths)
        return paths

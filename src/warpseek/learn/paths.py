"""The warping paths of many pairs, in batches: the same paths as `align` gives one at a time."""

from collections.abc import Callable, Generator

import numpy as np

from ..compare.listed import PreparedCases, Result, case_of, widest_radius
from ..compare.pair_solver import NO_MOVES, Pair
from ..compare.paths import find_path
from ..compare.tables import CALL_EFFORT, LEAST_SHARED_EFFORT, effort, new_workspace
from ..inputs.arrays import Integers
from ..inputs.options import Window
from ..kernels.exact.band import strip_span
from ..kernels.exact.primitives import PAIRS
from ..kernels.path_batches import HEIGHT, Paths, fill_paths
from ..runners.threads import map_in_order

_MOST_CELLS = 1 << 17  # Of a batch's paths, so that they are still in the cache when they are used.


def map_paths(
    use: Callable[[int, Paths], Result],
    xs: PreparedCases,
    ys: PreparedCases,
    window: Window,
    pairs: Integers,
    threads: int,
    *,
    use_effort: int = 0,
) -> Generator[Result, None, None]:
    """Call `use` on threads with each batch's first pair's number and its paths, and yield the results in order.

    `pairs` has rows of (case of xs, case of ys). Those with the same first case should be together, and sorted by
    length. The measure must be DTW, on values whose squares do not overflow. `use_effort` is `use`'s work on a pair.
    """
    (x,), (y,) = xs.with_radii(window), ys.with_radii(window)
    reach = widest_radius(xs, ys, window) + abs(xs.longest - ys.longest)
    pair_effort = effort(xs.form, xs.longest, ys.longest, reach)
    in_lanes = PAIRS * pair_effort <= CALL_EFFORT
    registers = min(CALL_EFFORT // (pair_effort + use_effort), _MOST_CELLS // (xs.longest + ys.longest)) // PAIRS
    size = PAIRS * max(1, registers) if in_lanes else 1
    if len(pairs) * (pair_effort + use_effort) < LEAST_SHARED_EFFORT or pair_effort > 16 * CALL_EFFORT:
        threads = 1  # In the second case because Ctrl-C reaches only the main thread, and would wait for the pair.

    def align(first: int) -> Result:
        batch = pairs[first : first + size]
        if not in_lanes:
            radius = int(min(x.radii[batch[0, 0]], y.radii[batch[0, 1]]))
            distance, cells = find_path(Pair(case_of(x, batch[0, 0]), case_of(y, batch[0, 1]), xs.form, radius))
            return use(first, Paths(batch, np.array([distance]), cells, np.array([0]), np.array([len(cells)])))
        stops = np.cumsum(xs.lengths[batch[:, 0]] + ys.lengths[batch[:, 1]] - 1)
        paths = Paths(batch, np.empty(len(batch)), np.empty((stops[-1], 2), np.int64), np.empty_like(stops), stops)
        moves = np.empty((xs.longest // HEIGHT + 1) * 2 * strip_span(HEIGHT, -reach, reach, ys.longest), NO_MOVES.dtype)
        memory = new_workspace(xs.form, xs.longest, ys.longest, PAIRS)
        fill_paths(x, y, xs.form, (xs.longest, ys.longest), memory, moves, paths)
        return use(first, paths)

    return map_in_order(align, range(0, len(pairs), size), threads=threads)

"""The exact distances of listed pairs of windows, to the bit as `distance` gives them."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..compare.listed import PreparedCases, listed_distances
from ..compare.pair_solver import doubtful
from ..inputs.arrays import Doubles, Integers
from ..inputs.collections import Collection
from ..inputs.options import STANDARDIZED
from ..kernels.selfjoin.judge import judge_straight_pairs, scratch_size
from ..kernels.selfjoin.moments import LANES
from ..kernels.structs import Allocation
from ..measures import Euclidean, Measure
from ..runners.threads import chain_in_order
from .join import Join

_STRAIGHT_VALUES, _GATHERED_VALUES = 1 << 21, 1 << 17  # In one side of a batch of pairs.


def judge_pairs(
    join: Join, series: Allocation, windows: Integers, neighbors: Integers, threads: int, *, straight: bool = False
) -> Doubles:
    """Each window's distance to its neighbour: by the join's measure or, if `straight`, the Euclidean."""
    distances = np.empty(len(windows))
    size = max(LANES, len(windows) // (4 * threads) + 1, _GATHERED_VALUES // (join.length * join.channels))

    def judge(part: slice) -> Iterator[None]:
        return fill_distances(join, series, windows[part], neighbors[part], distances[part], straight=straight)

    parts = (slice(first, first + size) for first in range(0, len(windows), size))
    for _ in chain_in_order(judge, parts, threads=threads):
        pass
    return distances


def fill_distances(
    join: Join, series: Allocation, windows: Integers, neighbors: Integers, out: Doubles, *, straight: bool = False
) -> Iterator[None]:
    """`judge_pairs` on one thread, with a pause between kernel calls. Pairs that share a window go best together."""
    if not (straight or join.is_euclidean):
        yield from _fill_listed(join, join.measure, windows, neighbors, out)
        return
    scratch = np.zeros(scratch_size(join.length, join.channels))
    size = LANES * (1 + _STRAIGHT_VALUES // (LANES * join.length * join.channels))
    for first in range(0, len(out), size):
        count = min(size, len(out) - first)
        padded = np.minimum(np.arange(count + -count % LANES), count - 1) + first
        distances = np.empty(len(padded))
        judge_straight_pairs(series.address, windows[padded], neighbors[padded], scratch, distances)
        out[first : first + count] = distances[:count]
        yield
    if join.normalization != STANDARDIZED and len(doubts := np.flatnonzero(doubtful(out, join.values))):
        settled = np.empty(len(doubts))
        yield from _fill_listed(join, Euclidean(), windows[doubts], neighbors[doubts], settled)
        out[doubts] = settled


def _fill_listed(join: Join, measure: Measure, windows: Integers, neighbors: Integers, out: Doubles) -> Iterator[None]:
    size = 1 + _GATHERED_VALUES // (join.length * join.channels)
    for first in range(0, len(out), size):
        part = slice(first, first + size)
        is_new = np.diff(windows[part], prepend=-1) != 0
        xs, ys = (_tabulate(join, measure, starts) for starts in (windows[part][is_new], neighbors[part]))
        pairs = np.column_stack([is_new.cumsum() - 1, np.arange(len(ys))])
        out[part] = yield from listed_distances(xs, ys, join.radius, pairs, np.full(len(ys), np.inf))


def _tabulate(join: Join, measure: Measure, starts: Integers) -> PreparedCases:
    rows = sliding_window_view(join.values.reshape(-1), join.length * join.channels)[starts * join.channels]
    offsets = np.arange(len(starts) + 1) * join.length
    return PreparedCases(Collection(rows.reshape(-1, join.channels), offsets, "series"), measure, join.normalization)

"""A join's windows, measured once for all threads: their moments, their twins and their thresholds."""

import sys

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..kernels.selfjoin.moments import LANES, measure_windows
from ..kernels.selfjoin.state import MARGIN, UNWANTED, Series
from ..kernels.structs import Allocation
from ..runners.threads import map_in_order
from .join import Join, Mask
from .judge import judge_pairs

NO_THRESHOLD = sys.float_info.max
"""Finite, so that the infinite cost of a barred window is past it."""
_VALUES_A_CALL = 1 << 22


def as_thresholds(distances: Doubles) -> Doubles:
    """Costs that are at least those of all pairs whose distances round to these."""
    with np.errstate(over="ignore"):
        return np.minimum(distances * distances * (1 + 2.0**-48) + 1e-290, NO_THRESHOLD)


class Windows:
    """The `Series` that the kernels share.

    Twins are windows that are the same once normalised, as in a flat or an exactly repeating stretch. Every pair of
    them ties, and no bound can discard a tie. So all but the first few twins are *copies*, which are barred from the
    join: no window prefers one to an earlier twin, and each has the neighbour of the last twin that was kept.
    """

    def __init__(self, join: Join, threads: int, *, bars_copies: bool = True) -> None:
        self.join, count, stride = join, join.count, len(join.values) + MARGIN
        planes = dict.fromkeys(("samples", "means", "factors", "norms", "entering", "leaving"), join.channels * stride)
        self.struct = Allocation(
            Series,
            length=join.length,
            channels=join.channels,
            normalization=join.normalization,
            exclusion=join.exclusion,
            count=count,
            first_neighbor=join.split,
            stride=stride,
            **planes,
            barred=stride,
            twins=stride,
            thresholds=stride,
        )
        for name in planes:
            self.struct.array(name).fill(0)
        for plane, channel in zip(self.plane("samples"), join.values.T, strict=True):
            plane[: len(channel)] = _without_gaps(channel)
        self.struct.array("twins").fill(-1)
        keys, none = self._measure(threads), np.empty(0, np.int64)
        self.copies, self.originals = self._find_copies(keys, threads) if bars_copies else (none, none)
        self.active: Mask = join.eligible.copy()
        self.active[self.copies] = False
        self.struct.array("barred").fill(np.inf)
        self.struct.array("barred")[:count][self.active] = 0
        self.struct.array("thresholds").fill(UNWANTED)
        self.thresholds: Doubles = self.struct.array("thresholds")[:count]
        """For each window, a cost that its neighbour's does not exceed, or past which that is of no interest."""
        self.thresholds[: join.seekers][self.active[: join.seekers]] = NO_THRESHOLD

    def plane(self, name: str) -> Doubles:
        """One of the arrays that have a row for each channel."""
        return self.struct.array(name).reshape(self.join.channels, -1)

    @property
    def flat(self) -> Mask:
        """Which windows are constant in every channel."""
        flat: Mask = np.all(self.plane("norms")[:, : self.join.count] == 0, axis=0)
        return flat

    def _measure(self, threads: int) -> Doubles:
        """Fill in the moments, and return a key for each window that its twins share."""
        join = self.join
        weights, keys = np.random.default_rng(0).random((join.channels, join.length)), np.zeros(join.count + LANES)
        step = LANES * (1 + _VALUES_A_CALL // (LANES * weights.size))

        def measure(first: int) -> None:
            stop, scratch = min(first + step, join.count), np.empty(join.length * LANES)
            measure_windows(self.struct.address, first, stop, weights, keys, scratch)

        for _ in map_in_order(measure, range(0, join.count, step), threads=threads):
            pass
        return keys[: join.count]

    def _find_copies(self, keys: Doubles, threads: int) -> tuple[Integers, Integers]:
        """Link the twins that are kept, and return the copies with the twin whose neighbour each one has."""
        join, none = self.join, np.empty(0, np.int64)
        starts = np.flatnonzero(join.eligible)
        if not join.dtw_factor or not np.any((ordered := np.sort(keys[starts]))[1:] == ordered[:-1]):
            return none, none
        starts = starts[keys[starts].argsort(kind="stable")]
        is_second = starts >= join.split
        leads = np.r_[True, (keys[starts[1:]] != keys[starts[:-1]]) | (is_second[1:] != is_second[:-1])]
        firsts = _latest(starts, leads)
        is_twin = leads.copy()  # Windows that differ may share a key, if rarely.
        is_twin[~leads] = judge_pairs(join, self.struct, starts[~leads], firsts[~leads], threads, straight=True) == 0
        starts, firsts, leads = starts[is_twin], firsts[is_twin], leads[is_twin]
        # A window that is too near the first twin needs a later one, which is less than twice the exclusion on.
        previous, reach = np.roll(starts, 1), 0 if join.split else 2 * join.exclusion - 1
        kept = leads | (previous < firsts + reach)
        self.struct.array("twins")[starts[kept & ~leads]] = previous[kept & ~leads]
        return starts[~kept], _latest(starts, kept)[~kept]


def _latest(values: Integers, chosen: Mask) -> Integers:
    """At each place, the last chosen value so far. The first must be chosen."""
    return values[chosen][chosen.cumsum() - 1]


def _without_gaps(samples: Doubles) -> Doubles:
    """A gap takes the value before it, so that sums along a diagonal stay finite and of the same size."""
    present = np.isfinite(samples)
    if present.all():
        return samples
    return samples[present][np.maximum(present.cumsum() - 1, 0)] if present.any() else np.zeros(len(samples))

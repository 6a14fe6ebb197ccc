"""The window with the best leave-one-out accuracy."""

import numpy as np

from ..compare.listed import Steps
from ..inputs.arrays import Integers
from ..kernels.structs import Singles
from .labels import Labels
from .neighbors.filter import NO_THRESHOLD, KnownBounds
from .neighbors.finder import Finder, Mask, map_query_blocks
from .neighbors.index import NeighborIndex
from .voting import Weights, needs_distances, winning_codes

_GROWTH = 4  # Bisection starts afresh at radii that grow by this factor.


def candidate_radii(length: int) -> Integers:
    """⌈p·length/100⌉ for p = 0 … 100, as the UCR archive tries."""
    return np.unique(-(-np.arange(101) * length // 100))


class LeaveOneOut:
    """Classifies training cases by their `count` nearest others."""

    def __init__(self, index: NeighborIndex, labels: Labels, count: int, weights: Weights, threads: int) -> None:
        self._index, self._labels, self._count, self._weights, self._threads = index, labels, count, weights, threads
        self._bisects = index.can_prune and index.measure.falls_with_radius and not callable(weights)

    def best_radius(self, radii: Integers) -> int:
        """The least of these ascending radii with the fewest errors."""
        everyone = np.arange(len(self._labels.codes))
        place = self.errors(radii, everyone).sum(axis=1).argmin() if self._bisects else self._race(radii, everyone)
        return int(radii[place])

    def errors(self, radii: Integers, cases: Integers) -> Mask:
        """Shape (radii, cases): which are classified wrongly. Both arguments ascend."""
        if not self._index.can_prune:
            return np.array([self._errors_by_brute_force(radius, cases) for radius in radii.tolist()])

        def classify(finder: Finder, chosen: Integers) -> Steps[Mask]:
            block = _HeldOutBlock(finder, chosen, self._labels, radii.tolist(), self._weights)
            yield from block.by_bisection() if self._bisects else block.from_the_widest()
            return ~block.right

        request = self._index.request(None, self._count, needs_distances(self._weights, self._count))
        return np.hstack(map_query_blocks(classify, request, cases, None, self._threads))

    def _errors_by_brute_force(self, radius: int, cases: Integers) -> Mask:
        neighbors = self._index.nearest(None, self._count, radius, self._threads, chosen=cases)
        return winning_codes(neighbors, self._labels, self._weights) != self._labels.codes[cases]

    def _race(self, radii: Integers, everyone: Integers) -> np.intp:
        """The best radius's place, where each costs a search of its own. One with too many errors to win is dropped.

        A few pilot radii classify every case, and set the count to beat. The other radii start with the cases that
        the pilots got wrong, where they are likeliest to fail too.
        """
        places, totals = np.arange(len(radii)), np.zeros(len(radii), dtype=np.int64)
        is_pilot = (places & (places - 1) == 0) | (places == places[-1])  # 0, the powers of two, and the widest.
        wrong = self.errors(radii[is_pilot], everyone)
        totals[is_pilot] = wrong.sum(axis=1)
        leader = places[is_pilot][totals[is_pilot].argmin()]
        running, ever_wrong = ~is_pilot, wrong.any(axis=0)
        for group in wrong[-1], ever_wrong & ~wrong[-1], ~ever_wrong:
            running &= totals < totals[leader] + (places < leader)  # A narrower radius wins a tie.
            if running.any() and group.any():
                totals[running] += self.errors(radii[running], everyone[group]).sum(axis=1)
        finishers = places[running | is_pilot]
        return finishers[totals[finishers].argmin()]


class _HeldOutBlock:
    """A block of training cases, each classified by the others at every radius. Radii are named by their places."""

    def __init__(self, finder: Finder, chosen: Integers, labels: Labels, radii: list[int], weights: Weights) -> None:
        self._finder, self._chosen, self._labels, self._radii, self._weights = finder, chosen, labels, radii, weights
        self._slot_codes = labels.codes[finder.request.filter.cases]
        self.right = np.zeros((len(radii), len(chosen)), dtype=bool)

    def from_the_widest(self) -> Steps[None]:
        """Try each radius in turn. The lower bounds are DTW's, so those of a wider band hold for a narrower one."""
        bounds = self._finder.unknown(self._chosen)
        for place in reversed(range(len(self._radii))):
            yield from self._classify(place, bounds, lowers_threshold=True)

    def by_bisection(self) -> Steps[None]:
        """For a measure that a wider band never raises, so that a narrower band's thresholds hold for a wider one.

        Between two radii, a case can be a neighbour only if its lower bound at the wider is within the threshold at
        the narrower. For most queries all such cases are of one class, which settles every radius between at once.
        """
        low, thresholds = -1, np.full(len(self._chosen), NO_THRESHOLD)
        while low < len(self._radii) - 1:
            high = min(max(low * _GROWTH, 3 * (low + 1)), len(self._radii) - 1)
            bounds = self._finder.unknown(self._chosen)._replace(thresholds=thresholds)
            thresholds = yield from self._classify(high, bounds, lowers_threshold=low < 0)
            yield from self._fill_between(low, high, bounds)
            low = high

    def _fill_between(self, low: int, high: int, bounds: KnownBounds) -> Steps[None]:
        """`bounds` has the lower bounds of the high radius and the thresholds of the low one."""
        if high - low < 2:
            return
        settled = self._is_settled(bounds)
        columns = self._chosen.searchsorted(bounds.chosen[settled])
        self.right[low + 1 : high, columns] = self.right[high, columns]
        if settled.all():
            return
        wide = KnownBounds._make(field[~settled] for field in bounds)
        middle, narrow = (low + high) // 2, wide._replace(lower_bounds=wide.lower_bounds.copy())
        thresholds = yield from self._classify(middle, narrow, lowers_threshold=middle - low < 2)
        yield from self._fill_between(low, middle, narrow)
        yield from self._fill_between(middle, high, wide._replace(thresholds=thresholds))

    def _is_settled(self, bounds: KnownBounds) -> Mask:
        """For each query, whether it is as right or as wrong whichever of its candidates are its neighbours."""
        count, ranked = self._finder.request.wanted, self._finder.request.ranked
        candidates = bounds.lower_bounds <= bounds.thresholds[:, None]
        own = np.count_nonzero(candidates & (self._slot_codes == self._labels.codes[bounds.chosen, None]), axis=1)
        others = np.count_nonzero(candidates, axis=1) - own
        return (own == 0) | ((others == 0) if ranked else (2 * others < count) | (own + others == count))

    def _classify(self, place: int, bounds: KnownBounds, *, lowers_threshold: bool) -> Steps[Singles]:
        """Classify at one radius. Raises the lower bounds to that radius's, and returns its thresholds."""
        radius = self._radii[place]
        neighbors, thresholds = yield from self._finder.nearest(radius, bounds, lowers_threshold=lowers_threshold)
        predicted = winning_codes(neighbors, self._labels, self._weights)
        self.right[place, self._chosen.searchsorted(bounds.chosen)] = predicted == self._labels.codes[bounds.chosen]
        return thresholds

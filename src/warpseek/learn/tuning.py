"""The window with the best leave-one-out accuracy."""

import numpy as np

from ..inputs.arrays import Integers
from ..kernels.structs import Singles
from .labels import Labels
from .neighbors.exact import Steps
from .neighbors.filter import NO_LIMIT, Bounds, Sieve
from .neighbors.finder import Finder, Job, Mask, map_blocks
from .voting import Weights, class_shares, needs_distances

_STRIDE = 4  # The ratio between the radii that are searched afresh.


def candidate_radii(length: int) -> Integers:
    """⌈p·length/100⌉ for p = 0 … 100, as the UCR archive tries."""
    return np.unique(-(-np.arange(101) * length // 100))


class LeaveOneOut:
    """Classifies training cases by their `count` nearest others."""

    def __init__(self, sieve: Sieve, labels: Labels, count: int, weights: Weights, threads: int) -> None:
        self._job = Job(sieve, sieve.training, count, needs_distances(weights, count), leave_out=True)
        self._labels, self._weights, self._threads = labels, weights, threads
        self._halves = sieve.training.measure.minimizes and not callable(weights)

    def best_radius(self, radii: Integers) -> int:
        """The least of these ascending radii with the fewest errors."""
        everyone = np.arange(len(self._labels.codes))
        place = self.errors(radii, everyone).sum(axis=1).argmin() if self._halves else self._race(radii, everyone)
        return int(radii[place])

    def errors(self, radii: Integers, cases: Integers) -> Mask:
        """Shape (radii, cases): which are classified wrongly. Both arguments ascend."""

        def classify(finder: Finder, chosen: Integers) -> Steps[Mask]:
            trial = _Trial(finder, chosen, self._labels, radii.tolist(), self._weights)
            yield from trial.by_halving() if self._halves else trial.by_narrowing()
            return ~trial.right

        return np.hstack(map_blocks(classify, self._job, cases, None, self._threads))

    def _race(self, radii: Integers, everyone: Integers) -> np.intp:
        """Where each radius costs a search of its own, drop those that have too many errors to win.

        A few pilot radii set the count to beat. The others meet first the cases that the pilots got wrong.
        """
        places, totals = np.arange(len(radii)), np.zeros(len(radii), dtype=np.int64)
        is_pilot = (places & (places - 1) == 0) | (places == places[-1])  # 0, the powers of two, and the widest.
        wrong = self.errors(radii[is_pilot], everyone)
        totals[is_pilot] = wrong.sum(axis=1)
        leader = places[is_pilot][totals[is_pilot].argmin()]
        running, ever = ~is_pilot, wrong.any(axis=0)
        for heat in wrong[-1], ever & ~wrong[-1], ~ever:
            running &= totals < totals[leader] + (places < leader)  # A narrower radius wins a tie.
            if running.any() and heat.any():
                totals[running] += self.errors(radii[running], everyone[heat]).sum(axis=1)
        finishers = places[running | is_pilot]
        return finishers[totals[finishers].argmin()]


class _Trial:
    """A block of training cases, each classified by the others at every radius. Radii are named by their places."""

    def __init__(self, finder: Finder, chosen: Integers, labels: Labels, radii: list[int], weights: Weights) -> None:
        self._finder, self._chosen, self._labels, self._radii, self._weights = finder, chosen, labels, radii, weights
        self._slot_codes = labels.codes[finder.job.sieve.cases]
        self.right = np.zeros((len(radii), len(chosen)), dtype=bool)

    def by_narrowing(self) -> Steps[None]:
        """For any measure: its floors come from DTW, so those of a wider band hold for a narrower one."""
        bounds = self._finder.unknown(self._chosen)
        for place in reversed(range(len(self._radii))):
            yield from self._evaluate(place, bounds, tightens=True)

    def by_halving(self) -> Steps[None]:
        """For a minimised cost, where a narrower band's limits hold for a wider one too.

        Only cases whose floor at one radius is within the limit at a narrower one can be neighbours between the two.
        For most queries those are all of one class, which settles every radius between at once.
        """
        low, limits = -1, np.full(len(self._chosen), NO_LIMIT)
        while low < len(self._radii) - 1:
            high = min(max(low * _STRIDE, 3 * (low + 1)), len(self._radii) - 1)
            bounds = self._finder.unknown(self._chosen)._replace(limits=limits)
            limits = yield from self._evaluate(high, bounds, tightens=low < 0)
            yield from self._fill_between(low, high, bounds)
            low = high

    def _fill_between(self, low: int, high: int, bounds: Bounds) -> Steps[None]:
        """`bounds` has the floors of the high radius and the limits of the low one."""
        if high - low < 2:
            return
        settled = self._is_settled(bounds)
        columns = self._chosen.searchsorted(bounds.chosen[settled])
        self.right[low + 1 : high, columns] = self.right[high, columns]
        if settled.all():
            return
        wide = Bounds._make(field[~settled] for field in bounds)
        middle, narrow = (low + high) // 2, wide._replace(floors=wide.floors.copy())
        limits = yield from self._evaluate(middle, narrow, tightens=middle - low < 2)
        yield from self._fill_between(low, middle, narrow)
        yield from self._fill_between(middle, high, wide._replace(limits=limits))

    def _is_settled(self, bounds: Bounds) -> Mask:
        """For each query, whether it is as right or as wrong whichever of the open cases are its neighbours."""
        count, ranked = self._finder.job.wanted, self._finder.job.ranked
        is_open = bounds.floors <= bounds.limits[:, None]
        own = np.count_nonzero(is_open & (self._slot_codes == self._labels.codes[bounds.chosen, None]), axis=1)
        others = np.count_nonzero(is_open, axis=1) - own
        return (own == 0) | ((others == 0) if ranked else (2 * others < count) | (own + others == count))

    def _evaluate(self, place: int, bounds: Bounds, *, tightens: bool) -> Steps[Singles]:
        """Classify at one radius. Raises the floors to that radius's, and returns its limits."""
        neighbors, limits = yield from self._finder.find(self._radii[place], bounds, tightens=tightens)
        predicted = class_shares(neighbors, self._labels, self._weights).argmax(axis=1)
        self.right[place, self._chosen.searchsorted(bounds.chosen)] = predicted == self._labels.codes[bounds.chosen]
        return limits

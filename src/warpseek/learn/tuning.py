"""The window with the best leave-one-out accuracy."""

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Integers
from .labels import Labels
from .neighbors.exact import Steps
from .neighbors.finder import Finder, Job, map_blocks
from .neighbors.sieve import NO_LIMIT, Bounds, Sieve
from .voting import Weights, class_shares, needs_distances

_STRIDE = 4  # The ratio between the radii that are searched afresh.


def candidate_radii(length: int) -> list[int]:
    """⌈p·length/100⌉ for p = 0 … 100, as the UCR archive tries."""
    return sorted({-(-percent * length // 100) for percent in range(101)})


def count_right(sieve: Sieve, labels: Labels, radii: list[int], count: int, weights: Weights, threads: int) -> Integers:
    """For each of these ascending radii, how many training cases the others classify rightly."""
    job = Job(sieve, sieve.training, count, needs_distances(weights, count), leave_out=True)
    halves = sieve.training.measure.minimizes and not callable(weights)

    def score(finder: Finder, chosen: Integers) -> Steps[Integers]:
        trial = _Trial(finder, chosen, labels, radii, weights)
        yield from trial.by_halving() if halves else trial.by_narrowing()
        return trial.right.sum(axis=1)

    return np.sum(map_blocks(score, job, None, threads), axis=0)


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
        columns = bounds.chosen[settled] - self._chosen[0]
        self.right[low + 1 : high, columns] = self.right[high, columns]
        if settled.all():
            return
        wide = Bounds._make(field[~settled] for field in bounds)
        middle, narrow = (low + high) // 2, wide._replace(floors=wide.floors.copy())
        limits = yield from self._evaluate(middle, narrow, tightens=middle - low < 2)
        yield from self._fill_between(low, middle, narrow)
        yield from self._fill_between(middle, high, wide._replace(limits=limits))

    def _is_settled(self, bounds: Bounds) -> NDArray[np.bool_]:
        """For each query, whether it is as right or as wrong whichever of the open cases are its neighbours."""
        count, ranked = self._finder.job.wanted, self._finder.job.ranked
        is_open = bounds.floors <= bounds.limits[:, None]
        own = np.count_nonzero(is_open & (self._slot_codes == self._labels.codes[bounds.chosen, None]), axis=1)
        others = np.count_nonzero(is_open, axis=1) - own
        return (own == 0) | ((others == 0) if ranked else (2 * others < count) | (own + others == count))

    def _evaluate(self, place: int, bounds: Bounds, *, tightens: bool) -> Steps[NDArray[np.float32]]:
        """Classify at one radius. Raises the floors to that radius's, and returns its limits."""
        neighbors, limits = yield from self._finder.find(self._radii[place], bounds, tightens=tightens)
        predicted = class_shares(neighbors, self._labels, self._weights).argmax(axis=1)
        self.right[place, bounds.chosen - self._chosen[0]] = predicted == self._labels.codes[bounds.chosen]
        return limits

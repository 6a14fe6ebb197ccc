"""Górecki and Łuczak's DD_DTW."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from ...compare.pairwise import pairwise
from ...inputs.arrays import Doubles
from ...inputs.collections import Collection
from ...inputs.memory import require_memory
from ...inputs.options import Window, as_count
from ...learn.base import SeriesEstimator, as_jobs

ORDERS = 3


class DDDTWClassifier(ClassifierMixin, SeriesEstimator):
    """1-NN on a·DTW(x) + b·DTW(Δx) + c·DTW(Δ²x), where Δ takes plain differences.

    `weights_` are the (a, b, c) with the fewest leave-one-out errors on the training set, among those that sum to 1
    in steps of 1 / `n_steps`. A tie goes to the larger a, and then to the larger b.

    >>> DDDTWClassifier().fit([[0, 1, 2], [7, 8, 9], [0, 1, 0], [7, 8, 7]], list("aabb")).predict([[4, 5, 6]])
    array(['a'], dtype='<U1')
    """

    def __init__(
        self, *, n_steps: int = 10, window: Window = None, channels_first: bool | None = None, n_jobs: int | None = -1
    ) -> None:
        self.n_steps = n_steps
        self.window = window
        self.channels_first = channels_first
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Choose the weights for a collection of series, of 3 samples or more, and their labels."""
        steps = as_count(self.n_steps, "n_steps")
        self.cases_, (classes, self.codes_) = self._read_training(X, y)
        distances = self._distances(self.cases_, None)

        def errors(weights: Doubles) -> int:
            mixed = np.tensordot(weights, distances, 1)
            np.fill_diagonal(mixed, np.inf)
            return int(np.count_nonzero(self.codes_[mixed.argmin(axis=1)] != self.codes_))

        grid = [(a, b, steps - a - b) for a in range(steps, -1, -1) for b in range(steps - a, -1, -1)]
        self.weights_ = min(np.divide(grid, steps), key=errors)
        self.classes_: NDArray[Any] = classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each case's nearest training case, which is the earliest on a tie."""
        distances = self._distances(self._read_new(X), self.cases_)
        return self.classes_[self.codes_[np.tensordot(self.weights_, distances, 1).argmin(axis=1)]]

    def _distances(self, cases: Collection, others: Collection | None) -> Doubles:
        """One DTW matrix for each order of difference."""
        if cases.lengths.min() < ORDERS:
            raise ValueError(
                f"X[{cases.lengths.argmin()}] is too short for DD_DTW, whose second differences need at least "
                f"{ORDERS} samples: it has {cases.lengths.min()}."
            )
        shape = (ORDERS, len(cases), len(others or cases))
        require_memory(8 * (ORDERS + 1) * shape[1] * shape[2], "DD_DTW's distance matrices", "Use fewer cases.")
        distances, threads = np.empty(shape), as_jobs(self.n_jobs)
        for order in range(ORDERS):
            sides = [Collection.join(np.diff(x, order, axis=0) for x in side) for side in (cases, others) if side]
            distances[order] = pairwise(*sides, window=self.window, threads=threads)
        return distances

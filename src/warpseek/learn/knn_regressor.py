"""The nearest-neighbour regressor."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import Tags

from ..inputs.arrays import Doubles, as_numbers
from ..inputs.durations import Duration
from ..inputs.options import Normalize, Window
from ..measures import Measure, Relax
from .cases import Series, reusable
from .knn_base import NeighborsEstimator, require_enough_cases
from .voting import Weights, check_weights, weigh


class KNeighborsRegressor(MultiOutputMixin, RegressorMixin, NeighborsEstimator):
    """Predicts numbers for a series as the mean of those of the nearest training series, found exactly.

    X is an array of shape (cases, time) or (cases, time, channels), or a list of series of any lengths. Equal
    distances go to the earlier training case. `score` is the coefficient of determination, R².

    Args:
        n_neighbors: How many neighbours are averaged.
        measure, window, relax, normalize, channels_first: As for `distance`, whose x is the query.
        weights: As for `KNeighborsClassifier`.
        n_jobs: Threads; -1 is every core.

    >>> model = ws.KNeighborsRegressor(2).fit([[0, 1, 0], [0, 2, 0], [0, 9, 0]], [10, 20, 90])
    >>> model.predict([[0, 0, 1, 0]])
    array([15.])
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        measure: str | Measure = "dtw",
        window: Window | Duration = None,
        weights: Weights = "uniform",
        relax: Relax = None,
        normalize: Normalize = False,
        channels_first: bool | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.measure = measure
        self.window = window
        self.weights = weights
        self.relax = relax
        self.normalize = normalize
        self.channels_first = channels_first
        self.n_jobs = n_jobs

    def fit(self, X: Series, y: ArrayLike) -> Self:
        """Keep the series X and their targets y, of shape (cases,) or (cases, targets)."""
        self._check_options()
        check_weights(self.weights)
        X = reusable(X)
        cases = self._read(X, self.channels_first)
        targets = _as_targets(y, len(cases))
        self._begin_fit(cases)
        require_enough_cases(self.n_neighbors, len(cases))
        self._fit_window(X)
        self._keep(cases)
        self._targets = targets
        self.n_samples_fit_ = len(cases)
        return self

    def predict(self, X: Series) -> Doubles:
        """The targets of each series in X: shape (cases,) or (cases, targets), as y had."""
        queries = self._read_new(X)
        check_weights(self.weights)
        # Always ranked, since a sum in whatever order the filter met the neighbours could round differently.
        neighbors = self._nearest(queries, ranked=True)
        weighed, targets = weigh(neighbors, self.weights), self._targets[neighbors.cases]
        weighed = weighed.reshape(weighed.shape + (1,) * (targets.ndim - 2))
        weighed = np.ldexp(weighed, -int(self.n_neighbors).bit_length())  # Exactly scaled, so that no sum overflows.
        return (targets * weighed).sum(axis=1) / weighed.sum(axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # scikit-learn scores on a table, whose columns warping mixes.
        return tags


def _as_targets(y: ArrayLike | None, count: int) -> Doubles:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None. Give each case a number.")
    if np.asarray(y).dtype.kind == "c":
        raise ValueError("Complex data not supported: y must hold real numbers.")
    targets = as_numbers(y, "y").astype(np.float64)
    if targets.ndim not in (1, 2) or len(targets) != count or not targets.size:
        raise ValueError(
            f"X has {count} cases, so y must have shape ({count},) or ({count}, targets), but has {targets.shape}."
        )
    if not (known := np.isfinite(targets).reshape(count, -1).all(axis=1)).all():
        case = known.argmin()
        raise ValueError(f"y has NaN or infinity ({targets[case]}) for case {case}. Give it a number or leave it out.")
    return targets

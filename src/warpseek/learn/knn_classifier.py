"""The nearest-neighbour classifier."""

from typing import Any, Literal, Self

from numpy.typing import ArrayLike, NDArray

from ..inputs.arrays import Doubles
from ..inputs.durations import Duration, is_duration
from ..inputs.errors import Option, OptionError
from ..inputs.options import Normalize, Window
from ..measures import Measure, Relax
from .base import SeriesClassifier, as_jobs, checked_measure
from .cases import Series, reusable
from .knn_base import NeighborsEstimator, require_enough_cases
from .labels import Labels
from .neighbors.finder import Neighbors
from .neighbors.index import NeighborIndex
from .tuning import LeaveOneOut, candidate_radii
from .voting import Weights, check_weights, class_shares, needs_distances, winning_codes


class KNeighborsClassifier(SeriesClassifier, NeighborsEstimator):
    """Classifies a series by the vote of the nearest training series, found exactly.

    X is an array of shape (cases, time) or (cases, time, channels), or a list of series of any lengths. Equal
    distances go to the earlier training case, and equal votes to the earlier of `classes_`.

    Args:
        n_neighbors: How many neighbours vote.
        measure, relax, normalize, channels_first: As for `distance`, whose x is the query.
        window: As for `distance`, or "auto" for the radius with the best leave-one-out accuracy.
        weights: "uniform", "distance" for votes weighted by inverse distance, or a function from a
            (queries, n_neighbors) array of distances to weights.
        n_jobs: Threads; -1 is every core.

    Attributes:
        classes_: The distinct labels, in the order of `predict_proba`'s columns.
        window_: The window that was fitted: for "auto", the smallest best radius in samples.

    >>> model = ws.KNeighborsClassifier().fit([[0, 1, 0], [5, 5, 6, 5]], ["bump", "shelf"])
    >>> model.predict([[0, 0, 1, 1, 0]]).tolist()
    ['bump']
    """

    def __init__(
        self,
        n_neighbors: int = 1,
        *,
        measure: str | Measure = "dtw",
        window: Window | Duration | Literal["auto"] = None,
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
        """Keep the series X and their labels y, and learn the window if it is "auto"."""
        self._check_options()
        check_weights(self.weights)
        X = reusable(X)
        cases, labels = self._read_training(X, y)
        require_enough_cases(self.n_neighbors, len(cases))
        index = self._keep(cases)
        if self._fit_window(X) == "auto":
            self.window_ = self._best_radius(index, labels)
        self.classes_, self._codes = labels
        self.n_samples_fit_ = len(cases)
        return self

    def _best_radius(self, index: NeighborIndex, labels: Labels) -> int:
        cases = index.cases
        if len(labels.classes) in (1, len(cases)) or not index.measure.warps:
            return 0  # Every radius does as well.
        count = min(int(self.n_neighbors), len(cases) - 1)
        trial = LeaveOneOut(index, labels, count, self.weights, as_jobs(self.n_jobs))
        return trial.best_radius(candidate_radii(int(cases.lengths.max())))

    def predict(self, X: Series) -> NDArray[Any]:
        """The label of each series in X, shape (cases,)."""
        codes = winning_codes(self._voters(X), Labels(self.classes_, self._codes), self.weights)
        return self.classes_[codes]

    def predict_proba(self, X: Series) -> Doubles:
        """Each class's share of the vote for each series in X, shape (cases, classes)."""
        return class_shares(self._voters(X), Labels(self.classes_, self._codes), self.weights)

    def _voters(self, X: Series) -> Neighbors:
        queries = self._read_new(X)
        check_weights(self.weights)
        require_enough_cases(self.n_neighbors, self.n_samples_fit_)  # Before `needs_distances` compares it.
        return self._nearest(queries, ranked=needs_distances(self.weights, self.n_neighbors))

    def _measure(self) -> Measure:
        if not isinstance(self.window, str) or is_duration(self.window):
            return super()._measure()
        if self.window != "auto":
            raise OptionError(
                Option("window"),
                f' must be "auto", samples, a share, a duration or None, but got {self.window!r}.',
            )
        return checked_measure(self.measure, 0, self.relax, self.normalize)

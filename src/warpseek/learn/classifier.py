"""The nearest-neighbour classifier."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError

from ..inputs.arrays import Doubles
from ..inputs.collections import Collection
from ..inputs.options import Normalize, Window, as_count, as_normalization, as_radius
from ..measures import Measure, as_measure
from .base import SeriesEstimator, as_jobs
from .labels import Labels, as_labels
from .neighbors.exact import Tables
from .neighbors.filter import Sieve
from .neighbors.finder import Job, Neighbors, find_neighbors
from .tuning import LeaveOneOut, candidate_radii
from .voting import Weights, check_weights, class_shares, needs_distances


class _Memory:
    """The training cases. Their sieve is remade when the options change, and is not pickled: it suits one CPU."""

    def __init__(self, cases: Collection, labels: Labels) -> None:
        self.cases, self.labels = cases, labels
        self._made: tuple[tuple[Measure, int], Sieve] | None = None

    def sieve(self, measure: Measure, normalization: int) -> Sieve:
        made = self._made
        if made is None or made[0] != (measure, normalization):
            _require_comparable(self.cases, self.cases, measure, f"{self.cases.name}[0]")
            made = self._made = (measure, normalization), Sieve(Tables(self.cases, measure, normalization))
        return made[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return _Memory, (self.cases, self.labels)


class KNeighborsClassifier(ClassifierMixin, SeriesEstimator):
    """Classifies a series by the vote of the nearest training series, found exactly.

    X is an array of shape (cases, time) or (cases, time, channels), or a list of series of any lengths. Equal
    distances go to the earlier training case, and equal votes to the earlier of `classes_`.

    Args:
        n_neighbors: How many neighbours vote.
        measure, normalize, channels_first: As for `distance`.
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
        window: Window | Literal["auto"] = None,
        weights: Weights = "uniform",
        normalize: Normalize = False,
        channels_first: bool | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.measure = measure
        self.window = window
        self.weights = weights
        self.normalize = normalize
        self.channels_first = channels_first
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Keep the series and their labels, and learn the window if it is "auto"."""
        measure, normalization = as_measure(self.measure), as_normalization(self.normalize)
        window, threads = _checked_window(self.window), as_jobs(self.n_jobs)
        check_weights(self.weights)
        cases, labels = self._read_training(X, y)
        count = _checked_count(self.n_neighbors, len(cases), leave_out=False)
        self._memory, self._tuned = _Memory(cases, labels), isinstance(window, str)
        sieve = self._memory.sieve(measure, normalization)
        self.window_ = self._best_radius(sieve, count, threads) if isinstance(window, str) else window
        self.n_samples_fit_, self.classes_ = len(cases), labels.classes
        return self

    def _best_radius(self, sieve: Sieve, count: int, threads: int) -> int:
        labels, training = self._memory.labels, sieve.training
        if len(labels.classes) in (1, len(training)) or not training.measure.warps:
            return 0  # Every radius does as well.
        trial = LeaveOneOut(sieve, labels, min(count, len(training) - 1), self.weights, threads)
        return trial.best_radius(candidate_radii(training.longest))

    def predict(self, X: Any) -> NDArray[Any]:
        """Each series' label, shape (cases,)."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> Doubles:
        """Each class's share of the vote, shape (cases, classes)."""
        cases = self._read_new(X)
        check_weights(self.weights)
        count = _checked_count(self.n_neighbors, self.n_samples_fit_, leave_out=False)
        neighbors = self._find(cases, count, ranked=needs_distances(self.weights, count))
        return class_shares(neighbors, self._memory.labels, self.weights)

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """The distances and the positions of the nearest training cases, each (cases, n_neighbors), nearest first.

        Without X, each training case's neighbours among the others. Without `return_distance`, only the positions.
        """
        self._require_fitted()
        wanted = self.n_neighbors if n_neighbors is None else n_neighbors
        count = _checked_count(wanted, self.n_samples_fit_, leave_out=X is None)
        distances, cases = self._find(None if X is None else self._read_new(X), count, ranked=True)
        return (distances, cases) if return_distance else cases

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the series that are classified rightly."""
        cases = self._read_new(X)
        truth = as_labels(y, len(cases))
        if _kind(truth.classes[0]) != _kind(self.classes_[0]) and not set(truth.classes) & set(self.classes_):
            raise ValueError(
                f"y has labels such as {truth.classes.tolist()[0]!r}, but the model's are such as "
                f"{self.classes_.tolist()[0]!r}. Pass both as text, or both as numbers."
            )
        if sample_weight is not None and np.shape(sample_weight) != (len(cases),):
            raise ValueError(
                f"sample_weight must have a weight for each of {len(cases)} cases, but has shape "
                f"{np.shape(sample_weight)}."
            )
        predicted, expected = self.predict(cases), truth.classes[truth.codes]
        if predicted.dtype.kind != expected.dtype.kind:  # Only then: as objects, dates differ by their units.
            predicted, expected = predicted.astype(object), expected.astype(object)
        right = predicted == expected
        return float(np.average(right, weights=sample_weight))

    def _find(self, cases: Collection | None, count: int, *, ranked: bool) -> Neighbors:
        """The options are read now, so that `set_params` takes effect without a new fit."""
        measure, normalization = as_measure(self.measure), as_normalization(self.normalize)
        window = _checked_window(self.window)
        if isinstance(window, str):
            if not self._tuned:
                raise NotFittedError('window="auto" was set after fitting. Call fit(X, y) again to learn it.')
            window = self.window_
        sieve = self._memory.sieve(measure, normalization)
        queries = sieve.training
        if cases is not None:
            _require_comparable(cases, self._memory.cases, measure, "each training case")
            queries = Tables(cases, measure, normalization)
            measure.require_same_features(queries.form.guides or 1, sieve.training.form.guides or 1, "The descriptor")
        return find_neighbors(Job(sieve, queries, count, ranked, leave_out=cases is None), window, as_jobs(self.n_jobs))


def _checked_window(window: Window | Literal["auto"]) -> Window | Literal["auto"]:
    if not isinstance(window, str):
        as_radius(window, 1)
    elif window != "auto":
        raise ValueError(f'window must be "auto", an int (samples), a float (a share) or None, but got {window!r}.')
    return window


def _checked_count(n_neighbors: int, cases: int, *, leave_out: bool) -> int:
    if as_count(n_neighbors, "n_neighbors") > cases - leave_out:
        raise ValueError(
            f"n_neighbors is {n_neighbors}, but there are only {cases - leave_out} {'other ' * leave_out}training "
            "cases. Ask for fewer neighbours, or fit on more cases."
        )
    return int(n_neighbors)


def _require_comparable(cases: Collection, training: Collection, measure: Measure, training_name: str) -> None:
    if not measure.warps:
        length = len(training[0])
        odd = int((cases.lengths != length).argmax())
        measure.require_comparable(length, training_name, len(cases[odd]), f"{cases.name}[{odd}]")


def _kind(label: Any) -> tuple[bool, bool]:
    return isinstance(label, str), isinstance(label, bytes)

"""A classifier that needs no tuning: ridge regression on the kernels of several distances."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..compare.listed import ranks_within
from ..compare.pairwise import pairwise, require_comparable
from ..inputs.arrays import Doubles, Integers
from ..inputs.collections import Collection
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.memory import require_memory
from ..inputs.options import Normalize, Window, as_count
from ..kernels.structs import Singles
from ..measures import Measure
from .base import SeriesClassifier, SeriesEstimator, as_jobs, checked_measure
from .cases import Series, normalized_cases, reusable, subset
from .ridge import solve_ridge
from .views import VIEWS, WARPED_WINDOW, Statistics, describe

_BLOCK = 1024  # Cases that are described and compared at a time.
_MOST_SCORES = 1 << 19
_MOST_WEIGHED_CASES = 192


class KernelRidgeClassifier(SeriesClassifier, SeriesEstimator):
    """Classifies series by ridge regression on their similarities to the training cases, under several distances.

    X is an array of shape (cases, time) or (cases, time, channels), or a list of series of any lengths. The
    distances' weights and the penalty are chosen by leave-one-out, so there is nothing to tune.

    Args:
        measures: The distances whose kernels are combined. Each is a measure as for `distance`, or a built-in view:
            "warped" is DTW on values and slopes; "lockstep" compares values and differences place by place;
            "orderless" compares how often each local shape occurs, wherever it is; and "piecewise" does that for
            each quarter of the series. The views resample every series to one length.
        window: As for `distance`, for the measures that are not views.
        max_landmarks: Cases are compared with at most this many of the training cases, drawn in proportion from each
            class. Past it, fitting takes time and memory in proportion to the cases.
        normalize, channels_first: As for `distance`.
        n_jobs: Threads for the warping distances; -1 is every core.

    Attributes:
        classes_: The distinct labels, in the order of `decision_function`'s columns.
        measure_weights_: Each measure's share of the kernel.
        alpha_: The penalty that was chosen.
        landmarks_: The landmarks' positions in the training set.

    >>> X = [[0, 5, 0, 0, 0], [0, 0, 0, 5, 0], [0, 1, 2, 3, 4], [1, 1, 2, 4, 5]]
    >>> model = ws.KernelRidgeClassifier().fit(X, ["spike", "spike", "ramp", "ramp"])
    >>> model.predict([[0, 6, 1, 0, 0], [0, 2, 2, 3, 5]]).tolist()
    ['spike', 'ramp']
    """

    def __init__(
        self,
        measures: Sequence[str | Measure] = VIEWS,
        *,
        window: Window | Duration = None,
        max_landmarks: int = 1024,
        normalize: Normalize = False,
        channels_first: bool | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.measures = measures
        self.window = window
        self.max_landmarks = max_landmarks
        self.normalize = normalize
        self.channels_first = channels_first
        self.n_jobs = n_jobs

    def fit(self, X: Series, y: ArrayLike) -> Self:
        """Learn from the series X and their labels y."""
        measures, most = _checked_measures(self.measures, self.window), as_count(self.max_landmarks, "max_landmarks")
        as_jobs(self.n_jobs)
        X = reusable(X)
        cases, (classes, codes) = self._read_training(X, y)
        # The weights hold only for the options that they were fitted with, so a later set_params must not reach them.
        self._measures, self._normalize = measures, self.normalize
        self._fit_window(X)
        self.landmarks_ = _choose_landmarks(codes, most)
        count = len(self.landmarks_)
        require_memory(
            8 * ((len(cases) + 4 * len(classes)) * count + (len(measures) + 5) * count**2),
            f"Fitting {len(cases):,} cases of {len(classes):,} classes on {count:,} landmarks",
            "Use fewer landmarks.",
        )
        cases = self._checked(cases, cases)
        landmarks = subset(cases, self.landmarks_)
        self._landmark_series = landmarks.values, landmarks.offsets
        self._statistics: Statistics = {}
        self._landmark_views = self._views(landmarks)
        distances = list(self._distances(None))
        self._widths = [_typical(among) for among in distances]
        self.measure_weights_ = _weigh_measures(distances, self._widths, codes[self.landmarks_])
        kernel = among_landmarks = self._kernel(distances)
        if count < len(cases):
            kernel = np.empty((len(cases), count))
            kernel[self.landmarks_] = among_landmarks
            for block in _blocks(np.setdiff1d(np.arange(len(cases)), self.landmarks_)):
                kernel[block] = self._kernel(self._distances(subset(cases, block)))
        self._priors = np.bincount(codes) / len(codes)
        self._weights, self.alpha_, _ = solve_ridge(among_landmarks, kernel, codes)
        self.classes_ = classes
        return self

    def predict(self, X: Series) -> NDArray[Any]:
        """The label of each series in X, shape (cases,)."""
        codes = np.concatenate([scores.argmax(axis=1) for scores in self._scores(X)])
        return self.classes_[codes]

    def decision_function(self, X: Series) -> Doubles:
        """A score for each series in X and each class, near 1 for its own and 0 for the others.

        The shape is (cases, classes). With two classes it is (cases,): the second's score less the first's.
        """
        scores = np.concatenate(list(self._scores(X)))
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _scores(self, X: Series) -> Iterator[Doubles]:
        cases = self._checked(self._read_new(X), Collection(*self._landmark_series))
        rows = max(1, _MOST_SCORES // len(self._priors))
        for block in _blocks(np.arange(len(cases))):
            kernel = self._kernel(self._distances(subset(cases, block)))
            for first in range(0, len(block), rows):
                yield kernel[first : first + rows] @ self._weights + self._priors

    def _checked(self, cases: Collection, training: Collection) -> Collection:
        """The normalised cases. They are checked here, as an error from a block would give the wrong case's number."""
        for measure in self._measures:
            if isinstance(measure, Measure):
                require_comparable(cases, training, measure, "the first training case")
                measure.require_length(cases.lengths.min(), f"{cases.name}[{cases.lengths.argmin()}]")
        return normalized_cases(cases, self._normalize)

    def _views(self, cases: Collection) -> dict[str, Singles]:
        names = [measure for measure in self._measures if isinstance(measure, str)]
        return describe(cases, names, self._statistics) if names else {}

    def _distances(self, cases: Collection | None) -> Iterator[Doubles]:
        """For each measure, the matrix from the cases to the landmarks, or for None among the landmarks."""
        views, threads = None if cases is None else self._views(cases), as_jobs(self.n_jobs)
        for measure in self._measures:
            if isinstance(measure, Measure):
                landmarks = Collection(*self._landmark_series)
                sides = (landmarks,) if cases is None else (cases, landmarks)
                yield pairwise(*sides, measure=measure, window=self.window_, threads=threads)
                continue
            known = self._landmark_views[measure]
            if measure == "warped":
                features = (known,) if views is None else (views[measure], known)
                yield pairwise(*features, window=WARPED_WINDOW, channels_first=False, threads=threads)
            else:
                yield _squared_euclidean(known if views is None else views[measure], known)

    def _kernel(self, distances: Iterator[Doubles] | list[Doubles]) -> Doubles:
        """The weighted mean of the measures' kernels, plus a constant, which serves as the intercept."""
        terms = zip(distances, self._widths, self.measure_weights_, strict=True)
        return sum((weight * np.exp(matrix / -width) for matrix, width, weight in terms), start=np.ones(1))


def _weigh_measures(distances: list[Doubles], widths: list[float], codes: Integers) -> Doubles:
    """Shares that favour the measures which predict the landmarks' classes well by themselves.

    With equal shares, a measure that is noise on some set drowns the one that tells its classes apart.
    """
    if len(distances) == 1:
        return np.ones(1)
    chosen = _choose_landmarks(codes, _MOST_WEIGHED_CASES)
    among, codes = np.ix_(chosen, chosen), np.unique(codes[chosen], return_inverse=True)[1]
    kernels = (1 + np.exp(matrix[among] / -width) for matrix, width in zip(distances, widths, strict=True))
    unexplained = np.clip([solve_ridge(kernel, kernel, codes).error for kernel in kernels], 0.01, 0.99)
    weights = ((1 - unexplained) / unexplained) ** 1.5
    return weights / weights.sum()


def _checked_measures(measures: Sequence[str | Measure], window: Window | Duration) -> list[str | Measure]:
    """The views' names, and the other measures as objects."""
    listed = [measures] if isinstance(measures, str | Measure) else measures
    if not isinstance(listed, Sequence) or not listed:
        raise OptionError(Option("measures"), f" must be a list of measures or of {VIEWS}, but got {measures!r}.")
    checked = [item if isinstance(item, str) and item in VIEWS else checked_measure(item, window) for item in listed]
    if window is not None and all(isinstance(item, str) for item in checked):
        raise OptionError(
            Option("window"),
            " does not apply to the built-in views. Leave it out, or name a measure in ",
            Option("measures"),
            ".",
        )
    return checked


def _choose_landmarks(codes: Integers, most: int) -> Integers:
    """A seeded sample in which each class has its share, and, as far as there is room, at least one case."""
    shuffled = np.lexsort((np.random.PCG64(0).random_raw(len(codes)), codes))
    shares = ranks_within(codes[shuffled]) / np.bincount(codes)[codes[shuffled]]
    return np.sort(shuffled[np.argsort(shares, kind="stable")[:most]])


def _blocks(cases: Integers) -> list[Integers]:
    return np.array_split(cases, -(-len(cases) // _BLOCK))


def _squared_euclidean(rows: Singles, columns: Singles) -> Doubles:
    """By a matrix product, which is many times quicker than `pairwise`. The views are centred, so little cancels."""
    x = rows.astype(np.float64)
    y = x if columns is rows else columns.astype(np.float64)
    return np.maximum(np.einsum("ij,ij->i", x, x)[:, None] + np.einsum("ij,ij->i", y, y) - 2 * (x @ y.T), 0)


def _typical(distances: Doubles) -> float:
    """The mean distance between different landmarks, or 1 if they are all alike."""
    finite = distances[distances < np.inf]
    return float((finite / max(len(finite) - len(distances), 1)).sum()) or 1.0

"""What every estimator of series shares: its checks of X and y, its pickled state and its thread count."""

from numbers import Integral
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from ..compare.pair import checked_options
from ..inputs.arrays import require_same_order
from ..inputs.collections import Collection
from ..inputs.durations import Duration, is_duration
from ..inputs.errors import Option, OptionError
from ..inputs.options import Normalize, Window, as_threads
from ..measures import Measure, Relax
from ..migration import upgrade_estimator
from ..sources.collections import as_collection, window_for
from .cases import FILL_REMEDY, Series, as_sample_weight, reusable
from .labels import Labels, as_labels

_STATE_VERSION = 1


class SeriesEstimator(BaseEstimator):
    """An estimator whose X is a collection of series. It needs a `channels_first` parameter."""

    _fitted_last: ClassVar[str] = "classes_"
    """The attribute that `fit` sets last, so that a fit that fails or is interrupted leaves no model."""
    channels_first: bool | None
    window: Any

    def _read_training(self, X: Series, y: ArrayLike) -> tuple[Collection, Labels]:
        """Check the cases and the class labels that `fit` was given, and begin the fit."""
        cases = self._read(X, self.channels_first)
        labels = as_labels(y, len(cases))
        _require_discrete(labels)
        self._begin_fit(cases)
        return cases, labels

    def _begin_fit(self, cases: Collection) -> None:
        """Forget any earlier fit, and note the channels that later cases must have."""
        if self.__sklearn_is_fitted__():
            delattr(self, self._fitted_last)
        for name in [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]:
            delattr(self, name)  # If this fit fails or is interrupted, no mix of two models may remain.
        self.n_channels_, self._channel_names = cases.channels, cases.labels
        self.n_features_in_ = int(cases.lengths.max())

    def _fit_window(self, X: Series) -> Window:
        """Set `window_`, which differs from `window` if that is a duration."""
        self._window_at_fit, self.window_ = self.window, window_for(self.window, self.channels_first, X=X)
        return self.window_

    def _window(self) -> Window:
        """The window to use now, which `set_params` may have changed since the fit."""
        if not (is_duration(self.window) or isinstance(self.window, str)):
            return self.window
        if self.window != self._window_at_fit:
            raise NotFittedError(f"window={self.window!r} was set after fitting. Call fit again to use it.")
        return self.window_

    def _read_new(self, X: Series) -> Collection:
        """Check the cases that a fitted estimator was given."""
        self._require_fitted()
        cases = self._read(X, bool(self.channels_first))  # The fit settled the layout, however short these are.
        shape = getattr(X, "shape", ())
        if shape == (len(cases), self.n_channels_) and len(cases) > 1 and self.n_features_in_ > 1:
            raise ValueError(
                f"X has shape {shape}, like one (time, channels) series and not a collection. "
                "For a single series, pass [X]."
            )
        if cases.channels != self.n_channels_:
            raise OptionError(
                f"X has {cases.channels} channels, but {type(self).__name__} was fitted on {self.n_channels_}. "
                "A series is (time, channels), or (channels, time) with ",
                Option("channels_first", True),
                ".",
            )
        require_same_order(cases.labels, "X[0]", self._channel_names, "the training set")
        return cases

    def _read(self, X: Series, channels_first: bool | None) -> Collection:
        _refuse_as_scikit_learn_does(X)
        return as_collection(X, "X", channels_first, remedy=FILL_REMEDY)

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, self._fitted_last)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_version": _STATE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = upgrade_estimator(state)
        if state.pop("_version") > _STATE_VERSION:
            raise ValueError(f"This {type(self).__name__} was pickled by a later warpseek. Upgrade to open it.")
        self.__dict__.update(state)


class SeriesClassifier(ClassifierMixin):
    """Accuracy, for a `SeriesEstimator` whose labels may be of any type."""

    classes_: NDArray[Any]

    def score(self, X: Series, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the series in X that get their labels in y, with each counted by its `sample_weight`."""
        cases = self._read_new(X)
        truth = as_labels(y, len(cases))
        if _kind(truth.classes[0]) != _kind(self.classes_[0]) and not set(truth.classes) & set(self.classes_):
            raise ValueError(
                f"y has labels such as {truth.classes.tolist()[0]!r}, but the model's are such as "
                f"{self.classes_.tolist()[0]!r}. Pass both as text, or both as numbers."
            )
        weights = as_sample_weight(sample_weight, len(cases))
        predicted, expected = self.predict(cases), truth.classes[truth.codes]
        if predicted.dtype.kind != expected.dtype.kind:  # Only then: as objects, dates differ by their units.
            predicted, expected = predicted.astype(object), expected.astype(object)
        return float(np.average(predicted == expected, weights=weights))


class SeriesTransformer(TransformerMixin, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """`fit_transform`, for an X that may be an iterator."""

    def fit_transform(self, X: Series, y: ArrayLike | None = None, **fit_options: Any) -> Any:
        """`fit`, and then `transform` of the same series."""
        X = reusable(X)
        return self.fit(X, y, **fit_options).transform(X)


def _kind(label: object) -> tuple[bool, bool]:
    return isinstance(label, str), isinstance(label, bytes)


def checked_measure(
    measure: str | Measure, window: Window | Duration, relax: Relax = None, normalize: Normalize = False
) -> Measure:
    """The measure with the limits on its paths, once the options have proved valid for it."""
    measure, _ = checked_options(measure, window, relax, normalize)
    if not is_duration(window):
        measure.radius(cast(Window, window), 1)
    return measure


def as_jobs(n_jobs: int | None) -> int:
    """Threads, counted as scikit-learn does: None is one, -1 is every core, and -2 is all but one."""
    if n_jobs is None:
        return 1
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise OptionError(Option("n_jobs"), f" must be a number of threads, or -1 for every core, but got {n_jobs!r}.")
    return as_threads(int(n_jobs))


def _refuse_as_scikit_learn_does(X: Series) -> None:
    """Its conventions fix the type or the wording of these errors."""
    if issparse(X):
        raise TypeError("X is sparse, but series must be dense. Pass X.toarray().")
    if not isinstance(X, np.ndarray) or X.dtype == object:
        return
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported: X must hold real numbers. Pass their real part or magnitude.")
    if X.ndim == 1 and len(X):
        raise ValueError(f"X has shape {X.shape}. Reshape your data to (cases, time): for a single series, pass [X].")
    if X.ndim == 2 and not X.shape[1]:
        raise ValueError(f"X is empty: it has 0 feature(s) (shape={X.shape}) while a minimum of 1 is required.")


def _require_discrete(labels: Labels) -> None:
    if labels.classes.dtype.kind == "f" and (fractional := labels.classes != np.round(labels.classes)).any():
        raise ValueError(
            f"y must hold class labels, but holds continuous values such as {labels.classes[fractional][0]}. "
            "If they do name classes, pass them as text."
        )

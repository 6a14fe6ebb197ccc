"""What every estimator of series shares: its checks of X and y, and its thread count."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from ..inputs.arrays import require_same_order
from ..inputs.collections import Collection, as_collection
from ..inputs.options import as_threads
from .labels import Labels, as_labels

_FILL = 'read_dataset(path, fill="linear") interpolates the missing values (NaN) of a file.'


class SeriesEstimator(BaseEstimator):
    """An estimator whose X is a collection of series. It needs a `channels_first` parameter."""

    channels_first: bool | None

    def _read_training(self, X: Any, y: Any) -> tuple[Collection, Labels]:
        """Check what `fit` was given, and note its width."""
        cases = self._read(X, self.channels_first)
        labels = as_labels(y, len(cases))
        _require_discrete(labels)
        for name in [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]:
            delattr(self, name)  # If this fit fails or is interrupted, no mix of two models may remain.
        self.n_channels_, self._channel_names = cases.channels, cases.labels
        self.n_features_in_ = int(cases.lengths.max())
        return cases, labels

    def _read_new(self, X: Any) -> Collection:
        """Check the cases that a fitted estimator was given."""
        self._require_fitted()
        cases = self._read(X, bool(self.channels_first))  # The fit settled the layout, however short these are.
        if getattr(X, "shape", ())[1:] == (self.n_channels_,) and len(cases) > 1 and self.n_features_in_ > 1:
            raise ValueError(
                f"X has shape {X.shape}, like one (time, channels) series and not a collection. "
                "For a single series, pass [X]."
            )
        if cases.channels != self.n_channels_:
            raise ValueError(
                f"X has {cases.channels} channels, but {type(self).__name__} was fitted on {self.n_channels_}. "
                "A series is (time, channels), or (channels, time) with channels_first=True."
            )
        require_same_order(cases.labels, "X[0]", self._channel_names, "the training set")
        return cases

    def _read(self, X: Any, channels_first: bool | None) -> Collection:
        _refuse_as_scikit_learn_does(X)
        return as_collection(X, "X", channels_first, remedy=_FILL)

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit(X, y) first.")

    def __sklearn_is_fitted__(self) -> bool:
        """`fit` sets this attribute last, so that one that fails or is interrupted leaves no model."""
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.target_tags.required = True
        return tags


def as_jobs(n_jobs: int | None) -> int:
    """Threads, counted as scikit-learn does: None is one, -1 is every core, and -2 is all but one."""
    if n_jobs is None:
        return 1
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be a number of threads, or -1 for every core, but got {n_jobs!r}.")
    return int(n_jobs) if n_jobs > 0 else max(1, as_threads(None) + 1 + int(n_jobs))


def _refuse_as_scikit_learn_does(X: Any) -> None:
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

"""Stratified, seeded cross-validation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from ..inputs.errors import Option, OptionError
from ..inputs.options import as_count
from .labels import as_labels

Fold = tuple[NDArray[np.intp], NDArray[np.intp]]


def stratified_folds(y: Any, folds: int = 5, seed: int = 0) -> list[Fold]:
    """Each fold's training and test positions, in a form that scikit-learn's `cv=` takes.

    The cases of each class are shuffled and dealt to the folds in turn, so any class size works. The folds depend
    on the labels and the seed alone.
    """
    codes = as_labels(y).codes
    if as_count(folds, "folds", least=2) > len(codes):
        raise OptionError(Option("folds"), f" must be at most the number of cases, {len(codes)}, but got {folds}.")
    # NumPy promises that a bit generator's raw stream stays the same in every release, unlike its shuffles.
    lots = np.random.PCG64(as_count(seed, "seed", least=0)).random_raw(len(codes))
    fold_of = np.empty(len(codes), dtype=np.intp)
    fold_of[np.lexsort((lots, codes))] = np.arange(len(codes)) % folds
    return [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(folds)]


def predict_by_folds(estimator: Any, X: Any, y: Any, folds: list[Fold]) -> NDArray[Any]:
    """Each case's label as predicted by a copy of the estimator that was fitted without its fold."""
    classes, codes = as_labels(y, len(X))
    labels = classes[codes]
    predicted = labels.copy()
    try:
        for train, test in folds:
            fitted = clone(estimator).fit(_safe_indexing(X, train), labels[train])
            predicted[test] = fitted.predict(_safe_indexing(X, test))
    except (ValueError, TypeError) as error:
        raise _as_raised_by_the_whole(error, estimator, X, labels) from None
    return predicted


def _as_raised_by_the_whole(error: Exception, estimator: Any, X: Any, labels: NDArray[Any]) -> Exception:
    """A fold's error counts cases within the fold. If a case is at fault, fitting on all gives its place in X."""
    try:
        clone(estimator).fit(X, labels)
    except (ValueError, TypeError) as whole:
        return whole
    return error

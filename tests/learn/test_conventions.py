"""scikit-learn's own checks of an estimator, and what else holds for all of them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

import warpseek as ws

# Each of these demands an error for a row of another width, which here is a series of another length.
ASSUME_A_TABLE = dict.fromkeys(
    ["check_classifiers_train", "check_n_features_in_after_fitting", "check_transformer_general"],
    "assumes rows of one width",
)
# As for scikit-learn's own KMeans. From given starts, test_kmeans.py shows that weights do count like copies.
ASSUME_NO_DRAWS = {"check_sample_weight_equivalence_on_dense_data": "copies of a case change the random starts"}
ESTIMATORS = [
    ws.KNeighborsClassifier(),
    ws.KNeighborsRegressor(),
    ws.KernelRidgeClassifier(),
    ws.NearestNeighbors(),
    ws.KMeans(3),
    ws.LDML(),
    ws.LMNN(),
]


@parametrize_with_checks(
    ESTIMATORS,
    expected_failed_checks=lambda model: ASSUME_A_TABLE | (ASSUME_NO_DRAWS if isinstance(model, ws.KMeans) else {}),
)
def test_estimator_check(estimator, check):
    check(estimator)


X, y = np.random.default_rng(0).normal(size=(12, 8)), np.arange(12) % 2


@pytest.mark.parametrize("once", [iter, lambda X: dict(enumerate(X)).values()])
def test_an_iterator_gives_what_its_list_would(once):
    for model in ws.KMeans(3, random_state=0), ws.LDML(), ws.LMNN():
        assert_array_equal(model.fit_transform(once(X), y), model.fit_transform(X, y), strict=True)
    assert ws.LDML().fit(X, y).transform(once(X)).shape == X.shape
    assert ws.KMeans(3).fit(once(X)).cluster_centers_.shape == (3, 8)
    assert_array_equal(ws.average(once(X)), ws.average(X), strict=True)


@pytest.mark.parametrize("estimator", [*ESTIMATORS[:2], ws.KernelRidgeClassifier("dtw"), *ESTIMATORS[3:]], ids=repr)
def test_an_iterators_times_turn_a_duration_into_samples(estimator):
    days = (pd.Series(day, pd.date_range("2024-01-01", periods=8, freq="h")) for day in X)
    assert clone(estimator).set_params(window="2h").fit(days, y).window_ == 2

"""`NearestNeighbors` and `KNeighborsRegressor`. test_neighbors.py tests the index under them."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive.pairs import collections, windows
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors
from sklearn.cluster import DBSCAN
from sklearn.exceptions import NotFittedError

import warpseek as ws


def walks(*shape):
    return np.random.default_rng(0).normal(size=shape).cumsum(axis=1)


@settings(max_examples=60)
@given(collections(st.integers(2, 25), longest=20), windows, st.sampled_from(["dtw", "ddtw", "mdc"]), st.data())
def test_radius_neighbours_are_those_of_the_matrix(X, window, measure, data):
    options = {"measure": measure, "window": window, "channels_first": False}
    matrix, model = ws.pairwise(X, **options), ws.NearestNeighbors(**options).fit(X)
    radius = data.draw(st.sampled_from([*matrix[0].tolist(), np.inf]))  # A distance that occurs is within it.
    for queries in X, None:
        for query, (distances, cases) in enumerate(zip(*model.radius_neighbors(queries, radius), strict=True)):
            order = matrix[query].argsort(kind="stable")
            expected = order[(matrix[query, order] <= radius) & ((order != query) | (queries is X))]
            assert_array_equal(cases, expected)
            assert_array_equal(distances, matrix[query, expected])


def test_graphs_equal_scikit_learns_on_the_matrix():
    X = walks(40, 12)
    matrix, model = ws.pairwise(X), ws.NearestNeighbors(3, radius=3).fit(X)
    theirs = neighbors.NearestNeighbors(n_neighbors=3, radius=3, metric="precomputed").fit(matrix)
    for graph in "kneighbors_graph", "radius_neighbors_graph":
        for mode in "connectivity", "distance":
            assert_array_equal(getattr(model, graph)(mode=mode).toarray(), getattr(theirs, graph)(mode=mode).toarray())


def test_dbscan_on_the_graph_is_dbscan_on_the_matrix_even_with_copies():
    X = np.concatenate([walks(40, 12), np.full((3, 12), 50)])
    graph = ws.NearestNeighbors(radius=2.5).fit(X).radius_neighbors_graph(X, mode="distance")
    dbscan = DBSCAN(eps=2.5, min_samples=3, metric="precomputed")
    labels = dbscan.fit_predict(graph)
    assert_array_equal(labels, dbscan.fit_predict(ws.pairwise(X)))
    assert labels[-1] > 0


def test_no_neighbour_within_the_radius():
    model = ws.NearestNeighbors(radius=0).fit([[0, 1]])
    assert [len(cases) for cases in model.radius_neighbors([[5, 5], [0, 1], [7, 7]], return_distance=False)] == [
        0,
        1,
        0,
    ]
    assert model.radius_neighbors_graph().nnz == 0


def test_a_graph_takes_far_less_memory_than_the_matrix():
    X = walks(4000, 8)
    model = ws.NearestNeighbors(radius=0.5, n_jobs=1)
    model.fit(X[:20]).radius_neighbors_graph()
    tracemalloc.start()
    model.fit(X).radius_neighbors_graph()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 4


@pytest.mark.parametrize("weights", ["uniform", "distance", lambda distances: np.exp(-distances)])
@pytest.mark.parametrize("shape", [(30,), (30, 1), (30, 3)])
def test_the_regressor_equals_scikit_learns_on_the_matrix(weights, shape):
    X, y = walks(40, 12), np.random.default_rng(1).normal(size=shape)
    theirs = neighbors.KNeighborsRegressor(4, weights=weights, metric="precomputed").fit(ws.pairwise(X[:30]), y)
    found = ws.KNeighborsRegressor(4, weights=weights).fit(X[:30], y).predict(X[25:])
    assert_allclose(found, theirs.predict(ws.pairwise(X[25:], X[:30])), strict=True)


def test_the_mean_of_the_largest_targets_does_not_overflow():
    assert ws.KNeighborsRegressor(2).fit([[0, 1], [0, 2]], [1.5e308] * 2).predict([[0, 0]]) == [1.5e308]


def test_a_window_may_be_a_duration_of_the_training_set():
    X = walks(9, 24)
    days = [pd.Series(day, pd.date_range("2024-01-01", periods=24, freq="h")) for day in X]
    model = ws.NearestNeighbors(window="2h").fit(days)
    assert_array_equal(model.kneighbors(X), ws.NearestNeighbors(window=2).fit(X).kneighbors(X))
    with pytest.raises(NotFittedError, match="set after fitting"):
        model.set_params(window="3h").kneighbors(X)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X: ws.NearestNeighbors().kneighbors(X), "not fitted"),
        (lambda X: ws.NearestNeighbors().radius_neighbors(), "not fitted"),
        (lambda X: ws.KNeighborsRegressor().predict(X), "not fitted"),
        (lambda X: ws.NearestNeighbors(2).fit(X).kneighbors(), "only 1 other training case"),
        (lambda X: ws.NearestNeighbors(radius=np.nan).fit(X), "radius must be"),
        (lambda X: ws.NearestNeighbors().fit(X).radius_neighbors(radius=-1), "radius must be"),
        (lambda X: ws.NearestNeighbors().fit(X).radius_neighbors_graph(mode="x"), "mode must be"),
        (lambda X: ws.NearestNeighbors().fit([[0, np.nan, 1]]), "gap"),
        (lambda X: ws.KNeighborsRegressor().fit(X, [1, 2]), "only 2 training cases"),
        (lambda X: ws.KNeighborsRegressor(1).fit(X, [1]), r"y must have shape \(2,\)"),
        (lambda X: ws.KNeighborsRegressor(1).fit(X, [1, np.nan]), "for case 1"),
    ],
)
def test_errors_name_their_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call([[0, 1, 2], [3, 4, 5]])


@pytest.mark.parametrize("limits", [{"window": ws.Itakura()}, {"relax": (1, 2, 0, 3), "window": 2}, {"measure": "msm"}])
def test_other_limits_and_moves_give_the_matrixs_neighbours(limits):
    X = [series[: 6 + case % 9] for case, series in enumerate(walks(30, 15).round())]
    matrix, model = ws.pairwise(X, **limits), ws.NearestNeighbors(3, **limits).fit(X)
    assert_array_equal(model.kneighbors(X, return_distance=False), matrix.argsort(kind="stable")[:, :3])
    assert_array_equal(model.radius_neighbors_graph(X, np.inf).toarray(), matrix < np.inf)

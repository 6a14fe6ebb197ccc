import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import averaging as naive
from naive.pairs import collections, windows
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

import warpseek as ws
from warpseek.inputs.collections import as_collection
from warpseek.learn import kmeans, paths
from warpseek.learn.center_bounds import CenterBounds
from warpseek.learn.dba import Averager

TWO_SHAPES = [[1, 2, 3], [1, 1, 2, 3], [1, 2, 3, 3, 3], [9, 7], [9, 9, 7]]


def walks(*shape):
    return np.random.default_rng(0).normal(size=shape).cumsum(axis=1)


@settings(max_examples=60)
@given(collections(st.integers(1, 20), least=1, longest=20), windows, st.sampled_from([1, 3, 100]), st.data())
def test_the_labels_and_the_inertia_are_those_of_the_centres(X, window, rounds, data):
    count = data.draw(st.integers(1, len(X)))
    model = ws.KMeans(count, window=window, max_iter=rounds, channels_first=False, random_state=0).fit(X)
    matrix = ws.pairwise(X, model.cluster_centers_, window=window, channels_first=False)
    assert set(model.labels_) == set(range(count))
    assert_array_equal(matrix[np.arange(len(X)), model.labels_], matrix.min(axis=1))
    assert_array_equal(model.distances_, matrix.min(axis=1))
    assert_array_equal(model.transform(X), matrix)
    assert_array_equal(model.predict(X), matrix.argmin(axis=1))
    assert model.inertia_ == -model.score(X) == (matrix.min(axis=1) ** 2).sum()


@pytest.mark.parametrize(("channels", "window"), [(1, None), (2, 2)])
def test_rounds_follow_lloyds_algorithm(channels, window):
    X = walks(20, 12, channels)
    centers, inertias = X[:3], []
    for rounds in 1, 2, 3:
        centers = naive.lloyd_round(centers, X, window)
        model = ws.KMeans(3, init=X[:3], window=window, max_iter=rounds, tol=0).fit(X)
        assert_allclose(model.cluster_centers_, centers)
        inertias.append(model.inertia_)
    assert inertias == sorted(inertias, reverse=True)


@pytest.mark.parametrize("seed", range(5))
def test_fewer_shapes_than_clusters(seed):
    two, three = (ws.KMeans(count, random_state=seed).fit(TWO_SHAPES) for count in (2, 3))
    assert two.labels_.tolist() in ([0, 0, 0, 1, 1], [1, 1, 1, 0, 0])
    assert two.inertia_ == three.inertia_ == 0
    assert set(three.labels_) == {0, 1, 2}


@pytest.mark.parametrize(("cases", "count"), [(1, 1), (4, 1), (4, 3), (4, 4)])
def test_identical_cases(cases, count):
    model = ws.KMeans(count).fit([[0.1, 0.7, 0.3]] * cases)
    assert (set(model.labels_), model.inertia_) == (set(range(count)), 0)


def test_a_centre_that_attracts_no_case_moves_to_the_worst_served():
    model = ws.KMeans(2, init=[[0, 0], [99, 99]]).fit([[0, 0], [1, 1], [8, 8]])
    assert model.cluster_centers_.tolist() == [[0.5, 0.5], [8, 8]]


def test_the_starts_find_small_distant_clusters():
    levels = np.repeat(np.arange(6) * 100, [95, 1, 1, 1, 1, 1])
    for seed in range(5):
        labels = ws.KMeans(6, random_state=seed).fit_predict(walks(100, 8) + levels[:, None])
        assert sorted(np.bincount(labels)) == [1, 1, 1, 1, 1, 95]


def test_weights_count_like_copies_and_a_case_without_any_is_only_labelled():
    X, weights = walks(20, 12), np.arange(20) % 4
    weighed = ws.KMeans(3, init=X[1:4]).fit(X, sample_weight=weights)
    copied = ws.KMeans(3, init=X[1:4]).fit(X.repeat(weights, axis=0))
    assert_allclose(weighed.cluster_centers_, copied.cluster_centers_)
    assert_array_equal(weighed.labels_, copied.predict(X))
    assert_allclose(weighed.distances_, copied.transform(X).min(axis=1))
    assert_allclose([weighed.inertia_, -weighed.score(X, sample_weight=weights)], copied.inertia_)


@pytest.mark.parametrize("seed", range(5))
def test_the_starts_follow_the_weights(seed):
    X, weights = [[0, 0], [10, 10], [1000, 1000]], [1, 1, 1e-12]
    model = ws.KMeans(2, random_state=seed).fit(X, sample_weight=weights)
    assert_allclose(sorted(model.cluster_centers_[:, 0]), [0, 10])
    with pytest.raises(ValueError, match="only 1 case with any weight"):
        model.fit(X, sample_weight=[0, 1, 0])


def test_a_generator_seeds_it_and_moves_on():
    X, generator = walks(40, 16), np.random.default_rng(1)
    first, second = (ws.KMeans(5, random_state=generator).fit(X).inertia_ for _ in range(2))
    assert ws.KMeans(5, random_state=np.random.default_rng(1)).fit(X).inertia_ == first != second


def test_progress_counts_the_rounds(monkeypatch):
    counted = []
    monkeypatch.setattr(kmeans.Progress, "advance", lambda bar, amount: counted.append(amount))
    assert ws.KMeans(3, random_state=0, progress=True).fit(walks(20, 12)).n_iter_ == sum(counted)


def test_more_starts_keep_the_best():
    X, random = walks(40, 16), np.random.RandomState(0)
    inertias = [ws.KMeans(5, random_state=random).fit(X).inertia_ for _ in range(4)]
    assert ws.KMeans(5, n_init=4, random_state=0).fit(X).inertia_ == min(inertias) < max(inertias)


def test_the_pruned_search_and_the_matrix_give_the_same_bits(monkeypatch):
    X, found = walks(80, 20).round(), []
    for most in 0, 99:
        monkeypatch.setattr(kmeans, "_MOST_UNPRUNED_CENTERS", most)
        found.append(ws.KMeans(12, window=3, random_state=0).fit(X).cluster_centers_)
    assert_array_equal(*found)


@settings(max_examples=40)
@given(collections(st.integers(2, 40), least=1, longest=15), windows, st.integers(1, 6))
def test_bounds_carried_between_rounds_change_no_bit(X, window, count):
    model = ws.KMeans(min(count, len(X)), window=window, channels_first=False, random_state=0)
    labels, distances = model.fit(X).labels_, model.distances_
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kmeans, "_LEAST_BOUNDED_CELLS", 0)
        assert_array_equal(model.fit(X).labels_, labels)
    assert_array_equal(model.distances_, distances)


def test_bounds_allow_for_a_moved_sample_that_a_path_repeats():
    cases, centers = as_collection([[0] * 100], "X"), as_collection([[1], [2]], "centers")
    bounds = CenterBounds(Averager(cases, np.ones(1), ws.DTW(), None, 1), centers)
    assert bounds.nearest(centers) == [0]
    assert bounds.nearest(as_collection([[1], [0.99]], "centers")) == [1]


def test_a_seed_gives_the_same_bits_on_any_threads(monkeypatch):
    X = walks(60, 20)
    expected = ws.KMeans(4, random_state=1, n_jobs=1).fit(X)
    monkeypatch.setattr(paths, "CALL_EFFORT", 20_000)
    monkeypatch.setattr(paths, "LEAST_SHARED_EFFORT", 0)
    monkeypatch.setattr(kmeans, "_LEAST_BOUNDED_CELLS", 0)
    model = pickle.loads(pickle.dumps(ws.KMeans(4, random_state=1, n_jobs=3).fit(X)))
    assert_array_equal(model.cluster_centers_, expected.cluster_centers_)
    assert_array_equal(model.predict(X), expected.labels_)


def test_layouts_normalising_and_scale():
    X = walks(12, 10, 2)
    plain = ws.KMeans(3, random_state=0).fit(X)
    turned = ws.KMeans(3, random_state=0, channels_first=True).fit(X.mT)
    assert_array_equal(turned.cluster_centers_.mT, plain.cluster_centers_)
    assert_array_equal(turned.transform(X.mT), plain.transform(X))
    assert_array_equal(ws.KMeans(3, random_state=0).fit(X * 2.0**-900).labels_, plain.labels_)
    normalizing = ws.KMeans(3, random_state=0, normalize=True).fit(X)
    assert_array_equal(normalizing.predict(X * 8 + 100), normalizing.labels_)


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"n_clusters": 6}, TWO_SHAPES, "n_clusters is 6, but X has only 5 cases"),
        ({"n_clusters": 0}, TWO_SHAPES, "n_clusters must be"),
        ({"measure": "mdc"}, TWO_SHAPES, "k-medoids"),
        ({"measure": ws.DTW(penalty=1)}, TWO_SHAPES, "k-medoids"),
        ({"window": ws.Itakura()}, TWO_SHAPES, "Itakura.*k-medoids"),
        ({"measure": "euclidean"}, TWO_SHAPES, "equal lengths"),
        ({"random_state": -1}, TWO_SHAPES, "random_state must be"),
        ({"init": "random"}, TWO_SHAPES, "init must be"),
        ({"init": [[1, 2]]}, TWO_SHAPES, "init must hold 2 series"),
        ({}, [[0, 1, 2], [0, np.nan, 2]], r"X\[1\].*gap"),
        ({}, walks(5, 4) * 1e200, "overflows"),
    ],
)
def test_errors_name_their_cause(options, X, message):
    with pytest.raises(ValueError, match=message):
        ws.KMeans(**{"n_clusters": 2} | options).fit(X)


@pytest.mark.parametrize("method", ["predict", "transform", "score"])
def test_an_unfitted_model_says_so(method):
    with pytest.raises(NotFittedError, match="KMeans is not fitted"):
        getattr(ws.KMeans(), method)(TWO_SHAPES)

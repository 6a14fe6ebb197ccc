import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import averaging as naive
from naive.pairs import collections, windows
from numpy.testing import assert_allclose, assert_array_equal

import warpseek as ws
from warpseek.compare.listed import PreparedCases
from warpseek.inputs.collections import as_collection
from warpseek.inputs.options import RAW
from warpseek.learn import paths


def walks(*shape):
    return np.random.default_rng(0).normal(size=shape).cumsum(axis=1)


def cost(center, X, weights=1, window=None):
    return (ws.pairwise([center], X, window=window, channels_first=False)[0] ** 2 * weights).sum()


def assert_paths_are_aligns(X, window):
    cases = PreparedCases(as_collection(X, "X", False), ws.DTW(), RAW)
    pairs = np.array([(first, second) for first in (0, len(X) - 1) for second in range(len(X))])
    found = [
        (distance, batch.cells[start:stop].tolist())
        for batch in paths.PathBatches(cases, cases, window, 2).map(pairs, lambda _, batch: batch)
        for distance, start, stop in zip(batch.distances, batch.starts, batch.stops, strict=True)
    ]
    alignments = (ws.align(X[first], X[second], window=window, channels_first=False) for first, second in pairs)
    assert found == [(alignment.distance, alignment.path.tolist()) for alignment in alignments]


@settings(max_examples=60)
@given(collections(st.integers(1, 19), least=1), windows)
def test_paths_in_batches_are_those_of_align(X, window):
    assert_paths_are_aligns(X, window)


@pytest.mark.kernels
@pytest.mark.parametrize("window", [None, 0, 2])
def test_paths_through_ties_on_any_cpu(window):
    rng = np.random.default_rng(0)
    assert_paths_are_aligns([rng.integers(0, 3, (length, 1)) * 1.0 for length in range(1, 40, 3)], window)


@pytest.mark.parametrize("window", [None, 2])
def test_paths_too_long_for_the_cache_go_a_pair_at_a_time(monkeypatch, window):
    monkeypatch.setattr(paths, "_MOST_ROOM", 0)
    monkeypatch.setattr(paths, "fill_paths", None)
    assert_paths_are_aligns(list(walks(3, 20, 1)), window)


@settings(max_examples=40)
@given(collections(st.integers(1, 11), least=1, longest=25), windows, st.data())
def test_a_round_is_the_weighted_mean_along_the_paths(X, window, data):
    weights = data.draw(st.lists(st.sampled_from([0.5, 1, 3]), min_size=len(X), max_size=len(X)))
    found = ws.average(X, init=X[0], window=window, sample_weight=weights, max_iter=1, channels_first=False)
    assert_allclose(found, naive.dba_round(X[0], X, weights, window), atol=1e-12)


@settings(max_examples=30)
@given(collections(st.integers(1, 12), least=1, longest=30), windows)
def test_no_round_raises_the_cost(X, window):
    averages = (ws.average(X, window=window, max_iter=rounds, tol=0, channels_first=False) for rounds in range(6))
    costs = np.array([cost(average, X, window=window) for average in averages])
    assert (np.diff(costs) <= 1e-12 * costs[0]).all()


@pytest.mark.parametrize(
    "X",
    [
        [[0, 4, 8], [0, 0, 4, 8, 8], [0, 4, 4, 4, 4, 8]],
        np.array([[0, 4, 8, np.nan, np.nan, np.nan], [0, 0, 4, 8, 8, np.nan], [0, 4, 4, 4, 4, 8]]),
    ],
)
def test_unequal_lengths_padded_or_not(X):
    assert ws.average(X, length=3).tolist() == [0, 4, 8]


@pytest.mark.parametrize(("window", "expected"), [(0, [0, 3, 0, 3, 0]), (1, [0, 0, 6, 0, 0])])
def test_the_band_holds(window, expected):
    assert ws.average([[0, 6, 0, 0, 0], [0, 0, 0, 6, 0]], init=[0, 0, 5, 0, 0], window=window).tolist() == expected


def test_it_starts_from_the_weighted_medoid():
    X = [[0, 0], [1, 1], [2, 2], [9, 9]]
    assert ws.average(X, max_iter=0).tolist() == [2, 2]
    assert ws.average(X, max_iter=0, sample_weight=[1, 1, 1, 50]).tolist() == [9, 9]


def test_weights_count_like_copies():
    X = walks(4, 20)
    assert_allclose(ws.average(X, sample_weight=[2, 0, 1, 3]), ws.average(X[[0, 0, 2, 3, 3, 3]]))


def test_euclidean_is_the_mean_of_the_normalised_cases():
    X = walks(5, 12)
    expected = (X - X.mean(axis=1, keepdims=True)).mean(axis=0)
    assert_allclose(ws.average(X, measure="euclidean", normalize="center"), expected)


def test_the_layout_is_the_cases_own():
    X = walks(5, 12, 2)
    assert ws.average(X[:, :, 0]).shape == (12,)
    assert ws.average(X[:, :, :1], length=7).shape == (7, 1)
    assert_array_equal(ws.average(X.mT, channels_first=True, init=X[1].T).T, ws.average(X, init=X[1]))


def test_a_window_may_be_a_duration():
    X = walks(4, 24)
    days = [pd.Series(day, pd.date_range("2024-01-01", periods=24, freq="h")) for day in X]
    assert_array_equal(ws.average(days, window="2h"), ws.average(X, window=2))


@pytest.mark.parametrize("scale", [2.0**-900, 2.0**900])
def test_any_scale(scale):
    X = walks(5, 12)
    assert_array_equal(ws.average(X * scale), ws.average(X) * scale)


def test_one_case_or_copies_of_it_are_their_own_average():
    series = walks(1, 9)[0]
    for count in 1, 7:
        assert_array_equal(ws.average([series] * count), series)


@pytest.mark.parametrize("effort", [1000, 20_000])
def test_threads_and_batches_change_no_bit(monkeypatch, effort):
    X = walks(30, 20)
    expected = ws.average(X, threads=1)
    monkeypatch.setattr(paths, "CALL_EFFORT", effort)
    monkeypatch.setattr(paths, "LEAST_SHARED_EFFORT", 0)
    assert_array_equal(ws.average(X, threads=3), expected)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([[0, 1, 2], [0, np.nan, 2]], {}, r"X\[1\].*gap"),
        ([], {}, "no cases|empty"),
        ([[0, 1, 2]], {"measure": "ddtw"}, "k-medoids"),
        ([[0, 1, 2]], {"init": np.ones((3, 2))}, "init must be one series with the cases' 1 channel"),
        ([[0, 1, 2]], {"init": [0, np.nan, 1]}, "init.*gap"),
        ([[0, 1, 2]], {"length": 0}, "length must be"),
        ([[0, 1, 2]], {"length": 10**12}, "Ask for fewer"),
        ([[0, 1, 2]], {"length": 2, "measure": "euclidean"}, "equal lengths"),
        ([[0, 1, 2]], {"sample_weight": [0]}, "sample_weight"),
        ([[0, 1, 2]], {"tol": 1}, "tol must be"),
        ([[0, 1, 2]], {"window": "2h"}, "no times"),
    ],
)
def test_errors_name_their_cause(X, options, message):
    with pytest.raises((ValueError, MemoryError), match=message):
        ws.average(X, **options)


@pytest.mark.parametrize("shape", [(5,), (5, 1)])
def test_a_column_with_a_series_in_each_cell_keeps_their_layout(shape):
    column = pd.Series(list(walks(3, *shape)))
    for X in column, column.to_numpy():
        assert ws.average(X).shape == shape
        assert ws.KMeans(2, random_state=0).fit(X).cluster_centers_.shape == (2, *shape)

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

import warpseek as ws
from warpseek.kernels import filter_bank
from warpseek.learn import kernel_ridge, ridge, views

Classifier = ws.KernelRidgeClassifier


def waves(cases, length=40, classes=3):
    """The class is the frequency."""
    rng, y = np.random.default_rng(0), np.arange(cases) % classes
    phases = np.linspace(0, 2 * np.pi, length) * (y[:, None] + 1) + rng.normal(0, 0.3, (cases, 1))
    return np.sin(phases) + rng.normal(0, 0.2, phases.shape), y


def refitted_error(features, targets, penalty):
    error = 0
    for case in range(len(features)):
        rest, wanted = np.delete(features, case, axis=0), np.delete(targets, case, axis=0)
        weights = np.linalg.solve(rest.T @ rest + penalty * np.eye(rest.shape[1]), rest.T @ wanted)
        error += np.square(features[case] @ weights - targets[case]).sum()
    return error


@pytest.mark.parametrize("landmarks", [30, 12])
@pytest.mark.parametrize(("noise", "classes"), [(0, 2), (2, 3), (0.1, 15)])
def test_the_penalty_is_that_of_refitting_without_each_case(landmarks, noise, classes):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(30, 2))
    codes = (points[:, 0] + rng.normal(0, noise, 30)).argsort().argsort() * classes // 30
    targets = np.eye(classes)[codes] - np.eye(classes)[codes].mean(axis=0)
    kernel = np.exp(-np.linalg.norm(points[:, None] - points[:landmarks], axis=2) / 2)
    among = kernel if landmarks == len(points) else kernel[:landmarks].copy()
    features = np.linalg.solve(np.linalg.cholesky(among), kernel.T).T
    best = min(ridge.PENALTIES, key=lambda penalty: refitted_error(features, targets, penalty))
    expected = np.linalg.solve(kernel.T @ kernel + best * among, kernel.T @ targets)
    weights, penalty, error = ridge.solve_ridge(among, kernel, codes)
    assert (penalty, error) == (best, pytest.approx(refitted_error(features, targets, best) / np.square(targets).sum()))
    assert_allclose(weights, expected, atol=1e-6)


def test_a_negative_eigenvalue_that_equals_a_penalty_does_no_harm(monkeypatch):
    monkeypatch.setattr(ridge, "PENALTIES", np.array([1.0]))
    kernel = np.array([[0.0, 1], [1, 0]])  # The eigenvalues are ±1.
    weights = ridge.solve_ridge(kernel, kernel, np.arange(2)).weights
    assert_allclose(kernel @ weights, (np.eye(2) - 0.5) / 2)


@pytest.mark.parametrize("options", [{}, {"max_landmarks": 9}, *({"measures": [view]} for view in views.VIEWS)])
def test_it_tells_frequencies_apart(options):
    X, y = waves(90)
    assert Classifier(**options).fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.95


def test_a_measure_that_is_noise_gets_little_weight():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = np.sin(np.arange(200) * np.where(y, 1, 1.2)[:, None] + rng.uniform(0, 7, (60, 1))) + rng.normal(size=(60, 200))
    model = Classifier(["orderless", ws.Described(lambda series: series * 0 + series[0], score="descriptors")]).fit(
        X, y
    )
    assert model.measure_weights_[0] > 0.95


def test_many_channels():
    X, y = waves(40)
    X = X[:, :, None] * np.arange(1, 31) + np.random.default_rng(0).normal(size=(40, 40, 30))
    assert Classifier(["warped"]).fit(X[:20], y[:20]).score(X[20:], y[20:]) > 0.9


def test_measures_of_ones_own_use_the_window():
    X, y, queries = [[0, 0, 9, 0, 0], [0, 1, 1, 1, 0]], ["peak", "flat"], [[0, 9, 0, 0, 0]]
    assert Classifier(["dtw", ws.DTW()], window=1).fit(X, y).predict(queries) == ["peak"]
    assert Classifier(["dtw"], window=0).fit(X, y).predict(queries) == ["flat"]


def test_a_case_scores_the_same_alone_in_any_block_and_after_pickling(monkeypatch):
    X, y = waves(40)
    X = [np.column_stack((series, series[::-1]))[: 30 + case % 9] for case, series in enumerate(X)]
    scores = Classifier(max_landmarks=12, n_jobs=1).fit(X, y).decision_function(X)
    monkeypatch.setattr(kernel_ridge, "_BLOCK", 7)
    model = pickle.loads(pickle.dumps(Classifier(max_landmarks=12, n_jobs=3).fit(X, y)))
    assert_allclose(model.decision_function(X), scores, atol=1e-4)
    assert_allclose(model.decision_function(X[5:6]), scores[5:6], atol=1e-4)


@pytest.mark.parametrize("scale", [2.0**-900, 2.0**900])
def test_each_channels_unit_is_of_no_account(scale):
    X, y = waves(20)
    X = np.dstack((X, X[:, ::-1]))
    scores = [Classifier().fit(cases, y).decision_function(cases) for cases in (X, X * [scale, 1])]
    assert_allclose(*scores, atol=1e-4)


def test_every_class_has_landmarks_in_proportion():
    y = np.repeat([0, 1, 2], [60, 30, 1])
    assert np.bincount(y[Classifier(max_landmarks=10).fit(waves(91)[0], y).landmarks_]).tolist() == [6, 3, 1]


@pytest.mark.parametrize(
    ("X", "y", "expected"),
    [
        ([[1, 2, 3]], ["a"], ["a"]),
        ([[1, 2, 3]] * 3, ["b", "a", "b"], ["b"] * 3),
        ([[0], [1], [9]], [0, 0, 1], [0, 0, 1]),
        ([[5, 5], [7, 7, 7]], [0, 1], [0, 1]),
    ],
)
def test_degenerate_sets(X, y, expected):
    assert Classifier().fit(X, y).predict(X).tolist() == expected


def test_nothing_is_held_for_each_case_and_class():
    X = np.random.default_rng(0).normal(size=(10_000, 4))
    model = Classifier(["euclidean"], max_landmarks=16, n_jobs=1)
    model.fit(X[:9], np.arange(9))
    tracemalloc.start()
    model.fit(X, np.arange(len(X))).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2 / 2  # Half a byte for each case and class.


@pytest.mark.kernels
@pytest.mark.parametrize("length", [1, 17, 70])
def test_the_filter_bank_counts_what_numpy_does(length):
    rng, dilation, width = np.random.default_rng(0), 3, (length // filter_bank.LANES + 2) * filter_bank.LANES
    padded = rng.integers(-3, 4, (2, width + 40)).astype(np.float32)
    taps, levels = (rng.integers(-2, 3, (3, count)).astype(np.float32) for count in (filter_bank.TAPS, 2))
    responses, counts = np.empty((2, 3, width), np.float32), np.empty((2, 3, 2, 4), np.float32)
    edges = np.arange(5) * length // 4
    filter_bank.fill_responses(padded, 2, taps, dilation, responses)
    filter_bank.count_above(responses, levels, edges, counts)
    expected = (padded[:, 2 + np.arange(length)[:, None] + dilation * np.arange(filter_bank.TAPS)] @ taps.T).mT
    parts = np.split(expected[:, :, None] > levels[:, :, None], edges[1:-1], axis=3)
    assert_array_equal(counts, np.stack([part.sum(axis=3) for part in parts], axis=3))


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"measures": []}, [[0, 1], [1, 2]], "measures must be"),
        ({"measures": ["wraped"]}, [[0, 1], [1, 2]], "wraped"),
        ({"measures": ["euclidean"]}, [[0, 1], [1, 2, 3]], "equal lengths"),
        ({"max_landmarks": 0}, [[0, 1], [1, 2]], "max_landmarks must be"),
        ({"window": 3}, [[0, 1], [1, 2]], "window.*measures"),
        ({}, [[0, 1], [1, np.nan, 2]], r"X\[1\].*gap"),
    ],
)
def test_errors_name_their_cause(options, X, message):
    with pytest.raises(ValueError, match=message):
        Classifier(**options).fit(X, [0, 1])


def test_an_unfitted_model_says_so():
    with pytest.raises(NotFittedError):
        Classifier().predict([[0, 1]])

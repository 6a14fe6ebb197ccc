import pickle
from itertools import combinations_with_replacement
from unittest.mock import Mock

import numpy as np
import pytest
from naive import measures as naive
from scipy.optimize import LinearConstraint, milp
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import warpseek as ws
from warpseek.papers.baselines import SC_DTW, DDDTWClassifier, LBMClassifier, TDVMClassifier, shape_context
from warpseek.papers.baselines.resampling import resampled
from warpseek.papers.baselines.tdvm import discrete_svm, fixed_path

CLASSIFIERS = [TDVMClassifier(), LBMClassifier(), DDDTWClassifier()]
every_classifier = pytest.mark.parametrize("classifier", CLASSIFIERS, ids=repr)


def waves(seed):
    """Ragged two-channel cases of three classes."""
    generator = np.random.default_rng(seed)
    cycles = np.tile([1, 2, 3], 8)
    phases = [np.linspace(0, 2 * np.pi * count, generator.integers(20, 30)) for count in cycles]
    X = [np.column_stack([np.sin(t), np.cos(t)]) + generator.normal(0, 0.1, (len(t), 2)) for t in phases]
    return X, np.array(["one", "two", "three"])[cycles - 1]


@every_classifier
def test_it_learns_ragged_multichannel_classes_and_pickles(classifier):
    fitted = pickle.loads(pickle.dumps(clone(classifier).fit(*waves(0))))
    assert fitted.score(*waves(1)) > 0.9
    assert fitted.classes_.tolist() == ["one", "three", "two"]


@every_classifier
def test_it_takes_either_layout_in_a_grid_search(classifier):
    X, y = waves(0)
    search = GridSearchCV(classifier, {"channels_first": [True]}, cv=2, error_score="raise")
    assert search.fit([case.T for case in X], y).best_score_ == cross_val_score(classifier, X, y, cv=2).mean()


@every_classifier
def test_one_class_and_flat_series_are_no_trouble(classifier):
    assert clone(classifier).fit(np.ones((2, 5)), [7, 7]).predict(np.zeros((3, 4))).tolist() == [7, 7, 7]


@every_classifier
def test_misuse_is_named(classifier):
    X, y = waves(0)
    with pytest.raises(NotFittedError):
        classifier.predict(X)
    with pytest.raises(ValueError, match="24 cases but y has 23"):
        clone(classifier).fit(X, y[1:])
    with pytest.raises(ValueError, match="1 channel"):
        clone(classifier).fit(X, y).predict(np.ones((2, 20)))


@pytest.mark.parametrize(
    ("classifier", "message"),
    [
        (TDVMClassifier(n_steps=1), "n_steps"),
        (TDVMClassifier(penalty=0), "penalty"),
        (LBMClassifier(window=2.0), "window"),
        (DDDTWClassifier(n_steps=0), "n_steps"),
        (DDDTWClassifier(), r"X\[1\] is too short"),
    ],
)
def test_bad_parameters_and_short_series_are_refused(classifier, message):
    with pytest.raises(ValueError, match=message):
        classifier.fit([[0, 1, 2], [1, 0]], [0, 1])


@pytest.mark.parametrize(
    ("classifier", "step"),
    list(zip(CLASSIFIERS, ["tdvm.discrete_svm", "lbm.resampled", "dd_dtw.pairwise"], strict=True)),
)
def test_an_interrupted_fit_leaves_no_model(classifier, step, monkeypatch):
    X, y = waves(0)
    fitted = clone(classifier).fit(X, y)
    monkeypatch.setattr(f"warpseek.papers.baselines.{step}", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        fitted.fit(X, y)
    monkeypatch.undo()
    with pytest.raises(NotFittedError):
        fitted.predict(X)


def test_resampling_keeps_the_ends_and_interpolates():
    assert resampled([np.array([[0.0], [2], [8]])], 5).ravel().tolist() == [0, 1, 2, 5, 8]


def test_lbm_is_the_nearest_neighbour_by_lb_keogh():
    training, new = np.random.default_rng(0).normal(size=(2, 12, 20, 3))
    nearest = [np.argmin([ws.lb_keogh(case, other, window=2) for other in training]) for case in new]
    assert LBMClassifier().fit(training, range(12)).predict(new).tolist() == nearest


def test_dd_dtw_chooses_its_weights_by_leave_one_out_and_uses_them():
    generator = np.random.default_rng(3)
    y = np.arange(16) % 2
    X, new = generator.normal(size=(2, 16, 8)) * (1 + y[:, None]) + 3 * generator.normal(size=(2, 16, 1))

    def distances(cases):
        return [naive.pairwise(np.diff(cases, order), np.diff(X, order)) for order in range(3)]

    within = np.array(distances(X)) + 1e9 * np.eye(16)
    grid = [(a / 4, b / 4, (4 - a - b) / 4) for a in range(5) for b in range(5 - a)]
    best = max(grid, key=lambda weights: (np.sum(y[np.tensordot(weights, within, 1).argmin(1)] == y), weights))
    fitted = DDDTWClassifier(n_steps=4).fit(X, y)
    assert tuple(fitted.weights_) == best != (1, 0, 0)
    assert fitted.predict(new).tolist() == y[np.tensordot(best, distances(new), 1).argmin(1)].tolist()


@pytest.mark.parametrize(("length", "steps"), [(1, 3), (3, 6), (6, 6), (9, 5), (7, 2)])
def test_a_fixed_path_is_the_cheapest_with_that_many_steps(length, steps):
    generator = np.random.default_rng(length)
    series, template = generator.normal(size=(length, 2)), generator.normal(size=(steps, 2))
    paths = [[0, *inner, length - 1] for inner in combinations_with_replacement(range(length), steps - 2)]
    allowed = [path for path in paths if np.diff(path).max() <= np.ceil(2 * (length - 1) / (steps - 1))]
    assert fixed_path(series, template).tolist() == min(allowed, key=lambda p: np.sum((series[p] - template) ** 2))


def test_the_discrete_svm_makes_the_fewest_errors_where_a_plain_svm_is_pulled_away():
    signs = np.repeat([-1.0, 1, 1], [10, 10, 1])
    table = np.concatenate([np.linspace(-3, -0.2, 10), np.linspace(0.2, 3, 10), [-9]])[:, None]
    margins = LinearConstraint(np.column_stack([table[:, 0] * signs, signs, 1000 * np.eye(21)]), lb=1)
    counted = np.r_[0, 0, np.ones(21)]
    fewest = milp(counted, constraints=margins, integrality=counted, bounds=(np.r_[-50, -50, np.zeros(21)], 50)).fun

    def errors(rounds):
        weights, bias, _ = discrete_svm(table, signs, 0.01, rounds)
        return np.sum(signs * (table @ weights + bias) < 1 - 1e-6)

    assert errors(10) == round(fewest) == 1 < errors(1)


def test_a_shape_context_counts_the_other_points_by_ring_and_angle():
    # The points are (0, 0), (0.5, 1) and (1, 0), whose mean distance is 1.079: the peak lies in the outermost ring
    # at 63°, and the far end in the ring inside it at 0°.
    expected = np.zeros((5, 12))
    expected[4, 2] = expected[3, 0] = 0.5**0.5
    assert shape_context(np.array([[3.0], [7], [3]]))[0] == pytest.approx(expected.ravel())


def test_sc_dtw_aligns_by_shape_and_scores_on_values():
    x = np.random.default_rng(0).integers(0, 64, 16).astype(float)
    alignment = ws.align(x, 2 * x + 8, measure=SC_DTW)
    assert alignment.path.tolist() == [[i, i] for i in range(16)]
    assert alignment.distance == pytest.approx(np.linalg.norm(x + 8))
    with pytest.raises(ValueError, match="one channel"):
        shape_context(np.ones((5, 2)))
    with pytest.raises(ValueError, match=r"SC-DTW on 5,000,000 samples needs .* GB"):
        shape_context(np.ones((5_000_000, 1)))

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from naive import voting
from sklearn.exceptions import NotFittedError

import warpseek as ws
from warpseek.inputs.collections import as_collection
from warpseek.learn.labels import as_labels
from warpseek.learn.neighbors import finder
from warpseek.learn.neighbors.index import NeighborIndex
from warpseek.learn.tuning import LeaveOneOut, candidate_radii
from warpseek.measures import Measure, as_measure


def make_problem(seed):
    rng = np.random.default_rng(seed)
    count, length, spread, channels = rng.integers(6, 30), rng.integers(3, 25), rng.choice([0, 4]), rng.choice([1, 2])
    sizes = length + rng.integers(0, spread + 1, count)
    steps = rng.choice([1, 1000])  # One makes ties common.
    return [rng.integers(-steps, steps + 1, (size, channels)).cumsum(axis=0) for size in sizes], rng.integers(
        0, 3, count
    )


@pytest.mark.parametrize(
    "measure",
    ["dtw", "ddtw", "mdc", "dtw_independent", Measure()],
    ids=["dtw", "ddtw", "mdc", "independent", "undeclared"],
)
@settings(max_examples=25)
@given(
    seed=st.integers(0, 2**32), count=st.sampled_from([1, 1, 2, 5]), weights=st.sampled_from(["uniform", "distance"])
)
def test_every_radius_scores_as_on_its_own_matrix(measure, seed, count, weights):
    X, y = make_problem(seed)
    radii = list(range(max(map(len, X)) + 1))
    expected = [
        voting.right_when_left_out(ws.pairwise(X, measure=measure, window=radius), y, count, weights)
        for radius in radii
    ]
    index = NeighborIndex(as_collection(X, "X"), as_measure(measure), False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finder, "_MOST_LOWER_BOUNDS", 500)  # Several blocks.
        trial = LeaveOneOut(index, as_labels(y), count, weights, 1)
        wrong = trial.errors(np.array(radii), np.arange(len(y)))
        assert (~wrong).sum(axis=1).tolist() == expected
        assert trial.errors(np.array(radii[::2]), np.arange(1, len(y), 2)).tolist() == wrong[::2, 1::2].tolist()
    model = ws.KNeighborsClassifier(count, measure=measure, window="auto", weights=weights).fit(X, y)
    assert model.window_ == np.argmax(expected)
    assert type(model.window_) is int


@given(wrong=arrays(bool, st.tuples(st.integers(1, 12), st.integers(1, 6)), fill=st.nothing()))
def test_dropping_radii_early_never_drops_the_least_best_one(wrong):
    index = NeighborIndex(as_collection(np.ones((wrong.shape[1], 3)), "X"), ws.MDC(), False)
    trial = LeaveOneOut(index, as_labels(range(wrong.shape[1])), 1, "uniform", 1)
    trial.errors = lambda radii, cases: wrong[np.ix_(radii, cases)]
    assert trial.best_radius(np.arange(len(wrong))) == wrong.sum(axis=1).argmin()


@pytest.mark.parametrize("length", [1, 24, 100, 275, 1000])
def test_radii_are_each_percent_rounded_up(length):
    assert candidate_radii(length).tolist() == sorted({math.ceil(percent * length / 100) for percent in range(101)})


def test_the_learned_window_is_the_one_used():
    X, y = [[0, 9, 0, 0, 0], [0, 0, 9, 0, 0], [0, 1, 1, 1, 0], [0, 1, 2, 1, 0]], list("AABB")
    model = ws.KNeighborsClassifier(window="auto").fit(X, y)
    assert model.window_ == 1
    assert model.kneighbors([[0, 0, 0, 9, 0]])[1].tolist() == [[1]]  # A wider band would tie with case 0.


def test_auto_needs_a_fit_of_its_own():
    model = ws.KNeighborsClassifier().fit([[0, 1], [1, 0]], [0, 1]).set_params(window="auto")
    with pytest.raises(NotFittedError, match="fit"):
        model.predict([[0, 1]])

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import voting
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import warpseek as ws

Classifier = ws.KNeighborsClassifier
PULSES = [[0, 0, 9, 0, 0], [0, 1, 1, 1, 0]]


def shifted_pulses(count=24):
    """A tall pulse or a low one, anywhere: only warping tells them apart."""
    y = np.arange(count) % 2
    X = np.zeros((count, count + 2))
    X[np.arange(count), np.arange(count) + 1] = 5 + y
    return X, y


def test_a_bound_on_values_does_not_prune_slopes():
    model = Classifier(measure="ddtw").fit([[10, 11, 12, 13], [0, 2, 1, 3]], ["A", "B"])
    assert model.predict([[0, 1, 2, 3]]).tolist() == ["A"]
    assert model.kneighbors([[0, 1, 2, 3]])[0].tolist() == [[0]]


def test_a_ragged_training_set():
    assert Classifier().fit([[0, 1, 0], [5, 5, 6, 5]], ["A", "B"]).predict([[0, 0, 1, 1, 0]]).tolist() == ["A"]


def test_set_params_takes_effect():
    model = Classifier(window=0).fit(PULSES, ["A", "B"])
    assert model.predict([[0, 9, 0, 0, 0]]).tolist() == ["B"]
    assert model.set_params(window=1).predict([[0, 9, 0, 0, 0]]).tolist() == ["A"]
    assert model.predict([[0, 9, 9, 9, 0]]).tolist() == ["A"]
    assert model.set_params(normalize=True).predict([[0, 9, 9, 9, 0]]).tolist() == ["B"]
    assert model.set_params(normalize=False, measure="euclidean").predict([[0, 9, 0, 0, 0]]).tolist() == ["B"]


@given(
    seed=st.integers(0, 2**32),
    count=st.integers(1, 6),
    classes=st.sampled_from([3, 9]),
    weights=st.sampled_from(["uniform", "distance"]),
)
def test_votes(seed, count, classes, weights):
    rng = np.random.default_rng(seed)
    X, queries, y = rng.integers(0, 3, (20, 4)), rng.integers(0, 3, (10, 4)), rng.integers(0, classes, 20)
    predicted = Classifier(count, weights=weights).fit(X, y).predict(queries)
    assert predicted.tolist() == voting.predict(ws.pairwise(queries, X), y, count, weights)


@pytest.mark.parametrize(
    ("weights", "query", "shares"),
    [
        ("uniform", 0, [1 / 3, 2 / 3]),
        ("distance", 0, [4 / 7, 3 / 7]),
        ("distance", 2, [0, 1]),
        (np.square, 0, [1 / 21, 20 / 21]),
    ],
)
def test_shares(weights, query, shares):
    model = Classifier(3, weights=weights).fit([[1], [2], [4]], ["a", "b", "b"])
    assert_allclose(model.predict_proba([[query]]), [shares])


@pytest.mark.parametrize(
    "y",
    [["b", "a"], [True, False], [2.0, -1.0], [1, "1"], [(1, 2), (3,)], pd.Series(["b", "a"], [7, 3], "category")],
    ids=str,
)
def test_labels_of_any_type(y):
    model = Classifier().fit(PULSES, y)
    assert model.predict(PULSES).tolist() == list(y)
    assert model.score(PULSES[::-1], y) == 0
    assert model.score(PULSES, y) == 1


def test_every_layout_gives_the_same_neighbours():
    X = np.random.default_rng(0).normal(size=(6, 9, 2))
    padded = np.concatenate([X, np.full((6, 2, 2), np.nan)], axis=1)
    expected = Classifier(2).fit(X, range(6)).kneighbors(X)
    for cases, channels_first in (list(X), None), (padded, None), (X.transpose(0, 2, 1), True):
        assert_array_equal(
            Classifier(2, channels_first=channels_first).fit(cases, range(6)).kneighbors(cases), expected
        )


def test_the_model_keeps_its_own_copy_and_pickles():
    X, y = shifted_pulses()
    model = Classifier(window="auto").fit(X, y)
    queries = X.copy()
    X[:] = 0
    for copy in model, pickle.loads(pickle.dumps(model)):
        assert_array_equal(copy.predict(queries), y)


def test_model_selection():
    X, y = shifted_pulses()
    ragged = [np.column_stack([x, x])[: len(x) - (case < 9)] for case, x in enumerate(X)]
    assert cross_val_score(make_pipeline(ws.LDML(), Classifier()), ragged, y, cv=3).tolist() == [1, 1, 1]
    assert GridSearchCV(Classifier(), {"window": [0, None]}, cv=3).fit(X, y).best_params_ == {"window": None}
    search = GridSearchCV(Classifier(), {"measure": ["euclidean", ws.DTW(), ws.MDC(context=3)]}, cv=3).fit(X, y)
    assert search.best_params_ == {"measure": ws.DTW()}


@pytest.mark.parametrize("window", [None, "auto"])
@pytest.mark.parametrize("y", [["a"], ["a", "a", "a"], ["a", "a", "b"], ["a", "b", "c"]], ids="".join)
def test_one_class_or_one_case(y, window):
    X = [[0, 1], [5, 6], [9, 9]][: len(y)]
    assert Classifier(window=window).fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({"n_neighbors": 3}, PULSES, [0, 1], "n_neighbors is 3, but there are only 2"),
        ({"n_neighbors": 0}, PULSES, [0, 1], "n_neighbors must be at least 1"),
        ({}, PULSES, [0, 1, 2], "2 cases but y has 3 labels"),
        ({}, PULSES, [0, np.nan], "no label .* case 1"),
        ({}, PULSES, ["a", None], "no label .* case 1"),
        ({}, PULSES, pd.Series(["a", None], dtype="string"), "no label .* case 1"),
        ({}, PULSES, [0.5, 1], "continuous"),
        ({}, [[0, 1, 2], [0, np.nan, 2]], [0, 1], r'X\[1\] has a gap .* sample 1.*fill="linear"'),
        ({}, np.zeros((5, 1, 150)), range(5), "channels_first"),
        ({"measure": "euclidean"}, [[0, 1], [0, 1, 2]], [0, 1], r"equal lengths.*X\[1\] has 3"),
        ({"measure": "mdc"}, [[0, 1, 2], [0, 1]], [0, 1], r"X\[1\] is too short"),
        ({"window": "best"}, PULSES, [0, 1], 'window must be "auto"'),
        ({"window": -1}, PULSES, [0, 1], "window must be at least 0"),
        ({"weights": "rank"}, PULSES, [0, 1], "weights must be"),
        ({"n_jobs": 0}, PULSES, [0, 1], "n_jobs must be"),
    ],
)
def test_fit_names_what_is_wrong(options, X, y, message):
    with pytest.raises(ValueError, match=message):
        Classifier(**options).fit(X, y)


@pytest.mark.parametrize(
    ("options", "call", "message"),
    [
        ({}, lambda model: model.predict(np.zeros((5, 1))), r"single series, pass \[X\]"),
        ({}, lambda model: model.predict(np.zeros((1, 1, 5))), "5 channels, .* channels_first=True"),
        ({}, lambda model: model.score(np.zeros((1, 5)), [b"A"]), "labels such as b'A'"),
        ({}, lambda model: model.predict(np.zeros((1, 5, 2))), "2 channels, but KNeighborsClassifier was fitted on 1"),
        ({}, lambda model: model.predict([0, 1, 0]), r"pass \[X\]"),
        ({}, lambda model: model.kneighbors(n_neighbors=2), "only 1 other training"),
        ({}, lambda model: model.score(PULSES, ["0", "1"]), "both as text"),
        ({"measure": "euclidean"}, lambda model: model.predict([[0, 1]]), r"has 5 samples and X\[0\] has 2"),
        ({"weights": np.negative}, lambda model: model.predict([[7]]), "not negative"),
        ({"weights": np.sum}, lambda model: model.predict([[7]]), "shape"),
    ],
)
def test_use_names_what_is_wrong(options, call, message):
    model = Classifier(**options).fit(PULSES, [0, 1])
    with pytest.raises(ValueError, match=message):
        call(model)


def test_a_failed_fit_leaves_no_mix_of_two_models():
    model = Classifier(2).fit(PULSES, [0, 1])
    with pytest.raises(ValueError, match="n_neighbors"):
        model.fit(np.zeros((1, 5, 2)), [0])
    with pytest.raises(NotFittedError, match="not fitted"):
        model.predict(np.zeros((1, 5, 2)))


def test_a_case_with_fewer_samples_than_channels_is_classified_alone_as_in_company():
    model = Classifier().fit([np.zeros((9, 4)), np.ones((9, 4))], ["low", "high"])
    assert model.predict([np.ones((2, 4))]).tolist() == ["high"]


def test_score_needs_a_weight_for_each_case():
    model = Classifier().fit([[0, 0], [1, 1]], [0, 1])
    assert model.score([[0, 0], [1, 1]], [0, 0], sample_weight=[3, 1]) == 0.75
    with pytest.raises(ValueError, match=r"sample_weight .* 2 cases"):
        model.score([[0, 0], [1, 1]], [0, 0], sample_weight=[1])


@pytest.mark.parametrize("estimator", [ws.KNeighborsClassifier, ws.LDML, ws.LMNN])
def test_frames_with_reordered_columns_are_refused(estimator):
    pandas = pytest.importorskip("pandas")
    cases = [pandas.DataFrame(case, columns=["a", "b"]) for case in np.random.default_rng(0).normal(size=(8, 9, 2))]
    model = estimator().fit(cases, [0, 1] * 4)
    use = getattr(model, "predict", None) or model.transform
    assert len(use(cases)) == 8
    with pytest.raises(ValueError, match="same order"):
        use([case[["b", "a"]] for case in cases])


def test_dates_in_different_units_are_the_same_labels():
    X, days = np.diag([1, 2, 3, 4]), np.array(["2024-01-01", "2024-01-02"] * 2, "M8[D]")
    assert ws.KNeighborsClassifier().fit(X, days).score(X, days.astype("M8[ns]")) == 1


@pytest.mark.filterwarnings("error")
def test_the_largest_weights_vote_like_any_others():
    model = ws.KNeighborsClassifier(4, weights=lambda distances: np.full_like(distances, 1e308))
    assert model.fit([[0], [1], [2], [3]], list("aaab")).predict_proba([[0]]).tolist() == [[0.75, 0.25]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("measure", ["dtw", "dtw_independent"])
def test_a_distance_beyond_float64_is_an_error(measure):
    model = ws.KNeighborsClassifier(measure=measure).fit([np.zeros((2, 2)), np.ones((2, 2))], [0, 1])
    with pytest.raises(ValueError, match="overflows float64"):
        model.kneighbors([np.full((2, 2), 1e308)])


@pytest.mark.parametrize("count", [1, 3])
def test_predicting_holds_no_vote_for_each_case_and_class(count):
    X = np.random.default_rng(0).normal(size=(10_000, 4))
    model = Classifier(count, window=0, weights="distance", n_jobs=1).fit(X, np.arange(len(X)))
    model.predict(X[:9])
    tracemalloc.start()
    predicted = model.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(predicted, np.arange(len(X)))
    assert peak < len(X) ** 2 / 5  # A fifth of a byte for each case and class.


def test_a_pickle_of_a_later_release_is_refused():
    with pytest.raises(ValueError, match="later warpseek"):
        Classifier().__setstate__({"_version": 2})

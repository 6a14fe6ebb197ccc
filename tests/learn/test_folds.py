import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

import warpseek as ws
from warpseek.learn.folds import predict_by_folds, stratified_folds


@given(y=st.lists(st.sampled_from("abcd"), min_size=5, max_size=40), count=st.integers(2, 5), seed=st.integers(0, 9))
def test_folds_share_out_each_class_evenly(y, count, seed):
    folds = stratified_folds(y, count, seed)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))
    assert all(sorted([*train, *test]) == list(range(len(y))) for train, test in folds)
    for members in [np.array(y) == label for label in set(y)] + [np.ones(len(y))]:
        assert np.ptp([members[test].sum() for _, test in folds]) <= 1


def test_the_seed_decides_the_folds():
    first, again, other = (stratified_folds([0, 1] * 20, seed=seed)[0][1].tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_no_case_helps_to_predict_itself():
    X, y = [[0], [1], [10], [11]], ["a", "b", "c", "d"]
    assert predict_by_folds(KNeighborsClassifier(1), X, y, stratified_folds(y, 4)).tolist() == ["b", "a", "d", "c"]


@pytest.mark.parametrize(("folds", "message"), [(1, "at least 2"), (4, "at most the number of cases, 3")])
def test_impossible_fold_counts(folds, message):
    with pytest.raises(ValueError, match=message):
        stratified_folds([0, 1, 0], folds)


@pytest.mark.parametrize("faulty", range(1, 10))
@pytest.mark.parametrize(
    ("measure", "case", "message"),
    [
        ("ddtw", [0, 1], r"X\[{}\] is too short"),
        ("euclidean", [0, 1], r"X\[0\] has 4 samples and X\[{}\] has 2"),
        ("dtw", [0, np.nan, 1], r"X\[{}\] has a gap"),
        ("dtw", ["a", "b"], r"X\[{}\] must hold real numbers"),
        (ws.Described(lambda series: np.ones(4)), [0, 1], "descriptor of case {} must"),
    ],
)
def test_an_error_gives_the_place_of_a_case_in_the_whole_set(measure, case, message, faulty):
    X, y = [[0, 1, 2, 3]] * 10, [0, 1] * 5
    X[faulty] = case
    with pytest.raises((ValueError, TypeError), match=message.format(faulty)):
        predict_by_folds(ws.KNeighborsClassifier(measure=measure), X, y, stratified_folds(y))


def test_an_error_that_only_a_fold_has_is_kept():
    with pytest.raises(ValueError, match="only 3 training cases"):
        predict_by_folds(ws.KNeighborsClassifier(4), np.eye(4), [0, 1] * 2, stratified_folds([0, 1] * 2, 4))

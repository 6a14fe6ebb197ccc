import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive.pairs import MEASURES, collections, windows

import warpseek as ws
from warpseek.compare import tiles
from warpseek.inputs.collections import as_collection


def one_by_one(X, Y, **options):
    return [[ws.distance(x, y, **options) for y in Y] for x in X]


def ragged(count, channels=1):
    rng = np.random.default_rng(count)
    return [rng.normal(size=(length, channels)) for length in rng.integers(5, 40, count)]


@pytest.mark.parametrize(
    "measure", [pytest.param("mdc", marks=pytest.mark.kernels), "dtw_independent", *MEASURES], ids=str
)
@settings(max_examples=25)
@given(X=collections(st.integers(2, 19)), window=windows, normalize=st.sampled_from([False, True, "center"]))
def test_entries_are_the_distances_to_the_bit(measure, X, window, normalize):
    options = {"measure": measure, "window": window, "normalize": normalize, "channels_first": False}
    expected = np.array(one_by_one(X, X, **options))
    assert ws.pairwise(X, **options).tolist() == expected.tolist()
    cut = len(X) // 3 + 1
    assert ws.pairwise(X[:cut], X[cut:], **options).tolist() == expected[:cut, cut:].tolist()


@pytest.mark.parametrize("length", [1, 2, 50])
@pytest.mark.parametrize("channels", [1, 3])
def test_euclidean_matrices(length, channels):
    X = np.random.default_rng(0).normal(size=(11, length, channels))
    found = ws.pairwise(X, measure="euclidean", channels_first=False)
    assert found.tolist() == one_by_one(X, X, window=0, channels_first=False)
    assert found == pytest.approx(np.sqrt(((X[:, None] - X) ** 2).sum(axis=(2, 3))))


@pytest.mark.parametrize("budget", [1, 30_000, 300_000])
@pytest.mark.parametrize("threads", [1, 3])
def test_tiles_and_threads_change_nothing(budget, threads, monkeypatch):
    X, Y = ragged(37), ragged(21)
    within, between = one_by_one(X, X, window=0.2), one_by_one(X, Y, window=0.2)
    monkeypatch.setattr(tiles, "CALL_EFFORT", budget)
    assert ws.pairwise(X, window=0.2, threads=threads).tolist() == within
    assert ws.pairwise(X, Y, window=0.2, threads=threads).tolist() == between


def test_each_pair_is_counted_once(monkeypatch):
    counts = []
    monkeypatch.setattr(tiles, "CALL_EFFORT", 100_000)
    monkeypatch.setattr("warpseek.runners.progress.Progress.advance", lambda _, pairs: counts.append(pairs))
    ws.pairwise(ragged(37), progress=True)
    assert len(counts) > 1
    assert sum(counts) == 37 * 36 // 2


def test_a_cluster_gives_the_same_matrix(monkeypatch):
    distributed = pytest.importorskip("distributed")
    X = ragged(30, channels=2)
    expected = ws.pairwise(X, measure="mdc")
    monkeypatch.setattr(tiles, "_MOST_ENTRIES", 100)
    with distributed.Client(processes=False, n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        assert ws.pairwise(X, measure="mdc", client=client).tolist() == expected.tolist()


@pytest.mark.parametrize("measure", ["dtw", "mdc"])
def test_one_extreme_case_disturbs_no_other(measure):
    X = ragged(20)
    X[3], X[8], X[9] = X[3] * 1e250, X[8] * 1e-250, X[9] * 1e-250
    assert ws.pairwise(X, measure=measure, window=2).tolist() == one_by_one(X, X, measure=measure, window=2)


def test_trailing_nan_is_padding():
    assert ws.pairwise([[0, 1, 2, np.nan], [0, 3, 5, 5]])[0, 1] == pytest.approx(4.4721, abs=1e-4)


def test_every_way_of_holding_a_collection_reads_alike():
    pandas = pytest.importorskip("pandas")
    X = ragged(5, channels=2)
    padded = np.full((5, 45, 2), np.nan)
    for row, case in zip(padded, X, strict=True):
        row[: len(case)] = case
    masked = np.ma.array(np.nan_to_num(padded), mask=np.isnan(padded))
    for same, first in [
        (padded, None),
        (padded.tolist(), None),
        (masked, None),
        (list(masked), None),
        (iter(X), None),
        (pandas.Series(X), None),
        ([pandas.DataFrame(case) for case in X], None),
        (padded.transpose(0, 2, 1), True),
        ([case.T for case in X], True),
    ]:
        assert [case.tolist() for case in as_collection(same, "X", first)] == [case.tolist() for case in X]
    assert as_collection(pandas.DataFrame(padded[..., 0]), "X").lengths.tolist() == list(map(len, X))


@pytest.mark.parametrize(
    "other",
    [np.arange(4.0), np.arange(8.0)[::2], np.arange(4), np.arange(4.0).astype(">f8"), np.arange(4.0)[:, None]],
    ids=["alike", "strided", "integers", "big-endian", "column"],
)
def test_a_list_reads_each_array_by_its_own_dtype_and_strides(other):
    for cases in [np.ones(3), other], [other, other], [*np.arange(5000.0).reshape(-1, 2), other]:
        collection = as_collection(cases, "X")
        assert [case[:, 0].tolist() for case in collection] == [case.ravel().tolist() for case in cases]
        assert not np.shares_memory(collection.values, other)


def test_a_case_shorter_than_its_channels_is_fine_among_longer_ones():
    assert as_collection([np.zeros((2, 3)), np.zeros((9, 3))], "X").lengths.tolist() == [2, 9]


@pytest.mark.parametrize(
    ("X", "Y", "measure", "message"),
    [
        (np.zeros((5, 1, 150)), None, "dtw", "channels_first"),
        ([np.zeros((3, 20)), np.zeros((3, 30))], None, "dtw", "channels_first"),
        ([], None, "dtw", "X is empty"),
        ([1, 2, 3], None, "dtw", r"pass \[X\]"),
        (np.zeros((2, 3, 2, 2)), None, "dtw", r"shape \(2, 3, 2, 2\)"),
        ([[1, 2], []], None, "dtw", r"X\[1\] is empty"),
        ([[1, 2], [np.nan, np.nan]], None, "dtw", r"X\[1\] is empty"),
        ([[1, 2]], [[1, np.nan], [1, np.nan, 3]], "dtw", r"Y\[1\] has a gap \(nan\) at sample 1"),
        ([[1, 2], [1, np.inf]], None, "dtw", r"X\[1\] has a gap \(inf\)"),
        ([[[1, 2], [3, 4], [5, np.nan]]], None, "dtw", "sample 2 of channel 1"),
        ([np.zeros(4), np.zeros((4, 2))], None, "dtw", r"X\[1\] has shape \(4, 2\) but X\[0\] has shape \(4,\)"),
        (np.zeros((2, 4)), np.zeros((2, 4, 2)), "dtw", r"\(4, 1\).*\(4, 2\)"),
        ([[1, 2, 3]], [[1, 2, 3], [1, 2]], "mdc", r"Y\[1\] is too short"),
        ([[1, 2, 3]], [[1, 2, 3], [1, 2]], "euclidean", r"X\[0\] has 3 samples and Y\[1\] has 2"),
        (np.zeros((2_000_000, 1)), None, "dtw", "2,000,000 × 2,000,000 matrix needs 32,000.0 GB"),
    ],
)
def test_bad_collections_are_named(X, Y, measure, message):
    with pytest.raises(ValueError, match=message):
        ws.pairwise(X, Y, measure=measure)

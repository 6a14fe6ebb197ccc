import pickle

import numpy as np
import pytest

import warpseek as ws
from warpseek.subsequence.display import format_times

Q = [1, 3, 2, 5]
T = [7, 1, 3, 2, 5, 0, 4, 12, 16, 14, 20, 6]


def test_matches_are_arrays_and_a_sequence():
    matches = ws.search(Q, T, k=3, window=1)
    assert (matches.starts.tolist(), matches.stops.tolist()) == ([1, 7, 5], [5, 11, 9])
    assert matches.times is None
    assert matches.sources is None
    assert list(matches) == [matches[0], matches[1], matches[-1]]
    assert matches[0] == ws.Match(1, 5, 0.0)
    assert matches[1:].starts.tolist() == [7, 5]
    assert matches[matches.distances > 0].stops.tolist() == [9]
    with pytest.raises(IndexError, match="found 3"):
        matches[3]


def test_iterating_over_many_matches_gives_what_indexing_does():
    series = np.random.default_rng(0).normal(size=3000)
    clock = pytest.importorskip("pandas").date_range("2024-01-01", periods=3000, freq="s")
    matches = ws.search(Q, {"a": series, "b": clock.to_series().apply(lambda time: time.second)}, k=5000, exclusion=1)
    assert len(matches) == 5000
    assert repr(list(matches)) == repr([matches[rank] for rank in range(5000)])


@pytest.mark.parametrize("index", ["start", 1.0, True, None, (0, 1), [[0]]])
def test_what_is_no_rank_is_refused(index):
    matches = ws.search(Q, T, k=2)
    with pytest.raises(TypeError, match="indexed by a rank"):
        matches[index]
    with pytest.raises(TypeError, match="chosen by its rank"):
        matches.align(index)


@pytest.mark.parametrize("bad", [[], ["a"], np.zeros((2, 5)), [1, np.nan, 2]])
def test_an_error_says_which_of_many_queries_is_at_fault(bad):
    with pytest.raises((ValueError, TypeError), match=r"^query 1 "):
        ws.search_many([Q, bad], T)


def test_no_match_is_an_empty_result():
    matches = ws.search(Q, {"a": [np.nan] * 9})
    assert (len(matches), list(matches), matches.stats.skipped) == (0, [], 6)
    assert repr(matches).startswith("0 matches. 100% of the windows were skipped for gaps: fill=3")
    assert (matches.starts.dtype, matches.distances.dtype, len(matches.sources)) == (np.int64, np.float64, 0)


def test_stats_account_for_every_window(planted):
    stats = ws.search(*planted, k=3).stats
    assert stats.samples - 63 == stats.windows == stats.skipped + sum(stats.pruned.values()) + stats.judged
    assert 3 <= stats.judged < stats.windows / 20
    assert str(stats).startswith("59,937 windows in 60,000 samples\n  skipped ")


@pytest.mark.parametrize("measure", ["dtw", "euclidean", ws.MDC(context=3)])
@pytest.mark.parametrize("normalize", [True, False, "center"])
def test_an_alignment_has_its_match_s_distance(measure, normalize):
    series = np.random.default_rng(0).normal(size=(2, 300))
    options = {"measure": measure, "normalize": normalize, "window": 0.2, "channels_first": True}
    matches = ws.search(series[:, :30] ** 2, {"a": series[:, :99], "b": series[:, 99:]}, k=6, **options)
    assert [matches.align(rank).distance for rank in range(6)] == matches.distances.tolist()


def test_a_pickled_result_leaves_the_series_behind(planted):
    matches = ws.search(*planted, k=3)
    pickled = pickle.dumps(matches)
    assert len(pickled) < 5000
    assert list(pickle.loads(pickled)) == list(matches)
    for gone in (pickle.loads(pickled), ws.search(Q, iter(T))):
        with pytest.raises(ValueError, match="no longer at hand"):
            gone.align(0)


def test_names_stay_text_in_every_table():
    name = "<script>\x1b[2J&\n"
    matches = ws.search(Q, {name: T * 30}, k=25)
    assert "<script>" not in matches._repr_html_()
    assert "<td>&lt;script&gt;\\x1b[2J&amp;\\n</td>" in matches._repr_html_()
    assert "\x1b" not in repr(matches)
    assert (len(repr(matches).splitlines()), len(str(matches).splitlines())) == (22, 27)
    pytest.importorskip("pandas")
    assert matches.to_pandas().iloc[0].to_dict() == {"source": name, "start": 1, "stop": 5, "distance": 0}


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (np.array(["2024-01-02"], "M8[ns]"), "2024-01-02"),
        (np.array(["2024-01-02T03:04"], "M8[us]"), "2024-01-02 03:04:00"),
        (np.array(["2024-01-02T03:04:05.25"], "M8[ns]"), "2024-01-02 03:04:05.250"),
        (np.array([1500], "m8[ms]"), "1.5"),
        (np.array([1.7e9 + 0.125]), "1700000000.125"),
        (np.array([None]), ""),
    ],
)
def test_times_print_without_needless_digits(times, expected):
    assert format_times(times) == [expected]


@pytest.mark.parametrize(("series", "curves"), [(lambda: T, 3), (lambda: iter(T), 1)], ids=["array", "stream"])
def test_a_plot_lays_the_best_matches_over_the_query(series, curves):
    pytest.importorskip("matplotlib")
    overlay = ws.search(Q, series(), k=2).plot().axes[1]
    assert len(overlay.lines) == curves
    for line in overlay.lines:
        assert line.get_ydata() == pytest.approx((Q - np.mean(Q)) / np.std(Q))

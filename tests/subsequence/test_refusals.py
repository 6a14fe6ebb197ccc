"""Bad input gets one message that names its cause, and Ctrl-C stops the work."""

import signal
import threading
import time

import numpy as np
import pytest

import warpseek as ws
from warpseek.runners.progress import Progress
from warpseek.subsequence.filter_choice import compile_filter

Q, T = [1, 3, 2, 5], np.arange(20.0) % 7


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"query": []}, ValueError, "query is empty"),
        ({"series": []}, ValueError, "series is empty"),
        ({"series": {}}, ValueError, "empty dict"),
        ({"series": iter([[]])}, ValueError, "series is empty"),
        ({"query": T, "series": Q}, ValueError, "query has 20 samples but series has only 4"),
        ({"series": iter([1, 2])}, ValueError, "query has 4 samples but series has only 2"),
        ({"series": {"a": [1], "b": [1, 2]}}, ValueError, "longest recording has only 2"),
        ({"query": [1, np.nan, 2]}, ValueError, r"query has a gap \(nan\) at sample 1"),
        ({"query": np.ma.masked_equal(Q, 2)}, ValueError, "at sample 2"),
        ({"series": ["a", 1, 2, 3]}, TypeError, "series must hold real numbers, but holds text"),
        ({"series": T * 1j}, TypeError, "complex numbers"),
        ({"series": None}, (TypeError, ValueError), "series must"),
        ({"series": 5}, ValueError, r"series must have shape"),
        ({"series": np.zeros((9, 2, 2))}, ValueError, r"shape \(9, 2, 2\)"),
        ({"series": np.zeros((2, 50))}, ValueError, "channels_first=True"),
        ({"series": np.zeros((50, 2))}, ValueError, r"shape \(4, 1\).*shape \(50, 2\)"),
        ({"series": [T, T[:9]]}, ValueError, "pass a dict"),
        ({"series": iter([T, np.zeros((5, 2))])}, ValueError, r"Chunk 1 of series has shape \(5, 2\)"),
        ({"series": iter([T, "text"])}, TypeError, "Chunk 1 of series must be an array of real numbers"),
        ({"series": "absent.csv"}, FileNotFoundError, "absent.csv"),
        ({"window": -1}, ValueError, "window must be at least 0"),
        ({"window": 1.5}, ValueError, "share from 0 to 1"),
        ({"k": 0}, ValueError, "k must be at least 1"),
        ({"k": 2.0}, TypeError, "k must be a whole number"),
        ({"max_distance": -1}, ValueError, "max_distance must be at least 0"),
        ({"max_distance": np.nan}, ValueError, "max_distance must be at least 0"),
        ({"max_distance": "2"}, TypeError, "max_distance must be a number"),
        ({"exclusion": 0}, ValueError, "exclusion must be at least 1"),
        ({"threads": 0}, ValueError, "threads must be at least 1"),
        ({"normalize": "z"}, ValueError, "normalize must be"),
        ({"measure": "mdc", "query": [1, 2]}, ValueError, "query is too short"),
        ({"ignore": (5, 2)}, ValueError, r"start < stop, but holds \(5, 2\)"),
        ({"ignore": [(1.5, 3)]}, TypeError, "pairs of sample positions"),
        ({"ignore": 3}, TypeError, "pairs of sample positions"),
        ({"ignore": (1, 2), "series": {"a": T, "b": T}}, ValueError, "whose spans"),
        ({"ignore": {"c": (1, 2)}, "series": {"a": T, "b": T}}, ValueError, "spans for 'c'"),
        ({"max_gap": 5}, ValueError, "max_gap needs a time column"),
        ({"max_gap": "soon"}, ValueError, "max_gap must be 'auto', seconds"),
        ({"max_gap": 0}, ValueError, "max_gap must be above 0"),
        ({"columns": "x"}, ValueError, "series has no channel 'x'"),
    ],
)
def test_search_refuses(arguments, error, message):
    with pytest.raises(error, match=message):
        ws.search(**{"query": Q, "series": T} | arguments)


@pytest.mark.parametrize(
    ("queries", "message"),
    [
        ([], "queries is empty"),
        (Q, "For one query, use search"),
        ("q.csv", "must be a list"),
        ([Q, [1, np.inf]], "query 1 has a gap"),
        ([Q, np.zeros(99)], "query 1 has 99 samples"),
        ([Q, np.zeros((4, 2))], "query 1 has 2 channels"),
    ],
)
def test_search_many_refuses(queries, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ws.search_many(queries, T)


def test_trailing_nan_pads_an_array_of_queries():
    found = ws.search_many(np.array([[1, 2, 3], [6, 0, np.nan]]), T)
    assert [matches[0][:2] for matches in found] == [(0, 3), (6, 8)]


def test_a_profile_that_cannot_be_held_or_is_of_several_recordings_is_refused():
    with pytest.raises(ValueError, match=r"needs 80,000\.0 GB"):
        ws.distance_profile(Q, np.broadcast_to(0.0, 10**13))
    with pytest.raises(ValueError, match="of one recording"):
        ws.distance_profile(Q, {"a": T, "b": T})


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("function", [ws.search, ws.distance_profile])
def test_ctrl_c_stops_a_search_that_would_take_hours(function, threads):
    noise = np.random.default_rng(0).normal(size=2_004_000)
    function(noise[:64], noise[64:999])
    timer = threading.Timer(0.3, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT))
    handler, began = signal.signal(signal.SIGINT, signal.default_int_handler), time.monotonic()
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            function(noise[:4000], noise[4000:], window=None, threads=threads)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert time.monotonic() - began < 30  # Far less than one block takes.
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("warpseek")]


@pytest.mark.parametrize("threads", [1, 3])
def test_blocks_paced_for_a_bar_give_the_same_matches(threads, outcome):
    series = np.random.default_rng(0).normal(size=1_000_000).cumsum()
    paced = ws.search(series[:256] ** 2, series, k=20, threads=threads, progress=True)
    assert outcome(paced) == outcome(ws.search(series[:256] ** 2, series, k=20))


def test_the_bar_moves_through_blocks_that_find_nothing(monkeypatch, blocks_of):
    steps, series = [], np.random.default_rng(0).normal(size=100_000)
    monkeypatch.setattr(Progress, "advance", lambda _, amount: steps.append(amount))
    compile_filter()
    with blocks_of(20_000):
        assert not ws.search(np.arange(64), {"a": series, "b": series}, max_distance=1, threads=1, progress=True)
    assert sum(steps) == 200_000
    assert max(steps) <= 20_000


def test_a_long_search_shows_progress_only_when_asked(capsys, blocks_of):
    def slowly():
        for _ in range(3):
            time.sleep(0.15)
            yield T

    for progress in (False, True):
        with blocks_of(10):
            ws.search(Q, slowly(), progress=progress, threads=1)
        out, err = capsys.readouterr()
        assert (out, "samples/s" in err) == ("", progress)

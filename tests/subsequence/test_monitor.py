import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import warpseek as ws

Q = np.array([1.0, 3, 2, 5])
T = np.array([7.0, 1, 3, 2, 5, 0, 4, 12, 16, 14, 20, 6])


def feed(monitor, chunks):
    return [match for chunk in chunks for match in monitor.push(chunk)] + list(monitor.flush())


@pytest.mark.parametrize("size", [1, 3, 5])
def test_each_match_is_reported_once(size):
    chunks = [T[start : start + size] for start in range(0, 12, size)]
    assert [match.start for match in feed(ws.Monitor(Q, max_distance=0.5), chunks)] == [1, 7]


@settings(max_examples=150)
@given(st.integers(0, 2**32), st.sampled_from(["dtw", "euclidean", "mdc"]), st.sampled_from([True, False, "center"]))
def test_any_chunks_and_any_pickling_give_the_matches_of_search(seed, measure, normalize):
    random = np.random.default_rng(seed)
    series = random.integers(-1, 2, (400, random.integers(1, 3))).cumsum(axis=0).astype(float)
    query, series[random.integers(50, 400)] = series[: random.integers(3, 25)].copy(), np.nan
    options = {"measure": measure, "normalize": normalize, "window": 0.2}
    options["max_distance"] = np.sort(ws.distance_profile(query, series, **options))[random.integers(300)]
    options["exclusion"] = int(random.integers(1, 30))
    expected = ws.search(query, series, **options)
    monitor, found = ws.Monitor(query, **options), []
    for chunk in np.split(series, np.sort(random.integers(400, size=random.choice([3, 100])))):
        monitor = pickle.loads(pickle.dumps(monitor)) if random.random() < 0.1 else monitor
        found += monitor.push(chunk)
    assert [*found, *monitor.flush()] == sorted(expected)
    assert (monitor.stats.windows, monitor.stats.skipped) == (expected.stats.windows, expected.stats.skipped)


@pytest.mark.parametrize("exclusion", [1, 2, 3, 7])
@pytest.mark.parametrize("lead", range(8))
def test_a_match_comes_as_soon_as_it_can(exclusion, lead):
    monitor = ws.Monitor(Q, max_distance=0, exclusion=exclusion)
    pushes = [len(monitor.push(sample)) for sample in [0] * lead + [*Q] + [0] * 20]
    assert np.flatnonzero(pushes).tolist() == [lead + len(Q) - 1 + exclusion - 1]


def test_an_ever_better_run_is_held_back_until_it_ends():
    monitor = ws.Monitor([0], max_distance=99, normalize=False, exclusion=4)
    assert not monitor.push(np.arange(10, 0, -1))
    assert monitor.push([100] * 3).starts.tolist() == [1, 5, 9]


def test_a_huge_chunk_and_a_long_stream_leave_a_small_state():
    series = np.random.default_rng(0).normal(size=700_000).cumsum()
    monitor = ws.Monitor(series[:64], max_distance=1.5)
    found = list(monitor.push(series[:600_000]))
    assert len(pickle.dumps(monitor)) < 4000
    found += feed(monitor, np.array_split(series[600_000:], 50))
    assert found == sorted(ws.search(series[:64], series, max_distance=1.5))


def test_samples_of_several_channels_may_come_one_at_a_time_or_in_frames():
    pd = pytest.importorskip("pandas")
    query, frame = pd.DataFrame({"a": Q, "b": -Q}), pd.DataFrame({"b": -T, "c": 1, "a": T, "time": np.arange(12) / 2})
    assert [match.start for match in feed(ws.Monitor(query, max_distance=0), np.c_[T, -T])] == [1, 7]
    assert [match.time for match in feed(ws.Monitor(query, max_distance=0), [frame[:6], frame[6:]])] == [0.5, 3.5]


def test_a_row_s_channels_are_found_by_name():
    pd = pytest.importorskip("pandas")
    query, frame = pd.DataFrame({"a": Q, "b": -Q}), pd.DataFrame({"b": -T, "a": T})
    rows = (row for _, row in frame.iterrows())
    assert [match.start for match in feed(ws.Monitor(query, max_distance=0), rows)] == [1, 7]


def test_later_frames_are_read_like_the_first():
    pd = pytest.importorskip("pandas")
    frame, monitor = pd.DataFrame({"ms": np.arange(12) * 5, "load": T}), ws.Monitor(Q, max_distance=0)
    assert not monitor.push(frame[:5])
    rows = [frame[row : row + 1] for row in range(5, 12)]  # One row cannot show that "ms" rises, and so is a time.
    assert [match.time for match in feed(pickle.loads(pickle.dumps(monitor)), rows)] == [5, 35]


@pytest.mark.parametrize("given", ["frame", "index", "one at a time"])
def test_times_return_to_their_zone(given):
    pd = pytest.importorskip("pandas")
    times, monitor = pd.date_range("2024-07-01", periods=12, freq="h", tz="Asia/Tokyo"), ws.Monitor(Q, max_distance=0)
    pushes = {
        "frame": [(pd.Series(T, times)[6:11],)],
        "index": [(T[6:11], times[6:11])],
        "one at a time": zip(T[6:11], times[6:11], strict=True),
    }
    for push in pushes[given]:
        monitor.push(*push)
    monitor = pickle.loads(pickle.dumps(monitor))
    assert list(map(str, monitor.flush().to_pandas()["time"])) == ["2024-07-01 07:00:00+09:00"]
    assert monitor.push(T).to_pandas()["start"].tolist() == [6, 12]


@pytest.mark.parametrize("missing", [np.nan, np.datetime64("NaT", "s")])
def test_a_first_sample_with_no_time_is_refused(missing):
    monitor = ws.Monitor(Q, max_distance=0)
    with pytest.raises(ValueError, match="a sample with no time"):
        monitor.push(1.0, missing)
    assert monitor.push(T, np.arange(12)).times.tolist() == [1, 7]


def test_times_and_pauses_survive_pickling():
    times = np.datetime64("2024-01-01T00:00:00") + np.arange(12) + 60 * (np.arange(12) >= 3)
    monitor, found = ws.Monitor(Q, max_distance=0, max_gap="2s"), []
    for sample, time in zip(T, times, strict=True):
        monitor = pickle.loads(pickle.dumps(monitor))
        found += monitor.push(sample, time)
    assert [(match.start, match.time) for match in found] == [(7, times[7])]


@pytest.mark.parametrize(
    ("chunk", "times", "message"),
    [
        ("text", [3.0], "real numbers"),
        ([1j], [3.0], "complex"),
        ([1, [2]], [3.0, 4.0], "differ in length"),
        (np.zeros((3, 2)), [3.0, 4.0, 5.0], r"shape \(3, 2\), but the query has 1 channel"),
        (np.zeros((1, 1, 1)), [3.0], "must have shape"),
        ([1, 2], [3.0], "one for each sample"),
        ([1, 2], [3.0, 2.5], "must be in order"),
        ([1], [1.0], "must be in order"),
        ([1], [np.nan], "must be in order"),
        ([1], None, "for all or none"),
        ([1], ["2024-01-01"], "one type throughout"),
    ],
)
def test_a_bad_chunk_raises_and_changes_nothing(chunk, times, message):
    monitor = ws.Monitor(Q, max_distance=0, normalize="center")
    monitor.push(T[:3], np.arange(3.0))
    before = pickle.dumps(monitor)
    with pytest.raises((TypeError, ValueError), match=message):
        monitor.push(chunk, times)
    assert pickle.dumps(monitor) == before
    assert monitor.push(T[3:], np.arange(3.0, 12)).times.tolist() == [1]


def test_no_match_spans_a_flush():
    monitor = ws.Monitor(Q, max_distance=0)
    assert not feed(monitor, [T[:3]])
    assert [match.start for match in feed(monitor, [T[3:]])] == [7]


def test_a_state_of_another_version_is_refused():
    monitor = ws.Monitor(Q, max_distance=1)
    with pytest.raises(ValueError, match="state version 99"):
        monitor.__setstate__(monitor.__getstate__() | {"version": 99})


def test_a_monitor_needs_a_limit():
    with pytest.raises(TypeError, match="max_distance must be a number"):
        ws.Monitor(Q, max_distance=None)


@pytest.mark.parametrize(
    "arguments",
    [
        lambda frame: (frame,),
        lambda frame: (frame.set_index("time (ms)"),),
        lambda frame: (frame["value"].to_numpy(), frame["time (ms)"]),
        lambda frame: (frame["value"].to_numpy(), frame["time (ms)"].to_numpy() + 1_700_000_000_000),
    ],
    ids=["column", "index", "named times", "since 1970"],
)
def test_a_length_of_time_is_not_taken_for_milliseconds(arguments):
    frame = pd.DataFrame({"time (ms)": np.arange(7) * 10, "value": [7.0, 1, 3, 2, 5, 0, 4]})
    monitor = ws.Monitor([1, 3, 2, 5], max_distance=0, max_gap="1s")
    for each in monitor, pickle.loads(pickle.dumps(monitor)):
        with pytest.raises(ValueError, match="unit other than seconds"):
            each.push(*arguments(frame))
        assert each.push(frame, times=np.arange(7) / 100).starts.tolist() == [1]
    assert ws.Monitor([1, 3, 2, 5], max_distance=0, max_gap=1000).push(*arguments(frame)).starts.tolist() == [1]


@pytest.mark.parametrize("spell", [float, np.float64, np.float32, int, np.array, np.atleast_1d, np.atleast_2d])
def test_a_lone_sample_may_be_spelled_in_any_way(spell):
    assert [match.start for match in feed(ws.Monitor(Q, max_distance=0.5), map(spell, T))] == [1, 7]

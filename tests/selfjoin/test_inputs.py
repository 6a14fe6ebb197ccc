"""What a join takes, and what its results offer."""

import pickle
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import warpseek as ws
from warpseek.inputs import memory

FINDERS = [ws.matrix_profile, ws.motifs, ws.discords]
WALK = np.random.default_rng(0).normal(size=400).cumsum()
HOURS = pd.date_range("2024-03-01", periods=400, freq="h", tz="Europe/Oslo")
STORED = Path(__file__).parents[1] / "stored/0.3.0/patterns.pickle"


@pytest.mark.parametrize("find", FINDERS)
def test_a_stream_that_reuses_its_buffer_equals_an_array(find):
    def stream(buffer):
        for part in WALK.reshape(-1, 50):
            buffer[:] = part
            yield buffer

    assert list(find(stream(np.empty(50)), 16)) == list(find(WALK, 16))


@pytest.mark.parametrize("exclusion", [None, 100, 10**15])
def test_recordings_exclude_nothing_in_each_other(exclusion):
    parts = {"a": WALK[:100], "short": WALK[:3], "b": np.r_[WALK[84:100], WALK[300:]]}
    motif = ws.motifs(parts, 16, exclusion=exclusion)[0]
    assert motif == (84, 100, 0, 0, None, None, "a", "b")
    profile = ws.matrix_profile(parts, 16, exclusion=exclusion)
    assert profile.sources.tolist() == ["a"] * 85 + ["b"] * 101
    for row in profile[::20]:
        x, y = parts[row.source][row.start : row.stop], parts[row.neighbor_source][row.neighbor :][:16]
        assert row.distance == ws.distance(x, y, window=0.05, normalize=True)


def test_joined_recordings_are_one():
    assert list(ws.discords({"a": WALK[:150], "b": WALK[150:]}, 16, join=True)) == list(ws.discords(WALK, 16))


def test_pauses_and_ignored_spans_are_skipped_as_in_a_search():
    series = pd.Series(WALK, HOURS.where(np.arange(400) < 200, HOURS + pd.Timedelta("90D")))
    options = {"ignore": [(0, 3), (50, 60), (399, 500)]}
    profile = ws.matrix_profile(series, "1d", **options)
    skipped = np.isinf(ws.distance_profile(WALK[:24], series, **options))
    assert skipped[[2, 27, 59, 177, 199, 376]].all()
    np.testing.assert_array_equal(profile.neighbors < 0, skipped)
    assert not skipped[profile.neighbors[~skipped]].any()
    assert np.isfinite(ws.matrix_profile(series, 24, max_gap=None).distances).all()


def test_fill_and_resample():
    holed = np.where(np.arange(400) % 10 == 5, np.nan, WALK)
    assert "100% of the windows were skipped for gaps: fill=3" in str(ws.motifs(holed, 16))
    assert len(ws.motifs(holed, 16, fill=1)) == 3
    assert len(ws.matrix_profile(pd.Series(WALK, HOURS), "1d", resample="2h")) in (189, 190)


def test_times_keep_their_zone():
    motifs = ws.motifs(pd.Series(WALK, HOURS), "1d", window="2h", exclusion="12h")
    np.testing.assert_array_equal(motifs.starts, ws.motifs(WALK, 24, window=2, exclusion=12).starts)
    np.testing.assert_array_equal(motifs.times, HOURS.tz_convert(None).to_numpy()[motifs.starts])
    assert motifs.to_pandas()["neighbor_time"].tolist() == HOURS[motifs.starts[:, 1]].tolist()
    mixed = ws.motifs(WALK[:200], 24, other=pd.Series(WALK, HOURS)[200:])
    assert mixed.times[0].tolist() == [None, HOURS[200 + mixed.starts[0, 1]].tz_convert(None)]


def test_channels_are_paired_by_name():
    frame = pd.DataFrame({"x": WALK, "y": WALK[::-1]})
    assert not ws.matrix_profile(frame, 8, other=frame[["y", "x"]]).distances.any()
    assert list(ws.discords(frame, 8, columns=["x"])) == list(ws.discords(WALK, 8))


@pytest.mark.parametrize("find", FINDERS)
def test_nothing_to_pair(find):
    for series, why in (WALK[:31], "No two whole windows are far enough apart"), ([np.nan] * 99, "skipped for gaps"):
        result = find(series, 16)
        assert why in repr(result)
        assert all((row.neighbor, row.distance) == (-1, np.inf) for row in result)
        assert len(result) == (len(series) - 15) * (find is ws.matrix_profile)


@pytest.mark.parametrize(
    ("find", "options", "why"),
    [
        (ws.matrix_profile, {"other": [np.nan] * 16}, "Every window of other has a gap or a pause."),
        (ws.discords, {"series": [np.nan] * 16, "other": WALK}, "Every window of the series has a gap"),
        (ws.motifs, {"ignore": (0, 60)}, "Every window of the series has a gap, a pause or an ignored sample."),
        (ws.motifs, {"series": np.ones(60)}, "Every window or its neighbour is flat"),
        (ws.discords, {"n_neighbors": 5}, "No window has enough matches: lower n_neighbors"),
    ],
)
def test_a_result_without_pairs_names_the_cause(find, options, why):
    result = find(**{"series": WALK[:60], "length": 16, **options})
    assert not np.isfinite(result.distances).any()
    assert result.remark().startswith(why)
    assert "far enough" not in result.remark()
    assert pickle.loads(pickle.dumps(result)).remark() == result.remark()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"length": 401}, "length is 401 samples, but series has only 400"),
        ({"length": 10**13}, "series has only 400"),
        ({"other": WALK[:5]}, "other has only 5"),
        ({"length": 0}, "length must be at least 1"),
        ({"length": 2.5}, "length must be a whole number"),
        ({"length": "2s"}, "series has no times and no rate"),
        ({"k": 0}, "k must be at least 1"),
        ({"n_neighbors": 0}, "n_neighbors must be at least 1"),
        ({"other": np.ones((50, 2))}, "other has 2 channels"),
        ({"resample": "query"}, "there is no query"),
    ],
)
def test_refusals(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ws.discords(WALK, **{"length": 16} | options)


def test_an_endless_stream_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 10**7)
    with pytest.raises(ValueError, match="Take a part of the series"):
        ws.motifs((WALK for _ in iter(int, 1)), 16)


def test_occurrences_and_alignments_use_the_same_settings():
    options = {"window": 3, "normalize": "center", "ignore": (100, 130), "exclusion": 10}
    motifs = ws.motifs(iter([WALK]), 20, **options)
    start, distance = motifs.starts[1, 0], motifs.distances[1]
    expected = ws.search(WALK[start : start + 20], WALK, max_distance=2 * distance, **options)
    assert list(motifs.occurrences(1)) == list(expected)
    assert motifs.occurrences(1, max_distance=0).starts.tolist() == [start]
    assert motifs[1:].align(0).distance == distance
    with pytest.raises(IndexError, match="no motif 3"):
        motifs.align(3)


def test_names_stay_text_in_html():
    html = ws.discords({"<b>": WALK}, 16)._repr_html_()
    assert html.count("&lt;b&gt;") == 6
    assert "<b>" not in html


@pytest.mark.parametrize(("find", "lines"), [(ws.matrix_profile, 1), (ws.motifs, 2), (ws.discords, 2)])
def test_pictures(find, lines):
    plt.switch_backend("agg")
    frame = pd.DataFrame({"x": WALK, "y": WALK[::-1]}, HOURS)
    figure = find({"$a$": frame[:200], "b": frame[200:300]}, 24, other=frame[300:]).plot()
    assert figure.axes[0].get_title("left") == r"\$a\$"
    assert sum(len(line.get_xdata()) > 0 for line in figure.axes[-1].lines) >= lines
    assert find(WALK[:20], 16).plot().axes
    plt.close("all")


def test_pickles_keep_the_table_and_not_the_samples():
    results = [find(pd.Series(WALK, HOURS)[:60], 8) for find in FINDERS]
    for copies in pickle.loads(pickle.dumps(results)), pickle.loads(STORED.read_bytes()):
        for copy, result in zip(copies, results, strict=True):
            assert type(copy) is type(result)
            pd.testing.assert_frame_equal(copy.to_pandas(), result.to_pandas(), check_dtype=False)
            with pytest.raises(ValueError, match="not the samples"):
                copy.plot()


def test_a_neighbour_in_another_recording_is_named():
    profile = ws.matrix_profile({"a": [0, 5, 1], "b": [9, 0, 5, 1]}, 3, normalize=False)
    assert profile.sources.tolist() == ["a", "b", "b"]
    assert profile.neighbor_sources.tolist() == ["b", "a", "a"]
    assert profile.neighbors.tolist() == [1, 0, 0]

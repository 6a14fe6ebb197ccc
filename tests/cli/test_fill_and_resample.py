"""--fill and --resample give what the library's options give, in every command that reads a series."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import warpseek as ws

pd = pytest.importorskip("pandas")


@pytest.fixture(autouse=True)
def log(folder):
    """Ten-minute rows, of which every twentieth is empty, with an outage of a week before row 300."""
    steps = np.arange(600) + 1008 * (np.arange(600) >= 300)
    level = np.random.default_rng(0).normal(size=600).cumsum().round(3)
    frame = pd.DataFrame({"time": pd.Timestamp("2024") + pd.to_timedelta(10 * steps, "min"), "level": level})
    frame[120:168].to_csv("day.csv", index=False)
    frame.loc[10::20, "level"] = np.nan
    frame.to_csv("log.csv", index=False)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--fill 1", {"fill": 1}),
        ("--fill 10min", {"fill": 1}),
        ("--fill linear --max-gap none", {"fill": "linear", "max_gap": None}),
        ("--resample 30min --fill 2", {"resample": "30min", "fill": 2}),
        ("--resample 1h --max-gap 20min --fill 1", {"resample": "1h", "max_gap": "20min", "fill": 1}),
    ],
)
def test_search_and_watch_equal_the_library(run, flags, options):
    expected = ws.search("day.csv", "log.csv", max_distance=50, **options)
    assert len(expected) > 3
    found = run(f"search day.csv log.csv --max-distance 50 --format csv {flags}")
    assert found.column("start", int) == expected.starts.tolist()
    assert found.column("distance", float) == expected.distances.tolist()
    if "10min" not in flags:  # A stream's rate is not known in advance.
        live = run(f"watch day.csv --max-distance 50 --format csv {flags}", stdin=Path("log.csv").read_bytes())
        assert live.column("start", int) == sorted(expected.starts.tolist())


def test_spans_count_on_the_grid_and_the_summary_says_so(run):
    found = run("search --query-span 2024-01-01T20:00..2024-01-02T04:00 log.csv --resample 1h --fill 1 --format csv")
    assert "8 samples from sample 20" in found.err
    assert "resampled every 1h (positions count on that grid), gaps of up to 1 sample filled" in found.err


def test_a_query_is_brought_to_the_recordings_rate(run):
    pd.read_csv("day.csv")[::2].to_csv("coarse.csv", index=False)
    assert "--resample query" in run("search coarse.csv log.csv --fill 1").error
    assert run("search coarse.csv log.csv --fill 1 --resample query --format csv").column("start", int) == [120]


def test_a_recording_fills_and_resamples_lazily_and_pickles():
    log, frame = ws.read_series("log.csv"), pd.read_csv("log.csv", index_col=0, parse_dates=True)
    filled = pickle.loads(pickle.dumps(log.fill(1)))
    np.testing.assert_allclose(np.asarray(filled)[:, 0], frame["level"].interpolate(), rtol=1e-12)
    hourly, expected = filled.resample("1h"), frame["level"].interpolate().resample("1h").mean()
    np.testing.assert_allclose(np.asarray(hourly)[:, 0], expected, rtol=1e-12)
    assert (hourly.times == expected.index.to_numpy()).all()


def test_distance_fills(run):
    Path("holed.txt").write_text("1\nnan\n3\n5\n")
    assert float(run("distance holed.txt q.txt --fill 1").out) == pytest.approx(ws.distance([1, 2, 3, 5], [1, 3, 2, 5]))

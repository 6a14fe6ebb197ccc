import pickle

import numpy as np
import pytest

import warpseek as ws

pd = pytest.importorskip("pandas")


@pytest.fixture(scope="module")
def log():
    """Hourly rows, with an outage of 180 days before row 100."""
    hours = np.arange(400) + 24 * 180 * (np.arange(400) >= 100)
    level = np.random.default_rng(0).normal(size=400).cumsum().round(3)
    return pd.DataFrame({"time": pd.Timestamp("2024") + pd.to_timedelta(hours, "h"), "level": level})


@pytest.mark.parametrize("holder", ["frame", "csv", "parquet", "stream", "joined"])
def test_no_match_spans_an_outage(holder, log, blocks_of, tmp_path):
    log.to_csv(tmp_path / "log.csv", index=False)
    log.to_parquet(tmp_path / "log.parquet")

    def search(**options):
        holders = {"frame": log, "stream": iter([log[:100], log[100:]]), "joined": {1: log[:100], 2: log[100:]}}
        series = holders.get(holder, tmp_path / f"log.{holder}")
        return ws.search(log.level[88:112].to_numpy(), series, join=holder == "joined", **options)

    for size in (100, 33, 1000):
        with blocks_of(size):
            matches = search()
        assert not 76 < matches[0].start < 100
        assert (matches.stats.pauses, matches.stats.skipped) == (1, 23)
    assert search(max_gap=None)[0][:3] == (88, 112, 0)
    assert "with 1 pause" in str(matches.stats)


def test_a_monitor_has_the_pauses_of_a_search_for_any_chunks(log):
    query = log.level[88:112].to_numpy()
    expected = sorted(ws.search(query, log, max_distance=4, exclusion=3))
    for size in (1, 7, 400):
        monitor, found = ws.Monitor(query, max_distance=4, exclusion=3), []
        for start in range(0, 400, size):
            found += monitor.push(log.level.to_numpy()[start : start + size], log.time.to_numpy()[start : start + size])
            monitor = pickle.loads(pickle.dumps(monitor)) if start % 49 == 0 else monitor
        assert ([*found, *monitor.flush()], monitor.stats.pauses) == (expected, 1)


def test_a_result_says_when_gaps_cost_over_a_tenth_of_the_windows():
    series = np.random.default_rng(0).normal(size=20_000).cumsum()
    assert "skipped" not in repr(ws.search(series[:48], series, ignore=[(0, 9_000), (9_010, 30_000)]))
    holed = np.where(np.random.default_rng(1).random(20_000) < 0.02, np.nan, series)
    lost = np.isinf(ws.distance_profile(series[:48], holed)).mean()
    matches = ws.search(series[:48], holed)
    for shown in (repr(matches), str(matches), matches._repr_html_()):
        assert f"{lost:.0%} of the windows were skipped for gaps: fill=3" in shown


def test_a_match_in_an_array_that_was_since_edited_is_not_aligned():
    series = np.array([7, 1, 3, 2, 5, 0, 4.0])
    matches = ws.search([1, 3, 2, 5], series)
    series[2] = 9
    with pytest.raises(ValueError, match="series has changed since it was searched"):
        matches.align(0)


@pytest.mark.parametrize("fill", [2, "2h"])
def test_filling_is_the_same_for_a_frame_a_stream_and_a_monitor(fill, log):
    holed = log.assign(level=log.level.mask(log.index.isin([7, 30, 31, 60, 61, 62, 99, 100, 399])))
    by_hand = holed.assign(level=holed.level.interpolate().mask(log.index.isin([60, 61, 62, 99, 100, 399])))
    query, options = holed[20:44], {"max_distance": 4, "exclusion": 3}
    expected = sorted(ws.search(by_hand[20:44], by_hand, **options))
    pieces = [holed[start : start + 31] for start in range(0, 400, 31)]
    monitor, live = ws.Monitor(query, fill=fill, **options), []
    for piece in pieces:
        live += monitor.push(piece)
        monitor = pickle.loads(pickle.dumps(monitor))
    offline = sorted(ws.search(query, holed, fill=fill, **options))
    assert [*live, *monitor.flush()] == offline == sorted(ws.search(query, iter(pieces), fill=fill, **options))
    assert [match.start for match in offline] == [match.start for match in expected]
    assert [match.distance for match in offline] == pytest.approx([match.distance for match in expected])
    assert np.isfinite(ws.distance_profile(query, holed, fill=fill)[:37]).all()


def test_a_grid_coarser_than_max_gap_has_no_pauses_of_its_own(log):
    matches = ws.search(log[200:248], log, resample="3h", max_gap="90min")
    assert matches.stats.pauses == 0
    assert abs(matches.times[0] - log.time[200].to_datetime64()) <= np.timedelta64(3, "h")

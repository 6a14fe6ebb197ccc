"""Several series in one column are refused, and tables that only look so are read, as text, Parquet or a frame."""

import numpy as np
import pandas as pd
import pytest

import warpseek as ws

HOURS = pd.date_range("2024-05-01", periods=40, freq="h")
VALUES = np.random.default_rng(0).normal(size=40).round(3)
PAIRS, TWICE = HOURS[:20].repeat(2), HOURS[:20].append(HOURS[:20])


@pytest.fixture(params=["csv", "parquet", "frame"])
def table(request, tmp_path):
    def table(columns):
        frame, path = pd.DataFrame(columns | {"value": VALUES}), tmp_path / f"log.{request.param}"
        if request.param == "frame":
            return frame
        getattr(frame, f"to_{request.param}")(path, index=False)
        return path

    return table


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"time": PAIRS, "room": ["hall", "attic"] * 20}, "'room' tells apart"),
        ({"time": PAIRS, "room": pd.Categorical(["hall", "attic", "attic", "hall"] * 10)}, "'room' tells apart"),
        ({"time": PAIRS, "sensor_id": [3, 8] * 20}, "'sensor_id' tells apart"),
        ({"time": HOURS, "Sensor": ["ACC", "GYR"] * 20}, "'Sensor' tells apart"),
        ({"variable": ["x", "y"] * 20}, "'variable' tells apart"),
        ({"time": TWICE, "room": ["hall"] * 20 + ["attic"] * 20}, "the same times more than once"),
        ({"time": TWICE}, "the same times more than once"),
    ],
)
def test_stacked_series_are_refused(table, columns, cause):
    series = table(columns)
    with pytest.raises(ValueError, match=f"{cause}.*a column or a file of its own"):
        ws.search(VALUES[9:17], series, columns="value")
    if isinstance(series, pd.DataFrame):
        assert ws.search(VALUES[9:17], series["value"].to_numpy()).starts.tolist() == [9]
    else:
        assert ws.read_series(series, "value", time=False)[:, 0].tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    "columns",
    [
        {"time": HOURS, "weekday": (["Mon", "Tue", "Wed", "Thu", "Fri"] * 8)},
        {"time": HOURS, "sensor": ["old"] * 20 + ["new"] * 20},
        {"time": PAIRS, "activity": ["walk"] * 15 + ["run"] * 25},
        {"time": PAIRS, "flag": ["ok", "low", "low", "ok", "ok", "ok", "low", "ok"] * 5},
        {"time": PAIRS, "shift": ["early", "late"] * 20},
        {"time": PAIRS, "span": ["08:00 - 08:30", "08:30 - 09:00"] * 20},
        {"time": PAIRS, "ms": [0, 500] * 20},
        {"time": PAIRS, "event": ["start", "stop"] * 20},
        {"time": HOURS[:10].repeat(4), "qtr": ["Q1", "Q2", "Q3", "Q4"] * 10},
        {"time": HOURS[:10].repeat(4), "id": list(range(8)) * 5},
        {"time": PAIRS, "variable": ["08:00 - 08:30", "08:30 - 09:00"] * 20},
        {"time": HOURS, "device": ["phone", "watch"] * 20},
        {"time": HOURS, "tag": ["ok", "check"] * 20},
    ],
)
def test_one_series_with_labels_or_coarse_times_is_read(table, columns):
    assert ws.search(VALUES[9:17], table(columns), columns="value").starts.tolist() == [9]


@pytest.mark.filterwarnings("ignore:.*out of time order")
@pytest.mark.parametrize(
    "times",
    [
        pytest.param(HOURS[:22].append(HOURS[6:24]), id="clocks put back"),
        pytest.param(PAIRS[np.random.default_rng(0).permutation(40)], id="coarse and shuffled"),
        pytest.param(np.tile(pd.date_range("2024-05-01", periods=20), 2), id="days listed by their halves"),
    ],
)
def test_one_series_that_repeats_its_times_is_sorted(table, times):
    query = VALUES[np.argsort(times, kind="stable")][9:17]
    best = ws.search(query, table({"time": times}))[0]
    assert (best.start, best.distance) == (9, 0)


def test_coarse_times_may_come_newest_first(tmp_path):
    pd.DataFrame({"time": PAIRS[::-1], "value": VALUES}).to_csv(tmp_path / "log.csv", index=False)
    assert ws.read_series(tmp_path / "log.csv")[:2, 0].tolist() == VALUES[-2:].tolist()

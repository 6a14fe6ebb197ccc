"""Rows are put in order but never interleaved, and long tables part into groups: as text, Parquet or a frame."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import warpseek as ws
from warpseek.files import streams
from warpseek.files.table.order import find_overlap

pytestmark = pytest.mark.filterwarnings("ignore:.*out of time order")

HOURS = pd.date_range("2024-05-01", periods=40, freq="h")
VALUES = np.random.default_rng(0).normal(size=40).round(3)
PAIRS, TWICE = HOURS[:20].repeat(2), HOURS[:20].append(HOURS[:20])
BLOCKS = ["hall"] * 20 + ["attic"] * 20


@pytest.fixture(params=["csv", "parquet", "frame"])
def table(request, tmp_path):
    def table(columns):
        frame, path = pd.DataFrame({"value": VALUES} | columns), tmp_path / f"log.{request.param}"
        frame = frame[[*(name for name in frame if name != "value"), "value"]]
        if request.param == "frame":
            return frame
        getattr(frame, f"to_{request.param}")(path, index=False)
        return path

    return table


@pytest.mark.parametrize(
    ("key", "columns"),
    [
        ("room", {"time": PAIRS, "room": ["hall", "attic"] * 20}),
        ("room", {"time": PAIRS, "room": pd.Categorical(["hall", "attic", "attic", "hall"] * 10)}),
        ("unit", {"time": PAIRS, "unit": [3, 8] * 20}),
        ("Sensor", {"time": HOURS, "Sensor": ["ACC", "GYR"] * 20}),
        ("topic", {"time": HOURS, "topic": ["heat", "damp"] * 20, "value": VALUES + [20, 60] * 20}),
        ("variable", {"variable": ["x", "y"] * 20}),
        ("ticker", {"ticker": BLOCKS, "date": pd.date_range("2024", periods=20).tolist() * 2}),
        ("unique_id", {"unique_id": BLOCKS, "ds": TWICE.astype(str)}),
        ("host", {"host": ["a"] * 25 + ["b"] * 15, "time": HOURS[:25].append(HOURS[5:20])}),
        ("location", {"location": BLOCKS, "time": HOURS[:20].append(HOURS[:20] + pd.Timedelta("7s"))}),
        ("location", {"location": BLOCKS, "time": TWICE[::-1]}),
        ("engine", {"engine": [1] * 20 + [2] * 20, "cycle": [*range(1, 21)] * 2}),
        ("probe", {"time": HOURS, "probe": [0, 1] * 20, "value": VALUES + [20, 90] * 20}),
        ("run", {"run": [1] * 20 + [2] * 20, "t": [at / 10 for at in range(20)] * 2}),
    ],
)
def test_several_series_are_asked_about_and_then_read_as_groups(table, key, columns):
    series, frame = table(columns), pd.DataFrame({"value": VALUES} | columns)
    with pytest.raises(ValueError, match=rf"read_groups\(..., by='{key}'\).*sort=True.*time=False"):
        ws.search(VALUES[9:17], series, columns="value")
    assert ws.read_series(series, "value", time=False)[:, 0].tolist() == frame["value"].tolist()
    groups = ws.read_groups(series, by=key)
    assert list(groups) == sorted(set(columns[key]))
    for label, group in frame.sort_values(list({"time"} & set(frame)), kind="stable").groupby(key, observed=True):
        assert groups[label].channels == ("value",)
        assert_array_equal(groups[label][:, 0], group["value"])
    best = ws.search(group["value"].to_numpy()[3:11], groups)[0]
    assert (best.source, best.start, best.distance) == (label, 3, 0)


@pytest.mark.parametrize(
    "columns",
    [
        {"time": HOURS, "weekday": (["Mon", "Tue", "Wed", "Thu", "Fri"] * 8)},
        {"time": HOURS, "sensor": ["old"] * 20 + ["new"] * 20},
        {"time": PAIRS, "activity": ["walk"] * 15 + ["run"] * 25},
        {"time": PAIRS, "flag": ["ok", "low", "low", "ok", "ok", "ok", "low", "ok"] * 5},
        {"time": HOURS, "device": ["phone", "watch"] * 20},
        {"time": HOURS, "note": ["ok"] * 39 + ["average"]},
        {"time": HOURS[:4].repeat(10), "steps": np.arange(40) ** 2},
        {"time": pd.bdate_range("2024", periods=40)},
    ],
)
def test_one_series_with_labels_or_coarse_times_is_read(table, columns):
    matches = ws.search(VALUES[9:17], table(columns), columns="value")
    assert (matches.starts.tolist(), matches.stats.windows) == ([9], 33)


@pytest.mark.parametrize(
    "times",
    [
        pytest.param(HOURS[::-1], id="newest first"),
        pytest.param(PAIRS[::-1], id="coarse and newest first"),
        pytest.param(HOURS.delete(5).insert(30, HOURS[5]), id="one late row"),
        pytest.param(HOURS.delete(30).insert(5, HOURS[30]), id="one early row"),
        pytest.param(HOURS[:4].repeat(10).delete(5).insert(25, HOURS[0]), id="coarse with a late row"),
        pytest.param(HOURS[np.r_[10:20, 0:10, 30:40, 20:30]], id="stretches that do not overlap"),
        pytest.param(HOURS[np.random.default_rng(0).permutation(40)], id="no order at all"),
    ],
)
def test_one_series_is_sorted_stably(table, times):
    order = np.argsort(times, kind="stable")
    assert ws.search(VALUES[order], table({"time": times})).distances.tolist() == [0]


@pytest.mark.parametrize(
    "times",
    [
        pytest.param(pd.date_range("2024-10-27", periods=34, freq="10min")[np.r_[:18, 12:34]], id="clocks put back"),
        pytest.param(pd.date_range("2024-10-27", periods=38, freq="30min")[np.r_[:6, 4:38]], id="by two rows"),
        pytest.param(np.r_[:25, :15] / 2, id="a reboot"),
        pytest.param(TWICE, id="the same times again"),
    ],
)
def test_stretches_that_overlap_are_sorted_only_on_request(table, times):
    series = table({"time": times})
    with pytest.raises(ValueError, match=r"shuffle two stretches.*sort=True.*time=False"):
        ws.search(VALUES[9:17], series)
    assert_array_equal(ws.read_series(series, sort=True)[:, 0], VALUES[np.argsort(times, kind="stable")])
    assert_array_equal(ws.read_series(series, "value", time=False)[:, 0], VALUES)


@given(
    lengths=st.tuples(st.integers(4, 50), st.integers(4, 50)),
    shift=st.floats(-2, 2),
    turned=st.booleans(),
    data=st.data(),
)
def test_two_series_that_share_three_steps_are_never_sorted_together(lengths, shift, turned, data):
    start = data.draw(st.integers(-lengths[1] + 4, lengths[0] - 4)) + shift / 4
    times = np.r_[np.arange(lengths[0]), start + np.arange(lengths[1])]
    assert find_overlap(times[::-1] if turned else times) is not None


def test_a_second_series_is_noticed_however_late_it_joins(save, monkeypatch):
    monkeypatch.setattr(streams, "PIECE_BYTES", 4000)
    rows = [f"{at},a,{at % 7}.5\n" + f"{at},b,{at % 5}.5\n" * (at > 3000) for at in range(4000)]
    with pytest.raises(ValueError, match="told apart by 'probe'"):
        ws.read_series(save("time,probe,x\n" + "".join(rows))).load()


def test_a_second_series_is_noticed_however_briefly_it_joins(table):
    times = np.sort(np.r_[:30_000, 9000:10_000])
    probes = np.where(np.diff(times, prepend=-1), "a", "b")
    with pytest.raises(ValueError, match="told apart by 'probe'"):
        ws.search(VALUES, table({"time": times, "probe": probes, "value": np.sin(times)}))


def test_more_series_than_the_first_rows_show(tmp_path):
    frame = pd.DataFrame({"t": np.arange(5).repeat(1500), "meter": np.tile(np.arange(1500) * 7, 5), "kw": 0.5})
    frame["kw"] += frame.index % 11
    frame.rename(columns={"t": "time"}).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(ValueError, match="told apart by 'meter'"):
        ws.read_series(tmp_path / "a.csv").load()
    frame.to_csv(tmp_path / "a.csv", index=False)
    groups = ws.read_groups(tmp_path / "a.csv", "meter")
    assert list(groups) == list(range(0, 10_500, 7))
    assert_array_equal(groups[14], frame.loc[frame["meter"] == 14, ["kw"]])
    assert_array_equal(groups[14].times, range(5))


def test_groups_by_several_columns_across_blocks(save, small_pieces):
    rows = [f"{site},{probe},{at},{at * probe}.5\n" for at in range(30) for site in ("NA", " EU") for probe in (10, 2)]
    groups = ws.read_groups(save("site,probe,time,x\n" + "".join(rows)), ["site", "probe"])
    assert list(groups) == [("EU", 2), ("EU", 10), ("NA", 2), ("NA", 10)]
    assert_array_equal(groups["NA", 10][:, 0], np.arange(30) * 10 + 0.5)


def test_groups_that_still_hold_several_series_are_asked_about(save):
    rows = [f"{at},{site},{field},{at % 5}.5\n" for at in range(30) for site in "ab" for field in "xy"]
    with pytest.raises(ValueError, match=r"by=\['site', 'field'\]"):
        ws.read_groups(save("time,site,field,value\n" + "".join(rows)), "site")


def test_labels_that_look_alike_are_one_group(save):
    assert list(ws.read_groups(save("room,x\nK\u00fcche,1\nKu\u0308che ,2\n"), "room")) == ["K\u00fcche"]


def test_each_group_passes_midnight_on_its_own(save):
    rows = [f"{code},{hour % 24}:00,{hour}\n" for code in ("007", "7") for hour in range(20, 30)]
    groups = ws.read_groups(save("bed,time,x\n" + "".join(rows)), "bed")
    assert list(groups) == ["007", "7"]
    assert_array_equal(groups["7"].times, np.arange(20, 30).astype("m8[h]"))


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_the_groups_of_a_frame_are_a_collection(library):
    columns = {"stock": list("aaabbb"), "time": [1, 2, 3] * 2, "price": [1, 2, 3, 1, 2, 5]}
    module = pytest.importorskip(library)
    frame = module.table(columns) if library == "pyarrow" else module.DataFrame(columns)
    assert ws.pairwise(ws.read_groups(frame, by="stock")).tolist() == [[0, 2], [2, 0]]


def test_a_group_pickles_without_its_file(save):
    path = save("room,time,x,y\na,2,1,4\nb,1,2,5\na,1,3,6\n")
    stored = pickle.dumps(ws.read_groups(path, "room")["a"].select("y"))
    path.unlink()
    assert (pickle.loads(stored)[:, 0].tolist(), pickle.loads(stored).times.tolist()) == ([6, 4], [1, 2])


def test_what_cannot_be_grouped_says_why(save, tmp_path):
    with pytest.raises(ValueError, match=r"not of one type.*column room"):
        ws.read_groups(pd.DataFrame({"room": [1, "a"], "x": 0.5}), np.array(["room"]))
    with pytest.raises(ValueError, match="integer"):
        ws.read_groups(pd.DataFrame({"room": "a", "x": 2**60 + np.arange(9) ** 2}), "room")
    np.save(tmp_path / "x.npy", VALUES)
    with pytest.raises(ValueError, match="is no table"):
        ws.read_groups(tmp_path / "x.npy", "room")
    path = save("site,room,time,x\n" + "".join(f"a,{room},{at},1.5\n" for room in "bc" for at in range(9)))
    with pytest.raises(ValueError, match=r"no one column 'hall' to group by.*site, room"):
        ws.read_groups(path, "hall")
    with pytest.raises(ValueError, match=r"the group a goes back in time.*by=\['site', 'room'\]"):
        ws.read_groups(path, "site")


NOTES = {f"note {at}": np.random.default_rng(at).choice(["u", "v"], 40) for at in range(8)}


@pytest.mark.parametrize(
    ("key", "columns"),
    [
        ("id", {"id": ["a", "b"] * 20}),
        ("id", {"id": [1] * 20 + [2] * 20}),
        ("sensor", {"sensor": [3, 8] * 20}),
        ("sensor", {"sensor": BLOCKS}),
        ("channel", {"time": PAIRS, "channel": [1.1, 1.2] * 20}),
        ("unit", {"time": HOURS[:2].repeat(20), "unit": [*range(20)] * 2}),
        ("place", {"time": PAIRS, **NOTES, "place": ["hall", "attic"] * 20}),
        ("metric", {**NOTES, "metric": ["heat", "damp"] * 20}),
    ],
)
def test_a_label_is_noticed_without_times_as_a_number_or_among_many(table, key, columns):
    with pytest.raises(ValueError, match=f"by='{key}'"):
        ws.search(VALUES[9:17], table(columns), columns="value")
    assert len(ws.read_groups(table(columns), key, "value")) == len(set(columns[key]))


def test_a_numeric_label_is_noticed_under_an_index_of_times():
    with pytest.raises(ValueError, match="by='unit'"):
        ws.search(VALUES[9:17], pd.DataFrame({"unit": [3, 8] * 20, "value": VALUES}, PAIRS), columns="value")


def test_the_readings_of_a_sensor_are_no_labels(table):
    readings = 512 + (VALUES > 0)
    assert_array_equal(ws.read_series(table({"sensor": readings}))[:, 0], readings)


def test_two_unicode_forms_of_a_label_are_one_group_in_any_table(table):
    groups = ws.read_groups(table({"time": HOURS, "room": ["K\u00fcche", "Ku\u0308che"] * 20}), "room")
    assert list(groups) == ["K\u00fcche"]
    assert_array_equal(groups["K\u00fcche"][:, 0], VALUES)


DAYS = pd.date_range("2024-05-01", periods=20).repeat(2)
MINUTES = np.random.default_rng(1).integers(10, 60, 40)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("duration", [f"{minute // 5}:{minute}:10" for minute in MINUTES]),
        ("run", [f"0:{minute}:10" for minute in MINUTES]),
        ("run", pd.to_timedelta(MINUTES, "min")),
        ("Time", [f"{minute}:00:00" for minute in MINUTES]),
    ],
)
def test_a_duration_beside_a_date_is_not_its_time_of_day(table, name, cells):
    series = table({"date": DAYS, name: cells})
    assert ws.search(VALUES, series).distances.tolist() == [0]
    assert_array_equal(ws.read_series(series).times, DAYS)


@pytest.mark.parametrize("name", ["sleep", "Time"])
def test_a_clock_that_is_out_of_order_within_days_is_asked_about(table, name):
    series = table({"date": DAYS, name: ["07:30", "09:00", "09:00", "07:30"] * 10})
    with pytest.raises(ValueError, match=f"time='date' if it holds durations, or time='{name}'"):
        ws.search(VALUES, series)
    assert_array_equal(ws.read_series(series, time="date")[:, 0], VALUES)
    assert_array_equal(ws.read_series(series, time=name, sort=True)[:4, 0], VALUES[[0, 1, 3, 2]])


@pytest.mark.parametrize(
    "columns",
    [
        {"date": HOURS.normalize(), "span": [f"{hour:02}:00 - {hour + 1:02}:00" for hour in HOURS.hour]},
        {"date": HOURS.normalize(), "span": [f"{hour}:00\u2013{hour + 1}:00" for hour in HOURS.hour]},
        {"period": [f"{hour:%FT%T}/{hour + HOURS.freq:%FT%T}" for hour in HOURS]},
        {"date": HOURS.normalize(), "weekday": HOURS.day_name(), "time": HOURS.time},
    ],
)
def test_an_interval_is_read_as_its_start_and_a_time_finds_its_date(table, columns):
    series = table(columns)
    assert ws.search(VALUES[9:17], series)[0].time == HOURS[9]
    assert_array_equal(ws.read_series(series).times, HOURS)


@pytest.mark.parametrize("columns", [{"elapsed": HOURS.time}, {"duration": "0:45:10", "start": HOURS.time}])
def test_a_clock_that_runs_on_within_days_completes_the_date(table, columns):
    assert_array_equal(ws.read_series(table({"date": HOURS.normalize()} | columns)).times, HOURS)


def test_an_offset_is_not_the_end_of_an_interval(save):
    path = save("date,clock,x\n2024-11-03,01:30:00-04:00,1\n2024-11-03,01:00:00-05:00,2\n")
    assert ws.read_series(path)[:, 0].tolist() == [1, 2]

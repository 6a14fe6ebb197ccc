"""However a series is held, its matches are the same."""

import contextlib
import datetime
import pickle
import tracemalloc

import numpy as np
import pytest

import warpseek as ws
from warpseek.sources.arrays import open_array

pd = pytest.importorskip("pandas")

Q = np.array([1.0, 3, 2, 5])
T = np.array([7.0, 1, 3, 2, 5, 0, 4, 12, 16, 14, 20, 6])
HOURS = pd.date_range("2024-03-01", periods=12, freq="h")


def mapped(series, folder):
    np.save(folder / "series.npy", series)
    return np.load(folder / "series.npy", mmap_mode="r")


def in_hdf5(series, folder):
    file = pytest.importorskip("h5py").File(folder / "series.h5", "w")
    return file.create_dataset("series", data=series, chunks=True, compression="gzip")


def in_text(series, folder):
    np.savetxt(folder / "series.txt", series)
    return folder / "series.txt"


def through_one_buffer(series, _):
    buffer = np.empty(1000)
    for chunk in series.reshape(-1, 1000):
        buffer[:] = chunk
        yield buffer


HOLDERS = {
    "list": lambda series, _: series.tolist(),
    "strided": lambda series, _: series.repeat(2)[::2],
    "big-endian": lambda series, _: series.astype(">f8"),
    "masked": lambda series, _: np.ma.array(np.nan_to_num(series), mask=np.isnan(series)),
    "objects": lambda series, _: series.astype(object),
    "memory map": mapped,
    "npy": lambda series, folder: mapped(series, folder).filename,
    "text": in_text,
    "hdf5": in_hdf5,
    "zarr": lambda series, _: pytest.importorskip("zarr").array(series, chunks=7_000),
    "dask": lambda series, _: pytest.importorskip("dask.array").from_array(series, chunks=7_000),
    "pandas": lambda series, _: pd.Series(series),
    "nullable": lambda series, _: pd.DataFrame({"x": pd.array(series, "Float64"), "note": "text"}),
    "polars": lambda series, _: pytest.importorskip("polars").DataFrame({"x": series}).fill_nan(None),
    "arrow": lambda series, _: pytest.importorskip("pyarrow").table({"x": series}),
    "chunks": lambda series, _: iter([[], *np.array_split(series, 37)]),
    "frames": lambda series, _: (pd.DataFrame({"x": part}) for part in np.array_split(series, 5)),
    "numbers": lambda series, _: iter(series.tolist()),
    "one buffer": through_one_buffer,
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_every_holder_gives_the_same_matches(holder, planted, blocks_of, outcome, tmp_path):
    query, series = planted
    expected = outcome(ws.search(query, series, k=25, threads=1))
    with blocks_of(5_000):
        assert outcome(ws.search(query, HOLDERS[holder](series, tmp_path), k=25, threads=2)) == expected


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", ">i2", "i4", "u8", "f2", "f4", "g"])
def test_any_real_dtype_is_read_as_its_values(dtype, outcome):
    series = np.random.default_rng(1).integers(0, 2 if dtype == "?" else 100, (500, 2))
    expected = outcome(ws.search(series[40:60] * 1.0, series * 1.0, k=5))
    assert outcome(ws.search(series[40:60].astype(dtype), series.astype(dtype), k=5)) == expected


@pytest.mark.parametrize("holder", ["memory map", "hdf5", "dask", "list"])
def test_channels_may_come_first(holder, outcome, tmp_path):
    series = np.random.default_rng(2).normal(size=(3, 900))
    expected = outcome(ws.search(series.T[50:80], series.T, k=3))
    for held in (HOLDERS[holder](series, tmp_path), iter(np.split(series, [1, 400], axis=1))):
        assert outcome(ws.search(series[:, 50:80], held, k=3, channels_first=True)) == expected


@pytest.mark.parametrize("view", [np.s_[100:], np.s_[::-3, 1], np.s_[5:900:2, ::-1]])
def test_a_view_of_a_memory_map_pickles_as_a_reference(view, tmp_path):
    series = np.random.default_rng(3).normal(size=(5000, 2))
    pickled = pickle.dumps(open_array(mapped(series, tmp_path)[view], "series", None))
    assert len(pickled) < 2000
    assert pickle.loads(pickled).read(7, 99).values.ravel().tolist() == series[view][7:99].ravel().tolist()


@pytest.mark.parametrize(
    "holder", ["big-endian", "masked", "strided", "nullable", "chunks", "int16", "constant", "ramp"]
)
def test_a_series_is_never_copied_whole(holder):
    length = 8_000_000
    series = {"constant": np.ones, "ramp": lambda n: np.arange(n, 0, -1.0)}.get(
        holder, lambda n: np.random.default_rng(4).normal(size=n).cumsum()
    )(length)
    query, series[9] = series[-16:].copy(), np.nan
    held = HOLDERS[holder](series, None) if holder in HOLDERS else series
    held = np.nan_to_num(series).astype("i2") if holder == "int16" else held
    options = {"k": 3, "threads": 2, "normalize": holder != "ramp"}
    ws.search(query, series[:99], **options)
    tracemalloc.start()
    ws.search(query, held, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 48e6 < length * 8


FRAMES = {
    "index": lambda: pd.Series(T, HOURS),
    "periods": lambda: pd.Series(T, HOURS.to_period("h")),
    "column": lambda: pd.DataFrame({"Unnamed: 0": range(12), "when": HOURS, "load": T, "site": "a", "ok": True}),
    "text": lambda: pd.DataFrame({"Timestamp": HOURS.astype(str), "load": T}),
    "polars": lambda: pytest.importorskip("polars").DataFrame(
        {"when": HOURS.to_numpy(), "load": T, "site": ["a"] * 12}
    ),
    "counters": lambda: pd.DataFrame({"id": range(12), "hour": HOURS.hour, "load": T}, HOURS),
    "date and clock": lambda: pd.DataFrame({"day": HOURS.normalize(), "at": HOURS - HOURS[0], "load": T}),
    "frames": lambda: (pd.DataFrame({"load": T}, HOURS)[start : start + 5] for start in range(0, 12, 5)),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_a_frame_gives_times_and_only_its_signal_is_searched(kind):
    matches = ws.search(Q, FRAMES[kind](), k=2)
    assert matches.starts.tolist() == [1, 7]
    assert (matches.times == HOURS[[1, 7]]).all()


def test_times_may_be_numbers_durations_or_zoned():
    assert ws.search(Q, pd.DataFrame({"Time (s)": np.arange(12) / 4, "x": T})).times.tolist() == [0.25]
    assert ws.search(Q, pd.Series(T, HOURS - HOURS[0])).times[0] == np.timedelta64(1, "h")
    zoned = HOURS.tz_localize("Asia/Tokyo")
    assert str(ws.search(Q, pd.Series(T, zoned)).to_pandas()["time"][0]) == str(zoned[1])
    assert ws.search(Q, pd.DataFrame({"t": T})).times is None


def test_a_frame_out_of_time_order_is_sorted_with_a_warning():
    with pytest.warns(UserWarning, match="sorted by time"):
        matches = ws.search(Q, pd.Series(T, HOURS)[::-1], k=2)
    assert matches.starts.tolist() == [1, 7]
    assert (matches.times == HOURS[[1, 7]]).all()


@pytest.mark.parametrize("max_gap", [3600, "90min", "1h", datetime.timedelta(hours=1), np.timedelta64(2, "h")])
def test_max_gap_skips_windows_that_span_a_longer_pause(max_gap):
    series = pd.Series(T, HOURS[:3].append(HOURS[3:] + pd.Timedelta("1D")))
    matches = ws.search(Q, series, max_gap=max_gap)
    assert (matches.starts.tolist(), matches.stats.skipped) == ([7], 3)
    assert ws.search(Q, series).starts.tolist() == [1]


def test_rounding_in_times_makes_no_pause():
    assert ws.search(Q, pd.Series(T, 1.7e9 + np.arange(12) / 10), max_gap=0.1).stats.skipped == 0


def test_channels_are_those_that_the_query_names_or_that_columns_picks():
    series = pd.DataFrame({"a": T[::-1], "B": T, "c": -T})
    named = pd.DataFrame({"C": -Q, "b": Q})
    for query, columns in [
        (named, None),
        (named, ["b", "c"]),
        (named, "b"),
        (pd.Series(Q, name="b"), None),
        (Q, "b"),
        (np.c_[-Q, Q], [2, 1]),
        (np.c_[Q[::-1], Q, Q], 1),
        (pd.DataFrame({"x": T[::-1][1:5], "y": Q, "z": -Q}), [0, 1, 2]),
    ]:
        assert ws.search(query, series, columns=columns)[0][:3] == (1, 5, 0), (query, columns)
    for holder in ("masked", "dask"):
        assert ws.search(Q, HOLDERS[holder](series.to_numpy(), None), columns=1)[0].distance == 0
    with pytest.raises(ValueError, match=r"1 channel.*3 channels \(a, B, c\).*columns="):
        ws.search(Q, series)
    with pytest.raises(ValueError, match="need the same channels"):
        ws.search_many([series["a"][:4], series["c"][:4]], series)


def test_recordings_line_up_their_channels_by_name():
    first = pd.DataFrame({"a": T, "b": -T})
    assert ws.search(np.c_[Q, -Q], {1: first, 2: first[["b", "a"]]}, max_distance=0).sources.tolist() == [1, 1, 2, 2]


def test_recordings_give_one_ranking_and_no_match_spans_or_excludes_across_two():
    recordings = {"a": [9, 9, 1, 3], "b": [2, 5, 0, *Q], "short": [1], "c": iter([Q]), "d": pd.Series(T, HOURS)}
    matches = ws.search(Q, recordings, max_distance=0, exclusion=5, ignore={"d": (0, 2)})
    assert [(match.source, match.start) for match in matches] == [("b", 3), ("c", 0), ("d", 7)]
    assert matches.times.tolist() == [None, None, HOURS[7].to_numpy()]
    assert (matches.stats.samples, matches.stats.windows) == (28, 15)


def test_a_vast_exclusion_gives_each_recording_s_best(planted):
    query, series = planted
    parts = dict(enumerate(np.split(series, 3)))
    expected = {ws.search(query, part)[0]._replace(source=key) for key, part in parts.items()}
    assert set(ws.search(query, parts, k=9, exclusion=2**40)) == expected


@pytest.mark.parametrize("suffix", [".npy", ".txt"])
def test_joined_parts_are_one_recording(suffix, planted, outcome, tmp_path):
    query, series = planted
    paths = [tmp_path / f"{number}{suffix}" for number in range(4)]
    for path, part in zip(paths, np.split(series, [5_000, 5_010, 40_000]), strict=True):
        (np.save if suffix == ".npy" else np.savetxt)(path, part)
    joined = ws.search(query, paths, k=30, join=True)
    assert outcome(joined) == outcome(ws.search(query, series, k=30))
    assert joined.sources is None
    assert [joined.align(rank).distance for rank in range(30)] == joined.distances.tolist()
    assert list(ws.search(query, iter(paths), k=30)) == list(ws.search(query, paths, k=30))


def test_rates_give_times_and_must_agree(tmp_path):
    np.save(tmp_path / "q.npy", Q)
    np.save(tmp_path / "t.npy", T)
    series = ws.read_series(tmp_path / "t.npy", rate=4)
    assert ws.search(tmp_path / "q.npy", series, k=2, max_gap=1).times.tolist() == [0.25, 1.75]
    with pytest.raises(ValueError, match=r"q\.npy has 250 samples a second, but .*t\.npy has 4"):
        ws.search(ws.read_series(tmp_path / "q.npy", rate=250), series)


@pytest.mark.parametrize(
    ("query_times", "series_times", "message"),
    [
        (HOURS[:4], pd.date_range("2024", periods=12, freq="min"), r"0\.0002778 samples a second, but .* 0\.01667 "),
        (np.arange(4) / 100, np.arange(12) / 250, "100 samples to a unit of its time column, but series has 250"),
        (np.arange(4) / 100, HOURS, "Resample"),
        (HOURS[:4], HOURS[:6].append(HOURS[6:] + pd.Timedelta("9D")), None),
        (np.arange(4) * 4.0, np.arange(12) / 250, None),
        (np.arange(4) * 60.0, HOURS, None),
        (np.arange(4) * 1.0, np.arange(12) / 250, None),
        (np.arange(4) / 360, np.round(np.arange(12) / 360, 3), None),
        (np.arange(4) / 100, np.arange(12.0) ** 3, None),
    ],
    ids=["dates", "numbers", "mixed", "a pause", "milliseconds", "minutes", "row numbers", "rounded", "uneven"],
)
def test_evenly_spaced_times_must_agree_in_rate(query_times, series_times, message):
    with pytest.raises(ValueError, match=message) if message else contextlib.nullcontext():
        assert ws.search(pd.Series(Q, query_times), pd.Series(T, series_times)).starts.tolist() == [1]


def test_a_file_found_out_of_order_late_is_searched_again_in_order(outcome, tmp_path):
    series = np.random.default_rng(5).integers(-9, 10, 600_000).cumsum()
    rows = np.roll(np.arange(len(series)), -1000)
    pd.DataFrame({"time": rows, "x": series[rows]}).to_csv(path := tmp_path / "log.csv", index=False)
    query = series[970:1034]
    assert outcome(ws.search(query, path, k=4)) == outcome(ws.search(query, series, k=4))
    assert ws.distance_profile(query[:4], path).tobytes() == ws.distance_profile(query[:4], series).tobytes()
    assert ws.search(query, {"stream": iter([series[:99]]), "file": path})[0] == (970, 1034, 0, 970, "file")


def test_parts_joined_against_time_cannot_hide_a_pause():
    series = pd.Series(T, HOURS)
    with pytest.raises(ValueError, match="goes back from 2024-03-01T11"):
        ws.search(Q, {"late": series[6:], "early": series[:6]}, join=True, max_gap="2h")


def test_a_stream_may_begin_with_a_missing_value():
    assert ws.search(Q, iter([None, *T]), k=2).starts.tolist() == [2, 8]


def test_an_arrow_table_s_times_return_to_their_zone():
    table = pytest.importorskip("pyarrow").table({"time": HOURS.tz_localize("Asia/Tokyo"), "load": T})
    assert str(ws.search(Q, table).to_pandas()["time"][0]) == "2024-03-01 01:00:00+09:00"


@pytest.mark.parametrize("max_gap", ["1s", datetime.timedelta(seconds=1), np.timedelta64(1, "s")])
def test_a_length_of_time_is_not_taken_for_milliseconds(max_gap, tmp_path):
    frame = pd.DataFrame({"time (ms)": np.arange(12) * 10.0, "value": T})
    frame.to_csv(tmp_path / "log.csv", index=False)
    with pytest.raises(ValueError, match="unit other than seconds"):
        ws.search(Q, iter([frame]), max_gap=max_gap)
    for series in frame, frame.set_index("time (ms)"), tmp_path / "log.csv":
        with pytest.raises(ValueError, match="unit other than seconds"):
            ws.search(Q, series, max_gap=max_gap)
        assert ws.search(Q, series, max_gap=1000).stats.skipped == 0

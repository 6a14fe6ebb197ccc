import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import warpseek as ws
from warpseek.files import streams
from warpseek.files.table import dates
from warpseek.inputs.sources import Reordered


def table(times, delimiter=";"):
    return f"when{delimiter}x\n" + "".join(f"{time}{delimiter}{at}\n" for at, time in enumerate(times))


@pytest.mark.parametrize(
    ("spelled", "meant"),
    [
        ("2024-01-31", "2024-01-31"),
        ("2024-01", "2024-01-01"),
        ("2024-01-31T08:05:09.25", "2024-01-31T08:05:09.25"),
        ("2024-01-31 08:05:09.123456789", "2024-01-31T08:05:09.123456"),
        ("2024-01-31 08:05:09,25", "2024-01-31T08:05:09.25"),
        ("2024-01-31T08:05:09Z", "2024-01-31T08:05:09"),
        ("2024-01-31T08:05:09+05:30", "2024-01-31T02:35:09"),
        ("2024-01-31 08:05:09 -0800", "2024-01-31T16:05:09"),
        ("2024-01-31 08:05:09 UTC", "2024-01-31T08:05:09"),
        (" 2024-01-31 08:05", "2024-01-31T08:05"),
        ("20240131T080509", "2024-01-31T08:05:09"),
        ("2024/1/31 8:05", "2024-01-31T08:05"),
        ("31.01.2024 08:05", "2024-01-31T08:05"),
        ("31-01-99", "1999-01-31"),
        ("31.01.24", "2024-01-31"),
        ("[08:05:09.250 31/01/2024]", "2024-01-31T08:05:09.25"),
        ("1/31/2024 12:05:09 AM", "2024-01-31T00:05:09"),
        ("1/31/2024, 8:05 pm", "2024-01-31T20:05"),
        ("1/31/2024 8:05\u202fPM", "2024-01-31T20:05"),
        ("31-Jan-2024 08:05:09", "2024-01-31T08:05:09"),
        ("Jan 2024", "2024-01-01"),
        ("Wed Jan  3 08:05:09 2024", "2024-01-03T08:05:09"),
        ("2024-01-31 8:5:9.25", "2024-01-31T08:05:09.25"),
        ("2024-01-31 08:05:09:250", "2024-01-31T08:05:09.25"),
        ("20240131 080509250", "2024-01-31T08:05:09.25"),
        ("20240131:0805", "2024-01-31T08:05"),
        ("31.01.2024 24:00", "2024-02-01"),
        ("2016-12-31 23:59:60", "2017-01-01"),
        ("Wed Jan 31 2024 08:05:09 GMT+0100 (CET)", "2024-01-31T07:05:09"),
        ("Mi, 31.01.2024", "2024-01-31"),
        ("2024年1月31日", "2024-01-31"),
        ("2024. 01. 31.", "2024-01-31"),
        ("2024-Q2", "2024-04-01"),
        ("Q4 2024", "2024-10-01"),
        ("2024M02", "2024-02-01"),
        ("02/2024", "2024-02-01"),
        ("2024 FEB", "2024-02-01"),
        ("31 January 2024", "2024-01-31"),
        ("Wed, Jan 31, 2024 8:05 PM", "2024-01-31T20:05"),
    ],
)
def test_the_usual_spellings_of_dates(save, spelled, meant):
    recording = ws.read_series(save(table([spelled] * 2)))
    assert recording.channels == ("x",)
    assert_array_equal(recording.times, np.array([meant] * 2, "datetime64[us]"))


@given(
    moments=st.lists(st.datetimes(datetime.datetime(1000, 1, 1)), min_size=1),
    spelling=st.sampled_from(
        ["%d/%m/%Y %H:%M:%S.%f", "%B %d, %Y %I:%M:%S.%f %p", "{0.day}.{0.month}.%Y %X.%f", "%a %b %d %X.%f %Y"]
    ),
)
def test_dates_agree_with_the_standard_library(moments, spelling):
    letters = dates.as_letters([moment.strftime(spelling).format(moment) for moment in moments])
    assert dates.parse_times(letters, dated=True, day_first=True).tolist() == moments


@pytest.mark.parametrize("bad", ["30/02/2024", "01/31/2024", "soon", "14/02/2024 25:00", "2024-Q0", "2024-Q7"])
def test_a_date_that_does_not_exist_is_an_error_with_its_line(save, bad):
    with pytest.raises(ValueError, match=f"line 4 has '{bad}', which is not a valid time"):
        ws.read_series(save(table(["13/01/2024", "14/01/2024", bad, "15/03/2024"]))).load()


def test_day_order_is_asked_only_if_the_whole_column_fits_both(save, monkeypatch):
    monkeypatch.setattr(streams, "PIECE_BYTES", 4000)
    doubtful = ["01/02/2024"] * 1200
    with pytest.raises(ValueError, match=r"'01/02/2024' fit both.*day_first=True.*day_first=False"):
        ws.read_series(save(table(doubtful)))
    assert ws.read_series(save(table(doubtful)), day_first=False).times[0] == np.datetime64("2024-01-02")
    assert ws.read_series(save(table([*doubtful, "13/02/2024"]))).times[0] == np.datetime64("2024-02-01")
    assert ws.read_series(save(table(["02/02/2024"] * 2))).times[0] == np.datetime64("2024-02-02")


def test_a_bad_date_is_found_among_many(save):
    with pytest.raises(ValueError, match="line 5,002 has '31/02/2024'"):
        ws.read_series(save(table(["13/01/2024"] * 5000 + ["31/02/2024"] + ["13/03/2024"] * 99))).load()


@pytest.mark.parametrize("spelling", ["%d/%m/%Y %R", "%m/%d/%Y %R", "%d/%m/%Y;%R", "%m/%d/%Y;%R"])
def test_rows_that_run_on_over_midnight_settle_the_day_order(save, spelling):
    times = pd.date_range("2024-03-05 12:00", periods=40, freq="h")
    path = save("".join(f"{time};{at % 3}\n" for at, time in enumerate(times.strftime(spelling))))
    assert_array_equal(ws.read_series(path).times, times)


def test_monthly_readings_near_midnight_do_not_settle_the_day_order(save):
    with pytest.raises(ValueError, match="fit both"):
        ws.read_series(save(table(["01/01/2024 23:00", "01/02/2024 01:00", "01/03/2024 09:00", "01/04/2024 08:00"])))


def test_a_date_and_a_time_of_day_in_two_columns_are_joined(save):
    recording = ws.read_series(save("Date;Time;kW\n16/12/2006;23:59:00;4.2\n17/12/2006;00:00:00;5.3\n"))
    assert_array_equal(recording.times, np.array(["2006-12-16T23:59", "2006-12-17T00:00"], "datetime64[us]"))


@pytest.mark.parametrize(("suffix", "write"), [("csv", "to_csv"), ("xlsx", "to_excel"), ("parquet", "to_parquet")])
@pytest.mark.parametrize("whole_days", [True, False])
def test_an_hour_column_completes_days_but_not_times(tmp_path, suffix, write, whole_days):
    times = pd.date_range("2024-01-30 22:00", periods=27, freq="h")
    frame = pd.DataFrame({"Date": times.normalize() if whole_days else times, "Hour": times.hour, "x": range(27)})
    getattr(frame[::-1], write)(tmp_path / f"load.{suffix}", index=False)
    recording = ws.read_series(tmp_path / f"load.{suffix}")
    assert_array_equal(recording.times, times.to_numpy())
    assert_array_equal(recording[:, 0], range(27))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Datum;x\n12. März 2024;5\n11. März 2024;7\n", "'12. März 2024' in 'Datum', which cannot be read"),
        ("when;x\n2024-01-31 09:00 CET;5\n2024-01-31 08:00 CET;7\n", "CET' in 'when'"),
        ("1/31/2024 11:00 AM 5\n1/31/2024 1:00 PM 7\n", "AM in a column apart"),
    ],
)
def test_times_that_would_leave_rows_in_a_wrong_order_are_refused(save, content, cause):
    with pytest.raises(ValueError, match=f"{cause}.*time=False"):
        ws.read_series(save(content)).load()
    assert_array_equal(ws.read_series(save(content), time=False), [[5], [7]])


def test_times_of_day_run_on_past_midnight(save, small_pieces):
    recording = ws.read_series(save(table([f"{hour % 24}:00:00" for hour in range(20, 80)])))
    assert_array_equal(recording.times, np.arange(20, 80).astype("timedelta64[h]"))
    assert_array_equal(recording[:, 0], np.arange(60))


@pytest.mark.parametrize(
    ("times", "order"), [(["00:00", "13:00", "23:00"], [0, 1, 2]), (["01:00", "00:00", "23:00", "22:00"], [3, 2, 1, 0])]
)
def test_a_long_pause_is_told_from_newest_first_past_midnight(save, times, order):
    assert_array_equal(ws.read_series(save(table(times)))[:, 0], order)


def test_clocks_going_back_in_autumn_keep_their_order(save):
    path = save(table(["2024-10-27T02:30:00+02:00", "2024-10-27T02:00:00+01:00"]))
    assert_array_equal(ws.read_series(path), [[0], [1]])


def test_nanoseconds_since_1970_are_not_rounded(save):
    times = [1_700_000_000_000_000_001, 1_700_000_000_000_000_002]
    assert ws.read_series(save(table(times)), time="when").times.tolist() == times


def test_rows_out_of_order_are_stably_sorted_after_one_restart(save, small_pieces):
    times = [*range(100), 50, 50, 0]
    recording = ws.read_series(save(table(times)), time=0, sort=True)
    recording.count_gaps()
    with pytest.raises(Reordered):
        list(recording.chunks())
    values = np.concatenate([chunk.values for chunk in recording.chunks()])
    assert values[:, 0].tolist() == sorted(range(103), key=times.__getitem__)
    assert "103 rows, 1 channel (x), no gaps, 'when' taken as time, sorted by time" in recording.summary()


def test_a_slice_counts_in_sorted_order_even_if_disorder_comes_later(save, small_pieces):
    assert_array_equal(ws.read_series(save(table([*range(1, 100), 0])), time=0)[:2], [[99], [0]])


def test_newest_first_is_turned_round_unless_times_are_ignored(save):
    path = save(table(["2024-01-03", "2024-01-02", "2024-01-01"]))
    assert_array_equal(next(ws.read_series(path).chunks()).values, [[2], [1], [0]])
    assert_array_equal(ws.read_series(path, time=False), [[0], [1], [2]])


@pytest.mark.parametrize(
    ("time", "position"),
    [
        ("2024-01-14", 1),
        ("14/01/2024 00:01", 2),
        ("2020-01-01", 0),
        ("2030-01-01", 3),
        (datetime.datetime(2024, 1, 14, 1, tzinfo=datetime.timezone(datetime.timedelta(hours=1))), 1),
        (np.datetime64("2024-01-15"), 2),
    ],
)
def test_the_position_of_a_date(save, time, position):
    assert ws.read_series(save(table(["2024-01-15", "2024-01-13", "2024-01-14"]))).position(time) == position


@pytest.mark.parametrize(
    ("time", "position"), [(0.07, 7), ("0.071s", 8), ("0:00:01", 100), ("0:01.5", 150), ("0:01", 100), (99, 200)]
)
def test_the_position_of_a_time_by_the_rate(save, time, position):
    assert ws.read_series(save("1\n2\n" * 100), rate=100).position(time) == position


def test_a_time_of_the_wrong_kind_is_refused(save):
    with pytest.raises(ValueError, match="its times are dates"):
        ws.read_series(save(table(["2024-01-15"] * 2))).position("12s")
    with pytest.raises(ValueError, match="'noon' is not a time"):
        ws.read_series(save("1\n2\n"), rate=1).position("noon")
    with pytest.raises(ValueError, match="no time column and no rate"):
        ws.read_series(save("1\n2\n")).position(1)


@pytest.mark.parametrize("pieces", [61, 1 << 21])
@pytest.mark.parametrize("spelling", ["%y-%m-%d,%H:%M", "%y/%m/%d %H:%M"])
@pytest.mark.parametrize(("step", "count"), [("h", 5), ("h", 30), ("-6h", 9), ("D", 20), ("7D", 9), ("MS", 30)])
def test_dates_that_may_start_with_the_year_are_asked_about(save, monkeypatch, pieces, spelling, step, count):
    monkeypatch.setattr(streams, "PIECE_BYTES", pieces)
    times = pd.date_range("2024-03-10", periods=count, freq=step).strftime(spelling)
    path = save("".join(f"{time},{at % 3}\n" for at, time in enumerate(times)))
    with pytest.raises(ValueError, match="start with a two-digit year") as error:
        ws.read_series(path).load()
    assert f"time_format={spelling.split(',')[0]!r}" in str(error.value)
    read = ws.read_series(path, time_format=spelling.split(",")[0]).times
    assert_array_equal(read, np.sort(pd.to_datetime(times, format=spelling)))


@pytest.mark.parametrize("pieces", [61, 1 << 21])
@pytest.mark.parametrize("spelling", ["%d.%m.%y", "%d-%m-%y 12:00"])
@pytest.mark.parametrize(("step", "count"), [("YS", 20), ("YE", 20), ("YE", 45), ("-1YE", 2)])
def test_yearly_dates_with_a_short_year_are_read_once_the_order_is_stated(
    save, monkeypatch, pieces, spelling, step, count
):
    monkeypatch.setattr(streams, "PIECE_BYTES", pieces)
    times = pd.date_range("2001-12-31", periods=count, freq=step)
    assert_array_equal(
        ws.read_series(save(table(times.strftime(spelling))), day_first=True).times.astype("M8[D]"), np.sort(times)
    )


def test_a_stated_order_says_that_the_year_comes_last(save):
    times = ws.read_series(save(table(["31-12-01 18:00", "31-12-02 06:00"])), day_first=True).times
    assert_array_equal(times, np.array(["2001-12-31T18", "2002-12-31T06"], "M8[us]"))


@pytest.mark.parametrize("spelling", ["%d-%m-%y", "%m/%d/%y"])
@pytest.mark.parametrize(
    ("step", "first"), [("D", "2024"), ("-1D", "2024"), ("7D", "2024"), ("ME", "2029"), ("YE", "1975")]
)
@pytest.mark.parametrize("shuffled", [False, True])
def test_dates_that_end_with_a_short_year_are_read(save, spelling, step, first, shuffled):
    times = pd.date_range(first, periods=50, freq=step)
    written = times[np.random.default_rng(0).permutation(50)] if shuffled else times
    assert_array_equal(ws.read_series(save(table(written.strftime(spelling)))).times, np.sort(times))


@given(
    moments=st.lists(st.datetimes(datetime.datetime(1969, 1, 1), datetime.datetime(2068, 1, 1)), min_size=1),
    spelling=st.sampled_from(
        ["%y%m%d%H%M%S", "%Y-%j %Hh%M", "%Y年%m月%d日 %H:%M:%S.%f", "%I.%M %p, %A %d %B %y", "%Y%m", "%b-%y", "%Y"]
    ),
)
def test_a_format_is_read_as_strptime_reads_it(moments, spelling):
    cells = [moment.strftime(spelling) for moment in moments]
    read = dates.parse_times(dates.as_letters(cells), dated=True, format=spelling)
    assert read.tolist() == [datetime.datetime.strptime(cell, spelling) for cell in cells]


@pytest.mark.parametrize("write", ["to_csv", "to_parquet", "to_feather"])
def test_a_format_makes_dates_of_numbers(tmp_path, write):
    getattr(pd.DataFrame({"x": [5, 2], "day": [20240201, 20240131]}), write)(tmp_path / "days")
    values, times = ws.read_series(tmp_path / "days", time_format="%Y%m%d").load()
    assert (values.tolist(), times.astype("M8[D]").astype(str).tolist()) == ([[2], [5]], ["2024-01-31", "2024-02-01"])


@pytest.mark.parametrize(
    ("format", "message"), [("%d/%m", "must spell"), ("%Y %Q", "must spell"), ("%Y%j", "no column")]
)
def test_a_format_that_cannot_serve_is_refused(save, format, message):
    with pytest.raises(ValueError, match=message):
        ws.read_series(save(table(["2024-01-31"] * 2)), time_format=format)

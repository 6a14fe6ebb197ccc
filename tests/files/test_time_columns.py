import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import warpseek as ws

VALUES = np.random.default_rng(0).normal(5, 1, 40).round(3)


def table(header, template, keys):
    return header + "\n" + "".join(template.format(*row) + "\n" for row in zip(keys, VALUES, strict=True))


@pytest.mark.parametrize("step", ["10min", "3h"])
@pytest.mark.parametrize(
    ("header", "format"),
    [("Data,Hora", "%F,%H%M"), ("Year,DOY,HHMM", "%Y,%j,%H%M"), ("year,month,day,uur", "%Y,%m,%d,%H%M%S")],
)
def test_a_packed_clock_that_tells_rows_apart_needs_no_name(save, header, format, step):
    times = pd.date_range("2023-07-13 08:00", periods=40, freq=step)
    recording = ws.read_series(save(table(f"{header},v", "{},{}", times.strftime(format))))
    assert recording.channels == ("v",)
    assert_array_equal(recording.times, times)


@pytest.mark.parametrize("counts", [range(110, 150), range(100, 1580, 37)])
def test_a_count_beside_a_date_is_no_clock(save, counts):
    assert (
        ws.read_series(save(table("date,visits,v", "2023-07-13,{},{}", counts))).times == np.datetime64("2023-07-13")
    ).all()


def test_six_digits_beside_a_packed_clock_are_asked_about(save):
    times = pd.date_range("2025-07-24 17:34:48", periods=40, freq="s")
    path = save(table("DATE,TIME,v", "{:%y%m%d,%H%M%S},{}", times))
    with pytest.raises(ValueError, match=r"250724.*time_format='%y%m%d'"):
        ws.read_series(path)
    assert_array_equal(ws.read_series(path, time_format="%y%m%d").times, times)


@pytest.mark.parametrize("date", ["20240105", "2024-01-05", "7"])
def test_a_time_that_stands_still_gives_way_to_one_that_runs(save, date):
    seconds = np.arange(40) / 4
    assert_array_equal(ws.read_series(save(table("date,time,v", date + ",{},{}", seconds))).times, seconds)


def test_only_a_leading_constant_is_a_label(save):
    recording = ws.read_series(save(table("host,user,nice,time,v", "3,{1},0,{0},{1}", range(40))))
    assert recording.channels == ("user", "nice", "v")


def test_a_unit_of_time_hints_as_a_name_does(save):
    times = np.cumsum(VALUES**4).round(3)
    assert_array_equal(ws.read_series(save(table("Godzina,F\n(s),(N)", "{},{}", times))).times, times)
    assert ws.read_series(save(table("Droga,F\n(mm),(N)", "{},{}", times))).times is None


@pytest.mark.parametrize("rate", [16, 32, 60, 120])
def test_seconds_of_the_day_are_no_serial_dates(save, rate):
    recording = ws.read_series(save(table("time,v", "{},{}", 36000 + np.arange(40) / rate)))
    assert len(recording.resample("0.25s")[:]) == 39 * 4 // rate + 1


def test_dashes_beside_numbers_are_gaps_and_under_names_a_rule(save):
    recording = ws.read_series(save("x y\n--- ---\n1.5 ---\n--- 2\n0.5 7\n3 1\n"))
    assert_array_equal(recording, [[1.5, np.nan], [np.nan, 2], [0.5, 7], [3, 1]])


def test_a_value_with_no_time_has_a_remedy(save):
    with pytest.raises(ValueError, match=r"line 2 has a value but no time\. Remove.*time=False"):
        ws.read_series(save("time,x\n,189\n1,2\n2,5\n")).load()


RNG = np.random.default_rng(1)
DAYS = pd.date_range("2024-03-20", periods=40)
UNEVEN_DAYS = DAYS[0] + pd.to_timedelta(np.cumsum(RNG.integers(24, 100, 40)), "h")
JITTERY = np.cumsum(RNG.integers(80, 120, 40)) / 100


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("day", RNG.integers(12, 28, 40)),
        ("day", 5000 + np.cumsum(RNG.integers(2, 15, 40))),
        ("minute", RNG.integers(50, 900, 40)),
        ("index", RNG.integers(20, 180, 40)),
    ],
    ids=["temperatures", "a meter's readings", "counts", "air quality"],
)
def test_a_name_that_the_values_belie_sets_no_signal_aside(save, name, numbers):
    path = save(table(f"date,{name},v", "{0[0]:%F},{0[1]},{1}", zip(DAYS, numbers, strict=True)))
    assert_array_equal(ws.read_series(path), np.c_[numbers, VALUES])
    assert ws.search(np.c_[numbers, VALUES][5:20], pd.read_csv(path))[0].start == 5


@pytest.mark.parametrize("times", [DAYS, UNEVEN_DAYS], ids=["daily", "uneven"])
@pytest.mark.parametrize("part", ["year", "month", "day", "hour", "weekday"])
def test_a_part_of_the_date_is_set_aside(save, times, part):
    path = save(table(f"when,{part},v", "{0[0]},{0[1]},{1}", zip(times, getattr(times, part), strict=True)))
    assert ws.read_series(path).channels == ("v",)


def test_the_old_row_numbers_of_a_shuffled_frame_are_set_aside(save):
    frame = pd.DataFrame({"date": DAYS, "v": VALUES}).sample(frac=1, random_state=0).reset_index()
    assert_array_equal(ws.read_series(save(frame.to_csv(index=False))), VALUES[:, None])


@pytest.mark.parametrize("is_dated", [False, True])
@pytest.mark.parametrize(
    ("name", "seconds", "unit", "is_clock"),
    [
        ("Laufzeit", JITTERY, 1, True),
        ("Laufzeit", JITTERY, 1e-3, True),
        ("Laufzeit", JITTERY, 60, True),
        ("runtime", np.arange(40) * 30, 3600, True),
        ("charge", JITTERY, 3600, False),
        ("volume", np.arange(40) * 30, 1, False),
        ("runtime", JITTERY, 7, False),
    ],
)
def test_a_column_that_keeps_step_is_a_clock_if_its_jitter_or_name_agrees(
    save, is_dated, name, seconds, unit, is_clock
):
    times = DAYS[0] + pd.to_timedelta((seconds * 1000).round(), "ms") if is_dated else seconds
    frame = pd.DataFrame({"time": times, "v": VALUES, name: (500 + seconds) / unit})
    assert ws.read_series(save(frame.to_csv(index=False))).channels == ("v", name)[: 2 - is_clock]


def test_an_hour_a_minute_and_a_second_before_microseconds_are_no_signals(save):
    micros = 65664 + 39 * np.arange(40)
    recording = ws.read_series(save(table("", "9,39,39,{},{}", micros).lstrip()))
    assert_array_equal(recording, VALUES[:, None])
    assert_array_equal(recording.times, micros)


@pytest.mark.parametrize(("label", "summary"), [("Total", "sum"), ("All", "mean")])
@pytest.mark.parametrize("columns", ["a", ["a", "b"]])
def test_a_frames_row_of_totals_is_no_sample(label, summary, columns):
    frame = pd.DataFrame({"a": VALUES, "b": VALUES[::-1] ** 2})
    query = frame[columns].to_numpy()[5:20]
    frame.loc[label] = frame.agg(summary)
    with pytest.raises(ValueError, match=f"row '{label}' that looks like a summary"):
        ws.search(query, frame[columns])
    frame.loc[label] = [3.5, 20.25]
    assert ws.search(query, frame[columns])[0].start == 5

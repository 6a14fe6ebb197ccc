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


@pytest.mark.parametrize(
    "times", [UNEVEN_DAYS, *(pd.date_range("2020", periods=40, freq=step) for step in ["D", "B", "14D", "ME", "SMS"])]
)
@pytest.mark.parametrize("part", ["year", "month", "day", "hour", "weekday"])
def test_a_part_of_the_date_is_set_aside(save, times, part):
    numbers = getattr(times, part.replace("weekday", "day_of_week"))
    path = save(table(f"when,{part},v", "{0[0]},{0[1]},{1}", zip(times, numbers, strict=True)))
    assert ws.read_series(path).channels == ("v",)


@pytest.mark.parametrize("columns", [["index", "date", "v"], ["date", "index", "v"]])
@pytest.mark.parametrize("index", [False, True])
def test_the_old_row_numbers_of_a_shuffled_frame_are_set_aside(save, columns, index):
    frame = pd.DataFrame({"date": DAYS, "v": VALUES}).sample(frac=1, random_state=0).reset_index()
    assert_array_equal(ws.read_series(save(frame[columns].to_csv(index=index))), VALUES[:, None])


def test_a_ramp_that_follows_uneven_times_is_a_signal(save):
    frame = pd.DataFrame({"Time (s)": JITTERY, "Extension (mm)": JITTERY / 60, "v": VALUES})
    assert ws.read_series(save(frame.to_csv(index=False))).channels == ("Extension (mm)", "v")


def test_a_space_that_does_not_break_may_part_a_time_from_am(save):
    times = DAYS[0] + pd.to_timedelta(np.arange(40), "h")
    assert_array_equal(ws.read_series(save(table("when,v", "{:%F %I:%M\xa0%p},{}", times))).times, times)


def test_a_wave_with_a_word_for_each_row_has_no_summary():
    wave = pd.Series(np.sin(np.linspace(0, 2 * np.pi, 50)), [f"t{at}" for at in range(50)])
    assert ws.search(wave.to_numpy()[5:20], wave)[0].start == 5


@pytest.mark.parametrize("index", [range(40), [f"r{at}" for at in range(40)]])
def test_a_frames_row_of_totals_may_come_first(index):
    series = pd.concat([pd.Series({"Total": VALUES.sum()}), pd.Series(VALUES, index)])
    with pytest.raises(ValueError, match="row 'Total'"):
        ws.search(VALUES[5:20], series)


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

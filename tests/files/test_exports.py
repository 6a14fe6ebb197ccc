"""Tables in the layouts of instruments and loggers are read by their structure, or asked about."""

import datetime
import pickle
import zipfile
from functools import partial

import dask.dataframe as dd
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import warpseek as ws
from warpseek.files.readers import excel

ROWS = np.arange(24)
A, B = (12 + 3 * np.sin(ROWS / 2)).round(2), (5 + 2 * np.cos(ROWS / 3)).round(2)
DATES = pd.date_range("2024-03-13 06:00", periods=24, freq="10min")
SECONDS = ROWS / 100


def lines(template, order=ROWS, **extra):
    cells = {"a": A, "b": B, "at": ROWS, "date": DATES, "s": SECONDS} | extra
    return "".join(template.format(**{name: each[at] for name, each in cells.items()}) + "\n" for at in order)


def only(row, text):
    return [text * (at == row) for at in range(24)]


ACQUIRED = "Measure\t\n***End***\t\n\t\nX0\t0.0E+0\t0.0E+0\t\n***End***\t\t\t\nX_Value\tF\tTravel\tComment\n"
WATCH = 'Name,\nDevice,"Watch9,9"\nSample Rate,512 hertz\n\n\nLead,Lead I\nUnit,µV\n\n'
SETTINGS = ["Record Length,2.4e+01", "Interval,1e-02", ",", "Source,CH2", "Scale,2.0", *[","] * 19]
HOURS = pd.date_range("2024-01-31 12:00", periods=24, freq="h")
MONTHS = pd.date_range("2020", periods=24, freq="MS")
QUARTERS = pd.date_range("2020", periods=24, freq="QS")
# Each has its text, its channels' names, how many of A and B it holds, and its times.
READ = {
    "settings above one column": (WATCH + lines("{a}"), None, 1, None),
    "and decimal commas": (WATCH + lines("{a}").replace(".", ","), None, 1, None),
    "four header rows and a counter": (
        '"TOA5","Shed","CR300","1","OS1"\n"TIMESTAMP","RECORD","Air_Min","Soil"\n"TS","RN","Deg C","Deg C"\n'
        '"","","Min","Smp"\n' + lines('"{date}",{n},{a},{b}', n=ROWS + 500),
        *(("Air_Min", "Soil"), 2, DATES),
    ),
    "a date in five columns, newest first": (
        "#YY  MM DD hh mm WSPD ATMP\n#yr  mo dy hr mn m/s  degC\n" + lines("{date:%Y %m %d %H %M} {a} {b}", ROWS[::-1]),
        *(("WSPD", "ATMP"), 2, DATES),
    ),
    "day, month and year": (
        "day,month,year,x\n" + lines("1,{date.month},{date.year},{a}", date=MONTHS),
        ("x",),
        1,
        MONTHS,
    ),
    "year, month and decimal year": (
        "# monthly\n" + lines(" {date.year} {date.month:4} {y:.4f} {a}", date=MONTHS, y=2020.04 + ROWS / 12),
        *(None, 1, MONTHS),
    ),
    "a counter before the date": (lines("{at};{date:%Y.%m.%d %H:%M};{a};{b}"), None, 2, DATES),
    "a time of any name": (ACQUIRED + lines("{s}\t{a}\t{b}\tok"), ("F", "Travel"), 2, SECONDS),
    "a spare name": (ACQUIRED + lines("{s}\t{a}\t{b}"), ("F", "Travel"), 2, SECONDS),
    "a remark": (ACQUIRED + lines("{s}\t{a}\t{b}{c}", c=only(7, "\tvalve open")), ("F", "Travel"), 2, SECONDS),
    "a first remark": (ACQUIRED + lines("{s}\t{a}\t{b}{c}", c=only(0, "\tstart")), ("F", "Travel"), 2, SECONDS),
    "settings in the header": (
        "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-1.2e-03,1.0e-04\n" + lines("{at},{a},{b},"),
        *(("CH1", "CH2"), 2, None),
    ),
    "settings beside": (lines("{c},,{s},{a},", c=SETTINGS), None, 1, SECONDS),
    "numbered channels": ("x-axis,1,2\nsecond,Volt,Volt\n" + lines("{s:+E},{a:+E},{b:+E}"), ("1", "2"), 2, SECONDS),
    "three header rows": (
        "Price,Close,High\nTicker,Z,Z\nDate,,\n" + lines("{date},{a},{b}"),
        ("Close", "High"),
        2,
        DATES,
    ),
    "the clock first": (
        "'Time and date','I'\n'hh:mm:ss.mmm dd/mm/yyyy','mV'\n" + lines("'[{date:%X.000 %d/%m/%Y}]',{a}"),
        *(("I",), 1, DATES),
    ),
    "a date in digits": ("MESS_DATUM;T\n" + lines("{date:%Y%m%d%H%M};{a}"), ("T",), 1, DATES),
    "digits and an hour": ("YYYYMMDD,HH,T\n" + lines("{date:%Y%m%d,%H},{a}", date=HOURS), ("T",), 1, HOURS),
    "digits and a clock": ("<DATE>,<TIME>,a\n" + lines("{date:%Y%m%d,%H%M%S},{a}", date=HOURS), ("a",), 1, HOURS),
    "a clock of four digits": ("Date,HHMM,a\n" + lines("{date:%F,%H%M},{a}", ROWS[::-1]), ("a",), 1, DATES),
    "the time twice": ("t1,a,t2,b\n" + lines("{s},{a},{s},{b}"), ("a", "b"), 2, SECONDS),
    "seconds since 1970 too": ("date,a,unix\n" + lines("{date},{a},{u}", ROWS[::-1], u=17e8 + ROWS), ("a",), 1, DATES),
    "steps of a hundred": ("time,Step,a\n" + lines("{s},{at}00,{a}"), ("a",), 1, SECONDS),
    "a whole date beside a clock": (
        "date,time,a\n" + lines("{date:%FT%T}+03:00,{date:%R},{a}"),
        ("a",),
        1,
        DATES - 3 * HOURS.freq,
    ),
    "midnight beside a clock": ("d,c,a\n" + lines("{date:%m/%d/%Y} 12:00:00 AM,{date:%R},{a}"), ("a",), 1, DATES),
    "a start and a duration": ("start,took,a\n" + lines("{date},0:{at:02}:00,{a}"), ("a",), 1, DATES),
    "an hour of any name": ("Fecha;Hora;a\n" + lines("{date:%F;%H};{a}", date=HOURS), ("a",), 1, HOURS),
    "too few digits": ("x-axis,a\n" + lines("{s},{a}", s=ROWS // 3 / 10), ("a",), 1, ROWS // 3 / 10),
    "a station's number": ("site,when,a\n" + lines("44,{date},{a}"), ("a",), 1, DATES),
    "years, newest first": ("Year,a\n" + lines("{y},{a}", ROWS[::-1], y=ROWS + 1990), ("a",), 1, ROWS + 1990),
    "labels in the cells": (lines("{date} temp={a} hum={b}"), None, 2, DATES),
    "units that start as multipliers do": ("time,a,b\n" + lines("{s},{a} K,{b}kPa"), ("a", "b"), 2, SECONDS),
    "any unit": ("time,a,b\n" + lines("{s},{a} m3/h,{b:+.3E}VDC"), ("a", "b"), 2, SECONDS),
    "any wrapping": ("time,a,b\n" + lines("{s},R$ {a},tensor({b})"), ("a", "b"), 2, SECONDS),
    "uneven seconds since 1970": (
        "made,a\n" + lines("{u},{a}", ROWS[::-1], u=17e8 + ROWS**2),
        ("a",),
        1,
        17e8 + ROWS**2,
    ),
    "signs lined up": ("time,a,b\n" + lines("{s},{a},+ {b}"), ("a", "b"), 2, SECONDS),
    "spaces in the header": ("Time (s)  F (N)\n" + lines("{s}  {a}"), ("F (N)",), 1, SECONDS),
    "one name for date and clock": ("timestamp a b\n" + lines("{date} {a} {b}"), ("a", "b"), 2, DATES),
    "a table of settings": ("lat,lon\n52.5,13.4\n\ntime,a\n" + lines("{s},{a}"), ("a",), 1, SECONDS),
    "a lone setting": ("Rate,,\n2000,,\ntime,a,b\n" + lines("{s},{a},{b}"), ("a", "b"), 2, SECONDS),
    "remarks beside": ("time;a;;\n" + lines("{s};{a}{c}", c=only(0, ";;Checked")), ("a",), 1, SECONDS),
    "a closing line": ("time,a\n" + lines("{s},{a}") + "Downloaded from here on 3 May\n", ("a",), 1, SECONDS),
    "a day of the year": ("Year,DOY,Hour,a\n" + lines("{date:%Y,%j,%H},{a}", date=HOURS), ("a",), 1, HOURS),
    "parts of any name": ("Tag;Monat;Jahr;a\n" + lines("{date:%d;%m;%Y};{a}", date=MONTHS), ("a",), 1, MONTHS),
    "quarters": (
        "Jahr;Quartal;a\n" + lines("{date:%Y};{date.quarter};{a}", ROWS[::-1], date=QUARTERS),
        ("a",),
        1,
        QUARTERS,
    ),
    "a date in digits and a clock": (
        "<DATE>,<TIME>,a\n" + lines("{date:%Y%m%d,%T},{a}", ROWS[::-1], date=HOURS),
        ("a",),
        1,
        HOURS,
    ),
    "months in digits": (",a\n" + lines("{date:%Y%m},{a}", ROWS[::-1], date=MONTHS), ("a",), 1, MONTHS),
    "years of any name": ("Année,a\n" + lines("{y},{a}", ROWS[::-1], y=ROWS + 1990), ("a",), 1, ROWS + 1990),
    "a clock with points": ("Date;Time;a\n" + lines("{date:%d/%m/%Y;%H.%M.%S};{a}", ROWS[::-1]), ("a",), 1, DATES),
    "a jittery uptime": ("uptime,a\n" + lines("{u},{a}", u=ROWS * 20 + ROWS % 3), ("a",), 1, ROWS * 20 + ROWS % 3),
    "an index that is a signal": ("time,a,Index\n" + lines("{s},{a},{b}"), ("a", "Index"), 2, SECONDS),
    "a name that opens with a bracket": ("time\ta\t(b-a)/C\t\n" + lines("{s}\t{a}\t{b}"), ("a", "(b-a)/C"), 2, SECONDS),
    "packets that skip numbers": ("Packet number,a\n" + lines("{n},{a}", n=ROWS * 2 + ROWS % 2), ("a",), 1, None),
    "seconds since 1970 with no name": (",a\n" + lines("{u},{a}", u=17 * 10**8 + ROWS), ("a",), 1, 17e8 + ROWS),
    "a word before the names": ("#Fields: time a b\n" + lines("{s} {a} {b}"), ("a", "b"), 2, SECONDS),
    "a mark before the names": (";Gain, 2\n;Names, time,a\n" + lines("{s},{a}"), ("a",), 1, SECONDS),
    "a clock before a month's name": ("Time,a\n" + lines("{date:%T %b %d %Y},{a}"), ("a",), 1, DATES),
    "notes with numbers": (
        "time a\n" + lines("{s} {a}") + "\nWeight : 2.5 mg\nProgram version 17.0\n",
        ("a",),
        1,
        SECONDS,
    ),
    "brackets in a unit": ("Time [s] a [W/(m2K)]\n" + lines("{s} {a}"), ("a [W/(m2K)]",), 1, SECONDS),
    "a comment as wide as the names": ("# Note: time lost\nx y\n" + lines("{a} {b}"), ("x", "y"), 2, None),
    "a setting below tagged names": ("#Order: Time a b\n#Data: 3F\n" + lines("{s} {a} {b}"), ("a", "b"), 2, SECONDS),
    "a unit of any name": ("t_cal,a,\nms,no_units,\n" + lines("{s},{a},"), ("a",), 1, SECONDS),
    "a padded title": ("Operator,Anna,,,\nt,force,,,\n" + lines("{s},{a},,,"), ("force",), 1, SECONDS),
    "one clock in two units": ("Time,Time,a\ns,min,N\n" + lines("{s},{m},{a}", m=SECONDS / 60), ("a",), 1, SECONDS),
    "a closing line between spaces": ("time a\n" + lines("{s} {a}") + "END OF DATA\n", ("a",), 1, SECONDS),
    "dashes in a clock": ("at,a\n" + lines("{date:%F-%H-%M-%S},{a}"), ("a",), 1, DATES),
    "a time in digits beside another": (
        "timestamp,a,saved\n" + lines("{date:%Y%m%d%H%M%S},{a},2024-04-01"),
        *(("a",), 1, DATES),
    ),
    "a station, a year, its day and a clock": (lines("213,{date:%Y,%-j,%-H%M},{a},{b}"), None, 2, DATES),
    "a station and a date in parts": (lines("213 {date:%Y %m %d %H} {a}", date=HOURS), None, 1, HOURS),
    "every fifth year": ("year,a\n" + lines("{y},{a}", ROWS[::-1], y=1900 + 5 * ROWS), ("a",), 1, 1900 + 5 * ROWS),
    "months as dates, month first": ("d,a\n" + lines("{date:%m/%d/%Y},{a}", date=MONTHS), ("a",), 1, MONTHS),
    "quarters as dates, day first": ("d,a\n" + lines("{date:%d/%m/%Y},{a}", date=QUARTERS), ("a",), 1, QUARTERS),
    "a zone's name": ("time,a\n" + lines("{date}+0000 [Europe/London],{a}"), ("a",), 1, DATES),
    "names among settings": (
        "Name:,X,Light\n\nRate:,10,10\n\nMode:,Sum,Mean\nBins:,0,0\n\n" + lines("{date},{a},{b}"),
        *(("X", "Light"), 2, DATES),
    ),
    "events between the rows": (
        "tag,time,a,b\n" + lines("{c}M5,{date},{a},{b}", c=only(3, "Zero\n,,// clock set to 06:30\n")),
        *(("a", "b"), 2, DATES),
    ),
    "comments between spaces": (
        "time a\n" + lines("{c}{s} {a}", c=only(3, "# clock set, again\n")),
        ("a",),
        1,
        SECONDS,
    ),
    "names that end as keys do": (
        "Name:,Bob,\nRig:,B,\nTime:,a:,b:\n" + lines("{s},{a},{b}"),
        ("a:", "b:"),
        2,
        SECONDS,
    ),
    "a counter beside each signal": (lines("{at},{a},{at},{b}"), None, 2, None),
    "units in the cells": ('"Time","shed","cost"\n' + lines("{date},{a} °C,${b}"), ("shed", "cost"), 2, DATES),
}


@pytest.mark.parametrize("kind", READ)
def test_an_export_needs_no_option(save, kind):
    text, names, width, times = READ[kind]
    recording = ws.read_series(save(text))
    assert recording.channels == names
    assert_array_equal(recording, np.c_[A, B][:, :width])
    assert_array_equal(recording.times, times)


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        (WATCH + lines("{c},5", c=ROWS % 7), {"decimal": ","}, ROWS % 7 + 0.5),
        ("1710309600.000000\n4.000000\n" + lines("{a}"), {"skip_rows": 2}, A),
        ("1710309600.0, 1710309600.0\n32.0, 32.0\n" + lines("{a},{b}"), {"skip_rows": 2}, A),
        ("time,x\n" + lines("{date},{a}").replace(",12.0", ",off"), {"gaps": ["off"]}, np.r_[np.nan, A[1:]]),
        (
            "when,x\n" + lines("{date:%y-%m-%d},{a}", date=pd.date_range("2024-03", periods=24)),
            {"time_format": "%y-%m-%d"},
            A,
        ),
        (
            "日時,x\n" + lines("{date:%Y年%m月%d日%H時},{a}", ROWS[::-1], date=HOURS),
            {"time_format": "%Y年%m月%d日%H時"},
            A,
        ),
        ("time;x\n" + lines("{s};{c}", s=ROWS, c=["998", "1.002"] * 12), {"decimal": ","}, [998, 1002] * 12),
        ("Date;Clock;x\n" + lines("{date:%F;%R} Uhr;{a}", ROWS[::-1]), {"time_format": "%H:%M Uhr"}, A),
        ("time,x\n" + lines("{date},{c},5", c=ROWS % 7), {"header": False}, ROWS % 7),
        ("x,y\n" + lines("{b},{b}") * 2 + "\nu,v,w\n" + lines("{a},{b},{b}"), {"skip_rows": 50}, A),
        ("Land," + ",".join(map(str, range(1990, 1999))) + "\n" + lines("L{at}" + ",{a}" * 9), {"header": True}, A),
        ("when,x\n" + lines("{date:%m/%d %R},{a}", date=DATES[::-1]), {"time": False}, A),
        ("Tid,x\n" + lines("{u},{a}", u=ROWS * 20 + ROWS % 3), {"time": "Tid"}, A),
        ("X[s],a,X[s],b\n" + lines("{s},{a},{u},{b}", u=SECONDS * 8), {"time": 0, "columns": "a"}, A),
        ("time,a,time.1,b\n" + lines("{date},{a},{u},{b}", u=HOURS), {"time": 0, "columns": "a"}, A),
        (
            "Station 4\n" + "".join(f"{abs(at % 40 - 20) / 4}" + " \n"[at % 5 == 4] for at in range(200)),
            {"format": "numbers", "skip_rows": 1},
            abs(np.arange(200) % 40 - 20) / 4,
        ),
        ("date;n\n" + lines("{date};{n:.3f}", n=10 + ROWS / 8), {"decimal": ","}, 10000 + ROWS * 125),
        ("Ann\n23-Jan-2018\n13:58\n4\n00\nV664055\n" + lines("{a}"), {"skip_rows": 6}, A),
        ("d,a\n" + lines("{date:%d/%m/%y},{a}", date=pd.date_range("1957", periods=24, freq="YS")), {"time": False}, A),
        ("d,a\n" + lines("{y}-{m:02}-15,{a}", y=1990 + ROWS // 2 * 5 % 7, m=1 + ROWS // 2), {"time": False}, A),
        ("X,y\n" + lines("{u},{a}", u=np.cumsum(ROWS**3 % 7) / 8), {"time": "X"}, A),
        (lines("{c},{a}", c=100 - SECONDS), {"time": False}, 100 - SECONDS),
    ],
)
def test_an_export_with_two_readings_names_the_option(save, text, options, values):
    with pytest.raises(ValueError, match=next(iter(options))):
        ws.read_series(save(text)).load()
    assert_array_equal(ws.read_series(save(text), **options)[:, 0], values)


@pytest.mark.parametrize("start", [-0.025, -0.0101, 0.09])
def test_a_time_with_three_digits_may_pass_a_power_of_ten(save, start):
    rows = "".join(f"{start + at * 2.5e-5:.2E},{A[at % 24]}\n" for at in range(2000))
    assert ws.read_series(save("x-axis,a\n" + rows)).channels == ("a",)


@pytest.mark.parametrize(
    ("names", "first", "second"),
    [
        ("x,y\n", np.sin(ROWS / 50).round(4), B),
        ("wind_ms,power\n", np.cumsum(1 + ROWS % 5) / 4, B),
        ("period,x\n", 200001 + ROWS // 4 * 100 + ROWS % 4, B),
        ("", 1700 + np.cumsum(ROWS % 4 * 5)[:12], 1 + ROWS[:12] // 4),
    ],
    ids=["a smooth curve", "a name that ends as a unit of time", "quarters in digits", "speed and gear"],
)
def test_a_short_rise_makes_no_time(save, names, first, second):
    recording = ws.read_series(
        save(
            names
            + lines("{a},{b},{c}" if not names else "{a},{b}", range(len(first)), a=first, b=second, c=A[: len(first)])
        )
    )
    assert recording.times is None
    assert_array_equal(recording[:, :2], np.c_[first, second])


def test_the_rounds_of_a_season_are_no_months(save):
    path = save("season,round,a\n" + lines("{y},{n},{a}", y=2000 + ROWS // 10, n=1 + ROWS % 10))
    with pytest.raises(ValueError, match="afresh wherever 'season' changes"):
        ws.read_series(path).load()


def test_large_counters_are_not_taken_for_seconds_since_1970(save):
    path = save("received,sent\n" + lines("{a},{b}", a=1_200_000_000 + ROWS**3, b=ROWS**2))
    with pytest.raises(ValueError, match=r"'received' runs one way.*time=False"):
        ws.read_series(path)


def test_a_frames_quarters_are_not_months():
    frame = pd.DataFrame({"year": QUARTERS.year, "quarter": QUARTERS.quarter, "a": A})
    assert ws.search(A[5:12], frame)[0].time == QUARTERS[5]


@pytest.mark.parametrize(
    ("names", "row"),
    [("flow (l),a,time", "2,{a},{s}"), ("took,flow,a,date", "0:{at:02}:00,2,{a},{date}")],
)
def test_an_idle_signal_before_the_time_is_no_label(save, names, row):
    assert ws.read_series(save(f"{names}\n{lines(row)}")).channel_count == 2


def test_a_constant_label_that_later_falls_is_asked_about(save):
    path = save("valve,time,a\n" + "".join(f"{1 + (1100 < at < 1200)},{at},{A[at % 24]}\n" for at in range(1300)))
    with pytest.raises(ValueError, match=r"'valve' was set aside.*read_groups.*columns"):
        ws.read_series(path).load()
    assert ws.read_series(path, ["valve", "a"])[1150, 0] == 2


@pytest.mark.parametrize("word", ["-", "unavailable"])
@pytest.mark.parametrize("time", [None, False])
def test_a_signal_that_starts_after_many_placeholders_is_not_lost(save, word, time):
    path = save("a,b\n" + lines("{a},{w}", w=[word] * 24) * 60 + lines("{a},{b}"))
    with pytest.raises(ValueError, match=rf"'b' was set aside.*gaps=\['{word}'\]"):
        ws.read_series(path, time=time).load()
    assert_array_equal(ws.read_series(path, time=time, gaps=[word])[:, 1], np.r_[[np.nan] * 1440, B])
    assert_array_equal(ws.read_series(path, "a", time=time)[:, 0], np.tile(A, 61))


@pytest.mark.parametrize("head", [[], ["?"], ["-"] * 1440, [None] * 1440, ["unavailable"] * 1440])
def test_a_signal_that_is_stored_as_strings_is_not_lost(tmp_path, head):
    frame = pd.DataFrame({"a": np.resize(A, len(head) + 24), "b": head + [f"{b:.2f}" for b in B]})
    if None in head:  # As pandas 2's objects, these would be a signal's gaps, and its strings a TypeError.
        frame = frame.astype({"b": "string"})
    frame.to_parquet(tmp_path / "x.parquet")
    for table in frame, pa.table(frame), tmp_path / "x.parquet":
        for read in partial(ws.search, A), lambda table: ws.read_series(table).load():
            with pytest.raises(ValueError, match=r"numbers of 'b' as text.*columns"):
                read(table)
        assert ws.search(A, table, columns="a").distances[0] < 1e-9
        assert_array_equal(ws.read_series(table, "a")[:, 0], frame["a"])


@pytest.mark.parametrize(
    "split", [lambda frame: iter([frame[:12], frame[12:]]), partial(dd.from_pandas, npartitions=2)]
)
def test_a_signal_that_a_stream_stores_as_strings_is_not_lost(split):
    frame = pd.DataFrame({"a": A, "b": [f"{b:.2f}" for b in B]})
    with pytest.raises(ValueError, match=r"numbers of 'b' as text.*columns"):
        ws.search(A[5:15], split(frame))
    assert ws.search(A[5:15], split(frame), columns="a")[0].start == 5


@pytest.mark.parametrize("line", ["ha", "hall,", "hall,0.", "Run 2"])
def test_a_row_that_was_cut_is_no_event(save, line):
    with pytest.raises(ValueError, match=r"line 14 has . cells? where the table has 3"):
        ws.read_series(save("room,time,a\n" + lines("{c}hall,{s},{a}", c=only(12, line + "\n")))).load()


def test_events_are_passed_over_in_any_block_and_encoding(tmp_path, small_pieces):
    text = "time,a,spare\n" + "".join(f"{at},{A[at % 24]},\r\n" + "Störung\r\n" * (at % 3) for at in range(1200))
    (tmp_path / "x.csv").write_bytes(text.encode("cp1252"))
    assert_array_equal(ws.read_series(tmp_path / "x.csv"), np.tile(A, 50)[:, None])


def test_an_event_may_stand_for_a_sample_where_there_are_no_times(save):
    with pytest.raises(ValueError, match="line 14 has 1 cell"):
        ws.read_series(save("a,b\n" + lines("{c}{a},{b}", c=only(12, "timeout\n")))).load()


def test_a_bad_time_below_an_event_is_blamed_on_its_own_line(save):
    with pytest.raises(ValueError, match="line 27 has '2024-03-13 25:00:00'"):
        ws.read_series(
            save("time,a\n" + lines("{c}{date},{a}", c=only(3, "Zero\n")) + "2024-03-13 25:00:00,1\n")
        ).load()


def test_a_point_among_decimal_commas_is_named(save):
    with pytest.raises(ValueError, match=r"'52.5001 N'.*decimal mark is a comma.*columns"):
        ws.read_series(save("a;b;lat\n" + lines("{a};{b};").replace(".", ",").replace(";\n", ";52.5001 N\n"))).load()


@pytest.mark.parametrize(("unit", "numbers"), [("V", 218 + A.round().astype(int)), ("rpm", ROWS**2)])
def test_readings_with_a_unit_may_be_whole(save, unit, numbers):
    assert_array_equal(ws.read_series(save("a,b\n" + lines("{a},{c}" + unit, c=numbers))), np.c_[A, numbers])


def test_whole_readings_with_a_multiplier_are_not_lost(save):
    with pytest.raises(ValueError, match="may be a unit or multiply"):
        ws.read_series(save("a,b\n" + lines("{a},{c}K", c=ROWS**2 + 100))).load()


@pytest.mark.parametrize(
    ("cell", "numbers"),
    [
        ("{c}0ms", ROWS // 4),
        ("{c}V", ROWS % 6),
        *((code, ROWS**3 % 29) for code in ("1{c}A", "{c}M", "pid={c}", "[{c}]")),
    ],
)
def test_codes_in_a_wrapping_are_text(save, cell, numbers):
    assert_array_equal(ws.read_series(save("a,b\n" + lines("{a}," + cell, c=numbers))), A[:, None])


def test_series_that_step_by_several_years_are_not_joined(save):
    path = save("country,year,a\n" + lines("{c},{y},{a}", c="x" * 12 + "y" * 12, y=1950 + ROWS % 12 * 5))
    with pytest.raises(ValueError, match="by='country'"):
        ws.read_series(path).load()


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        ([f"13/01/{57 + at}" for at in ROWS], "leaps by a century"),
        ([f"{1990 + at // 2 * 5 % 7}-{1 + at // 2:02}-15" for at in ROWS], "typical year"),
    ],
)
def test_rows_that_run_on_while_their_years_leap_are_not_sorted(save, dates, cause):
    with pytest.raises(ValueError, match=f"{cause}.*time=False"):
        ws.read_series(save("d,a\n" + lines("{d},{a}", d=dates))).load()


@pytest.mark.parametrize("stray", ["1998-01-04", "1900-01-01"])
def test_one_row_of_another_year_is_sorted(save, stray):
    days = pd.date_range("1999", periods=365).strftime("%F").tolist()
    path = save("d,a\n" + "".join(f"{day},{at}.5\n" for at, day in enumerate([*days[:3], stray, *days[4:]])))
    assert ws.read_series(path)[:2, 0].tolist() == [3.5, 0.5]


@pytest.mark.parametrize("between", ["\nHumidity\n", "time,c\n", "########,1,2\n", "#REF!,#REF!,#REF!\n"])
def test_a_title_or_a_sample_is_no_event(save, between):
    with pytest.raises(ValueError, match=r"line 1[45] has"):
        ws.read_series(save("time,a,b\n" + lines("{c}{s},{a},{b}", c=only(12, between)))).load()


def test_a_column_that_was_named_is_not_said_to_be_set_aside(save):
    path = save("when,a,unix\n" + lines("{date},{a},{u}", u=17e8 + 600 * ROWS))
    assert "'unix' set aside" in ws.read_series(path).summary()
    named = ws.read_series(path, ["a", "unix"])
    assert named.summary().endswith("2 channels (a, unix)")


@pytest.mark.parametrize(
    "labels",
    [
        *([f"{n:05}" for n in range(24)], ["1.0", "1.1"] * 12, ["hall"] * 24),
        [str(n) for n in ROWS % 7 - 1],
    ],
)
def test_codes_that_are_stored_as_strings_are_text(labels):
    frame = pd.DataFrame({"a": A, "b": labels})
    assert_array_equal(ws.read_series(frame), A[:, None])
    assert ws.distance(frame, A) == 0


@pytest.mark.parametrize(
    "other",
    [
        pa.array([[1, 2]] * 24),
        pa.array([{"x": 1}] * 24),
        pa.DictionaryArray.from_arrays([0] * 24, pa.array(["hall"], pa.string_view())),  # As Polars has categories.
    ],
)
def test_a_column_of_any_other_type_is_set_aside(other):
    assert_array_equal(ws.read_series(pa.table({"a": A, "b": other})), A[:, None])


def test_a_switch_that_starts_after_dashes_and_blanks_is_not_lost(save):
    path = save("a,b\n" + lines("{a},{w}", w=["-", ""] * 12) * 60 + lines("{a},{b}", b=ROWS % 2))
    with pytest.raises(ValueError, match="'b' was set aside"):
        ws.read_series(path).load()


def test_a_label_that_later_changes_is_text_in_any_encoding(tmp_path):
    late = ["Störung", *range(100, 123)]
    text = "time,a,lot\n" + "".join(f"{at},{A[at % 24]},{lot}\n" for at, lot in enumerate(["A17"] * 1440 + late))
    (tmp_path / "x.csv").write_bytes(text.encode("cp1252"))
    assert_array_equal(ws.read_series(tmp_path / "x.csv"), np.tile(A, 61)[:, None])


@pytest.mark.parametrize("name", ["ms", "count"])
def test_naming_the_signals_settles_a_guess_that_later_fails(save, name):
    first = np.arange(1440) * (name == "count")
    rows = zip(pd.date_range("2024", periods=1464, freq="s"), np.r_[first, A], np.tile(B, 61), strict=True)
    path = save(f"time,{name},b\n" + "".join(f"{time},{x:g},{b}\n" for time, x, b in rows))
    with pytest.raises(ValueError, match=rf"'{name}' was set aside as it counts [a-z ]+ at first.*columns"):
        ws.read_series(path).load()
    assert_array_equal(pickle.loads(pickle.dumps(ws.read_series(path, "b")))[:, 0], np.tile(B, 61))
    assert_array_equal(ws.read_series(path, "b")[:, 0], np.tile(B, 61))
    assert_array_equal(ws.read_series(path, [name, "b"])[-24:], np.c_[A, B])


@pytest.mark.parametrize("first", [["ok"] * 24, only(3, "start")], ids=["a status", "markers"])
def test_a_few_late_codes_or_numbered_markers_make_no_signal(save, first):
    late = ROWS % 3 if all(first) else ROWS
    path = save("a,note\n" + lines("{a},{w}", w=first) * 60 + lines("{a},{w}", w=late))
    assert_array_equal(ws.read_series(path), np.tile(A, 61)[:, None])


BURSTS = np.cumsum(ROWS % 3 * 7)


@pytest.mark.parametrize(
    ("row", "dates", "clock"),
    [
        ("{a},{b},{date:%H:%M:%S.%f},{c}", DATES[0] + pd.to_timedelta(BURSTS, "ms"), 1710309600000 + BURSTS),
        ("{date},{c:.5f},{a},{b}", DATES, 73.25 + ROWS / 144),
        ("{date},{c:.3f},{a},{b}", HOURS, 31.5 + ROWS / 24),
    ],
    ids=["milliseconds in bursts", "days of the year", "with few digits"],
)
def test_a_second_clock_is_known_by_its_steps(save, row, dates, clock):
    assert_array_equal(ws.read_series(save(lines(row, date=dates, c=clock))), np.c_[A, B])


@pytest.mark.parametrize("total", [ROWS * 10, 25 + ROWS / 6, np.cumsum(A)])
def test_a_total_that_does_not_keep_time_is_a_signal(save, total):
    assert ws.read_series(save("date,a,total\n" + lines("{date},{a},{c}", c=total))).channels == ("a", "total")


@pytest.mark.parametrize(("ms", "is_signal"), [(ROWS * 0, False), (ROWS % 8 * 125, False), (ROWS**2 % 7, True)])
def test_milliseconds_beside_a_time_are_told_from_a_latency(save, ms, is_signal):
    path = save("Date,Time,ms,a\n" + lines("2024-03-13,06:00:0{n},{ms},{a}", n=ROWS // 8, ms=ms))
    assert ws.read_series(path).channels == ("ms",) * is_signal + ("a",)
    assert_array_equal(ws.read_series(path)[:, -1], A)


def test_a_rising_signal_with_the_name_of_the_time_is_no_time(save):
    charge = (1 - np.exp(-ROWS / 6)).round(3)
    assert_array_equal(ws.read_series(save("Scope,Scope,Scope\n" + lines("{s},{c},{a}", c=charge))), np.c_[charge, A])


def test_markers_that_take_turns_within_frames_are_asked_about(save):
    path = save("frame,marker id,x\n" + lines("{n},{m},{c}", n=ROWS // 3, m=ROWS % 3, c=A + 10 * (ROWS % 3)))
    with pytest.raises(ValueError, match="by='marker id'"):
        ws.read_series(path).load()


@pytest.mark.parametrize(("names", "row"), [("time,left tick,a", "{s},{n},{a}"), ("distance,a,t", "{n}.25,{a},{s}")])
def test_a_running_total_beside_a_time_is_a_signal(save, names, row):
    rows = lines(row, n=np.cumsum(ROWS**3 % 7 + 1) - 1).replace("0.25,", "0,", 1)
    assert ws.read_series(save(f"{names}\n{rows}")).channel_count == 2


@pytest.mark.parametrize("repeats", [(2, 8), (50, 1)])
def test_neither_of_two_tables_is_passed_over(save, repeats):
    first, second = lines("{a},{b}") * repeats[0], lines("wrist,{a},{b}") * repeats[1]
    with pytest.raises(ValueError, match=r"second table|line 1,203 has 3 cells"):
        ws.read_series(save(f"a,b\n{first}\nsensor,a,b\n{second}")).load()


def test_wide_digits_are_no_unit(save):
    with pytest.raises(ValueError, match="plain digits"):
        ws.read_series(save("time,a\n" + lines("{s},{a}") + "0.24,\uff17\uff0e\uff10\n")).load()


def test_a_sweep_gives_way_to_a_column_named_time(save):
    recording = ws.read_series(save("Temp./°C;Time/min;a\n" + lines("{c};{u};{a}", c=30 + 2.5 * ROWS, u=ROWS**2)))
    assert recording.channels == ("Temp./°C", "a")
    assert_array_equal(recording.times, ROWS**2)


def test_a_running_maximum_is_no_second_clock(save):
    path = save("time,a,Max Response Time\n" + lines("{s},{a},{c}", c=np.minimum(ROWS, 3) * 7.5))
    assert ws.read_series(path).channels == ("a", "Max Response Time")


def test_falling_years_that_make_no_time_are_asked_about(save):
    months = pd.date_range("2020", periods=24, freq="2MS")
    with pytest.raises(ValueError, match=r"latest 'Year' first.*time=False"):
        ws.read_series(save("Year,Month,a\n" + lines("{date:%Y,%B},{a}", ROWS[::-1], date=months)))


def test_serial_dates_are_not_taken_for_seconds(save):
    recording = ws.read_series(save("time,a\n" + lines("{d:.7f},{a}", d=45364 + ROWS / 24)))
    with pytest.raises(ValueError, match="unit other than seconds"):
        recording.position("12s")


@pytest.mark.parametrize("parts", [{"Year": "%Y", "DOY": "%j", "Hour": "%H"}, {"Date": "%F", "HHMM": "%H%M"}])
def test_a_frames_time_is_joined_as_a_files_is(parts):
    columns = {name: HOURS.strftime(spelling) for name, spelling in parts.items()}
    frame = pd.DataFrame({name: each if name == "Date" else each.astype(int) for name, each in columns.items()})
    assert ws.search(A[5:12], frame.assign(a=A))[0].time == HOURS[5]


def test_a_coarse_sensor_that_warms_is_no_time(save):
    rows = "".join(f"{30 - 10 * np.exp(-at / 1500):.1f},{A[at % 24]}\n" for at in range(2000))
    assert ws.read_series(save("oven,a\n" + rows)).channels == ("oven", "a")


def test_a_clock_in_digits_is_checked_on_every_row(save):
    rows = "".join(f"{date:%F,%H%M},1.5\n" for date in pd.date_range("2024", periods=1200, freq="10min"))
    with pytest.raises(ValueError, match="line 1,202 has '2024-02-01 0875'"):
        ws.read_series(save("date,time,a\n" + rows + "2024-02-01,0875,2\n")).load()


def test_a_sum_with_no_label_is_no_sample(save, small_pieces):
    path = save("a\n" + lines("{a}") + f"{A.sum():.2f}\n")
    with pytest.raises(ValueError, match=r"sum of the values above it.*time=False"):
        ws.read_series(path).load()
    assert len(ws.read_series(path, time=False)[:]) == 25
    assert ws.read_series(save("a\n" + lines("{a}") + "999\n")).load().values[-1, 0] == 999


def test_gaps_may_be_marks_words_or_numbers_however_spelled(save, tmp_path):
    path = save("x;y\n?;1,5\nno data;-99,90\n-9999,0;2\n4;no data\n")
    expected = [[np.nan, 1.5], [np.nan, np.nan], [np.nan, 2], [4, np.nan]]
    assert_array_equal(ws.read_series(path, gaps=["no data", -9999, -99.9]), expected)
    pd.DataFrame({"x": np.float32([1, -99.9, 3])}).to_parquet(tmp_path / "x.parquet")
    assert_array_equal(ws.read_series(tmp_path / "x.parquet", gaps=-99.9)[:, 0], [1, np.nan, 3])


@pytest.mark.parametrize("name", ["T", "Ts", "response time", "position", None])
@pytest.mark.parametrize("rising", [500, 1500])
@pytest.mark.parametrize("step", [1, 0.25])
@pytest.mark.parametrize("as_frame", [False, True])
def test_a_signal_that_rises_and_falls_never_sorts_the_rows(save, name, rising, step, as_frame):
    sweep = 20 + step * np.r_[:rising, rising:0:-1]
    frame = pd.DataFrame({name or 0: sweep, "pressure" if name else 1: np.sin(np.arange(len(sweep))).round(3)})
    series = frame if as_frame else save(frame.to_csv(index=False, header=bool(name)))
    if rising < 1000 or (as_frame and not name):
        assert ws.search(frame.to_numpy()[600:620], series, normalize=False).starts.tolist() == [600]
    else:
        with pytest.raises(ValueError, match="time=False"):
            ws.search(frame["pressure" if name else 1].to_numpy()[:9], series)
    assert_array_equal(ws.read_series(series, time=False), frame)


def test_a_counter_may_wrap(save):
    rows = "".join(f"{at % 1024},{at % 7}.5\n" for at in range(3000))
    assert ws.read_series(save("packet,x\n" + rows)).channels == ("x",)
    assert len(ws.read_series(save("packet,x\n" + rows))) == 3000


def test_a_frame_gives_up_a_column_that_was_set_aside():
    frame = pd.DataFrame({"angle": ROWS * 1.5, "force": A})
    assert ws.search(np.c_[ROWS * 1.5, A][5:9], frame, columns=["angle", "force"], normalize=False)[0].start == 5


def test_a_sheets_clock_counts_past_midnight(tmp_path):
    book = openpyxl.Workbook()
    for row in [["time", "v"], *([at / 24, at] for at in range(20, 30))]:
        book.active.append(row)
    for (cell,) in book.active["A2:A11"]:
        cell.number_format = "h:mm:ss"
    book.save(tmp_path / "x.xlsx")
    assert ws.read_series(tmp_path / "x.xlsx").times.tolist() == [datetime.timedelta(hours=at) for at in range(20, 30)]


@pytest.mark.parametrize(("limit", "far"), [("_MOST_CELLS", "XFD2"), ("_MOST_ROWS", "A20000")])
def test_a_sheet_is_read_past_far_empty_cells_up_to_a_limit(tmp_path, monkeypatch, limit, far):
    book = openpyxl.Workbook()
    for value in A:
        book.active.append([value])
    book.active[far].number_format = "0.0"
    book.save(tmp_path / "x.xlsx")
    assert_array_equal(ws.read_series(tmp_path / "x.xlsx")[:, 0], A)
    monkeypatch.setattr(excel, limit, 10_000)
    with pytest.raises(ValueError, match=r"10,000.*counting empty ones"):
        ws.read_series(tmp_path / "x.xlsx")


def test_a_strict_workbook_is_refused_as_such(tmp_path):
    pd.DataFrame({"v": A}).to_excel(tmp_path / "x.xlsx")
    usual, strict = b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"
    links = (
        b"schemas.openxmlformats.org/officeDocument/2006/relationships",
        b"purl.oclc.org/ooxml/officeDocument/relationships",
    )
    with zipfile.ZipFile(tmp_path / "x.xlsx") as book, zipfile.ZipFile(tmp_path / "strict.xlsx", "w") as copy:
        for name in book.namelist():
            copy.writestr(name, book.read(name).replace(usual, strict).replace(*links))
    with pytest.raises(ValueError, match="Strict Open XML"):
        ws.read_series(tmp_path / "strict.xlsx")


def test_too_many_columns_are_refused(save):
    with pytest.raises(ValueError, match="at most 16,384"):
        ws.read_series(save((",".join("12" * 9000) + "\n") * 3), channels_first=False)


def test_periods_are_times(tmp_path):
    pd.DataFrame({"v": A}, MONTHS.to_period()).to_parquet(tmp_path / "x.parquet")
    assert_array_equal(ws.read_series(tmp_path / "x.parquet").times, MONTHS)


def test_a_folder_of_parquet_files_is_one_table(tmp_path):
    for at in range(12):
        pd.DataFrame({"v": A[2 * at : 2 * at + 2]}).to_parquet(tmp_path / f"part-{at}.parquet")
    (tmp_path / "_SUCCESS").touch()
    recording = ws.read_series(tmp_path)
    assert_array_equal(recording[:, 0], A)
    assert len(recording.paths) == 12
    pd.DataFrame({"w": A}).to_parquet(tmp_path / "part-12.parquet")
    with pytest.raises(ValueError, match=r"other columns or types in part-12\.parquet"):
        ws.read_series(tmp_path)


def test_a_folders_partitions_are_columns(tmp_path):
    frame = pd.DataFrame({"room": ["a b"] * 24 + ["c"] * 24, "time": [*DATES, *DATES], "v": np.r_[A, B]})
    frame.to_parquet(tmp_path / "log", partition_cols=["room"])
    with pytest.raises(ValueError, match="by='room'"):
        ws.read_series(tmp_path / "log").load()
    assert_array_equal([group[:, 0] for group in ws.read_groups(tmp_path / "log", "room").values()], [A, B])


def test_feather_is_a_table(tmp_path):
    pd.DataFrame({"when": DATES, "v": A, "site": "a"}).to_feather(tmp_path / "x.feather", chunksize=10)
    values, times = ws.read_series(tmp_path / "x.feather").load()
    assert_array_equal(values[:, 0], A)
    assert_array_equal(times, DATES)

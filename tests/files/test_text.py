"""Tables as people save them read as the clean table does, or get a message that says what to do."""

import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import warpseek as ws
from warpseek.cli.messages import as_flag
from warpseek.files import streams

NAN = np.nan
TWO = [[1.5, -2], [0.25, 4], [3, 1], [-7, 2.5]]
ROWS = "1.5,-2\n0.25,4\n3,1\n-7,2.5\n"
ONE = [[1.5], [0.25], [3], [-7]]
COLUMN = "1.5\n0.25\n3\n-7\n"


def each_line(template, rows=ROWS, start=0):
    return "".join(template.format(line, at=at) + "\n" for at, line in enumerate(rows.splitlines(), start))


def european(text, delimiter):
    return text.replace(",", delimiter).replace(".", ",")


NAMED = {
    "clean": "x,y\n" + ROWS,
    "semicolons and decimal commas": "x;y\n" + european(ROWS, ";"),
    "tabs and decimal commas": "x\ty\n" + european(ROWS, "\t"),
    "spaces and decimal commas": "x y\n" + european(ROWS, " "),
    "quoted decimal commas": "x,y\n" + each_line('"{}"', european(ROWS, '";"')).replace(";", ","),
    "bars": ("x,y\n" + ROWS).replace(",", "|"),
    "aligned": each_line("  {} ", "x,y\n" + ROWS).replace(",", "    "),
    "padded": ("x,y\n" + ROWS).replace(",", " , "),
    "quoted": each_line('"{}"', "x,y\n" + ROWS).replace(",", '", "'),
    "byte-order mark": "\ufeffx,y\n" + ROWS,
    "windows-1252": ("Gerät 3\nx,y\n°C,µV\n" + ROWS).encode("cp1252"),
    "windows line ends": ("x,y\n" + ROWS).replace("\n", "\r\n"),
    "old mac line ends": ("x,y\n" + ROWS).replace("\n", "\r"),
    "no last line end": "x,y\n" + ROWS.strip(),
    "title": "Run of 3 May, morning\n\nx,y\n" + ROWS,
    "padded title": "Results,\n,\nx,y\n" + ROWS,
    "details": "Device,A7\nRate,100\nDate,2024-01-31\nx,y\n" + ROWS,
    "comments": "# logger 2\n# 100,200\nx,y\n" + ROWS,
    "commented header": "# x y\n" + ROWS.replace(",", " "),
    "units": "x,y\nm/s,[g]\n" + ROWS,
    "many rows of units": "Run 3,,\nsite,x,y\n,,m/s\n" + ",,(at rest)\n" * 4 + each_line("a,{}"),
    "legend": "x,y\n" + ROWS + "\n" + "x: 2-m wind (0 = N, 90 = E)\ny: W/m2\n" * 4 + "\n(c) Office, 2001-2020\n",
    "padded legend": "day,x,y\n" + each_line("2{at}.01.2024,{}") + ",,\nMeasured by the night shift,,\n",
    "group names": "Left,Right\nx,y\n" + ROWS,
    "excel's separator line": "sep=;\nx;y\n" + ROWS.replace(",", ";"),
    "blank rows": "\nx,y\n\n" + ROWS.replace("4\n", "4\n\n  \n") + "\n\n",
    "bare separators below": "x,y\n" + ROWS + ",\n,\n",
    "trailing delimiter": each_line("{},", "x,y\n" + ROWS),
    "trailing delimiter on rows": "x,y\n" + each_line("{},"),
    "pandas index": ",x,y\n" + each_line("{at},{}"),
    "index last": "x,y,\n" + each_line("{},{at}"),
    "named index": "Sample #,x,y\n" + each_line("{at},{}", start=1),
    "r row names": '"x" "y"\n' + each_line('"{at}",{}', start=1).replace(",", " "),
    "time": "Time (s),x,y\n" + each_line("0.{at},{}"),
    "lettered time": "t,x,y\ns,m,m\n" + each_line("0.{at},{}"),
    "physionet's quotes": "'Elapsed time','x','y'\n'm:ss.mmm','mV','mV'\n" + each_line("'0:00.00{at}',{}"),
    "notes": "x,y,note\n" + each_line('{},"fine, so\nfar"'),
    "grades": "x,y,grade\n" + each_line("{},average"),
    "unused column": "x,y,note\n" + each_line("{},"),
    "typographic minus": "x,y\n" + ROWS.replace("-", "−"),
}
UNNAMED = {
    "commas": (ROWS, TWO),
    "title": ("Results,\n,\n" + ROWS, TWO),
    "index": (each_line("{at},{}"), TWO),
    "even times": (each_line("0.{at}5,{}"), TWO),
    "dates": (each_line("2024-01-1{at} 08:00:00,{}"), TWO),
    "spaced dates": (each_line("2024-01-1{at} 08:00:00,{}").replace(",", " "), TWO),
    "pandas numbers": (",0,1\n" + each_line("{at},{}"), TWO),
    "column": (COLUMN, ONE),
    "column with a title": ("Morning report\n\n" + COLUMN + "\n\n", ONE),
    "column with comments": ("% first\n\n" + COLUMN, ONE),
    "column of decimal commas": ("Wert\n" + COLUMN.replace(".", ","), ONE),
    "row": (COLUMN.replace("\n", ",")[:-1] + "\n", ONE),
    "row of spaces": ("  " + COLUMN.replace("\n", "   "), ONE),
    "row of semicolons": (COLUMN.replace("\n", ";").replace(".", ","), ONE),
    "grouped thousands": ('n\n"1,234.5"\n12\n"2,000"\n', [[1234.5], [12], [2000]]),
    "european thousands": ("a;b\n1.234,5;1\n2;0,5\n7;3\n", [[1234.5, 1], [2, 0.5], [7, 3]]),
    "one value": ("7", [[7]]),
}
GAPS = {
    "blank line": ("1\n\n3\n", [[1], [NAN], [3]]),
    "blank line below the name": ("level\n\n1\n3\n", [[NAN], [1], [3]]),
    "as pandas quotes it": ('level\n""\n1\n""\n3\n', [[NAN], [1], [NAN], [3]]),
    "first and last": ("NA\n1\n2\nNA\n", [[NAN], [1], [2], [NAN]]),
    "cells": ("x,y\n,\n1,\n, NA\nn/a,4\n", [[NAN, NAN], [1, NAN], [NAN, NAN], [NAN, 4]]),
    "in a row": ("1,,3,NaN,5", [[1], [NAN], [3], [NAN], [5]]),
    "timed": ("time,x\n1,\n2,5\n,\n3,\n", [[NAN], [5], [NAN]]),
}


@pytest.mark.parametrize("content", NAMED.values(), ids=NAMED)
@pytest.mark.parametrize("piece", [7, 1 << 20])
def test_a_table_with_a_header(save, monkeypatch, content, piece):
    monkeypatch.setattr(streams, "PIECE_BYTES", piece)
    recording = ws.read_series(save(content))
    assert recording.channels == ("x", "y")
    assert_array_equal(recording, TWO)


@pytest.mark.parametrize(("content", "values"), [*UNNAMED.values(), *GAPS.values()], ids=[*UNNAMED, *GAPS])
@pytest.mark.parametrize("piece", [7, 1 << 20])
def test_other_shapes_and_gaps(save, monkeypatch, content, values, piece):
    monkeypatch.setattr(streams, "PIECE_BYTES", piece)
    assert_array_equal(np.asarray(ws.read_series(save(content))), np.array(values), strict=False)
    assert len(ws.read_series(save(content))) == len(values)


@given(
    values=st.lists(st.lists(st.floats(allow_infinity=False), min_size=2, max_size=2), min_size=1, max_size=30),
    style=st.sampled_from([(",", "."), (";", ","), ("\t", "."), (" ", "."), (", ", ".")]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from([[], ["A title"], ["# 1", ""]]),
)
def test_every_float_comes_back_to_the_bit(tmp_path_factory, values, style, end, title):
    values = [[0.5, 1.5], *values]
    delimiter, decimal = style
    rows = [delimiter.join(repr(value).replace(".", decimal) for value in row) for row in values]
    path = tmp_path_factory.getbasetemp() / "floats.csv.gz"
    path.write_bytes(gzip.compress(end.join([*title, delimiter.join("ab"), *rows]).encode()))
    assert_array_equal(ws.read_series(path), values)


@pytest.mark.parametrize("delimiter", [",", " "])
def test_a_row_longer_than_a_block(save, delimiter):
    values = np.random.default_rng(0).normal(size=120_000)
    assert_array_equal(np.asarray(ws.read_series(save(delimiter.join(map(str, values)) + "\n")))[:, 0], values)


def test_long_rows_are_channels_only_on_request(save):
    values = np.random.default_rng(0).integers(100, 999, (2, 60_000))
    path = save("".join(",".join(map(str, row)) + "\n" for row in values))
    with pytest.raises(ValueError, match="channels_first=True"):
        ws.read_series(path).load()
    assert_array_equal(ws.read_series(path, channels_first=True), values.T)


def test_a_rising_temperature_is_not_the_time(save):
    assert ws.read_series(save("T (°C),p\n20,1\n21,3\n22,2\n")).channels == ("T (°C)", "p")


def test_numbers_in_reading_order_however_the_lines_break(save):
    assert_array_equal(ws.read_series(save(" 1 2 3\n4\n\n5\t6\n"), format="numbers")[:, 0], [1, 2, 3, 4, 5, 6])


def test_what_first_appears_far_down_is_not_lost(save):
    path = save("a;b;note\n" + "1;;\n2;;\n" * 1500 + "2,5;7;checked\n")
    recording = ws.read_series(path)
    assert recording.channels == ("a", "b")
    assert_array_equal(recording[-2:], [[2, NAN], [2.5, 7]])


RISING = "".join(f"{at**1.5:.3f},{at % 3}.5\n" for at in range(40))


@pytest.mark.parametrize(
    ("content", "asked", "options", "first_row"),
    [
        ("28,78\n31,5\n29,1\n", "--decimal ,", {"decimal": ","}, [28.78]),
        ("28,78\n31,5\n29,1\n", "--delimiter ,", {"delimiter": ","}, [28, 78]),
        ("a\tb\n1,234\t5\n2,500\t6\n", "--decimal ,", {"decimal": ","}, [1.234, 5]),
        ("a\tb\n1,234\t5\n2,500\t6\n", "--decimal .", {"decimal": "."}, [1234, 5]),
        ("0,1\n" + "1.5,2.5\n0.5,3.5\n" * 2, "--header", {"header": True}, [1.5, 2.5]),
        ("0,1\n" + "1.5,2.5\n0.5,3.5\n" * 2, "--no-header", {"header": False}, [0, 1]),
        ("site,2020\n" + ROWS, "--header", {"header": True}, TWO[0]),
        ("4\n" + ROWS, "--skip-rows 1", {"skip_rows": 1}, TWO[0]),
        (RISING, "--time 0", {"time": 0}, [0.5]),
        (RISING, "--time none", {"time": False}, [0, 0.5]),
        ("1.5,2,3\n4,6,5\n", "--channels-first", {"channels_first": True}, [1.5, 4]),
        ("1.5,2,3\n4,6,5\n", "--channels-last", {"channels_first": False}, [1.5, 2, 3]),
        (("x,y\n" + ROWS).encode("utf-16"), "--encoding utf-16", {"encoding": "utf-16"}, TWO[0]),
        ("time\n3\n1\n2\n", "--time none", {"time": False}, [3]),
    ],
)
def test_a_file_with_two_readings_names_the_option_that_settles_it(save, content, asked, options, first_row):
    with pytest.raises(ValueError, match=r"^\S*series.csv: ") as error:
        ws.read_series(save(content)).load()
    assert asked in error.value.spelled(as_flag)
    assert_array_equal(ws.read_series(save(content), **options)[0], first_row)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n\n" + ROWS * 500 + "\n1,oops\n" + ROWS, "line 2,004 has 'oops' in column 'y'"),
        ("x,y\noops,1\n" + ROWS, "line 2 has 'oops' in column 'x'"),
        ("x,y\n1,oops\n2,oops\n" + ROWS * 2, "line 2 has 'oops'"),
        (COLUMN + "oops\n" + COLUMN, "line 5 has 'oops'"),
        ("level\n#DIV/0!\n" + COLUMN, "line 2 has '#DIV/0!'"),
        ("about 28.7812\n" + COLUMN, "line 1 has 'about 28.7812'"),
        ("load\nabout 28.78\n" + COLUMN, "line 2 has 'about 28.78'"),
        ("load\n<0.05\n" + COLUMN, "line 2 has '<0.05'"),
        ("date,x\n2024-01-30,1\n2024-01-31,2\nTotal,3\n", "line 4 has 'Total'.*remove that row"),
        ("x,mass\n1,2 kg\n5,3 g\n", "line 2 has '2 kg'.*A unit.*picked with columns"),
        ("x,y\n" + each_line("1,{at}.20K"), "line 2 has '0.20K'.*'K' may be a unit or multiply.*picked with columns"),
        ("x,y\n" + each_line("1,${at}.5M", ROWS * 2), "line 2 has .*'M' may be a unit or multiply"),
        ("x,y\n" + each_line("1,{at}.5 k€", ROWS * 2), "line 2 has .*'k' may be a unit or multiply"),
        ("x,y\n" + each_line("1,{at}.5bn"), "line 2 has .*'bn' may be a unit or multiply"),
        ("x,y\n" + ROWS + "x,y\n" + ROWS, "line 6 repeats the header"),
        ("x,y\n" + ROWS + "\n" + "The logger was moved\n" * 9 + ROWS, "line 7 has 1 cell"),
        ("x,y\n" + ROWS + "\nMean,2\n", "line 7 has 'Mean'"),
        (",x,y\n" + each_line("{at},{}") + "Total,1,2\n", "line 6 has 'Total'"),
        ("place,x,y\n" + each_line("a,{}") * 9 + "Total,-20.25,49.5\n", "ends with 49.5, which is the sum"),
        ("item,x,y\n" + each_line("p{at},{}") + "Summe,-2.25,5.5\n", "ends with 5.5, which is the sum"),
        ("x,y\n" + "".join(f"1,{at}\n2,ERR\n3,ERR\n" for at in range(20)), "line 3 has 'ERR'"),
        ("x,y\n1,1.5D+00\n2,2.5D+00\n", "line 2 has '1.5D"),
        ("x,y\n" + ROWS + "1,9C\n", "line 6 has '9C' in column 'y'.*A unit"),
        ("x,y\n" + "1,21°C\n2,22°C\n" * 600 + "1,70°F\n", "line 1,202 has '70°F'"),
        ("x,y\n" + ROWS + "3.", "line 6 has 1 cell where the table has 2"),
        ("x,y\n" + ROWS + "1,2,3\n" + ROWS, "line 6 has 3 cells"),
        ("time,x\n1,2\n,3\n4,5\n", "line 3 has a value but no time"),
        ("x,y\n" + ROWS + '"1","2.', "line 6 opens a quote"),
        ("x,y,note\n" + each_line("{},ok") + '1,2,"oh\n' + each_line("{},ok"), "line 6 opens a quote"),
        ("x,y\n1,2\n3\n", "line 3 has 1 cell"),
        ("x,y\n1,-\n2,-\n3,-\n4,5\n", r"line 2 has '-'.*gaps=\['-'\]"),
        ("1\n2\n" * 60 + "0x10\n", "line 121 has '0x10'"),
        ("[1, 2, 3]", r"value 1 has '\[1'"),
        ("1 2 x 4 5", "value 3 has 'x'"),
        ("x,y\n", "holds no rows of numbers"),
        ("\n \n", "holds no rows of numbers"),
        ("date,name\n2024-01-31,a\n", r"holds no signal, only: date \(time\), name \(text\)"),
    ],
)
def test_stray_text_is_an_error_with_its_line(save, small_pieces, content, message):
    with pytest.raises(ValueError, match=message):
        ws.read_series(save(content)).load()


def test_a_total_is_no_sample_though_dates_go_unread(save):
    with pytest.raises(ValueError, match="ends with a row that has 'Total' for a date"):
        ws.read_series(save("date,x\n2024-01-30,1\n2024-01-31,2\nTotal,3\n"), time=False).load()


def test_a_paragraph_in_the_last_cell_is_no_legend(save, small_pieces):
    path = save("x,y,note\n" + each_line("{},ok") * 9 + '1,2,"moved\n\nand cleaned"\n')
    assert_array_equal(ws.read_series(path), TWO * 9 + [[1, 2]])


def test_only_signals_are_channels(save):
    header = "id,year,T,response time,place,timestamp\n"
    path = save(header + "1,2020,21.5,3,a,10\n2,2020,20.5,9,b,20\n3,2021,22.0,4,c,30\n")
    assert ws.read_series(path).channels == ("T", "response time")
    assert ws.read_series(path, columns=["Timestamp", "id", "T"])[0].tolist() == [10, 1, 21.5]
    assert ws.read_series(path, time=False).channels == ("id", "year", "T", "response time", "timestamp")


def test_columns_are_chosen_by_name_or_position_and_again_later(save):
    recording = ws.read_series(save("time,Ax,Ay,Az\n0,1,2,3\n1,4,5,oops\n2,7,8,9\n"), columns=["aY", "0"])
    assert recording.channels == ("Ay", "Ax")
    assert_array_equal(recording.select(1), [[1], [4], [7]])
    with pytest.raises(ValueError, match=r"no channel 'Az'.*Ay, Ax"):
        recording.select("Az")


def test_an_encoding_restores_the_names(save):
    assert ws.read_series(save("Höhe\n1\n2\n".encode("cp1252")), encoding="cp1252").channels == ("Höhe",)


@pytest.mark.parametrize(
    "values",
    [
        [1, 2, 3],
        [0, 0, 1, 1, 2],
        [1, 1, 2, 4, 8, 16],
        [3, -3] * 9 + [0],
        [1] * 9 + [99],
        [0, 1] * 9 + [9],
        [0] * 30 + [7],
    ],
)
def test_a_last_sample_is_not_taken_for_a_total(save, values):
    assert ws.read_series(save("".join(f"{value}\n" for value in values)))[:, 0].tolist() == values


@pytest.mark.parametrize(
    "codes", ["13C 14A 2F 30B 7C 9D", "1G 2G 3G 4G 5G 4G", "240p 360p 480p 720p 1080p", "1h 2h 6h 12h 24h"]
)
def test_codes_are_not_taken_for_numbers_with_a_unit(save, codes):
    rows = "".join(f"{code},{at % 4}\n" for at, code in enumerate(codes.split()))
    assert ws.read_series(save("code,x\n" + rows)).channels == ("x",)


@pytest.mark.parametrize("name", ["Lead 1.25", "v1.10", "Depth0.50"])
def test_a_name_below_a_title_may_end_in_a_number(save, name):
    assert ws.read_series(save(f"Run\n{name}\n{COLUMN}")).channels == (name,)


def test_a_name_is_found_however_its_accent_is_encoded(save):
    assert ws.read_series(save("x,de\u0301bit\n" + ROWS), "D\u00e9bit")[0, 0] == -2


UNTIDY = {
    ".": {
        " 1.5 ": 1.5,
        "1,234.5": 1234.5,
        "-1'234": -1234,
        "−2": -2,
        "1\u202f000": 1000,
        "2\u2007000": 2000,
        "'7'": 7,
        " NA": NAN,
        " ": NAN,
    },
    ",": {" 1,5 ": 1.5, "1.234,5": 1234.5, "−1.234": -1234, ' "2,5"': 2.5, "1\xa0000,5": 1000.5, " null ": NAN},
}


@pytest.mark.parametrize("decimal", UNTIDY)
@pytest.mark.parametrize("uneven", ["", "  \n"], ids=["by column", "row by row"])
def test_untidy_cells_read_alike_on_either_path(save, decimal, uneven):
    rows = [f" 2024-01-{10 + at} ; {at % 2};{cell}\n" for at, cell in enumerate(UNTIDY[decimal])]
    text = "date;x;y\n" + uneven.join(rows[:3]) + " NA ; ; \n" + "".join(rows[3:])
    values, times = ws.read_series(save(text), "y", decimal=decimal).load()
    assert_array_equal(values[:, 0], list(UNTIDY[decimal].values()))
    assert_array_equal(times, np.datetime64("2024-01-10") + np.arange(len(rows)))


@pytest.mark.parametrize(("decimal", "cell"), [(",", "2.5"), (",", "1.23,5"), (".", "2,5"), (".", "1 2"), (".", "2−")])
def test_a_mark_that_groups_nothing_is_an_error(save, decimal, cell):
    with pytest.raises(ValueError, match=f"line 4 has '{cell}' in column 'y'"):
        ws.read_series(save(f"x;y\n1;1 000\n2; NA\n1;{cell}\noops;3\n5;4\n"), decimal=decimal).load()


@pytest.mark.parametrize("late", ["-3", "+1500", "1500.5", str(2**63), str(2**64)])
def test_times_that_start_as_plain_whole_numbers_need_not_stay_so(save, small_pieces, late):
    times = [*map(str, range(1200)), late]
    recording = ws.read_series(save("time,x\n" + "".join(f"{time},0.5\n" for time in times)), sort=True)
    assert_array_equal(recording.times, np.sort(np.array(times, float)), strict=True)

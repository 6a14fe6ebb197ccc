"""A table's head and its summary rows are judged alike, whether its rows are samples or labelled cases."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warpseek as ws

VALUES = np.random.default_rng(0).normal(5, 1, (30, 20)).round(3)
NAMES = [f"w{at}" for at in range(30)]


def rows(labels, values):
    return "".join(",".join([label, *map(str, row)]) + "\n" for label, row in zip(labels, values, strict=True))


def summary(label, values):
    return rows([label], [values.round(3)])


@pytest.fixture(params=["samples", "cases"])
def read(request, save):
    if request.param == "samples":
        return lambda content, **options: ws.read_series(save(content), **options)[:]
    return lambda content, **options: ws.read_dataset(save(content), **options)[0][:, :, 0]


@pytest.mark.parametrize("names", [range(20), range(400, 600, 10), [f"{at} ms" for at in range(20)]])
def test_a_word_shows_that_numbers_are_names(read, names):
    assert_array_equal(read(rows(["label"], [names]) + rows(NAMES, VALUES)), VALUES)


def test_ordered_numbers_alone_may_be_names(read):
    content = rows(["nm"], [range(400, 600, 10)]) + rows(NAMES, VALUES)
    with pytest.raises(ValueError, match=r"line 1: .*header=True"):
        read(content)
    assert_array_equal(read(content, header=True), VALUES)


def test_a_first_row_of_gaps_is_no_header(save):
    assert_array_equal(ws.read_series(save("a,NaN,NaN\nb,5,2\nc,7,1\n")), [[np.nan] * 2, [5, 2], [7, 1]])


def test_a_stray_comma_does_not_turn_points_into_thousands(read):
    with pytest.raises(ValueError, match="'4,5'"):
        read("a\t1.234\t2.567\nb\t3.125\t1.111\na\t2.125\t4,5\nb\t1.500\t3.250\n")


@pytest.mark.parametrize(
    "content",
    [
        rows(NAMES, VALUES) + summary("Moyenne", VALUES.mean(0)),
        rows(NAMES, VALUES) + summary("Mean", VALUES.mean(0)) + summary("SD", VALUES.std(0)),
        rows(NAMES, VALUES) + summary("Gesamt", VALUES.sum(0)) + summary("Mittel", VALUES.mean(0)),
        summary("Total", VALUES.sum(0)) + rows(NAMES, VALUES),
    ],
    ids=["means", "means and deviations", "sums and means", "sums on top"],
)
def test_a_summary_is_neither_a_sample_nor_a_case(read, content):
    with pytest.raises(ValueError, match=r"'(Moyenne|Mean|Mittel|Gesamt|Total)'.* looks like a summary"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "name,x\n" + rows(NAMES, VALUES[:, :1]) + f"Average,{VALUES[:, 0].mean():.2f}\n",
        ",x,y\n" + rows([""] * 30, VALUES[:, :2]) + "max,7.5,7.1\nmin,2.5,2.6\n",
        "place,x,y\n" + rows(["hall"] * 30, VALUES[:, :2]) + "Median,5.1,4.9\n",
        "x,y\n" + rows(map(str, VALUES[:, 0]), VALUES[:, 1:2]) + ",\n{},{}\n".format(*VALUES[:, :2].mean(0)),
    ],
    ids=["one column", "blank labels", "one label", "below a blank row"],
)
def test_a_summary_of_samples_is_known_by_where_it_stands(save, small_pieces, content):
    with pytest.raises(ValueError, match=r"looks like a summary.*time=False"):
        ws.read_series(save(content)).load()
    assert len(ws.read_series(save(content), time=False)[:]) > 30


@pytest.mark.parametrize("width", [1, 3])
def test_unrounded_means_need_no_label(save, width):
    frame = pd.DataFrame(VALUES[:, :width], columns=list("xyz")[:width])
    frame.loc[len(frame)] = frame.mean()
    for source in frame, save(frame.to_csv(index=False, float_format="%.10g")):
        with pytest.raises(ValueError, match=r"at sample 30 that looks like a summary.*time=False"):
            ws.read_series(source).load()


@pytest.mark.parametrize(
    "values",
    [
        np.pi + np.sin(np.linspace(0, 4 * np.pi, 21)),
        np.pi + np.sin(np.arange(1, 32) * 2 * np.pi / 31),
        np.pi + np.sin(np.arange(1, 12) * 8 * np.pi / 11),
        np.pi + np.linspace(-4, 4, 50) * np.exp(-(np.linspace(-4, 4, 50) ** 2)),
        np.r_[VALUES[:, 0].mean(), VALUES[:, 0], VALUES[:, 0].mean()],
    ],
    ids=["whole periods", "one crossing", "coarse steps", "a pulse", "gaps filled with the mean"],
)
def test_a_series_may_end_at_its_mean(save, values):
    assert_array_equal(ws.read_series(save(pd.Series(values, name="x").to_csv(index=False)))[:, 0], values)


@pytest.mark.parametrize(
    "values", [VALUES[:, 0] + 100, np.arange(30) % 7 + 500, np.arange(30) % 7 / 2], ids=["far", "whole", "spelled 0.0"]
)
def test_the_name_of_an_unnamed_series_is_no_sample(save, values):
    path = save(pd.Series(values).to_csv(index=False))
    with pytest.raises(ValueError, match=r"line 1: this row could be a header.*header=True"):
        ws.read_series(path)
    assert_array_equal(ws.read_series(path, header=True)[:, 0], values)
    assert_array_equal(ws.read_series(path, header=False)[:, 0], [0, *values])


@pytest.mark.parametrize("values", [np.sin(np.arange(30) / 5), np.arange(30) % 7, np.arange(30) > 0])
def test_a_series_may_start_at_zero(save, values):
    assert_allclose(ws.read_series(save("".join(f"{value:g}\n" for value in values)))[:, 0], values, atol=1e-6)


def test_a_total_in_a_frames_index_is_named():
    frame = pd.DataFrame(VALUES[:, :2], columns=["x", "y"])
    frame.loc["Total"] = frame.sum()
    with pytest.raises(ValueError, match=r"the index.*'Total'"):
        ws.read_series(frame)


@pytest.mark.parametrize("length", [30, 2000])
def test_a_total_below_a_frames_dates_is_blamed_on_its_row(length):
    frame = pd.DataFrame({"x": np.resize(VALUES[:, 0], length)}, index=pd.date_range("2024", periods=length))
    frame.loc["Total"] = frame.sum()
    with pytest.raises(ValueError, match=f"no valid time in row {length}"):
        ws.search(VALUES[:5, 0], frame)


def test_parquet_has_summaries_too(tmp_path):
    x, y = np.r_[VALUES, [VALUES.mean(0)]].T[:2]
    pd.DataFrame({"name": [*NAMES, "All"], "x": x, "y": y}).to_parquet(tmp_path / "all.parquet")
    with pytest.raises(ValueError, match="'All' that looks like a summary"):
        ws.read_series(tmp_path / "all.parquet").load()


def test_a_named_sample_may_lie_at_the_mean(save):
    values = [*VALUES[:, 0], VALUES[:, 0].mean().round(2)]
    assert_array_equal(ws.read_series(save(rows([*NAMES, "last"], np.c_[values])))[:, 0], values)


@pytest.mark.parametrize("units", ["s,1,N", "500 Hz,500 Hz,250 Hz"])
def test_units_with_digits_are_no_sample(save, units):
    content = f"x,y,z\n{units}\n" + rows(map(str, VALUES[:, 0]), VALUES[:, 1:3])
    assert_array_equal(ws.read_series(save(content)), VALUES[:, :3])


@pytest.mark.parametrize("names", ["0,1", "0,1,2", "1,2,3"])
def test_numbered_columns_above_fractions_are_asked_about(save, names):
    with pytest.raises(ValueError, match="header=True"):
        ws.read_series(save(names + "\n" + rows(map(str, VALUES[:, 0]), VALUES[:, 1 : names.count(",") + 1])))


def test_a_row_of_rates_below_the_names_is_asked_about(save):
    path = save("x,y\n500,500\n" + rows(map(str, VALUES[:, 0]), VALUES[:, 1:2]))
    with pytest.raises(ValueError, match=r"line 2 holds 500.*skip_rows.*header=True"):
        ws.read_series(path)
    assert_array_equal(ws.read_series(path, skip_rows=2), VALUES[:, :2])
    assert len(ws.read_series(path, header=True)[:]) == 31

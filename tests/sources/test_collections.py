import re

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

import warpseek as ws

CASES = {"a": [1.0, 2, 3], "b": [1.0, 2, 5]}
DAYS = pd.date_range("2024-03-01", periods=3)
LONG = pd.DataFrame({"stock": list("aaabbb"), "time": [*DAYS, *DAYS], "price": [1.0, 2, 3, 1, 2, 5]})
NUMBERED = LONG.assign(stock=[7, 7, 7, 9, 9, 9])
INDEXED = LONG.set_index(["stock", "time"])
GRID = xr.DataArray(list(CASES.values()), {"stock": ["a", "b"], "time": DAYS})

COLLECTIONS = {
    "dict": CASES,
    "dict of frames": {key: pd.DataFrame({"time": DAYS, "price": values}) for key, values in CASES.items()},
    "dict of tables": {key: pa.table({"time": DAYS, "price": values}) for key, values in CASES.items()},
    "groupby": LONG.groupby("stock"),
    "groupby of a column": LONG.groupby("stock")["price"],
    "groupby a number": NUMBERED.groupby(["stock"]),
    "groupby a series": NUMBERED.groupby(NUMBERED.stock),
    "groupby a level": INDEXED.groupby(level="stock"),
    "polars groupby": pl.from_pandas(NUMBERED).reverse().sort("time").group_by("stock"),
    "(case, time)": INDEXED,
    "(case, time) series": INDEXED.price,
    "(case, step) shuffled": INDEXED.set_axis(pd.MultiIndex.from_product([[1, 2], range(3)])).iloc[[2, 4, 0, 3, 1, 5]],
    "(time, case)": INDEXED.swaplevel().sort_index(),
    "nested": pd.DataFrame({"price": [pd.Series(values) for values in CASES.values()]}),
    "dataset": GRID.to_dataset(name="price"),
}


@pytest.mark.parametrize("X", COLLECTIONS.values(), ids=COLLECTIONS)
def test_containers_are_collections_everywhere(X):
    assert ws.pairwise(X).tolist() == [[0, 2], [2, 0]]
    assert ws.pairwise([[1, 2, 5]], X).tolist() == [[2, 0]]
    matches = ws.search([3, 1], X, k=9, normalize=False, exclusion=1)
    assert sorted(matches.starts) == [0, 0, 1, 1]  # The exact match would lie across the two cases.
    assert len(set(matches.sources)) == 2


def test_cases_keep_their_keys_and_times():
    (match,) = ws.search([2, 5], INDEXED, normalize=False)
    assert (match.source, match.start, match.time) == ("b", 1, DAYS[1])
    with pytest.raises(ValueError, match=re.escape("X['b'] has a gap")):
        ws.pairwise({"a": [1, 2], "b": [1, np.nan, 2]})
    with pytest.raises(ValueError, match="x must be one series, but holds 2"):
        ws.distance(INDEXED, [1, 2])


def test_recordings_and_nested_channels_are_cases(tmp_path):
    rng = np.random.default_rng(0)
    frames = [pd.DataFrame(rng.normal(size=(length, 2)), columns=["u", "v"]) for length in (5, 7, 6)]
    for number, frame in enumerate(frames):
        frame.to_parquet(tmp_path / f"{number}.parquet")
    expected = ws.pairwise([frame.to_numpy() for frame in frames])
    nested = pd.DataFrame({label: [frame[label] for frame in frames] for label in "uv"})
    for X in nested, {number: ws.read_series(tmp_path / f"{number}.parquet") for number in range(3)}:
        assert_array_equal(ws.pairwise(X), expected)
        assert_array_equal(ws.pairwise(X, channels_first=True), expected)


@pytest.mark.parametrize(
    ("X", "advice"),
    [
        (pd.DataFrame(CASES, DAYS), "Pass X.T"),
        (LONG, "ws.read_groups(X, by='stock')"),
        (NUMBERED, "ws.read_groups(X, by='stock')"),
        (pl.from_pandas(LONG), "ws.read_groups(X, by='stock')"),
        (pd.DataFrame({"time": DAYS, **CASES}), "pass those as a dict"),
        (NUMBERED.set_index(["time", "stock"]), "groupby(level=...)"),
        (pd.DataFrame({"x": [pd.Series([1, 2])], "label": ["up"]}), "not in its column 'label'"),
        (np.array([[1, 2], [3, 4], [np.nan, np.nan]]), "single padded series, pass [X]"),
    ],
)
def test_a_table_that_is_no_collection_gets_advice(X, advice):
    with pytest.raises((TypeError, ValueError), match=re.escape(advice)):
        ws.pairwise(X)


def test_rows_are_still_cases():
    for X in pd.DataFrame(CASES, DAYS).T, pd.DataFrame(CASES.values()), GRID, GRID.T:
        assert ws.pairwise(X).tolist() == [[0, 2], [2, 0]]


@pytest.mark.parametrize("count", [3, 50])
def test_a_list_of_equal_slices_is_told_to_be_a_dict(count):
    with pytest.raises(ValueError, match="pass a dict"):
        ws.search([1, 2, 3], np.split(np.arange(300.0), count))


def test_channels_first_is_for_arrays():
    x, y = pd.DataFrame({"a": [0, 1, 2, 3], "b": [5, 5, 6, 9]}), pd.DataFrame({"a": [0, 0, 1, 3], "b": [5, 5, 5, 9]})
    for other in y, y.to_numpy().T, pd.DataFrame(y.to_numpy().T):
        assert ws.distance(x, other, channels_first=True) == pytest.approx(2**0.5)
        assert ws.pairwise([x], [other], channels_first=True)[0, 0] == pytest.approx(2**0.5)
    assert ws.search(y.to_numpy().T, y, channels_first=True).distances.tolist() == [0]
    with pytest.raises(ValueError, match="channels_first=True is for arrays"):
        ws.distance(x[:1], y[:1], channels_first=True)


def test_padding_is_dropped_from_a_pair():
    assert ws.distance([1, 2, 3, np.nan], [1, 2, 3, 4]) == 1
    assert ws.align(np.array([1, 2, 3, np.nan]), np.array([1.0, 2, 3, 4])).path[-1].tolist() == [2, 3]


LEADS = np.random.default_rng(0).normal(size=(40, 2))
QUERY, SERIES = pd.DataFrame(LEADS[10:20], columns=["MLII", "V1"]), pd.DataFrame(LEADS[:, ::-1], columns=["V5", "MLII"])


def test_search_asks_about_names_that_differ():
    with pytest.raises(
        ValueError, match=re.escape("with columns=['MLII'], or pair them as they stand with columns=[0, 1]")
    ):
        ws.search(QUERY, SERIES)
    with pytest.raises(ValueError, match="columns="):
        ws.search(LEADS[10:20], {"one": QUERY, "other": SERIES})
    for columns in ["MLII"], ["MLII", "V5"]:
        assert ws.search(QUERY, SERIES, columns=columns)[0][:3] == (10, 20, 0)
    assert ws.search(QUERY, SERIES, columns=[0, 1]).distances[0] > 0
    assert ws.search(QUERY[["V1"]], SERIES[["V5"]]).starts.tolist() == [10]


@pytest.mark.parametrize(
    "compare",
    [
        ws.distance,
        ws.align,
        lambda x, y: ws.pairwise([x, y]),
        lambda x, y: ws.pairwise({"x": x}, [y]),
        lambda x, y: ws.pairwise([x.to_numpy(), x, y]),
        lambda x, y: ws.distance(xr.Dataset.from_dataframe(x), pa.table(y)),
    ],
)
def test_names_that_differ_are_never_paired_by_position(compare):
    with pytest.raises(ValueError, match="Select the same columns"):
        compare(QUERY, SERIES)
    compare(QUERY, SERIES.set_axis(["mlii", "v1"], axis=1))


def test_a_window_may_be_a_duration():
    hours = pd.date_range("2024", periods=40, freq="h")
    x, y = pd.Series(LEADS[:, 0], hours), pd.DataFrame({"time": hours, "level": LEADS[:, 1]})
    expected = ws.distance(*LEADS.T, window=2)
    assert expected != ws.distance(*LEADS.T, window=3)
    assert ws.distance(x, y, window="2h") == ws.align(LEADS[:, 0], y, window="120min").distance == expected
    for X in [x, y], xr.DataArray(LEADS, {"time": hours, "case": [0, 1]}), pd.DataFrame(LEADS, hours).T:
        assert ws.pairwise(X, window="2h")[0, 1] == expected
    with pytest.raises(ValueError, match="window='2h' is a length of time, but x has no times"):
        ws.distance(*LEADS.T, window="2h")


def test_xarray_has_its_times_and_channels():
    times = pd.date_range("2024", periods=40, freq="min")
    array = xr.DataArray(LEADS.T, {"lead": ["MLII", "V1"], "time": times})
    dataset = array.to_dataset("lead").assign(crs=0)
    for series in array, array.T, array.chunk(time=7), array.isel(time=np.s_[::-1]), dataset, dataset.chunk(time=9):
        (match,) = ws.search(QUERY[["V1", "MLII"]], series)
        assert (match.start, match.distance, match.time, match.source) == (10, 0, times[10], None)
    assert ws.search(LEADS[10:20, 1], array.sel(lead="V1")).times[0] == times[10]
    assert ws.search(LEADS[10:20].T, xr.DataArray(LEADS.T), channels_first=True).starts[0] == 10


def test_dask_frames_are_searched():
    frame = pd.DataFrame(LEADS, pd.date_range("2024", periods=40, freq="min"), ["MLII", "V1"])
    lazy = dd.from_pandas(frame, npartitions=3)
    for query, series in (QUERY, lazy), (LEADS[10:20, 1], lazy.V1):
        matches = ws.search(query, series)
        assert (matches.starts[0], matches.times[0], matches.align(0).distance) == (10, frame.index[10], 0)


def test_lists_of_plain_arrays_are_checked_like_any_other():
    assert ws.pairwise([np.array([1, 2, 3]), np.array([1, 2, 5, np.nan])])[0, 1] == 2
    for odd, message in (
        (np.array([]), "is empty"),
        (np.array([1j]), "complex"),
        (np.array([1, np.nan, 1]), "has a gap"),
    ):
        with pytest.raises((TypeError, ValueError), match=rf"X\[1\] .*{message}"):
            ws.pairwise([np.ones(3), odd])

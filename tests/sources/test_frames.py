import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import warpseek as ws

DAYS = pd.date_range("2024-01-13", periods=60)
VALUES = np.random.default_rng(0).normal(size=len(DAYS))
OVER_MONTH_END = slice(13, 30)


def packed(dtype="int64"):
    return pd.DataFrame({"date": DAYS.strftime("%Y%m%d").astype(dtype), "x": VALUES})


def in_pieces(frame):
    return (frame.iloc[start : start + 7] for start in range(0, len(frame), 7))


@pytest.mark.parametrize("dtype", ["int64", "float64", "str"])
@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table, in_pieces])
def test_packed_dates_do_not_pause_at_the_end_of_a_month(dtype, convert):
    (match,) = ws.search(VALUES[OVER_MONTH_END], convert(packed(dtype)), k=1)
    assert (match.start, match.time) == (13, DAYS[13])


@pytest.mark.parametrize("convert", [pd.DataFrame, lambda frame: frame["x"], lambda frame: in_pieces(frame["x"])])
def test_packed_dates_may_be_the_index(convert):
    (match,) = ws.search(VALUES[OVER_MONTH_END], convert(packed().set_index("date")), k=1)
    assert (match.start, match.time) == (13, DAYS[13])


@pytest.mark.parametrize(
    "spell", [lambda times: times.strftime("%H:%M"), lambda times: times.hour * 100 + times.minute]
)
def test_a_packed_date_is_joined_with_its_time_of_day(spell):
    times = pd.date_range("2024-01-31 20:00", periods=len(VALUES), freq="10min")
    frame = pd.DataFrame({"date": times.strftime("%Y%m%d").astype("int64"), "time": spell(times), "x": VALUES})
    (match,) = ws.search(VALUES[OVER_MONTH_END], frame, k=1)
    assert (match.start, match.time) == (13, times[13])


def test_a_later_number_that_is_no_date_is_refused():
    frames = [packed(), pd.DataFrame({"date": [20240330, 20240332], "x": [1.0, 2.0]})]
    with pytest.raises(ValueError, match="no valid time in row 1"):
        ws.search(VALUES[OVER_MONTH_END], iter(frames), k=1)


def test_a_clock_that_passes_through_dates_stays_a_clock():
    ticks = pd.Series(VALUES, pd.Index(200_087 + np.arange(len(VALUES)), name="time"))
    (match,) = ws.search(VALUES[14:30], in_pieces(ticks), k=1)
    assert (match.start, match.time) == (14, 200_101)

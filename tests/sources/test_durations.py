import datetime

import numpy as np
import pandas as pd
import pytest

import warpseek as ws
from warpseek.inputs.durations import usual_step
from warpseek.sources.durations import in_samples
from warpseek.sources.opening import open_source


def timed(times, name="series"):
    return open_source(pd.Series(np.arange(len(times), dtype=float), index=times), name, None)


HOURLY = timed(pd.date_range("2024", periods=50, freq="h"))


@pytest.mark.parametrize(
    ("value", "samples"),
    [
        ("2h", 2),
        ("1D", 24),
        ("1w", 168),
        ("90 min", 2),
        (datetime.timedelta(hours=3), 3),
        (pd.Timedelta("5h"), 5),
        (np.timedelta64(1, "D"), 24),
        (7, 7),
        (0.1, 0.1),
        (None, None),
    ],
)
def test_durations_become_samples_and_all_else_passes(value, samples):
    assert in_samples(value, "window", [HOURLY]) == samples


def test_a_stated_rate_and_a_file_of_times_serve_alike(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros(500))
    pd.DataFrame({"time": np.arange(3000) / 360, "x": 1.0}).to_csv(tmp_path / "a.csv", index=False, float_format="%.3f")
    for recording in ws.read_series(tmp_path / "a.npy", rate=360), ws.read_series(tmp_path / "a.csv"):
        assert in_samples("0.25s", "exclusion", [recording]) == 90


@pytest.mark.parametrize(
    ("times", "step"),
    [
        (pd.bdate_range("2024", periods=300).to_numpy(), 86400),
        (np.delete(np.arange(1000) * 300.0, np.s_[::50]), 300),
        (np.arange(37, 4000) // 100, 0.01),
        (np.round(np.arange(4000) / 75, 2), 1 / 75),
        (np.round(np.arange(4000) / 128, 2), 1 / 128),
        (np.r_[0:100, 99:200, 5000:5100], 1),
        (np.array([0, 2]), 2),
    ],
    ids=["business days", "dropped rows", "whole seconds", "alternating", "repeating", "repeat and pause", "two rows"],
)
def test_the_usual_step(times, step):
    assert usual_step(times) == pytest.approx(step, rel=1e-3)


@pytest.mark.parametrize(
    ("value", "sources", "message"),
    [
        (
            "2h",
            [open_source(np.zeros(9), "x", None)],
            "length='2h' is a length of time, but x has no times and no rate",
        ),
        ("2h", [open_source(iter([1.0, 2.0]), "x", None)], "x is a stream"),
        ("2s", [timed(np.random.default_rng(0).exponential(size=500).cumsum())], "not evenly sampled.* resample"),
        ("10min", [HOURLY], "length='10min' is too short: samples come every 1h"),
        ("1d", [HOURLY, timed(pd.date_range("2024", periods=9, freq="min"), "b")], "every 1h, and b every 1min"),
        (datetime.timedelta(hours=-2), [HOURLY], "length must be a length of time"),
        (np.timedelta64(1, "M"), [HOURLY], "length must be a length of time"),
    ],
)
def test_a_duration_that_is_no_number_of_samples_is_refused(value, sources, message):
    with pytest.raises(ValueError, match=message):
        in_samples(value, "length", sources)


@pytest.mark.parametrize("option", ["window", "exclusion", "fill", "resample"])
def test_joining_does_not_turn_milliseconds_into_seconds(option):
    log = pd.DataFrame({"time (ms)": np.arange(0, 400, 2), "level": np.sin(np.arange(200))})
    with pytest.raises(ValueError, match="unit other than seconds"):
        ws.search([1, 3, 2, 5], {"early": log[:100], "late": log[100:]}, join=True, **{option: "4s"})

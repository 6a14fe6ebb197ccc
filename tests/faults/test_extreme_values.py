"""Values at the edge of what float64 holds give the exact answer or a refusal."""

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io

import warpseek as ws

SMALL = np.random.default_rng(0).integers(0, 100, 300)


def in_file(name, write):
    def save(values, folder):
        write(folder / name, values)
        return folder / name

    return save


def write_hdf5(path, values):
    with h5py.File(path, "w") as file:
        file["x"] = values


HOLDERS = {
    "array": lambda values, _: values,
    "unsigned": lambda values, _: values.astype(np.uint64),
    "list": lambda values, _: values.tolist(),
    "frame": lambda values, _: pd.DataFrame({"x": values}),
    "stream": lambda values, _: iter(np.array_split(values, 7)),
    "npy": in_file("x.npy", np.save),
    "hdf5": in_file("x.h5", write_hdf5),
    "matlab": in_file("x.mat", lambda path, values: scipy.io.savemat(path, {"x": values})),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_integers_that_float64_would_flatten_are_refused(holder, tmp_path):
    with pytest.raises(ValueError, match=r"holds the integer \d+, which float64 would round"):
        ws.search(SMALL[40:60], HOLDERS[holder](2**60 + SMALL, tmp_path))
    best = ws.search(SMALL[40:60], HOLDERS[holder](2**60 + 256 * SMALL, tmp_path))[0]
    assert (best.start, best.distance) == (40, 0)


@pytest.mark.parametrize("value", [2**53 + 1, -(2**53) - 1, 2**63 - 1, np.uint64(2**64 - 1)])
def test_the_edges_of_the_integers(value):
    with pytest.raises(ValueError, match=f"holds the integer {value},"):
        ws.distance(np.array([value] * 2), [1, 2])


def test_a_masked_integer_is_only_a_gap():
    series = np.ma.masked_equal(np.append(SMALL, 2**63 - 1), 2**63 - 1)
    assert ws.search(SMALL[40:60], series).starts.tolist() == [40]


def test_nanoseconds_in_a_time_column_are_no_samples():
    frame = pd.DataFrame({"time": 2**60 + 1 + 10**9 * np.arange(300), "x": SMALL})
    assert ws.search(SMALL[40:60], frame)[0].time == frame["time"][40]


def test_an_exact_copy_near_the_largest_float_is_at_0_when_centred():
    query = 1e308 * np.array([1.5, 0.2, 0.1, 0.3, 1.4])
    assert ws.distance(query, query, normalize="center") == 0
    matches = ws.search(query, np.concatenate([SMALL, query, SMALL]), normalize="center")
    assert (matches.starts.tolist(), matches.distances.tolist()) == ([300], [0])

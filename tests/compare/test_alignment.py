import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from naive import measures as naive
from naive.pairs import MEASURES, pairs, windows

import warpseek as ws
from warpseek.compare.pair_solver import pairs_of
from warpseek.compare.paths import find_path
from warpseek.inputs.options import RAW


@pytest.mark.parametrize("measure", [pytest.param(MEASURES[0], marks=pytest.mark.kernels), *MEASURES[1:]], ids=str)
@settings(max_examples=50)
@given(series=pairs(), window=windows)
def test_the_path_is_the_oracles_ties_included(measure, series, window):
    alignment = ws.align(*series, measure=measure, window=window, channels_first=False)
    assert (alignment.distance, list(map(tuple, alignment.path))) == naive.align(*series, measure, window)


@given(series=pairs(least=1, longest=200), window=windows)
def test_a_path_is_whole_lies_in_the_band_and_costs_its_distance(series, window):
    x, y = series
    alignment = ws.align(x, y, window=window, channels_first=False)
    path = alignment.path
    assert path[[0, -1]].tolist() == [[0, 0], [len(x) - 1, len(y) - 1]]
    assert set(map(tuple, np.diff(path, axis=0))) <= {(0, 1), (1, 0), (1, 1)}
    assert all(naive.in_band(i, j, len(x), len(y), window) for i, j in path.tolist())
    assert math.sqrt(((x[path[:, 0]] - y[path[:, 1]]) ** 2).sum()) == pytest.approx(alignment.distance)


@pytest.mark.parametrize("measure", [ws.DTW(), ws.MDC(), ws.MDC(context=37)], ids=str)
@settings(max_examples=50)
@given(series=pairs(longest=600), window=windows)
def test_the_path_does_not_depend_on_the_budget(measure, series, window):
    expected = ws.align(*series, measure=measure, window=window, channels_first=False)
    for budget in 1, 3000, 30_000:
        (pair,) = pairs_of(*series, measure, measure.radius(window, min(map(len, series))), RAW)
        distance, path = find_path(pair, budget)
        assert (distance, path.tolist()) == (expected.distance, expected.path.tolist())


def test_checkpoints_survive_an_overflow():
    x, y = np.random.default_rng(0).normal(size=(2, 200, 1))
    (pair,) = pairs_of(x * 2.0**700, y * 2.0**700, ws.DTW(), 199, RAW)
    assert find_path(pair, 1)[1].tolist() == ws.align(x, y).path.tolist()


@pytest.mark.parametrize(("length", "window", "megabytes"), [(100_000, 10, 20), (30_000, None, 80)])
def test_long_series_align_in_little_memory(length, window, megabytes):
    ws.align([0], [0])
    tracemalloc.start()
    alignment = ws.align(np.zeros(length), np.ones(length), window=window)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert alignment.distance == math.sqrt(length)
    assert (alignment.path == np.arange(length)[:, None]).all()
    assert peak < megabytes * 1e6


def test_context_and_slopes_find_a_known_warp_more_nearly():
    errors = {"mdc": [], "ddtw": [], "dtw": []}
    for seed in range(30):
        rng = np.random.default_rng(seed)
        times = np.arange(200)
        x = np.column_stack([np.convolve(rng.normal(size=214), np.hanning(15), "valid") for _ in range(2)])
        truth = np.exp(np.interp(times, np.linspace(0, 199, 8), rng.normal(0, 0.3, 8))).cumsum()
        truth = (truth - truth[0]) * 199 / (truth[-1] - truth[0])
        y = np.column_stack([np.interp(truth, times, channel) for channel in x.T])
        swell = np.sin(2 * np.pi * (times[:, None] / 200 + rng.random(2)))
        y = y * (1 + 0.3 * swell) + x.std() * swell[::-1] + rng.normal(0, 0.02, y.shape)
        for measure, found in errors.items():
            rows, columns = ws.align(x, y, measure=measure).path.T
            found.append(np.abs(rows - truth[columns]).mean())
    assert np.mean(errors["mdc"]) < np.mean(errors["ddtw"]) < np.mean(errors["dtw"])


def test_warp_averages_in_ys_own_units_and_layout():
    assert ws.align([0, 5, 9], [0, 4, 6, 9]).warp().tolist() == [0, 5, 9]
    assert ws.align([0, 0, 1, 1], [10, 30], normalize=True).warp().tolist() == [10, 10, 30, 30]
    x, y = [[0, 5, 9], [1, 1, 2]], [[0, 4, 6, 9], [1, 0, 1, 2]]
    assert ws.align(x, y, channels_first=True).warp().tolist() == [[0, 5, 9], [1, 0.5, 2]]
    assert ws.align(np.transpose(x), np.transpose(y)).warp().tolist() == [[0, 1], [5, 0.5], [9, 2]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("peak", [1e308, np.finfo(float).max, -np.finfo(float).max])
@pytest.mark.parametrize("repeats", [2, 3, 100])
def test_the_largest_values_warp_and_plot(peak, repeats):
    alignment = ws.align([peak, 5e-324, -peak], [*[peak] * repeats, 5e-324, 5e-324, -peak])
    assert alignment.warp().tolist() == pytest.approx([peak, 5e-324, -peak], rel=1e-14, abs=0)
    pytest.importorskip("matplotlib").use("agg")
    figure = alignment.plot()
    figure.canvas.draw()
    assert np.diff(figure.axes[0].lines[-2].get_ydata()).tolist() == [-np.sign(peak)] * 2
    pytest.importorskip("matplotlib.pyplot").close(figure)


def test_independent_channels_have_no_path():
    with pytest.raises(ValueError, match="no single path"):
        ws.align([1, 2], [1, 2], measure="dtw_independent")


@pytest.mark.parametrize("channels", [1, 11])
def test_the_plot_has_a_panel_for_each_channel_and_the_path(channels):
    pytest.importorskip("matplotlib").use("agg")
    pyplot = pytest.importorskip("matplotlib.pyplot")
    alignment = ws.align(*np.random.default_rng(0).normal(size=(2, 30, channels)), normalize=True)
    figure = alignment.plot(names=(r"$\bad$", "y"))
    figure.canvas.draw()
    assert len(figure.axes) == channels + 1
    assert figure.axes[-1].lines[-1].get_xydata().tolist() == alignment.path.tolist()
    pyplot.close(figure)
    with pytest.raises(ValueError, match="a label for each"):
        alignment.plot(channels=["a", "b"])

"""Other costs, steps, ends and bands, and the edit distances. Each kind compiles apart, so each is met once."""

import math
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import elastic
from naive.pairs import windows

import warpseek as ws
from warpseek.compare.pair_solver import pairs_of
from warpseek.compare.paths import find_path
from warpseek.measures import as_measure

ERP, MSM, TWE = ws.ERP(gap=0), ws.MSM(c=1), ws.TWE(stiffness=0.5, penalty=1)
HEAVY = ws.DTW(channel_weights=[2, 0, 0.5], diagonal=2, penalty=0.5)
RNG = np.random.default_rng(0)

slopes = st.sampled_from([1, 4 / 3, 1.5, 2, 5]).map(ws.Itakura)
ends = st.just(2) | st.tuples(*[st.sampled_from([0, 1, 3, 40])] * 4)
regions = st.builds(dict, window=slopes) | st.builds(dict, window=windows, relax=ends) | st.just({"relax": "y"})


@st.composite
def three_series(draw, channels):
    rng, unit = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.sampled_from([1, 0.1]))
    return [rng.integers(-2, 3, (draw(st.integers(1, 8) | st.integers(1, 40)), channels)) * unit for _ in range(3)]


def check_against_the_oracle(X, measure, **options):
    matrix = ws.pairwise(X, measure=measure, channels_first=False, **options)
    for i, j in (0, 1), (2, 0):
        assert matrix[i, j] == pytest.approx(elastic.distance(X[i], X[j], measure, **options), abs=1e-9)
        if matrix[i, j] == math.inf:
            with pytest.raises(ValueError, match="leaves no path"):
                ws.distance(X[i], X[j], measure=measure, channels_first=False, **options)
            continue
        alignment = ws.align(X[i], X[j], measure=measure, channels_first=False, **options)
        assert matrix[i, j] == alignment.distance
        assert matrix[i, j] == ws.distance(X[i], X[j], measure=measure, channels_first=False, **options)
        if isinstance(measure, ws.DTW):
            least, _, costs_of = elastic.dtw(X[i], X[j], measure, **options)
            assert sum(costs_of(alignment.path)) == pytest.approx(least, abs=1e-9)


@pytest.mark.parametrize(
    ("measure", "channels"),
    [
        (ws.DTW(cost="cosine"), 2),
        (ws.WDTW(g=0.2), 1),
        (ws.MSM(c=0.5), 2),
        (ws.TWE(stiffness=0.1, penalty=0.5), 1),
        (ws.ERP(gap=0.5), 2),
        (ws.LCSS(epsilon=0.2), 1),
    ],
    ids=str,
)
@settings(max_examples=15)
@given(data=st.data(), window=windows)
def test_each_measure_is_its_definition(measure, channels, data, window):
    check_against_the_oracle(data.draw(three_series(channels)), measure, window=window)


@settings(max_examples=40)
@given(X=three_series(3), options=regions)
def test_weights_and_steps_in_a_region(X, options):
    check_against_the_oracle(X, HEAVY if options.get("relax") != (0, 0, 0, 0) else ws.DTW(), **options)


@settings(max_examples=60)
@given(X=three_series(1), options=regions)
def test_a_path_in_a_region_and_its_costs(X, options):
    x, y, _ = X
    least, matrix, costs_of = elastic.dtw(x, y, ws.DTW(), **options)
    if least < math.inf:
        alignment = ws.align(x, y, **options)
        assert alignment.step_costs() == pytest.approx(costs_of(alignment.path), abs=1e-9)
        assert alignment.accumulated_costs() == pytest.approx(matrix)
        assert alignment.cost_per_step == pytest.approx(least / len(alignment.path))


@pytest.mark.parametrize("options", [{"relax": 70}, {"relax": "y"}, {"window": ws.Itakura()}], ids=str)
def test_checkpoints_do_not_change_a_path_in_a_region(options):
    x, y = RNG.normal(size=(150, 1)), RNG.normal(size=(200, 1))
    measure = as_measure("dtw", options.get("window"), options.get("relax"))
    (pair,) = pairs_of(x, y, measure, measure.radius(options.get("window"), 150), 0)
    assert find_path(pair, budget=1)[1].tolist() == ws.align(x, y, **options).path.tolist()


def test_free_ends():
    x, y = [3, 5, 9], [3, 5, 5]
    assert [ws.distance(x, y, relax=relax) for relax in (0, (0, 1, 0, 0), (0, 0, 0, 1))] == [4, 0, 4]
    assert [ws.distance(y, x, relax=relax) for relax in ((0, 0, 0, 1), (0, 1, 0, 0))] == [0, 4]
    np.testing.assert_equal(ws.align(x, y, relax=(0, 1, 0, 0)).warp(), [3, 5, np.nan])


def test_a_subsequence():
    found = ws.align([4, 7, 1], [4, 7, 1, 8, 8], relax="y")
    assert (found.distance, found.x_span, found.y_span) == (0, slice(0, 3), slice(0, 3))
    assert ws.align([4, 7, 1], [9, 4, *[7] * 99, 1, 8], relax="y").y_span == slice(1, 102)


def test_a_subsequence_takes_no_memory_for_a_long_series():
    y = RNG.normal(size=10**6)
    x = y[600_000:600_020]
    ws.align(x, y[:99], relax="y").step_costs()
    tracemalloc.start()
    found = ws.align(x, y, relax="y")
    costs, peak = found.step_costs(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found.y_span, costs.tolist()) == (slice(600_000, 600_020), [0] * 20)
    assert peak < 200_000


def test_itakuras_parallelogram():
    x, y = [0, 5, 1, 4, 2], [0, 0, 0, 5, 1, 4, 2]
    assert ws.distance(x, y, window=ws.Itakura(2)) == ws.distance(y, x, window=ws.Itakura(2)) == math.sqrt(42)
    with pytest.raises(ValueError, match="x has 3 samples and y has 8, which leaves no path"):
        ws.align([0, 1, 2], np.arange(8), window=ws.Itakura(2))


def test_edit_distances_at_their_borders():
    def distances(x, y, window=None):
        padded = [np.column_stack((series, np.zeros(len(series)))) for series in (x, y)]
        erp, msm = (ws.distance(*padded, measure=each, window=window) for each in (ERP, ws.MSM(c=0.5)))
        return erp, msm, ws.distance(x, y, measure=TWE, window=window)

    # A second channel of zeros shares the kernels above, and doubles the cost of MSM's splits.
    assert distances([1, 2, 3, 4], [7, 7, 7, 7], window=0) == (18, 18, 33)
    assert distances([1, 2, 3, 4], [7, 7, 7, 7]) == (18, 12, 18)
    assert distances([1, 8, 3], [8, 3]) == (1, 8, 16.5)
    x, y = [5, 6, 7, 0, 0], [9, 9, 5, 6, 7]
    assert [ws.distance(x, y, measure=ws.LCSS(epsilon=0), window=radius) for radius in (2, 1)] == [0.4, 1]


@pytest.mark.parametrize("scale", [2.0**-700, 2.0**700])
def test_any_scale(scale):
    X = RNG.normal(size=(2, 12, 2))
    for measure, power in (ERP, 1), (ws.MSM(c=0), 1), (ws.DTW(cost="cosine"), 0):
        expected = ws.distance(*X, measure=measure) * scale**power
        assert ws.distance(*X * scale, measure=measure) == ws.pairwise(X * scale, measure=measure)[0, 1] == expected


def test_a_zero_vector_is_at_right_angles_to_all_but_itself():
    options = {"measure": ws.DTW(cost="cosine"), "channels_first": False}
    assert [ws.distance([[0, 0]], [other], **options) for other in ([0, 0], [0, -3])] == [0, 1]


@pytest.mark.parametrize("channels", [100, 2100])
def test_many_channels_are_summed_in_the_same_order(channels):
    x, y = RNG.normal(size=(2, 9, channels))
    costs = ((x[:, None] - y) ** 2).cumsum(axis=2)[..., -1]
    assert ws.pairwise([x], [y], channels_first=False)[0, 0] == math.sqrt(elastic.warp(costs)[0])


@settings(max_examples=40)
@given(X=three_series(1), options=regions, diagonal=st.sampled_from([1, 2]), penalty=st.sampled_from([0, 0.5]))
def test_given_costs_may_be_negative_or_infinite(X, options, diagonal, penalty):
    costs = np.where(X[0] + X[1].T > 2, np.inf, X[0] - X[1].T)
    least, _, costs_of = elastic.warp(costs, diagonal=diagonal, penalty=penalty, **options)
    if options.get("relax") == (0, 0, 0, 0):
        return
    if least == math.inf:
        with pytest.raises(ValueError, match=r"leaves no path|meets an infinite cost"):
            ws.align_costs(costs, diagonal=diagonal, penalty=penalty, **options)
    else:
        alignment = ws.align_costs(costs, diagonal=diagonal, penalty=penalty, **options)
        assert [alignment.distance, sum(costs_of(alignment.path))] == pytest.approx([least] * 2, abs=1e-9)


@pytest.mark.parametrize(
    ("measure", "window", "channels"),
    [(ws.WDTW(g=0.2), 3, 1), (ws.ERP(gap=0.5), 3, 2), (ws.DTW(), ws.Itakura(2), 1)],
    ids=str,
)
def test_search_and_neighbours_agree_with_pairwise(measure, window, channels):
    series = RNG.normal(size=(4000, channels)).cumsum(axis=0)
    query, options = series[77:101] + RNG.normal(size=(24, channels)), {"measure": measure, "window": window}
    cases = np.array([series[start : start + 24] for start in range(len(series) - 23)])
    (expected,) = ws.pairwise([query], cases, normalize=True, **options)
    assert ws.distance_profile(query, series, **options).tolist() == expected.tolist()
    matches = ws.search(query, series, k=3, exclusion=1, **options)
    assert matches.distances.tolist() == np.sort(expected)[:3].tolist()
    assert matches.align(0).distance == expected.min()
    if not as_measure(measure, window).dtw_factor(24):
        distances, _ = ws.NearestNeighbors(n_neighbors=3, normalize=True, **options).fit(cases).kneighbors([query])
        assert distances[0].tolist() == matches.distances.tolist()


@settings(max_examples=15)
@given(X=three_series(1))
def test_dtw_bounds_what_says_that_it_does(X):
    for measure in ws.WDTW(g=0.2), ws.DTW(channel_weights=[0.3], diagonal=2, penalty=1):
        factor = measure.dtw_factor(40)
        assert factor > 0
        assert factor * ws.distance(*X[:2]) <= elastic.distance(*X[:2], measure)
    assert not as_measure("dtw", None, 1).dtw_factor(40)


PAIR = np.ones((2, 4, 2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ws.DTW(cost="cityblock"), "cost must be one of 'squared'"),
        (lambda: ws.DTW(channel_weights=[1, -1]), "channel_weights must be from 0"),
        (lambda: ws.DTW(channel_weights=[0, 0]), "a weight above 0"),
        (lambda: ws.DTW(channel_weights=[1, 1], cost="cosine"), "takes no channel_weights"),
        (lambda: ws.DTW(guide=0, penalty=1), "cannot go with penalty"),
        (lambda: ws.DTW(diagonal=0.5), "diagonal must be from 1"),
        (lambda: ws.TWE(stiffness=np.nan), "stiffness must be from 0"),
        (lambda: ws.Itakura(0.5), "slope must be from 1"),
        (lambda: ws.distance(*PAIR, measure=HEAVY), "a weight for each channel: 2, but has 3"),
        (lambda: ws.distance([1], [2], measure=ws.DTW(cost="cosine")), "two channels or more"),
        (lambda: ws.distance(*PAIR, relax=(1, 2)), "relax must be a number of samples"),
        (lambda: ws.distance(*PAIR, relax=-1), "relax must be a number of samples"),
        (lambda: ws.distance(*PAIR, relax=1, measure="erp"), "ERP has no such form"),
        (lambda: ws.distance(*PAIR, relax=1, window=ws.Itakura()), "cannot go with relax"),
        (lambda: ws.align(*PAIR, relax="y", window=1), "cannot go with window.* use search"),
        (lambda: ws.pairwise(PAIR, relax="y", normalize=True), "cannot go with normalize.* use search"),
        (lambda: ws.align_costs([[1, 2], [3, np.nan]]), "matrix has nan in row 1, column 1"),
        (lambda: ws.align_costs([[1, -np.inf]]), "matrix has -inf in row 0, column 1"),
        (lambda: ws.align_costs([1, 2]), r"but has shape \(2,\)"),
        (lambda: ws.align_costs([[1]], relax=1).warp(), "has no series"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_nested_weights_and_an_array_of_free_ends():
    with pytest.raises(TypeError, match="channel_weights must be a number"):
        ws.DTW(channel_weights=[1, [2]])
    for relax in np.array(1), np.array([0, 1, 0, 0]):
        assert ws.distance([3, 5, 9], [3, 5, 5], relax=relax) == 0


def test_measures_print_compare_and_pickle():
    assert repr(HEAVY) == "DTW(channel_weights=(2.0, 0.0, 0.5), diagonal=2.0, penalty=0.5)"
    assert {pickle.loads(pickle.dumps(each)) for each in (HEAVY, MSM)} == {HEAVY, as_measure("msm")}
    assert as_measure("dtw", ws.Itakura()) != ws.DTW()


def test_an_alignment_pickles_with_its_costs_or_without_its_lambda():
    restored = pickle.loads(pickle.dumps(ws.align([4, 7], [9, 4, 6, 1], relax="y")))
    assert restored.step_costs().tolist() == [0, 1]
    restored = pickle.loads(pickle.dumps(ws.align([4, 7], [4, 7], measure=ws.Described(lambda x: x))))
    with pytest.raises(ValueError, match="pickled without its measure"):
        restored.step_costs()


def test_what_release_0_3_pickled_opens():
    stored = pickle.loads((Path(__file__).parents[1] / "stored/0.3.0/measures.pickle").read_bytes())
    assert (stored["alignment"].y_span, stored["alignment"].step_costs().tolist()) == (slice(1, 3), [0, 1])
    dtw = ws.DTW(cost="manhattan", channel_weights=[1, 2], diagonal=2, penalty=0.5)
    assert stored["measures"] == [
        dtw,
        ws.WDTW(0.1),
        ws.MSM(2),
        ws.TWE(0.1, 2),
        ws.ERP(1),
        ws.LCSS(0.5),
        ws.Itakura(1.5),
    ]


@pytest.mark.parametrize("length", [8, 20, 60])
def test_a_path_s_ticks_are_whole_samples_and_do_not_overlap(length):
    import matplotlib.pyplot as plt

    x = pd.Series(np.arange(length), pd.date_range("2024-03-01 01:00", periods=length, freq="h"))
    figure = ws.align(x, np.arange(length)).plot(costs=True)
    figure.draw_without_rendering()
    path = figure.axes[1]
    boxes = [label.get_window_extent() for label in path.get_xticklabels() if label.get_text()]
    assert len(boxes) > 1
    assert (np.diff([box.intervalx for box in boxes], axis=0) > boxes[0].width).all()
    assert not (path.get_yticks() % 1).any()
    plt.close("all")


def test_a_plot_has_times_and_costs():
    import matplotlib.pyplot as plt

    y = pd.Series([9.0, 4, 6, 1], pd.date_range("2024-03-01", periods=4))
    alignment = ws.align([4, 7], y, relax="y")
    figure = alignment.plot(costs=True)
    path = figure.axes[1]
    assert (path.get_xlabel(), path.get_ylabel()) == ("sample of x", "time of y")
    assert path.yaxis.get_major_formatter()(2, 0) == "2024-03-03"
    assert path.images[0].get_array().T.tolist() == alignment.accumulated_costs().tolist()
    assert len(ws.align_costs([[1, 2]], relax=1).plot().axes) == 1
    plt.close("all")


def test_an_exact_copy_near_the_largest_float_is_at_0_once_centred():
    series = np.array([0.1, 1.5, -1.4, 0.7, 1.5, -1.5, 1.5, 1.5, 0.2]) * 1e308
    for query in series[1:5], series[4:8]:
        assert ws.distance(query, query.copy(), normalize="center") == 0
        assert ws.pairwise([query, query], normalize="center")[0, 1] == 0
        assert (
            ws.search(query, np.append(np.sin(np.arange(10**5)), series), normalize="center", window=1)[0].distance == 0
        )


def test_padded_rows_are_compared_as_in_pairwise():
    rows = np.array([[1, 2, 3, np.nan], [1, 2, 3, 4]])
    assert ws.distance(*rows) == ws.align(*rows).distance == ws.pairwise(rows)[0, 1] == 1

import math
import os
import pickle
import signal
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import measures as naive
from naive.pairs import MEASURES, pairs, windows

import warpseek as ws
from warpseek.compare import pair_solver
from warpseek.measures import NAMES, as_measure

A, B = [0, 3, 1, 4, 1, 5, 9, 2, 6, 5], [2, 7, 1, 8, 2, 8]
CALLS = [ws.distance, ws.align, lambda x, y, **options: ws.pairwise([x], [y], **options)]
CROSSED = [[0, 0], [1, 0], [0, 1], [0, 0]], [[0, 0], [0, 1], [1, 0], [0, 0]]


@pytest.mark.parametrize(
    ("x", "y", "options", "expected"),
    [
        ([0, 1, 2], [0, 3, 5], {}, 3.3166),
        ([0, 0, 0], [1, 1, 1], {}, 1.7321),
        ([2, 7, 7, 7, 9, 9], [1, 1, 1, 7], {"window": 0}, 9),
        ([2, 7, 7, 7, 9, 9], [1, 1, 1, 7], {"window": 1}, 6.7823),
        ([2, 7, 7, 7, 9, 9], [1, 1, 1, 7], {"window": 2}, 3.3166),
        (np.eye(10)[2], np.eye(10)[3], {"window": 1}, 0),
        (np.eye(10)[2], np.eye(10)[3], {"window": 0}, 1.4142),
        (np.int16([30000, 30000]), np.int16([-30000, -30000]), {}, 84852.8137),
        (*CROSSED, {}, 1.4142),
        (*CROSSED, {"measure": "dtw_independent"}, 0),
        (A, B, {"measure": "ddtw"}, 9.2905),
        (A, B, {"measure": "mdc"}, 11.0454),
        (A, B, {"measure": ws.MDC(score="descriptors")}, 23.5319),
        (A, B, {"measure": ws.MDC(context=4)}, 9.2736),
        ([0, 1, 3, 4, 1], [0, 3, 0, 4, 1], {"measure": "mdc", "window": 0}, 3.6056),
        ([0, 1, 3, 4, 1], [0, 3, 0, 4, 1], {"measure": "mdc", "window": 1}, 5.099),
        ([1, 2, 3], [3, 2, 1], {"normalize": True, "window": 0}, 3.4641),
        ([0.1] * 7, [1e300] * 7, {"normalize": True}, 0),
    ],
)
def test_known_distances_in_either_order(x, y, options, expected):
    assert ws.distance(x, y, **options) == ws.distance(y, x, **options) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("measure", [*MEASURES, "dtw_independent"], ids=str)
@given(series=pairs(), window=windows)
def test_distance_is_the_oracles_to_the_bit(measure, series, window):
    expected = naive.distance(*series, measure, window)
    assert ws.distance(*series, measure=measure, window=window, channels_first=False) == expected


@given(series=pairs(least=1), normalize=st.sampled_from([True, "center"]), window=windows)
def test_normalizing_matches_the_oracle(series, normalize, window):
    found = ws.distance(*series, window=window, normalize=normalize, channels_first=False)
    assert found == pytest.approx(naive.distance(*series, "dtw", window, normalize), abs=1e-9)


def test_euclidean_ignores_the_window():
    assert ws.distance(A, A[::-1], measure="euclidean", window=4) == math.dist(A, A[::-1])


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 1e9), (1e-200, 0), (1e200, 0), (5e-324, 0), (3e307, 0)])
def test_normalizing_removes_any_scale_and_offset(scale, offset):
    x, y = np.subtract(A, 4.0), np.subtract(B, 4.0)
    found = ws.distance(x * scale + offset, y, normalize=True)
    assert found == pytest.approx(naive.distance(x, y, normalize=True), rel=1e-12)


@pytest.mark.parametrize("measure", ["dtw", "mdc"])
@pytest.mark.parametrize("scale", [2.0**-1000, 2.0**-530, 2.0**510, 2.0**1000])
def test_distances_survive_squares_that_leave_the_range(measure, scale):
    x, y = np.multiply(A, scale), np.multiply(B, scale)
    expected, path = naive.align(A, B, measure)
    alignment = ws.align(x, y, measure=measure)
    assert ws.distance(x, y, measure=measure) == alignment.distance == expected * scale
    assert list(map(tuple, alignment.path)) == path
    assert ws.pairwise([x, y], measure=measure)[0, 1] == expected * scale


def test_an_overflow_in_the_guide_or_the_values_leaves_the_other_alone():
    huge = 2.0**700
    expected = ws.distance(A, B, measure=ws.Described(np.cos))
    assert ws.distance(A, B, measure=ws.Described(lambda series: np.cos(series) * huge)) == expected
    measure = ws.Described(lambda series: np.cos(series / huge))
    assert ws.distance(np.multiply(A, huge), np.multiply(B, huge), measure=measure) == expected * huge


@pytest.mark.parametrize("options", [{}, {"measure": "mdc"}, {"normalize": "center"}])
def test_a_distance_past_float64_is_an_error(options):
    x = np.array([1e308, -1e308, 1e308, -1e308])
    for call in CALLS:
        with pytest.raises(ValueError, match="overflows float64"):
            call(x, -x, window=0, **options)


@pytest.mark.parametrize("call", CALLS[::2])
def test_a_sum_of_channels_past_float64_is_an_error(call):
    with pytest.raises(ValueError, match="overflows float64"):
        call([[1.5e308, 1.5e308]], [[0, 0]], measure="dtw_independent", channels_first=False)


@pytest.mark.parametrize("call", CALLS)
def test_a_list_of_masked_channels_keeps_its_gaps(call):
    clean, masked = np.arange(4), np.ma.masked_equal(np.arange(4), 2)
    with pytest.raises(ValueError, match="sample 2 of channel 1"):
        call([clean, masked], [clean, clean], channels_first=True)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize(
    ("label", "dtype"), [("at", "datetime64[ms]"), ("at", "timedelta64[ms]"), ("Time (s)", "float64")]
)
def test_a_frames_times_are_never_compared(call, library, label, dtype):
    frame = pytest.importorskip(library).DataFrame({"signal": np.arange(4.0), label: np.arange(4).astype(dtype)})
    found = call(frame, np.array([0, 1, 2, 5]))
    assert getattr(found, "distance", found) == 2


@pytest.mark.parametrize("call", [*CALLS, lambda x, y: ws.pairwise([x, x, y])])
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frames_columns_are_never_compared_crosswise(call, library):
    new = pytest.importorskip(library).DataFrame
    x, y = new({"a": A, "b": A[::-1]}), new({"A": A, "B": A[::-1]})
    assert ws.distance(x, y) == 0
    with pytest.raises(ValueError, match=r"\(b, a\).*same order"):
        call(x, x[["b", "a"]])


@pytest.mark.parametrize("odd", [np.complex64(1j), np.datetime64("2020-01-01"), np.timedelta64(3, "s"), 10**400])
def test_objects_that_are_no_floats_are_refused(odd):
    with pytest.raises(TypeError, match="real numbers"):
        ws.distance(np.array([1.0, odd], dtype=object), A)


def test_any_array_like_gives_the_distance_of_a_copy():
    pandas = pytest.importorskip("pandas")
    x, y = np.array(A, dtype=float), np.array(B, dtype=float)
    frozen = x.copy()
    frozen.flags.writeable = False
    for same in x, np.repeat(x, 2)[::2], frozen, x.astype(">f8"), x.astype("f2"), x[:, None], pandas.Series(x):
        assert ws.distance(same, y) == naive.distance(A, B)
    assert x.tolist() == A


def test_channels_first():
    x, y = np.array(CROSSED, dtype=float)
    assert ws.distance(x.T.copy(), y.T.copy(), channels_first=True) == ws.distance(x, y)
    with pytest.raises(ValueError, match="channels_first"):
        ws.distance(x.T.copy(), y.T.copy())
    with pytest.raises(TypeError, match="channels_first must be True or False, but got 'no'"):
        ws.distance(x, y, channels_first="no")


def test_an_int_window_and_an_equal_float_are_told_apart():
    x, y = np.eye(10)[2], np.eye(10)[7]
    assert [ws.distance(x, y, window=window) for window in (1, 1.0, 1)] == [2**0.5, 0, 2**0.5]
    with pytest.raises(TypeError, match="window"):
        ws.distance(x, y, window=True)


@pytest.mark.parametrize("gap", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("window", [None, 0, 2])
def test_a_gap_anywhere_is_reported(gap, window):
    clean = np.random.default_rng(0).normal(size=40)
    for place in range(39 if np.isnan(gap) else 40):  # NaN at the end is padding.
        broken = clean.copy()
        broken[place] = gap
        for x, y, name in (broken, clean, "x"), (clean, broken, "y"), (broken, broken, "x"):
            with pytest.raises(ValueError, match=rf"{name} has a gap .* at sample {place}\."):
                ws.distance(x, y, window=window)


@pytest.mark.parametrize(
    ("x", "y", "measure", "message"),
    [
        (np.zeros(0), np.zeros(3), "dtw", "x is empty"),
        (np.zeros(4), np.zeros((4, 2)), "dtw", r"\(4, 1\).*\(4, 2\)"),
        (np.zeros((4, 3)), np.zeros((4, 2)), "dtw", r"\(4, 3\).*\(4, 2\)"),
        (A, [1, 2], "ddtw", "y is too short for DDTW, whose slopes need at least 3 samples: it has 2"),
        (A, B, "euclidean", "x has 10 samples and y has 6"),
        (np.ones(10), np.zeros(6), "euclidean", "x has 10 samples and y has 6"),
        (np.ones((2, 3)), np.zeros((2, 3)), "euclidean", "fewer samples than channels"),
        (A, B, "dwt", "one of 'euclidean', 'dtw'.*'dwt'"),
        (A, B, ws.DTW(guide=1), "guide must be a channel from 0 to 0"),
        (A, B, ws.MDC(context=10**7), "needs .* GB"),
        (A, B, ws.Described(lambda series: series[1:]), r"must have shape \(10, features\)"),
        (A, B, ws.Described(lambda series: series * np.nan), "descriptor has a gap"),
        (A, B, ws.Described(lambda series: series @ series.T), "y has 6 features where 10"),
    ],
)
def test_bad_pairs_are_named(x, y, measure, message):
    with pytest.raises(ValueError, match=message):
        ws.distance(x, y, measure=measure)


def test_a_descriptor_may_write_to_its_argument():
    def negated(series):
        series *= -1
        return series

    assert ws.distance(A, B, measure=ws.Described(negated)) == ws.distance(A, B)


@pytest.mark.parametrize("measure", [*NAMES.values(), *MEASURES], ids=str)
def test_measures_compare_hash_and_pickle(measure):
    measure = as_measure(measure)
    copy = pickle.loads(pickle.dumps(measure))
    assert (copy, hash(copy), repr(copy), copy.score) == (measure, hash(measure), repr(measure), measure.score)
    assert measure != ws.MDC(context=77)


def test_measures_check_their_options():
    assert (as_measure("mdc"), repr(ws.DTW(guide=0))) == (ws.MDC(5, score="values"), "DTW(guide=0)")
    for make in lambda: ws.MDC(0), lambda: ws.DDTW(score="value"), lambda: ws.DTW(guide=-1):
        with pytest.raises(ValueError, match="must be"):
            make()
    for make in lambda: ws.MDC(2.5), lambda: ws.Described("abs"), lambda: as_measure(ws.MDC):
        with pytest.raises(TypeError, match="but got"):
            make()


@pytest.mark.parametrize("measure", MEASURES, ids=str)
@given(series=pairs(longest=12), window=st.integers(0, 3))
def test_the_bounds_that_a_measure_claims_hold(measure, series, window):
    found, wider = (ws.distance(*series, measure=measure, window=w, channels_first=False) for w in (window, window + 1))
    assert measure.dtw_factor(12) * naive.distance(*series, "dtw", window) <= found
    assert not measure.is_dtw or naive.distance(*series, "dtw", window) == found
    assert not measure.falls_with_radius or wider <= found


@pytest.mark.parametrize("measure", ["dtw", "mdc"])
def test_pausing_after_every_strip_changes_nothing(measure, monkeypatch):
    x, y = np.random.default_rng(1).normal(size=(2, 150))
    expected = ws.distance(x, y[:120], measure=measure, window=20)
    monkeypatch.setattr(pair_solver, "CALL_EFFORT", 1)
    monkeypatch.setattr(pair_solver, "UNBROKEN_CELLS", 0)
    assert ws.distance(list(x), y[:120], measure=measure, window=20) == expected


@pytest.mark.skipif(os.name != "posix", reason="sends itself a signal")
@pytest.mark.parametrize("call", [ws.distance, ws.align, lambda x, y: ws.pairwise([x, y, x], threads=2)])
def test_ctrl_c_ends_a_call_that_would_take_minutes(call):
    call(A, B), ws.distance(A, B)  # Compiled beforehand.
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            call(np.zeros(2_000_000), np.ones(2_000_000))
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)

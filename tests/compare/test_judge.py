import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive.pairs import collections

import warpseek as ws
from warpseek.inputs.options import as_normalization
from warpseek.measures import as_measure
from warpseek.subsequence import judge

normalizations = st.sampled_from([False, True, "center"])


def check(query, series, starts, measure, radius, normalize):
    subject = judge.Judge(query, as_measure(measure), radius, as_normalization(normalize))
    options = {"measure": measure, "window": radius, "normalize": normalize, "channels_first": False}
    expected = [ws.distance(query, series[start : start + len(query)], **options) for start in starts]
    assert subject.distances(series, np.array(starts, dtype=np.int64)).tolist() == expected


@pytest.mark.parametrize("measure", [pytest.param("dtw", marks=pytest.mark.kernels), "euclidean", "mdc", ws.MDC(8)])
@settings(max_examples=40)
@given(
    queries=collections(st.just(1), longest=40),
    radius=st.integers(0, 12),
    normalize=normalizations,
    share=st.sampled_from([0, 0.004, 0.1, 0.95, 1]),
    dtype=st.sampled_from(["f8", ">f4", "i2"]),
    order=st.sampled_from("CF"),
)
def test_windows_get_their_pair_distance_to_the_bit(measure, queries, radius, normalize, share, dtype, order):
    (query,) = queries
    rng = np.random.default_rng(radius)
    series = rng.normal(0, 3, (300 + len(query), query.shape[1])).astype(dtype, order=order)
    series[100:160] = 7
    check(query, series, np.flatnonzero(rng.random(301) < share), measure, radius, normalize)


@pytest.mark.parametrize("measure", ["dtw", "euclidean", "mdc"])
@pytest.mark.parametrize("normalize", [False, True, "center"])
@pytest.mark.parametrize("scale", [1, 1e-200])
def test_extreme_windows_share_a_batch_with_plain_ones(measure, normalize, scale):
    rng = np.random.default_rng(0)
    series = rng.normal(size=(300, 1)) * np.repeat([1, 1e200, 1, 1e-200, 0, 1], 50)[:, None]
    check(rng.normal(size=(9, 1)) * scale, series, range(292), measure, 2, normalize)


@pytest.mark.parametrize(("name", "value"), [("_MOST_SAMPLES", 1), ("CALL_EFFORT", 20_000), ("CALL_EFFORT", 1)])
def test_batching_changes_nothing(name, value, monkeypatch):
    monkeypatch.setattr(judge, name, value)
    series = np.random.default_rng(0).normal(size=(5000, 2))
    check(series[:20].copy(), series, [*range(300), *range(400, 4900, 170), 4980], "dtw", 3, True)


def test_a_few_windows_do_not_convert_the_block():
    huge = np.broadcast_to(np.int16(3), (10**12, 1))
    check(np.arange(8.0)[:, None], huge, [5, 10**12 - 8], "dtw", 1, False)


def test_windows_past_the_block_are_refused():
    with pytest.raises(IndexError, match="do not fit"):
        judge.Judge(np.zeros((4, 1)), ws.DTW(), 1, 0).distances(np.zeros((6, 1)), np.array([3]))


@pytest.mark.parametrize("measure", ["ddtw", "dtw_independent", ws.DTW(guide=0), ws.Described(abs)], ids=str)
@pytest.mark.parametrize(("radius", "normalize"), [(0, False), (3, True), (2, "center")])
def test_any_measure_is_judged(measure, radius, normalize, monkeypatch):
    monkeypatch.setattr(judge, "_MOST_COPIED", 200)
    rng = np.random.default_rng(0)
    series = rng.normal(size=(120, 2)) * np.repeat([1, 1e200, 1e-200, 0, 1], 24)[:, None]
    check(rng.normal(size=(9, 2)), series, [*range(70), *range(73, 112, 3)], measure, radius, normalize)


def test_centring_survives_a_sum_that_overflows():
    series = np.random.default_rng(0).uniform(-1, 1, (30, 1)) * 1.5e308
    query = series[7:19].copy()
    assert judge.Judge(query, ws.DTW(), 2, as_normalization("center")).distances(series, np.arange(19))[7] == 0
    near = np.array([0, 1.5e308, 1.5e308, 1.5e308])
    assert ws.distance(near, near / 2, normalize="center", window=0) == pytest.approx(0.75e308 * 0.75**0.5)


@pytest.mark.parametrize("length", [13, 14, 15, 16])
@pytest.mark.parametrize("context", [2, 5, 9])
def test_windows_that_overflow_leave_later_ones_alone(length, context, monkeypatch):
    monkeypatch.setattr(judge.Judge, "_distance", lambda *_: np.nan)  # A second try would hide a leak.
    rng, measure = np.random.default_rng(5), ws.MDC(context)
    query, series = rng.normal(size=(length, 1)), rng.normal(size=(120, 1))
    series[:40, 0] = np.resize([1.7e308] * 4 + [-1.7e308] * 2, 40)  # Once centred, these have NaN for slopes.
    for radius in range(length):
        found = judge.Judge(query, measure, radius, as_normalization("center")).distances(series, np.r_[0:24, 40:64])
        options = {"measure": measure, "window": radius, "normalize": "center"}
        assert np.isnan(found[:24]).all()
        assert found[24:].tolist() == [ws.distance(query, series[at : at + length], **options) for at in range(40, 64)]

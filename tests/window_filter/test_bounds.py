from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from naive import measures

import warpseek as ws
from warpseek.kernels import bounds


@st.composite
def pairs(draw):
    channels, values = draw(st.integers(1, 3)), st.integers(-3, 3).map(lambda whole: whole * 0.1)
    return [draw(arrays(float, (draw(st.integers(1, 14)), channels), elements=values)) for _ in range(2)]


@given(pairs(), st.integers(0, 15))
def test_bounds_never_exceed_the_distance(pair, radius):
    distance = ws.distance(*pair, window=radius, channels_first=False)
    assert distance == pytest.approx(measures.distance(*pair, window=radius))
    assert ws.lb_kim(*pair, channels_first=False) <= distance
    assert ws.lb_keogh(*pair, window=radius, channels_first=False) <= distance


@given(arrays(float, st.integers(1, 70), elements=st.integers(-9, 9)), st.integers(0, 80))
def test_envelope_is_the_running_range(x, radius):
    lower, upper = ws.envelope(x, window=radius)
    stretches = [x[max(0, i - radius) : i + radius + 1] for i in range(len(x))]
    assert lower.tolist() == [stretch.min() for stretch in stretches]
    assert upper.tolist() == [stretch.max() for stretch in stretches]


def test_envelope_keeps_the_layout_of_its_channels():
    x = np.array([[0, 3, 1, 4], [5, 2, 2, 2]])
    lower, upper = ws.envelope(x, window=1, channels_first=True)
    assert (lower.tolist(), upper.tolist()) == ([[0, 0, 1, 1], [2, 2, 2, 2]], [[3, 3, 4, 4], [5, 5, 2, 2]])
    assert ws.envelope(x.T, window=1)[1].tolist() == upper.T.tolist()


def test_lb_kim_takes_three_layers_at_each_end():
    assert ws.lb_kim(np.zeros(10), [1, 2, 3, 9, 9, 9, 9, 3, 2, 1]) == pytest.approx(6**0.5)
    assert ws.lb_kim(np.zeros(5), np.ones(5)) == pytest.approx(5**0.5)


def test_lb_keogh_without_a_band_is_euclidean():
    assert ws.lb_keogh([0, 1, 2], [0, 3, 5], window=0) == pytest.approx(13**0.5)


def test_channel_mismatch_names_both_shapes():
    with pytest.raises(ValueError, match=r"\(3, 1\).*\(3, 2\)"):
        ws.lb_keogh(np.zeros(3), np.zeros((3, 2)))


BOUNDS = [ws.lb_kim, partial(ws.lb_keogh, window=2)]


@pytest.mark.parametrize("bound", BOUNDS)
@pytest.mark.parametrize("scale", [2.0**-700, 2.0**-535, 2.0**700, 2.0**1015])
def test_bounds_scale_with_the_series(bound, scale):
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    assert bound(x * scale, y * scale) == bound(x, y) * scale > 0


@pytest.mark.parametrize("bound", BOUNDS)
@pytest.mark.parametrize("shape", [(30,), (30, 2)])
def test_arrays_that_are_read_in_place_are_checked_like_any_other(bound, shape):
    x, y = np.random.default_rng(0).normal(size=(2, *shape))
    assert bound(x, y[:20]) == bound(x.tolist(), y[:20].tolist()) == bound(x.T, y[:20].T, channels_first=True)
    for gap in np.nan, np.inf:
        broken = y.copy()
        broken[15] = gap
        with pytest.raises(ValueError, match=r"y has a gap .* at sample 15"):
            bound(x, broken)
        with pytest.raises(ValueError, match=r"x has a gap .* at sample 15"):
            bound(broken, x)
    with pytest.raises(ValueError, match="fewer samples than channels"):
        bound(np.ones((2, 3)), np.zeros((2, 3)))


@pytest.mark.parametrize("bound", BOUNDS)
def test_frames_with_their_columns_in_different_orders_are_refused(bound):
    frame = pytest.importorskip("pandas").DataFrame({"a": [0, 1, 2], "b": [5, 5, 5]})
    with pytest.raises(ValueError, match="same order"):
        bound(frame, frame[["b", "a"]])


@pytest.mark.parametrize(("size", "length"), [(9000, 9000), (8990, 9000), (9000, 8990), (20, 9000)])
@pytest.mark.parametrize(("channels", "radius"), [(1, 0), (1, 37), (3, 5), (3, 700)])
def test_an_envelope_is_right_across_its_pieces(size, length, channels, radius):
    x = np.random.default_rng(size).normal(size=(size, channels))
    before, after = radius + max(0, length - size), radius + max(0, size - length)
    windows = [x[max(i - before, 0) : i + after + 1] for i in range(length)]
    lower, upper = bounds.envelope(x, length, radius)
    assert np.array_equal(lower, [window.min(axis=0) for window in windows])
    assert np.array_equal(upper, [window.max(axis=0) for window in windows])

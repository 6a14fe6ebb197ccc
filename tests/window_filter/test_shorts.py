"""The 16-bit arithmetic may raise a path's distance by no more than its margin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from warpseek.inputs.options import STANDARDIZED
from warpseek.kernels.lanes import load, store
from warpseek.kernels.window_filter import shorts
from warpseek.kernels.window_filter.shorts import PAIR, add_square, convert_query, difference, excess, to_shorts
from warpseek.kernels.window_filter.state import GROUP, Query
from warpseek.measures import DTW
from warpseek.subsequence.cpu_filter.prepared_query import PreparedQuery, Setting

pytestmark = pytest.mark.kernels


@njit
def path_costs(xs, ys, reaches, gain):
    """The cost of a path in each lane, whose cells compare x with the interval y ± reach."""
    costs = np.zeros(PAIR, np.int16)
    for at in range(0, xs.size, PAIR):
        x = to_shorts(load(xs, at, GROUP), load(xs, at + GROUP, GROUP), gain)
        y = to_shorts(load(ys, at, GROUP), load(ys, at + GROUP, GROUP), gain)
        store(costs, 0, add_square(load(costs, 0, PAIR), excess(difference(x, y), load(reaches, at, PAIR))))
    return costs


@given(
    st.integers(0, 2**32), st.integers(1, 40), st.integers(0, 20), st.integers(0, 20), st.sampled_from([0, 9, 2**15])
)
def test_rounding_stays_within_the_margin(seed, cells, value_bits, gap_bits, widest):
    rng = np.random.default_rng(seed)
    gain = np.float32(10 ** rng.uniform(-6, 6))
    xs = (rng.uniform(-1, 1, (cells, PAIR)) * 2 ** (value_bits + 1) / gain).astype(np.float32)
    ys = (xs + rng.uniform(-1, 1, xs.shape) * 2**gap_bits / gain).astype(np.float32)
    reaches = rng.integers(0, widest + 1, xs.shape)
    gaps = np.maximum(np.abs(xs.astype(float) - ys) * float(gain) - reaches, 0)
    costs = path_costs(xs, ys, reaches.astype(np.int16), gain).astype(float)
    distances, margin = np.linalg.norm(gaps, axis=0), shorts.GAP_ERROR * cells**0.5
    assert np.all(np.sqrt(costs * shorts.COST_UNIT) <= distances + margin)
    if gap_bits < 15:  # Nothing wraps, so each cell loses less than a unit.
        least = np.maximum(distances - margin, 0) ** 2 / shorts.COST_UNIT - cells
        assert np.all(costs >= np.minimum(least, 2**15 - 1))


@njit
def convert_at(address, distance):
    query = Query(address)
    query.cost_threshold = distance**2
    return convert_query(query)


@pytest.mark.parametrize("length", [2, 3, 10, 100, shorts.LONGEST])
def test_a_path_at_the_threshold_is_within_the_limit(length):
    """A search cannot show this, since the margin for float32 is seldom used up and hides a missing one here.

    The cells of each path are alike, so that their roundings add up, and there are as many as a path can have.
    """
    rng, cells = np.random.default_rng(length), 2 * length - 1
    shape = np.linspace(-1, 1, length)[:, None]
    query = PreparedQuery(0, shape, 1, 1, Setting(DTW(), STANDARDIZED, 0, 4096))
    for distance in 10 ** rng.uniform(-8, 8, 500):
        gain, _, limit = convert_at(query.struct.address, distance)
        xs = rng.uniform(-1, 1, PAIR).astype(np.float32)
        ys = (xs.astype(float) + distance / cells**0.5).astype(np.float32)
        ys = np.where((ys.astype(float) - xs) * cells**0.5 > distance, np.nextafter(ys, xs), ys)
        costs = path_costs(np.tile(xs, cells), np.tile(ys, cells), np.zeros(cells * PAIR, np.int16), gain)
        assert costs.max() <= limit < 2**15 - 2


def test_the_threshold_stays_below_the_cost_of_a_blocked_cell():
    assert (shorts.FARTHEST + 2 * shorts.GAP_ERROR * (2 * shorts.LONGEST) ** 0.5) ** 2 / shorts.COST_UNIT < 2**15 - 2

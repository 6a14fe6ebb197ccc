import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import search as naive

import warpseek as ws


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.sampled_from([1, 2]), st.sampled_from([300, 5000]))
def test_matches_are_chosen_among_the_admitted_windows_alone(blocks_of, seed, channels, size):
    random = np.random.default_rng(seed)
    series = random.normal(size=(size, channels)) * np.exp(np.sin(np.arange(size) / 40))[:, None] + 1e4
    series[random.integers(size, size=3)] = np.nan
    series[random.integers(size)] = 1e12  # The calm after it is lost in sliding sums.
    query, (low, high) = random.normal(size=(random.integers(3, 40), channels)), np.sort(random.random(2) * 3)
    amplitudes = naive.amplitudes(query, series)
    admitted = (low <= amplitudes) & (amplitudes <= high)
    profile = np.where(admitted, ws.distance_profile(query, series), np.inf)
    np.testing.assert_array_equal(ws.distance_profile(query, series, amplitude=(low, high)), profile)
    with blocks_of(int(random.choice([64, 10_000]))):
        matches = ws.search(query, series, k=5, amplitude=(low, high))
    assert matches.starts.tolist() == naive.greedy(profile, (len(query) + 1) // 2, 5)
    assert matches.stats.skipped == np.count_nonzero(~admitted)
    assert matches.stats.out_of_amplitude == np.count_nonzero(~admitted & np.isfinite(amplitudes))


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_both_ends_are_admitted_at_any_scale(scale):
    spike = np.array([0, 1, 4, 1, 0]) * scale
    series = np.r_[spike / 16, spike, spike * 2, spike * 16]
    assert ws.search(spike, series, max_distance=1e-6, amplitude=(1, 2)).starts.tolist() == [5, 10]
    monitor = ws.Monitor(spike, max_distance=1e-6, amplitude=(2, np.inf))
    assert [match.start for match in (*monitor.push(series), *monitor.flush())] == [10, 15]


def test_windows_out_of_range_are_not_blamed_on_gaps():
    matches = ws.search([0, 9, 0], np.r_[np.arange(100) % 2, 0, 8, 0], amplitude=(0.5, 2))
    assert matches.stats.skipped > 90
    assert "fill" not in str(matches)


@pytest.mark.parametrize(
    ("query", "amplitude", "message"),
    [
        ([1, 2], (2, 1), "from a lower multiple to a higher"),
        ([1, 2], (-1, 1), "at least 0"),
        ([1, 2], (np.nan, 1), "at least 0"),
        ([1, 2], 2, "a pair"),
        ([1, 2], "12", "a pair"),
        ([3, 3], (1, 2), "which is flat"),
    ],
)
def test_impossible_ranges_are_refused(query, amplitude, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ws.search(query, np.arange(9), amplitude=amplitude)

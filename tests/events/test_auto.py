"""The automatic threshold, where events are rare, common, all that there is, or absent."""

import numpy as np
import pytest

import warpseek as ws
from warpseek.events.auto import Chance, choose_threshold

LENGTH = 100
PHASE = np.linspace(0, 1, LENGTH)
SHAPE = np.sin(5 * np.pi * PHASE**2) * np.hanning(LENGTH) ** 0.5


def plant(count, slots, noise=0.1, seed=0):
    """A random walk in which so many of its slots hold a noisy copy of the shape."""
    random = np.random.default_rng(seed)
    series = random.normal(size=(slots, LENGTH)).cumsum(axis=1) / 8
    chosen = np.sort(random.choice(slots, count, replace=False))
    series[chosen] = SHAPE + random.normal(size=(count, LENGTH)) * noise * random.uniform(0.7, 1.3, (count, 1))
    return series.ravel(), chosen * LENGTH


@pytest.mark.parametrize("noise", [0.02, 0.1])
@pytest.mark.parametrize("count", [0, 1, 4, 150, 500])
def test_planted_events_are_found_however_many_there_are(count, noise):
    series, starts = plant(count, 500, noise)
    np.testing.assert_allclose(ws.detect([SHAPE], series).starts, starts, atol=5)


def test_the_chosen_threshold_finds_the_same_events_again():
    series, starts = plant(40, 300)
    examples = [series[start : start + LENGTH] for start in starts[:5]]
    events = ws.detect(examples, series)
    assert (len(events), events.clear_break, np.count_nonzero(events.scores == 0)) == (40, True, 5)
    assert f"up to {events.max_score}, a threshold chosen at a break" in events.summary()
    again = ws.detect(examples, series, max_score=events.max_score)
    assert (list(again), again.clear_break) == (list(events), None)
    best = ws.detect(examples, series, max_score="auto", k=7)
    assert (list(best), best.max_score) == (list(events[np.sort(events.scores.argsort()[:7])]), events.max_score)


@pytest.mark.parametrize(("length", "channels"), [(12, 1), (54, 1), (216, 1), (60, 3)])
def test_nothing_is_found_in_white_noise(length, channels):
    random = np.random.default_rng(length)
    spike = random.normal(size=(length, channels)) / 20 + (np.arange(length) == length // 3)[:, None]
    events = ws.detect([spike, spike[::-1].cumsum(axis=0)], random.normal(size=(50_000, channels)))
    assert (len(events), events.clear_break) == (0, False)
    assert "no clear break" in str(events)


@pytest.mark.parametrize(("attracting", "rivals", "found"), [(1, False, 200), (5, False, 2200), (1, True, 2200)])
def test_a_crowd_that_only_one_example_attracts_is_left_out(attracting, rivals, found):
    random = np.random.default_rng(0)
    scores = np.repeat([0.15, 0.28, 0.6], [200, 2000, 2000]) * random.uniform(0.85, 1.15, 4200)
    examples = np.r_[np.arange(200) % 5, np.arange(4000) % attracting]
    threshold = choose_threshold(scores, np.ones(4200), examples, Chance(0.7, 0.4, 0.05), rivals)
    assert np.count_nonzero(scores <= threshold.value) == found


def test_rivals_raise_the_expected_threshold():
    noise, other = np.random.default_rng(0).normal(size=2000), -SHAPE
    alone = ws.detect([SHAPE], noise).max_score
    assert ws.detect([SHAPE], noise, unlike=[other]).max_score == pytest.approx(1.1 * alone, abs=0.002)
    assert ws.detect({"a": [SHAPE], "b": [SHAPE]}, noise).max_score == pytest.approx(1.1 * alone, abs=0.002)


def test_flat_stretches_are_not_events():
    random = np.random.default_rng(0)
    example = random.normal(size=(200, 8))
    series = np.concatenate([np.zeros((2000, 8)), example + random.normal(size=(200, 8)) / 2, np.ones((2000, 8))])
    assert ws.detect([example], series).starts.tolist() == [2000]


def test_the_guides_strides_are_found(data):
    walk = np.asarray(ws.read_series(data / "long/imu/short_walk.csv"))
    events = ws.detect([walk[7945:8423]], walk, window=0.1)
    assert (len(events), events.starts[0], events.starts[-1]) == (16, 6156, 13074)

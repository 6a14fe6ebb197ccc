"""The profile is brute force's, and matches are the greedy selection from the profile, to the bit."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import search as naive

import warpseek as ws
from warpseek.subsequence import filter_choice
from warpseek.subsequence.rankings import OwnRanking, pack_windows
from warpseek.subsequence.selection import Selector

seeds = st.integers(0, 2**32)
SIGNALS = {
    "ties": lambda random, shape: random.integers(0, 3, shape).astype(float),
    "walk": lambda random, shape: random.normal(size=shape).cumsum(axis=0),
    "noise": lambda random, shape: random.normal(size=shape),
    "period": lambda random, shape: np.resize(random.normal(size=(random.integers(2, 12), shape[1])), shape),
    "ramp": lambda random, shape: np.arange(shape[0], 0, -1)[:, None] * random.random(shape[1]),
}


def disturb(random, series):
    """Flat stretches, gaps, spikes and jumps in level, a few of each or none."""
    for _ in range(random.integers(0, 5)):
        start, kind = random.integers(len(series)), random.integers(4)
        if kind == 0:
            series[start : start + random.integers(2, 200)] = series[start]
        elif kind == 1:
            series[start : start + random.integers(1, 4), -1] = random.choice([np.nan, np.inf])
        elif kind == 2:
            series[start, 0] = random.choice([1e4, -1e9])
        else:
            series[start:] += random.choice([1e3, 1e6])


def make_case(seed, longest_query, longest_series, measures=("dtw", "dtw", "dtw", "euclidean")):
    random = np.random.default_rng(seed)
    measure = measures[random.integers(len(measures))]
    length = int(np.exp(random.uniform(0 if measure in ("dtw", "euclidean") else 1.1, np.log(longest_query + 1))))
    shape = (length + random.integers(longest_series), random.choice([1, 1, 1, 2, 3]))
    signal = SIGNALS[random.choice(list(SIGNALS))]
    series = signal(random, shape)
    query = series[random.integers(len(series) - length + 1) :][:length].copy()
    query = [query, query + random.normal(0, 0.1, query.shape), signal(random, query.shape)][random.integers(3)]
    disturb(random, series)
    scale, offset = [(1, 0), (1, 0), (1e-9, 0), (1, 1e9)][random.integers(4)]
    window = int(random.integers(length + 1) if random.integers(2) else random.integers(length // 8 + 2))
    normalize = [True, True, "center", False][random.integers(4)]
    options = {"window": window, "normalize": normalize, "measure": measure}
    return random, query * scale + offset, series * scale + offset, options


def draw_selection(random, profile, length):
    finite = np.sort(profile[np.isfinite(profile)])
    limit = finite[int(len(finite) * random.random() ** 3)] if len(finite) else 1.0
    k = int(random.choice([1, 1, 2, 3, 10, 40]))
    exclusion = int(random.choice([1, 2, (length + 1) // 2, length, 3 * length]))
    return {"exclusion": exclusion} | [{"k": k}, {"max_distance": limit}, {"k": k, "max_distance": limit}][
        random.integers(3)
    ]


def assert_greedy(matches, profile, selection):
    starts = naive.greedy(profile, **selection)
    assert matches.starts.tolist() == starts
    assert matches.distances.tolist() == profile[starts].tolist()
    assert (matches.stats.windows, matches.stats.skipped) == (len(profile), np.isinf(profile).sum())


@settings(max_examples=250)
@given(seeds)
def test_the_profile_is_that_of_brute_force(seed):
    _, query, series, options = make_case(seed, 24, 60, ("dtw", "dtw", "dtw", "euclidean"))
    profile = ws.distance_profile(query, series, channels_first=False, **options)
    scale = 1 if options["normalize"] is True else np.abs(query).max()
    assert profile == pytest.approx(naive.profile(query, series, **options), rel=1e-9, abs=1e-9 * min(1, scale))


@settings(max_examples=60)
@given(seeds, st.sampled_from(["mdc", ws.MDC(context=2), ws.MDC(context=9)]), st.booleans())
def test_an_mdc_profile_is_that_of_brute_force(seed, measure, normalize):
    random = np.random.default_rng(seed)
    # Rounding can pick the path between tied ones, so ties are tried on integers, which are exact.
    signal = SIGNALS["walk" if normalize else "ties"]
    channels, length = random.integers(1, 4), random.integers(3, 14)
    query, series = signal(random, (length, channels)), signal(random, (length + 30, channels))
    options = {"window": int(random.integers(length)), "normalize": normalize, "measure": measure}
    profile = ws.distance_profile(query, series, **options)
    assert profile == pytest.approx(naive.profile(query, series, **options), abs=1e-9)
    assert profile[7] == ws.distance(query, series[7 : 7 + length], **options)


@settings(max_examples=500)
@given(seeds)
def test_matches_are_the_greedy_selection_whatever_the_blocks_and_threads(blocks_of, seed):
    random, query, series, options = make_case(seed, 40, 300, ("dtw", "dtw", "euclidean", "mdc"))
    options |= {"channels_first": False}
    profile = ws.distance_profile(query, series, **options)
    selection = draw_selection(random, profile, len(query))
    assert_greedy(ws.search(query, series, **selection, **options), profile, selection)
    options["threads"] = int(random.integers(1, 4))
    with blocks_of(int(random.choice([3, 16, 17, 100]))), mock.patch.object(filter_choice, "PREPARING_CELLS", 0):
        assert_greedy(ws.search(query, series, **selection, **options), profile, selection)
        chunks = iter(np.split(series, np.sort(random.integers(len(series), size=5))))
        assert_greedy(ws.search(query, chunks, **selection, **options), profile, selection)


@settings(max_examples=200)
@given(seeds)
def test_long_series_with_many_tiles_lose_no_match(seed):
    random, query, series, options = make_case(seed, 150, 30_000, ("dtw", "dtw", "dtw", "euclidean", "mdc"))
    series = series.astype(random.choice(["f8", "f8", "f4"]))
    options |= {"channels_first": False, "window": min(options["window"], 20)}
    profile = ws.distance_profile(query, series, **options)
    for _ in range(2):
        selection = draw_selection(random, profile, len(query))
        assert_greedy(ws.search(query, series, threads=2, **selection, **options), profile, selection)


@given(seeds)
def test_ignored_spans_and_pauses_skip_exactly_their_windows(blocks_of, seed):
    pd = pytest.importorskip("pandas")
    random, length = np.random.default_rng(seed), seed % 9 + 1
    query, series = random.normal(size=length), random.normal(size=200)
    times = random.choice([1.0, 2.0, 3.0], 200, p=[0.85, 0.1, 0.05]).cumsum()
    spans = [(start, start + random.integers(1, 20)) for start in random.integers(210, size=random.integers(5))]
    profile = ws.distance_profile(query, series)
    for start in range(len(profile)):
        paused = (np.diff(times[start : start + length]) > 2).any()
        if paused or any(first < start + length and start < stop for first, stop in spans):
            profile[start] = np.inf
    filtered = mock.patch.object(filter_choice, "PREPARING_CELLS", random.choice([0, np.inf]))
    with blocks_of(int(random.choice([7, 50, 500]))), filtered:
        options = {"ignore": spans, "max_gap": 2}
        assert ws.distance_profile(query, pd.Series(series, times), **options).tolist() == profile.tolist()
        matches = ws.search(query, pd.Series(series, times), k=5, exclusion=3, **options)
    assert_greedy(matches, profile, {"k": 5, "exclusion": 3})
    assert matches.times.tolist() == times[matches.starts].tolist()


@given(seeds)
def test_many_queries_get_what_each_gets_alone(blocks_of, outcome, seed):
    random, query, series, options = make_case(seed, 30, 400, ("dtw", "euclidean", "mdc"))
    queries = [query[: random.integers(min(3, len(query)), len(query) + 1)] * (1 + number) for number in range(4)]
    options |= {"k": int(random.integers(1, 5)), "channels_first": False}
    alone = [outcome(ws.search(query, series, **options)) for query in queries]
    with blocks_of(int(random.choice([5, 64, 1000]))):
        assert list(map(outcome, ws.search_many(queries, series, **options))) == alone
        assert list(map(outcome, ws.search_many(queries, iter([series]), **options))) == alone


@settings(max_examples=400)
@given(seeds, st.integers(1, 12), st.none() | st.integers(1, 20))
def test_the_selector_is_greedy_however_it_is_fed(seed, exclusion, k):
    random = np.random.default_rng(seed)
    profile = random.integers(0, 6, 300) + np.arange(300, 0, -1) * random.choice([0, 0.3, 6])
    profile = np.where(random.random(300) < random.choice([0, 0.5, 0.9]), np.inf, profile)
    selector, first = Selector(OwnRanking(exclusion), k), 0
    for stop in [*np.sort(random.integers(300, size=20)).tolist(), 300]:
        starts = first + np.flatnonzero(profile[first:stop] <= min(selector.threshold, 1e9))
        selector.feed(pack_windows(starts, profile[starts]), stop)
        selector, first = Selector(OwnRanking(exclusion), k, selector.windows, selector.settled), stop
    assert selector.finish()[:, 0].tolist() == naive.greedy(profile, exclusion, k)


@pytest.mark.parametrize("slope", [0, 1], ids=["ties", "an ever-better chain"])
def test_the_selector_holds_few_windows_for_top_k(slope):
    selector = Selector(OwnRanking(8), k=5)
    for first in range(0, 100_000, 1000):
        starts = np.arange(first, first + 1000)
        selector.feed(pack_windows(starts, 1e6 - slope * starts), first + 1000)
        assert len(selector.windows) < 150
    assert selector.finish()[:, 0].tolist() == [(99_999 - 8 * rank if slope else 8 * rank) for rank in range(5)]

"""Events are the oracle's, however the series arrives."""

import pickle
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import events as naive

import warpseek as ws
from warpseek.subsequence import blocks, filters, shared_scanner
from warpseek.subsequence.selection import Selector

seeds = st.integers(0, 2**32)


def blocks_of(size):
    return mock.patch.multiple(blocks, least_block=lambda _: size, _VIEWED_VALUES=1, _COPIED_VALUES=1, CHUNK_VALUES=1)


def rows(events):
    return [(event.start, event.stop, event.example, event.score) for event in events]


def draw_case(random, size, longest=14):
    """Examples of unequal lengths and a series with gaps, often of so few values that ties abound."""
    channels, has_ties = random.choice([1, 1, 2]), random.random() < 0.5

    def signal(length):
        if has_ties:
            return random.integers(0, 3, (length, channels)) + (np.arange(length) == 0)[:, None] * 3.0
        return random.normal(size=(length, channels)).cumsum(axis=0)

    shapes = [signal(random.integers(4, longest)) for _ in range(random.integers(1, 5))]
    shapes += shapes[: random.integers(2)]  # A twin ties everywhere.
    series = signal(size)
    series[random.integers(size, size=random.integers(3))] = np.nan
    count = random.integers(1, len(shapes) + 1)
    options = {
        "unlike": shapes[count:],
        "stretch": [None, (0.8, 1.3)][random.integers(2)],
        "overlap": float(random.choice([0, 0.25, 0.5, 0.5, 0.9, 1])),
        "amplitude": [None, None, (0.61, 1.73)][random.integers(3)],
        "window": [0, 0.2, 2][random.integers(3)],
        "normalize": [True, True, "center", False][random.integers(4)],
    }
    return shapes[:count], series, options


@settings(max_examples=40)
@given(seeds)
def test_events_are_those_of_brute_force(seed):
    """Whole numbers compared raw have exact costs, so that the oracle's ties are the product's."""
    random = np.random.default_rng(seed)
    examples, series, options = draw_case(random, 60)
    examples, series, options["unlike"] = (
        [e.round() for e in examples],
        series.round(),
        [e.round() for e in options["unlike"]],
    )
    options |= {"normalize": False, "stretch": None, "amplitude": None, "max_score": random.choice([0.7, 2, np.inf])}
    assert rows(ws.detect(examples, series, **options)) == naive.detect(examples, series, **options)


@settings(max_examples=60)
@given(seeds)
def test_events_are_the_greedy_selection_from_the_profiles(seed):
    random = np.random.default_rng(seed)
    examples, series, options = draw_case(random, 200)
    options |= [{"max_score": 0.4}, {"max_score": 1.1, "k": 4}, {"k": 1}, {"k": 7}][random.integers(4)]
    expected = naive.detect(examples, series, profile=ws.distance_profile, **options)
    with blocks_of(int(random.choice([7, 50, 1000]))):
        assert rows(ws.detect(examples, series, threads=int(random.integers(1, 3)), **options)) == expected
        assert rows(ws.detect(examples, iter([series]), **options)) == expected


@settings(max_examples=16)
@given(seeds)
def test_rising_thresholds_and_the_filter_change_nothing(seed):
    random = np.random.default_rng(seed)
    examples, series, options = draw_case(random, 4000, longest=40)
    options |= {"overlap": min(options["overlap"], 0.9)} | [{"max_score": 0.55}, {"k": 9, "max_score": 0.8}][seed % 2]
    with mock.patch.multiple(shared_scanner, _WINDOWS_A_PART=1500, _MOST_CANDIDATES=int(random.choice([30, 10**6]))):
        events = ws.detect(examples, series, **options)
    assert rows(events) == naive.detect(examples, series, profile=ws.distance_profile, **options)
    lengths = [
        len(query) for each in (*examples, *options["unlike"]) for query in naive.stretched(each, options["stretch"])
    ]
    assert events.stats.windows == sum(len(series) - length + 1 for length in lengths)


@settings(max_examples=25)
@given(seeds)
def test_chains_of_ties_give_the_same_events(seed):
    random = np.random.default_rng(seed)
    examples, series, options = draw_case(random, 2000, longest=40)
    for start in 0, random.integers(2000):
        stretch = series[start : start + random.integers(500, 2000)]
        stretch[:] = np.resize(np.nan_to_num(stretch[: random.integers(3, 25)]), stretch.shape)
    examples += [np.nan_to_num(series[7 : random.integers(20, 50)]) + random.choice([0, 0.3]) * random.normal()]
    options |= {"overlap": min(options["overlap"], 0.9)} | [{"max_score": 1.1}, {"k": 30}][seed % 2]
    with mock.patch.multiple(shared_scanner, _WINDOWS_A_PART=900, _LONG_CHAIN=0):
        events = ws.detect(examples, series, **options)
    assert rows(events) == naive.detect(examples, series, profile=ws.distance_profile, **options)


def test_few_windows_of_an_exactly_repeating_signal_are_judged():
    series = np.tile(np.random.default_rng(0).normal(size=20), 3000)
    events = ws.detect([series[:200]], series, max_score=1.1, threads=1)
    assert events.starts.tolist() == list(range(0, len(series) - 199, 100))
    assert events.stats.judged < len(series) / 5


@settings(max_examples=40)
@given(seeds)
def test_live_events_are_the_offline_ones_for_any_chunks(seed):
    random = np.random.default_rng(seed)
    examples, series, options = draw_case(random, 150)
    options["max_score"] = float(random.choice([0.5, 1.2]))
    detector, found = ws.Detector(examples, **options), []
    for chunk in np.split(series, np.sort(random.integers(150, size=random.choice([1, 8, 100])))):
        found += detector.push(chunk)
        detector = pickle.loads(pickle.dumps(detector)) if random.random() < 0.1 else detector
    offline = ws.detect(examples, series, **options)
    assert [*found, *detector.flush()] == list(offline)
    assert detector.stats.windows == offline.stats.windows


def test_an_event_waits_only_until_a_longer_one_can_no_longer_displace_it():
    short, long = [0, 5, 1, 3], [0, 5, 1, 3.1, 9, 8, 7, 2, 2, 6]
    for rest, label in ((long[4:], "long"), ([0] * 6, "short")):
        detector = ws.Detector({"short": [short], "long": [long]}, max_score=0.1, normalize=False)
        arrivals = [
            (at, event.label)
            for at, value in enumerate([*long[:4], *rest, *[0] * 20])
            for event in detector.push(value)
        ]
        # A rival may start until all but two of the event's samples have passed, and the longest takes ten to see.
        assert arrivals == [(len(long if label == "long" else short) - 3 + 9, label)]


def test_a_long_event_may_exclude_many_of_the_best_short_windows():
    """So k short windows that keep their distance are no safe threshold."""
    short = np.array([0.0, 3, 1, 2])
    long = np.tile(short, 10) + np.arange(40) % 7 / 100
    series = np.r_[long, [9] * 3000, short + np.array([0, 0, 0, 0.5]), [9] * 50]
    assert ws.detect([short, long], series, k=2, normalize=False).starts.tolist() == [0, 3040]
    assert ws.detect([short], series, unlike=[long], k=1, normalize=False).starts.tolist() == [3040]


@pytest.mark.parametrize(("length", "measure"), [(32, "dtw"), (33, "mdc"), (20, "euclidean")])
def test_one_example_gives_what_search_gives(length, measure):
    series = np.random.default_rng(0).normal(size=20_000).cumsum()
    matches = ws.search(series[:length], series, k=40, measure=measure)
    events = ws.detect([series[:length]], series, k=40, measure=measure)
    assert sorted(zip(matches.starts, matches.distances, strict=True)) == list(
        zip(events.starts, events.distances, strict=True)
    )


def test_recordings_share_a_ranking_and_ignored_spans_hold_no_event():
    up, down = [0, 1, 2, 9], [9, 2, 1, 0]
    days = {"monday": [*up, 4, 4, *down], "short": [1, 2], "tuesday": [*down, *up]}
    events = ws.detect({"up": [up], "down": [down]}, days, max_score=0.01, ignore={"tuesday": (0, 1)})
    assert [(e.source, e.start, e.label) for e in events] == [
        ("monday", 0, "up"),
        ("monday", 6, "down"),
        ("tuesday", 4, "up"),
    ]
    assert events.stats.ignored == events.stats.skipped == 2


def test_a_checkpoint_resumes_and_knows_its_examples(tmp_path):
    series = np.random.default_rng(0).normal(size=30_000).cumsum()
    examples, path = [series[:40], series[100:160]], tmp_path / "saved"

    def stream(stop=None):
        for start in range(0, len(series), 1000):
            if start == stop:
                raise KeyboardInterrupt
            yield series[start : start + 1000]

    with blocks_of(2000), mock.patch("warpseek.subsequence.checkpoint_file.CheckpointFile.is_due", return_value=True):
        with pytest.raises(KeyboardInterrupt):
            ws.detect(examples, stream(17_000), checkpoint=path, threads=1)
        assert path.exists()
        assert list(ws.detect(examples, stream(), checkpoint=path)) == list(ws.detect(examples, series))
    with pytest.raises(ValueError, match="another query"):
        ws.detect(examples[:1], stream(), unlike=examples[1:], checkpoint=path)
    with pytest.raises(ValueError, match="another query"):
        ws.search_many(examples, stream(), checkpoint=path)


def test_a_cluster_finds_the_same_events():
    distributed = pytest.importorskip("distributed")
    series = np.random.default_rng(0).normal(size=20_000).cumsum()
    options = {"unlike": [series[300:350]], "stretch": (0.9, 1.1)}
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client, blocks_of(3000):
        for choice in ({"k": 5}, {}):
            there = ws.detect([series[:40]], series, client=client, **options, **choice)
            assert list(there) == list(ws.detect([series[:40]], series, **options, **choice))


@settings(max_examples=25)
@given(seeds)
def test_long_flat_stretches_give_the_same_events(seed):
    random = np.random.default_rng(seed)
    examples, series, options = draw_case(random, 700, longest=10)
    for start in random.integers(600, size=3):
        series[start : start + random.integers(60, 300)] = random.choice([0, 1, 2.5, np.inf])
    examples += [np.ones_like(examples[0])] * (random.random() < 0.3 and options["amplitude"] is None)
    options |= [{"max_score": 1.3}, {"k": 60}][random.integers(2)]
    with blocks_of(int(random.choice([150, 1000]))):
        events = ws.detect(examples, series, **options)
    assert rows(events) == naive.detect(examples, series, profile=ws.distance_profile, **options)
    with mock.patch.object(shared_scanner, "outranked_starts", return_value=filters.NO_SKIPS):
        plain = ws.detect(examples, series, **options).stats
    assert (events.stats.windows, events.stats.skipped) == (plain.windows, plain.skipped)


def test_a_flat_stretch_is_judged_for_one_query_alone():
    examples = list(np.random.default_rng(0).normal(size=(10, 20)))
    events = ws.detect(examples, np.zeros(20_000), stretch=(0.7, 1.4), max_score=1.1, ignore=(9000, 9100))
    assert len(events) > 1000
    assert events.stats.judged < 3 * 20_000 < events.stats.windows / 20


def test_a_repeating_signal_reaches_the_selector_in_bounded_parts():
    """Its windows tie, so no pass can prove an event and drop the rest."""
    examples, series = list(np.random.default_rng(0).normal(size=(10, 8))), np.arange(100_000.0) % 2
    with mock.patch.object(Selector, "feed", autospec=True, side_effect=Selector.feed) as feed:
        events = ws.detect(examples, series, max_score=2, threads=1)
    assert len(events) > 100_000 / 8
    assert max(len(call.args[1]) for call in feed.mock_calls) < 300_000

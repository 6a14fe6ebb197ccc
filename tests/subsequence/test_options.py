import inspect
import itertools
from dataclasses import dataclass, fields

import numpy as np
import pytest

import warpseek as ws
from warpseek.subsequence.api import find_matches
from warpseek.subsequence.options import SearchOptions


def keywords(function):
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}


@pytest.mark.parametrize("function", [ws.search, ws.search_many])
def test_search_has_a_keyword_for_every_field(function):
    assert set(keywords(function)) == {field.name for field in fields(SearchOptions)}


@pytest.mark.parametrize("function", [ws.search, ws.search_many, ws.distance_profile, ws.Monitor])
def test_every_function_has_the_defaults_of_the_record(function):
    defaults = {name: value for name, value in keywords(function).items() if value is not inspect.Parameter.empty}
    assert SearchOptions.of(defaults).non_default() == {}


def test_a_new_option_joins_a_checkpoints_identity_and_keeps_stored_ones_valid(tmp_path):
    @dataclass(frozen=True, kw_only=True, eq=False)
    class Later(SearchOptions):
        novelty: int = 0

    query, series, path = [1, 3, 2, 5], np.arange(100) % 7, tmp_path / "saved"
    before = ws.search(query, series, checkpoint=path)
    assert list(find_matches({"query": query}, series, Later(checkpoint=path, threads=1))[0]) == list(before)
    with pytest.raises(ValueError, match="without novelty"):
        find_matches({"query": query}, series, Later(checkpoint=path, novelty=1))


def test_window_and_exclusion_may_be_lengths_of_time():
    pd = pytest.importorskip("pandas")
    series = pd.Series(np.random.default_rng(0).normal(size=500), pd.date_range("2024", periods=500, freq="30min"))
    expected = list(ws.search(series[:24], series, max_distance=4.5, window=4, exclusion=3))
    assert list(ws.search(series[:24], series, max_distance=4.5, window="2h", exclusion="90min")) == expected
    monitor = ws.Monitor(series[:24], max_distance=4.5, window="2h", exclusion="90min")
    assert [*monitor.push(series), *monitor.flush()] == sorted(expected)
    assert len(expected) > 5


def test_spans_to_ignore_in_ten_thousand_recordings():
    comparisons = itertools.count()

    class Name(str):
        __hash__ = str.__hash__

        def __eq__(self, other):
            assert next(comparisons) < 100_000  # Not each name with each.
            return super().__eq__(other)

    recordings = {Name(f"day {number}"): np.array([1.0, 2, 4, 1, 2, 5]) for number in range(10_000)}
    matches = ws.search([1, 2, 4], recordings, ignore=dict.fromkeys(list(recordings)[:-1], (0, 1)))
    assert (matches[0].source, matches[0].start, matches.stats.ignored) == ("day 9999", 0, 9999)

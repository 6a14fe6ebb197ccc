"""The filter is used whenever it is compiled, and compiled only when that will pay."""

import numpy as np
import pytest

import warpseek as ws
from warpseek.subsequence import filter_choice
from warpseek.subsequence.cpu_filter.filter import CpuFilter
from warpseek.subsequence.filter_choice import FilterChoice, compile_filter

SERIES = np.random.default_rng(0).normal(size=20_000).cumsum()
QUERY = SERIES[500:564]
CELLS = len(SERIES) * 64 * (2 * 3 + 8)


@pytest.fixture
def new_process(monkeypatch):
    monkeypatch.setattr(FilterChoice, "_compiled", set())
    monkeypatch.setattr(FilterChoice, "_unfiltered_cells", 0)
    monkeypatch.setattr(filter_choice, "COMPILING_CELLS", 2.5 * CELLS)


@pytest.fixture
def empty_cache(monkeypatch, new_process):
    monkeypatch.setattr(CpuFilter, "is_compiled", lambda channels: False)
    demands = []
    monkeypatch.setattr(CpuFilter, "add_demand", lambda channels, count: demands.append(count) or sum(demands))


def is_filtered(series=SERIES):
    matches = ws.search(QUERY, series, threads=1)
    assert matches.starts.tolist() == [500]
    return matches.stats.judged < matches.stats.windows


def test_a_compiled_filter_is_used_at_once(new_process):
    compile_filter()
    assert is_filtered()


def test_it_is_compiled_once_the_process_has_judged_enough(empty_cache):
    assert [is_filtered() for _ in range(4)] == [False, False, True, True]


def test_earlier_processes_count_too(empty_cache, monkeypatch):
    monkeypatch.setattr(filter_choice, "DEMAND_CELLS", CELLS // 10)
    outcomes = []
    for _ in range(4):
        monkeypatch.setattr(FilterChoice, "_unfiltered_cells", 0)
        outcomes.append(is_filtered())
    assert outcomes == [False, False, True, True]


def test_a_long_search_has_it_from_its_first_block(empty_cache):
    stats = ws.search(QUERY, dict.fromkeys("abc", SERIES), threads=1).stats
    assert stats.judged < len(SERIES) // 2


def test_a_profile_never_compiles_it(empty_cache, monkeypatch):
    monkeypatch.setattr(CpuFilter, "__init__", lambda *_: pytest.fail("a filter was made"))
    for _ in range(4):
        assert ws.distance_profile(QUERY, SERIES, threads=1).argmin() == 500

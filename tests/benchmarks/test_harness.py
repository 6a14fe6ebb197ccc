import sys
from types import SimpleNamespace

import numpy as np
import pytest

if sys.platform != "linux":
    pytest.skip("the benchmarks need Linux", allow_module_level=True)

from bench import labelled, report, sides, worker
from bench.environments import ROOT, hardware
from bench.groups import search
from bench.harness import Bench, Timing
from bench.probes import peak_megabytes
from bench.results import Case, Group, Run, Target


@pytest.fixture
def run():
    return Run("2000-01-01", 0, False, hardware(), groups={"search": Group("Search", seconds=60)})


@pytest.fixture
def bench(run, tmp_path):
    return Bench(run, run.groups["search"], data=tmp_path, cpus=["native"], save=lambda: None)


@pytest.mark.parametrize(
    ("options", "figure", "verdict"),
    [
        ({"at_least": 3}, 4, "met"),
        ({"at_most": 3}, 4, "missed"),
        ({"at_least": 3, "summary": "worst"}, 2, "missed"),
        ({"at_most": 8, "summary": "worst"}, 8, "met"),
    ],
)
def test_a_target_judges_its_summary(options, figure, verdict):
    target = Target("name", **options)
    found = target.figure([Case(target, "native", "case", value) for value in (2, 8)])
    assert (found, target.verdict(found)) == (pytest.approx(figure), verdict)


@pytest.mark.parametrize("theirs", [[1.0, 2.001], [1.0], [1.0, np.nan]])
def test_different_answers_fail_the_run_and_its_report(run, bench, theirs):
    bench.agree("case", [1.0, 2.0], theirs)
    with pytest.raises(ValueError, match="failed"):
        report.combine([run])


@pytest.mark.parametrize(("start", "error", "fails"), [(0, 0, False), (10, 0, False), (3, 0, True), (10, 0.01, True)])
def test_only_an_equally_near_window_may_differ_from_the_ucr_suites(run, bench, start, error, fails):
    rng = np.random.default_rng(0)
    series = np.tile(rng.normal(size=10), 2)
    query = series[:10] + rng.normal(size=10) / 10
    best, found = (sides.naive_distance(query, series[at : at + 10], 2) for at in (0, start))
    matches = SimpleNamespace(starts=[start], distances=[found + error])
    sides.check_against_ucr(bench, "case", query, series, 2, matches, (0, best))
    assert bool(run.groups["search"].failures) == fails


def test_the_naive_distance_warps_only_within_its_radius():
    early, late = np.array([0.0, 1, 0, 0, 0]), np.array([0.0, 0, 0, 1, 0])
    distances = [sides.naive_distance(early, late, radius) for radius in (0, 1, 2)]
    assert distances == pytest.approx([12.5**0.5, 12.5**0.5, 0])


def test_a_call_that_imports_is_not_the_one_that_counts(monkeypatch):
    def prepare():
        def call():
            was_warm = "imported_late" in sys.modules
            monkeypatch.setitem(sys.modules, "imported_late", sys)
            return was_warm

        return call

    assert worker.measure(prepare, (), {})[1]


def test_the_peak_counts_memory_that_is_freed_again():
    assert peak_megabytes(lambda: np.ones(10**7).sum()) == pytest.approx(80, abs=10)


def test_a_saved_run_fills_the_page(run, bench, tmp_path):
    bench.ratio([search.DTW, search.DTW_WHOLE], "slow case", Timing(3.0, None, "ucr"), Timing(0.1, None, "native"))
    run.save(tmp_path / "run.json")
    saved = Run.load(tmp_path / "run.json")
    page = report.fill((ROOT / "docs" / "performance.md").read_text(encoding="utf-8"), saved)
    assert "| DTW search | the UCR Suite | 30× |  |" in page
    assert "| ≥ 40× | 30×, **missed** |" in page
    assert "| slow case | 30× | 3 s / 100 ms |" in page
    assert report.fill(page, saved) == page


def test_sides_take_turns_and_one_slow_spell_moves_neither(bench):
    clock = iter([1.0, 2.0, 50.0, 70.0, 3.0, 4.0])
    timings = bench.in_turns(*(lambda on=on: Timing(next(clock), None, on) for on in ("peers", "native")))
    assert [(timing.on, timing.seconds) for timing in timings] == [("peers", 3.0), ("native", 4.0)]


def test_a_thinned_set_keeps_each_class_s_share_and_each_case_s_label():
    y = np.tile(["a", "a", "a", "b"], 10)
    cases, labels = labelled.thinned(list(range(40)), y, 20)
    assert (labels.tolist(), (labels == "b").sum()) == (y[cases].tolist(), 5)

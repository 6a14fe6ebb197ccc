import math
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import BaseEstimator

import warpseek as ws
from warpseek.papers.journal import Journal
from warpseek.papers.mdc import alignment, classification
from warpseek.papers.mdc.archive import Archive, Cap, Pool
from warpseek.papers.mdc.literal import literal_ldml, literal_mdc
from warpseek.papers.report import duration
from warpseek.papers.ucr import bounds, program, trials


def test_a_journal_computes_each_call_once_under_the_same_conditions(tmp_path):
    calls = []

    def double(number):
        calls.append(number)
        return 2 * number

    for conditions, number in [("a", 1), ("a", 2), ("a", 1), ("b", 1)]:
        assert Journal(tmp_path / "kept.json", conditions, print).keep(double, number) == 2 * number
    assert calls == [1, 2, 1]


@pytest.mark.parametrize("text", ["", "[1]", '{"mine": 1}'])
def test_a_journal_never_replaces_a_file_that_is_not_its_own(tmp_path, text):
    (tmp_path / "kept.json").write_text(text)
    with pytest.raises(ValueError, match="does not hold saved results"):
        Journal(tmp_path / "kept.json", "", print)


def test_a_sample_of_stretches_does_the_same_mix_of_work_as_the_whole_scan():
    query, series = trials.random_walks(200_000, 64, 0)
    trial, setting = trials.Trial(query, series, warping=True), program.SETTINGS["UCR-DTW"]
    prepared = program.prepare(query, trial.radius, reordering=True)
    whole, sampled = program.run(prepared, series, setting).counts, trial.sample(prepared, setting, 200)
    assert sampled / sampled.sum() == pytest.approx(whole / whole.sum(), abs=0.02)
    profile = ws.distance_profile(query, series, window=trial.radius)
    assert trial.thresholds() == pytest.approx([profile[:start].min() ** 2 for start in trial.starts])


def test_a_time_says_whether_it_was_sampled_and_a_wrong_match_stops_the_run():
    trial = trials.Trial(*trials.random_walks(20_000, 32, 0), warping=True)
    assert trial.time(program.SETTINGS["SOTA-DTW"], budget=0)["basis"] == "sampled"
    assert trial.time(program.SETTINGS["SOTA-DTW"], budget=math.inf)["basis"] == "measured"
    trial.series = trial.series[1:]
    with pytest.raises(RuntimeError, match=r"but warpseek\.search found"):
        trial.time(program.SETTINGS["UCR-DTW"], budget=math.inf)


def test_no_time_includes_compiling_or_loading_a_kernel():
    script = """
from numba.core import event
from warpseek.papers.ucr import trials

def watched(call, at_least=0):
    with event.install_recorder("numba:compiler_lock") as compiling:
        answer = call()
    print(len(compiling.buffer))
    return 1.0, answer

trials.timed = watched
trials.time_methods("all", 50_000, 32, 0, budget=0)
"""
    # In a process of its own, where no other test has loaded the kernels.
    counts = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert counts == ["0"] * len(trials.METHODS["all"])


def test_the_order_by_z_is_the_best_when_no_position_is_special():
    generator = np.random.default_rng(0)
    query, window = generator.normal(size=(2, 16))
    assert bounds.order_correlation(query, np.array([np.roll(window, i) for i in range(16)])) == pytest.approx(1)


def test_the_true_path_of_a_warped_pair_is_what_made_it():
    x, y, truth = alignment.warped_pair("random walk", 0, 0)
    unstretched = truth == truth.round()
    gains = y[unstretched] / x
    assert gains[:, 0] == pytest.approx(gains[:, 1])
    assert (gains.min(), gains.max()) == pytest.approx((0.5, 1.5))
    assert alignment.path_error(np.array([[0, 0], [0, 1], [1, 2], [2, 2]]), np.array([0, 0.5, 2])) == 0.375


@pytest.mark.parametrize("context", [1, 4, 5])
def test_the_literal_definitions_give_warpseeks_distances(context):
    generator = np.random.default_rng(context)
    x, y, mapping = (generator.normal(size=(rows, 3)) for rows in (12, 17, 3))
    mdc = ws.distance(x, y, measure=ws.MDC(context, score="descriptors"))
    assert literal_mdc(x, y, context) == pytest.approx(mdc)
    assert literal_ldml(x, y, mapping.T @ mapping) == pytest.approx(ws.distance(x @ mapping.T, y @ mapping.T))


def test_methods_get_the_same_folds_and_never_fit_on_a_test_case(monkeypatch):
    seen = []

    class Spy(BaseEstimator):
        def fit(self, X, y):
            self.training_ = {case.item() for case in X}
            return self

        def predict(self, X):
            seen.append((self.training_, {case.item() for case in X}))
            return np.zeros(len(X), dtype=int)

    monkeypatch.setattr(classification, "METHODS", {"first": Spy(), "second": Spy()})
    pool = Pool("set", "", 20, list(np.arange(20.0).reshape(20, 1, 1)), np.repeat([0, 1], [15, 5]))
    for method in classification.METHODS:
        assert classification.fold_accuracies(pool, method) == [0.75] * 5
    assert seen[:5] == seen[5:]
    assert all(training == set(range(20)) - test for training, test in seen)


def test_verdicts_follow_the_accuracies():
    level = dict.fromkeys(classification.METHODS, 0.8)
    assert classification.first_claims({"A": level | {"MDC10 d": 0.9}, "B": level})[0].verdict == "holds"
    assert "not hold" in classification.first_claims({"A": level, "B": level | {"DTW": 0.81}})[0].verdict
    claims = classification.second_claims({"LP1": level | {"LDML-DTW": 0.9}, "LP2": level, "LP3": level | {"LBM": 1}})
    assert [claim.verdict for claim in claims] == ["**does not hold**", "holds in part"]


def test_a_subsample_keeps_the_classes_shares_and_says_that_it_is_one(tmp_path):
    (tmp_path / "Set").mkdir()
    for part, first in (("TRAIN", 0), ("TEST", 20)):
        rows = [f"{int(case % 4 == 0)}\t{case}\t0\t1\n" for case in range(first, first + 20)]
        (tmp_path / "Set" / f"Set_{part}.tsv").write_text("".join(rows))
    whole, few, short = (Archive(tmp_path).pool("Set", cap) for cap in (Cap(99, 999), Cap(8, 999), Cap(99, 60)))
    assert [case[0, 0] for case in whole.X] == list(range(40))
    assert [str(whole), str(few), str(short)] == ["Set", "Set (subsample: 8 of 40)", "Set (subsample: 20 of 40)"]
    assert np.bincount(few.y).tolist() == [6, 2]
    assert few.y.tolist() == [case[0, 0] % 4 == 0 for case in few.X]
    assert repr(few) != repr(whole)
    assert Archive(tmp_path).pool("Other", Cap(99, 999)) is None
    (tmp_path / "Set" / "Set_TRAIN.ts").write_text("@classLabel true a\n@data\n1,2:3,4:a\n")
    (tmp_path / "Set" / "Set_TEST.ts").write_text("@classLabel true a\n@data\n1,2:a\n")
    with pytest.raises(ValueError, match=r"Set_TEST\.ts differ in their channels"):
        Archive(tmp_path).pool("Set", Cap(99, 999))


@pytest.mark.parametrize(
    ("seconds", "text"), [(2.34e-9, "2.3 ns"), (0.156, "160 ms"), (90, "1.5 min"), (87_000, "1 day"), (2e5, "2.3 days")]
)
def test_a_duration_has_two_figures_and_a_unit(seconds, text):
    assert duration(seconds) == text

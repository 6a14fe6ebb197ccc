"""Ctrl-C at seeded random lines: whatever outlives the call gives the right answer afterwards, or an error."""

import contextlib
import copy
import functools
import itertools
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from faults.interrupts import count_lines, interrupted
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError

import warpseek as ws
from warpseek.subsequence import blocks, checkpoint_file

TRIES = 20
SERIES = np.random.default_rng(0).integers(-99, 99, 1200).astype(float)
QUERY = SERIES[700:716] + 0.5 * (np.arange(16) % 3)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_table_with_a_late_row(monkeypatch):
    monkeypatch.setattr("warpseek.files.streams.PIECE_BYTES", 4000)
    rows = [f"{time + 1000 * (time > 500)},{value}\n" for time, value in enumerate(SERIES)]
    rows.insert(1100, rows.pop(900))
    Path("x.csv").write_text("time,x\n" + "".join(rows))


def lines_of(call, within="warpseek"):
    return random.Random(0).choices(range(count_lines(call, within)), k=TRIES)


@pytest.mark.parametrize("series", [lambda: SERIES, lambda: iter(np.split(SERIES, 6)), lambda: "x.csv"])
def test_a_search_resumes_from_wherever_it_was_stopped(series, monkeypatch):
    write_table_with_a_late_row(monkeypatch)
    for name, value in {"least_block": lambda _: 300, "_VIEWED_VALUES": 1, "_COPIED_VALUES": 1}.items():
        monkeypatch.setattr(blocks, name, value)
    monkeypatch.setattr(blocks, "CHUNK_VALUES", 1)
    monkeypatch.setattr(checkpoint_file.CheckpointFile, "is_due", lambda _: True)
    monkeypatch.setattr("os.fsync", lambda _: None)
    path, saved = Path("progress"), set()

    def search():
        found = ws.search(QUERY, series(), k=7, threads=1, checkpoint=path)
        return list(found), found.stats.windows, found.stats.skipped, found.stats.pauses

    def afresh():
        path.unlink(missing_ok=True)
        return search()

    expected = afresh()
    within = "warpseek.subsequence", "warpseek.files.output"  # Most other lines only parse the table.
    for line in lines_of(afresh, within):
        interrupted(afresh, line, within)
        saved.add(path.exists() and path.read_bytes())
        interrupted(search, line // 2, within)
        assert search() == expected
    assert len(saved) > 3
    assert sorted(map(str, Path().iterdir())) == ["progress", "x.csv"]


@pytest.mark.parametrize("find", [ws.matrix_profile, ws.motifs, ws.discords])
def test_a_self_join_resumes_from_wherever_it_was_stopped(find, monkeypatch):
    monkeypatch.setattr(checkpoint_file.CheckpointFile, "is_due", lambda _: True)
    monkeypatch.setattr("os.fsync", lambda _: None)
    path, series = Path("progress"), SERIES.cumsum()[: 200 if find is ws.discords else None]

    def join():
        return find(series, 16, measure="euclidean", threads=1, checkpoint=path).columns()

    def afresh():
        path.unlink(missing_ok=True)
        return join()

    expected = afresh()
    for line in lines_of(afresh)[: TRIES // 2]:
        interrupted(afresh, line)
        np.testing.assert_equal(join(), expected)


def test_a_detector_takes_a_chunk_again_after_a_push_that_was_stopped():
    def detector():
        return ws.Detector({"a": [QUERY], "b": [SERIES[100:120]]}, max_score=0.8, stretch=(0.9, 1.1))

    whole, stopped, found = detector(), detector(), []
    expected = [*whole.push(SERIES), *whole.flush()]
    lines = iter(lines_of(lambda: detector().push(SERIES[:240])))
    for call in [*(functools.partial(stopped.push, chunk) for chunk in np.split(SERIES, 5)), stopped.flush]:
        tries = (interrupted(call, line) for line in [*itertools.islice(lines, TRIES // 6), -1])
        found += next(events for events in tries if events is not None)
    assert found == expected
    assert len(expected) > 5


@pytest.mark.parametrize("use", [len, np.asarray, lambda log: log.position(2100), lambda log: ws.search(QUERY, log)])
def test_a_recording_reads_rightly_after_a_read_that_was_stopped(use, monkeypatch):
    write_table_with_a_late_row(monkeypatch)
    for line in lines_of(lambda: use(ws.read_series("x.csv")))[: TRIES // 2]:
        log = ws.read_series("x.csv")
        interrupted(lambda log=log: use(log), line)
        for each in pickle.loads(pickle.dumps(log)), log:
            assert_array_equal(each[895:905, 0], SERIES[895:905])
            assert (len(each), each.position(2100)) == (1200, 1100)


@pytest.mark.parametrize(
    ("model", "method"),
    [
        (ws.KNeighborsClassifier(window="auto"), "predict"),
        (ws.KNeighborsRegressor(n_neighbors=2), "predict"),
        (ws.KMeans(2, random_state=0), "transform"),
        (ws.LDML(), "transform"),
        (ws.KernelRidgeClassifier(), "predict"),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_fit_that_is_stopped_leaves_one_whole_model_or_none(model, method):
    cases = SERIES.reshape(-1, 10, 2)
    old, new = (cases[:6], [0, 1] * 3), (cases[6:14], [5, 6, 7, 8] * 2)
    answers = [getattr(copy.deepcopy(model).fit(*each), method)(cases[20:]).tolist() for each in (old, new)]
    fitted, total = copy.deepcopy(model).fit(*old), count_lines(lambda: copy.deepcopy(model).fit(*new))
    assert answers[0] != answers[1]
    for line in random.Random(0).choices(range(total), k=5 * TRIES):
        refitted = copy.deepcopy(fitted)
        interrupted(lambda refitted=refitted: refitted.fit(*new), line)
        with contextlib.suppress(NotFittedError):
            assert getattr(refitted, method)(cases[20:]).tolist() in answers

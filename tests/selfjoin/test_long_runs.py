"""Checkpoints and clusters change no result."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import warpseek as ws
from warpseek.selfjoin import bands, seeds
from warpseek.selfjoin.checkpoints import Checkpoint

WALK = np.random.default_rng(1).normal(size=3500).cumsum()
STORED = Path(__file__).parents[1] / "stored/0.3.0/profile.checkpoint"


def same(first, second):
    np.testing.assert_equal(first.columns(), second.columns())


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr(seeds, "_SEEDING_CELLS", 0)
    monkeypatch.setattr(seeds, "_COMPILING_CELLS", 0)


@pytest.mark.parametrize("measure", ["euclidean", "dtw"])
@pytest.mark.parametrize("find", [ws.matrix_profile, ws.motifs, ws.discords])
def test_a_run_that_is_killed_after_each_save_still_ends(tmp_path, monkeypatch, find, measure):
    save, runs, options = Checkpoint.save, 0, {"measure": measure, "threads": 2}
    series = WALK[:400] if find is ws.discords else WALK

    def save_and_die(self, **arrays):
        is_news = self.saved is None or any(not np.array_equal(self.saved[name], arrays[name]) for name in arrays)
        save(self, **arrays)
        if is_news:
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "save", save_and_die)
    for runs in range(1, 200):  # noqa: B007
        try:
            result = find(series, 24, checkpoint=tmp_path / "saved", **options)
            break
        except KeyboardInterrupt:
            pass
    assert 3 < runs < 199
    same(result, find(series, 24, **options))


def test_a_stored_checkpoint_resumes_where_it_stopped(tmp_path, monkeypatch):
    series, tops, scan = np.arange(700) ** 2 % 1009, [], bands.BandScanner.scan
    expected = ws.matrix_profile(series, 8, measure="euclidean")
    monkeypatch.setattr(bands.BandScanner, "scan", lambda self, band: tops.append(band.top) or scan(self, band))
    same(ws.matrix_profile(series, 8, measure="euclidean", checkpoint=shutil.copy(STORED, tmp_path)), expected)
    assert tops == [512]


@pytest.mark.parametrize(
    ("find", "change", "message"),
    [
        (ws.matrix_profile, {"length": 25}, "it had length=24"),
        (ws.matrix_profile, {"normalize": False}, "it had normalize=True"),
        (ws.matrix_profile, {"ignore": (5, 9)}, "a changed series"),
        (ws.matrix_profile, {"series": WALK[1:201]}, "a changed series"),
        (ws.motifs, {}, "Delete it, or name another file"),
    ],
)
def test_another_job_is_refused(tmp_path, find, change, message):
    job = {"series": WALK[:200], "length": 24, "checkpoint": tmp_path / "saved"}
    ws.matrix_profile(**job)
    with pytest.raises(ValueError, match=message):
        find(**job | change)


def test_a_cluster(tmp_path, capsys):
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        for find, measure in (ws.matrix_profile, "euclidean"), (ws.matrix_profile, "dtw"), (ws.motifs, "dtw"):
            options = {"client": client, "progress": True, "checkpoint": tmp_path / (find.__name__ + measure)}
            same(find(WALK, 24, measure=measure, **options), find(WALK, 24, measure=measure))

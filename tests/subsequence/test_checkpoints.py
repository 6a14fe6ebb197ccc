import contextlib
import json
import pickle
import signal
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest

import warpseek as ws
from warpseek.subsequence import checkpoint_file, checkpoints, on_threads

pd = pytest.importorskip("pandas")

KILLED = """
import os, signal, sys, numpy as np, warpseek as ws

def dying(chunks):
    for chunk in chunks:
        if os.path.exists(sys.argv[1]):
            os.kill(os.getpid(), signal.SIGKILL)
        yield chunk

series = np.random.default_rng(0).normal(size=3_000_000).cumsum()
ws.search(series[:64] ** 2, dying(np.array_split(series, 100)), k=9, threads=2, checkpoint=sys.argv[1])
"""


@contextlib.contextmanager
def failing_after(saves):
    """Saves after every block, and is interrupted after so many."""
    made = []

    def save(checkpoint, state):
        checkpoint.save(state)
        made.append(1)
        if len(made) == saves:
            raise KeyboardInterrupt

    with mock.patch.object(checkpoints.Checkpoint, "save_if_due", save), pytest.raises(KeyboardInterrupt):
        yield


def header_of(path):
    with np.load(path, allow_pickle=False) as archive:
        return json.loads(archive["header"].tobytes())


def test_a_killed_search_resumes_to_the_same_answer(outcome, tmp_path):
    path = tmp_path / "run.checkpoint"
    assert subprocess.run([sys.executable, "-c", KILLED, path], check=False).returncode == -signal.SIGKILL
    assert 0 < header_of(path)["done"][0] < 3_000_000
    series = np.random.default_rng(0).normal(size=3_000_000).cumsum()
    resumed = ws.search(series[:64] ** 2, iter(np.array_split(series, 7)), k=9, threads=1, checkpoint=path)
    assert outcome(resumed) == outcome(ws.search(series[:64] ** 2, series, k=9))


@pytest.mark.parametrize("selection", [{"k": 12}, {"max_distance": 3}])
@pytest.mark.parametrize("saves", [1, 3, 5, 8, 10])
def test_recordings_of_every_kind_resume_from_any_block(saves, selection, planted, blocks_of, outcome, tmp_path):
    query, series = planted
    parts, path = np.split(series, 4), tmp_path / "run.checkpoint"
    np.save(tmp_path / "a.npy", parts[0])
    np.savetxt(tmp_path / "b.txt", parts[1])
    timed = pd.Series(parts[3], pd.date_range("2024", periods=15_000, freq="s"))

    def run(**options):
        recordings = {"a": tmp_path / "a.npy", "b": tmp_path / "b.txt", "c": iter([parts[2]]), "d": timed}
        found = ws.search_many([query, query[:40]], recordings, **selection, **options)
        return [(outcome(matches), list(matches)) for matches in found]

    with blocks_of(5_000):
        with failing_after(saves):
            run(checkpoint=path, threads=2)
        with mock.patch.object(on_threads, "scan_block", wraps=on_threads.scan_block) as scanned:
            resumed = run(checkpoint=path, threads=1)
            assert 0 < scanned.call_count <= 13 - saves
            scanned.reset_mock()
            assert run(checkpoint=path) == resumed
            assert scanned.call_count == 0
    assert resumed == run()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"query": [1, 3, 2, 6]}, "another query"),
        ({"series": np.r_[np.arange(99) % 7, 0]}, "changed series"),
        *(
            (option, "other options")
            for option in (
                {"k": 3},
                {"max_distance": 9},
                {"window": 1},
                {"normalize": False},
                {"exclusion": 1},
                {"measure": "mdc"},
                {"ignore": (0, 1)},
                {"max_gap": None},
            )
        ),
    ],
)
def test_a_checkpoint_of_another_search_is_refused_and_kept(change, message, tmp_path):
    path = tmp_path / "run.checkpoint"
    arguments = {"query": [1, 3, 2, 5], "series": np.arange(100) % 7, "checkpoint": path}
    ws.search(**arguments)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        ws.search(**arguments | change)
    assert path.read_bytes() == before


def test_another_channel_that_begins_alike_is_refused(planted, tmp_path):
    query, series = planted
    np.save(file := tmp_path / "series.npy", np.r_[np.zeros((9_000, 2)), np.c_[series, -series]])
    ws.search(query, file, columns=[0], checkpoint=tmp_path / "run.checkpoint")
    with pytest.raises(ValueError, match=r"other options: it had columns=\[0\]"):
        ws.search(query, file, columns=[1], checkpoint=tmp_path / "run.checkpoint")


@pytest.mark.parametrize("holder", ["stream", "short stream", "file", "memory map"])
def test_a_changed_series_is_refused(holder, planted, blocks_of, tmp_path):
    query, series = planted

    def run(values):
        np.save(file := tmp_path / "series.npy", values)
        held = {"file": file, "memory map": np.load(file, mmap_mode="r")}.get(holder, iter([values]))
        ws.search(query, held, checkpoint=tmp_path / "run.checkpoint")

    changed = series[:3000] if holder == "short stream" else np.where(np.arange(60_000) == 9_000, 0, series)
    with blocks_of(5_000):
        with failing_after(4):
            run(series)
        with pytest.raises(ValueError, match="changed series"):
            run(changed)


def test_a_file_that_needs_sorting_resumes(outcome, tmp_path):
    series = np.random.default_rng(5).integers(-9, 10, 600_000).cumsum()
    rows = np.roll(np.arange(len(series)), -1000)
    pd.DataFrame({"time": rows, "x": series[rows]}).to_csv(file := tmp_path / "log.csv", index=False)
    for _ in range(2):
        matches = ws.search(series[970:1034], file, k=4, checkpoint=tmp_path / "run.checkpoint")
        assert outcome(matches) == outcome(ws.search(series[970:1034], series, k=4))


def test_what_is_not_a_checkpoint_of_this_version_is_refused_and_kept(tmp_path):
    path = tmp_path / "run.checkpoint"
    path.touch()  # An empty file, as tempfile makes, is a new checkpoint.
    with mock.patch.object(checkpoint_file, "VERSION", 99):
        ws.search([1, 2], [3, 1, 2], checkpoint=path)
    whole = path.read_bytes()
    for content in (whole, whole[:-30], b"my notes", pickle.dumps({})):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="version 99" if content == whole else "not a warpseek checkpoint"):
            ws.search([1, 2], [3, 1, 2], checkpoint=path)
        assert path.read_bytes() == content


def test_another_channel_that_is_nearly_all_alike_is_refused(tmp_path):
    series = np.zeros((1_000_000, 2))
    series[123_456, 0] = series[654_321, 1] = 1
    np.save(tmp_path / "pulses.npy", series)
    options = {"checkpoint": tmp_path / "saved", "measure": "euclidean"}
    assert ws.search([0, 1, 0], ws.read_series(tmp_path / "pulses.npy", 0), **options).starts == [123_455]
    with pytest.raises(ValueError, match="series"):
        ws.search([0, 1, 0], ws.read_series(tmp_path / "pulses.npy", 1), **options)


def test_any_flipped_bit_is_harmless_or_gets_one_line_that_names_the_file(tmp_path):
    path = tmp_path / "run.checkpoint"
    arguments = {"query": [1, 3, 2, 5], "series": np.arange(100) % 7, "k": 2, "checkpoint": path}
    expected, whole, messages = list(ws.search(**arguments)), path.read_bytes(), set()
    with mock.patch.object(checkpoint_file.CheckpointFile, "save"):
        for place, bit in enumerate(np.random.default_rng(0).integers(0, 8, len(whole))):
            path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << bit]) + whole[place + 1 :])
            try:
                assert list(ws.search(**arguments)) == expected
            except ValueError as error:
                messages.add(str(error))
    assert messages == {f"{path} is not a warpseek checkpoint, or is damaged. Name a new file to start afresh."}


def test_a_resumed_frame_has_the_pauses_of_a_whole_search(blocks_of, outcome, tmp_path):
    steps = np.where(np.arange(30_000) % 50, 1, 100)  # These breaks recur, which only the rows before can show.
    steps[[3_000, 15_001, 20_003]] = 10_000
    series = pd.Series(np.random.default_rng(0).normal(size=30_000), pd.to_datetime(steps.cumsum(), unit="s"))
    arguments = {"query": np.arange(9), "series": series, "k": 5, "threads": 1}
    with blocks_of(5_000):
        with failing_after(3):
            ws.search(**arguments, checkpoint=tmp_path / "saved")
        resumed = ws.search(**arguments, checkpoint=tmp_path / "saved")
    assert (outcome(resumed), resumed.stats.pauses) == (outcome(whole := ws.search(**arguments)), whole.stats.pauses)
    assert whole.stats.pauses >= 3

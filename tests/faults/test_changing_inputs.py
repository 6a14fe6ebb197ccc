"""An input that changes is an error that names it, and never an answer that is right for neither version."""

import os
import pickle
import random
import subprocess
import sys
import threading
from pathlib import Path

import h5py
import numpy as np
import pytest
import zarr
from numpy.testing import assert_array_equal

import warpseek as ws
from warpseek.inputs.stored_arrays import StoredArray
from warpseek.sources.opening import open_source
from warpseek.subsequence.scanner import Scanner

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows does not let an open file be replaced")

OLD = np.random.default_rng(0).integers(-900, 900, 1_200_000).astype(float)
NEW = OLD.copy()
NEW[300_000:300_050] = QUERY = OLD[50:0:-1]  # No probe of a few places would see this.


@pytest.fixture(autouse=True)
def _in_a_folder_with_the_old_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", OLD)
    os.utime("x.npy", (1e9, 1e9))


def changed(name="x.npy"):
    return pytest.raises(ValueError, match=f"{name}: has changed or gone since it was opened")


def replace():
    np.save("other.npy", NEW)
    Path("other.npy").replace("x.npy")


def rewrite():
    np.save("x.npy", NEW)


def truncate(name="x.npy"):
    os.truncate(name, Path(name).stat().st_size // 4)


def during_a_search(monkeypatch, change, block=0):
    scan, blocks = Scanner.scan, iter(range(10**6))

    def scan_then_change(*args, **options):
        yield from scan(*args, **options)
        if next(blocks) == block:
            change()

    monkeypatch.setattr(Scanner, "scan", scan_then_change)


@pytest.mark.parametrize("change", [replace, rewrite, truncate])
@pytest.mark.parametrize(("mapped", "block"), [(False, 0), (False, 1), (True, 0)])
def test_a_file_that_changes_during_a_search(change, mapped, block, monkeypatch):
    during_a_search(monkeypatch, change, block)
    with changed():
        ws.search(QUERY, np.load("x.npy", mmap_mode="r") if mapped else "x.npy", threads=1)


def test_threads_read_their_own_blocks_and_each_notices_a_change(monkeypatch):
    readers, read = set(), StoredArray.read
    monkeypatch.setattr(StoredArray, "read", lambda *args: readers.add(threading.current_thread()) or read(*args))
    assert list(ws.search(QUERY, "x.npy", k=5, threads=2)) == list(ws.search(QUERY, OLD, k=5))
    assert readers - {threading.main_thread()}
    during_a_search(monkeypatch, truncate)
    with changed():
        ws.search(QUERY, "x.npy", threads=2)


def test_a_table_that_is_cut_during_a_search(monkeypatch):
    Path("x.csv").write_text("1.5\n2.5\n0.5\n" * 2_000_000)
    during_a_search(monkeypatch, lambda: truncate("x.csv"))
    with changed("x.csv"):
        ws.search(QUERY, "x.csv", threads=1)


def test_samples_that_were_read_outlive_their_file():
    script = "import os, warpseek; x = warpseek.read_series('x.npy')[:500_000]; os.truncate('x.npy', 0); print(x.sum())"
    assert float(subprocess.check_output([sys.executable, "-c", script])) == OLD[:500_000].sum()


def test_a_rewrite_that_keeps_the_size_and_the_time():
    recording = ws.read_series("x.npy")
    np.save("x.npy", OLD[::-1])
    os.utime("x.npy", (1e9, 1e9))
    with changed():
        recording[:10]


@pytest.mark.parametrize("mode", [None, "r", "r+"])
@pytest.mark.parametrize("change", [replace, rewrite, truncate, lambda: Path("x.npy").unlink()])
def test_pickled_matches_whose_file_has_changed(mode, change):
    stored = pickle.dumps(ws.search(OLD[300_000:300_050], np.load("x.npy", mmap_mode=mode) if mode else "x.npy"))
    assert pickle.loads(stored).align(0).distance == 0
    change()
    assert pickle.loads(stored).starts.tolist() == [300_000]
    with changed():
        pickle.loads(stored).align(0)


@pytest.mark.parametrize("mode", ["r", "r+"])
@pytest.mark.skipif(sys.platform != "linux", reason="other systems tell only of changes that probes meet")
def test_a_map_whose_file_was_replaced_before_the_search(mode):
    from distributed import Client

    mapped = np.load("x.npy", mmap_mode=mode)
    expected = list(ws.search(QUERY, OLD))
    loopback = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(processes=False, n_workers=1, threads_per_worker=1, set_as_default=False, **loopback) as client:
        assert list(ws.search(QUERY, mapped, client=client)) == expected
        replace()
        with changed():
            ws.search(QUERY, mapped, client=client)
    assert list(ws.search(QUERY, mapped, checkpoint="progress")) == expected
    with pytest.raises(ValueError, match="changed series"):
        ws.search(QUERY, np.load("x.npy", mmap_mode=mode), checkpoint="progress")


def test_a_writable_map_is_known_by_its_samples():
    mapped = np.memmap("x.bin", float, "w+", shape=len(OLD))
    mapped[:] = OLD
    os.utime("x.bin", (1e9, 1e9))
    stored = pickle.dumps(open_source(mapped, "series", None))
    ws.search(QUERY, mapped, checkpoint="progress")
    mapped[:] = NEW
    mapped.flush()
    os.utime("x.bin", (1e9, 1e9))  # As a write to a page that is already dirty leaves it.
    with pytest.raises(ValueError, match="changed series"):
        ws.search(QUERY, mapped, checkpoint="progress")
    assert_array_equal(pickle.loads(stored).read(5, 70_000).values[:, 0], OLD[5:70_000])
    with changed("x.bin"):
        pickle.loads(stored).read(300_000, 300_001)


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_map_outlives_its_temporary_file(mode):
    mapped = np.load("x.npy", mmap_mode=mode)
    before = ws.search(OLD[77:127], mapped)
    Path("x.npy").unlink()
    assert before.align(0).distance == ws.search(OLD[77:127], mapped, checkpoint="progress").distances[0] == 0


@pytest.mark.parametrize("mode", ["r", "r+"])
@pytest.mark.parametrize("seed", range(12))
def test_any_view_of_a_map_reads_the_same_from_its_pickle(mode, seed):
    pick = random.Random(seed).choice
    whole = np.memmap("x.npy", pick(["<f8", ">i2", "u1"]), mode, 128, (40_000, 7), pick("CF"))
    view = whole[pick([np.s_[:], np.s_[5::3], np.s_[::-1]]), pick([np.s_[:], np.s_[1::2], np.s_[::-3], 4])]
    turned = pick([False, True])
    source = pickle.loads(pickle.dumps(open_source(view.T if turned else view, "series", turned)))
    for start, stop in (0, 10**6), (9_000, 9_999), (3, 3):
        assert_array_equal(source.read(start, stop).values, view.reshape(len(view), -1)[start:stop])


def test_an_hdf5_dataset_whose_file_is_replaced():
    for name, values in ("x.h5", OLD), ("other.h5", NEW[:-1]):
        with h5py.File(name, "w") as file:
            file["x"] = values
    with h5py.File("x.h5") as file:
        matches = ws.search(QUERY, file["x"])
        stored = pickle.dumps(matches)
        Path("other.h5").replace("x.h5")
        assert not open_source(file["x"], "series", None).is_portable()
        for each in matches, pickle.loads(stored):
            with changed("x.h5"):
                each.align(0)


def test_a_zarr_array_that_is_written_during_a_search(monkeypatch):
    array = zarr.create_array("x.zarr", shape=OLD.shape, dtype=float, chunks=(400_000,), compressors=None)
    array[:] = OLD
    during_a_search(monkeypatch, lambda: array.__setitem__(slice(None), NEW))
    with changed("x.zarr"):
        ws.search(QUERY, array, threads=1)


def test_pickled_matches_hold_only_the_folder_of_a_zarr_array():
    array = zarr.create_array("x.zarr", name="run/x", data=OLD[:500])
    stored = pickle.dumps(ws.search(OLD[77:127], array))
    assert b"zarr.core" not in stored
    assert pickle.loads(stored).align(0).distance == 0
    array[:] = -OLD[:500]
    with changed("run/x"):
        pickle.loads(stored).align(0)

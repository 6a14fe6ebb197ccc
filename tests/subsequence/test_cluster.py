"""Searches on a real cluster of worker processes on this machine."""

import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

import warpseek as ws
from warpseek.inputs.sources import Chunk, SeekableSource

distributed = pytest.importorskip("distributed")
pytest.importorskip("cloudpickle").register_pickle_by_value(sys.modules[__name__])


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


class Troubled(SeekableSource):
    """A file of samples whose reader meets trouble at sample 30,000. It must never be read by the client."""

    has_times = False

    channel_count = 1

    def __init__(self, series, folder, trouble):
        np.save(folder / "series.npy", series)
        self.length, self.folder, self.trouble, self.client = len(series), Path(folder), trouble, os.getpid()

    def read(self, start, stop):
        assert os.getpid() != self.client
        if start <= 30_000 < stop and not (self.folder / "died").exists():
            if self.trouble == "error":
                raise OSError("the disk is on fire")
            (self.folder / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return Chunk(np.load(self.folder / "series.npy")[start:stop, None])


def hold(kind, series, folder):
    if kind in ("file", "memory map"):
        np.save(path := folder / "series.npy", series)
        return path if kind == "file" else np.load(path, mmap_mode="r")
    if kind in ("hdf5", "writable hdf5"):
        h5py = pytest.importorskip("h5py")
        with h5py.File(folder / "series.h5", "w") as file:
            file["x"] = series
        return h5py.File(folder / "series.h5", "r" if kind == "hdf5" else "r+")["x"]
    if kind == "zarr":
        return pytest.importorskip("zarr").array(series, chunks=7_000, store=folder / "series.zarr")
    if kind == "dask":
        return pytest.importorskip("dask.array").from_array(series, chunks=5_000)
    return iter(np.array_split(series, 9)) if kind == "iterator" else series


@pytest.mark.parametrize("kind", ["array", "file", "memory map", "hdf5", "writable hdf5", "zarr", "dask", "iterator"])
@pytest.mark.parametrize("selection", [{"k": 25}, {"max_distance": 4}])
def test_a_cluster_gives_the_same_matches(kind, selection, client, planted, blocks_of, outcome, tmp_path):
    query, series = planted
    expected = ws.search_many([query, query[:30]], series, **selection)
    with blocks_of(5_000):
        found = ws.search_many([query, query[:30]], hold(kind, series, tmp_path), client=client, **selection)
    assert list(map(outcome, found)) == list(map(outcome, expected))


@pytest.mark.parametrize("slope", [0, 1], ids=["ties", "an ever-better chain"])
def test_top_k_chains_cross_tasks(slope, client, blocks_of, outcome):
    series, options = 1e6 - slope * np.arange(20_000.0), {"k": 7, "normalize": False, "exclusion": 5}
    with blocks_of(3_333):
        found = ws.search([0, 1], series, client=client, **options)
    assert outcome(found) == outcome(ws.search([0, 1], series, **options))


def test_an_address_times_and_a_checkpoint_work_together(client, planted, blocks_of, tmp_path):
    query, series = planted
    timed = {
        "a": pytest.importorskip("pandas").Series(series, np.arange(60_000) / 8),
        "b": hold("file", series, tmp_path),
    }
    with blocks_of(20_000):
        found = ws.search(query, timed, k=9, client=client.scheduler.address, checkpoint=tmp_path / "run.checkpoint")
        assert list(found) == list(ws.search(query, timed, k=9))
        assert list(found) == list(ws.search(query, timed, k=9, checkpoint=tmp_path / "run.checkpoint"))


def test_a_read_error_ends_the_run_with_its_cause(client, planted, blocks_of, tmp_path):
    with blocks_of(5_000), pytest.raises(OSError, match="the disk is on fire"):
        ws.search(planted[0], Troubled(planted[1], tmp_path, "error"), client=client)


def test_a_killed_worker_changes_nothing(client, planted, blocks_of, outcome, tmp_path):
    query, series = planted
    with blocks_of(5_000):
        found = ws.search(query, Troubled(series, tmp_path, "death"), k=25, client=client)
    assert (tmp_path / "died").exists()
    assert outcome(found) == outcome(ws.search(query, series, k=25))


def test_what_is_no_client_is_refused():
    with pytest.raises(TypeError, match=r"client must be a dask\.distributed\.Client"):
        ws.search([1, 2], [1, 2, 3], client=4)

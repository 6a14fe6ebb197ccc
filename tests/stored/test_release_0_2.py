"""What release 0.2.0 stored still opens, and gives what it gave then. The files are never made again."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from stored import samples

import warpseek as ws
from warpseek.subsequence.scanner import Scanner

STORED = Path(__file__).parent / "0.2.0"
EXPECTED = json.loads((STORED / "checkpoints/expected.json").read_text())


def load(name):
    return pickle.loads((STORED / name).read_bytes())


def names_in(folder):
    return sorted(path.stem for path in (STORED / folder).glob("*.pickle"))


@pytest.fixture(autouse=True)
def _beside_the_files(tmp_path, monkeypatch):
    """The pickles name their files by relative paths."""
    monkeypatch.chdir(shutil.copytree(STORED / "files", tmp_path / "files"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_half_finished_checkpoint_resumes_where_it_stopped(name, monkeypatch):
    samples.write_long_files(".")
    checkpoint = shutil.copy(STORED / f"checkpoints/{name}.checkpoint", ".")
    with np.load(checkpoint) as archive:
        [done] = json.loads(archive["header"].tobytes())["done"]
    offsets, scan = [], Scanner.scan
    monkeypatch.setattr(Scanner, "scan", lambda *args, **kw: offsets.append(kw["offset"]) or scan(*args, **kw))
    series, options = samples.checkpointed_searches()[name]
    if name == "table_without_max_gap":  # Its best match spans a pause, which 0.2.0 allowed by default.
        with pytest.raises(ValueError, match="Pass max_gap=None to resume it"):
            ws.search(samples.long_query(), series, checkpoint=checkpoint, **options)
        options["max_gap"] = None
    matches = ws.search(samples.long_query(), series, checkpoint=checkpoint, **options)
    assert matches.starts.tolist() == EXPECTED[name]["starts"]
    assert matches.distances.tolist() == EXPECTED[name]["distances"]
    assert 0 < done == min(offsets) < samples.LENGTH - 128


@pytest.mark.parametrize("name", ["arrays", "frames", "frames_without_max_gap"])
def test_a_monitor_carries_on(name):
    """Each has seen 31 samples, so its match at 20 has yet to settle."""
    import pandas as pd

    monitor, expected = load("monitors.pickle")[name]
    rest = samples.short_series() if name == "arrays" else pd.read_csv("table.csv", parse_dates=["time"])
    assert [*monitor.push(rest[31:]), *monitor.flush()] == expected


@pytest.mark.parametrize("name", names_in("recordings"))
@pytest.mark.parametrize("state", ["unread", "read"])
def test_a_recording_reads_its_file(name, state):
    stored = load(f"recordings/{name}.pickle")
    for recording in stored[state], pickle.loads(pickle.dumps(stored[state])):
        assert_array_equal(np.asarray(recording), stored["values"])
        assert_array_equal(recording.times, stored["times"])
        assert (recording.channels, recording.rate) == (stored["channels"], stored["rate"])
        assert ws.search(stored["values"][2:12], recording).distances[0] == 0


@pytest.mark.parametrize("name", names_in("matches"))
def test_matches_keep_their_columns_and_their_samples(name):
    if name == "zarr" and not hasattr(pytest.importorskip("zarr.core.chunk_grids"), "RegularChunkGrid"):
        pytest.skip("0.2.0 stored Zarr's own pickle, which this release of Zarr cannot load")
    stored = load(f"matches/{name}.pickle")
    for matches in stored["matches"], pickle.loads(pickle.dumps(stored["matches"])):
        columns = matches.columns()
        assert list(columns) == list(stored["columns"])
        for column, values in stored["columns"].items():
            assert_array_equal(columns[column], values)
        assert matches.stats.windows == stored["windows"]
        assert repr(matches).startswith(f"{len(matches)} match")
        if stored["aligns"]:
            assert matches.align(0).distance == matches.distances[0]


def test_an_alignment_warps():
    stored = load("alignment.pickle")
    assert stored["alignment"].distance == stored["distance"]
    assert_array_equal(stored["alignment"].path, stored["path"])
    assert_array_equal(stored["alignment"].warp(), stored["warped"])


def test_each_measure_gives_its_distance():
    cases, _ = samples.cases()
    for measure, distance in load("measures.pickle").values():
        assert ws.distance(cases[0], cases[1], measure=measure) == distance


def test_each_estimator_is_still_fitted():
    stored, queries = load("estimators.pickle"), samples.cases()[0][::-1, ::-1]
    for classifier, labels, shares, neighbors in stored["classifiers"].values():
        assert_array_equal(classifier.predict(queries), labels)
        np.testing.assert_allclose(classifier.predict_proba(queries), shares, rtol=1e-12)
        assert_array_equal(classifier.kneighbors(queries), neighbors)
    for metric, mapped in stored["metrics"].values():
        np.testing.assert_allclose(metric.transform(queries), mapped, atol=1e-9)


def test_public_functions_and_classes_are_themselves():
    stored = load("functions.pickle")
    assert stored == {name: getattr(ws, name) for name in stored}

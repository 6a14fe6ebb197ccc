"""The searches and detections that release 0.3.0 saved or pickled still open, and carry on."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from stored import samples

import warpseek as ws
from warpseek.subsequence import on_threads

STORED = Path(__file__).parent / "0.3.0"
SERIES, PUSHED = samples.walk(2000).astype(float), 1010
QUERY, EXAMPLES = SERIES[1000:1024], {"first": [SERIES[1000:1024]], 2: [SERIES[300:330]]}
MATCHING = {"max_distance": 1.5, "amplitude": (0.5, 2), "fill": 2}
DETECTING = {"max_score": 0.3, "unlike": [SERIES[50:70]], "stretch": (0.9, 1.1)}
CHECKPOINTED = {
    "search": lambda series, **options: ws.search(samples.long_query(), series, k=3, amplitude=(0.5, 2), **options),
    "detect": lambda series, **options: ws.detect([samples.long_query()], series, **DETECTING, **options),
}


def load(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", CHECKPOINTED)
def test_a_half_finished_checkpoint_resumes_where_it_stopped(name, tmp_path, monkeypatch):
    expected = list(CHECKPOINTED[name](samples.stream()))
    checkpoint = shutil.copy(STORED / f"{name}.checkpoint", tmp_path)
    with np.load(checkpoint) as archive:
        [done] = json.loads(archive["header"].tobytes())["done"]
    starts, scan = [], on_threads.scan_block
    monkeypatch.setattr(on_threads, "scan_block", lambda *args: starts.append(args[1].start) or scan(*args))
    assert list(CHECKPOINTED[name](samples.stream(), checkpoint=checkpoint)) == expected
    assert min(each.start for each in expected) < done == min(starts) < samples.LENGTH - 128


@pytest.mark.parametrize("name", ["monitor", "detector"])
def test_a_live_search_carries_on(name):
    live = load(name)
    whole = ws.search(QUERY, SERIES, **MATCHING) if name == "monitor" else ws.detect(EXAMPLES, SERIES, **DETECTING)
    found = [*live.push(SERIES[PUSHED:]), *live.flush()]
    assert found == sorted(whole)[-len(found) :]
    assert 1000 in [each.start for each in found]  # It straddles the save.
    assert live.stats.windows == whole.stats.windows


def test_matches_and_events_keep_their_columns():
    series = {"a": SERIES[:900], "b": SERIES[900:]}
    matches, events = load("matches"), load("events")
    assert list(matches) == list(ws.search(QUERY, series, **MATCHING))
    assert list(events) == list(ws.detect(EXAMPLES, series, **DETECTING))
    assert (events.max_score, set(events.labels), matches.stats.out_of_amplitude > 0) == (0.3, {"first", 2}, True)


@pytest.mark.parametrize("name", ["monitor", "detector", "matches", "events"])
def test_a_later_version_is_refused(name):
    stored = load(name)
    with pytest.raises(ValueError, match="saved in state version 99"):
        object.__new__(type(stored)).__setstate__(stored.__getstate__() | {"version": 99})

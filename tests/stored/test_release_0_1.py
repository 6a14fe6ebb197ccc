"""What release 0.1.0 stored still opens. The files are never made again."""

import pickle
import shutil
from pathlib import Path

import numpy as np

import warpseek as ws

STORED = Path(__file__).parent / "0.1.0"
QUERY, SERIES = [1, 3, 2, 5], np.array([7, 1, 3, 2, 5, 0, 4, 12, 16, 14, 20, 6.0])


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    """It is of a finished search of SERIES with k=2."""
    checkpoint = shutil.copy(STORED / "version1.checkpoint", tmp_path)
    matches = ws.search(QUERY, SERIES, k=2, checkpoint=checkpoint)
    assert matches.starts.tolist() == [1, 7]
    assert matches.stats.windows == 9


def test_a_monitor_of_state_version_1_carries_on():
    """It has max_distance=0.5 and has seen SERIES[:5], so its match at 1 has yet to settle."""
    monitor = pickle.loads((STORED / "version1.monitor").read_bytes())
    assert [*monitor.push(SERIES[5:]).starts, *monitor.flush().starts] == [1, 7]


def test_objects_that_release_0_1_pickled_still_work():
    """The estimators were fitted to `cases`, and the matches are those of QUERY in SERIES with k=2."""
    stored = pickle.loads((STORED / "release_0_1.pickle").read_bytes())
    cases = np.array([np.column_stack([SERIES[at : at + 6], SERIES[::-1][at : at + 6]]) for at in range(6)])
    assert [(match.start, match.stop) for match in stored["matches"]] == [(1, 5), (7, 11)]
    assert stored["alignment"].warp().tolist() == QUERY
    assert (stored["measure"], stored["function"]) == (ws.MDC(3), ws.distance)
    assert "".join(stored["classifier"].predict(cases)) == "aabbab"
    for metric in stored["lmnn"], stored["ldml"]:
        np.testing.assert_allclose(metric.transform(cases), cases @ metric.components_.T, atol=1e-12)

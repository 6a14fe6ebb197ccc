import pickle

import numpy as np
import pytest
from faults.interrupts import interrupted

import warpseek as ws

UNSAVED = {"_scanner", "_owns_selector"}


@pytest.mark.parametrize(("size", "timed"), [(3, False), (150, False), (150, True), (4096, False), (20_000, True)])
def test_a_push_or_flush_that_is_interrupted_can_be_made_again(size, timed, planted):
    query, series = planted
    series = series[4_500:5_400] if size < 1000 else series
    fill = 3 if timed else None
    series = np.where(np.arange(len(series)) % 150 == 149, np.nan, series) if fill else series
    times = np.arange(len(series)) + 10**6 * (np.arange(len(series)) > 480)
    whole = ws.Monitor(query, max_distance=3, fill=fill)
    expected = [*whole.push(series, times if timed else None), *whole.flush()]
    monitor, found, random, stops = ws.Monitor(query, max_distance=3, fill=fill), [], np.random.default_rng(size), 0
    rows = [slice(start, start + size) for start in range(0, len(series), size)]
    pushes = [lambda part=part: monitor.push(series[part], times[part] if timed else None) for part in rows]
    for call in [*pushes, monitor.flush]:
        line, before = 0, dict(vars(monitor))
        while (matches := interrupted(call, line)) is None:
            assert {name for name, value in before.items() if getattr(monitor, name) is not value} <= UNSAVED
            line, stops = line + 1 + int(random.integers(line // 6 + 1)), stops + 1
        found += matches
    assert (found, monitor.stats.windows, monitor.stats.skipped) == (expected, whole.stats.windows, whole.stats.skipped)
    assert len(expected) >= 3
    assert stops > 100


def test_a_refused_first_chunk_leaves_no_trace():
    monitor = ws.Monitor([1, 3, 2, 5], max_distance=0.5)
    before = pickle.dumps(monitor)
    with pytest.raises(ValueError, match="in order"):
        monitor.push([1, 2, 3], [5, 4, 6])
    assert pickle.dumps(monitor) == before

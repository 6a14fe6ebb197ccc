"""Running a join's bands on a Dask cluster. Each worker holds the whole series, and its own thresholds."""

import contextlib
import threading
import time
from collections.abc import Callable, Generator, Iterator
from typing import Any

from ..inputs.arrays import Doubles
from ..inputs.extras import import_extra
from ..runners.cluster import connect, count_cluster_threads, starmap_on_cluster
from .bands import Band, BandScanner, Gatherer
from .join import Join
from .shortlist import Judged, Nearest
from .windows import Windows

_TASK_SECONDS = 2.0  # A task may return a neighbour for every window, so it must do enough to repay sending those.
_TASKS_A_THREAD = 4


class _SharedJoin:
    """Travels as plain arrays, and is measured once on each worker, where its thresholds fall from task to task."""

    def __init__(self, join: Join, thresholds: Doubles) -> None:
        self._join, self._thresholds = join, thresholds
        self._scanner: BandScanner | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._join, self._thresholds)

    def scanner(self) -> BandScanner:
        with self._lock:
            if self._scanner is None:
                windows = Windows(self._join, 1)
                windows.thresholds[:] = self._thresholds
                self._scanner = BandScanner(windows)
            return self._scanner


def run_on_cluster(
    scanner: BandScanner, nearest: Nearest, bands: list[Band], advance: Callable[[int], None], client: Any
) -> Generator[Band | None, None, None]:
    """As `Gatherer.run`."""
    windows, size = scanner.windows, 1

    def tasks(shared: Any, threads: int) -> Iterator[tuple[Any, int, int]]:
        first = 0
        while first < len(bands):
            stop = min(len(bands), first + max(1, min(size, (len(bands) - first) // (_TASKS_A_THREAD * threads))))
            yield shared, bands[first].top, bands[stop - 1].bottom
            first = stop

    with connect(client) as connected:
        threads, dask = count_cluster_threads(connected), import_extra("dask", "cluster", "Running on a cluster")
        # As a task's result, unlike scattered data, the series is still there if every worker that held it dies.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
            shared = connected.submit(_identity, _SharedJoin(windows.join, windows.thresholds.copy()), pure=False)
        with contextlib.closing(starmap_on_cluster(_run_task, tasks(shared, threads), client=connected)) as results:
            for span, judged, seconds_a_band in results:
                size = int(_TASK_SECONDS / (seconds_a_band + 1e-6))
                nearest.add(judged)
                advance(scanner.count_pairs(span))
                yield span


def _identity(shared: _SharedJoin) -> _SharedJoin:
    return shared


def _run_task(shared: _SharedJoin, top: int, bottom: int) -> tuple[Band, Judged, float]:
    scanner = shared.scanner()
    began, nearest, bands = time.perf_counter(), Nearest(scanner.windows.join.count), scanner.bands(top, bottom)
    gatherer = Gatherer(scanner, nearest, 1)
    for _ in gatherer.run(bands, lambda pairs: None):
        pass
    gatherer.settle()
    return Band(top, bottom), nearest.known(), (time.perf_counter() - began) / len(bands)

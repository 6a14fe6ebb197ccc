"""Scanning on a Dask cluster, as the same ordered stream of reports that threads give."""

import contextlib
import itertools
import time
from collections.abc import Generator, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..inputs.arrays import Doubles
from ..inputs.sources import Chunk
from ..kernels.selection import DISTANCE
from ..runners.cluster import connect, count_cluster_threads, starmap_on_cluster
from ..sources.arrays import ArraySource, DaskArray
from .blocks import Block, UnreadSpan, block_size, least_block
from .job import Job
from .on_threads import Candidates, Report, Scanned, scan_block
from .plan import Plan
from .rankings import Windows, floats_of, no_windows
from .scanners import make_scanner
from .selection import keep_best

_TASK_SECONDS = 0.5  # Long enough to hide the scheduler's cost, and short enough to spread thresholds and losses.
_TASK_VALUES = 1 << 25  # Mapped pages count towards a worker's memory limit.
_FASTEST_GROWTH = 32
_RESULT_BYTES = 8 << 20
_BLOCK_VALUES = 1 << 20


class _Result(NamedTuple):
    reports: list[Report]
    thresholds: Doubles
    next_size: int
    """How many windows would make a task of the right size, judging by this one."""


def scan_on_cluster(
    job: Job, parts: Iterable[UnreadSpan | Block], thresholds: Doubles, client: Any
) -> Generator[Report, None, None]:
    with connect(client) as connected:
        maker = _TaskMaker(job, connected)
        # Each task takes the thresholds as they are when it is sent.
        calls = ((job.plan, thresholds.copy(), *task) for part in parts for task in maker.tasks_for(part))
        with contextlib.closing(starmap_on_cluster(_run_task, calls, client=connected)) as results:
            for result in results:
                np.minimum(thresholds, result.thresholds, out=thresholds)
                maker.size = result.next_size
                yield from result.reports


class _TaskMaker:
    """Cuts parts into tasks. Workers read their own samples wherever they can."""

    def __init__(self, job: Job, client: Any) -> None:
        self._job, self._client = job, client
        self._threads = count_cluster_threads(client)
        self.size: int | None = None

    def tasks_for(self, part: UnreadSpan | Block) -> Iterator[tuple[Any, ...]]:
        if isinstance(part, UnreadSpan) and isinstance(part.source, DaskArray) and part.finder is None:
            return self._tasks_for_dask_array(part, part.source)
        if isinstance(part, UnreadSpan) and part.source.is_portable() and part.finder is None:
            return self._tasks_for_span(part)
        if isinstance(part, Block):
            return iter([(_Sealed(part),)])
        blocks = part.blocks(block_size(self._job, part, self._threads), self._job.overlap)
        return ((_Sealed(block),) for block in blocks)

    def _tasks_for_span(self, span: UnreadSpan) -> Iterator[tuple[Any, ...]]:
        start, first_size = span.start, block_size(self._job, span, self._threads)
        while start < span.stop:
            size = self.size or first_size
            share = (span.stop - start) // self._threads  # The last tasks shrink, so that all finish together.
            stop = min(span.stop, start + max(least_block(self._job), size // 4, min(size, share)))
            yield (_Sealed(span._replace(start=start, stop=stop)),)
            start = stop

    def _tasks_for_dask_array(self, span: UnreadSpan, source: DaskArray) -> Iterator[tuple[Any, ...]]:
        for start, stop in itertools.pairwise(source.edges(block_size(self._job, span, self._threads))):
            samples = self._client.compute(source.defer(start, stop + self._job.overlap))
            yield _Sealed(Block(span.track, start, stop, Chunk(np.empty((0, 0))))), samples


class _Sealed:
    """Keeps Dask from searching a task's tuples for its own keys and rebuilding them."""

    def __init__(self, part: UnreadSpan | Block) -> None:
        self.part = part


def _run_task(plan: Plan, thresholds: Doubles, sealed: _Sealed, samples: Any = None) -> _Result:
    began, thresholds, part = time.perf_counter(), thresholds.copy(), sealed.part
    overlap, channels = max(map(len, plan.queries)) - 1, plan.queries[0].shape[1]
    if isinstance(part, UnreadSpan):
        blocks: Iterable[Block] = part.blocks(max(_BLOCK_VALUES // channels, 4 * overlap, 1), overlap)
    elif samples is not None:
        blocks = [part._replace(chunk=ArraySource(samples, part.track.name, False).read(0, len(samples)))]
    else:
        blocks = [part]
    scanner = make_scanner(plan)
    reports = _condense(
        plan, thresholds, (report for block in blocks for report in scan_block(scanner, block, thresholds))
    )
    size = sum(report.windows.nbytes for report in reports if isinstance(report, Candidates))
    growth = min(_FASTEST_GROWTH, _TASK_SECONDS / (time.perf_counter() - began + 1e-9), _RESULT_BYTES / (size + 1))
    return _Result(reports, thresholds, min(int((part.stop - part.start) * growth), _TASK_VALUES // channels))


def _condense(plan: Plan, thresholds: Doubles, reports: Iterable[Report]) -> list[Report]:
    """One report for each ranking and one for the task, without the windows that cannot be among the best k."""
    rankings = plan.rankings
    held: list[list[Windows]] = [[no_windows(ranking)] for ranking in rankings]
    counts, stops, ends = [0] * len(held), [0] * len(held), []
    for report in reports:
        if isinstance(report, Scanned):
            ends.append(report)
            continue
        number, stops[report.ranking] = report.ranking, report.stop
        held[number].append(report.windows)
        counts[number] += len(report.windows)
        if plan.k is not None and counts[number] > 2 * (needed := rankings[number].windows_needed(plan.k)):
            held[number], counts[number] = [keep_best(rankings[number], np.concatenate(held[number]), needed)], needed
            thresholds[number] = min(thresholds[number], floats_of(held[number][0], DISTANCE).max())
    end = ends[-1]._replace(counts=np.sum([end.counts for end in ends], axis=0), pauses=sum(end.pauses for end in ends))
    return [*(Candidates(end.recording, i, np.concatenate(held[i]), stops[i]) for i in range(len(held))), end]

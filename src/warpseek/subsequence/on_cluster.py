"""Scanning on a Dask cluster, as the same ordered stream of reports that threads give."""

import contextlib
import itertools
import time
from collections.abc import Generator, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..inputs.arrays import Doubles
from ..inputs.sources import Chunk
from ..runners.cluster import connect, count_cluster_threads, starmap_on_cluster
from ..sources.arrays import ArraySource, DaskArray
from .blocks import Block, Stretch, block_size, least_block
from .job import Job
from .on_threads import Candidates, Report, Scanned, read_blocks, scan_block
from .scanner import Plan, Scanner
from .selection import NO_WINDOWS, Windows, distances_of, keep_best, windows_needed

_TASK_SECONDS = 0.5  # Long enough to hide the scheduler's cost, and short enough to spread thresholds and losses.
_TASK_VALUES = 1 << 25  # Mapped pages count towards a worker's memory limit.
_FASTEST_GROWTH = 32
_RESULT_BYTES = 8 << 20
_BLOCK_VALUES = 1 << 20


class _Result(NamedTuple):
    reports: list[Report]
    limits: Doubles
    next_size: int
    """How many windows would make a task of the right size, judging by this one."""


def scan_on_cluster(
    job: Job, pieces: Iterable[Stretch | Block], limits: Doubles, client: Any
) -> Generator[Report, None, None]:
    with connect(client) as connected:
        dealer = _Dealer(job, connected)
        # Each task takes the limits as they are when it is sent.
        calls = ((job.plan, limits.copy(), *task) for piece in pieces for task in dealer.deal(piece))
        with contextlib.closing(starmap_on_cluster(_run_task, calls, client=connected)) as results:
            for result in results:
                np.minimum(limits, result.limits, out=limits)
                dealer.size = result.next_size
                yield from result.reports


class _Dealer:
    """Cuts pieces into tasks. Workers read their own samples wherever they can."""

    def __init__(self, job: Job, client: Any) -> None:
        self._job, self._client = job, client
        self._threads = count_cluster_threads(client)
        self.size: int | None = None

    def deal(self, piece: Stretch | Block) -> Iterator[tuple[Any, ...]]:
        if isinstance(piece, Stretch) and isinstance(piece.source, DaskArray):
            return self._deal_dask_array(piece, piece.source)
        if isinstance(piece, Stretch) and piece.source.is_portable():
            return self._deal_stretch(piece)
        return ((_Sealed(block),) for block in read_blocks(self._job, [piece], self._threads))

    def _deal_stretch(self, stretch: Stretch) -> Iterator[tuple[Any, ...]]:
        start, first_size = stretch.start, block_size(self._job, stretch, self._threads)
        while start < stretch.stop:
            size = self.size or first_size
            share = (stretch.stop - start) // self._threads  # The last tasks shrink, so that all finish together.
            stop = min(stretch.stop, start + max(least_block(self._job), size // 4, min(size, share)))
            yield (_Sealed(stretch._replace(start=start, stop=stop)),)
            start = stop

    def _deal_dask_array(self, stretch: Stretch, source: DaskArray) -> Iterator[tuple[Any, ...]]:
        for start, stop in itertools.pairwise(source.edges(block_size(self._job, stretch, self._threads))):
            samples = self._client.compute(source.defer(start, stop + self._job.overlap))
            yield _Sealed(Block(stretch.track, start, stop, Chunk(np.empty((0, 0))))), samples


class _Sealed:
    """Keeps Dask from searching a task's tuples for its own keys and rebuilding them."""

    def __init__(self, piece: Stretch | Block) -> None:
        self.piece = piece


def _run_task(plan: Plan, limits: Doubles, sealed: _Sealed, samples: Any = None) -> _Result:
    began, limits, piece = time.perf_counter(), limits.copy(), sealed.piece
    overlap, channels = max(map(len, plan.queries)) - 1, plan.queries[0].shape[1]
    if isinstance(piece, Stretch):
        blocks: Iterable[Block] = piece.blocks(max(_BLOCK_VALUES // channels, 4 * overlap, 1), overlap)
    elif samples is not None:
        blocks = [piece._replace(chunk=ArraySource(samples, piece.track.name, False).read(0, len(samples)))]
    else:
        blocks = [piece]
    scanner = Scanner(plan)
    reports = _condense(plan, limits, (report for block in blocks for report in scan_block(scanner, block, limits)))
    size = sum(report.windows.nbytes for report in reports if isinstance(report, Candidates))
    growth = min(_FASTEST_GROWTH, _TASK_SECONDS / (time.perf_counter() - began + 1e-9), _RESULT_BYTES / (size + 1))
    return _Result(reports, limits, min(int((piece.stop - piece.start) * growth), _TASK_VALUES // channels))


def _condense(plan: Plan, limits: Doubles, reports: Iterable[Report]) -> list[Report]:
    """One report for each query and one for the task, without the windows that cannot be among the best k."""
    held: list[list[Windows]] = [[NO_WINDOWS] for _ in plan.queries]
    counts, stops, ends = [0] * len(held), [0] * len(held), []
    for report in reports:
        if isinstance(report, Scanned):
            ends.append(report)
            continue
        query, stops[report.query] = report.query, report.stop
        held[query].append(report.windows)
        counts[query] += len(report.windows)
        if plan.k is not None and counts[query] > 2 * (needed := windows_needed(plan.k, plan.exclusions[query])):
            held[query], counts[query] = [keep_best(np.concatenate(held[query]), needed)], needed
            limits[query] = min(limits[query], distances_of(held[query][0]).max())
    end = ends[-1]._replace(counts=np.sum([end.counts for end in ends], axis=0))
    return [*(Candidates(end.recording, i, np.concatenate(held[i]), stops[i]) for i in range(len(held))), end]

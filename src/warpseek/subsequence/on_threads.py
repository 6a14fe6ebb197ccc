"""Scanning blocks on this machine's threads, as one ordered stream of reports."""

import math
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.times import widen_times
from ..runners.threads import chain_in_order
from .blocks import Block, UnreadSpan, block_size, least_block
from .job import Job
from .scanner import Scanner
from .selection import Windows, pack_windows


class Candidates(NamedTuple):
    """A query's next windows within its threshold. With earlier ones, they account for all that start before `stop`."""

    recording: int
    query: int
    windows: Windows
    stop: int


class Scanned(NamedTuple):
    """Every query is done with a recording's windows that start before its sample `stop`."""

    recording: int
    stop: int
    counts: Integers
    pauses: int
    time_type: np.dtype[Any] | None


Report = Candidates | Scanned


def scan_block(scanner: Scanner, block: Block, thresholds: Doubles) -> Iterator[Report]:
    (values, times), track = block.chunk, block.track
    offset = track.origin + block.start
    for query, starts, distances, stop in scanner.scan(
        values, offset=offset, count=block.stop - block.start, breaks=block.breaks(), limits=thresholds
    ):
        yield Candidates(track.number, query, pack_windows(starts, distances, times, offset), stop)
    time_type = None if times is None else widen_times(times[:0]).dtype
    yield Scanned(track.number, block.stop, scanner.take_counts(), block.count_pauses(), time_type)


def read_blocks(
    job: Job, parts: Iterable[UnreadSpan | Block], threads: int, shorten: Callable[[int], int] | None = None
) -> Iterator[Block]:
    for part in parts:
        if isinstance(part, Block):
            yield part
        else:
            yield from part.blocks(block_size(job, part, threads), job.overlap, shorten)


def scan_on_threads(
    job: Job, blocks: Iterable[Block], thresholds: Doubles, threads: int
) -> Generator[Report, None, None]:
    scanners: dict[int, Scanner] = {}

    def scan(block: Block) -> Iterator[Report]:
        if (thread := threading.get_ident()) not in scanners:
            scanners[thread] = Scanner(job.plan)
        return scan_block(scanners[thread], block, thresholds)

    if len(job.sources) > 1 and sum(source.length or math.inf for source in job.sources) <= least_block(job):
        threads = 1
    return chain_in_order(scan, blocks, threads=threads, size=_size)


def _size(report: Report) -> int:
    return report.windows.nbytes if isinstance(report, Candidates) else 0

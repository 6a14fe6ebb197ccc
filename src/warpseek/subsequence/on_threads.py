"""Scanning blocks on this machine's threads, as one ordered stream of reports."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.times import widen_times
from ..runners.threads import chain_in_order
from .blocks import Block, UnreadSpan, block_size, is_viewed, least_block
from .job import Job
from .rankings import Windows
from .scanners import RankingScanner, make_scanner


class Candidates(NamedTuple):
    """A ranking's next windows within its threshold. With earlier ones, they are all that start before `stop`."""

    recording: int
    ranking: int
    windows: Windows
    stop: int


class Scanned(NamedTuple):
    """Every ranking is done with a recording's windows that start before its sample `stop`."""

    recording: int
    stop: int
    counts: Integers
    pauses: int
    time_type: np.dtype[Any] | None


Report = Candidates | Scanned


def scan_block(scanner: RankingScanner, block: Block, thresholds: Doubles) -> Iterator[Report]:
    times, track = block.chunk.times, block.track
    offset = track.origin + block.start
    for ranked in scanner.candidates(block.chunk, offset, block.stop - block.start, block.breaks(), thresholds):
        yield Candidates(track.number, *ranked)
    time_type = None if times is None else widen_times(times[:0]).dtype
    yield Scanned(track.number, block.stop, scanner.take_counts(), block.count_pauses(), time_type)


def read_blocks(
    job: Job, parts: Iterable[UnreadSpan | Block], threads: int, shorten: Callable[[int], int] | None = None
) -> Iterator[Block | UnreadSpan]:
    """A block that any thread can read is left for the one that scans it, since a lone reader cannot feed many."""
    for part in parts:
        if isinstance(part, Block):
            yield part
        elif part.finder is None and part.source.reads_concurrently():
            yield from part.split(block_size(job, part, threads), shorten)
        else:
            yield from part.blocks(block_size(job, part, threads), job.overlap, shorten)


def scan_on_threads(
    job: Job, blocks: Iterable[Block | UnreadSpan], thresholds: Doubles, threads: int
) -> Generator[Report, None, None]:
    scanners: dict[int, RankingScanner] = {}
    lengths = [source.length for source in job.sources]
    known_windows = sum(filter(None, lengths))

    def scan(block: Block | UnreadSpan) -> Iterator[Report]:
        if (thread := threading.get_ident()) not in scanners:
            scanners[thread] = make_scanner(job.plan, known_windows // threads)
        return scan_block(scanners[thread], block if isinstance(block, Block) else block.read(job.overlap), thresholds)

    if len(lengths) > 1 and None not in lengths and known_windows <= least_block(job):
        threads = 1  # Each recording is a block, but even together they are not worth a second thread.
    caller_works = threads > 1 and all(map(is_viewed, job.sources))
    return chain_in_order(scan, blocks, threads=threads, size=_size, caller_works=caller_works)


def _size(report: Report) -> int:
    return report.windows.nbytes if isinstance(report, Candidates) else 0

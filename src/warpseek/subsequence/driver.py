"""Carrying a job through: blocks in, reports out, with a progress bar, a checkpoint and restarts."""

import contextlib
import os
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from ..inputs.sources import Reordered
from ..runners.progress import Progress
from ..sources.joined import JoinedSource
from ..sources.opening import settle_order
from .blocks import Pacer, divide
from .job import Job
from .on_threads import Candidates, Report, Scanned, read_blocks, scan_on_threads
from .tally import Tally

if TYPE_CHECKING:
    from .checkpoints import Checkpoint

Outcome = TypeVar("Outcome")


def run_search(
    job: Job, *, threads: int, client: Any, progress: bool, checkpoint: str | os.PathLike[str] | None
) -> Tally:
    saved = None
    if checkpoint is not None:
        from .checkpoints import Checkpoint

        saved = Checkpoint(checkpoint, job)
    return in_time_order(job, lambda: _attempt(job, threads, client, progress, saved))


def in_time_order(job: Job, attempt: Callable[[], Outcome]) -> Outcome:
    """Make an attempt at the job, and a second if a file turns out partway to need sorting."""
    parts = job.sources[0].parts if isinstance(job.sources[0], JoinedSource) else job.sources
    if not all(part.repeatable for part in parts):  # A stream allows no second attempt.
        settle_order(parts)
    try:
        return attempt()
    except Reordered:
        settle_order(parts)
    return attempt()


def first_samples(job: Job, *, on_cluster: bool = False) -> list[int | None]:
    """For `divide`: 0 for each recording that is best read by position, and None for the others."""
    return [0 if source.seekable and (on_cluster or not source.sequential) else None for source in job.sources]


def _attempt(job: Job, threads: int, client: Any, progress: bool, checkpoint: "Checkpoint | None") -> Tally:
    tally, firsts = Tally(job), first_samples(job, on_cluster=client is not None)
    pieces = divide(job, firsts) if checkpoint is None else checkpoint.resume(tally, firsts)
    if client is None:
        limit = Pacer(job, threads).limit if progress or checkpoint is not None else None
        reports = scan_on_threads(job, read_blocks(job, pieces, threads, limit), tally.limits, threads)
    else:
        from .on_cluster import scan_on_cluster

        reports = scan_on_cluster(job, pieces, tally.limits, client)
    with following(job, reports, progress, sum(tally.done)) as followed:
        for report in followed:
            tally.add(report)
            if checkpoint is not None and isinstance(report, Scanned):
                checkpoint.save_if_due(tally)
    job.require_room(tally.done)
    if checkpoint is not None:
        checkpoint.save(tally)
    return tally


def following(
    job: Job, reports: Generator[Report, None, None], progress: bool, done: int = 0
) -> contextlib.AbstractContextManager[Iterator[Report]]:
    """The reports, with a bar if wanted. Leaving the context stops the work behind them."""
    return contextlib.closing(_with_bar(job, reports, done) if progress else reports)


def _with_bar(job: Job, reports: Generator[Report, None, None], done: int) -> Generator[Report, None, None]:
    lengths = [source.length for source in job.sources]
    total = None if None in lengths else sum(filter(None, lengths))
    with contextlib.closing(reports), Progress(True, total=total, unit="samples", done=done) as bar:
        for report in reports:
            if isinstance(report, Candidates):
                reached = max(done, report.stop - report.recording * job.spacing)
                bar.advance(reached - done)
                done = reached
            elif total is None:
                bar.expect(_estimate_total(job, report, done))
            yield report
        bar.finish()


def _estimate_total(job: Job, report: Scanned, done: int) -> int | None:
    """From the share of the current file that has been read, taking the later files to be like those so far."""
    source = job.sources[report.recording]
    share = report.stop / source.length if source.length else getattr(source, "progress", lambda: None)()
    return round(done * len(job.sources) / (report.recording + share)) if share else None

"""Carrying a job through: its blocks go to threads or a cluster, and their reports, in order, to its state."""

import contextlib
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from ..inputs.options import as_threads
from ..inputs.sources import Reordered
from ..runners.progress import Progress
from ..sources.opening import settle_order
from .blocks import Pacer, divide
from .job import Job
from .on_threads import Report, Scanned, read_blocks, scan_on_threads
from .state import SearchState

if TYPE_CHECKING:
    from .checkpoints import Checkpoint

Outcome = TypeVar("Outcome")


def run_search(job: Job) -> SearchState:
    checkpoint = None
    if job.options.checkpoint is not None:
        from .checkpoints import Checkpoint

        checkpoint = Checkpoint(job.options.checkpoint, job)
    return in_time_order(job, lambda: _attempt(job, checkpoint))


def in_time_order(job: Job, attempt: Callable[[], Outcome]) -> Outcome:
    """Make an attempt at the job, and a second if a file turns out partway to need sorting."""
    parts = job.parts
    if not all(part.repeatable for part in parts):  # A stream allows no second attempt.
        settle_order(parts)
    try:
        outcome = attempt()
    except Reordered:
        settle_order(parts)
        outcome = attempt()
    for part in parts:  # A block of a memory map is a view, so its samples may have changed since it was read.
        part.check_unchanged()
    return outcome


def first_samples(job: Job, *, on_cluster: bool = False) -> list[int | None]:
    """For `divide`: 0 for each recording that is best read by position, and None for the others."""
    return [0 if source.seekable and (on_cluster or not source.sequential) else None for source in job.sources]


def _attempt(job: Job, checkpoint: "Checkpoint | None") -> SearchState:
    threads, client, progress = as_threads(job.options.threads), job.options.client, job.options.progress
    state, firsts = SearchState(job), first_samples(job, on_cluster=client is not None)
    parts = divide(job, firsts) if checkpoint is None else checkpoint.resume(state, firsts)
    is_paced = progress or checkpoint is not None
    if job.plan.device == "cuda":
        from .on_gpu import scan_on_gpu

        reports = scan_on_gpu(job, parts, state.thresholds, threads, is_paced)
    elif client is None:
        shorten = Pacer(job, threads).shorten if is_paced else None
        reports = scan_on_threads(job, read_blocks(job, parts, threads, shorten), state.thresholds, threads)
    else:
        from .on_cluster import scan_on_cluster

        reports = scan_on_cluster(job, parts, state.thresholds, client)
    with following(job, reports, progress, state.done) as followed:
        for report in followed:
            state.add(report)
            if checkpoint is not None and isinstance(report, Scanned):
                checkpoint.save_if_due(state)
    job.require_room(state.done)
    if checkpoint is not None:
        checkpoint.save(state)
    return state


def following(
    job: Job, reports: Generator[Report, None, None], progress: bool, done: Sequence[int]
) -> contextlib.AbstractContextManager[Iterator[Report]]:
    """The reports, with a bar if wanted, which begins at each recording's `done`. Leaving stops the work."""
    return contextlib.closing(_with_bar(job, reports, done) if progress else reports)


def _with_bar(job: Job, reports: Generator[Report, None, None], done: Sequence[int]) -> Generator[Report, None, None]:
    lengths = [source.length for source in job.sources]
    total = None if None in lengths else sum(filter(None, lengths))
    scanned = list(done)
    finished = shown = sum(scanned)
    with contextlib.closing(reports), Progress(True, total=total, unit="samples", done=shown) as bar:
        for report in reports:
            if isinstance(report, Scanned):
                finished += report.stop - scanned[report.recording]
                scanned[report.recording], reached = report.stop, finished
                if total is None:
                    bar.expect(_estimate_total(job, report, reached))
            else:
                reached = report.stop - report.recording * job.spacing
            if reached > shown:
                bar.advance(reached - shown)
                shown = reached
            yield report
        bar.finish()


def _estimate_total(job: Job, report: Scanned, done: int) -> int | None:
    """From the share of the current file that has been read, taking the later files to be like those so far."""
    source = job.sources[report.recording]
    share = report.stop / source.length if source.length else getattr(source, "progress", lambda: None)()
    return round(done * len(job.sources) / (report.recording + share)) if share else None

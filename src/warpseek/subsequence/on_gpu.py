"""A search on the GPU: what it accepts, and its blocks, which are far larger than the CPU's."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..compare.on_gpu import require_supported
from ..inputs.arrays import Doubles
from ..inputs.devices import gpu_refusal
from ..inputs.errors import Option
from ..inputs.options import STANDARDIZED
from ..sources.arrays import ArraySource
from ..sources.gpu_arrays import KINDS, GpuSource, UncopiedSource, in_place, on_host
from .blocks import Block, Pacer, UnreadSpan
from .gpu_filter.filter import FIRST_PART, LARGEST_PART
from .gpu_filter.prepared_query import LONGEST_QUERY, SHORTEST_QUERY
from .gpu_filter.trial import try_filter
from .job import Job, prepare_job
from .on_threads import Report, scan_on_threads
from .options import SearchOptions

# Options are listed, not ruled out, so that a new one is refused until it is known to work here.
_MATCHING = {"k", "max_distance", "window", "measure", "normalize", "exclusion", "ignore", "max_gap"}
_READING = {"fill", "resample", "columns", "join", "channels_first"}
_MOST_THREADS = 4  # Each has a stream, so that its copying and judging overlap the others' kernels.
_VIEWED_WINDOWS, _READ_WINDOWS = 1 << 24, 1 << 22  # In a block of an array, and in one that reading must copy.


def prepare_gpu_job(queries: Mapping[str, Any], series: Any, options: SearchOptions) -> Job:
    """`prepare_job` for arrays that may be on the GPU, which refuses what the GPU filter cannot do."""
    for name in options.non_default().keys() - _MATCHING - _READING:
        raise gpu_refusal("does not take ", Option(name))
    queries = {name: on_host(query, name) for name, query in queries.items()}
    job = prepare_job(queries, in_place(series, "series"), options)
    require_supported(job.plan.measure, options.client)
    if job.plan.normalization != STANDARDIZED:
        raise gpu_refusal(
            "searches only z-normalised windows, so it does not take ", Option("normalize", options.normalize)
        )
    for name, query in zip(queries, job.plan.queries, strict=True):
        if query.shape[1] > 1:
            raise gpu_refusal(f"searches one channel, but {name} has {query.shape[1]}")
        if not SHORTEST_QUERY <= len(query) <= LONGEST_QUERY:
            limits = f"{SHORTEST_QUERY} to {LONGEST_QUERY:,} samples"
            raise gpu_refusal(f"takes a query of {limits}, but {name} has {len(query):,}")
    return job._replace(plan=replace(job.plan, device="cuda"))


def scan_on_gpu(
    job: Job, parts: Iterable[UnreadSpan | Block], thresholds: Doubles, threads: int, is_paced: bool
) -> Generator[Report, None, None]:
    """If it `is_paced`, blocks are kept brief, for a bar or a checkpoint."""
    has_copies = not all(isinstance(source, GpuSource) for source in job.sources)
    threads = min(threads, _MOST_THREADS) if has_copies else 1
    return scan_on_threads(
        job, _read_blocks(job, parts, Pacer(job, threads) if is_paced else None), thresholds, threads
    )


def _read_blocks(job: Job, parts: Iterable[UnreadSpan | Block], pacer: Pacer | None) -> Iterator[Block]:
    done = 0

    def shorten(size: int) -> int:
        # Threads begin their first blocks together, with no threshold, so the blocks grow only gradually.
        size = min(size, max(FIRST_PART, done))
        return size if pacer is None else pacer.shorten(size)

    for part in parts:
        blocks: Iterable[Block]
        if isinstance(part, Block):
            blocks = [part]
        elif isinstance(part.source, GpuSource):
            blocks = part._replace(source=UncopiedSource(part.source)).blocks(LARGEST_PART, job.overlap, shorten)
        else:
            size = _VIEWED_WINDOWS if type(part.source) is ArraySource else _READ_WINDOWS
            blocks = part.blocks(size, job.overlap, shorten)
        for block in blocks:
            dtype = block.chunk.values.dtype
            try_filter(dtype if dtype in KINDS else KINDS[0])
            done += block.stop - block.start
            yield block

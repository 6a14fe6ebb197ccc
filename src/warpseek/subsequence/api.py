"""Finding where short patterns occur in long series."""

import itertools
import os
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from ..inputs.arrays import as_samples
from ..inputs.columns import Columns
from ..inputs.options import Normalize, Window, as_threads
from ..inputs.sources import Source
from ..inputs.times import Duration
from ..measures import Measure
from ..sources.frames import is_frame
from .driver import run_search
from .job import Ignore, prepare_job
from .matches import Matches, Searched


def search(
    query: Any,
    series: Any,
    *,
    k: int | None = None,
    max_distance: float | None = None,
    window: Window = 0.05,
    measure: str | Measure = "dtw",
    normalize: Normalize = True,
    exclusion: int | None = None,
    ignore: Ignore | None = None,
    max_gap: Duration | None = None,
    columns: Columns | None = None,
    join: bool = False,
    channels_first: bool | None = None,
    threads: int | None = None,
    progress: bool = False,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Matches:
    """The windows of `series` that are nearest to `query`, exactly as brute force would find them.

    Windows are ordered by distance and then start, and each is taken if it keeps `exclusion` from those taken before.
    A window that holds NaN, infinity or a masked value is skipped.

    Args:
        query: Shape (time,) or (time, channels): an array, a data frame, a recording or a path.
        series: The same; an HDF5, Zarr or Dask array; or an iterator of chunks. A list of paths or a dict of series
            gives one ranking of them all.
        k: The most matches to return. With neither `k` nor `max_distance`, the best one.
        max_distance: The greatest distance of a match, inclusive.
        window: How far time may warp: an int is samples, a float is a share of the query, and None is no limit.
        measure: "dtw", "euclidean", "mdc" or `MDC(context=...)`.
        normalize: True z-normalises each channel of each window, "center" subtracts only its mean, False does neither.
        exclusion: The least gap between two matches' starts. The default is half the query's length, rounded up.
        ignore: (start, stop) spans that no match may overlap. For several recordings, a dict of spans by name or
            position.
        max_gap: Skip windows that span a longer pause in time: seconds, a timedelta, or text such as "90min".
        columns: The channels to compare, by name or position. The default is those that the query names, or all.
        join: Whether several recordings are consecutive parts of one, so that a match may span two.
        channels_first: True if arrays are laid out (channels, time).
        threads: The default is every core that this process may use.
        progress: Show a bar on standard error.
        client: A Dask client, or a scheduler's address, to run on.
        checkpoint: A file to save progress in, and to resume from if it exists.

    >>> ws.search([1, 3, 2, 5], [7, 1, 3, 2, 5, 0, 4, 12, 16, 14, 20, 6], k=2).starts
    array([1, 7])
    """
    options = dict(locals())
    return _search({"query": options.pop("query")}, **options)[0]


def search_many(
    queries: Iterable[Any],
    series: Any,
    *,
    k: int | None = None,
    max_distance: float | None = None,
    window: Window = 0.05,
    measure: str | Measure = "dtw",
    normalize: Normalize = True,
    exclusion: int | None = None,
    ignore: Ignore | None = None,
    max_gap: Duration | None = None,
    columns: Columns | None = None,
    join: bool = False,
    channels_first: bool | None = None,
    threads: int | None = None,
    progress: bool = False,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> list[Matches]:
    """What `search` gives for each query, in one pass over the series.

    `queries` is a list of queries of any lengths with the same channels, or an array of shape (queries, time) or
    (queries, time, channels). Trailing NaN is padding. The options are those of `search`.

    >>> [matches.starts for matches in ws.search_many([[1, 3, 2], [9, 0]], [7, 1, 3, 2, 5, 0])]
    [array([1]), array([0])]
    """
    options = dict(locals())
    return _search(_name_queries(options.pop("queries"), channels_first), **options)


def _name_queries(queries: Any, channels_first: bool | None) -> dict[str, Any]:
    if not isinstance(queries, Iterable) or isinstance(queries, str | Mapping | Source) or is_frame(queries):
        raise TypeError(f"queries must be a list or an array of queries, but got a {type(queries).__name__}.")
    listed = list(queries)
    if not listed:
        raise ValueError("queries is empty. It needs at least one query.")
    names = [f"query {number}" for number in range(len(listed))] if len(listed) > 1 else ["query"]
    return {name: _unpadded(query, name, channels_first) for name, query in zip(names, listed, strict=True)}


def _unpadded(query: Any, name: str, channels_first: bool | None) -> Any:
    if isinstance(query, Real):
        raise ValueError(f"queries must hold series, but holds the number {query}. For one query, use search.")
    if not isinstance(query, np.ndarray | list | tuple):
        return query
    samples = as_samples(query, name, channels_first)
    present = np.flatnonzero((samples == samples).any(axis=1))
    samples = samples[: present[-1] + 1] if len(present) else samples
    return samples.T if channels_first else samples


def _search(
    queries: Mapping[str, Any],
    series: Any,
    *,
    threads: int | None,
    progress: bool,
    client: Any,
    checkpoint: Any,
    **options: Any,
) -> list[Matches]:
    threads = as_threads(threads)
    job = prepare_job(queries, series, **options)
    tally = run_search(job, threads=threads, client=client, progress=progress, checkpoint=checkpoint)
    origins = [0, *itertools.accumulate(length + job.spacing for length in tally.done[:-1])]
    searched = Searched(job.plan, job.sources, job.labels, origins, tally.time_types)
    return [
        Matches(selector.finish(), searched, query, sum(tally.done), tally.counts[query])
        for query, selector in enumerate(tally.selectors)
    ]

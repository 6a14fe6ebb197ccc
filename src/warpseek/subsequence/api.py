"""Finding where short patterns occur in long series."""

import os
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from ..inputs.arrays import as_samples
from ..inputs.columns import Columns
from ..inputs.devices import Device
from ..inputs.durations import Duration
from ..inputs.filling import Fill
from ..inputs.options import Normalize, Window
from ..inputs.pauses import GivenMaxGap
from ..inputs.sources import Source
from ..measures import Measure
from ..sources.frames import is_frame
from ..sources.rates import Resample
from .driver import run_search
from .ignored import Ignore
from .job import prepare_job
from .matches import Matches
from .options import Range, SearchOptions
from .searched import Searched


def search(
    query: Any,
    series: Any,
    *,
    k: int | None = None,
    max_distance: float | None = None,
    window: Window | Duration = 0.05,
    measure: str | Measure = "dtw",
    normalize: Normalize = True,
    exclusion: int | Duration | None = None,
    amplitude: Range | None = None,
    ignore: Ignore | None = None,
    max_gap: GivenMaxGap = "auto",
    fill: Fill | None = None,
    resample: Resample | None = None,
    columns: Columns | None = None,
    join: bool = False,
    channels_first: bool | None = None,
    threads: int | None = None,
    device: Device = "cpu",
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
        window: How far time may warp: an int is samples, a float is a share of the query, text such as "2h" is a
            length of time, and None is no limit.
        measure: A name such as "dtw", "euclidean" or "mdc", or a measure such as `DTW(penalty=0.1)`.
        normalize: True z-normalises each channel of each window, "center" subtracts only its mean, False does neither.
        exclusion: The least spacing of two matches' starts, in samples or as a length of time. The default is half
            the query's length, rounded up.
        amplitude: (low, high). Only windows whose standard deviation is within these multiples of the query's can
            match. With several channels, it is the root of their summed variances.
        ignore: (start, stop) spans that no match may overlap. For several recordings, a dict of spans by name or
            position.
        max_gap: No match spans a pause in time. "auto" finds the outages; seconds, a timedelta or text such as "90min"
            is the longest step that is no pause; and None takes all rows as consecutive.
        fill: Interpolate gaps of up to so many samples or so long a time, in the query too. "linear" has no limit.
        resample: A step such as "30min" puts the query and the series on that even grid, in which positions then count.
            "query" brings only the query to the series' rate.
        columns: The channels to compare, by name or position. The default is those that the query names, or all.
        join: Whether several recordings are consecutive parts of one, so that a match may span two.
        channels_first: True if arrays are laid out (channels, time).
        threads: The default is every core that this process may use.
        device: "cuda" finds the same matches on an NVIDIA GPU, for one z-normalised channel under DTW or "euclidean".
        progress: Show a bar on standard error.
        client: A Dask client, or a scheduler's address, to run on.
        checkpoint: A file to save progress in, and to resume from if it exists.

    >>> ws.search([1, 3, 2, 5], [7, 1, 3, 2, 5, 0, 4, 12, 16, 14, 20, 6], k=2).starts
    array([1, 7])
    """
    return find_matches({"query": query}, series, SearchOptions.of(locals()))[0]


def search_many(
    queries: Iterable[Any],
    series: Any,
    *,
    k: int | None = None,
    max_distance: float | None = None,
    window: Window | Duration = 0.05,
    measure: str | Measure = "dtw",
    normalize: Normalize = True,
    exclusion: int | Duration | None = None,
    amplitude: Range | None = None,
    ignore: Ignore | None = None,
    max_gap: GivenMaxGap = "auto",
    fill: Fill | None = None,
    resample: Resample | None = None,
    columns: Columns | None = None,
    join: bool = False,
    channels_first: bool | None = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: bool = False,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> list[Matches]:
    """What `search` gives for each query, in one pass over the series.

    The options are those of `search`.

    Args:
        queries: A list of queries of any lengths with the same channels, or an array of shape (queries, time) or
            (queries, time, channels). Trailing NaN is padding.
        series: As in `search`.

    >>> [matches.starts for matches in ws.search_many([[1, 3, 2], [9, 0]], [7, 1, 3, 2, 5, 0])]
    [array([1]), array([0])]
    """
    return find_matches(name_queries(queries, channels_first), series, SearchOptions.of(locals()))


def name_queries(queries: Any, channels_first: bool | None) -> dict[str, Any]:
    """Each query, by what messages call it."""
    if not isinstance(queries, Iterable) or isinstance(queries, str | Mapping | Source) or is_frame(queries):
        raise TypeError(f"queries must be a list or an array of queries, but got a {type(queries).__name__}.")
    listed = list(queries)
    if not listed:
        raise ValueError("queries is empty. It needs at least one query.")
    if numbers := [query for query in listed if isinstance(query, Real)]:
        raise ValueError(f"queries must hold series, but holds the number {numbers[0]}. For one query, use search.")
    names = [f"query {number}" for number in range(len(listed))] if len(listed) > 1 else ["query"]
    return {name: unpadded(query, name, channels_first) for name, query in zip(names, listed, strict=True)}


def unpadded(query: Any, name: str, channels_first: bool | None) -> Any:
    if not isinstance(query, np.ndarray | list | tuple):
        return query
    samples = as_samples(query, name, channels_first)
    present = np.flatnonzero((samples == samples).any(axis=1))
    samples = samples[: present[-1] + 1] if len(present) else samples
    return samples.T if channels_first else samples


def find_matches(queries: Mapping[str, Any], series: Any, options: SearchOptions) -> list[Matches]:
    if options.device == "cuda":
        from .on_gpu import prepare_gpu_job

        job = prepare_gpu_job(queries, series, options)
    else:
        job = prepare_job(queries, series, options)
    state = run_search(job)
    searched = Searched.of(job, state)
    return [
        Matches(selector.finish(), searched, query, sum(state.done), state.counts[query])
        for query, selector in enumerate(state.selectors)
    ]

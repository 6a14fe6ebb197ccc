"""Every window's distance."""

from typing import Any

import numpy as np

from ..inputs.arrays import Doubles
from ..inputs.columns import Columns
from ..inputs.durations import Duration
from ..inputs.filling import Fill
from ..inputs.memory import require_memory
from ..inputs.options import Normalize, Window, as_threads
from ..inputs.pauses import GivenMaxGap
from ..kernels.selection import DISTANCE, START
from ..measures import Measure
from ..sources.rates import Resample
from .blocks import divide
from .driver import first_samples, following, in_time_order
from .ignored import Ignore
from .job import Job, prepare_job
from .on_threads import Candidates, read_blocks, scan_on_threads
from .options import Range, SearchOptions
from .rankings import floats_of

_WINDOWS_IN_FLIGHT = 1 << 19  # Every window is reported, and threads that get far ahead have to wait.


def distance_profile(
    query: Any,
    series: Any,
    *,
    window: Window | Duration = 0.05,
    measure: str | Measure = "dtw",
    normalize: Normalize = True,
    amplitude: Range | None = None,
    ignore: Ignore | None = None,
    max_gap: GivenMaxGap = "auto",
    fill: Fill | None = None,
    resample: Resample | None = None,
    columns: Columns | None = None,
    join: bool = False,
    channels_first: bool | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> Doubles:
    """The distance from `query` to the window at each start: shape (len(series) - len(query) + 1,).

    A skipped window has infinity. Nothing is pruned, so to find matches `search` is far faster. The options are those
    of `search`.

    Args:
        query: As in `search`.
        series: One recording, of any kind that `search` takes.

    >>> ws.distance_profile([2, 2, 2, 2], [1, 9, 4, 4, 4, 4, 0])
    array([2., 2., 0., 2.])
    """
    job = prepare_job({"query": query}, series, SearchOptions.of(locals() | {"max_distance": np.inf, "exclusion": 1}))
    if len(job.sources) > 1:
        raise ValueError(
            f"A profile is of one recording, but series has {len(job.sources)}. "
            "Ask for each in turn, or pass join=True if they are consecutive parts of one."
        )
    return in_time_order(job, lambda: _fill_profile(job, as_threads(threads), progress))


def _fill_profile(job: Job, threads: int, progress: bool) -> Doubles:
    profile = _lengthen(np.empty(0), (job.sources[0].length or 0) - job.overlap)
    most = max(1, _WINDOWS_IN_FLIGHT // (2 * threads))
    blocks = read_blocks(job, divide(job, first_samples(job)), threads, lambda size: min(size, most))
    samples = 0
    with following(job, scan_on_threads(job, blocks, np.full(1, np.inf), threads), progress, [0]) as reports:
        for report in reports:
            if not isinstance(report, Candidates):
                samples = report.stop
            elif len(report.windows):
                starts = report.windows[:, START]
                first, stop = int(starts[0]), int(starts[-1]) + 1
                if stop > len(profile):
                    profile = _lengthen(profile, stop + stop // 4)
                places = slice(first, stop) if stop - first == len(starts) else starts  # A slice is far quicker.
                profile[places] = floats_of(report.windows, DISTANCE)
    job.require_room([samples])
    return _lengthen(profile, samples - job.overlap)[: samples - job.overlap]


def _lengthen(profile: Doubles, length: int) -> Doubles:
    if length <= len(profile):
        return profile
    require_memory(8 * length, f"A profile of {length:,} windows", "To find matches, use search, which needs little.")
    longer = np.full(length, np.inf)
    longer[: len(profile)] = profile
    return longer

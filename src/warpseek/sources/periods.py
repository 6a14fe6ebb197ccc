"""Cutting a recording into periods of one length, such as its days."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.durations import Duration, as_seconds, is_duration
from ..inputs.errors import Option, OptionError
from ..inputs.sources import Chunk, Source

_MONDAY = np.datetime64("1970-01-05")
_LEAST_SHARE = 0.9  # A day on which the clocks go forward has 23 hours, and is whole.


class Periods(NamedTuple):
    """The periods that are whole, and how many others there were."""

    cases: list[Doubles]
    starts: Integers
    """The position of each one's first sample."""
    times: NDArray[Any] | None
    """When each begins, if it was cut by time."""
    short: int
    with_gaps: int


def cut_periods(source: Source, samples: Chunk, every: int | Duration, offset: int | Duration | None = None) -> Periods:
    """Cut all of a source's samples, in time order, every so many samples or at the multiples of a duration.

    Dates are counted from a Monday's midnight, and other times from 0; `offset` moves those boundaries later. A period
    is short if it has under 90% of the samples that is usual, which is the upper quartile of the periods' sizes.
    """
    values = samples.values
    if offset is not None and is_duration(offset) != is_duration(every):
        raise OptionError(Option("every"), " and ", Option("offset"), " must both be times, or both be samples.")
    if is_duration(every):
        numbers, times = _number_by_time(source, samples, every, as_seconds(offset or "0s", "offset"))  # type: ignore[arg-type]
    else:
        numbers, times = (np.arange(len(values)) - (offset or 0)) // every, None  # type: ignore[operator]
    starts = np.flatnonzero(np.r_[True, numbers[1:] != numbers[:-1]])
    sizes = np.diff(starts, append=len(values))
    is_short = sizes < (every if times is None else _LEAST_SHARE * np.quantile(sizes, 0.75, method="higher"))
    has_gap = ~np.logical_and.reduceat(np.isfinite(values).all(axis=1), starts) & ~is_short
    starts, sizes = starts[~is_short & ~has_gap], sizes[~is_short & ~has_gap]
    cases = [values[start : start + size] for start, size in zip(starts.tolist(), sizes.tolist(), strict=True)]
    return Periods(cases, starts, None if times is None else times[starts], int(is_short.sum()), int(has_gap.sum()))


def _number_by_time(
    source: Source, samples: Chunk, every: Duration, offset: float
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each sample's period, and when that begins."""
    times, seconds = samples.times, as_seconds(every, "every")
    if not 1e-6 <= seconds <= 1e10 or offset > 1e10:
        raise OptionError(Option("every"), " and ", Option("offset"), " must be between 1us and 300 years.")
    if times is None and source.rate:
        times = np.arange(len(samples.values)) / source.rate
    if times is None or source.has_other_units:
        raise OptionError(
            Option("every", every),
            f" is a length of time, but {source.name} has no dates, seconds or rate. Give a number of samples, or its ",
            Option("rate"),
            ".",
        )
    if times.dtype.kind not in "Mm":
        numbers = np.floor((times - offset) / seconds * (1 + 1e-14) + 1e-9)  # 0.3 / 0.1 falls just short of 3.
        return numbers, numbers * seconds + offset
    step, shift = (np.timedelta64(round(length * 1e6), "us") for length in (seconds, offset))
    origin: Any = _MONDAY + shift if times.dtype.kind == "M" else shift
    numbers = (times.astype(origin.dtype) - origin) // step
    return numbers, origin + numbers * step

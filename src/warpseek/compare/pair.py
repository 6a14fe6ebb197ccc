"""The distance between two series."""

import math
from typing import Any

import numpy as np

from ..inputs.arrays import Doubles, as_samples, as_series
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.options import RAW, Normalize, Window, as_normalization
from ..measures import Measure, Relax, as_measure
from ..measures.limits import has_path
from ..measures.names import needs_search
from ..sources.collections import as_arrays
from .pair_solver import LEAST_DISTANCE, pairs_of, total_distance
from .short_pairs import shortcut


def distance(
    x: Any,
    y: Any,
    *,
    measure: str | Measure = "dtw",
    window: Window | Duration = None,
    relax: Relax = None,
    normalize: Normalize = False,
    channels_first: bool | None = None,
) -> float:
    """The distance between two series: by default, the root of the squared differences summed along DTW's path.

    Args:
        x, y: Shape (time,) or (time, channels), of any lengths, without gaps: arrays, data frames or recordings.
            Trailing samples that are NaN in every channel are padding.
        measure: "dtw", "euclidean", "dtw_independent", "ddtw", "mdc", "wdtw", "msm", "twe", "erp", "lcss", or an
            object such as `DTW(cost="cosine")` or `MDC(context=9)`.
        window: The band's radius: an int in samples, a float as a share of the shorter length, a duration such as
            "2h" for series with times or a rate, or None for no limit. `Itakura()` is a parallelogram instead.
        relax: How many samples may go unmatched at each end: (x_start, x_end, y_start, y_end), or one int for all
            four. "y" matches x to any stretch of y.
        normalize: True to z-normalise each channel of each series, "center" to subtract only its mean.
        channels_first: True for series of shape (channels, time).

    >>> ws.distance([0, 1, 2], [0, 0, 1, 5])
    3.0
    """
    if channels_first is None and relax is None and (quick := shortcut(x, y, measure, window, normalize)):
        found = quick.distance(x, y)
        if LEAST_DISTANCE <= found < math.inf:  # A gap fails this too, and the long way reports it.
            return found
    measure, normalization = checked_options(measure, window, relax, normalize)
    x, y, window = as_arrays(x, y, window, channels_first)
    x, y, radius = checked_pair(x, y, measure, window, channels_first)
    return total_distance(pairs_of(x, y, measure, radius, normalization))


def checked_options(measure: str | Measure, window: object, relax: Relax, normalize: Normalize) -> tuple[Measure, int]:
    """The measure with its paths' limits, and the normalisation."""
    measure, normalization = as_measure(measure, window, relax), as_normalization(normalize)
    if measure.relax == "y" and normalization != RAW:
        raise needs_search(Option("normalize"))
    return measure, normalization


def checked_pair(
    x: Any, y: Any, measure: Measure, window: Window, channels_first: bool | None
) -> tuple[Doubles, Doubles, int]:
    """Two clean series that the measure can compare, and their radius."""
    x = as_series(x, "x", channels_first, padded=True)
    y = _borrowed(y, channels_first) if measure.relax == "y" else as_series(y, "y", channels_first, padded=True)
    if x.shape[1] != y.shape[1]:
        raise ValueError(
            f"x and y must have the same channels, but as (time, channels) x has shape {x.shape} and y has shape "
            f"{y.shape}. Pass the same channels of each."
        )
    rows, columns = len(x), len(y)
    shorter = min(rows, columns)
    measure.require_length(shorter, "x" if rows == shorter else "y")
    measure.require_comparable(rows, "x", columns, "y")
    require_path(measure, rows, "x", columns, "y")
    return x, y, measure.radius(window, shorter)


def _borrowed(y: Any, channels_first: bool | None) -> Doubles:
    """`as_series`, but with no copy or mask of a long y that the kernels can read where it lies."""
    samples = as_samples(y, "y", channels_first)
    if samples.dtype == np.float64 and samples.flags.c_contiguous and np.isfinite([samples.min(), samples.max()]).all():
        return samples
    return as_series(samples, "y", False, padded=True)


def require_path(measure: Measure, length: int, name: str, other_length: int, other_name: str) -> None:
    if measure.itakura is not None and not has_path(measure.region, length, other_length):
        raise OptionError(
            f"{name} has {length} samples and {other_name} has {other_length}, which leaves no path in Itakura's "
            f"parallelogram of slope {measure.itakura.slope:g}. Raise the slope, or pass a band as ",
            Option("window"),
            ".",
        )

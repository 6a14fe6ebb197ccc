"""The ridge classifier's own views of a series, each of which makes a different distance meaningful.

The constants were settled on half of the sets in docs/classify.md. Do not tune them on the half that it reports.
"""

from collections.abc import Collection as Names
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd

from ..inputs.arrays import Doubles
from ..inputs.collections import Collection
from ..kernels.filter_bank import LANES, TAPS, count_above, fill_responses
from ..kernels.structs import Singles
from .cases import resampled

VIEWS = ("warped", "lockstep", "orderless", "piecewise")
WARPED_WINDOW = 0.25

Statistics = dict[str, NDArray[Any]]
"""What the views have measured of the training set, by name."""

_POINTS = 64  # The warped and lockstep views average a longer series down to this length.
_LEVELS, _SEGMENTS = 8, 4
_DILATION_RATIO = 1.25
_MOST_WARPED_CHANNELS = 8
_MOST_LOCKSTEP_FEATURES = 1 << 14
_MOST_FILTERINGS = 96  # Pairs of a channel and a dilation.
_LEVEL_SAMPLE = 2048
_COSINES = np.cos(np.pi * np.arange(1, TAPS)[:, None] * (np.arange(TAPS) + 0.5) / TAPS).astype(np.float32)
_IDENTITY = np.eye(TAPS, dtype=np.float32)[[TAPS // 2]]


def describe(cases: Collection, names: Names[str], statistics: Statistics) -> dict[str, Singles]:
    """The named views of the cases: (cases, time, features) for "warped", and otherwise (cases, features).

    A statistic that is missing is measured on these cases and added, so the first call must be for training cases.
    """
    length = int(statistics.setdefault("length", np.median(cases.lengths, keepdims=True))[0])
    if (cases.lengths == length).all():
        values = cases.values.reshape(len(cases), length, cases.channels)
    else:
        values = np.array([resampled(series, length) for series in cases])
    X = _standardized(values, "channels", statistics, axis=(0, 1))
    views = {}
    if "warped" in names:
        short = _principal_channels(_shrunk(X, _POINTS), statistics)
        slopes = _standardized(_shifted(short, 1) - _shifted(short, -1), "slopes", statistics, axis=(0, 1))
        views["warped"] = np.concatenate((short, slopes), axis=2)
    if "lockstep" in names:
        views["lockstep"] = np.arcsinh(2 * _standardized(_differences(X), "lockstep", statistics))
    if "orderless" in names or "piecewise" in names:
        counts = _response_counts(X, statistics)
        if "orderless" in names:
            views["orderless"] = _standardized(counts.sum(axis=2), "orderless", statistics)
        if "piecewise" in names:
            views["piecewise"] = _standardized(counts[:, 1::2].reshape(len(X), -1), "piecewise", statistics)
    return views


def _standardized(X: Doubles | Singles, name: str, statistics: Statistics, axis: tuple[int, ...] = (0,)) -> Singles:
    """X less the training set's mean, over its deviation. A feature that was constant there is 0."""
    if name not in statistics:
        peaks = np.maximum(np.abs(X).max(axis=axis), np.finfo(X.dtype).tiny)  # Dividing by these, no square overflows.
        means, deviations = (X / peaks).mean(axis=axis), (X / peaks).std(axis=axis)
        varies = deviations > 16 * np.finfo(X.dtype).eps
        statistics[name] = np.array([peaks, means, np.where(varies, deviations, np.inf)], dtype=X.dtype)
    peaks, means, deviations = statistics[name]
    with np.errstate(over="ignore"):  # A new case may be any multiple of the training set's.
        return ((np.clip(X / peaks, -1e6, 1e6) - means) / deviations).astype(np.float32, copy=False)


def _principal_channels(X: Singles, statistics: Statistics) -> Singles:
    """DTW's time grows with the channels, so of many it gets the combinations that vary most in the training set."""
    if X.shape[2] <= _MOST_WARPED_CHANNELS:
        return X
    if "principal axes" not in statistics:
        samples = X.reshape(-1, X.shape[2])
        samples = samples[:: len(samples) // 4096 | 1].astype(np.float64)
        axes = randomized_svd(samples, _MOST_WARPED_CHANNELS, random_state=0)[2]
        statistics["principal axes"] = axes.T.astype(np.float32)
    return X @ statistics["principal axes"]


def _shrunk(X: Singles, length: int) -> Singles:
    """The means of `length` stretches of time, if the series are longer than that."""
    if X.shape[1] <= length:
        return X
    edges = np.arange(length + 1) * X.shape[1] // length
    return np.add.reduceat(X, edges[:-1], axis=1) / np.diff(edges).astype(np.float32)[:, None]


def _shifted(X: Singles, lag: int) -> Singles:
    """x[t + lag], repeating the ends."""
    return X.take(np.arange(X.shape[1]) + lag, axis=1, mode="clip")


def _differences(X: Singles) -> Singles:
    """The values, and their first and second differences at lags 1, 2, 4, ... up to a quarter of the length."""
    lags = [1 << power for power in range((X.shape[1] // 4).bit_length())]
    points = int(np.clip(_MOST_LOCKSTEP_FEATURES // ((1 + 2 * len(lags)) * X.shape[2]), 1, _POINTS))
    parts = [_shrunk(X, points)]
    for lag in lags:
        ahead = _shifted(X, lag) - X
        parts += _shrunk(ahead, points), _shrunk(ahead + _shifted(X, -lag) - X, points)
    return np.concatenate(parts, axis=1).reshape(len(X), -1)


def _response_counts(X: Singles, statistics: Statistics) -> Singles:
    """Shape (cases, features, segments): how often a filter's response is above one of its levels in each segment.

    The levels are quantiles of the training set's responses, so the counts trace each case's own distribution.
    """
    cases, length, channels = X.shape
    edges, width = np.arange(_SEGMENTS + 1) * length // _SEGMENTS, (length // LANES + 2) * LANES
    margin = TAPS // 2 * max(1, length // (TAPS - 1))
    padded, responses = np.zeros((cases, width + 2 * margin), np.float32), np.empty(cases * TAPS * width, np.float32)
    counts = []
    for channel, dilation, taps in _filterings(length, channels):
        padded[:, margin : margin + length] = X[:, :, channel]
        found = responses[: cases * len(taps) * width].reshape(cases, len(taps), width)
        fill_responses(padded, margin - TAPS // 2 * dilation, taps, dilation, found)
        if (name := f"levels of channel {channel} at dilation {dilation}") not in statistics:
            statistics[name] = _levels(found, length)
        counts.append(np.empty((cases, len(taps), _LEVELS, _SEGMENTS), np.float32))
        count_above(found, statistics[name], edges, counts[-1])
    return np.concatenate(counts, axis=1).reshape(cases, -1, _SEGMENTS)


def _filterings(length: int, channels: int) -> Iterator[tuple[int, int, Singles]]:
    """Each channel, dilation and set of filters. Dilation 0 stands for the values themselves."""
    widest = max(1, length // (TAPS - 1))
    steps = int(np.log(widest + 0.5) / np.log(_DILATION_RATIO)) + 1
    dilations = [0, *sorted({int(_DILATION_RATIO**step) for step in range(steps)})]
    # Of too many, take a seeded sample, since an even stride could fall in step with the channels.
    lots = np.random.PCG64(0).random_raw(channels * len(dilations))
    for number in np.sort(lots.argsort()[:_MOST_FILTERINGS]).tolist():
        channel, step = divmod(number, len(dilations))
        yield channel, dilations[step], _COSINES if step else _IDENTITY


def _levels(responses: Singles, length: int) -> Singles:
    """Shape (filters, levels): evenly spaced quantiles of a sample of each filter's responses."""
    places = np.arange(len(responses) * length, dtype=np.uint64)[:_LEVEL_SAMPLE]
    if len(places) == _LEVEL_SAMPLE:
        places = np.random.PCG64(0).random_raw(_LEVEL_SAMPLE) % np.uint64(len(responses) * length)
    cases, samples = np.divmod(places.astype(np.intp), length)
    ordered = np.sort(responses[cases, :, samples].T, axis=1)
    quantiles = ordered[:, (2 * np.arange(_LEVELS) + 1) * len(places) // (2 * _LEVELS)]
    return np.ascontiguousarray(quantiles + np.float32(1e-4))  # Above the rounding errors of a flat stretch's 0.

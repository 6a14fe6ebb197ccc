"""How one series warps onto another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.durations import Duration
from ..inputs.options import Normalize, Window, as_normalization
from ..measures import Measure, as_measure
from ..sources.collections import as_arrays
from .pair import checked_pair
from .pair_solver import pairs_of
from .paths import find_path
from .tables import normalized

_HEADROOM = 2.0**64


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """The result of `align`."""

    distance: float
    """Equal to `distance(x, y)` with the same options."""
    path: Integers
    """Shape (steps, 2): each step's index into x and into y, from (0, 0) to their last samples."""
    x: Doubles
    """The first series, in its own units and layout."""
    y: Doubles
    """The second."""
    _normalization: int
    _channels_first: bool

    def __repr__(self) -> str:
        rows, columns = self.path[-1] + 1
        return f"Alignment(distance={self.distance:.6g}, {len(self.path)} steps between {rows} and {columns} samples)"

    def warp(self) -> Doubles:
        """y on x's time axis, in y's own units and layout. Samples of y that share a sample of x are averaged.

        >>> ws.align([0, 5, 9], [0, 4, 6, 9]).warp()
        array([0., 5., 9.])
        """
        rows, columns = self.path.T
        means = _means_of_runs(self._samples(self.y).take(columns, axis=0), np.bincount(rows))
        return _laid_out(means, self.y.ndim, self._channels_first)

    def plot(self, *, names: tuple[str, str] = ("x", "y"), channels: Sequence[str] | None = None) -> Any:
        """A matplotlib figure of both series as they were compared, with their links for each channel, and the path.

        `names` label the two series, and `channels` their channels.
        """
        from ..plots.alignment import plot_alignment

        x, y = (self._samples(series) for series in (self.x, self.y))
        x, y = (normalized(series, np.array([0, len(series)]), self._normalization) for series in (x, y))
        return plot_alignment(x, y, self.path, self.distance, names, channels)

    def _samples(self, series: Doubles) -> Doubles:
        samples = series.T if self._channels_first else series
        return np.ascontiguousarray(samples.reshape(len(samples), -1))


def _means_of_runs(samples: Doubles, counts: Integers) -> Doubles:
    firsts = np.cumsum(counts) - counts
    with np.errstate(over="ignore", invalid="ignore"):
        means = np.add.reduceat(samples, firsts) / counts[:, None]
    if np.isfinite(means).all():
        return means
    # A sum left float64's range, as its mean cannot. Only those are redone, since shrinking would erase faint values.
    shrunk = np.add.reduceat(samples / _HEADROOM, firsts) / counts[:, None]
    return np.where(np.isfinite(means), means, shrunk * _HEADROOM)


def _laid_out(samples: Doubles, dimensions: int, channels_first: bool) -> Doubles:
    return samples[:, 0] if dimensions == 1 else samples.T if channels_first else samples


def align(
    x: Any,
    y: Any,
    *,
    measure: str | Measure = "dtw",
    window: Window | Duration = None,
    normalize: Normalize = False,
    channels_first: bool | None = None,
) -> Alignment:
    """The path that matches the samples of two series, with its distance. The arguments are those of `distance`.

    Among equally good paths, each step back from the end prefers to move in both series, then in x, then in y.

    >>> ws.align([0, 1, 2], [0, 0, 1, 2]).path.tolist()
    [[0, 0], [0, 1], [1, 2], [2, 3]]
    """
    measure, normalization = as_measure(measure), as_normalization(normalize)
    if measure.independent:
        raise ValueError(
            "measure='dtw_independent' warps each channel by itself, so it has no single path. "
            "Use measure='dtw', or align one channel at a time."
        )
    x, y, window = as_arrays(x, y, window, channels_first)
    first, second, radius = checked_pair(x, y, measure, window, channels_first)
    (pair,) = pairs_of(first, second, measure, radius, normalization)
    distance, path = find_path(pair)
    time_last = bool(channels_first)
    x, y = _laid_out(first, np.ndim(x), time_last), _laid_out(second, np.ndim(y), time_last)
    return Alignment(distance, path, x, y, normalization, time_last)

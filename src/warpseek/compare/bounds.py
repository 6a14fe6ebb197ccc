"""Envelopes and the classic lower bounds on DTW, for those who build their own cascades."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..inputs.arrays import Doubles, as_series
from ..inputs.options import RAW, Window, as_radius
from ..kernels import bounds
from ..measures import DTW
from ..sources.collections import as_arrays
from .pair import checked_pair
from .pair_solver import pairs_of
from .short_pairs import are_plain, have_clear_layout

_DTW = DTW()
_ORDINARY = 1e-50  # With a bound or a value above this, a pair is not so faint that it must be rescaled.


def envelope(x: ArrayLike, *, window: Window = None, channels_first: bool | None = None) -> tuple[Doubles, Doubles]:
    """The running minimum and maximum of x within the window on either side, each with x's shape.

    Args:
        x: Shape (time,) or (time, channels), without gaps.
        window: The band's radius: an int in samples, a float as a share of the length, or None for no limit.
        channels_first: True for a series of shape (channels, time).

    >>> envelope([0, 3, 1, 4, 1], window=1)
    (array([0., 0., 1., 1., 1.]), array([3., 3., 4., 4., 4.]))
    """
    series = as_series(x, "x", channels_first)
    lower, upper = bounds.envelope(series, len(series), as_radius(window, len(series)))
    if np.ndim(x) == 1:
        return lower[:, 0], upper[:, 0]
    return (lower.T, upper.T) if channels_first else (lower, upper)


def lb_kim(x: ArrayLike, y: ArrayLike, *, channels_first: bool | None = None) -> float:
    """A lower bound on the DTW distance under any window, from three layers of cells at each end.

    Args:
        x, y: Two series, as in `distance`.
        channels_first: True for series of shape (channels, time).

    >>> lb_kim([0, 1, 2], [3, 1, 6])
    5.0
    """
    return _bound(bounds.kim_bound, x, y, None, channels_first)


def lb_keogh(x: ArrayLike, y: ArrayLike, *, window: Window = None, channels_first: bool | None = None) -> float:
    """A lower bound on the DTW distance under this window: how far y strays outside x's envelope.

    Args:
        x, y: Two series, as in `distance`.
        window: The band's radius: an int in samples, a float as a share of the shorter length, or None for no limit.
        channels_first: True for series of shape (channels, time).

    >>> lb_keogh([0, 1, 2], [0, 5, 6], window=1)
    5.0
    """
    return _bound(bounds.keogh_bound, x, y, window, channels_first)


def _bound(
    bound: Callable[[Doubles, Doubles, int], float], x: Any, y: Any, window: Window, channels_first: bool | None
) -> float:
    """Plain arrays are bounded in place. Others are checked, and rescaled as `distance` would rescale them."""
    if channels_first is None and are_plain(x, y) and have_clear_layout(x.shape, y.shape):
        radius = as_radius(window, min(len(x), len(y)))
        found = bound(x, y, radius) if x.ndim == 2 else bound(x[:, None], y[:, None], radius)
        if found < math.inf and (found > _ORDINARY or abs(x.item(0)) > _ORDINARY):  # A gap gives NaN.
            return found
    x, y, window = as_arrays(x, y, window, channels_first)
    x, y, radius = checked_pair(x, y, _DTW, window, channels_first)
    (pair,) = pairs_of(x, y, _DTW, radius, RAW)
    found = bound(x, y, radius)
    return pair.unscaled(bound(pair.x, pair.y, radius) if pair.rescale(found) else found)

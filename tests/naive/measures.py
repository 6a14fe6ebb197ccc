"""Every measure straight from its definition, sharing no code with the product.

A measure is a name, or one of the product's objects, of which only the class name and the fields are read.
"""

import math
from fractions import Fraction

import numpy as np

NAMES = {"DTW": "dtw", "Euclidean": "euclidean", "IndependentDTW": "dtw_independent", "DDTW": "ddtw", "MDC": "mdc"}


def add_up(terms):
    """From left to right, as the product does. From Python 3.12, sum() compensates for rounding."""
    total = 0.0
    for term in terms:
        total += term
    return total


def columns(series):
    series = np.asarray(series, dtype=float)
    return series.reshape(len(series), -1)


def normalized(series, normalize=True):
    series = columns(series)
    if not normalize:
        return series
    centred = series - series[0]
    centred = centred - centred.mean(axis=0)
    if normalize == "center":
        return centred
    peak = np.abs(centred).max(axis=0)
    centred = centred / np.where(peak > 0, peak, 1)
    return centred / np.where(peak > 0, centred.std(axis=0), 1)


def radius(window, length):
    if window is None:
        return length
    return math.floor(Fraction(str(window)) * length) if isinstance(window, float) else window


def in_band(i, j, n, m, window):
    reach = radius(window, min(n, m))
    return -reach - max(0, n - m) <= j - i <= reach + max(0, m - n)


def slopes(series):
    inner = [((series[i] - series[i - 1]) + (series[i + 1] - series[i - 1]) / 2) / 2 for i in range(1, len(series) - 1)]
    return np.array([inner[0], *inner, inner[-1]])


def _name(measure):
    return measure if isinstance(measure, str) else NAMES.get(type(measure).__name__, "described")


def descriptors(series, measure):
    """Shape (time, context, features)."""
    name = _name(measure)
    if name == "described":
        return columns(measure.function(series))[:, None]
    if name in ("ddtw", "mdc"):
        context = getattr(measure, "context", 5) if name == "mdc" else 1
        offsets = np.arange(1 - math.ceil(context / 2), context // 2 + 1)
        return slopes(series)[np.clip(np.arange(len(series))[:, None] + offsets, 0, len(series) - 1)]
    guide = getattr(measure, "guide", None)
    return (series if guide is None else series[:, [guide]])[:, None]


def scores_values(measure):
    if _name(measure) == "dtw":
        return getattr(measure, "guide", None) is not None
    return measure == "mdc" if isinstance(measure, str) else measure.score == "values"


def local_costs(a, b):
    """Summed in the documented order, features within context, because rounding can pick the path."""
    squares = (a[:, None] - b[None]) ** 2
    return squares.cumsum(axis=3)[..., -1].cumsum(axis=2)[..., -1].tolist()


def align(x, y, measure="dtw", window=None, normalize=False):
    """The distance, and the path as a list of (i, j)."""
    x, y = normalized(x, normalize), normalized(y, normalize)
    n, m = len(x), len(y)
    window = 0 if _name(measure) == "euclidean" else window
    guiding = local_costs(descriptors(x, measure), descriptors(y, measure))
    scoring = local_costs(x[:, None], y[:, None]) if scores_values(measure) else guiding
    reach = radius(window, min(n, m))
    totals, came_from = {(-1, -1): (0.0, 0.0)}, {}
    for i in range(n):
        for j in range(max(0, i - reach - max(0, n - m)), min(m, i + reach + max(0, m - n) + 1)):
            options = [cell for cell in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) if cell in totals]
            best = came_from[i, j] = min(options, key=totals.get)
            totals[i, j] = (totals[best][0] + guiding[i][j], totals[best][1] + scoring[i][j])
    path = [(n - 1, m - 1)]
    while path[-1] != (0, 0):
        path.append(came_from[path[-1]])
    return math.sqrt(totals[n - 1, m - 1][1]), path[::-1]


def distance(x, y, measure="dtw", window=None, normalize=False):
    if _name(measure) == "dtw_independent":
        return add_up(distance(a, b, "dtw", window, normalize) for a, b in zip(columns(x).T, columns(y).T, strict=True))
    return align(x, y, measure, window, normalize)[0]


def pairwise(X, Y=None, measure="dtw", window=None, normalize=False):
    return np.array([[distance(x, y, measure, window, normalize) for y in (X if Y is None else Y)] for x in X])

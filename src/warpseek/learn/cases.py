"""Small operations on a collection's cases, and giving series back in the layout that the user passed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, ValuesView
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..compare.tables import normalized
from ..inputs.arrays import Doubles, Integers, as_numbers
from ..inputs.collections import Collection, is_list
from ..inputs.errors import Option, OptionError
from ..inputs.options import Normalize, as_normalization

Series = ArrayLike | Iterable[Any]
"""A collection as users pass it: anything that `as_collection` takes."""

FILL_REMEDY = 'read_dataset(path, fill="linear") interpolates the missing values (NaN) of a file.'


def reusable(X: Series) -> Series:
    """X in a form that can be looked at again, for its layout or its times, once its values have been read."""
    return list(X) if isinstance(X, Iterator | ValuesView) else X


def subset(cases: Collection, chosen: Integers) -> Collection:
    """A copy of the chosen cases, in that order."""
    lengths = cases.lengths[chosen]
    offsets = np.concatenate(([0], np.cumsum(lengths)))
    samples = np.arange(offsets[-1]) + np.repeat(cases.offsets[chosen] - offsets[:-1], lengths)
    return Collection(cases.values.take(samples, axis=0), offsets, cases.name)


def normalized_cases(cases: Collection, normalize: Normalize) -> Collection:
    return replace(cases, values=normalized(cases.values, cases.offsets, as_normalization(normalize)))


def resampled(series: Doubles, length: int) -> Doubles:
    """The (time, channels) series at another length, by linear interpolation that keeps both ends."""
    places = np.linspace(0, len(series) - 1, length)
    before = places.astype(np.intp)
    after, shares = np.minimum(before + 1, len(series) - 1), (places - before)[:, None]
    return series[before] + (series[after] * shares - series[before] * shares)


def as_sample_weight(sample_weight: ArrayLike | None, count: int) -> Doubles:
    """A weight for each of `count` cases; by default, 1."""
    if sample_weight is None:
        return np.ones(count)
    option, weights = Option("sample_weight"), as_numbers(sample_weight, "sample_weight").astype(np.float64)
    if weights.shape != (count,):
        raise OptionError(option, f" must have a weight for each of {count} cases, but has shape {weights.shape}.")
    if not (valid := np.isfinite(weights) & (weights >= 0)).all():
        case = valid.argmin()
        raise OptionError(option, f" must be finite and not negative, but is {weights[case]} for case {case}.")
    if not weights.any():
        raise OptionError(option, " is zero for every case. At least one weight must be positive.")
    return weights


def has_channel_axis(X: Any) -> bool:
    """Whether the user's series, which have one channel, came as (time, 1) and not as (time,)."""
    if isinstance(X, Mapping) or (is_list(X) and (isinstance(X, Sequence) or hasattr(X, "shape"))):
        return np.ndim(next(iter(X.values() if isinstance(X, Mapping) else X))) > 1
    return len(X.shape if hasattr(X, "shape") else np.asarray(X).shape if hasattr(X, "__array__") else ()) != 2


def as_given(cases: Collection, channel_axis: bool, channels_first: bool) -> Doubles | list[Doubles]:
    """The cases in the user's layout: an array if their lengths are equal, and otherwise a list."""

    def lay_out(values: Doubles) -> Doubles:
        if cases.channels == 1 and not channel_axis:
            return values[..., 0]
        return values.mT if channels_first else values

    if np.ptp(cases.lengths) > 0:
        return [lay_out(series) for series in cases]
    return lay_out(cases.values.reshape(len(cases), -1, cases.channels))

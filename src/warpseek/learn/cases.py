"""A collection's cases: choosing some, weighing them, and telling their layout."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..inputs.arrays import Doubles, Integers, as_numbers
from ..inputs.collections import Collection
from ..inputs.errors import Option, OptionError

Series = ArrayLike | Iterable[Any]
"""A collection as users pass it: anything that `as_collection` takes."""


def subset(cases: Collection, chosen: Integers) -> Collection:
    """A copy of the chosen cases, in that order."""
    lengths = cases.lengths[chosen]
    offsets = np.concatenate(([0], np.cumsum(lengths)))
    samples = np.arange(offsets[-1]) + np.repeat(cases.offsets[chosen] - offsets[:-1], lengths)
    return Collection(cases.values.take(samples, axis=0), offsets, cases.name)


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
    if isinstance(X, list | tuple | Mapping):
        return np.ndim(next(iter(X.values() if isinstance(X, Mapping) else X))) > 1
    return len(X.shape if hasattr(X, "shape") else np.asarray(X).shape if hasattr(X, "__array__") else ()) != 2

"""The measures whose path is that of plain DTW on some descriptor."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Any, ClassVar, get_args

import numpy as np

from ..inputs.arrays import Doubles, Integers, as_numbers, require_finite
from ..inputs.errors import Option, OptionError
from ..inputs.options import as_count
from ..kernels.exact.slopes import fill_slopes
from .base import Measure, Score


def _require_score(score: object) -> None:
    if not isinstance(score, str) or score not in get_args(Score):
        raise OptionError(Option("score"), f" must be 'descriptors' or 'values', but got {score!r}.")


class _PlainPath(Measure):
    """A measure whose path is that of plain DTW on its descriptors."""

    @property
    def is_dtw_of_descriptors(self) -> bool:
        return not self.scores_values and self.itakura is None and self.relax is None

    def dtw_factor(self, length: int) -> float:
        # DTW takes the path on which the values cost least, so their cost on any other path is no lower.
        return float((self.is_dtw or self.scores_values) and self.relax is None)

    @property
    def falls_with_radius(self) -> bool:
        # A wider band may offer a path that suits the descriptors better and the values worse.
        return not self.scores_values


@dataclass(frozen=True)
class Euclidean(_PlainPath):
    """The values of all channels with no warping, for series of equal length. Its name is "euclidean"."""

    warps: ClassVar[bool] = False
    describes_by_values = True

    @property
    def is_dtw(self) -> bool:
        return True


@dataclass(frozen=True)
class IndependentDTW(_PlainPath):
    """The sum of one DTW distance for each channel. Its name is "dtw_independent"."""

    independent: ClassVar[bool] = True


class _Sloped(_PlainPath):
    least_length: ClassVar[int] = 3

    def describe(self, values: Doubles, offsets: Integers) -> Doubles:
        slopes = np.empty_like(values)
        fill_slopes(values, offsets, slopes)
        return slopes


@dataclass(frozen=True, kw_only=True)
class DDTW(_Sloped):
    """Derivative DTW: each channel's slopes find the path. `DDTW()` is named "ddtw".

    `score="descriptors"` sums the slopes' differences along that path, and `score="values"` the values'.

    >>> ws.distance([0, 1, 2, 3], [10, 11, 12, 13], measure=ws.DDTW())
    0.0
    """

    score: Score = "descriptors"

    def __post_init__(self) -> None:
        _require_score(self.score)


@dataclass(frozen=True)
class MDC(_Sloped):
    """MDC-DTW: the slopes of `context` samples around each point find the path. `MDC()` is named "mdc".

    `score="values"` sums the values' differences along that path, and `score="descriptors"` the slopes'.

    >>> ws.distance([0, 1, 2, 3], [10, 11, 12, 13], measure=ws.MDC(context=3, score="descriptors"))
    0.0
    """

    context: int = 5
    _: KW_ONLY
    score: Score = "values"

    def __post_init__(self) -> None:
        self._set(context=as_count(self.context, "context"))
        _require_score(self.score)


@dataclass(frozen=True)
class Described(_PlainPath):
    """Your own descriptor finds the path. `score` is as for `MDC`.

    `function` takes a (time, channels) array, after any normalisation, and returns (time, features) or (time,).

    >>> ws.distance([1, -2, 3], [-1, 2, -3], measure=ws.Described(np.abs, score="descriptors"))
    0.0
    """

    function: Callable[[Doubles], Any]
    _: KW_ONLY
    score: Score = "values"

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise TypeError(f"Described needs a function from a series to its features, but got {self.function!r}.")
        _require_score(self.score)

    def describe(self, values: Doubles, offsets: Integers) -> Doubles:
        described: list[Doubles] = []
        for case, (start, stop) in enumerate(pairwise(offsets.tolist())):
            name = "The descriptor" + (f" of case {case}" if len(offsets) > 2 else "")
            # Copies, since the function may write to its argument or reuse its result.
            features = as_numbers(self.function(values[start:stop].copy()), name).astype(np.float64)
            if features.ndim not in (1, 2) or len(features) != stop - start or features.size == 0:
                raise ValueError(f"{name} must have shape ({stop - start}, features), but has shape {features.shape}.")
            described.append(features.reshape(stop - start, -1))
            require_finite(described[-1], name)
            self.require_same_features(described[-1].shape[1], described[0].shape[1], name)
        return np.concatenate(described)

"""DTW with its choices of cost and step, and weighted DTW."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import ClassVar, Literal, get_args

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.errors import Option, OptionError
from ..inputs.options import as_count, as_parameter
from ..kernels.exact import moves
from .base import Measure
from .norms import unit_vectors

Cost = Literal["squared", "manhattan", "euclidean", "cosine"]

_MOVES: dict[str, Callable[..., moves.Recurrence]] = {
    "squared": moves.SquaredMoves,
    "manhattan": moves.ManhattanMoves,
    "euclidean": moves.EuclideanMoves,
    "cosine": moves.CosineMoves,
}
_LEAST_USEFUL_WEIGHT = 0.01  # Under a lower weight, DTW's bounds discard too little to repay their time.


def _factor_of(least_weight: float) -> float:
    """The `dtw_factor` of squared costs that are each multiplied by at least this, with a margin for rounding."""
    return math.sqrt(least_weight) * (1 - 1e-6)


def _as_weights(weights: Sequence[float]) -> tuple[float, ...]:
    if np.array(weights, object).ndim != 1:
        raise OptionError(Option("channel_weights"), f" must list a number for each channel, but got {weights!r}.")
    checked = tuple(as_parameter(weight, "channel_weights") for weight in weights)
    if not any(checked):
        raise OptionError(Option("channel_weights"), f" must hold a weight above 0, but got {weights!r}.")
    return checked


@dataclass(frozen=True, repr=False)
class DTW(Measure):
    """Dynamic time warping, with one path for all channels. `DTW()` is named "dtw".

    Args:
        guide: The one channel that finds the path, along which all are scored. It takes none of the other arguments.
        cost: Between two points. "squared" is summed and then has its root taken. "manhattan", "euclidean" and
            "cosine" are only summed.
        channel_weights: For each channel, what its term of the cost is multiplied by, after any normalisation.
        diagonal: How many times a diagonal step counts its cell, from 1 up. The first cell counts once.
        penalty: Added to the cost, before any root, for each step that is not diagonal.

    >>> ws.distance([0, 1, 2], [0, 0, 1, 5], measure=ws.DTW(cost="manhattan", diagonal=2, penalty=0.5))
    5.5
    >>> ws.distance([[0, 0], [1, 0], [1, 2]], [[0, 0], [0, 0], [1, 2]], measure=ws.DTW(guide=0))
    2.0
    """

    guide: int | None = None
    _: KW_ONLY
    cost: Cost = "squared"
    channel_weights: Sequence[float] | None = None
    diagonal: float = 1.0
    penalty: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.cost, str) or self.cost not in get_args(Cost):
            raise OptionError(Option("cost"), f" must be one of {', '.join(map(repr, _MOVES))}, but got {self.cost!r}.")
        self._set(
            diagonal=as_parameter(self.diagonal, "diagonal", 1, 1e6), penalty=as_parameter(self.penalty, "penalty")
        )
        if self.channel_weights is not None:
            self._set(channel_weights=_as_weights(self.channel_weights))
            if self.cost == "cosine":
                raise OptionError(
                    Option("cost", "cosine"),
                    " has no term for each channel, so it takes no ",
                    Option("channel_weights"),
                    ".",
                )
        if self.guide is not None:
            self._set(guide=as_count(self.guide, "guide", least=0), score="values")
            if not self._has_plain_moves:
                other = Option(list(self._settings())[1])
                raise OptionError(Option("guide"), " finds the path by plain DTW, so it cannot go with ", other, ".")

    def _settings(self) -> dict[str, object]:
        arguments = [each for each in fields(self) if each.init]
        return {each.name: value for each in arguments if (value := getattr(self, each.name)) != each.default}

    def __repr__(self) -> str:
        return f"DTW({', '.join(f'{name}={value!r}' for name, value in self._settings().items())})"

    @property
    def _has_plain_moves(self) -> bool:
        return self.cost == "squared" and self.channel_weights is None and self.diagonal == 1 and not self.penalty

    @property
    def is_dtw(self) -> bool:
        return self.guide is None and self._has_plain_moves and self.itakura is None and self.relax is None

    @property
    def is_dtw_of_descriptors(self) -> bool:
        return self.is_dtw

    def dtw_factor(self, length: int) -> float:
        # A penalty, a heavier diagonal, a guide or a parallelogram can only raise the cost of DTW's cheapest path.
        if self.cost != "squared" or self.relax is not None:
            return 0.0
        if self.channel_weights is None:
            return 1.0
        least = min(self.channel_weights)
        return _factor_of(least) if least >= max(_LEAST_USEFUL_WEIGHT * max(self.channel_weights), 1e-20) else 0.0

    @property
    def falls_with_radius(self) -> bool:
        return self.guide is None

    @property
    def describes_by_values(self) -> bool:
        return self.guide is None and self.cost != "cosine" and 0 not in (self.channel_weights or ())

    def describe(self, values: Doubles, offsets: Integers) -> Doubles:
        channels, weights = values.shape[1], self.channel_weights
        if self.guide is not None:
            if self.guide >= channels:
                raise OptionError(
                    Option("guide"), f" must be a channel from 0 to {channels - 1}, but got {self.guide}."
                )
            return values[:, [self.guide]]
        if self.cost == "cosine":
            if channels == 1:
                raise OptionError(Option("cost", "cosine"), " compares directions, so it needs two channels or more.")
            return unit_vectors(values)
        if weights is not None and len(weights) != channels:
            raise OptionError(
                Option("channel_weights"), f" must have a weight for each channel: {channels}, but has {len(weights)}."
            )
        # A channel of weight 0 is dropped, since 0 times a difference that has overflowed would be NaN.
        return values if self.describes_by_values else values[:, np.flatnonzero(np.array(weights))]

    def recurrence(self, features: int) -> moves.Recurrence | None:
        if self._has_plain_moves:
            return None
        weights = None if self.channel_weights is None else np.array([w for w in self.channel_weights if w])
        cost = "manhattan" if self.cost == "euclidean" and features == 1 and weights is None else self.cost
        return _MOVES[cost](None if self.diagonal == 1 else self.diagonal, self.penalty or None, weights)


@dataclass(frozen=True)
class WDTW(Measure):
    """Weighted DTW, in which a match costs more the further it lies from the diagonal. `WDTW()` is named "wdtw".

    Args:
        g: How steeply the weight rises. Each squared cost is multiplied by 1 / (1 + exp(−g·(abs(i − j) − n / 2))),
            where n is the longer length. The distance is the root of their sum.

    >>> ws.distance([0, 1, 2], [0, 3, 4], measure=ws.WDTW(g=0))
    1.7320508075688772
    """

    g: float = 0.05

    can_relax: ClassVar[bool] = False
    describes_by_values = falls_with_radius = True

    def __post_init__(self) -> None:
        self._set(g=as_parameter(self.g, "g"))

    def dtw_factor(self, length: int) -> float:
        least = 1 / (1 + math.exp(min(self.g * length / 2, moves.MOST_EXPONENT)))
        return _factor_of(least) if least >= _LEAST_USEFUL_WEIGHT else 0.0

    def recurrence(self, features: int) -> moves.Recurrence:
        return moves.WDTWMoves(self.g)

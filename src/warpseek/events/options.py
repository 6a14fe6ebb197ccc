"""The options of a detection: those of a search, and three more."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from ..inputs.errors import Option, OptionError
from ..subsequence.options import Range, SearchOptions, as_number, as_range

STRETCH_STEP = 1.1
_MOST_STRETCH = 100

MaxScore = float | Literal["auto"]


@dataclass(frozen=True, kw_only=True, eq=False)
class DetectOptions(SearchOptions):
    """`detect` documents each. `max_distance` and `exclusion` stay unset."""

    max_score: MaxScore | None = None
    stretch: Range | None = None
    overlap: float = 0.5

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> Self:
        options = super().of(arguments)
        max_score, stretch = options.max_score, options.stretch
        if isinstance(max_score, str) and max_score != "auto":
            raise OptionError(Option("max_score"), f" must be a number or 'auto', but got {max_score!r}.")
        if max_score is not None and not isinstance(max_score, str):
            max_score = as_number(max_score, "max_score")
        if (overlap := as_number(options.overlap, "overlap")) > 1:
            raise OptionError(Option("overlap"), f" is a share from 0 to 1, but got {options.overlap}.")
        if stretch is not None:
            stretch_factors(stretch := as_range(stretch, "stretch"))
        return replace(options, max_score=max_score, stretch=stretch, overlap=overlap)

    @property
    def threshold(self) -> float:
        """The score that no event exceeds, as known before any is found."""
        return self.max_score if isinstance(self.max_score, float) else math.inf


def stretch_factors(stretch: Range | None) -> list[float]:
    """The whole powers of `STRETCH_STEP` in the range."""
    low, high = stretch or (1, 1)
    if low < 1 / _MOST_STRETCH or high > _MOST_STRETCH:
        rule = f" must lie between {1 / _MOST_STRETCH} and {_MOST_STRETCH}"
        raise OptionError(Option("stretch"), f"{rule}, but got {low:g} to {high:g}.")
    # The slack lets 1.21 stand for 1.1², which rounds to just above it.
    first, last = math.ceil(math.log(low, STRETCH_STEP) - 1e-9), math.floor(math.log(high, STRETCH_STEP) + 1e-9)
    if first > last:
        raise OptionError(
            Option("stretch"),
            f" tries the powers of {STRETCH_STEP}, but none lies from {low:g} to {high:g}. Widen it to hold "
            f"{STRETCH_STEP**last:.4g} or {STRETCH_STEP**first:.4g}.",
        )
    return [STRETCH_STEP**power for power in range(first, last + 1)]

"""What a scanner needs to know of a search."""

from dataclasses import dataclass

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.devices import Device
from ..kernels.window_filter.state import STAGES
from ..measures import Measure
from .rankings import OwnRanking, Ranking, SharedRanking


@dataclass(frozen=True)
class Plan:
    """What to search for. Each query is raw, of shape (length, channels)."""

    queries: tuple[Doubles, ...]
    radii: tuple[int, ...]
    exclusions: tuple[int, ...]
    k: int | None
    measure: Measure
    normalization: int
    amplitude: tuple[float, float] | None = None
    overlap: float | None = None
    """If given, the queries share one ranking with this overlap, in place of one each with their `exclusions`."""
    counter_examples: int = 0
    """How many queries, the last ones, compete in a shared ranking without being reported."""
    device: Device = "cpu"
    """Where the filter runs."""

    @property
    def rankings(self) -> list[Ranking]:
        if self.overlap is None:
            return [OwnRanking(exclusion) for exclusion in self.exclusions]
        lengths = tuple(map(len, self.queries))
        return [SharedRanking(lengths, self.overlap, len(lengths) - self.counter_examples)]

    def new_counts(self) -> Integers:
        """Zeros for each ranking and each of STAGES. With `amplitude`, a last column has the windows that it skips."""
        rankings = len(self.queries) if self.overlap is None else 1
        return np.zeros((rankings, len(STAGES) + (self.amplitude is not None)), np.int64)

    @property
    def cells(self) -> list[int]:
        """For each query, about what one window's exact distance costs, in cells of DTW."""
        return [query.size * (2 * radius + 8) for query, radius in zip(self.queries, self.radii, strict=True)]

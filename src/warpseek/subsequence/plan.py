"""What a scanner needs to know of a search."""

from dataclasses import dataclass

from ..inputs.arrays import Doubles
from ..measures import Measure


@dataclass(frozen=True)
class Plan:
    """What to search for. Each query is raw, of shape (length, channels)."""

    queries: tuple[Doubles, ...]
    radii: tuple[int, ...]
    exclusions: tuple[int, ...]
    k: int | None
    measure: Measure
    normalization: int

    @property
    def cells(self) -> list[int]:
        """For each query, about what one window's exact distance costs, in cells of DTW."""
        return [query.size * (2 * radius + 8) for query, radius in zip(self.queries, self.radii, strict=True)]

"""What the kernels, search and the classifier ask of any measure."""

from typing import ClassVar, Literal

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.options import Window, as_radius

Score = Literal["descriptors", "values"]


class Measure:
    """Describe each point, find the cheapest path between the descriptors, and score that path."""

    context: int = 1
    """How many consecutive rows of `describe` make one point's descriptor."""
    score: Score = "descriptors"
    """Whether the distance is the cost that the path minimised, or the cost of the values along that path."""
    least_length: ClassVar[int] = 1
    warps: ClassVar[bool] = True
    """False if the radius is 0 whatever the window, and lengths must be equal."""
    independent: ClassVar[bool] = False
    """Whether each channel has a path of its own, and the channels' distances are summed."""

    @property
    def is_dtw(self) -> bool:
        """Whether the distance is exactly that of DTW on all channels' values, within `radius`."""
        return False

    @property
    def scores_values(self) -> bool:
        """Whether one thing chooses the path and another, the values, is summed along it.

        If so, DTW on the values in the same band is never above the distance, and its bounds prune too.
        """
        return self.score == "values"

    @property
    def minimizes(self) -> bool:
        """Whether the distance is a minimum over paths.

        If so, a wider band never raises it, and DTW's bounds hold on the rows of `describe`: for each channel apart
        if the measure is `independent`.
        """
        return not self.scores_values

    def describe(self, values: Doubles, offsets: Integers) -> Doubles:
        """One row of features for each sample of series that lie end to end, as in a `Collection`."""
        return values

    def radius(self, window: Window, length: int) -> int:
        """The band's radius in samples, where `length` is that of the shorter series."""
        radius = as_radius(window, length)
        return radius if self.warps else 0

    def radii(self, window: Window, lengths: Integers) -> Integers:
        """The radius that each of these lengths gives. A pair takes the lesser of its two."""
        if lengths.min() == lengths.max():
            return np.full(len(lengths), self.radius(window, int(lengths[0])), dtype=np.int64)
        distinct, kinds = np.unique(lengths, return_inverse=True)
        return np.array([self.radius(window, length) for length in distinct.tolist()], dtype=np.int64)[kinds]

    def require_length(self, length: int, name: str) -> None:
        if length < self.least_length:
            raise ValueError(
                f"{name} is too short for {type(self).__name__}, whose slopes need at least {self.least_length} "
                f"samples: it has {length}. Use measure='dtw' for series so short."
            )

    def require_comparable(self, length: int, name: str, other_length: int, other_name: str) -> None:
        if not self.warps and length != other_length:
            raise ValueError(
                f"The Euclidean distance needs equal lengths, but {name} has {length} samples and {other_name} has "
                f"{other_length}. Use measure='dtw', or resample them to one length."
            )

    def require_same_features(self, count: int, expected: int, name: str) -> None:
        if count != expected:
            raise ValueError(f"{name} has {count} features where {expected} came before. Every series needs as many.")

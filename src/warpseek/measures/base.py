"""What the kernels, search and the classifier ask of any measure."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.errors import Option, OptionError
from ..inputs.options import Itakura, Window, as_radius
from ..kernels.exact.moves import Recurrence
from ..kernels.exact.region import Region
from .limits import Ends, region_of

Score = Literal["descriptors", "values"]


@dataclass(frozen=True, eq=False, repr=False)
class _Limits:
    """The options of a call that limit a measure's paths. `as_measure` sets them on a copy of the measure."""

    itakura: Itakura | None = field(default=None, init=False, repr=False)
    relax: Ends | None = field(default=None, init=False, repr=False)


class Measure(_Limits):
    """Describe each point, find the cheapest path between the descriptors, and score that path.

    Search and the estimators skip work only on what a measure declares, through `is_dtw`, `is_dtw_of_descriptors`,
    `dtw_factor` and `falls_with_radius`. Each claims nothing by default, which is slow but never wrong.
    """

    context: int = 1
    """How many consecutive rows of `describe` make one point's descriptor."""
    score: Score = "descriptors"
    """Whether the distance is the cost that the path minimised, or the cost of the values along that path."""
    least_length: ClassVar[int] = 1
    warps: ClassVar[bool] = True
    """False if the radius is 0 whatever the window, and lengths must be equal."""
    independent: ClassVar[bool] = False
    """Whether each channel has a path of its own, and the channels' distances are summed."""
    can_relax: ClassVar[bool] = True
    """Whether the ends of its path may be freed."""

    def _set(self, **values: object) -> None:
        """Measures are frozen, but for the checked form of their own arguments."""
        vars(self).update(values)

    @property
    def region(self) -> Region | None:
        return region_of(self.itakura, self.relax)

    @property
    def has_root(self) -> bool:
        """Whether the distance is the root of a sum of squared costs."""
        recurrence = self.recurrence(1)
        return recurrence is None or hasattr(recurrence, "has_root")

    @property
    def describes_by_values(self) -> bool:
        """Whether `describe` returns the values as they are."""
        return False

    @property
    def scores_values(self) -> bool:
        """Whether the descriptors only choose the path, and the differences of the values are summed along it."""
        return self.score == "values"

    @property
    def is_dtw(self) -> bool:
        """Whether the distance is exactly plain DTW on the values of all channels, in the band of `radius`."""
        return False

    @property
    def is_dtw_of_descriptors(self) -> bool:
        """Whether the distance is exactly plain DTW on the descriptors, or its sum over `independent` channels."""
        return False

    def dtw_factor(self, length: int) -> float:
        """A number f such that the distance is at least f times plain DTW on the values, in the band of `radius`.

        It holds for series of up to `length` samples, rounding included. 0 says that DTW's bounds are of no use.
        """
        return 0.0

    @property
    def falls_with_radius(self) -> bool:
        """Whether a wider band never raises the distance."""
        return False

    def describe(self, values: Doubles, offsets: Integers) -> Doubles:
        """One row of features for each sample of series that lie end to end, as in a `Collection`."""
        return values

    def derive(self, values: Doubles, offsets: Integers) -> list[Doubles]:
        """The further columns that `recurrence` reads. They scale in proportion to the values."""
        return []

    def recurrence(self, features: int) -> Recurrence | None:
        """What the moves cost, given how many columns `describe` returns. None is plain DTW."""
        return None

    def radius(self, window: Window, length: int) -> int:
        """The band's radius in samples, where `length` is that of the shorter series."""
        if not isinstance(window, Itakura):
            radius = as_radius(window, length)
        elif self.warps and window != self.itakura:  # A band in its place would give a wrong distance.
            raise OptionError(Option("window"), " must be a band here, and not Itakura's parallelogram.")
        else:
            radius = window.radius(length)
        return radius if self.warps else 0

    def radii(self, window: Window, lengths: Integers) -> Integers:
        """The radius that each of these lengths gives. A pair takes the lesser of its two."""
        if lengths.min() == lengths.max():
            return np.full(len(lengths), self.radius(window, int(lengths[0])), dtype=np.int64)
        distinct, kinds = np.unique(lengths, return_inverse=True)
        return np.array([self.radius(window, length) for length in distinct.tolist()], dtype=np.int64)[kinds]

    def require_length(self, length: int, name: str) -> None:
        if length < self.least_length:
            raise OptionError(
                f"{name} is too short for {type(self).__name__}, whose slopes need at least {self.least_length} "
                f"samples: it has {length}. Use ",
                Option("measure", "dtw"),
                " for series so short.",
            )

    def require_comparable(self, length: int, name: str, other_length: int, other_name: str) -> None:
        if not self.warps and length != other_length:
            raise OptionError(
                f"The Euclidean distance needs equal lengths, but {name} has {length} samples and {other_name} has "
                f"{other_length}. Use ",
                Option("measure", "dtw"),
                ", or resample them to one length.",
            )

    def require_same_features(self, count: int, expected: int, name: str) -> None:
        if count != expected:
            raise ValueError(f"{name} has {count} features where {expected} came before. Every series needs as many.")

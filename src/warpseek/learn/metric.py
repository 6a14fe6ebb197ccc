"""What LDML and LMNN share: both learn a linear map of the channels from the distances between training cases."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from numbers import Real
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from ..compare.pair_solver import NO_MOVES
from ..compare.pairwise import pairwise
from ..compare.tables import CALL_EFFORT, effort, new_workspace, tabulate_cases
from ..inputs.arrays import Doubles
from ..inputs.collections import Collection
from ..inputs.errors import Option, OptionError
from ..inputs.options import RAW, Window, as_count
from ..kernels.exact.band import strip_span
from ..kernels.exact.primitives import CELLS
from ..kernels.metric import Aligner, map_channels
from ..measures import DTW
from .base import SeriesEstimator, SeriesTransformer, as_jobs, checked_measure
from .cases import Series, as_given, has_channel_axis, reusable, subset

_HELD_DISTANCES = 1 << 23
# An alignment cannot be interrupted. The limit is the same on every CPU, unlike CALL_EFFORT.
_MOST_PAIR_EFFORT = 2_400_000_000


class CaseCosts(NamedTuple):
    """The other cases of one case's class, or those of all other classes, with their squared distances from it."""

    cases: NDArray[np.intp]
    costs: Doubles


class MetricTraining:
    """Labelled cases, as seen under a map M of the channels. A map is passed transposed: a series maps to `x @ Mᵀ`.

    The channels are scaled to one deviation, so that the identity is a fair start whatever their units. From raw
    channels, LDML's bounded steps never quieten one that is ten times too loud.
    """

    def __init__(self, cases: Collection, codes: NDArray[np.intp], window: Window, threads: int) -> None:
        values, self.deviations = _standardize(cases.values)
        self.cases, self.codes = Collection(values, cases.offsets), codes
        self.window, self.threads = window, threads
        self._form, (self._table,) = tabulate_cases(self.cases, DTW(), window, RAW)
        self._longest = longest = int(cases.lengths.max())
        self._reach = int(self._table.radii.max() + np.ptp(cases.lengths))
        self._effort = effort(self._form, longest, longest, self._reach) + 6 * longest * cases.channels**2
        if self._effort > _MOST_PAIR_EFFORT:
            raise OptionError(
                f"Series of {longest:,} samples and {cases.channels:,} channels are too large to learn a metric from, "
                "which aligns thousands of pairs. Pass a narrower ",
                Option("window"),
                ", or fewer samples or channels.",
            )

    def same_and_other_class(self, transposed: Doubles) -> Iterator[tuple[CaseCosts, CaseCosts]]:
        """For each case, the others of its class (classmates) and those of other classes (impostors)."""
        for case, costs in enumerate(self._cost_rows(mapped(self.cases, transposed))):
            alike = self.codes == self.codes[case]
            impostors = np.flatnonzero(~alike)
            alike[case] = False
            classmates = np.flatnonzero(alike)
            yield CaseCosts(classmates, costs[classmates]), CaseCosts(impostors, costs[impostors])

    def _cost_rows(self, cases: Collection) -> Iterator[Doubles]:
        if len(cases) ** 2 <= _HELD_DISTANCES:
            yield from pairwise(cases, window=self.window, threads=self.threads) ** 2
            return
        for rows in np.array_split(np.arange(len(cases)), len(cases) ** 2 // _HELD_DISTANCES + 1):
            block = subset(cases, rows)
            yield from pairwise(block, cases, window=self.window, threads=self.threads) ** 2

    def new_aligner(self) -> Aligner:
        """For one thread."""
        longest, shape = self._longest, (self._longest, self.cases.channels)
        span = strip_span(CELLS, -self._reach, self._reach, longest)
        moves = np.empty((longest // CELLS + 1) * 2 * span, dtype=NO_MOVES.dtype)
        memory, path = new_workspace(self._form, longest, longest, 1), np.empty((2 * longest, 2), dtype=np.int64)
        return Aligner(self._table, self._form, memory, moves, path, np.empty(shape), np.empty(shape))

    def calls(self, count: int) -> Iterator[slice]:
        """`count` alignments, split into kernel calls that are short enough to answer Ctrl-C."""
        size = max(1, CALL_EFFORT // (4 * self._effort + 4 * self.cases.channels**3 + 10_000))
        return (slice(first, first + size) for first in range(0, count, size))


class MetricLearner(SeriesTransformer, SeriesEstimator, ABC, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A transformer that multiplies each sample by `components_`, so that plain DTW on its output is the metric."""

    _fitted_last = "components_"

    max_iter: int
    n_jobs: int | None

    def fit(self, X: Series, y: ArrayLike) -> Self:
        """Learn the map from a collection of series X and their labels y."""
        if not checked_measure("dtw", self.window).is_dtw:
            raise OptionError(
                Option("window"), f" must be a band, in samples, a share or a time, but got {self.window}."
            )
        self._check_parameters()
        rounds, threads = as_count(self.max_iter, "max_iter"), as_jobs(self.n_jobs)
        X = reusable(X)
        cases, labels = self._read_training(X, y)
        window = self._fit_window(X)
        if cases.channels == 1 or len(labels.classes) in (1, len(cases)):
            # One channel can only be scaled, and an order needs both a classmate and an impostor.
            self.components_, self.n_iter_ = np.eye(cases.channels), 1
        else:
            training = MetricTraining(cases, labels.codes, window, threads)
            transposed, self.n_iter_ = self._learn(training, rounds)
            components = transposed.T * (training.deviations.min() / training.deviations)
            self.components_ = components * (np.sqrt(cases.channels) / np.linalg.norm(components))
        return self

    @abstractmethod
    def _check_parameters(self) -> None: ...

    @abstractmethod
    def _learn(self, training: MetricTraining, rounds: int) -> tuple[Doubles, int]:
        """The transposed map, and the number of rounds that it took."""

    def transform(self, X: Series) -> Doubles | list[Doubles]:
        """The mapped series in the layout of X: an array if their lengths are equal, and otherwise a list."""
        X = reusable(X)
        cases = mapped(self._read_new(X), self.components_.T)
        if not np.isfinite(cases.values).all():
            raise ValueError("The values are so large that they overflow float64 when mapped. Scale them down first.")
        return as_given(cases, bool(np.ptp(cases.lengths)) or has_channel_axis(X), bool(self.channels_first))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _standardize(values: Doubles) -> tuple[Doubles, Doubles]:
    """The values over each channel's deviation, and those deviations. A flat channel takes the largest of them."""
    peaks = np.maximum(np.abs(values).max(axis=0), np.finfo(np.float64).tiny)
    changes = values / peaks - values[0] / peaks  # No square overflows, and a flat channel is exactly 0.
    deviations = changes.std(axis=0)
    flat = deviations == 0
    scales = deviations * peaks
    return changes / np.where(flat, 1.0, deviations), np.where(flat, scales.max() or 1.0, scales)


def mapped(cases: Collection, transposed: Doubles) -> Collection:
    values = np.empty_like(cases.values)
    map_channels(cases.values, np.array(transposed, order="C"), values)
    return Collection(values, cases.offsets, cases.name)


def require_between(value: object, name: str, low: float, high: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        raise OptionError(Option(name), f" must be a number above {low} and below {high}, but got {value!r}.")

"""LDML: a Mahalanobis metric for DTW, learned from triplets (Mei et al., IEEE Trans. Cybernetics 2016)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.options import Window
from ..kernels.metric import descend
from .metric import Company, MetricLearner, Training, nearest_first, require_between

_OUTLIERS = 3
_TOLERANCE = 1e-4
_MOST_RATE = 0.5  # Below 1, a step keeps the metric positive definite.


class _Standing(NamedTuple):
    """How a case lies among the others."""

    disorder: int
    """The number of (classmate, stranger) pairs in which the stranger is the nearer."""
    classmates: NDArray[np.intp]
    """The farthest first."""
    strangers: NDArray[np.intp]
    """The nearest first."""


class LDML(MetricLearner):
    """Learns a map of the channels under which DTW puts each case nearer to its class than to the others.

    `make_pipeline(LDML(), KNeighborsClassifier())` is LDML-DTW. X is an array of shape (cases, time, channels), or a
    list of series of any lengths.

    Args:
        triplet_factor: About how many triplets the first cycle takes for each case.
        rate: The step size, which is shared among a cycle's triplets.
        max_iter: The most cycles.
        window, channels_first: As for `distance`.
        n_jobs: Threads; -1 is every core.

    Attributes:
        components_: The (channels, channels) map M. The metric is MᵀM, scaled to the identity's trace.
        n_iter_: The number of cycles run.

    >>> X = np.random.default_rng(0).normal(size=(40, 20, 2))
    >>> X[20:, :, 0] += 1
    >>> weights = np.linalg.norm(ws.LDML().fit(X, [0] * 20 + [1] * 20).components_, axis=0)
    >>> bool(weights[0] > weights[1])
    True
    """

    def __init__(
        self,
        *,
        triplet_factor: float = 10,
        rate: float = 2,
        max_iter: int = 10,
        window: Window = None,
        channels_first: bool | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.triplet_factor = triplet_factor
        self.rate = rate
        self.max_iter = max_iter
        self.window = window
        self.channels_first = channels_first
        self.n_jobs = n_jobs

    def _check_parameters(self) -> None:
        require_between(self.triplet_factor, "triplet_factor", 0, 10_000)
        require_between(self.rate, "rate", 0, math.inf)

    def _learn(self, training: Training, rounds: int) -> tuple[Doubles, int]:
        channels, aligner = training.cases.channels, training.new_aligner()
        inverse, root = np.eye(channels) * channels, np.eye(channels) / math.sqrt(channels)
        spare = np.empty((4, channels, channels))
        wanted, first, earlier = self.triplet_factor * len(training.cases), 0, 0
        for cycle in range(1, rounds + 1):
            standings = [_standing(*companies, wanted, first) for companies in training.companies(root)]
            disorder = sum(standing.disorder for standing in standings)
            if not disorder or abs(disorder - earlier) < _TOLERANCE * earlier:
                return root, cycle
            # The paper's factor follows the total disorder, so their ratio stays that of the first cycle.
            first, earlier = first or disorder, disorder
            triplets = _choose_triplets(standings, wanted / first)
            for run in training.runs(len(triplets)):
                descend(aligner, triplets[run], min(self.rate / len(triplets), _MOST_RATE), inverse, root, spare)
        return root, rounds


def _standing(classmates: Company, strangers: Company, wanted: float, first: int) -> _Standing:
    """`first` is the first cycle's total disorder, or 0 in that cycle, where no case's is above the total."""
    disorder = int(np.searchsorted(np.sort(strangers.costs), np.sort(classmates.costs)).sum())
    most = math.ceil(math.sqrt(wanted * disorder / first if first else wanted))
    return _Standing(
        disorder,
        _extremes(classmates.cases, -classmates.costs, most),
        _extremes(strangers.cases, strangers.costs, most),
    )


def _extremes(cases: NDArray[np.intp], keys: Doubles, most: int) -> NDArray[np.intp]:
    """The cases with the least keys, but for the very least, which may be mislabelled. A small class spares fewer."""
    skipped = min(_OUTLIERS, max(len(cases) - 1, 0) // 2)
    return cases[nearest_first(keys, skipped + most)[skipped:]]


def _choose_triplets(standings: list[_Standing], share: float) -> Integers:
    """Rows of (case, classmate, stranger), about `share` of them for each pair in disorder."""
    triplets = []
    for case, (disorder, classmates, strangers) in enumerate(standings):
        count = round(math.sqrt(share * disorder))
        triplets += [(case, near, far) for near in classmates[:count].tolist() for far in strangers[:count].tolist()]
    return np.array(triplets, dtype=np.int64).reshape(-1, 3)

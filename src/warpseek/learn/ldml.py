"""LDML: a Mahalanobis metric for DTW, learned from triplets (Mei et al., IEEE Trans. Cybernetics 2016)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.durations import Duration
from ..inputs.options import Window
from ..kernels.metric import apply_ldml_steps
from .metric import CaseCosts, MetricLearner, MetricTraining, require_between
from .neighbors.index import nearest_first

_OUTLIERS = 3
_TOLERANCE = 1e-4
_MOST_RATE = 0.5  # Below 1, a step keeps the metric positive definite.


class _Ranking(NamedTuple):
    """The others as seen from one case: classmates, of its class, and impostors, of other classes."""

    inversions: int
    """The number of (classmate, impostor) pairs in which the impostor is the nearer."""
    classmates: NDArray[np.intp]
    """The farthest first."""
    impostors: NDArray[np.intp]
    """The nearest first."""


class LDML(MetricLearner):
    """Learns a map of the channels under which DTW puts each case nearer to its class than to the others.

    `make_pipeline(LDML(), KNeighborsClassifier())` is LDML-DTW. X is an array of shape (cases, time, channels), or a
    list of series of any lengths.

    Args:
        triplet_factor: About how many triplets the first round takes for each case.
        rate: The step size, which is shared among a round's triplets.
        max_iter: The most rounds.
        window, channels_first: As for `distance`.
        n_jobs: Threads; -1 is every core.

    Attributes:
        components_: The (channels, channels) map M. The metric is MᵀM, scaled to the identity's trace.
        n_iter_: The number of rounds run.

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
        window: Window | Duration = None,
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

    def _learn(self, training: MetricTraining, rounds: int) -> tuple[Doubles, int]:
        channels, aligner = training.cases.channels, training.new_aligner()
        inverse, root = np.eye(channels) * channels, np.eye(channels) / math.sqrt(channels)
        spare = np.empty((4, channels, channels))
        wanted, first, earlier = self.triplet_factor * len(training.cases), 0, 0
        for number in range(1, rounds + 1):
            rankings = [_rank_others(*groups, wanted, first) for groups in training.same_and_other_class(root)]
            inversions = sum(ranking.inversions for ranking in rankings)
            if not inversions or abs(inversions - earlier) < _TOLERANCE * earlier:
                return root, number
            # The paper's factor follows the count of inversions, so their ratio stays that of the first round.
            first, earlier = first or inversions, inversions
            triplets = _choose_triplets(rankings, wanted / first)
            for call in training.calls(len(triplets)):
                apply_ldml_steps(
                    aligner, triplets[call], min(self.rate / len(triplets), _MOST_RATE), inverse, root, spare
                )
        return root, rounds


def _rank_others(classmates: CaseCosts, impostors: CaseCosts, wanted: float, first: int) -> _Ranking:
    """Keeps only as many of each as the case's triplets could use. `first` is the first round's count of inversions.

    In that round it is 0, as it is not yet known, and the case is allowed for as if it had them all.
    """
    inversions = int(np.searchsorted(np.sort(impostors.costs), np.sort(classmates.costs)).sum())
    most = math.ceil(math.sqrt(wanted * inversions / first if first else wanted))
    return _Ranking(
        inversions,
        _extremes(classmates.cases, -classmates.costs, most),
        _extremes(impostors.cases, impostors.costs, most),
    )


def _extremes(cases: NDArray[np.intp], keys: Doubles, most: int) -> NDArray[np.intp]:
    """The cases with the least keys, but for the very least, which may be mislabelled. A small class skips fewer."""
    skipped = min(_OUTLIERS, max(len(cases) - 1, 0) // 2)
    return cases[nearest_first(keys, skipped + most)[skipped:]]


def _choose_triplets(rankings: list[_Ranking], share: float) -> Integers:
    """Rows of (case, classmate, impostor), about `share` of them for each inversion."""
    triplets = []
    for case, (inversions, classmates, impostors) in enumerate(rankings):
        count = round(math.sqrt(share * inversions))
        triplets += [(case, near, far) for near in classmates[:count].tolist() for far in impostors[:count].tolist()]
    return np.array(triplets, dtype=np.int64).reshape(-1, 3)

"""k-means under DTW."""

import math
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin
from sklearn.utils import check_random_state

from ..compare.pairwise import pairwise, require_comparable
from ..inputs.arrays import Doubles, Integers
from ..inputs.collections import Collection
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.names import counted
from ..inputs.options import Normalize, Window, as_count
from ..kernels.neighbor_filter.state import LANES
from ..measures import Measure
from ..runners.progress import Progress
from ..sources.collections import as_collection
from .base import SeriesEstimator, SeriesTransformer, as_jobs
from .cases import Series, as_given, as_sample_weight, has_channel_axis, normalized_cases, reusable, subset
from .center_bounds import CenterBounds
from .dba import Averager, as_tolerance, averaged_measure, safe_scale, scaled
from .neighbors.finder import Neighbors
from .neighbors.index import NeighborIndex, least_in_rows

_MOST_UNPRUNED_CENTERS = LANES // 2
_MOST_BOUNDED_CENTERS = 16  # Past this the filter takes over, as it holds no number for each case and centre.
_LEAST_BOUNDED_CELLS = 1 << 21  # For all cases, centres and channels. With fewer, bounds cost more than they save.


class _Clustering(NamedTuple):
    cost: float
    centers: Collection
    labels: Integers
    distances: Doubles
    rounds: int


class KMeans(ClusterMixin, SeriesTransformer, SeriesEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Groups series around centres that are their DTW averages.

    X is an array of shape (cases, time) or (cases, time, channels), or a list of series of any lengths. Each round
    gives every case to its nearest centre, and then moves the centres by one round of `average`. No cluster is empty.

    Args:
        n_clusters: How many clusters.
        window, channels_first: As for `distance`.
        init: "k-means++", or a collection of `n_clusters` series to start from.
        n_init: How many starts of k-means++ to try. The one that ends with the least inertia is kept.
        max_iter: The most rounds.
        tol: It stops once a round moves no more than this share of the cases, and lowers the inertia by no more.
        measure: "dtw" or "euclidean".
        normalize: As for `distance`. It applies to the cases, and not to the centres.
        random_state: A seed, which gives the same result for any threads and on any CPU, or a NumPy generator.
        n_jobs: Threads; -1 is every core.
        progress: Whether `fit` counts its rounds on standard error.

    Attributes:
        labels_: Each training case's cluster.
        cluster_centers_: The centres, laid out as X is. Each is as long as the series that it started from, so this
            is a list if their lengths differ.
        distances_: Each training case's distance from its centre.
        inertia_: The sum of their squares, each times its case's weight.
        n_iter_: The number of rounds run.

    >>> X = [[0, 5, 0, 0], [0, 0, 5, 0], [9, 9, 7], [9, 7]]
    >>> model = ws.KMeans(2, random_state=0).fit(X)
    >>> model.labels_.tolist(), model.inertia_
    ([0, 0, 1, 1], 0.0)
    """

    _fitted_last = "labels_"

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        window: Window | Duration = None,
        init: Literal["k-means++"] | Series = "k-means++",
        n_init: int = 1,
        max_iter: int = 100,
        tol: float = 1e-3,
        measure: str | Measure = "dtw",
        normalize: Normalize = False,
        channels_first: bool | None = None,
        random_state: int | np.random.Generator | np.random.RandomState | None = None,
        n_jobs: int | None = -1,
        progress: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.window = window
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.measure = measure
        self.normalize = normalize
        self.channels_first = channels_first
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: Series, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the series in X, with each counted by its `sample_weight`. `y` is ignored."""
        measure, threads = averaged_measure(self.measure, self.window), as_jobs(self.n_jobs)
        count, starts = as_count(self.n_clusters, "n_clusters"), as_count(self.n_init, "n_init")
        rounds, tol = as_count(self.max_iter, "max_iter"), as_tolerance(self.tol)
        X, random = reusable(X), _as_random(self.random_state)
        cases = normalized_cases(self._read(X, self.channels_first), self.normalize)
        require_comparable(cases, cases, measure, f"{cases.name}[0]")
        weights = as_sample_weight(sample_weight, len(cases))
        weighed = cases if weights.all() else subset(cases, np.flatnonzero(weights))
        if count > len(weighed):
            raise OptionError(
                Option("n_clusters"),
                f" is {count}, but {cases.name} has only {counted(len(weighed), 'case')}"
                f"{'' if weighed is cases else ' with any weight'} (n_samples={len(cases)}). Ask for fewer clusters.",
            )
        given = self._given_centers(cases, measure)
        self._begin_fit(cases)
        scale, window = safe_scale(weighed, *given), self._fit_window(X)
        averager = Averager(scaled(weighed, scale), weights[weights > 0], measure, window, threads)
        seeds = (scaled(given[0], scale),) if given else (_seed(averager, count, random) for _ in range(starts))
        with Progress(self.progress, total=None, unit="rounds") as bar:
            best = min((_converge(averager, seed, rounds, tol, bar) for seed in seeds), key=lambda found: found.cost)
        centers, labels, distances = scaled(best.centers, 1 / scale), best.labels, best.distances / scale
        if weighed is not cases:
            nearest = _nearest_centers(cases, centers, measure, window, threads, ranked=True)
            distances, labels = nearest.distances[:, 0], nearest.cases[:, 0]
            labels[weights > 0] = best.labels  # These differ only where centres coincide.
        self.inertia_, self.n_iter_ = _inertia(distances, weights), best.rounds
        self._channels_first = bool(self.channels_first)
        self.cluster_centers_ = as_given(centers, has_channel_axis(X), self._channels_first)
        self.distances_, self.labels_ = distances, labels
        return self

    def _given_centers(self, cases: Collection, measure: Measure) -> list[Collection]:
        """`init`'s series, in a list that is empty for k-means++."""
        if isinstance(self.init, str):
            if self.init != "k-means++":
                raise OptionError(Option("init"), f" must be 'k-means++' or some series, but got {self.init!r}.")
            return []
        centers = as_collection(self.init, "init", bool(self.channels_first))
        if (len(centers), centers.channels) != (self.n_clusters, cases.channels):
            raise OptionError(
                Option("init"),
                f" must hold {self.n_clusters} series of {counted(cases.channels, 'channel')}, but holds "
                f"{len(centers)} of {centers.channels}.",
            )
        require_comparable(centers, cases, measure, "each case")
        return [centers]

    def predict(self, X: Series) -> Integers:
        """The nearest centre of each series in X, and the earliest of equals."""
        return self._nearest(X, ranked=False).cases[:, 0]

    def transform(self, X: Series) -> Doubles:
        """The distance from each series in X to each centre, shape (cases, n_clusters)."""
        cases, centers, measure = self._read_with_centers(X)
        return pairwise(cases, centers, measure=measure, window=self._window(), threads=as_jobs(self.n_jobs))

    def score(self, X: Series, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the inertia of the series in X, each measured from its nearest centre. `y` is ignored."""
        distances = self._nearest(X, ranked=True).distances[:, 0]
        return -_inertia(distances, as_sample_weight(sample_weight, len(distances)))

    def _nearest(self, X: Series, *, ranked: bool) -> Neighbors:
        return _nearest_centers(*self._read_with_centers(X), self._window(), as_jobs(self.n_jobs), ranked=ranked)

    def _read_with_centers(self, X: Series) -> tuple[Collection, Collection, Measure]:
        cases = normalized_cases(self._read_new(X), self.normalize)
        measure = averaged_measure(self.measure, self.window)
        centers = as_collection(self.cluster_centers_, "cluster_centers_", self._channels_first)
        require_comparable(cases, centers, measure, "each centre")
        return cases, centers, measure


def _nearest_centers(
    cases: Collection, centers: Collection, measure: Measure, window: Window, threads: int, *, ranked: bool
) -> Neighbors:
    """As `NeighborIndex.nearest` gives them. Its filter has a centre in each lane, so a few do not repay it."""
    if len(centers) > _MOST_UNPRUNED_CENTERS:
        return NeighborIndex(centers, measure, False).nearest(cases, 1, window, threads, ranked=ranked)
    return least_in_rows(pairwise(cases, centers, measure=measure, window=window, threads=threads), 1)


def _inertia(distances: Doubles, weights: Doubles) -> float:
    with np.errstate(over="ignore"):
        inertia = float((distances * weights * distances).sum())
    if inertia == math.inf:
        raise ValueError("The values are so large that their inertia overflows float64. Scale them down first.")
    return inertia


def _as_random(random_state: object) -> np.random.RandomState:
    if isinstance(random_state, np.random.Generator):
        return np.random.RandomState(random_state.bit_generator)  # It draws from the generator's own stream.
    try:
        return check_random_state(random_state)  # type: ignore[no-any-return]
    except ValueError:
        raise OptionError(
            Option("random_state"),
            f" must be a whole number from 0 to {2**32 - 1}, a NumPy generator or None, but got {random_state!r}.",
        ) from None


def _seed(averager: Averager, count: int, random: np.random.RandomState) -> Collection:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007).

    Each step draws a few cases, with chances in proportion to their costs from the centres so far, and keeps the one
    that lowers the inertia most.
    """
    cases, weights, draws = averager.cases, averager.weights, 2 + int(math.log(count))
    chosen: list[int] = []
    costs = np.full(len(cases), np.inf)
    drawn = _draw(weights, 1, random) if np.ptp(weights) else random.randint(len(cases), size=1)
    while True:
        trials = np.minimum(averager.distances(subset(cases, drawn)) ** 2 * weights, costs)
        best = trials.sum(axis=1).argmin()
        chosen.append(int(drawn[best]))
        costs = trials[best]
        if len(chosen) == count or not costs.any():
            break
        drawn = _draw(costs, draws, random)
    if len(chosen) < count:  # There are too few distinct shapes.
        chosen += np.setdiff1d(np.arange(len(cases)), chosen)[: count - len(chosen)].tolist()
    return subset(cases, np.array(chosen))


def _draw(chances: Doubles, count: int, random: np.random.RandomState) -> Integers:
    ends = chances.cumsum()
    return np.minimum(ends.searchsorted(random.random_sample(count) * ends[-1], "right"), len(chances) - 1)


def _converge(averager: Averager, centers: Collection, rounds: int, tol: float, bar: Progress) -> _Clustering:
    """Lloyd's algorithm. What it returns is measured against the centres that it returns."""
    earlier = _Clustering(math.inf, centers, np.full(len(averager.cases), -1), np.empty(0), 0)
    cells, weights = averager.cases.values.size * len(centers.values), averager.weights
    repays = len(centers) <= _MOST_BOUNDED_CENTERS and cells >= _LEAST_BOUNDED_CELLS
    bounds = CenterBounds(averager, centers) if repays else None
    for done in range(rounds + 1):
        centers, labels = _assign(averager, centers, bounds)
        distances, moved = next(averager.rounds(centers, labels))
        if bounds:
            bounds.note(centers, labels, distances)
        found = _Clustering(averager.cost(distances), centers, labels, distances, done)
        if found.cost >= earlier.cost * (1 - tol) and weights[labels != earlier.labels].sum() / weights.sum() <= tol:
            break
        earlier, centers = found, moved
        bar.advance(1)
    return found


def _assign(averager: Averager, centers: Collection, bounds: CenterBounds | None) -> tuple[Collection, Integers]:
    """Each case's nearest centre, once any centre that has no case has moved to the case that is worst served."""
    cases, options = averager.cases, (averager.measure, averager.window, averager.threads)
    while True:
        if bounds:
            labels = bounds.nearest(centers)
        elif len(centers) <= _MOST_UNPRUNED_CENTERS:
            labels = averager.distances(centers).argmin(axis=0)
        else:
            labels = _nearest_centers(cases, centers, *options, ranked=False).cases[:, 0]
        sizes = np.bincount(labels, minlength=len(centers))
        if sizes.all():
            return centers, labels
        distances, series = _nearest_centers(cases, centers, *options, ranked=True).distances[:, 0], list(centers)
        worst_first = iter(np.argsort(-distances, kind="stable"))
        for empty in np.flatnonzero(sizes == 0):
            case = next(case for case in worst_first if sizes[labels[case]] > 1)
            sizes[labels[case]] -= 1
            series[empty], labels[case] = cases[case], empty
        centers = Collection.join(series)
        # A moved centre may now be nearest to other cases too. But if the cases that moved lay exactly on their
        # centres, there are fewer shapes than clusters, and assigning again would only empty the same clusters.
        if not distances[sizes[labels] == 0].any():
            return centers, labels

"""Neighbours without labels."""

import math
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from ..inputs.arrays import Integers
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.options import Normalize, Window
from ..measures import Measure, Relax
from .base import as_jobs
from .cases import Series, reusable
from .knn_base import GraphMode, NeighborsEstimator, check_mode
from .neighbors.finder import NearPairs

Ragged = NDArray[np.object_]


class NearestNeighbors(NeighborsEstimator):
    """Finds the training series that are nearest to others, exactly, without building the matrix of distances.

    X is an array of shape (cases, time) or (cases, time, channels), or a list of series of any lengths. Equal
    distances go to the earlier training case.

    Args:
        n_neighbors: How many neighbours `kneighbors` gives.
        radius: The greatest distance at which `radius_neighbors` looks. As in scikit-learn it is a distance; the
            width of DTW's band is `window`.
        measure, window, relax, normalize, channels_first: As for `distance`, whose x is the query.
        n_jobs: Threads; -1 is every core.

    >>> model = ws.NearestNeighbors(1).fit([[0, 1, 0], [5, 5, 6, 5], [0, 0, 2, 0]])
    >>> model.kneighbors([[0, 2, 2, 0]])
    (array([[0.]]), array([[2]]))
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        radius: float = 1.0,
        measure: str | Measure = "dtw",
        window: Window | Duration = None,
        relax: Relax = None,
        normalize: Normalize = False,
        channels_first: bool | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.measure = measure
        self.window = window
        self.relax = relax
        self.normalize = normalize
        self.channels_first = channels_first
        self.n_jobs = n_jobs

    def fit(self, X: Series, y: object = None) -> Self:
        """Keep the series in X. `y` is ignored."""
        self._check_options()
        _as_max_distance(self.radius)
        X = reusable(X)
        cases = self._read(X, self.channels_first)
        self._begin_fit(cases)
        self._fit_window(X)
        self._keep(cases)
        self.n_samples_fit_ = len(cases)
        return self

    def radius_neighbors(
        self,
        X: Series | None = None,
        radius: float | None = None,
        return_distance: bool = True,
        sort_results: bool = True,
    ) -> tuple[Ragged, Ragged] | Ragged:
        """The distances and the positions of the training cases within `radius`, inclusive, nearest first.

        Each is an array of objects, with an array for each series in X.

        Args:
            X, return_distance: As for `kneighbors`.
            radius: By default, the estimator's own.
            sort_results: Taken as scikit-learn takes it, but the results are always sorted.

        >>> distances, cases = ws.NearestNeighbors().fit([[0, 0], [3, 4], [9, 9]]).radius_neighbors([[3, 4]], 5)
        >>> distances[0], cases[0]
        (array([0., 5.]), array([1, 0]))
        """
        pairs, row_starts = self._within(X, radius)
        distances, cases = (
            np.fromiter(np.split(column, row_starts[1:-1]), dtype=object) for column in (pairs.distances, pairs.cases)
        )
        return (distances, cases) if return_distance else cases

    def radius_neighbors_graph(
        self,
        X: Series | None = None,
        radius: float | None = None,
        mode: GraphMode = "connectivity",
        sort_results: bool = True,
    ) -> csr_matrix:
        """`radius_neighbors` as a sparse (cases, training cases) matrix, which DBSCAN takes with mode="distance".

        Args:
            X, radius, sort_results: As for `radius_neighbors`.
            mode: As for `kneighbors_graph`.

        >>> ws.NearestNeighbors(radius=5).fit([[0, 0], [3, 4], [9, 9]]).radius_neighbors_graph().toarray().tolist()
        [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 0.0]]
        """
        check_mode(mode)
        pairs, row_starts = self._within(X, radius)
        return self._graph(pairs.distances, pairs.cases, row_starts, mode)

    def _within(self, X: Series | None, radius: float | None) -> tuple[NearPairs, Integers]:
        """The pairs, and where each query's begin among them."""
        queries, max_distance = self._read_queries(X), _as_max_distance(self.radius if radius is None else radius)
        pairs = self._index().within(queries, max_distance, self._window(), as_jobs(self.n_jobs))
        return pairs, pairs.queries.searchsorted(np.arange((len(queries) if queries else self.n_samples_fit_) + 1))


def _as_max_distance(radius: float) -> float:
    if isinstance(radius, bool) or not isinstance(radius, Real) or not 0 <= radius <= math.inf:
        raise OptionError(Option("radius"), f" must be a distance of 0 or more, but got {radius!r}.")
    return float(radius)

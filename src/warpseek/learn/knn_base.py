"""What the estimators on a neighbour index share."""

from typing import Any, Literal, overload

import numpy as np
from scipy.sparse import csr_matrix

from ..inputs.arrays import Doubles, Integers
from ..inputs.collections import Collection
from ..inputs.errors import Option, OptionError
from ..inputs.options import Normalize, as_count, as_normalization
from ..measures import Measure, Relax
from .base import SeriesEstimator, as_jobs, checked_measure
from .cases import Series
from .neighbors.finder import Neighbors
from .neighbors.index import NeighborIndex

GraphMode = Literal["connectivity", "distance"]


class NeighborsEstimator(SeriesEstimator):
    """Keeps its training cases in an index. Options are read at each use, so `set_params` needs no new fit."""

    _fitted_last = "n_samples_fit_"

    n_neighbors: int
    measure: str | Measure
    relax: Relax
    normalize: Normalize
    n_jobs: int | None
    n_samples_fit_: int

    def _check_options(self) -> None:
        as_normalization(self.normalize)
        as_jobs(self.n_jobs)
        as_count(self.n_neighbors, "n_neighbors")
        self._measure()

    def _measure(self) -> Measure:
        return checked_measure(self.measure, self.window, self.relax, self.normalize)

    def _keep(self, cases: Collection) -> NeighborIndex:
        self._cases = cases
        self._last_index: NeighborIndex | None = None
        return self._index()

    def _index(self) -> NeighborIndex:
        measure, index = self._measure(), self._last_index
        options = measure, as_normalization(self.normalize)
        if index is None or (index.measure, as_normalization(index.normalize)) != options:
            index = self._last_index = NeighborIndex(self._cases, measure, self.normalize)
        return index

    def _read_queries(self, X: Series | None) -> Collection | None:
        self._require_fitted()
        return None if X is None else self._read_new(X)

    def _nearest(self, queries: Collection | None, n_neighbors: int | None = None, *, ranked: bool) -> Neighbors:
        count = self.n_neighbors if n_neighbors is None else n_neighbors
        require_enough_cases(count, self.n_samples_fit_, leave_out=queries is None)
        return self._index().nearest(queries, int(count), self._window(), as_jobs(self.n_jobs), ranked=ranked)

    @overload
    def kneighbors(
        self, X: Series | None = None, n_neighbors: int | None = None, return_distance: Literal[True] = True
    ) -> tuple[Doubles, Integers]: ...
    @overload
    def kneighbors(
        self, X: Series | None = None, n_neighbors: int | None = None, *, return_distance: Literal[False]
    ) -> Integers: ...
    def kneighbors(
        self, X: Series | None = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Doubles, Integers] | Integers:
        """The distances and the positions of the nearest training cases, each (cases, n_neighbors), nearest first.

        Args:
            X: The series to find neighbours for. Without it, each training case gets its neighbours among the others.
            n_neighbors: How many; by default, the estimator's own number.
            return_distance: False returns only the positions.

        >>> ws.KNeighborsClassifier().fit([[0, 0], [3, 4], [9, 9]], ["a", "b", "b"]).kneighbors([[3, 4]], 2)
        (array([[0., 5.]]), array([[1, 0]]))
        """
        distances, cases = self._nearest(self._read_queries(X), n_neighbors, ranked=True)
        return (distances, cases) if return_distance else cases

    def kneighbors_graph(
        self, X: Series | None = None, n_neighbors: int | None = None, mode: GraphMode = "connectivity"
    ) -> csr_matrix:
        """`kneighbors` as a sparse (cases, training cases) matrix.

        Args:
            X, n_neighbors: As for `kneighbors`.
            mode: "connectivity" stores 1 for each neighbour, and "distance" its distance, even if that is 0.

        >>> model = ws.KNeighborsClassifier().fit([[0, 0], [3, 4]], ["a", "b"])
        >>> model.kneighbors_graph(mode="distance").toarray().tolist()
        [[0.0, 5.0], [5.0, 0.0]]
        """
        check_mode(mode)
        distances, cases = self.kneighbors(X, n_neighbors)
        return self._graph(distances.ravel(), cases.ravel(), np.arange(len(cases) + 1) * cases.shape[1], mode)

    def _graph(self, distances: Doubles, cases: Integers, row_starts: Integers, mode: GraphMode) -> csr_matrix:
        entries = distances if mode == "distance" else np.ones(len(cases))
        return csr_matrix((entries, cases, row_starts), shape=(len(row_starts) - 1, self.n_samples_fit_))

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if "_cases" in state:  # The index is left out: its layout suits one CPU, and it is quickly made again.
            state.update(_cases=(self._cases.values, self._cases.offsets, self._cases.name), _last_index=None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if stored := vars(self).get("_cases"):
            # joblib can give read-only arrays, for which every kernel would compile again.
            values, offsets = (array if array.flags.writeable else np.array(array) for array in stored[:2])
            self._cases = Collection(values, offsets, stored[2])


def check_mode(mode: GraphMode) -> None:
    if not isinstance(mode, str) or mode not in ("connectivity", "distance"):
        raise OptionError(Option("mode"), f" must be 'connectivity' or 'distance', but got {mode!r}.")


def require_enough_cases(n_neighbors: int, cases: int, *, leave_out: bool = False) -> None:
    if as_count(n_neighbors, "n_neighbors") > cases - leave_out:
        raise OptionError(
            Option("n_neighbors"),
            f" is {n_neighbors}, but there are only {cases - leave_out} {'other ' * leave_out}training cases "
            f"(n_samples={cases}). Ask for fewer neighbours, or fit on more cases.",
        )

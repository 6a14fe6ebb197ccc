"""The neighbour index: which of some cases are nearest to a query. It knows nothing of labels."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...compare.listed import PreparedCases, Steps
from ...compare.pairwise import pairwise, require_comparable
from ...inputs.arrays import Doubles, Integers
from ...inputs.collections import Collection
from ...inputs.errors import Option, OptionError
from ...inputs.names import counted
from ...inputs.options import Normalize, Window, as_normalization
from ...measures import Measure
from ..cases import subset
from .filter import NeighborFilter
from .finder import Finder, NearPairs, NeighborRequest, Neighbors, map_query_blocks

_MOST_DISTANCES = 1 << 22


class NeighborIndex:
    """Finds what the whole `pairwise` matrix would give, to the bit and with ties to the earlier case.

    A measure that DTW bounds goes through the float32 filter. Any other goes through `pairwise`, some rows at a time.
    Where `queries` is None, they are the index's own cases, and none is its own neighbour.
    """

    def __init__(self, cases: Collection, measure: Measure, normalize: Normalize) -> None:
        require_comparable(cases, cases, measure, f"{cases.name}[0]")
        self.cases, self.measure, self.normalize = cases, measure, normalize
        self._prepared = PreparedCases(cases, measure, as_normalization(normalize))

    @cached_property
    def filter(self) -> NeighborFilter:
        return NeighborFilter(self._prepared)

    @property
    def can_prune(self) -> bool:
        """Whether the measure declares that DTW bounds it from below, which is all that the filter can use."""
        return self.measure.is_dtw_of_descriptors or self.measure.dtw_factor(self._prepared.longest) > 0

    def nearest(
        self,
        queries: Collection | None,
        count: int,
        window: Window,
        threads: int,
        *,
        ranked: bool = True,
        chosen: Integers | None = None,
    ) -> Neighbors:
        """The `count` nearest cases of each query, or of each `chosen` one.

        Unless `ranked`, they may come in any order and without their distances, which is quicker.
        """

        def find(finder: Finder, block: Integers) -> Steps[Neighbors]:
            neighbors, _ = yield from finder.nearest(window, finder.unknown(block))
            return neighbors

        chosen = self._all_of(queries) if chosen is None else chosen
        if self.can_prune:
            blocks = map_query_blocks(find, self.request(queries, count, ranked), chosen, window, threads)
        else:
            blocks = [least_in_rows(rows, count) for _, rows in self._matrix_rows(queries, chosen, window, threads)]
        neighbors = Neighbors(*map(np.concatenate, zip(*blocks, strict=True)))
        if not self.measure.is_dtw_of_descriptors:
            _require_paths(neighbors.distances, chosen)
        return neighbors

    def within(self, queries: Collection | None, max_distance: float, window: Window, threads: int) -> NearPairs:
        """Every pair of a query and a case at up to this distance, in order of query, distance and case."""

        def find(finder: Finder, block: Integers) -> Steps[NearPairs]:
            return finder.within(window, block, max_distance)

        chosen = self._all_of(queries)
        if self.can_prune:
            blocks = map_query_blocks(find, self.request(queries, 1, True), chosen, window, threads)
        else:
            blocks = [_near(*block, max_distance) for block in self._matrix_rows(queries, chosen, window, threads)]
        pairs = NearPairs(*map(np.concatenate, zip(*blocks, strict=True)))
        order = np.lexsort((pairs.cases, pairs.distances, pairs.queries))
        return NearPairs._make(field[order] for field in pairs)

    def request(self, queries: Collection | None, count: int, ranked: bool) -> NeighborRequest:
        """What a `Finder` needs, where the index can prune."""
        if queries is None:
            return NeighborRequest(self.filter, self._prepared, count, ranked, leave_out=True)
        return NeighborRequest(self.filter, self._prepare(queries), count, ranked)

    def _prepare(self, queries: Collection) -> PreparedCases:
        require_comparable(queries, self.cases, self.measure, "each training case")
        prepared = PreparedCases(queries, self.measure, as_normalization(self.normalize))
        self.measure.require_same_features(prepared.form.guides or 1, self._prepared.form.guides or 1, "The descriptor")
        return prepared

    def _all_of(self, queries: Collection | None) -> Integers:
        return np.arange(len(self.cases if queries is None else queries))

    def _matrix_rows(
        self, queries: Collection | None, chosen: Integers, window: Window, threads: int
    ) -> Iterator[tuple[Integers, Doubles]]:
        """Blocks of the chosen queries with their distances from every case."""
        if queries is not None:
            self._prepare(queries)  # For its errors, which from a block would give the wrong case's number.
        for block in np.array_split(chosen, min(len(chosen), len(chosen) * len(self.cases) // _MOST_DISTANCES + 1)):
            part = subset(self.cases if queries is None else queries, block)
            rows = pairwise(
                part, self.cases, measure=self.measure, window=window, normalize=self.normalize, threads=threads
            )
            if queries is None:
                rows[np.arange(len(block)), block] = np.inf
            yield block, rows


def nearest_first(distances: Doubles, count: int) -> Integers:
    """The positions of the `count` least distances in order, with ties to the earlier."""
    if count >= len(distances):
        return np.argsort(distances, kind="stable")
    within = np.flatnonzero(distances <= np.partition(distances, count - 1)[count - 1])
    return within[np.argsort(distances[within], kind="stable")[:count]]


def least_in_rows(rows: Doubles, count: int) -> Neighbors:
    """The `count` nearest cases in each row of a matrix of distances."""
    cases = rows.argmin(axis=1)[:, None] if count == 1 else np.array([nearest_first(row, count) for row in rows])
    return Neighbors(np.take_along_axis(rows, cases, axis=1), cases)


def _require_paths(distances: Doubles, chosen: Integers) -> None:
    """Under a limit on the slope, series whose lengths differ too much have no path, and are not neighbours."""
    if (lacking := distances[:, -1] == np.inf).any():
        row = lacking.argmax()
        raise OptionError(
            f"X[{chosen[row]}] needs {counted(distances.shape[1], 'neighbour')}, but the ",
            Option("window"),
            f" leaves it a path to only {np.isfinite(distances[row]).sum()}, as their lengths differ. Widen it.",
        )


def _near(block: Integers, rows: Doubles, max_distance: float) -> NearPairs:
    places, cases = np.nonzero((rows <= max_distance) & (rows < np.inf))
    return NearPairs(block[places], cases, rows[places, cases])

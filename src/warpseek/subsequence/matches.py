"""A search's result."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .. import migration
from ..inputs.arrays import Integers
from ..inputs.names import counted
from ..inputs.options import as_count
from ..kernels.selection import START
from .driver import run_search
from .rankings import Windows
from .result import Result, require_version

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STATE_VERSION = 1

__getattr__ = migration.moved_from("subsequence.matches")


class Match(NamedTuple):
    """The window `series[start:stop]`, with its start's time and its recording where those are known.

    >>> ws.search([1, 3, 2, 5], [7, 1, 3, 2, 5, 0])[0]
    Match(start=1, stop=5, distance=0.0, time=None, source=None)
    """

    start: int
    stop: int
    distance: float
    time: Any = None
    source: Hashable = None


class Matches(Result[Match]):
    """Matches as parallel arrays, best first. Indexing gives a `Match`, and a slice or a mask gives `Matches`.

    >>> matches = ws.search([1, 3, 2, 5], [7, 1, 3, 2, 5, 0, 4, 12, 16, 14, 20, 6], k=2)
    >>> matches.starts, matches.stops, matches.distances
    (array([1, 7]), array([ 5, 11]), array([0., 0.]))
    >>> matches[0]
    Match(start=1, stop=5, distance=0.0, time=None, source=None)
    """

    _noun, _make_row = "match", Match._make

    def _with(self, windows: Windows) -> Self:
        return type(self)(windows, self._searched, self._ranking, self._samples, self._counts)

    def _queries(self) -> Integers:
        return np.full(len(self), self._ranking)

    def _row_fields(self) -> Sequence[NDArray[Any] | None]:
        return self.starts, self.stops, self.distances, self.times, self.sources

    def columns(self) -> dict[str, NDArray[Any]]:
        """`start`, `stop` and `distance`, with `source` and `time` if there are any."""
        names = ("source", "start", "stop", "time", "distance")
        columns = (self.sources, self.starts, self.stops, self.times, self.distances)
        return {name: column for name, column in zip(names, columns, strict=True) if column is not None}

    def runners_up(self, count: int = 1) -> Self:
        """The best matches that are not among these, whatever `k` and `max_distance` were. It searches again.

        Args:
            count: The most to return.

        >>> ws.search([1, 3, 2, 5], [7, 1, 3, 2, 5, 0, 4, 12, 16, 13, 20, 6], max_distance=0.01).runners_up().starts
        array([7])
        """
        plan, own = self._searched.plan, slice(self._ranking, self._ranking + 1)
        alone = replace(plan, queries=plan.queries[own], radii=plan.radii[own], exclusions=plan.exclusions[own])
        job = self._searched.job_for(replace(alone, k=len(self) + as_count(count, "count")))
        state = run_search(job)
        best = type(self)(state.selectors[0].finish(), self._searched.of(job, state), 0, self._samples, self._counts)
        # The recordings lie further apart in a search for several queries, so bring the starts to this one's axis.
        best._windows[:, START] = best.starts + np.take(self._searched.origins, best._recordings)
        return self._with(best._windows[~np.isin(best._windows[:, START], self._windows[:, START])][:count])

    def plot(self) -> "Figure":
        """Draw each recording with its matches, the best and the borderline ones over the query, and the distances.

        It reads the series again, and searches it for the best windows that were left out.
        """
        from ..plots.borderline import BORDERLINE_SHOWN, Case
        from ..plots.figures import BEST_SHOWN
        from ..plots.matches import plot_matches

        ranked = self[np.argsort(self.distances, kind="stable")]
        outside = self.runners_up(BORDERLINE_SHOWN) if self._searched.is_repeatable else self[:0]
        query = self._normalized(self._searched.plan.queries[self._ranking])
        borderline = [
            [
                Case(query, shape, f"distance {match.distance:.4g} at {match.start:,}")
                for match, shape in zip(side, side._shapes(), strict=False)
            ]
            for side in (ranked[-BORDERLINE_SHOWN:], outside)
        ]
        return plot_matches(
            query,
            ranked[:BEST_SHOWN]._shapes(),
            ranked.starts,
            ranked.distances,
            sources=self._searched.sources,
            origins=ranked._recordings,
            inside=borderline[0],
            outside=borderline[1],
        )

    def _caption(self, shown: int) -> str:
        caption = counted(len(self), "match", "matches")
        if shown < len(self):
            caption += f", of which the first {shown} are shown"
        return f"{caption}. {remark}" if (remark := self.stats.remark()) else caption

    def __getstate__(self) -> dict[str, Any]:
        return {"version": STATE_VERSION, **self._state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = state if "version" in state else migration.upgrade_matches(state)
        require_version(state, STATE_VERSION, "result")
        self._restore(state)

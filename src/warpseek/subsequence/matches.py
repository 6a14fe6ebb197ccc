"""A search's result."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple, Self, overload

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.extras import import_extra
from ..inputs.fingerprints import InputChanged
from ..inputs.options import CENTERED, STANDARDIZED
from ..inputs.sources import Chunk, Source
from ..kernels.selection import DISTANCE, STAMP, START
from .judge import Judge
from .plan import Plan
from .rankings import Windows, floats_of
from .stats import Stats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..compare.alignment import Alignment

_ROWS_SHOWN = 20
_ROWS_AT_ONCE = 4096  # Iteration turns this many into Python numbers at a time.


class Match(NamedTuple):
    """The window `series[start:stop]`, with its start's time and its recording where those are known."""

    start: int
    stop: int
    distance: float
    time: Any = None
    source: Hashable = None


class Gone(Source):
    """What is remembered of a recording that can no longer be read."""

    repeatable = False

    def __init__(
        self, name: str, count: int, channels: tuple[str, ...] | None, rate: float | None = None, timezone: Any = None
    ) -> None:
        self.name, self.channel_count, self.channels, self.rate, self.timezone = name, count, channels, rate, timezone

    @classmethod
    def of(cls, source: Source) -> Self:
        return cls(source.name, source.channel_count, source.channels, source.rate, source.timezone)

    def chunks(self) -> Iterator[Chunk]:
        raise ValueError(
            f"The samples of {self.name} are no longer at hand: a stream is not kept, and pickled matches keep only "
            "files that can be read by position. Cut the window out yourself, and pass it to warpseek.align."
        )

    def read(self, start: int, stop: int) -> Chunk:
        return next(self.chunks())


@dataclass
class Searched:
    """The recordings of a search, and what was looked for in them."""

    plan: Plan
    sources: Sequence[Source]
    labels: Sequence[Hashable] | None
    origins: Sequence[int]
    """Where each recording begins on the axis along which windows are placed."""
    time_types: Sequence[np.dtype[Any] | None]
    pauses: int = 0
    ignored: Sequence[int] | None = None
    """For each query, how many windows overlap a span that the user chose to ignore."""

    def __getstate__(self) -> dict[str, Any]:
        # A result that goes to another process must not drag a whole series along.
        return vars(self) | {
            "sources": [source if source.is_portable() else Gone.of(source) for source in self.sources]
        }


def _is_rank(index: Any) -> bool:
    return isinstance(index, int | np.integer) and not isinstance(index, bool)


class Matches:
    """Matches as parallel arrays, best first. Indexing gives a `Match`, and a slice or a mask gives `Matches`.

    >>> matches = ws.search([1, 3, 2, 5], [7, 1, 3, 2, 5, 0, 4, 12, 16, 14, 20, 6], k=2)
    >>> matches.starts, matches.stops, matches.distances
    (array([1, 7]), array([ 5, 11]), array([0., 0.]))
    >>> matches[0]
    Match(start=1, stop=5, distance=0.0, time=None, source=None)
    """

    def __init__(self, windows: Windows, searched: Searched, query: int, samples: int, counts: Integers) -> None:
        self._windows, self._searched, self._query = windows, searched, query
        self._samples, self._counts = samples, counts

    @cached_property
    def stats(self) -> Stats:
        """How many windows there were, and what became of them."""
        ignored = self._searched.ignored
        return Stats.of(self._samples, self._counts, self._searched.pauses, ignored[self._query] if ignored else 0)

    @cached_property
    def _recordings(self) -> NDArray[np.intp]:
        return np.searchsorted(self._searched.origins, self._windows[:, START], "right") - 1

    @cached_property
    def starts(self) -> Integers:
        """Each match's first sample, counted from 0 in its own recording."""
        origins = self._searched.origins
        return self._windows[:, START] - (np.take(origins, self._recordings) if len(origins) > 1 else 0)

    @cached_property
    def stops(self) -> Integers:
        """One past each match's last sample."""
        return self.starts + len(self._searched.plan.queries[self._query])

    @cached_property
    def distances(self) -> Doubles:
        return floats_of(self._windows, DISTANCE).copy()

    @cached_property
    def sources(self) -> NDArray[np.object_] | None:
        """Each match's path or key if the series was a list of paths or a dict, and otherwise None."""
        labels = self._searched.labels
        return None if labels is None else np.fromiter(labels, object, len(labels))[self._recordings]

    @cached_property
    def times(self) -> NDArray[Any] | None:
        """Each start's stored time, or its seconds at the sample rate. None if the series has neither."""
        searched = self._searched
        clocks: list[tuple[str | None, float | None]] = [
            (None, source.rate) if kind is None else (kind.str, None)
            for kind, source in zip(searched.time_types, searched.sources, strict=True)
        ]
        if all(clock == clocks[0] for clock in clocks):
            return self._read_clock(clocks[0], slice(None))
        # Recordings keep time in different ways, so each time is given in its own recording's.
        times = [
            self._read_clock(clocks[recording], slice(row, row + 1)) for row, recording in enumerate(self._recordings)
        ]
        found = [time for time in times if time is not None]
        kinds = {time.dtype.kind for time in found}
        if len(found) == len(times) and (len(kinds) == 1 or kinds == {"i", "f"}):
            return np.concatenate(found)
        return np.fromiter((None if time is None else time[0] for time in times), object, len(times))

    def _read_clock(self, clock: tuple[str | None, float | None], rows: slice) -> NDArray[Any] | None:
        kind, rate = clock
        if kind is not None:
            return self._windows[rows, STAMP].copy().view(kind)
        return self.starts[rows] / rate if rate else None

    def __len__(self) -> int:
        return len(self._windows)

    @overload
    def __getitem__(self, index: int) -> Match: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> Self: ...
    def __getitem__(self, index: Any) -> Match | Self:
        if _is_rank(index):
            return self._match(index)
        if isinstance(index, tuple) or not (isinstance(index, slice) or np.ndim(index) == 1):
            raise TypeError(
                f"Matches are indexed by a rank, a slice, a list of ranks or a mask, but got {index!r}. "
                "For a column, use starts, stops, distances, times or sources."
            )
        return type(self)(self._windows[index], self._searched, self._query, self._samples, self._counts)

    def _match(self, index: int) -> Match:
        if not _is_rank(index):
            raise TypeError(f"A match is chosen by its rank, a whole number from 0, but got {index!r}.")
        if not -len(self) <= index < len(self):
            raise IndexError(f"There is no match {index}: the search found {len(self)}.")
        time, source = (None if column is None else column[index] for column in (self.times, self.sources))
        return Match(int(self.starts[index]), int(self.stops[index]), float(self.distances[index]), time, source)

    def __iter__(self) -> Iterator[Match]:
        for first in range(0, len(self), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            numbers = (column[rows].tolist() for column in (self.starts, self.stops, self.distances))
            known = (repeat(None) if column is None else column[rows] for column in (self.times, self.sources))
            yield from map(Match._make, zip(*numbers, *known, strict=False))

    def columns(self) -> dict[str, NDArray[Any]]:
        """`start`, `stop` and `distance`, with `source` and `time` if there are any."""
        names = ("source", "start", "stop", "time", "distance")
        columns = (self.sources, self.starts, self.stops, self.times, self.distances)
        return {name: column for name, column in zip(names, columns, strict=True) if column is not None}

    def to_pandas(self) -> Any:
        """A DataFrame of `columns()`. Times return to the zone of the frame that was searched."""
        frame = import_extra("pandas", "pandas", "Matches.to_pandas").DataFrame(self.columns())
        zones = [source.timezone for source in self._searched.sources]
        if None not in zones:
            frame["time"] = (
                frame["time"].dt.tz_localize("UTC").dt.tz_convert(zones[0] if len(set(zones)) == 1 else "UTC")
            )
        return frame

    def _window(self, index: int) -> Doubles:
        match, source = self._match(index), self._searched.sources[self._recordings[index]]
        source = source if source.repeatable else Gone.of(source)
        source.check_unchanged()
        window = np.array(source.read(match.start, match.stop).values, np.float64, order="C")
        # No stamp notices an array that was edited in place, but its distance does.
        plan, query = self._searched.plan, self._query
        judge = Judge(plan.queries[query], plan.measure, plan.radii[query], plan.normalization)
        if (
            window.shape != plan.queries[query].shape
            or judge.distances(window, np.zeros(1, np.int64)) != match.distance
        ):
            raise InputChanged(f"{source.name} has changed since it was searched. Search it again.")
        return window

    def align(self, index: int) -> "Alignment":
        """How a match warps onto the query, with the search's own settings and so its distance.

        Args:
            index: The match's rank, from 0.
        """
        from ..compare.alignment import align

        plan = self._searched.plan
        normalize: Any = "center" if plan.normalization == CENTERED else plan.normalization == STANDARDIZED
        query, radius = plan.queries[self._query], plan.radii[self._query]
        return align(
            query, self._window(index), measure=plan.measure, window=radius, normalize=normalize, channels_first=False
        )

    def plot(self) -> "Figure":
        """Draw each recording with its matches, the best matches over the query, and distance against rank."""
        from ..compare.tables import normalized
        from ..plots.matches import BEST_SHOWN, plot_matches

        plan, sources = self._searched.plan, self._searched.sources
        ranked = self[np.argsort(self.distances, kind="stable")]
        readable = all(sources[recording].repeatable for recording in ranked._recordings[:BEST_SHOWN])
        shapes = [plan.queries[self._query], *map(ranked._window, range(min(len(self), BEST_SHOWN) * readable))]
        query, *best = (normalized(shape, np.array([0, len(shape)]), plan.normalization) for shape in shapes)
        return plot_matches(query, best, ranked.starts, ranked.distances, sources=sources, origins=ranked._recordings)

    def _caption(self, shown: int) -> str:
        counted = f"{len(self):,} match{'es' * (len(self) != 1)}"
        counted += f", of which the first {shown} are shown" * (shown < len(self))
        return f"{counted}. {remark}" if (remark := self.stats.remark()) else counted

    def _as_text(self, shown: int) -> str:
        from .display import as_text

        return f"{self._caption(shown)}\n{as_text(self[:shown].columns())}" if len(self) else self._caption(0)

    def __str__(self) -> str:
        return self._as_text(len(self))

    def __repr__(self) -> str:
        return self._as_text(_ROWS_SHOWN)

    def _repr_html_(self) -> str:
        from .display import as_html

        return as_html(self[:_ROWS_SHOWN].columns(), self._caption(_ROWS_SHOWN))

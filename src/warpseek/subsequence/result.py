"""What matches and events have in common: windows of recordings, as parallel arrays."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.extras import import_extra
from ..inputs.fingerprints import InputChanged
from ..inputs.options import CENTERED, STANDARDIZED
from ..kernels.selection import DISTANCE, STAMP, START
from .display import Printed
from .excerpts import read_excerpts
from .judge import Judge
from .rankings import Windows, floats_of
from .searched import Gone, Searched
from .stats import Stats

if TYPE_CHECKING:
    from ..compare.alignment import Alignment

Row = TypeVar("Row")

_ROWS_AT_ONCE = 4096  # Iteration turns this many into Python numbers at a time.


def _is_rank(index: Any) -> bool:
    return isinstance(index, int | np.integer) and not isinstance(index, bool)


def require_version(state: dict[str, Any], version: int, what: str) -> None:
    if state.get("version") != version:
        raise ValueError(
            f"This {what} was saved in state version {state.get('version')}, but this warpseek reads versions up "
            f"to {version}. Load it with the release that saved it, or begin a new one."
        )


class Result(Printed, Generic[Row]):
    """The windows that one ranking selected. Indexing gives a row, and a slice or a mask gives a smaller result."""

    _noun: ClassVar[str]
    _make_row: Callable[[Any], Row]

    def __init__(self, windows: Windows, searched: Searched, ranking: int, samples: int, counts: Integers) -> None:
        self._windows, self._searched, self._ranking = windows, searched, ranking
        self._samples, self._counts = samples, counts

    @abstractmethod
    def _with(self, windows: Windows) -> Self:
        """Other windows of the same search."""

    @abstractmethod
    def _queries(self) -> Integers:
        """Which of the plan's queries each window matched."""

    @abstractmethod
    def _row_fields(self) -> Sequence[NDArray[Any] | None]:
        """The array behind each field of a row, or None where there is none."""

    @cached_property
    def stats(self) -> Stats:
        """How many windows there were, and what became of them."""
        ignored = self._searched.ignored
        return Stats.of(self._samples, self._counts, self._searched.pauses, ignored[self._ranking] if ignored else 0)

    @cached_property
    def _recordings(self) -> NDArray[np.intp]:
        return np.searchsorted(self._searched.origins, self._windows[:, START], "right") - 1

    @cached_property
    def starts(self) -> Integers:
        """Each window's first sample, counted from 0 in its own recording."""
        origins = self._searched.origins
        return self._windows[:, START] - (np.take(origins, self._recordings) if len(origins) > 1 else 0)

    @cached_property
    def stops(self) -> Integers:
        """One past each window's last sample."""
        return self.starts + np.take([len(query) for query in self._searched.plan.queries], self._queries())

    @cached_property
    def distances(self) -> Doubles:
        """Each window's distance from what it matched."""
        return floats_of(self._windows, DISTANCE).copy()

    @cached_property
    def sources(self) -> NDArray[np.object_] | None:
        """Each window's path or key if the series was a list of paths or a dict, and otherwise None."""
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
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> Self: ...
    def __getitem__(self, index: Any) -> Row | Self:
        if _is_rank(index):
            return next(self._rows(self._checked(index), 1))
        if isinstance(index, tuple) or not (isinstance(index, slice) or np.ndim(index) == 1):
            raise TypeError(
                f"{type(self).__name__} are indexed by a rank, a slice, a list of ranks or a mask, but got {index!r}. "
                "For a column, use starts, stops, distances, times or sources."
            )
        return self._with(self._windows[index])

    def _checked(self, index: int) -> int:
        if not _is_rank(index):
            raise TypeError(f"Each {self._noun} is chosen by its rank, a whole number from 0, but got {index!r}.")
        if not -len(self) <= index < len(self):
            raise IndexError(f"There is no {self._noun} {index}: the search found {len(self)}.")
        return int(index) % len(self)

    def _rows(self, first: int, count: int) -> Iterator[Row]:
        def cells(column: NDArray[Any]) -> Any:
            part = column[first : first + count]
            return part if column is self.times else part.tolist()  # `tolist` turns some dates into integers.

        columns = (repeat(None) if column is None else cells(column) for column in self._row_fields())
        return map(type(self)._make_row, zip(*columns, strict=False))

    def __iter__(self) -> Iterator[Row]:
        for first in range(0, len(self), _ROWS_AT_ONCE):
            yield from self._rows(first, _ROWS_AT_ONCE)

    def to_pandas(self) -> Any:
        """A DataFrame of `columns()`. Times return to the zone of the frame that was searched."""
        frame = import_extra("pandas", "pandas", f"{type(self).__name__}.to_pandas").DataFrame(self.columns())
        zones = [source.timezone for source in self._searched.sources]
        if None not in zones:
            frame["time"] = (
                frame["time"].dt.tz_localize("UTC").dt.tz_convert(zones[0] if len(set(zones)) == 1 else "UTC")
            )
        return frame

    def _read(self) -> Iterator[tuple[int, Doubles]]:
        """Each row's number and samples, in order of start, from one pass over each recording."""
        plan, queries = self._searched.plan, self._queries()
        judges = {
            query: Judge(plan.queries[query], plan.measure, plan.radii[query], plan.normalization)
            for query in set(queries.tolist())
        }
        order = self._windows[:, START].argsort(kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(self._recordings[order])) + 1) if len(self) else ():
            source = self._searched.sources[self._recordings[rows[0]]]
            source = source if source.repeatable else Gone.of(source)
            source.check_unchanged()
            for row, values in zip(rows, read_excerpts(source, self.starts[rows], self.stops[rows]), strict=True):
                # No stamp notices an array that was edited in place, but its distance does.
                if (
                    values.shape != plan.queries[queries[row]].shape
                    or judges[queries[row]].distances(values, np.zeros(1, np.int64)) != self.distances[row]
                ):
                    raise InputChanged(f"{source.name} has changed since it was searched. Search it again.")
                yield row, values

    def _shapes(self) -> list[Doubles]:
        """Each row's samples as they were compared, or none if a recording can no longer be read."""
        if not all(self._searched.sources[recording].repeatable for recording in self._recordings):
            return []
        return [self._normalized(values) for _, values in sorted(self._read(), key=lambda read: read[0])]

    def _normalized(self, values: Doubles) -> Doubles:
        from ..compare.tables import normalized

        return normalized(values, np.array([0, len(values)]), self._searched.plan.normalization)

    def align(self, index: int) -> "Alignment":
        """How one window warps onto what it matched, with the search's own settings and so its distance.

        Args:
            index: The window's place in these arrays, from 0.

        >>> ws.search([0, 5, 0, 0], [9, 0, 0, 5, 0], window=1, normalize=False).align(0).path.tolist()
        [[0, 0], [0, 1], [1, 2], [2, 3], [3, 3]]
        """
        one = self[[self._checked(index)]]
        ((_, values),) = one._read()
        return self._align(one._queries()[0], values)

    def _align(self, query: int, values: Doubles) -> "Alignment":
        from ..compare.alignment import align

        plan = self._searched.plan
        normalize: Any = "center" if plan.normalization == CENTERED else plan.normalization == STANDARDIZED
        options: dict[str, Any] = {"measure": plan.measure, "window": plan.radii[query], "normalize": normalize}
        return align(plan.queries[query], values, channels_first=False, **options)

    def _state(self) -> dict[str, Any]:
        searched, sizes = self._searched.state(), {"samples": self._samples, "counts": self._counts}
        return {"windows": self._windows, "searched": searched, "ranking": self._ranking, **sizes}

    def _restore(self, state: dict[str, Any]) -> None:
        searched = Searched.from_state(state["searched"])
        Result.__init__(self, state["windows"], searched, state["ranking"], state["samples"], state["counts"])

"""What a join returns: tables whose rows are a window, its neighbour and their distance."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, overload

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.errors import Option
from ..inputs.extras import import_extra
from ..inputs.names import counted
from ..subsequence.display import Printed
from ..subsequence.result import require_version
from ..subsequence.stats import Stats
from .join import Join
from .layout import Layout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..compare.alignment import Alignment
    from ..subsequence.matches import Matches

_VERSION = 1
_SHORTAGES = {
    "series": "Every window of the series has a gap, a pause or an ignored sample.",
    "other": "Every window of {other} has a gap or a pause.",
    "room": "No two whole windows are far enough apart to be neighbours: lower {length} or {exclusion}.",
    "flat": "Every window or its neighbour is flat, and such a pair is no motif.",
    "matches": "No window has enough matches: lower {n_neighbors}, {length} or {exclusion}.",
}


class WindowPair(NamedTuple):
    """The window `series[start:stop]`, and the start of its neighbour. Times and recordings are None where unknown.

    >>> ws.discords([0, 1, 0, 1, 0, 1, 5, 1, 0, 1], 2, normalize=False)[0]
    WindowPair(start=5, stop=7, neighbor=0, distance=4.123..., time=None, neighbor_time=None, source=None, ...)
    """

    start: int
    stop: int
    neighbor: int
    distance: float
    time: Any = None
    neighbor_time: Any = None
    source: Hashable = None
    neighbor_source: Hashable = None


class _Pairs(Printed):
    """Parallel arrays. Indexing gives a `WindowPair`, and a slice or a mask gives fewer rows."""

    _noun: ClassVar[str]

    def __init__(self, layout: Layout, windows: Integers, neighbors: Integers, distances: Doubles) -> None:
        """`windows` and `neighbors` are places on the layout's axis."""
        join, series, other = layout.join, layout.series, layout.other
        self._layout: Layout | None = layout
        self._places = np.column_stack([windows, neighbors])
        self._stats, self._shortage = layout.stats, self._find_shortage(join, len(windows))
        if isinstance(self, Motifs):
            windows, neighbors = np.sort(self._places).T
        starts = series.locate(windows)[1]
        columns = {
            "source": series.labels_at(windows),
            "start": starts,
            "stop": starts + join.length,
            "time": series.times_at(windows),
            "neighbor_source": other.labels_at(neighbors),
            "neighbor": np.where(neighbors < 0, -1, other.locate(neighbors)[1]),
            "neighbor_time": None if isinstance(self, MatrixProfile) else other.times_at(neighbors),
            "distance": distances,
        }
        self._columns: dict[str, NDArray[Any]] = {
            name: column for name, column in columns.items() if column is not None
        }
        sides = {"time": series, "neighbor_time": other}
        zones = {name: {each.timezone for each in side.recordings} for name, side in sides.items()}
        self._zones = {name: z.pop() if len(z) == 1 else "UTC" for name, z in zones.items() if None not in z}

    def _find_shortage(self, join: Join, rows: int) -> str | None:
        """Why nothing was found, as a key of `_SHORTAGES`."""
        if not join.eligible[: join.seekers].any():
            return "series"
        if not join.has_pairs:
            return "other" if join.split else "room"
        if rows:
            return None
        return "flat" if isinstance(self, Motifs) else "matches"

    def __getstate__(self) -> dict[str, Any]:
        # A result that goes to another process must not drag a whole series along.
        counts = {name: getattr(self._stats, name) for name in ("samples", "windows", "skipped", "pauses", "ignored")}
        state = {"columns": self._columns, "places": self._places, "zones": self._zones, "counts": counts}
        return {"version": _VERSION, "shortage": self._shortage, **state}

    def __setstate__(self, state: dict[str, Any]) -> None:
        require_version(state, _VERSION, "result")
        self._columns, self._places, self._zones, self._layout = state["columns"], state["places"], state["zones"], None
        self._stats, self._shortage = Stats(pruned={}, judged=0, **state["counts"]), state["shortage"]

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    @property
    def distances(self) -> Doubles:
        """From each window to its neighbour."""
        return self._columns["distance"]

    def __len__(self) -> int:
        return len(self.distances)

    @overload
    def __getitem__(self, index: int) -> WindowPair: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> Self: ...
    def __getitem__(self, index: Any) -> WindowPair | Self:
        if isinstance(index, slice) or (not isinstance(index, tuple) and np.ndim(index) == 1):
            part = self.__copy__()
            part._places, part._columns = self._places[index], {n: c[index] for n, c in self._columns.items()}
            return part
        row = self._row(index)
        return WindowPair(
            **{n: c[row] if n.endswith(("time", "source")) else c.item(row) for n, c in self._columns.items()}
        )

    def _row(self, index: Any) -> int:
        if isinstance(index, bool) or not isinstance(index, int | np.integer):
            raise TypeError(
                f"A {self._noun} is chosen by its row, a whole number from 0, but got {index!r}. "
                "For a column, use starts, distances or columns()."
            )
        if not -len(self) <= index < len(self):
            raise IndexError(f"There is no {self._noun} {index}: there are {len(self):,}.")
        return int(index)

    def __iter__(self) -> Iterator[WindowPair]:
        return (self[row] for row in range(len(self)))

    def columns(self) -> dict[str, NDArray[Any]]:
        """`start`, `stop`, `neighbor` and `distance`, with the times and the recordings if there are any."""
        return dict(self._columns)

    def to_pandas(self) -> Any:
        """A DataFrame of `columns()`. Times return to the zone of the frame that they came from."""
        frame = import_extra("pandas", "pandas", f"{type(self).__name__}.to_pandas").DataFrame(self._columns)
        for name in self._zones.keys() & self._columns.keys():
            frame[name] = frame[name].dt.tz_localize("UTC").dt.tz_convert(self._zones[name])
        return frame

    def _samples(self) -> Layout:
        if self._layout is None:
            raise ValueError("A pickled result keeps its table, but not the samples. Find it again from the series.")
        return self._layout

    def align(self, index: int) -> "Alignment":
        """How a window warps onto its neighbour, with the settings that gave their distance.

        Args:
            index: The row, from 0.

        >>> ws.motifs([0, 5, 0, 0, 9, 0, 0, 5, 0], 4, window=1, normalize=False).align(0).path.tolist()
        [[0, 0], [0, 1], [1, 2], [2, 3], [3, 3]]
        """
        from ..compare.alignment import align

        layout, places = self._samples(), self._places[self._row(index)]
        if places[1] < 0:
            raise ValueError(f"The window in row {index} has no neighbour: it is skipped, or no other is far enough.")
        join, options = layout.join, layout.options
        x, y = map(join.window, places)
        return align(x, y, measure=join.measure, window=join.radius, normalize=options.normalize, channels_first=False)

    def remark(self, spell: Callable[[Option], str] = str) -> str:
        """Why many windows were skipped or nothing was found, if so. `spell` writes an option's name."""
        remarks = [self._stats.remark(spell)]
        if self._shortage is not None:
            options = {name: spell(Option(name)) for name in ("other", "length", "exclusion", "n_neighbors")}
            remarks.insert(0, _SHORTAGES[self._shortage].format_map(options))
        return " ".join(filter(None, remarks))

    def _caption(self, shown: int) -> str:
        caption = counted(len(self), self._noun) + f", of which the first {shown} are shown" * (shown < len(self))
        return f"{caption}. {remark}" if (remark := self.remark()) else caption


class _Windows(_Pairs):
    """Rows that are each about one window."""

    @property
    def starts(self) -> Integers:
        """Each window's first sample, counted from 0 in its own recording."""
        return self._columns["start"]

    @property
    def stops(self) -> Integers:
        """One past each window's last sample."""
        return self._columns["stop"]

    @property
    def neighbors(self) -> Integers:
        """The start of each window's neighbour in its own recording, or -1 if there is none."""
        return self._columns["neighbor"]

    @property
    def times(self) -> NDArray[Any] | None:
        """Each start's stored time, or its seconds at the sample rate. None if the series has neither."""
        return self._columns.get("time")

    @property
    def sources(self) -> NDArray[np.object_] | None:
        """Each window's path or key if the series was a list of paths or a dict, and otherwise None."""
        return self._columns.get("source")

    @property
    def neighbor_sources(self) -> NDArray[np.object_] | None:
        """The same for each neighbour."""
        return self._columns.get("neighbor_source")


class MatrixProfile(_Windows):
    """Every window's nearest neighbour, in order of start. Several recordings follow one another.

    >>> profile = ws.matrix_profile([0, 2, 1, 9, 0, 2, 1], 3, normalize=False)
    >>> profile.neighbors, profile.distances[0]
    (array([ 4,  4, -1,  0,  0]), np.float64(0.0))
    """

    _noun = "window"

    def __str__(self) -> str:
        return repr(self)

    def plot(self) -> "Figure":
        """Draw each recording above its profile."""
        from .pictures import plot_profile

        return plot_profile(self._samples(), self._places[:, 0], self.distances)


class Discords(_Windows):
    """The windows that are farthest from their neighbours, the farthest first.

    >>> discords = ws.discords([0, 1, 0, 1, 0, 1, 5, 1, 0, 1], 2, k=1, normalize=False)
    >>> discords.starts, discords.stops, discords.neighbors
    (array([5]), array([7]), array([0]))
    """

    _noun = "discord"

    def plot(self) -> "Figure":
        """Draw the recordings with the discords marked, and each of the first five beside its neighbour."""
        from .pictures import plot_discords

        return plot_discords(self._samples(), self._places, self.distances)


class Motifs(_Pairs):
    """The closest pairs of windows, the closest first. Arrays have a column for the earlier and one for the later.

    >>> motifs = ws.motifs([0, 1, 2, 3, 4, 5, 20, 9, 30, 7, 20, 9, 33], 3, k=1, normalize=False)
    >>> motifs.starts, motifs.distances
    (array([[5, 9]]), array([2.]))
    """

    _noun = "motif"

    @property
    def starts(self) -> Integers:
        """Shape (k, 2): each window's first sample, counted from 0 in its own recording."""
        return np.column_stack([self._columns["start"], self._columns["neighbor"]])

    @property
    def stops(self) -> Integers:
        """One past each window's last sample."""
        return self.starts + (self._columns["stop"] - self._columns["start"])[:, None]

    @property
    def times(self) -> NDArray[Any] | None:
        """Each start's stored time, or its seconds at the sample rate. None if the series has neither."""
        return self._both("time")

    @property
    def sources(self) -> NDArray[np.object_] | None:
        """Each window's path or key if the series was a list of paths or a dict, and otherwise None."""
        return self._both("source")

    def _both(self, name: str) -> NDArray[Any] | None:
        first, second = self._columns.get(name), self._columns.get(f"neighbor_{name}")
        if first is None and second is None:
            return None
        if first is not None and second is not None and first.dtype.kind == second.dtype.kind:
            return np.column_stack([first, second])
        return np.column_stack([np.fromiter([None] * len(self) if c is None else c, object) for c in (first, second)])

    def occurrences(self, index: int, *, max_distance: float | None = None, k: int | None = None) -> "Matches":
        """Search `series` for a motif's earlier window, which is itself a match, with the same settings.

        Args:
            index: The motif's row, from 0.
            max_distance: As in `search`. With neither this nor `k`, it is twice the motif's own distance.
            k: The most matches to return.

        >>> ws.motifs([0, 5, 1, 9, 9, 0, 5, 2, 7, 0, 5, 3], 3, normalize=False).occurrences(0).starts
        array([0, 5, 9])
        """
        from ..subsequence.api import find_matches
        from ..subsequence.options import SearchOptions

        layout, row = self._samples(), self._row(index)
        join, series = layout.join, layout.series
        if max_distance is None and k is None:
            max_distance = 2 * self.distances[row]
        settings = {name: getattr(layout.options, name) for name in ("normalize", "max_gap", "threads")}
        options = SearchOptions.of({"k": k, "max_distance": max_distance, "exclusion": join.exclusion, **settings})
        ignore = {
            name: spans for name, spans in zip(series.labels or [0], series.ignored, strict=True) if spans is not None
        }
        options = replace(options, measure=join.measure, window=join.radius, ignore=ignore, channels_first=False)
        recordings = dict(zip(series.labels, series.recordings, strict=True)) if series.labels else series.recordings[0]
        return find_matches({"the motif": join.window(self._places[row].min())}, recordings, options)[0]

    def plot(self) -> "Figure":
        """Draw the recordings with the motifs marked, and each of the first five over its other occurrences."""
        from .pictures import plot_motifs

        return plot_motifs(self._samples(), np.sort(self._places), self.distances, self.occurrences)

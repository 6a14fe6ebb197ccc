"""Searching a live stream."""

from collections.abc import Iterator
from typing import Any

from .. import migration
from ..inputs.durations import Duration
from ..inputs.filling import Fill
from ..inputs.options import Normalize, Window
from ..inputs.pauses import GivenMaxGap
from ..inputs.sources import Source
from ..measures import Measure
from .job import make_plan
from .live import LiveSearch, open_live
from .matches import Matches
from .options import Range, SearchOptions
from .rankings import Windows
from .result import require_version
from .searched import Searched

STATE_VERSION = 2


class Monitor(LiveSearch[Matches]):
    """Reports each match in a stream once, as soon as nothing still to come can displace it.

    Whatever the chunks, the matches are those of `search(query, whole_stream, max_distance=...)`. They come in order
    of start, usually `exclusion - 1` samples after a match's last. A monitor pickles, and its copy carries on from
    the same sample.

    Args:
        query: Shape (time,) or (time, channels): an array, a data frame, a recording or a path.
        max_distance: The greatest distance of a match, inclusive.
        window: How far time may warp, as in `search`. A duration needs a query that has times or a rate.
        measure: As in `search`.
        normalize: As in `search`.
        exclusion: The least spacing of two matches' starts, as in `search`.
        amplitude: Which multiples of the query's deviation a match may have, as in `search`.
        max_gap: Which pauses no match may span, as in `search`.
        fill: The longest gap to interpolate, as in `search`. A match may then wait for so many samples more.
        channels_first: True if the query and the chunks are laid out (channels, time).

    >>> monitor = ws.Monitor([1, 3, 2, 5], max_distance=0.5)
    >>> monitor.push([7, 1, 3, 2, 5, 0, 4]).starts, monitor.push([12, 16, 14, 20]).starts, monitor.flush().starts
    (array([1]), array([], dtype=int64), array([7]))
    """

    def __init__(
        self,
        query: Any,
        *,
        max_distance: float,
        window: Window | Duration = 0.05,
        measure: str | Measure = "dtw",
        normalize: Normalize = True,
        exclusion: int | Duration | None = None,
        amplitude: Range | None = None,
        max_gap: GivenMaxGap = "auto",
        fill: Fill | None = None,
        channels_first: bool | None = None,
    ) -> None:
        options = SearchOptions.of(locals())
        if max_distance is None:
            raise TypeError("max_distance must be a number, since a stream has no best match until it ends.")
        queries, channels, options, _ = open_live({"query": query}, options)
        self._begin(make_plan(queries, options), channels, options)

    def _result(self, windows: Windows, searched: Searched) -> Matches:
        return Matches(windows, searched, 0, self._buffer.stop, self._counts)

    def __getstate__(self) -> dict[str, Any]:
        return {"version": STATE_VERSION, "query": self._plan.queries[0], **self._state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("version") == 1:
            state = migration.upgrade_monitor(state)
        require_version(state, STATE_VERSION, "monitor")
        options = SearchOptions.of(state["options"])
        self._begin(make_plan({"query": state["query"]}, options), state["channels"], options)
        self._restore(state)


def watch(query: Any, stream: Source, options: SearchOptions) -> tuple[Monitor, Iterator[Matches]]:
    """A monitor for a source, and its matches as they settle, until the source ends."""
    queries, channels, options, stream = open_live({"query": query}, options, stream)
    monitor = Monitor.__new__(Monitor)
    monitor._begin(make_plan(queries, options), channels, options)
    return monitor, monitor._follow(stream)

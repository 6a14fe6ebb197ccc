"""Searching a live stream."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.columns import Columns, list_channels
from ..inputs.options import Normalize, Window
from ..inputs.sources import CHUNK_VALUES, Chunk, Source
from ..inputs.times import Duration, as_max_gap, as_times, find_pauses, require_same_unit, zone_of
from ..measures import Measure
from ..sources.arrays import is_instance, open_array
from ..sources.frames import FrameSource, Layout, counts_other_units, is_frame
from ..sources.opening import conform, load_query, match_channels, open_source
from ..sources.rates import require_one_rate
from ..sources.streams import as_piece, require_time_order
from .job import as_max_distance, make_plan
from .matches import Gone, Matches, Searched
from .scanner import STAGES, Plan, Scanner
from .selection import END, NO_WINDOWS, Selector, pack_windows
from .stats import Stats
from .stream_buffer import Splitter

STATE_VERSION = 1

_BUFFERED_VALUES = 1 << 15


class Monitor:
    """Reports each match in a stream once, as soon as nothing still to come can displace it.

    Whatever the chunks, the matches are those of `search(query, whole_stream, max_distance=...)`, and the options
    are `search`'s. They come in order of start, usually `exclusion - 1` samples after a match's last. A monitor
    pickles, and its copy carries on from the same sample.

    >>> monitor = ws.Monitor([1, 3, 2, 5], max_distance=0.5)
    >>> monitor.push([7, 1, 3, 2, 5, 0, 4]).starts, monitor.push([12, 16, 14, 20]).starts, monitor.flush().starts
    (array([1]), array([], dtype=int64), array([7]))
    """

    def __init__(
        self,
        query: Any,
        *,
        max_distance: float,
        window: Window = 0.05,
        measure: str | Measure = "dtw",
        normalize: Normalize = True,
        exclusion: int | None = None,
        max_gap: Duration | None = None,
        channels_first: bool | None = None,
    ) -> None:
        if max_distance is None:
            raise TypeError("max_distance must be a number, since a stream has no best match until it ends.")
        limit, pause = as_max_distance(max_distance), as_max_gap(max_gap)
        pattern = open_source(query, "query", channels_first)
        plan = make_plan({"query": load_query(pattern)}, None, window, measure, normalize, exclusion)
        self._begin(plan, limit, pause, channels_first, pattern.channels, None)
        self._given_gap = max_gap

    def _begin(
        self,
        plan: Plan,
        max_distance: float,
        max_gap: float | None,
        channels_first: bool | None,
        channels: tuple[str, ...] | None,
        rate: float | None,
    ) -> None:
        self._plan, self._max_gap, self._channels_first = plan, max_gap, channels_first
        length, self._channel_count = plan.queries[0].shape
        self._overlap, self._room = length - 1, max(_BUFFERED_VALUES // self._channel_count, 2 * length)
        sample_shape = (self._channel_count,) if self._channel_count > 1 else ()
        self._sample_shape = None if channels_first or max_gap else sample_shape
        self._pattern = Gone("query", self._channel_count, channels)
        self._stream = Gone("stream", self._channel_count, channels, rate)
        self._scanner, self._limits = Scanner(plan), np.array([max_distance])
        self._selector = Selector(plan.exclusions[0], None)
        self._counts = np.zeros(len(STAGES), np.int64)
        self._start_at(0)

    def _start_at(self, position: int) -> None:
        self._splitter = Splitter(self._channel_count, self._overlap, "The stream", position)
        self._stream = Gone("stream", self._channel_count, self._stream.channels, self._stream.rate)
        self._latest: Any = None
        self._layout: Layout | None = None
        self._nothing: Matches | None = None
        self._due = position

    def push(self, chunk: Any, times: Any = None) -> Matches:
        """Add samples, and return the matches that they settle. A chunk that raises an error changes nothing.

        `chunk` is a number, one sample of several channels, an array (time,) or (time, channels), or a data frame.
        `times` are its samples' times, if it is no frame that has its own. Give them always or never.
        """
        splitter = self._splitter
        if times is None and self._is_plain(chunk):
            values = chunk.reshape(-1, self._channel_count)
        else:
            values, times = self._admit(chunk, times)
        if times is not None:
            self._latest = times[-1]
        if len(values) > CHUNK_VALUES:
            for start in range(0, len(values), CHUNK_VALUES):
                rows = slice(start, start + CHUNK_VALUES)
                splitter.add(values[rows], None if times is None else times[rows], self._room)
                self._scan()
        elif len(values):
            splitter.add(values, times, self._room)
            if splitter.stop >= self._due:
                self._scan()
        return self._take() if self._selector.settled or self._nothing is None else self._nothing

    def _is_plain(self, chunk: Any) -> bool:
        """Whether it is the usual chunk, which needs no further checks."""
        return (
            type(chunk) is np.ndarray
            and chunk.dtype.kind == "f"
            and chunk.shape[1:] == self._sample_shape
            and self._latest is None
        )

    def _admit(self, chunk: Any, times: Any) -> Chunk:
        """Check a chunk. If it passes and is the stream's first, note its columns' roles and its time zone."""
        frame = None
        if type(chunk) not in (np.ndarray, float) and not self._channels_first and is_frame(chunk) and len(chunk):
            if len(chunk.shape) == 2 or self._channel_count == 1:
                frame = FrameSource(chunk, "chunk", False, sort=False, like=self._layout)
                chunk = conform(frame, self._pattern).read(0, len(chunk))
            elif is_instance(chunk, "pandas", "Series"):  # With several channels, a series is a frame's row.
                row = open_array(chunk.to_numpy()[None], "chunk", False)
                row.channels = tuple(map(str, chunk.index))
                chunk = conform(row, self._pattern).read(0, 1)
        piece = self._check(chunk, times)
        if not self._splitter.begun and len(piece.values):
            if self._max_gap is not None and piece.times is not None:
                self._require_same_unit(frame, times, piece.times)
            self._layout = frame.layout if frame else None
            self._stream.timezone = frame.timezone if frame and times is None else zone_of(times)
        return piece

    def _require_same_unit(self, frame: FrameSource | None, given: Any, times: NDArray[Any]) -> None:
        is_other = (
            frame.has_other_units if frame and given is None else counts_other_units(getattr(given, "name", ""), times)
        )
        require_same_unit(self._given_gap, is_other, "the stream")

    def _check(self, chunk: Any, times: Any) -> Chunk:
        piece = as_piece(chunk, "chunk", self._channel_count, self._channels_first)
        count, channels = piece.values.shape
        if not count:
            return Chunk(piece.values)
        if channels != self._channel_count:
            raise ValueError(
                f"chunk has shape {np.shape(chunk)}, but the query has {list_channels(None, self._channel_count)}. "
                f"A chunk is {'(channels, time)' if self._channels_first else '(time, channels)'}, or one sample."
            )
        times = piece.times if times is None else times
        if times is not None or self._latest is not None or self._max_gap is not None:
            return Chunk(piece.values, self._check_times(times, count))
        return piece

    def _check_times(self, given: Any, count: int) -> NDArray[Any] | None:
        times = None if given is None else as_times(given)
        if given is not None and (times is None or times.size != count or times.ndim > 1):
            raise ValueError(f"times must be {count} numbers or dates, one for each sample, but got {given!r}.")
        times = self._splitter.conform(None if times is None else times.reshape(-1))
        if times is not None:
            require_time_order(times, self._latest, "chunk")
        elif not self._stream.rate:
            raise ValueError("max_gap needs each sample's time, but the stream has none. Pass push(chunk, times).")
        return times

    def _scan(self) -> None:
        splitter, selector = self._splitter, self._selector
        start = splitter.start
        values, times = splitter.cut()
        if splitter.start > start:
            breaks = None if self._max_gap is None or times is None else find_pauses(times, self._max_gap)
            count = splitter.start - start
            for _, starts, distances, stop in self._scanner.scan(
                values, offset=start, count=count, breaks=breaks, limits=self._limits
            ):
                selector.feed(pack_windows(starts, distances, times, start), stop)
        # No match can settle any sooner, so samples may gather until then at no cost in delay.
        self._due = (selector.settles_at or splitter.start + selector.exclusion) + self._overlap

    def _take(self) -> Matches:
        splitter = self._splitter
        searched = Searched(self._plan, [self._stream], None, [0], [splitter.time_type])
        self._counts = self._counts + self._scanner.take_counts()[0]
        if splitter.begun:  # Only now is the type of an empty result's times known.
            self._nothing = Matches(NO_WINDOWS, searched, 0, splitter.stop, self._counts)
        return Matches(self._selector.take_settled(), searched, 0, splitter.stop, self._counts)

    def flush(self) -> Matches:
        """End the stream, and return the matches that were waiting for what came next.

        Later pushes begin a new stream, whose positions count on from this one's.
        """
        self._scan()
        self._selector.feed(NO_WINDOWS, END)
        matches = self._take()
        self._start_at(self._splitter.stop)
        return matches

    @property
    def stats(self) -> Stats:
        """The totals of all that has been pushed."""
        self._scan()
        self._counts = self._counts + self._scanner.take_counts()[0]
        return Stats.of(self._splitter.stop, self._counts)

    def __getstate__(self) -> dict[str, Any]:
        position = self.stats.samples
        values, times = self._splitter.peek()
        return {
            "version": STATE_VERSION,
            "plan": dict(vars(self._plan)),
            "options": (self._limits[0], self._max_gap, self._channels_first, self._stream.channels, self._stream.rate),
            "given_gap": self._given_gap,
            "position": position,
            "values": values,
            "times": times,
            "latest": self._latest,
            "timezone": self._stream.timezone,
            "layout": self._layout,
            "chain": self._selector.windows,
            "settled": self._selector.settled,
            "counts": self._counts,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("version") != STATE_VERSION:
            raise ValueError(
                f"This monitor was saved in state version {state.get('version')}, but this warpseek reads version "
                f"{STATE_VERSION}. Load it with the release that saved it, or begin a new one."
            )
        self._begin(Plan(**state["plan"]), *state["options"])
        self._given_gap = state.get("given_gap")  # The first release did not save it.
        self._start_at(state["position"] - len(state["values"]))
        if len(state["values"]) or state["times"] is not None:
            self._splitter.add(state["values"], state["times"], self._room)
        self._selector = Selector(self._selector.exclusion, None, state["chain"], state["settled"])
        self._latest, self._counts = state["latest"], state["counts"]
        self._stream.timezone, self._layout = state["timezone"], state["layout"]


def watch(
    query: Any, stream: Source, *, columns: Columns | None = None, channels_first: bool | None = None, **options: Any
) -> Iterator[Matches]:
    """Feed a source to a `Monitor` with these options, and yield its matches as they settle, until the source ends."""
    (pattern,), (stream,) = match_channels([open_source(query, "query", channels_first)], [stream], columns)
    require_one_rate([pattern], [stream])
    monitor = Monitor(pattern, **options)
    require_same_unit(monitor._given_gap, stream.has_other_units, stream.name)
    monitor._stream.rate = stream.rate
    for chunk in stream.chunks():
        if matches := monitor.push(chunk):
            yield matches
    if matches := monitor.flush():
        yield matches

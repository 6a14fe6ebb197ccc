"""Searching a live stream."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np

from .. import migration
from ..inputs.arrays import Doubles
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.filling import Fill, Filler
from ..inputs.options import Normalize, Window
from ..inputs.pauses import GivenMaxGap, PauseFinder, as_max_gap, require_same_unit
from ..inputs.sources import CHUNK_VALUES, Chunk, Source
from ..measures import Measure
from ..sources.opening import load_query, match_channels, open_source
from ..sources.rates import resample_and_fill
from .blocks import Track, make_block
from .intake import Intake
from .job import make_plan, resolve_durations
from .matches import Gone, Matches, Searched
from .options import Range, SearchOptions
from .rankings import no_windows
from .scanners import RankingScanner, make_scanner
from .selection import Selector
from .stats import Stats
from .stream_buffer import StreamBuffer

STATE_VERSION = 2

_BUFFERED_VALUES = 1 << 15
_TRACK = Track(0, "the stream", 0, None, has_rate=True)

Result = TypeVar("Result")


class Monitor:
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
        exclusion: The least gap between two matches' starts, as in `search`.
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
        opened = open_source(query, "query", channels_first)
        (opened,), _ = resample_and_fill([opened], [], None, fill, as_max_gap(max_gap))
        self._begin(load_query(opened), opened.channels, resolve_durations(options, [opened]))

    def _begin(self, query: Doubles, channels: tuple[str, ...] | None, options: SearchOptions) -> None:
        self._options, self._plan = options, make_plan({"query": query}, options)
        length, count = query.shape
        self._overlap, self._room = length - 1, max(_BUFFERED_VALUES // count, 2 * length)
        self._needs_times = options.max_gap not in (None, "auto")
        needs_checks = options.channels_first or options.fill or self._needs_times
        self._sample_shape = None if needs_checks else (count,) * (count > 1)
        self._query = Gone("query", count, channels)
        self._rate: float | None = None
        self._scanner: RankingScanner | None = None
        self._thresholds = np.array([options.threshold])
        self._selector = Selector(self._plan.rankings[0], None)
        self._counts, self._pauses = self._plan.new_counts()[0], 0
        self._start_stream(0)

    def _start_stream(self, position: int) -> None:
        max_gap = as_max_gap(self._options.max_gap)
        self._finder = None if max_gap is None else PauseFinder(max_gap, position)
        self._buffer = StreamBuffer(self._query.channel_count, self._overlap, "The stream", position)
        self._intake = Intake(self._query, self._options)
        fill = cast(int | None, self._options.fill)
        self._filler = Filler(fill, self._query.channel_count, max_gap) if fill else None
        self._no_matches: Matches | None = None
        self._next_scan = position

    def push(self, chunk: Any, times: Any = None) -> Matches:
        """Add samples, and return the matches that they settle. An error or Ctrl-C leaves the monitor as it was.

        Args:
            chunk: A number, one sample of several channels, an array (time,) or (time, channels), or a data frame.
            times: Its samples' times, if it is no frame that has its own. Give them always or never.
        """
        buffer, stop = self._buffer, self._buffer.stop
        if times is None and self._is_plain(chunk) and self._no_matches is not None and not self._selector.settled:
            values = chunk.reshape(-1, self._query.channel_count)
            if stop + len(values) < self._next_scan:  # The usual small push, which only stores its samples.
                try:
                    buffer.add(values, None, self._room)
                    return self._no_matches
                except BaseException:
                    buffer.stop = stop
                    raise
        return self._all_or_nothing(self._push, chunk, times)

    def _is_plain(self, chunk: Any) -> bool:
        """Whether it needs no further checks."""
        return (
            type(chunk) is np.ndarray
            and chunk.dtype.kind == "f"
            and chunk.shape[1:] == self._sample_shape
            and self._intake.latest is None
        )

    def _all_or_nothing(self, step: Callable[..., Result], *arguments: Any) -> Result:
        """Take a step that changes only copies of the monitor's parts, and put the originals back if it fails."""
        before = vars(self) | {"_scanner": None}  # A scanner that was stopped midway is of no more use.
        try:
            self._buffer, self._intake, self._selector = copy(self._buffer), copy(self._intake), self._selector.copy()
            self._filler = self._filler and copy(self._filler)
            return step(*arguments)
        except BaseException:
            self.__dict__ = before
            raise

    def _push(self, chunk: Any, times: Any) -> Matches:
        buffer = self._buffer
        values, times = self._intake.admit(chunk, times)
        if len(values):
            if (times := buffer.conform(times)) is not None:
                self._intake.follow(times)
            elif self._needs_times and not self._rate:
                raise OptionError(
                    Option("max_gap"), " needs each sample's time, but the stream has none. Pass push(chunk, times)."
                )
        for start in range(0, len(values), CHUNK_VALUES):
            part = Chunk(values, times).cut(start, start + CHUNK_VALUES)
            self._add(self._filler.push(part) if self._filler else part)
        return self._take() if self._selector.settled or self._no_matches is None else self._no_matches

    def _add(self, chunk: Chunk | None) -> None:
        if chunk is not None and len(chunk.values):
            self._buffer.add(chunk.values, chunk.times, self._room)
            if self._buffer.stop >= self._next_scan:
                self._scan()

    def _scan(self) -> None:
        buffer, start = self._buffer, self._buffer.start
        chunk = buffer.cut()
        if buffer.start > start:
            self._scanner = scanner = self._scanner or make_scanner(self._plan)
            if chunk.times is not None:
                self._finder = copy(self._finder)
            known = self._finder.count if self._finder else 0
            block = make_block(_TRACK, start, buffer.start, chunk, self._finder)
            for _, windows, stop in scanner.candidates(
                chunk, start, block.stop - start, block.breaks(), self._thresholds
            ):
                self._selector.feed(windows, stop)
            self._counts = self._counts + scanner.take_counts()[0]
            self._pauses += self._finder.count - known if self._finder else 0
        # No match can settle any sooner, so samples may gather until then at no cost in delay.
        self._next_scan = self._selector.settles_at(buffer.start) + self._overlap

    def _take(self) -> Matches:
        buffer, query = self._buffer, self._query
        stream = Gone("stream", query.channel_count, query.channels, self._rate, self._intake.timezone)
        searched = Searched(self._plan, [stream], None, [0], [buffer.time_type], self._pauses)
        if buffer.begun:  # Only now is the type of an empty result's times known.
            self._no_matches = Matches(no_windows(self._selector.ranking), searched, 0, buffer.stop, self._counts)
        return Matches(self._selector.take_settled(), searched, 0, buffer.stop, self._counts)

    def flush(self) -> Matches:
        """End the stream, and return the matches that were waiting for what came next.

        Later pushes begin a new stream, whose positions count on from this one's.
        """
        return self._all_or_nothing(self._flush)

    def _flush(self) -> Matches:
        self._add(self._filler.flush() if self._filler else None)
        self._scan()
        self._selector.end()
        matches = self._take()
        self._start_stream(self._buffer.stop)
        return matches

    @property
    def stats(self) -> Stats:
        """The totals of all that has been pushed."""
        self._all_or_nothing(self._scan)
        return Stats.of(self._buffer.stop, self._counts, self._pauses)

    def __getstate__(self) -> dict[str, Any]:
        position = self.stats.samples  # This scans all that it can, so only the overlap is left to save.
        values, times = self._buffer.peek()
        return {
            "version": STATE_VERSION,
            "query": self._plan.queries[0],
            "channels": self._query.channels,
            "options": self._options.non_default(),
            "rate": self._rate,
            "position": position,
            "values": values,
            "times": times,
            "latest": self._intake.latest,
            "timezone": self._intake.timezone,
            "layout": self._intake.layout,
            "finder": self._finder and self._finder.state(),
            "filler": self._filler and self._filler.state(),
            "chain": self._selector.windows,
            "settled": self._selector.settled,
            "counts": self._counts,
            "pauses": self._pauses,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("version") == 1:
            state = migration.upgrade_monitor(state)
        if state.get("version") != STATE_VERSION:
            raise ValueError(
                f"This monitor was saved in state version {state.get('version')}, but this warpseek reads versions up "
                f"to {STATE_VERSION}. Load it with the release that saved it, or begin a new one."
            )
        self._begin(state["query"], state["channels"], SearchOptions.of(state["options"]))
        self._start_stream(state["position"] - len(state["values"]))
        intake = self._intake
        if len(state["values"]) or state["times"] is not None:
            self._buffer.add(state["values"], state["times"], self._room)
            intake.begun = True
        if self._finder and state["finder"]:
            self._finder.restore(state["finder"])
        if state.get("filler"):
            self._filler = Filler.from_state(state["filler"])
        intake.latest, intake.timezone, intake.layout = state["latest"], state["timezone"], state["layout"]
        self._selector = Selector(self._selector.ranking, None, state["chain"], state["settled"])
        self._rate, self._counts, self._pauses = state["rate"], state["counts"], state["pauses"]


def watch(query: Any, stream: Source, options: SearchOptions) -> tuple[Monitor, Iterator[Matches]]:
    """A monitor for a source, and its matches as they settle, until the source ends."""
    (query,), (stream,) = match_channels([open_source(query, "query", None)], [stream], options.columns)
    require_same_unit(options.max_gap, stream.has_other_units, stream.name)
    (query,), (stream,) = resample_and_fill([query], [stream], options.resample, None, as_max_gap(options.max_gap))
    options = resolve_durations(replace(options, columns=None, resample=None), [stream, query])
    monitor = Monitor.__new__(Monitor)
    monitor._begin(load_query(query), query.channels, options)
    monitor._rate = stream.rate

    def settled() -> Iterator[Matches]:
        yield from map(monitor.push, stream.chunks())
        yield monitor.flush()

    return monitor, filter(None, settled())

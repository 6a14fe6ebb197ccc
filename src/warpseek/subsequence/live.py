"""Scanning a live stream for one ranking, which is all that a monitor and a detector do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.errors import Option, OptionError
from ..inputs.filling import Filler
from ..inputs.pauses import PauseFinder, as_max_gap, require_same_unit
from ..inputs.sources import CHUNK_VALUES, Chunk, Source
from ..sources.frames import Layout
from ..sources.opening import load_query, match_channels, open_source
from ..sources.rates import resample_and_fill
from .blocks import Track, make_block
from .ignored import Spans
from .intake import Intake
from .job import resolve_durations
from .options import SearchOptions
from .plan import Plan
from .rankings import Windows, no_windows
from .result import Result
from .scanner import Ranked
from .scanners import RankingScanner, make_scanner
from .searched import Gone, Searched
from .selection import Selector
from .stats import Stats
from .stream_buffer import StreamBuffer

_BUFFERED_VALUES = 1 << 15
_TRACK = Track(0, "the stream", 0, None, has_rate=True)
# The attributes that a push or a flush may set. Saving `vars(self)` instead would slow every later use of any of them.
_CHANGING = (
    *("_buffer", "_intake", "_filler", "_finder", "_selector", "_next_scan"),
    *("_plain_shape", "_no_matches", "_earlier_counts", "_scanner_counts", "_pauses"),
)
_get_changing = attrgetter(*_CHANGING)

Outcome = TypeVar("Outcome")
Settled = TypeVar("Settled", bound=Result[Any])


class Opened(NamedTuple):
    """Queries that agree with each other and with their stream, and options with their durations in samples."""

    queries: dict[str, Doubles]
    channels: tuple[str, ...] | None
    options: Any
    stream: Source


def open_live(queries: Mapping[str, Any], options: SearchOptions, stream: Source | None = None) -> Opened:
    """Without a `stream`, the user will push the chunks, and the queries need only agree with the first."""
    opened = [open_source(query, name, options.channels_first) for name, query in queries.items()]
    opened, (model,) = match_channels(opened, [opened[0] if stream is None else stream], options.columns)
    streams = [] if stream is None else [model]
    for each in streams:
        require_same_unit(options.max_gap, each.has_other_units, each.name)
    opened, streams = resample_and_fill(opened, streams, options.resample, options.fill, as_max_gap(options.max_gap))
    options = resolve_durations(replace(options, columns=None, resample=None), [*streams, *opened])
    loaded = {name: load_query(query) for name, query in zip(queries, opened, strict=True)}
    channels = next(filter(None, (query.channels for query in opened)), None)
    return Opened(loaded, channels, options, streams[0] if streams else model)


class LiveSearch(ABC, Generic[Settled]):
    """Reports each selected window of a stream once, as soon as nothing still to come can displace it."""

    @abstractmethod
    def _result(self, windows: Windows, searched: Searched) -> Settled: ...

    def _begin(self, plan: Plan, channels: tuple[str, ...] | None, options: SearchOptions) -> None:
        self._options, self._plan = options, plan
        length, count = max(query.shape for query in plan.queries)
        self._overlap, self._room = length - 1, max(_BUFFERED_VALUES // count, 2 * length)
        self._needs_times = options.max_gap not in (None, "auto")
        needs_checks = options.channels_first or options.fill or self._needs_times
        self._sample_shape = None if needs_checks else (count,) if count > 1 else ()
        self._query = Gone("query", count, channels)
        self._rate: float | None = None
        self._scanner: RankingScanner | None = None
        self._thresholds = np.array([options.threshold])
        self._selector = Selector(self._plan.rankings[0], None)
        self._earlier_counts = self._scanner_counts = plan.new_counts()  # Those of past scanners, and of this one.
        self._no_windows, self._pauses = no_windows(self._selector.ranking), 0
        self._start_stream(0)

    def _start_stream(self, position: int) -> None:
        max_gap = as_max_gap(self._options.max_gap)
        self._finder = None if max_gap is None else PauseFinder(max_gap, position)
        self._buffer = StreamBuffer(self._query.channel_count, self._overlap, "The stream", position)
        self._intake = Intake(self._query, self._options)
        fill = cast(int | None, self._options.fill)
        self._filler = Filler(fill, self._query.channel_count, max_gap) if fill else None
        self._no_matches: Any = None
        """The result of a push that settles nothing, once the stream has begun."""
        self._plain_shape: tuple[int, ...] | None = None
        """A sample's shape in the float arrays that need no further checks, if there are any."""
        self._next_scan = position

    def push(self, chunk: Any, times: Any = None) -> Settled:
        """Add samples, and return what they settle. An error or Ctrl-C leaves all as it was.

        Args:
            chunk: A number, one sample of several channels, an array (time,) or (time, channels), or a data frame.
            times: Its samples' times, if it is no frame that has its own. Give them always or never.
        """
        if type(chunk) is not np.ndarray:
            if not isinstance(chunk, float) or self._plain_shape != ():
                return self._all_or_nothing(self._push, chunk, times)
            chunk = np.array(chunk)
        if times is not None or chunk.shape[1:] != self._plain_shape or chunk.dtype.kind != "f":
            return self._all_or_nothing(self._push, chunk, times)
        buffer, values = self._buffer, chunk if chunk.ndim == 2 else chunk.reshape(-1, 1)
        stop = buffer.stop
        if stop + len(values) >= self._next_scan or self._selector.settled:
            return self._all_or_nothing(self._push_checked, values, None)
        try:  # The usual small push only stores its samples, so one number undoes it.
            buffer.add(values, None, self._room)
            return self._no_matches
        except BaseException:
            buffer.stop = stop
            raise

    def _all_or_nothing(self, step: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """Take a step, and undo it if it fails.

        The step must replace a part by a copy before changing it. The exceptions are the buffer, which can be rewound,
        and the scanner, which is of no more use once it has been stopped midway.
        """
        before, mark, self._owns_selector = _get_changing(self), self._buffer.mark(), False
        try:
            return step(*arguments)
        except BaseException:
            vars(self).update(zip(_CHANGING, before, strict=True), _scanner=None)
            self._buffer.rewind(mark)
            raise

    def _own_selector(self) -> Selector:
        """The selector that this step may change. Most steps find nothing, and so need no copy."""
        if not self._owns_selector:
            self._selector, self._owns_selector = self._selector.copy(), True
        return self._selector

    def _push(self, chunk: Any, times: Any) -> Settled:
        buffer, self._intake = self._buffer, copy(self._intake)
        values, times = self._intake.admit(chunk, times)
        if len(values):
            if (times := buffer.conform(times)) is not None:
                self._intake.follow(times)
            elif self._needs_times and not self._rate:
                raise OptionError(
                    Option("max_gap"), " needs each sample's time, but the stream has none. Pass push(chunk, times)."
                )
        return self._push_checked(values, times)

    def _push_checked(self, values: NDArray[Any], times: NDArray[Any] | None) -> Settled:
        if len(values) > CHUNK_VALUES or self._filler:
            for start in range(0, len(values), CHUNK_VALUES):
                self._add_filled(Chunk(values, times).cut(start, start + CHUNK_VALUES))
        elif len(values):
            self._add(values, times)
        return self._take() if self._selector.settled or self._no_matches is None else self._no_matches

    def _add_filled(self, chunk: Chunk | None) -> None:
        """Add a chunk with its gaps filled, or for None what the filler has held back."""
        if self._filler:
            self._filler = filler = copy(self._filler)
            chunk = filler.flush() if chunk is None else filler.push(chunk)
        if chunk is not None and len(chunk.values):
            self._add(*chunk)

    def _add(self, values: NDArray[Any], times: NDArray[Any] | None) -> None:
        self._buffer.add(values, times, self._room)
        if self._buffer.stop >= self._next_scan:
            self._scan()

    def _scan(self, is_last: bool = False) -> None:
        """Scan each start that has samples enough for the longest query, or at the stream's end for the shortest."""
        buffer, start = self._buffer, self._buffer.start
        chunk = buffer.cut()
        end = buffer.stop - min(map(len, self._plan.queries)) + 1 if is_last else buffer.start
        if end > start:
            scanner = self._scanner or self._new_scanner()
            breaks = None if chunk.times is None else self._find_pauses(chunk, start, end)
            found = scanner.candidates(chunk, start, end - start, breaks, self._thresholds)
            if found or not self._selector.is_empty:
                selector = self._own_selector()
                for _, windows, stop in found or [Ranked(0, self._no_windows, end)]:
                    selector.feed(windows, stop)
            self._scanner_counts = scanner.peek_counts()
        # No match can settle any sooner, so samples may gather until then at no cost in delay.
        self._next_scan = self._selector.settles_at(buffer.start) + self._overlap

    def _new_scanner(self) -> RankingScanner:
        self._earlier_counts = self._earlier_counts + self._scanner_counts
        self._scanner = make_scanner(self._plan)
        return self._scanner

    def _find_pauses(self, chunk: Chunk, start: int, end: int) -> Spans | None:
        if self._finder is None:
            return None
        self._finder, known = copy(self._finder), self._finder.count
        block = make_block(_TRACK, start, end, chunk, self._finder)
        self._pauses += self._finder.count - known
        return block.breaks()

    @property
    def _counts(self) -> Integers:
        return (self._earlier_counts + self._scanner_counts)[0]

    def _take(self) -> Settled:
        buffer, query = self._buffer, self._query
        stream = Gone("stream", query.channel_count, query.channels, self._rate, self._intake.timezone)
        searched = Searched(self._plan, [stream], None, [0], [buffer.time_type], self._pauses)
        settled = self._result(self._own_selector().take_settled(), searched)
        if buffer.begun:  # Only now is it known whether the stream has times, and of what type.
            self._no_matches = settled._with(self._no_windows)
            self._plain_shape = self._sample_shape if buffer.time_type is None else None
        return settled

    def flush(self) -> Settled:
        """End the stream, and return what was waiting for what came next.

        Later pushes begin a new stream, whose positions count on from this one's.
        """
        return self._all_or_nothing(self._flush)

    def _flush(self) -> Settled:
        self._add_filled(None)
        self._scan(is_last=True)
        self._own_selector().end()
        matches = self._take()
        self._start_stream(self._buffer.stop)
        return matches

    @property
    def stats(self) -> Stats:
        """The totals of all that has been pushed."""
        self._all_or_nothing(self._scan)
        return Stats.of(self._buffer.stop, self._counts, self._pauses)

    def _state(self) -> dict[str, Any]:
        position = self.stats.samples  # This scans all that it can, so only the overlap is left to save.
        values, times = self._buffer.peek()
        return {
            "channels": self._query.channels,
            "options": self._options.non_default(),
            "rate": self._rate,
            "position": position,
            "values": values,
            "times": times,
            "latest": self._intake.latest,
            "timezone": self._intake.timezone,
            "layout": self._intake.layout and tuple(self._intake.layout),
            "finder": self._finder and self._finder.state(),
            "filler": self._filler and self._filler.state(),
            "chain": self._selector.windows,
            "settled": self._selector.settled,
            "counts": self._counts,
            "pauses": self._pauses,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        """Carry on from `_state`, once `_begin` has been called."""
        self._start_stream(state["position"] - len(state["values"]))
        intake = self._intake
        if len(state["values"]) or state["times"] is not None:
            self._buffer.add(state["values"], state["times"], self._room)
            intake.begun = True
        if self._finder and state["finder"]:
            self._finder.restore(state["finder"])
        if state.get("filler"):
            self._filler = Filler.from_state(state["filler"])
        intake.latest, intake.timezone = state["latest"], state["timezone"]
        intake.layout = Layout(*state["layout"]) if state["layout"] else None
        self._selector = Selector(self._selector.ranking, None, state["chain"], state["settled"])
        self._rate, self._earlier_counts, self._pauses = state["rate"], state["counts"][None], state["pauses"]

    def _follow(self, stream: Source) -> Iterator[Settled]:
        """Push all of a source, and yield each result that is not empty."""
        self._rate = stream.rate
        yield from filter(None, map(self.push, stream.chunks()))
        if last := self.flush():
            yield last

"""From what the user passes to a `Join`: the recordings are read once, and laid end to end on one axis."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Integers
from ..inputs.durations import Duration, is_duration
from ..inputs.errors import Option, OptionError
from ..inputs.memory import require_memory
from ..inputs.options import as_count
from ..inputs.pauses import MaxGap, PauseFinder, as_max_gap, require_same_unit
from ..inputs.sources import Chunk, Reordered, SeekableSource, Source
from ..inputs.times import widen_times
from ..sources.durations import in_samples
from ..sources.joined import JoinedSource
from ..sources.opening import match_channels, open_recordings, settle_order
from ..sources.rates import require_one_rate, resample_and_fill
from ..subsequence.blocks import Track, make_block
from ..subsequence.ignored import Spans, as_ignored, count_overlapping
from ..subsequence.job import make_plan, resolve_durations
from ..subsequence.options import SearchOptions
from ..subsequence.stats import Stats
from .join import Join, Mask

_BYTES_A_SAMPLE, _BYTES_A_VALUE = 300, 64  # At a join's peak: the thresholds and candidates, and the windows' moments.


class Loaded(SeekableSource):
    """A recording in memory, so that a stream or a file that later changes can still be searched and drawn."""

    def __init__(self, source: Source, whole: Chunk) -> None:
        self.name, self.channels, self.channel_count = source.name, source.channels, source.channel_count
        self.rate, self.timezone, self.has_other_units = source.rate, source.timezone, source.has_other_units
        self.whole, self.length = whole, len(whole.values)

    def read(self, start: int, stop: int) -> Chunk:
        return self.whole.cut(start, stop)

    def clock(self) -> NDArray[Any] | None:
        """Each sample's stored time, or its seconds at the sample rate."""
        if self.whole.times is not None:
            return widen_times(self.whole.times)
        return np.arange(self.length) / self.rate if self.rate else None


@dataclass
class Side:
    """The recordings of `series`, or those of `other`."""

    recordings: list[Loaded]
    labels: list[Hashable] | None
    """What results call each recording, or None if the user gave only one."""
    origins: Integers
    """Where each begins on the axis."""
    ignored: list[Spans | None]

    def locate(self, places: Integers) -> tuple[Integers, Integers]:
        """The recording that holds each of these places on the axis, and the start within it."""
        numbers = self.origins.searchsorted(places, "right") - 1
        return numbers, places - self.origins[numbers]

    def labels_at(self, places: Integers) -> NDArray[np.object_] | None:
        """None stands for a place of -1."""
        if self.labels is None:
            return None
        return np.fromiter([*self.labels, None], object)[self.locate(places)[0]]

    def times_at(self, places: Integers) -> NDArray[Any] | None:
        if self._times is None:
            return None
        numbers, starts = self.locate(places)
        return self._times[np.cumsum([0, *(each.length for each in self.recordings)])[numbers] + starts]

    @cached_property
    def _times(self) -> NDArray[Any] | None:
        clocks = [each.clock() for each in self.recordings]
        kinds = {None if clock is None else clock.dtype.kind for clock in clocks}
        if kinds == {None}:
            return None
        if len(kinds) == 1 or kinds == {"i", "f"}:
            return np.concatenate([clock for clock in clocks if clock is not None])
        # Recordings keep time in different ways, so each time is given in its own recording's.
        pairs = zip(clocks, self.recordings, strict=True)
        return np.concatenate([np.fromiter([None] * r.length if c is None else c, object) for c, r in pairs])


@dataclass
class Layout:
    """A join, and the recordings that its places on the axis belong to."""

    join: Join
    series: Side
    other: Side
    """Where neighbours lie. It is `series` itself unless there are two."""
    options: SearchOptions
    """With lengths of time turned into samples, and `max_gap` as it applies to the loaded recordings."""
    parts: list[Source]
    """The recordings as they were opened."""
    stats: Stats
    """Only the counts of windows, and of those that are skipped."""


def lay_out(series: Any, other: Any, length: int | Duration, options: SearchOptions) -> Layout:
    sides, parts, max_gap = _open([series] if other is None else [series, other], options)
    sources = [source for each, _ in sides for source in each]
    asked = Option("length", length) if is_duration(length) else Option("length")
    length = as_count(in_samples(length, "length", sources), "length")
    options = replace(resolve_durations(options, sources), max_gap=None if max_gap is None else options.max_gap)
    ignored = as_ignored(options.ignore, sides[0][1] or [sources[0].name])
    recordings = _load(sources, parts)
    first = len(sides[0][0])
    for each in filter(None, (recordings[:first], recordings[first:])):
        _require_room(each, length, asked)

    channels, lengths = sources[0].channel_count, np.array([each.length for each in recordings])
    plan = make_plan(
        {"A window": np.zeros((length, channels))}, replace(options, exclusion=options.exclusion or length)
    )
    # A longer exclusion than every recording excludes no more. Recordings lie so far apart that none excludes another.
    exclusion = min(plan.exclusions[0], int(lengths.max()))
    spacing = max(0, exclusion - length)
    origins = np.r_[0, (lengths + spacing).cumsum()]
    _require_memory(int(origins[-1]), channels)
    values = np.full((origins[-1] - spacing, channels), np.nan)
    eligible, pauses = np.zeros(len(values) - length + 1, bool), 0
    for recording, origin, spans in zip(recordings, origins, ignored + [None] * len(recordings), strict=False):
        values[origin : origin + recording.length] = recording.whole.values
        recording.whole = Chunk(values[origin : origin + recording.length], recording.whole.times)
        whole, found = _eligible_windows(recording, length, spans, max_gap)
        eligible[origin : origin + len(whole)] = whole
        pauses += found

    split = 0 if other is None else int(origins[first])
    join = Join(values, eligible, length, exclusion, plan.measure, plan.radii[0], plan.normalization, split)
    own = theirs = Side(recordings[:first], sides[0][1], origins[:first], ignored)
    if split:
        theirs = Side(recordings[first:], sides[1][1], origins[first:-1], [None] * (len(recordings) - first))
    windows = int((lengths - length + 1).clip(0).sum())
    chosen = sum(count_overlapping(s, length, n) for s, n in zip(ignored, lengths, strict=False) if s is not None)
    stats = Stats(int(lengths.sum()), windows, windows - int(eligible.sum()), {}, 0, pauses, chosen)
    return Layout(join, own, theirs, options, parts, stats)


def _open(
    given: Sequence[Any], options: SearchOptions
) -> tuple[list[tuple[list[Source], list[Hashable] | None]], list[Source], MaxGap]:
    """Each side's sources and labels, all the parts that they are made of, and the `max_gap` that applies to them."""
    if isinstance(options.resample, str) and options.resample == "query":
        raise OptionError(Option("resample"), " must be a step such as 30min here, since there is no query.")
    opened = [
        open_recordings(each, options.channels_first, 1, name)
        for each, name in zip(given, ("series", "other"), strict=False)
    ]
    parts = [source for sources, _ in opened for source in sources]
    parts, max_gap = match_channels(parts[:1], parts, options.columns)[1], as_max_gap(options.max_gap)
    for part in parts:
        require_same_unit(options.max_gap, part.has_other_units, part.name)
    first = len(opened[0][0])
    sides = list(zip((parts[:first], parts[first:]), (labels for _, labels in opened), strict=False))
    if options.join:
        sides = [([JoinedSource(each) if len(each) > 1 else each[0]], None) for each, _ in sides]
    if options.resample is None:
        require_one_rate(parts[:1], parts)
    sides = [(resample_and_fill([], each, options.resample, options.fill, max_gap)[1], names) for each, names in sides]
    # On the grid, each pause has become a gap.
    return sides, parts, None if is_duration(options.resample) else max_gap


def _load(sources: Sequence[Source], parts: Sequence[Source]) -> list[Loaded]:
    if not all(part.repeatable for part in parts):  # A stream allows no second attempt.
        settle_order(parts)
    channels, loaded, samples = sources[0].channel_count, [], 0
    _require_memory(sum(source.length or 0 for source in sources), channels)
    try:
        for source in sources:
            chunks = []
            for values, times in source.chunks():
                if len(values):  # Copies, since a stream may reuse its buffers.
                    chunks.append(Chunk(np.array(values, np.float64), None if times is None else times.copy()))
                    _require_memory(samples := samples + len(values), channels)
            loaded.append(Loaded(source, Chunk.join(chunks) if chunks else Chunk(np.empty((0, channels)))))
    except Reordered:
        settle_order(parts)
        return _load(sources, parts)
    for part in parts:
        part.check_unchanged()
    return loaded


def _require_memory(samples: int, channels: int) -> None:
    size = samples * (_BYTES_A_SAMPLE + _BYTES_A_VALUE * channels)
    require_memory(size, f"Comparing all windows of {samples:,} samples", "Take a part of the series, or resample it.")


def _require_room(recordings: Sequence[Loaded], length: int, asked: Option) -> None:
    if (longest := max(each.length for each in recordings)) < length:
        holder = recordings[0].name if len(recordings) == 1 else "the longest recording"
        raise OptionError(asked, f" is {length:,} samples, but {holder} has only {longest:,}.")


def _eligible_windows(recording: Loaded, length: int, ignored: Spans | None, max_gap: MaxGap) -> tuple[Mask, int]:
    """Which windows hold no gap, pause or ignored sample, and how many pauses there are."""
    count = max(0, recording.length - length + 1)
    gaps = np.r_[0, (~np.isfinite(recording.whole.values).all(axis=1)).cumsum()]
    eligible = gaps[length:] == gaps[:count]
    track = Track(0, recording.name, 0, ignored, recording.rate is not None)
    block = make_block(track, 0, recording.length, recording.whole, None if max_gap is None else PauseFinder(max_gap))
    if (breaks := block.breaks()) is not None:
        starts = np.arange(count)  # A window overlaps the breaks that begin before its end and have not ended by it.
        eligible &= breaks[:, 0].searchsorted(starts + length) == breaks[:, 1].searchsorted(starts, "right")
    return eligible, block.count_pauses()

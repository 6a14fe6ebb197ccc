"""A search's arguments, checked and resolved before any work."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles
from ..inputs.columns import Columns
from ..inputs.options import Normalize, Window, as_count, as_normalization
from ..inputs.sources import Source
from ..inputs.times import Duration, as_max_gap, require_same_unit
from ..measures import Measure, as_measure
from ..sources.joined import JoinedSource
from ..sources.opening import load_query, match_channels, open_recordings, open_source
from ..sources.rates import require_one_rate
from .judge import require_searchable
from .scanner import Plan

Span = tuple[int, int]
Ignore = Span | Iterable[Span] | Mapping[Any, Span | Iterable[Span]]
Spans = NDArray[np.int64]

_FAR = 1 << 44  # Further than any recording is long, yet many times over it fits in an int64.


class Job(NamedTuple):
    plan: Plan
    max_distance: float
    sources: list[Source]
    labels: list[Hashable] | None
    """What `Matches.sources` calls each source, or None if the user gave only one."""
    ignored: list[Spans | None]
    """For each source."""
    max_gap: float | None
    query_names: list[str]

    @property
    def overlap(self) -> int:
        """How many samples a block shares with the next, so that every window lies whole in one."""
        return max(map(len, self.plan.queries)) - 1

    @property
    def spacing(self) -> int:
        """The room between recordings on the one axis along which they all lie, so that no match excludes across."""
        return 2 * max(self.plan.exclusions)

    def require_room(self, lengths: Sequence[int | None]) -> None:
        """Refuse a query that is longer than every recording, if their lengths are known."""
        if None in lengths or (longest := max(length or 0 for length in lengths)) > self.overlap:
            return
        name = self.query_names[np.argmax([len(query) for query in self.plan.queries])]
        holder = self.sources[0].name if len(self.sources) == 1 else "the longest recording"
        raise ValueError(
            f"{name} has {self.overlap + 1} samples but {holder} has only {longest}. "
            "The query comes first, then the series."
        )


def prepare_job(
    queries: Mapping[str, Any],
    series: Any,
    *,
    k: int | None,
    max_distance: float | None,
    window: Window,
    measure: str | Measure,
    normalize: Normalize,
    exclusion: int | None,
    ignore: Ignore | None,
    max_gap: Duration | None,
    columns: Columns | None,
    join: bool,
    channels_first: bool | None,
) -> Job:
    """`queries` maps what messages call each query to the query."""
    limit, pause = as_max_distance(max_distance), as_max_gap(max_gap)
    if k is not None or max_distance is None:
        k = 1 if k is None else min(as_count(k, "k"), _FAR)
    patterns = [open_source(query, name, channels_first) for name, query in queries.items()]
    sources, labels = open_recordings(series, channels_first, patterns[0].channel_count)
    patterns, sources = match_channels(patterns, sources, columns)
    require_one_rate(patterns, sources)
    for source in sources:
        require_same_unit(max_gap, source.has_other_units, source.name)
    plan = make_plan(
        {name: load_query(pattern) for name, pattern in zip(queries, patterns, strict=True)},
        k,
        window,
        measure,
        normalize,
        exclusion,
    )
    if join:
        sources, labels = [JoinedSource(sources) if len(sources) > 1 else sources[0]], None
    job = Job(plan, limit, sources, labels, _as_ignored(ignore, sources, labels), pause, [p.name for p in patterns])
    job.require_room([source.length for source in sources])
    return job


def make_plan(
    queries: Mapping[str, Doubles],
    k: int | None,
    window: Window,
    measure: str | Measure,
    normalize: Normalize,
    exclusion: int | None,
) -> Plan:
    measure = as_measure(measure)
    require_searchable(measure)
    for name, query in queries.items():
        measure.require_length(len(query), name)
    lengths = [len(query) for query in queries.values()]
    exclusion = None if exclusion is None else min(as_count(exclusion, "exclusion"), _FAR)
    radii = tuple(measure.radius(window, length) for length in lengths)
    exclusions = tuple(exclusion or (length + 1) // 2 for length in lengths)
    return Plan(tuple(queries.values()), radii, exclusions, k, measure, as_normalization(normalize))


def as_max_distance(max_distance: float | None) -> float:
    if max_distance is None:
        return math.inf
    if isinstance(max_distance, bool) or not isinstance(max_distance, Real):
        raise TypeError(f"max_distance must be a number, but got {max_distance!r}.")
    if not max_distance >= 0:
        raise ValueError(f"max_distance must be at least 0, but got {max_distance}.")
    return float(max_distance)


def _as_ignored(ignore: Ignore | None, sources: list[Source], labels: list[Hashable] | None) -> list[Spans | None]:
    if not isinstance(ignore, Mapping):
        spans = None if ignore is None else _as_spans(ignore)
        if spans is not None and len(sources) > 1:
            raise ValueError(
                f"With several recordings, ignore must be a dict that says whose spans they are, but got {ignore!r}. "
                "For the first recording's, pass ignore={0: spans}."
            )
        return [spans] * len(sources)
    names = labels or [sources[0].name]
    gathered: list[list[Any]] = [[] for _ in sources]
    for key, listed in ignore.items():
        places = [place for place, name in enumerate(names) if key == name] or [
            place
            for place, name in enumerate(names)
            if str(key) == name or (isinstance(key, Integral) and key == place)
        ]
        if not places:
            raise ValueError(f"ignore has spans for {key!r}, which is not the name or position of any of {names}.")
        if (spans := _as_spans(listed)) is not None:
            for place in places:
                gathered[place].extend(spans)
    return [_as_spans(spans) for spans in gathered]


def _as_spans(spans: Any) -> Spans | None:
    rule = "ignore must hold (start, stop) pairs of sample positions, with 0 <= start < stop"
    try:
        array = np.array(list(spans))
    except (TypeError, ValueError):
        raise TypeError(f"{rule}, but got {spans!r}.") from None
    if not len(array):
        return None
    if array.dtype.kind not in "iu" or array.ndim > 2 or array.shape[-1] != 2:
        raise TypeError(f"{rule}, but got {spans!r}.")
    array = array.reshape(-1, 2).astype(np.int64)
    if (faults := array[(array[:, 0] < 0) | (array[:, 0] >= array[:, 1])]).size:
        raise ValueError(f"{rule}, but holds {tuple(faults[0].tolist())}.")
    return merge_spans(array)


def merge_spans(spans: Spans) -> Spans:
    """The same samples as sorted spans that do not touch."""
    starts, stops = spans[spans[:, 0].argsort(kind="stable")].T
    stops = np.maximum.accumulate(stops)
    apart = starts[1:] > stops[:-1]
    return np.column_stack([starts[np.r_[True, apart]], stops[np.r_[apart, True]]])

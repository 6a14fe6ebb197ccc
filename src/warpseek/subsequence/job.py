"""A search's queries, recordings and options, opened and checked against each other before any work."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from ..inputs.arrays import Doubles
from ..inputs.durations import is_duration
from ..inputs.errors import Option, OptionError
from ..inputs.options import Window, as_normalization
from ..inputs.pauses import MaxGap, as_max_gap, require_same_unit
from ..inputs.sources import Source
from ..measures import as_measure
from ..sources.durations import in_samples
from ..sources.joined import JoinedSource
from ..sources.opening import load_query, match_channels, open_recordings, open_source
from ..sources.rates import require_one_rate, resample_and_fill
from .ignored import Spans, as_ignored
from .options import FAR, SearchOptions
from .plan import Plan


class Given(NamedTuple):
    """A query as the user gave it, once its channels and rate are the series'."""

    name: str
    samples: Doubles
    paths: tuple[Path, ...]


class Job(NamedTuple):
    plan: Plan
    options: SearchOptions
    sources: list[Source]
    parts: list[Source]
    """The recordings as they were opened, before any joining, resampling or filling."""
    labels: list[Hashable] | None
    """What `Matches.sources` calls each source, or None if the user gave only one."""
    ignored: list[Spans | None]
    """For each source."""
    max_gap: MaxGap
    given: list[Given]

    @property
    def overlap(self) -> int:
        """How many samples a block shares with the next, so that every window lies whole in one."""
        return max(map(len, self.plan.queries)) - 1

    @property
    def spacing(self) -> int:
        """Recordings are laid end to end on one axis, this far apart, so that no match excludes one in the next."""
        return 2 * max(self.plan.exclusions)

    def require_room(self, lengths: Sequence[int | None]) -> None:
        """Refuse a query that is longer than every recording, if their lengths are known."""
        if None in lengths or not self.given:
            return
        name, query, _ = self.given[0] if len(self.given) == 1 else max(self.given, key=lambda each: len(each.samples))
        if (longest := max(cast("Sequence[int]", lengths))) >= len(query):
            return
        holder = self.sources[0].name if len(self.sources) == 1 else "the longest recording"
        raise ValueError(
            f"{name} has {len(query)} samples but {holder} has only {longest}. The query comes first, then the series."
        )


def prepare_job(
    queries: Mapping[str, Any], series: Any, options: SearchOptions, planner: Callable[..., Plan] | None = None
) -> Job:
    """`queries` maps what messages call each query to the query. `planner` takes the place of `make_plan`."""
    opened = [open_source(query, name, options.channels_first) for name, query in queries.items()]
    sources, labels = open_recordings(series, options.channels_first, opened[0].channel_count)
    opened, sources = match_channels(opened, sources, options.columns)
    for source in sources:
        require_same_unit(options.max_gap, source.has_other_units, source.name)
        source.check_unchanged()
    parts, max_gap = sources, as_max_gap(options.max_gap)
    if options.join:
        require_one_rate(opened if options.resample is None else [], parts)
        sources, labels = [JoinedSource(parts) if len(parts) > 1 else parts[0]], None
    opened, sources = resample_and_fill(opened, sources, options.resample, options.fill, max_gap)
    if is_duration(options.resample):  # On the grid, each pause has become a gap.
        max_gap = None
    resolved = resolve_durations(options, [*sources, *opened])
    given = [Given(query.name, load_query(query), query.paths) for query in opened]
    plan = (planner or make_plan)({name: each.samples for name, each in zip(queries, given, strict=True)}, resolved)
    ignored = as_ignored(options.ignore, labels or [sources[0].name])
    job = Job(plan, options, sources, parts, labels, ignored, max_gap, given)
    job.require_room([source.length for source in sources])
    return job


def resolve_durations(options: SearchOptions, sources: Sequence[Source]) -> SearchOptions:
    """The options with `window`, `exclusion` and `fill` in samples, where they were lengths of time."""
    if is_duration(options.window):
        options = replace(options, window=in_samples(options.window, "window", sources, least=0))
    if is_duration(options.exclusion):
        options = replace(options, exclusion=min(cast(int, in_samples(options.exclusion, "exclusion", sources)), FAR))
    if is_duration(options.fill):
        options = replace(options, fill=in_samples(options.fill, "fill", sources))
    return options


def make_plan(queries: Mapping[str, Doubles], options: SearchOptions) -> Plan:
    """`options` have their durations resolved."""
    window, exclusion = cast("Window", options.window), cast("int | None", options.exclusion)
    measure, radii, exclusions = as_measure(options.measure, window), [], []
    for name, query in queries.items():
        measure.require_length(len(query), name)
        if options.amplitude is not None and (query == query[0]).all():
            raise OptionError(Option("amplitude"), f" is in multiples of the deviation of {name}, which is flat.")
        radii.append(measure.radius(window, len(query)))
        exclusions.append(exclusion or (len(query) + 1) // 2)
    k = 1 if options.k is None and options.max_distance is None else options.k
    normalization = as_normalization(options.normalize)
    return Plan(tuple(queries.values()), tuple(radii), tuple(exclusions), k, measure, normalization, options.amplitude)

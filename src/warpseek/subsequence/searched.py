"""What a result remembers of its search: enough to name its windows' places, read them, and search again."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np

from ..inputs.pauses import MaxGap
from ..inputs.sources import Chunk, Source
from .ignored import Spans, count_overlapping
from .job import Job
from .options import SearchOptions
from .plan import Plan
from .state import SearchState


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

    def error(self) -> ValueError:
        return ValueError(
            f"The samples of {self.name} are no longer at hand: a stream is not kept, and a pickled result keeps "
            "only files that can be read by position. Cut the window out yourself, and pass it to warpseek.align."
        )

    def chunks(self) -> Iterator[Chunk]:
        raise self.error()

    def read(self, start: int, stop: int) -> Chunk:
        raise self.error()


class Conditions(NamedTuple):
    """What a second search of the same recordings needs, besides its plan."""

    spans: list[Spans | None]
    """Those to ignore, in each recording."""
    max_gap: MaxGap
    threads: int | None = None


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
    """For each ranking, how many windows overlap a span that the user chose to ignore."""
    conditions: Conditions | None = None

    @classmethod
    def of(cls, job: Job, state: SearchState) -> Self:
        origins, ignored = [0], [0] * len(job.plan.queries)
        for spans, samples in zip(job.ignored, state.done, strict=True):
            origins.append(origins[-1] + samples + job.spacing)
            if spans is not None:
                for number, query in enumerate(job.plan.queries):
                    ignored[number] += count_overlapping(spans, len(query), samples)
        ignored = ignored if job.plan.overlap is None else [sum(ignored)]
        conditions = Conditions(job.ignored, job.max_gap, job.options.threads)
        return cls(job.plan, job.sources, job.labels, origins[:-1], state.time_types, state.pauses, ignored, conditions)

    @property
    def is_repeatable(self) -> bool:
        return self.conditions is not None and all(source.repeatable for source in self.sources)

    def job_for(self, plan: Plan, options: type[SearchOptions] = SearchOptions, **settings: Any) -> Job:
        """Another search of the same windows, on this machine. `settings` are fields of `options`."""
        if self.conditions is None or not self.is_repeatable:
            raise Gone.of(next((each for each in self.sources if not each.repeatable), self.sources[0])).error()
        (spans, max_gap, threads), sources = self.conditions, list(self.sources)
        labels = None if self.labels is None else list(self.labels)
        return Job(plan, options(threads=threads, **settings), sources, sources, labels, spans, max_gap, [])

    def state(self) -> dict[str, Any]:
        """Plain values, but for the measure and references to files. No array's samples are dragged along."""
        plan = {field.name: getattr(self.plan, field.name) for field in fields(Plan)}
        sources = [
            each if each.is_portable() else (each.name, each.channel_count, each.channels, each.rate, each.timezone)
            for each in self.sources
        ]
        conditions = self.conditions and (self.conditions.spans, self.conditions.max_gap)
        return vars(self) | {"plan": plan, "sources": sources, "conditions": conditions}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        sources = [Gone(*each) if isinstance(each, tuple) else each for each in state["sources"]]
        conditions = state["conditions"] and Conditions(*state["conditions"])
        return replace(cls(**state), plan=Plan(**state["plan"]), sources=sources, conditions=conditions)

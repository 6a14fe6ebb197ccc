"""Bringing queries and series to one rate, and refusing to compare those that were sampled at different rates."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..inputs.durations import Duration, as_seconds, spell_seconds, steps_between, usual_step
from ..inputs.errors import Option, OptionError
from ..inputs.filling import Fill, as_fill
from ..inputs.pauses import MaxGap
from ..inputs.sources import Source
from .durations import STEP_TOLERANCE, first_times, in_samples, shared_step
from .filled import FilledSource
from .resampled import ResampledSource

Resample = Duration | Literal["query"]
"""The step of an even grid for queries and series alike, or "query" to bring the queries to the series' rate."""

_STATED_TOLERANCE = 1e-6
_UNITS = (1e-9, 1e-6, 1e-3, 1, 60, 3600, 86400)


class _Rate(NamedTuple):
    owner: str
    value: float
    in_seconds: bool = True
    """False if it comes from plain numbers, whose unit is not known."""
    is_stated: bool = True
    """False if it was measured from times."""

    def __str__(self) -> str:
        unit = "a second" if self.in_seconds else "to a unit of its time column"
        return f"{self.owner} has {self.value:.8g} samples {unit}"


def as_step(resample: Duration) -> float:
    """The step of an even grid, in seconds."""
    if (step := as_seconds(resample, "resample")) < 1e-9:
        raise OptionError(Option("resample"), f" must be at least 1ns, but got {resample!r}.")
    return step


def resample_and_fill(
    queries: Sequence[Source], sources: Sequence[Source], resample: Resample | None, fill: Fill | None, max_gap: MaxGap
) -> tuple[list[Source], list[Source]]:
    """Both sides resampled and then filled, as far as asked, and checked to have one rate. Nothing is read yet."""
    if isinstance(resample, str) and resample == "query":
        step = shared_step(sources, Option("resample", resample), "needs the series' rate")
        queries = [ResampledSource(query, step, max_gap) for query in queries]
    elif resample is not None:
        step = as_step(resample)
        # A query with neither times nor a rate is taken to be on the grid already.
        queries = [ResampledSource(query, step, max_gap) if _has_clock(query) else query for query in queries]
        sources = [ResampledSource(source, step, max_gap) for source in sources]
    require_one_rate(queries, sources)
    if fill is None:
        return list(queries), list(sources)
    limit = in_samples(as_fill(fill), "fill", [*sources, *queries])
    filled_queries, filled = ([FilledSource(each, limit, max_gap) for each in side] for side in (queries, sources))
    return list(filled_queries), list(filled)


def _has_clock(source: Source) -> bool:
    return bool(source.rate or getattr(source, "has_times", False)) or first_times(source) is not None


def require_one_rate(queries: Sequence[Source], sources: Sequence[Source]) -> None:
    """Stated rates must all agree, and evenly spaced times must agree between the queries and each source."""
    stated = [_Rate(source.name, source.rate) for source in sources if source.rate]
    stated = stated or [_Rate(query.name, query.rate) for query in queries if query.rate]
    for rate in stated[1:]:
        if not math.isclose(rate.value, stated[0].value, rel_tol=_STATED_TOLERANCE):
            step = spell_seconds(1 / min(rate.value, stated[0].value))
            raise OptionError(f"{stated[0]}, but {rate}. Put them on one grid with ", Option("resample", step), ".")
    wanted = list(filter(None, map(_rate_of, queries)))
    for found in filter(None, map(_rate_of, sources if wanted else ())):
        for rate in wanted:
            if not _may_agree(rate, found):
                remedy = "Resample the query with ", Option("resample", "query"), ", or leave out its times."
                raise OptionError(f"{rate}, but {found}. ", *remedy)


def _rate_of(source: Source) -> _Rate | None:
    """The stated rate, or else that of the first stored times if they are evenly spaced."""
    if source.rate:
        return _Rate(source.name, source.rate)
    times = first_times(source)
    if times is None or len(times) < 4 or (step := usual_step(times)) is None:
        return None
    in_seconds = times.dtype.kind in "Mm"
    counts_rows = step == 1 and not in_seconds
    # A short stretch of coarse or uneven stamps says too little about its rate.
    if counts_rows or np.mean(np.abs(steps_between(times) - step) <= step / 2) < 0.9:
        return None
    return _Rate(source.name, float(f"{1 / step:.4g}"), in_seconds, is_stated=False)


def _may_agree(first: _Rate, second: _Rate) -> bool:
    """Whether any usual units for plain numbers would make the two rates one."""
    if first.is_stated and second.is_stated:
        return math.isclose(first.value, second.value, rel_tol=_STATED_TOLERANCE)
    if first.in_seconds and second.in_seconds:
        factors: Sequence[float] = (1,)
    elif first.in_seconds or second.in_seconds:
        factors = [1 / unit if first.in_seconds else unit for unit in _UNITS]
    else:
        factors = [1000.0**power for power in range(-3, 4)]
    return any(math.isclose(first.value, second.value * factor, rel_tol=STEP_TOLERANCE) for factor in factors)

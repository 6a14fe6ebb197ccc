"""Options given as durations, turned into samples by the times or the rate of a series."""

import math
from collections.abc import Iterable
from typing import Any, TypeVar

from numpy.typing import NDArray

from ..inputs.durations import Duration, is_duration, samples_in, spell_seconds, usual_step
from ..inputs.errors import Option, OptionError
from ..inputs.sources import Chunk, Reordered, Source
from .arrays import ArraySource

STEP_TOLERANCE = 0.1
"""How far two measured steps may differ and be the same rate, since clocks jitter and their times are rounded."""

_TIMES_SAMPLED = 4096

Other = TypeVar("Other")


def in_samples(value: Duration | Other, option: str, sources: Iterable[Source], least: int = 1) -> int | Other:
    """A length, window or exclusion in samples if it is a duration, and otherwise as it is, for its usual checks.

    The first of `sources` that has a rate or evenly spaced times decides, and the others must agree with it. Those with
    neither, and streams, which cannot be read ahead, have no say. `option` is the value's name, for errors.
    """
    if not is_duration(value):
        return value  # type: ignore[return-value]
    return samples_in(value, option, shared_step(sources, Option(option, value)), least)


def shared_step(sources: Iterable[Source], needed_by: Option, why: str = "is a length of time") -> float:
    """The seconds from one sample to the next, on which all the sources that can tell agree."""
    sources = list(sources)
    known = [(source.name, step) for source in sources if (step := step_of(source))]
    if not known:
        raise OptionError(needed_by, f" {why}, but ", *_why_unknown(sources[0] if sources else None))
    (first, step), *others = known
    for name, other in others:
        if not math.isclose(step, other, rel_tol=STEP_TOLERANCE):
            raise OptionError(
                needed_by,
                f" {why}, but {first} has a sample every {spell_seconds(step)}, "
                f"and {name} every {spell_seconds(other)}. Resample them to one rate first.",
            )
    return step


def step_of(source: Source) -> float | None:
    """The seconds from one sample to the next, by the stated rate or else the first times. None if neither tells."""
    if source.rate:
        return 1 / source.rate
    times = None if source.has_other_units else first_times(source)
    return None if times is None else usual_step(times)


def first_times(source: Source) -> NDArray[Any] | None:
    """The times of the first few thousand samples, if the source stores any and can be read again afterwards."""
    if not source.repeatable or isinstance(source, ArraySource):
        return None
    if source.seekable:
        return source.read(0, _TIMES_SAMPLED).times
    head: list[Chunk] = []
    try:
        for chunk in source.chunks():
            if chunk.times is None:
                return None
            head.append(Chunk(chunk.values[:, :0], chunk.times))
            if sum(len(part.values) for part in head) >= _TIMES_SAMPLED:
                break
    except Reordered:
        return first_times(source)
    return Chunk.join(head).cut(0, _TIMES_SAMPLED).times if head else None


def _why_unknown(source: Source | None) -> tuple[str | Option, ...]:
    remedy = "Give a number of samples"
    if source is None:
        return (f"an iterator's series cannot be read again for their times. {remedy}, or pass a list.",)
    if source.has_other_units:
        return (f"the times of {source.name} are numbers in a unit other than seconds. {remedy}.",)
    if first_times(source) is not None:
        return (
            f"{source.name} is not evenly sampled. {remedy}, or put it on an even grid with ",
            Option("resample"),
            ".",
        )
    fault = "has no times and no rate" if source.repeatable else "is a stream, whose rate is not known in advance"
    return f"{source.name} {fault}. {remedy}, or open a file with its ", Option("rate"), "."

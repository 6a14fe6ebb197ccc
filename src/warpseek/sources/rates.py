"""Refusing to compare series that were sampled at different rates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..inputs.sources import Source
from .arrays import ArraySource

_STEPS_SAMPLED = 1000
_STATED_TOLERANCE = 1e-6
_MEASURED_TOLERANCE = 0.1  # Clocks jitter, and their times are rounded.
_UNITS = (1e-9, 1e-6, 1e-3, 1, 60, 3600, 86400)


class _Rate(NamedTuple):
    owner: str
    value: float
    in_seconds: bool = True
    """False if it comes from plain numbers, whose unit is not known."""

    def __str__(self) -> str:
        unit = "a second" if self.in_seconds else "to a unit of its time column"
        return f"{self.owner} has {self.value:.8g} samples {unit}"


def require_one_rate(queries: Sequence[Source], sources: Sequence[Source]) -> None:
    """Stated rates must all agree, and evenly spaced times must agree between the queries and each source."""
    stated = [_Rate(source.name, source.rate) for source in (*queries, *sources) if source.rate]
    for rate in stated[1:]:
        if not math.isclose(rate.value, stated[0].value, rel_tol=_STATED_TOLERANCE):
            raise ValueError(f"{stated[0]}, but {rate}. Resample one of them to the other's rate.")
    if wanted := list(filter(None, map(_rate_of, queries))):
        for found in filter(None, map(_rate_of, sources)):
            for rate in wanted:
                if not _may_agree(rate, found):
                    raise ValueError(
                        f"{rate}, but {found}. Resample one to the other's rate, or leave out the query's times."
                    )


def _rate_of(source: Source) -> _Rate | None:
    """The stated rate, or else that of the first stored times if they are evenly spaced."""
    if source.rate:
        return _Rate(source.name, source.rate)
    if not source.repeatable or isinstance(source, ArraySource):
        return None
    head = source.read(0, _STEPS_SAMPLED) if source.seekable else next(source.chunks(), None)
    if head is None or head.times is None or len(head.times) < 4:
        return None
    steps, in_seconds = np.diff(head.times[:_STEPS_SAMPLED]), head.times.dtype.kind in "Mm"
    steps = steps / np.timedelta64(1, "s") if in_seconds else steps
    usual = np.sort(steps)[len(steps) // 2]
    counts_rows = usual == 1 and not in_seconds
    if not usual > 0 or counts_rows or np.mean(np.abs(steps - usual) <= usual / 2) < 0.9:
        return None
    return _Rate(source.name, float(f"{1 / steps[steps < 2.5 * usual].mean():.4g}"), in_seconds)


def _may_agree(first: _Rate, second: _Rate) -> bool:
    """Whether any usual units for plain numbers would make the two rates one."""
    if first.in_seconds and second.in_seconds:
        factors: Sequence[float] = (1,)
    elif first.in_seconds or second.in_seconds:
        factors = [1 / unit if first.in_seconds else unit for unit in _UNITS]
    else:
        factors = [1000.0**power for power in range(-3, 4)]
    return any(math.isclose(first.value, second.value * factor, rel_tol=_MEASURED_TOLERANCE) for factor in factors)

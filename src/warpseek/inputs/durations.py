"""Lengths of time, such as "2h", and how many samples they come to."""

import datetime
import math
import re
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from .errors import Option, OptionError

Duration = str | datetime.timedelta | np.timedelta64
"""Text such as "250ms", "1.5s", "90min", "2h", "1d" or "2w", or a timedelta of Python, NumPy or pandas."""

SECOND = np.timedelta64(1, "s")

_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_TEXT = re.compile(rf"\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*({'|'.join(_SECONDS)})\s*", re.IGNORECASE)


def is_duration(value: object) -> TypeGuard[Duration]:
    """Whether it is a timedelta, or text that spells a number and a unit of time. A bare number is not."""
    if isinstance(value, str):
        return _TEXT.fullmatch(value) is not None
    return isinstance(value, (datetime.timedelta, np.timedelta64))


def as_seconds(duration: Duration, option: str) -> float:
    """A duration in seconds, from 0 up. `option` is its name, for errors.

    >>> from warpseek.inputs.durations import as_seconds
    >>> as_seconds("1.5h", "window")
    5400.0
    """
    seconds = math.nan
    if isinstance(duration, str) and (parts := _TEXT.fullmatch(duration)):
        seconds = float(parts[1]) * _SECONDS[parts[2].lower()]
    elif isinstance(duration, datetime.timedelta):
        seconds = duration / datetime.timedelta(seconds=1)
    elif isinstance(duration, np.timedelta64) and np.datetime_data(duration.dtype)[0] not in ("Y", "M", "generic"):
        seconds = float(duration / SECOND)
    if not 0 <= seconds < math.inf:
        rule = "a length of time, such as '250ms', '1.5s', '90min', '2h', '1d' or a timedelta"
        raise OptionError(Option(option), f" must be {rule}, but got {duration!r}.")
    return seconds


def samples_in(duration: Duration, option: str, step: float, least: int = 1) -> int:
    """The nearest whole number of samples, where each comes `step` seconds after the last. Halves round up."""
    samples = math.floor(min(as_seconds(duration, option) / step * (1 + 1e-12) + 0.5, 2.0**62))
    if samples < least:
        raise OptionError(
            Option(option, duration),
            f" is too short: samples come every {spell_seconds(step)}, and it must cover at least {least}.",
        )
    return samples


def spell_seconds(seconds: float) -> str:
    """A duration as a user would type it, to four digits.

    >>> from warpseek.inputs.durations import spell_seconds
    >>> spell_seconds(1800), spell_seconds(1 / 360)
    ('30min', '2.778ms')
    """
    unit = next((unit for unit in ("d", "h", "min", "s", "ms", "us") if seconds >= _SECONDS[unit] * 0.9999), "ns")
    return f"{seconds / _SECONDS[unit]:.4g}{unit}"


def steps_between(times: NDArray[Any]) -> NDArray[np.float64]:
    """In seconds, or in the unit of plain numbers."""
    if times.dtype.kind not in "Mm":
        return np.diff(times).astype(np.float64)
    return np.diff(times.astype(np.result_type(times, np.dtype(f"{times.dtype.kind}8[s]")))) / SECOND  # Months vary.


def usual_step(times: NDArray[Any]) -> float | None:
    """The time from one sample to the next, in seconds or in the unit of plain numbers. None if there is no usual one.

    Breaks such as weekends do not count, and neither do occasional dropped or repeated rows. Where stamps are too
    coarse for the rate, so that many repeat or alternate between two steps, it is their mean.
    """
    steps = steps_between(times)
    moves = np.flatnonzero(steps > 0)
    if not len(moves):
        return None
    median = np.sort(steps[moves])[(len(moves) - 1) // 2]
    is_near = np.abs(steps - median) <= median / 2
    if 2 * np.count_nonzero(is_near) < len(moves):
        return None
    # The first and last stamps may have lost some of their repeats to the ends of the recording.
    whole = steps[moves[0] + 1 : moves[-1] + 1] if len(moves) > 1 and len(moves) < len(steps) else steps
    unbroken = whole[whole < 2.5 * median]
    is_coarse = len(unbroken) > 10 and np.mean(np.abs(unbroken - median) > median / 2) > 0.1
    return float(unbroken.mean() if is_coarse else steps[is_near].mean()) or None

"""The options that mean the same everywhere."""

import functools
import math
import os
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from .errors import Option, OptionError

Normalize = bool | Literal["center"]

# What `normalize` resolves to, as plain integers so that kernels can take them.
RAW, CENTERED, STANDARDIZED = 0, 1, 2

MOST_PARAMETER = 1e100
"""A path's sum of parameters up to this stays far inside float64's range."""


def as_count(value: Any, name: str, least: int = 1) -> int:
    if type(value) is not int and (isinstance(value, bool) or not isinstance(value, Integral)):  # The ABC is slow.
        raise TypeError(f"{name} must be a whole number, but got {value!r}.")
    if int(value) < least:
        raise OptionError(Option(name), f" must be at least {least}, but got {value}.")
    return int(value)


def as_parameter(value: object, name: str, least: float = 0, most: float = MOST_PARAMETER) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, but got {value!r}.")
    if not least <= float(value) <= most:
        raise OptionError(Option(name), f" must be from {least:g} to {most:g}, but got {value}.")
    return float(value) + 0.0  # Adding 0 turns −0 into 0.


@dataclass(frozen=True)
class Itakura:
    """A `window` that lets a path warp most in the middle: j ≤ slope·i and i ≤ slope·j, from both corners.

    Args:
        slope: From 1 up. It is read as the nearest fraction with a denominator of up to 10,000, so 4 / 3 is exact.

    >>> ws.distance([0, 5, 1, 4, 2], [0, 0, 0, 5, 1, 4, 2], window=ws.Itakura(slope=2)) ** 2
    42.0
    """

    slope: float = 2.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "slope", as_parameter(self.slope, "slope", 1, 1e6))

    @property
    def fraction(self) -> tuple[int, int]:
        """The slope's numerator and denominator."""
        return _as_fraction(self.slope)

    def radius(self, length: int) -> int:
        """That of a band which holds the parallelogram, where `length` is that of the shorter series."""
        rise, run = self.fraction
        return (length - 1) * (rise - run) // (rise + run)


@functools.lru_cache(maxsize=64)
def _as_fraction(slope: float) -> tuple[int, int]:
    return Fraction(slope).limit_denominator(10_000).as_integer_ratio()


Window = int | float | Itakura | None


def as_radius(window: Window, length: int) -> int:
    """The Sakoe-Chiba radius in samples, at most `length - 1`, where `length` is that of the shorter series."""
    if window is None:
        return length - 1
    if type(window) is int and window >= 0:  # Spares the slow checks against abstract classes.
        return min(window, length - 1)
    if isinstance(window, bool | Itakura) or not isinstance(window, float | Real):
        raise TypeError(f"window must be an int (samples), a float from 0 to 1 (a share) or None, but got {window!r}.")
    if not isinstance(window, float) and isinstance(window, Integral):
        return min(as_count(window, "window", least=0), length - 1)
    if not 0 <= window <= 1:
        raise OptionError(
            Option("window"), f" as a float is a share from 0 to 1, but got {window}. For samples, pass an int."
        )
    # The share is read as it prints: 0.29 of 100 is 29, although 0.29 * 100 falls just short of it.
    return min(math.floor(float(str(window)) * length * (1 + 1e-15)), length - 1)


def as_normalization(normalize: Normalize) -> int:
    if isinstance(normalize, (bool, np.bool_)):
        return STANDARDIZED if normalize else RAW
    if isinstance(normalize, str) and normalize == "center":
        return CENTERED
    raise ValueError(f"normalize must be True, False or 'center', but got {normalize!r}.")


def as_threads(threads: int | None) -> int:
    """The default is NUMBA_NUM_THREADS, which joblib sets in its workers, or else the cores this process may use.

    -1 is that default too, and -2 is one fewer, as in joblib.
    """
    if type(threads) is int and threads > 0:
        return threads
    if isinstance(threads, Integral) and threads < 0:
        return max(1, as_threads(None) + 1 + int(threads))
    if threads is not None:
        return as_count(threads, "threads")
    limit = os.environ.get("NUMBA_NUM_THREADS", "")
    if limit.isdecimal() and int(limit) > 0:
        return int(limit)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

"""The options that mean the same everywhere."""

import math
import os
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from .errors import Option, OptionError

Window = int | float | None
Normalize = bool | Literal["center"]

# What `normalize` resolves to, as plain integers so that kernels can take them.
RAW, CENTERED, STANDARDIZED = 0, 1, 2


def as_count(value: Any, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, but got {value!r}.")
    if int(value) < least:
        raise OptionError(Option(name), f" must be at least {least}, but got {value}.")
    return int(value)


def as_radius(window: Window, length: int) -> int:
    """The Sakoe-Chiba radius in samples, at most `length - 1`, where `length` is that of the shorter series."""
    if window is None:
        return length - 1
    if isinstance(window, bool) or not isinstance(window, Real):
        raise TypeError(f"window must be an int (samples), a float from 0 to 1 (a share) or None, but got {window!r}.")
    if isinstance(window, Integral):
        return min(as_count(window, "window", least=0), length - 1)
    if not 0 <= window <= 1:
        raise OptionError(
            Option("window"), f" as a float is a share from 0 to 1, but got {window}. For samples, pass an int."
        )
    # The share is read as it prints: 0.29 of 100 is 29, although 0.29 * 100 falls just short of it.
    return min(math.floor(float(str(window)) * length * (1 + 1e-15)), length - 1)


def as_normalization(normalize: Normalize) -> int:
    if isinstance(normalize, bool | np.bool_):
        return STANDARDIZED if normalize else RAW
    if isinstance(normalize, str) and normalize == "center":
        return CENTERED
    raise ValueError(f"normalize must be True, False or 'center', but got {normalize!r}.")


def as_threads(threads: int | None) -> int:
    """The default is NUMBA_NUM_THREADS, which joblib sets in its workers, or else the cores this process may use.

    -1 is that default too, and -2 is one fewer, as in joblib.
    """
    if isinstance(threads, Integral) and threads < 0:
        return max(1, as_threads(None) + 1 + int(threads))
    if threads is not None:
        return as_count(threads, "threads")
    limit = os.environ.get("NUMBA_NUM_THREADS", "")
    if limit.isdecimal() and int(limit) > 0:
        return int(limit)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

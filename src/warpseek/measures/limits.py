"""The limits on a path besides a band: Itakura's parallelogram, and ends that are free."""

import functools
from numbers import Integral
from typing import Literal

import numpy as np

from ..inputs.errors import Option, OptionError
from ..inputs.options import Itakura
from ..kernels.exact.band import FAR
from ..kernels.exact.region import Region

Ends = tuple[int, int, int, int] | Literal["y"]
Relax = int | Ends | None


def as_ends(relax: Relax) -> Ends | None:
    """Four counts, or "y"; None if no sample is optional."""
    if relax is None or (isinstance(relax, str) and relax == "y"):
        return relax
    given = relax.tolist() if isinstance(relax, np.ndarray) else relax
    counts = list(given) if isinstance(given, tuple | list) else [given] * 4
    if len(counts) != 4 or not all(isinstance(n, Integral) and not isinstance(n, bool) and n >= 0 for n in counts):
        rule = "a number of samples from 0 up, four of them (x_start, x_end, y_start, y_end), or 'y'"
        raise OptionError(Option("relax"), f" must be {rule}, but got {relax!r}.")
    x_start, x_end, y_start, y_end = (min(int(count), FAR - 1) for count in counts)
    return (x_start, x_end, y_start, y_end) if any(counts) else None


def region_of(itakura: Itakura | None, ends: Ends | None) -> Region | None:
    if itakura is not None:
        return Region(*itakura.fraction)
    if ends is None:
        return None
    return Region(y_start=FAR, y_end=FAR) if ends == "y" else Region(0, 1, *ends)


@functools.lru_cache(maxsize=1 << 16)
def has_path(region: Region | None, rows: int, columns: int) -> bool:
    """Whether series of these lengths have any path. Only a parallelogram can leave them none."""
    if region is None or not region.rise or rows == columns:
        return True
    rise, run, row, last_column = region.rise, region.run, np.arange(min(rows, columns)), max(rows, columns) - 1
    firsts = np.maximum(-(-row * run // rise), last_column - row[::-1] * rise // run)
    lasts = np.minimum(row * rise // run, last_column + -row[::-1] * run // rise)
    return bool((firsts <= lasts).all() and (firsts[1:] <= lasts[:-1] + 1).all())

"""The options of a search, as one record.

To add one, add a field here and a keyword to `search` and `search_many`. Checkpoints and pickled monitors hold the
fields that differ from their defaults, by name, so a new field joins both at once and leaves the stored ones valid.
"""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, Self

import numpy as np

from ..inputs.columns import Columns, as_columns
from ..inputs.devices import Device, as_device
from ..inputs.durations import Duration, is_duration
from ..inputs.errors import Option, OptionError
from ..inputs.filling import Fill, as_fill
from ..inputs.options import Normalize, Window, as_count, as_normalization, as_threads
from ..inputs.pauses import GivenMaxGap, as_max_gap
from ..measures import DTW, Measure, as_measure
from ..sources.rates import Resample
from .ignored import Ignore

FAR = 1 << 44  # Further than any recording is long, yet many times over it fits in an int64.

Range = tuple[float, float]

_NOT_OPTIONS = ("self", "query", "queries", "examples", "unlike", "series")
_SAME_RESULTS = {"affects_results": False}


@dataclass(frozen=True, kw_only=True, eq=False)
class SearchOptions:
    """`search` documents each. A field affects the results unless it says otherwise."""

    k: int | None = None
    max_distance: float | None = None
    window: Window | Duration = 0.05
    measure: Measure = field(default=DTW())
    normalize: Normalize = True
    exclusion: int | Duration | None = None
    amplitude: Range | None = None
    ignore: Ignore | None = None
    max_gap: GivenMaxGap = "auto"
    fill: Fill | None = None
    resample: Resample | None = None
    columns: Columns | None = None
    join: bool = False
    channels_first: bool | None = None
    threads: int | None = field(default=None, metadata=_SAME_RESULTS)
    device: Device = field(default="cpu", metadata=_SAME_RESULTS)
    progress: bool = field(default=False, metadata=_SAME_RESULTS)
    client: Any = field(default=None, metadata=_SAME_RESULTS)
    checkpoint: str | os.PathLike[str] | None = field(default=None, metadata=_SAME_RESULTS)

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> Self:
        """Check the arguments of a public function, less its query and series."""
        given = dict(arguments)
        for name in _NOT_OPTIONS:
            given.pop(name, None)
        for name, check in _CHECKS.items():
            if given.get(name) is not None:
                given[name] = check(given[name])
        options = cls(**given)
        as_normalization(options.normalize)
        as_max_gap(options.max_gap)
        as_device(options.device)
        return options

    @property
    def threshold(self) -> float:
        """The distance that no match exceeds, as known before any is found."""
        return math.inf if self.max_distance is None else self.max_distance

    def non_default(self) -> dict[str, Any]:
        """The fields that affect the results and differ from their defaults."""
        return {
            each.name: value
            for each in fields(self)
            if each.metadata != _SAME_RESULTS
            and not (type(value := getattr(self, each.name)) is type(each.default) and value == each.default)
        }


def as_number(value: float, name: str) -> float:
    """A number from 0 up."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, but got {value!r}.")
    if not value >= 0:
        raise OptionError(Option(name), f" must be at least 0, but got {value}.")
    return float(value)


def as_range(value: Range, name: str) -> Range:
    if np.ndim(value) != 1 or len(value) != 2:
        raise TypeError(f"{name} must be a pair of multiples, such as (0.8, 1.25), but got {value!r}.")
    low, high = (as_number(end, name) for end in value)
    if low > high or low == math.inf or high == 0:
        raise OptionError(Option(name), f" must run from a lower multiple to a higher, but got {low:g} to {high:g}.")
    return low, high


_CHECKS: dict[str, Any] = {
    "k": lambda k: min(as_count(k, "k"), FAR),
    "max_distance": lambda distance: as_number(distance, "max_distance"),
    "amplitude": lambda amplitude: as_range(amplitude, "amplitude"),
    "measure": as_measure,
    "exclusion": lambda gap: gap if is_duration(gap) else min(as_count(gap, "exclusion"), FAR),
    "fill": as_fill,
    "columns": as_columns,
    "threads": as_threads,
}

"""The options of a search, as one record.

To add one, add a field here and a keyword to `search`. Checkpoints and pickled monitors hold the fields that differ
from their defaults, by name, so a new field joins both at once and leaves the stored ones valid.
"""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, Self

from ..inputs.columns import Columns, as_columns
from ..inputs.durations import Duration, is_duration
from ..inputs.errors import Option, OptionError
from ..inputs.filling import Fill, as_fill
from ..inputs.options import Normalize, Window, as_count, as_normalization, as_threads
from ..inputs.pauses import GivenMaxGap, as_max_gap
from ..measures import DTW, Measure, as_measure
from ..sources.rates import Resample
from .ignored import Ignore

FAR = 1 << 44  # Further than any recording is long, yet many times over it fits in an int64.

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
    ignore: Ignore | None = None
    max_gap: GivenMaxGap = "auto"
    fill: Fill | None = None
    resample: Resample | None = None
    columns: Columns | None = None
    join: bool = False
    channels_first: bool | None = None
    threads: int | None = field(default=None, metadata=_SAME_RESULTS)
    progress: bool = field(default=False, metadata=_SAME_RESULTS)
    client: Any = field(default=None, metadata=_SAME_RESULTS)
    checkpoint: str | os.PathLike[str] | None = field(default=None, metadata=_SAME_RESULTS)

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> Self:
        """Check the arguments of a public function, less its query and series."""
        given = {name: value for name, value in arguments.items() if name not in ("self", "query", "queries", "series")}
        for name, check in _CHECKS.items():
            if given.get(name) is not None:
                given[name] = check(given[name])
        options = cls(**given)
        as_normalization(options.normalize)
        as_max_gap(options.max_gap)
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


def _as_max_distance(max_distance: float) -> float:
    if isinstance(max_distance, bool) or not isinstance(max_distance, Real):
        raise TypeError(f"max_distance must be a number, but got {max_distance!r}.")
    if not max_distance >= 0:
        raise OptionError(Option("max_distance"), f" must be at least 0, but got {max_distance}.")
    return float(max_distance)


_CHECKS: dict[str, Any] = {
    "k": lambda k: min(as_count(k, "k"), FAR),
    "max_distance": _as_max_distance,
    "measure": as_measure,
    "exclusion": lambda gap: gap if is_duration(gap) else min(as_count(gap, "exclusion"), FAR),
    "fill": as_fill,
    "columns": as_columns,
    "threads": as_threads,
}

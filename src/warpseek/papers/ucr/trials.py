"""Timing settings of the scalar program, and `warpseek.search`, on one seeded random walk."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ...inputs.arrays import Doubles
from ...inputs.options import as_radius
from ...subsequence.api import search
from ...subsequence.filter_choice import compile_filter
from ..clock import timed
from .loops import Query, Setting
from .program import SETTINGS, TECHNIQUES, prepare, run

WINDOW = 0.05
STRATA = 256
SHORTEST_TIMING = 0.02

OURS = {"warpseek ED": False, "warpseek DTW": True}
REDUCED = {f"no {label}": SETTINGS["UCR-DTW"]._replace(**{name: False}) for name, label in TECHNIQUES.items()}
METHODS = {
    "all": ("Naive ED", "SOTA-ED", "UCR-ED", "warpseek ED", "Naive DTW", "SOTA-DTW", "UCR-DTW", "warpseek DTW", "GOAL"),
    "reduced": ("UCR-DTW", *REDUCED, "warpseek DTW"),
}


def random_walks(points: int, length: int, seed: int) -> tuple[Doubles, Doubles]:
    """A query and an independent series. The same seed starts the same walks at any size."""
    query, series = (np.random.default_rng([seed, part]).standard_normal(n) for part, n in enumerate((length, points)))
    return query.cumsum(), series.cumsum(out=series)


class Trial:
    """One query in one series, under DTW or Euclidean distance."""

    def __init__(self, query: Doubles, series: Doubles, warping: bool) -> None:
        self.query, self.series = query, series
        self.radius = as_radius(WINDOW, len(query)) if warping else 0
        self.search = partial(search, query, measure="dtw" if warping else "euclidean", window=self.radius, threads=1)
        self.windows = len(series) - len(query) + 1
        self.starts = [self.windows * (2 * stratum + 1) // (2 * STRATA) for stratum in range(STRATA)]
        self._thresholds: list[float] = []
        compile_filter()
        self.best = self.search(series)[0]  # Compiles the rest before anything is timed.
        self.our_seconds, _ = timed(partial(self.search, series), SHORTEST_TIMING)

    def time(self, setting: Setting, budget: float) -> dict[str, Any]:
        """Time a whole scan, or estimate it from a sample if it would take well over `budget` seconds."""
        query = prepare(self.query, self.radius, setting.reordering)
        run(query, self.series[: query.length], setting)  # Compiles.
        # Online normalisation pays for each restart, so its stretches must be long enough to hide that.
        stretch = max(query.length, 1024) if setting.online_normalization else 1
        while budget < math.inf and stretch < self.windows // (2 * STRATA):
            self.thresholds()
            seconds, _ = timed(partial(self.sample, query, setting, stretch))
            if seconds >= budget:
                return {"seconds": seconds * self.windows / (stretch * STRATA), "basis": "sampled"}
            stretch = math.ceil(stretch * min(16, 1.3 * budget / seconds))
        seconds, outcome = timed(partial(run, query, self.series, setting), SHORTEST_TIMING)
        if setting.compare and outcome.start != self.best.start:
            raise RuntimeError(f"{setting} found {outcome}, but warpseek.search found {self.best}.")
        return {"seconds": seconds, "basis": "measured", "counts": outcome.counts.tolist()}

    def sample(self, query: Query, setting: Setting, stretch: int) -> Any:
        """Scan evenly spaced stretches, each from the best so far that a whole scan would have there.

        The work on a window depends on the past only through that threshold, so this samples the whole scan's work.
        Timing the start of the series instead would overstate it, since pruning improves along the way.
        """
        return sum(
            run(query, self.series[start : start + stretch + query.length - 1], setting, threshold).counts
            for start, threshold in zip(self.starts, self.thresholds(), strict=True)
        )

    def thresholds(self) -> Sequence[float]:
        """The least cost among the windows before each stretch."""
        if not self._thresholds:
            nearest = None
            for first, stop in zip([0, *self.starts], self.starts, strict=False):
                matches = self.search(self.series[first : stop + len(self.query) - 1], k=1, max_distance=nearest)
                nearest = matches[0].distance if len(matches) else nearest
                self._thresholds.append(math.inf if nearest is None else nearest**2)
        return self._thresholds


def time_methods(methods: str, points: int, length: int, seed: int, budget: float) -> dict[str, dict[str, Any]]:
    """The seconds that each of METHODS[methods] takes, and whether they were "measured" or "sampled"."""
    query, series = random_walks(points, length, seed)
    trials = {warping: Trial(query, series, warping) for name, warping in OURS.items() if name in METHODS[methods]}
    settings = SETTINGS | REDUCED
    return {
        name: {"seconds": trials[OURS[name]].our_seconds, "basis": "measured"}
        if name in OURS
        else trials[settings[name].warping].time(settings[name], budget)
        for name in METHODS[methods]
    }

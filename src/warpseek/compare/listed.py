"""Series as the exact kernels read them, and the exact distances of listed pairs."""

from collections.abc import Generator
from typing import TypeVar

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.collections import Collection
from ..inputs.options import RAW, Window
from ..kernels.exact.listed import fill_listed
from ..kernels.exact.matrices import Cases
from ..kernels.exact.primitives import PAIRS
from ..measures import Measure
from .pair_solver import Pair, add_distances, doubtful
from .tables import CALL_EFFORT, effort, new_workspace, normalized, tabulate

Result = TypeVar("Result")
Steps = Generator[None, None, Result]
"""Work that pauses between kernel calls, where a thread can be cancelled, and then returns its result."""


class PreparedCases:
    """A collection, normalised and described for a measure."""

    def __init__(self, cases: Collection, measure: Measure, normalization: int) -> None:
        self.measure, self.offsets, self.lengths = measure, cases.offsets, cases.lengths
        self.shortest, self.longest = int(self.lengths.min()), int(self.lengths.max())
        measure.require_length(self.shortest, f"{cases.name}[{self.lengths.argmin()}]")
        self.values = normalized(cases.values, cases.offsets, normalization)
        self.form, self.tables = tabulate(self.values, cases.offsets, measure, RAW)
        self._radii: dict[object, Integers] = {}

    def with_radii(self, window: Window) -> list[Cases]:
        """Each of the tables that the measure sums over, as the kernels take it."""
        key = type(window), window  # A window of 1 sample is not one of 1.0 of the length.
        if (radii := self._radii.get(key)) is None:
            radii = self.measure.radii(window, self.lengths)
            self._radii = {key: radii}
        return [Cases(table, self.offsets, radii) for table in self.tables]

    def __len__(self) -> int:
        return len(self.lengths)


def widest_radius(xs: PreparedCases, ys: PreparedCases, window: Window) -> int:
    """At equal lengths, a band of this radius is at least as much work as any pair's."""
    spread = xs.longest - xs.shortest + ys.longest - ys.shortest
    return xs.measure.radius(window, min(xs.longest, ys.longest)) + spread


def listed_distances(
    xs: PreparedCases, ys: PreparedCases, window: Window, pairs: Integers, thresholds: Doubles
) -> Steps[Doubles]:
    """Each pair's distance, to the bit as `pairwise` gives it, or any number above its threshold if it is above that.

    `pairs` has rows of (case of xs, case of ys). Those with the same first case are together, and share one threshold.
    """
    pair_effort = effort(xs.form, xs.longest, ys.longest, widest_radius(xs, ys, window))
    registers = CALL_EFFORT // (PAIRS * pair_effort + 1000)
    total = np.zeros(len(pairs))
    for x, y in zip(xs.with_radii(window), ys.with_radii(window), strict=True):
        found = np.full(len(pairs), np.inf)
        if registers:  # Otherwise the series are so long that they go a pair at a time, which can pause.
            memory = new_workspace(xs.form, xs.longest, ys.longest, PAIRS)
            squared = np.where(thresholds < 1e150, np.clip(thresholds, 1e-100, 1e150) ** 2 * (1 + 1e-12), np.inf)
            for part in _calls(pairs[:, 0], registers):
                fill_listed(x, y, xs.form, pairs[part], squared[part], (xs.longest, ys.longest), memory, found[part])
                yield
        for place in np.flatnonzero(doubtful(found, x.table, y.table)):
            first, second = pairs[place]
            pair = Pair(case_of(x, first), case_of(y, second), xs.form, int(min(x.radii[first], y.radii[second])))
            for found[place] in pair.progress():
                yield
        add_distances(total, found)
    return total


def _calls(firsts: Integers, registers: int) -> list[slice]:
    """The pairs for each kernel call: as many as fill this many registers, given each pair's first case."""
    if len(firsts) <= registers:
        return [slice(None)]
    edges = np.flatnonzero(ranks_within(firsts) % PAIRS == 0)[::registers].tolist()
    return [slice(start, stop) for start, stop in zip(edges, [*edges[1:], None], strict=True)]


def ranks_within(groups: Integers) -> Integers:
    """For sorted group numbers, each entry's place in its group."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def case_of(cases: Cases, case: int) -> Doubles:
    return cases.table[cases.offsets[case] : cases.offsets[case + 1]]

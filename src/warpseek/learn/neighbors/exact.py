"""Series as the exact kernels read them, and the distances of listed pairs."""

from collections.abc import Generator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...compare.pair_solver import Pair, doubtful, within_range
from ...compare.tables import CALL_EFFORT, effort, new_workspace, tabulate
from ...inputs.arrays import Doubles, Integers
from ...inputs.collections import Collection
from ...inputs.options import Window
from ...kernels.exact.listed import fill_listed
from ...kernels.exact.matrices import Cases
from ...kernels.exact.primitives import PAIRS
from ...measures import Measure

Result = TypeVar("Result")
Steps = Generator[None, None, Result]
"""Work that pauses between kernel calls, where a thread can be cancelled, and then returns its result."""


class Tables:
    """A collection, normalised and described for a measure."""

    def __init__(self, cases: Collection, measure: Measure, normalization: int) -> None:
        self.measure, self.offsets, self.lengths = measure, cases.offsets, cases.lengths
        self.shortest, self.longest = int(self.lengths.min()), int(self.lengths.max())
        measure.require_length(self.shortest, f"{cases.name}[{self.lengths.argmin()}]")
        self.form, self.tables = tabulate(cases.values, cases.offsets, measure, normalization)

    def __len__(self) -> int:
        return len(self.lengths)


def widest_radius(xs: Tables, ys: Tables, window: Window) -> int:
    """At equal lengths, a band of this radius is at least as much work as any pair's."""
    spread = xs.longest - xs.shortest + ys.longest - ys.shortest
    return xs.measure.radius(window, min(xs.longest, ys.longest)) + spread


def listed_distances(xs: Tables, ys: Tables, window: Window, pairs: Integers, limits: Doubles) -> Steps[Doubles]:
    """Each pair's distance, to the bit as `pairwise` gives it, or any number above its limit if it is above that.

    `pairs` has rows of (case of xs, case of ys). Those with the same first case are together, and share one limit.
    """
    pair_effort = effort(xs.form, xs.longest, ys.longest, widest_radius(xs, ys, window))
    run = CALL_EFFORT // (PAIRS * pair_effort + 1000)
    x_radii, y_radii = xs.measure.radii(window, xs.lengths), ys.measure.radii(window, ys.lengths)
    total = np.zeros(len(pairs))
    for x_table, y_table in zip(xs.tables, ys.tables, strict=True):
        x, y = Cases(x_table, xs.offsets, x_radii), Cases(y_table, ys.offsets, y_radii)
        found = np.full(len(pairs), np.inf)
        if run:  # Otherwise the series are so long that they go a pair at a time, which can pause.
            memory = new_workspace(xs.form, xs.longest, ys.longest, PAIRS)
            squared = np.where(limits < 1e150, np.clip(limits, 1e-100, 1e150) ** 2 * (1 + 1e-12), np.inf)
            for part in _runs(pairs[:, 0], run):
                fill_listed(x, y, xs.form, pairs[part], squared[part], (xs.longest, ys.longest), memory, found[part])
                yield
        for place in np.flatnonzero(doubtful(found, x_table, y_table)):
            first, second = pairs[place]
            pair = Pair(_case(x, first), _case(y, second), xs.form, int(min(x_radii[first], y_radii[second])))
            for found[place] in pair.progress():
                yield
        with np.errstate(over="ignore"):
            total += found
    within_range(total.max())
    return total


def _runs(firsts: NDArray[Any], registers: int) -> list[slice]:
    """Runs of pairs that each fill this many registers."""
    if len(firsts) <= registers:
        return [slice(None)]
    edges = np.flatnonzero(ranks_within(firsts) % PAIRS == 0)[::registers].tolist()
    return [slice(start, stop) for start, stop in zip(edges, [*edges[1:], None], strict=True)]


def ranks_within(groups: NDArray[Any]) -> Integers:
    """For sorted group numbers, each entry's place in its group."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def _case(cases: Cases, case: int) -> Doubles:
    return cases.table[cases.offsets[case] : cases.offsets[case + 1]]

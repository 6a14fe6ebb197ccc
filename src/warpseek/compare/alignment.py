"""How one series warps onto another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.memory import require_memory
from ..inputs.options import RAW, Normalize, Window
from ..kernels.exact.band import FAR
from ..kernels.exact.region import Region
from ..measures import Described, Measure, Relax
from ..sources.collections import as_arrays
from .pair import checked_options, checked_pair
from .pair_solver import LEAST_DISTANCE, Overflow, Pair, pairs_of
from .paths import accumulated_costs, find_path
from .problem import Problem
from .short_pairs import shortcut
from .tables import normalized
from .times import Times, times_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HEADROOM = 2.0**64
_STATE_VERSION = 1
_TOO_LARGE = "The values are so large that their costs overflow float64. Scale them down first."


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """The result of `align` or `align_costs`.

    >>> alignment = ws.align([4, 7], [9, 4, 6, 1], relax="y")
    >>> alignment.y_span, alignment.step_costs().tolist(), alignment.cost_per_step
    (slice(1, 3, None), [0.0, 1.0], 0.5)
    """

    distance: float
    """Equal to `distance(x, y)` with the same options."""
    path: Integers
    """Shape (steps, 2): each step's index into x and into y. DTW's runs from corner to corner, unless relaxed."""
    x: Doubles | None
    """The first series, in its own units and layout. None from `align_costs`."""
    y: Doubles | None
    """The second."""
    _normalization: int = RAW
    _channels_first: bool = False
    _problem: Problem | None = None
    _times: tuple[Times, Times] = (None, None)

    def __repr__(self) -> str:
        rows, columns = self.path[-1] - self.path[0] + 1
        return f"Alignment(distance={self.distance:.6g}, {len(self.path)} steps between {rows} and {columns} samples)"

    def __getstate__(self) -> dict[str, Any]:
        # A descriptor is often a lambda, which would stop the whole alignment from pickling.
        is_kept = self._problem is not None and not isinstance(self._problem.measure, Described)
        return {**vars(self), "_problem": tuple(self._problem or ()) if is_kept else None, "_version": _STATE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.pop("_version", 0) > _STATE_VERSION:
            raise ValueError("This Alignment was pickled by a later warpseek. Upgrade to open it.")
        vars(self).update(state, _problem=state.get("_problem") and Problem(*state["_problem"]))

    @property
    def x_span(self) -> slice:
        """The stretch of x that the path covers."""
        return slice(int(self.path[0, 0]), int(self.path[-1, 0]) + 1)

    @property
    def y_span(self) -> slice:
        """The stretch of y that the path covers."""
        return slice(int(self.path[0, 1]), int(self.path[-1, 1]) + 1)

    @property
    def cost_per_step(self) -> float:
        """The distance, or its square if the measure takes a root, over the number of steps in the path."""
        has_root = self._known_problem().measure.has_root
        return self.distance / len(self.path) * (self.distance if has_root else 1)

    def step_costs(self) -> Doubles:
        """What each step of the path adds to its cost, before any root: the differences of `accumulated_costs`."""
        pair, path = self._pair(), self.path
        if pair.is_transposed:  # Only the matched stretch of a long y is swept again.
            form = pair.form._replace(region=Region(y_start=FAR))
            pair, path = Pair(pair.y, pair.x[self.y_span], form, len(pair.y)), path - [0, self.y_span.start]
        rows, columns = np.arange(len(pair.x)), np.append(path[:, 1], path[-1, 1] + 1)
        firsts = columns[path[:, 0].searchsorted(rows)]
        stops = firsts + np.bincount(path[:, 0], minlength=len(rows))
        return np.diff(_in_range(accumulated_costs(pair, firsts, stops)), prepend=0)

    def accumulated_costs(self) -> Doubles:
        """The (len(x), len(y)) matrix of the cost of the best path to each cell, before any root; infinite if none.

        >>> ws.align([0, 1, 2], [0, 2, 2], window=1).accumulated_costs()
        array([[ 0.,  4., inf],
               [ 1.,  1.,  2.],
               [inf,  1.,  1.]])
        """
        pair = self._pair()
        rows, columns = len(pair.x), len(pair.y)
        require_memory(8 * rows * columns, f"A {rows:,} × {columns:,} matrix of costs", "Align shorter series.")
        costs = accumulated_costs(pair, np.zeros(rows, np.int64), np.full(rows, columns)).reshape(rows, columns)
        costs = costs.T if pair.is_transposed else costs
        _in_range(costs[*self.path[-1]])
        return costs

    def warp(self) -> Doubles:
        """y on x's time axis, in y's own units and layout.

        Samples of y that share a sample of x are averaged. Outside `x_span` it is NaN.

        >>> ws.align([0, 5, 9], [0, 4, 6, 9]).warp()
        array([0., 5., 9.])
        """
        (x, y), (rows, columns) = self._samples(), self.path.T
        warped = np.full(x.shape, math.nan)
        warped[self.x_span] = _means_of_runs(y.take(columns, axis=0), np.bincount(rows - rows[0]))
        return _laid_out(warped, np.ndim(self.y), self._channels_first)  # type: ignore[arg-type]

    def plot(
        self, *, names: tuple[str, str] = ("x", "y"), channels: Sequence[str] | None = None, costs: bool = False
    ) -> "Figure":
        """A matplotlib figure of both series as they were compared, with their links for each channel, and the path.

        Its axes show times where the series have them.

        Args:
            names: Labels for the two series.
            channels: Labels for their channels.
            costs: Whether to draw `accumulated_costs` behind the path.
        """
        from ..plots.alignment import Side, plot_alignment

        series = (None, None)
        if self.x is not None:
            series = [normalized(each, np.array([0, len(each)]), self._normalization) for each in self._samples()]  # type: ignore[assignment]
        if isinstance(names, str) or len(names) != 2:
            raise ValueError(f"names must be two labels, one for each series, but got {names!r}.")
        x, y = map(Side, names, series, self._times)
        return plot_alignment(x, y, self.path, self.distance, channels, self.accumulated_costs() if costs else None)

    def _samples(self) -> tuple[Doubles, Doubles]:
        if self.x is None or self.y is None:
            raise ValueError("This alignment is of a matrix of costs, and has no series. Index yours by its path.")
        x, y = (series.T if self._channels_first else series for series in (self.x, self.y))
        return np.ascontiguousarray(x.reshape(len(x), -1)), np.ascontiguousarray(y.reshape(len(y), -1))

    def _known_problem(self) -> Problem:
        if self._problem is None:
            raise ValueError("This alignment was pickled without its measure, so it has no costs. Call align again.")
        return self._problem

    def _pair(self) -> Pair:
        problem = self._known_problem()
        if problem.matrix is not None:
            return problem.pair_of_matrix()
        (pair,) = pairs_of(*self._samples(), problem.measure, problem.radius, self._normalization)
        if pair.scale != 1:
            raise Overflow(_TOO_LARGE)
        return pair


def _in_range(costs: Doubles) -> Doubles:
    if not np.isfinite(costs).all():
        raise Overflow(_TOO_LARGE)
    return costs


def _means_of_runs(samples: Doubles, counts: Integers) -> Doubles:
    firsts = np.cumsum(counts) - counts
    with np.errstate(over="ignore", invalid="ignore"):
        means = np.add.reduceat(samples, firsts) / counts[:, None]
    if np.isfinite(means).all():
        return means
    # A sum left float64's range, as its mean cannot. Only those are redone, since shrinking would erase faint values.
    shrunk = np.add.reduceat(samples / _HEADROOM, firsts) / counts[:, None]
    return np.where(np.isfinite(means), means, shrunk * _HEADROOM)


def _laid_out(samples: Doubles, dimensions: int, channels_first: bool) -> Doubles:
    return samples[:, 0] if dimensions == 1 else samples.T if channels_first else samples


def align(
    x: Any,
    y: Any,
    *,
    measure: str | Measure = "dtw",
    window: Window | Duration = None,
    relax: Relax = None,
    normalize: Normalize = False,
    channels_first: bool | None = None,
) -> Alignment:
    """The path that matches the samples of two series, with its distance.

    Among equally good paths, each step back from the end prefers to move in both series, then in x, then in y.

    Args:
        x, y, measure, window, relax, normalize, channels_first: As for `distance`.

    >>> ws.align([0, 1, 2], [0, 0, 1, 2]).path.tolist()
    [[0, 0], [0, 1], [1, 2], [2, 3]]
    """
    quick = shortcut(x, y, measure, window, normalize) if channels_first is None and relax is None else None
    if quick and quick.aligner:
        distance, path = quick.aligner()(x, y)
        if LEAST_DISTANCE <= distance < math.inf:
            alignment = object.__new__(Alignment)  # A frozen class's constructor would take a third of this call.
            fields = {"distance": distance, "path": path, "x": x.copy(), "y": y.copy(), "_problem": quick.problem}
            alignment.__dict__.update(fields, _normalization=quick.normalization)
            return alignment
    measure, normalization = checked_options(measure, window, relax, normalize)
    if measure.independent:
        raise OptionError(
            Option("measure", "dtw_independent"),
            " warps each channel by itself, so it has no single path. Use ",
            Option("measure", "dtw"),
            ", or align one channel at a time.",
        )
    given = x, y
    x, y, window = as_arrays(x, y, window, channels_first)
    first, second, radius = checked_pair(x, y, measure, window, channels_first)
    (pair,) = pairs_of(first, second, measure, radius, normalization)
    distance, path = find_path(pair)
    time_last = bool(channels_first)
    x, y = _laid_out(first, np.ndim(x), time_last), _laid_out(second, np.ndim(y), time_last)
    times = times_of(given[0], "x", channels_first), times_of(given[1], "y", channels_first)
    return Alignment(distance, path, x, y, normalization, time_last, Problem(measure, radius), times)

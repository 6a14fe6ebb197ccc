"""The distance between two series."""

import functools
import math
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np
from numba import typeof
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, as_series, column_names, require_same_order
from ..inputs.options import Normalize, Window, as_normalization
from ..kernels.exact.band import first_top
from ..kernels.exact.pairs import straight_pair, sweep_pair
from ..kernels.exact.primitives import CELLS
from ..kernels.exact.workspace import Form, workspace_size
from ..measures import Measure, as_measure
from .tables import CALL_EFFORT, effort, form_of, is_straight, new_workspace, tabulate_series

NO_MOVES = np.empty(0, dtype=f"u{CELLS // 8}")

_ARRAY, _DOUBLE, _COLUMN = np.ndarray, np.dtype(np.float64), np.s_[:, None]
_PLAIN_WINDOWS = (type(None), int, float)
_UNBROKEN_CELLS = 1 << 24  # So few are swept in one call, with no thought of Ctrl-C.

# Squares leave float64's range long before distances do. Such a pair is swept again, scaled by a power of two.
_LEAST_DISTANCE, _FAINT = 1e-140, 1e-100
_SHRINK, _ENLARGE = 2.0**-600, 2.0**600


def distance(
    x: Any,
    y: Any,
    *,
    measure: str | Measure = "dtw",
    window: Window = None,
    normalize: Normalize = False,
    channels_first: bool | None = None,
) -> float:
    """The distance between two series: the root of the squared differences summed along the measure's path.

    Args:
        x, y: Shape (time,) or (time, channels), of any lengths, without gaps.
        measure: "dtw", "euclidean", "dtw_independent", "ddtw", "mdc", or an object such as `MDC(context=9)`.
        window: The band's radius: an int in samples, a float as a share of the shorter length, or None for no limit.
        normalize: True to z-normalise each channel of each series, "center" to subtract only its mean.
        channels_first: True for series of shape (channels, time).

    >>> ws.distance([0, 1, 2], [0, 0, 1, 5])
    3.0
    """
    is_usual = normalize is False and channels_first is None and type(measure) is str
    if is_usual and isinstance(window, _PLAIN_WINDOWS) and are_plain(x, y):
        sweep = _shortcut(x.shape, y.shape, measure, window)
        found: float = sweep(x, y) if sweep else math.nan
        if _LEAST_DISTANCE <= found < math.inf:  # A gap fails this too, and the long way reports it.
            return found
    measure = as_measure(measure)
    x, y, radius = checked_pair(x, y, measure, window, channels_first)
    total = 0.0
    for pair in pairs_of(x, y, measure, radius, as_normalization(normalize)):
        total += pair.distance()
    return within_range(total)


def are_plain(x: Any, y: Any) -> bool:
    """Whether kernels can read both as they are. Checking and copying short series takes longer than comparing them."""
    return type(x) is type(y) is _ARRAY and x.dtype == y.dtype == _DOUBLE and x.flags.carray and y.flags.carray


@functools.lru_cache(maxsize=1024)
def have_clear_layout(x_shape: tuple[int, ...], y_shape: tuple[int, ...]) -> bool:
    """Whether arrays of these shapes are series of the same channels, with no doubt about which axis is time."""
    shapes = x_shape, y_shape
    return x_shape[1:] == y_shape[1:] and all(len(shape) in (1, 2) and shape[0] >= shape[-1] > 0 for shape in shapes)


@functools.lru_cache(maxsize=1024, typed=True)
def _shortcut(x_shape: tuple[int, ...], y_shape: tuple[int, ...], name: str, window: Window) -> Any:
    """A function for the distance of plain arrays of these shapes, or None if they must go the long way.

    It serves DTW and the Euclidean distance, where nothing needs an error or a pause.
    """
    measure = as_measure(name)
    if not (measure.is_dtw and have_clear_layout(x_shape, y_shape)):
        return None
    rows, columns, form = x_shape[0], y_shape[0], form_of(math.prod(x_shape[1:]), 1, 0)
    radius = measure.radius(window, min(rows, columns))
    if is_straight(form, radius, rows, columns):
        return straight_pair if len(x_shape) == 2 else lambda x, y: straight_pair(x[_COLUMN], y[_COLUMN])
    if not measure.warps or math.prod(x_shape) * math.prod(y_shape) > _UNBROKEN_CELLS:
        return None
    size, start, zeros = workspace_size(form, rows, columns, 1), first_top(rows, CELLS), np.zeros
    # The compiled code takes its arguments' types on trust. Numba's look at them would cost a quarter of a short call.
    table = zeros((1, 1))
    signature = tuple(map(typeof, (table, table, radius, form, zeros(1), start, rows, columns, NO_MOVES)))
    sweep = sweep_pair.compile(signature)  # type: ignore[attr-defined]
    if len(x_shape) == 1:
        return lambda x, y: sweep(x[_COLUMN], y[_COLUMN], radius, form, zeros(size), start, rows, columns, NO_MOVES)
    return lambda x, y: sweep(x, y, radius, form, zeros(size), start, rows, columns, NO_MOVES)


def checked_pair(
    x: Any, y: Any, measure: Measure, window: Window, channels_first: bool | None
) -> tuple[Doubles, Doubles, int]:
    """Clean copies of two series that the measure can compare, and their radius."""
    if not (type(x) is _ARRAY or channels_first):
        require_same_order(column_names(x), "x", column_names(y), "y")
    x, y = as_series(x, "x", channels_first), as_series(y, "y", channels_first)
    if x.shape[1] != y.shape[1]:
        raise ValueError(
            f"x and y must have the same channels, but as (time, channels) x has shape {x.shape} and y has shape "
            f"{y.shape}. Pass the same channels of each."
        )
    rows, columns = len(x), len(y)
    shorter = min(rows, columns)
    measure.require_length(shorter, "x" if rows == shorter else "y")
    measure.require_comparable(rows, "x", columns, "y")
    return x, y, measure.radius(window, shorter)


def pairs_of(x: Doubles, y: Doubles, measure: Measure, radius: int, normalization: int) -> list["Pair"]:
    """The pairs of tables whose distances sum to that of two clean series: one, unless channels are independent."""
    form, xs = tabulate_series(x, measure, normalization)
    other_form, ys = tabulate_series(y, measure, normalization)
    if form != other_form:
        measure.require_same_features(other_form.guides or 1, form.guides or 1, "The descriptor of y")
    return [Pair(table, ys[number], form, radius) for number, table in enumerate(xs)]


def doubtful(distances: Doubles, *sources: NDArray[Any]) -> NDArray[np.bool_]:
    """Which distances of a batch, made from these samples, only a `Pair` can settle: their squares left the range."""
    doubts = ~(distances < math.inf)
    small = distances < _LEAST_DISTANCE
    # Samples that differ by less than _FAINT lie within 2⁵³ times that of zero.
    if small.any() and any(((source != 0) & (np.abs(source) < _FAINT * 2.0**60)).any() for source in sources):
        doubts |= small
    return doubts


def within_range(distance: float) -> float:
    if not distance < math.inf:
        raise ValueError("The values are so large that their distance overflows float64. Scale them down first.")
    return distance


def _scale_for(peak: float) -> float:
    return _ENLARGE if 0 < peak < _FAINT else _SHRINK if peak > 1 / _FAINT else 1.0


class Pair:
    """Two tables, and the memory in which their cost matrix is swept, a strip of `CELLS` rows at a time."""

    __slots__ = ("form", "memory", "radius", "scale", "x", "y")

    def __init__(self, x: Doubles, y: Doubles, form: Form, radius: int) -> None:
        self.x, self.y, self.form, self.radius, self.scale = x, y, form, radius, 1.0
        self.memory = new_workspace(form, len(x), len(y), 1)

    @property
    def start(self) -> int:
        """The top of the first strip."""
        return first_top(len(self.x), CELLS)

    def distance(self) -> float:
        rows, columns, found = len(self.x), len(self.y), math.nan
        if is_straight(self.form, self.radius, rows, columns):
            found = straight_pair(self.x, self.y)
        elif rows * columns * self.x.shape[1] * (self.form.context or 1) <= _UNBROKEN_CELLS:
            found = sweep_pair(self.x, self.y, self.radius, self.form, self.memory, self.start, rows, columns, NO_MOVES)
        if not _LEAST_DISTANCE <= found < math.inf:
            *_, found = self.progress()
        return found

    def progress(self) -> Iterator[float]:
        """Work out the distance, with a pause after each short stretch. The last value yielded is the distance."""
        found = yield from self.sweep(self.start, len(self.x), len(self.y))
        if self.rescale(found):
            found = yield from self.sweep(self.start, len(self.x), len(self.y))
        yield self.unscaled(found)

    def sweep(self, start: int, stop: int, columns: int, moves: Any = NO_MOVES) -> Generator[float, None, float]:
        """Sweep the strips from row `start` to `stop`, pausing between kernel calls. `moves` has a row for each."""
        rows = len(self.x)
        run = CELLS * max(1, CALL_EFFORT * rows // (CELLS * effort(self.form, rows, len(self.y), self.radius)))
        for top in range(start, stop, run):
            kept = moves[(top - start) // CELLS :].reshape(-1)
            end = min(top + run, stop)
            found = sweep_pair(self.x, self.y, self.radius, self.form, self.memory, top, end, columns, kept)
            yield found
        return found

    def rescale(self, found: float) -> bool:
        """Whether the squares left float64's range. If so, the tables are scaled for another sweep."""
        if _LEAST_DISTANCE <= found < math.inf:
            return False
        peaks = np.maximum(np.abs(self.x).max(axis=0), np.abs(self.y).max(axis=0))
        guides, scored = self.form.guides or 1, self.form.scored or 0
        # Guides and values may lie far apart, and the path is the same at any scale of the guides.
        guide_scale, scale = _scale_for(peaks[:guides].max()), _scale_for(peaks[-scored:].max())
        if found < _LEAST_DISTANCE and scale != _ENLARGE:  # Values that are not faint simply match.
            return False
        scales = np.repeat([guide_scale, scale], [guides, scored])
        self.x, self.y, self.scale = self.x * scales, self.y * scales, scale
        return True

    def unscaled(self, found: float) -> float:
        return within_range(found / self.scale)

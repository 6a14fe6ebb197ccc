"""Sweeping one pair of tables, with pauses, and again at another scale if its squares leave float64's range."""

import math
from collections import deque
from collections.abc import Generator, Iterator

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles
from ..inputs.options import CENTERED
from ..kernels.exact.band import FAR, first_top
from ..kernels.exact.normalization import ENLARGE, SHRINK
from ..kernels.exact.pairs import straight_pair, sweep_pair
from ..kernels.exact.primitives import CELLS
from ..kernels.exact.recurrence import Masks, Wanted
from ..kernels.exact.workspace import Form
from ..measures import Described, Measure
from ..measures.limits import has_path
from .tables import CALL_EFFORT, effort, is_straight, new_workspace, tabulate_series

NO_MOVES = np.empty(0, dtype=f"u{CELLS // 8}")
UNBROKEN_CELLS = 1 << 24  # So few are swept in one call, with no thought of Ctrl-C.

# Squares leave float64's range long before distances do. Such a pair is swept again, scaled by a power of two.
LEAST_DISTANCE, _FAINT = 1e-140, 1e-100
_FRACTION = 1 / 16


class Overflow(ValueError):
    """A distance is beyond float64's range."""


def pairs_of(x: Doubles, y: Doubles, measure: Measure, radius: int, normalization: int) -> list["Pair"]:
    """The pairs of tables whose distances sum to that of two clean series: one, unless channels are independent."""
    form, xs = tabulate_series(x, measure, normalization)
    other_form, ys = tabulate_series(y, measure, normalization)
    if form.guides != other_form.guides:
        measure.require_same_features(other_form.guides or 1, form.guides or 1, "The descriptor of y")
    if normalization == CENTERED and not all(np.isfinite(table).all() for table in (*xs, *ys)):
        return _shrunk_pairs(x, y, measure, radius, form)
    return [Pair(table, ys[number], form, radius) for number, table in enumerate(xs)]


def _shrunk_pairs(x: Doubles, y: Doubles, measure: Measure, radius: int, form: Form) -> list["Pair"]:
    """A sample can be further from its mean than float64 reaches, although the distance is small. A fraction fits."""
    if (
        form.derived
        or isinstance(measure, Described)
        or not (form.recurrence is None or hasattr(form.recurrence, "scaled"))
    ):
        raise Overflow("The values are so large that centring them overflows float64. Scale them down first.")
    pairs = pairs_of(x * _FRACTION, y * _FRACTION, measure, radius, CENTERED)
    for pair in pairs:
        pair.note_scale(_FRACTION)
    return pairs


def total_distance(pairs: list["Pair"]) -> float:
    total = 0.0
    for pair in pairs:  # Not sum(), which from Python 3.12 rounds otherwise than the sums of `pairwise`.
        total += pair.distance()
    return within_range(total)


def add_distances(total: Doubles, distances: Doubles) -> None:
    """Add one table's distances to those of the others. They are infinite only for pairs that have no path."""
    with np.errstate(over="ignore"):
        total += distances
    if not total.max() < math.inf:
        within_range(total.max(initial=0, where=distances != math.inf))


def doubtful(distances: Doubles, *sources: Doubles) -> NDArray[np.bool_]:
    """Which distances of a batch, made from these samples, only a `Pair` can settle: their squares left the range."""
    doubts = ~(distances < math.inf)
    small = distances < LEAST_DISTANCE
    # Samples that differ by less than _FAINT lie within 2⁵³ times that of zero.
    if small.any() and any(((source != 0) & (np.abs(source) < _FAINT * 2.0**60)).any() for source in sources):
        doubts |= small
    return doubts


def within_range(distance: float) -> float:
    if not distance < math.inf:
        raise Overflow("The values are so large that their distance overflows float64. Scale them down first.")
    return distance


def _scale_for(peak: float) -> float:
    return ENLARGE if 0 < peak < _FAINT else SHRINK if peak > 1 / _FAINT else 1.0


class Pair:
    """Two tables, and the memory in which their cost matrix is swept, a strip of `CELLS` rows at a time."""

    __slots__ = ("form", "is_transposed", "memory", "radius", "scale", "x", "y")

    def __init__(self, x: Doubles, y: Doubles, form: Form, radius: int, *, may_transpose: bool = True) -> None:
        # A sweep's memory grows with its columns alone, so a y that x may match anywhere goes down the rows.
        self.is_transposed = may_transpose and form.region is not None and form.region.y_end == FAR
        if self.is_transposed:
            x, y, form = y, x, transposed(form)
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
        elif rows * columns * self.x.shape[1] * (self.form.context or 1) <= UNBROKEN_CELLS:
            form, memory = self.form, self.memory
            found = sweep_pair(self.x, self.y, self.radius, form, memory, self.start, rows, columns, NO_MOVES, None)
        if LEAST_DISTANCE <= found < math.inf:
            return found
        return deque(self.progress(found), maxlen=1)[0]

    def progress(self, found: float = math.nan) -> Iterator[float]:
        """Work out the distance, with a pause after each short stretch. The last value yielded is the distance.

        It is infinite if there is no path. `found` is the result of a first sweep, if one has been made.
        """
        if not has_path(self.form.region, len(self.x), len(self.y)):
            yield math.inf
            return
        if math.isnan(found):
            found = yield from self.sweep(self.start, len(self.x), len(self.y))
        if self.rescale(found):
            found = yield from self.sweep(self.start, len(self.x), len(self.y))
        yield self.unscaled(found)

    def sweep(
        self, start: int, stop: int, columns: int, moves: Masks = NO_MOVES, wanted: Wanted | None = None
    ) -> Generator[float, None, float]:
        """Sweep the strips from row `start` to `stop`, pausing between kernel calls. `moves` has a row for each."""
        rows = len(self.x)
        height = CELLS * max(1, CALL_EFFORT * rows // (CELLS * effort(self.form, rows, len(self.y), self.radius)))
        for top in range(start, stop, height):
            kept = moves[(top - start) // CELLS :].reshape(-1)
            end = min(top + height, stop)
            found = sweep_pair(self.x, self.y, self.radius, self.form, self.memory, top, end, columns, kept, wanted)
            yield found
        return found

    def rescale(self, found: float) -> bool:
        """Whether the squares left float64's range. If so, the tables are scaled for another sweep."""
        recurrence = self.form.recurrence
        if LEAST_DISTANCE <= found < math.inf or not (recurrence is None or hasattr(recurrence, "scaled")):
            return False
        guides, scored = self.form.guides or 1, self.form.scored or 0
        # Guides and values may lie far apart, and the path is the same at any scale of the guides.
        guide_scale = scale = self._scale_of(slice(guides))
        if scored:
            scale = self._scale_of(slice(guides, None))
        if found < LEAST_DISTANCE and scale != ENLARGE:  # Values that are not faint simply match.
            return False
        scales = np.repeat([guide_scale, scale], [guides, self.x.shape[1] - guides])
        with np.errstate(over="ignore"):  # The cost of a deletion may be far above the values.
            self.x, self.y = self.x * scales, self.y * scales
        self.note_scale(scale)
        return True

    def note_scale(self, scale: float) -> None:
        """Once the tables are multiplied by this, do the same to the recurrence's parameters."""
        self.scale *= scale
        if self.form.recurrence is not None:
            self.form = self.form._replace(recurrence=self.form.recurrence.scaled(scale))  # type: ignore[attr-defined]

    def _scale_of(self, columns: slice) -> float:
        return _scale_for(max(max(table[:, columns].max(), -table[:, columns].min()) for table in (self.x, self.y)))

    def unscaled(self, found: float) -> float:
        return within_range(found / self.scale)


def transposed(form: Form) -> Form:
    """The form that gives the same distances with x and y exchanged."""
    return form if form.region is None else form._replace(region=form.region.transposed())

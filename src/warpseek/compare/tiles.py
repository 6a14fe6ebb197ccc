"""A distance matrix in tiles, each a short task that carries its own series, for a thread or a cluster's worker."""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles
from ..kernels.exact.matrices import Cases, fill_block
from ..kernels.exact.primitives import PAIRS
from ..kernels.exact.workspace import Form
from ..measures.limits import has_path
from .listed import case_of
from .pair_solver import Pair, add_distances, doubtful
from .tables import CALL_EFFORT, effort, is_straight, new_workspace

_LEAST_SHARED_EFFORT = CALL_EFFORT // 40  # Less is done before another thread could start on it.
_MOST_ENTRIES = 1 << 17
_TILES_A_WORKER = 8


class Block(NamedTuple):
    """A tile's result."""

    row: int
    column: int
    distances: Doubles
    pairs: int


class Tile(NamedTuple):
    """Cases sorted by length, with one `Cases` for each table that the measure sums over."""

    form: Form
    xs: list[Cases]
    ys: list[Cases]
    row: int
    column: int
    triangular: bool
    """Whether only the entries above the whole matrix's diagonal are wanted."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.xs[0].radii), len(self.ys[0].radii)

    @property
    def lead(self) -> int:
        """Entry i, j is wanted if i < j + lead."""
        return self.column - self.row if self.triangular else self.shape[0]

    @property
    def pairs(self) -> int:
        """How many entries are wanted."""
        rows, columns = self.shape
        return int(np.clip(np.arange(columns) + self.lead, 0, rows).sum()) if self.triangular else rows * columns

    @property
    def most_effort(self) -> int:
        """For one kernel call. Very many channels are slow to load into the lanes, so more rows share each load."""
        return CALL_EFFORT * (1 if self.form.group is None else 8)

    @property
    def effort(self) -> int:
        """At most this much. A band is widest where the lengths differ most, or where both are longest."""
        (shortest_x, rows), (shortest_y, columns) = _length_range(self.xs[0]), _length_range(self.ys[0])
        spread = max(rows - shortest_x, columns - shortest_y)
        radius = int(min(self.xs[0].radii[-1], self.ys[0].radii[-1])) + spread
        lanes = -(-self.shape[1] // PAIRS) * PAIRS
        return len(self.xs) * self.shape[0] * lanes * effort(self.form, rows, columns, radius)


def _length_range(cases: Cases) -> tuple[int, int]:
    return int(cases.offsets[1] - cases.offsets[0]), int(cases.offsets[-1] - cases.offsets[-2])


def halves(parts: list[Cases], middle: int) -> tuple[list[Cases], list[Cases]]:
    _, offsets, radii = parts[0]
    cut = offsets[middle]
    return (
        [Cases(part.table[:cut], offsets[: middle + 1], radii[:middle]) for part in parts],
        [Cases(part.table[cut:], offsets[middle:] - cut, radii[middle:]) for part in parts],
    )


def split(whole: Tile, workers: int) -> Iterator[Tile]:
    """Tiles that cover the wanted entries, short enough to answer Ctrl-C and to keep every worker busy."""
    share = whole.most_effort if workers == 1 else whole.effort // (workers * _TILES_A_WORKER)
    budget = min(max(share, _LEAST_SHARED_EFFORT), whole.most_effort)
    waiting = [whole]
    while waiting:
        tile = waiting.pop()
        rows, columns = tile.shape
        if columns - 1 + tile.lead <= 0:
            continue
        if (rows == 1 and columns <= PAIRS) or (tile.effort <= budget and rows * columns <= _MOST_ENTRIES):
            yield tile
        elif columns > PAIRS and (4 * columns > rows):  # Tall tiles spread the cost of loading the lanes.
            middle = -(-columns // (2 * PAIRS)) * PAIRS
            left, right = halves(tile.ys, middle)
            waiting += tile._replace(ys=right, column=tile.column + middle), tile._replace(ys=left)
        else:
            upper, lower = halves(tile.xs, rows // 2)
            waiting += tile._replace(xs=lower, row=tile.row + rows // 2), tile._replace(xs=upper)


def compute(tile: Tile) -> Block | None:
    *_, block = compute_stepwise(tile)
    return block


def compute_stepwise(tile: Tile) -> Iterator[Block | None]:
    """None at each pause in long work, where it can be cancelled, and then the result."""
    total = np.zeros(tile.shape)
    for xs, ys in zip(tile.xs, tile.ys, strict=True):
        add_distances(total, (yield from _distances(tile, xs, ys)))
    yield Block(tile.row, tile.column, total, tile.pairs)


def _have_paths(form: Form, xs: Cases, ys: Cases) -> NDArray[np.bool_]:
    (heights, rows), (widths, columns) = (np.unique(np.diff(each.offsets), return_inverse=True) for each in (xs, ys))
    by_lengths = [[has_path(form.region, height, width) for width in widths.tolist()] for height in heights.tolist()]
    return np.array(by_lengths)[np.ix_(rows, columns)]


def _distances(tile: Tile, xs: Cases, ys: Cases) -> Generator[None, None, Doubles]:
    form, lead, out = tile.form, tile.lead, np.zeros(tile.shape)
    if tile.effort > tile.most_effort:  # Series so long go a pair at a time, which can pause.
        left = np.ones(tile.shape, dtype=bool)
    else:
        x_lengths, y_lengths = _length_range(xs), _length_range(ys)
        straight = is_straight(form, int(xs.radii[0]), *x_lengths, *y_lengths)
        fill_block(xs, ys, form, straight, lead, new_workspace(form, x_lengths[1], y_lengths[1], PAIRS), out)
        # The zeros of unwanted entries would raise doubts, which take a pass over the tables to settle.
        left = doubtful(out + np.tri(*out.shape, -lead) if lead < len(out) else out, xs.table, ys.table)
        if form.region is not None and left.any():
            left &= _have_paths(form, xs, ys)
    for row, column in np.argwhere(left).tolist() if left.any() else ():
        if row < column + lead:
            x, y = case_of(xs, row), case_of(ys, column)
            for found in Pair(x, y, form, int(min(xs.radii[row], ys.radii[column]))).progress():
                out[row, column] = found
                yield
    return out

"""Paths that keep to Itakura's parallelogram, or that may start and end away from the corners.

`Workspace.ends` holds two blocks of a step's size, for the costs and the scores in the current strip's last column,
and then for each lane the cost, score, row and column of the cheapest end so far.
"""

from typing import NamedTuple

import numpy as np

from ..jit import kernel
from ..lanes import Lanes, bits, highest, lane, load, lowest, maximum, minimum, select, splat, store, with_lane
from ..structs import Pointer, advance
from .band import FAR, Band, lane_edges
from .primitives import CELLS, clip, count_of, height_of, part_numbers, repeat_for_rows, skew_of
from .steps import Cells
from .workspace import Workspace

BEST_END = 2 * CELLS
COST, SCORE, ROW, COLUMN = range(4)


class Region(NamedTuple):
    """Limits on a path besides its band."""

    rise: int = 0
    """The parallelogram's slope is rise / run, or there is none if this is 0. A fraction keeps its edges exact."""
    run: int = 1
    x_start: int = 0
    """How many samples may go unmatched at the start of x; `FAR` for any number."""
    x_end: int = 0
    y_start: int = 0
    y_end: int = 0

    def transposed(self) -> "Region":
        """The same paths, with x and y exchanged."""
        return Region(self.rise, self.run, self.y_start, self.y_end, self.x_start, self.x_end)


@kernel(inline=True)
def row_steps(region: Region, rows: int, bottom: int, lengths: Lanes, radii: Lanes) -> tuple[Lanes, Lanes]:
    """For each row of a strip, in each lane, the first and last steps that are inside both the band and the region."""
    lows, highs = lane_edges(rows, lengths, radii)
    row = bottom - part_numbers(lengths)
    first, last = row + repeat_for_rows(lows), row + repeat_for_rows(highs)
    if region.rise:
        rows_left, last_column = (rows - 1) - row, repeat_for_rows(lengths) - 1.0
        rise, run = region.rise, region.run
        first = maximum(first, maximum(row * run / rise, last_column - rows_left * rise / run))
        last = minimum(last, minimum(row * rise / run, last_column - rows_left * run / rise))
    ahead = part_numbers(lengths) * skew_of(lengths)
    return first - ahead, last - ahead


@kernel(inline=True)
def narrowed(first: int, stop: int, inside: tuple[Lanes, Lanes]) -> tuple[int, int]:
    """A strip's steps, less those that are outside `row_steps` in every lane.

    One more is kept on the left, to write infinity where the next strip will read its first diagonal neighbour.
    """
    return max(first, int(lowest(inside[0])) - 1), min(stop, int(highest(inside[1])) + 1)


@kernel(inline=True)
def unfenced(inside: tuple[Lanes, Lanes]) -> tuple[int, int]:
    """A range of steps that are inside `row_steps` in every lane."""
    return int(highest(inside[0])) + 1, int(lowest(inside[1]))


@kernel(inline=True)
def fence_of(inside: tuple[Lanes, Lanes], step: int) -> Lanes:
    return select((inside[0] <= step) & (inside[1] >= step), 0.0, splat(np.inf, CELLS))


@kernel(inline=True)
def free_starts(region: Region | None, anywhere: bool) -> tuple[int, int]:
    """The last row of the first column, and the last column of the first row, in which a path may start."""
    if region is not None and not anywhere:
        return region.x_start, region.y_start
    return FAR * anywhere, FAR * anywhere


@kernel(inline=True)
def starts_until(starts: tuple[int, int], top: int) -> int:
    """The step from which a strip holds no more of `free_starts`."""
    return starts[1] + 1 if top <= 0 else 1 if top <= starts[0] else -FAR


@kernel(inline=True)
def is_start(starts: tuple[int, int], bottom: int, step: int, part: Lanes) -> Lanes:
    """A mask of the cells in a step at which a path may start."""
    row, column = bottom - part_numbers(part), step + part_numbers(part) * skew_of(part)
    return (minimum(row, column) == 0.0) & (row <= starts[0]) & (column <= starts[1])


@kernel(inline=True)
def clear_ends(work: Workspace) -> None:
    for block in range(3):
        store(work.ends, block * CELLS, splat(np.inf, CELLS))


@kernel(inline=True)
def ends_from(region: Region, rows: int, bottom: int, lengths: Lanes) -> int:
    """The step from which a strip may hold cells of the last column at which a path may end."""
    if not region.x_end or bottom < rows - 1 - region.x_end:
        return FAR
    return int(lowest(lengths)) - 1 - skew_of(lengths) * (height_of(lengths) - 1)


@kernel(inline=True)
def keep_last_column(work: Workspace, cells: Cells, step: int, lengths: Lanes, scored: int | None) -> None:
    is_last = repeat_for_rows(lengths) - part_numbers(lengths) * skew_of(lengths) == step + 1
    store(work.ends, 0, select(is_last, cells[0], load(work.ends, 0, CELLS)))
    if scored is not None:
        store(work.ends, CELLS, select(is_last, cells[1], load(work.ends, CELLS, CELLS)))


@kernel(inline=True)
def _offer(best: Pointer, pairs: int, cost: float, score: float, row: int, column: int, wins_ties: bool) -> None:
    """Make a cell one lane's best end, if it is. As within a path, the lower score wins among equal costs."""
    least, least_score = best[COST * pairs], best[SCORE * pairs]
    if cost < least or (cost == least and (score < least_score or (wins_ties and score == least_score))):
        best[COST * pairs], best[SCORE * pairs], best[ROW * pairs], best[COLUMN * pairs] = cost, score, row, column


@kernel(inline=False)
def offer_last_column(work: Workspace, region: Region, rows: int, top: int, lengths: Lanes, is_scored: bool) -> None:
    """Offer the ends that `keep_last_column` kept in a strip, from the top down, and forget them."""
    pairs, bottom = count_of(lengths), top + height_of(lengths) - 1
    if bits(load(work.ends, 0, CELLS) <= repeat_for_rows(load(work.ends, BEST_END, lengths))):
        for row in range(max(top, rows - 1 - region.x_end, 0), bottom + 1):
            for number in range(pairs):
                place, column = (bottom - row) * pairs + number, int(lane(lengths, number)) - 1
                cost, score = work.ends[place], work.ends[place + CELLS * is_scored]
                _offer(advance(work.ends, BEST_END + number), pairs, cost, score, row, column, False)
    store(work.ends, 0, splat(np.inf, CELLS))


@kernel(inline=False)
def best_ends(work: Workspace, region: Region, band: Band, lengths: Lanes, is_scored: bool) -> Lanes:
    """Offer the ends in the last row, and return each lane's total at its best end.

    The earliest of equal ends wins, except that the corner is preferred where only a few samples are optional.
    """
    pairs, row, totals = count_of(lengths), band.rows - 1, lengths
    scores = work.scores if is_scored else work.costs
    prefers_corner = region.x_end < FAR and region.y_end < FAR
    for number in range(pairs):
        best, last = advance(work.ends, BEST_END + number), int(lane(lengths, number)) - 1
        # Left of the band, the row still holds the costs of earlier strips.
        for column in range(clip(max(last - region.y_end, row + band.low), 0, last), last + 1):
            place = column * pairs + number
            _offer(best, pairs, work.costs[place], scores[place], row, column, prefers_corner and column == last)
        totals = with_lane(totals, number, best[SCORE * pairs] if best[COST * pairs] < np.inf else np.inf)
    return totals

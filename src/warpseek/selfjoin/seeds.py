"""A good neighbour for every window before a join under DTW, whose filter is only as quick as its thresholds are low.

The first guesses are the Euclidean neighbours among a sample of the diagonals. Then each window tries those of the
windows around it, moved along their diagonals, as in PatchMatch (Barnes et al., 2009). No guess can change a result.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ..inputs.arrays import Integers
from ..runners.progress import Progress
from ..runners.threads import chain_in_order
from .euclidean import EuclideanFilter
from .join import Join
from .shortlist import Judged, Nearest
from .upper_bounds import UpperBounds
from .warped import Tables
from .windows import Windows

_SEEDING_CELLS = 2e8  # Brute force fills about so many cells of DTW in the time that the smallest seeding takes.
_COMPILING_CELLS = 2.5e10  # And so many in the time that its kernels take to compile.
_SCREENED_DIAGONALS, _UNSCREENED_DIAGONALS = 1 << 15, 1 << 12
_MOVES = ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (4, 0), (-4, 0), (16, 0), (-16, 0), (1, 0), (-1, 0))
"""In each (step, shift), a window tries the diagonal of the window `step` away, moved `shift` diagonals aside."""


def repays_seeds(join: Join) -> bool:
    if not join.dtw_factor or join.cells < _SEEDING_CELLS:
        return False
    return join.cells >= _COMPILING_CELLS or (EuclideanFilter.is_compiled(join) and Tables.is_compiled(join))


def find_seeds(windows: Windows, starts: Integers, threads: int, *, progress: bool = False) -> Nearest:
    """Seeds for the windows at these starts. Their distances are only upper bounds."""
    join, seeds = windows.join, Nearest(windows.join.count)
    moves = _MOVES if join.measure.is_dtw and join.radius else _MOVES[:1]
    with Progress(progress, total=join.seekers + len(moves) * len(starts), unit="seeds") as bar:
        guesses = _euclidean_neighbors(windows, threads, bar.advance)
        for step, shift in moves:
            borrowed = guesses.take(starts + step, mode="clip")
            neighbors = borrowed - step + shift
            is_new = (borrowed >= 0) & (neighbors != seeds.neighbors[starts]) & join.may_meet(starts, neighbors)
            is_new &= windows.active[starts] & windows.active.take(neighbors, mode="clip")
            for bounded in _bound_pairs(windows, starts[is_new], neighbors[is_new], threads):
                seeds.add(bounded)
            guesses[starts] = seeds.neighbors[starts]
            bar.advance(len(starts))
    return seeds


def _euclidean_neighbors(windows: Windows, threads: int, advance: Callable[[int], None]) -> Integers:
    join, thresholds = windows.join, windows.thresholds.copy()
    euclidean, nearest = EuclideanFilter(windows), Nearest(join.count)
    diagonals = _SCREENED_DIAGONALS if euclidean.is_screened else _UNSCREENED_DIAGONALS

    def scan(top: int) -> Iterator[Judged | int]:
        bottom = min(top + euclidean.band_size, join.seekers)
        for _, candidates in euclidean.scan(top, bottom, 1 + (join.count - join.split) // diagonals):
            yield Judged(*candidates)  # For a guess, a tight lower bound on the cost is as good as the distance.
        yield bottom - top

    for report in chain_in_order(scan, range(0, join.seekers, euclidean.band_size), threads=threads):
        if isinstance(report, Judged):
            nearest.add(report)
        else:
            advance(report)
    windows.thresholds[:] = thresholds  # The Euclidean distance does not bound every measure.
    return nearest.neighbors


def _bound_pairs(windows: Windows, starts: Integers, neighbors: Integers, threads: int) -> Iterator[Judged]:
    def bound(rows: Integers) -> Iterator[Judged]:
        bounds = UpperBounds(windows)
        for part in (rows[first : first + bounds.most] for first in range(0, len(rows), bounds.most)):
            yield Judged(starts[part], neighbors[part], bounds.of(starts[part], neighbors[part]))

    return chain_in_order(bound, np.array_split(np.arange(len(starts)), threads), threads=threads)

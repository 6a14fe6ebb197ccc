"""The filter for DTW, and for the measures that DTW bounds, which splits blocks of pairs until it can discard them."""

import itertools
import math
import threading
from collections.abc import Iterator

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.options import RAW, STANDARDIZED
from ..kernels.jit import is_ready
from ..kernels.selfjoin.batches import BATCH, Level
from ..kernels.selfjoin.blocks import bound_pairs, join_tiles
from ..kernels.selfjoin.runs import STEP, Runs, Work
from ..kernels.structs import Allocation
from ..subsequence import filter_choice
from .join import Join
from .shortlist import Bounded, Outbox
from .windows import Windows

_HELD_VALUES = 1 << 19
_MOST_HELD, _MOST_STREAMED = 1024, 256
_FAINT = 1e-10  # A cost of so little for each cell of the matrix is mostly margin.


def run_widths(join: Join) -> list[int]:
    """A run is worth bounding as one only if it is narrow beside the window."""
    widest = 1 << min(16, join.length // 8).bit_length() >> 1
    return [*(widest >> halvings for halvings in range(widest.bit_length() - 1)), 1]


def _several(join: Join) -> int | None:
    """The count of channels as the kernels take it."""
    return join.channels if join.channels > 1 else None


def repays_filter(join: Join) -> bool:
    """Compiling the filter takes some seconds, which a join that brute force soon finishes should not wait for."""
    is_large = join.cells >= filter_choice.COMPILING_CELLS // 8  # The filter's absence is felt in every later join too.
    return join.dtw_factor > 0 and (is_large or is_ready(join_tiles, 0, _several(join)))


class WarpedFilter:
    """Holds a band of windows, and streams the later ones past it. Any number of threads may share one."""

    def __init__(self, windows: Windows) -> None:
        self._windows, join = windows, windows.join
        self._widths = run_widths(join)
        self.band_size = BATCH * min(
            _MOST_HELD // BATCH, 2 + _HELD_VALUES // (BATCH * join.length * join.channels) // 2 * 2
        )
        self._own = threading.local()

    def scan(self, top: int, bottom: int) -> Iterator[tuple[float, Bounded]]:
        """Filter the pairs whose earlier window is in this band. Yields the share that is done, and candidates."""
        windows, join = self._windows, self._windows.join
        if not hasattr(self._own, "tables"):
            self._own.tables = Tables(windows, self._widths, self.band_size)
        tables: Tables = self._own.tables
        work, first = tables.work, max(top + join.exclusion, join.split)
        work["top"], work["held"], work["tile_start"], work["streamed"] = top, bottom - top, first, 0
        tables.center_on(top + int(windows.active[top:bottom].argmax()))
        is_done = first >= join.count
        while not is_done:
            is_done = join_tiles(work.address, _several(join))
            yield (work["tile_start"] - first) / (join.count - first), tables.outbox.empty(windows.thresholds)


class Tables:
    """One thread's `Work`, for runs of these widths and bands of up to `held` windows."""

    def __init__(self, windows: Windows, widths: list[int], held: int) -> None:
        self._windows, join = windows, windows.join
        length, channels = join.length, join.channels
        self._pitch = -(-(length + 2 * widths[0]) // STEP) * STEP + STEP
        self._gain = _gain(windows)
        self._parts: list[Allocation] = []
        self.outbox = Outbox(2 * BATCH)
        self.levels = [self._level(width, held) for width in widths]
        splits = [(wide // narrow) ** 2 for wide, narrow in itertools.pairwise(widths)]
        self.work = Allocation(
            Work,
            series=windows.struct.address,
            found=self.outbox.struct.address,
            radius=join.radius,
            pitch=self._pitch,
            gain=self._gain,
            origins=np.zeros(channels),
            # Each cell of the longest path, and each of its channels, rounds the sum once or twice.
            stretch=math.exp(2.0**-23 * (2 * length * channels + 16)),
            least_factor=join.dtw_factor,
            is_dtw=join.measure.is_dtw,
            tile_size=min(held, _MOST_STREAMED),
            level_count=len(widths),
            levels=[level.address for level in self.levels],
            pending=3 * (_MOST_STREAMED + 2 * BATCH * sum(splits)),
            row=self._pitch * BATCH,
            row_values=4 * channels * 2 * BATCH,
            column_values=self._pitch * channels * 2 * BATCH,
            costs=BATCH,
            spare=6 * self._pitch,
        )

    @staticmethod
    def is_compiled(join: Join) -> bool:
        """Whether `upper_bounds` would run without compiling."""
        starts = np.empty(0, np.int64)
        return is_ready(bound_pairs, 0, starts, starts, np.empty(0), _several(join))

    def _level(self, width: int, held: int) -> Allocation:
        return Allocation(
            Level,
            held=self._runs(width, held, ("lower", "upper")),
            streamed=self._runs(width, min(held, _MOST_STREAMED), ()),
            firsts=BATCH,
            seconds=BATCH,
            cost_thresholds=BATCH,
            places=2 * BATCH,
        )

    def _runs(self, width: int, windows: int, envelopes: tuple[str, ...]) -> int:
        count, used = windows // width, ("lows", *["highs"] * (width > 1), *envelopes)
        size = count * self._windows.join.channels * self._pitch
        tables = {name: size * (name in used) for name in ("lows", "highs", "lower", "upper")}
        self._parts.append(Allocation(Runs, width=width, slacks=count, reaches=count, **tables))
        for name in used:
            self._parts[-1].array(name).fill(np.nan)
        return self._parts[-1].address

    def center_on(self, start: int) -> None:
        """Raw values keep most digits in float32 if they are measured from a sample near them."""
        if self._windows.join.normalization == RAW:
            self.work.array("origins")[:] = self._windows.plane("samples")[:, start]

    def upper_bounds(self, windows: Integers, neighbors: Integers) -> Doubles:
        """On the DTW distances of these pairs of windows, none of which is barred. NaN where it may well be 0."""
        join, costs = self._windows.join, np.empty(len(windows))
        self.center_on(windows[0])
        bound_pairs(self.work.address, windows, neighbors, costs, _several(join))
        return np.where(costs * self._gain * self._gain < _FAINT * join.length**2, np.nan, np.sqrt(costs))


def _gain(windows: Windows) -> float:
    """What brings a typical window's values to about 1, so that any unit suits float32."""
    join = windows.join
    if join.normalization == STANDARDIZED:
        return 1.0
    norms = windows.plane("norms")[:, : join.count : 1 + join.count // 1024].max(axis=0)
    ordinary = norms[(norms > 0) & (norms < np.inf)]
    return math.sqrt(join.length) / float(np.median(ordinary)) if len(ordinary) else 1.0

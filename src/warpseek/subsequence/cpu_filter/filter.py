"""The cascade's memory, and the loop that takes a block through its kernels."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...inputs.arrays import Doubles, Integers
from ...inputs.memory import require_memory
from ...kernels.strips import STRIP
from ...kernels.structs import Allocation
from ...kernels.window_filter import state
from ...kernels.window_filter.refine import refine
from ...kernels.window_filter.runs import ENVELOPE_WINDOWS
from ...kernels.window_filter.scan import MORE, REFINE, sift
from ...kernels.window_filter.state import ALIKE, COUNT, FIRST, FOUND_COLUMNS, GROUP, Work
from ...kernels.window_filter.threshold import FOUND_ENTRIES, add_witnesses, collect
from .fft import transform_rows, transform_windows
from .prepared_query import PreparedQuery, Setting, padded_size

KINDS = {np.dtype("f8"): state.FLOAT64, np.dtype("f4"): state.FLOAT32, np.dtype("i2"): state.INT16}
"""The dtypes that are read in place."""

_MOST_WITNESSES = 1024  # For a larger k they cost more than they save, and the selector alone tightens the limit.
_PROBED_LENGTHS = 128  # For each match wanted.
_FIRST_POOL, _POOL = 256, 4096
_FIRST_PATIENCE, _CYCLES_A_CALL = 100_000, 100_000_000


class Survivors(NamedTuple):
    """Windows for the judge, in order of start."""

    starts: Integers
    floors: Doubles
    """A lower bound on each one's distance."""
    copies: Integers | None
    """How many equal windows each stands for, itself and those right after it; None if always one."""


class Filter:
    """Discards the windows that are surely past their query's limit. `shapes` are the normalised queries.

    `is_dtw` says that DTW is the measure itself, and not only a bound on it, so that the filter may tighten limits.
    `counts`, a C-ordered array of shape (queries, STAGES), is added to as windows are discarded.
    """

    def __init__(
        self,
        shapes: Sequence[Doubles],
        radii: Sequence[int],
        exclusions: Sequence[int],
        counts: Integers,
        *,
        k: int | None,
        normalization: int,
        is_dtw: bool,
    ) -> None:
        channels, longest = shapes[0].shape[1], max(map(len, shapes))
        # Tiles overlap by a query's length, so they are long beside it, and otherwise fit the first-level cache.
        rows = transform_rows(longest, max(radii))
        wanted = 2 * transform_windows(longest, rows) if rows else max(1024, 8 * longest)
        tile_windows = min(wanted, state.MOST_TILE_WINDOWS)
        witnesses = k if k is not None and k <= _MOST_WITNESSES else 0
        setting = Setting(normalization, witnesses, padded_size(tile_windows + longest))
        if longest * channels > 1 << 20:
            require_memory(300 * longest * channels, f"A query of {longest:,} samples", "Use a shorter query.")
        self._queries = [
            PreparedQuery(index, shape, radii[index], exclusions[index], setting) for index, shape in enumerate(shapes)
        ]
        self._work = self._allocate(channels, longest, max(radii), tile_windows, setting, is_dtw)
        # An FFT's bounds are so tight that its first scouts need no pass of their own.
        self._probed = _PROBED_LENGTHS * witnesses * longest if is_dtw and not rows else 0
        self._several = channels if channels > 1 else None
        self._defers = is_dtw or not witnesses
        self._counts = counts  # Kept alive for the kernels.
        self._work["counts"] = counts.ctypes.data

    def _allocate(
        self, channels: int, longest: int, radius: int, tile_windows: int, setting: Setting, is_dtw: bool
    ) -> Allocation:
        tile, count = setting.tile_size, len(self._queries)
        arena, pool = 2 * tile + padded_size(2 * _POOL * GROUP // channels), _POOL * min(count, 4)
        envelope = padded_size(2 * longest + ENVELOPE_WINDOWS + 2 * radius)
        entries = FOUND_ENTRIES + (pool + 1) * GROUP
        return Allocation(
            Work,
            channels=channels,
            normalization=setting.normalization,
            is_dtw=is_dtw,
            query_count=count,
            queries=[query.struct.address for query in self._queries],
            counts=0,
            cycles_a_call=_CYCLES_A_CALL,
            tile_windows=tile_windows,
            tile_wanted=tile_windows,
            tile_stride=tile,
            origins=channels,
            gains=[1.0] * channels,
            staging=tile,
            sums=channels * tile,
            squares=channels * tile,
            scales=channels * tile,
            shifts=channels * tile,
            means=channels * tile,
            live=tile // GROUP,
            floors=tile,
            arena_stride=arena,
            arena=channels * arena,
            pool_quota=_FIRST_POOL if is_dtw else GROUP,
            patience=_FIRST_PATIENCE + 16 * longest * radius * channels,
            pool_size=pool,
            groups=pool * state.GROUP_COLUMNS,
            group_values=pool * (1 + 2 * channels) * GROUP,
            pending=3 * 8 * GROUP,
            envelope_stride=envelope,
            envelope_lower=channels * envelope,
            envelope_upper=channels * envelope,
            strip=channels * 2 * STRIP * GROUP,
            row=longest * GROUP,
            ends=(GROUP + 2 * STRIP) * GROUP,
            paused=[0] * 4,
            found=entries * FOUND_COLUMNS,
            found_floors=entries,
        )

    def run(self, values: NDArray[Any], offset: int, count: int, breaks: Integers, limits: Doubles) -> Iterator[bool]:
        """Filter a C-ordered block of one of KINDS, in short steps. After each, say whether it is time to judge.

        Judging is put off while it can be, since most of the windows that wait for it are soon outdone.
        """
        work = self._work
        block = work.address, values.ctypes.data, KINDS[values.dtype], len(values), offset, breaks, limits
        # Until k good windows are known nothing can be discarded, so scouts first go over the start for some.
        probing = self._probed > 0 and count > _FIRST_POOL * GROUP and limits.max() == np.inf
        work["probing"], fresh = probing, min(count, self._probed) if probing else count
        while True:
            status, fresh = sift(*block, fresh), 0
            while status & REFINE and not refine(work.address, limits, self._several):
                yield False
            if status & MORE:
                yield not self._defers or work["crowded"] > 0
            elif probing:
                work["probing"] = probing = False
                fresh = count
            else:
                yield True
                return

    def cursor(self, query: int) -> int:
        """At a time to judge, the query's first window that is neither discarded nor among the survivors."""
        return self._queries[query].struct["cursor"]

    def take_survivors(self, query: int, limit: float) -> Survivors | None:
        """At a time to judge, the query's windows that are still within the limit. Ask for each query in turn."""
        waiting = self._work["found_count"]
        if not waiting:
            return None
        entries, floors = np.empty((waiting, FOUND_COLUMNS), np.int64), np.empty(waiting)
        count, windows = collect(self._work.address, query, limit, entries, floors)
        if not count:
            return None
        order = entries[:count, FIRST].argsort()
        if count == windows:
            return Survivors(entries[:, FIRST][order], floors[order], None)
        firsts, counts, alike = entries[order].T[[FIRST, COUNT, ALIKE]]
        distinct = np.where(alike, 1, counts)
        copies = np.where(alike, counts, 1).repeat(distinct) if alike.any() else None
        return Survivors(expand(firsts, distinct), floors[order].repeat(distinct), copies)

    def add_witnesses(self, query: int, starts: Integers, distances: Doubles) -> float:
        """A limit that these judged windows, with those known before, prove safe."""
        return add_witnesses(self._queries[query].struct.address, starts, distances)


def expand(firsts: Integers, counts: Integers) -> Integers:
    """Each first start, followed by the next `count - 1`."""
    if len(firsts) == 1:
        return np.arange(firsts[0], firsts[0] + counts[0])
    return (firsts - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())

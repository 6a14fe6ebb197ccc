"""The CPU filter's memory, and the loop that takes a block through its kernels."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...compare.tables import normalized
from ...inputs.arrays import Doubles, Integers
from ...inputs.memory import require_memory
from ...kernels.jit import add_demand, is_ready
from ...kernels.strips import STRIP
from ...kernels.structs import Allocation, Layout, array_address
from ...kernels.window_filter import state
from ...kernels.window_filter.cascade import BUSY, DONE, SAME_BLOCK, filter_block
from ...kernels.window_filter.group_dtw import group_dtw_size
from ...kernels.window_filter.runs import ENVELOPE_WINDOWS, SCALING_FIELDS
from ...kernels.window_filter.scan import NewBlock
from ...kernels.window_filter.state import COUNT, FIRST, GROUP, IDENTICAL, MOST_RUNS, SURVIVOR_COLUMNS, Work
from ...kernels.window_filter.survivors import MOST_ENTRIES, take_survivors
from ...kernels.window_filter.threshold import add_upper_bounds
from ..filters import NO_SKIPS, Skips, Survivors, expand
from ..plan import Plan
from .fft import transform_rows, transform_windows
from .prepared_query import PreparedQuery, Setting, padded_size

_KINDS = {np.dtype("f8"): state.FLOAT64, np.dtype("f4"): state.FLOAT32, np.dtype("i2"): state.INT16}  # Read in place.
_CONVERTED_VALUES = 1 << 18
_MOST_K = 1024  # Keeping more upper bounds costs more than it saves, so the selector alone lowers the threshold.
_SEEDED_LENGTHS = 128  # For each match wanted, so many query lengths of a block are first searched for seeds.
_FIRST_POOL, _POOL = 256, 4096  # In groups: when the pool is first refined, and how many it can hold for a query.
_POOLED_CHANNELS = 1 << 17  # Groups times channels, each of which takes 128 bytes.
_FIRST_PATIENCE, _CYCLES_A_CALL = 100_000, 100_000_000
_NO_STARTS = np.empty(0, np.int64)


class CpuFilter:
    """A `Filter` of float32 lower bounds on DTW, for measures that have a positive `dtw_factor`."""

    def __init__(self, plan: Plan, counts: Integers) -> None:
        lengths, channels = tuple(map(len, plan.queries)), plan.queries[0].shape[1]
        self._longest = longest = max(lengths)
        if longest * channels > 1 << 20:
            require_memory(300 * longest * channels, f"A query of {longest:,} samples", "Use a shorter query.")
        k, is_dtw = plan.k if plan.k is not None and plan.k <= _MOST_K else 0, plan.measure.is_dtw
        layout, tile_size, has_fft = _work_layout(lengths, tuple(plan.radii), channels, is_dtw)
        setting, self._queries = Setting(plan.measure, plan.normalization, k, tile_size), []
        for index, query in enumerate(plan.queries):
            shape = normalized(query, np.array([0, len(query)]), plan.normalization)
            self._queries.append(PreparedQuery(index, shape, plan.radii[index], plan.exclusions[index], setting))
        # An FFT's bounds are so tight that its first seeds need no pass of their own.
        self._seeded_windows = _SEEDED_LENGTHS * k * longest if is_dtw and not has_fft else 0
        self._many_channels = channels if channels > 1 else None
        self._counts = counts  # Kept alive for the kernels.
        self._work = Allocation.of(
            layout,
            normalization=plan.normalization,
            # Survivors are held back where possible, since a falling threshold soon discards most of them. But where
            # DTW is only a lower bound on the measure, nothing but the judge can make it fall.
            holds_back=is_dtw or not k,
            cycles_a_call=_CYCLES_A_CALL,
        )
        self._work.array("queries")[:] = [query.struct.address for query in self._queries]
        self._work["counts"] = array_address(counts)

    @staticmethod
    def is_compiled(channels: int) -> bool:
        """Whether the kernels that take seconds to compile are in this process or in the cache on disk."""
        return is_ready(filter_block, *_sample_arguments(channels))

    @staticmethod
    def add_demand(channels: int, count: int) -> int:
        """Add to the count, kept on disk, of work that was done without the filter, and return that count."""
        return add_demand(filter_block, count, *_sample_arguments(channels))

    def scan(
        self, values: NDArray[Any], offset: int, count: int, skips: Skips, thresholds: Doubles
    ) -> Iterable[list[Survivors]]:
        flags = values.flags
        if flags.c_contiguous and flags.aligned and values.dtype in _KINDS:
            return self._scan_in_place(values, offset, count, skips, thresholds)
        return self._scan_converted(values, offset, count, skips, thresholds)

    def _scan_converted(
        self, values: NDArray[Any], offset: int, count: int, skips: Skips, thresholds: Doubles
    ) -> Iterator[list[Survivors]]:
        dtype = values.dtype if values.dtype in _KINDS else np.float64
        step = max(_CONVERTED_VALUES // values.shape[1], 4 * self._longest)
        for first in range(0, count, step):
            part = np.array(values[first : first + step + self._longest - 1], dtype, order="C")
            moved = skips - np.array([0, first, first])
            for found in self._scan_in_place(part, offset + first, min(step, count - first), moved, thresholds):
                yield [each._replace(starts=each.starts + first, stop=each.stop + first) for each in found]
            yield []

    def _scan_in_place(
        self, values: NDArray[Any], offset: int, count: int, skips: Skips, thresholds: Doubles
    ) -> Iterable[list[Survivors]]:
        # A NumPy integer of another width would have the filter compiled anew.
        work, block = self._work, (int(count), array_address(values), _KINDS[values.dtype], len(values), int(offset))
        # Nothing can be discarded until k good windows are known, so a first pass looks for some near the start.
        if self._seeded_windows and count > _FIRST_POOL * GROUP and np.inf in thresholds.tolist():
            return self._scan_with_seeds(values, block, skips, thresholds)
        status = filter_block(work.address, skips, thresholds, block, self._many_channels)
        if status == DONE and not work["survivors.count"]:  # As for most of a live stream's chunks.
            return ()
        return self._carry_on(status, values, skips, thresholds)

    def _scan_with_seeds(
        self, values: NDArray[Any], block: NewBlock, skips: Skips, thresholds: Doubles
    ) -> Iterator[list[Survivors]]:
        work, seeded = self._work, (min(block[0], self._seeded_windows), *block[1:])
        work["seeds_only"] = True
        while filter_block(work.address, skips, thresholds, seeded, self._many_channels) != DONE:
            seeded = SAME_BLOCK
            yield []
        work["seeds_only"] = False
        status = filter_block(work.address, skips, thresholds, block, self._many_channels)
        yield from self._carry_on(status, values, skips, thresholds)

    def _carry_on(
        self, status: int, values: NDArray[Any], skips: Skips, thresholds: Doubles
    ) -> Iterator[list[Survivors]]:
        """Finish a block that `filter_block` has begun. Holding `values` keeps their memory alive for it."""
        while status != DONE:
            yield [] if status == BUSY else self._take_all(thresholds)
            status = filter_block(self._work.address, skips, thresholds, SAME_BLOCK, self._many_channels)
        yield self._take_all(thresholds)

    def _take_all(self, thresholds: Doubles) -> list[Survivors]:
        return list(map(self._take, range(len(self._queries)), thresholds.tolist()))

    def _take(self, query: int, threshold: float) -> Survivors:
        waiting, stop = self._work["survivors.count"], self._queries[query].struct["cursor"]
        if not waiting:
            return Survivors(_NO_STARTS, stop)
        entries, bounds = np.empty((waiting, SURVIVOR_COLUMNS), np.int64), np.empty(waiting)
        count, windows = take_survivors(self._work.address, query, threshold, entries, bounds)
        order = entries[:count, FIRST].argsort() if count > 1 else slice(count)
        if count == windows:
            return Survivors(entries[:, FIRST][order], stop, bounds[order])
        firsts, counts, identical = entries[order].T[[FIRST, COUNT, IDENTICAL]]
        distinct = np.where(identical, 1, counts)
        copies = np.where(identical, counts, 1).repeat(distinct) if identical.any() else None
        return Survivors(expand(firsts, distinct), stop, bounds[order].repeat(distinct), copies)

    def add_distances(self, query: int, starts: Integers, distances: Doubles) -> float:
        return add_upper_bounds(self._queries[query].struct.address, starts, distances)


def _sample_arguments(channels: int) -> tuple[object, ...]:
    """Arguments of the types that `filter_block` is called with."""
    return 0, NO_SKIPS, np.empty(0), SAME_BLOCK, channels if channels > 1 else None


@functools.lru_cache(maxsize=4)
def _work_layout(
    lengths: tuple[int, ...], radii: tuple[int, ...], channels: int, is_dtw: bool
) -> tuple[Layout, int, bool]:
    """The layout for these queries, how many samples a tile holds, and whether tiles are sized for an FFT."""
    count, longest, radius = len(lengths), max(lengths), max(radii)
    # Tiles overlap by a query's length, so they are long beside it, and otherwise stay in the second-level cache.
    rows = transform_rows(longest, radius)
    least = max(4096 // channels, min(1024, (1 << 16) // channels), 4 * GROUP)
    unit = 2 * transform_windows(longest, rows) if rows else max(least, 8 * longest)
    tile_windows = min(unit * max(1, least // unit), state.MOST_TILE_WINDOWS)
    tile = padded_size(tile_windows + longest)
    shorts = max(group_dtw_size((length, channels), band) for length, band in zip(lengths, radii, strict=True))
    pooled_samples = 2 * tile + padded_size(2 * _POOL * GROUP // channels)
    pool = min(_POOL * min(count, 4), max(4 * GROUP, _POOLED_CHANNELS // channels))
    envelope = padded_size(2 * longest + ENVELOPE_WINDOWS + 2 * radius)
    entries = MOST_ENTRIES + (pool + 1) * GROUP
    layout = Layout(
        Work,
        channels=channels,
        is_dtw=is_dtw,
        query_count=count,
        queries=count,
        counts=0,
        tile={
            "most_windows": tile_windows,
            "next_windows": tile_windows,
            "stride": tile,
            "origins": channels,
            "gains": [1.0] * channels,
            "staging": tile,
            **dict.fromkeys(("sums", "squares", "scales", "shifts", "means"), channels * tile),
            "live": tile // GROUP,
            "bounds": tile,
            "chosen": tile // GROUP,
            "shorts": (shorts + 1) // 2,
        },
        pool={
            "stride": pooled_samples,
            "samples": channels * pooled_samples,
            "quota": min(_FIRST_POOL, pool // 2) if is_dtw else GROUP,
            "patience": _FIRST_PATIENCE + 16 * longest * radius * channels,
            "capacity": pool,
            "groups": pool * state.GROUP_COLUMNS,
            "values": pool * (1 + 2 * channels) * GROUP,
        },
        agenda={"groups": pool},
        runs={
            **dict.fromkeys(("groups", "masks", "places", "bounds"), MOST_RUNS),
            "scalings": np.zeros(channels * SCALING_FIELDS * MOST_RUNS, np.float32),
        },
        envelope={"stride": envelope, "lower": channels * envelope, "upper": channels * envelope},
        dtw={
            "strip": channels * 2 * STRIP * GROUP,
            "row": longest * GROUP,
            "ends": (GROUP + 2 * STRIP) * 2 * GROUP,
            "minus_one": -1.0,
            "paused": [0] * 4,
        },
        survivors={"entries": entries * SURVIVOR_COLUMNS, "bounds": entries},
    )
    return layout, tile, rows > 0

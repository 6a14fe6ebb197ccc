"""The GPU filter's memory, and the loop that takes a block through its kernels."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np

from ...inputs.arrays import Doubles, Integers
from ...kernels.gpu.bookkeeping import count_discarded, skip_spans
from ...kernels.gpu.jit import SIMULATED, GpuKernel
from ...kernels.gpu.runs import HEIGHT, REGISTERS, bound_runs, list_runs
from ...kernels.gpu.strips import Samples, edge_size
from ...kernels.gpu.window_bounds import DOUBTFUL, TILE, TILE_THREADS, WindowTable, bound_windows
from ...kernels.window_filter.state import DTW, LB_KEOGH, SKIPPED
from ...runners.gpu import GpuArray, GpuStream, blocks_for, free_bytes, resident_threads, threads_within
from ...sources.gpu_arrays import KINDS, GpuSamples
from ..filters import Skips, Survivors
from ..plan import Plan
from .prepared_query import GpuQuery

FIRST_PART, LARGEST_PART = 1 << 21, 1 << 26
"""How many windows go through the stages together. The first have no threshold to prune by, so they are fewer."""
SEEDS = 4 if SIMULATED else 4096
"""How many promising windows go through DTW ahead of the rest, in the hope of a lower threshold."""

_BYTES_A_WINDOW = 40
_MEMORY_SHARE = 8  # Each thread's filter takes at most so small a share of what is free, for windows and for edges.
_CELLS_A_LAUNCH = 1 << 38  # About a tenth of a second, after which the caller may stop.
_NO_STARTS = np.empty(0, np.int64)


class _Memory:
    """Room on the GPU for a part of up to `size` windows."""

    def __init__(self, size: int, edge_rows: int, budget: int, stream: GpuStream) -> None:
        self.size = size
        self.windows = WindowTable(*(stream.allocate(size, kind) for kind in (np.float32, np.float64, np.float64)))
        self.leaders, self.totals = stream.allocate(size, np.int32), stream.allocate(2, np.int32)
        self.starts, self.costs = stream.allocate(size, np.int32), stream.allocate(size, np.float32)
        self.threads = threads_within(min(size, resident_threads(REGISTERS)), 4 * edge_rows, budget)
        self.edges = stream.allocate((edge_rows, self.threads), np.float32)
        self.samples: dict[np.dtype[np.generic], GpuArray] = {}


@dataclass
class _Part:
    """One query's windows in a part of a block."""

    query: GpuQuery
    samples: GpuArray
    windows: int
    offset: int
    """Where in the search its first sample lies."""
    threshold: Doubles
    """A view of the query's one, which other threads may lower too."""
    _least: float = np.inf

    def cost_threshold(self) -> np.float32:
        """It never rises, though racing threads may raise the shared one: a window once past it has no scale."""
        self._least = min(self._least, self.threshold[0])
        return self.query.cost_threshold(self._least)


class GpuFilter:
    """A `Filter` of float32 lower bounds on DTW, for z-normalised windows of one channel.

    A block's values may be `GpuSamples`. `budget` is the bytes that it may take, by default a share of what is free.
    """

    def __init__(self, plan: Plan, counts: Integers, budget: int | None = None) -> None:
        self._stream, self._counts, self._done = GpuStream(), counts, 0
        self._queries = [
            GpuQuery(query, radius, exclusion, plan.k, self._stream)
            for query, radius, exclusion in zip(plan.queries, plan.radii, plan.exclusions, strict=True)
        ]
        self._longest = max(map(len, plan.queries))
        self._edge_rows = edge_size(HEIGHT, self._longest, 2 * max(plan.radii) + HEIGHT)  # No run is wider than that.
        self._budget = free_bytes() // _MEMORY_SHARE if budget is None else budget
        self._most_windows = min(max(self._budget // _BYTES_A_WINDOW, TILE), LARGEST_PART)
        self._memory = _Memory(1, self._edge_rows, self._budget, self._stream)

    def scan(
        self, values: Samples, offset: int, count: int, skips: Skips, thresholds: Doubles
    ) -> Iterator[list[Survivors]]:
        self._reserve(count)
        first = 0
        while first < count:
            size = min(max(FIRST_PART, 8 * self._done), self._memory.size, count - first)
            samples = self._load(values, first, min(first + size + self._longest - 1, len(values)))
            batch = []
            for number, query in enumerate(self._queries):
                windows = min(size, len(samples) - query.length + 1)
                starts, bounds = _NO_STARTS, None
                if windows > 0:
                    own = samples[: windows + query.length - 1]
                    part = _Part(query, own, windows, offset + first, thresholds[number : number + 1])
                    spans = (skips[skips[:, 0] == number, 1:] - first).clip(0, windows)
                    starts, bounds = yield from self._filter(part, spans, self._counts[number])
                batch.append(
                    Survivors(starts + first, max(0, min(first + size, len(values) - query.length + 1)), bounds)
                )
            yield batch
            first, self._done = first + size, self._done + size

    def add_distances(self, query: int, starts: Integers, distances: Doubles) -> float:
        return self._queries[query].add_upper_bounds(starts, distances)

    def _reserve(self, windows: int) -> None:
        """The memory at least doubles, so that a stream's slowly growing blocks need not each allocate."""
        if min(windows, self._most_windows) > self._memory.size:
            size = min(max(windows, 2 * self._memory.size), self._most_windows)
            self._memory = _Memory(size, self._edge_rows, self._budget, self._stream)

    def _load(self, values: Samples | GpuSamples, first: int, stop: int) -> GpuArray:
        if isinstance(values, GpuSamples):
            return values.array[first:stop]
        dtype, buffers = values.dtype if values.dtype in KINDS else KINDS[0], self._memory.samples
        if dtype not in buffers:
            buffers[dtype] = self._stream.allocate(self._memory.size + self._longest, dtype)
        samples = buffers[dtype][: stop - first]
        self._stream.feed(samples, values[first:stop, 0])
        return samples

    def _filter(
        self, part: _Part, skipped_spans: Integers, counts: Integers
    ) -> Generator[list[Survivors], None, tuple[Integers, Doubles]]:
        """Return the starts of the survivors, and lower bounds on their distances."""
        skipped, pruned = self._bound_windows(part, skipped_spans)
        starts, bounds = _NO_STARTS, np.empty(0)
        if skipped + pruned < part.windows:
            for width in part.query.widths:
                runs, threshold = self._list_runs_after_seeds(part, width)
                if runs * width <= self._memory.threads:  # With a thread for every window, runs only add a wait.
                    break
                yield from self._bound_all(part, runs, width, threshold)
            windows, threshold = self._list_runs_after_seeds(part, 1)
            if windows:
                yield from self._bound_all(part, windows, 1, threshold)
                starts, bounds = self._collect(part, windows, threshold)
        counts[SKIPPED] += skipped
        counts[LB_KEOGH] += pruned
        counts[DTW] += part.windows - skipped - pruned - len(starts)
        return starts, bounds

    def _bound_windows(self, part: _Part, skipped_spans: Integers) -> list[int]:
        """Give each window its first bound. Returns how many are skipped, and how many that bound discards."""
        query, memory, stream = part.query, self._memory, self._stream
        threshold, tiles = part.cost_threshold(), -(-part.windows // (TILE - query.length + 1))
        arguments = part.samples, query.values, query.segments, threshold, memory.windows
        stream.launch(bound_windows, tiles, *arguments, block_threads=TILE_THREADS)
        if len(spans := skipped_spans[skipped_spans[:, 0] < skipped_spans[:, 1]]):
            uploaded = stream.upload(spans)
            stream.launch(skip_spans, len(spans), uploaded, memory.windows.bounds)
        blocks = blocks_for(min(part.windows, resident_threads(REGISTERS)))
        return self._totals(count_discarded, blocks, memory.windows.bounds, part.windows, threshold)

    def _totals(self, kernel: GpuKernel, blocks: int, *arguments: object) -> list[int]:
        """Run a kernel whose last argument is the counters that it adds to."""
        self._stream.overwrite(self._memory.totals, np.zeros(2, np.int32))
        self._stream.launch(kernel, blocks, *arguments, self._memory.totals)
        return self._stream.download(self._memory.totals).tolist()

    def _list_runs(self, part: _Part, width: int) -> tuple[int, np.float32]:
        """How many runs have a window within the threshold, and that threshold as a cost."""
        threshold, memory = part.cost_threshold(), self._memory
        arguments = memory.windows.bounds, part.windows, width, threshold, memory.leaders
        return self._totals(list_runs, blocks_for(-(-part.windows // width)), *arguments)[0], threshold

    def _list_runs_after_seeds(self, part: _Part, width: int) -> tuple[int, np.float32]:
        runs, threshold = self._list_runs(part, width)
        if part.query.k is None or runs * width <= max(self._memory.threads, SEEDS):
            return runs, threshold
        seeds = min(runs, SEEDS)
        self._bound_runs(part, 0, (seeds, runs // seeds, 1), threshold)
        self._collect(part, seeds, threshold)
        return self._list_runs(part, width)

    def _bound_all(self, part: _Part, runs: int, width: int, threshold: np.float32) -> Iterator[list[Survivors]]:
        cells = part.query.length * (2 * part.query.radius + HEIGHT)
        most = self._memory.threads * max(1, _CELLS_A_LAUNCH // (cells * self._memory.threads))
        for first in range(0, runs, most):
            if first:
                self._stream.wait()
                yield []
            self._bound_runs(part, first, (min(most, runs - first), 1, width), threshold)

    def _bound_runs(self, part: _Part, first: int, work: tuple[int, int, int], threshold: np.float32) -> None:
        """`work` is how many of the listed runs to take from the `first` on, how far apart, and their width."""
        query, memory = part.query, self._memory
        blocks = blocks_for(min(work[0], memory.threads))
        arguments = part.samples, query.scaled, query.radius, threshold, memory.windows, (memory.leaders[first:], *work)
        self._stream.launch(bound_runs, blocks, *arguments, memory.edges, (memory.starts[first:], memory.costs[first:]))

    def _collect(self, part: _Part, count: int, threshold: np.float32) -> tuple[Integers, Doubles]:
        """Lower the threshold by the single windows just bounded under `threshold`, and return those within it."""
        query = part.query
        starts, costs = (self._stream.download(array[:count]) for array in (self._memory.starts, self._memory.costs))
        starts = starts.astype(np.int64)
        # A cost above the threshold was abandoned, and is only a lower bound.
        if query.k is not None and (is_whole := (costs <= threshold) & (costs != DOUBTFUL)).any():
            safe = query.add_upper_bounds(starts[is_whole] + part.offset, query.distance_bounds(costs[is_whole])[1])
            part.threshold[0] = min(part.threshold[0], safe)
        kept = np.flatnonzero(costs <= part.cost_threshold())
        kept = kept[starts[kept].argsort()]
        return starts[kept], query.distance_bounds(costs[kept])[0]

"""A distance matrix on the GPU, in tiles that are far larger than the CPU's."""

import functools
import threading
from collections import defaultdict
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.collections import Collection, offsets_of
from ..inputs.devices import gpu_refusal
from ..inputs.durations import is_duration
from ..inputs.errors import Option
from ..inputs.options import STANDARDIZED, Window
from ..kernels.exact.matrices import Cases
from ..kernels.exact.workspace import Form
from ..kernels.gpu.cases import Spans
from ..kernels.gpu.jit import SIMULATED
from ..kernels.gpu.pairs import REGISTERS, Stack, matrix_kernel, strip_height
from ..kernels.gpu.strips import edge_size
from ..measures import DTW, Euclidean, Measure
from ..runners.gpu import (
    BLOCK_THREADS,
    GpuArray,
    GpuStream,
    free_bytes,
    resident_threads,
    threads_within,
    wrong_results,
)
from ..runners.threads import chain_in_order
from ..sources.gpu_arrays import on_host
from ..sources.gpu_cases import GpuTable, cases_in_place
from .listed import case_of
from .pair_solver import Pair, doubtful
from .tables import form_of, normalized
from .tiles import Block, Tile, compute, halves

_STREAMS = 2  # One tile is copied and placed while another is computed.
_MOST_ENTRIES = 1 << 22
_MOST_BYTES = 1 << 30  # A tile's cases are padded on the host, which may have less memory than the GPU.
_MOST_EFFORT = 1 << 39  # Some tenths of a second, on a GPU with fast float64.


def require_supported(measure: Measure, client: object) -> None:
    """Measures are listed, not ruled out, so that a new one is refused until a kernel is written for it."""
    if measure.relax is not None:
        raise gpu_refusal("does not take ", Option("relax"))
    if measure.itakura is not None:
        raise gpu_refusal("takes only a band as its ", Option("window"), ", not Itakura's parallelogram")
    if not measure.is_dtw or measure not in (DTW(), Euclidean()):
        raise gpu_refusal(f"computes only plain DTW and the Euclidean distance, but got {measure}")
    if client is not None:
        raise gpu_refusal("runs on this machine, so it takes no ", Option("client"))


def admit_cases(cases: object, name: str, window: object, channels_first: bool | None) -> object:
    """Leave cases that are on the GPU there, unless the window is a duration, whose times only the host can find."""
    return on_host(cases, name) if is_duration(window) else cases_in_place(cases, name, channels_first)


def tabulate_in_place(
    cases: Collection, measure: Measure, window: Window, normalization: int
) -> tuple[Form, Integers, list[Cases]]:
    """The form of cases on the GPU, the order that sorts them by length, and a table of them in that order."""
    _try_normalizing()
    order = np.argsort(cases.lengths, kind="stable")
    table, lengths = (
        replace(cast(GpuTable, cases.values).take(order), normalization=normalization),
        cases.lengths[order],
    )
    parts = [Cases(cast(Doubles, table), offsets_of(lengths), measure.radii(window, lengths))]
    return form_of(cases.channels, 1, 0), order, parts


def run_on_gpu(whole: Tile) -> Generator[Block | None, None, None]:
    """As `compute_stepwise` would for all the tiles of `whole`."""
    budget = free_bytes() // (3 * _STREAMS)  # For a tile's cases and results, as much for its edges, and some to spare.
    streams: dict[int, GpuStream] = defaultdict(GpuStream)  # A thread keeps its own, as pinning a buffer is slow.

    def fill(tile: Tile) -> Iterator[Block | None]:
        return _compute(tile, budget, streams[threading.get_ident()])

    return chain_in_order(fill, _split(whole, budget), threads=_STREAMS)


def _split(tile: Tile, budget: int) -> Iterator[Tile]:
    """A triangular tile is always square and on the diagonal, as the kernel needs."""
    rows, columns = tile.shape
    samples = sum(len(cases.radii) * int(np.diff(cases.offsets).max()) for cases in (*tile.xs, *tile.ys))
    size = 8 * (samples * tile.xs[0].table.shape[1] + rows * columns)
    # A tile with fewer pairs than the GPU has threads takes no less time.
    is_brief = tile.effort <= _MOST_EFFORT or tile.pairs <= 4 * resident_threads(REGISTERS)
    if rows * columns == 1 or (size <= min(budget, _MOST_BYTES) and rows * columns <= _MOST_ENTRIES and is_brief):
        yield from [tile] if tile.pairs else []
        return
    if rows >= columns:
        upper, lower = halves(tile.xs, rows // 2)
        parts = [tile._replace(xs=upper), tile._replace(xs=lower, row=tile.row + rows // 2)]
        if tile.triangular:
            middle = parts[1].row
            corner = parts[0]._replace(ys=lower, column=middle, triangular=False)
            parts = [parts[0]._replace(ys=upper), corner, parts[1]._replace(ys=lower, column=middle)]
    else:
        left, right = halves(tile.ys, columns // 2)
        parts = [tile._replace(ys=left), tile._replace(ys=right, column=tile.column + columns // 2)]
    for part in parts:
        yield from _split(part, budget)


def _compute(tile: Tile, budget: int, stream: GpuStream) -> Iterator[Block | None]:
    (xs,), (ys,) = tile.xs, tile.ys
    channels = xs.table.shape[1]
    height = strip_height(_band_shape(tile)[1], channels)
    _try_kernel(height, channels)
    launched = _launch(tile, height, budget, stream)
    yield from stream.pauses()
    distances = stream.download(launched[-1])
    # Cases stay on the GPU only if they are too ordinary to cause a doubt.
    doubts = doubtful(distances, *(cases.table for cases in (xs, ys) if not isinstance(cases.table, GpuTable)))
    if tile.triangular:
        distances, doubts = np.triu(distances, 1), np.triu(doubts, 1)
    for row, column in np.argwhere(doubts).tolist():  # Their squares left float64's range, so they must be rescaled.
        x, y = np.asarray(case_of(xs, row)), np.asarray(case_of(ys, column))
        distances[row, column] = Pair(x, y, tile.form, int(min(xs.radii[row], ys.radii[column]))).distance()
        yield None
    yield Block(tile.row, tile.column, distances, tile.pairs)


def _band_shape(tile: Tile) -> tuple[int, int]:
    """The most columns and diagonals that a pair's band has."""
    (xs,), (ys,) = tile.xs, tile.ys
    lengths = np.r_[np.diff(xs.offsets), np.diff(ys.offsets)]
    return int(lengths.max()), int(2 * min(xs.radii.max(), ys.radii.max()) + np.ptp(lengths) + 1)


def _launch(tile: Tile, height: int, budget: int, stream: GpuStream) -> tuple[GpuArray, ...]:
    """Start the kernel, and return the memory that it uses, of which the last is the tile's distances."""
    (xs,), (ys,) = tile.xs, tile.ys
    rows = edge_size(height, *_band_shape(tile))
    threads = threads_within(min(tile.pairs, resident_threads(REGISTERS)), 8 * rows, budget)
    edges, out = stream.allocate((rows, threads), np.float64), stream.allocate(tile.shape, np.float64)
    left = _stack(xs, stream)
    right = left if tile.triangular else _stack(ys, stream)
    kernel = matrix_kernel(height, xs.table.shape[1])
    stream.launch(kernel, threads // BLOCK_THREADS, left, right, tile.triangular, edges, out)
    return *left, *right, edges, out


def _stack(cases: Cases, stream: GpuStream) -> Stack:
    lengths = np.diff(cases.offsets)
    if isinstance(cases.table, GpuTable):
        return Stack(cases.table.stack(stream), stream.upload(lengths), stream.upload(cases.radii))
    padded = np.zeros((lengths.max(), cases.table.shape[1], len(lengths)))
    padded.transpose(2, 0, 1)[np.arange(lengths.max()) < lengths[:, None]] = cases.table
    samples = stream.allocate(padded.size, padded.dtype)
    stream.feed(samples, padded.ravel())
    return Stack(samples.reshape(padded.shape), stream.upload(lengths), stream.upload(cases.radii))


@functools.cache
def _try_kernel(height: int, channels: int) -> None:
    """Refuse a GPU or a compiler with which this kernel differs from the CPU in any bit."""
    lengths = height + np.arange(3 if SIMULATED else 48)
    offsets = offsets_of(lengths)
    cases = [Cases(np.random.default_rng(0).normal(size=(offsets[-1], channels)), offsets, lengths // 2)]
    tile = Tile(form_of(channels, 1, 0), cases, cases, 0, 0, triangular=True)
    stream, expected = GpuStream(), compute(tile)
    launched = _launch(tile, height, 0, stream)
    if expected is None or not np.array_equal(np.triu(stream.download(launched[-1]), 1), expected.distances):
        raise wrong_results()


@functools.cache
def _try_normalizing() -> None:
    """The same for the kernel that normalises cases on the GPU."""
    count, length = (2, 5) if SIMULATED else (64, 100)
    walks = np.random.default_rng(0).normal(size=(count, length)).cumsum(axis=1)
    spans = Spans(np.arange(count), np.zeros(count, np.int64), np.full(count, length))
    table = GpuTable(GpuStream().upload(walks), False, spans, 1, STANDARDIZED)
    if not np.array_equal(np.asarray(table), normalized(walks.reshape(-1, 1), offsets_of(spans.lengths), STANDARDIZED)):
        raise wrong_results()

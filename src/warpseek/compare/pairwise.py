"""The distances between all pairs of series."""

from collections.abc import Generator
from contextlib import closing
from typing import Any

import numpy as np

from ..inputs.arrays import Doubles, Integers, require_same_order
from ..inputs.collections import Collection, offsets_of
from ..inputs.devices import Device, as_device
from ..inputs.durations import Duration
from ..inputs.memory import require_memory
from ..inputs.options import CENTERED, Normalize, Window, as_threads
from ..kernels.exact.matrices import Cases
from ..kernels.exact.primitives import PAIRS
from ..kernels.exact.workspace import Form
from ..measures import Measure, Relax
from ..runners.cluster import count_cluster_threads, map_on_cluster
from ..runners.progress import Progress
from ..runners.threads import chain_in_order
from ..sources.collections import as_collection, window_for
from .pair import checked_options, distance
from .pair_solver import transposed
from .tables import tabulate_cases
from .tiles import Block, Tile, compute, compute_stepwise, split


def pairwise(
    X: Any,
    Y: Any = None,
    *,
    measure: str | Measure = "dtw",
    window: Window | Duration = None,
    relax: Relax = None,
    normalize: Normalize = False,
    channels_first: bool | None = None,
    threads: int | None = None,
    device: Device = "cpu",
    client: Any = None,
    progress: bool = False,
) -> Doubles:
    """The (len(X), len(Y)) matrix whose entry i, j is `distance(X[i], Y[j])`, to the bit.

    Args:
        X, Y: Arrays of shape (cases, time) or (cases, time, channels), lists or dicts of series of any lengths,
            groupbys, or frames with a (case, time) index. Trailing samples that are NaN in every channel are padding.
            Without Y, each pair within X is computed once.
        measure, window, relax, normalize, channels_first: As for `distance`. A pair that `Itakura` leaves no path is
            infinite.
        threads: How many cores to use; by default, all that this process may.
        device: "cuda" computes the same matrix on an NVIDIA GPU, for "dtw" or "euclidean". X and Y may then be CuPy or
            PyTorch arrays that are on it.
        client: A `dask.distributed.Client`, to run on its workers instead.
        progress: Whether to show a bar on standard error.

    >>> ws.pairwise([[0, 1, 2], [0, 1, 1, 2], [0, 1, 5]])
    array([[0., 0., 3.],
           [0., 0., 3.],
           [3., 3., 0.]])
    """
    measure, normalization = checked_options(measure, window, relax, normalize)
    threads = as_threads(threads)
    if as_device(device) == "cuda":
        from .on_gpu import admit_cases, require_supported

        require_supported(measure, client)
        X, Y = admit_cases(X, "X", window, channels_first), admit_cases(Y, "Y", window, channels_first)
    workers = threads if client is None else count_cluster_threads(client)
    first = as_collection(X, "X", channels_first)
    second = first if Y is None else as_collection(Y, "Y", channels_first)
    _require_alike(first, second, measure)
    window = window_for(window, channels_first, X=X, Y=Y)
    rows, columns = len(first), len(second)
    require_memory(8 * rows * columns, f"A {rows:,} × {columns:,} matrix", "Pass X a part at a time, with Y the whole.")

    form, row_order, xs = _sorted_tables(first, measure, window, normalization)
    column_order, ys = row_order, xs
    if Y is not None:
        other_form, column_order, ys = _sorted_tables(second, measure, window, normalization)
        measure.require_same_features(other_form.guides or 1, form.guides or 1, "The descriptor of Y")
    on_host = (cases.table for cases in (*xs, *ys) if isinstance(cases.table, np.ndarray))
    if normalization == CENTERED and not all(np.isfinite(table).all() for table in on_host):
        # Centring overflowed, which only a lone pair can mend.
        options = {"measure": measure, "window": window, "normalize": normalize, "channels_first": False}
        return np.array([[distance(x, y, **options) for y in second] for x in first])  # type: ignore[arg-type]
    matrix = target = np.zeros((rows, columns))
    is_symmetric = Y is None and form.region == transposed(form).region
    if -rows % PAIRS * columns < -columns % PAIRS * rows:  # The side that leaves fewer lanes idle goes in them.
        xs, ys, row_order, column_order, target = ys, xs, column_order, row_order, matrix.T
        form = transposed(form)

    whole = Tile(form, xs, ys, 0, 0, triangular=is_symmetric)
    total = rows * (rows - 1) // 2 if is_symmetric else rows * columns
    with Progress(progress, total=total, unit="pairs") as bar, closing(_run(whole, workers, device, client)) as blocks:
        for block in filter(None, blocks):
            _place(block, target, row_order, column_order, mirrored=is_symmetric)
            bar.advance(block.pairs)
    return matrix


def _require_alike(first: Collection, second: Collection, measure: Measure) -> None:
    require_same_order(first.labels, "X[0]", second.labels, "Y[0]")
    if first.channels != second.channels:
        raise ValueError(
            f"X and Y must have the same channels, but as (time, channels) X[0] has shape {first[0].shape} and Y[0] "
            f"has shape {second[0].shape}. Pass the same channels of each."
        )
    for cases in (first, second):
        require_comparable(cases, first, measure, "X[0]")


def require_comparable(cases: Collection, reference: Collection, measure: Measure, reference_name: str) -> None:
    """Under a measure that does not warp, every case must be as long as the first of `reference`."""
    if not measure.warps:
        length = len(reference[0])
        odd = int((cases.lengths != length).argmax())
        measure.require_comparable(length, reference_name, len(cases[odd]), f"{cases.name}[{odd}]")


def _sorted_tables(
    cases: Collection, measure: Measure, window: Window, normalization: int
) -> tuple[Form, Integers | None, list[Cases]]:
    """The form, the order that sorts the cases by length or None if they are sorted, and their tables in that order.

    A register of series costs as much as its longest, so neighbours should be alike.
    """
    if not isinstance(cases.values, np.ndarray):
        from .on_gpu import tabulate_in_place

        return tabulate_in_place(cases, measure, window, normalization)
    form, parts = tabulate_cases(cases, measure, window, normalization)
    (_, offsets, radii), lengths = parts[0], cases.lengths
    if (lengths[1:] >= lengths[:-1]).all():
        return form, None, parts
    order = np.argsort(lengths, kind="stable")
    moved = offsets_of(lengths[order])
    samples = np.arange(moved[-1]) + np.repeat(offsets[order] - moved[:-1], lengths[order])
    return form, order, [Cases(part.table[samples], moved, radii[order]) for part in parts]


def _run(whole: Tile, workers: int, device: Device, client: Any) -> Generator[Block | None, None, None]:
    if device == "cuda":
        from .on_gpu import run_on_gpu

        return run_on_gpu(whole)
    if client is None:
        return chain_in_order(compute_stepwise, split(whole, workers), threads=workers, caller_works=True)
    return map_on_cluster(compute, split(whole, workers), client=client)


def _place(block: Block, matrix: Doubles, rows: Integers | None, columns: Integers | None, mirrored: bool) -> None:
    height, width = block.distances.shape
    down: Any = slice(block.row, block.row + height)
    across: Any = slice(block.column, block.column + width)
    down, across = down if rows is None else rows[down], across if columns is None else columns[across]
    place = np.ix_(down, across) if rows is not None and columns is not None else (down, across)
    if mirrored:  # A block holds zeros below the diagonal, which must not erase their mirror image.
        matrix[place] += block.distances
        matrix.T[place] += block.distances
    else:
        matrix[place] = block.distances

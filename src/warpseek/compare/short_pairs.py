"""A direct way to the kernels for short float64 arrays, whose checks and copies would take longer than their DTW.

All that depends only on the shapes and options is worked out once. A gap, an overflow or an underflow shows in the
distance, and the caller then goes the usual way, which settles it.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import typeof
from numba.core.dispatcher import Dispatcher

from ..inputs.arrays import Doubles, Integers
from ..inputs.options import RAW, Normalize, Window, as_normalization
from ..kernels.exact.band import first_top, pair_edges, strip_span
from ..kernels.exact.normalization import normalize_pair
from ..kernels.exact.pairs import straight_pair, sweep_pair, trace_back
from ..kernels.exact.primitives import CELLS
from ..kernels.exact.workspace import workspace_size
from ..measures import as_measure
from .pair_solver import NO_MOVES, UNBROKEN_CELLS
from .problem import Problem
from .tables import form_of, is_straight

Shape = tuple[int, ...]

_ARRAY, _DOUBLE, _COLUMN = np.ndarray, np.dtype(np.float64), np.s_[:, None]
_PLAIN_WINDOWS, _PLAIN_NORMALIZE = (type(None), int, float), (bool, str)
_MOST_TRACED = 2048  # Samples of both series. Beyond this the usual way costs nothing more.


def are_plain(x: Any, y: Any) -> bool:
    """Whether kernels can read both as they are."""
    return type(x) is type(y) is _ARRAY and x.dtype == y.dtype == _DOUBLE and x.flags.carray and y.flags.carray


@functools.lru_cache(maxsize=1024)
def have_clear_layout(x_shape: Shape, y_shape: Shape) -> bool:
    """Whether arrays of these shapes are series of the same channels, with no doubt about which axis is time."""
    shapes = x_shape, y_shape
    return x_shape[1:] == y_shape[1:] and all(len(shape) in (1, 2) and shape[0] >= shape[-1] > 0 for shape in shapes)


def _compiled(kernel: Dispatcher, *examples: object) -> Callable[..., Any]:
    """The compiled code, which takes its arguments' types on trust. Checking them would cost a quarter of a call."""
    return kernel.compile(tuple(map(typeof, examples)))  # type: ignore[no-any-return]


class Shortcut(NamedTuple):
    """For series of two shapes under one set of options."""

    problem: Problem
    normalization: int
    distance: Callable[[Doubles, Doubles], float]
    aligner: Callable[[], Callable[[Doubles, Doubles], tuple[float, Integers]]] | None
    """Makes the function for a distance and a path, so that only `align` has it compiled. None for long series."""


def shortcut(x: Any, y: Any, measure: object, window: object, normalize: object) -> Shortcut | None:
    if type(measure) is str and type(window) in _PLAIN_WINDOWS and type(normalize) in _PLAIN_NORMALIZE:
        return _prepare(x.shape, y.shape, measure, window, normalize) if are_plain(x, y) else None
    return None


@functools.lru_cache(maxsize=1024, typed=True)
def _prepare(x_shape: Shape, y_shape: Shape, name: str, window: Window, normalize: Normalize) -> Shortcut | None:
    """It serves DTW and the Euclidean distance, where nothing needs an error or a pause."""
    measure, normalization = as_measure(name), as_normalization(normalize)
    if not (measure.is_dtw and have_clear_layout(x_shape, y_shape)):
        return None
    rows, columns, channels = x_shape[0], y_shape[0], math.prod(x_shape[1:])
    form, radius = form_of(channels, 1, 0), measure.radius(window, min(rows, columns))
    straight = is_straight(form, radius, rows, columns)
    if not straight and (not measure.warps or math.prod(x_shape) * math.prod(y_shape) > UNBROKEN_CELLS):
        return None
    size, start, zeros, empty = workspace_size(form, rows, columns, 1), first_top(rows, CELLS), np.zeros, np.empty
    table, is_flat = zeros((1, 1)), len(x_shape) == 1
    sweep_examples = table, table, radius, form, zeros(1), start, rows, columns, NO_MOVES, None
    scale = None if normalization == RAW else _compiled(normalize_pair, table, table, normalization, table, table)

    def on_tables(work: Callable[[Doubles, Doubles], Any]) -> Callable[[Doubles, Doubles], Any]:
        if scale is None:
            return (lambda x, y: work(x[_COLUMN], y[_COLUMN])) if is_flat else work

        def on_normalized(x: Doubles, y: Doubles) -> Any:
            first, second = empty((rows, channels)), empty((columns, channels))
            scale(x[_COLUMN] if is_flat else x, y[_COLUMN] if is_flat else y, normalization, first, second)
            return work(first, second)

        return on_normalized

    @functools.cache
    def aligner() -> Callable[[Doubles, Doubles], tuple[float, Integers]]:
        (low, high), last = pair_edges(rows, columns, radius), rows + columns - 2
        masks, mask_type = (rows - start) // CELLS * 2 * strip_span(CELLS, low, high, columns), NO_MOVES.dtype
        untraced = np.full((last + 1, 2), (rows - 1, columns - 1), dtype=np.int64)
        sweep = _compiled(sweep_pair, *sweep_examples)
        trace = _compiled(trace_back, NO_MOVES, low, high, start, untraced, last)

        def align(x: Doubles, y: Doubles) -> tuple[float, Integers]:
            moves, path = empty(masks, mask_type), untraced.copy()
            found = sweep(x, y, radius, form, zeros(size), start, rows, columns, moves, None)
            return found, path[trace(moves, low, high, start, path, last) :] if found < math.inf else path

        return on_tables(align)

    if straight:
        distance = on_tables(straight_pair)
    else:
        sweep = _compiled(sweep_pair, *sweep_examples)
        distance = on_tables(lambda x, y: sweep(x, y, radius, form, zeros(size), start, rows, columns, NO_MOVES, None))
    return Shortcut(
        Problem(measure, radius), normalization, distance, aligner if rows + columns <= _MOST_TRACED else None
    )

"""Learned metrics: the scatter matrix of the differences along a pair's path, and LDML's update."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from .exact.band import first_top, pair_edges
from .exact.matrices import Cases
from .exact.pairs import sweep_pair, trace_back
from .exact.primitives import CELLS
from .exact.workspace import Form
from .jit import kernel
from .path_batches import Paths


class Aligner(NamedTuple):
    """Unmapped series, and memory to align any two. LDML cannot batch its pairs, as each step changes the map."""

    cases: Cases
    form: Form
    memory: Doubles
    moves: NDArray[np.unsignedinteger]
    path: Integers
    x: Doubles
    y: Doubles


@kernel
def map_channels(values: Doubles, transposed: Doubles, out: Doubles) -> None:
    """`values @ transposed`. Unlike BLAS it rounds every row alike, so equal series stay equal."""
    for sample in range(len(values)):
        for target in range(out.shape[1]):
            out[sample, target] = 0.0
        for source in range(values.shape[1]):
            value = values[sample, source]
            for target in range(out.shape[1]):
                out[sample, target] += value * transposed[source, target]


@kernel(inline=False)
def fill_scatter(x: Doubles, y: Doubles, path: Integers, difference: Doubles, scatter: Doubles) -> None:
    """Set `scatter` to Σ ddᵀ over the differences d along the path. `difference` is room for one of those."""
    scatter.fill(0.0)
    for step in range(len(path)):
        for a in range(len(scatter)):
            difference[a] = x[path[step, 0], a] - y[path[step, 1], a]
        for a in range(len(scatter)):
            factor = difference[a]
            for b in range(len(scatter)):
                scatter[a, b] += factor * difference[b]


@kernel
def fill_scatters(values: Doubles, offsets: Integers, paths: Paths, difference: Doubles, scatters: Doubles) -> None:
    """`fill_scatter` for each of these paths between cases that lie end to end."""
    for pair in range(len(paths.pairs)):
        x, y = values[offsets[paths.pairs[pair, 0]] :], values[offsets[paths.pairs[pair, 1]] :]
        fill_scatter(x, y, paths.cells[paths.starts[pair] : paths.stops[pair]], difference, scatters[pair])


@kernel(inline=False)
def find_scatter(aligner: Aligner, first: int, second: int, transposed: Doubles, scatter: Doubles) -> float:
    """Align two cases under a map, and return the cost. `scatter` gets that of the unmapped cases on their path."""
    table, offsets, radii = aligner.cases
    x, y = table[offsets[first] : offsets[first + 1]], table[offsets[second] : offsets[second + 1]]
    rows, columns, radius, path = len(x), len(y), min(radii[first], radii[second]), aligner.path
    map_channels(x, transposed, aligner.x)
    map_channels(y, transposed, aligner.y)
    aligner.memory.fill(0.0)
    start = first_top(rows, CELLS)
    distance = sweep_pair(
        aligner.x[:rows],
        aligner.y[:columns],
        radius,
        aligner.form,
        aligner.memory,
        start,
        rows,
        columns,
        aligner.moves,
        None,
    )
    path[-1, 0], path[-1, 1] = rows - 1, columns - 1
    low, high = pair_edges(rows, columns, radius)
    fill_scatter(x, y, path[trace_back(aligner.moves, low, high, start, path, len(path) - 1) :], aligner.x[0], scatter)
    return distance * distance


@kernel(inline=False)
def invert_root(matrix: Doubles, shift: float, root: Doubles) -> bool:
    """Set `root` to the upper triangle R with RRᵀ = (matrix − shift·I)⁻¹. False unless that is positive definite.

    This is Gram-Schmidt on the unit vectors, in the matrix's inner product.
    """
    size = len(matrix)
    root.fill(0.0)
    for column in range(size):
        pivot = matrix[column, column] - shift
        for earlier in range(column):
            overlap = 0.0
            for row in range(earlier + 1):
                overlap += matrix[column, row] * root[row, earlier]
            pivot -= overlap * overlap
            for row in range(earlier + 1):
                root[row, column] -= overlap * root[row, earlier]
        if not 1e-12 * matrix[column, column] < pivot < np.inf:
            return False
        root[column, column] = 1.0
        scale = 1.0 / np.sqrt(pivot)
        for row in range(column + 1):
            root[row, column] *= scale
    return True


@kernel(inline=False)
def trace_of_product(root: Doubles, matrix: Doubles) -> float:
    """tr(RRᵀ · matrix) for an upper triangle R."""
    total = 0.0
    for a in range(len(root)):
        for b in range(len(root)):
            entry = 0.0
            for column in range(max(a, b), len(root)):
                entry += root[a, column] * root[b, column]
            total += entry * matrix[a, b]
    return total


@kernel
def apply_ldml_steps(
    aligner: Aligner, triplets: Integers, rate: float, inverse: Doubles, root: Doubles, spare: Doubles
) -> None:
    """LDML's step for each (case, classmate, impostor) in which the impostor, of another class, is the nearer.

    The metric W has trace 1, and is kept both as `inverse` = W⁻¹ and as `root`, with W = root · rootᵀ. A step that
    would leave it singular is not taken. `spare` is room for four square matrices.
    """
    near, far, trial, trial_root = spare[0], spare[1], spare[2], spare[3]
    size = len(root)
    for triplet in range(len(triplets)):
        case, classmate, impostor = triplets[triplet, 0], triplets[triplet, 1], triplets[triplet, 2]
        if find_scatter(aligner, case, classmate, root, near) <= find_scatter(aligner, case, impostor, root, far):
            continue
        if not invert_root(inverse, 1.0, trial_root):  # (I − W)⁻¹W is (W⁻¹ − I)⁻¹.
            continue
        step = rate / trace_of_product(trial_root, far)
        for a in range(size):
            for b in range(size):
                trial[a, b] = inverse[a, b] + step * (near[a, b] - far[a, b])
        if not invert_root(trial, 0.0, trial_root):  # As when the impostor is a copy of the case.
            continue
        trace = 0.0
        for a in range(size):
            for b in range(size):
                trace += trial_root[a, b] * trial_root[a, b]
        shrink = 1.0 / np.sqrt(trace)
        for a in range(size):
            for b in range(size):
                inverse[a, b], root[a, b] = trial[a, b] * trace, trial_root[a, b] * shrink

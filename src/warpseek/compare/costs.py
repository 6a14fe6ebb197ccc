"""Aligning through a matrix of local costs that the user has made."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..inputs.arrays import Doubles, as_numbers
from ..inputs.options import Window
from ..measures import DTW, Relax, as_measure
from .alignment import Alignment
from .pair import require_path
from .pair_solver import Overflow
from .paths import find_path
from .problem import Problem

_MOST_COST = 1e280  # Sums of so little stay finite, so an infinite distance can only mean that there is no path.


def align_costs(
    matrix: ArrayLike,
    *,
    window: Window = None,
    diagonal: float = 1,
    penalty: float = 0,
    relax: Relax = None,
) -> Alignment:
    """The cheapest path through your own local costs. Its `distance` is their sum, with no root.

    Args:
        matrix: Entry i, j is the cost of matching sample i of x with sample j of y. Costs may be negative, and
            infinity forbids a match. A C-ordered float64 array is not copied, so leave it unchanged while you use the
            result.
        window, relax: As for `distance`.
        diagonal, penalty: As for `DTW`.

    >>> alignment = ws.align_costs([[1, 2, 9], [9, 9, 3]])
    >>> alignment.distance, alignment.path.tolist()
    (6.0, [[0, 0], [0, 1], [1, 2]])
    """
    measure = as_measure(DTW(cost="manhattan", diagonal=diagonal, penalty=penalty), window, relax)
    costs = _as_costs(matrix)
    rows, columns = costs.shape
    require_path(measure, rows, "x", columns, "y")
    problem = Problem(measure, measure.radius(window, min(rows, columns)), costs)
    try:
        distance, path = find_path(problem.pair_of_matrix())
    except Overflow:
        message = "Every path through matrix meets an infinite cost. Widen the window, or forbid fewer matches."
        raise ValueError(message) from None
    return Alignment(distance, path, None, None, _problem=problem)


def _as_costs(matrix: ArrayLike) -> Doubles:
    costs = np.ascontiguousarray(as_numbers(matrix, "matrix"), dtype=np.float64)
    if costs.ndim != 2 or not costs.size:
        raise ValueError(f"matrix must have shape (samples of x, samples of y), but has shape {np.shape(matrix)}.")
    if not -_MOST_COST <= costs.min() <= costs.max() <= _MOST_COST:
        is_wrong = ~((np.abs(costs) <= _MOST_COST) | (costs == math.inf))
        if is_wrong.any():
            row, column = np.unravel_index(is_wrong.argmax(), costs.shape)
            raise ValueError(
                f"matrix has {costs[row, column]} in row {row}, column {column}. "
                f"A cost must be within ±{_MOST_COST:g}, or infinity to forbid that match."
            )
    return costs

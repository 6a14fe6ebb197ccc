"""A query's threshold: its margin for rounding, and how good windows lower it."""

import math

import numpy as np

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from .state import Query

LARGEST_COST = 1e30
"""Above this float32 may overflow, so nothing is discarded."""


@kernel(inline=True)
def cost_threshold_of(query: Query, distance: float) -> float:
    """The greatest float32 cost that the filter can find for a window whose exact distance is at most this."""
    widened = (distance * query.distance_gain + query.margin) * query.margin_factor
    return widened * widened if widened * widened < LARGEST_COST else np.inf


@kernel(inline=True)
def upper_distance(query: Query, cost: float) -> float:
    """The greatest exact DTW distance that a window with this float32 DTW cost can have."""
    return (math.sqrt(np.float64(cost)) + query.margin) * query.margin_factor / query.distance_gain


@kernel(inline=True)
def lower_threshold(query: Query, threshold: float) -> None:
    if threshold <= query.threshold:
        query.threshold, query.cost_threshold = threshold, cost_threshold_of(query, threshold)


@kernel(inline=False)
def add_upper_bound(query: Query, start: int, distance: float) -> None:
    """Note that the window at `start` is no further than `distance`, and lower the threshold if that is now safe.

    The k-th best window so far is no safe threshold, since one better match can exclude two. But if k windows are so
    far apart that no match can exclude two of them, each is a match or is excluded by a better one of its own. So
    there are k matches at least as good as the worst of them.
    """
    if not distance < query.threshold or query.k == 0:
        return
    starts, distances = query.best_starts, query.best_distances
    worst, neighbour, spacing = 0, -1, 2 * query.exclusion - 1
    for i in range(query.k):
        if distances[i] > distances[worst]:
            worst = i
        if distances[i] < np.inf and -spacing < starts[i] - start < spacing:
            if neighbour >= 0:
                return
            neighbour = i
    replaced = worst if neighbour < 0 else neighbour
    if distance < distances[replaced]:
        starts[replaced], distances[replaced] = start, distance
        for i in range(query.k):
            if distances[i] > distance:
                distance = distances[i]
        lower_threshold(query, distance)


@kernel
def add_upper_bounds(address: int, starts: Integers, distances: Doubles) -> float:
    """Lower a query's threshold by windows whose exact distances are known, and return it."""
    query = Query(address)
    for i in range(len(starts)):
        add_upper_bound(query, starts[i], distances[i])
    return query.threshold

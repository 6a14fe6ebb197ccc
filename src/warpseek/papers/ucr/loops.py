"""The UCR Suite as its paper describes it: scalar, one window at a time, with a switch for each technique.

All costs are squared. Every part stays in this file, as a cached kernel does not notice a change elsewhere in papers/.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ...inputs.arrays import Doubles
from ...kernels.jit import kernel
from ...kernels.structs import advance

Memory = Any  # An array in Python, and its address inside a kernel.

# The stage at which a window leaves the cascade.
KIM, KEOGH_QUERY, KEOGH_DATA, DISTANCE = range(4)


class Setting(NamedTuple):
    """Which distance to compute, if any, and which techniques to use. The last four apply only with warping."""

    compare: bool = True
    warping: bool = True
    online_normalization: bool = False
    early_abandoning: bool = False
    reordering: bool = False
    lb_kim: bool = False
    lb_keogh_query: bool = False
    lb_keogh_data: bool = False
    early_abandoning_dtw: bool = False


class Query(NamedTuple):
    """A normalised query. The last three arrays are sorted into `order`, the order in which positions are visited."""

    length: int
    radius: int
    values: Memory
    order: Memory
    ordered: Memory
    lower: Memory
    upper: Memory


class Series(NamedTuple):
    """Contiguous values with their envelope."""

    values: Doubles
    lower: Doubles
    upper: Doubles


class Scratch(NamedTuple):
    normalized: Memory
    query_terms: Memory
    data_terms: Memory
    row: Memory
    unspent: Memory


def new_work(length: int) -> Doubles:
    """The memory behind a Scratch, which the caller keeps alive."""
    return np.zeros((len(Scratch._fields), length + 1))


class Window(NamedTuple):
    """Where a window lies, and how to normalise those of its points that are read."""

    values: Memory
    start: int
    mean: float
    scale: float


@kernel(inline=True)
def address(array: Memory) -> Memory:
    """A pointer into an argument. Counting references to arrays would cost more than a window's own work."""
    return advance(array, 0)


@kernel(inline=True)
def addresses(query: Query) -> Query:
    length, radius, values, order, ordered, lower, upper = query
    return Query(length, radius, address(values), address(order), address(ordered), address(lower), address(upper))


@kernel(inline=True)
def divide(work: Doubles) -> Scratch:
    return Scratch(address(work[0]), address(work[1]), address(work[2]), address(work[3]), address(work[4]))


@kernel(inline=True)
def point(window: Window, i: int) -> float:
    return (window.values[window.start + i] - window.mean) * window.scale


@kernel(inline=True)
def square(x: float) -> float:
    return x * x


@kernel(inline=True)
def sums(values: Memory, start: int, length: int) -> tuple[float, float]:
    total = squares = 0.0
    for i in range(length):
        value = values[start + i]
        total, squares = total + value, squares + value * value
    return total, squares


@kernel(inline=True)
def moments(total: float, squares: float, length: int, flat: bool) -> tuple[float, float]:
    """The mean and the inverse deviation, which is 0 for a flat window so that it normalises to zeros."""
    mean = total * (1 / length)
    variance = squares * (1 / length) - mean * mean
    return mean, 0.0 if flat or variance <= 0 else 1 / math.sqrt(variance)


@kernel(inline=True)
def normalize(window: Window, length: int, normalized: Memory) -> None:
    for i in range(length):
        normalized[i] = point(window, i)


@kernel(inline=True)
def euclidean(window: Window, query: Query, limit: float) -> float:
    cost = 0.0
    for k in range(query.length):
        cost += square(point(window, query.order[k]) - query.ordered[k])
        if cost >= limit:
            break
    return cost


@kernel(inline=True)
def layer(window: Window, query: Query, corner: int, depth: int, step: int) -> float:
    """The cheapest cell of the L-shaped layer that lies `depth` steps from a corner of the cost matrix."""
    edge = corner + depth * step
    x, q = point(window, edge), query.values[edge]
    cheapest = square(x - q)
    for back in range(1, depth + 1):
        inner = edge - back * step
        cheapest = min(cheapest, square(x - query.values[inner]), square(point(window, inner) - q))
    return cheapest


@kernel(inline=True)
def lb_kim(window: Window, query: Query, limit: float) -> float:
    last, cost = query.length - 1, 0.0
    for depth in range(3):
        if cost >= limit or 2 * depth >= last:  # Layers add up only while they share no cell.
            break
        cost += layer(window, query, 0, depth, 1) + layer(window, query, last, depth, -1)
    return cost


@kernel(inline=True)
def outside(value: float, lower: float, upper: float) -> float:
    return square(value - min(max(value, lower), upper))


@kernel(inline=True)
def lb_keogh_query(window: Window, query: Query, limit: float, terms: Memory) -> float:
    """The window against the query's envelope. `terms` receives each position's part."""
    cost = 0.0
    for k in range(query.length):
        i = query.order[k]
        terms[i] = term = outside(point(window, i), query.lower[k], query.upper[k])
        cost += term
        if cost >= limit:
            break
    return cost


@kernel(inline=True)
def lb_keogh_data(lower: Window, upper: Window, query: Query, limit: float, terms: Memory) -> float:
    """The query against the data's envelope. `terms` receives each position's part."""
    cost = 0.0
    for k in range(query.length):
        i = query.order[k]
        terms[i] = term = outside(query.ordered[k], point(lower, i), point(upper, i))
        cost += term
        if cost >= limit:
            break
    return cost


@kernel(inline=False)
def dtw(query: Query, limit: float, terms: Memory, rows: int, scratch: Scratch) -> float:
    """The least cost that DTW can still reach, after `rows` rows or once that passes the limit.

    `terms` are the parts of an LB_Keogh. After row i, only those past the band's edge are surely unspent.
    """
    length, radius = query.length, query.radius
    x, row, unspent = scratch.normalized, scratch.row, scratch.unspent
    unspent[length] = 0.0
    for i in range(length - 1, -1, -1):
        unspent[i], row[i] = unspent[i + 1] + terms[i], np.inf
    for i in range(rows):
        first, stop = max(0, i - radius), min(length, i + radius + 1)
        diagonal = 0.0 if i == 0 else row[first - 1] if first else np.inf
        left = cheapest = np.inf
        for j in range(first, stop):
            above = row[j]
            before = above if above < diagonal else diagonal
            row[j] = left = square(x[i] - query.values[j]) + (left if left < before else before)
            cheapest, diagonal = left if left < cheapest else cheapest, above
        bound = left if i == length - 1 else cheapest + unspent[stop]
        if bound >= limit:
            break
    return bound


@kernel(inline=True)
def cascade(
    window: Window, lower: Window, upper: Window, query: Query, setting: Setting, best: float, scratch: Scratch
) -> tuple[int, float]:
    """The stage that settles a window under DTW, and a cost that is exact if it beats `best`."""
    limit = best if setting.early_abandoning else np.inf
    by_query = by_data = 0.0
    if setting.lb_kim and lb_kim(window, query, limit) >= best:
        return KIM, best
    if setting.lb_keogh_query:
        by_query = lb_keogh_query(window, query, limit, scratch.query_terms)
        if by_query >= best:
            return KEOGH_QUERY, best
    if setting.lb_keogh_data:
        by_data = lb_keogh_data(lower, upper, query, limit, scratch.data_terms)
        if by_data >= best:
            return KEOGH_DATA, best
    if setting.online_normalization:
        normalize(window, query.length, scratch.normalized)
    terms = scratch.query_terms if by_query > by_data else scratch.data_terms
    return DISTANCE, dtw(query, best if setting.early_abandoning_dtw else np.inf, terms, query.length, scratch)


@kernel
def scan(series: Series, query: Query, setting: Setting, best: float, work: Doubles, counts: Any) -> tuple[int, float]:
    """The start and cost of the best window that beats `best`, or -1. Each window adds to its last stage's count."""
    values, lower, upper = address(series.values), address(series.lower), address(series.upper)
    pattern, scratch, length = addresses(query), divide(work), query.length
    total, squares = sums(values, 0, length - 1)
    found, equal = -1, 1  # Rounded sums cannot tell that a window is flat, so count the equal values at its end.
    while equal < length - 1 and values[length - 2 - equal] == values[length - 2]:
        equal += 1
    for start in range(len(series.values) - length + 1):
        oldest, newest = values[start], values[start + length - 1]
        equal = equal + 1 if newest == values[start + length - 2] else 1
        if setting.online_normalization:
            total, squares = total + newest, squares + newest * newest
            mean, scale = moments(total, squares, length, equal >= length)
            total, squares = total - oldest, squares - oldest * oldest
        else:
            total, squares = sums(values, start, length)
            mean, scale = moments(total, squares, length, equal >= length)
            normalize(Window(values, start, mean, scale), length, scratch.normalized)
        if not setting.compare:
            scratch.normalized[0] = mean * scale  # Unused moments would be optimised away.
            continue
        window = Window(values, start, mean, scale)
        if setting.warping:
            lows, highs = Window(lower, start, mean, scale), Window(upper, start, mean, scale)
            stage, cost = cascade(window, lows, highs, pattern, setting, best, scratch)
        else:
            stage, cost = DISTANCE, euclidean(window, pattern, best if setting.early_abandoning else np.inf)
        counts[stage] += 1
        if cost < best:
            found, best = start, cost
    return found, best


@kernel
def bound_all(windows: Series, query: Query, stage: int, rows: int, work: Doubles) -> Doubles:
    """One stage's bound on each of these normalised windows, laid end to end. DTW stops after `rows` rows."""
    values, lower, upper = address(windows.values), address(windows.lower), address(windows.upper)
    pattern, scratch, length = addresses(query), divide(work), query.length
    costs = np.empty(len(windows.values) // length)
    for n in range(len(costs)):
        window = Window(values, n * length, 0.0, 1.0)
        if stage == KIM:
            costs[n] = lb_kim(window, pattern, np.inf)
        elif stage == KEOGH_DATA:
            lows, highs = Window(lower, n * length, 0.0, 1.0), Window(upper, n * length, 0.0, 1.0)
            costs[n] = lb_keogh_data(lows, highs, pattern, np.inf, scratch.data_terms)
        else:
            costs[n] = lb_keogh_query(window, pattern, np.inf, scratch.query_terms)
        if stage == DISTANCE:
            normalize(window, length, scratch.normalized)
            costs[n] = dtw(pattern, np.inf, scratch.query_terms, rows, scratch)
    return costs

"""DTW's variants and the edit distances, each from its paper, sharing no code with the product.

A measure is one of the product's objects, of which only the class name and the fields are read.
"""

import math
from fractions import Fraction

import numpy as np

from .measures import add_up, columns, in_band, normalized

INF = math.inf


def is_allowed(i, j, n, m, window):
    if not hasattr(window, "slope"):
        return in_band(i, j, n, m, window)
    slope = Fraction(window.slope).limit_denominator(100)
    return all(b <= slope * a and a <= slope * b for a, b in ((i, j), (n - 1 - i, m - 1 - j)))


def point_cost(a, b, cost, weights=None):
    weights = np.ones(len(a)) if weights is None else np.array(weights)
    if cost == "cosine":
        if not (a.any() and b.any()):
            return float(a.any() or b.any())
        return max(1 - a @ b / (math.hypot(*a) * math.hypot(*b)), 0.0)
    if cost == "manhattan":
        return add_up(weights * abs(a - b))
    squares = add_up(weights * (a - b) ** 2)
    return squares if cost == "squared" else math.sqrt(squares)


def warp(costs, window=None, diagonal=1, penalty=0, relax=None):
    """The least cost of a path through a matrix, the accumulated costs, and a function for any path's cost."""
    n, m = np.shape(costs)
    ends = (0, 0, m, m) if relax == "y" else relax if isinstance(relax, tuple) else (relax or 0,) * 4
    x_start, x_end, y_start, y_end = ends
    starts = {(i, 0) for i in range(x_start + 1)} | {(0, j) for j in range(y_start + 1)}
    stops = {(n - 1 - i, m - 1) for i in range(x_end + 1)} | {(n - 1, m - 1 - j) for j in range(y_end + 1)}
    best = {}

    def step_cost(before, cell):
        cost = costs[cell[0]][cell[1]]
        if before is None:
            return cost if cell in starts else INF
        step = cell[0] - before[0], cell[1] - before[1]
        return {(1, 1): diagonal * cost, (1, 0): cost + penalty, (0, 1): cost + penalty}[step]

    for i in range(n):
        for j in range(m):
            if is_allowed(i, j, n, m, window):
                ways = [best.get(way, INF) + step_cost(way, (i, j)) for way in ((i - 1, j - 1), (i - 1, j), (i, j - 1))]
                best[i, j] = min(step_cost(None, (i, j)), *ways)

    def path_costs(path):
        path = list(map(tuple, path))
        assert path[-1] in stops
        assert all(cell in best for cell in path)
        return list(map(step_cost, [None, *path], path))

    matrix = np.array([[best.get((i, j), INF) for j in range(m)] for i in range(n)])
    return min(best.get(cell, INF) for cell in stops), matrix, path_costs


def dtw(x, y, measure, window=None, relax=None):
    costs = [[point_cost(a, b, measure.cost, measure.channel_weights) for b in columns(y)] for a in columns(x)]
    return warp(costs, window, measure.diagonal, measure.penalty, relax)


def _edit(n, m, window, top, side, ways):
    """A table with a border, indexed from 1, in which `ways` gives the costs of a match and of either deletion."""
    table = {(0, 0): 0.0} | {(0, j): top(j) for j in range(1, m + 1)} | {(i, 0): side(i) for i in range(1, n + 1)}
    for i in range(1, n + 1):
        for j in range(1, m + 1):
            table[i, j] = INF
            if is_allowed(i - 1, j - 1, n, m, window):
                match, drop_x, drop_y = ways(i - 1, j - 1)
                table[i, j] = min(table[i - 1, j - 1] + match, table[i - 1, j] + drop_x, table[i, j - 1] + drop_y)
    return table[n, m]


def _msm(x, y, measure, window):
    def split(new, a, b):
        return add_up(
            measure.c + (0 if min(p, q) <= value <= max(p, q) else min(abs(value - p), abs(value - q)))
            for value, p, q in zip(new, a, b, strict=True)
        )

    def ways(i, j):
        return add_up(abs(x[i] - y[j])), split(x[i], x[i - 1], y[j]), split(y[j], x[i], y[j - 1])

    return _edit(len(x), len(y), window, lambda j: INF, lambda i: INF, ways)


def _twe(x, y, measure, window):
    x, y = (np.vstack([0 * series[:1], series]) for series in (x, y))
    deletion = measure.stiffness + measure.penalty

    def ways(i, j):
        match = math.dist(x[i + 1], y[j + 1]) + math.dist(x[i], y[j]) + measure.stiffness * 2 * abs(i - j)
        return match, math.dist(x[i + 1], x[i]) + deletion, math.dist(y[j + 1], y[j]) + deletion

    return _edit(len(x) - 1, len(y) - 1, window, lambda j: INF, lambda i: INF, ways)


def _erp(x, y, measure, window):
    x_gaps, y_gaps = ([math.hypot(*(sample - measure.gap)) for sample in series] for series in (x, y))

    def ways(i, j):
        return math.dist(x[i], y[j]), x_gaps[i], y_gaps[j]

    return _edit(len(x), len(y), window, lambda j: add_up(y_gaps[:j]), lambda i: add_up(x_gaps[:i]), ways)


def _lcss(x, y, measure, window):
    def ways(i, j):
        return -int(point_cost(x[i], y[j], "euclidean") <= measure.epsilon), 0, 0

    return 1 + _edit(len(x), len(y), window, lambda j: 0, lambda i: 0, ways) / min(len(x), len(y))


def _wdtw(x, y, measure, window):
    middle = max(len(x), len(y)) / 2
    costs = [
        [point_cost(a, b, "squared") / (1 + math.exp(-measure.g * (abs(i - j) - middle))) for j, b in enumerate(y)]
        for i, a in enumerate(x)
    ]
    return math.sqrt(warp(costs, window)[0])


def distance(x, y, measure, window=None, normalize=False, relax=None):
    x, y, name = normalized(x, normalize), normalized(y, normalize), type(measure).__name__
    if name != "DTW":
        return {"MSM": _msm, "TWE": _twe, "ERP": _erp, "LCSS": _lcss, "WDTW": _wdtw}[name](x, y, measure, window)
    cost = dtw(x, y, measure, window, relax)[0]
    return math.sqrt(cost) if measure.cost == "squared" else cost

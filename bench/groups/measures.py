"""Envelopes, lower bounds and the other measures."""

from functools import partial

import numpy as np

from bench.groups.compare import aeon_pairwise, dtaidistance_pairwise, ours, race, walks
from bench.results import Target

ENVELOPE = Target("`envelope`, against the better of SciPy and tslearn", at_least=1)
KEOGH = Target("`lb_keogh`, against the best peer", at_least=1)
EUCLIDEAN = Target("Euclidean `distance`, against the best peer", at_least=1)
EUCLIDEAN_MATRIX = Target("Euclidean `pairwise`, against the better of SciPy and aeon", at_least=1)
INDEPENDENT = Target("`pairwise` DTW of independent channels, against dtaidistance on each", at_least=1)
DDTW = Target("`pairwise` DDTW, against aeon", at_least=1)


def our_envelope(x, radius):
    import warpseek as ws

    return partial(ws.envelope, x, window=radius)


def scipy_envelope(x, radius):
    from scipy.ndimage import maximum_filter1d, minimum_filter1d

    return lambda: (minimum_filter1d(x, 2 * radius + 1), maximum_filter1d(x, 2 * radius + 1))


def tslearn_envelope(x, radius):
    from tslearn.metrics import lb_envelope

    return lambda: [side[:, 0] for side in lb_envelope(x, radius=radius)]


def dtaidistance_keogh(x, y, radius):
    from dtaidistance import dtw

    return partial(dtw.lb_keogh, y, x, window=radius + 1, use_c=True)


def tslearn_keogh(x, y, radius):
    from tslearn.metrics import lb_keogh

    return partial(lb_keogh, y, x, radius=radius)


def aeon_euclidean(x, y, _):
    from aeon.distances import euclidean_distance

    return partial(euclidean_distance, x, y)


def dtaidistance_euclidean(x, y, _):
    from dtaidistance import ed

    return partial(ed.distance_fast, x, y)


def aeon_euclidean_matrix(X, Y, _):
    from aeon.distances import euclidean_pairwise_distance

    return partial(euclidean_pairwise_distance, X, Y)


def scipy_euclidean_matrix(X, Y, _):
    from scipy.spatial.distance import cdist

    return partial(cdist, X, Y)


def dtaidistance_independent(X, Y, window):
    calls = [dtaidistance_pairwise(X[..., c].copy(), Y[..., c].copy(), window) for c in range(X.shape[2])]
    return lambda: sum(call() for call in calls)


def aeon_ddtw(X, Y, window):
    """aeon drops the first and last slopes, so it gets a sample more at each end, which gives it ours."""

    def extended(x):
        first, last = ((x[:, i] - x[:, i - 1] + (x[:, i + 1] - x[:, i - 1]) / 2) / 2 for i in (1, -2))
        before, after = (2 * x[:, 0] + x[:, 1] - 4 * first) / 3, 4 * last - 2 * x[:, -1] + 3 * x[:, -2]
        return np.column_stack([before, x, after])

    return aeon_pairwise(extended(X), extended(Y), window, "ddtw")


def our_matrix(measure):
    return partial(ours, "pairwise", measure=measure, threads=1)


def pairs(bench, length):
    both, radius, name = walks(bench, "pair", 2, length), min(length // 10, 200), f"length {length:,}"
    x, y = both - both.min()  # On values below 0, dtaidistance's C code gives a looser bound than LB_Keogh.
    race(bench, ENVELOPE, f"`envelope`, {name}", (our_envelope, (scipy_envelope, tslearn_envelope)), x, radius)
    job = partial(ours, "lb_keogh"), (dtaidistance_keogh, tslearn_keogh)
    race(bench, KEOGH, f"`lb_keogh`, {name}", job, x, y, radius)
    job = partial(ours, "distance", measure="euclidean"), (aeon_euclidean, dtaidistance_euclidean)
    race(bench, EUCLIDEAN, f"Euclidean, {name}", job, x, y, None)


def matrices(bench, count, length):
    X, Y = (walks(bench, side, count, length, 3) for side in "XY")
    name = f"{count} × {count} of length {length}"
    job = our_matrix("dtw_independent"), (dtaidistance_independent,)
    race(bench, INDEPENDENT, f"3 independent channels, {name}", job, X, Y, None)
    race(bench, DDTW, f"DDTW, {name}", (our_matrix("ddtw"), (aeon_ddtw,)), X[..., 0].copy(), Y[..., 0].copy(), None)
    X, Y = (walks(bench, side, 16 * count, length) for side in "XY")
    job = our_matrix("euclidean"), (aeon_euclidean_matrix, scipy_euclidean_matrix)
    race(bench, EUCLIDEAN_MATRIX, f"Euclidean, {len(X)} × {len(Y)} of length {length}", job, X, Y, None)


def run(bench):
    for length in [1000] if bench.quick else [64, 1000, 100_000]:
        pairs(bench, length)
    for count, length in [(8, 64)] if bench.quick else [(8, 64), (32, 300)]:
        matrices(bench, count, length)

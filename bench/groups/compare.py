"""Distances, alignments and all-pairs matrices."""

from functools import partial

import numpy as np

from bench.probes import peak_megabytes
from bench.results import Target

ONE_CHANNEL = Target("`pairwise` DTW, one channel, against the best peer", at_least=25)
CHANNELS = Target("`pairwise` DTW, 3 to 24 channels, against the best peer", at_least=15)
RAGGED = Target("`pairwise` DTW, ragged lengths, against the best peer", at_least=15)
GENERIC = Target("`pairwise` DTW compiled for a generic CPU, against the best peer", at_least=5)
LONG_PAIR = Target("`distance`, length 500 or more, against the best peer", at_least=10)
SHORT_PAIR = Target("`distance`, length 64, input checks included, against the best peer", at_least=1)
ALIGN = Target("`align`, length 1,000 or more, against the best peer", at_least=3)
MDC = Target("`pairwise` MDC with `context=5`, against aeon's `shape_dtw` with `reach=2`", at_least=20)
CONTEXT = Target("Time of MDC with `context=15` over that with `context=5`", at_most=2)
MEMORY = Target("Memory to align two series of 100,000 samples with no window", at_most=500, unit="MB")
GROWTH = Target("Time of ten times the length in a band of fixed radius", at_most=12, summary="worst")


def radius(window, series):
    return None if window is None else int(window * len(series))


def ours(name, x, y, window, **options):
    import warpseek as ws

    return partial(getattr(ws, name), x, y, window=window, **options)


def our_mdc(X, Y, window, context):
    import warpseek as ws

    return ours("pairwise", X, Y, window, measure=ws.MDC(context), threads=1)


def our_alignment_memory(x, y):
    ours("align", x[:5], y[:5], None)()
    return peak_megabytes(ours("align", x, y, None))


def our_alignment(x, y, window):
    align = ours("align", x, y, window)
    return lambda: align().distance


def time_last(cases):
    """aeon's layout."""
    cases = [np.ascontiguousarray(case.reshape(len(case), -1).T) for case in cases]
    return np.array(cases) if len({case.shape for case in cases}) == 1 else cases


def aeon_pairwise(X, Y, window, name="dtw", **options):
    import aeon.distances

    function = partial(getattr(aeon.distances, f"{name}_pairwise_distance"), window=window, n_jobs=1, **options)
    X, Y = time_last(X), time_last(Y)
    function(X[:1], Y[:1])
    return lambda: np.sqrt(function(X, Y))


def aeon_distance(x, y, window):
    from aeon.distances import dtw_distance

    return lambda: dtw_distance(x, y, window) ** 0.5


def aeon_alignment(x, y, window):
    from aeon.distances import dtw_alignment_path

    return lambda: dtw_alignment_path(x, y, window)[1] ** 0.5


def dtaidistance_band(window, series):
    return {} if window is None else {"window": radius(window, series) + 1}


def dtaidistance_pairwise(X, Y, window):
    from dtaidistance import dtw, dtw_ndim

    function = (dtw if X[0].ndim == 1 else dtw_ndim).distance_matrix_fast
    both = [*X, *Y] if isinstance(X, list) else np.concatenate((X, Y))
    options = {"block": ((0, len(X)), (len(X), len(both))), "compact": True, **dtaidistance_band(window, X[0])}
    return lambda: np.reshape(function(both, parallel=False, **options), (len(X), len(Y)))


def dtaidistance_distance(x, y, window):
    from dtaidistance import dtw

    return partial(dtw.distance_fast, x, y, **dtaidistance_band(window, x))


def dtaidistance_alignment(x, y, window):
    from dtaidistance import dtw

    band = dtaidistance_band(window, x)
    return lambda: dtw.warping_path_fast(x, y, include_distance=True, **band)[1]


def tslearn_band(window, series):
    return {} if window is None else {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": radius(window, series)}


def tslearn_pairwise(X, Y, window):
    from tslearn.metrics import cdist_dtw

    function = partial(cdist_dtw, **tslearn_band(window, X[0]))
    function(X[:1], Y[:1])
    return partial(function, X, Y)


def tslearn_distance(x, y, window):
    from tslearn.metrics import dtw

    return partial(dtw, x, y, **tslearn_band(window, x))


def tslearn_alignment(x, y, window):
    from tslearn.metrics import dtw_path

    band = tslearn_band(window, x)
    return lambda: dtw_path(x, y, **band)[1]


# For each job: our side, and the peers'.
PAIRWISE = partial(ours, "pairwise", threads=1), (aeon_pairwise, dtaidistance_pairwise, tslearn_pairwise)
DISTANCE = partial(ours, "distance"), (aeon_distance, dtaidistance_distance, tslearn_distance)
ALIGNMENT = our_alignment, (aeon_alignment, dtaidistance_alignment, tslearn_alignment)


def walks(bench, label, *shape):
    return bench.rng(label, *shape).normal(size=shape).cumsum(axis=1)


def describe(shape, window):
    return f"{shape}, {'no' if window is None else format(window, '.0%')} window"


def race(bench, target, name, job, *args):
    our_side, peer_sides = job
    timers = {side.__name__.partition("_")[0]: bench.timer(side, *args, on="peers") for side in peer_sides}
    peers = {peer: timer() for peer, timer in timers.items()}
    close = sorted(peers, key=lambda peer: peers[peer].seconds)[:2]
    cpus = bench.cpus + ["generic"] * (bench.generic and target is ONE_CHANNEL)
    timings = bench.in_turns(*(timers[peer] for peer in close), *(bench.timer(our_side, *args, on=cpu) for cpu in cpus))
    best, fastest = min(zip(close, timings, strict=False), key=lambda entry: entry[1].seconds)
    for timing in timings[len(close) :]:
        for peer, theirs in peers.items():
            bench.agree(f"{name}, against {peer}", timing.answer, theirs.answer)
        bench.ratio(GENERIC if timing.on == "generic" else target, name, fastest, timing, note=best)


def matrices(bench, window):
    for length, count in [(100, 64)] if bench.quick else [(100, 64), (300, 32), (1000, 16)]:
        X, Y = (walks(bench, side, count, length) for side in "XY")
        race(bench, ONE_CHANNEL, describe(f"{count} × {count} of length {length:,}", window), PAIRWISE, X, Y, window)
    for channels in [6] if bench.quick else [3, 6, 12, 24]:
        X, Y = (walks(bench, side, 32, 150, channels) for side in "XY")
        race(bench, CHANNELS, describe(f"32 × 32 of length 150, {channels} channels", window), PAIRWISE, X, Y, window)


def ragged(bench):
    """With no window: aeon slants its band between unequal lengths, so its answers would differ."""
    for shortest, longest in [(50, 150)] if bench.quick else [(50, 150), (100, 500)]:
        lengths = bench.rng("lengths", longest).integers(shortest, longest, 96, endpoint=True)
        cases = [
            walk[:length].copy() for walk, length in zip(walks(bench, "ragged", 96, longest), lengths, strict=True)
        ]
        race(bench, RAGGED, f"32 × 64 of lengths {shortest} to {longest}", PAIRWISE, cases[:32], cases[32:], None)


def pairs(bench, window):
    cases = [(SHORT_PAIR, DISTANCE, 64), (LONG_PAIR, DISTANCE, 500), (ALIGN, ALIGNMENT, 1000)]
    longer = [(LONG_PAIR, DISTANCE, 1500), (LONG_PAIR, DISTANCE, 5000), (ALIGN, ALIGNMENT, 4000)]
    for target, job, length in cases if bench.quick else cases + longer:
        name = describe(f"`{'align' if target is ALIGN else 'distance'}`, length {length:,}", window)
        race(bench, target, name, job, *walks(bench, "pair", 2, length), window)


def contexts(bench, window):
    for length, channels in [(100, 1)] if bench.quick else [(100, 1), (300, 1), (150, 6)]:
        X, Y = (walks(bench, side, 24, length, channels) for side in "XY")
        name = describe(f"MDC, 24 × 24 of length {length}, {channels} channel{'s' * (channels > 1)}", window)
        aeon = bench.timer(aeon_pairwise, X, Y, window, "shape_dtw", reach=2, on="peers")  # Another measure: no check.
        for cpu in bench.cpus:
            sides = (bench.timer(our_mdc, X, Y, window, context, on=cpu) for context in (5, 15))
            peer, short, long = bench.in_turns(aeon, *sides)
            bench.ratio(MDC, name, peer, short)
            bench.ratio(CONTEXT, f"{name}, longer context", long, short)


def limits(bench):
    x, y = walks(bench, "long", 2, 1_000_000)
    for name, side in ("distance", DISTANCE[0]), ("align", ALIGNMENT[0]):
        short, long = bench.in_turns(*(bench.timer(side, x[:size], y[:size], 100) for size in (100_000, 1_000_000)))
        bench.ratio(GROWTH, f"`{name}`, radius 100, length 10⁶ over 10⁵", long, short)
    bench.record(MEMORY, "random walks", bench.call(our_alignment_memory, x[:100_000], y[:100_000], fresh=True))


def run(bench):
    for part in matrices, pairs, contexts:
        for window in None, 0.1:
            part(bench, window)
    ragged(bench)
    if not bench.quick:
        limits(bench)

"""Other costs, free ends and edit distances."""

from dataclasses import replace
from functools import partial

import numpy as np

from bench.groups.compare import walks
from bench.results import Target

NAMED = Target("`pairwise` under WDTW, MSM, TWE, ERP and LCSS, against the best peer", at_least=15)
NAMED_WORST = replace(NAMED, name="The worst of those five measures' cases", at_least=8, summary="worst")
OPTION = Target(
    "Time of `pairwise` with a penalty, weights, Manhattan cost or a doubled diagonal over plain DTW's",
    at_most=1.5,
    summary="worst",
)
FEATURES = Target("`align` with cosine or Euclidean cost, 12 to 768 channels, against the best peer", at_least=3)
FEATURES_WORST = replace(FEATURES, name="The worst of those alignments", at_least=1, summary="worst")
ANYWHERE = Target('`relax="y"`, a query of 100 to 500 in 10⁶ samples, against the best peer', at_least=15)

MEASURES = ("wdtw", "msm", "twe", "erp", "lcss")
MOST_PEER_CELLS = 2 * 10**7  # The peers keep a whole matrix for a subsequence.


def our_matrix(X, Y, window, measure="dtw", **settings):
    import warpseek as ws

    return partial(ws.pairwise, X, Y, window=window, measure=ws.DTW(**settings) if settings else measure, threads=1)


def aeon_matrix(X, Y, window, measure):
    import aeon.distances

    function = partial(getattr(aeon.distances, f"{measure}_pairwise_distance"), window=window, n_jobs=1)
    function(X[:1], Y[:1])
    return lambda: function(X, Y) ** (0.5 if measure == "wdtw" else 1)


def tsdistances_matrix(X, Y, window, measure):
    import tsdistances

    options = {"band": window or 1.0, "par": False} | ({"gap_penalty": 0.0} if measure == "erp" else {})
    function = partial(getattr(tsdistances, f"{measure}_distance"), X, Y, **options)
    return lambda: np.array(function()) ** (0.5 if measure == "wdtw" else 1)


def our_alignment(x, y, cost):
    import warpseek as ws

    return lambda: ws.align(x, y, measure=ws.DTW(cost=cost), channels_first=False).distance


def librosa_alignment(x, y, cost):
    from librosa.sequence import dtw

    dtw(x[:9].T, y[:9].T, metric=cost)
    return lambda: dtw(x.T, y.T, metric=cost)[0][-1, -1]


def dtwpython_alignment(x, y, cost):
    from dtw import dtw

    return lambda: dtw(x, y, dist_method=cost, step_pattern="symmetric1").distance


def dtaidistance_alignment(x, y, cost):
    from dtaidistance import dtw

    def align():
        distance, costs = dtw.warping_paths_fast(x, y, use_ndim=True, inner_dist=cost)
        dtw.best_path(costs)
        return distance

    return align


def our_subsequence(query, series):
    import warpseek as ws

    return lambda: ws.align(query, series, relax="y").distance


def dtaidistance_subsequence(query, series):
    from dtaidistance.subsequence.dtw import subsequence_alignment

    def align():
        match = subsequence_alignment(query, series, penalty=0, use_c=True).best_match()
        return np.linalg.norm(
            np.subtract(*(side[steps] for side, steps in zip((query, series), np.array(match.path).T, strict=True)))
        )

    return align


def librosa_subsequence(query, series):
    from librosa.sequence import dtw

    dtw(query[:5], series[:9], metric="sqeuclidean", subseq=True)
    return lambda: dtw(query, series, metric="sqeuclidean", subseq=True)[0][-1].min() ** 0.5


def time_peers(bench, sides, *args):
    """Each peer's timing by its name, the fastest first."""
    timings = {side.__name__.partition("_")[0]: bench.time(side, *args, on="peers") for side in sides}
    return dict(sorted(timings.items(), key=lambda entry: entry[1].seconds))


def race(bench, targets, name, our_side, peer_sides, *args):
    peers = time_peers(bench, peer_sides, *args)
    best = next(iter(peers))
    for cpu in bench.cpus:
        timing = bench.time(our_side, *args, on=cpu)
        for peer, theirs in peers.items():
            if peer != "tsdistances" or not name.startswith("ERP"):  # Its ERP is not the paper's.
                bench.agree(f"{name}, against {peer}", timing.answer, theirs.answer)
        bench.ratio(targets, name, peers[best], timing, note=best)


def named_measures(bench):
    for count, length, window in (
        [(16, 100, None)] if bench.quick else [(32, 100, None), (16, 500, None), (32, 300, 0.1)]
    ):
        X, Y = (walks(bench, side, count, length) / 5 for side in "XY")
        for measure in MEASURES:
            name = f"{measure.upper()}, {count} × {count} of length {length}, window {window}"
            race(
                bench, [NAMED, NAMED_WORST], name, our_matrix, (aeon_matrix, tsdistances_matrix), X, Y, window, measure
            )


def options(bench):
    for channels, window in [(1, None)] if bench.quick else [(1, None), (1, 0.1), (6, None), (6, 0.1)]:
        X, Y = (walks(bench, side, 32, 200, channels) for side in "XY")
        cases = {"penalty": 1, "channel_weights": np.arange(channels) + 2, "cost": "manhattan", "diagonal": 2}
        for cpu in bench.cpus:
            sides = [bench.timer(our_matrix, X, Y, window, on=cpu, **{name: cases[name]}) for name in cases]
            plain, *others = bench.in_turns(bench.timer(our_matrix, X, Y, window, on=cpu), *sides)
            for name, timing in zip(cases, others, strict=True):
                bench.ratio(
                    OPTION, f"`{name}`, {channels} channel{'s' * (channels > 1)}, window {window}", timing, plain
                )


def features(bench):
    for length, channels in (
        [(300, 768)] if bench.quick else [(300, 12), (5000, 12), (2000, 80), (300, 768), (1500, 768)]
    ):
        x, y = walks(bench, "features", 2, length, channels)
        for cost in "cosine", "euclidean":
            peers = [librosa_alignment, dtwpython_alignment] + [dtaidistance_alignment] * (cost == "euclidean")
            name = f"{cost}, {length:,} samples of {channels} channels"
            race(bench, [FEATURES, FEATURES_WORST], name, our_alignment, peers, x, y, cost)


def subsequences(bench):
    (series,) = walks(bench, "series", 1, 10**6)
    for length in [100] if bench.quick else [100, 250, 500]:
        (query,), part = walks(bench, "query", 1, length), series[: MOST_PEER_CELLS // length]
        peers = time_peers(bench, (dtaidistance_subsequence, librosa_subsequence), query, part)
        best, fastest = next(iter(peers.items()))
        scaled = fastest._replace(seconds=fastest.seconds * len(series) / len(part))
        for peer, theirs in peers.items():
            bench.agree(
                f"query of {length}, against {peer}", bench.time(our_subsequence, query, part).answer, theirs.answer
            )
        for cpu in bench.cpus:
            note = f"{best}, timed on {len(part):,} samples and scaled"
            bench.ratio(
                ANYWHERE, f"query of {length}", scaled, bench.time(our_subsequence, query, series, on=cpu), note=note
            )


def run(bench):
    for part in named_measures, options, features, subsequences:
        part(bench)

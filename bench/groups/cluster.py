"""Averaging and k-means."""

import itertools
import statistics

import numpy as np

from bench.labelled import median_length, on_further, resampled, set_name, thinned
from bench.results import Target

AVERAGE = Target("`average` against the fastest of tslearn, aeon and dtaidistance, for as many rounds", at_least=10)
TSLEARN = Target("`KMeans` against tslearn's", at_least=40)
TSLEARN_INERTIA = Target("Its median inertia, over tslearn's", at_most=1.02)
KASBA = Target("`KMeans` against aeon's KASBA with DTW", at_least=2)
KASBA_INERTIA = Target("Its median inertia, over KASBA's", at_most=1)
GROWTH = Target("A round of `KMeans` on ten times the cases, over the time for one", at_most=12)
LARGE = Target("`KMeans` on 100,000 series of 128, in 8 clusters", unit="s")

# tslearn takes minutes on larger sets. Each is clustered into as many groups as it has classes.
SETS = (
    "ucr/ItalyPowerDemand_TRAIN.tsv",
    "ucr/ECG200_TRAIN.tsv",
    "ucr/CBF_TRAIN.tsv",
    "ucr/GunPoint_TRAIN.tsv",
    "ucr/ArrowHead_TRAIN.tsv",
    "uea/BasicMotions_TRAIN.ts",
    "uea/ERing_TRAIN.ts",
    "ucr/SyntheticControl_TRAIN.tsv",
    "ucr/Trace_TRAIN.tsv",
)
SEEDS, ROUNDS = 3, 5
MOST_LENGTH, MOST_CASES, MOST_CELLS, MOST_CLUSTERS = 400, 300, 5_000_000, 8  # Of a further set.


def read_set(path):
    import warpseek as ws

    X, y = ws.read_dataset(path)
    return X, len(set(y))


def read_capped_set(path):
    """As much of any set as the peers cluster in some ten seconds, without gaps and at one length."""
    import warpseek as ws

    X, y = ws.read_dataset(path, fill="linear")
    length = min(median_length(X), MOST_LENGTH)
    cells = length**2 * (1 + X[0].shape[1] // 4)  # Four more channels about double the time that a cell takes.
    X, y = thinned(X, y, int(np.clip(MOST_CELLS // cells, 20, MOST_CASES)))
    return resampled(X, length), min(len(set(y)), len(y) // 4, MOST_CLUSTERS)


def our_average(X):
    import warpseek as ws

    return lambda: ws.average(X, init=X[0], max_iter=ROUNDS, tol=0, threads=1)


def tslearn_average(X):
    from tslearn.barycenters import dtw_barycenter_averaging

    return lambda: dtw_barycenter_averaging(X, init_barycenter=X[0].copy(), max_iter=ROUNDS, tol=0)


def aeon_average(X):
    from aeon.clustering.averaging import elastic_barycenter_average

    turned = np.ascontiguousarray(X.transpose(0, 2, 1))
    return lambda: elastic_barycenter_average(turned, max_iters=ROUNDS, tol=0, init_barycenter=turned[0].copy()).T


def dtaidistance_average(X):
    from dtaidistance.dtw_barycenter import dba_loop

    cases = np.ascontiguousarray(X[:, :, 0]) if X.shape[2] == 1 else X
    return lambda: dba_loop(cases, cases[0].copy(), max_it=ROUNDS, thr=None, use_c=True)


def our_kmeans(X, count, seeds, **options):
    import warpseek as ws

    return lambda: [ws.KMeans(count, random_state=seed, n_jobs=1, **options).fit(X).cluster_centers_ for seed in seeds]


def tslearn_kmeans(X, count, seeds):
    from tslearn.clustering import TimeSeriesKMeans

    def centers(cases, seed, **options):
        return TimeSeriesKMeans(count, metric="dtw", random_state=seed, **options).fit(cases).cluster_centers_

    centers(X[: 2 * count], 0, max_iter=2, max_iter_barycenter=2)  # So that the slow call need not be made twice.
    return lambda: [centers(X, seed) for seed in seeds]


def kasba(X, count, seeds):
    from aeon.clustering import KASBA

    def centers(cases, seed):
        return KASBA(count, distance="dtw", random_state=seed).fit(cases).cluster_centers_.transpose(0, 2, 1)

    turned = np.ascontiguousarray(X.transpose(0, 2, 1))
    centers(turned[: 4 * count], 0)
    return lambda: [centers(turned, seed) for seed in seeds]


def median_inertia(X, runs):
    """By one formula for every side, as each library reports another: Σ squared DTW to the nearest centre."""
    import warpseek as ws

    return statistics.median((ws.pairwise(X, centers).min(axis=1) ** 2).sum() for centers in runs)


def rounds_of_kmeans(X, rounds):
    import warpseek as ws

    return lambda: ws.KMeans(8, init=X[:8], max_iter=rounds, tol=0, n_jobs=1).fit(X).n_iter_


def whole_kmeans(X):
    import warpseek as ws

    ws.KMeans(8, n_jobs=1).fit(X[:100])
    return lambda: ws.KMeans(8, random_state=0, n_jobs=1).fit(X).n_iter_


def against_averages(bench, name, X, row):
    peers = {"tslearn": tslearn_average, "aeon": aeon_average, "dtaidistance": dtaidistance_average}
    timings = {peer: bench.time(prepare, X, on="peers") for peer, prepare in peers.items()}
    fastest = min(timings, key=lambda peer: timings[peer].seconds)
    for cpu in bench.cpus:
        ours = bench.time(our_average, X, on=cpu)
        bench.agree(f"the average of {name}", ours.answer, timings["tslearn"].answer)
        bench.ratio(row(AVERAGE), name, timings[fastest], ours, note=fastest)


def against_kmeans(bench, name, X, count, row):
    peers = (kasba, KASBA, KASBA_INERTIA), (tslearn_kmeans, TSLEARN, TSLEARN_INERTIA)
    seeds = bench.rng("seeds", name).integers(2**31, size=1 if bench.quick else SEEDS).tolist()
    timings = [bench.time(prepare, X, count, seeds, on="peers") for prepare, _, _ in peers]
    for cpu in bench.cpus:
        ours = bench.time(our_kmeans, X, count, seeds, on=cpu)
        inertia = bench.call(median_inertia, X, ours.answer)
        for (_, speed, quality), theirs in zip(peers, timings, strict=True):
            bench.ratio(row(speed), name, theirs, ours, note=f"{len(seeds)} seeds")
            bench.record(row(quality), name, inertia / bench.call(median_inertia, X, theirs.answer), cpu=cpu)


def compare(bench, name, X, count, row=lambda target: target):
    against_averages(bench, name, X, row)
    against_kmeans(bench, name, X, count, row)


def run(bench):
    for relative in SETS[:1] if bench.quick else SETS:
        if path := bench.data(relative):
            compare(bench, set_name(path), *bench.call(read_set, path))
    for path in itertools.chain(*bench.further_sets().values()):
        X, count = bench.call(read_capped_set, path)
        compare(bench, f"{set_name(path)}, {len(X)} cases of {X.shape[1]}", X, count, on_further)

    cases = 10_000 if bench.quick else 100_000
    walks = bench.rng("walks").normal(size=(cases, 128)).cumsum(axis=1)
    few, many = (bench.time(rounds_of_kmeans, walks[:count], 1) for count in (cases // 10, cases))
    bench.ratio(GROWTH, f"{cases:,} and {cases // 10:,} random walks of 128", many, few)
    if not bench.quick:
        whole = bench.time(whole_kmeans, walks)
        bench.record(LARGE, "random walks", whole.seconds, note=f"{whole.answer} rounds")

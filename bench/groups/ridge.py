"""The kernel ridge classifier."""

import statistics

import numpy as np

from bench.labelled import median_length, on_further, resampled, set_name, thinned
from bench.results import Target

SPEED = Target("`KernelRidgeClassifier`, fit and predict, against aeon's MiniRocket", at_least=1)
ROCKET = Target("Its mean accuracy less MiniRocket's", at_least=-1, summary="worst", unit="points")
NEAREST = Target("Its mean accuracy less 1-NN DTW's", at_least=0, summary="worst", unit="points")
GROWTH = Target("Fitting ten times the cases, over the time for one", at_most=12)

DERIVED = ("LP", "CharacterTrajectoriesHalf")  # Their splits are not the archive's.
SEEDS = 3
MOST_CASES, MOST_VALUES = 1000, 300_000  # Of each split of a further set.


def held_out(folder):
    """Every second set in order of name. The classifier's constants were settled on the others."""
    return [path for path in sorted(folder.glob("*_TRAIN.*")) if not path.name.startswith(DERIVED)][1::2]


def read_splits(train):
    import warpseek as ws

    test = train.with_name(train.name.replace("_TRAIN", "_TEST"))
    return *ws.read_dataset(train, fill="linear"), *ws.read_dataset(test, fill="linear")


def read_capped_splits(train):
    """As much of any set as every side classifies in a second or so."""
    X, y, queries, labels = read_splits(train)
    most = int(np.clip(MOST_VALUES // (median_length(X) * X[0].shape[1]), 100, MOST_CASES))
    return *thinned(X, y, most), *thinned(queries, labels, most)


def our_accuracy(X, y, queries, labels):
    import warpseek as ws

    return lambda: ws.KernelRidgeClassifier(n_jobs=1).fit(X, y).score(queries, labels)


def nearest_accuracy(X, y, queries, labels):
    import warpseek as ws

    return ws.KNeighborsClassifier().fit(X, y).score(queries, labels)


def rocket_accuracy(X, y, queries, labels, seed):
    """MiniRocket needs equal lengths, so it gets the series at their median length, resampled before it is timed."""
    from aeon.classification.convolution_based import MiniRocketClassifier

    length = max(median_length(X), 9)  # It refuses fewer samples.
    train, test = (resampled(cases, length).transpose(0, 2, 1).copy() for cases in (X, queries))
    return lambda: MiniRocketClassifier(random_state=seed).fit(train, y).score(test, labels)


def our_fit(X):
    import warpseek as ws

    return lambda: ws.KernelRidgeClassifier(n_jobs=1).fit(X, X[:, -1] > 0).alpha_


def compare(bench, name, split, row):
    """The accuracies of warpseek, MiniRocket and 1-NN DTW on one set."""
    seeds = bench.rng("seeds", name).integers(2**31, size=1 if bench.quick else SEEDS).tolist()
    rockets = [bench.time(rocket_accuracy, *split, seed, on="peers") for seed in seeds]
    rocket = rockets[0]._replace(
        seconds=statistics.median(each.seconds for each in rockets),
        answer=statistics.mean(each.answer for each in rockets),
    )
    for cpu in bench.cpus:
        ours = bench.time(our_accuracy, *split, on=cpu)
        bench.ratio(row(SPEED), name, rocket, ours, note=f"accuracy {rocket.answer:.1%} / {ours.answer:.1%}")
    return ours.answer, rocket.answer, bench.call(nearest_accuracy, *split)


def compare_all(bench, name, sets, read, row=lambda target: target):
    accuracies = [compare(bench, set_name(train), bench.call(read, train), row) for train in sets]
    ours, rocket, nearest = 100 * np.mean(accuracies, axis=0)
    bench.record(row(ROCKET), name, ours - rocket, note=f"{ours:.1f}% and {rocket:.1f}%")
    bench.record(row(NEAREST), name, ours - nearest, note=f"{ours:.1f}% and {nearest:.1f}%")


def run(bench):
    for folder in filter(None, map(bench.data, ("ucr", "uea"))):
        sets = held_out(folder)[: 2 if bench.quick else None]
        compare_all(bench, f"{len(sets)} held-out {folder.name.upper()} sets", sets, read_splits)
    for archive, sets in bench.further_sets().items():
        compare_all(bench, f"{len(sets)} further {archive.upper()} sets", sets, read_capped_splits, on_further)

    if not bench.quick:
        walks = bench.rng("walks").normal(size=(20_000, 32)).cumsum(axis=1)
        few, many = (bench.time(our_fit, walks[:count]) for count in (2000, 20_000))
        bench.ratio(GROWTH, "20,000 and 2,000 random walks of 32", many, few)

"""The classification experiments: the paper's two tables, and its one-channel forerunners."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from sklearn.pipeline import make_pipeline

from ...learn.folds import predict_by_folds, stratified_folds
from ...learn.knn_classifier import KNeighborsClassifier
from ...learn.ldml import LDML
from ...learn.lmnn import LMNN
from ...measures import DDTW, DTW, MDC, Measure, Score
from ..baselines import SC_DTW, DDDTWClassifier, LBMClassifier, TDVMClassifier
from ..journal import Journal
from ..report import Claim, Grid, Record, Section, distinct, verdict, where
from .archive import SEED, Pool

FOLDS = 5
SCORES: dict[str, Score] = {"d": "descriptors", "v": "values"}


def nearest(measure: Measure) -> KNeighborsClassifier:
    return KNeighborsClassifier(measure=measure, channels_first=False)


MDE_METHODS = {f"MDe {letter}": nearest(DDTW(score=score)) for letter, score in SCORES.items()}
MDC_METHODS = {
    f"MDC{context} {letter}": nearest(MDC(context, score=score))
    for letter, score in SCORES.items()
    for context in (5, 10, 15)
}
METHODS: dict[str, Any] = {
    "DTW": nearest(DTW(guide=0)),
    "MD-DTW": nearest(DTW()),
    **MDE_METHODS,
    **MDC_METHODS,
    "LDML-DTW": make_pipeline(LDML(channels_first=False), nearest(DTW())),
    "LMNN-DTW": make_pipeline(LMNN(channels_first=False), nearest(DTW())),
    "TDVM": TDVMClassifier(channels_first=False),
    "LBM": LBMClassifier(channels_first=False),
    "DD_DTW": DDDTWClassifier(channels_first=False),
    "SC-DTW": nearest(SC_DTW),
}
PLAIN = ("DTW", "MD-DTW", *MDE_METHODS)
RIVALS = ("LDML-DTW", "LMNN-DTW", "TDVM", "LBM")
SAID_TO_TRAIL = ("JapaneseVowels", "PenDigits", "LP1", "LP4")

Accuracies = dict[str, dict[str, float]]
"""By set, then by method."""


def fold_accuracies(pool: Pool, method: str) -> list[float]:
    """The folds depend on the labels and the seed alone, so every method gets the same ones."""
    folds = stratified_folds(pool.y, FOLDS, SEED)
    right = predict_by_folds(METHODS[method], pool.X, pool.y, folds) == pool.y
    return [float(right[test].mean()) for _, test in folds]


def leads(accuracies: dict[str, float], ours: Sequence[str], rivals: Sequence[str]) -> bool:
    """Whether the best of `ours` is at least level with every rival."""
    return max(accuracies[name] for name in ours) >= max(accuracies[name] for name in rivals) - 1e-9


def first_claims(table: Accuracies) -> list[Claim]:
    choices = (["MDC5 d"], ["MDC5 v"], list(MDC_METHODS))
    d, v, best = (sum(leads(row, ours, PLAIN) for row in table.values()) for ours in choices)
    measured = (
        f"of {len(table)} sets it is best or level on {d} (MDC5 d) or {v} (MDC5 v), "
        f"and on {best} if L and the score are picked for each set with hindsight"
    )
    return [Claim("MDC-DTW beats DTW, MD-DTW and MDe-DTW on every set", measured, verdict(best == len(table)))]


def second_claims(table: Accuracies) -> list[Claim]:
    claims, ours = [], [f"MDC5 {letter}" for letter in SCORES]
    if trailing := [row for name, row in table.items() if name in SAID_TO_TRAIL]:
        gaps = [[100 * (row["LDML-DTW"] - row[method]) for row in trailing] for method in ours]
        slight = [sum(gap <= 3 for gap in row) for row in gaps]
        measured = "; ".join(
            f"{method} trails by " + ", ".join(f"{gap:.1f}" for gap in row)
            for method, row in zip(ours, gaps, strict=True)
        )
        names = ", ".join(name for name in table if name in SAID_TO_TRAIL)
        holds = verdict(max(slight) == len(trailing), 2 * max(slight) >= len(trailing))
        claims.append(Claim(f"MDC-DTW trails LDML-DTW at most slightly on {names}", f"{measured} points", holds))
    if others := [row for name, row in table.items() if name not in SAID_TO_TRAIL]:
        d, v = (sum(leads(row, [method], RIVALS) for row in others) for method in ours)
        measured = f"of {len(others)} sets it is best or level on {d} (MDC5 d) or {v} (MDC5 v)"
        holds = verdict(max(d, v) == len(others), 2 * max(d, v) >= len(others))
        claims.append(Claim(f"MDC-DTW beats {', '.join(RIVALS)} on the other sets", measured, holds))
    return claims


class Table(NamedTuple):
    name: str
    title: str
    text: str
    sets: Sequence[str]
    methods: Sequence[str]
    claims: Callable[[Accuracies], list[Claim]]


TABLE_ONE = Table(
    "table_1",
    "Table I",
    "The four measures on the UEA archive's sets. DTW finds its path on the first channel alone.",
    [
        "ArticularyWordRecognition",
        "AtrialFibrillation",
        "BasicMotions",
        "ERing",
        "Epilepsy",
        "JapaneseVowels",
        "Libras",
        "NATOPS",
        "PenDigits",
        "RacketSports",
        "UWaveGestureLibrary",
    ],
    (*PLAIN, *MDC_METHODS),
    first_claims,
)
TABLE_TWO = Table(
    "table_2",
    "Table II",
    "MDC-DTW against learned metrics and other classifiers, each with its defaults. MD-DTW is added for reference.",
    ("JapaneseVowels", "PenDigits", "Libras", "CharacterTrajectories", "LP1", "LP2", "LP3", "LP4", "LP5"),
    ("MD-DTW", "MDC5 d", "MDC5 v", *RIVALS),
    second_claims,
)
FORERUNNERS = Table(
    "one_channel",
    "One channel",
    "The forerunners that the paper cites, on the UCR archive's sets. With one channel, MD-DTW is plain DTW and "
    "MDe d is DDTW.",
    [
        "ArrowHead",
        "Beef",
        "CBF",
        "Coffee",
        "ECG200",
        "FaceFour",
        "FiftyWords",
        "GunPoint",
        "ItalyPowerDemand",
        "MedicalImages",
        "PickupGestureWiimoteZ",
        "SyntheticControl",
        "Trace",
    ],
    ("MD-DTW", "MDe d", "DD_DTW", "SC-DTW", "MDC5 d", "MDC5 v"),
    lambda _: [],
)


def classify(results: Journal, table: Table, pools: Sequence[Pool]) -> Section:
    records: list[Record] = []
    for pool in pools:
        for method in table.methods:
            folds = results.keep(fold_accuracies, pool, method)
            records.append(
                {"set": pool.name, "cases used": len(pool.y), "cases in set": pool.total, "method": method}
                | {"accuracy": fmean(folds)}
                | {f"fold {fold}": accuracy for fold, accuracy in enumerate(folds)}
            )
    accuracies = {
        name: {record["method"]: record["accuracy"] for record in where(records, set=name)}
        for name in distinct(records, "set")
    }
    rows = {str(pool): list(accuracies[pool.name].values()) for pool in pools}
    rows["mean"] = [fmean(column) for column in zip(*rows.values(), strict=True)]
    grid: Grid = [["set", *table.methods], *([label, *_percentages(row)] for label, row in rows.items())]
    return Section(table.name, table.title, table.text, records, grid, table.claims(accuracies))


def _percentages(row: list[float]) -> list[str]:
    return [f"**{100 * share:.1f}**" if share >= max(row) - 1e-9 else f"{100 * share:.1f}" for share in row]

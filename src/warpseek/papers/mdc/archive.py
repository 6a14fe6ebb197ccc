"""Finding the archives' sets in a folder, and pooling each for cross-validation."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...files.datasets import read_dataset
from ...inputs.arrays import Doubles
from ...inputs.collections import as_collection

SOURCES = (
    "The sets are in the UEA and UCR archives at https://timeseriesclassification.com, except LP1 to LP5, which are "
    "Robot Execution Failures in the UCI Machine Learning Repository and need converting. Each set is a pair of "
    "files, NAME_TRAIN and NAME_TEST, ending in .ts, .ts.gz, .tsv or .arff, anywhere under the data folder."
)
SUFFIXES = (".ts", ".ts.gz", ".tsv", ".arff")
# A copy that holds only part of a set is used, under its own name, where the whole is absent.
PARTIAL_COPIES = {"CharacterTrajectories": "CharacterTrajectoriesHalf"}
SEED = 0


class Cap(NamedTuple):
    """The most cases of a set to use, and the most samples in all of them."""

    cases: int
    samples: int


@dataclass(frozen=True)
class Pool:
    """A set's training and test cases together. Its repr identifies its contents."""

    name: str
    digest: str
    total: int = field(repr=False)
    X: list[Doubles] = field(repr=False)
    y: NDArray[Any] = field(repr=False)

    def __str__(self) -> str:
        whole = len(self.y) == self.total
        return self.name if whole else f"{self.name} (subsample: {len(self.y):,} of {self.total:,})"


class Archive:
    def __init__(self, folder: Path | None) -> None:
        if folder is not None and not folder.is_dir():
            raise ValueError(f"{folder} is not a folder. Give the folder that holds the archives' sets.")
        self._training = sorted(folder.rglob("*_TRAIN.*")) if folder else []

    def find(self, name: str) -> tuple[Path, Path] | None:
        for stem in (name, PARTIAL_COPIES.get(name)):
            for suffix in SUFFIXES:
                for train in self._training:
                    test = train.with_name(f"{stem}_TEST{suffix}")
                    if train.name == f"{stem}_TRAIN{suffix}" and test.is_file():
                        return train, test
        return None

    def pool(self, name: str, cap: Cap) -> Pool | None:
        """The set, or a seeded subsample with the same shares of classes if it is over the cap."""
        if (paths := self.find(name)) is None:
            return None
        parts = [_read_labelled(path) for path in paths]
        X, y = [case for cases, _ in parts for case in cases], np.concatenate([labels for _, labels in parts])
        if len({cases[0].shape[1] for cases, _ in parts}) > 1:
            raise ValueError(f"{paths[0]} and {paths[1]} differ in their channels, so they are not one set.")
        count = min(len(X), cap.cases, cap.samples * len(X) // sum(map(len, X)))
        shuffled = np.lexsort((np.random.PCG64(SEED).random_raw(len(y)), y))
        kept = np.sort(shuffled[np.arange(count) * len(y) // count])
        cases = [X[case] for case in kept]
        digest = hashlib.sha256(repr((y[kept].tolist(), [case.shape for case in cases])).encode())
        digest.update(np.concatenate(cases).tobytes())
        return Pool(paths[0].name.partition("_TRAIN")[0], digest.hexdigest()[:12], len(y), cases, y[kept])


def _read_labelled(path: Path) -> tuple[list[Doubles], NDArray[Any]]:
    X, y = read_dataset(path)
    if y is None:
        raise ValueError(f"{path} has no labels, so it cannot be used for classification.")
    return list(as_collection(X, str(path), channels_first=False)), y

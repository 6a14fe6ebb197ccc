"""Reading the labelled sets that `classify` and `cluster` take."""

import argparse
from typing import TYPE_CHECKING, Any

from ..inputs.names import counted
from .messages import note

if TYPE_CHECKING:
    from ..inputs.collections import Collection

FILL_REMEDY = "--fill linear fills in missing values."


def read_set(path: str, args: argparse.Namespace) -> tuple[Any, Any]:
    """The file's cases and labels, as `read_dataset` gives them."""
    from .. import read_dataset

    given = {name: getattr(args, name) for name in ("fill", "header", "decimal", "encoding")}
    return read_dataset(path, **{name: value for name, value in given.items() if value is not None})


def checked_set(path: str, cases: Any, labels: Any) -> "Collection":
    """The cases, once they have proved to be whole series. It notes what was read."""
    from ..inputs.collections import as_collection

    collection = as_collection(cases, path, channels_first=False, remedy=FILL_REMEDY)
    if collection.lengths.max() == 1:
        raise ValueError(f"{path} has one sample in each row. A row should hold a label and then a whole series.")
    classes = "no labels" if labels is None else counted(len(set(labels)), "class", "classes")
    note(f"{path}: {describe_cases(collection)}, {classes}")
    return collection


def describe_cases(cases: "Collection") -> str:
    shortest, longest = cases.lengths.min(), cases.lengths.max()
    lengths = counted(longest, "sample") if shortest == longest else f"{shortest:,} to {longest:,} samples"
    return f"{counted(len(cases), 'case')} of {lengths}, {counted(cases.channels, 'channel')}"

"""Class labels of any type, as integer codes."""

import contextlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d


class Labels(NamedTuple):
    classes: NDArray[Any]
    """The distinct labels: sorted if they can be, and otherwise in order of first appearance."""
    codes: NDArray[np.intp]
    """Each case's position in `classes`."""


def as_labels(y: Any, count: int | None = None) -> Labels:
    """The labels of `count` cases."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None. Give each case a label.")
    labels = _as_array(y)
    if count is not None and len(labels) != count:
        raise ValueError(f"X has {count} cases but y has {len(labels)} labels. Give each case one label.")
    _require_classes(labels)
    try:
        return Labels(*np.unique(labels, return_inverse=True)) if labels.dtype != object else _encode(labels)
    except TypeError as error:
        raise TypeError(f"y must hold labels that can be hashed, such as numbers or text ({error}).") from error


def _as_array(y: Any) -> NDArray[Any]:
    if isinstance(y, list | tuple):
        kinds = {type(label) for label in y}
        mixed = len(kinds) > 1 and not all(issubclass(kind, int | float | np.number) for kind in kinds)
        if mixed or tuple in kinds:  # NumPy would turn mixed labels into text, and tuples into rows.
            return np.fromiter(y, dtype=object, count=len(y))
    labels = np.asarray(y)
    return labels if labels.ndim == 1 else column_or_1d(labels, warn=True)


def _require_classes(labels: NDArray[Any]) -> None:
    if labels.dtype.kind == "c":
        raise ValueError("Complex data not supported: y must hold class labels.")
    if labels.dtype == object:
        # pandas.NA compares to neither True nor False.
        missing = np.array([label is None or str(label == label) != "True" for label in labels], dtype=bool)
    else:
        missing = ~np.isfinite(labels) if labels.dtype.kind in "fmM" else np.zeros(0, dtype=bool)
    if missing.any():
        case = missing.argmax()
        raise ValueError(f"y has no label ({labels[case]}) for case {case}. Label that case or leave it out.")


def _encode(labels: NDArray[Any]) -> Labels:
    classes = list(dict.fromkeys(labels))
    with contextlib.suppress(TypeError):
        classes = sorted(classes)
    code_of = {label: code for code, label in enumerate(classes)}
    return Labels(np.fromiter(classes, dtype=object), np.array([code_of[label] for label in labels], dtype=np.intp))

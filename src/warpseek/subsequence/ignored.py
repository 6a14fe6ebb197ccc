"""The spans that a user tells a search to ignore."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.errors import Option, OptionError

Span = tuple[int, int]
Ignore = Span | Iterable[Span] | Mapping[Any, Span | Iterable[Span]]
Spans = NDArray[np.int64]
"""Shape (count, 2): sorted (start, stop) pairs that do not touch."""

_NAMES_SHOWN = 10


def as_ignored(ignore: Ignore | None, names: Sequence[Hashable]) -> list[Spans | None]:
    """The spans of each of the recordings that have these names."""
    if ignore is None:
        return [None] * len(names)
    if not isinstance(ignore, Mapping):
        spans = _as_spans(ignore)
        if spans is not None and len(names) > 1:
            raise ValueError(
                f"With several recordings, ignore must be a dict that says whose spans they are, but got {ignore!r}. "
                "For the first recording's, pass ignore={0: spans}."
            )
        return [spans] * len(names)
    named: dict[Hashable, list[int]] = defaultdict(list)
    for place, name in enumerate(names):
        named[name].append(place)
    gathered: list[list[Any]] = [[] for _ in names]
    for key, listed in ignore.items():
        by_position = [int(key)] if isinstance(key, Integral) and 0 <= int(key) < len(names) else []
        if not (places := named.get(key) or [*named.get(str(key), ()), *by_position]):
            shown = f"{list(names[:_NAMES_SHOWN])}{' and the rest' * (len(names) > _NAMES_SHOWN)}"
            raise ValueError(f"ignore has spans for {key!r}, which is not the name or position of any of {shown}.")
        if (spans := _as_spans(listed)) is not None:
            for place in places:
                gathered[place].extend(spans)
    return [_as_spans(spans) for spans in gathered]


def _as_spans(spans: Any) -> Spans | None:
    rule = " must hold (start, stop) pairs of sample positions, with 0 <= start < stop"
    try:
        array = np.array(list(spans))
    except (TypeError, ValueError):
        raise TypeError(f"ignore{rule}, but got {spans!r}.") from None
    if not len(array):
        return None
    if array.dtype.kind not in "iu" or array.ndim > 2 or array.shape[-1] != 2:
        raise TypeError(f"ignore{rule}, but got {spans!r}.")
    array = array.reshape(-1, 2).astype(np.int64)
    if (faults := array[(array[:, 0] < 0) | (array[:, 0] >= array[:, 1])]).size:
        raise OptionError(Option("ignore"), f"{rule}, but holds {tuple(faults[0].tolist())}.")
    return merge_spans(array)


def merge_spans(spans: NDArray[np.int64]) -> Spans:
    """The same samples as sorted spans that do not touch."""
    starts, stops = spans[spans[:, 0].argsort(kind="stable")].T
    stops = np.maximum.accumulate(stops)
    apart = starts[1:] > stops[:-1]
    return np.column_stack([starts[np.r_[True, apart]], stops[np.r_[apart, True]]])


def count_overlapping(spans: Spans, window_length: int, samples: int) -> int:
    """How many windows of a recording of so many samples overlap any of the spans."""
    stops = spans[:, 1].clip(max=max(0, samples - window_length + 1))
    starts = np.maximum(spans[:, 0] - window_length + 1, np.r_[0, stops[:-1]])
    return int((stops - starts).clip(0).sum())

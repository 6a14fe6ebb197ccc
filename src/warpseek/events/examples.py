"""A detection's examples: their labels, and the queries that they become."""

import math
import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..inputs.arrays import Doubles
from ..inputs.errors import Option, OptionError
from ..inputs.sources import Source
from ..sources.frames import is_frame
from ..sources.xarrays import is_xarray
from ..subsequence.api import unpadded
from ..subsequence.job import make_plan
from ..subsequence.options import Range
from ..subsequence.plan import Plan
from .options import DetectOptions, stretch_factors

DEFAULT_LABEL = "event"


class Examples(NamedTuple):
    """What events must know of the examples that are reported, which come first among the plan's queries."""

    labels: list[Hashable]
    lengths: list[int]
    """Each example's own, before any stretching."""
    owners: list[int]
    """For each reported query, the example that it is a length of."""
    paths: list[str]
    """The files that examples and counter-examples came from."""

    @classmethod
    def of(
        cls, labels: list[Hashable], samples: Iterable[Doubles], stretch: Range | None, paths: Iterable[Any] = ()
    ) -> "Examples":
        lengths = [len(each) for each in samples][: len(labels)]
        owners = [number for number, length in enumerate(lengths) for _ in lengths_tried(length, stretch)]
        return cls(labels, lengths, owners, list(map(str, paths)))


def name_examples(examples: Any, unlike: Any, channels_first: bool | None) -> tuple[dict[str, Any], list[Hashable]]:
    """Each example and then each counter-example, by what messages call it; and the label of each example."""
    named: dict[str, Any] = {}
    labels: list[Hashable] = []
    for label, group in (examples if isinstance(examples, Mapping) else {DEFAULT_LABEL: examples}).items():
        if label is None or not str(label).strip() or (isinstance(label, Real) and math.isnan(label)):
            raise ValueError(f"A label is empty: {label!r}. Give each kind of event a name.")
        if twins := [other for other in labels if str(other) == str(label)]:
            raise ValueError(f"The labels {twins[0]!r} and {label!r} would be written alike. Rename one, or join them.")
        listed = _as_list(group, "examples")
        if not listed and isinstance(examples, Mapping):
            raise ValueError(f"The label {label!r} has no examples. It needs at least one.")
        for example in listed:
            named[f"example {len(labels)}"] = example
            labels.append(label)
    if not labels:
        raise ValueError("examples is empty. It needs at least one example.")
    for number, example in enumerate([] if unlike is None else _as_list(unlike, "unlike")):
        named[f"counter-example {number}"] = example
    return {name: unpadded(example, name, channels_first) for name, example in named.items()}, labels


def _as_list(group: Any, name: str) -> list[Any]:
    """A list of examples, from that or from what can only be one example."""
    if isinstance(group, str | os.PathLike | Source) or is_frame(group) or is_xarray(group):
        return [group]
    if not isinstance(group, Iterable) or isinstance(group, Mapping):
        raise TypeError(f"{name} must hold a list of examples, but has a {type(group).__name__} in its place.")
    listed = list(group)
    if listed and all(isinstance(item, Real) for item in listed):
        return [group if hasattr(group, "__len__") else listed]
    if isinstance(group, np.ndarray) and group.ndim == 2 and group.shape[0] > group.shape[1]:
        raise ValueError(
            f"{name} has an array of shape {group.shape}, which may be one example or one in each row. "
            "Pass [array] for one, or list(array) for several."
        )
    return listed


def lengths_tried(length: int, stretch: Range | None) -> list[int]:
    return sorted({round(length * factor) for factor in stretch_factors(stretch)})


def plan_detection(examples: Mapping[str, Doubles], options: DetectOptions, reported: int) -> Plan:
    """All of `examples` after the first `reported` are counter-examples. `options` have their durations resolved."""
    if not options.measure.has_root:
        raise OptionError(
            Option("measure"),
            " must have squared costs and a root, so that scores of different lengths compare, but got "
            f"{options.measure}. Use dtw, euclidean or mdc.",
        )
    queries: dict[str, Doubles] = {}
    counter_examples = 0
    for number, (name, samples) in enumerate(examples.items()):
        lengths = lengths_tried(len(samples), options.stretch)
        if lengths[0] < min(2, len(samples)):
            raise OptionError(Option("stretch"), f" would shrink {name}, of {len(samples)} samples, to under 2.")
        for length in lengths:
            queries[name if length == len(samples) else f"{name} at {length} samples"] = _stretched(samples, length)
        counter_examples += len(lengths) * (number >= reported)
    plan = make_plan(queries, options)
    return replace(plan, k=options.k, overlap=options.overlap, counter_examples=counter_examples)


def _stretched(samples: Doubles, length: int) -> Doubles:
    """Linear interpolation that keeps both ends."""
    if length == len(samples):
        return samples
    places, known = np.linspace(0, len(samples) - 1, length), np.arange(len(samples))
    return np.column_stack([np.interp(places, known, channel) for channel in samples.T])

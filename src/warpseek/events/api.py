"""Finding and labelling every event that is like some examples."""

import os
from dataclasses import replace
from functools import partial
from typing import Any

from ..inputs.columns import Columns
from ..inputs.devices import Device, gpu_refusal
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.filling import Fill
from ..inputs.options import STANDARDIZED, Normalize, Window, as_normalization
from ..inputs.pauses import GivenMaxGap
from ..measures import Measure
from ..sources.rates import Resample
from ..subsequence.driver import run_search
from ..subsequence.ignored import Ignore
from ..subsequence.job import Job, prepare_job
from ..subsequence.options import Range
from ..subsequence.searched import Searched
from .auto import choose_threshold, measure_chance
from .examples import Examples, name_examples, plan_detection
from .options import DetectOptions, MaxScore
from .result import Events, Threshold, select_events


def detect(
    examples: Any,
    series: Any,
    *,
    unlike: Any = None,
    max_score: MaxScore | None = None,
    k: int | None = None,
    stretch: Range | None = None,
    overlap: float = 0.5,
    amplitude: Range | None = None,
    window: Window | Duration = 0.05,
    measure: str | Measure = "dtw",
    normalize: Normalize = True,
    ignore: Ignore | None = None,
    max_gap: GivenMaxGap = "auto",
    fill: Fill | None = None,
    resample: Resample | None = None,
    columns: Columns | None = None,
    join: bool = False,
    channels_first: bool | None = None,
    device: Device = "cpu",
    threads: int | None = None,
    progress: bool = False,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Events:
    """Every stretch of `series` that is like one of the examples, with that example's label.

    A window's score is its distance from an example over √(length × channels). Windows are taken best first, each
    unless it overlaps too much with one already taken. The options that are not listed here are those of `search`.

    Args:
        examples: A list of examples of any lengths, or a dict of such lists by label. Each is what `search` takes as a
            query. A list's events are all labelled "event".
        series: As in `search`.
        unlike: A list of counter-examples. They compete for windows as the examples do, and are not reported.
        max_score: The greatest score of an event, inclusive, or "auto" to choose it from the scores. That is the
            default without `k`, and needs `normalize=True`.
        k: Keep only the best so many events.
        stretch: (low, high). Try each example at its length times each power of 1.1 in this range.
        overlap: The share of the shorter one's samples that two events may have in common.
        amplitude: (low, high). Only windows whose deviation is within these multiples of an example's can match it.

    >>> up, down = [0, 1, 2, 3, 9], [9, 3, 2, 1, 0]
    >>> events = ws.detect({"up": [up], "down": [down]}, [*down, 5, 5, *up, 5, 4, *down], max_score=0.1)
    >>> events.starts, events.labels
    (array([ 0,  7, 14]), array(['down', 'up', 'down'], dtype=object))
    """
    if device == "cuda":
        raise gpu_refusal("does not detect events")
    options = DetectOptions.of(locals())
    is_auto = options.max_score == "auto" or (max_score is None and k is None)
    if is_auto and as_normalization(normalize) != STANDARDIZED:
        rule = "A threshold can be chosen only for z-normalised windows. With "
        remedy = ", give a number as ", Option("max_score"), ", or give ", Option("k"), "."
        raise OptionError(rule, Option("normalize", normalize), *remedy)
    named, labels = name_examples(examples, unlike, channels_first)
    job = prepare_job(named, series, options, partial(plan_detection, reported=len(labels)))
    paths = [path for each in job.given for path in each.paths]
    described = Examples.of(labels, (each.samples for each in job.given), options.stretch, paths)
    if not is_auto:
        return _find_events(job, described)
    if flat := [each.name for each in job.given[: len(labels)] if (each.samples == each.samples[0]).all()]:
        raise OptionError(
            f"No threshold can be chosen, since {flat[0]} is flat. Give one as ", Option("max_score"), "."
        )
    chance = measure_chance(job.plan)
    # The choice needs every event under the initial threshold, however few are wanted.
    job = job._replace(plan=replace(job.plan, k=None), options=replace(options, max_score=chance.initial))
    events = _find_events(job, described)
    rivals = job.plan.counter_examples > 0 or len(set(labels)) > 1
    return events._under(choose_threshold(events.scores, events.amplitudes, events.examples, chance, rivals), options.k)


def _find_events(job: Job, examples: Examples) -> Events:
    state = run_search(job)
    windows, threshold = select_events(state.selectors[0]), Threshold(job.options.threshold)
    return Events(windows, Searched.of(job, state), sum(state.done), state.counts[0], examples, threshold)

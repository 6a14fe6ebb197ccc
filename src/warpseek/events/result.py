"""A detection's result."""

import math
import os
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.names import counted, printable
from ..inputs.options import as_count
from ..inputs.sources import Source
from ..kernels.selection import AMPLITUDE, QUERY, SCORE, START
from ..sources.durations import in_samples
from ..subsequence.driver import run_search
from ..subsequence.rankings import Windows, floats_of
from ..subsequence.result import Result, require_version
from ..subsequence.searched import Searched
from ..subsequence.selection import Selector
from .examples import Examples
from .options import DetectOptions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STATE_VERSION = 1

_LOOK_BEYOND = 1.5  # A picture shows the scores up to so many times a threshold that the user chose.
_LABELS_NAMED = 10


class Event(NamedTuple):
    """The window `series[start:stop]`, the example that it is most like, and its time and recording if known.

    >>> ws.detect({"up": [[0, 1, 2, 9]]}, [5, 0, 2, 4, 18, 5], k=1)[0]
    Event(start=1, stop=5, label='up', score=0.0, example=0, amplitude=2.0, time=None, source=None)
    """

    start: int
    stop: int
    label: Hashable
    score: float
    example: int
    amplitude: float
    time: Any = None
    source: Hashable = None


class Threshold(NamedTuple):
    value: float
    at_break: bool | None = None
    """Whether it was chosen at a clear break in the scores, or None if the user chose it."""


def select_events(selector: Selector) -> Windows:
    """All that a selector holds at the end of a search, in order of start."""
    windows = selector.finish()
    return windows[np.lexsort((windows[:, QUERY], windows[:, START]))]


class Events(Result[Event]):
    """Events as parallel arrays, in order of start. Indexing gives an `Event`, and a slice or a mask gives `Events`.

    >>> events = ws.detect({"up": [[0, 1, 2, 9]], "down": [[9, 2, 1, 0]]}, [9, 2, 1, 0, 5, 5, 0, 2, 4, 18], k=2)
    >>> events.starts, events.stops, events.scores, events.amplitudes
    (array([0, 6]), array([ 4, 10]), array([0., 0.]), array([1., 2.]))
    >>> events[events.labels == "up"].starts
    array([6])
    """

    _noun, _make_row = "event", Event._make

    def __init__(
        self,
        windows: Windows,
        searched: Searched,
        samples: int,
        counts: Integers,
        examples: Examples,
        threshold: Threshold,
        beyond: Windows | None = None,
    ) -> None:
        super().__init__(windows, searched, 0, samples, counts)
        self._examples, self._threshold = examples, threshold
        self._beyond = beyond  # The windows that an automatic threshold left out, which a picture shows.

    def _with(self, windows: Windows) -> Self:
        shared = self._searched, self._samples, self._counts, self._examples, self._threshold, self._beyond
        return type(self)(windows, *shared)

    def _under(self, threshold: Threshold, k: int | None) -> Self:
        """The best k of those within a lower threshold. Selection takes the best first, so it would find the same."""
        best = self._searched.plan.rankings[0].order(self._windows)[:k]
        is_kept = np.zeros(len(self), np.bool_)
        is_kept[best] = self.scores[best] <= threshold.value
        kept = self[is_kept]
        kept._threshold, kept._beyond = threshold, self._windows[~is_kept]
        return kept

    def _queries(self) -> Integers:
        return self._windows[:, QUERY]

    @property
    def max_score(self) -> float:
        """The threshold that was used, whether given or chosen. It is infinite if only `k` was given."""
        return self._threshold.value

    @property
    def clear_break(self) -> bool | None:
        """Whether the scores had a clear break at which to put `max_score`. None unless that was "auto"."""
        return self._threshold.at_break

    @cached_property
    def scores(self) -> Doubles:
        """Each event's distance over √(length × channels): the root mean square difference of a value."""
        return floats_of(self._windows, SCORE).copy()

    @cached_property
    def examples(self) -> Integers:
        """The example that each event is most like, counted from 0 through all labels in the order given."""
        return np.take(self._examples.owners, self._queries())

    @cached_property
    def labels(self) -> NDArray[np.object_]:
        """The label of each event's example."""
        labels = self._examples.labels
        return np.fromiter(labels, object, len(labels))[self.examples]

    @cached_property
    def amplitudes(self) -> Doubles:
        """Each event's deviation as a multiple of its example's."""
        return floats_of(self._windows, AMPLITUDE).copy()

    def _row_fields(self) -> Sequence[NDArray[Any] | None]:
        return (
            self.starts,
            self.stops,
            self.labels,
            self.scores,
            self.examples,
            self.amplitudes,
            self.times,
            self.sources,
        )

    def columns(self) -> dict[str, NDArray[Any]]:
        """`start`, `stop`, `label`, `score`, `example` and `amplitude`, with `source` and `time` if there are any."""
        fields = dict(zip(Event._fields, self._row_fields(), strict=True))
        names = ("source", "start", "stop", "time", "label", "score", "example", "amplitude")
        return {name: column for name in names if (column := fields[name]) is not None}

    def marks(self, sample: int | Duration) -> Integers:
        """Where one sample of the examples falls in each event, by the event's warping path. It reads the series again.

        Where the path pairs it with several samples, the mark is the nearest in value, and the earliest of equals.

        Args:
            sample: A place in every example, counted from 0 at its own length, or a time from its start.

        >>> ws.detect([[0, 9, 0, 0]], [5, 0, 0, 9, 0, 5], window=1, k=1).marks(1)
        array([3])
        """
        point = place_mark(sample, self._examples.lengths, self._searched.sources)
        marks, plan, queries = self.starts.copy(), self._searched.plan, self._queries()
        for row, values in self._read():
            query, own_length = plan.queries[queries[row]], self._examples.lengths[self.examples[row]]
            place = round(point * (len(query) - 1) / max(own_length - 1, 1))
            path = self._align(queries[row], values).path
            paired = path[path[:, 0] == place, 1]
            if len(paired) > 1:
                differences = self._normalized(values)[paired] - self._normalized(query)[place]
                paired = paired[np.square(differences).sum(axis=1).argmin() :]
            marks[row] += paired[0]
        return marks

    def write(self, path: str | os.PathLike[str], *, mark: int | Duration | None = None) -> None:
        """Save the events as annotations. No input is replaced, and nor are a recording's own annotations.

        Args:
            path: Its ending chooses the format: .csv, .edf for EDF+, .txt for Audacity's labels, and any other, such
                as .wsk, for WFDB.
            mark: Write each event as one point, where this sample of its example falls, as in `marks`.

        >>> ws.detect({"up": [[0, 1, 2, 9]]}, [5, 0, 2, 4, 18, 5], k=1).write("events.csv", mark=3)
        >>> print(open("events.csv").read())
        start,stop,label,score,example,amplitude,mark
        1,5,up,0.0,0,2.0,4
        """
        from .export import write_events

        write_events(self, path, None if mark is None else self.marks(mark))

    def plot(self) -> "Figure":
        """Draw where the events lie, their scores with the threshold, each label's shape, and the borderline cases.

        It reads the series again. If the threshold was not "auto", it also searches again, for the scores beyond it.
        """
        from .picture import draw_events

        return draw_events(self, self._left_out())

    def _left_out(self) -> Self:
        """Windows that would have been events under a higher threshold."""
        if self._beyond is not None or not self._searched.is_repeatable:
            return self._with(self._windows[:0] if self._beyond is None else self._beyond)
        edge = self.max_score if self._searched.plan.k is None else float(self.scores.max(initial=0))
        wider = select_events(self._search_again(None, _LOOK_BEYOND * edge)) if edge < math.inf else self._windows
        if not (floats_of(wider, SCORE) > edge).any() and edge < math.inf:  # The next are far off, but still telling.
            wider = select_events(self._search_again(len(wider) + 3, math.inf))
        return self._with(wider[floats_of(wider, SCORE) > edge])

    def _search_again(self, k: int | None, max_score: float) -> Selector:
        job = self._searched.job_for(replace(self._searched.plan, k=k), DetectOptions, max_score=max_score)
        return run_search(job).selectors[0]

    def summary(self) -> str:
        """How many events each label has, and how the threshold was chosen if it was "auto".

        >>> ws.detect({"up": [[0, 1, 2, 9]], "down": [[9, 2, 1, 0]]}, [5, 0, 2, 4, 18, 5], max_score=0.1).summary()
        '1 event (up 1, down 0) with scores up to 0.1.'
        """
        totals = Counter(dict.fromkeys(self._examples.labels, 0))
        totals.update(self.labels.tolist())
        text = counted(len(self), "event")
        if 1 < len(totals) <= _LABELS_NAMED:
            text += f" ({', '.join(f'{printable(label)} {count:,}' for label, count in totals.items())})"
        if self.max_score < math.inf:
            text += f" with scores up to {self.max_score:g}"
        if self.clear_break:
            return f"{text}, a threshold chosen at a break in the scores."
        return f"{text}." + " The scores show no clear break, so check that threshold." * (self.clear_break is not None)

    def _caption(self, shown: int) -> str:
        shortened = f"The first {shown} are shown." * (shown < len(self))
        return " ".join(filter(None, (self.summary(), self.stats.remark(), shortened)))

    def __getstate__(self) -> dict[str, Any]:
        own = {"examples": self._examples._asdict(), "threshold": self._threshold._asdict(), "beyond": self._beyond}
        return {"version": STATE_VERSION, **self._state(), **own}

    def __setstate__(self, state: dict[str, Any]) -> None:
        require_version(state, STATE_VERSION, "result")
        self._restore(state)
        self._examples, self._threshold = Examples(**state["examples"]), Threshold(**state["threshold"])
        self._beyond = state["beyond"]


def place_mark(sample: int | Duration, lengths: Sequence[int], sources: Sequence[Source]) -> int:
    """A mark as a sample that examples of all these lengths have."""
    point = as_count(in_samples(sample, "mark", sources, least=0), "mark", least=0)
    if lengths and point >= min(lengths):
        raise OptionError(
            Option("mark", sample), f" is sample {point:,}, past the end of an example of {min(lengths):,} samples."
        )
    return point

"""Detecting events in a live stream."""

from collections.abc import Hashable, Iterator
from typing import Any

from ..inputs.arrays import Doubles
from ..inputs.durations import Duration
from ..inputs.errors import Option, OptionError
from ..inputs.filling import Fill
from ..inputs.options import Normalize, Window
from ..inputs.pauses import GivenMaxGap
from ..inputs.sources import Source
from ..measures import Measure
from ..subsequence.live import LiveSearch, open_live
from ..subsequence.options import Range
from ..subsequence.rankings import Windows
from ..subsequence.result import require_version
from ..subsequence.searched import Searched
from .examples import Examples, name_examples, plan_detection
from .options import DetectOptions
from .result import Events, Threshold

STATE_VERSION = 1


class Detector(LiveSearch[Events]):
    """Reports each event in a stream once, as soon as nothing still to come can displace it.

    Whatever the chunks, the events are those of `detect(examples, whole_stream, max_score=...)`, in order of start.
    A detector pickles, and its copy carries on from the same sample. The options that are not listed here are those
    of `detect` and `Monitor`.

    Args:
        examples: A list of examples, or a dict of such lists by label.
        max_score: The greatest score of an event, inclusive. `detect(...).max_score` on a recording suggests one.
        unlike: A list of counter-examples.

    >>> detector = ws.Detector({"up": [[0, 1, 2, 9]], "down": [[9, 2, 1, 0]]}, max_score=0.1)
    >>> detector.push([9, 2, 1, 0, 5, 5, 0, 1, 2, 9]).labels, detector.flush().labels
    (array(['down'], dtype=object), array(['up'], dtype=object))
    """

    def __init__(
        self,
        examples: Any,
        *,
        max_score: float,
        unlike: Any = None,
        stretch: Range | None = None,
        overlap: float = 0.5,
        amplitude: Range | None = None,
        window: Window | Duration = 0.05,
        measure: str | Measure = "dtw",
        normalize: Normalize = True,
        max_gap: GivenMaxGap = "auto",
        fill: Fill | None = None,
        channels_first: bool | None = None,
    ) -> None:
        self._open(examples, unlike, DetectOptions.of(locals()))

    def _open(self, examples: Any, unlike: Any, options: DetectOptions, stream: Source | None = None) -> Source:
        """Returns the stream with the examples' channels."""
        if not isinstance(options.max_score, float):
            raise OptionError(
                Option("max_score"),
                " must be a number for a live stream, whose scores are not known until it ends. "
                "Run detect on a recording to choose one.",
            )
        named, labels = name_examples(examples, unlike, options.channels_first)
        samples, channels, options, stream = open_live(named, options, stream)
        self._plan_for(samples, labels, channels, options)
        return stream

    def _plan_for(
        self, samples: dict[str, Doubles], labels: list[Hashable], channels: Any, options: DetectOptions
    ) -> None:
        self._given, self._examples = samples, Examples.of(labels, samples.values(), options.stretch)
        self._begin(plan_detection(samples, options, len(labels)), channels, options)

    def _result(self, windows: Windows, searched: Searched) -> Events:
        threshold = Threshold(self._options.threshold)
        return Events(windows, searched, self._buffer.stop, self._counts, self._examples, threshold)

    def __getstate__(self) -> dict[str, Any]:
        return {"version": STATE_VERSION, "examples": self._given, "labels": self._examples.labels, **self._state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        require_version(state, STATE_VERSION, "detector")
        self._plan_for(state["examples"], state["labels"], state["channels"], DetectOptions.of(state["options"]))
        self._restore(state)


def watch(examples: Any, unlike: Any, stream: Source, options: DetectOptions) -> tuple[Detector, Iterator[Events]]:
    """A detector for a source, and its events as they settle, until the source ends."""
    detector = Detector.__new__(Detector)
    return detector, detector._follow(detector._open(examples, unlike, options, stream))

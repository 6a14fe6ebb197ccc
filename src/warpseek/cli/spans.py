"""Stretches of a recording, written START..STOP in samples or in times."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..inputs.names import counted

if TYPE_CHECKING:
    from ..inputs.sources import Source
    from ..sources.recording import Recording


class Span(NamedTuple):
    start: str
    stop: str

    def __str__(self) -> str:
        return f"{self.start}..{self.stop}"


def span(text: str) -> Span:
    ends = [end.strip() for end in text.split("..")]
    if len(ends) != 2 or not all(ends) or "..." in text:
        raise argparse.ArgumentTypeError(
            f"expected START..STOP, such as 100..250, 27s..28.5s or 2024-05-01..2024-05-02, but got {text!r}"
        )
    return Span(*ends)


def locate(span: Span, parts: Sequence["Recording"], flag: str) -> tuple[int, int]:
    """The span in samples of the recording made of `parts`. Two whole numbers are samples, and all else is times."""
    if span.start.isdecimal() and span.stop.isdecimal():
        start, stop = int(span.start), int(span.stop)
    else:
        start, stop = _position(span.start, parts), _position(span.stop, parts)
    if start >= stop:
        raise ValueError(
            f"{flag} {span} holds no sample of {parts[0].name}: it starts at sample {start:,} and stops at {stop:,}."
        )
    return start, stop


def _position(time: str, parts: Sequence["Recording"]) -> int:
    if len(parts) > 1 and parts[0].rate and not parts[0].has_times:  # Only the first part's clock starts at 0.
        from ..files.reader import blame
        from ..sources.moments import sample_at

        with blame(parts[0].name, "a series"):
            return min(sample_at(time, parts[0].rate), sum(map(len, parts)))
    return sum(part.position(time) for part in parts)


def cut(span: Span, parts: Sequence["Recording"], noun: str = "query") -> tuple["Source", tuple[int, int]]:
    """The span as a query, which keeps its channels' names and its rate, and its place in samples."""
    from ..sources.arrays import ArraySource
    from ..sources.joined import JoinedSource
    from ..sources.opening import conform

    flag = "--query-span" if noun == "query" else f"The {noun}"
    start, stop = locate(span, parts, flag)
    whole = JoinedSource([conform(part, parts[0]) for part in parts]) if len(parts) > 1 else parts[0]
    values = whole.read(start, stop).values
    if len(values) < stop - start:
        length = counted(sum(map(len, parts)), "sample")
        raise ValueError(f"{flag} {span} runs past the end of {whole.name}, which has {length}.")
    query = ArraySource(values, f"the {noun} {span}", channels_first=False)
    query.channels, query.rate = whole.channels, whole.rate
    return query, (start, stop)

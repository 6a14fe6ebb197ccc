"""The two files that `distance` and `align` compare."""

import argparse
from typing import TYPE_CHECKING, Any

from .messages import note
from .options import add_comparison
from .reading import add_reading, open_series, require_one_stream

if TYPE_CHECKING:
    from ..sources.recording import Recording


def add_pair(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="a file that holds one series, or - for standard input")
    parser.add_argument("b", metavar="B", help="another, of any length")
    add_comparison(parser)
    add_reading(parser)


def open_pair(args: argparse.Namespace) -> list["Recording"]:
    require_one_stream([args.a, args.b])
    return [open_series(path, args) for path in (args.a, args.b)]


def load_pair(
    pair: list["Recording"], args: argparse.Namespace, options: dict[str, Any]
) -> tuple[Any, Any, tuple[str, ...] | None]:
    """Both series, with corresponding channels and lengths that suit the measure, and those channels' names.

    A window in `options` that is a duration is replaced by its number of samples.
    """
    from ..compare.pair import require_path
    from ..inputs.arrays import as_series
    from ..measures import as_measure
    from ..sources.durations import in_samples
    from ..sources.opening import load_samples, match_channels

    # Channels are chosen from the file that has more of them, as a search chooses them from its series.
    if pair[0].channel_count > pair[1].channel_count:
        (b,), (a,) = match_channels(pair[1:], pair[:1], args.columns)
    else:
        (a,), (b,) = match_channels(pair[:1], pair[1:], args.columns)
    options["window"] = in_samples(options["window"], "window", [a, b], least=0)
    x, y = (as_series(load_samples(side), side.name, False, padded=True) for side in (a, b))
    # The library checks these too, but knows the series only as x and y.
    measure = as_measure(options["measure"], options["window"], options.get("relax"))
    measure.require_length(len(x), a.name)
    measure.require_length(len(y), b.name)
    measure.require_comparable(len(x), a.name, len(y), b.name)
    require_path(measure, len(x), a.name, len(y), b.name)
    for recording in pair:
        note(recording.summary())
    return x, y, a.channels or b.channels

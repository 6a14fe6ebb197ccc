"""Read a live stream on standard input, and print a line for each match as soon
as no better overlapping one can follow.

The matches are those that `warpseek search --max-distance` would find in the
whole stream. Try that on a recording first, to choose the distance.

With --like in place of QUERY, it reports labelled events instead: those that
`warpseek detect --max-score` would find."""

import argparse
import sys
from typing import Any

from ..inputs.errors import Option, OptionError
from .examples import add_examples, by_label, detection_options, places_of
from .messages import as_flag, note
from .options import add_comparison, add_format, add_matching
from .output import as_cells, write_rows
from .reading import add_reading, open_query, open_series, require_one_stream
from .searching import search_options
from .spans import Span

EXAMPLES = """\
sensor | warpseek watch pattern.csv --max-distance 2.5
sensor | warpseek watch --like walk=a.csv --like stairs=b.csv --max-score 0.4
tail -n +1 -f log.csv | warpseek watch fault.csv --max-distance 3 --format jsonl"""

# A table's later rows are not known yet, so its columns leave them room.
COLUMN_WIDTH = 12


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s QUERY --max-distance D [options]\n       %(prog)s --like [LABEL=]FILE ... --max-score S [options]"
    )
    parser.add_argument("query", nargs="?", metavar="QUERY", help="the file that holds the pattern")
    add_matching(parser)
    add_examples(parser.add_argument_group("events, in place of QUERY"), live=True)
    add_format(parser)
    add_comparison(parser, searching=True)
    add_reading(parser, query=True)


def _check_kind(args: argparse.Namespace) -> None:
    """A watch is either for one query's matches or for events, and each has flags of its own."""
    if (args.query is None) == (not args.like):
        raise ValueError("Give either a QUERY with --max-distance, or examples with --like and --max-score.")
    given = {name for name, value in vars(args).items() if value not in (None, [])}
    kind, needed = ("--like", "max_score") if args.like else ("a QUERY", "max_distance")
    foreign = {"max_distance", "exclusion"} if args.like else {"max_score", "unlike", "stretch", "overlap"}
    if given & foreign:
        raise OptionError("", Option(min(given & foreign)), f" does not go with {kind}.")
    if needed not in given:
        raise OptionError("", Option(needed), f" is required with {kind}, since a stream has no best until it ends.")
    for place in places_of(args):
        if isinstance(place, Span):
            raise ValueError(f"A live stream has no span {place} yet. Save the example as a file.")


def _begin(args: argparse.Namespace, opened: dict[Any, Any], stream: Any, options: dict[str, Any]) -> tuple[Any, Any]:
    if args.like:
        from ..events import detector
        from ..events.options import DetectOptions

        return detector.watch(*by_label(args, opened), stream, DetectOptions.of(options | detection_options(args)))
    from ..subsequence import monitor
    from ..subsequence.options import SearchOptions

    return monitor.watch(opened[args.query], stream, SearchOptions.of(options))


def run(args: argparse.Namespace) -> None:
    _check_kind(args)
    paths: list[Any] = places_of(args) if args.like else [args.query]
    require_one_stream([*paths, "-"])
    options = search_options(args)
    opened = {path: open_query(path, args, beside="-") for path in paths}
    if sys.stdin.isatty():
        note("Waiting for samples on standard input. Ctrl-D ends it.")
    stream = open_series("-", args)
    header = True
    monitor, settled = _begin(args, opened, stream, options)
    for matches in settled:
        cells = as_cells(matches.columns(), [stream], args.format, live=True)
        write_rows(cells, args.format, header=header, width=COLUMN_WIDTH)
        sys.stdout.flush()
        header = False
    note(stream.summary())
    if remark := monitor.stats.remark(as_flag):
        note(remark)
    if header:
        note("No event." if args.like else "No match.")
        titles = ["start", "stop", *["time"] * bool(stream.has_times or stream.rate)]
        titles += ["label", "score", "example", "amplitude"] if args.like else ["distance"]
        write_rows(dict.fromkeys(titles, ()), args.format)

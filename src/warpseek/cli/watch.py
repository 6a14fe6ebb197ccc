"""Read a live stream on standard input, and print a line for each match as soon
as no better overlapping one can follow.

The matches are those that `warpseek search --max-distance` would find in the
whole stream. Try that on a recording first, to choose the distance."""

import argparse
import sys

from .messages import as_flag, note
from .options import add_comparison, add_format, add_matching, comparison
from .output import write_rows
from .reading import add_reading, open_query, open_series, require_one_stream
from .results import as_cells
from .search import search_options

EXAMPLES = """\
sensor | warpseek watch pattern.csv --max-distance 2.5
tail -n +1 -f log.csv | warpseek watch fault.csv --max-distance 3 --format jsonl"""

# A table's later rows are not known yet, so its columns leave them room.
COLUMN_WIDTH = 12


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="the file that holds the pattern")
    add_matching(parser, threshold_required=True)
    add_format(parser)
    add_comparison(parser, searching=True)
    add_reading(parser, query=True)


def run(args: argparse.Namespace) -> None:
    require_one_stream([args.query, "-"])
    comparing = comparison(args)
    query = open_query(args.query, args, beside="-")
    if sys.stdin.isatty():
        note("Waiting for samples on standard input. Ctrl-D ends it.")
    from ..subsequence.monitor import watch
    from ..subsequence.options import SearchOptions

    stream = open_series("-", args)
    header = True
    monitor, settled = watch(query, stream, SearchOptions.of(search_options(args) | comparing))
    for matches in settled:
        write_rows(
            as_cells(matches.columns(), [stream], args.format, live=True),
            args.format,
            header=header,
            width=COLUMN_WIDTH,
        )
        sys.stdout.flush()
        header = False
    note(stream.summary())
    if remark := monitor.stats.remark(as_flag):
        note(remark)
    if header:
        note("No match.")
        titles = ["start", "stop", *["time"] * bool(stream.has_times or stream.rate), "distance"]
        write_rows(dict.fromkeys(titles, ()), args.format)

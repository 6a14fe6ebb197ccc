"""What `motifs` and `discords` share."""

import argparse
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..files.output import check_outputs
from ..inputs.errors import Option
from .messages import as_flag, note
from .options import add_comparison, add_format, add_max_gap, add_plot, comparison, count, length
from .output import check_figure, save_figure, write_rows
from .reading import add_reading, note_summaries, open_all, require_one_stream
from .results import as_cells
from .search import add_running, search_options
from .spans import locate, span

if TYPE_CHECKING:
    from ..selfjoin.results import Discords, Motifs


def add_flags(parser: argparse.ArgumentParser, noun: str, *, normalize: str) -> argparse._ArgumentGroup:
    """Returns the group that says what to find."""
    parser.usage = "%(prog)s SERIES... --length N [options]"
    parser.add_argument("files", nargs="+", metavar="SERIES", help="the recordings, which are ranked together")
    group = parser.add_argument_group("what to find")
    add = group.add_argument
    add("--length", type=length, required=True, metavar="N", help="of a window: samples (256) or a time (2s, 1d)")
    add("-k", type=count, default=3, metavar="N", help=f"how many {noun}s (default: 3)")
    add("--other", action="append", default=[], metavar="FILE", help="seek neighbours only there; repeat it for more")
    add("--exclusion", type=length, metavar="N", help="the least spacing of two windows' starts (default: the length)")
    add("--ignore", type=span, action="append", default=[], metavar="A..B", help="skip a span of the first recording")
    add("--join", action="store_true", help="the recordings are consecutive parts of one")
    add_max_gap(group)
    add_comparison(parser, searching=True)
    parser.set_defaults(normalize=normalize)
    output = parser.add_argument_group("output")
    add_format(output)
    add_plot(output)
    output.add_argument("--stats", action="store_true", help="report the time taken")
    add_running(parser, cluster=noun == "motif")
    add_reading(parser, groups=True)
    return group


def find(args: argparse.Namespace, noun: str, finder: Callable[..., "Motifs | Discords"], **own: Any) -> None:
    require_one_stream([*args.files, *args.other])
    series, other = open_all(args.files, args), open_all(args.other, args)
    inputs = list({path for recording in (*series, *other) for path in recording.paths})
    if args.plot:
        check_figure(args.plot, inputs)
    check_outputs([Option("plot", args.plot), Option("checkpoint", args.checkpoint)], inputs)

    ignored = [locate(item, series[: None if args.join else 1], "--ignore") for item in args.ignore]
    options = search_options(args) | comparison(args) | own | {"ignore": {0: ignored} if ignored else None}
    first, second = (side[0] if len(side) == 1 and not args.group_by else side or None for side in (series, other))
    began = time.perf_counter()
    result = finder(first, args.length, other=second, **options)
    seconds = time.perf_counter() - began

    note_summaries([*series, *other], args)
    why = result.remark(lambda option: as_flag(option, ["--n-neighbors"]))
    if remark := " ".join(filter(None, [f"No {noun}s." * (not len(result)), why])):
        note(remark)
    if args.stats:
        note(f"{seconds:,.3f} s in all, with reading and loading the kernels")
    ranks = {"rank": list(range(1, len(result) + 1))} if args.format == "table" else {}
    columns = result.columns()
    theirs = {name.removeprefix("neighbor_"): columns[name] for name in columns if name.startswith("neighbor_")}
    cells = as_cells(columns, series, args.format)
    cells |= {f"neighbor_{name}": column for name, column in as_cells(theirs, other or series, args.format).items()}
    try:
        if args.plot:
            save_figure(result.plot(), args.plot, inputs)
    finally:  # A picture that fails must not cost the results.
        write_rows(ranks | cells, args.format)

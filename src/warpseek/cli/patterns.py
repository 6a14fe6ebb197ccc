"""What `motifs` and `discords` share."""

import argparse
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .messages import as_flag, note
from .options import Group, add_comparison, add_max_gap, count, length
from .output import as_cells, check_files, save_figure, write_rows
from .reading import add_reading, note_summaries, open_all, paths_of, require_one_stream
from .searching import add_ignore, add_output, add_running, ignored_spans, one_or_all, report_stats, search_options

if TYPE_CHECKING:
    from ..selfjoin.results import Discords, Motifs


def add_flags(parser: argparse.ArgumentParser, noun: str, *, normalize: str) -> Group:
    """Returns the group that says what to find."""
    parser.usage = "%(prog)s SERIES... --length N [options]"
    parser.add_argument("files", nargs="+", metavar="SERIES", help="the recordings, which are ranked together")
    group = parser.add_argument_group("what to find")
    add = group.add_argument
    add("--length", type=length, required=True, metavar="N", help="of a window: samples (256) or a time (2s, 1d)")
    add("-k", type=count, default=3, metavar="N", help=f"how many {noun}s (default: 3)")
    add("--other", action="append", default=[], metavar="FILE", help="seek neighbours only there; repeat it for more")
    add("--exclusion", type=length, metavar="N", help="the least spacing of two windows' starts (default: the length)")
    add_ignore(group)
    add_max_gap(group)
    add_comparison(parser, searching=True)
    parser.set_defaults(normalize=normalize)
    add_output(parser, stages=False)
    add_running(parser, cluster=noun == "motif")
    add_reading(parser, groups=True)
    return group


def find(args: argparse.Namespace, noun: str, finder: Callable[..., "Motifs | Discords"], **own: Any) -> None:
    require_one_stream([*args.files, *args.other])
    series, other = open_all(args.files, args), open_all(args.other, args)
    inputs = paths_of([*series, *other])
    check_files([args.plot], inputs, checkpoint=args.checkpoint)

    options = search_options(args) | own | {"ignore": ignored_spans(series, args)}
    began = time.perf_counter()
    result = finder(one_or_all(series, args), args.length, other=one_or_all(other, args) if other else None, **options)
    seconds = time.perf_counter() - began

    note_summaries([*series, *other], args)
    why = result.remark(lambda option: as_flag(option, ["--n-neighbors"]))
    if remark := " ".join(filter(None, [f"No {noun}s." * (not len(result)), why])):
        note(remark)
    if args.stats:
        report_stats({}, seconds)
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

"""Find the stretches of long recordings that are most like a short query, even
where they run faster or slower. The search is exact.

Matches are printed best first. Starts count from 0, and stops are exclusive.
A file may be CSV or other text, Parquet, Feather, Excel, NumPy, audio, WFDB,
EDF, HDF5, netCDF, MATLAB, FASTA or raw binary, and - is standard input."""

import argparse
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..inputs.names import counted
from .messages import as_flag, note
from .options import add_comparison, add_matching, count
from .output import as_cells, check_files, save_figure, write_rows
from .reading import add_reading, note_summaries, paths_of
from .searching import (
    add_ignore,
    add_output,
    add_running,
    cut_spans,
    ignored_spans,
    one_or_all,
    open_inputs,
    report_stats,
    search_options,
)
from .spans import span

if TYPE_CHECKING:
    from ..sources.recording import Recording
    from ..subsequence.matches import Matches

EXAMPLES = """\
warpseek search beat.csv ecg.edf -k 10 --plot beats.png
warpseek search --query-span 9716..9844 100.hea --columns MLII --max-distance 2
warpseek search --query-span 2024-05-01..2024-05-02 power.csv -k 5 --max-gap 2h
warpseek search --query wave.csv --query shake.csv day1.csv day2.csv --format csv"""

_MOST_CELLS_AGAIN = 10**11  # The size of a second search: some tens of millions of windows of a short query.


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s QUERY SERIES... [options]\n       %(prog)s (--query FILE | --query-span A..B)... SERIES... [options]"
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help="the QUERY, then the recordings to rank together")
    group = parser.add_argument_group("what to find")
    queries: dict[str, Any] = {"dest": "queries", "action": "append", "default": []}
    group.add_argument("--query", metavar="FILE", help="a query's file; repeat it for several", **queries)
    group.add_argument(
        "--query-span",
        type=span,
        metavar="A..B",
        help="cut a query from the first recording, by samples or times, and ignore that span",
        **queries,
    )
    group.add_argument("-k", type=count, metavar="N", help="the N best matches (default: the best one)")
    add_matching(group)
    add_ignore(group)
    add_comparison(parser, searching=True)
    add_output(parser)
    add_running(parser, gpu=True)
    add_reading(parser, query=True, groups=True)


def run(args: argparse.Namespace) -> None:
    from .. import search_many

    places, paths = (args.queries, args.files) if args.queries else (args.files[:1], args.files[1:])
    if not paths:
        raise ValueError("Name a query and then a recording, or cut the query from a recording with --query-span A..B.")
    files, recordings = open_inputs(places, paths, args)
    inputs, pictures = paths_of([*files.values(), *recordings]), _pictures(args.plot, len(places))
    check_files(pictures, inputs, checkpoint=args.checkpoint)

    cuts, spans = cut_spans(places, recordings, args, "query")
    queries = [cuts[place] if place in cuts else files[place] for place in places]
    ignore = ignored_spans(recordings, args, spans)
    began = time.perf_counter()
    results = search_many(queries, one_or_all(recordings, args), ignore=ignore, **search_options(args))
    seconds = time.perf_counter() - began

    for recording in files.values():
        note(recording.summary())
    note_summaries(recordings, args)
    for place, (start, stop) in zip(cuts, spans, strict=True):
        note(f"query {place}: {counted(stop - start, 'sample')} from sample {start:,}")
    names = [str(place) for place in places]
    _remark(names, results)
    if args.stats:
        report_stats({name: matches.stats for name, matches in zip(names, results, strict=True)}, seconds)
    try:
        for picture, matches in zip(pictures, results, strict=False):
            save_figure(matches.plot(), picture, inputs)
    finally:  # A picture that fails must not cost the matches, nor a reader that leaves early the picture.
        write_rows(_all_columns(names, results, recordings, args.format), args.format)


def _pictures(plot: str | None, queries: int) -> list[str]:
    """A path for each query's picture."""
    if not plot or queries == 1:
        return [plot] if plot else []
    path = Path(plot)
    return [str(path.with_stem(f"{path.stem}-{number}")) for number in range(1, queries + 1)]


def _remark(names: list[str], results: list["Matches"]) -> None:
    for name, matches in zip(names, results, strict=True):
        if not len(matches):
            stats = matches.stats
            skipped = f", of which {stats.skipped:,} were skipped" if stats.skipped else ""
            note(f"No match for {name} in {counted(stats.windows, 'window')}{skipped}.{_nearest(matches)}")
        if remark := matches.stats.remark(as_flag):
            note(f"Query {name}: {remark}" if len(names) > 1 else remark)


def _nearest(matches: "Matches") -> str:
    """A sentence on the nearest window. That takes a second search, which must be possible and brief."""
    stats, searched = matches.stats, matches._searched
    if not searched.is_repeatable or stats.skipped == stats.windows:
        return ""
    if stats.windows * max(searched.plan.cells) > _MOST_CELLS_AGAIN:
        return " To find the nearest, leave out --max-distance."
    return "".join(f" The nearest is at distance {match.distance:.6g}." for match in matches.runners_up())


def _all_columns(
    names: list[str], results: list["Matches"], recordings: list["Recording"], format: str
) -> dict[str, list[Any]]:
    import numpy as np

    columns: dict[str, list[Any]] = {}
    if len(names) > 1:
        columns["query"] = [name for name, matches in zip(names, results, strict=True) for _ in range(len(matches))]
    if format == "table":
        columns["rank"] = [rank for matches in results for rank in range(1, len(matches) + 1)]
    tables = [matches.columns() for matches in results]
    joined = {title: np.concatenate([table[title] for table in tables]) for title in tables[0]}
    return columns | as_cells(joined, recordings, format)

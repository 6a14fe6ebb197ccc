"""Find the stretches of long recordings that are most like a short query, even
where they run faster or slower. The search is exact.

Matches are printed best first. Starts count from 0, and stops are exclusive.
A file may be CSV or other text, Parquet, Feather, Excel, NumPy, audio, WFDB,
EDF, HDF5, netCDF, MATLAB, FASTA or raw binary, and - is standard input."""

import argparse
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..files.output import check_outputs
from ..inputs.errors import Option
from ..inputs.names import counted
from .messages import as_flag, note
from .options import add_comparison, add_format, add_matching, add_plot, add_progress, add_threads, comparison, count
from .output import check_figure, save_figure, write_rows
from .reading import add_reading, note_summaries, open_all, open_query, require_one_stream
from .results import as_cells
from .spans import Span, cut, locate, span

if TYPE_CHECKING:
    from ..sources.recording import Recording
    from ..subsequence.matches import Matches
    from ..subsequence.stats import Stats

EXAMPLES = """\
warpseek search beat.csv ecg.edf -k 10 --plot beats.png
warpseek search --query-span 9716..9844 100.hea --columns MLII --max-distance 2
warpseek search --query-span 2024-05-01..2024-05-02 power.csv -k 5 --max-gap 2h
warpseek search --query wave.csv --query shake.csv day1.csv day2.csv --format csv"""

_MOST_CELLS_AGAIN = 10**11  # Some tens of millions of windows of a short query.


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
    group = parser.add_argument_group("output")
    add_format(group)
    add_plot(group)
    group.add_argument("--stats", action="store_true", help="report the time taken, and what each stage pruned")
    add_running(parser, gpu=True)
    add_reading(parser, query=True, groups=True)


def add_ignore(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--ignore",
        type=span,
        action="append",
        default=[],
        metavar="A..B",
        help="a span of the first recording that nothing found may overlap",
    )
    group.add_argument("--join", action="store_true", help="the recordings are consecutive parts of one")


def add_running(parser: argparse.ArgumentParser, *, cluster: bool = True, gpu: bool = False) -> None:
    group = parser.add_argument_group("long runs")
    add_threads(group)
    add_progress(group)
    group.add_argument("--checkpoint", metavar="FILE", help="save progress there, and resume from it")
    if gpu:
        group.add_argument("--device", choices=("cpu", "cuda"), default="cpu", help="cuda is an NVIDIA GPU")
    if cluster:
        group.add_argument("--scheduler", dest="client", metavar="ADDRESS", help="run on this Dask cluster")


def run(args: argparse.Namespace) -> None:
    wanted, paths = (args.queries, args.files) if args.queries else (args.files[:1], args.files[1:])
    if not paths:
        raise ValueError("Name a query and then a recording, or cut the query from a recording with --query-span A..B.")
    require_one_stream([*wanted, *paths])
    recordings = open_all(paths, args)
    files = {path: open_query(path, args, beside=paths[0]) for path in wanted if not isinstance(path, Span)}
    inputs = list({path for recording in (*files.values(), *recordings) for path in recording.paths})
    pictures = _check_outputs(args, len(wanted), inputs)

    cuts, places, ignored = cut_spans(wanted, recordings, args)
    queries = [cuts[item] if item in cuts else files[item] for item in wanted]
    began = time.perf_counter()
    results = _search(queries, recordings, [*places, *ignored], args)
    seconds = time.perf_counter() - began

    for recording in files.values():
        note(recording.summary())
    note_summaries(recordings, args)
    for item, (start, stop) in zip(cuts, places, strict=True):
        note(f"query {item}: {counted(stop - start, 'sample')} from sample {start:,}")
    names = [str(item) for item in wanted]
    _remark(names, results, seconds if args.stats else None)
    try:
        for picture, matches in zip(pictures, results, strict=False):
            save_figure(matches.plot(), picture, inputs)
    finally:  # A picture that fails must not cost the matches, nor a reader that leaves early the picture.
        write_rows(_all_columns(names, results, recordings, args.format), args.format)


def _check_outputs(args: argparse.Namespace, queries: int, inputs: list[Any]) -> list[str]:
    """Return the pictures' paths, one for each query."""
    pictures = [args.plot] if args.plot else []
    if pictures and queries > 1:
        path = Path(args.plot)
        pictures = [str(path.with_stem(f"{path.stem}-{number}")) for number in range(1, queries + 1)]
    for picture in pictures:
        check_figure(picture, inputs)
    check_outputs([*(Option("plot", picture) for picture in pictures), Option("checkpoint", args.checkpoint)], inputs)
    return pictures


def cut_spans(
    wanted: list[Any], recordings: list["Recording"], args: argparse.Namespace, noun: str = "query"
) -> tuple[dict[Any, Any], list[tuple[int, int]], list[tuple[int, int]]]:
    """The samples of each span among those `wanted`, the places of those spans, and the places to --ignore."""
    parts = [part.select(args.columns) if args.columns else part for part in recordings[: None if args.join else 1]]
    cuts = {item: cut(item, parts, noun) for item in wanted if isinstance(item, Span)}
    ignored = [locate(item, parts, "--ignore") for item in args.ignore]
    return {item: query for item, (query, _) in cuts.items()}, [place for _, place in cuts.values()], ignored


def _search(
    queries: list[Any], recordings: list["Recording"], ignored: list[tuple[int, int]], args: argparse.Namespace
) -> list["Matches"]:
    from .. import search_many

    options = search_options(args) | comparison(args)
    options["ignore"] = {0: ignored} if ignored else None
    return search_many(queries, recordings if len(recordings) > 1 or args.group_by else recordings[0], **options)


def search_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that are named after a field of `SearchOptions`, and that the library takes as they are."""
    from dataclasses import fields

    from ..subsequence.options import SearchOptions

    # Files are transposed, filled and resampled as they are opened, and spans are located first.
    names = {field.name for field in fields(SearchOptions)} - {"channels_first", "fill", "resample", "ignore"}
    options = {name: value for name, value in vars(args).items() if name in names}
    if args.resample == "query":
        return options | {"resample": "query"}
    return options | ({"max_gap": None} if args.resample else {})  # On a grid, each pause has become a gap.


def _remark(names: list[str], results: list["Matches"], seconds: float | None) -> None:
    for name, matches in zip(names, results, strict=True):
        if not len(matches):
            stats = matches.stats
            skipped = f", of which {stats.skipped:,} were skipped" if stats.skipped else ""
            note(f"No match for {name} in {counted(stats.windows, 'window')}{skipped}.{_nearest(matches)}")
        if remark := matches.stats.remark(as_flag):
            note(f"Query {name}: {remark}" if len(names) > 1 else remark)
    if seconds is not None:
        report_stats({name: matches.stats for name, matches in zip(names, results, strict=True)}, seconds)


def _nearest(matches: "Matches") -> str:
    """It takes a second search, so only where that is possible and brief."""
    stats, searched = matches.stats, matches._searched
    if not searched.is_repeatable or stats.skipped == stats.windows:
        return ""
    if stats.windows * max(searched.plan.cells) > _MOST_CELLS_AGAIN:
        return " To find the nearest, leave out --max-distance."
    return "".join(f" The nearest is at distance {match.distance:.6g}." for match in matches.runners_up())


def report_stats(stats_by_query: dict[str, "Stats"], seconds: float) -> None:
    for name, stats in stats_by_query.items():
        for line in [f"Query {name}:"] * (len(stats_by_query) > 1) + str(stats).splitlines():
            note(line)
    note(f"{seconds:,.3f} s in all, with reading and loading the kernels")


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

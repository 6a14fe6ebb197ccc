"""What the commands that slide a window over recordings share: search, detect, watch, motifs and discords."""

import argparse
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .messages import note
from .options import Group, add_format, add_plot, add_progress, add_threads, comparison, output_file
from .reading import open_all, open_query, require_one_stream
from .spans import Span, cut, locate, span

if TYPE_CHECKING:
    from ..sources.recording import Recording
    from ..subsequence.stats import Stats

Place = str | Span
"""Where a query or an example is: in a file, or in a span of the first recording."""


def add_ignore(group: Group) -> None:
    about = "a span of the first recording that nothing found may overlap"
    group.add_argument("--ignore", type=span, action="append", default=[], metavar="A..B", help=about)
    group.add_argument("--join", action="store_true", help="the recordings are consecutive parts of one")


def add_output(parser: argparse.ArgumentParser, *, stages: bool = True) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("output")
    add_format(group)
    add_plot(group)
    about = "report the time taken" + ", and what each stage pruned" * stages
    group.add_argument("--stats", action="store_true", help=about)
    return group


def add_running(parser: argparse.ArgumentParser, *, cluster: bool = True, gpu: bool = False) -> None:
    group = parser.add_argument_group("long runs")
    add_threads(group)
    add_progress(group)
    group.add_argument("--checkpoint", type=output_file, metavar="FILE", help="save progress there, and resume from it")
    if gpu:
        group.add_argument("--device", choices=("cpu", "cuda"), default="cpu", help="cuda is an NVIDIA GPU")
    if cluster:
        group.add_argument("--scheduler", dest="client", metavar="ADDRESS", help="run on this Dask cluster")


def open_inputs(
    places: Sequence[Place], paths: list[str], args: argparse.Namespace
) -> tuple[dict[Place, "Recording"], list["Recording"]]:
    """Those of the places that are files, and the recordings to search."""
    files = [place for place in places if not isinstance(place, Span)]
    require_one_stream([*files, *paths])
    recordings = open_all(paths, args)
    return {path: open_query(path, args, beside=paths[0]) for path in files}, recordings


def cut_spans(
    places: Sequence[Place], recordings: list["Recording"], args: argparse.Namespace, noun: str
) -> tuple[dict[Place, Any], list[tuple[int, int]]]:
    """The samples of those of the places that are spans, and the start and stop of each."""
    parts = _first_recording(recordings, args)
    cuts = {place: cut(place, parts, noun) for place in places if isinstance(place, Span)}
    return {place: samples for place, (samples, _) in cuts.items()}, [ends for _, ends in cuts.values()]


def ignored_spans(
    recordings: list["Recording"], args: argparse.Namespace, also: Sequence[tuple[int, int]] = ()
) -> dict[int, list[tuple[int, int]]] | None:
    """--ignore, and any more spans of samples, as the library's `ignore`."""
    spans = [*also, *(locate(item, _first_recording(recordings, args), "--ignore") for item in args.ignore)]
    return {0: spans} if spans else None


def _first_recording(recordings: list["Recording"], args: argparse.Namespace) -> list["Recording"]:
    """Its parts, which are several with --join. Channels are chosen first, as a file's may differ in rate."""
    return [part.select(args.columns) if args.columns else part for part in recordings[: None if args.join else 1]]


def one_or_all(recordings: list["Recording"], args: argparse.Namespace) -> Any:
    """The library names each result's source if it is given a list, which a lone file has no need of."""
    return recordings[0] if len(recordings) == 1 and not args.group_by else recordings


def search_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that are named after a field of `SearchOptions`, as the library takes them."""
    from dataclasses import fields

    from ..subsequence.options import SearchOptions

    # Files are transposed, filled and resampled as they are opened, and spans are located first.
    names = {field.name for field in fields(SearchOptions)} - {"channels_first", "fill", "resample", "ignore"}
    options = {name: value for name, value in vars(args).items() if name in names} | comparison(args)
    if args.resample == "query":
        return options | {"resample": "query"}
    return options | ({"max_gap": None} if args.resample else {})  # On a grid, each pause has become a gap.


def report_stats(stats_by_query: Mapping[str, "Stats"], seconds: float) -> None:
    for name, stats in stats_by_query.items():
        if len(stats_by_query) > 1:
            note(f"Query {name}:")
        for line in str(stats).splitlines():
            note(line)
    note(f"{seconds:,.3f} s in all, with reading and loading the kernels")

"""Hide warped, rescaled and noisy copies of a pattern in a generated recording,
search for the pattern, and print where they were and where they were found."""

import argparse
import time

from ..inputs.names import counted
from .options import add_plot, add_threads
from .output import check_figure, save_figure, write_rows

EXAMPLES = """\
warpseek demo
warpseek demo --plot demo.png"""

LENGTH = 10_000_000
COPIES = 5


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="makes another recording (default: 0)")
    add_plot(parser)
    add_threads(parser)


def run(args: argparse.Namespace) -> None:
    from .. import search
    from ..inputs.options import as_count, as_threads
    from ..inputs.planted import plant_patterns
    from ..subsequence.filter_choice import compile_filter

    if args.plot:
        check_figure(args.plot)
    query, series, planted = plant_patterns(LENGTH, COPIES, as_count(args.seed, "seed", least=0))
    print(f"A random walk of {LENGTH:,} samples hides {COPIES} copies of a pattern of {len(query)} samples.")
    print("Each is warped in time, rescaled and noisy.\n", flush=True)

    compile_filter()  # Loading or compiling the kernels is not part of searching.
    search(query, series[: 100 * len(query)], k=COPIES)
    began = time.perf_counter()
    matches = search(query, series, k=COPIES, threads=args.threads)
    seconds = time.perf_counter() - began

    found = sorted(zip(matches.starts.tolist(), matches.distances.tolist(), strict=True))
    starts, distances = zip(*found, strict=True)
    write_rows({"planted at": planted, "found at": starts, "distance": distances}, "table")
    hits = sum(any(abs(start - place) < len(query) / 10 for start in starts) for place in planted)
    print(
        f"\nFound {hits} of {COPIES} by exact DTW search in {seconds * 1000:,.0f} ms: "
        f"{LENGTH / seconds / 1e6:,.0f} million samples a second on {counted(as_threads(args.threads), 'thread')}."
    )
    print("For a recording of your own: warpseek search --help")
    if args.plot:
        save_figure(matches.plot(), args.plot)

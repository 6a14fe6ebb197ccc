"""Group series by shape, with k-means under DTW, and print each one's cluster and
its distance from that cluster's centre.

One file is a labelled set, in a format that classify reads. Several files are one
series each. --group-by, --every and --rows find the series in other tables."""

import argparse
from typing import Any

from ..inputs.names import counted
from .messages import note
from .options import (
    add_comparison,
    add_format,
    add_plot,
    add_progress,
    add_threads,
    comparison,
    count,
    length,
    output_file,
)
from .output import check_files, save_figure, write_rows
from .reading import add_reading, paths_of

EXAMPLES = """\
warpseek cluster load.csv --every 1d -k 4 --window 2h --plot days.png
warpseek cluster trips/*.csv -k 3 --normalize z --centers centers.csv
warpseek cluster Trace_TRAIN.tsv -k 4 --starts 10"""


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 to {2**32 - 1}, but got {text!r}")
    return int(text)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("series", metavar="SERIES", nargs="+", help="files, or - for standard input")
    parser.add_argument("-k", type=count, required=True, metavar="N", help="how many clusters")
    parser.add_argument("--every", type=length, metavar="TIME", help="cut into periods, such as 1d, or so many samples")
    parser.add_argument("--offset", type=length, metavar="TIME", help="begin each period this much later, such as 6h")
    parser.add_argument("--rows", action="store_true", help="each row of the one file is a series, without a label")
    parser.add_argument("--starts", type=count, default=1, metavar="N", help="keep the best of so many (default: 1)")
    parser.add_argument("--seed", type=_seed, default=0, metavar="N", help="chooses the starts (default: 0)")
    add_threads(parser)
    add_progress(parser)
    group = parser.add_argument_group("output")
    add_format(group)
    add_plot(group)
    group.add_argument("--centers", type=output_file, metavar="FILE", help="write the centres to a CSV file")
    add_comparison(parser)
    add_reading(parser, groups=True)


def run(args: argparse.Namespace) -> None:
    from ..files.output import write_whole
    from ..sources.durations import in_samples
    from .cluster_cases import load_cases, open_inputs

    if args.relax is not None:
        raise ValueError("k-means averages whole series, so --relax does not apply. Use k-medoids on ws.pairwise.")
    options, recordings = comparison(args), open_inputs(args)
    inputs = paths_of(recordings) or args.series
    check_files([args.plot], inputs, centers=args.centers)
    cases = load_cases(recordings, args)
    if args.k > len(cases.series):
        raise ValueError(f"-k is {args.k}, but the input has only {len(cases.series):,} series to cluster.")
    if isinstance(options["window"], str) and not cases.clocks:
        raise ValueError(f"--window {args.window} is a time, but these series have none. Give samples or a share.")
    options["window"] = in_samples(options["window"], "window", cases.clocks, least=0)

    from .. import KMeans
    from ..learn.cases import normalized_cases

    series = normalized_cases(cases.series, options.pop("normalize"))
    model = KMeans(args.k, n_init=args.starts, random_state=args.seed, channels_first=False, n_jobs=args.threads or -1)
    model.set_params(progress=args.progress, **options).fit(series)
    _summarize(model, cases.names.get("label"))
    columns = cases.names | {"cluster": model.labels_.tolist(), "distance": model.distances_.tolist()}
    try:
        if args.centers:
            with write_whole(args.centers, inputs=inputs, text=True) as file:
                write_rows(_center_columns(list(model.cluster_centers_), cases.channels), "csv", file=file)
        if args.plot:
            from ..plots.clusters import plot_clusters

            save_figure(plot_clusters(series, model.labels_, model.cluster_centers_, cases.channels), args.plot, inputs)
    finally:  # A file that fails must not cost the printed clusters.
        write_rows(columns, args.format)


def _summarize(model: Any, labels: list[Any] | None) -> None:
    import numpy as np

    sizes = ", ".join(map(str, np.bincount(model.labels_)))
    note(f"{counted(model.n_clusters, 'cluster')} of sizes {sizes}; inertia {model.inertia_:.6g}")
    if labels is not None and len(set(labels)) < len(labels) and not isinstance(labels[0], float):
        from sklearn.metrics import adjusted_rand_score

        note(f"adjusted Rand index against the labels: {adjusted_rand_score(labels, model.labels_):.4f}")


def _center_columns(centers: list[Any], channels: tuple[str, ...] | None) -> dict[str, list[Any]]:
    """A row for each value, as centres may differ in length."""
    names = channels or range(centers[0].shape[1])
    rows = (
        (number, names[channel], sample, value)
        for number, center in enumerate(centers)
        for channel, values in enumerate(center.T.tolist())
        for sample, value in enumerate(values)
    )
    return dict(zip(("cluster", "channel", "sample", "value"), map(list, zip(*rows, strict=True)), strict=True))

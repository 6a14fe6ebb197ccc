"""Print the distance between two series and the warping path: which sample of A
is paired with which of B, counting from 0."""

import argparse
import dataclasses

from .options import add_format, add_plot, comparison
from .output import check_files, save_figure, write_rows
from .pairs import add_pair, load_pair, open_pair
from .reading import paths_of

EXAMPLES = """\
warpseek align monday.csv tuesday.csv --plot warp.png
warpseek align a.csv b.csv --measure mdc --format csv > path.csv
warpseek align phrase.csv song.csv --relax y --plot warp.png --plot-costs"""


def configure(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    add_format(group)
    add_plot(group)
    group.add_argument("--plot-costs", action="store_true", help="draw the accumulated costs behind the path")
    add_pair(parser)


def run(args: argparse.Namespace) -> None:
    options, pair = comparison(args), open_pair(args)
    inputs = paths_of(pair)
    if args.plot_costs and not args.plot:
        raise ValueError("--plot-costs needs --plot, to name the figure's file.")
    check_files([args.plot], inputs)
    a, b, channels = load_pair(pair, args, options)
    from .. import align

    alignment = align(a, b, channels_first=False, **options)
    path = dict(zip("ab", alignment.path.T.tolist(), strict=True))
    try:
        if args.plot:
            from ..compare.times import times_of

            times = times_of(pair[0], "A", False), times_of(pair[1], "B", False)
            timed, names = dataclasses.replace(alignment, _times=times), (pair[0].name, pair[1].name)
            save_figure(timed.plot(names=names, channels=channels, costs=args.plot_costs), args.plot, inputs)
    finally:  # A figure that fails must not cost the path.
        if args.format == "table":
            print(f"distance {alignment.distance}\n")
        else:
            path["distance"] = [alignment.distance] * len(alignment.path)
        write_rows(path, args.format)

"""Print the distance between two series and the warping path: which sample of A
is paired with which of B, counting from 0."""

import argparse

from .options import add_format, add_plot, comparison
from .output import check_figure, save_figure, write_rows
from .pairs import add_pair, load_pair, open_pair

EXAMPLES = """\
warpseek align monday.csv tuesday.csv --plot warp.png
warpseek align a.csv b.csv --measure mdc --format csv > path.csv"""


def configure(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    add_format(group)
    add_plot(group)
    add_pair(parser)


def run(args: argparse.Namespace) -> None:
    options, pair = comparison(args), open_pair(args)
    inputs = [path for recording in pair for path in recording.paths]
    if args.plot:
        check_figure(args.plot, inputs)
    a, b, channels = load_pair(pair, args, options)
    from .. import align

    alignment = align(a, b, channels_first=False, **options)
    if args.plot:
        figure = alignment.plot(names=(pair[0].name, pair[1].name), channels=channels)
        save_figure(figure, args.plot, inputs)
    path = dict(zip("ab", alignment.path.T.tolist(), strict=True))
    if args.format == "table":
        print(f"distance {alignment.distance}\n")
    else:
        path["distance"] = [alignment.distance] * len(alignment.path)
    write_rows(path, args.format)

"""Find what is unusual in a recording, with no example: the windows that are
farthest from anything else in it, however time warps. The result is exact.

Each row is a window, the most unusual first, with the start of its nearest
`neighbor` and the distance between them."""

import argparse

from .options import count
from .patterns import add_flags, find

EXAMPLES = """\
warpseek discords nyc_taxi.csv --length 1d -k 5 --plot unusual.png
warpseek discords ecg.edf --length 1s --n-neighbors 2
warpseek discords today.csv --other normal.csv --length 10min"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, "discord", normalize="center").add_argument(
        "--n-neighbors",
        type=count,
        default=1,
        metavar="N",
        help="rank by the Nth nearest match, so that an anomaly that recurs is still found (default: 1)",
    )


def run(args: argparse.Namespace) -> None:
    from .. import discords

    find(args, "discord", discords, n_neighbors=args.n_neighbors)

"""Print the distance between two series: by default, the root of the summed
squared differences, after warping one onto the other."""

import argparse

from .options import comparison
from .pairs import add_pair, load_pair, open_pair

EXAMPLES = """\
warpseek distance monday.csv tuesday.csv
warpseek distance a.csv b.csv --measure mdc --context 10 --window 10% --normalize z
warpseek distance a.csv b.csv --cost cosine --diagonal 2 --window itakura"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_pair(parser)


def run(args: argparse.Namespace) -> None:
    options = comparison(args)
    a, b, _ = load_pair(open_pair(args), args, options)
    from .. import distance

    print(distance(a, b, channels_first=False, **options))

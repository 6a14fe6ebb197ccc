"""Find what repeats in a recording, with no example: the closest pairs of
windows, even where one runs faster than the other. The result is exact.

Each row is a pair, closest first: the earlier window, and the start of the
later one as `neighbor`. Time grows with the square of the recording."""

import argparse

from .patterns import add_flags, find

EXAMPLES = """\
warpseek motifs ecg.edf --length 2s --plot motifs.png
warpseek motifs monday.csv --other tuesday.csv --length 256 -k 5
warpseek motifs year.parquet --length 1h --checkpoint year.checkpoint"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, "motif", normalize="z")


def run(args: argparse.Namespace) -> None:
    from .. import motifs

    find(args, "motif", motifs)

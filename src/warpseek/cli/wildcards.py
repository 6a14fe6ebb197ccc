"""Expanding wildcards in the names of files, which the shells of Windows leave to each program."""

import argparse
import glob
import os


def expand_wildcards(parser: argparse.ArgumentParser, args: argparse.Namespace) -> None:
    """Expand each positional argument that is plain text, as only files' names are."""
    for action in parser._get_positional_actions():
        given = getattr(args, action.dest)
        if action.type is not None or action.choices is not None or given is None:
            continue
        if isinstance(given, list):
            setattr(args, action.dest, [name for pattern in given for name in _names_matching(pattern)])
        elif len(names := _names_matching(given)) == 1:
            setattr(args, action.dest, names[0])
        else:
            parser.error(f"{action.metavar} must be one file, but {given} matches {len(names)}")


def _names_matching(pattern: str) -> list[str]:
    """Only * and ? are wildcards. A file that has this very name wins, and a pattern without a match is kept."""
    if os.path.lexists(pattern):
        return [pattern]
    return sorted(glob.glob(pattern.replace("[", "[[]"))) or [pattern]  # noqa: PTH207 (Path.glob takes no absolute pattern)

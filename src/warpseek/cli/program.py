"""Choosing a command, running it, and turning its outcome into an exit status."""

import argparse
import contextlib
import re
import sys
import textwrap
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from .. import __version__
from . import process
from .messages import explain, note
from .wildcards import expand_wildcards

COMMANDS = {
    "demo": "plant patterns in a generated recording, and find them",
    "search": "find where a pattern occurs in long recordings",
    "detect": "find and label every event that is like a few examples",
    "watch": "report matches in a live stream as they happen",
    "motifs": "find what repeats in a recording, with no example",
    "discords": "find what is unusual in a recording",
    "inspect": "show how a file is read",
    "distance": "measure how far apart two series are",
    "align": "show how one series warps onto another",
    "classify": "learn from labelled series, and label others",
    "cluster": "group series by shape, with k-means",
    "compile": "compile for this CPU now, so that no later run has to wait",
    "ucr-dtw": "stand in for the UCR Suite's UCR_DTW program",
    "ucr-ed": "stand in for the UCR Suite's UCR_ED program",
    "reproduce": "run the experiments of the two papers behind warpseek",
}
EXAMPLES = """\
warpseek demo
warpseek search beat.csv ecg.edf -k 10 --plot beats.png
warpseek search --help"""

DONE, BAD_INPUT = 0, 2


class _Answered(Exception):
    """The help or the version has been printed, and there is nothing to run."""


class Parser(argparse.ArgumentParser):
    """A parser whose help ends with examples and whose errors are one line."""

    def __init__(self, prog: str, description: str, examples: str) -> None:
        super().__init__(
            prog=prog,
            description=description,
            epilog="examples:\n" + textwrap.indent(examples.strip("\n"), "  "),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,  # A new option would break scripts that abbreviate an old one.
        )
        # Before Python 3.14, argparse takes values such as -1e3, -9999,-1 and -5s..2s for flags.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        raise _Answered

    def error(self, message: str) -> NoReturn:
        raise argparse.ArgumentError(None, f"{message.removeprefix('argument ').rstrip('.')}. See: {self.prog} --help")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Without `argv`, the process is taken to be the command's own."""
    if argv is not None:
        return _run(list(argv))
    with process.owned():
        return _run(sys.argv[1:])


def _run(argv: list[str]) -> int:
    flags: list[str] = []
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            with contextlib.suppress(_Answered):
                command, parser = load_command(argv)
                flags += parser._option_string_actions
                args = parser.parse_intermixed_args(argv[1:])
                expand_wildcards(parser, args)
                command.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return process.INTERRUPTED
    except (argparse.ArgumentError, ValueError, TypeError, OSError, ModuleNotFoundError, MemoryError) as error:
        if isinstance(error, BrokenPipeError) and error.filename == process.STANDARD_OUTPUT:
            return DONE  # The reader, such as `head`, has all that it wants.
        note(f"warpseek: error: {explain(error, flags)}")
        return BAD_INPUT
    return DONE


def load_command(argv: list[str]) -> tuple[Any, Parser]:
    """The command's module, which is the only one imported, and its parser."""
    if not argv or argv[0] not in COMMANDS:
        _answer_without_command(argv)
    command = import_module(f".{argv[0].replace('-', '_')}", __package__)
    parser = Parser(f"warpseek {argv[0]}", command.__doc__ or "", command.EXAMPLES)
    command.configure(parser)
    return command, parser


def _answer_without_command(argv: list[str]) -> NoReturn:
    commands = "".join(f"\n  {name:<11}{summary}" for name, summary in COMMANDS.items())
    description = f"Exact, fast time series search, alignment and classification.\n\ncommands:{commands}"
    parser = Parser("warpseek", description, EXAMPLES)
    parser.usage = "warpseek COMMAND [options]"
    parser.add_argument("--version", action="version", version=f"warpseek {__version__}")
    parser.parse_known_args(argv or ["--help"])
    parser.error(f"{argv[0]!r} is not a command. The commands are {', '.join(COMMANDS)}")


def _show_warning(message: Warning | str, *place: Any, **where: Any) -> None:
    note(f"warpseek: warning: {explain(message)}")

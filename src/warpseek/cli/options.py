"""The flags that several commands share, and their values as the library takes them."""

import argparse
import contextlib
import sys
from typing import Any

from .measures import MEASURES, add_settings, chosen_measure
from .output import FORMATS

_NORMALIZE = {"z": True, "center": "center", "none": False, "true": True, "false": False}

Group = argparse._ActionsContainer


def _is_duration(text: str) -> bool:
    from ..inputs.durations import is_duration  # It imports NumPy, which `--help` has no need of.

    return is_duration(text)


def share(text: str) -> float:
    with contextlib.suppress(ValueError):
        # Moving the decimal point keeps the share as it was written, which dividing by 100 would not.
        if 0 <= (value := float(text[:-1].rstrip() + "e-2" if text.endswith("%") else text)) <= 1:
            return value
    raise argparse.ArgumentTypeError(f"expected a share from 0 to 1, such as 0.5 or 50%, but got {text!r}")


def output_file(text: str) -> str:
    if not text:  # As an unset variable leaves it.
        raise argparse.ArgumentTypeError("expected the name of a file, but it is empty")
    return text


def window(text: str) -> int | float | str | None:
    if text.lower() == "none":
        return None
    if text.isdecimal():
        return int(text)
    with contextlib.suppress(argparse.ArgumentTypeError):
        return share(text)
    if _is_duration(text):
        return text
    expected = "samples (6), a share up to 100% (5%), a time (2h) or none"
    raise argparse.ArgumentTypeError(f"expected {expected}, but got {text!r}")


def _any_window(text: str) -> Any:
    name, _, slope = text.lower().partition(":")
    if name != "itakura":
        return window(text)
    from ..measures import Itakura

    try:
        return Itakura(float(slope or 2))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a slope from 1 up, as in itakura:1.5, but got {text!r}") from None


def _learned_window(text: str) -> Any:
    return "auto" if text.lower() == "auto" else _any_window(text)


def _relax(text: str) -> int | tuple[int, ...] | str:
    counts = [part.strip() for part in text.split(",")]
    if len(counts) in (1, 4) and all(map(str.isdecimal, counts)):
        return tuple(map(int, counts)) if len(counts) == 4 else int(counts[0])
    if text.lower() == "y":
        return "y"
    raise argparse.ArgumentTypeError(f"expected samples (5), four numbers of them (0,0,5,5) or y, but got {text!r}")


def _normalize(text: str) -> Any:
    if text.lower() not in _NORMALIZE:
        raise argparse.ArgumentTypeError(f"expected z, center or none, but got {text!r}")
    return _NORMALIZE[text.lower()]


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, but got {text!r}")
    return int(text)


def length(text: str) -> int | str:
    """A number of samples, or a duration, which stays text until the series' rate is known."""
    if text.isdecimal() and int(text) >= 1:
        return int(text)
    if _is_duration(text):
        return text
    raise argparse.ArgumentTypeError(f"expected samples, from 1 up, or a time such as 0.25s or 2h, but got {text!r}")


def multiples(text: str) -> tuple[float, float]:
    with contextlib.suppress(ValueError):
        low, high = text.split("..")
        if "..." not in text:
            return float(low or 0), float(high or "inf")
    raise argparse.ArgumentTypeError(f"expected LOW..HIGH, such as 0.8..1.25, but got {text!r}")


def duration(text: str) -> str:
    if not _is_duration(text):
        raise argparse.ArgumentTypeError(f"expected a time such as 10ms, 1.5s, 30min, 2h or 1d, but got {text!r}")
    return text


def fill(text: str) -> int | str:
    if text.lower() == "linear":
        return "linear"
    with contextlib.suppress(argparse.ArgumentTypeError):
        return length(text)
    raise argparse.ArgumentTypeError(f"expected samples (3), a time (2h) or linear for no limit, but got {text!r}")


def add_comparison(parser: argparse.ArgumentParser, *, searching: bool = False, learning: bool = False) -> None:
    """How two series are compared. Search has its own defaults."""
    group = parser.add_argument_group("how series are compared")
    about = f"{', '.join(MEASURES)} (default: dtw)"
    group.add_argument("--measure", type=str.lower, choices=MEASURES, default="dtw", metavar="NAME", help=about)
    group.add_argument(
        "--window",
        type=_learned_window if learning else _any_window,
        default="5%" if searching else "none",
        metavar="W",
        help="how far time may warp: samples (6), a share of the length (5%%)"
        + ("" if learning else ", a time (2h)")
        + ", itakura[:SLOPE] or none"
        + ("; auto learns it" if learning else "")
        + " (default: %(default)s)",
    )
    group.add_argument(
        "--normalize",
        type=_normalize,
        default="z" if searching else "none",
        metavar="HOW",
        help="z removes level and amplitude, center only level, none neither (default: %(default)s)",
    )
    if not searching:
        group.add_argument(
            "--relax",
            type=_relax,
            metavar="N",
            help="samples that may go unmatched at each end (5), or at the start and end of the first series and of "
            "the second (0,0,5,5); y matches the first to any stretch of the second",
        )
    add_settings(parser)


def comparison(args: argparse.Namespace) -> dict[str, Any]:
    options = {"measure": chosen_measure(args), "window": args.window, "normalize": args.normalize}
    return options if getattr(args, "relax", None) is None else options | {"relax": args.relax}


def add_matching(group: Group) -> None:
    group.add_argument("--max-distance", type=float, metavar="D", help="every match within this distance")
    group.add_argument(
        "--exclusion",
        type=length,
        metavar="N",
        help="the fewest samples, or the least time, between two matches' starts (default: half the query)",
    )
    add_amplitude(group)
    add_max_gap(group)


def add_amplitude(group: Group) -> None:
    group.add_argument(
        "--amplitude",
        type=multiples,
        metavar="LOW..HIGH",
        help="only windows whose deviation is within these multiples of the query's, such as 0.5..2",
    )


def add_max_gap(group: Group) -> None:
    group.add_argument(
        "--max-gap",
        type=lambda text: None if text.lower() == "none" else text,
        default="auto",
        metavar="TIME",
        help="no window spans a longer step in time, such as 90s or 2h; none allows any (default: auto finds outages)",
    )


def add_threads(group: Group) -> None:
    group.add_argument("--threads", type=int, metavar="N", help="how many cores to use (default: all)")


def add_progress(group: Group) -> None:
    group.add_argument(
        "--progress",
        action=argparse.BooleanOptionalAction,
        default=sys.stderr.isatty(),
        help="show a bar (default: on a terminal)",
    )


def add_format(group: Group) -> None:
    about = "csv and jsonl keep full precision (default: table)"
    group.add_argument("--format", type=str.lower, choices=FORMATS, default="table", help=about)


def add_plot(group: Group) -> None:
    group.add_argument("--plot", type=output_file, metavar="FILE", help="draw the result in a .png, .svg or .pdf file")

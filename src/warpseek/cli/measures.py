"""The flags that set up a measure. Each is named after the argument of the measure's class."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..measures import Measure

MEASURES = ("dtw", "euclidean", "dtw_independent", "ddtw", "mdc", "wdtw", "msm", "twe", "erp", "lcss")


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected numbers with commas between, as in 1,0.5, but got {text!r}"
        ) from None


class _Setting(NamedTuple):
    measures: tuple[str, ...]
    parse: Callable[[str], object]
    metavar: str
    help: str


_SETTINGS = {
    "cost": _Setting(("dtw",), str.lower, "NAME", "squared (the default), manhattan, euclidean or cosine"),
    "channel_weights": _Setting(("dtw",), _numbers, "W,W", "what each channel's cost is multiplied by"),
    "diagonal": _Setting(("dtw",), float, "N", "how many times a diagonal step counts (default: 1)"),
    "penalty": _Setting(("dtw", "twe"), float, "P", "added for each other step (default: 0 and 1)"),
    "guide": _Setting(("dtw",), int, "N", "the one channel, from 0, that finds the path"),
    "context": _Setting(("mdc",), int, "L", "the samples that it looks at together (default: 5)"),
    "score": _Setting(("ddtw", "mdc"), str.lower, "WHAT", "values or descriptors, to sum along the path"),
    "g": _Setting(("wdtw",), float, "G", "how steeply the weights rise (default: 0.05)"),
    "c": _Setting(("msm",), float, "C", "the cost of a split or a merge (default: 1)"),
    "stiffness": _Setting(("twe",), float, "S", "the cost of a shift by one sample (default: 0.001)"),
    "gap": _Setting(("erp",), float, "VALUE", "what an unmatched sample is compared with (default: 0)"),
    "epsilon": _Setting(("lcss",), float, "E", "how far apart two samples may be and match (default: 1)"),
}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings of a measure")
    for name, setting in _SETTINGS.items():
        text = f"{', '.join(setting.measures)}: {setting.help}"
        group.add_argument(_flag(name), type=setting.parse, metavar=setting.metavar, help=text)


def chosen_measure(args: argparse.Namespace) -> "str | Measure":
    settings = {name: value for name in _SETTINGS if (value := getattr(args, name, None)) is not None}
    for name in settings:
        if args.measure not in (takers := _SETTINGS[name].measures):
            raise ValueError(f"{_flag(name)} needs --measure {' or '.join(takers)}, but the measure is {args.measure}.")
    if not settings:
        return str(args.measure)
    from ..measures import NAMES

    return type(NAMES[args.measure])(**settings)

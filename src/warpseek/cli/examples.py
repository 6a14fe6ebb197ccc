"""The flags that give `detect` and `watch` their examples."""

import argparse
import contextlib
from pathlib import Path
from typing import Any, NamedTuple

from .options import Group, multiples, share
from .searching import Place
from .spans import span


class Example(NamedTuple):
    label: str | None
    place: Place


def _place(text: str) -> Place:
    """Two dots make a span, unless they are part of a path."""
    if ".." in text and not Path(text).exists() and "../" not in text.replace("\\", "/"):
        return span(text)
    return text


def _example(text: str) -> Example:
    label, is_labelled, place = text.partition("=")
    if not is_labelled or Path(text).exists():
        return Example(None, _place(text))
    if not label.strip() or not place.strip():
        raise argparse.ArgumentTypeError(
            f"expected LABEL=FILE or LABEL=START..STOP with neither empty, but got {text!r}"
        )
    return Example(label.strip(), _place(place))


def _max_score(text: str) -> float | str:
    with contextlib.suppress(ValueError):
        return "auto" if text.lower() == "auto" else float(text)
    raise argparse.ArgumentTypeError(f"expected a number or auto, but got {text!r}")


def add_examples(group: Group, *, live: bool) -> None:
    place = "FILE" if live else "FILE|A..B"
    repeated: dict[str, Any] = {"action": "append", "default": []}
    where = "a file" if live else "a file, or a span of the first recording"
    group.add_argument(
        "--like",
        type=_example,
        metavar=f"[LABEL=]{place}",
        required=not live,
        help=f"an example: {where}; repeat it for more",
        **repeated,
    )
    group.add_argument(
        "--unlike", type=_place, metavar=place, help="a counter-example, which competes but is not reported", **repeated
    )
    group.add_argument(
        "--max-score",
        type=_max_score,
        metavar="S",
        help="every event within this score" + ("" if live else ", or auto to choose it (default: auto, unless -k)"),
    )
    group.add_argument(
        "--stretch", type=multiples, metavar="LOW..HIGH", help="try each example at these multiples of its length"
    )
    group.add_argument(
        "--overlap",
        type=share,
        default=argparse.SUPPRESS,
        metavar="SHARE",
        help="how much of the shorter of two events both may cover (default: 0.5)",
    )


def places_of(args: argparse.Namespace) -> list[Place]:
    return list(dict.fromkeys([*(example.place for example in args.like), *args.unlike]))


def by_label(args: argparse.Namespace, opened: dict[Any, Any]) -> tuple[dict[str, list[Any]], list[Any]]:
    """The examples under their labels, and the counter-examples, given what each of their places holds."""
    from ..events.examples import DEFAULT_LABEL

    examples: dict[str, list[Any]] = {}
    for label, place in args.like:
        examples.setdefault(label or DEFAULT_LABEL, []).append(opened[place])
    return examples, [opened[place] for place in args.unlike]


def detection_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("max_score", "stretch", "overlap") if name in args}

"""The measures' names, and joining a measure with the options that limit its paths."""

import copy

from ..inputs.errors import Option, OptionError
from ..inputs.options import Itakura
from .base import Measure
from .descriptors import DDTW, MDC, Euclidean, IndependentDTW
from .edits import ERP, LCSS, MSM, TWE
from .limits import Relax, as_ends
from .warping import DTW, WDTW

NAMES: dict[str, Measure] = {
    "euclidean": Euclidean(),
    "dtw": DTW(),
    "dtw_independent": IndependentDTW(),
    "ddtw": DDTW(),
    "mdc": MDC(),
    "wdtw": WDTW(),
    "msm": MSM(),
    "twe": TWE(),
    "erp": ERP(),
    "lcss": LCSS(),
}


def as_measure(measure: str | Measure, window: object = None, relax: Relax = None) -> Measure:
    """The measure, or a copy that keeps to `window` if that is a parallelogram, and whose ends `relax` frees."""
    if isinstance(measure, str) and measure.lower() in NAMES:
        measure = NAMES[measure.lower()]
    if not isinstance(measure, Measure):
        rule = (
            f" must be one of {', '.join(map(repr, NAMES))}, or an object such as MDC(context=5) or "
            f"Described(function), but got {measure!r}."
        )
        raise OptionError(Option("measure"), rule) if isinstance(measure, str) else TypeError("measure" + rule)
    if (ends := as_ends(relax)) is not None:
        _require_relaxable(measure, window, ends == "y")
        measure = copy.copy(measure)
        measure._set(relax=ends)
    elif isinstance(window, Itakura) and measure.warps:
        measure = copy.copy(measure)
        measure._set(itakura=window)
    return measure


def _require_relaxable(measure: Measure, window: object, is_anywhere: bool) -> None:
    if not (measure.can_relax and measure.warps):
        name = type(measure).__name__
        raise OptionError(Option("relax"), f" frees the ends of DTW's path, and {name} has no such form. Use DTW.")
    if isinstance(window, Itakura):
        raise OptionError(
            "Itakura's parallelogram holds a path to the corners, so it cannot go with ", Option("relax"), "."
        )
    if is_anywhere and window is not None:
        raise needs_search(Option("window"))
    if is_anywhere and measure.context > 1:
        raise needs_search("MDC's context")


def needs_search(other: Option | str) -> OptionError:
    return OptionError(
        Option("relax", "y"),
        " matches x to a stretch of y of any length, so it cannot go with ",
        other,
        ". To compare x with each window of y that way, use search.",
    )

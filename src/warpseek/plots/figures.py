"""What all figures share."""

from typing import TYPE_CHECKING, Any

from ..inputs.extras import import_extra
from ..inputs.names import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

QUERY = "#1a1a1a"
MUTED = "#9aa5b1"
OTHERS = "#44546a"
# Okabe and Ito's palette, which colour-blind readers can tell apart.
RANKS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00")
MATCH = RANKS[0]

BEST_SHOWN, CHANNELS_SHOWN, RECORDINGS_SHOWN = len(RANKS), 6, 5


def import_pyplot() -> Any:
    return import_extra("matplotlib.pyplot", "plot", "Plotting")


def new_figure(width: float, height: float) -> "Figure":
    """An empty figure of this size in inches, known to pyplot so that `show()` and notebooks display it."""
    return import_pyplot().figure(figsize=(width, height), layout="constrained")


def literal(name: object) -> str:
    """A user's name as a label. matplotlib would typeset whatever lies between two dollar signs."""
    return printable(name).replace("$", r"\$")

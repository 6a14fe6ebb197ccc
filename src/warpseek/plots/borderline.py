"""Drawing windows over what they matched, such as the borderline ones on each side of a threshold."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..inputs.arrays import Doubles
from .figures import CHANNELS_SHOWN, QUERY, RANKS, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BORDERLINE_SHOWN = 3
INSIDE, OUTSIDE = RANKS[1], RANKS[0]


class Case(NamedTuple):
    """A window and its query as they were compared, both of shape (length, channels)."""

    query: Doubles
    window: Doubles
    caption: str


def draw_over(axes: "Axes", query: Doubles, windows: Sequence[Doubles], color: str, alpha: float = 1) -> None:
    """Channels are stacked, the first on top. A window of another length is drawn stretched to the query's."""
    channels = min(query.shape[1], CHANNELS_SHOWN)
    drops = np.arange(channels) * (np.ptp(query[:, :channels], axis=0).max() or 1)
    for window in windows:
        places = np.linspace(0, len(query) - 1, len(window))
        axes.plot(places, window[:, :channels] - drops, color=color, linewidth=1, alpha=alpha)
    axes.plot(query[:, :channels] - drops, color=QUERY, linewidth=1.2)
    axes.set_yticks([])
    axes.tick_params(labelsize="small")
    axes.spines["left"].set_visible(False)


def draw_borderline(figure: "Figure", cell: Any, inside: Sequence[Case], outside: Sequence[Case]) -> None:
    """One row, from better to worse, with the threshold at its middle."""
    grid = cell.subgridspec(1, 2 * BORDERLINE_SHOWN)
    sides = (
        (BORDERLINE_SHOWN - len(inside), inside, "Just inside", INSIDE),
        (BORDERLINE_SHOWN, outside, "Left out", OUTSIDE),
    )
    for first, cases, side, color in sides:
        for column, case in enumerate(cases, first):
            axes = figure.add_subplot(grid[column])
            draw_over(axes, case.query, [case.window], color)
            axes.set_title(f"{side}\n{literal(case.caption)}", loc="left", size="small", color=color)

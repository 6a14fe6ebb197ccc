"""Two series, the links between them, and their warping path."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..inputs.arrays import Doubles, Integers
from .figures import MATCH, MUTED, QUERY, literal, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LINKS = 120  # More would merge into a grey area.
_CHANNELS_A_COLUMN = 8


def plot_alignment(
    x: Doubles,
    y: Doubles,
    path: Integers,
    distance: float,
    names: Sequence[str],
    channels: Sequence[str] | None,
) -> "Figure":
    """A panel for each channel of two (time, channels) series, beside one for the path."""
    count = x.shape[1]
    if isinstance(names, str) or len(names) != 2:
        raise ValueError(f"names must be two labels, one for each series, but got {names!r}.")
    if channels is not None and len(channels) != count:
        raise ValueError(f"channels must have a label for each of the {count} channels, but got {channels!r}.")
    labels = [f"channel {number}" if count > 1 else "" for number in range(count)] if channels is None else channels
    names = [literal(name) for name in names]
    columns = -(-count // _CHANNELS_A_COLUMN)
    rows = -(-count // columns)
    figure = new_figure(4.5 + 6.5 * columns**0.7, max(4.2, 1.4 * rows))
    grid = figure.add_gridspec(rows, columns + 1, width_ratios=[6.5 * columns**-0.3] * columns + [4])
    links = path[np.unique(np.linspace(0, len(path) - 1, _MOST_LINKS).round().astype(int))]
    for channel, label in enumerate(labels):
        column, row = divmod(channel, rows)
        axes = figure.add_subplot(grid[row, column])
        lines = _draw_links(axes, x[:, channel], y[:, channel], links)
        axes.set_ylabel(literal(label))
        if row == rows - 1 or channel == count - 1:
            axes.set_xlabel("sample")
        else:
            axes.tick_params(labelbottom=False)
        if channel == 0:
            axes.legend(lines, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    _draw_path(figure.add_subplot(grid[:, -1]), path, distance, names)
    return figure


def _draw_links(axes: Any, x: Doubles, y: Doubles, links: Integers) -> list[Any]:
    """Both on one scale, with y lowered until it is clear of x. The axis has no ticks, so any scale will do."""
    peak = max(np.abs(x).max(), np.abs(y).max()) or 1
    x, y = x / peak, y / peak
    lowered = y - y.max() + x.min() - (0.25 * max(np.ptp(x), np.ptp(y)) or 1)
    rows, columns = links.T
    axes.plot(links.T, [x[rows], lowered[columns]], color=MUTED, linewidth=0.5)
    axes.set_yticks([])
    axes.spines[["left", "top", "right"]].set_visible(False)
    return [
        axes.plot(series, color=colour, linewidth=1.3, marker="." if len(series) < 40 else "")[0]
        for series, colour in ((x, QUERY), (lowered, MATCH))
    ]


def _draw_path(axes: Any, path: Integers, distance: float, names: list[str]) -> None:
    axes.plot(*path[[0, -1]].T, color=MUTED, linewidth=0.8, linestyle="--")
    axes.plot(*path.T, color=MATCH, linewidth=1.5)
    axes.set(xlabel=f"sample of {names[0]}", ylabel=f"sample of {names[1]}", title=f"Path, at distance {distance:.4g}")
    axes.set_box_aspect(1)

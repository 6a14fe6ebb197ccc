"""Two series, the links between them, and their warping path."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from .figures import MATCH, MUTED, QUERY, literal, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

_MOST_LINKS = 120  # More would merge into a grey area.
_MOST_PIXELS = 2000
_CHANNELS_A_COLUMN = 8


class Side(NamedTuple):
    """One of the two series."""

    name: str
    samples: Doubles | None
    """Shape (time, channels), or None where there was only a matrix of costs."""
    times: NDArray[Any] | None


def plot_alignment(
    x: Side, y: Side, path: Integers, distance: float, channels: Sequence[str] | None, costs: Doubles | None
) -> "Figure":
    """A panel for each channel, beside one for the path with any accumulated costs behind it."""
    count = 0 if x.samples is None else x.samples.shape[1]
    if channels is not None and len(channels) != count:
        raise ValueError(f"channels must have a label for each of the {count} channels, but got {channels!r}.")
    labels = [f"channel {number}" if count > 1 else "" for number in range(count)] if channels is None else channels
    columns = -(-count // _CHANNELS_A_COLUMN)
    rows = -(-count // columns) if count else 1
    figure = new_figure(4.5 + 6.5 * columns**0.7 + (costs is not None), max(4.2, 1.4 * rows))
    grid = figure.add_gridspec(rows, columns + 1, width_ratios=[6.5 * max(columns, 1) ** -0.3] * columns + [4])
    for channel, label in enumerate(labels):
        column, row = divmod(channel, rows)
        axes = figure.add_subplot(grid[row, column])
        lines = _draw_links(axes, x.samples[:, channel], y.samples[:, channel], path)  # type: ignore[index]
        axes.set_ylabel(literal(label))
        if row == rows - 1 or channel == count - 1:
            _label(axes.xaxis, y, is_named=y.times is not None or bool(path[0].any()))
        else:
            axes.tick_params(labelbottom=False)
        if channel == 0:
            names = [literal(x.name), literal(y.name)]
            axes.legend(lines, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    _draw_path(figure.add_subplot(grid[:, -1]), x, y, path, distance, costs)
    return figure


def _around(matched: Integers, length: int) -> slice:
    """The matched stretch of a series, with up to as much again on either side."""
    span = matched[-1] - matched[0] + 1
    return slice(max(matched[0] - span, 0), min(matched[-1] + 1 + span, length))


def _draw_links(axes: "Axes", x: Doubles, y: Doubles, path: Integers) -> list["Line2D"]:
    """Both on y's axis from where the path starts, with y lowered until it is clear of x. Heights have no ticks."""
    x_shown, y_shown, shift = _around(path[:, 0], len(x)), _around(path[:, 1], len(y)), path[0, 1] - path[0, 0]
    x, y = x[x_shown], y[y_shown]
    peak = max(np.abs(x).max(), np.abs(y).max()) or 1
    x, y = x / peak, y / peak
    y = y - y.max() + x.min() - (0.25 * max(np.ptp(x), np.ptp(y)) or 1)
    rows, columns = path[np.unique(np.linspace(0, len(path) - 1, _MOST_LINKS).round().astype(int))].T
    heights = [x[rows - x_shown.start], y[columns - y_shown.start]]
    axes.plot([rows + shift, columns], heights, color=MUTED, linewidth=0.5)
    axes.set_yticks([])
    axes.spines[["left", "top", "right"]].set_visible(False)
    lines = []
    for first, series, color in ((x_shown.start + shift, x, QUERY), (y_shown.start, y, MATCH)):
        marker = "." if len(series) < 40 else ""
        lines += axes.plot(first + np.arange(len(series)), series, color=color, linewidth=1.3, marker=marker)
    return lines


def _draw_path(axes: "Axes", x: Side, y: Side, path: Integers, distance: float, costs: Doubles | None) -> None:
    if costs is not None:
        rows, columns = _around(path[:, 0], costs.shape[0]), _around(path[:, 1], costs.shape[1])
        shown = costs[rows, columns]
        shown = shown[:: len(shown) // _MOST_PIXELS + 1, :: shown.shape[1] // _MOST_PIXELS + 1]
        extent = rows.start - 0.5, rows.stop - 0.5, columns.start - 0.5, columns.stop - 0.5
        image = axes.imshow(shown.T, origin="lower", extent=extent, aspect="auto", cmap="Blues")
        axes.figure.colorbar(image, ax=axes, label="accumulated cost", shrink=0.7)
    axes.plot(*path[[0, -1]].T, color=MUTED, linewidth=0.8, linestyle="--")
    axes.plot(*path.T, color=MATCH, linewidth=1.5)
    axes.set_title(f"Path, at distance {distance:.4g}")
    _label(axes.xaxis, x, is_named=True)
    if x.times is not None:  # The panel is narrow, and dates are wide.
        axes.locator_params("x", nbins=3)
        axes.tick_params("x", labelsize="small")
    _label(axes.yaxis, y, is_named=True)
    axes.set_box_aspect(1)


def _label(axis: "Axis", side: Side, *, is_named: bool) -> None:
    """The axis counts samples, as the path does, so times that are uneven or have breaks only label its ticks."""
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    times = side.times
    axis.set_label_text(("sample" if times is None else "time") + f" of {literal(side.name)}" * is_named)
    axis.set_major_locator(MaxNLocator(5 if times is None else 4, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    if times is None:
        return
    if times.dtype.kind == "m":
        times = times / np.timedelta64(1, "s")

    def spell(place: float, _: int) -> str:
        if not 0 <= place < len(times):
            return ""
        time = times[int(place)]
        if times.dtype.kind == "M":
            return str(np.datetime_as_string(time, "auto")).replace("T", "\n")
        return f"{round(float(time), 4):.12g}"

    axis.set_major_formatter(FuncFormatter(spell))

"""A search's result: where the matches lie, how they look, and how their distance grows with rank."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.names import counted
from ..inputs.sources import Source
from .borderline import Case, draw_borderline
from .figures import BEST_SHOWN, CHANNELS_SHOWN, OTHERS, QUERY, RANKS, literal, new_figure
from .outline import MOST_BUCKETS
from .recordings import channel_label, draw_badge, draw_recording, finish, first_named

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot_matches(
    query: Doubles,
    best: Sequence[Doubles],
    starts: Integers,
    distances: Doubles,
    *,
    sources: Sequence[Source],
    origins: Integers,
    inside: Sequence[Case] = (),
    outside: Sequence[Case] = (),
) -> "Figure":
    """Draw each recording with its matches marked, the best matches over the query, and distance against rank.

    `query` and the windows in `best` have shape (length, channels) and are drawn as they come, so normalise them
    first. `starts`, `distances` and `origins`, which index `sources`, are in order of rank. `inside` are the worst
    matches, and `outside` the best windows that were left out.
    """
    channels = min(query.shape[1], CHANNELS_SHOWN)
    shown = first_named(origins, len(sources))
    heights = [1.4 + 0.4 * channels + 0.6 / len(shown)] * len(shown) + [3.2 if channels <= 3 else 4.4]
    heights += [1.8 + 0.2 * channels] * bool(inside or outside)
    figure = new_figure(12, sum(heights))
    rows = figure.add_gridspec(len(heights), 3, height_ratios=heights)
    for row, origin in enumerate(shown):
        axes, source, ranks = figure.add_subplot(rows[row, :]), sources[origin], np.flatnonzero(origins == origin)
        if source.repeatable:
            draw_recording(axes, source, channels, starts[ranks], len(query), ranks)
        else:
            _draw_stream(axes, starts[ranks], distances[ranks], ranks)
        axes.set_title(f"{literal(source.name)}: {counted(len(ranks), 'match', 'matches')}", loc="left")
    _draw_overlays(figure, rows[len(shown), :2], query, best, sources[0].channels)
    _draw_ranks(figure.add_subplot(rows[len(shown), 2]), distances)
    if inside or outside:
        draw_borderline(figure, rows[-1, :], inside, outside)
    return finish(figure, query.shape[1], len(sources), "with the best matches")


def _draw_stream(axes: "Axes", starts: Integers, distances: Doubles, ranks: Integers) -> None:
    axes.plot(starts, distances, "o", color=OTHERS, markersize=4)
    for index in np.flatnonzero(ranks < BEST_SHOWN)[::-1]:
        draw_badge(axes, starts[index], distances[index], ranks[index], axes.transData)
    axes.set(xlabel="sample (a stream is not kept, so only its matches are drawn)", ylabel="distance")
    axes.xaxis.set_major_formatter("{x:,.12g}")
    axes.margins(y=0.15)


def _draw_overlays(
    figure: "Figure", cell: Any, query: Doubles, best: Sequence[Doubles], names: Sequence[str] | None
) -> None:
    channels = min(query.shape[1], CHANNELS_SHOWN)
    rows = 1 if channels <= 3 else 2
    columns = math.ceil(channels / rows)
    grid = cell.subgridspec(rows, columns)
    for channel in range(channels):
        axes = figure.add_subplot(grid[divmod(channel, columns)])
        axes.plot(query[:, channel], color=QUERY, linewidth=1.8, label="query", zorder=3)
        for rank, (window, color) in enumerate(zip(best, RANKS, strict=False)):
            axes.plot(window[:, channel], color=color, linewidth=1, label=f"match {rank + 1}", zorder=2 - rank / 10)
        if channel + columns >= channels:
            axes.set_xlabel("sample")
        if channels > 1:
            axes.set_title(channel_label(names, channel), loc="left", size="medium")
        else:
            axes.set_title("The best matches over the query" if best else "The query", loc="left")
    figure.legend(handles=axes.lines, loc="outside lower left", ncols=1 + BEST_SHOWN, frameon=False)


def _draw_ranks(axes: "Axes", distances: Doubles) -> None:
    count = len(distances)
    ranks = np.unique(np.linspace(0, count - 1, min(count, MOST_BUCKETS)).round().astype(np.int64))
    axes.plot(ranks + 1, distances[ranks], "o-" if count <= 100 else "-", color=OTHERS, linewidth=1.2, markersize=3)
    leaders = distances[:BEST_SHOWN]
    axes.scatter(np.arange(len(leaders)) + 1, leaders, color=RANKS[: len(leaders)], zorder=3)
    axes.set(xlabel="rank", ylabel="distance")
    axes.locator_params(axis="x", integer=True, min_n_ticks=1, nbins=6)
    axes.grid(axis="y", alpha=0.3)
    axes.ticklabel_format(axis="y", useOffset=False)
    if not count:
        axes.set(xticks=[], yticks=[])
    axes.set_title("Distance by rank" if count else "No matches", loc="left")

"""A search's result: where the matches lie, how they look, and how their distance grows with rank."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.sources import Source
from .borderline import Case, draw_borderline
from .figures import MUTED, QUERY, RANKS, literal, new_figure
from .outline import MOST_BUCKETS, Outline, trace_outline

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BEST_SHOWN = len(RANKS)
CHANNELS_SHOWN = 6
RECORDINGS_SHOWN = 5
OTHERS = "#44546a"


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
    shown = sorted(list(dict.fromkeys([*origins.tolist(), *range(len(sources))]))[:RECORDINGS_SHOWN])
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
        count = f"{len(ranks):,} match{'es' * (len(ranks) != 1)}"
        axes.set_title(f"{literal(source.name)}: {count}", loc="left")
    _draw_overlays(figure, rows[len(shown), :2], query, best, sources[0].channels)
    _draw_ranks(figure.add_subplot(rows[len(shown), 2]), distances)
    if inside or outside:
        draw_borderline(figure, rows[-1, :], inside, outside)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    if omitted := left_out(query.shape[1], len(sources), "with the best matches"):
        figure.axes[0].set_title(omitted, loc="right", color=OTHERS, size="small")
    return figure


def left_out(channels: int, recordings: int, which: str) -> str:
    """What a figure has no room for. `which` says how the recordings that it shows were chosen."""
    notes = [f"The first {CHANNELS_SHOWN} of {channels} channels are shown."] * (channels > CHANNELS_SHOWN)
    if recordings > RECORDINGS_SHOWN:
        notes.append(f"Of {recordings} recordings, the {RECORDINGS_SHOWN} {which} are shown.")
    return " ".join(notes)


def draw_recording(axes: "Axes", source: Source, channels: int, starts: Integers, length: int, ranks: Integers) -> None:
    firsts, lasts = draw_outline(axes, source, channels, np.r_[starts, starts + length - 1]).reshape(2, -1)
    _mark_spans(axes, firsts, lasts, ranks)


def draw_outline(axes: "Axes", source: Source, channels: int, samples: Integers) -> Doubles:
    """Draw a whole recording, and return where these of its samples lie on the axis."""
    marks, order = np.unique(samples, return_inverse=True)
    outline = trace_outline(source, channels, marks)
    places, label = _on_axis(outline.places, outline.timed, source.rate)
    _draw_channels(axes, places, outline, source.channels)
    axes.margins(x=0.01)
    axes.set_xlabel(label if source.timezone is None else "UTC")
    if places.dtype.kind == "M":
        from matplotlib.dates import ConciseDateFormatter

        axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))
    else:
        axes.xaxis.set_major_formatter("{x:,.12g}")
    return np.asarray(axes.convert_xunits(_on_axis(outline.marks, outline.timed, source.rate)[0][order]), np.float64)


def _on_axis(places: NDArray[Any], timed: bool, rate: float | None) -> tuple[NDArray[Any], str]:
    """Places as matplotlib takes them, and the axis's label."""
    if places.dtype.kind == "m":
        return places / np.timedelta64(1, "s"), "time (s)"
    if timed:
        return places, "" if places.dtype.kind == "M" else "time"
    return (places / rate, "time (s)") if rate else (places, "sample")


def _draw_channels(axes: "Axes", places: NDArray[Any], outline: Outline, names: Sequence[str] | None) -> None:
    """One channel keeps its scale. Several are stacked, each scaled to its own range."""
    channels = len(outline.lows)
    pauses = _pauses(places)
    places = np.insert(places, pauses, places[pauses])
    for channel, extremes in enumerate(np.stack([outline.lows, outline.highs], axis=1)):
        if channels > 1:
            low, high = np.fmin.reduce(extremes[0]), np.fmax.reduce(extremes[1])
            extremes = 0.9 * (extremes - (low + high) / 2) / (high - low or 1) - channel
        # One line that visits each bucket's low and high looks as the line through every sample would.
        axes.plot(places.repeat(2), np.insert(extremes, pauses, np.nan, axis=1).T.ravel(), color=MUTED, linewidth=0.7)
    if channels > 1:
        axes.set_yticks(-np.arange(channels), [channel_label(names, channel) for channel in range(channels)])
        axes.tick_params(axis="y", length=0, labelsize="small")
    elif names:
        axes.set_ylabel(literal(names[0]))
    axes.margins(y=0.04)
    bottom, top = axes.get_ylim()
    axes.set_ylim(bottom, top + (top - bottom) * 0.6 / (1.5 + channels))  # Room for the ranks.


def _pauses(places: NDArray[Any]) -> Integers:
    """The buckets that follow a stretch with no samples, across which no line should be drawn."""
    steps = np.diff(places).astype(np.float64)
    moving = steps[steps > 0]
    return np.flatnonzero(steps > 10 * np.median(moving)) + 1 if len(moving) else np.empty(0, np.int64)


def channel_label(names: Sequence[str] | None, channel: int) -> str:
    return literal(names[channel]) if names else f"channel {channel}"


def _mark_spans(axes: "Axes", firsts: Doubles, lasts: Doubles, ranks: Integers) -> None:
    across = axes.get_xaxis_transform()
    middles = (firsts + lasts) / 2
    others = ranks >= BEST_SHOWN
    left, right = axes.get_xlim()
    _, distinct = np.unique((middles[others] - left) * MOST_BUCKETS // (right - left), return_index=True)
    ticks = middles[others][distinct]  # A million markers would look the same, and swell an SVG file.
    axes.plot(ticks, np.full(len(ticks), 0.92), "v", color=OTHERS, markersize=4, transform=across)
    if 0 < others.sum() <= 200:  # More bands would hide the recording.
        bands = list(zip(firsts[others], (lasts - firsts)[others], strict=True))
        axes.broken_barh(
            bands, (0, 0.9), facecolor=(OTHERS, 0.1), edgecolor=(OTHERS, 0.3), linewidth=0.6, transform=across, zorder=3
        )
    leaders = np.flatnonzero(~others)
    for index, place in zip(leaders, _spread(middles[leaders], left, right), strict=True):
        color = RANKS[ranks[index]]
        span = firsts[index], lasts[index]
        axes.axvspan(*span, ymax=0.9, facecolor=(color, 0.25), edgecolor=color, linewidth=0.9, zorder=4)
        _draw_badge(axes, place, 0.93, ranks[index], across)


def _spread(places: Doubles, left: float, right: float) -> Doubles:
    """The places, moved just so far that badges on them neither overlap nor leave the axes."""
    order, room = places.argsort(), (right - left) / 65
    steps = room * np.arange(len(places))
    packed = places[order] - steps
    rightwards, leftwards = np.maximum.accumulate(packed), np.minimum.accumulate(packed[::-1])[::-1]
    packed = np.clip((rightwards + leftwards) / 2, left + room / 2, right + room / 2 - room * len(places))
    return (packed + steps)[order.argsort()]


def _draw_badge(axes: "Axes", x: Any, y: float, rank: int, transform: Any) -> None:
    circle = {"boxstyle": "circle,pad=0.2", "facecolor": RANKS[rank], "edgecolor": "white", "linewidth": 0.6}
    style: dict[str, Any] = {"color": "white", "size": 8, "weight": "bold", "ha": "center", "va": "center_baseline"}
    axes.text(x, y, str(rank + 1), bbox=circle, transform=transform, zorder=10, **style)


def _draw_stream(axes: "Axes", starts: Integers, distances: Doubles, ranks: Integers) -> None:
    axes.plot(starts, distances, "o", color=OTHERS, markersize=4)
    for index in np.flatnonzero(ranks < BEST_SHOWN)[::-1]:
        _draw_badge(axes, starts[index], distances[index], ranks[index], axes.transData)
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

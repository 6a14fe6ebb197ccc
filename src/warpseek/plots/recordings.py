"""Whole recordings, with windows marked on them. Most figures begin with these."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.sources import Source
from .figures import BEST_SHOWN, CHANNELS_SHOWN, MUTED, OTHERS, RANKS, RECORDINGS_SHOWN, literal, new_figure
from .outline import MOST_BUCKETS, Outline, trace_outline

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot_recordings(recordings: Mapping[str, Source]) -> "Figure":
    """The first few, each under its name."""
    shown, no_matches = list(recordings.items())[:RECORDINGS_SHOWN], np.empty(0, np.int64)
    channels = min(shown[0][1].channel_count, CHANNELS_SHOWN)
    figure = new_figure(10, len(shown) * (1.8 + 0.4 * channels))
    for axes, (name, source) in zip(figure.subplots(len(shown), squeeze=False)[:, 0], shown, strict=True):
        draw_recording(axes, source, channels, no_matches, 1, no_matches)
        axes.set_title(literal(name), loc="left")
    return finish(figure, shown[0][1].channel_count, len(recordings), "that come first")


def first_named(numbers: Integers, count: int) -> list[int]:
    """Which of `count` recordings to show: those that come first in `numbers`, and others if there is room."""
    return sorted(list(dict.fromkeys([*numbers.tolist(), *range(count)]))[:RECORDINGS_SHOWN])


def finish(figure: "Figure", channels: int, recordings: int, which: str) -> "Figure":
    """Open the panels' frames, and say what had no room. `which` says how the recordings shown were chosen."""
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    notes = []
    if channels > CHANNELS_SHOWN:
        notes.append(f"The first {CHANNELS_SHOWN} of {channels} channels are shown.")
    if recordings > RECORDINGS_SHOWN:
        notes.append(f"Of {recordings} recordings, the {RECORDINGS_SHOWN} {which} are shown.")
    figure.axes[0].set_title(" ".join(notes), loc="right", color=OTHERS, size="small")
    return figure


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
        draw_badge(axes, place, 0.93, ranks[index], across)


def _spread(places: Doubles, left: float, right: float) -> Doubles:
    """The places, moved just so far that badges on them neither overlap nor leave the axes."""
    order, room = places.argsort(), (right - left) / 65
    steps = room * np.arange(len(places))
    packed = places[order] - steps
    rightwards, leftwards = np.maximum.accumulate(packed), np.minimum.accumulate(packed[::-1])[::-1]
    packed = np.clip((rightwards + leftwards) / 2, left + room / 2, right + room / 2 - room * len(places))
    return (packed + steps)[order.argsort()]


def draw_badge(axes: "Axes", x: Any, y: float, rank: int, transform: Any) -> None:
    circle = {"boxstyle": "circle,pad=0.2", "facecolor": RANKS[rank], "edgecolor": "white", "linewidth": 0.6}
    style: dict[str, Any] = {"color": "white", "size": 8, "weight": "bold", "ha": "center", "va": "center_baseline"}
    axes.text(x, y, str(rank + 1), bbox=circle, transform=transform, zorder=10, **style)

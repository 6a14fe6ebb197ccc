"""Motifs, discords and matrix profiles: where the windows lie, and how each looks beside its neighbour."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.sources import Source
from .figures import CHANNELS_SHOWN, MUTED, OTHERS, QUERY, RANKS, literal, new_figure
from .recordings import channel_label, draw_recording, finish, first_named

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Marks(NamedTuple):
    """Windows to mark on the recordings, the most important first. The first five ranks get a colour and a number."""

    recordings: Integers
    starts: Integers
    ranks: Integers


class Panel(NamedTuple):
    """Windows of shape (length, channels) to draw over one another, already normalised."""

    title: str
    window: Doubles
    neighbor: Doubles
    others: Sequence[Doubles] = ()


def plot_pairs(sources: Sequence[Source], marks: Marks, length: int, panels: Sequence[Panel], about: str) -> "Figure":
    """A row for each recording, and below them a column for each panel. `about` says what the lines are."""
    channels = min(sources[0].channel_count, CHANNELS_SHOWN)
    shown = first_named(marks.recordings, len(sources))
    heights = [1.6 + 0.4 * channels] * len(shown) + [1 + 1.6 / channels] * (channels if panels else 0)
    figure = new_figure(12, sum(heights) + 0.4)
    grid = figure.add_gridspec(len(heights), max(1, len(panels)), height_ratios=heights)
    for row, number in enumerate(shown):
        axes, own = figure.add_subplot(grid[row, :]), marks.recordings == number
        draw_recording(axes, sources[number], channels, marks.starts[own], length, marks.ranks[own])
        axes.set_title(literal(sources[number].name), loc="left")
    for column, (panel, color) in enumerate(zip(panels, RANKS, strict=False)):
        for channel in range(channels):
            axes = figure.add_subplot(grid[len(shown) + channel, column])
            for other in panel.others:
                axes.plot(other[:, channel], color=MUTED, linewidth=0.5, alpha=0.5)
            axes.plot(panel.window[:, channel], color=color, linewidth=1.8)
            axes.plot(panel.neighbor[:, channel], color=QUERY, linewidth=0.9)
            axes.set_title(panel.title * (channel == 0), loc="left", size="medium")
            axes.set_xlabel("sample" * (channel == channels - 1))
            axes.set_ylabel(channel_label(sources[0].channels, channel) * (channels > 1 and not column), size="small")
    figure.supxlabel(about, color=OTHERS, size="small", x=0.01, ha="left")
    return finish(figure, sources[0].channel_count, len(sources), "with the highest ranks")


def plot_profiles(sources: Sequence[Source], profiles: Sequence[Source]) -> "Figure":
    """Each of the first recordings, above the one-channel recording of its distances."""
    channels, none = min(sources[0].channel_count, CHANNELS_SHOWN), np.empty(0, np.int64)
    heights = [1.4 + 0.4 * channels, 1.8] * len(profiles)
    figure = new_figure(12, sum(heights))
    grid = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    for row, (source, profile) in enumerate(zip(sources, profiles, strict=False)):
        axes = figure.add_subplot(grid[2 * row])
        below = figure.add_subplot(grid[2 * row + 1], sharex=axes)
        draw_recording(below, profile, 1, none, 1, none)
        draw_recording(axes, source, channels, none, 1, none)
        below.lines[0].set_color(OTHERS)
        axes.set_title(literal(source.name), loc="left")
    return finish(figure, sources[0].channel_count, len(sources), "that come first")

"""Whole recordings, one above another."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ..inputs.sources import Source
from .figures import literal, new_figure
from .matches import CHANNELS_SHOWN, RECORDINGS_SHOWN, draw_recording

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_recordings(recordings: Mapping[str, Source]) -> "Figure":
    """The first few, each under its name."""
    shown, no_matches = list(recordings.items())[:RECORDINGS_SHOWN], np.empty(0, np.int64)
    channels = min(shown[0][1].channel_count, CHANNELS_SHOWN)
    figure = new_figure(10, len(shown) * (1.8 + 0.4 * channels))
    for axes, (name, source) in zip(figure.subplots(len(shown), squeeze=False)[:, 0], shown, strict=True):
        draw_recording(axes, source, channels, no_matches, 1, no_matches)
        axes.set_title(literal(name), loc="left")
    return figure

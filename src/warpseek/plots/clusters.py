"""Each cluster's members, drawn under its centre."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.collections import Collection
from ..inputs.names import counted
from .figures import MATCH, MUTED, literal, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CLUSTERS, MOST_CHANNELS, MOST_MEMBERS = 24, 4, 200
_ACROSS = 4


def plot_clusters(
    cases: Collection, labels: Integers, centers: Doubles | list[Doubles], channels: Sequence[str] | None = None
) -> "Figure":
    """A panel for each cluster and channel. Of too many, it shows the largest clusters and the first channels."""
    sizes = np.bincount(labels)
    clusters = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLUSTERS])
    shown, across = min(cases.channels, MOST_CHANNELS), min(len(clusters), _ACROSS)
    down = math.ceil(len(clusters) / across) * shown
    figure = new_figure(0.8 + 3 * across, 0.7 + (2.4 if shown == 1 else 1.5) * down)
    grid = figure.add_gridspec(down, across)
    for place, cluster in enumerate(clusters):
        members = np.flatnonzero(labels == cluster)
        count = min(len(members), MOST_MEMBERS)
        drawn = [cases[case] for case in members[np.arange(count) * len(members) // count]]
        for channel in range(shown):
            first = figure.axes[channel] if place else None  # One scale for each channel, so that clusters compare.
            axes = figure.add_subplot(
                grid[place // across * shown + channel, place % across], sharex=first, sharey=first
            )
            for member in drawn:
                axes.plot(member[:, channel], color=MUTED, linewidth=0.6, alpha=max(0.25, count**-0.3))
            axes.plot(centers[cluster][:, channel], color=MATCH, linewidth=2)
            axes.spines[["top", "right"]].set_visible(False)
            if channel == 0:
                part = f", {count} drawn" if count < len(members) else ""
                axes.set_title(f"cluster {cluster}: {counted(len(members), 'member')}{part}", loc="left", fontsize=10)
            if place % across == 0 and (channels or cases.channels > 1):
                axes.set_ylabel(literal(channels[channel]) if channels else f"channel {channel}")
    left_out = [f"the largest {len(clusters)} of {len(sizes):,} clusters"] * (len(clusters) < len(sizes))
    left_out += [f"the first {shown} of {cases.channels:,} channels"] * (shown < cases.channels)
    figure.supxlabel("sample" + (f" (showing {' and '.join(left_out)})" if left_out else ""), fontsize=10)
    return figure

"""What the figures of a join's results show."""

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ..compare.tables import normalized
from ..inputs.arrays import Doubles, Integers
from ..inputs.names import counted
from ..inputs.sources import Chunk
from ..plots.figures import BEST_SHOWN, RECORDINGS_SHOWN
from ..plots.patterns import Marks, Panel, plot_pairs, plot_profiles
from .join import Join
from .layout import Layout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..subsequence.matches import Matches

_OCCURRENCES_DRAWN = 30


def plot_profile(layout: Layout, places: Integers, distances: Doubles) -> "Figure":
    series, profiles = layout.series, []
    numbers, starts = series.locate(places)
    for number, recording in enumerate(series.recordings[:RECORDINGS_SHOWN]):
        profile, values = copy.copy(recording), np.full((recording.length, 1), np.nan)
        values[starts[numbers == number], 0] = distances[numbers == number]
        profile.whole, profile.channels, profile.channel_count = Chunk(values, recording.whole.times), ("distance",), 1
        profiles.append(profile)
    return plot_profiles(series.recordings, profiles)


def plot_discords(layout: Layout, pairs: Integers, distances: Doubles) -> "Figure":
    panels = [
        Panel(f"Discord {rank + 1}\ndistance {distances[rank]:,.5g}", window, neighbor)
        for rank, (window, neighbor) in enumerate(_shapes(layout.join, pair) for pair in pairs[:BEST_SHOWN])
    ]
    about = "Each discord is in colour, and its neighbour in black." if panels else "No discords."
    return _plot(layout, pairs[:, 0], np.arange(len(pairs)), panels, about)


def plot_motifs(layout: Layout, pairs: Integers, distances: Doubles, occurrences: Callable[..., "Matches"]) -> "Figure":
    join, series, panels = layout.join, layout.series, []
    origins = dict(zip(series.labels or [None], series.origins.tolist(), strict=True))
    places, ranks = [pairs.reshape(-1)], [np.arange(len(pairs)).repeat(2)]
    for rank, pair in enumerate(pairs[:BEST_SHOWN]):
        found = np.array([origins[match.source] + match.start for match in occurrences(rank)], np.int64)
        others = found[np.abs(found[:, None] - pair).min(axis=1) >= join.exclusion]
        title = f"Motif {rank + 1}\ndistance {distances[rank]:,.5g}\n{counted(len(others), 'other occurrence')}"
        window, neighbor = _shapes(join, pair)
        panels.append(Panel(title, window, neighbor, _shapes(join, others[:_OCCURRENCES_DRAWN])))
        places.append(others)
        ranks.append(np.full(len(others), BEST_SHOWN))
    about = "Each motif's windows are in colour and black. Other occurrences, within twice its distance, are grey."
    return _plot(layout, np.concatenate(places), np.concatenate(ranks), panels, about if panels else "No motifs.")


def _shapes(join: Join, places: Integers) -> list[Doubles]:
    return [normalized(join.window(place), np.array([0, join.length]), join.normalization) for place in places]


def _plot(layout: Layout, places: Integers, ranks: Integers, panels: list[Panel], about: str) -> "Figure":
    sides = [layout.series, layout.other] if layout.join.split else [layout.series]
    origins = np.concatenate([side.origins for side in sides])
    numbers = origins.searchsorted(places, "right") - 1
    recordings = [recording for side in sides for recording in side.recordings]
    return plot_pairs(recordings, Marks(numbers, places - origins[numbers], ranks), layout.join.length, panels, about)

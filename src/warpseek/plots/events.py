"""A detection's result, laid out for deciding whether its threshold is right."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.names import counted
from ..inputs.sources import Source
from .borderline import INSIDE, OUTSIDE, Case, draw_borderline, draw_over
from .figures import CHANNELS_SHOWN, MUTED, OTHERS, QUERY, RANKS, literal, new_figure
from .recordings import draw_outline, finish, first_named

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

LABELS_SHOWN = 8
_COLORS = (*RANKS[2:], "#56b4e9", "#7f3c8d", "#8c6d31", OTHERS, "#999933")  # Blue and red mean inside and outside.
_BARS = 400


class Kind(NamedTuple):
    """The events of one label."""

    label: str
    starts: Integers
    recordings: Integers
    example: Doubles
    shapes: Sequence[Doubles]
    """A sample of its events, as they were compared."""


class Scores(NamedTuple):
    inside: Doubles
    outside: Doubles
    threshold: float


def plot_events(
    title: str,
    sources: Sequence[Source],
    kinds: Sequence[Kind],
    scores: Scores,
    inside: Sequence[Case],
    outside: Sequence[Case],
) -> "Figure":
    channels = min(sources[0].channel_count, CHANNELS_SHOWN)
    totals = np.bincount(np.concatenate([kind.recordings for kind in kinds]), minlength=len(sources))
    shown = first_named((-totals).argsort(kind="stable"), len(sources))
    shape_rows = -(-len(kinds) // 4)
    heights = [0.9 + 0.3 * channels, 0.2 + 0.35 * len(kinds)] * len(shown) + [(2.2 + 0.2 * channels) * shape_rows**0.7]
    heights += [1.5 + 0.2 * channels] * bool(inside or outside)
    figure = new_figure(12, sum(heights) + 1.5)
    figure.suptitle(literal(title), x=0.01, ha="left")
    rows = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    for row, number in enumerate(shown):
        above = figure.add_subplot(rows[2 * row])
        _draw_places(above, figure.add_subplot(rows[2 * row + 1], sharex=above), sources[number], number, kinds)
        above.set_title(f"{literal(sources[number].name)}: {counted(totals[number], 'event')}", loc="left")
    middle = rows[2 * len(shown)].subgridspec(1, 2, width_ratios=[2, 3])
    _draw_scores(figure.add_subplot(middle[0]), scores)
    _draw_shapes(figure, middle[1].subgridspec(shape_rows, -(-len(kinds) // shape_rows)), kinds)
    if inside or outside:
        draw_borderline(figure, rows[-1], inside, outside)
    return finish(figure, sources[0].channel_count, len(sources), "with the most events")


def _draw_places(above: "Axes", below: "Axes", source: Source, number: int, kinds: Sequence[Kind]) -> None:
    """The recording, over a lane for each label whose bars count its events, so that thousands stay legible."""
    starts = [kind.starts[kind.recordings == number] for kind in kinds]
    every = np.concatenate(starts)
    if source.repeatable:
        places = draw_outline(above, source, min(source.channel_count, CHANNELS_SHOWN), every)
        below.set_xlabel(above.get_xlabel())
        above.set_xlabel("")
    else:
        places = every.astype(np.float64)
        above.set(yticks=[], xlim=(0, 1.01 * every.max(initial=1)))
        below.set_xlabel("sample (a stream is not kept, so only its events are drawn)")
    above.tick_params(labelbottom=False)
    edges = np.linspace(*above.get_xlim(), _BARS + 1)
    for lane, own in enumerate(np.split(places, np.cumsum([len(each) for each in starts])[:-1])):
        counts = np.histogram(own, edges)[0]
        below.stairs(0.85 * counts / max(counts.max(), 1) - lane, edges, baseline=-lane, fill=True, color=_COLORS[lane])
        below.axhline(-lane, color=MUTED, linewidth=0.5)
    below.set_yticks(0.4 - np.arange(len(kinds)), [literal(kind.label) for kind in kinds])
    below.set(xlim=edges[[0, -1]], ylim=(0.95 - len(kinds), 1))
    below.tick_params(axis="y", length=0)


def _draw_scores(axes: "Axes", scores: Scores) -> None:
    every = np.r_[scores.inside, scores.outside]
    most = max(every.max(initial=0), scores.threshold if scores.threshold < np.inf else 0) or 1
    edges = np.linspace(0, 1.02 * most, 61)
    inside, both = np.histogram(scores.inside, edges)[0], np.histogram(every, edges)[0]
    axes.stairs(both, edges, fill=True, color=(OUTSIDE, 0.6), label=f"left out: {len(scores.outside):,}")
    axes.stairs(inside, edges, fill=True, color=INSIDE, label=f"events: {len(scores.inside):,}")
    if scores.threshold < np.inf:
        label = f"threshold {scores.threshold:g}"
        axes.axvline(scores.threshold, ymax=0.88, color=QUERY, linestyle="--", linewidth=1, label=label)
    axes.set_yscale("symlog", linthresh=1, linscale=0.3)  # Rare events must show beside a large background.
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel="score", ylabel="windows", xlim=edges[[0, -1]], ylim=(0, 5 * max(both.max(), 1) ** 1.2))
    axes.legend(loc="upper left", frameon=False, ncols=3, fontsize="small", columnspacing=0.8, handlelength=1.2)
    axes.set_title("Scores", loc="left")


def _draw_shapes(figure: "Figure", grid: Any, kinds: Sequence[Kind]) -> None:
    for number, kind in enumerate(kinds):
        axes = figure.add_subplot(grid[number])
        draw_over(axes, kind.example, kind.shapes, _COLORS[number], alpha=0.35)
        shown = f"{len(kind.shapes)} of " * (0 < len(kind.shapes) < len(kind.starts))
        axes.set_title(f"{literal(kind.label)}: {shown}{len(kind.starts):,}", loc="left")

"""Finding what repeats in a series, and what is unusual, with no example to search for."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..inputs.columns import Columns
from ..inputs.durations import Duration
from ..inputs.filling import Fill
from ..inputs.options import Normalize, Window, as_count, as_threads
from ..inputs.pauses import GivenMaxGap
from ..measures import Measure
from ..runners.progress import Progress
from ..subsequence.ignored import Ignore
from ..subsequence.options import SearchOptions
from .checkpoints import Checkpoint
from .closest import find_motifs
from .driver import Driver
from .farthest import DiscordFinder
from .layout import Layout, lay_out
from .results import Discords, MatrixProfile, Motifs


def matrix_profile(
    series: Any,
    length: int | Duration,
    *,
    other: Any = None,
    window: Window | Duration = 0.05,
    measure: str | Measure = "dtw",
    normalize: Normalize = True,
    exclusion: int | Duration | None = None,
    ignore: Ignore | None = None,
    max_gap: GivenMaxGap = "auto",
    fill: Fill | None = None,
    resample: Duration | None = None,
    columns: Columns | None = None,
    join: bool = False,
    channels_first: bool | None = None,
    threads: int | None = None,
    progress: bool = False,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> MatrixProfile:
    """Every window's nearest neighbour and their distance, exactly as brute force would find them.

    A neighbour starts at least `exclusion` away, and is the earliest of equals. A window that is skipped, or that has
    no neighbour, gets infinity and -1. Time grows with the square of the series, and memory with the series.
    The options that are not listed are those of `search`.

    Args:
        series: Anything that `search` takes. It is read once, into memory. The windows of several recordings may
            have neighbours in any of them.
        length: Of a window, in samples or as a length of time such as "2s".
        other: A second series, or several, in which alone the neighbours are then sought.
        exclusion: The least spacing of the starts of a window and its neighbour in one recording. The default is
            `length`, so that the two do not overlap.
        ignore: Spans of `series` that no window may overlap.

    >>> ws.matrix_profile([0, 2, 1, 9, 0, 2, 1], 3, normalize=False).neighbors
    array([ 4,  4, -1,  0,  0])
    """
    layout = _lay_out(locals())
    driver = Driver(layout, None if checkpoint is None else Checkpoint(checkpoint, layout, "profile"))
    driver.run()
    spans = zip(layout.series.origins, layout.series.recordings, strict=True)
    places = np.concatenate([np.arange(at, at + each.length - layout.join.length + 1) for at, each in spans])
    return MatrixProfile(layout, places, driver.nearest.neighbors[places], driver.nearest.distances[places])


def motifs(
    series: Any,
    length: int | Duration,
    *,
    k: int = 3,
    other: Any = None,
    window: Window | Duration = 0.05,
    measure: str | Measure = "dtw",
    normalize: Normalize = True,
    exclusion: int | Duration | None = None,
    ignore: Ignore | None = None,
    max_gap: GivenMaxGap = "auto",
    fill: Fill | None = None,
    resample: Duration | None = None,
    columns: Columns | None = None,
    join: bool = False,
    channels_first: bool | None = None,
    threads: int | None = None,
    progress: bool = False,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Motifs:
    """The closest pairs of windows: the shapes that repeat most faithfully.

    The pairs of `matrix_profile` are ordered by distance, earlier start and later start. Each is taken if both its
    windows keep `exclusion` from all those taken before. A pair with a flat window is no motif. The other options are
    those of `matrix_profile`.

    Args:
        series: As in `matrix_profile`.
        length: Of a window, in samples or as a length of time.
        k: The most motifs to return.
        other: A second series. Each motif then has one window in each.

    >>> ws.motifs([0, 1, 2, 3, 4, 5, 20, 9, 30, 7, 20, 9, 33], 3, k=1, normalize=False).starts
    array([[5, 9]])
    """
    k = as_count(k, "k")
    layout = _lay_out(locals())
    driver = Driver(layout, None if checkpoint is None else Checkpoint(checkpoint, layout, "motifs", k=k))
    places = find_motifs(driver, k)
    return Motifs(layout, places, driver.nearest.neighbors[places], driver.nearest.distances[places])


def discords(
    series: Any,
    length: int | Duration,
    *,
    k: int = 3,
    n_neighbors: int = 1,
    other: Any = None,
    window: Window | Duration = 0.05,
    measure: str | Measure = "dtw",
    normalize: Normalize = "center",
    exclusion: int | Duration | None = None,
    ignore: Ignore | None = None,
    max_gap: GivenMaxGap = "auto",
    fill: Fill | None = None,
    resample: Duration | None = None,
    columns: Columns | None = None,
    join: bool = False,
    channels_first: bool | None = None,
    threads: int | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Discords:
    """The windows that are farthest from their neighbours: the most unusual stretches.

    Windows are ordered by falling distance in `matrix_profile`, then by start, and each is taken if it keeps
    `exclusion` from those taken before. The other options are those of `matrix_profile`, but for `client`.

    Args:
        series: As in `matrix_profile`.
        length: Of a window, in samples or as a length of time.
        k: The most discords to return.
        n_neighbors: Which match of a search for the window counts as its neighbour. With 2, an anomaly that happens
            twice does not hide itself.
        other: A series that shows what is normal. Neighbours are then sought only there.
        normalize: The default removes each window's level but keeps its amplitude, which is often what is unusual.

    >>> ws.discords([0, 1, 0, 1, 0, 1, 5, 1, 0, 1], 2, k=1).starts
    array([5])
    """
    k, n_neighbors = as_count(k, "k"), as_count(n_neighbors, "n_neighbors")
    layout = _lay_out(locals())
    saved = None if checkpoint is None else Checkpoint(checkpoint, layout, "discords", k=k, n_neighbors=n_neighbors)
    finder = DiscordFinder(layout.join, min(n_neighbors, layout.join.count), as_threads(threads))
    with Progress(progress, total=None, unit="searches") as bar:
        return Discords(layout, *finder.find(k, bar.advance, saved))


def _lay_out(arguments: Mapping[str, Any]) -> Layout:
    options = {name: value for name, value in arguments.items() if name not in ("length", "other", "n_neighbors")}
    return lay_out(arguments["series"], arguments["other"], arguments["length"], SearchOptions.of(options))

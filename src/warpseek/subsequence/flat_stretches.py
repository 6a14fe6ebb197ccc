"""Long stretches of one value, where only one of the queries that share a ranking can win.

There all of a query's windows tie, so selection takes the best query's from left to right, as closely as they may lie.
Which those are depends on what came before, but wherever they fall they exclude every window of the other queries.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from .filters import NO_SKIPS, Skips
from .rankings import SharedRanking


def outranked_starts(
    ranking: SharedRanking,
    values: NDArray[Any],
    count: int,
    breaks: Integers | None,
    skips: Skips,
    measure: Callable[[int], tuple[Doubles, Doubles]],
) -> Skips:
    """Spans of a block's first `count` starts that cannot be events. They overlap neither each other nor `skips`.

    `measure` gives each query's score and distance for the window at a start.
    """
    lengths, longest = np.array(ranking.lengths), max(ranking.lengths)
    if len(lengths) == 1 or not ranking.reach or len(values) <= 6 * longest:
        return NO_SKIPS
    is_edge = np.r_[True, (values[1:] != values[:-1]).any(axis=1), True]
    if breaks is not None:
        is_edge[breaks.clip(0, len(values))] = True
    edges, spans = np.flatnonzero(is_edge), [NO_SKIPS]
    for run in np.flatnonzero(np.diff(edges) > 6 * longest).tolist():
        # A window is sure to lose if it overlaps no window that in turn overlaps one that is not flat.
        first, stop = edges[run] + 2 * longest, min(edges[run + 1] - 3 * longest, count)
        has_skips = ((skips[:, 1] < stop + longest) & (skips[:, 2] > first - longest)).any()
        if has_skips or not np.isfinite(values[first]).all():
            continue
        scores, distances = measure(first)
        best = np.lexsort((distances, scores))[0]
        # Among equals of several lengths the earliest wins, so their events may be of any query.
        if not ((distances == distances[best]) & (scores == scores[best]) & (lengths != lengths[best])).any():
            spans.append(np.array([(query, first, stop) for query in range(len(lengths)) if query != best]))
    return np.concatenate(spans)

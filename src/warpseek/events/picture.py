"""Choosing what the picture of a detection shows."""

from collections import Counter
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from ..plots.borderline import BORDERLINE_SHOWN, Case
from ..plots.events import LABELS_SHOWN, Kind, Scores, plot_events
from .result import Events

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHAPES_SHOWN = 30


def draw_events(events: Events, left_out: Events) -> "Figure":
    totals, labels = Counter(events.labels.tolist()), list(dict.fromkeys(events._examples.labels))
    commonest = sorted(labels, key=lambda label: -totals[label])[:LABELS_SHOWN]
    kinds = [_kind(events, label) for label in labels if label in commonest]
    title = events.summary() + f" The {LABELS_SHOWN} commonest labels are shown." * (len(labels) > LABELS_SHOWN)
    inside, outside = _by_score(events)[-BORDERLINE_SHOWN:], _by_score(left_out)[:BORDERLINE_SHOWN]
    scores = Scores(events.scores, left_out.scores, events.max_score)
    return plot_events(title, events._searched.sources, kinds, scores, _cases(inside), _cases(outside))


def _by_score(events: Events) -> Events:
    return events[events.scores.argsort(kind="stable")]


def _kind(events: Events, label: Hashable) -> Kind:
    """A label's events, sampled evenly from the best to the worst, over the query that won most of them."""
    examples, queries = events._examples, events._searched.plan.queries
    own_queries = [query for query, owner in enumerate(examples.owners) if examples.labels[owner] == label]
    own = _by_score(events[np.isin(events._queries(), own_queries)])
    sampled = own[np.unique(np.linspace(0, len(own) - 1, min(len(own), _SHAPES_SHOWN)).astype(np.int64))]
    commonest = np.bincount(own._queries()).argmax() if len(own) else own_queries[0]
    return Kind(str(label), own.starts, own._recordings, events._normalized(queries[commonest]), sampled._shapes())


def _cases(events: Events) -> list[Case]:
    queries = (events._normalized(events._searched.plan.queries[query]) for query in events._queries())
    captions = (f"{event.label}, {event.score:.3f} at {event.start:,}" for event in events)
    return list(map(Case, queries, events._shapes(), captions))

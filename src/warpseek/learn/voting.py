"""From neighbours to class shares."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from ..inputs.arrays import Doubles
from .labels import Labels
from .neighbors.finder import Neighbors

Weights = Literal["uniform", "distance"] | Callable[[Doubles], Any] | None


def check_weights(weights: Weights) -> None:
    if not (weights is None or callable(weights) or (isinstance(weights, str) and weights in ("uniform", "distance"))):
        raise ValueError(f"weights must be 'uniform', 'distance' or a function of the distances, but got {weights!r}.")


def needs_distances(weights: Weights, count: int) -> bool:
    return callable(weights) or (weights == "distance" and count > 1)


def class_shares(neighbors: Neighbors, labels: Labels, weights: Weights) -> Doubles:
    """Shape (queries, classes); each row sums to 1."""
    queries, classes = len(neighbors.cases), len(labels.classes)
    ballots = np.arange(queries)[:, None] * classes + labels.codes[neighbors.cases]
    weighed = _weigh(neighbors.distances, weights).ravel() if needs_distances(weights, ballots.shape[1]) else None
    votes = np.bincount(ballots.ravel(), weighed, queries * classes).reshape(queries, classes)
    return votes / votes.sum(axis=1, keepdims=True)


def _weigh(distances: Doubles, weights: Weights) -> Doubles:
    if not callable(weights):  # Inverse distances, relative to the nearest, so that exact copies take the whole vote.
        return np.divide(distances[:, :1], distances, out=np.ones_like(distances), where=distances > 0)
    weighed = np.asarray(weights(distances), dtype=np.float64)
    if weighed.shape != distances.shape:
        raise ValueError(f"weights must return the distances' shape, {distances.shape}, but returned {weighed.shape}.")
    if not (np.isfinite(weighed) & (weighed >= 0)).all() or not weighed.any(axis=1).all():
        raise ValueError("weights must return finite numbers that are not negative, and not all 0 for any query.")
    return np.ldexp(weighed, -np.frexp(weighed.max(axis=1, keepdims=True))[1])  # Exactly scaled, so no sum overflows.

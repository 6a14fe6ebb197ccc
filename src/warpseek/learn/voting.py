"""From neighbours to weights, and from their votes to classes."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..inputs.arrays import Doubles, Integers
from ..inputs.errors import Option, OptionError
from .labels import Labels
from .neighbors.finder import Neighbors

Weights = Literal["uniform", "distance"] | Callable[[Doubles], ArrayLike] | None


def check_weights(weights: Weights) -> None:
    if not (weights is None or callable(weights) or (isinstance(weights, str) and weights in ("uniform", "distance"))):
        raise OptionError(
            Option("weights"), f" must be 'uniform', 'distance' or a function of the distances, but got {weights!r}."
        )


def needs_distances(weights: Weights, count: int) -> bool:
    return callable(weights) or (weights == "distance" and count > 1)


def weigh(neighbors: Neighbors, weights: Weights) -> Doubles:
    """Each neighbour's weight, shape (queries, neighbours). None is above 1, and no row is all 0."""
    distances = neighbors.distances
    if not needs_distances(weights, distances.shape[1]):
        return np.ones(distances.shape)
    if not callable(weights):  # Inverse distances, relative to the nearest, so that exact copies take the whole vote.
        return np.divide(distances[:, :1], distances, out=np.ones_like(distances), where=distances > 0)
    weighed = np.asarray(weights(distances), dtype=np.float64)
    if weighed.shape != distances.shape:
        raise OptionError(
            Option("weights"), f" must return the distances' shape, {distances.shape}, but returned {weighed.shape}."
        )
    if not (np.isfinite(weighed) & (weighed >= 0)).all() or not weighed.any(axis=1).all():
        raise OptionError(
            Option("weights"), " must return finite numbers that are not negative, and not all 0 for any query."
        )
    return np.ldexp(weighed, -np.frexp(weighed.max(axis=1, keepdims=True))[1])  # Exactly scaled, so no sum overflows.


def class_shares(neighbors: Neighbors, labels: Labels, weights: Weights) -> Doubles:
    """Shape (queries, classes); each row sums to 1."""
    return _shares(labels.codes[neighbors.cases], len(labels.classes), weigh(neighbors, weights))


def winning_codes(neighbors: Neighbors, labels: Labels, weights: Weights) -> Integers:
    """Each query's class with the greatest share, and the earliest of equals, at a cost that ignores how many exist."""
    codes, weighed = labels.codes[neighbors.cases], weigh(neighbors, weights)
    count = codes.shape[1]
    if count == 1:
        return codes[:, 0]
    if len(labels.classes) <= count:
        return _shares(codes, len(labels.classes), weighed).argmax(axis=1)
    # A row has at most `count` classes, so number each by where it first comes among the row's sorted codes.
    row_starts = np.arange(len(codes))[:, None]
    ordered, spaced = np.sort(codes, axis=1), row_starts * len(labels.classes)
    places = np.searchsorted((ordered + spaced).ravel(), codes + spaced) - row_starts * count
    return ordered[row_starts[:, 0], _shares(places, count, weighed).argmax(axis=1)]


def _shares(codes: Integers, classes: int, weighed: Doubles) -> Doubles:
    ballots = np.arange(len(codes))[:, None] * classes + codes
    votes = np.bincount(ballots.ravel(), weighed.ravel(), len(codes) * classes).reshape(len(codes), classes)
    return votes / votes.sum(axis=1, keepdims=True)

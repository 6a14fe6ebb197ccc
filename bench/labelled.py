"""Labelled sets for the learners' groups, cut down where the peers would take minutes on them."""

from dataclasses import replace

import numpy as np


def set_name(train):
    return train.name.partition("_TRAIN")[0]


def on_further(target):
    """The same goal in a row of its own, for the sets that `--further` names."""
    return replace(target, name=f"{target.name}, on further sets")


def median_length(X):
    return int(np.median([len(case) for case in X]))


def resampled(X, length):
    """The cases at one length, with shape (cases, time, channels)."""
    places = np.linspace(0, 1, length)
    turned = [[np.interp(places, np.linspace(0, 1, len(case)), channel) for channel in case.T] for case in X]
    return np.ascontiguousarray(np.transpose(turned, (0, 2, 1)))


def thinned(X, y, most):
    """At most this many cases, with each class's share kept."""
    if len(y) <= most:
        return X, y
    kept = np.sort(np.argsort(y, kind="stable")[np.arange(most) * len(y) // most])
    return X[kept] if isinstance(X, np.ndarray) else [X[case] for case in kept], y[kept]

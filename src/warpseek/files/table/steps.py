"""How a column's numbers run, which is what tells a clock or a counter from a signal."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inputs.arrays import Doubles
from .column import CONVINCING_ROWS

_MANY_ROWS = 64
"""For fewer, a smooth signal often rises as steadily as a clock."""


def direction_of(numbers: Doubles) -> int:
    """1 if nine in ten of their moves are up, -1 if down, or else 0."""
    moves = np.sign(np.diff(numbers))
    return int(np.sign(moves.sum())) if abs(moves.sum()) >= 0.8 * np.count_nonzero(moves) else 0


def counts_evenly(numbers: Doubles) -> bool:
    """Whether most rise, or most fall, by one and the same step. They may start again."""
    steps = np.diff(numbers)
    return len(steps) > 0 and (usual := np.median(steps)) != 0 and bool((steps == usual).mean() > 0.7)


def recur_regularly(labels: NDArray[Any], times: int) -> bool:
    """Whether they come at least so many times on average, in a fixed cycle or in one run each, as labels do."""
    count, changes = len(np.unique(labels)), np.count_nonzero(labels[1:] != labels[:-1])
    return count <= len(labels) / times and (changes == count - 1 or np.array_equal(labels[count:], labels[:-count]))


def is_even(numbers: Doubles) -> bool:
    """Whether they lie on a line. Many may be rounded by up to half a step, as no signal stays so near for long."""
    steps, line = np.diff(numbers), np.linspace(numbers[0], numbers[-1], len(numbers))
    stray, highest = np.ptp(numbers - line), np.abs(steps).max()
    moves = np.flatnonzero(steps)
    if 5 < len(moves) < len(steps) and np.ptp(np.diff(moves)) <= 1 and np.allclose(steps[moves], steps[moves[0]]):
        return len(steps) <= (len(moves) + 2) * np.diff(moves).max()  # Too few digits were saved: a regular staircase.
    if CONVINCING_ROWS < len(moves) < len(steps):  # Its stairs are lower where the same digits reach further.
        return bool(stray <= 1.5 * highest <= np.ptp(numbers) / 12)
    return bool(stray <= abs(line[1] - line[0]) * (0.5 if len(numbers) > _MANY_ROWS else 2e-3))


def is_steady(steps: Doubles) -> bool:
    """Whether they rise by a clock's steps, with jitter."""
    usual = np.median(steps)
    return bool((np.abs(steps - usual) < usual / 5).mean() >= 0.9)


def drifts(steps: Doubles) -> bool:
    """Whether they change slowly, as those of a smooth signal do. A clock's jitter changes from step to step."""
    strays = steps - steps.mean()
    return bool(np.ptp(steps) > 1e-6 * steps.max() and strays[1:] @ strays[:-1] > strays @ strays / 2)


def is_short_curve(steps: Doubles) -> bool:
    return len(steps) < _MANY_ROWS and drifts(steps)


def may_tick(steps: Doubles) -> bool:
    """Whether they always rise, and more steadily or for longer than a signal does in a query."""
    return bool((steps > 0).all()) and (len(steps) >= _MANY_ROWS or (is_steady(steps) and not is_short_curve(steps)))


def ticks_steadily(numbers: Doubles) -> bool:
    """Whether they rise or fall by a clock's steps."""
    direction = direction_of(numbers)
    return bool(direction) and is_steady(np.diff(numbers) * direction)

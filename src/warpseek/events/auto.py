"""Choosing a threshold from the scores.

Two kinds of noise tell what the examples can score by chance. White noise gives the initial threshold, under which
the search runs. Random walks, which are smooth as real backgrounds are, give the threshold to expect. The scores found
then move that to where one population of windows gives way to the next. All of this works on the logarithms of scores.
"""

import math
from typing import NamedTuple

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..subsequence.judge import Judge
from ..subsequence.plan import Plan
from .result import Threshold

_NOISE_WINDOWS = 256
_WALK_DEVIATIONS = 5
_BANDWIDTH_FACTOR, _BINS_A_BANDWIDTH = 0.12, 3
_LOG_RANGE = 5  # Scores further below the initial threshold are copies of an example, and say nothing of a population.
_EMPTY_MARGIN = 0.2  # Looking so far below the best score lets the edge of a lone background count as a break.
_PULL = 3  # How strongly the expected threshold attracts the choice.
_LEAST_SAG, _CLEAR_SAG = 0.3, 0.5  # Chance alone makes sags as deep as the first.
_RIVAL_ALLOWANCE = 1.1  # With more, random walks begin to pass for events.
_TAKEOVER_COST = 3


class Chance(NamedTuple):
    initial: float
    """A score that white noise does not reach."""
    expected: float
    """A score that a random walk seldom reaches."""
    bandwidth: float
    """How finely to tell scores apart. Those of many channels lie closer together."""


def measure_chance(plan: Plan) -> Chance:
    """It depends on the examples and how they are compared, and never on the series."""
    reported = len(plan.queries) - plan.counter_examples
    longest, channels = max(query.shape for query in plan.queries[:reported])
    # RandomState's numbers are frozen across NumPy's releases, so a checkpoint's threshold stays what it was.
    white = np.random.RandomState(0).standard_normal((_NOISE_WINDOWS * max(1, longest // 4) + longest, channels))
    walk, initials, expected, spreads = white.cumsum(axis=0), [], [], []
    for query, radius in zip(plan.queries[:reported], plan.radii, strict=False):
        judge = Judge(query, plan.measure, radius, plan.normalization)
        starts = np.arange(_NOISE_WINDOWS) * max(1, len(query) // 4)
        on_white, on_walk = (_logs(judge.distances(noise, starts) / math.sqrt(query.size)) for noise in (white, walk))
        # A short example's scores vary more, and their lower tail is longer too.
        initials.append(on_white.mean() - (6.5 + 25 * on_white.std()) * on_white.std())
        expected.append(on_walk.mean() - _WALK_DEVIATIONS * on_walk.std())
        spreads.append(on_walk.std())
    bandwidth = _BANDWIDTH_FACTOR * math.sqrt(max(np.median(spreads), 0.01))
    return Chance(_rounded_down(math.exp(min(initials))), math.exp(np.median(expected)), bandwidth)


def choose_threshold(
    scores: Doubles, amplitudes: Doubles, examples: Integers, chance: Chance, rivals: bool
) -> Threshold:
    """The arrays describe all events under the initial threshold.

    The logarithm of one population's density is concave. So where it sags furthest below its concave envelope, two
    populations meet, whether in a valley or only at a shoulder, and however unequal they are in size.

    `rivals` says that counter-examples or other labels compete for the windows. They take the look-alikes, so the
    threshold can be more generous. Without them, it must itself stay below any look-alikes.
    """
    # A flat window normalises to zeros, and so scores 1 against anything. That is no likeness.
    initial = min(chance.initial, 0.999 * scores[amplitudes == 0].min(initial=np.inf))
    fallback = min(chance.expected * (_RIVAL_ALLOWANCE if rivals else 1), initial)
    top, expected = _logs(np.array([initial, fallback]))
    logs = _logs(scores)
    counted = (logs > top - _LOG_RANGE) & (logs <= top) & (scores > 0)
    if len(logs := logs[counted]):
        places, density = _log_density(logs, top, chance.bandwidth)
        sag = _concave_envelope(density) - density
        cost = _PULL * (places - expected) ** 2
        if not rivals:
            takeover = _takeover(logs, examples[counted], places)
            cost += _TAKEOVER_COST * (takeover - np.interp(expected, places, takeover))
        merit = np.where(sag >= _LEAST_SAG, sag - cost, 0)
        if merit[best := merit.argmax()] > 0:
            return Threshold(_rounded_down(math.exp(places[best])), bool(sag[best] >= _CLEAR_SAG))
    return Threshold(_rounded_down(fallback), False)


def _takeover(logs: Doubles, examples: Integers, places: Doubles) -> Doubles:
    """How far the entropy of the examples' shares of the events up to each place has fallen from its peak so far.

    Examples of one kind share its events. A crowd that only one of them attracts is probably something else.
    """
    counts = np.array([np.sort(logs[examples == each]).searchsorted(places, "right") for each in np.unique(examples)])
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    entropy = -(shares * _logs(shares)).sum(axis=0)
    return np.maximum.accumulate(entropy) - entropy


def _log_density(logs: Doubles, top: float, bandwidth: float) -> tuple[Doubles, Doubles]:
    """Places up to `top`, and the logarithm of a Gaussian kernel's estimate of the density at each."""
    step, reach = bandwidth / _BINS_A_BANDWIDTH, 4 * _BINS_A_BANDWIDTH
    places = np.arange(top, logs.min() - _EMPTY_MARGIN, -step)[::-1]
    counts = np.bincount(np.rint((logs - places[0]) / step).astype(np.int64), minlength=len(places))
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / _BINS_A_BANDWIDTH) ** 2)
    nearby, weights = (np.convolve(each, bell)[reach:-reach] for each in (counts, np.ones(len(places))))
    # The added count keeps the gaps between a few stray scores from looking like deep valleys.
    return places, np.log(nearby / weights * bell.sum() + 1 + len(logs) / 1000)


def _concave_envelope(values: Doubles) -> Doubles:
    """The least concave function that is nowhere below the values."""
    corners = [0]
    while (last := corners[-1]) < len(values) - 1:
        slopes = (values[last + 1 :] - values[last]) / np.arange(1, len(values) - last)
        corners.append(last + 1 + int(slopes.argmax()))
    return np.interp(np.arange(len(values)), corners, values[corners])


def _logs(scores: Doubles) -> Doubles:
    return np.log(np.maximum(scores, 1e-9))


def _rounded_down(score: float) -> float:
    """To three decimals, so that the threshold as it is printed finds the same events."""
    return math.floor(1000 * score + 1e-9) / 1000

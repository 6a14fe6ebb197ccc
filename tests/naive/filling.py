"""Filling and resampling, one sample at a time."""

import math
from fractions import Fraction

import numpy as np


def fill(values, limit, pauses=()):
    filled = np.array(values, dtype=float)
    for channel in range(filled.shape[1]):
        known = [row for row in range(len(values)) if math.isfinite(values[row][channel])]
        for left, right in zip(known, known[1:], strict=False):  # noqa: RUF007
            if right - left - 1 <= limit and not any(left < pause <= right for pause in pauses):
                ends = values[left][channel], values[right][channel]
                filled[left : right + 1, channel] = np.linspace(*ends, right - left + 1)
    return filled


def resample(values, times, step, averages, max_gap):
    """The new times and values of one channel, for whole-number times."""
    groups = {}
    for time, value in zip(times, values, strict=True):
        groups.setdefault(time // step * step if averages else time, []).append((time, value))
    means = {}
    for knot, group in groups.items():
        known = [value for _, value in group if math.isfinite(value)]
        means[knot] = sum(known) / len(known) if known else math.nan
    grid = range(math.ceil(Fraction(min(groups), step)) * step, max(groups) + 1, step)
    found = []
    for time in grid:
        left, right = max(knot for knot in groups if knot <= time), min(knot for knot in groups if knot >= time)
        if left == right:
            found.append(means[time])
        elif groups[right][0][0] - groups[left][-1][0] > max_gap:
            found.append(math.nan)
        else:
            found.append(means[left] + (means[right] - means[left]) * (time - left) / (right - left))
    return list(grid), found

"""Windows' amplitudes, and the starts that the `amplitude` option does not admit."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..kernels.amplitude import mark_inadmissible, measure_deviations

_VALUES_AT_ONCE = 1 << 17


class Amplitudes:
    """Measures the deviations of windows against that of one query, of shape (length, channels)."""

    def __init__(self, query: Doubles) -> None:
        spread = float(np.abs(query / 2 - query[0] / 2).max())
        self._length, self._gain = len(query), math.ldexp(1, -max(math.frexp(spread)[1], -1000))
        self._unit = float(self._deviations(query, np.zeros(1, np.int64))[0])

    def of(self, values: NDArray[Any], starts: Integers) -> Doubles:
        """The amplitudes of gap-free windows in a (time, channels) block. Against a flat query, none is finite."""
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            return self._deviations(values, starts) / self._unit

    def _deviations(self, values: NDArray[Any], starts: Integers) -> Doubles:
        deviations = np.empty(len(starts))
        if len(starts):
            covered = np.require(values[starts[0] : starts[-1] + self._length], np.float64, ["C", "A", "W"])
            measure_deviations(covered, starts - starts[0], self._length, self._gain, deviations)
        return deviations

    def inadmissible(self, values: NDArray[Any], count: int, low: float, high: float) -> NDArray[np.bool_]:
        """For each of the block's first `count` starts that has a window, whether its amplitude is out of range."""
        outside = np.empty(max(0, min(count, len(values) - self._length + 1)), np.bool_)
        step = max(_VALUES_AT_ONCE // values.shape[1], self._length)
        for first in range(0, len(outside), step):
            part = np.require(values[first : first + step + self._length - 1], np.float64, ["C", "A", "W"])
            mark_inadmissible(part, self._length, self._gain, self._unit, low, high, outside[first : first + step])
        return outside

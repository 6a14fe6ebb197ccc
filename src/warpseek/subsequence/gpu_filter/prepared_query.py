"""What the GPU filter prepares for a query, and the upper bounds by which it lowers that query's threshold."""

import math

import numpy as np

from ...compare.tables import normalized
from ...inputs.arrays import Doubles, Integers
from ...inputs.options import STANDARDIZED
from ...kernels.bounds import envelope
from ...kernels.gpu.runs import GAIN, HEIGHT
from ...kernels.gpu.window_bounds import TILE, SegmentTable
from ...kernels.selection import DISTANCE, START
from ...runners.gpu import GpuStream
from ..cpu_filter.prepared_query import run_widths, segment_widths
from ..rankings import OwnRanking, floats_of, no_windows, pack_windows
from ..selection import Selector

SHORTEST_QUERY, LONGEST_QUERY = 3, TILE * 8 // 11  # A longer one would leave a tile too few windows.
_GREATEST_DISTANCE = 1e9  # Above any between z-normalised windows. It keeps skipped windows past every threshold.


class GpuQuery:
    """`query` is raw, of shape (length, 1)."""

    def __init__(self, query: Doubles, radius: int, exclusion: int, k: int | None, stream: GpuStream) -> None:
        self.length, self.radius, self.k = len(query), radius, k
        shape = normalized(query, np.array([0, len(query)]), STANDARDIZED)
        self.values, self.scaled = stream.upload(shape[:, 0]), stream.upload((GAIN * shape[:, 0]).astype(np.float32))
        self.segments = SegmentTable(*map(stream.upload, _cut_segments(shape, radius)))
        self.widths = [width for width in run_widths(len(query), radius) if 1 < width <= HEIGHT]
        # Trusted sums and float32 move a value by under 2⁻¹⁹ of the greatest that it can have, which is √length.
        terms = 2 * len(query)  # On the longest path.
        self.margin, self.margin_factor = 2.0**-19 * math.sqrt(len(query) * terms), math.exp(2.0**-23 * (terms + 16))
        self._spaced = OwnRanking(2 * exclusion - 1)
        self._best = no_windows(self._spaced)

    def cost_threshold(self, threshold: float) -> np.float32:
        """The cost in the filter above which a window's exact distance is sure to be past `threshold`."""
        return np.float32(min((float(threshold) + self.margin) * self.margin_factor, _GREATEST_DISTANCE) ** 2)

    def distance_bounds(self, costs: Doubles) -> tuple[Doubles, Doubles]:
        """Lower and upper bounds on the exact distances of windows with these costs in the filter."""
        distances = np.sqrt(costs.clip(0), dtype=np.float64)
        return (distances / self.margin_factor - self.margin).clip(0), distances * self.margin_factor + self.margin

    def add_upper_bounds(self, starts: Integers, distances: Doubles) -> float:
        """A safe threshold: the worst of k windows so far apart that no one match can exclude two of them."""
        known = np.r_[self._best, pack_windows(starts, distances)]
        spaced = Selector(self._spaced, self.k)
        spaced.feed(known[np.unique(known[:, START], return_index=True)[1]], 0)
        self._best = spaced.finish()
        return float(floats_of(self._best, DISTANCE).max()) if len(self._best) == self.k else math.inf


def _cut_segments(shape: Doubles, radius: int) -> SegmentTable:
    """In each stage the segments furthest from zero come first, since they prune most."""
    lower, upper = (side[:, 0] for side in envelope(shape, len(shape), radius))
    stages, offsets, envelopes = [], [], []
    for width in segment_widths(len(shape)):
        count = (len(shape) - 2) // width
        low, high = (side[1 : 1 + count * width].reshape(count, width).sum(axis=1) for side in (lower, upper))
        order = np.minimum(-low, high).argsort()
        offsets.append(1 + order * width)
        envelopes.append(np.column_stack((high + low, high - low))[order] / 2)
        stages.append((width, sum(map(len, offsets))))
    return SegmentTable(np.array(stages, np.int32), np.concatenate(offsets, dtype=np.int32), np.concatenate(envelopes))

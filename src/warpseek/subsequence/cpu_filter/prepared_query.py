"""What the filter prepares for a query: its envelopes, segments and runs, and the margin for float32's rounding."""

import functools
import math
from typing import NamedTuple

import numpy as np

from ...inputs.arrays import Doubles, Integers
from ...inputs.options import RAW, STANDARDIZED
from ...kernels.strips import STRIP
from ...kernels.structs import Allocation, Layout
from ...kernels.window_filter.group_dtw import group_dtw_size
from ...kernels.window_filter.prepare import BUCKETS, prepare_query
from ...kernels.window_filter.shorts import LONGEST
from ...kernels.window_filter.state import (
    GROUP,
    LEVEL_WORDS,
    OFFSET_RATIO,
    SEGMENTS_WORDS,
    VARIANCE_ERROR,
    Query,
)
from ...kernels.window_filter.tiles import summing_error
from ...measures import Measure
from .fft import prepare_spectrum, transform_rows

SEGMENT_COUNTS = (16, 64)
"""How finely LB_Keogh on means cuts the query, in turn, before LB_Keogh on the samples themselves."""
FINEST_COUNT = 256
"""On the CPU, a long query with a band is also cut into so many."""
RUN_STEP = 4
"""How many times narrower each level's runs are than the last's."""
LEAST_EXCLUSION = 2 * GROUP
"""With less, a match excludes too few windows for the filter to gain by looking for them."""

_SINGLE_ERROR = 2.0**-24
_GAINS = 1e-300, 1e120


class Setting(NamedTuple):
    """What all the queries of a scan share."""

    measure: Measure
    normalization: int
    k: int
    """How many matches are wanted, or 0 if the filter is not to lower thresholds itself."""
    tile_size: int


def padded_size(count: int) -> int:
    """Room for whole groups of lanes to be read or written some way past `count` elements."""
    return count + -count % GROUP + 3 * GROUP


class PreparedQuery:
    """A `Query` struct and the spectrum that it points to. `shape` is the normalised query, (length, channels)."""

    def __init__(self, index: int, shape: Doubles, radius: int, exclusion: int, setting: Setting) -> None:
        length, channels = shape.shape
        origin = 0.5 * shape.min(axis=0) + 0.5 * shape.max(axis=0) if setting.normalization == RAW else None
        values = shape if origin is None else shape - origin
        sizes = np.abs(values)
        amplitude, gain = sizes.item(sizes.argmax()), 1.0  # Quicker than max() on a few.
        if setting.normalization != STANDARDIZED and amplitude:
            gain = min(max(1 / amplitude, _GAINS[0]), _GAINS[1])
            values = values * gain
        margin, margin_factor = rounding_margin(length, channels, amplitude * gain, setting)
        rows = transform_rows(length, radius)
        self._spectrum = prepare_spectrum(values, rows) if rows else None
        layout, segments, runs = _query_layout(length, channels, radius, setting.k)
        self.struct = Allocation.of(
            layout,
            index=index,
            gain=gain,
            amplitude=amplitude * gain,
            distance_gain=gain / setting.measure.dtw_factor(length),
            margin=margin,
            margin_factor=margin_factor,
            spectrum=self._spectrum.address if self._spectrum is not None else 0,
            exclusion=min(exclusion, 2**61),
            excludes=setting.measure.is_dtw and exclusion >= LEAST_EXCLUSION,
        )
        if origin is not None:
            self.struct.array("origin")[:] = origin
        prepare_query(self.struct.address, values, segments, runs)


@functools.lru_cache(maxsize=64)
def _query_layout(length: int, channels: int, radius: int, k: int) -> tuple[Layout, Integers, Integers]:
    """What does not depend on the query's values: its struct's layout, and the widths of its segments and runs."""
    segments, runs, size = segment_widths(length), run_widths(length, radius), channels * padded_size(length)
    if radius and (finest := (length - 2) // FINEST_COUNT) > 2:
        # After so fine a cut, LB_Keogh on wide runs discards nearly as much as on single windows, for far less.
        segments[-1:] = [finest] if runs[0] >= GROUP // 2 else [finest, 1]
    layout = Layout(
        Query,
        length=length,
        radius=radius,
        stride=padded_size(length),
        values=size,
        shorts=padded_size(min(length, LONGEST)) // 2,
        inner_lower=size,
        inner_upper=size,
        band_mask=2 * (radius + STRIP),
        origin=channels,
        segment_stages=len(segments),
        segments=np.zeros(len(segments) * SEGMENTS_WORDS, np.int64),
        warps_groups=group_dtw_size((length, channels), radius) > 0,
        level_count=len(runs),
        levels=np.zeros(len(runs) * LEVEL_WORDS, np.int64),
        tables=2 * size * (len(segments) + len(runs)),
        indices=2 * size * len(segments),
        spare_doubles=4 * size,
        spare_integers=2 * size + BUCKETS + 1,
        threshold=np.inf,
        cost_threshold=np.inf,
        k=k,
        groups_a_seed=max(8, length // GROUP),
        best_starts=k,
        best_distances=[np.inf] * k,
        at_irregular=True,
        first_group=-1,
    )
    return layout, np.array(segments, np.int64), np.array(runs, np.int64)


def segment_widths(length: int) -> list[int]:
    coarse = [width for count in SEGMENT_COUNTS if (width := (length - 2) // count) > 2]
    return [*coarse, 1] if length > 2 else []


def run_widths(length: int, radius: int) -> list[int]:
    """Each level's width. A run is worth bounding as one only if it is narrow beside the band and the query."""
    widest = min(GROUP, length // 8, radius * 4 // 3)
    width, widths = 1 << widest.bit_length() >> 1, []
    while width > 1:
        widths.append(width)
        width //= RUN_STEP
    return [*widths, 1]


def rounding_margin(length: int, channels: int, amplitude: float, setting: Setting) -> tuple[float, float]:
    """The most that rounding can add to a distance in the filter, and the most by which it can multiply one."""
    # A regular window lies within OFFSET_RATIO deviations of its tile's origin, and each value is rounded a few times.
    per_deviation = 8 * _SINGLE_ERROR * OFFSET_RATIO
    # The scale's error comes from the running squares, and from the running sums by way of the squared mean.
    summing = summing_error(setting.tile_size, length) * setting.tile_size * VARIANCE_ERROR
    relative = 2 * VARIANCE_ERROR + 2 * OFFSET_RATIO * math.sqrt(summing)
    # Without z-normalisation, a window's deviation is at most the query's amplitude plus its own root mean square
    # distance. The margin covers the first part, and the factor the second.
    deviation = 1.0 if setting.normalization == STANDARDIZED else 2 * amplitude
    per_value = (per_deviation + relative) * deviation + relative * amplitude + 2.0**-50
    terms = 2 * length * channels  # On the longest path.
    factor = math.exp(2 * _SINGLE_ERROR * (terms + 16)) + 4 * (relative + per_deviation) * math.sqrt(channels)
    return per_value * math.sqrt(terms), factor

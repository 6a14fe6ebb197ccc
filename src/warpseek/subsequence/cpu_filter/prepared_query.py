"""What the filter prepares for a query: its envelopes, segments and runs, and the margin for float32's rounding."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...inputs.arrays import Doubles
from ...inputs.options import RAW, STANDARDIZED
from ...kernels.bounds import CORNER_LAYERS, envelope
from ...kernels.strips import STRIP
from ...kernels.structs import Allocation, Struct
from ...kernels.window_filter.pruned_dtw import strip_cycles
from ...kernels.window_filter.runs import SCALING_FIELDS
from ...kernels.window_filter.state import BUNDLE, GROUP, OFFSET_RATIO, VARIANCE_ERROR, Level, Query, Segments
from ...kernels.window_filter.tiles import summing_error
from ...measures import Measure
from .fft import prepare_spectrum, transform_rows

SEGMENT_COUNTS = (16, 64)
"""How finely LB_Keogh on means cuts the query, in turn, before LB_Keogh on the samples themselves."""
RUN_STEP = 4
"""How many times narrower each level's runs are than the last's."""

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
    """A `Query` struct and the parts that it points to. `shape` is the normalised query, (length, channels)."""

    def __init__(self, index: int, shape: Doubles, radius: int, exclusion: int, setting: Setting) -> None:
        self._parts: list[Allocation] = []
        length, channels = shape.shape
        origin = (
            0.5 * shape.min(axis=0) + 0.5 * shape.max(axis=0) if setting.normalization == RAW else np.zeros(channels)
        )
        values = shape - origin
        amplitude, gain = float(np.abs(values).max()), 1.0
        if setting.normalization != STANDARDIZED and amplitude:
            gain = min(max(1 / amplitude, _GAINS[0]), _GAINS[1])
            values *= gain
        margin, margin_factor = rounding_margin(length, channels, amplitude * gain, setting)
        lower, upper = envelope(values, length, radius)
        # `reach` is the envelope as (-lower, upper), so that one operation serves both sides.
        reach = np.array((-lower.T, upper.T))
        segments = [self._segments(reach, width, radius) for width in segment_widths(length)]
        levels = [self._level(values, reach, radius, width) for width in run_widths(length, radius)]
        if rows := transform_rows(length, radius):
            self._parts.append(prepare_spectrum(values, rows))
        table = np.empty((3, channels, padded_size(length)), np.float32)
        table[0], table[1], table[2] = np.nan, -np.inf, np.inf
        table[0, :, :length] = values.T
        if radius:  # LB_Keogh has spent the corner cells, so LB_Improved leaves the end columns out.
            table[1, :, 1 : length - 1] = envelope(upper, length, radius)[0][1:-1].T
            table[2, :, 1 : length - 1] = envelope(lower, length, radius)[1][1:-1].T
        self.struct = Allocation(
            Query,
            index=index,
            length=length,
            radius=radius,
            stride=table.shape[2],
            values=table[0],
            inner_lower=table[1],
            inner_upper=table[2],
            origin=origin,
            gain=gain,
            distance_gain=gain / setting.measure.dtw_factor(length),
            margin=margin,
            margin_factor=margin_factor,
            segment_stages=len(segments),
            segments=segments,
            spectrum=self._parts[-1].address if rows else 0,
            level_count=len(levels),
            levels=levels,
            threshold=np.inf,
            cost_threshold=np.inf,
            spacing=min(2 * exclusion - 1, 2**62),
            k=setting.k,
            best_starts=setting.k,
            best_distances=[np.inf] * setting.k,
            at_irregular=True,
            first_group=-1,
            next_seed=-1,
            groups_a_seed=max(8, length // GROUP),
        )

    def _keep(self, kind: type[Struct], **fields: ArrayLike) -> int:
        self._parts.append(Allocation(kind, **fields))
        return self._parts[-1].address

    def _segments(self, reach: Doubles, width: int, radius: int) -> int:
        """Segments cover the rows between the corners. Those furthest from zero come first, as they prune most."""
        _, channels, length = reach.shape
        layers = CORNER_LAYERS if width == 1 and radius > 1 and length > 2 * CORNER_LAYERS else 1
        count = (length - 2 * layers) // width
        means = np.full((2, channels, count + -count % BUNDLE), np.inf)
        rows = reach[:, :, layers : layers + count * width]
        means[:, :, :count] = rows if width == 1 else rows.reshape(2, channels, count, width).sum(axis=3) / width
        nearness = np.minimum(means[0], means[1])
        order = nearness.argsort(axis=1).reshape(-1, BUNDLE)
        owners = np.arange(channels).repeat(len(order) // channels)[:, None]
        if channels > 1:
            ranking = nearness[owners[:, 0], order[:, 0]].argsort(kind="stable")
            order, owners = order[ranking], owners[ranking]
        means = means[:, owners, order]
        return self._keep(
            Segments,
            width=width,
            layers=layers,
            bundles=len(order),
            channels=owners,
            offsets=np.minimum(order, count - 1) * width + layers,
            lower=-means[0],
            upper=means[1],
        )

    def _level(self, values: Doubles, reach: Doubles, radius: int, width: int) -> int:
        """The envelope for runs of this width. Only rows that all of a run's windows hold can add to LB_Keogh."""
        (length, channels), last = values.shape, width - 1
        table = np.full((2, channels, padded_size(length)), np.inf, np.float32)
        table[:, :, last:length] = np.maximum(reach[:, :, last:], reach[:, :, : length - last])
        lower, upper = -table[0], table[1]
        if width == 1:  # A path holds both corners, so the end rows meet the query's ends.
            lower[:, 0] = upper[:, 0] = values[0]
            lower[:, length - 1] = upper[:, length - 1] = values[-1]
        band_mask = np.zeros(2 * radius + 2 * STRIP - 1, np.float32)
        band_mask[: STRIP - 1] = band_mask[1 - STRIP :] = np.inf
        return self._keep(
            Level,
            unit_cycles=length / STRIP * strip_cycles(2 * radius + STRIP, channels) / GROUP,
            width=width,
            lower=lower,
            upper=upper,
            band_mask=band_mask,
            groups=GROUP,
            masks=GROUP,
            places=GROUP,
            bounds=GROUP,
            scalings=np.zeros(channels * SCALING_FIELDS * GROUP, np.float32),
        )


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

"""A query against windows of a long series, one window in each lane.

`samples` is a C-ordered (channels, time) array, and `starts` ascends strictly.
"""

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..lanes import Lanes, lane, load, splat, square_root, store
from ..structs import Pointer, advance
from .moves import distances_of
from .normalization import center_into, scale_into
from .primitives import PAIRS, clip, count_of, given, lanes_for, misalignment
from .recurrence import lane_costs, straight_costs
from .slopes import slope
from .workspace import Form, carve, with_constants


@kernel(inline=True)
def _locate(
    channel: Pointer, starts: Pointer, count: int, length: int, spare: Pointer, zero: Lanes
) -> tuple[Pointer, int]:
    """Where the next windows' first samples lie side by side, and the step to their next ones.

    Consecutive windows lie so already. Others are gathered into `spare`, with the last repeated to fill the lanes.
    """
    lanes = count_of(zero)
    if count >= lanes and starts[lanes - 1] - starts[0] == lanes - 1:
        return advance(channel, starts[0]), 1
    for number in range(lanes):
        window = advance(channel, starts[clip(number, 0, count - 1)])
        for sample in range(length):
            spare[sample * lanes + number] = window[sample]
    return spare, lanes


@kernel(inline=True)
def _report(out: Pointer, count: int, distances: Lanes) -> None:
    if count >= count_of(distances):
        store(out, 0, distances)
    else:
        for number in range(count):
            out[number] = lane(distances, number)


@kernel(inline=True)
def _describe(slopes: Pointer, values: Pointer, stride: int, length: int, context: int, zero: Lanes) -> None:
    """The plane that `load_lane` would make of these values' slopes."""
    for place in range(length + context - 1):
        at = clip(place - ((context - 1) >> 1), 1, length - 2) * stride
        before, here, after = load(values, at - stride, zero), load(values, at, zero), load(values, at + stride, zero)
        store(slopes, place * stride, slope(before, here, after))


@kernel
def judge_warped(
    samples: Doubles,
    starts: Integers,
    query: Doubles,
    radius: int,
    normalization: int,
    form: Form,
    memory: Doubles,
    out: Doubles,
) -> None:
    """The distances of windows whose guides are their values or, if the form scores columns, their slopes.

    `query` is the query's table.
    """
    form = with_constants(form)
    zero, length, channels = splat(0.0, PAIRS), len(query), given(form.guides, 1)
    work = carve(memory, form, length, length, zero)
    for first in range(0, len(starts), PAIRS):
        count = len(starts) - first
        for channel in range(channels):
            series = advance(samples, channel * samples.shape[1])
            source, step = _locate(series, advance(starts, first), count, length, work.scores, zero)
            values = advance(work.planes, (given(form.scored, 0) + channel) * work.pitch)
            factor = center_into(values, work.stride, source, step, length, normalization, zero)
            scale_into(values, work.stride, values, work.stride, length, factor)
            if given(form.scored, 0):
                slopes = advance(work.planes, channel * work.pitch)
                _describe(slopes, values, work.stride, length, given(form.context, 1), zero)
        costs = lane_costs(advance(query, 0), length, work, form, zero + length, zero + radius, None)
        _report(advance(out, first), count, distances_of(form.recurrence, costs, zero + length))


def straight_size(length: int, channels: int, lanes: int) -> int:
    """The elements of memory that `judge_straight` needs."""
    return (channels + 1) * (length + 1) * lanes + 8


@kernel
def judge_straight(
    samples: Doubles,
    starts: Integers,
    query: Doubles,
    normalization: int,
    form: Form,
    lanes: tuple[int, ...],
    memory: Doubles,
    out: Doubles,
) -> None:
    """The Euclidean distance, for as many windows at a time as the tuple `lanes` has items."""
    zero, length, channels = lanes_for(lanes), len(query), given(form.guides, 1)
    width = count_of(zero)
    pitch = length * width
    factors = advance(memory, misalignment(advance(memory, 0)))
    planes = advance(factors, channels * width)
    spare = advance(planes, channels * pitch)
    for first in range(0, len(starts), width):
        count = len(starts) - first
        for channel in range(channels):
            series = advance(samples, channel * samples.shape[1])
            source, step = _locate(series, advance(starts, first), count, length, spare, zero)
            factor = center_into(advance(planes, channel * pitch), width, source, step, length, normalization, zero)
            store(factors, channel * width, factor)
        costs = straight_costs(advance(query, 0), length, channels, planes, (pitch, width), factors, zero)
        _report(advance(out, first), count, square_root(costs))

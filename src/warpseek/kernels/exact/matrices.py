"""Many pairs: each series of one table against a register of series from another."""

from typing import NamedTuple

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..lanes import lane, minimum, splat, with_lane
from ..structs import advance
from .moves import distances_of
from .primitives import PAIRS, clip, given
from .recurrence import lane_costs, straight_costs
from .workspace import Form, carve, load_lane, with_constants


class Cases(NamedTuple):
    """The tables of several series, end to end."""

    table: Doubles
    offsets: Integers
    """Case i is `table[offsets[i]:offsets[i + 1]]`."""
    radii: Integers
    """The radius that each case's length gives. A pair takes the lesser of its two."""


@kernel
def fill_block(xs: Cases, ys: Cases, form: Form, straight: bool, lead: int, memory: Doubles, out: Doubles) -> None:
    """Set `out[i, j]` to the distance of xs[i] and ys[j] wherever i < j + lead. Both are sorted by length.

    `straight` says that the distance is plain Euclidean: each band is one diagonal, and the guides' cost is the score.
    """
    form = with_constants(form)
    zero, width = splat(0.0, PAIRS), xs.table.shape[1]
    rows, columns = out.shape
    longest_x, longest_y = xs.offsets[rows] - xs.offsets[rows - 1], ys.offsets[columns] - ys.offsets[columns - 1]
    work = carve(memory, form, longest_x, longest_y, zero)
    steps = work.pitch, work.stride
    for first in range(0, columns, PAIRS):
        count = clip(columns - first, 0, PAIRS)
        lengths = radii = zero
        for number in range(PAIRS):
            case = clip(first + number, 0, columns - 1)
            length = ys.offsets[case + 1] - ys.offsets[case]
            lengths, radii = with_lane(lengths, number, length), with_lane(radii, number, ys.radii[case])
            load_lane(work, form, number, advance(ys.table, ys.offsets[case] * width), length)
        for row in range(clip(first + count - 1 + lead, 0, rows)):
            x, length = advance(xs.table, xs.offsets[row] * width), xs.offsets[row + 1] - xs.offsets[row]
            if straight:
                costs = straight_costs(x, length, given(form.guides, 1), work.planes, steps, None, zero)
            else:
                costs = lane_costs(x, length, work, form, lengths, minimum(radii, xs.radii[row]), None)
            distances = distances_of(form.recurrence, costs, minimum(lengths, length))
            for number in range(clip(row + 1 - lead - first, 0, count), count):
                out[row, first + number] = lane(distances, number)

"""Many pairs: each series of one table against a register of series from another."""

from typing import NamedTuple

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..lanes import lane, minimum, splat, with_lane
from ..structs import Pointer, advance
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


@kernel(inline=True)
def locate(cases: Cases, case: int) -> tuple[Pointer, int]:
    """A case's table and its length."""
    start = cases.offsets[case]
    return advance(cases.table, start * cases.table.shape[1]), cases.offsets[case + 1] - start


@kernel
def fill_block(xs: Cases, ys: Cases, form: Form, straight: bool, lead: int, memory: Doubles, out: Doubles) -> None:
    """Set `out[i, j]` to the distance of xs[i] and ys[j] wherever i < j + lead. Both are sorted by length.

    `straight` says that the distance is plain Euclidean: each band is one diagonal, and the guides' cost is the score.
    """
    form = with_constants(form)
    zero, (rows, columns) = splat(0.0, PAIRS), out.shape
    work = carve(memory, form, locate(xs, rows - 1)[1], locate(ys, columns - 1)[1], zero)
    steps = work.pitch, work.stride
    for first in range(0, columns, PAIRS):
        count = clip(columns - first, 0, PAIRS)
        lengths = radii = zero
        for number in range(PAIRS):
            case = clip(first + number, 0, columns - 1)
            y, length = locate(ys, case)
            lengths, radii = with_lane(lengths, number, length), with_lane(radii, number, ys.radii[case])
            load_lane(work, form, number, y, length)
        for row in range(clip(first + count - 1 + lead, 0, rows)):
            x, length = locate(xs, row)
            if straight:
                costs = straight_costs(x, length, given(form.guides, 1), work.planes, steps, None, zero)
            else:
                costs = lane_costs(x, length, work, form, lengths, minimum(radii, xs.radii[row]), None)
            distances = distances_of(form.recurrence, costs, minimum(lengths, length))
            for number in range(clip(row + 1 - lead - first, 0, count), count):
                out[row, first + number] = lane(distances, number)

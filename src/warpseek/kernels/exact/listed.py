"""Exact distances of listed pairs."""

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..lanes import Lanes, lane, minimum, splat, with_lane
from ..structs import advance
from .matrices import Cases
from .moves import distances_of
from .primitives import PAIRS
from .recurrence import lane_costs
from .workspace import Form, Workspace, carve, load_lane, with_constants


@kernel(inline=True)
def load_register(
    xs: Cases, ys: Cases, form: Form, pairs: Integers, first: int, work: Workspace
) -> tuple[int, Lanes, Lanes]:
    """Load the ys of the pairs from `first` on that share its x. Returns their number, lengths and radii."""
    query, count = pairs[first, 0], 1
    while count < PAIRS and first + count < len(pairs) and pairs[first + count, 0] == query:
        count += 1
    lengths = radii = splat(0.0, PAIRS)
    for number in range(PAIRS):
        case = pairs[first + min(number, count - 1), 1]
        length = ys.offsets[case + 1] - ys.offsets[case]
        lengths = with_lane(lengths, number, length)
        radii = with_lane(radii, number, min(ys.radii[case], xs.radii[query]))
        load_lane(work, form, number, advance(ys.table, ys.offsets[case] * ys.table.shape[1]), length)
    return count, lengths, radii


@kernel
def fill_listed(
    xs: Cases,
    ys: Cases,
    form: Form,
    pairs: Integers,
    thresholds: Doubles,
    longest: tuple[int, int],
    memory: Doubles,
    out: Doubles,
) -> None:
    """Set `out[p]` to the distance of `xs[pairs[p, 0]]` and `ys[pairs[p, 1]]`, or to a bound above its threshold.

    `thresholds` are squared. Consecutive pairs with the same first case share a register. `longest` has the greatest
    length among xs and among ys.
    """
    form = with_constants(form)
    zero, width = splat(0.0, PAIRS), xs.table.shape[1]
    work = carve(memory, form, longest[0], longest[1], zero)
    first = 0
    while first < len(pairs):
        query = pairs[first, 0]
        count, lengths, radii = load_register(xs, ys, form, pairs, first, work)
        x, length = advance(xs.table, xs.offsets[query] * width), xs.offsets[query + 1] - xs.offsets[query]
        costs = lane_costs(x, length, work, form, lengths, radii, zero + thresholds[first])
        distances = distances_of(form.recurrence, costs, minimum(lengths, length))
        for number in range(count):
            out[first + number] = lane(distances, number)
        first += count

"""Exact distances of listed pairs."""

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..lanes import Lanes, lane, minimum, splat, with_lane
from ..structs import Pointer
from .matrices import Cases, locate
from .moves import distances_of
from .primitives import PAIRS
from .recurrence import lane_costs
from .workspace import Form, Workspace, carve, load_lane, with_constants


@kernel(inline=True)
def load_register(
    xs: Cases, ys: Cases, form: Form, pairs: Integers, first: int, work: Workspace
) -> tuple[Pointer, int, int, Lanes, Lanes]:
    """Load the ys of the pairs from `first` on that share its x.

    Returns that x and its length, and the number of ys, their lengths and their radii.
    """
    query, count = pairs[first, 0], 1
    while count < PAIRS and first + count < len(pairs) and pairs[first + count, 0] == query:
        count += 1
    lengths = radii = splat(0.0, PAIRS)
    for number in range(PAIRS):
        case = pairs[first + min(number, count - 1), 1]
        y, length = locate(ys, case)
        lengths = with_lane(lengths, number, length)
        radii = with_lane(radii, number, min(ys.radii[case], xs.radii[query]))
        load_lane(work, form, number, y, length)
    x, rows = locate(xs, query)
    return x, rows, count, lengths, radii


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
    zero = splat(0.0, PAIRS)
    work = carve(memory, form, longest[0], longest[1], zero)
    first = 0
    while first < len(pairs):
        x, rows, count, lengths, radii = load_register(xs, ys, form, pairs, first, work)
        costs = lane_costs(x, rows, work, form, lengths, radii, zero + thresholds[first])
        distances = distances_of(form.recurrence, costs, minimum(lengths, rows))
        for number in range(count):
            out[first + number] = lane(distances, number)
        first += count

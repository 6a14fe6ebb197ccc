"""DTW's arithmetic in 16-bit integers, of which a register holds twice as many as of float32. It bounds from below.

Values are multiplied by a gain and rounded. Only their low 16 bits are kept, so a large difference wraps around, which
can only shorten it. Squares are rounded down, and sums stop at the largest integer. So only the rounding of values can
raise a path's cost, and it moves each difference by under GAP_ERROR. A path has under 2·length cells, so by the
triangle inequality its distance grows by under GAP_ERROR·√(2·length).
"""

import math

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Context as TypingContext
from numba.core.typing import Signature
from numba.extending import intrinsic

from ..jit import kernel
from ..lane_type import Lanes, Typed, Values, emit_call, emit_shuffle
from ..lanes import load, multiply_add, store
from ..structs import Pointer, address_of, pointer
from .state import GROUP, Query

PAIR = 2 * GROUP
"""The lanes of 16-bit integers that take the room of a group of float32."""
COST_UNIT = 2**16
"""Costs are counted in units of this size, so a cell adds the high 16 bits of its 32-bit square."""
FARTHEST = 45_000.0
"""The most that the threshold's distance may be after the gain. With the margin, its cost stays below 2¹⁵ units."""
UNITS_A_ROW = 16
"""The gain makes the threshold at least so many units for each row of the query, where it can. Rounding down loses
about half a unit in each row, so that keeps the bound within 3% of DTW."""
LONGEST = 2048
"""The longest query whose threshold can have about UNITS_A_ROW for each row and still fit in 16 bits."""
GAP_ERROR = 1.25
"""Each of two values is rounded to an integer, and before that by up to 1/8 on a CPU that has no fused multiply-add."""
LARGEST_VALUE = 2.0**21
"""The most that a value of the query may be after the gain. `to_shorts` garbles samples past twice this, but they are
further than FARTHEST from the query, so their windows are no matches whatever their costs come to."""
_ROUNDER = 1.5 * 2**23  # Added to a float32 within ±2²², it rounds that to an integer, and leaves it in the low bits.


@intrinsic
def _low_bits(typing: TypingContext, first: Lanes, second: Lanes) -> Typed:
    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        words = builder.bitcast(
            emit_shuffle(builder, args[0], args[1], range(PAIR)), ir.VectorType(ir.IntType(32), PAIR)
        )
        return builder.trunc(words, context.get_value_type(signature.return_type))

    return Lanes(types.int16, PAIR)(first, second), codegen


@kernel(inline=True)
def to_shorts(first: Lanes, second: Lanes, gain: float) -> Lanes:
    """Two groups of float32 side by side, times the gain, rounded and wrapped."""
    return _low_bits(multiply_add(first, gain, _ROUNDER), multiply_add(second, gain, _ROUNDER))


@intrinsic
def difference(typing: TypingContext, a: Lanes, b: Lanes) -> Typed:
    return a(a, b), lambda context, builder, _, args: builder.sub(*args)


@intrinsic
def excess(typing: TypingContext, gap: Lanes, reach: Lanes) -> Typed:
    """|gap| − reach, or 0 if that is negative. `reach` is read without a sign."""

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        return emit_call(builder, "usub.sat", gap, emit_call(builder, "abs", gap, args[0], cgutils.false_bit), args[1])

    return gap(gap, reach), codegen


@intrinsic
def add_square(typing: TypingContext, cost: Lanes, gap: Lanes) -> Typed:
    """cost + gap² // COST_UNIT, or the largest integer if that is less."""

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        words = ir.VectorType(ir.IntType(32), cost.count)
        wide = builder.sext(args[1], words)
        square = builder.trunc(builder.lshr(builder.mul(wide, wide), words([16] * cost.count)), args[0].type)
        return emit_call(builder, "sadd.sat", cost, args[0], square)

    return cost(cost, gap), codegen


@kernel(inline=True)
def short_values(query: Query) -> Pointer:
    return pointer(address_of(query.shorts), np.int16)


@kernel(inline=False)
def convert_query(query: Query) -> tuple[float, float, int]:
    """Choose a gain for the present threshold, which must be finite, and fill `short_values` with the query times it.

    Returns the gain, the most that rounding can add to a distance after it, and the highest cost within the threshold.
    """
    distance, margin = math.sqrt(query.cost_threshold), GAP_ERROR * math.sqrt(2 * query.length)
    # Any gain is safe within the limits below. With the first, the query's range and the threshold fit in 16 bits. The
    # second gives UNITS_A_ROW, which matters more, though a peak may then wrap around and cost too little.
    wanted = max(2**16 / (2 * query.amplitude + distance), math.sqrt(UNITS_A_ROW * query.length * COST_UNIT) / distance)
    gain = float(np.float32(min(wanted, FARTHEST / distance, LARGEST_VALUE / max(query.amplitude, 1.0))))
    for j in range(0, query.length, PAIR):
        store(
            short_values(query), j, to_shorts(load(query.values, j, GROUP), load(query.values, j + GROUP, GROUP), gain)
        )
    return gain, margin, int((distance * gain + margin) ** 2 / COST_UNIT)

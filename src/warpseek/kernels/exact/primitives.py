"""Intrinsics for lanes that hold several rows of a cost matrix side by side."""

from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from ..lanes import REGISTER_BYTES, Lanes, emit_broadcast, emit_call, emit_shuffle

PAIRS = REGISTER_BYTES // 8
"""How many series one sweep compares with a given one: a register of float64."""
CELLS = 4 * PAIRS
"""How many cells one step computes. Four registers of independent work hide the arithmetic's latency."""
BROADCASTS = REGISTER_BYTES == 64
"""Whether a value in memory reaches every lane for nothing, as with AVX-512, and so need be stored only once."""


@intrinsic
def misalignment(typing: Any, memory: Any) -> Any:
    """How many elements lie between a pointer and the next cache line."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = context.get_value_type(types.intp)
        spare = builder.and_(builder.neg(builder.ptrtoint(args[0], word)), word(63))
        return builder.udiv(spare, word(memory.dtype.bitwidth // 8))

    return types.intp(memory), codegen


@intrinsic
def given(typing: Any, count: Any, default: Any) -> Any:
    """`count`, or `default` where its type is None, which makes it a constant."""
    if isinstance(count, types.NoneType):
        return types.intp(count, types.intp), lambda context, builder, _, args: args[1]
    return types.intp(types.intp, types.intp), lambda context, builder, _, args: args[0]


@intrinsic
def clip(typing: Any, value: Any, low: Any, high: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        raised = builder.select(builder.icmp_signed("<", args[0], args[1]), args[1], args[0])
        return builder.select(builder.icmp_signed(">", raised, args[2]), args[2], raised)

    return types.intp(types.intp, types.intp, types.intp), codegen


@intrinsic
def count_of(typing: Any, lanes: Any) -> Any:
    return types.intp(lanes), lambda context, builder, _, args: context.get_constant(types.intp, lanes.count)


@intrinsic
def lanes_for(typing: Any, items: Any) -> Any:
    """Zeros in as many lanes as the tuple has items: this is how Python chooses a kernel's lane count."""
    lanes = Lanes(types.float64, len(items))
    return lanes(items), lambda context, builder, _, args: ir.Constant(context.get_value_type(lanes), None)


def _widened(part: Lanes) -> Lanes:
    return Lanes(part.dtype, CELLS * 64 // part.dtype.bitwidth)


@intrinsic
def tiled(typing: Any, part: Any) -> Any:
    """Copies of `part` side by side, filling four registers."""
    picks = [index % part.count for index in range(_widened(part).count)]
    return _widened(part)(part), lambda context, builder, _, args: emit_shuffle(builder, args[0], args[0], picks)


@intrinsic
def part_numbers(typing: Any, part: Any) -> Any:
    """For each lane of `tiled(part)`, which copy it belongs to."""
    wide = _widened(part)
    numbers = [float(index // part.count) for index in range(wide.count)]
    return wide(part), lambda context, builder, _, args: ir.Constant(context.get_value_type(wide), numbers)


@intrinsic
def height_of(typing: Any, part: Any) -> Any:
    """How many copies `tiled(part)` holds, which is how many rows a strip has."""
    height = _widened(part).count // part.count
    return types.intp(part), lambda context, builder, _, args: context.get_constant(types.intp, height)


@intrinsic
def skew_of(typing: Any, part: Any) -> Any:
    """How many columns each row of a strip runs ahead of the next: 1 for a lone pair, and otherwise 0."""
    return types.intp(part), lambda context, builder, _, args: context.get_constant(types.intp, int(part.count == 1))


@intrinsic(prefer_literal=True)
def part_of(typing: Any, wide: Any, number: Any, part: Any) -> Any:
    if not isinstance(number, types.IntegerLiteral):
        return None
    picks = range(number.literal_value * part.count, (number.literal_value + 1) * part.count)
    return part(wide, number, part), lambda context, builder, _, args: emit_shuffle(builder, args[0], args[0], picks)


def _join(builder: Any, first: Any, second: Any) -> Any:
    return emit_shuffle(builder, first, second, range(2 * first.type.count))


@intrinsic
def joined(typing: Any, first: Any, second: Any) -> Any:
    return Lanes(first.dtype, 2 * first.count)(first, first), lambda context, builder, _, args: _join(builder, *args)


@intrinsic
def load_rows(typing: Any, memory: Any, part: Any) -> Any:
    """Four registers in which each part is one value repeated. With BROADCASTS, only a part's first lane is read."""
    wide = _widened(part)

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if part.count == 1 or not BROADCASTS:
            return builder.load(builder.bitcast(args[0], context.get_value_type(wide).as_pointer()), align=1)
        rows = [builder.load(builder.gep(args[0], [cgutils.intp_t(row * part.count)])) for row in range(4)]
        a, b, c, d = (emit_broadcast(context, builder, row, part.dtype, part) for row in rows)
        return _join(builder, _join(builder, a, b), _join(builder, c, d))

    return wide(memory, part), codegen


@intrinsic
def slide(typing: Any, wide: Any, part: Any) -> Any:
    """`wide` without its first part, followed by `part`. Free when a part is a whole register."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        entering = emit_shuffle(builder, args[1], args[1], [index % part.count for index in range(wide.count)])
        return emit_shuffle(builder, args[0], entering, range(part.count, part.count + wide.count))

    return wide(wide, part), codegen


@intrinsic
def subtract_evenly(typing: Any, a: Any, b: Any) -> Any:
    """a − b, with half the lanes done as the fused b·(−1) + a, which has the same bits, since the product is exact.

    Many CPUs add and multiply in separate units, and a sum of squared differences has twice the work for the adders.
    """

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        features = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
        if "+fma" not in features.split(","):
            return builder.fsub(*args)
        constant = context.get_constant(a.dtype, -1)
        # Without this barrier, LLVM would turn it back.
        kind, name = ir.FunctionType(constant.type, [constant.type]), f"llvm.arithmetic.fence.f{a.dtype.bitwidth}"
        hidden = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [constant])
        half = Lanes(a.dtype, a.count // 2)
        halves = range(half.count), range(half.count, a.count)
        low, high = ([emit_shuffle(builder, arg, arg, picks) for arg in args] for picks in halves)
        fused = emit_call(
            builder, "fma", half, high[1], emit_broadcast(context, builder, hidden, a.dtype, half), high[0]
        )
        return _join(builder, builder.fsub(*low), fused)

    return a(a, a), codegen


@intrinsic
def keep_rolled(typing: Any) -> Any:
    """Stop LLVM unrolling the loop that holds this, which for a few turns costs more than it saves."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
        return context.get_dummy_value()

    return types.void(), codegen

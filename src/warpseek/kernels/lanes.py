"""The functions that kernels call on `Lanes`, the SIMD values of `lane_type.py`.

Every operation but `multiply_add` rounds as IEEE 754 says, so results are the same for any lane count and on any CPU.
Loads and stores check no bounds.

The functions marked `@intrinsic` are called from kernels, without their first argument. Numba runs them while it
compiles, on the *types* of the arguments, and they answer with a signature and a function that emits LLVM code.
"""

from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Context as TypingContext
from numba.core.typing import Signature
from numba.extending import intrinsic

from .lane_type import (
    INT32,
    REGISTER_BYTES,
    Lanes,
    Typed,
    Values,
    common_lanes,
    element_address,
    emit_broadcast,
    emit_call,
    emit_comparison,
    emit_shuffle,
    instruction,
    typed_lanewise,
)

# The widest integers whose lanewise minimum is one instruction: none in SSE2, 32 bits in AVX2 and 64 in AVX-512.
_INTEGER_MINIMUM_BITS = {16: 0, 32: 32, 64: 64}[REGISTER_BYTES]


def _sized(dtype: types.Type, count: types.Type) -> Lanes | None:
    if isinstance(count, types.IntegerLiteral):
        return Lanes(dtype, count.literal_value)
    return Lanes(dtype, count.count) if isinstance(count, Lanes) else None


def _address(
    context: BaseContext, builder: ir.IRBuilder, kind: types.Type, memory: ir.Value, index: ir.Value, lanes: Lanes
) -> ir.Value:
    first = element_address(context, builder, kind, memory, index)
    return builder.bitcast(first, context.get_value_type(lanes).as_pointer())


@intrinsic(prefer_literal=True)
def load(typing: TypingContext, memory: types.Type, index: types.Type, count: types.Type) -> Typed:
    """Consecutive elements of a pointer or C-ordered array. `count` is a constant, or lanes of the wanted count."""
    lanes = _sized(memory.dtype, count)
    if lanes is None:
        return None

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        return builder.load(_address(context, builder, memory, args[0], args[1], lanes), align=1)

    return lanes(memory, types.intp, count), codegen


@intrinsic
def store(typing: TypingContext, memory: types.Type, index: types.Type, lanes: Lanes) -> Typed:
    if not isinstance(lanes, Lanes) or lanes.dtype != memory.dtype:
        return None

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        builder.store(args[2], _address(context, builder, memory, args[0], args[1], lanes), align=1)
        return context.get_dummy_value()

    return types.void(memory, types.intp, lanes), codegen


@intrinsic(prefer_literal=True)
def splat(typing: TypingContext, scalar: types.Type, count: types.Type) -> Typed:
    """The scalar in every lane. `count` is a constant, or lanes whose count and dtype to take."""
    lanes = count if isinstance(count, Lanes) else _sized(types.unliteral(scalar), count)
    if lanes is None:
        return None
    return lanes(scalar, count), lambda context, builder, _, args: emit_broadcast(
        context, builder, args[0], scalar, lanes
    )


@intrinsic
def ceiling(typing: TypingContext, like: Lanes) -> Typed:
    """Lanes of the same type that nothing exceeds: infinity, or the largest integer."""
    value = like.dtype.maxval if isinstance(like.dtype, types.Integer) else float("inf")
    return like(like), lambda context, builder, _, args: args[0].type([value] * like.count)


@intrinsic
def lane(typing: TypingContext, lanes: Lanes, index: types.Type) -> Typed:
    return lanes.dtype(lanes, types.intp), lambda context, builder, _, args: builder.extract_element(*args)


@intrinsic
def with_lane(typing: TypingContext, lanes: Lanes, index: types.Type, value: types.Type) -> Typed:
    """A copy with one lane replaced."""
    return (
        lanes(lanes, types.intp, lanes.dtype),
        lambda context, builder, _, args: builder.insert_element(args[0], args[2], args[1]),
    )


def _least(builder: ir.IRBuilder, lanes: Lanes, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(emit_comparison(builder, lanes, "<", a, b), a, b)


def _greatest(builder: ir.IRBuilder, lanes: Lanes, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(emit_comparison(builder, lanes, ">", a, b), a, b)


@intrinsic
def minimum(typing: TypingContext, a: types.Type, b: types.Type) -> Typed:
    """The lesser in each lane; `b` where either is NaN."""
    return typed_lanewise(_least, a, b)


@intrinsic
def maximum(typing: TypingContext, a: types.Type, b: types.Type) -> Typed:
    """The greater in each lane; `b` where either is NaN."""
    return typed_lanewise(_greatest, a, b)


@intrinsic
def lesser_cost(typing: TypingContext, a: types.Type, b: types.Type) -> Typed:
    """The minimum of lanes that are neither negative nor −0. Where one is NaN, it may be either.

    Such floats are in the same order as their bits read as integers. Where the CPU can, they are compared as integers,
    which leaves its floating-point units free for the rest of a recurrence.
    """

    def emit(builder: ir.IRBuilder, lanes: Lanes, *args: ir.Value) -> ir.Value:
        if lanes.dtype.bitwidth > _INTEGER_MINIMUM_BITS:
            return _least(builder, lanes, *args)
        integers = ir.VectorType(ir.IntType(lanes.dtype.bitwidth), lanes.count)
        first, second = (builder.bitcast(arg, integers) for arg in args)
        return builder.bitcast(builder.select(builder.icmp_unsigned("<", first, second), first, second), args[0].type)

    return typed_lanewise(emit, a, b)


@intrinsic
def greater_or_zero(typing: TypingContext, a: types.Type, b: types.Type) -> Typed:
    """The maximum of two values that are not NaN, and 0. Like `lesser_cost`, it compares their bits where it can."""

    def emit(builder: ir.IRBuilder, lanes: Lanes, *args: ir.Value) -> ir.Value:
        if lanes.dtype.bitwidth > _INTEGER_MINIMUM_BITS:
            return _greatest(builder, lanes, _greatest(builder, lanes, *args), args[0].type(None))
        integers = ir.VectorType(ir.IntType(lanes.dtype.bitwidth), lanes.count)
        most = integers(None)
        for value in (builder.bitcast(arg, integers) for arg in args):
            most = builder.select(builder.icmp_signed(">", value, most), value, most)
        return builder.bitcast(most, args[0].type)

    return typed_lanewise(emit, a, b)


@intrinsic
def multiply_add(typing: TypingContext, a: types.Type, b: types.Type, c: types.Type) -> Typed:
    """a·b + c, rounded once where the CPU can and twice elsewhere. Exact kernels use it only where those agree."""
    return typed_lanewise(lambda builder, lanes, *args: emit_call(builder, "fmuladd", lanes, *args), a, b, c)


@intrinsic
def square_root(typing: TypingContext, a: types.Type) -> Typed:
    return typed_lanewise(lambda builder, lanes, value: emit_call(builder, "sqrt", lanes, value), a)


@intrinsic
def absolute(typing: TypingContext, a: types.Type) -> Typed:
    return typed_lanewise(lambda builder, lanes, value: emit_call(builder, "fabs", lanes, value), a)


@intrinsic
def select(typing: TypingContext, mask: Lanes, chosen: types.Type, otherwise: types.Type) -> Typed:
    """`chosen` in the lanes where the comparison `mask` holds, and `otherwise` in the rest. One may be a scalar."""
    lanes = common_lanes(chosen, otherwise)
    if lanes is None:
        return None

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        options = (emit_broadcast(context, builder, args[i], signature.args[i], lanes) for i in (1, 2))
        return builder.select(args[0], *options)

    return lanes(mask, chosen, otherwise), codegen


@intrinsic
def bits(typing: TypingContext, mask: Lanes) -> Typed:
    """A comparison's result as an integer, with lane i in bit i."""

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.count)), ir.IntType(64))

    return types.int64(mask), codegen


def _conversion(dtype: types.Float) -> Callable[[Lanes], Lanes]:
    @intrinsic
    def convert(typing: TypingContext, source: Lanes) -> Typed:
        target = Lanes(dtype, source.count)

        def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
            if isinstance(source.dtype, types.Integer):
                return builder.sitofp(args[0], context.get_value_type(target))
            change = builder.fpext if dtype.bitwidth > source.dtype.bitwidth else builder.fptrunc
            return change(args[0], context.get_value_type(target))

        return target(source), codegen

    return convert


to_single, to_double = _conversion(types.float32), _conversion(types.float64)


def _reduction(combine: Callable[..., ir.Value]) -> Callable[[Lanes], float]:
    """An intrinsic that folds all lanes into one scalar, by combining halves."""

    @intrinsic
    def reduce(typing: TypingContext, lanes: Lanes) -> Typed:
        def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
            value, width = args[0], lanes.count
            while width > 1:
                width //= 2
                halves = (emit_shuffle(builder, value, value, range(first, first + width)) for first in (0, width))
                value = combine(builder, lanes, *halves)
            return builder.extract_element(value, INT32(0))

        return lanes.dtype(lanes), codegen

    return reduce


total, lowest, highest = _reduction(instruction("fadd")), _reduction(_least), _reduction(_greatest)


@intrinsic(prefer_literal=True)
def shift_in(typing: TypingContext, earlier: Lanes, later: Lanes, steps: types.Type) -> Typed:
    """The last `steps` lanes of `earlier`, then the first lanes of `later`. `steps` is a constant."""
    if not isinstance(steps, types.IntegerLiteral):
        return None
    picks = range(later.count - steps.literal_value, 2 * later.count - steps.literal_value)
    return later(earlier, later, steps), lambda context, builder, _, args: emit_shuffle(
        builder, args[0], args[1], picks
    )


@intrinsic
def has_bit(typing: TypingContext, integer: types.Type, like: Lanes) -> Typed:
    """The inverse of `bits`: a mask of as many lanes as `like`."""
    mask = Lanes(types.boolean, like.count)

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        return builder.bitcast(builder.trunc(args[0], ir.IntType(mask.count)), context.get_value_type(mask))

    return mask(types.int64, like), codegen


@intrinsic
def count_bits(typing: TypingContext, integer: types.Type) -> Typed:
    return types.int64(types.int64), lambda context, builder, _, args: builder.ctpop(args[0])


@intrinsic
def first_bit(typing: TypingContext, integer: types.Type) -> Typed:
    """The position of the lowest set bit, or 64."""
    return types.int64(types.int64), lambda context, builder, _, args: builder.cttz(args[0], cgutils.false_bit)


@intrinsic
def bit_length(typing: TypingContext, integer: types.Type) -> Typed:
    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        return builder.sub(args[0].type(64), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), codegen


@intrinsic(prefer_literal=True)
def gather_four(typing: TypingContext, memory: types.Type, offsets: types.Type, count: types.Type) -> Typed:
    """Four vectors, of which vector k holds memory[offsets[l] + k] in lane l. Both arguments are pointers.

    It loads four consecutive elements for each lane and transposes them, four lanes at a time. That is fast on every
    CPU, which gather instructions are not.
    """
    lanes = _sized(memory.dtype, count)
    if lanes is None:
        return None

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        def four_from(index: int) -> ir.Value:
            offset = builder.load(builder.gep(args[1], [INT32(index)]))
            return builder.load(_address(context, builder, memory, args[0], offset, Lanes(memory.dtype, 4)), align=1)

        def joined(parts: Values) -> ir.Value:
            if len(parts) == 1:
                return parts[0]
            half = len(parts) // 2
            return emit_shuffle(builder, joined(parts[:half]), joined(parts[half:]), range(4 * len(parts)))

        def mixed(first: ir.Value, second: ir.Value, pattern: tuple[int, ...]) -> ir.Value:
            picks = (base + pick % 4 + pick // 4 * lanes.count for base in range(0, lanes.count, 4) for pick in pattern)
            return emit_shuffle(builder, first, second, picks)

        a, b, c, d = (joined([four_from(index) for index in range(k, lanes.count, 4)]) for k in range(4))
        pairs = [(mixed(a, b, pattern), mixed(c, d, pattern)) for pattern in ((0, 4, 1, 5), (2, 6, 3, 7))]
        rows = [mixed(*pair, pattern) for pair in pairs for pattern in ((0, 1, 4, 5), (2, 3, 6, 7))]
        return context.make_tuple(builder, signature.return_type, rows)

    return types.UniTuple(lanes, 4)(memory, offsets, count), codegen


@intrinsic
def align_stack(typing: TypingContext) -> Typed:
    """Make the kernel that this is inlined into align its frame to a cache line.

    Otherwise a register that is saved on the stack may straddle two pages. The stack's address is random, so that
    would make a tight loop several times slower in an occasional process.
    """

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        with builder.goto_entry_block():
            slot = builder.alloca(INT32)
        slot.align = 64
        keep = ir.FunctionType(ir.VoidType(), [slot.type])
        builder.asm(keep, "", "r", [slot], side_effect=True)  # An empty instruction that keeps the slot alive.
        return context.get_dummy_value()

    return types.void(), codegen

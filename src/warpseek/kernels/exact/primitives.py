"""Intrinsics for the cells of a step, which `steps.py` draws, and for choosing code by the types of its arguments.

An argument called `part` is one row's lanes, and often serves only to say how many those are.
"""

from collections.abc import Callable
from typing import TypeVar

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.codegen import get_host_cpu_features
from numba.core.typing import Context as TypingContext
from numba.core.typing import Signature
from numba.extending import intrinsic, overload

from ..jit import OPTIONS
from ..lane_type import REGISTER_BYTES, Lanes, Typed, Values, emit_broadcast, emit_call, emit_shuffle

PAIRS = REGISTER_BYTES // 8
"""How many series one sweep compares with a given one: a register of float64."""
CELLS = 4 * PAIRS
"""How many cells one step computes. Four registers of independent work hide the arithmetic's latency."""
BROADCASTS = REGISTER_BYTES == 64
"""Whether an instruction can read one value into every lane at no cost, as with AVX-512, so that one copy will do."""

Result = TypeVar("Result")


def by_types(choose: Callable[..., Callable[..., Result]], *, returns_arrays: bool = False) -> Callable[..., Result]:
    """An inlined kernel whose body is the function that `choose` picks, given the types of the arguments."""

    def chosen(*arguments: object) -> Result:
        raise TypeError("Only kernels can call this.")

    # `_nrt` counts references to arrays. A returned array needs that, but for arguments it would slow every step.
    overload(chosen, jit_options={**OPTIONS, "forceinline": True, "_nrt": returns_arrays}, strict=False)(choose)
    return chosen


@intrinsic
def misalignment(typing: TypingContext, memory: types.Type) -> Typed:
    """How many elements lie between a pointer and the next cache line."""

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        word = context.get_value_type(types.intp)
        spare = builder.and_(builder.neg(builder.ptrtoint(args[0], word)), word(63))
        return builder.udiv(spare, word(memory.dtype.bitwidth // 8))

    return types.intp(memory), codegen


@intrinsic
def given(typing: TypingContext, count: types.Type, default: types.Type) -> Typed:
    """`count`, or `default` where its type is None, which makes it a constant."""
    if isinstance(count, types.NoneType):
        return types.intp(count, types.intp), lambda context, builder, _, args: args[1]
    return types.intp(types.intp, types.intp), lambda context, builder, _, args: args[0]


def _constant(value: bool, *arguments: types.Type) -> Typed:
    return types.boolean(*arguments), lambda context, builder, _, args: context.get_constant(types.boolean, value)


@intrinsic
def is_given(typing: TypingContext, option: types.Type) -> Typed:
    """Whether something is not None, as a constant."""
    return _constant(not isinstance(option, types.NoneType), option)


@intrinsic(prefer_literal=True)
def declares(typing: TypingContext, recurrence: types.Type, name: types.StringLiteral) -> Typed:
    """Whether a named tuple's class has a method or a true attribute of this name, as a constant. False for None."""
    if not isinstance(name, types.StringLiteral):
        return None
    kind = getattr(recurrence, "instance_class", None)
    return _constant(bool(getattr(kind, name.literal_value, False)), recurrence, name)


@intrinsic
def clip(typing: TypingContext, value: types.Type, low: types.Type, high: types.Type) -> Typed:
    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        raised = builder.select(builder.icmp_signed("<", args[0], args[1]), args[1], args[0])
        return builder.select(builder.icmp_signed(">", raised, args[2]), args[2], raised)

    return types.intp(types.intp, types.intp, types.intp), codegen


@intrinsic
def count_of(typing: TypingContext, lanes: Lanes) -> Typed:
    return types.intp(lanes), lambda context, builder, _, args: context.get_constant(types.intp, lanes.count)


@intrinsic
def lanes_for(typing: TypingContext, items: types.Type) -> Typed:
    """Zeros in as many lanes as the tuple has items: this is how Python chooses a kernel's lane count."""
    lanes = Lanes(types.float64, len(items))
    return lanes(items), lambda context, builder, _, args: ir.Constant(context.get_value_type(lanes), None)


def _widened(part: Lanes) -> Lanes:
    return Lanes(part.dtype, CELLS * 64 // part.dtype.bitwidth)


@intrinsic
def repeat_for_rows(typing: TypingContext, part: Lanes) -> Typed:
    """Copies of `part` side by side, one for each row of a strip."""
    picks = [index % part.count for index in range(_widened(part).count)]
    return _widened(part)(part), lambda context, builder, _, args: emit_shuffle(builder, args[0], args[0], picks)


@intrinsic
def part_numbers(typing: TypingContext, part: Lanes) -> Typed:
    """For each lane of `repeat_for_rows(part)`, which copy it belongs to."""
    wide = _widened(part)
    numbers = [float(index // part.count) for index in range(wide.count)]
    return wide(part), lambda context, builder, _, args: ir.Constant(context.get_value_type(wide), numbers)


@intrinsic
def height_of(typing: TypingContext, part: Lanes) -> Typed:
    """How many copies `repeat_for_rows(part)` holds, which is how many rows a strip has."""
    height = _widened(part).count // part.count
    return types.intp(part), lambda context, builder, _, args: context.get_constant(types.intp, height)


@intrinsic
def skew_of(typing: TypingContext, part: Lanes) -> Typed:
    """How many columns each row of a strip runs ahead of the next: 1 for a lone pair, and otherwise 0."""
    return types.intp(part), lambda context, builder, _, args: context.get_constant(types.intp, int(part.count == 1))


@intrinsic(prefer_literal=True)
def part_of(typing: TypingContext, wide: Lanes, number: types.Type, part: Lanes) -> Typed:
    if not isinstance(number, types.IntegerLiteral):
        return None
    picks = range(number.literal_value * part.count, (number.literal_value + 1) * part.count)
    return part(wide, number, part), lambda context, builder, _, args: emit_shuffle(builder, args[0], args[0], picks)


def _join(builder: ir.IRBuilder, first: ir.Value, second: ir.Value) -> ir.Value:
    return emit_shuffle(builder, first, second, range(2 * first.type.count))


@intrinsic
def joined(typing: TypingContext, first: Lanes, second: Lanes) -> Typed:
    return Lanes(first.dtype, 2 * first.count)(first, first), lambda context, builder, _, args: _join(builder, *args)


@intrinsic
def load_rows(typing: TypingContext, memory: types.Type, part: Lanes) -> Typed:
    """A step's lanes, where each part is one value repeated. With BROADCASTS, memory holds only one copy of each."""
    wide = _widened(part)

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        if part.count == 1 or not BROADCASTS:
            return builder.load(builder.bitcast(args[0], context.get_value_type(wide).as_pointer()), align=1)
        rows = [builder.load(builder.gep(args[0], [cgutils.intp_t(row)])) for row in range(4)]
        a, b, c, d = (emit_broadcast(context, builder, row, part.dtype, part) for row in rows)
        return _join(builder, _join(builder, a, b), _join(builder, c, d))

    return wide(memory, part), codegen


@intrinsic
def slide(typing: TypingContext, wide: Lanes, part: Lanes) -> Typed:
    """`wide` moved down a row: its bottom part drops out and `part` enters at the top. Free for whole registers."""

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        entering = emit_shuffle(builder, args[1], args[1], [index % part.count for index in range(wide.count)])
        return emit_shuffle(builder, args[0], entering, range(part.count, part.count + wide.count))

    return wide(wide, part), codegen


@intrinsic
def subtract_evenly(typing: TypingContext, a: Lanes, b: Lanes) -> Typed:
    """a − b, with half the lanes done as the fused b·(−1) + a, which has the same bits, since the product is exact.

    Many CPUs add and multiply in separate units. A sum of squared differences has two additions to each multiplication,
    and this evens out the work.
    """

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        features = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
        if "+fma" not in features.split(","):
            return builder.fsub(*args)
        constant = context.get_constant(a.dtype, -1)
        # Without this barrier, LLVM would see the constant and turn the fused form back into a subtraction.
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
def keep_rolled(typing: TypingContext) -> Typed:
    """Stop LLVM unrolling the loop that holds this, which for a few iterations costs more than it saves."""

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
        return context.get_dummy_value()

    return types.void(), codegen


keep_branch = keep_rolled
"""The same empty instruction in a branch that is seldom taken stops LLVM from doing that branch's work every time."""

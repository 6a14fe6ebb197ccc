"""A SIMD type for Numba, its operators, and the helpers with which intrinsics emit code for it.

Lanes take `+ - * /` and comparisons, with each other or with a scalar, which is broadcast. LLVM lowers them to AVX-512,
AVX2, SSE or NEON, so one source serves every CPU.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.codegen import get_host_cpu_features
from numba.core.datamodel import DataModelManager
from numba.core.typing import Signature
from numba.extending import lower_builtin, models, register_model, type_callable

Values = Sequence[ir.Value]
Codegen = Callable[[BaseContext, ir.IRBuilder, Signature, Values], ir.Value]
Typed = tuple[Signature, Codegen] | None
"""What an intrinsic returns. None tells Numba that it does not take arguments of these types."""

INT32 = ir.IntType(32)


def _register_bytes() -> int:
    features = (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
    return 64 if "+avx512f" in features else 32 if "+avx" in features else 16


REGISTER_BYTES = _register_bytes()


class Lanes(types.Type):
    """`count` values of one dtype, held in as many registers as they need."""

    def __init__(self, dtype: types.Type, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")

    if TYPE_CHECKING:  # The operators that `_define` gives to lanes in kernels.

        def __add__(self, other: "Lanes | float") -> "Lanes": ...

        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __add__


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count))


def emit_shuffle(builder: ir.IRBuilder, first: ir.Value, second: ir.Value, picks: Iterable[int]) -> ir.Value:
    """A vector of the picked lanes, numbered through `first` and on into `second`."""
    indices = list(picks)
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(INT32, len(indices)), indices))


def emit_call(builder: ir.IRBuilder, name: str, lanes: Lanes, *args: ir.Value) -> ir.Value:
    """A call to one of LLVM's own lanewise functions, such as "sqrt"."""
    signature = ir.FunctionType(args[0].type, [arg.type for arg in args])
    kind = "i" if isinstance(lanes.dtype, types.Integer) else "f"
    full_name = f"llvm.{name}.v{lanes.count}{kind}{lanes.dtype.bitwidth}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, full_name), args)


def emit_broadcast(
    context: BaseContext, builder: ir.IRBuilder, value: ir.Value, kind: types.Type, lanes: Lanes
) -> ir.Value:
    """A scalar of type `kind` in every lane. A value that is already lanes passes through."""
    if isinstance(kind, Lanes):
        return value
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, kind, lanes.dtype), INT32(0))
    return emit_shuffle(builder, first, empty, [0] * lanes.count)


def element_address(
    context: BaseContext, builder: ir.IRBuilder, kind: types.Type, memory: ir.Value, index: ir.Value
) -> ir.Value:
    base = memory if isinstance(kind, types.CPointer) else context.make_array(kind)(context, builder, memory).data
    return builder.gep(base, [index])


def common_lanes(*operands: types.Type) -> Lanes | None:
    """The one lane type among operands that are otherwise scalars."""
    found = {operand for operand in operands if not isinstance(operand, types.Number)}
    lanes = found.pop() if len(found) == 1 else None
    return lanes if isinstance(lanes, Lanes) else None


def _lanewise(emit: Callable[..., ir.Value]) -> Codegen:
    """Code generation for `emit(builder, lanes, *operands)`, with scalars broadcast."""

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        lanes = common_lanes(*signature.args)
        assert lanes is not None
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, lanes, *(emit_broadcast(context, builder, value, kind, lanes) for value, kind in pairs))

    return codegen


def typed_lanewise(emit: Callable[..., ir.Value], *operands: types.Type) -> Typed:
    lanes = common_lanes(*operands)
    return None if lanes is None else (lanes(*operands), _lanewise(emit))


def _define(symbols: Iterable[object], emit: Callable[..., ir.Value], *, compares: bool = False) -> None:
    """Teach Numba these binary operators on lanes."""

    def typer(a: types.Type, b: types.Type) -> Lanes | None:
        lanes = common_lanes(a, b)
        return Lanes(types.boolean, lanes.count) if lanes is not None and compares else lanes

    for symbol in symbols:
        type_callable(symbol)(lambda context: typer)
        for operands in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
            lower_builtin(symbol, *operands)(_lanewise(emit))


def instruction(name: str) -> Callable[..., ir.Value]:
    return lambda builder, lanes, a, b: getattr(builder, name)(a, b)


def emit_comparison(builder: ir.IRBuilder, lanes: Lanes, sign: str, a: ir.Value, b: ir.Value) -> ir.Value:
    return (builder.icmp_signed if isinstance(lanes.dtype, types.Integer) else builder.fcmp_ordered)(sign, a, b)


def _comparison(sign: str) -> Callable[..., ir.Value]:
    return lambda builder, lanes, a, b: emit_comparison(builder, lanes, sign, a, b)


_define((operator.add, operator.iadd), instruction("fadd"))
_define((operator.sub, operator.isub), instruction("fsub"))
_define((operator.mul, operator.imul), instruction("fmul"))
_define((operator.truediv, operator.itruediv), instruction("fdiv"))
_define((operator.and_, operator.iand), instruction("and_"))
_define((operator.or_, operator.ior), instruction("or_"))
_define((operator.lt,), _comparison("<"), compares=True)
_define((operator.le,), _comparison("<="), compares=True)
_define((operator.gt,), _comparison(">"), compares=True)
_define((operator.ge,), _comparison(">="), compares=True)
_define((operator.eq,), _comparison("=="), compares=True)

"""Records that kernels share by address.

Numba passes a named tuple of arrays by copying seven machine words for each array, and its fields cannot be assigned.
A struct is passed as one pointer, its fields can be assigned, and it compiles several times faster. In return, a
kernel sees the struct's arrays as bare pointers, with no length and no negative indices.

To use one, subclass `Struct`, make an `Allocation` of it in Python, and pass the allocation's address to a kernel.
"""

import ctypes
import inspect
import struct
import sys
from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.typing import Context as TypingContext
from numba.core.typing import Signature
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)
from numpy.typing import ArrayLike, NDArray

from ..inputs.arrays import Doubles, Integers
from .lane_type import Typed, Values, element_address

Singles = NDArray[np.float32]
Pointer: TypeAlias = types.CPointer
"""In a kernel, the address of an array's elements, from `advance` or `pointer`. Indexing it checks no bounds."""
Field: TypeAlias = "ArrayLike | Mapping[str, Field]"
"""What a field is given at first: a number, an array's contents or size, or an inner struct's fields."""

_ARRAYS: dict[object, np.dtype[np.number]] = {
    Singles: np.dtype("f4"),
    Doubles: np.dtype("f8"),
    Integers: np.dtype("i8"),
}
_WORD, _CACHE_LINE = 8, 64


class _StructType(types.Type):
    def __init__(self, name: str, fields: dict[str, types.Type], positions: dict[str, int]) -> None:
        self.fields, self.positions = fields, positions
        super().__init__(name)


@register_model(_StructType)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, kind: _StructType) -> None:
        super().__init__(manager, kind, ir.IntType(8).as_pointer())


@infer_getattr
class _StructFields(AttributeTemplate):
    key = _StructType

    def generic_resolve(self, kind: _StructType, name: str) -> types.Type | None:
        return kind.fields.get(name)


def _field(context: BaseContext, builder: ir.IRBuilder, kind: _StructType, base: ir.Value, name: str) -> ir.Value:
    """The address of a field. Each takes one word, and an inner struct one for each of its own."""
    address = builder.gep(base, [context.get_constant(types.intp, _WORD * kind.positions[name])])
    if isinstance(kind.fields[name], _StructType):
        return address
    return builder.bitcast(address, context.get_value_type(kind.fields[name]).as_pointer())


@lower_getattr_generic(_StructType)
def _read_field(context: BaseContext, builder: ir.IRBuilder, kind: _StructType, base: ir.Value, name: str) -> ir.Value:
    address = _field(context, builder, kind, base, name)
    return address if isinstance(kind.fields[name], _StructType) else builder.load(address)


@lower_setattr_generic(_StructType)
def _write_field(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values, name: str) -> None:
    kind, given = signature.args
    value = context.cast(builder, args[1], given, kind.fields[name])
    builder.store(value, _field(context, builder, kind, args[0], name))


def _from_address(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
    return builder.inttoptr(args[0], context.get_value_type(signature.return_type))


class Struct:
    """Subclasses annotate their fields: int, float, Singles, Doubles, Integers or another struct.

    In a kernel, `Kind(address)` is the struct at the address of an `Allocation`. An inner struct lies within the
    outer one, so `outer.inner.field` costs no more than `outer.field`. In Python that field is called "inner.field".
    """

    declared: ClassVar[dict[str, type]] = {}
    numba_type: ClassVar[_StructType]
    hints: ClassVar[dict[str, object]]
    inner_structs: ClassVar[list[str]]
    positions: ClassVar[dict[str, int]]
    zeros: ClassVar[dict[str, int]]
    arrays: ClassVar[dict[str, np.dtype[np.number]]]
    packer: ClassVar[struct.Struct]
    array_words: ClassVar[int]
    """A struct with 1 in each array's word and 0 in the others, read as one long number."""

    def __init__(self, address: int) -> None:
        raise TypeError("Structs are made with Allocation, and opened only inside kernels.")

    def __init_subclass__(cls) -> None:
        cls.declared, cls.hints = {**cls.declared, **inspect.get_annotations(cls)}, {}
        scalars, fields, offsets = {int: types.int64, float: types.float64}, {}, {}
        for name, hint in cls.declared.items():
            offsets[name] = len(cls.hints)
            if hint in scalars or hint in _ARRAYS:
                fields[name], cls.hints[name] = scalars.get(hint) or types.CPointer(from_dtype(_ARRAYS[hint])), hint
            else:
                assert issubclass(hint, Struct)
                fields[name] = hint.numba_type
                cls.hints |= {f"{name}.{inner}": inner_hint for inner, inner_hint in hint.hints.items()}
        cls.inner_structs = [name for name in cls.declared if name not in cls.hints]
        cls.positions = {name: position for position, name in enumerate(cls.hints)}
        cls.zeros = dict.fromkeys(cls.hints, 0)
        cls.arrays = {name: _ARRAYS[hint] for name, hint in cls.hints.items() if hint in _ARRAYS}
        cls.packer = struct.Struct("".join("d" if hint is float else "q" for hint in cls.hints.values()))
        cls.array_words = int.from_bytes(cls.packer.pack(*(name in cls.arrays for name in cls.hints)), sys.byteorder)
        # Numba tells types apart by name.
        cls.numba_type = kind = _StructType(f"{cls.__module__}.{cls.__qualname__}", fields, offsets)
        type_callable(cls)(lambda context: lambda address: kind)
        lower_builtin(cls, types.Integer)(_from_address)


def array_address(array: NDArray[Any]) -> int:
    """Where a C-ordered array begins. NumPy's own way is slower, and is needed only where ctypes refuses the array."""
    if array.flags.writeable and array.size:
        return ctypes.addressof(ctypes.c_char.from_buffer(array.data))
    return array.ctypes.data


class Layout:
    """Where a struct's arrays lie in its memory, each aligned to a cache line, and what it holds at first.

    Give each array field its contents, or an int for that many uninitialised elements. A scalar field defaults to 0.
    Give an inner struct a dict of its fields.
    """

    def __init__(self, kind: type[Struct], **fields: Field) -> None:
        for name in kind.inner_structs:
            inner = fields.pop(name, {})
            assert isinstance(inner, Mapping)
            fields |= {f"{name}.{field}": value for field, value in inner.items()}
        counts = {name: fields.pop(name) for name in kind.arrays}
        self.contents = {
            name: np.asarray(given, kind.arrays[name]).tobytes()
            for name, given in counts.items()
            if not isinstance(given, int)
        }
        self.places: dict[str, tuple[int, int]] = {}
        size, image = kind.packer.size, bytearray()
        for name in {**self.contents, **counts}:  # Those with contents come first, so that one copy fills them all.
            size += -size % _CACHE_LINE
            count, itemsize = counts[name], kind.arrays[name].itemsize
            if not isinstance(count, int):
                count = len(self.contents[name]) // itemsize
                image += bytes(size - kind.packer.size - len(image)) + self.contents[name]
            self.places[name] = count, size
            size += count * itemsize
        words = kind.packer.pack(*(kind.zeros | fields | {name: at for name, (_, at) in self.places.items()}).values())
        self.kind, self.size, self.image = kind, size, bytes(image)
        self.words = int.from_bytes(words, sys.byteorder)
        """The struct as it would be at address 0, read as one long number."""


class Allocation:
    """A struct and its arrays in one block of memory. It takes the arguments of `Layout`."""

    def __init__(self, kind: type[Struct], **fields: Field) -> None:
        self._allocate(Layout(kind, **fields), {})

    @classmethod
    def of(cls, layout: Layout, **scalars: float) -> Self:
        """One with some scalars of its own. Laying out costs more than allocating, so a layout is worth keeping."""
        allocation = cls.__new__(cls)
        allocation._allocate(layout, scalars)
        return allocation

    def _allocate(self, layout: Layout, scalars: dict[str, float]) -> None:
        self._kind = kind = layout.kind
        self._places = layout.places
        block, size = np.empty(layout.size + _CACHE_LINE, np.uint8), kind.packer.size
        unaligned = array_address(block)
        self.address = unaligned + -unaligned % _CACHE_LINE
        self._memory = memory = block.data[self.address - unaligned :]
        # One product adds the address to every array's word. No sum overflows its word, so none carries into the next.
        memory[:size] = (layout.words + self.address * kind.array_words).to_bytes(size, sys.byteorder)
        memory[size : size + len(layout.image)] = layout.image
        self._words, floats = memory[:size].cast("q"), memory[:size].cast("d")
        for name, value in scalars.items():
            words: Any = floats if kind.hints[name] is float else self._words
            words[kind.positions[name]] = value

    def __getitem__(self, name: str) -> int:
        """An int field's present value."""
        return self._words[self._kind.positions[name]]

    def __setitem__(self, name: str, value: int) -> None:
        self._words[self._kind.positions[name]] = int(value)

    def array(self, name: str) -> NDArray[Any]:
        """A view of an array field, whose dtype follows from its name."""
        return np.frombuffer(self._memory, self._kind.arrays[name], *self._places[name])


@intrinsic
def pointer(typing: TypingContext, address: types.Type, dtype: types.Type) -> Typed:
    """The elements of a NumPy scalar type that begin at an address."""
    return types.CPointer(dtype.instance_type)(types.intp, dtype), _from_address


@intrinsic
def advance(typing: TypingContext, memory: types.Type, count: types.Type) -> Typed:
    """A pointer `count` elements on from a pointer, or into a C-ordered array, which it does not keep alive."""
    return (
        types.CPointer(memory.dtype)(memory, types.intp),
        lambda context, builder, _, args: element_address(context, builder, memory, *args),
    )


@intrinsic
def prefetch(typing: TypingContext, address: types.Type) -> Typed:
    """Start loading an address into the second-level cache. Any address is safe."""

    def codegen(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(args[0], cgutils.voidptr_t), word(0), word(2), word(1)])
        return context.get_dummy_value()

    return types.void(types.intp), codegen


@intrinsic
def address_of(typing: TypingContext, elements: types.Type) -> Typed:
    return types.intp(elements), lambda context, builder, _, args: builder.ptrtoint(args[0], cgutils.intp_t)

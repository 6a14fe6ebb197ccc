"""The one home of compilation policy.

There is no fastmath, which breaks tests for NaN and infinity, and no prange, whose thread pools are unsafe under
fork. Kernels release the GIL and run on Python threads instead.
"""

import contextlib
from collections.abc import Callable
from typing import TypeVar, overload

from numba import njit
from numba.core.dispatcher import Dispatcher
from numba.extending import register_jitable

from .cache import KernelCache
from .compiler import EntryCompiler, PartCompiler

Function = TypeVar("Function", bound=Callable[..., object])

OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


@overload
def kernel(function: Function) -> Function: ...
@overload
def kernel(*, inline: bool) -> Callable[[Function], Function]: ...
def kernel(function: Function | None = None, *, inline: bool = False) -> Function | Callable[[Function], Function]:
    """Compile a function on its first use.

    Bare `@kernel` is an entry point: Python calls it, and it is cached on disk. `@kernel(inline=True)` and
    `@kernel(inline=False)` are parts that only other kernels call, which spares compiling a Python wrapper.
    """
    if function is None:
        return register_jitable(forceinline=inline, pipeline_class=PartCompiler, **OPTIONS)
    dispatcher = njit(forceinline=False, pipeline_class=EntryCompiler, **OPTIONS)(function)
    with contextlib.suppress(OSError, RuntimeError):  # Without a cache, each process compiles for itself.
        dispatcher._cache = KernelCache(function)
    return dispatcher


def is_ready(entry_point: Dispatcher, *arguments: object) -> bool:
    """Whether a `@kernel` has been compiled for arguments of these types, in this process or an earlier one."""
    signature = tuple(map(entry_point.typeof_pyval, arguments))
    cache = entry_point._cache
    is_stored = isinstance(cache, KernelCache) and cache.holds(signature, entry_point.targetctx)
    return is_stored or signature in entry_point.overloads


def add_demand(entry_point: Dispatcher, count: int, *arguments: object) -> int:
    """Count work that was done the slow way for want of this kernel. Returns all processes' total, if it is known."""
    signature, cache = tuple(map(entry_point.typeof_pyval, arguments)), entry_point._cache
    return cache.add_demand(signature, entry_point.targetctx, count) if isinstance(cache, KernelCache) else 0

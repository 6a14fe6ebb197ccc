"""Compilation policy for the GPU, and the operations that Numba's simulator lacks."""

import contextlib
from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np
from numba import cuda

from .cache import GpuKernelCache

Function = TypeVar("Function", bound=Callable[..., object])

SIMULATED = bool(cuda.config.ENABLE_CUDASIM)


class GpuKernel(Protocol):
    """It is launched as `kernel[blocks, threads in a block, stream](*arguments)`."""

    def __getitem__(self, grid: tuple[int, int, object]) -> Callable[..., None]: ...


def gpu_kernel(registers: int | None = None) -> Callable[[Callable[..., None]], GpuKernel]:
    """An entry point, cached on disk. Fewer `registers` for each thread let more threads run at once."""

    def decorate(function: Callable[..., None]) -> GpuKernel:
        if SIMULATED:
            return cuda.jit(function)
        dispatcher = cuda.jit(max_registers=registers)(function)
        with contextlib.suppress(OSError, RuntimeError):  # Without a cache, each process compiles for itself.
            dispatcher._cache = GpuKernelCache(function)
        return dispatcher

    return decorate


def gpu_part(function: Function) -> Function:
    """A part of a kernel. It must be inlined, or the arrays that it is passed cannot live in registers."""
    return function if SIMULATED else cuda.jit(device=True, forceinline=True)(function)


if SIMULATED:

    def unfused_product(a: float, b: float) -> float:
        return a * b

    def saturate(value: np.float32) -> np.float32:
        return min(value, np.float32(1)) if value > 0 else np.float32(0)

else:
    from numba.cuda import libdevice

    unfused_product = libdevice.dmul_rn  # A plain product is fused with the sum after it, which rounds differently.
    saturate = libdevice.saturatef  # Clamps to [0, 1], and NaN to 0, as part of the instruction before it.

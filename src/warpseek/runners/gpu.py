"""Memory, copies and launches on the GPU. Import it only after `inputs.devices.require_gpu`."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numba import cuda
from numpy.typing import DTypeLike, NDArray

from ..inputs.devices import gpu_refusal
from ..kernels.gpu.jit import SIMULATED, GpuKernel

GpuArray = Any
"""A Numba device array, or the simulator's stand-in for one."""

BLOCK_THREADS = 4 if SIMULATED else 128

_REGISTERS_A_PROCESSOR = 65_536
_STAGING_BYTES = 64 if SIMULATED else 1 << 24
_POLL_SECONDS = 0.001
_OUT_OF_MEMORY = 2  # The driver's code.
_LAUNCHING = threading.Lock()  # The simulator runs one kernel at a time, and a launch changes a global setting.


def resident_threads(registers: int) -> int:
    """How many threads the GPU runs at once. A kernel that loops over its work gains nothing from more."""
    blocks = _REGISTERS_A_PROCESSOR // registers // BLOCK_THREADS
    return BLOCK_THREADS * (1 if SIMULATED else blocks * cuda.get_current_device().MULTIPROCESSOR_COUNT)


def free_bytes() -> int:
    return int(min(cuda.current_context().get_memory_info().free, 1 << 50))  # The simulator's are infinite.


def blocks_for(threads: int) -> int:
    return -(-threads // BLOCK_THREADS)


def threads_within(wanted: int, bytes_each: int, budget: int) -> int:
    """Whole blocks of threads: enough for those `wanted`, or as many as have room, but at least one block."""
    return BLOCK_THREADS * max(1, min(blocks_for(wanted), budget // (bytes_each * BLOCK_THREADS)))


def wrong_results() -> ValueError:
    return gpu_refusal("refuses this GPU, which gave other results than the CPU on a small trial")


@contextmanager
def _explaining_memory() -> Iterator[None]:
    try:
        yield
    except cuda.cudadrv.driver.CudaAPIError as error:
        if getattr(error, "code", None) != _OUT_OF_MEMORY:
            raise
        raise gpu_refusal(
            f"needs more of the GPU's memory than the {free_bytes() / 1e6:,.0f} MB that are free"
        ) from error


class GpuStream:
    """One thread's work, which the GPU does in order. The copies of one stream overlap the kernels of another."""

    def __init__(self) -> None:
        self._stream = cuda.stream()
        self._staging: NDArray[np.uint8] | None = None

    def allocate(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> GpuArray:
        with _explaining_memory():  # The simulator takes NumPy's integers as sizes, but a GPU takes only Python's.
            return cuda.device_array(tuple(np.ravel(shape).tolist()), dtype)

    def upload(self, values: NDArray[Any]) -> GpuArray:
        array = self.allocate(values.shape, values.dtype)
        self.overwrite(array, np.ascontiguousarray(values))
        return array

    def overwrite(self, array: GpuArray, values: NDArray[Any]) -> None:
        """Copy contiguous values into an array of their shape and dtype."""
        array.copy_to_device(values, stream=self._stream)
        self.wait()

    def feed(self, array: GpuArray, values: NDArray[Any]) -> None:
        """`overwrite` for a long series of any layout and dtype, by way of pinned memory, which the GPU reads fast."""
        if values.dtype == array.dtype and values.flags.c_contiguous and _is_pinned(values):
            self.overwrite(array, values)
            return
        if self._staging is None:
            self._staging = cuda.pinned_array(_STAGING_BYTES, np.uint8)
        staging = self._staging.view(array.dtype)
        for first in range(0, len(values), len(staging)):
            part = staging[: len(values) - first]
            part[:] = values[first : first + len(part)]
            self.overwrite(array[first : first + len(part)], part)

    def download(self, array: GpuArray) -> NDArray[Any]:
        values = array.copy_to_host(stream=self._stream)
        self.wait()
        return values

    def launch(self, kernel: GpuKernel, blocks: int, *arguments: object, block_threads: int = BLOCK_THREADS) -> None:
        with _LAUNCHING, _explaining_memory():
            warns = cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS
            cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = False  # A small job has a small grid, which no user can mend.
            try:
                kernel[int(blocks), block_threads, self._stream](*arguments)
            finally:
                cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = warns

    def wait(self) -> None:
        self._stream.synchronize()

    def pauses(self) -> Iterator[None]:
        """Yield until the work so far is done. Waiting in the driver would leave Ctrl-C unanswered."""
        if SIMULATED:
            return
        from cuda.bindings import driver

        # Numba's own query would log every "not ready" as an error. Any real error is raised by the next wait.
        while driver.cuStreamQuery(int(self._stream))[0] == driver.CUresult.CUDA_ERROR_NOT_READY:
            time.sleep(_POLL_SECONDS)
            yield


def _is_pinned(values: NDArray[Any]) -> bool:
    if SIMULATED:
        return False
    from cuda.bindings import driver

    return bool(driver.cuMemHostGetFlags(values.ctypes.data)[0] == driver.CUresult.CUDA_SUCCESS)

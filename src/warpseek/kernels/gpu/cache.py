"""Compiled GPU kernels on disk, kept as the CPU's are.

numba-cuda's own cache misses changes to the parts of a kernel that lie in other files, and never finds a kernel again
that was made inside a function.
"""

from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING

from numba import cuda
from numba.core.types import Type

from ..cache import KernelCache

if TYPE_CHECKING:  # The simulator has neither.
    from numba.cuda.dispatcher import _Kernel
    from numba.cuda.target import CUDATargetContext


class GpuKernelCache(KernelCache):
    """Entries are told apart by the GPU's architecture, and by the versions of CUDA and numba-cuda too."""

    def _enclosed(self) -> object:
        """The sizes that the kernel was made for. Its enclosed parts follow from those, and pickle unrepeatably."""
        cells = [cell.cell_contents for cell in self._function.__closure__ or ()]
        return [value for value in cells if isinstance(value, int)], version("numba-cuda")

    def load_overload(self, signature: Sequence[Type], context: "CUDATargetContext") -> "_Kernel | None":
        with cuda.utils.numba_target_override():
            return super().load_overload(signature, context)

    def _rebuild(self, context: "CUDATargetContext", code: dict[str, object]) -> "_Kernel":  # type: ignore[override]
        return cuda.dispatcher._Kernel._rebuild(**code)

    def save_overload(self, signature: Sequence[Type], compiled: "_Kernel") -> None:
        self._save(signature, compiled.codegen, compiled._reduce_states())

"""Compile every kernel to machine code with no card, for the arguments that the library really passes.

Run as a script, in a process of its own since it replaces parts of numba-cuda. It prints each kernel's PTX as JSON,
with whether the kernel came from the cache on disk. Its arguments are the dtypes of the arrays to compile for.
"""

import json
import sys
from types import SimpleNamespace
from unittest import mock

import numba
import numpy as np
from numba import cuda

GPU = SimpleNamespace(id=0, compute_capability=(9, 0), MULTIPROCESSOR_COUNT=1)
CONTEXT = SimpleNamespace(device=GPU, get_memory_info=lambda: SimpleNamespace(free=1 << 30))
COMPILED = {}


class CompilingStream:
    """A `GpuStream` whose arrays are NumPy's, and which compiles each kernel instead of launching it."""

    def allocate(self, shape, dtype):
        return np.zeros(shape, dtype)

    def upload(self, values):
        return np.ascontiguousarray(values)

    def download(self, array):
        is_totals = (array.shape, array.dtype) == ((2,), np.int32)
        return np.array([1, 0]) if is_totals else array  # One run is left.

    def launch(self, kernel, blocks, *arguments, block_threads=None):
        signature = tuple(map(numba.typeof, arguments))
        ptx = kernel.compile(signature).inspect_asm(None)
        COMPILED[kernel, signature] = {"name": kernel.__name__, "ptx": ptx, "cached": not kernel.stats.cache_misses}

    def overwrite(self, array, values):
        pass

    feed = overwrite

    def wait(self):
        pass


def compile_all(dtypes):
    from warpseek.compare.on_gpu import _launch
    from warpseek.compare.tiles import Cases, Tile
    from warpseek.sources import gpu_cases
    from warpseek.sources.gpu_arrays import GpuSamples
    from warpseek.subsequence.gpu_filter import prepared_query
    from warpseek.subsequence.gpu_filter.filter import GpuFilter
    from warpseek.subsequence.plan import Plan

    for channels in (1, 2):
        cases = [Cases(np.ones((9, channels)), np.array([0, 3, 6, 9]), np.ones(3, np.int64))]
        _launch(Tile(None, cases, cases, 0, 0, triangular=True), 8, 0, CompilingStream())
    gpu_cases.is_on_gpu, gpu_cases.views_of = (lambda value: isinstance(value, np.ndarray)), (lambda arrays, _: arrays)
    for dtype in dtypes:
        for cases in np.ones((3, 8), dtype)[:, ::2], [np.ones(4, dtype), np.ones((3, 1), dtype)]:
            gpu_cases.cases_in_place(cases, "X", False).values.stack(CompilingStream())
    # These two would compile kernels for the CPU.
    prepared_query.normalized, prepared_query.envelope = (lambda query, *_: query), (lambda query, *_: (query, query))
    for dtype in dtypes:
        series, plan = np.ones((20, 1), dtype), Plan((np.ones((5, 1)),), (1,), (1,), None, None, 0)
        list(GpuFilter(plan, plan.new_counts()).scan(series, 0, 16, np.array([[0, 2, 4]]), np.ones(1)))
        GpuSamples(series[:, 0], CompilingStream())[np.arange(3)]


if __name__ == "__main__":
    for place in ("numba.cuda", "numba.cuda.dispatcher"):
        mock.patch(f"{place}.get_current_device", return_value=GPU).start()
    for place in ("numba.cuda.current_context", "numba.cuda.cudadrv.devices.get_context"):
        mock.patch(place, return_value=CONTEXT).start()
    mock.patch("warpseek.runners.gpu.GpuStream", CompilingStream).start()
    cuda.dispatcher._Kernel.bind = lambda kernel: kernel._codelibrary.get_cubin()  # It would load that on the card.
    compile_all(sys.argv[1:])
    json.dump(list(COMPILED.values()), sys.stdout)

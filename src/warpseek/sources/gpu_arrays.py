"""Arrays that are on the GPU already, as CuPy's, PyTorch's and Numba's may be."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from ..inputs.devices import other_gpu
from ..inputs.fingerprints import checksum
from ..inputs.sources import Chunk, SeekableSource
from ..kernels.gpu.bookkeeping import take
from ..kernels.gpu.jit import SIMULATED
from ..runners.gpu import GpuArray, GpuStream, blocks_for

KINDS = tuple(map(np.dtype, ("float64", "float32", "int16")))
"""The dtypes that the search's kernels read as they are."""
_MOST_BLOCKS = 1 if SIMULATED else 4096


def is_on_gpu(value: object) -> bool:
    return hasattr(value, "__cuda_ndarray__") or hasattr(value, "__cuda_array_interface__")


def views_of(arrays: Sequence[object], name: str) -> list[GpuArray]:
    """Numba's views of arrays, once whatever was writing to them is done."""
    for array in arrays:
        if hasattr(array, "__dlpack_device__") and (number := array.__dlpack_device__()[1]):
            raise other_gpu(f"{name} is on GPU {number}")
    cuda.synchronize()  # PyTorch does not say on which stream a tensor is being made.
    return [array if hasattr(array, "__cuda_ndarray__") else cuda.as_cuda_array(array) for array in arrays]


def on_host(value: Any, name: str) -> Any:
    """A copy of an array that is on the GPU, or of each such in a list or a dict. Anything else passes through."""
    if is_on_gpu(value):
        (view,) = views_of([value], name)
        # CuPy copies its own arrays, since Numba cannot copy one that is reversed.
        return value.get() if hasattr(value, "get") else GpuStream().download(view)
    if isinstance(value, list | tuple) and any(map(is_on_gpu, value)):
        return [on_host(each, name) for each in value]
    if isinstance(value, Mapping) and any(map(is_on_gpu, value.values())):
        return {key: on_host(each, name) for key, each in value.items()}
    return value


def in_place(series: Any, name: str) -> Any:
    """A source for an array that is on the GPU, or for each such in a dict. Anything else passes through."""
    if isinstance(series, Mapping):
        return {key: in_place(each, str(key)) for key, each in series.items()}
    return GpuSource(series, name) if is_on_gpu(series) else series


class GpuSource(SeekableSource):
    """One channel on the GPU. `read` copies it to the host, which a search does for few samples."""

    channel_count = 1

    def __init__(self, array: Any, name: str) -> None:
        (array,) = views_of([array], name)
        if array.ndim != 1 or not array.is_c_contiguous() or array.dtype not in KINDS:
            raise ValueError(
                f"{name} is on the GPU, so it must be one contiguous dimension of float64, float32 or int16, but it "
                f"holds {array.dtype} with shape {tuple(array.shape)} and strides {array.strides}. Convert it first."
            )
        self.name, self.length, self.array, self.stream = name, len(array), array, GpuStream()

    def read(self, start: int, stop: int) -> Chunk:
        return Chunk(GpuSamples(self.array, self.stream)[start:stop])

    def is_portable(self) -> bool:
        return False

    def fingerprint(self) -> str | None:
        return str(checksum(self.chunks()))


class UncopiedSource(SeekableSource):
    """The same samples, in chunks whose values are `GpuSamples`."""

    def __init__(self, source: GpuSource) -> None:
        self.length, self._source = source.length, source

    def read(self, start: int, stop: int) -> Chunk:
        values: Any = GpuSamples(self._source.array[start : min(stop, self.length)], self._source.stream)
        return Chunk(values)


class GpuSamples:
    """Stands for a (time, 1) array. The filter reads it where it is, and the judge fetches rows by indexing it."""

    def __init__(self, array: GpuArray, stream: GpuStream) -> None:
        self.array, self.shape, self.dtype, self._stream = array, (len(array), 1), array.dtype, stream

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, rows: slice | NDArray[np.int64]) -> NDArray[Any]:
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            if start >= stop:
                return np.empty((0, 1), self.dtype)
            chosen = self.array[start:stop]
        else:
            chosen = self._stream.allocate(len(rows), self.dtype)
            places = self._stream.upload(rows.astype(np.int64))
            self._stream.launch(take, min(blocks_for(len(rows)), _MOST_BLOCKS), self.array, places, chosen)
        return self._stream.download(chosen)[:, None]

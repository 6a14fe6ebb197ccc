"""Sources for arrays, in memory or stored. None is ever copied whole."""

import mmap
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import as_numbers, is_time_last
from ..inputs.columns import Columns, find_columns
from ..inputs.fingerprints import checksum, stamp_files
from ..inputs.sources import CHUNK_VALUES, Chunk, SeekableSource, Source


def is_instance(value: Any, module: str, *classes: str) -> bool:
    """`isinstance` without importing: no value can come from a module that is not loaded."""
    return module in sys.modules and isinstance(value, tuple(getattr(sys.modules[module], name) for name in classes))


def open_array(array: Any, name: str, channels_first: bool | None) -> Source:
    if isinstance(array, np.memmap) and _Mapping.of(array):
        return MappedArray(array, name, channels_first)
    if isinstance(array, np.ndarray):
        return ArraySource(array, name, channels_first)
    for module, kind, source in _STORES:
        if is_instance(array, module, kind):
            return source(array, name, channels_first)
    if is_instance(array, "xarray", "DataArray") and array.chunks:
        return open_array(array.data, name, channels_first)
    return ArraySource(as_numbers(array, name), name, channels_first)


class ArraySource(SeekableSource):
    """An array of any dtype, layout or mask, converted only a slice at a time."""

    def __init__(self, array: Any, name: str, channels_first: bool | None) -> None:
        shape = array.shape
        if not shape:
            as_numbers(array[()], name)  # What is no array at all gets the plainer message.
        self._time_last = is_time_last(shape, name, channels_first)
        self.name, self.array = name, array
        self.length = int(shape[-1] if self._time_last else shape[0])
        self.channel_count = 1 if len(shape) == 1 else int(shape[0] if self._time_last else shape[1])
        if array.dtype.kind not in "biuf":
            self.read(0, 1)  # Refuses text and complex numbers before any work.

    def _index(self, start: int, stop: int) -> Any:
        rows = slice(start, min(stop, self.length))
        return (slice(None), rows) if self._time_last else rows

    def part(self, start: int, stop: int) -> Any:
        """A slice in time, still in the array's own type and layout."""
        return self.array[self._index(start, stop)]

    def as_chunk(self, part: Any) -> Chunk:
        values = as_numbers(part, self.name)
        return Chunk(values.T if self._time_last else values.reshape(len(values), self.channel_count))

    def read(self, start: int, stop: int) -> Chunk:
        return self.as_chunk(self.part(start, stop))

    def is_portable(self) -> bool:
        return False

    def fingerprint(self) -> str | None:
        return str(checksum(self.chunks()))


class _Mapping(NamedTuple):
    """Where in which file a view of a memory map lies."""

    path: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]

    @classmethod
    def of(cls, view: np.memmap) -> "_Mapping | None":
        """None unless the file holds these very samples, as it need not for a copy or a copy-on-write map."""
        whole: Any = view
        while isinstance(whole.base, np.ndarray):
            whole = whole.base
        if not isinstance(whole.base, mmap.mmap) or whole.mode == "c" or not whole.filename:
            return None
        # A slice inherits its parent's `offset`, so only addresses tell where it begins.
        offset = whole.offset + view.ctypes.data - whole.ctypes.data
        return cls(str(whole.filename), offset, view.shape, view.strides, view.dtype)

    def open(self) -> NDArray[Any]:
        return np.ndarray(self.shape, self.dtype, np.memmap(self.path, mode="r"), self.offset, self.strides)


class MappedArray(ArraySource):
    """A memory map, which pickles as its place in the file."""

    def __init__(self, array: np.memmap, name: str, channels_first: bool | None) -> None:
        super().__init__(np.asarray(array), name, channels_first)
        mapping = _Mapping.of(array)
        assert mapping is not None
        self._mapping = mapping

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"array": None}

    def part(self, start: int, stop: int) -> Any:
        if self.array is None:
            self.array = self._mapping.open()
        return super().part(start, stop)

    def is_portable(self) -> bool:
        return Path(self._mapping.path).is_file()

    def fingerprint(self) -> str | None:
        return f"{stamp_files([self._mapping.path])} {self._mapping[1:]}" if self.is_portable() else None


class _ChunkedArray(ArraySource):
    """An array stored in pieces, each of which is read whole whatever part of it is wanted."""

    sequential = True

    def __init__(self, array: Any, name: str, channels_first: bool | None) -> None:
        super().__init__(array, name, channels_first)
        self._piece = array.chunks[-1 if self._time_last else 0] if array.chunks else 1

    def edges(self, size: int) -> list[int]:
        """Places along time where stored pieces meet, about `size` apart if they are smaller, from 0 to the length."""
        step = self._piece * max(1, size // self._piece)
        return [*range(0, self.length, step), self.length]

    def chunks(self) -> Iterator[Chunk]:
        edges = self.edges(CHUNK_VALUES // self.channel_count)
        return map(self.read, edges[:-1], edges[1:])


class Hdf5Array(_ChunkedArray):
    """An h5py dataset, which pickles as its file and its path in that file."""

    def __init__(self, array: Any, name: str, channels_first: bool | None) -> None:
        super().__init__(array, name, channels_first)
        self._path, self._key = Path(array.file.filename).absolute(), array.name
        # No other process may open a file that is open for writing.
        self._shared = array.file.mode == "r" and array.file.driver in ("sec2", "windows") and self._key is not None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"array": None}

    def part(self, start: int, stop: int) -> Any:
        if self.array or not self._shared:  # A dataset is false once its file is closed.
            return super().part(start, stop)
        import h5py

        with h5py.File(self._path) as file:
            return file[self._key][self._index(start, stop)]

    def is_portable(self) -> bool:
        return self._shared

    def fingerprint(self) -> str | None:
        return f"{stamp_files([self._path])} {self._key} {self._time_last}" if self._shared else None


class ZarrArray(_ChunkedArray):
    def is_portable(self) -> bool:
        return not is_instance(self.array.store, "zarr.storage", "MemoryStore")

    def fingerprint(self) -> str | None:
        if not isinstance(root := getattr(self.array.store, "root", None), Path):
            return None
        files = sorted(path for path in (root / self.array.path).rglob("*") if path.is_file())
        return f"{stamp_files(files)} {self._time_last}"


class DaskArray(_ChunkedArray):
    def __init__(self, array: Any, name: str, channels_first: bool | None) -> None:
        if np.isnan(array.shape).any():
            raise ValueError(f"{name} is a Dask array of unknown length. Call its compute_chunk_sizes() first.")
        super().__init__(array, name, channels_first)

    def edges(self, size: int) -> list[int]:
        edges = [0]
        for edge in np.cumsum(self._piece).tolist():
            if edge > edges[-1] and (edge == self.length or edge - edges[-1] >= size):
                edges.append(edge)
        return edges

    def select(self, columns: Columns) -> Source:
        places = find_columns(columns, None, self.channel_count, self.name)
        return DaskArray(self.defer(0, self.length).reshape(self.length, -1)[:, places], self.name, False)

    def defer(self, start: int, stop: int) -> Any:
        """These samples as a Dask array of shape (time,) or (time, channels), for a cluster to compute."""
        return self.part(start, stop).T if self._time_last else self.part(start, stop)

    def read(self, start: int, stop: int) -> Chunk:
        return self.as_chunk(self.part(start, stop).compute())  # np.asarray would drop a mask.

    def fingerprint(self) -> str | None:
        return None  # Its name stays the same when the files behind it change.


_STORES = (("h5py", "Dataset", Hdf5Array), ("zarr", "Array", ZarrArray), ("dask.array", "Array", DaskArray))

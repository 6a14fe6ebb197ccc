"""Sources for arrays, in memory or stored. None is ever copied whole."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..inputs.arrays import as_numbers, is_time_last
from ..inputs.columns import Columns, find_columns
from ..inputs.fingerprints import InputChanged, Stamp, StampedFiles, checksum, stamp_files
from ..inputs.sources import CHUNK_VALUES, Chunk, SeekableSource, Source


def is_instance(value: Any, module: str, *classes: str) -> bool:
    """`isinstance` without importing: no value can come from a module that is not loaded."""
    return module in sys.modules and isinstance(value, tuple(getattr(sys.modules[module], name) for name in classes))


def open_array(array: Any, name: str, channels_first: bool | None) -> Source:
    if isinstance(array, np.memmap):
        from .memory_maps import MappedArray, is_file_backed

        if is_file_backed(array):
            return MappedArray(array, name, channels_first)
    if isinstance(array, np.ndarray):
        return ArraySource(array, name, channels_first)
    for module, kind, source in _STORES:
        if is_instance(array, module, kind):
            return source(array, name, channels_first)
    if is_instance(array, "xarray", "DataArray") and array.chunks:
        return open_array(array.data, name, channels_first)
    return ArraySource(as_numbers(array, name), name, channels_first)


class InMemorySource(SeekableSource):
    """Samples that only this process can read, and that nothing but their values identifies."""

    def is_portable(self) -> bool:
        return False

    def fingerprint(self) -> str | None:
        return str(checksum(self.chunks()))


class ArraySource(InMemorySource):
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

    _stamped_files: StampedFiles = ()
    _shared = False

    def __init__(self, array: Any, name: str, channels_first: bool | None) -> None:
        super().__init__(array, name, channels_first)
        self._path, self._key = Path(array.file.filename).absolute(), array.name
        # No other process may open a file that is open for writing.
        self._shared = array.file.mode == "r" and array.file.driver in ("sec2", "windows") and self._key is not None
        if self._shared and os.name == "posix":  # The path may by now lead to another file, or to none.
            opened = os.fstat(array.file.id.get_vfd_handle())
            self._shared = self._path.exists() and os.path.samestat(opened, self._path.stat())
        if self._shared and not array.file.swmr_mode:  # In that mode a writer may append while others read.
            self._stamped_files = Stamp.of(self.paths).files

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self._path,) if self._path.is_file() else ()

    def check_unchanged(self) -> None:
        if not self.array or self._path.exists():  # An open dataset outlives a temporary file.
            Stamp(self._stamped_files).check()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"array": None}

    def part(self, start: int, stop: int) -> Any:
        if self.array or not self._shared:  # A dataset is false once its file is closed.
            try:
                return super().part(start, stop)
            finally:
                if self._stamped_files:
                    self.check_unchanged()
        import h5py

        with Stamp(self._stamped_files).reading(), h5py.File(self._path) as file:
            return file[self._key][self._index(start, stop)]

    def is_portable(self) -> bool:
        return self._shared

    def fingerprint(self) -> str | None:
        return f"{stamp_files([self._path])} {self._key} {self._time_last}" if self._shared else None


class ZarrArray(_ChunkedArray):
    """A Zarr array. One in a local folder pickles as that folder, since Zarr's own pickles do not outlast a release.

    Checking it lists all its files, which costs too much to do at each read.
    """

    _folder: str | None = None
    _as_opened: str | None = None

    def __init__(self, array: Any, name: str, channels_first: bool | None) -> None:
        super().__init__(array, name, channels_first)
        if isinstance(root := getattr(array.store, "root", None), Path):
            self._folder = str((root / array.path).absolute())
        self._as_opened = self.fingerprint()

    def check_unchanged(self) -> None:
        if self._folder and self._as_opened != self.fingerprint():
            raise InputChanged.naming(self._folder)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | ({"array": None} if self._folder else {})

    def part(self, start: int, stop: int) -> Any:
        if self.array is None:
            import zarr

            self.array = zarr.open_array(self._folder, mode="r")
        return super().part(start, stop)

    def is_portable(self) -> bool:
        return bool(self._folder) or not is_instance(self.array.store, "zarr.storage", "MemoryStore")

    def fingerprint(self) -> str | None:
        if not self._folder:
            return None
        files = sorted(path for path in Path(self._folder).rglob("*") if path.is_file())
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

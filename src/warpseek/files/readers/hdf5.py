"""HDF5 datasets, and the variables of netCDF 4 and MATLAB 7.3, which are stored as such."""

import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...inputs.extras import import_extra
from ...inputs.sources import Chunk
from ..options import Options
from ..reader import Fault, Reader, choose_part
from .arrays import MOST_LOADED_VALUES, as_chunk, orient, take
from .cf_conventions import Packing

if TYPE_CHECKING:
    import h5py

_MOST_UNWRITTEN_VALUES = 1 << 32


def import_h5py() -> ModuleType:
    return import_extra("h5py", "hdf5", "Reading HDF5, netCDF 4 or MATLAB 7.3")


class Hdf5Reader(Reader):
    """One dataset, or one field of a compound one. What was never written is a gap, unless a fill value is set."""

    seekable = True

    def __init__(self, path: Path, options: Options, matlab: bool = False) -> None:
        self.paths = (path,)
        with import_h5py().File(path, "r") as file:
            _, self.key, self.field = choose_dataset(file, options.part, "variable" if matlab else "dataset")
            dataset = file[self.key]
            if dataset.is_virtual or dataset.external or dataset.file != file:
                raise Fault(f"keeps the values of {self.key!r} in other files. Read those.")
            if not dataset.id.get_storage_size():
                raise Fault(f"holds no values in {self.key!r}: none were ever written.")
            shape = dataset.shape[::-1] if matlab else dataset.shape  # MATLAB stores an array transposed.
            self.length, self.width, time_last = orient(shape, options.channels_first)
            self.time_axis = int(len(shape) > 1 and time_last != matlab)
            is_netcdf = "_NCProperties" in file.attrs or "_Netcdf4Dimid" in dataset.attrs
            self.packing = None if self.field else Packing.of(dataset.attrs, dataset.dtype, netcdf=is_netcdf)
            self.has_holes = _has_holes(dataset)
            if dataset.id.get_create_plist().get_nfilters():
                if (size := math.prod(dataset.chunks)) > MOST_LOADED_VALUES:
                    raise Fault(f"compresses {size:,} values as one chunk, but the limit is {MOST_LOADED_VALUES:,}.")
                self.piece = min(dataset.chunks[self.time_axis], max(size, MOST_LOADED_VALUES // 8) // self.width or 1)

    def read(self, start: int, stop: int, channels: Sequence[int]) -> Chunk:
        distinct = sorted(set(channels))
        with import_h5py().File(self.paths[0], "r") as file:
            dataset = file[self.key]
            index = self._in_stored_order(slice(start, stop), distinct if len(distinct) < self.width else slice(None))
            stored = (dataset.fields(self.field) if self.field else dataset)[index[: dataset.ndim]]
            values = as_chunk((stored.T if self.time_axis else stored).reshape(stop - start, -1), self.packing).values
            if self.has_holes:
                values = self._with_gaps(values.astype(np.float64), dataset, start, distinct)
        return Chunk(take(values, np.searchsorted(distinct, channels).tolist()))

    def _in_stored_order(self, time: object, channel: object) -> tuple[object, object]:
        return (channel, time) if self.time_axis else (time, channel)

    def _with_gaps(
        self, values: NDArray[np.float64], dataset: "h5py.Dataset", start: int, channels: list[int]
    ) -> NDArray[np.float64]:
        """NaN in place of the zeros that the library gives for a chunk that was never written."""
        rows, columns = dataset.chunks[self.time_axis], (*dataset.chunks, 1)[1 - self.time_axis]
        lefts = np.array(channels) // columns * columns
        for top, left in itertools.product(range(start // rows * rows, start + len(values), rows), set(lefts.tolist())):
            corner = (*self._in_stored_order(top, left), *[0] * dataset.ndim)[: dataset.ndim]
            if dataset.id.get_chunk_info_by_coord(corner).byte_offset is None:
                values[max(0, top - start) : top + rows - start, lefts == left] = np.nan
        return values


def choose_dataset(file: "h5py.File", wanted: str | None, noun: str) -> tuple[str, str, str | None]:
    """The part to read, with its dataset and its field. A link or a coordinate counts only if it is asked for."""
    signals: dict[str, tuple[str, str | None]] = {}

    def visit(name: str, item: "h5py.HLObject") -> None:
        if not isinstance(item, import_h5py().Dataset) or (item.size or 0) < 2 or name.startswith("#"):
            return
        is_coordinate = item.is_scale and name != (wanted or "").lstrip("/")
        if not is_coordinate and item.attrs.get("MATLAB_class") != b"char" and "MATLAB_empty" not in item.attrs:
            for field in item.dtype.names or [None]:
                if (item.dtype[field] if field else item.dtype).kind in "biuf":
                    signals[f"{name}.{field}" if field else name] = name, field

    file.visititems(visit)
    if wanted and isinstance(link := file.get(wanted, getlink=True), import_h5py().ExternalLink):
        raise Fault(f"keeps {wanted!r} in another file, {link.filename!r}. Read that.")
    if wanted and wanted.lstrip("/") not in signals:
        visit(wanted.lstrip("/"), file.get(wanted))
    part = choose_part([*signals], wanted, noun)
    return part, *signals[part]


def _has_holes(dataset: "h5py.Dataset") -> bool:
    if dataset.chunks is None:
        return False
    expected = math.prod(-(-size // step) for size, step in zip(dataset.shape, dataset.chunks, strict=True))
    unwritten = (expected - dataset.id.get_num_chunks()) * math.prod(dataset.chunks)
    if unwritten > _MOST_UNWRITTEN_VALUES:
        raise Fault(f"has {unwritten:,} values that were never written, but the limit is {_MOST_UNWRITTEN_VALUES:,}.")
    return (
        unwritten > 0
        and dataset.id.get_create_plist().fill_value_defined() != import_h5py().h5d.FILL_VALUE_USER_DEFINED
    )

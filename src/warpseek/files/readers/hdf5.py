"""HDF5 datasets, and MATLAB 7.3 variables, which are stored as such."""

import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inputs.extras import import_extra
from ...inputs.sources import Chunk
from ..options import Options
from ..reader import Fault, Reader, choose_part
from .arrays import orient, take


def _h5py() -> Any:
    return import_extra("h5py", "hdf5", "Reading HDF5 or MATLAB 7.3")


class Hdf5Reader(Reader):
    """One dataset. Its parts that were never written are gaps, unless it declares a value to fill them."""

    seekable = True

    def __init__(self, path: Path, options: Options, matlab: bool = False) -> None:
        self.paths = (path,)
        with _h5py().File(path, "r") as file:
            self.part = choose_part(_signals(file), options.part, "variable" if matlab else "dataset")
            dataset = file[self.part]
            if dataset.is_virtual or dataset.external:
                raise Fault(f"keeps the values of {self.part!r} in other files. Read those.")
            if not dataset.id.get_storage_size():
                raise Fault(f"holds no values in {self.part!r}: none were ever written.")
            # MATLAB stores an array transposed.
            shape = dataset.shape[::-1] if matlab else dataset.shape
            self.length, self.width, time_last = orient(shape, options.channels_first)
            self.time_last = len(shape) == 2 and time_last != matlab
            self.has_holes = _has_holes(dataset)
            if dataset.id.get_create_plist().get_nfilters():
                self.piece = dataset.chunks[self.time_last]

    def read(self, start: int, stop: int, channels: Sequence[int]) -> Chunk:
        with _h5py().File(self.paths[0], "r") as file:
            dataset = file[self.part]
            spans = [slice(0, size) for size in dataset.shape]
            spans[self.time_last] = slice(start, stop)
            values = dataset[tuple(spans)]
            if self.has_holes:
                values = _with_gaps(values, dataset, spans)
        return Chunk(take(values.T if self.time_last else values.reshape(stop - start, -1), channels))


def _signals(file: Any) -> list[str]:
    """The datasets of several real numbers. Links to other files are not followed."""
    names = []

    def visit(name: str, item: Any) -> None:
        is_numbers = isinstance(item, _h5py().Dataset) and item.dtype.kind in "biuf" and (item.size or 0) > 1
        is_matlab_other = item.attrs.get("MATLAB_class") == b"char" or "MATLAB_empty" in item.attrs
        if is_numbers and not is_matlab_other and not name.startswith("#"):
            names.append(name)

    file.visititems(visit)
    return names


def _has_holes(dataset: Any) -> bool:
    declared = dataset.id.get_create_plist().fill_value_defined() == _h5py().h5d.FILL_VALUE_USER_DEFINED
    if dataset.chunks is None or declared:
        return False
    expected = math.prod(-(-size // step) for size, step in zip(dataset.shape, dataset.chunks, strict=True))
    return bool(dataset.id.get_num_chunks() < expected)


def _with_gaps(values: NDArray[Any], dataset: Any, spans: Sequence[slice]) -> NDArray[np.float64]:
    """NaN in place of the zeros that the library gives for a chunk that was never written."""
    values, steps = values.astype(np.float64), dataset.chunks
    starts = [range(span.start // step * step, span.stop, step) for span, step in zip(spans, steps, strict=True)]
    for corner in itertools.product(*starts):
        if dataset.id.get_chunk_info_by_coord(corner).byte_offset is None:
            offsets = [at - span.start for at, span in zip(corner, spans, strict=True)]
            values[tuple(slice(max(0, at), at + step) for at, step in zip(offsets, steps, strict=True))] = np.nan
    return values

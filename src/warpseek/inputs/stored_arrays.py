"""Reading parts of an array that lies in a file as it would in memory.

The file is read and never mapped, because touching a mapped page that another program has cut off kills the process.
"""

import io
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .fingerprints import InputChanged

_BUFFER_BYTES = 1 << 18  # Small enough to stay in the cache while columns are picked out of it.


class StoredArray(NamedTuple):
    """Where in a file the elements of an array of one or two dimensions lie. Offset and strides are in bytes."""

    path: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]

    @classmethod
    def behind(cls, view: NDArray[Any], path: str, offset: int = 0) -> "StoredArray":
        """The place of a view of a memory map that starts at `offset` in its file. No element is touched."""
        return cls(path, offset + view.ctypes.data - owner_of(view).ctypes.data, view.shape, view.strides, view.dtype)

    def transposed(self) -> "StoredArray":
        return self._replace(shape=self.shape[::-1], strides=self.strides[::-1])

    def read(self, start: int, stop: int, columns: Sequence[int] | NDArray[np.intp]) -> NDArray[Any]:
        """`array[start:stop, columns]`, for rows within the array. One dimension counts as one column."""
        row_step, column_step = (*self.strides, 0)[:2]
        first, places = self.offset + start * row_step, np.asarray(columns)
        with io.FileIO(self.path) as file:
            if abs(column_step) < abs(row_step):
                rows = np.empty((stop - start, len(places)), self.dtype)
                self._fill(file, rows, first, row_step, places * column_step)
                return rows
            by_column = np.empty((len(places), stop - start, 1), self.dtype)
            for column, place in zip(by_column, places, strict=True):
                self._fill(file, column, first, row_step, np.array([place * column_step]))
            return by_column[:, :, 0].T

    def _fill(self, file: io.FileIO, rows: NDArray[Any], first: int, step: int, places: NDArray[np.intp]) -> None:
        """Row i is the elements at the bytes `first + i * step + places`."""
        size, low, high = self.dtype.itemsize, int(places.min()), int(places.max())
        if step == size * len(places) and (np.diff(places) == size).all():
            self._read_into(file, rows.reshape(-1).view(np.uint8), first + low)
            return
        batch = max(1, _BUFFER_BYTES // max(1, abs(step)))
        buffer = np.empty((min(batch, len(rows)) - 1) * abs(step) + high - low + size if len(rows) else 0, np.uint8)
        # Elements that adjoin are copied together, which is several times quicker than picking each.
        edges = [0, *(np.flatnonzero(np.diff(places) != size) + 1).tolist(), len(places)]
        runs = [(left, right, int(places[left]) - low) for left, right in pairwise(edges)]
        for at in range(0, len(rows), batch):
            part = rows[at : at + batch]
            reach = (len(part) - 1) * step  # It is negative where the array runs backwards through the file.
            self._read_into(file, buffer[: abs(reach) + high - low + size], first + at * step + low + min(0, reach))
            for left, right, place in runs:
                shape = len(part), right - left
                part[:, left:right] = np.ndarray(shape, self.dtype, buffer, place - min(0, reach), (step, size))

    def _read_into(self, file: io.FileIO, buffer: NDArray[np.uint8], offset: int) -> None:
        file.seek(offset)
        while len(buffer):
            if not (count := file.readinto(buffer.data)):
                raise InputChanged.naming(self.path)
            buffer = buffer[count:]


def owner_of(view: NDArray[Any]) -> Any:
    """The array of which this one is a view, however many times removed."""
    while isinstance(view.base, np.ndarray):
        view = view.base
    return view

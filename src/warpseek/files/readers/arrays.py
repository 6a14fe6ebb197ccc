"""Arrays as series: .npy files, raw binary, and what the other formats of arrays share."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inputs.errors import Option
from ...inputs.integers import describe_rounded_integer
from ...inputs.sources import Chunk
from ...inputs.stored_arrays import StoredArray
from ..options import Options
from ..reader import Fault, Reader
from ..streams import Stream
from .cf_conventions import Packing

_BY_ROWS = Option("channels_first", True)
_CHECK_RAW = " It is truncated, or ", Option("dtype"), " or ", Option("channel_count"), " is wrong."
MOST_CHANNELS = 1 << 20
MOST_LOADED_VALUES = 1 << 28
"""The size of anything that must be unpacked whole, which a small compressed file could make as large as it likes."""


def take(values: NDArray[Any], channels: Sequence[int]) -> NDArray[Any]:
    """These channels of a (time, channels) array, not copied if they are all of them."""
    return values if list(channels) == list(range(values.shape[1])) else values.take(channels, axis=1)


def as_chunk(stored: NDArray[Any], packing: Packing | None = None) -> Chunk:
    values = packing.unpack(stored) if packing else stored
    if fault := describe_rounded_integer(values):
        raise Fault(fault)
    return Chunk(np.where(values.mask, np.nan, values.data) if isinstance(values, np.ma.MaskedArray) else values)


def require_real(dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "biuf":
        kinds = {"O": "Python objects, which are never unpickled", "c": "complex numbers", "U": "text", "S": "text"}
        raise Fault(f"holds {kinds.get(dtype.kind, f'values of type {dtype}')}. A signal is an array of real numbers.")


def orient(shape: tuple[int, ...], channels_first: bool | None) -> tuple[int, int, bool]:
    """The length and the channel count of a stored array, and whether its time axis is the last."""
    if not shape or math.prod(shape[2:]) != 1:  # One point of a grid has shape (time, 1, 1).
        raise Fault(f"holds an array of shape {shape}, but a series has shape (time,) or (time, channels).")
    if 0 in shape:
        raise Fault(f"is empty, with shape {shape}.")
    if len(shape) == 1:
        return shape[0], 1, False
    rows, columns = shape[:2]
    if channels_first is None and 1 < rows < columns:
        raise Fault(
            *(f"has {rows:,} rows of {columns:,} values, which is fewer samples than channels. Pass ", _BY_ROWS),
            *(" if each row is a channel, or ", _BY_ROWS._replace(value=False), " if it is a sample. "),
            "If each is a labelled case, use read_dataset (warpseek classify).",
        )
    by_rows = rows == 1 if channels_first is None else channels_first and columns > 1
    if (width := rows if by_rows else columns) > MOST_CHANNELS:
        raise Fault(f"has {width:,} channels, but the limit is {MOST_CHANNELS:,}.")
    return (columns, rows, True) if by_rows else (rows, columns, False)


class ArrayReader(Reader):
    """A format that can only be loaded whole."""

    seekable = True

    def __init__(self, array: NDArray[Any], channels_first: bool | None) -> None:
        require_real(array.dtype)
        self.length, self.width, time_last = orient(array.shape, channels_first)
        self.values = (array.T if time_last else array).reshape(self.length, self.width)
        self.values.flags.writeable = False

    def read(self, start: int, stop: int, channels: Sequence[int]) -> Chunk:
        return as_chunk(take(self.values[start:stop], channels))


class StoredReader(Reader):
    """An array that lies in a file as it would in memory."""

    seekable = reads_concurrently = True

    def __init__(self, stored: StoredArray, channels_first: bool | None, packing: Packing | None = None) -> None:
        require_real(stored.dtype)
        self.length, self.width, time_last = orient(stored.shape, channels_first)
        stored = stored._replace(shape=stored.shape[:2], strides=stored.strides[:2])
        self.stored, self.packing = stored.transposed() if time_last else stored, packing

    def read(self, start: int, stop: int, channels: Sequence[int]) -> Chunk:
        return as_chunk(self.stored.read(start, stop, channels), self.packing)


def open_npy(path: Path, options: Options) -> Reader:
    with path.open("rb") as file:
        major, _ = np.lib.format.read_magic(file)
        read_header = np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
        shape, fortran, dtype = read_header(file)
        offset = file.tell()
    require_real(dtype)
    promised, held = math.prod(shape) * dtype.itemsize, path.stat().st_size - offset
    if held != promised:
        cause = "is truncated" if held < promised else "holds more than one array, or stray bytes"
        raise Fault(f"{cause}: its header promises {promised:,} bytes of values, but {held:,} follow.")
    steps = [math.prod(shape[:axis] if fortran else shape[axis + 1 :]) * dtype.itemsize for axis in range(len(shape))]
    return StoredReader(StoredArray(str(path), offset, shape, tuple(steps), dtype), options.channels_first)


class RawStream(Reader):
    """Raw samples from a pipe, handed on as they arrive."""

    repeatable = False

    def __init__(self, stream: Stream, dtype: np.dtype[Any], width: int) -> None:
        self.stream, self.dtype, self.width = stream, dtype, width

    def blocks(self, channels: Sequence[int]) -> Iterator[Chunk]:
        pending = b""
        for piece in self.stream.pieces():
            pending += piece
            if rows := len(pending) // (self.dtype.itemsize * self.width):
                values = np.frombuffer(pending, self.dtype, rows * self.width).reshape(rows, self.width)
                pending = pending[values.nbytes :]
                yield as_chunk(take(values, channels))
        if pending:
            raise Fault("ends in the middle of a sample.", *_CHECK_RAW)


def open_raw(source: Path | Stream, options: Options) -> Reader:
    if options.dtype is None:
        raise Fault("is raw binary, which does not state its type. Pass one, such as ", Option("dtype", "int16"), ".")
    dtype, width = np.dtype(options.dtype), options.channel_count or 1
    if isinstance(source, Stream):
        return RawStream(source, dtype, width)
    size = source.stat().st_size
    length, spare = divmod(size, dtype.itemsize * width)
    if spare:
        raise Fault(f"has {size:,} bytes, which is no whole number of samples of {width} × {dtype}.", *_CHECK_RAW)
    return StoredReader(StoredArray(str(source), 0, (length, width), (size // length, dtype.itemsize), dtype), False)

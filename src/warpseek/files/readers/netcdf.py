"""netCDF. Version 4 is HDF5, and version 3 holds each variable as a plain array."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from scipy.io import netcdf_file

from ...inputs.errors import Option
from ...inputs.sources import Chunk
from ...inputs.stored_arrays import StoredArray
from ..options import Options
from ..reader import Fault, Reader, choose_part
from .arrays import StoredReader
from .cf_conventions import Clock, Packing
from .hdf5 import Hdf5Reader, choose_dataset, import_h5py


class _Variable(NamedTuple):
    open: Callable[[bool | None], StoredReader | Hdf5Reader]
    """It takes `channels_first`."""
    attributes: Mapping[str, Any]


_Chosen = tuple[_Variable, list[_Variable | None]]
"""The variable to read, and the coordinate of each of its dimensions that has one."""


def open_netcdf(path: Path, options: Options) -> Reader:
    with path.open("rb") as file:
        mark = file.read(4)
    if mark == b"CDF\x05":
        raise Fault("is netCDF's 64-bit data format (CDF-5), which is not read. Convert it with: nccopy -k nc4")
    variable, coordinates = (_choose_classic if mark.startswith(b"CDF") else _choose_hdf5)(path, options)
    for axis, coordinate in enumerate(coordinates[:2]):
        if coordinate and (clock := Clock.of(coordinate.attributes)) and options.channels_first in (None, axis == 1):
            values = variable.open(axis == 1)
            return values if options.time is False else DatedReader(values, coordinate.open(False), clock)
    return variable.open(options.channels_first)


class DatedReader(Reader):
    """A variable with its time coordinate. It does not seek, since only a whole pass shows its times to be in order."""

    has_times = True

    def __init__(self, values: Reader, counts: StoredReader | Hdf5Reader, clock: Clock) -> None:
        self.length, self.width, self.piece = values.length, values.width, values.piece
        self.values, self.counts, self.clock = values, counts, clock
        counts.packing = (counts.packing or Packing()).times(clock.microseconds)

    def read(self, start: int, stop: int, channels: Sequence[int]) -> Chunk:
        microseconds = self.counts.read(start, stop, [0]).values[:, 0]
        if not (is_valid := abs(microseconds) < 1e18).all():
            sample = start + int(is_valid.argmin())
            raise Fault(f"sample {sample:,} has no valid time. To ignore the times, pass ", Option("time", False), ".")
        return Chunk(self.values.read(start, stop, channels).values, self.clock.times(microseconds))


def _choose_classic(path: Path, options: Options) -> _Chosen:
    netcdf = None
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):  # SciPy warns as it drops a half-read file.
        netcdf = netcdf_file(path, mmap=True)  # The map only shows where values lie. None of them is touched.
    if netcdf is None:
        raise Fault("is truncated or damaged: it does not hold the variables that its header promises.")

    def describe(name: str) -> _Variable:
        stored = StoredArray.behind(netcdf.variables[name].data, str(path))
        attributes = netcdf.variables[name]._attributes
        return _Variable(partial(StoredReader, stored, packing=Packing.of(attributes, stored.dtype)), attributes)

    with netcdf:
        shapes = {
            name: each.dimensions
            for name, each in netcdf.variables.items()
            if each.data.dtype.kind in "iuf" and each.data.size > 1
        }
        signals = [name for name in shapes if name not in netcdf.dimensions or name == options.part]
        name = choose_part(signals, options.part, "variable")
        return describe(name), [
            describe(each) if shapes.get(each) == (each,) and each != name else None for each in shapes[name]
        ]


def _choose_hdf5(path: Path, options: Options) -> _Chosen:
    def describe(part: str, attributes: Mapping[str, Any]) -> _Variable:
        return _Variable(lambda first: Hdf5Reader(path, Options(part=part, channels_first=first)), attributes)

    with import_h5py().File(path, "r") as file:
        part, key, _ = choose_dataset(file, options.part, "variable")
        scales = [axis[0] if len(axis) and axis[0].size > 1 else None for axis in file[key].dims]
        return describe(part, {}), [each and describe(each.name, dict(each.attrs)) for each in scales]

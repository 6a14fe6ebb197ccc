"""netCDF. Version 4 is HDF5, and version 3 holds each variable as a plain array."""

import warnings
from contextlib import suppress
from pathlib import Path

from scipy.io import netcdf_file

from ...inputs.stored_arrays import StoredArray
from ..options import Options
from ..reader import Fault, Reader, choose_part
from .arrays import StoredReader
from .hdf5 import Hdf5Reader
from .packing import Packing


def open_netcdf(path: Path, options: Options) -> Reader:
    with path.open("rb") as file:
        if not (mark := file.read(4)).startswith(b"CDF"):
            return Hdf5Reader(path, options)
    if mark == b"CDF\x05":
        raise Fault("is netCDF's 64-bit data format (CDF-5), which is not read. Convert it with: nccopy -k nc4")
    netcdf = None
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):  # SciPy warns as it drops a half-read file.
        netcdf = netcdf_file(path, mmap=True)  # The map only shows where values lie. None of them is touched.
    if netcdf is None:
        raise Fault("is truncated or damaged: it does not hold the variables that its header promises.")
    with netcdf:
        variables = {
            name: (StoredArray.behind(variable.data, str(path)), variable._attributes)
            for name, variable in netcdf.variables.items()
            if variable.data.dtype.kind in "iuf" and variable.data.size > 1
        }
        signals = [name for name in variables if name not in netcdf.dimensions or name == options.part]
    stored, attributes = variables[choose_part(signals, options.part, "variable")]
    return StoredReader(stored, options.channels_first, Packing.of(attributes, stored.dtype, netcdf=True))

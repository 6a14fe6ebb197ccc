"""MATLAB files."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import matlab

from ..options import Options
from ..reader import Reader, choose_part
from .arrays import ArrayReader
from .hdf5 import Hdf5Reader

_REAL_CLASSES = ("double", "single", "logical", "int", "uint")


def open_matlab(path: Path, options: Options) -> Reader:
    """Version 7.3 is read in blocks. Older versions can only be loaded a whole variable at a time."""
    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] == 2:
            return Hdf5Reader(path, options, matlab=True)
        variables = matlab.whosmat(file)
        signals = [name for name, shape, kind in variables if kind.startswith(_REAL_CLASSES) and math.prod(shape) > 1]
        structs = [name for name, _, kind in variables if kind == "struct"]
        fields = dict(_fields(matlab.loadmat(file, variable_names=structs, simplify_cells=True), "")) if structs else {}
        name = choose_part([*signals, *fields], options.part, "variable")
        values = fields[name] if name in fields else matlab.loadmat(file, variable_names=[name])[name]
        return ArrayReader(values, options.channels_first)


def _fields(struct: dict[str, Any], prefix: str) -> Iterator[tuple[str, NDArray[Any]]]:
    """The arrays of numbers in nested structs, named as MATLAB names them: run.ecg."""
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 1:
            yield prefix + name, value

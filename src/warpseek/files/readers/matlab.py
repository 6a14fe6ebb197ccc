"""MATLAB files."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import matlab

from ..options import Options
from ..reader import Fault, Reader, choose_part
from .arrays import MOST_LOADED_VALUES, ArrayReader
from .hdf5 import Hdf5Reader

_REAL_CLASSES = ("double", "single", "logical", "int", "uint")


def open_matlab(path: Path, options: Options) -> Reader:
    """Version 7.3 is read in blocks. Older versions can only be loaded a whole variable at a time."""
    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] == 2:
            return Hdf5Reader(path, options, matlab=True)
        # MATLAB hides the workspaces of saved functions in a variable whose name starts with two underscores.
        found = {name: (math.prod(shape), kind) for name, shape, kind in matlab.whosmat(file) if name[:2] != "__"}

        def load(names: list[str], **settings: bool) -> dict[str, Any]:
            if (size := sum(found[name][0] for name in names)) > MOST_LOADED_VALUES:
                raise Fault(f"unpacks to {size:,} values, but the limit is {MOST_LOADED_VALUES:,}. Save it with -v7.3.")
            return matlab.loadmat(file, variable_names=names, **settings) if names else {}

        signals = [name for name, (size, kind) in found.items() if kind.startswith(_REAL_CLASSES) and size > 1]
        nests = [] if options.part in signals else [name for name in found if found[name][1] in ("struct", "cell")]
        loaded = load(nests, simplify_cells=True)
        members = dict(member for name in nests for member in _members(loaded[name], name))
        plain = [name for name in (*signals, *members) if not set(name) & set("({")]
        only = plain[0] if len(plain) == 1 else None  # It goes before any that are one of many in an array.
        name = choose_part([*signals, *members], options.part or only, "variable")
        return ArrayReader(members[name] if name in members else load([name])[name], options.channels_first)


def _members(value: object, name: str) -> Iterator[tuple[str, NDArray[Any]]]:
    """The arrays of numbers in structs and cells, named as MATLAB names them: run.ecg, runs(2).ecg or trials{2}."""
    if isinstance(value, matlab.mat_struct):  # SciPy leaves some of the structs inside cells as they are.
        value = {field: getattr(value, field) for field in value._fieldnames}
    if isinstance(value, dict):
        for field, member in value.items():
            yield from _members(member, f"{name}.{field}")
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 1:
        yield name, value
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        for number, item in enumerate(value if isinstance(value, list) else value.ravel("F"), start=1):
            yield from _members(item, f"{name}({number})" if isinstance(item, dict) else f"{name}{{{number}}}")

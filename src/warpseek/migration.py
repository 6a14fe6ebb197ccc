"""Opening what earlier releases stored. This is the only code that is kept for the past.

A pickle names the module of each class and function in it, so a module that has moved must still be importable by its
old name. The functions here turn old plain state into today's, and so need nothing from the rest of the package.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# The modules that pickles of 0.1.0 and 0.2.0 name, and where their contents are now. An entry for "module.name"
# takes precedence over its module's, and one that is None is loaded as a `Retired` object.
MOVED: dict[str, str | None] = {
    "compare.matrix": "compare.pairwise",
    "files.audio": "files.readers.audio",
    "files.edf": "files.readers.edf",
    "files.fasta": "files.readers.fasta",
    "files.hdf5": "files.readers.hdf5",
    "files.layout": "files.delimited.layout",
    "files.matrix": "files.readers.arrays",
    "files.parquet": "files.readers.parquet",
    "files.physionet": "files.readers.wfdb",
    "files.recording": "sources.recording",
    "files.text": "files.readers.text",
    "inputs.stores": "sources.arrays",
    "inputs.streams": "sources.joined",
    "subsequence.searching": "subsequence.api",
}


class Retired:
    """Stands in for an instance of a class that is gone, and holds whatever was pickled for it."""

    arguments: tuple[Any, ...]
    """Those of its constructor, which for a named tuple are its fields."""

    def __new__(cls, *arguments: Any) -> "Retired":
        self = super().__new__(cls)
        self.arguments = arguments
        return self


class _MovedModules:
    """An import finder and loader for the modules of `MOVED`. Python asks it only about modules that have no file."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        return ModuleSpec(name, self) if package == __package__ and module in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.partition(".")[2]

        def find(name: str) -> Any:
            if name.startswith("__"):
                raise AttributeError(name)
            home = MOVED.get(f"{old}.{name}", MOVED[old])
            if home is None:
                return type(name, (Retired,), {})
            return getattr(import_module(f".{home}", __package__), name)

        vars(module)["__getattr__"] = find


def install() -> None:
    sys.meta_path.append(_MovedModules())

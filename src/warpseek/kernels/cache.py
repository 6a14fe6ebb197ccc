"""Compiled kernels on disk.

Numba's own cache keeps an index apart from its entries and reuses their names, so a write that is cut short can make
one signature load another's code. It also notices changes only in the kernel's own file. Here each entry is a single
file, which is named after all that it was compiled from and carries a checksum.
"""

import contextlib
import functools
import hashlib
import pickle
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import llvmlite
import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.codegen import Codegen
from numba.core.compiler import CompileResult
from numba.core.cpu import CPUContext
from numba.core.serialize import dumps
from numba.core.types import BaseTuple, Type

from . import IMPORTED_AT

_FORMAT = 1  # Of an entry's bytes.
_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from (\.+)([\w.]+) import", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(NullCache):
    """One kernel's entries, called MODULE-SOURCES-KEY.kernel.

    Raises OSError or RuntimeError if no folder is writable, or if the kernel's sources are missing or have changed.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        self._function, self._module = function, function.__module__.partition(".")[2]
        self._folder, self._prefix = _locate_folder(), _prefix_of(self._module)
        _require_sources_as_imported(self._module)

    @property
    def cache_path(self) -> str:
        return str(self._folder)

    def _enclosed(self) -> object:
        return dumps([cell.cell_contents for cell in self._function.__closure__ or ()])

    def _entry(self, signature: Sequence[Type], codegen: Codegen) -> Path:
        function, config = self._function, numba.config
        code = function.__qualname__, function.__code__.co_firstlineno, self._enclosed(), _constants_of(self._module)
        target = codegen.magic_tuple(), sys.implementation.cache_tag, int(config.OPT), config.BOUNDSCHECK
        key = repr((code, [_describe(kind) for kind in signature], target))
        return self._folder / f"{self._prefix}-{_digest(key.encode())}.kernel"

    def holds(self, signature: Sequence[Type], context: CPUContext) -> bool:
        """Whether there is an entry, which may yet prove to be damaged."""
        return self._entry(signature, context.codegen()).is_file()

    def add_demand(self, signature: Sequence[Type], context: CPUContext, count: int) -> int:
        """Add to a count that all processes keep for a missing entry, and return it, or 0 if it cannot be kept."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._entry(signature, context.codegen()).with_suffix(".demand").open("ab") as file:
                file.write(bytes(count))  # The count is the file's size, since appending needs no lock.
                return file.tell()
        except OSError:
            return 0

    def load_overload(self, signature: Sequence[Type], context: CPUContext) -> CompileResult | None:
        context.refresh()
        entry = self._entry(signature, context.codegen())
        with contextlib.suppress(OSError, ImportError, AttributeError):  # A class that it names may have moved.
            stored = entry.read_bytes()
            checksum, body = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == _checksum(entry, body):
                compiled_for, code = pickle.loads(body)
                if compiled_for == signature:  # Two types may print alike.
                    return self._rebuild(context, code)
        return None

    def _rebuild(self, context: CPUContext, code: tuple[object, ...]) -> CompileResult:
        return CompileResult._rebuild(context, *code)

    def save_overload(self, signature: Sequence[Type], compiled: CompileResult) -> None:
        if compiled.library.has_dynamic_globals:  # The code holds addresses that are valid only in this process.
            return
        self._save(signature, compiled.codegen, compiled._reduce())

    def _save(self, signature: Sequence[Type], codegen: Codegen, code: object) -> None:
        entry, body = self._entry(signature, codegen), dumps((signature, code))
        with contextlib.suppress(OSError):  # A full disk costs only the next run's time.
            _remove_stale_entries()
            entry.unlink(missing_ok=True)  # A damaged one may be another user's, or read-only.
            # A reader that meets half an entry finds a wrong checksum and compiles, so no draft is needed.
            entry.write_bytes(_checksum(entry, body) + body)


def require_folder() -> Path:
    """The folder that holds the entries, for a caller whose whole purpose is to fill it."""
    try:
        return _locate_folder()
    except RuntimeError:
        raise OSError("No folder for compiled code is writable. Set NUMBA_CACHE_DIR to one that is.") from None


def _checksum(entry: Path, body: bytes) -> bytes:
    return hashlib.sha256(entry.name.encode() + body).digest()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _describe(kind: Type) -> object:
    """A type with its fields' names, whose order is compiled in although a named tuple's type does not print it."""
    if isinstance(kind, BaseTuple):
        return str(kind), getattr(kind, "fields", ()), [_describe(member) for member in kind.types]
    return str(kind)


def _constants_of(module: str) -> list[tuple[str, object]]:
    """The numbers that Numba freezes into the code, which may have been imported from any module."""
    names = [vars(sys.modules[f"{_PACKAGE.name}.{name}"]) for name in _modules_reached(module)]
    return [(name, value) for each in names for name, value in each.items() if isinstance(value, int | float)]


@functools.cache
def _locate_folder() -> Path:
    """Where Numba would cache this file: under NUMBA_CACHE_DIR, else beside it, else in the user's cache."""
    return Path(CompileResultCacheImpl(_digest).locator.get_cache_path())


def _file_of(module: str) -> Path:
    path = _PACKAGE / module.replace(".", "/")
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@functools.cache
def _read_module(module: str) -> tuple[bytes, list[str]]:
    """Its source, and the modules of kernels that it imports. No other folder holds code that a kernel calls."""
    file = _file_of(module)
    source, parts = file.read_bytes(), file.relative_to(_PACKAGE).parts
    imported = [".".join([*parts[: -len(dots)], name.decode()]) for dots, name in _IMPORT.findall(source)]
    return source, [name for name in imported if name.startswith("kernels.") and name != "kernels.cache"]


def _modules_reached(module: str) -> list[str]:
    reached = [module]
    for name in reached:
        reached += [other for other in dict.fromkeys(_read_module(name)[1]) if other not in reached]
    return reached


@functools.cache
def _prefix_of(module: str) -> str:
    """Changes with the compiler, and with the source of any module that the kernels of this one can reach."""
    compiler = f"{_FORMAT} {numba.__version__} {llvmlite.__version__} {np.__version__}".encode()
    return f"{module}-{_digest(b''.join([compiler, *(_read_module(name)[0] for name in _modules_reached(module))]))}"


@functools.cache
def _require_sources_as_imported(module: str) -> None:
    """A process that outlives an upgrade mixes old and new modules, and must not store that as either's code."""
    if any(_file_of(name).stat().st_ctime > IMPORTED_AT for name in _modules_reached(module)):
        raise RuntimeError(f"The sources of {module} have changed since they were imported.")


@functools.cache
def _remove_stale_entries() -> None:
    folder = _locate_folder()
    folder.mkdir(parents=True, exist_ok=True)
    stale = [*_PACKAGE.rglob("*.nb[ci]"), *folder.glob("*.nb[ci]")]  # Numba's own cache, which 0.2.0 used.
    for entry in [*folder.glob("*-*-*.kernel"), *folder.glob("*-*-*.demand")]:
        try:
            if not entry.name.startswith(_prefix_of(entry.name.partition("-")[0])):
                stale.append(entry)
        except FileNotFoundError:  # Its module is gone.
            stale.append(entry)
    for entry in stale:
        with contextlib.suppress(OSError):
            entry.unlink()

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
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.serialize import dumps

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from (\.+)([\w.]+) import", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(NullCache):
    """One kernel's entries, called MODULE-SOURCES-KEY.kernel. Raises RuntimeError if no folder is writable."""

    def __init__(self, function: Callable[..., Any], on_miss: Callable[[], None]) -> None:
        module = function.__module__.partition(".")[2]
        self._name, self._on_miss = function.__qualname__, on_miss
        self._folder, self._prefix = _locate_folder(), _prefix_of(module)

    @property
    def cache_path(self) -> str:
        return str(self._folder)

    def _entry(self, signature: Any, codegen: Any) -> Path:
        key = repr((self._name, signature, codegen.magic_tuple(), sys.implementation.cache_tag))
        return self._folder / f"{self._prefix}-{_digest(key.encode())}.kernel"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        entry = self._entry(signature, context.codegen())
        with contextlib.suppress(OSError):
            stored = entry.read_bytes()
            checksum, body = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == _checksum(entry, body):
                compiled_for, code = pickle.loads(body)
                if compiled_for == signature:  # Two types may print alike.
                    return numba.core.compiler.CompileResult._rebuild(context, *code)
        self._on_miss()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # The code holds addresses that are valid only in this process.
            return
        entry, body = self._entry(signature, compiled.codegen), dumps((signature, compiled._reduce()))
        with contextlib.suppress(OSError):  # A full disk costs only the next run's time.
            _remove_stale_entries()
            # A reader that meets half an entry finds a wrong checksum and compiles, so no draft is needed.
            entry.write_bytes(_checksum(entry, body) + body)


def _checksum(entry: Path, body: bytes) -> bytes:
    return hashlib.sha256(entry.name.encode() + body).digest()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


@functools.cache
def _locate_folder() -> Path:
    """Where Numba would cache this file: under NUMBA_CACHE_DIR, else beside it, else in the user's cache."""
    return Path(CompileResultCacheImpl(_digest).locator.get_cache_path())


@functools.cache
def _read_module(module: str) -> tuple[bytes, list[str]]:
    """Its source, and the modules of kernels that it imports. No other folder holds code that a kernel calls."""
    source = (_PACKAGE / f"{module.replace('.', '/')}.py").read_bytes()
    imported = [".".join([*module.split(".")[: -len(dots)], name.decode()]) for dots, name in _IMPORT.findall(source)]
    return source, [name for name in imported if name.startswith("kernels.")]


@functools.cache
def _prefix_of(module: str) -> str:
    """Changes with the compiler, and with the source of any module that the kernels of this one can reach."""
    reached = [module]
    for name in reached:
        reached += [other for other in dict.fromkeys(_read_module(name)[1]) if other not in reached]
    compiler = f"{numba.__version__} {llvmlite.__version__}".encode()
    return f"{module}-{_digest(b''.join([compiler, *(_read_module(name)[0] for name in reached)]))}"


@functools.cache
def _remove_stale_entries() -> None:
    folder = _locate_folder()
    folder.mkdir(parents=True, exist_ok=True)
    stale = [*_PACKAGE.rglob("*.nb[ci]"), *folder.glob("*.nb[ci]")]  # Numba's own cache, which 0.2.0 used.
    for entry in folder.glob("*-*-*.kernel"):
        try:
            if not entry.name.startswith(_prefix_of(entry.name.partition("-")[0])):
                stale.append(entry)
        except FileNotFoundError:  # Its module is gone.
            stale.append(entry)
    for entry in stale:
        with contextlib.suppress(OSError):
            entry.unlink()

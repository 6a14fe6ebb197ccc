"""Numba's compiler, less the work that kernels do not need, and with a sign of progress.

A kernel is an entry point and dozens of small parts. Numba would optimise each part and generate its machine code, and
then do both again within every function that calls it. Only the entry point's code ever runs, so here parts stop at
LLVM's intermediate code, and are optimised once, with the entry point.
"""

import contextlib
import gc
import sys
import time
from collections.abc import Callable, Iterator
from types import SimpleNamespace

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult


class _StatusLine:
    """On a terminal, says that compiling is going on and for how long it has, and is wiped when that ends."""

    def __init__(self) -> None:
        self._depth, self._seconds, self._began, self._shown = 0, 0.0, 0.0, ""

    @contextlib.contextmanager
    def compiling(self) -> Iterator[None]:
        """Nests, since a function's callees are compiled in the midst of it. Numba's lock admits one thread."""
        if not self._depth:
            self._began = time.monotonic() - self._seconds
        self._depth += 1
        try:
            self._update()
            yield
        finally:
            self._depth -= 1
            self._update()

    def _update(self) -> None:
        self._seconds = time.monotonic() - self._began
        text = f"warpseek: compiling for this CPU, which later runs will not need: {self._seconds:.0f} s"
        text = text if self._depth else ""
        with contextlib.suppress(AttributeError, OSError, ValueError):  # Standard error may be absent or closed.
            if text != self._shown and (sys.stderr.isatty() or "ipykernel" in type(sys.stderr).__module__):
                print(f"\r{text:<{len(self._shown)}}", end="" if text else "\r", file=sys.stderr, flush=True)
        self._shown = text


_STATUS = _StatusLine()


class EntryCompiler(Compiler):
    """For a function that Python calls."""

    def compile_extra(self, function: Callable[..., object]) -> CompileResult:
        collects = gc.isenabled()
        gc.disable()  # Compiling makes millions of objects that stay alive, which the collector would visit in vain.
        try:
            with _STATUS.compiling():
                return super().compile_extra(function)
        finally:
            if collects:
                gc.enable()


class _PartLibrary(JITCodeLibrary):
    """Code that can be linked into a caller's, but not run on its own."""

    @property
    def codegen(self) -> SimpleNamespace:
        return SimpleNamespace(set_env=lambda name, environment: None)  # That would write to the machine code's data.

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class PartCompiler(EntryCompiler):
    """For a function that only other compiled functions call."""

    def compile_extra(self, function: Callable[..., object]) -> CompileResult:
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)

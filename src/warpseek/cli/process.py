"""Settings that are ours to make only when the whole process is one command."""

import gc
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing_extensions import Buffer

INTERRUPTED = 130
GRACE_SECONDS = 0.25
STANDARD_OUTPUT = "standard output"


@contextmanager
def owned() -> Iterator[None]:
    """Run the block as the last thing that this process does."""
    interrupted = _heed_interrupts()
    # Importing Numba makes many objects and little garbage, yet the default threshold sweeps them again and again.
    gc.set_threshold(200_000)
    os.environ["MPLBACKEND"] = "agg"  # Figures go to files, so no window system is needed.
    _prepare_streams()
    try:
        yield
    finally:
        _flush_streams()
        if interrupted.is_set():  # Inside the compiler, Ctrl-C can turn into any other error.
            os._exit(INTERRUPTED)
        gc.freeze()  # Spares the last sweep, which takes longer than a small search.


def _heed_interrupts() -> threading.Event:
    interrupted = threading.Event()

    def interrupt(*_: object) -> None:
        interrupted.set()
        sys.unraisablehook = lambda _: None  # Raised in one of LLVM's callbacks, it would be printed and dropped.
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A shell's background job ignores Ctrl-C.
        signal.signal(signal.SIGINT, interrupt)
        if os.name == "posix":
            _end_soon_after_interrupt()
    return interrupted


def _end_soon_after_interrupt() -> None:
    """Python sees Ctrl-C only between bytecodes, and LLVM can keep it from one for seconds while compiling.

    So a thread hears the signal too, gives the command a moment to tidy up, and then ends the process.
    """
    receiver, sender = os.pipe()
    os.set_blocking(sender, False)
    signal.set_wakeup_fd(sender, warn_on_full_buffer=False)

    def watch() -> None:
        while os.read(receiver, 1)[0] != signal.SIGINT:
            pass
        time.sleep(GRACE_SECONDS)
        os._exit(INTERRUPTED)

    threading.Thread(target=watch, name="warpseek-interrupts", daemon=True).start()


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # A service may be started with them closed.
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    if isinstance(text := sys.stdout, io.TextIOWrapper):
        text.flush()
        by_line = text.line_buffering or text.write_through
        buffer = _StandardOutput(getattr(text.buffer, "raw", text.buffer))  # type: ignore[arg-type]
        sys.stdout = io.TextIOWrapper(buffer, text.encoding, "backslashreplace", line_buffering=by_line)


class _StandardOutput(io.BufferedWriter):
    """Names itself in errors. Under PYTHONUNBUFFERED, Python's own stream drops what a short write leaves over."""

    def write(self, content: "Buffer") -> int:
        with self._named():
            return super().write(content)

    def flush(self) -> None:
        with self._named():
            super().flush()

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            error.filename = STANDARD_OUTPUT
            raise


def _flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Its pipe is closed or its disk is full, and Python would complain again on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

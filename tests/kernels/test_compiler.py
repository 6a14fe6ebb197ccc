import gc
import io
import sys

import pytest
from numba.core.errors import TypingError

from warpseek.kernels.jit import kernel


class Terminal(io.StringIO):
    def isatty(self):
        return True


def new_kernel():
    @kernel(inline=False)
    def halve(number):
        if number % 2:
            raise ValueError("odd")
        return number // 2

    @kernel
    def quarter(number):
        return halve(halve(number))

    return quarter


def test_parts_run_and_raise_within_their_entry_point():
    quarter = new_kernel()
    assert quarter(12) == 3
    with pytest.raises(ValueError, match="odd"):
        quarter(6)


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_only_a_terminal_is_told_of_compiling_and_the_line_is_wiped(stream, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream())
    new_kernel()(4)
    written = sys.stderr.getvalue()
    if stream is Terminal:
        *_, last, wiped, rest = written.split("\r")
        assert last.startswith("warpseek: compiling")
        assert (wiped, rest) == (" " * len(last), "")
    else:
        assert written == ""


def test_the_garbage_collector_runs_again_after_compiling_fails():
    with pytest.raises(TypingError):
        new_kernel()(None)
    assert gc.isenabled()

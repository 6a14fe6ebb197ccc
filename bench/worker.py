"""The process in which one side runs: it answers pickled calls until its input ends."""

import contextlib
import os
import pickle
import statistics
import sys
import time
import traceback

PROTOCOL = 4  # The newest whose arrays pass between NumPy 1 and 2.
REPEAT_SECONDS = 0.15
SLOW_SECONDS = 0.4
OUR_SLOW_SECONDS = 5  # Our calls are so short that a first touch of fresh memory can be most of one.
LEAST_REPEATS = 3


def _timed(call):
    start = time.perf_counter()
    answer = call()
    return time.perf_counter() - start, answer


def _warm_timed(call):
    """Time a call, and do it again if it had to import a module or have Numba compile or load code."""
    modules = len(sys.modules)
    events = sys.modules.get("numba.core.event")
    with events.install_recorder("numba:compiler_lock") if events else contextlib.nullcontext() as compiling:
        first = _timed(call)
    was_cold = len(sys.modules) > modules or (events and compiling.buffer)
    return _timed(call) if was_cold else first


def measure(prepare, args, options):
    """The median time of the call that `prepare` returns, and its answer. A slow call is timed once."""
    call = prepare(*args, **options)
    if "warpseek" in sys.modules:  # Time searches as they are once the filter is cached, however small they are.
        from warpseek.subsequence import filter_choice

        filter_choice.COMPILING_CELLS = 0
    seconds, answer = _warm_timed(call)
    times, total = [seconds], seconds
    slow = OUR_SLOW_SECONDS if "warpseek" in sys.modules else SLOW_SECONDS
    while seconds < slow and (len(times) < LEAST_REPEATS or total < REPEAT_SECONDS):
        times.append(_timed(call)[0])
        total += times[-1]
    return statistics.median(times), answer


def serve():
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not land among the replies.
    while sys.stdin.buffer.peek(1):
        function, args, options = pickle.load(sys.stdin.buffer)
        try:
            reply = pickle.dumps((function(*args, **options), None), PROTOCOL)
        except Exception:
            reply = pickle.dumps((None, traceback.format_exc()), PROTOCOL)
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        serve()

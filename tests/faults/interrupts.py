"""A Ctrl-C that comes before a chosen line of the package."""

import itertools
import sys


def interrupted(call, line, within="warpseek"):
    """Make a call with a Ctrl-C before that line of ours. Returns its result, or None if the Ctrl-C came."""
    lines = itertools.count()

    def trace(frame, event, argument):
        if not frame.f_globals.get("__name__", "").startswith(within) or frame.f_code.co_name == "<module>":
            return None
        if event == "line" and next(lines) == line:
            raise KeyboardInterrupt
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        return call()
    except KeyboardInterrupt:
        return None
    finally:
        sys.settrace(before)


def count_lines(call, within="warpseek"):
    """About how many lines of ours the call runs, once it has loaded and compiled what it needs."""
    call()
    low = 1
    while interrupted(lambda: [call()], low, within) is None:
        low += 1 + low // 2
    return low

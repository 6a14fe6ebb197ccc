"""What goes to standard error, in the command line's own terms."""

import contextlib
import shlex
import sys
from collections.abc import Collection

from ..inputs.errors import Option, OptionError
from ..inputs.names import printable

_RENAMED = {"k": "-k", "n_neighbors": "-k", "n_jobs": "--threads", "client": "--scheduler", "format": "--input-format"}
_SWITCHES = {
    "channels_first=True": "--channels-first",
    "channels_first=False": "--channels-last",
    "day_first=True": "--day-first",
    "day_first=False": "--month-first",
    "header=True": "--header",
    "header=False": "--no-header",
}


def note(text: str) -> None:
    with contextlib.suppress(OSError):  # The results matter even if no one is listening here.
        print(printable(text), file=sys.stderr)


def as_flag(option: Option, flags: Collection[str] = ()) -> str:
    """An option as the command line spells it, in a command that has these `flags`."""
    name, value = _flag_of(option.name, flags), option.value
    if str(option) in _SWITCHES:
        return _SWITCHES[str(option)]
    if value is ... or value is True:
        return name
    if value is None or value is False:
        return f"{name} none"
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"{name}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}"  # Apart, it would pass for a flag.


def _flag_of(keyword: str, flags: Collection[str]) -> str:
    if keyword == "n_neighbors" and "--n-neighbors" in flags:  # There, -k counts the results.
        return "--n-neighbors"
    return _RENAMED.get(keyword, "--" + keyword.replace("_", "-"))


def explain(error: BaseException | str, flags: Collection[str] = ()) -> str:
    """One line, in which an option is spelled as a flag if that is among the command's `flags`."""
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError) and not str(error):
        return "There is not enough memory for this job."

    if isinstance(error, OptionError):
        return error.spelled(lambda each: as_flag(each, flags) if _flag_of(each.name, flags) in flags else str(each))
    return " ".join(line.strip() for line in str(error).strip().splitlines())

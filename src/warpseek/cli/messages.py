"""What goes to standard error, in the command line's own terms."""

import contextlib
import re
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

_VALUE = r"""(?:"[^"]*"|'[^']*'|\[[^]]*\]|[\w.]*\w)?"""
_BOTH_SPELLINGS = re.compile(rf"\b\w+(?:={_VALUE})? \((--[^)]*)\)")
_KEYWORD = re.compile(rf"(?<!\S)(\w+)=({_VALUE})")
_SUBJECT = re.compile(r"^\w+(?= (?:must|as|is|has|needs) )")


def note(text: str) -> None:
    with contextlib.suppress(OSError):  # The results matter even if no one is listening here.
        print(printable(text), file=sys.stderr)


def as_flag(option: Option) -> str:
    """An option as the command line spells it."""
    name, value = _flag_of(option.name), option.value
    if str(option) in _SWITCHES:
        return _SWITCHES[str(option)]
    if value is ... or value is True:
        return name
    if value is None or value is False:
        return f"{name} none"
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"{name}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}"  # Apart, it would pass for a flag.


def _flag_of(keyword: str) -> str:
    return _RENAMED.get(keyword, "--" + keyword.replace("_", "-"))


def explain(error: BaseException | str, flags: Collection[str] = ()) -> str:
    """One line, in which the keyword arguments that have a twin among a command's `flags` are spelled as that."""
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError) and not str(error):
        return "There is not enough memory for this job."

    def flag(keyword: str) -> str | None:
        name = _flag_of(keyword)
        return name if name in flags else None

    if isinstance(error, OptionError):
        return error.spelled(lambda option: as_flag(option) if flag(option.name) else str(option))

    def respell(found: re.Match[str]) -> str:
        name, value = flag(found[1]), found[2].strip("\"'")
        return _SWITCHES.get(found[0], f"{name} {value}".rstrip()) if name else found[0]

    text = _BOTH_SPELLINGS.sub(r"\1", re.sub(r"\s*\n\s*", " ", str(error).strip()))
    return _SUBJECT.sub(lambda found: flag(found[0]) or found[0], _KEYWORD.sub(respell, text))

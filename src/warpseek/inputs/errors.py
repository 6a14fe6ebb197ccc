"""Errors that name an option, so that the library and the command line can each spell it in their own way."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Option(NamedTuple):
    """An option as a message mentions it: `Option("window")`, or with a value, `Option("time", False)`."""

    name: str
    value: Any = ...

    def __str__(self) -> str:
        return self.name if self.value is ... else f"{self.name}={self.value!r}"


class OptionError(ValueError):
    """A message in parts, each of which is text or an `Option`.

    >>> from warpseek.inputs.errors import Option, OptionError
    >>> str(OptionError("log.csv holds two series. Pass ", Option("group_by", "sensor"), "."))
    "log.csv holds two series. Pass group_by='sensor'."
    """

    def spelled(self, spell: Callable[[Option], str]) -> str:
        return "".join(spell(part) if isinstance(part, Option) else str(part) for part in self.args)

    def __str__(self) -> str:
        return self.spelled(str)

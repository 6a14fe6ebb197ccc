"""Telling a table's columns apart by name, and finding those that a user asks for."""

import re
from collections.abc import Iterable, Sequence
from numbers import Integral
from unicodedata import normalize

from .errors import Option, OptionError
from .names import counted, printable

Columns = str | int | Iterable[str | int]

_BARE_UNIT = r"[mµun]?s|m?secs?|(milli|micro|nano)?seconds?|min|minutes?|h|hours?|utc"
_UNIT = rf"([\s_\-.]*(\(.*\)|\[.*\])|[\s_\-./]+({_BARE_UNIT}))?"
_TIME = re.compile(
    rf"((elapsed|unix|epoch|sample|utc|local)[\s_\-]?)?(time([\s_\-]?stamps?)?|times|date([\s_\-]?time)?){_UNIT}|seconds"
)
_INDEX = re.compile(r"|index|idx|row|#|unnamed: \d+|__index_level_\d+__|(sample|row)[\s_\-]?(#|no\.?|number|index)")
LABEL_NAMES = frozenset(["label", "class", "target", "class_label", "classlabel"])
_MOST_LISTED = 70


def is_time_name(name: str) -> bool:
    """Whether a column of numbers with this name is a time axis, as "Time (s)" is but "time_of_flight" is not."""
    return _TIME.fullmatch(fold(name)) is not None


def is_index_name(name: str) -> bool:
    return _INDEX.fullmatch(fold(name)) is not None


def names_index(name: str, place: int) -> bool:
    """Whether a folded name alone marks an index. Only the first column is one for having none, or "unnamed: 0"."""
    return name == "id" or (is_index_name(name) and not (place and (not name or name.startswith("unnamed"))))


def fold(name: str) -> str:
    """The form in which names are compared."""
    return normalize("NFC", name.strip().casefold())


def names_differ(names: Sequence[str] | None, others: Sequence[str] | None) -> bool:
    """Whether pairing these channels by position would go against their names. One with one leaves no choice."""
    if not names or not others or names == others or len(names) == len(others) == 1:
        return False
    return list(map(fold, names)) != list(map(fold, others))


def list_channels(names: Sequence[str] | None, count: int) -> str:
    """Channels as a message gives them: "2 channels (MLII, V5)"."""
    total = counted(count, "channel")
    if not names:
        return total
    return f"{total} ({', '.join(map(printable, names[:_MOST_LISTED]))}{', ...' * (count > _MOST_LISTED)})"


def as_columns(columns: Columns) -> list[str | int]:
    listed = list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]
    if not listed:
        raise OptionError(Option("columns"), " is empty. Name at least one channel, or leave it out.")
    for column in listed:
        if isinstance(column, bool) or not isinstance(column, str | Integral):
            raise TypeError(f"columns must hold channels' names or positions, but holds {column!r}.")
    return listed


def find_columns(columns: Columns, names: Sequence[str] | None, count: int, owner: str) -> list[int]:
    """The position among `owner`'s channels of each column: a name in any letter case, or a position from 0."""
    return [_find_column(column, names or (), count, owner) for column in as_columns(columns)]


def _find_column(column: str | int, names: Sequence[str], count: int, owner: str) -> int:
    if isinstance(column, str):
        found = [place for place, name in enumerate(names) if name == column]
        found = found or [place for place, name in enumerate(names) if fold(name) == fold(column)]
        if len(found) > 1:
            raise ValueError(f"{owner} has channels called {column!r} at positions {found}. Choose one by position.")
        if found:
            return found[0]
    if str(column).strip().isdecimal() and int(column) < count:
        return int(column)
    raise OptionError(
        f"{owner} has no channel {column!r}. It has {list_channels(names, count)}, which ",
        Option("columns"),
        " picks by name or by position from 0.",
    )

"""The options that settle how a file is read."""

import codecs
import re
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inputs.errors import Option, OptionError
from ..inputs.options import as_count

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_NUMBER = re.compile(r"[-+]?(([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?|inf|infinity|nan)", re.IGNORECASE)


class Options(NamedTuple):
    """The keywords of `read_series` that settle how a file is read."""

    time: str | int | bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int = 0
    day_first: bool | None = None
    encoding: str | None = None
    dtype: Any = None
    channel_count: int | None = None
    part: str | None = None
    channels_first: bool | None = None
    gaps: tuple[str, ...] = ()
    time_format: str | None = None
    sort: bool = False
    group_by: tuple[str | int, ...] = ()

    def blanked(self, values: NDArray[Any]) -> NDArray[Any]:
        """The values with NaN for each of `gaps` that is a number, however the file spells that number."""
        numbers = [float(gap.replace(",", ".")) for gap in self.gaps if is_number(gap)]
        if not numbers:
            return values
        gaps = np.array(numbers, values.dtype if values.dtype.kind == "f" else float)  # Rounded as the values are.
        return np.where(np.isin(values, gaps), np.nan, values)

    def non_default(self) -> dict[str, Any]:
        return {
            name: value for name, value in self._asdict().items() if not _is_same(value, self._field_defaults[name])
        }


def is_number(cell: str) -> bool:
    return len(cell) < 400 and _NUMBER.fullmatch(cell) is not None


def _is_same(value: Any, default: Any) -> bool:
    return type(value) is type(default) and value == default


def checked(options: Options) -> Options:
    """The options with the delimiter as a character, or an error that names the one at fault."""
    delimiter = _DELIMITER_NAMES.get(options.delimiter or "", options.delimiter)
    if delimiter is not None and (len(delimiter) != 1 or not delimiter.isascii() or delimiter in '\r\n"'):
        raise OptionError(Option("delimiter"), f" must be one character, 'tab' or 'space', but got {delimiter!r}.")
    if options.decimal not in (None, ".", ","):
        raise OptionError(Option("decimal"), f" must be '.' or ',', but got {options.decimal!r}.")
    if options.time is True or not isinstance(options.time, str | int | np.integer | None):
        raise TypeError(f"time must be a column's name or position, or False for none, but got {options.time!r}.")
    for flag in ("header", "day_first", "channels_first"):
        if not isinstance(getattr(options, flag), bool | None):
            raise TypeError(f"{flag} must be True, False or None, but got {getattr(options, flag)!r}.")
    as_count(options.skip_rows, "skip_rows", least=0)
    if options.channel_count is not None:
        as_count(options.channel_count, "channel_count")
    try:
        "".encode(codecs.lookup(options.encoding or "utf-8").name)
    except LookupError:
        raise OptionError(
            Option("encoding"), f" must name one, such as 'cp1252', but got {options.encoding!r}."
        ) from None
    try:
        is_real = np.dtype(options.dtype).kind in "iuf"
    except (TypeError, SyntaxError):
        is_real = False
    if not is_real:
        raise OptionError(
            Option("dtype"), f" must be a type of real number, such as 'int16' or '>f4', but got {options.dtype!r}."
        )
    if not isinstance(options.sort, bool):
        raise TypeError(f"sort must be True or False, but got {options.sort!r}.")
    gaps = [options.gaps] if isinstance(options.gaps, str | Real) else list(options.gaps)
    if not all(isinstance(gap, str | Real) for gap in gaps):
        raise TypeError(f"gaps must be the words or numbers that stand for a missing value, but got {options.gaps!r}.")
    if options.time_format is not None:
        from .table.spellings import require_format

        require_format(options.time_format)
    return options._replace(delimiter=delimiter, gaps=tuple(str(gap).strip() for gap in gaps))

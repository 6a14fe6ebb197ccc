"""Columns of results as cells, as text and as HTML."""

import html
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.names import printable
from ..inputs.sources import Source

_ROWS_SHOWN = 20


def format_times(times: NDArray[Any], *, days: bool = True) -> list[str]:
    """Dates in ISO 8601, in the coarsest unit that loses nothing, and durations as seconds.

    Without `days`, midnight keeps its clock.
    """
    if times.dtype == object:
        return ["" if time is None else format_times(np.array([time]), days=days)[0] for time in times]
    if times.dtype.kind == "M":
        units = ("D", "s", "ms", "us") if days else ("s", "ms", "us")
        unit: Any = next((unit for unit in units if (times.astype(f"M8[{unit}]") == times).all()), None)
        return [text.replace("T", " ") for text in np.datetime_as_string(times, unit).tolist()]
    if times.dtype.kind == "m":
        times = times / np.timedelta64(1, "s")
    if times.dtype.kind == "f":
        return [np.format_float_positional(time, precision=9 if abs(time) < 1e-3 else 6, trim="-") for time in times]
    return [str(time) for time in times.tolist()]


def as_cells(
    arrays: Mapping[str, Any], recordings: Sequence[Source], format: str, *, live: bool = False
) -> dict[str, list[Any]]:
    """Dates become text. Other times stay numbers, except in a table, where their decimal points line up.

    With `live`, more matches may follow, so one at midnight keeps its time of day.
    """
    cells = {title: values.tolist() for title, values in arrays.items()}
    if (times := arrays.get("time")) is None:
        return cells
    if times.dtype.kind == "m":
        times = times / np.timedelta64(1, "s")
    if times.dtype.kind not in "fiu":
        in_utc = {recording.name for recording in recordings if recording.timezone is not None}
        sources = cells.get("source") or [recordings[0].name] * len(times)
        texts = format_times(times, days=not (live or in_utc))
        cells["time"] = [text + "Z" * (source in in_utc) for text, source in zip(texts, sources, strict=True)]
    elif format == "table" and times.dtype.kind == "f":
        places = max((len(text.partition(".")[2]) for text in format_times(times)), default=0)
        cells["time"] = [f"{time:.{places}f}" for time in times.tolist()]
    else:
        cells["time"] = times.tolist()
    return cells


def _cells(columns: Mapping[str, NDArray[Any]]) -> dict[str, list[str]]:
    cells = {"": [str(row) for row in range(len(columns["start"]))]}
    for title, column in columns.items():
        if title.endswith("time"):
            cells[title] = format_times(column)
        else:
            cells[title] = [f"{cell:.6g}" if column.dtype.kind == "f" else printable(cell) for cell in column.tolist()]
    return cells


def as_text(columns: Mapping[str, NDArray[Any]]) -> str:
    padded = []
    for title, cells in _cells(columns).items():
        width = max(map(len, [title, *cells]))
        pad = str.ljust if title.endswith(("source", "label")) else str.rjust
        padded.append([pad(cell, width) for cell in (title, *cells)])
    return "\n".join("  ".join(row) for row in zip(*padded, strict=True))


def as_html(columns: Mapping[str, NDArray[Any]], caption: str) -> str:
    cells = _cells(columns)
    head = "".join(f"<th>{title}</th>" for title in cells)
    rows = ("".join(f"<td>{html.escape(cell)}</td>" for cell in row) for row in zip(*cells.values(), strict=True))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    # Jupyter would typeset a name that has dollar signs in it, were it not for these classes.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{html.escape(caption)}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )


class Printed(ABC):
    """A result that prints as a caption and a table: in full by `str`, and its first rows in a prompt or a notebook."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, index: Any) -> Any: ...

    @abstractmethod
    def columns(self) -> dict[str, NDArray[Any]]: ...

    @abstractmethod
    def _caption(self, shown: int) -> str: ...

    def _as_text(self, shown: int) -> str:
        return f"{self._caption(shown)}\n{as_text(self[:shown].columns())}" if len(self) else self._caption(0)

    def __str__(self) -> str:
        return self._as_text(len(self))

    def __repr__(self) -> str:
        return self._as_text(_ROWS_SHOWN)

    def _repr_html_(self) -> str:
        return as_html(self[:_ROWS_SHOWN].columns(), self._caption(_ROWS_SHOWN))

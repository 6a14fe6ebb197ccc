"""Results as a table, CSV or JSON lines, and figures as files."""

import csv
import io
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from ..inputs.errors import Option
from ..inputs.names import NUMBER, printable, spreadsheet_cell

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Columns = Mapping[str, Sequence[Any]]
"""Equally long columns of Python numbers or text."""

FORMATS = ("table", "csv", "jsonl")
_BATCH_ROWS = 4096


def as_cells(
    arrays: Mapping[str, Any], recordings: Sequence[Any], format: str, *, live: bool = False
) -> dict[str, Any]:
    """A result's arrays as `Columns`, with their times spelled for this format."""
    from ..subsequence import display  # It imports NumPy, which `--help` has no need of.

    return display.as_cells(arrays, recordings, format, live=live)


def write_rows(
    columns: Columns, format: str, *, header: bool = True, width: int = 0, file: IO[str] | None = None
) -> None:
    """Print equally long columns in one of `FORMATS`. A table's columns are at least `width` wide."""
    file = file or sys.stdout
    if format == "csv" and isinstance(file, io.TextIOWrapper) and file.encoding != "utf-8":
        file.reconfigure(encoding="utf-8", errors=file.errors)  # The console's encoding may lack a name's letters.
    if format == "table":
        lines = table_lines(list(columns), columns.values(), header=header, least_width=width)
        file.write("".join(line + "\n" for line in lines))
        return
    if format == "csv" and header:
        csv.writer(file, lineterminator="\n").writerow(columns)
    # Rows go out in batches, as an unbuffered stream would make a system call for each.
    for start in range(0, max(map(len, columns.values())), _BATCH_ROWS):
        batch = {title: column[start : start + _BATCH_ROWS] for title, column in columns.items()}
        file.write(_as_csv(batch) if format == "csv" else _as_jsonl(batch))


def _as_csv(columns: Columns) -> str:
    text = io.StringIO()
    cells = (column if _are_numbers(column) else map(spreadsheet_cell, column) for column in columns.values())
    csv.writer(text, lineterminator="\n").writerows(zip(*cells, strict=True))
    return text.getvalue()


def _as_jsonl(columns: Columns) -> str:
    import json

    # One call encodes a whole column. No encoded value holds a line end, so that can part them.
    cells = (json.dumps(list(column), separators=("\n", ""))[1:-1].split("\n") for column in columns.values())
    line = "{" + ", ".join(json.dumps(title).replace("%", "%%") + ": %s" for title in columns) + "}\n"
    return "".join(line % row for row in zip(*cells, strict=True))


def _are_numbers(column: Sequence[Any]) -> bool:
    return set(map(type, column)) <= {int, float}


def table_lines(
    titles: Sequence[str], columns: Iterable[Sequence[Any]], *, header: bool = True, least_width: int = 0
) -> list[str]:
    """Aligned columns: text to the left and numbers to the right."""
    aligned = (
        _aligned([title, *column] if header else column, least_width)
        for title, column in zip(titles, columns, strict=True)
    )
    return ["  ".join(cells).rstrip() for cells in zip(*aligned, strict=True)]


def _aligned(column: Sequence[Any], least_width: int) -> list[str]:
    texts = [str(cell) if type(cell) is int else _table_cell(cell) for cell in column]
    if not texts:
        return []
    widths = [len(text) if text.isascii() else sum(map(_letter_width, text)) for text in texts]
    widest, pad = max(least_width, max(widths)), str.rjust if NUMBER.fullmatch(texts[-1]) else str.ljust
    return [pad(text, widest + len(text) - width) for text, width in zip(texts, widths, strict=True)]


def _table_cell(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.4f}" if cell == 0 or 0.01 <= abs(cell) < 1e9 else f"{cell:.3e}"
    return printable(cell)


def _letter_width(letter: str) -> int:
    return 0 if unicodedata.combining(letter) else 2 if unicodedata.east_asian_width(letter) in "WF" else 1


def check_figure(path: str, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse, before any long work, a figure that could not be saved."""
    from ..files.output import check_output
    from ..plots.figures import import_pyplot

    check_output(path, inputs)
    import_pyplot()
    if _picture_format(path) not in ("png", "svg", "pdf", "jpg", "jpeg", "webp", "eps", "tif", "tiff"):
        raise ValueError(f"--plot must name a picture, such as a .png, .svg or .pdf file, but got {path}.")


def check_files(pictures: Iterable[str | None], inputs: Sequence[str | Path], **others: str | None) -> None:
    """Refuse, before any long work, outputs that could not be saved. `others` are by the name of their flag."""
    from ..files.output import check_outputs

    plots = [Option("plot", picture) for picture in pictures if picture]
    for plot in plots:
        check_figure(plot.value, inputs)
    check_outputs([*plots, *(Option(name, path) for name, path in others.items())], inputs)


def save_figure(figure: "Figure", path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    from ..files.output import write_whole
    from ..plots.figures import import_pyplot

    picture = io.BytesIO()  # Drawing is the slow part, so it ends before the disk is touched.
    figure.savefig(picture, format=_picture_format(path), dpi=130)
    import_pyplot().close(figure)
    with write_whole(path, inputs=inputs) as file:
        file.write(picture.getbuffer())


def _picture_format(path: str | Path) -> str:
    return Path(path).suffix.lower().lstrip(".")

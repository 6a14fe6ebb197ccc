"""Excel workbooks. A sheet is laid out as freely as a text table, so it is read as one."""

import csv
import io
import warnings
from pathlib import Path
from typing import Any

from ...inputs.extras import import_extra
from ..options import Options
from ..reader import Reader, choose_part
from ..streams import PIECE_BYTES
from .text import Text, open_table


def open_excel(path: Path, options: Options) -> Reader:
    text = _as_text(_read_sheet(path, options.part)).encode()
    pieces = [text[start : start + PIECE_BYTES] for start in range(0, len(text), PIECE_BYTES)]
    options = options._replace(delimiter="\t")
    return open_table(Text(pieces.__iter__, None, options), options)


def _read_sheet(path: Path, wanted: str | None) -> list[tuple[Any, ...]]:
    openpyxl = import_extra("openpyxl", "excel", "Reading Excel")
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # They concern styles and extensions, not values.
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # The size that a sheet states may be stale, and would cut it short.
        names = [sheet.title for sheet in book.worksheets if any(map(_has_digit, sheet.values))]
        return list(book[choose_part(names, wanted, "sheet")].values)


def _has_digit(row: tuple[Any, ...]) -> bool:
    return any(str(value).lstrip("+-.")[:1].isdecimal() for value in row)


def _as_text(rows: list[tuple[Any, ...]]) -> str:
    """One line for each row, so that a message's line number is the row's. Numbers keep every digit."""
    used = sorted({at for row in rows for at, value in enumerate(row) if value is not None})
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in rows:
        cells = [_cell(row[at]) if at < len(row) else "" for at in used]
        writer.writerow(cells if any(cells) else [])
    return text.getvalue()


def _cell(value: Any) -> str:
    return "" if value is None else " ".join(str(value).split()).removesuffix(" 00:00:00")  # Excel has no bare date.

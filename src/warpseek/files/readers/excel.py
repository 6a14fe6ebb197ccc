"""Excel workbooks. A sheet is laid out as freely as a text table, so it is read as one."""

import csv
import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ...inputs.extras import import_extra
from ..options import Options
from ..reader import Fault, Reader, choose_part
from ..streams import PIECE_BYTES
from .text import Text, open_table

_MOST_ROWS, _MOST_CELLS, _MOST_UNZIPPED, _LONGEST_CELL = 1 << 20, 1 << 26, 1 << 30, 200
_DAY_ZERO = datetime.datetime(1899, 12, 31)


def open_excel(path: Path, options: Options) -> Reader:
    text = _as_text(_read_sheet(path, options.part)).encode()
    pieces = [text[start : start + PIECE_BYTES] for start in range(0, len(text), PIECE_BYTES)]
    options = options._replace(delimiter="\t")
    return open_table(Text(pieces.__iter__, None, options), options)


def _read_sheet(path: Path, wanted: str | None) -> list[dict[int, str]]:
    openpyxl = import_extra("openpyxl", "excel", "Reading Excel")
    with path.open("rb") as file, warnings.catch_warnings():
        if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > _MOST_UNZIPPED:
            raise Fault(f"unzips to more than {_MOST_UNZIPPED >> 30} GiB. Save the sheet as CSV.")
        warnings.filterwarnings("ignore", module="openpyxl")  # They concern styles and extensions, not values.
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        if not book.worksheets:
            raise Fault("has no sheet that can be read, as in Strict Open XML. Save it as an ordinary workbook or CSV.")
        names = [sheet.title for sheet in book.worksheets if any(map(_has_digit, _rows(sheet)))]
        return list(_rows(book[choose_part(names, wanted, "sheet")]))


def _rows(sheet: Any) -> Iterator[dict[int, str]]:
    """Each row's filled cells by their positions, since one formatted cell can make a row 16,384 wide."""
    sheet.reset_dimensions()  # The size that a sheet states may be stale, and would cut it short.
    cells, clocks = 0, set[int]()
    for number, row in enumerate(sheet.values, 1):
        if number > _MOST_ROWS or (cells := cells + len(row)) > _MOST_CELLS:
            raise Fault(
                f"has more than {_MOST_ROWS:,} rows or {_MOST_CELLS:,} cells in the sheet {sheet.title!r}, counting "
                "empty ones. Clear the formats outside the table, or save it as CSV."
            )
        present = ((at, value) for at, value in enumerate(row) if value is not None)
        filled = dict(islice(present, len(row) - row.count(None)))
        clocks.update(at for at, value in filled.items() if isinstance(value, datetime.time))
        yield {at: _cell(value, at in clocks) for at, value in filled.items()}


def _cell(value: Any, is_clock: bool) -> str:
    if is_clock and isinstance(value, datetime.datetime) and value.year == 1900:  # Past midnight, a time gains a day.
        value -= _DAY_ZERO
    return " ".join(str(value)[:_LONGEST_CELL].split()).removesuffix(" 00:00:00")  # Excel has no bare date.


def _has_digit(row: dict[int, str]) -> bool:
    return any(cell.lstrip("+-.")[:1].isdecimal() for cell in row.values())


def _as_text(rows: list[dict[int, str]]) -> str:
    """One line for each row, so that a message's line number is the row's. Numbers keep every digit."""
    used = sorted(set[int]().union(*rows))
    if len(used) * sum(map(bool, rows)) > _MOST_CELLS:
        raise Fault(f"has {len(rows):,} rows of {len(used):,} columns, which is more than {_MOST_CELLS:,} cells.")
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([row.get(at, "") for at in used] if any(row.values()) else [] for row in rows)
    return text.getvalue()

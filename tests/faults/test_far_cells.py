"""Small workbooks whose empty cells would fill gigabytes, against the limits as they are shipped."""

import io
import zipfile

import openpyxl
import pytest

import warpseek as ws

NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
SHEET = f'<worksheet xmlns="{NAMESPACE}"><sheetData>{{}}</sheetData></worksheet>'


@pytest.mark.parametrize(("rows", "cell"), [(range(1, 40_001), '<c r="XFD{}" s="0"/>'), ([1, 2, 2 * 10**9], "")])
def test_a_workbook_with_far_cells_is_refused(rows, cell, tmp_path):
    openpyxl.Workbook().save(empty := io.BytesIO())
    cells = "".join(f'<row r="{row}"><c r="A{row}"><v>{row % 7}</v></c>{cell.format(row)}</row>' for row in rows)
    with zipfile.ZipFile(empty) as parts, zipfile.ZipFile(tmp_path / "x.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        for name in parts.namelist():
            book.writestr(name, SHEET.format(cells) if name.endswith("sheet1.xml") else parts.read(name))
    with pytest.raises(ValueError, match="has more than 1,048,576 rows or 67,108,864 cells"):
        ws.read_series(tmp_path / "x.xlsx").load()

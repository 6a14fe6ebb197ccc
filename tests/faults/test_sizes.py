"""Small files that could fill gigabytes, against the limits as they are shipped."""

import io
import tracemalloc
import zipfile

import numpy as np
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


def test_a_table_of_5000_columns_is_searched_in_little_memory(tmp_path):
    values = np.random.default_rng(0).integers(0, 99, (200, 5000))
    np.savetxt(tmp_path / "x.csv", values, "%d", ",", header=",".join(f"c{n}" for n in range(5000)), comments="")
    table = ws.read_series(tmp_path / "x.csv", channels_first=False, time=False)
    ws.search(values[:10, :2], np.tile(values[:, :2], (1000, 1)))  # Compiling would be slow under tracemalloc.
    tracemalloc.start()
    try:
        best = ws.search(values[70:80], table, channels_first=False, threads=1)[0]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (best.start, best.distance) == (70, 0)
    assert peak < 400e6

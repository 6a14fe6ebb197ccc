"""Cutting unused columns out of wide rows changes neither what is read nor what is refused."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import warpseek as ws
from warpseek.files import streams
from warpseek.files.delimited import parsing
from warpseek.files.delimited.narrowing import compile_narrowing, narrowed

WIDTH = 30
VALUES = np.random.default_rng(0).normal(size=(1500, WIDTH)).round(3)


@pytest.fixture(autouse=True, scope="module")
def compiled():
    compile_narrowing()


@given(
    cells=st.lists(st.text("1. \r", max_size=3) | st.just("9" * 70), min_size=4 * WIDTH, max_size=4 * WIDTH),
    widths=st.lists(st.sampled_from([WIDTH] * 9 + [1, WIDTH - 1, WIDTH + 1, 2 * WIDTH]), min_size=3, max_size=3),
    inner=st.sets(st.integers(0, WIDTH - 1)),
)
def test_rows_are_narrowed_only_if_all_have_the_width(cells, widths, inner):
    rows = [["0" * 64, *cells[at * WIDTH :][: width - 1]] for at, width in enumerate(widths)]
    columns = sorted({0, *inner, WIDTH - 1})
    expected = "".join(";".join(row[at] for at in columns) + "\n" for row in rows) if set(widths) == {WIDTH} else ""
    assert narrowed("".join(";".join(row) + "\n" for row in rows).encode(), ";", columns) == expected.encode()


@pytest.fixture
def narrowings(monkeypatch):
    """The narrowed blocks of a small file."""
    found = []
    monkeypatch.setattr(streams, "PIECE_BYTES", 20_000)
    monkeypatch.setattr(parsing, "_LARGE_BLOCK", 64)
    monkeypatch.setattr(
        "warpseek.files.delimited.narrowing.narrowed", lambda *given: found.append(narrowed(*given)) or found[-1]
    )
    return found


def table(change=lambda row: row, end="\n"):
    """Line 1,202 is changed."""
    rows = [[str(time), *map(str, row)] for time, row in enumerate(VALUES)]
    rows[1200] = change(rows[1200])
    return "".join(",".join(row) + end for row in [["time", *(f"c{at}" for at in range(WIDTH))], *rows])


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("columns", [[0], [17, 3], [WIDTH - 1]])
@pytest.mark.parametrize("unused", ["1", "", "off", '"a,b"', '"a\nb"'])
def test_a_few_columns_of_many(save, narrowings, end, columns, unused):
    values, times = ws.read_series(save(table(lambda row: [*row[:9], unused, *row[10:]], end)), columns).load()
    assert_array_equal(values, VALUES[:, columns])
    assert_array_equal(times, np.arange(len(VALUES)))
    assert any(narrowings)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: row[:-1], "has 30 cells"),
        (lambda row: [*row, "1"], "has 32 cells"),
        (lambda row: row + row, "has 62 cells"),
        (lambda row: [*row[:20], f"{row[20]}\n{row[21]}", *row[22:]], "has 21 cells"),
        (lambda row: [*row[:4], "off", *row[5:]], "has 'off' in column 'c3'"),
        (lambda row: ["", *row[1:]], "has a value but no time"),
    ],
)
def test_a_bad_row_is_refused_wherever_its_fault_lies(save, narrowings, change, message):
    with pytest.raises(ValueError, match=f"line 1,202 {message}"):
        ws.read_series(save(table(change)), "c3").load()
    assert any(narrowings)


def outcome(path, columns):
    try:
        return [each.tobytes() for each in ws.read_series(path, columns).load()]
    except ValueError as error:
        return str(error)


@pytest.mark.parametrize("seed", range(60))
def test_damaged_tables_read_alike_with_and_without_narrowing(save, narrowings, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    text = table(end=rng.choice(["\n", "\r\n"]))
    for _ in range(rng.integers(3)):  # Below the head, and often in the last line.
        at = len(text) - rng.integers(rng.choice([200, 80_000]))
        damage = rng.choice(["", ",", "\n", "\n\n", "\r", '"', '"a,b"', " ", "x", "NA"])
        text = text[:at] + damage + text[at + rng.choice([0, 1, 9]) :]
    path = save(text[: len(text) - rng.choice([0, 0, 0, 1, 3, 40])])
    columns = rng.choice(WIDTH, rng.integers(1, 5), replace=False).tolist()
    narrow = outcome(path, columns)
    assert any(narrowings)
    monkeypatch.setattr(parsing, "_LARGE_BLOCK", np.inf)
    assert narrow == outcome(path, columns)


READING = """
import sys
import warpseek as ws

ws.read_series(sys.argv[1], "c3", time=False).load()
assert "numba" not in sys.modules

from warpseek.files.delimited import narrowing

narrowing.COMPILING_MEGABYTES = 3
for is_compiled in False, False, True:
    ws.read_series(sys.argv[1], "c3", time=False).load()
    assert bool(narrowing.pick_cells.overloads) == is_compiled
"""


def test_nothing_is_imported_or_compiled_until_it_would_pay(save, tmp_path):
    header, rows = table().split("\n", 1)
    path = save(f"{header}\n{rows * 4}")
    assert path.stat().st_size >> 20 == 1
    subprocess.run(
        [sys.executable, "-c", READING, path], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True
    )

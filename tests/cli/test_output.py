import json

import pytest

from warpseek.cli.output import write_rows


def test_table_aligns_text_and_numbers(capsys):
    write_rows({"name": ["a\x1b[2J\n", "波形"], "start": [5, 1000], "distance": [1 / 3, 2e-9]}, "table")
    assert capsys.readouterr().out.splitlines() == [
        "name        start   distance",
        r"a\x1b[2J\n      5     0.3333",
        "波形         1000  2.000e-09",
    ]


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("=1+1", "'=1+1"),
        ("+cmd|x", "'+cmd|x"),
        ("-2+3", "'-2+3"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("\t=1", r"'\t=1"),
        ("a,b", '"a,b"'),
        ("-1", "-1"),
        (-1.5, "-1.5"),
        (0.1 + 0.2, "0.30000000000000004"),
    ],
)
def test_csv_text_stays_text_and_numbers_stay_whole(capsys, cell, written):
    write_rows({"cell": [cell]}, "csv")
    assert capsys.readouterr().out == f"cell\n{written}\n"


def test_jsonl_keeps_names_exactly(capsys):
    write_rows({"name": ["=a\n\x1b"]}, "jsonl")
    assert json.loads(capsys.readouterr().out) == {"name": "=a\n\x1b"}


def test_rows_are_whole_across_batches(capsys):
    columns = {"100%s": ['a", "b\n', None] * 2500, "n": range(5000)}
    write_rows(columns, "jsonl")
    expected = [json.dumps(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]
    assert capsys.readouterr().out.splitlines() == expected
    write_rows({"n": range(5000)}, "csv")
    assert capsys.readouterr().out.split() == ["n", *map(str, range(5000))]

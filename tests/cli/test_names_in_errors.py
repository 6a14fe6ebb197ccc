"""A file's name is shown as it is, although it may look like an option."""

from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["run k=3.csv", "window is 5.csv", "a b (--time none).csv"])
@pytest.mark.parametrize(
    ("line", "content"),
    [
        ("search q.txt", ""),
        ("search q.txt", "1\n2\n"),
        ("search q.txt t.txt --checkpoint", "not a checkpoint"),
        ("distance q.txt", "1\nnan\n2\n"),
    ],
)
def test_an_error_shows_the_name_unchanged(run, name, line, content):
    Path(name).write_text(content)
    assert name in run(line, name).error

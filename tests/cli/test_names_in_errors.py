"""A file's name is shown as it is, although it may look like an option."""

from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["run k=3.csv", "window is 5.csv", "a b (--time none).csv"])
def test_an_error_shows_the_name_unchanged(run, name):
    Path(name).touch()
    assert run("search q.txt", name).error == f"{name}: is empty."

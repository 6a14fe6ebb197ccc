"""The examples in the README, the docs and the docstrings run as they are written."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

import warpseek

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = Path(warpseek.__file__).parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]+)")


def text_of(path):
    return path.read_text(encoding="utf-8")


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.parametrize("page", [page for page in PAGES if PYTHON_BLOCK.search(text_of(page))], ids=page_name)
def test_python_blocks_run(page):
    text, namespace = text_of(page), {"__name__": "__main__"}
    for block in PYTHON_BLOCK.finditer(text):
        above = "\n" * text.count("\n", 0, block.start(1))  # A traceback then gives the page's own line numbers.
        exec(compile(above + block[1], page, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.DOTALL)
    assert [link for link in LINK.findall(prose) if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    "name", [module_name(path) for path in sorted(PACKAGE.rglob("*.py")) if ">>> " in text_of(path)]
)
def test_docstring_examples_hold(name):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    outcome = doctest.testmod(
        import_module(name), extraglobs={"np": np, "ws": warpseek}, optionflags=flags, verbose=False
    )
    assert outcome.failed == 0


def with_shared_options(name):
    """A docstring, with those to which it refers for its other options."""
    text = inspect.getdoc(getattr(warpseek, name))
    others = re.search(r"those\s+of\s+`(\w+)`(?: and `(\w+)`)?[.,]", text)
    return text + "".join(map(with_shared_options, filter(None, others.groups() if others else ())))


@pytest.mark.parametrize("name", warpseek.__all__)
def test_a_public_name_has_an_example_and_names_its_arguments(name):
    thing = getattr(warpseek, name)
    text = inspect.getdoc(thing)
    assert ">>> " in text
    is_called_by_users = inspect.isfunction(thing) or re.search(rf"(>>> |= |ws\.){name}\(", text)
    arguments = inspect.signature(thing).parameters if is_called_by_users else ()
    assert [argument for argument in arguments if not re.search(rf"\b{argument}\b", with_shared_options(name))] == []

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from warpseek.cli import main

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGE = "Before\n<!-- ucr: Last -->\nold\n<!-- end -->\nBetween\n<!-- mdc: Claims -->\nold\n<!-- end -->\nAfter\n"
UCR = "# UCR\n\n## Unused\n\n![No](no.png)\n\n## Last\n\n\\|z\\| \\1 ×\n\n![Last](last.png)\n"
MDC = "# MDC\n\n## Claims\n\nnew\n\n## Other\n"


@pytest.fixture
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs" / "figures").mkdir(parents=True)
    shutil.copy(DOCS / "refresh_papers.py", "docs")
    for name, text in {"docs/papers.md": PAGE, "ucr.md": UCR, "mdc.md": MDC, "last.png": "image"}.items():
        Path(name).write_text(text, encoding="utf-8")
    return tmp_path / "docs"


def refresh(*reports):
    return subprocess.run([sys.executable, "docs/refresh_papers.py", *reports], capture_output=True, text=True)


def written(docs):
    figures = {path.name: path.read_bytes() for path in (docs / "figures").iterdir()}
    return (docs / "papers.md").read_text(encoding="utf-8"), figures


def test_the_marked_sections_and_their_figures_are_copied_and_the_rest_is_kept(docs):
    expected = PAGE.replace("old", "\n\\|z\\| \\1 ×\n\n![Last](figures/last.png)\n", 1).replace("old", "\nnew\n")
    for _ in range(2):
        assert refresh("ucr.md", "mdc.md").returncode == 0
        assert written(docs) == (expected, {"last.png": b"image"})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("mdc.md", MDC.replace("# MDC", "# MDC in a quick run")),
        ("mdc.md", MDC + "\n## Sets that were not found\n"),
        ("mdc.md", MDC.replace("Claims", "Renamed")),
        ("other.md", MDC),
    ],
)
def test_an_unfit_report_changes_nothing(docs, name, text):
    Path(name).write_text(text, encoding="utf-8")
    outcome = refresh("ucr.md", name)
    assert outcome.returncode == 1
    assert outcome.stderr.startswith(f"{name} is not")
    assert written(docs) == (PAGE, {})


def test_a_real_report_fits_the_real_page_unless_its_run_was_quick(docs):
    shutil.copy(DOCS / "papers.md", docs)
    assert main(["reproduce", "ucr", "--quick", "--out", "."]) == 0
    assert refresh("ucr.md").returncode == 1
    Path("ucr.md").write_bytes(Path("ucr.md").read_bytes().replace(b"quick run", b"run"))
    assert refresh("ucr.md").returncode == 0
    page, figures = written(docs)
    assert "A series of 100,000 points" in page
    assert figures.keys() == {path.name for path in (DOCS / "figures").glob("ucr_*.png")}

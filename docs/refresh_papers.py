"""Copy sections of `warpseek reproduce`'s reports, with their figures, into papers.md.

The page marks each place with `<!-- PAPER: Section title -->` and `<!-- end -->`.
"""

import argparse
import re
import sys
from pathlib import Path

PAGE = Path(__file__).with_name("papers.md")
FIGURE = re.compile(r"\]\((\w+\.png)\)")


def refresh(page: str, report: Path) -> tuple[str, dict[str, bytes]]:
    """The page with this report's sections in their places, and their figures by name."""
    heading, *parts = re.split(r"^## (.*)\n", report.read_text(encoding="utf-8"), flags=re.MULTILINE)
    sections = {title: f"\n{text.strip()}\n\n" for title, text in zip(parts[::2], parts[1::2], strict=True)}
    place = re.compile(rf"(<!-- {re.escape(report.stem)}: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
    wanted = {found[2] for found in place.finditer(page)}
    if "quick run" in heading or "Sets that were not found" in sections or not wanted or wanted - set(sections):
        sys.exit(f"{report} is not the ucr.md or mdc.md of a full run with all its data.")
    names = [name for title in wanted for name in FIGURE.findall(sections[title])]
    page = place.sub(lambda found: found[1] + FIGURE.sub(r"](figures/\1)", sections[found[2]]) + found[3], page)
    return page, {name: report.with_name(name).read_bytes() for name in names}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path, metavar="REPORT", help="results/ucr.md or results/mdc.md")
    page, figures = PAGE.read_text(encoding="utf-8"), {}
    for report in parser.parse_args().reports:  # Nothing is written until every report has proved good.
        page, more = refresh(page, report)
        figures |= more
    for name, image in figures.items():
        (PAGE.parent / "figures" / name).write_bytes(image)
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()

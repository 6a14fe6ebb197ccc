"""Writing experiments out as CSV tables, PNG figures and one Markdown report."""

import csv
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..files.output import write_whole
from ..plots.figures import import_pyplot
from .journal import hardware, software

Record = dict[str, Any]
Grid = list[list[str]]


class Claim(NamedTuple):
    claim: str
    measured: str
    verdict: str


@dataclass(frozen=True)
class Section:
    """One experiment: `records` are its CSV rows at full precision, and `grid` is its table in the report."""

    name: str
    title: str
    text: str
    records: list[Record]
    grid: Grid
    claims: Sequence[Claim] = ()
    draw: Callable[[], Any] | None = None


def verdict(holds: bool, in_part: bool = False) -> str:
    return "holds" if holds else "holds in part" if in_part else "**does not hold**"


def distinct(records: Iterable[Record], field: str) -> list[Any]:
    return list(dict.fromkeys(record[field] for record in records))


def where(records: Iterable[Record], **wanted: Any) -> list[Record]:
    return [record for record in records if all(record[field] == value for field, value in wanted.items())]


def pivot(records: list[Record], row: str, column: str, cell: Callable[[Record], str]) -> Grid:
    """A table with a row for each value of one field and a column for each value of another."""
    cells = {(record[row], record[column]): cell(record) for record in records}
    columns = distinct(records, column)
    body = [[_label(name), *(cells.get((name, other), "") for other in columns)] for name in distinct(records, row)]
    return [[row, *map(_label, columns)], *body]


def _label(value: Any) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)


def duration(seconds: float) -> str:
    units = (("days", 86_400), ("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))
    unit, size = next((pair for pair in units if seconds >= pair[1]), units[-1])
    text = f"{figures(seconds / size)} {unit}"
    return "1 day" if text == "1 days" else text


def figures(number: float) -> str:
    """Two significant figures, which is all that a time can claim."""
    return f"{float(f'{number:.2g}'):,g}"


def write_report(folder: Path, paper: str, title: str, method: str, sections: Sequence[Section]) -> Path:
    claims = [list(claim) for section in sections for claim in section.claims]
    parts = [
        f"# {title}",
        f"## Claims\n\n{_markdown([['the paper claims', 'we measure', 'verdict'], *claims])}",
        f"## Conditions\n\n{software()}; {hardware()}.\n{method}",
        *(_write_section(folder, f"{paper}_{section.name}", section) for section in sections),
    ]
    path = folder / f"{paper}.md"
    with write_whole(path, text=True) as file:
        file.write("\n\n".join(parts) + "\n")
    return path


def _write_section(folder: Path, stem: str, section: Section) -> str:
    """Write a section's files, and return its part of the report."""
    parts = [f"## {section.title}", section.text]
    if section.records:
        with write_whole(folder / f"{stem}.csv", text=True) as file:
            writer = csv.DictWriter(file, list(section.records[0]))
            writer.writeheader()
            writer.writerows(section.records)
    if section.grid:
        parts.append(_markdown(section.grid))
    if section.draw:
        figure = section.draw()
        with write_whole(folder / f"{stem}.png") as file:
            figure.savefig(file, format="png", dpi=100)
        import_pyplot().close(figure)
        parts.append(f"![{section.title}]({stem}.png)")
    return "\n\n".join(parts)


def _markdown(grid: Grid) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in grid]
    return "\n".join([lines[0], "|" + "---|" * len(grid[0]), *lines[1:]])

"""Write a saved run into the marked parts of the performance page, and draw its chart."""

import argparse
import re
from pathlib import Path

from . import chart
from .environments import ROOT
from .groups import classify, cluster, compare, elastic, patterns, search, short
from .results import Run

CPU_NAMES = {"native": "Native", "avx2": "AVX2 only", "generic": "Generic"}
ENVIRONMENT_NAMES = {"native": "warpseek", "peers": "Peers", "ucr": "UCR Suite"}
WEAKEST_SEARCHES = 8
CHART = "images/performance.png"
HEADLINES = [
    ("DTW search", "the UCR Suite", search.DTW_WHOLE),
    ("DTW search, short queries", "the UCR Suite", short.DTW),
    ("Euclidean search", "the UCR Suite", search.EUCLIDEAN),
    ("All pairs under DTW, one channel", "the best of aeon, dtaidistance and tslearn", compare.ONE_CHANNEL),
    ("All pairs under WDTW and edit distances", "the best peer", elastic.NAMED),
    ("Euclidean matrix profile", "STUMPY", patterns.FASTER["Euclidean profile"]),
    ("Three discords under DTW", "STUMPY's Euclidean profile", patterns.FASTER["DTW discords"]),
    ("1-NN under DTW, one channel", "aeon", classify.ONE_CHANNEL),
    ("k-means under DTW", "tslearn", cluster.TSLEARN),
]


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def listed(facts):
    return ", ".join(f"{name} {value}" for name, value in facts.items())


def headlines(run):
    measured = {target: cpus for group in run.groups.values() for target, cpus in group.by_target().items()}
    rows = [
        [job, peer] + [target.show(target.figure(cpus[cpu])) if cpu in cpus else "" for cpu in ("native", "avx2")]
        for job, peer, target in HEADLINES
        if (cpus := measured.get(target))
    ]
    return table(["On one core", "Against", CPU_NAMES["native"], CPU_NAMES["avx2"]], rows)


def setup(run):
    minutes = sum(group.seconds for group in run.groups.values()) / 60
    subset = ", **the quick subset only**" if run.quick else ""
    rows = [
        ["Run", f"{run.date}, seed {run.seed}, {minutes:.0f} minutes{subset}"],
        ["Machine", "{cpu} with {vectors}, {cores} cores, {memory}, {system}".format(**run.hardware)],
        *([title, listed(run.versions[name])] for name, title in ENVIRONMENT_NAMES.items() if name in run.versions),
    ]
    return table(["", ""], rows)


def figure_cell(target, cases):
    if not cases:
        return ""
    figure = target.figure(cases)
    verdict = {"met": ", met", "missed": ", **missed**", "": ""}[target.verdict(figure)]
    return target.show(figure) + verdict


def basis(target, cases):
    return "1" if len(cases) == 1 else f"{'worst' if target.summary == 'worst' else 'mean'} of {len(cases)}"


def group_section(name, group):
    used = [cpu for cpu in CPU_NAMES if any(case.cpu == cpu for case in group.cases)]
    rows = [
        [target.name, basis(target, next(iter(cpus.values()))), target.goal()]
        + [figure_cell(target, cpus.get(cpu)) for cpu in used]
        for target, cpus in group.by_target().items()
    ]
    header = ["Measure", "Cases", "Target", *(CPU_NAMES[cpu] for cpu in used)]
    parts = [f"### {group.title} (`{name}`)", table(header, rows), *(f"Skipped: {what}." for what in group.skipped)]
    return "\n\n".join(parts)


def targets(run):
    return "\n\n".join(group_section(name, group) for name, group in run.groups.items())


def weakest_searches(run):
    cases = chart.DTW.worst_first(run.groups["search"].by_target()[chart.DTW]["native"])[:WEAKEST_SEARCHES]
    rows = [[case.name, chart.DTW.show(case.value), case.note] for case in cases]
    return table(["DTW search", "Against `ucrdtw`", "Its time / ours"], rows)


def weakest_others(run):
    """The worst case of each target, on any CPU, where that case falls short."""
    rows = []
    for group in run.groups.values():
        for target in group.by_target():
            case = target.worst_first([case for case in group.cases if case.target == target])[0]
            if target.verdict(case.value) == "missed":
                rows.append([target.name, target.goal(), case.name, CPU_NAMES[case.cpu], target.show(case.value)])
    return table(["Measure", "Target", "Worst case", "CPU", "Figure"], rows) if rows else "There is none."


PARTS = {
    "headlines": headlines,
    "chart": lambda _: f"![The speed of each search in the grid, as a multiple of the UCR Suite's]({CHART})",
    "setup": setup,
    "targets": targets,
    "weakest-searches": weakest_searches,
    "weakest-others": weakest_others,
}


def fill(page, run):
    """The page with each part between `<!-- NAME -->` and `<!-- /NAME -->` written afresh."""
    for name, write in PARTS.items():
        marked = re.search(f"<!-- {name} -->(.*)<!-- /{name} -->", page, re.DOTALL)
        if marked is None:
            raise ValueError(f"the page has no part marked {name}")
        page = f"{page[: marked.start(1)]}\n\n{write(run)}\n\n{page[marked.end(1) :]}"
    return page


def combine(runs):
    """The first run, with any group that a later one measured again replaced."""
    run, *others = runs
    for other in others:
        if (other.seed, other.quick, other.hardware) != (run.seed, run.quick, run.hardware):
            raise ValueError("the runs differ in their seed, subset or hardware")
        run.groups |= other.groups
        run.versions |= other.versions
    if broken := [name for name, group in run.groups.items() if group.failures or group.seconds is None]:
        raise ValueError(f"these groups failed or did not finish: {', '.join(broken)}")
    if "search" not in run.groups:
        raise ValueError("the chart needs the search group")
    run.groups = {"search": run.groups["search"]} | run.groups
    return run


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.report", description=__doc__)
    default = [ROOT / "build" / "bench.json"]
    parser.add_argument("runs", nargs="*", type=Path, default=default, help="saved runs; later ones replace groups")
    parser.add_argument("--page", type=Path, default=ROOT / "docs" / "performance.md")
    options = parser.parse_args()
    try:
        run = combine([Run.load(path) for path in options.runs])
        options.page.write_text(fill(options.page.read_text(encoding="utf-8"), run), encoding="utf-8")
    except (OSError, ValueError) as error:
        parser.error(str(error))
    chart.draw(run.groups["search"], options.page.parent / CHART)


if __name__ == "__main__":
    main()

"""All of the MDC-DTW paper's experiments, at one of two sizes."""

from collections.abc import Callable
from pathlib import Path

from ...plots.figures import import_pyplot
from ..journal import open_journals
from ..report import Section, write_report
from .alignment import alignment
from .archive import SEED, SOURCES, Archive, Cap
from .classification import FOLDS, FORERUNNERS, TABLE_ONE, TABLE_TWO, classify
from .timing import timing

METHOD = f"""\
Accuracies are percentages: means of {FOLDS} stratified folds (seed {SEED}) of each set's training and test cases
pooled, with no normalisation, and no window except LBM's. Each row's best, before rounding, is in bold.
All methods see the same folds, and learn or tune on the training folds alone.
MDC5 is MDC-DTW with L = 5, and MDe is MDe-DTW. The letter d scores a path on descriptors, and v on values.
A tie counts as a win for MDC-DTW. The claim on Table I holds if on each set it does for some L and score.
Trailing slightly means by 3 points at most. A claim on Table II holds if it does under either score, and holds in part
if it does on half of its sets. The order of paths holds in part if MDC-DTW's is still the nearest."""

# The learned metrics and SC-DTW's 60 features cost many times what a plain measure does.
CAPS = (Cap(cases=11_000, samples=140_000), Cap(cases=2000, samples=80_000), Cap(cases=1200, samples=60_000))
QUICK_CAP = Cap(cases=50, samples=2000)
QUICK_SETS = ("JapaneseVowels", "RacketSports", "LP1", "LP2", "GunPoint", "ItalyPowerDemand")


def reproduce(
    folder: Path, data: Path | None = None, *, quick: bool = False, announce: Callable[[str], None] = lambda _: None
) -> Path:
    """Run what `folder` does not hold yet, write the tables and figures there, and return the report's path."""
    import_pyplot()  # Fails now rather than after the work, as does a set that cannot be read.
    archive, tables, absent = Archive(data), [], []
    for table, cap in zip((TABLE_ONE, TABLE_TWO, FORERUNNERS), CAPS, strict=True):
        names = [name for name in table.sets if name in QUICK_SETS or not quick]
        pools = {name: archive.pool(name, QUICK_CAP if quick else cap) for name in names}
        tables.append((table, [pool for pool in pools.values() if pool]))
        absent += [name for name, pool in pools.items() if not pool and name not in absent]

    results, timings = open_journals(folder, "mdc", announce)
    sections = [alignment(results, seeds=10 if quick else 500)]
    sections += [classify(results, table, pools) for table, pools in tables if pools]
    sections.append(timing(timings, (2, 8, 32), 0.01) if quick else timing(timings, (2, 4, 8, 16, 32, 64), 0.3))
    if absent:
        advice = f"To classify {', '.join(absent)}, get them and name their folder with --data. {SOURCES}"
        announce(advice)
        sections.append(Section("absent", "Sets that were not found", advice, [], []))
    title = "MDC-DTW, reproduced" + (" in a quick run, too small to judge the paper by" if quick else "")
    return write_report(folder, "mdc", title, METHOD, sections)

"""All of the UCR Suite's experiments, at one of two sizes."""

from collections.abc import Callable
from pathlib import Path

from ...plots.figures import import_pyplot
from ..journal import open_journals
from ..report import write_report
from . import bounds, speed
from .trials import STRATA, WINDOW

METHOD = f"""\
Queries and series are independent random walks, and DTW's window is {WINDOW:.0%}, rounded down.
Times are processor time on one thread.
† is estimated from {STRATA} evenly spaced stretches, each scanned from the best so far that a whole scan has there.
‡ is projected in proportion from the longest series that was run.
Every whole scan found the same match as `warpseek.search`.
A claimed speed-up holds if ours is at least half of it, and holds in part if it is still a speed-up. Doubling means
1.5× or more, linear allows a fifth more, nearly every window means 95%, and nearly the best a correlation over 0.95.
Those on doubling and on the order hold in part if they do in any one case."""


def reproduce(folder: Path, *, quick: bool = False, announce: Callable[[str], None] = lambda _: None) -> Path:
    """Run what `folder` does not hold yet, write the tables and figures there, and return the report's path."""
    import_pyplot()  # Fails now rather than after the work.
    results, timings = open_journals(folder, "ucr", announce)
    if quick:
        sections = [
            speed.by_series_length(timings, (20_000, 200_000), seeds=1, budget=0.02),
            speed.by_query_length(timings, 100_000, (16, 64, 256), seeds=1, budget=0.02),
            speed.removals(timings, 100_000, (128,), seeds=1),
            bounds.pruning(results, 100_000, (16, 64, 256), seeds=2),
            bounds.tightness(timings, 500, seeds=2),
            bounds.ordering(results, 5000, seeds=2),
        ]
    else:
        sections = [
            speed.by_series_length(timings, (10**6, 10**7), seeds=8, budget=0.4),
            speed.by_query_length(timings, 20_000_000, (16, 64, 256, 1024, 4096), seeds=8, budget=0.3),
            speed.removals(timings, 10**6, (128, 512), seeds=10),
            bounds.pruning(results, 10**6, (16, 32, 64, 128, 256, 512, 1024), seeds=10),
            bounds.tightness(timings, 2000, seeds=20),
            bounds.ordering(results, 50_000, seeds=20),
        ]
    title = "The UCR Suite, reproduced" + (" in a quick run, too small to judge the paper by" if quick else "")
    return write_report(folder, "ucr", title, METHOD, sections)

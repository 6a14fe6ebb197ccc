"""What became of a search's windows."""

from dataclasses import dataclass
from typing import Self

from ..inputs.arrays import Integers
from .scanner import STAGES


@dataclass(frozen=True)
class Stats:
    """Each of the `windows` was skipped, pruned by one stage, or judged. `print` gives a report.

    How they divide between the stages and the judge depends on the threads and blocks. The matches never do.
    """

    samples: int
    windows: int
    skipped: int
    """Those that hold a gap, overlap an ignored span or span a pause."""
    pruned: dict[str, int]
    """By stage, cheapest first."""
    judged: int
    """Those whose exact distance was computed."""

    @classmethod
    def of(cls, samples: int, counts: Integers) -> Self:
        skipped, *pruned, judged = counts.tolist()
        return cls(
            samples, skipped + sum(pruned) + judged, skipped, dict(zip(STAGES[1:], pruned, strict=False)), judged
        )

    def __str__(self) -> str:
        rows = {"skipped": self.skipped, **{f"pruned by {s}": n for s, n in self.pruned.items()}, "judged": self.judged}
        names, numbers = max(map(len, rows)), len(f"{self.windows:,}")
        lines = [f"  {name:<{names}}  {n:>{numbers},}  {n / (self.windows or 1):7.2%}" for name, n in rows.items()]
        return "\n".join([f"{self.windows:,} windows in {self.samples:,} samples", *lines])

"""What became of a search's windows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from ..inputs.arrays import Integers
from ..inputs.errors import Option
from ..inputs.names import counted
from ..kernels.window_filter.state import STAGES


@dataclass(frozen=True)
class Stats:
    """Each of the `windows` was skipped, pruned by one stage, or judged. `print` gives a report.

    How they divide between the stages and the judge depends on the threads and blocks. The matches never do.
    """

    samples: int
    windows: int
    skipped: int
    """Those that hold a gap, overlap an ignored span, span a pause or have an amplitude out of range."""
    pruned: dict[str, int]
    """By stage, cheapest first."""
    judged: int
    """Those whose exact distance was computed."""
    pauses: int = 0
    """The pauses in time that were found."""
    ignored: int = 0
    """Those of the skipped windows that overlap an ignored span."""
    out_of_amplitude: int = 0
    """Those of the skipped windows that only `amplitude` ruled out."""

    @classmethod
    def of(cls, samples: int, counts: Integers, pauses: int = 0, ignored: int = 0) -> Self:
        """`counts` is a row of `Plan.new_counts`."""
        skipped, *pruned, judged = counts[: len(STAGES)].tolist()
        windows, out_of_amplitude = skipped + sum(pruned) + judged, int(counts[len(STAGES) :].sum())
        by_stage = dict(zip(STAGES[1:], pruned, strict=False))
        return cls(samples, windows, skipped, by_stage, judged, pauses, ignored, out_of_amplitude)

    def remark(self, spell: Callable[[Option], str] = str) -> str:
        """What to tell the user if gaps and pauses cost over a tenth of the windows, and otherwise nothing."""
        lost, wanted = self.skipped - self.ignored - self.out_of_amplitude, self.windows - self.ignored
        if 10 * lost <= wanted:
            return ""
        said = f"{lost / wanted:.0%} of the windows were skipped for gaps"
        fill = f"{spell(Option('fill', 3))} interpolates up to 3 missing samples"
        if not self.pauses:
            return f"{said}: {fill}."
        spans = f"{spell(Option('max_gap', None))} lets a match span a pause"
        return f"{said} or for {counted(self.pauses, 'pause')}: {fill}, and {spans}."

    def __str__(self) -> str:
        rows = {"skipped": self.skipped, **{f"pruned by {s}": n for s, n in self.pruned.items()}, "judged": self.judged}
        names, numbers = max(map(len, rows)), len(f"{self.windows:,}")
        lines = [f"  {name:<{names}}  {n:>{numbers},}  {n / (self.windows or 1):7.2%}" for name, n in rows.items()]
        pauses = f", with {counted(self.pauses, 'pause')}" if self.pauses else ""
        return "\n".join([f"{self.windows:,} windows in {self.samples:,} samples{pauses}", *lines])

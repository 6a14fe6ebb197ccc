"""The one place that builds a scanner."""

from collections.abc import Iterable
from typing import Protocol

from ..inputs.arrays import Doubles, Integers
from ..inputs.sources import Chunk
from .plan import Plan
from .scanner import Ranked, Scanner
from .shared_scanner import SharedScanner


class RankingScanner(Protocol):
    """Turns one thread's blocks into the windows that each ranking's selector needs."""

    def candidates(
        self, chunk: Chunk, offset: int, count: int, breaks: Integers | None, thresholds: Doubles
    ) -> Iterable[Ranked]:
        """As `Scanner.scan`, with a threshold for each ranking, and rows in place of starts and distances."""

    def take_counts(self) -> Integers:
        """For each ranking, how many windows each stage has dealt with since the last call."""

    def peek_counts(self) -> Integers:
        """The same, without starting again from zero."""


def make_scanner(plan: Plan, expected_windows: int = 0) -> RankingScanner:
    """`expected_windows` is the size of the whole search, if known."""
    return Scanner(plan, expected_windows) if plan.overlap is None else SharedScanner(plan, expected_windows)

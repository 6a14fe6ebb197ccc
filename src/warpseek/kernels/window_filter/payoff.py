"""Optional stages are used only while they pay: on noise most bounds discard nothing, and on smooth signals nearly all.

A stage is credited with the cycles that it saves later stages, and charged its own. While its credit is negative it
is skipped. Each skip gives a little back, so it is tried again now and then. Skipping a bound changes no result.
"""

from ..jit import kernel
from .state import Payoff

RETRY_SHARE = 1 / 32
MOST_CREDIT = 100_000.0
MOST_TRIES = 8
"""Beyond MOST_CREDIT, a stage may hold the cost of so many tries, since one try of a long query can cost more."""


@kernel(inline=True)
def is_worth_trying(payoff: Payoff, units: int) -> bool:
    """Whether the stage should take these windows or runs."""
    if payoff.credit >= 0.0:
        return True
    payoff.credit += RETRY_SHARE * payoff.unit_cycles * units
    return False


@kernel(inline=True)
def record_payoff(payoff: Payoff, units: int, cycles: float, saved: float) -> None:
    """Credit is capped, so that a stage is soon dropped when the signal changes."""
    payoff.credit = min(payoff.credit + saved - cycles, MOST_CREDIT + MOST_TRIES * cycles)
    payoff.unit_cycles += 0.25 * (cycles / units - payoff.unit_cycles)

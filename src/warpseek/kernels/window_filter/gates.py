"""Optional stages run only while they pay: on noise most bounds discard nothing, and on smooth signals nearly all.

A stage earns the cycles that it saves later stages and spends its own. In debt it is skipped, and tried again now and
then. No gate can change a result.
"""

from ..jit import kernel
from .state import Gate

RETRY_SHARE = 1 / 32
MOST_CREDIT = 100_000.0


@kernel(inline=True)
def is_open(gate: Gate, units: int) -> bool:
    """Whether the stage should take these windows or runs."""
    if gate.credit >= 0.0:
        return True
    gate.credit += RETRY_SHARE * gate.unit_cycles * units
    return False


@kernel(inline=True)
def settle(gate: Gate, units: int, cycles: float, saved: float) -> None:
    gate.credit = min(gate.credit + saved - cycles, MOST_CREDIT + 8 * cycles)
    gate.unit_cycles += 0.25 * (cycles / units - gate.unit_cycles)

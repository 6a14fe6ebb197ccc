"""The filter's entry point, which alternates between its two halves without the GIL for as long as it can."""

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from .refine import refine
from .scan import NewBlock, begin_block, scan_tiles
from .state import Work

BUSY, SURVIVORS, DONE = range(3)
"""Why `filter_block` returned: it has run long enough, survivors must be judged now, or the block is finished."""
SAME_BLOCK: NewBlock = (0, 0, 0, 0, 0)


@kernel
def filter_block(address: int, skips: Integers, thresholds: Doubles, block: NewBlock, many_channels: int | None) -> int:
    """Go on through `Work.block` for some tens of milliseconds, lowering `thresholds` where that is safe.

    Any `block` but SAME_BLOCK is begun first. `many_channels` is the count of channels, or None for one, which then
    gets a faster kernel of its own.
    """
    work, spent = Work(address), 0
    if block[0]:
        begin_block(work, skips, block)
    while spent < work.cycles_a_call:
        if not work.pool.count:
            work.block.has_more = scan_tiles(work, skips, thresholds)
            spent += work.spent + 1
        if work.pool.count:
            if not refine(work, thresholds, many_channels):
                return BUSY
            spent, work.pool.count = spent + work.spent, 0
        if not work.block.has_more:
            return DONE
        if work.survivors.is_full or not work.holds_back:
            return SURVIVORS
    return BUSY

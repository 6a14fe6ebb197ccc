"""Greedy selection among one query's windows, in one pass and in constant time for each.

Call a sequence of windows a chain if each is strictly better than the one before and starts less than `exclusion` after
it. A window that comes within `exclusion` of a chain's last link without beating it can never be taken: whichever
links are taken, one of them is both better and too near. So only the chain is kept. Once `exclusion` starts have
passed with nothing better, its last link is a match, and so is each link that then keeps its distance, going back.
"""

from ..inputs.arrays import Integers
from .jit import kernel

START, DISTANCE, STAMP, STOP, QUERY, SCORE, AMPLITUDE, SHARED_COLUMNS = range(8)
"""The columns of a table of windows. One query's table has only the first three, as it needs no others.

STAMP is the start's time. Floats are held as their bits, which order as they do since none is negative.
"""


@kernel(inline=True)
def _copy_row(table: Integers, source: int, target: int) -> None:
    for column in range(3):
        table[target, column] = table[source, column]


@kernel(inline=False)
def _settle(table: Integers, settled: int, held: int, exclusion: int) -> int:
    """Replace the chain in rows `settled` to `held` by its matches, and return the new count of settled rows."""
    taken = held - 1
    for link in range(held - 2, settled - 1, -1):
        if table[taken, START] - table[link, START] >= exclusion:
            taken -= 1
            _copy_row(table, link, taken)
    for row in range(taken, held):
        _copy_row(table, row, settled + row - taken)
    return settled + held - taken


@kernel
def absorb(table: Integers, settled: int, held: int, windows: Integers, stop: int, exclusion: int) -> tuple[int, int]:
    """Take in the next `windows`, rows in order of start, beyond which no window starts before `stop`.

    `table` holds matches in its first `settled` rows, the chain from there to row `held`, and room for every window.
    Returns the new `settled` and `held`.
    """
    count = len(windows)
    for row in range(count + 1):
        start = windows[row, START] if row < count else stop
        if held > settled and start - table[held - 1, START] >= exclusion:
            settled = held = _settle(table, settled, held, exclusion)
        if row < count and (held == settled or windows[row, DISTANCE] < table[held - 1, DISTANCE]):
            for column in range(3):
                table[held, column] = windows[row, column]
            held += 1
    return settled, held

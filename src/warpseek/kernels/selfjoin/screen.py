"""A float32 pass ahead of `diagonals`, for one z-normalised channel, which finds the few patches that are worth it.

A cost is 2m(1 − correlation), so a threshold is a least correlation. A patch is PATCH rows of LANES diagonals, and is
passed on if any of its pairs comes within the margin of the least correlation that any of its windows would accept.

The margin, with u = 2⁻²⁴: a step rounds the product by u of the two norms' product, and each of its two terms by 5u of
itself. By the Cauchy-Schwarz inequality, the sum of those along a diagonal is within u·A·B, where A² sums
norm² + 5(entering² + leaving²) over the rows so far, and B² does over the columns. A window's *drift* is that root
over its own norm. It is large in the calm after a burst, where patches are then passed on for float64 to settle.
"""

import numpy as np

from ...inputs.arrays import Doubles
from ..jit import kernel
from ..lanes import Lanes, align_stack, bits, highest, load, maximum, minimum, multiply_add, splat, to_single
from ..structs import Singles, Struct, advance
from .diagonals import first_products, follow_diagonals, product_error
from .moments import LANES
from .state import Candidates, Series

PATCH = 2 * LANES
"""The rows of a patch, and the diagonals that are screened together. Both begin at multiples of it."""
MOST_ROWS = 62 * PATCH
"""So that a bit for each patch fits in an integer."""


class Screen(Struct):
    """A one-channel `Series` in float32, shared by all threads."""

    gain: float  # What the samples were multiplied by, to suit float32's range.
    entering: Singles
    leaving: Singles
    norms: Singles  # Infinite for a barred window, which then never passes.
    drifts: Doubles  # The largest among each PATCH windows.
    thresholds: Doubles  # At least the largest among each PATCH windows.


@kernel(inline=True)
def _refresh_thresholds(series: Series, screen: Screen, first: int, stop: int) -> None:
    for group in range(first // PATCH, (stop - 1) // PATCH + 1):
        screen.thresholds[group] = highest(load(series.thresholds, group * PATCH, PATCH))


@kernel(inline=True)
def _screen_rows(screen: Screen, i: int, j: int, correlation: float, products: Lanes) -> tuple[Lanes, int]:
    """Go PATCH steps on from the pairs at (i, j). Returns the products there, and the lanes that passed on the way."""
    least, needed = splat(np.inf, products), np.float32(correlation)
    entering, leaving, norms = screen.entering, screen.leaving, screen.norms
    for step in range(PATCH):
        row, column = i + step, j + step
        # `products` is kept negated, so that its shortfall takes one instruction.
        least = minimum(multiply_add(load(norms, column, least), norms[row] * needed, products), least)
        left = load(leaving, column + 1, least) * leaving[row + 1]
        products += multiply_add(load(entering, column + 1, least), -entering[row + 1], left)
    return products, bits(least <= 0.0)


@kernel(inline=False)
def _rescreen_rows(series: Series, screen: Screen, i: int, j: int, margin: float, products: Lanes) -> int:
    """`_screen_rows` with the thresholds of each pair's own two windows, which is slower and lets far fewer pass."""
    least, slope, most = splat(np.inf, products), np.float32(-0.5 / series.length), np.float32(1.0 - margin)
    entering, leaving, norms = screen.entering, screen.leaving, screen.norms
    for step in range(PATCH):
        row, column = i + step, j + step
        needed = multiply_add(
            maximum(to_single(load(series.thresholds, column, least)), series.thresholds[row]), slope, most
        )
        least = minimum(multiply_add(load(norms, column, least) * norms[row], needed, products), least)
        left = load(leaving, column + 1, least) * leaving[row + 1]
        products += multiply_add(load(entering, column + 1, least), -entering[row + 1], left)
    return bits(least <= 0.0)


@kernel(inline=True)
def _screen_diagonals(series: Series, screen: Screen, top: int, rows: int, diagonal: int) -> tuple[int, int]:
    """A bit for each patch that passes, from the top down: in the first LANES diagonals, and in the next."""
    share = 2.0**-23 + product_error(series.length, rows)
    products = first_products(series, top, top + diagonal, splat(0.0, PATCH))
    singles = to_single(products * splat(-screen.gain, products) * screen.gain)
    near = far = 0
    for patch in range((rows + PATCH - 1) // PATCH):
        i = top + patch * PATCH
        row, column = i // PATCH, (i + diagonal) // PATCH
        threshold = max(screen.thresholds[row], screen.thresholds[column], screen.thresholds[column + 1])
        drift = screen.drifts[row] * max(screen.drifts[column], screen.drifts[column + 1])
        margin, before = share * (drift + 16.0), singles
        correlation = 1.0 - threshold / (2 * series.length) - margin
        singles, lanes = _screen_rows(screen, i, i + diagonal, correlation, singles)
        if not margin < 1.0:
            lanes = -1
        elif lanes or correlation <= 0.0:
            lanes = _rescreen_rows(series, screen, i, i + diagonal, margin, before)
        near |= (lanes & (2**LANES - 1) != 0) << patch
        far |= (lanes >> LANES != 0) << patch
    return near, far


@kernel
def screen_diagonals(
    address: int, results: int, top: int, bottom: int, diagonal: int, stop: int, sums: Doubles, screening: int
) -> int:
    """As `join_diagonals`, through the `Screen` at the last address. `top` and `diagonal` are multiples of PATCH."""
    align_stack()
    series, found, screen = Series(address), Candidates(results), Screen(screening)
    while diagonal < stop and found.count < found.enough:
        rows = min(bottom, series.count - diagonal) - top
        passed = _screen_diagonals(series, screen, top, rows, diagonal)
        for half in range(2):
            patches, offset, first = passed[half], diagonal + half * LANES, 0
            while patches:
                count = 0
                while patches >> count & 1:  # Consecutive patches share their first products.
                    count += 1
                if count:
                    i, height = top + first * PATCH, min(count * PATCH, rows - first * PATCH)
                    follow_diagonals(series, found, i, height, offset, advance(sums, 0))
                    _refresh_thresholds(series, screen, i, i + height)
                    _refresh_thresholds(series, screen, i + offset, i + offset + height + LANES)
                patches, first = patches >> (count + 1), first + count + 1
        diagonal += PATCH
    return diagonal

"""The first stage: LB_Kim's end cells and LB_Keogh between them, for a register of training cases at a time."""

import numpy as np

from ..bounds import excursion, fill_envelope
from ..jit import kernel
from ..lanes import Lanes, bits, gather_four, load, lowest, maximum, minimum, multiply_add, select, splat, store
from ..structs import Singles, advance
from .state import LANES, Packs, Rounded, Sifting, ceiling_of, floor_of, margins

# Under a wide band LB_Keogh is mostly 0, and a little of the unwarped cost orders the cases far better.
UNWARPED_SHARE = 1 / 16


@kernel
def fill_packs(cases: Rounded, channels: int, packs: Packs) -> None:
    """The packs' values need 4 × LANES elements of slack."""
    values, starts = advance(cases.values, 0), advance(cases.starts, 0)
    for pack in range(len(packs.starts) - 1):
        first, body = pack * LANES, packs.starts[pack] + channels * LANES
        for case in range(first, first + LANES):
            last = starts[case] + (int(cases.lengths[case]) - 1) * channels
            for channel in range(channels):
                packs.values[packs.starts[pack] + channel * LANES + case - first] = values[last + channel]
        for shift in range(0, (packs.starts[pack + 1] - body) // LANES, 4):
            rows = gather_four(advance(values, shift), advance(starts, first), LANES)
            for k in range(4):
                store(packs.values, body + (shift + k) * LANES, rows[k])


@kernel(inline=True)
def envelop(work: Sifting, shortest: int, longest: int) -> None:
    """One envelope of the query that holds for training cases of all these lengths."""
    reach = work.radius + max(0, longest - work.length), work.radius + max(0, work.length - shortest)
    fill_envelope(work.lower, work.upper, work.query, work.length, work.channels, reach, longest)


@kernel(inline=True)
def cell_cost(samples: Singles, point: Singles, channels: int) -> Lanes:
    cost = splat(np.float32(0), LANES)
    for channel in range(channels):
        gap = load(samples, channel * LANES, LANES) - point[channel]
        cost = multiply_add(gap, gap, cost)
    return cost


@kernel(inline=True)
def row_bound(work: Sifting, samples: Singles, row: int, channels: int) -> Lanes:
    """LB_Keogh's term for one sample of each lane."""
    cost = splat(np.float32(0), LANES)
    for channel in range(channels):
        place = row * channels + channel
        gap = excursion(load(samples, channel * LANES, LANES), work.lower[place], work.upper[place])
        cost = multiply_add(gap, gap, cost)
    return cost


@kernel(inline=True)
def inner_costs(work: Sifting, body: Singles, rows: int, lasts: Lanes, channels: int) -> tuple[Lanes, Lanes]:
    """LB_Keogh and the unwarped cost, over the rows between each lane's first and its last."""
    keogh = unwarped = splat(np.float32(0), LANES)
    for row in range(1, rows - 1):
        samples, inside = advance(body, row * channels * LANES), lasts > row
        point = advance(work.query, min(row, work.length - 1) * channels)
        keogh += select(inside, row_bound(work, samples, row, channels), 0.0)
        unwarped += select(inside, cell_cost(samples, point, channels), 0.0)
    return keogh, unwarped


@kernel(inline=True)
def unwarped_cost(work: Sifting, body: Singles) -> Lanes:
    """The cost between the first row and the last, for lanes as long as the query. Two sums overlap their additions."""
    first, stop = work.channels, (work.length - 1) * work.channels
    even = odd = splat(np.float32(0), LANES)
    for place in range(first, stop - 1, 2):
        gap = load(body, place * LANES, LANES) - work.query[place]
        other = load(body, (place + 1) * LANES, LANES) - work.query[place + 1]
        even, odd = multiply_add(gap, gap, even), multiply_add(other, other, odd)
    if stop > first and (stop - first) % 2:
        even += cell_cost(advance(body, (stop - 1) * LANES), advance(work.query, stop - 1), 1)
    return even + odd


@kernel(inline=True)
def screen(work: Sifting, pack: Singles, rows: int, first: int, rigid: bool) -> None:
    """Raise the floors of the pack whose first case is `first`, and guess how near each of its cases is.

    `rigid` says that the envelope is the query itself, which makes LB_Keogh the unwarped cost.
    """
    floors, lengths, channels = load(work.floors, first, LANES), load(work.lengths, first, LANES), work.channels
    wanted = floors <= work.limit
    if not bits(wanted):
        store(work.guesses, first, splat(np.inf, floors))
        return
    body = advance(pack, channels * LANES)
    if rigid:
        keogh = unwarped = unwarped_cost(work, body)
    elif channels == 1:
        keogh, unwarped = inner_costs(work, body, rows, lengths - 1, 1)
    else:
        keogh, unwarped = inner_costs(work, body, rows, lengths - 1, channels)
    head = select(lengths > 1, cell_cost(body, work.query, channels), 0.0)
    tail = cell_cost(pack, advance(work.query, (work.length - 1) * channels), channels)
    relative, absolute = margins(work, lengths, load(work.peaks, first, LANES))
    store(work.bounds, first, keogh + tail)
    store(work.floors, first, maximum(floor_of(head + keogh + tail, relative, absolute), floors))
    store(work.guesses, first, select(wanted, head + keogh + tail + unwarped * UNWARPED_SHARE, np.inf))
    if work.tightens and work.count == 1:  # At equal lengths the unwarped cost is that of a path.
        ceilings = ceiling_of(head + unwarped + tail, relative, absolute)
        work.limit = lowest(minimum(select(wanted & (lengths == work.length), ceilings, np.inf), work.limit))

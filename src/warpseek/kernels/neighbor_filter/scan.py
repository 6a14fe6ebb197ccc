"""The sieve's driver: screen every training case, then warp those that are left, the most promising first."""

import numpy as np

from ...inputs.arrays import Integers
from ..jit import kernel
from ..lanes import align_stack, bits, first_bit, lane, load, lowest, minimum, select, splat, store
from ..structs import Singles, advance
from .pruned_dtw import warp
from .screen import envelop, screen
from .state import LANES, Packs, Rounded, Sifting, ceiling_of, cutoff_of, floor_of, margins

RANK_RATIO = 1.25  # Guesses within this ratio count as equal, which spares a sort.
ABOVE = 1 + 2.0**-10  # Lifts the floor of an abandoned case clear of the limit.


@kernel(inline=True)
def enqueue(work: Sifting, first: int, stop: int, least: float) -> tuple[int, float]:
    """Queue the open cases whose guesses are about `least`. Returns how many, and the least guess that is left."""
    size, others = 0, splat(np.float32(np.inf), LANES)
    for pack in range(first, stop, LANES):
        guesses = select(load(work.floors, pack, LANES) <= work.limit, load(work.guesses, pack, LANES), np.inf)
        chosen = guesses <= least * RANK_RATIO
        guesses = select(chosen, np.inf, guesses)
        store(work.guesses, pack, guesses)
        others = minimum(others, guesses)
        mask = bits(chosen)
        while mask:
            work.queue[size] = pack + first_bit(mask)
            size += 1
            mask &= mask - 1
    return size, lowest(others)


@kernel(inline=True)
def admit(work: Sifting, ceiling: float) -> None:
    place = work.count - 1
    if ceiling < work.ceilings[place]:
        while place and work.ceilings[place - 1] > ceiling:
            work.ceilings[place] = work.ceilings[place - 1]
            place -= 1
        work.ceilings[place] = ceiling
        if work.tightens:
            work.limit = min(work.limit, work.ceilings[work.count - 1])


@kernel(inline=False)
def measure(work: Sifting, size: int) -> None:
    """Warp the batch, and record what that proves. Spare lanes repeat its first case."""
    align_stack()
    facts = work.facts
    for k in range(LANES):
        case = work.batch[k if k < size else 0]
        work.places[k] = work.starts[case]
        facts[k], facts[LANES + k] = work.lengths[case], work.peaks[case]
        facts[2 * LANES + k], facts[3 * LANES + k] = min(work.radii[case], work.radius), work.bounds[case]
    lengths, radii, rest = load(facts, 0, LANES), load(facts, 2 * LANES, LANES), load(facts, 3 * LANES, LANES)
    relative, absolute = margins(work, lengths, load(facts, LANES, LANES))
    beyond = work.limit * ABOVE
    cutoff = cutoff_of(beyond, relative, absolute)
    if work.channels == 1:
        costs = warp(work, lengths, radii, rest, cutoff, 1)
    else:
        costs = warp(work, lengths, radii, rest, cutoff, work.channels)
    floors, ceilings = minimum(floor_of(costs, relative, absolute), beyond), ceiling_of(costs, relative, absolute)
    for k in range(size):
        work.floors[work.batch[k]] = max(work.floors[work.batch[k]], lane(floors, k))
        admit(work, lane(ceilings, k))


@kernel(inline=True)
def measure_open(work: Sifting, first: int, stop: int) -> None:
    size, least = 0, -1.0
    while least < np.inf:
        queued, least = enqueue(work, first, stop, least)
        for place in range(queued):
            work.batch[size] = work.queue[place]
            size += work.floors[work.queue[place]] <= work.limit
            if size == LANES:
                measure(work, size)
                size = 0
    if size:
        measure(work, size)


@kernel
def sift(
    address: int,
    queries: Rounded,
    chosen: Integers,
    radii: Integers,
    cases: Rounded,
    packs: Packs,
    span: tuple[int, int, int, int],
    floors: Singles,
    ceilings: Singles,
    limits: Singles,
) -> None:
    """For each chosen query, raise its row of `floors` over the cases from `span[0]` to `span[1]`.

    A floor ends within rounding of its distance or above the query's limit, and an infinite one leaves its case out.
    `ceilings` and `limits` are lowered in place. The span's cases have lengths from `span[2]` to `span[3]`.
    """
    work = Sifting(address)
    first, stop, shortest, longest = span
    work.values, work.starts = advance(cases.values, 0), advance(cases.starts, 0)
    work.lengths, work.peaks = advance(cases.lengths, 0), advance(cases.peaks, 0)
    for row in range(len(chosen)):
        query = chosen[row]
        work.query, work.length = advance(queries.values, queries.starts[query]), int(queries.lengths[query])
        work.peak, work.radius, work.limit = queries.peaks[query], radii[query], limits[row]
        work.floors = advance(floors, row * floors.shape[1])
        work.ceilings = advance(ceilings, row * work.count)
        envelop(work, shortest, longest)
        rigid = work.radius == 0 and shortest == work.length and longest == work.length
        for pack in range(first // LANES, stop // LANES):
            rows = (packs.starts[pack + 1] - packs.starts[pack]) // (work.channels * LANES) - 1
            screen(work, advance(packs.values, packs.starts[pack]), rows, pack * LANES, rigid)
        if work.warps:
            measure_open(work, first, stop)
        limits[row] = work.limit

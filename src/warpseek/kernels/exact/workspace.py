"""The memory that a sweep works in, and the series that it finds there.

A *table* is a C-ordered array with a row for each sample: the columns that guide the path, then those scored along it.
A *plane* holds one column for several series at once: sample j of lane k is at `j * stride + k`.
"""

from typing import Any, NamedTuple

from ..jit import kernel
from ..structs import advance
from .primitives import CELLS, clip, count_of, given, misalignment, skew_of, tiled


class Form(NamedTuple):
    """What a table's columns are for. A field that is None removes its code from the compiled kernel."""

    guides: int | None
    """How many columns guide the path; None for one whose cost is the whole story, as in plain DTW."""
    context: int | None
    """How many consecutive rows make a descriptor; None for one."""
    scored: int | None
    """How many columns are scored along the path; None if the guides' own cost is the score."""


class Workspace(NamedTuple):
    """Pointers into one zeroed array. Each row has a margin on both sides, which a sweep's ragged edges may touch."""

    costs: Any
    """The accumulated costs in the last row swept, a cell after a cell."""
    scores: Any
    """The scores beside them."""
    planes: Any
    """The planes of the series in the lanes, one for each column of their table."""
    pitch: int
    """From one plane to the next. A register's planes are interleaved, so that a step reads consecutive memory."""
    stride: int
    """From one sample to the next."""
    strip: Any
    """For each column, the other series' samples in the strip being swept, laid out as the cells are."""
    fence: Any
    """For each diagonal, 0 in the lanes whose band holds it and infinity in the others."""
    fence_pitch: int
    """From the even diagonals to the odd ones."""
    terms: Any
    """The squared differences that a context sums."""


@kernel(inline=True)
def layout(
    guides: int, context: int, scored: int, rows: int, columns: int, pairs: int, cells: int
) -> tuple[int, int, int, int, int]:
    """The size of a row of cells, the starts of the fence and the terms, the fence's pitch and the whole size."""
    width, height = guides + scored, cells // pairs
    row = ((columns + context + 2 * height) | 1) * pairs  # Odd sizes spread over the cache's sets.
    fence = ((2 + (width | 1)) * row // cells + 1 + width) * cells  # The strip before it is aligned.
    fence_pitch = ((rows + columns) // 2 + 3 * height) * pairs
    terms = fence + 2 * fence_pitch
    lines = rows * (pairs == 1) + columns + 2 * context + 4 * height
    kept = (context > 1) * (lines * (height + context - 1) + rows) * pairs
    return row, fence, terms, fence_pitch, terms + kept + 16  # With room to reach a cache line.


def workspace_size(form: Form, rows: int, columns: int, pairs: int, cells: int = CELLS) -> int:
    """The elements needed to compare a series of up to `rows` samples with `pairs` series of up to `columns`."""
    return layout(form.guides or 1, form.context or 1, form.scored or 0, rows, columns, pairs, cells)[-1]


@kernel(inline=True)
def carve(memory: Any, form: Form, rows: int, columns: int, part: Any) -> Workspace:
    """Divide zeroed memory of `workspace_size` among lanes like `part`. It serves any number of sweeps."""
    width, pairs, cells = given(form.guides, 1) + given(form.scored, 0), count_of(part), count_of(tiled(part))
    row, fence, terms, fence_pitch, _ = layout(
        given(form.guides, 1), given(form.context, 1), given(form.scored, 0), rows, columns, pairs, cells
    )
    base = advance(memory, misalignment(advance(memory, 0)))
    return Workspace(
        advance(base, cells),
        advance(base, cells + row),
        advance(base, cells + 2 * row),
        row if skew_of(part) else pairs,
        1 if skew_of(part) else (width | 1) * pairs,
        advance(base, fence - width * cells),
        advance(base, fence),
        fence_pitch,
        advance(base, terms),
    )


@kernel(inline=True)
def load_lane(work: Workspace, form: Form, lane: int, table: Any, length: int) -> None:
    """Put a series in one lane. Its guides are extended by their end values, to give every sample a whole context."""
    guides, extra = given(form.guides, 1), given(form.context, 1) - 1
    width = guides + given(form.scored, 0)
    for column in range(width):
        plane = advance(work.planes, column * work.pitch + lane)
        padding = extra * (column < guides)
        for place in range(length + padding):
            plane[place * work.stride] = table[clip(place - (padding >> 1), 0, length - 1) * width + column]


def last_rows(memory: Any, form: Form, rows: int, columns: int) -> Any:
    """A (2, columns) view of the costs and scores in a lone pair's workspace: all that one strip hands to the next."""
    row = layout(1, form.context or 1, 0, rows, columns, 1, CELLS)[0]
    first = -memory.ctypes.data % 64 // memory.itemsize + CELLS
    return memory[first : first + 2 * row].reshape(2, row)[:, :columns]

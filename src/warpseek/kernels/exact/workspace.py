"""The memory that a sweep works in, and the `Form` that tells it what to compute.

A *table* is one series as the kernels read it: a C-ordered array with a row for each sample. Its first columns are the
*guides*, the channels or descriptors whose differences choose the path. Any others are `scored` or `derived`.
A *plane* holds one column of the tables of all the series in the lanes: sample j of lane k is at `j * stride + k`.
"""

from typing import TYPE_CHECKING, NamedTuple

from ...inputs.arrays import Doubles
from ..jit import kernel
from ..lanes import Lanes
from ..structs import Pointer, advance
from .primitives import CELLS, by_types, clip, count_of, declares, given, is_given, misalignment, skew_of

if TYPE_CHECKING:
    from warpseek.kernels.exact.moves import Recurrence
    from warpseek.kernels.exact.region import Region

_TRANSPOSED_AT_ONCE = 8  # Samples of a wide table, so that the rows being read and written stay in the cache.


class Form(NamedTuple):
    """What a table's columns are for, and which recurrence runs over them.

    Numba compiles a kernel for the types of these fields, so one that is None removes its code from the kernel.
    """

    guides: int | None
    """How many columns guide the path; None for one, which has a faster kernel."""
    context: int | None = None
    """How many consecutive rows make a descriptor; None for one."""
    scored: int | None = None
    """How many columns are summed along the guides' path to give the distance; None if the guides' own cost is."""
    derived: int | None = None
    """How many columns the recurrence needs besides the guides, such as the cost of deleting each sample."""
    group: int | None = None
    """How many guides to sum at a time, if they are so many that they overflow the cache; None for all."""
    recurrence: "Recurrence | None" = None
    """What each move costs; None for plain DTW, where each costs the squared difference."""
    region: "Region | None" = None
    """Where a path may go; None for anywhere in the band, from corner to corner."""


class OneChannelMDC(Form):
    """The default MDC on one channel. Its loops are so short that they run much faster once their counts are known."""


with_constants = by_types(
    lambda form: (
        (lambda form: Form(1, 5, 1, None, None, None, None))
        if form.instance_class is OneChannelMDC
        else lambda form: form
    ),
    returns_arrays=True,
)
"""A form's fields as constants of the compiled code, if its class fixes them."""


class Workspace(NamedTuple):
    """Pointers into one zeroed array. Each row has a margin on both sides, which a sweep's ragged edges may touch."""

    costs: Pointer
    """The accumulated costs in the last row swept, with all the lanes of one column together."""
    scores: Pointer
    """The sums of the scored columns along the paths to those cells."""
    planes: Pointer
    """The series in the lanes, in one plane for each column of their tables."""
    pitch: int
    """From one plane to the next. A register's planes are interleaved, so that a step reads consecutive memory."""
    stride: int
    """From one sample to the next."""
    strip: Pointer
    """For each column of x's table, its samples in the strip being swept, laid out for `load_rows`."""
    fence: Pointer
    """For each diagonal, 0 in the lanes whose band holds it and infinity in the others. It is added to local costs."""
    diagonals: Pointer
    """For each diagonal, a number of the recurrence's own, such as WDTW's weight. Laid out as the fence is."""
    fence_pitch: int
    """In both, from the even diagonals to the odd ones."""
    terms: Pointer
    """Local costs that are worked out ahead of their step: those that a context sums, or those of many guides."""
    ends: Pointer
    """The cheapest cells so far at which a path may end. `region.py` has the layout."""


class Layout(NamedTuple):
    """Sizes and starts within a workspace, in elements."""

    row: int
    fence: int
    diagonals: int
    fence_pitch: int
    terms: int
    ends: int
    size: int


@kernel(inline=True)
def lay_out(
    width: int, context: int, grouped: bool, has_diagonals: bool, has_region: bool, rows: int, columns: int, pairs: int
) -> Layout:
    """The layout for tables of `width` columns. Both Python and kernels call it."""
    height = CELLS // pairs
    row = ((columns + context + 2 * height) | 1) * pairs  # Odd sizes spread over the cache's sets.
    fence = ((2 + (width | 1)) * row // CELLS + 1 + width) * CELLS  # The strip before it is aligned.
    fence_pitch = ((rows + columns) // 2 + 3 * height) * pairs
    diagonals = fence + (1 - has_region) * 2 * fence_pitch  # A region computes its fence as it goes.
    terms = diagonals + has_diagonals * 2 * fence_pitch
    lines = rows * (pairs == 1) + columns + 2 * context + 4 * height
    ends = terms + (context > 1) * (lines * (height + context - 1) + rows) * pairs
    ends += grouped * (columns + height + 1) * CELLS
    size = ends + has_region * 3 * CELLS + 16  # With room to reach a cache line.
    return Layout(row, fence, diagonals, fence_pitch, terms, ends, size)


def _layout_of(form: Form, rows: int, columns: int, pairs: int) -> Layout:
    width = (form.guides or 1) + (form.scored or 0) + (form.derived or 0)
    options = form.group is not None, hasattr(form.recurrence, "of_diagonals"), form.region is not None
    return lay_out(width, form.context or 1, *options, rows, columns, pairs)


def workspace_size(form: Form, rows: int, columns: int, pairs: int) -> int:
    """The elements needed to compare a series of up to `rows` samples with `pairs` series of up to `columns`."""
    return _layout_of(form, rows, columns, pairs).size


@kernel(inline=True)
def carve(memory: Doubles, form: Form, rows: int, columns: int, part: Lanes) -> Workspace:
    """Divide zeroed memory of `workspace_size` among lanes like `part`. It serves any number of sweeps."""
    width, pairs = given(form.guides, 1) + given(form.scored, 0) + given(form.derived, 0), count_of(part)
    grouped, has_diagonals = is_given(form.group), declares(form.recurrence, "of_diagonals")
    layout = lay_out(width, given(form.context, 1), grouped, has_diagonals, is_given(form.region), rows, columns, pairs)
    base = advance(memory, misalignment(advance(memory, 0)))
    return Workspace(
        advance(base, CELLS),
        advance(base, CELLS + layout.row),
        advance(base, CELLS + 2 * layout.row),
        layout.row if skew_of(part) else pairs,
        1 if skew_of(part) else (width | 1) * pairs,
        advance(base, layout.fence - width * CELLS),
        advance(base, layout.fence),
        advance(base, layout.diagonals),
        layout.fence_pitch,
        advance(base, layout.terms),
        advance(base, layout.ends),
    )


@kernel(inline=True)
def load_lane(work: Workspace, form: Form, lane: int, table: Pointer, length: int) -> None:
    """Put a series in one lane. Its guides are extended by their end values, to give every sample a whole context."""
    guides, extra = given(form.guides, 1), given(form.context, 1) - 1
    width = guides + given(form.scored, 0) + given(form.derived, 0)
    block = _TRANSPOSED_AT_ONCE if width > _TRANSPOSED_AT_ONCE else length + extra
    for first in range(0, length + extra, block):
        for column in range(width):
            plane = advance(work.planes, column * work.pitch + lane)
            padding = extra * (column < guides)
            for place in range(first, clip(first + block, 0, length + padding)):
                plane[place * work.stride] = table[clip(place - (padding >> 1), 0, length - 1) * width + column]


def _from_base(memory: Doubles) -> Doubles:
    return memory[-memory.ctypes.data % 64 // memory.itemsize :]


def last_rows(memory: Doubles, form: Form, rows: int, columns: int) -> Doubles:
    """A (2, columns) view of the costs and scores in a lone pair's workspace: all that one strip hands to the next."""
    row = _layout_of(form, rows, columns, 1).row
    return _from_base(memory)[CELLS : CELLS + 2 * row].reshape(2, row)[:, :columns]


def ends_in(memory: Doubles, form: Form, rows: int, columns: int) -> Doubles:
    """A view of `Workspace.ends` in a lone pair's workspace."""
    return _from_base(memory)[_layout_of(form, rows, columns, 1).ends :]

"""From clean series to the tables that the exact kernels read, and what sweeping them costs."""

import functools

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.collections import Collection
from ..inputs.memory import require_memory
from ..inputs.options import RAW, Window
from ..kernels.exact.matrices import Cases
from ..kernels.exact.normalization import normalize_cases
from ..kernels.exact.primitives import CELLS
from ..kernels.exact.workspace import Form, OneChannelMDC, workspace_size
from ..measures import Measure

CALL_EFFORT = 10_000_000 * CELLS
"""The most `effort` for one kernel call: some hundredths of a second, so that Ctrl-C is answered."""
LEAST_SHARED_EFFORT = CALL_EFFORT // 20
"""Listed pairs that take less are done before another thread could start on them."""

_MOST_UNGROUPED, _GROUP = 64, 32


def normalized(values: Doubles, offsets: Integers, normalization: int) -> Doubles:
    """Series that lie end to end, as in a `Collection`, each normalised by itself. RAW returns `values` itself."""
    if normalization == RAW:
        return values
    out = np.empty_like(values)
    normalize_cases(values, offsets, normalization, out)
    return out


def tabulate(values: Doubles, offsets: Integers, measure: Measure, normalization: int) -> tuple[Form, list[Doubles]]:
    """The form and the tables of series that lie end to end. The measure's distance is the sum over the tables."""
    values = normalized(values, offsets, normalization)
    if measure.independent:
        return Form(None, region=measure.region), [channel.reshape(-1, 1).copy() for channel in values.T]
    guides = measure.describe(values, offsets)
    with np.errstate(over="ignore"):  # A move whose cost overflows is one that no path of finite cost takes.
        others = [values] if measure.scores_values else measure.derive(values, offsets)
    table = np.ascontiguousarray(np.column_stack((guides, *others)) if others else guides)
    features, extra = guides.shape[1], table.shape[1] - guides.shape[1]
    form = form_of(features, measure.context, extra * measure.scores_values)
    recurrence, region = measure.recurrence(features), measure.region
    if recurrence is not None:
        form = form._replace(recurrence=recurrence, derived=extra or None)
    return form if region is None else Form(*form)._replace(region=region), [table]


def tabulate_series(series: Doubles, measure: Measure, normalization: int) -> tuple[Form, list[Doubles]]:
    if normalization == RAW and measure.is_dtw:  # The commonest call skips even the making of offsets.
        return form_of(series.shape[1], 1, 0), [series]
    offsets = np.array([0, len(series)], dtype=np.int64)
    if measure.is_dtw:
        return form_of(series.shape[1], 1, 0), [normalized(series, offsets, normalization)]
    return tabulate(series, offsets, measure, normalization)


def tabulate_cases(cases: Collection, measure: Measure, window: Window, normalization: int) -> tuple[Form, list[Cases]]:
    """Like `tabulate`, with each case's radius, once every case has proved long enough."""
    lengths = cases.lengths
    measure.require_length(lengths.min(), f"{cases.name}[{lengths.argmin()}]")
    radii = measure.radii(window, lengths)
    form, tables = tabulate(cases.values, cases.offsets, measure, normalization)
    return form, [Cases(table, cases.offsets, radii) for table in tables]


@functools.lru_cache(maxsize=64)
def form_of(guides: int, context: int, scored: int) -> Form:
    """Each kind of form is compiled apart, so only the common ones have kernels of their own for one channel."""
    if context == 1 and not scored:
        return Form(guides if guides > 1 else None, group=_GROUP if guides > _MOST_UNGROUPED else None)
    if (guides, context, scored) == (1, 5, 1):
        return OneChannelMDC(guides, context, scored)
    return Form(guides, context if context > 1 else None, scored or None)


def is_straight(form: Form, radius: int, *lengths: int) -> bool:
    """Whether series of these lengths have a band of one diagonal, and the guides' own cost on it is the score."""
    is_plain = form.context is None and form.scored is None and form.recurrence is None and form.region is None
    return radius == 0 and min(lengths) == max(lengths) and is_plain


def effort(form: Form, rows: int, columns: int, radius: int) -> int:
    """Roughly the arithmetic that one pair takes, in squared differences."""
    span = min(columns, 2 * radius + abs(rows - columns) + 1) + 8
    return rows * span * (1 + (form.guides or 1) + (form.context or 0) + 2 * (form.scored or 0) + (form.derived or 0))


def new_workspace(form: Form, rows: int, columns: int, pairs: int) -> Doubles:
    size = workspace_size(form, rows, columns, pairs)
    if size > 1 << 24:
        require_memory(8 * size, f"Comparing {rows:,} samples with {columns:,}", "Use a shorter context or series.")
    return np.zeros(size)

"""A spreadsheet's rows of totals or means, which would pass for samples or for classes of one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ...inputs.arrays import Doubles
from ...inputs.errors import Option
from ...inputs.sources import Chunk
from ..arrow import to_words
from ..options import is_number
from ..reader import Unclear
from .column import CONVINCING_ROWS, FEW_ROWS
from .hints import hints_at_summary

_SHEET_ROWS, _MOST_ROWS_HELD, _MOST_COLUMNS_HELD = 1 << 20, 1 << 16, 8
_MOST_SUMMARIES = 4
_UNLIKELY, _UNLIKELY_WITHOUT_LABEL = 1e-4, 1e-5


def find_summary(values: Doubles, labels: Sequence[str], *, are_classes: bool) -> int | None:
    """The first row, or one of the last, if it sums up the others and has a word of its own or a blank row above.

    The match must be unlikely by chance, unless the word hints at a summary or labels recur, as classes should. The
    last row needs neither a word nor a blank row if it matches to many digits.
    """
    last = len(values) - 1
    for place in (0, *range(last, max(last - _MOST_SUMMARIES, 1), -1)) if last > 1 else ():
        label, row = labels[place].strip(), values[place]
        is_lone = not is_number(label) and labels.count(labels[place]) == 1
        if is_lone or (place and not label and np.isnan(values[place - 1]).all()):
            recur = are_classes or 2 * len(set(labels)) <= len(labels)
            is_suspect = hints_at_summary(label) or (is_lone and recur and len(set(row[np.isfinite(row)])) > 1)
            if _chance_of_match(row, values[:place] if place else values[1:]) <= (1 if is_suspect else _UNLIKELY):
                return place
    return last if last >= FEW_ROWS and not labels[last].strip() and _ends_with_bare_means(values) else None


def _ends_with_bare_means(values: Doubles) -> bool:
    """Whether the last row sums up the others to many digits, and not because a wave ends on its axis.

    A wave's axis is also its median, or the level that it has come to rest on. Means that filled gaps recur too.
    """
    row, above = values[-1], values[:-1]
    with np.errstate(all="ignore"):
        if not _chance_of_match(row, above) <= _UNLIKELY_WITHOUT_LABEL:
            return False
        spread = np.nanmax(np.abs(above - row))
        is_at_level = (np.abs(np.r_[above, [np.median(above, axis=0)]] - row) <= 1e-6 * spread).all(axis=1).any()
        return not is_at_level and not (np.abs(above[-1] - row) <= 0.01 * spread).all()


def _chance_of_match(row: Doubles, others: Doubles) -> float:
    """Roughly how often a sample would be this near to the others' sums, or to their means. Infinite if it is not."""
    row, others = row[is_known := np.isfinite(row)], others[:, is_known]
    with np.errstate(all="ignore"):
        totals, moves = np.nansum(others, axis=0), np.abs(np.diff(others, axis=0))
        steps = np.nansum(moves, axis=0) / np.maximum(np.isfinite(moves).sum(axis=0), 1)
        if not steps.any():
            return np.inf
        # Few digits may have been saved.
        units = 10.0 ** -sum(np.round(row, digits) != row for digits in range(12))
        margins = np.maximum(0.02 * steps, np.minimum(units, 0.02 * steps.mean()))
        means = [totals / np.isfinite(others).sum(axis=0)] * (len(others) > 2)  # A third row may lie midway.
        for summary in totals, *means:
            if ((errors := np.abs(row - summary)) <= margins).all():
                return float(np.minimum(np.maximum(2 * errors, units) / steps, 1).prod())
    return np.inf


def refuse_summary(blocks: Iterable[tuple[Chunk, Any]], *, labels_lead: bool) -> Iterator[Chunk]:
    """The chunks of a table with no times for a summary to break. Each comes with Arrow's column of text, or None."""
    rows, held, (total, largest, last) = 0, list[tuple[Doubles, Any]](), np.zeros((3, 2))
    for chunk, texts in blocks:
        rows += len(chunk.values)
        if rows <= _MOST_ROWS_HELD:
            held.append((chunk.values[:, :_MOST_COLUMNS_HELD].astype(np.float64), texts))
        if rows <= _SHEET_ROWS:
            outer = np.nan_to_num([chunk.values[:, 0], chunk.values[:, -1]], posinf=0, neginf=0).astype(np.float64)
            above, last = np.c_[last, outer[:, :-1]], outer[:, -1]
            with np.errstate(all="ignore"):
                total, largest = total + above.sum(axis=1), np.maximum(largest, np.abs(above).max(axis=1))
        yield chunk
    remedy = ". Remove that row, or pass ", Option("time", False), " if it is a sample."
    # A sum that dwarfs the values above needs no label. Small whole numbers often add up by chance.
    least = np.where(last % 1, 1, 2) if labels_lead else CONVINCING_ROWS
    if rows <= _SHEET_ROWS and len(sums := last[(np.abs(last) / least > largest) & np.isclose(total, last, 1e-4, 0)]):
        raise Unclear(f"ends with {sums[-1]:g}, which is the sum of the values above it", *remedy)
    if not 0 < rows <= _MOST_ROWS_HELD:
        return
    labels = [label for values, texts in held for label in ([""] * len(values) if texts is None else to_words(texts))]
    row = find_summary(np.concatenate([values for values, _ in held]), labels, are_classes=False)
    if row is None and labels_lead:
        row = _find_afterword(labels)
    if row is not None:
        name = repr(labels[row][:40]) if labels[row] else f"at sample {row:,}"
        raise Unclear(f"has a row {name} that looks like a summary of the others", *remedy)


def _find_afterword(labels: Sequence[str]) -> int | None:
    """Where all rows have one label or none, a few at the end with their own are summaries, of whatever kind."""
    first = next((at for at, label in enumerate(labels) if label and label != labels[0]), 0)
    is_last = len(labels) - first <= _MOST_SUMMARIES and first >= (FEW_ROWS if labels[0] else 3)
    return first if is_last and labels.count(labels[first]) == 1 and not is_number(labels[first]) else None

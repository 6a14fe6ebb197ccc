"""A spreadsheet's rows of totals or means, which would pass for samples or for classes of one."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...inputs.arrays import Doubles
from ...inputs.errors import Option
from ...inputs.sources import Chunk
from ..options import is_number
from ..reader import Unclear
from .roles import CONVINCING_ROWS

_SHEET_ROWS = 1 << 20
_MOST_SUMMARIES = 4
_SUMMARY_HINT = re.compile(r"\b(totals?|sum|mean|average|avg)\b", re.IGNORECASE)
_UNLIKELY = 1e-4


def find_summary(values: Doubles, labels: Sequence[str], *, are_classes: bool) -> int | None:
    """The first row, or one of the last, if its label is a word that no other row has and it sums up the others.

    The label's word and the other labels decide how unlikely the match must be. Classes are expected to recur. Other
    labels may all be one, or blank, and then a different one at the end is a summary of whatever kind.
    """
    last = len(values) - 1
    for place in (0, *range(last, max(last - _MOST_SUMMARIES, 1), -1)):
        label, others = labels[place].strip(), slice(place) if place else slice(1, None)
        if last < 2 or is_number(label) or labels.count(labels[place]) > 1:
            continue
        distinct, row = set(labels[others]), values[place]
        if not are_classes and len(distinct) == 1 and label and place >= (8 if labels[0] else 3):
            return place
        stands_out = (are_classes or 2 * len(distinct) <= len(labels)) and len(set(row[np.isfinite(row)])) > 1
        is_hinted = not are_classes and _SUMMARY_HINT.search(label)
        if _chance_of_match(row, values[others]) <= (1 if stands_out or is_hinted else _UNLIKELY):
            return place
    return None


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


def ask_about_summary(cause: str) -> Unclear:
    return Unclear(f"{cause}. Remove that row, or pass ", Option("time", False), " if it is a sample.")


def refuse_sum(chunks: Iterable[Chunk], *, labelled: bool) -> Iterator[Chunk]:
    """A last row of sums needs no label to show it, as it dwarfs the values above. Nor need those be kept."""
    rows, total, largest, last = 0, np.zeros(2), np.zeros(2), np.zeros(2)
    for chunk in chunks:
        if (rows := rows + len(chunk.values)) <= _SHEET_ROWS:
            outer = np.nan_to_num([chunk.values[:, 0], chunk.values[:, -1]], posinf=0, neginf=0).astype(np.float64)
            above, last = np.c_[last, outer[:, :-1]], outer[:, -1]
            with np.errstate(all="ignore"):
                total, largest = total + above.sum(axis=1), np.maximum(largest, np.abs(above).max(axis=1))
        yield chunk
    # Small whole numbers often add up by chance. Where rows have labels, as a sum's does, less evidence will do.
    least = np.where(last % 1, 1, 2) if labelled else CONVINCING_ROWS
    if rows <= _SHEET_ROWS and len(sums := last[(np.abs(last) / least > largest) & np.isclose(total, last, 1e-4, 0)]):
        raise ask_about_summary(f"ends with {sums[-1]:g}, which is the sum of the values above it")

"""The roles in a table whose rows are labelled cases. Cases come in any order, so how a column runs shows nothing."""

import re
from collections.abc import Sequence

from ...inputs.columns import LABEL_NAMES, names_index
from ..reader import Fault
from .column import TEXT, Column
from .roles import INDEX, LABEL, ROLE_OF_KIND, Role

_DIGIT = re.compile(r"\d")


def find_case_roles(columns: Sequence[Column]) -> dict[int, Role]:
    """The label, and any index or text. Any other column that stands apart from the samples is an error.

    The names are folded, and only the first column's cells are needed.
    """
    names, firsts = [column.name or "" for column in columns], columns[0].cells
    label = next((at for at, name in enumerate(names) if name in LABEL_NAMES), None)
    roles = {at: ROLE_OF_KIND[TEXT] for at, column in enumerate(columns) if label is not None and column.kind == TEXT}
    places = [at for at, name in enumerate(names) if (name or not at) and at != label and at not in roles]
    # Where most columns are numbered, the rest stand apart. The x of x, x.1, x.2 counts as numbered.
    stems = {name.rstrip("0123456789").rstrip(".+-_ ") for name in names if _DIGIT.search(name)}
    samples = [at for at in places if not names_index(names[at], at)]
    apart = [at for at in samples if not _DIGIT.search(names[at]) and names[at] not in stems]
    if len(samples) - len(apart) < max(len(apart), 2):
        samples, apart = between_indexes(names, places), []
    if label is None:
        has_index = 0 not in samples and len(set(firsts)) == len(firsts) > 1  # One that recurs holds the labels.
        label = apart[0] if len(apart) == 1 and (has_index or 0 in samples) else 0
        if has_index and label == 0:
            raise Fault("the first column looks like an index, so which is the label? Name it label.")
        if label == 0 and not apart and 0 in samples:
            samples = between_indexes(names, samples[1:])
    apart += [at for at in samples if at < label < samples[-1]]
    if stray := [names[at] for at in apart if at != label]:
        cause = f"the column {stray[0][:40]!r} seems to be neither the label nor a sample. Delete it, or name it id to "
        raise Fault(cause, "skip it. If it is a sample, number it and put it with the others.")
    roles |= dict.fromkeys(set(places) - set(samples), Role(INDEX, "its name says so"))
    return roles | {label: Role(LABEL, "its name or its place says so")}


def between_indexes(names: Sequence[str], places: list[int]) -> list[int]:
    """These columns without an index at either end. Among samples, as between thumb and middle, it is a sample."""
    inner = [at for at, place in enumerate(places) if not names_index(names[place], place)]
    return places[inner[0] : inner[-1] + 1] if inner else []

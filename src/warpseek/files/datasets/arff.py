"""Weka's ARFF as the archives use it: numeric attributes, or one relational attribute with a row for each channel.

SciPy's reader is not used because it does not say in which line a fault lies.
"""

import re
from typing import NamedTuple

import numpy as np

from ...inputs.columns import LABEL_NAMES, names_index
from ..table.labels import between_indexes
from .rows import Dataset, Lines, fault, parse_labels, parse_rows

_QUOTED = re.compile(r"""'(?:[^'\\]+|\\.)*+'|"(?:[^"\\]+|\\.)*+\"""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED.pattern}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED.pattern}|[^,]*)\s*(?=,|$)")
_NUMERIC = ("numeric", "real", "integer")


class _Attribute(NamedTuple):
    line: int
    name: str
    kind: str
    classes: list[str]


def read_arff(head: Lines, body: Lines) -> Dataset:
    attributes = [_read_attribute(line, text) for line, text in head.items() if text.lower().startswith("@attribute")]
    label = _find_label(attributes) if len(attributes) > 1 else None
    others = [place for place, each in enumerate(attributes) if each is not label]
    series = [attributes[place] for place in between_indexes([each.name for each in attributes], others)]
    is_relational = bool(series) and series[0].kind == "relational"
    if label is None or not (samples := series[is_relational:]):
        raise fault(max(head), "the file must declare attributes for a series and for its label.")
    if odd := [each for each in samples if each.kind not in _NUMERIC]:
        raise fault(odd[0].line, "this attribute is not numeric, and only the label may be otherwise.")
    # A relational attribute takes one cell, for all those declared inside it.
    columns = [each for each in attributes if not (is_relational and samples[0].line <= each.line <= samples[-1].line)]
    first, last, label_column = columns.index(series[0]), columns.index(series[is_relational - 1]), columns.index(label)

    rows, labels, lines, width = [], [], list(body), 0
    for line, text in body.items():
        if text.lstrip().startswith("{"):
            raise fault(line, "this row is sparse ARFF. Save the file with every value written out.")
        if len(cells := _split(text)) != len(columns):
            raise fault(line, f"this row has {len(cells)} values, but the file declares {len(columns)} attributes.")
        labels.append(cells[label_column])
        cells = cells[first : min(label_column, last + 1)] + cells[max(first, label_column + 1) : last + 1]
        texts = cells[0].split("\\n") if is_relational else [",".join(cells)]
        if len(texts) != (width := width or len(texts)):
            raise fault(line, f"this case has {len(texts)} channels, but the first has {width}.")
        rows += texts
    values, lengths = parse_rows(rows, lines)
    for case, channel in np.argwhere(lengths != len(samples)):
        found = lengths[case, channel]
        raise fault(lines[case], f"a channel of this case has {found} values, but the file declares {len(samples)}.")
    return Dataset(lines, values, lengths, parse_labels(labels, lines, label.classes))


def _split(text: str) -> list[str]:
    if "'" not in text and '"' not in text:
        return text.split(",")
    cells = _CELL.findall(text)
    return [re.sub(r"""\\(['"\\])""", r"\1", cell[1:-1]) if _QUOTED.fullmatch(cell) else cell for cell in cells]


def _read_attribute(line: int, text: str) -> _Attribute:
    if (parts := _ATTRIBUTE.fullmatch(text)) is None:
        raise fault(line, "an @attribute needs a name and a type.")
    name, kind = parts[1].strip("'\"").lower(), parts[2]
    classes = [each.strip() for each in _split(kind[1:].rpartition("}")[0])] if kind[0] == "{" else []
    return _Attribute(line, name, kind.split()[0].lower(), classes)


def _find_label(attributes: list[_Attribute]) -> _Attribute:
    """The last attribute, unless that is numeric and the first is not, or another is named as a label."""
    first, last = attributes[0], attributes[-1]
    ends_in_index = names_index(last.name, len(attributes) - 1)
    if last.kind not in _NUMERIC and not ends_in_index:
        return last
    if named := [each for each in attributes if each.name in LABEL_NAMES]:
        return named[-1]
    if ends_in_index and attributes[-2].kind not in _NUMERIC:
        return attributes[-2]
    return first if first.kind not in (*_NUMERIC, "relational") and last.kind in _NUMERIC else last

"""Weka's ARFF as the archives use it: numeric attributes, or one relational attribute with a row for each channel.

SciPy's reader is not used because it does not say in which line a fault lies.
"""

import re
from typing import NamedTuple

import numpy as np

from .rows import INDEX_NAMES, LABEL_NAMES, Dataset, Line, parse_labels, parse_rows, split_at_data

_QUOTED = re.compile(r"""'(?:[^'\\]+|\\.)*+'|"(?:[^"\\]+|\\.)*+\"""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED.pattern}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED.pattern}|[^,]*)\s*(?=,|$)")
_NUMERIC = ("numeric", "real", "integer")


class _Attribute(NamedTuple):
    line: Line
    name: str
    kind: str
    classes: list[str]


def read_arff(lines: list[Line]) -> Dataset:
    head, body = split_at_data(lines)
    attributes = [_read_attribute(line) for line in head if line.text.lower().startswith("@attribute")]
    label = _find_label(attributes) if len(attributes) > 1 else None
    # An index stands at either end. Among the samples, as between thumb and middle, the name is a sample's.
    others = [each for each in attributes if each is not label]
    places = [place for place, each in enumerate(others) if each.name not in INDEX_NAMES]
    series = others[places[0] : places[-1] + 1] if places else []
    is_relational = bool(series) and series[0].kind == "relational"
    if label is None or not (samples := series[is_relational:]):
        raise head[-1].fault("the file must declare attributes for a series and for its label.")
    if odd := [each for each in samples if each.kind not in _NUMERIC]:
        raise odd[0].line.fault("this attribute is not numeric, and only the label may be otherwise.")
    kept, inner = {each.line for each in series}, {each.line for each in samples if is_relational}
    columns = [each for each in attributes if each.line not in inner]  # A relational attribute takes one cell.
    skipped = [place for place, each in enumerate(columns) if each.line not in kept][::-1]

    rows, labels, label_column, width = [], [], columns.index(label), 0
    for line in body:
        if line.text.lstrip().startswith("{"):
            raise line.fault("this row is sparse ARFF. Save the file with every value written out.")
        if len(cells := _split(line.text)) != len(columns):
            raise line.fault(f"this row has {len(cells)} values, but the file declares {len(columns)} attributes.")
        labels.append(cells[label_column].strip())
        for place in skipped:
            del cells[place]
        texts = cells[0].split("\\n") if is_relational else [",".join(cells)]
        if len(texts) != (width := width or len(texts)):
            raise line.fault(f"this case has {len(texts)} channels, but the first has {width}.")
        rows += texts
    values, lengths = parse_rows(rows, body)
    for case, channel in np.argwhere(lengths != len(samples)):
        found = lengths[case, channel]
        raise body[case].fault(f"a channel of this case has {found} values, but the file declares {len(samples)}.")
    return Dataset(body, values, lengths, parse_labels(labels, body, label.classes))


def _split(text: str) -> list[str]:
    if "'" not in text and '"' not in text:
        return text.split(",")
    cells = _CELL.findall(text)
    return [re.sub(r"""\\(['"\\])""", r"\1", cell[1:-1]) if _QUOTED.fullmatch(cell) else cell for cell in cells]


def _read_attribute(line: Line) -> _Attribute:
    if (parts := _ATTRIBUTE.fullmatch(line.text)) is None:
        raise line.fault("an @attribute needs a name and a type.")
    name, kind = parts[1].strip("'\"").lower(), parts[2]
    classes = [each.strip() for each in _split(kind[1:].rpartition("}")[0])] if kind[0] == "{" else []
    return _Attribute(line, name, kind.split()[0].lower(), classes)


def _find_label(attributes: list[_Attribute]) -> _Attribute:
    """The last attribute, unless that is numeric and the first is not, or another is named as a label."""
    first, last = attributes[0], attributes[-1]
    if last.kind not in _NUMERIC and last.name not in INDEX_NAMES:
        return last
    if named := [each for each in attributes if each.name in LABEL_NAMES]:
        return named[-1]
    if last.name in INDEX_NAMES and attributes[-2].kind not in _NUMERIC:
        return attributes[-2]
    return first if first.kind not in (*_NUMERIC, "relational") and last.kind in _NUMERIC else last

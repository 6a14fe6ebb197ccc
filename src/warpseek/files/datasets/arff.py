"""Weka's ARFF as the archives use it: numeric attributes, or one relational attribute with a row for each channel.

SciPy's reader is not used because it does not say in which line a fault lies.
"""

import re
from typing import NamedTuple

from ...inputs.arrays import Doubles
from .cases import Dataset, Line, Malformed, class_labels, join_channels, parse_values, plain_labels, split_at_data
from .headers import INDEX_NAMES, LABEL_NAMES

_QUOTED = r"""'(?:[^'\\]+|\\.)*+'|"(?:[^"\\]+|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)\s*(?=,|$)")
_NUMERIC = ("numeric", "real", "integer")


class _Attribute(NamedTuple):
    line: int
    name: str
    kind: str
    classes: list[str] | None


class _Layout(NamedTuple):
    length: int
    relational: bool
    width: int
    """The number of cells in a row."""
    label: int
    skipped: list[int]
    """The cells that are no samples: the label, and any index."""
    classes: list[str] | None


def read_arff(lines: list[Line]) -> Dataset:
    head, body = split_at_data(lines)
    layout = _read_layout(head)
    cases, labels = [], []
    for number, text in body:
        if text.startswith("{"):
            raise Malformed(number, "this row is sparse ARFF. Save the file with every value written out.")
        cells = _split(text)
        if len(cells) != layout.width:
            raise Malformed(
                number, f"this row has {len(cells)} values, but the file declares {layout.width} attributes."
            )
        labels.append(Line(number, cells[layout.label].strip()))
        for place in reversed(layout.skipped):
            del cells[place]
        rows = [row.split(",") for row in cells[0].split("\\n")] if layout.relational else [cells]
        cases.append((number, _read_case(rows, layout.length, number)))
    return Dataset(cases, plain_labels(labels) if layout.classes is None else class_labels(labels, layout.classes))


def _read_case(rows: list[list[str]], length: int, line: int) -> Doubles:
    for row in rows:
        if len(row) != length:
            raise Malformed(line, f"a channel of this case has {len(row)} values, but the file declares {length}.")
    return join_channels([parse_values(row, line) for row in rows])


def _split(text: str) -> list[str]:
    if "'" not in text and '"' not in text:
        return text.split(",")
    quoted = re.compile(_QUOTED).fullmatch
    return [re.sub(r"""\\(['"\\])""", r"\1", cell[1:-1]) if quoted(cell) else cell for cell in _CELL.findall(text)]


def _read_attributes(head: list[Line]) -> list[_Attribute]:
    attributes = []
    for number, text in head:
        if text.lower().startswith("@attribute"):
            if (attribute := _ATTRIBUTE.fullmatch(text)) is None:
                raise Malformed(number, "an @attribute needs a name and a type.")
            name, kind = attribute[1].strip("'\"").lower(), attribute[2]
            classes = [each.strip() for each in _split(kind[1:].rpartition("}")[0])] if kind[0] == "{" else None
            attributes.append(_Attribute(number, name, kind.split()[0].lower(), classes))
    if len(attributes) < 2:
        raise Malformed(head[-1].number, "the file must declare attributes for a series and for its label.")
    return attributes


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


def _without_indexes(attributes: list[_Attribute]) -> list[_Attribute]:
    """An index stands at either end. Among the samples, as between thumb and middle, the name is a sample's."""
    places = [place for place, each in enumerate(attributes) if each.name not in INDEX_NAMES]
    return attributes[places[0] : places[-1] + 1] if places else []


def _read_layout(head: list[Line]) -> _Layout:
    attributes = _read_attributes(head)
    label = _find_label(attributes)
    series = _without_indexes([each for each in attributes if each is not label])
    relational = bool(series) and series[0].kind == "relational"
    samples = series[relational:]
    if not samples:
        raise Malformed(head[-1].number, "the file must declare attributes for a series and for its label.")
    for each in samples:
        if each.kind not in _NUMERIC:
            raise Malformed(each.line, "this attribute is not numeric, and only the label may be otherwise.")
    kept, inner = {each.line for each in series}, {each.line for each in samples if relational}
    cells = [each for each in attributes if each.line not in inner]
    skipped = [place for place, each in enumerate(cells) if each.line not in kept]
    return _Layout(len(samples), relational, len(cells), cells.index(label), skipped, label.classes)

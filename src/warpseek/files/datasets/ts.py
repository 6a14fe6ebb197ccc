"""The `.ts` format: declarations, then a case a line, with colons between its channels and before its label."""

import re

from .rows import Dataset, Lines, fault, parse_labels, parse_rows

_COLON_BETWEEN_STAMPED = re.compile(r"(?<=\))\s*:")
_STAMPED_VALUE = re.compile(r"\s*\(([^(),]*),([^(),]*)\)\s*(?:,|$)")
_FLAGS = ("classlabel", "targetlabel", "timestamps", "univariate", "equallength")
_COUNTS = ("dimensions", "serieslength")


def read_ts(head: Lines, body: Lines) -> Dataset:
    declared, classes = _read_declarations(head)
    classified, stamped, equal = (declared.get(name) for name in ("classlabel", "timestamps", "equallength"))
    labelled = classified or declared.get("targetlabel")
    width = 1 if declared.get("univariate") else declared.get("dimensions")
    counted_by = "the file declares" if width else "the first has"

    rows, labels, lines = [], [], list(body)
    for line, case in body.items():
        text, colon, label = case.rpartition(":") if labelled else (case, ":", "")
        if not colon:
            raise fault(line, "this case has no colon and label at its end. Is the file cut short?")
        texts = [_unstamped(each, line) for each in _COLON_BETWEEN_STAMPED.split(text)] if stamped else text.split(":")
        if len(texts) != (width := width or len(texts)):
            raise fault(line, f"this case has {len(texts)} channels, but {counted_by} {width}.")
        rows += texts
        labels.append(label)
    values, lengths = parse_rows(rows, lines)
    if equal and (length := declared.get("serieslength")) is not None:
        longest = lengths.max(axis=1)
        if longest[odd := int((longest != length).argmax())] != length:
            raise fault(lines[odd], f"this case has {longest[odd]} samples, but the file declares {length}.")

    y = parse_labels(labels, lines, classes) if classified else parse_rows(labels, lines, ":")[0] if labelled else None
    first = _COLON_BETWEEN_STAMPED.split(body[lines[0]])[0] if stamped else ""
    return Dataset(lines, values, lengths, y, not equal, [stamp.strip() for stamp, _ in _STAMPED_VALUE.findall(first)])


def _read_declarations(head: Lines) -> tuple[dict[str, int], list[str]]:
    """The flags and counts by their names, and the classes."""
    declared, classes = dict[str, int](), list[str]()
    for line, text in head.items():
        key, *words = text.split()
        if (name := key[1:].lower()) in _FLAGS + _COUNTS and words:
            word = words[0].lower()
            if not (word in ("true", "false") if name in _FLAGS else word.isdecimal()):
                rule = "true or false" if name in _FLAGS else "a whole number"
                raise fault(line, f"@{name} must be {rule}, but is {word[:40]!r}.")
            declared[name] = word == "true" if name in _FLAGS else int(word)
            classes = words[1:] if name == "classlabel" else classes
    if "classlabel" not in declared and "targetlabel" not in declared:
        raise fault(max(head), "no @classLabel line says whether the cases end in a label.")
    return declared, classes


def _unstamped(channel: str, line: int) -> str:
    if _STAMPED_VALUE.sub("", channel):
        raise fault(line, "the file declares time stamps, but this case is not all (time,value) pairs.")
    return ",".join(value for _, value in _STAMPED_VALUE.findall(channel))

"""The `.ts` format: declarations, then a case a line, with colons between its channels and before its label."""

import re

from .rows import Dataset, Line, parse_labels, parse_rows, split_at_data

_COLON_BETWEEN_STAMPED = re.compile(r"(?<=\))\s*:")
_STAMPED_VALUE = re.compile(r"\s*\(([^(),]*),([^(),]*)\)\s*(?:,|$)")


class _Declarations:
    def __init__(self, lines: list[Line]) -> None:
        self._lines = {line.text.split()[0][1:].lower(): line for line in lines}

    def words(self, name: str) -> list[str]:
        return self._lines[name].text.split()[1:] if name in self._lines else []

    def is_true(self, name: str) -> bool:
        word = self.words(name)[0].lower() if self.words(name) else "false"
        if word not in ("true", "false"):
            raise self._lines[name].fault(f"@{name} must be true or false, but is {word[:40]!r}.")
        return word == "true"

    def count(self, name: str) -> int | None:
        words = self.words(name)
        if words and not words[0].isdecimal():
            raise self._lines[name].fault(f"@{name} must be a whole number, but is {words[0][:40]!r}.")
        return int(words[0]) if words else None


def read_ts(lines: list[Line]) -> Dataset:
    head, body = split_at_data(lines)
    declared = _Declarations(head)
    classified, stamped = declared.is_true("classlabel"), declared.is_true("timestamps")
    labelled = classified or declared.is_true("targetlabel")
    if not labelled and not declared.words("classlabel") and not declared.words("targetlabel"):
        raise lines[len(head)].fault("no @classLabel line says whether the cases end in a label.")
    width = 1 if declared.is_true("univariate") else declared.count("dimensions")
    counted_by, equal = "the file declares" if width else "the first has", declared.is_true("equallength")

    rows, labels = [], []
    for line in body:
        text, colon, label = line.text.rpartition(":") if labelled else (line.text, ":", "")
        if not colon:
            raise line.fault("this case has no colon and label at its end. Is the file cut short?")
        texts = [_unstamped(each, line) for each in _COLON_BETWEEN_STAMPED.split(text)] if stamped else text.split(":")
        if len(texts) != (width := width or len(texts)):
            raise line.fault(f"this case has {len(texts)} channels, but {counted_by} {width}.")
        rows += texts
        labels.append(label.strip())
    values, lengths = parse_rows(rows, body)
    if equal and (length := declared.count("serieslength")) is not None:
        longest = lengths.max(axis=1)
        if longest[odd := int((longest != length).argmax())] != length:
            raise body[odd].fault(f"this case has {longest[odd]} samples, but the file declares {length}.")

    y = parse_labels(labels, body, declared.words("classlabel")[1:]) if classified else None
    if labelled and not classified:
        y = parse_rows(labels, body, delimiter=":")[0]
    first = _COLON_BETWEEN_STAMPED.split(body[0].text)[0] if stamped else ""
    return Dataset(body, values, lengths, y, not equal, [stamp.strip() for stamp, _ in _STAMPED_VALUE.findall(first)])


def _unstamped(channel: str, line: Line) -> str:
    if _STAMPED_VALUE.sub("", channel):
        raise line.fault("the file declares time stamps, but this case is not all (time,value) pairs.")
    return ",".join(value for _, value in _STAMPED_VALUE.findall(channel))

"""Writing labelled places in a recording, in the formats that its users' tools read."""

import io
import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from ..inputs.arrays import Doubles, Integers
from ..inputs.extras import import_extra
from ..inputs.names import printable
from .formats import is_known_suffix
from .output import AnyPath, check_output

Format = Literal["csv", "edf", "audacity", "wfdb"]

OWN_ANNOTATOR = ".wsk"

_FORMATS: dict[str, Format] = {".csv": "csv", ".edf": "edf", ".txt": "audacity"}
_NOT_ANNOTATORS = (".dat", ".gz", ".png", ".svg", ".pdf", ".jpg", ".html", ".xml")
_EQUIPMENT = "warpseek"
_EDF_RECORDING_FIELD = slice(88, 168)
_OWN_CSV_HEADER = re.compile(rb"(source,)?start,stop,(time,)?label,score,")
_WFDB_SYMBOLS = frozenset("NLRaVFJASEj/Q~|sT*D=pB^t+u?![]enxf()r")
_WFDB_COMMENT, _LONGEST_WFDB_NOTE = '"', 255


def check_annotations(path: AnyPath, inputs: Iterable[AnyPath], labels: Sequence[str]) -> Format:
    """The format that a name asks for. Refuses to replace an input, or annotations that are not from warpseek."""
    target, inputs = Path(path), list(inputs)
    suffix = target.suffix.lower()
    check_output(path, inputs)
    format = _FORMATS.get(suffix, "wfdb")
    is_annotator = suffix[1:].isalnum() and suffix not in _NOT_ANNOTATORS and not is_known_suffix(suffix)
    if format == "wfdb" and not (is_annotator or suffix == ".atr"):
        raise ValueError(
            f"{path} names no format for annotations. End it in .csv, in .edf for EDF+, in .txt for Audacity, or in "
            f"a WFDB annotator's name such as {OWN_ANNOTATOR}."
        )
    if target.is_file() and target.stat().st_size and not _may_replace(target, format, inputs):
        other = f"{target.stem}{OWN_ANNOTATOR}" if format == "wfdb" else f"{target.stem}-events{target.suffix}"
        raise ValueError(
            f"{path} exists, and may hold a recording or its own annotations. Choose another name, such as {other}, "
            "or delete it first."
        )
    if format in ("edf", "wfdb"):
        import_extra("edfio" if format == "edf" else "wfdb", format, f"Writing {path}")
    for note in map(printable, labels if format == "wfdb" else ()):
        if not note.isascii() or len(note) > _LONGEST_WFDB_NOTE:
            raise ValueError(
                f"A WFDB annotation holds up to {_LONGEST_WFDB_NOTE} ASCII characters, which the label {note!r} does "
                "not fit. Rename it, or write CSV."
            )
    return format


def _may_replace(path: Path, format: Format, inputs: Iterable[AnyPath]) -> bool:
    with path.open("rb") as file:
        head = file.read(_EDF_RECORDING_FIELD.stop)
    if format == "wfdb":
        return path.suffix.lower() == OWN_ANNOTATOR
    if format == "edf":
        return _EQUIPMENT.encode() in head[_EDF_RECORDING_FIELD].split()
    is_namesake = any(path.stem.casefold() == Path(each).stem.casefold() for each in inputs)
    return not is_namesake or bool(_OWN_CSV_HEADER.match(head))


def as_wfdb(samples: Integers, labels: Sequence[str], rate: float | None) -> bytes:
    """A label that is one of WFDB's own symbols, such as V, is written as that. Any other is a comment's text."""
    wfdb, order = import_extra("wfdb", "wfdb", "Writing WFDB annotations"), samples.argsort(kind="stable")
    ordered = [printable(labels[row]) for row in order]
    annotation = wfdb.Annotation(
        "events",
        OWN_ANNOTATOR[1:],
        # A comment at sample 0 would be read as a definition for the file, and dropped.
        sample=np.maximum(samples[order], [label not in _WFDB_SYMBOLS for label in ordered]).astype(np.int64),
        symbol=[label if label in _WFDB_SYMBOLS else _WFDB_COMMENT for label in ordered],
        aux_note=["" if label in _WFDB_SYMBOLS else label for label in ordered],
        fs=rate,
    )
    with tempfile.TemporaryDirectory() as folder:  # The library writes only to a name, and not all at once.
        wfdb.write_annotations(draft := Path(folder, f"events{OWN_ANNOTATOR}"), annotation)
        return draft.read_bytes()


def as_edf(onsets: Doubles, durations: Doubles, labels: Sequence[str]) -> bytes:
    """An EDF+ file of annotations alone. Times are seconds from the recording's start, and a point lasts 0."""
    edfio = import_extra("edfio", "edf", "Writing EDF+ annotations")
    rows = zip(onsets.round(9).tolist(), durations.round(9).tolist(), map(printable, labels), strict=True)
    annotations = (edfio.EdfAnnotation(onset, duration or None, text) for onset, duration, text in rows)
    file = io.BytesIO()
    # An iterator, since the library refuses an empty list, and finding nothing is a result too.
    edfio.Edf([], recording=edfio.Recording(equipment_code=_EQUIPMENT), annotations=annotations).write(file)
    return file.getvalue()


def as_audacity(onsets: Doubles, durations: Doubles, labels: Sequence[str]) -> bytes:
    rows = zip(onsets.tolist(), (onsets + durations).tolist(), map(printable, labels), strict=True)
    return "".join(f"{start:.6f}\t{end:.6f}\t{label}\n" for start, end, label in rows).encode()

"""WFDB records, as PhysioNet publishes them."""

import re
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ...inputs.extras import import_extra
from ...inputs.sources import Chunk
from ..options import Options
from ..reader import Fault, Reader, shared_rate

_PACKINGS = {"8": (1, 1), "80": (1, 1), "16": (1, 2), "61": (1, 2), "160": (1, 2), "24": (1, 3), "32": (1, 4)}
_PACKINGS |= {"212": (2, 3), "310": (3, 4), "311": (3, 4)}
"""For each uncompressed format, so many samples take so many bytes."""


def _wfdb() -> ModuleType:
    return import_extra("wfdb", "wfdb", "Reading a WFDB record")


def _read_header(path: Path) -> Any:
    """A signal's line may stop after any field, so only its line break shows that a gain of 20 was not 200.

    The ninth field is the signal's name. A line that reaches it has all that the values depend on.
    """
    header, last = _wfdb().read_header(path), re.split(rb"[\r\n]", path.read_bytes())[-1].split()
    if getattr(header, "signals", None) and 0 < len(last) < 9 and not last[0].startswith(b"#"):
        raise Fault(
            f"may be truncated: the last line of {path.name!r} has no signal name and no line break. "
            "If that line is whole, end it with a line break."
        )
    return header


def _require_whole_frames(file: Path, signals: Sequence[Any], frames: int) -> None:
    """Where no length is stated, a cut shows only by bytes beyond the last frame that every signal file has."""
    held = [signal for signal in signals if signal.file_name == file.name]
    if packing := _PACKINGS.get(held[0].format):
        samples = (frames + max(signal.skew or 0 for signal in held)) * sum(signal.samples_per_frame for signal in held)
        if file.stat().st_size - (held[0].byte_offset or 0) > -(-samples // packing[0]) * packing[1]:
            raise Fault(f"is truncated: {file.name!r} ends in the middle of a frame, or after another signal file.")


class WfdbReader(Reader):
    """Values in physical units. A channel may have several samples in each of the record's frames."""

    seekable = True
    names: tuple[str, ...]

    def __init__(self, path: Path, options: Options) -> None:
        self.header = path.with_suffix(".hea")
        if "::" in str(self.header):  # The library would take it for a chain of addresses.
            raise Fault("has '::' in its path, which the WFDB library cannot open. Rename it.")
        header = _read_header(self.header)
        if not header.n_signals:
            raise Fault("holds no signal, only a header.")
        self.paths = (self.header, *self._files(header))
        self.start_time = header.base_time
        for issue in _wfdb().check_record(self.header):
            if issue.code == "missing_signal":
                raise Fault(f"needs the file {issue.path.name!r} beside it, which is missing.")
            if issue.code not in ("symlink", "record_name"):  # A renamed header still names its own signal files.
                raise Fault(f"is truncated or incomplete: {issue.message}")
        if header.n_frames == 0:
            self._leave_out_length()
        if header.n_frames:  # The check passes over linked files, but a truncated one has no last frame.
            _wfdb().read_record(self.header, layout="expanded", start=header.n_frames - 1)
        first = _wfdb().read_record(self.header, layout="expanded", stop=1 if header.n_frames else None)
        self.frames = header.n_frames or first.signals.n_frames
        self.per_frame = first.signals.samples_per_frame
        self.rates = [float(first.metadata.fs) * count for count in self.per_frame]
        self.names = tuple(signal.name or f"signal {at}" for at, signal in enumerate(first.metadata.signals))
        self.width = len(self.names)
        self.states_length = bool(header.n_frames)
        for name in {signal.file_name for signal in getattr(header, "signals", ()) if not self.states_length}:
            _require_whole_frames(path.with_name(name), header.signals, self.frames)

    def _leave_out_length(self) -> None:
        """A length of 0 means that none is stated, but the library takes it literally. So it gets a mended copy."""
        folder = tempfile.mkdtemp()
        weakref.finalize(self, shutil.rmtree, folder)
        mended = re.sub(rb"(?m)^([ \t]*[^#\s]\S*\s+\S+\s+\S+).*", rb"\1", self.header.read_bytes(), count=1)
        self.header = Path(folder, self.header.name)
        self.header.write_bytes(mended)
        for file in self.paths[1:]:
            self.header.with_name(file.name).symlink_to(file)

    def _files(self, header: Any) -> list[Path]:
        folder = self.header.parent
        if hasattr(header, "signals"):
            return list(dict.fromkeys(folder / signal.file_name for signal in header.signals))
        parts = [folder / f"{segment.name}.hea" for segment in header.segments if segment.name != "~"]
        return [*parts, *(file for part in parts for file in self._files(_read_header(part)))]

    def extent(self, channels: Sequence[int]) -> tuple[int, float]:
        return self.frames * self.per_frame[channels[0]], shared_rate(self.rates, self.names, channels)

    def read(self, start: int, stop: int, channels: Sequence[int]) -> Chunk:
        count, distinct = self.per_frame[channels[0]], sorted(set(channels))
        first, last = start // count, -(-stop // count) if self.states_length else None
        record = _wfdb().read_record(self.header, layout="expanded", start=first, stop=last, channels=distinct)
        values = np.stack([record.signals.values[distinct.index(channel)] for channel in channels], axis=1)
        return Chunk(values[start - first * count : stop - first * count])

"""A file of saved progress, which only the job that began it may resume."""

import hashlib
import io
import json
import os
import time
import zipfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..files.output import check_output, write_whole
from ..inputs.errors import Option, OptionError
from ..inputs.fingerprints import checksum, stamp_files
from ..inputs.sources import Source
from ..sources.joined import JoinedSource

FORMAT, VERSION = "warpseek checkpoint", 2

Identity = dict[str, Any]
"""What a job is, as JSON: "query" and "series" are digests, and "options" has the non-default ones by name."""

_LEAST_SECONDS = 1.0
_WORK_TO_SAVING = 50
_PROBES, _PROBE_SAMPLES = 16, 1024
_ANOTHER_QUERY = "for another query or of another kind"
_LONGEST_SHOWN = 60


class Saved(NamedTuple):
    header: dict[str, Any]
    arrays: dict[str, Any]


class CheckpointFile:
    """A JSON header and some arrays, in a NumPy archive that is replaced whole at each save."""

    def __init__(self, path: str | os.PathLike[str], sources: Sequence[Source], identity: Identity) -> None:
        check_output(path, [file for source in sources for file in source.paths])
        self.path, self._sources, self._identity = Path(path), sources, identity
        self._due = 0.0

    def load(self, upgrade: Callable[[Saved], Saved] | None = None) -> Saved | None:
        """What was saved, or None for a new file. `upgrade` brings version 1 up to date."""
        if not self.path.exists() or not self.path.stat().st_size:
            return None
        saved = _read(self.path)
        if saved.header["version"] == 1:
            if upgrade is None:
                raise self.refusal(_ANOTHER_QUERY)
            saved = upgrade(saved)
        if saved.header["version"] != VERSION:
            raise ValueError(
                f"The checkpoint {self.path} has format version {saved.header['version']}, but this warpseek reads "
                f"versions up to {VERSION}. Finish the search with the release that began it, or delete the file."
            )
        self._require_identity(saved.header["identity"])
        return saved

    def _require_identity(self, stored: Identity) -> None:
        if stored["query"] != self._identity["query"]:
            raise self.refusal(_ANOTHER_QUERY)
        then, now = stored["options"], self._identity["options"]
        for name in (*then, *now):
            if name not in then:
                raise self.refusal("with other options, without ", Option(name))
            if name not in now or then[name] != now[name]:
                is_brief = len(str(then[name])) <= _LONGEST_SHOWN
                was = (Option(name, then[name]),) if is_brief else ("another ", Option(name))
                raise self.refusal("with other options: it had ", *was)
        if stored["series"] != self._identity["series"]:
            raise self.changed_series()

    def refusal(self, *how: str | Option) -> OptionError:
        return OptionError(f"The checkpoint {self.path} is from a search ", *how, ". Delete it, or name another file.")

    def changed_series(self) -> OptionError:
        names = ", ".join(source.name for source in self._sources[:3]) + ", ..." * (len(self._sources) > 3)
        return self.refusal(f"of another or a changed series than {names}")

    def is_due(self) -> bool:
        """Saves come about once a second, and less often if they would take over 2% of the time."""
        return time.monotonic() >= self._due

    def save(self, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
        began = time.monotonic()
        for source in self._sources:  # Progress that was made on a changed input is right for neither version.
            source.check_unchanged()
        text = json.dumps({"format": FORMAT, "version": VERSION, "identity": self._identity, **header})
        with write_whole(self.path) as file:
            np.savez(file, header=np.frombuffer(text.encode(), np.uint8), **arrays)
        self._due = began + max(_LEAST_SECONDS, _WORK_TO_SAVING * (time.monotonic() - began))


def _read(path: Path) -> Saved:
    content = path.read_bytes()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # Reading each member to its end checks its CRC, which NumPy's own reader may stop short of.
            members = {name.removesuffix(".npy"): archive.read(name) for name in archive.namelist()}
        arrays = {name: np.load(io.BytesIO(member), allow_pickle=False) for name, member in members.items()}
        header = json.loads(arrays.pop("header").tobytes())
        if header["format"] != FORMAT or "version" not in header:
            raise ValueError(header["format"])
    except MemoryError:
        raise
    except Exception:  # Damage to an archive's directory surfaces as almost any error.
        raise damaged(path) from None
    return Saved(header, arrays)


def damaged(path: Path) -> ValueError:
    return ValueError(f"{path} is not a warpseek checkpoint, or is damaged. Name a new file to start afresh.")


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def identify_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options as they will read back from JSON."""
    text = json.dumps(
        options, default=lambda value: value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
    )
    return dict(json.loads(text))


def identify_series(sources: Sequence[Source], fingerprints: Sequence[str | None]) -> str:
    lengths = [source.length if source.seekable else None for source in sources]
    return digest([fingerprints, lengths, [stamp_files(source.paths) for source in sources]])


def fingerprint(source: Source) -> str | None:
    """Text that changes with the samples, or None for a source that must be read again to be recognised."""
    if not source.seekable:
        return None
    if isinstance(source, JoinedSource):
        parts = [fingerprint(part) for part in source.parts]
        return None if None in parts else str(parts)
    own = source.fingerprint()
    return f"{own} {probe(source)}" if own and source.paths else own


def probe(source: Source) -> int:
    """A checksum of samples from all along a file, which catches a rewrite that kept its size and date."""
    starts = np.linspace(0, max(0, (source.length or 0) - _PROBE_SAMPLES), _PROBES, dtype=np.int64).tolist()
    return checksum(source.read(start, start + _PROBE_SAMPLES) for start in starts)

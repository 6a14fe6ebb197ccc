"""Telling whether samples, and the files that hold them, are the ones seen before."""

import os
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .names import printable
from .sources import Chunk

FileState = tuple[int, int, int]
"""A file's size, its time of last change in nanoseconds, and a checksum of a few of its bytes."""
StampedFiles = tuple[tuple[str, FileState | None], ...]

_PROBE_BYTES = 2048
_MOST_PROBED_FILES = 4  # A store may have thousands of files, and opening each would cost as much as reading it.


class InputChanged(ValueError):
    """A file is no longer what was opened."""

    @classmethod
    def naming(cls, path: str | os.PathLike[str]) -> "InputChanged":
        return cls(
            f"{printable(path)}: has changed or gone since it was opened. Open it again, "
            "or use a copy if it is still being written."
        )


class Stamp(NamedTuple):
    """Files as they were when they were opened. It holds only text and integers, so it is plain state.

    It means the same on any machine that has those files, or copies with the same times of last change.
    """

    files: StampedFiles = ()

    @classmethod
    def of(cls, paths: Iterable[str | os.PathLike[str]]) -> "Stamp":
        return cls(tuple((os.fspath(path), _state_of(path, number)) for number, path in enumerate(paths)))

    def check(self) -> None:
        """Raise InputChanged if any of the files has been written, replaced or removed."""
        for number, (path, state) in enumerate(self.files):
            if _state_of(path, number) != state:
                raise InputChanged.naming(path) from None

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Check after a read. If the read failed, a change to the file is the truer cause, and is raised instead."""
        try:
            yield
        except Exception:
            self.check()
            raise
        self.check()

    def checked(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """The chunks, each passed on only once the files are known to be unchanged."""
        with self.reading():
            for chunk in chunks:
                self.check()
                yield chunk


def _state_of(path: str | os.PathLike[str], number: int) -> FileState | None:
    """None for a pipe or a missing file. The checksum catches a rewrite within one tick of the file system's clock."""
    try:
        status, probed = os.stat(path), 0  # noqa: PTH116 (a Path would double the cost)
        if not stat.S_ISREG(status.st_mode):
            return None
        if number < _MOST_PROBED_FILES:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                for place in (status.st_size - _PROBE_BYTES, status.st_size // 2, 0):
                    file.seek(max(0, place))
                    probed = zlib.crc32(file.read(_PROBE_BYTES), probed)
                file.seek(0)  # On macOS, /dev/stdin shares its position with every other reader.
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_size, status.st_mtime_ns, probed


def checksum(chunks: Iterable[Chunk], earlier: int = 0) -> int:
    """A CRC-32 of the values and times, continued from `earlier`. It guards against mistakes, not forgery."""
    for chunk in chunks:
        earlier = zlib.crc32(np.ascontiguousarray(chunk.values, dtype="<f8").data, earlier)
        if chunk.times is not None:
            earlier = zlib.crc32(chunk.times.tobytes(), earlier)
    return earlier


def stamp_files(paths: Iterable[str | os.PathLike[str]]) -> str:
    """A digest of the files' names, sizes and times of last change, as a checkpoint stores it."""
    digest = 0
    for path in map(Path, paths):
        status = path.stat()
        digest = zlib.crc32(ascii((path.name, status.st_size, status.st_mtime_ns)).encode(), digest)
    return f"{digest:08x}"

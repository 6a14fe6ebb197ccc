"""The user's own memory maps, which other processes read from the file."""

import contextlib
import mmap
import zlib
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import migration
from ..inputs.fingerprints import InputChanged, Stamp, StampedFiles, stamp_files
from ..inputs.stored_arrays import StoredArray, owner_of
from .arrays import ArraySource

_PIECE_VALUES = 1 << 16
_PROBES, _PROBE_SAMPLES = 16, 256


def is_file_backed(view: np.memmap) -> bool:
    """Whether its file holds these very samples, as it need not for a copy or a copy-on-write map."""
    whole = owner_of(view)
    return isinstance(whole.base, mmap.mmap) and whole.mode != "c" and bool(whole.filename)


class MappedArray(ArraySource):
    """A memory map, which pickles as its place in the file.

    A read-only map is known by its file's stamp. Writing through a map need not move the file's time of last change,
    so a writable one is known by its samples: its pickle carries a checksum of each piece of them.
    """

    _stamped_files: StampedFiles = ()
    _checksums: list[int] | None = None
    _is_writable = False

    def __init__(self, array: np.memmap, name: str, channels_first: bool | None) -> None:
        whole = owner_of(array)
        self._mapping = StoredArray.behind(array, str(whole.filename), whole.offset)
        self._is_writable = whole.mode != "r"
        self._stamped_files = () if self._is_writable else Stamp.of(self.paths).files
        super().__init__(np.asarray(array), name, channels_first)

    @property
    def paths(self) -> tuple[Path, ...]:
        return (Path(self._mapping.path),) if self.is_portable() else ()

    def check_unchanged(self) -> None:
        if self.array is None:
            if not self.is_portable():
                raise InputChanged.naming(self._mapping.path)
            Stamp(self._stamped_files).check()
            return
        whole = owner_of(self.array)
        if whole.base.size() < whole.offset + whole.nbytes:  # Touching what was cut off would kill the process.
            raise InputChanged.naming(self._mapping.path)
        if self.is_portable():  # A map outlives a temporary file.
            Stamp(self._stamped_files).check()

    def part(self, start: int, stop: int) -> Any:
        if self.array is not None:
            self.check_unchanged()
            return super().part(start, stop)
        start, stop = min(start, self.length), min(max(start, stop), self.length)
        with Stamp(self._stamped_files).reading():
            values = self._read_file(start, stop) if self._checksums is None else self._read_checked(start, stop)
        return values.T if self._time_last else values

    def _read_file(self, start: int, stop: int) -> NDArray[Any]:
        stored = self._mapping.transposed() if self._time_last else self._mapping
        return stored.read(start, stop, range(self.channel_count))

    def _read_checked(self, start: int, stop: int) -> NDArray[Any]:
        step = self._piece_length()
        first, last = start // step, -(-stop // step)
        values = self._read_file(first * step, min(last * step, self.length))
        found = [_checksum(values[at : at + step]) for at in range(0, len(values), step)]
        if found != (self._checksums or [])[first:last]:
            raise InputChanged.naming(self._mapping.path)
        return values[start - first * step : stop - first * step]

    def _piece_length(self) -> int:
        return max(1, _PIECE_VALUES // self.channel_count)

    def _by_time(self) -> NDArray[Any]:
        return self.array.T if self._time_last else self.array

    def _is_replaced(self) -> bool:
        """Whether the path now leads to another file than the mapped one. Linux tells, and elsewhere probes must."""
        address, samples = owner_of(self.array).ctypes.data, self._by_time()
        with contextlib.suppress(OSError):
            for line in Path("/proc/self/maps").read_bytes().splitlines():
                low, high = (int(edge, 16) for edge in line.split(maxsplit=1)[0].split(b"-"))
                if low <= address < high and line.endswith(b" (deleted)"):
                    return True
        count = min(_PROBE_SAMPLES, self.length)
        starts = np.linspace(0, self.length - count, _PROBES, dtype=np.int64).tolist()
        return any(self._read_file(at, at + count).tobytes() != samples[at : at + count].tobytes() for at in starts)

    def __getstate__(self) -> dict[str, Any]:
        proof = {} if self.array is None else self._proof_for_readers
        state = vars(self) | proof | {"array": None, "_mapping": tuple(self._mapping)}
        return {name: value for name, value in state.items() if name != "_proof_for_readers"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _mapping=StoredArray(*migration.fields_of(state["_mapping"])))

    @cached_property
    def _proof_for_readers(self) -> dict[str, Any]:
        """What a pickle needs to tell that the file still holds these samples. A cluster pickles it for each task."""
        with contextlib.suppress(InputChanged, FileNotFoundError):
            self.check_unchanged()
            if not self._is_replaced():
                return {"_checksums": self._checksum_pieces()} if self._is_writable else {}
        return {"_stamped_files": ((self._mapping.path, (-1, 0, 0)),)}  # No file has that size, so every read fails.

    def _checksum_pieces(self) -> list[int]:
        owner_of(self.array).flush()  # Other machines see only what has reached the disk.
        step, samples = self._piece_length(), self._by_time()
        return [_checksum(samples[at : at + step]) for at in range(0, self.length, step)]

    def is_portable(self) -> bool:
        return Path(self._mapping.path).is_file()

    def fingerprint(self) -> str | None:
        if not self.is_portable():
            return None
        if self._is_writable or (self.array is not None and self._is_replaced()):
            return super().fingerprint()
        return f"{stamp_files(self.paths)} {self._mapping[1:]}"


def _checksum(values: NDArray[Any]) -> int:
    return zlib.crc32(np.ascontiguousarray(values).data)

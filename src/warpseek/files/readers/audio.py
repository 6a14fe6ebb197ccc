"""WAV and FLAC."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...inputs.extras import import_extra
from ...inputs.sources import Chunk
from ..options import Options
from ..reader import Fault, Reader
from .arrays import take

# A recorder that writes to a pipe cannot go back to fill in the size, and leaves about this much in its place.
_UNKNOWN_SIZES = (0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)


def _soundfile() -> Any:
    return import_extra("soundfile", "audio", "Reading audio")


class AudioReader(Reader):
    """Values from -1 to 1, as float32 where that holds them exactly."""

    seekable = True
    length: int

    def __init__(self, path: Path, options: Options) -> None:
        self.paths = (path,)
        info = _soundfile().info(path)
        self.length, self.width, self.rate = info.frames, info.channels, float(info.samplerate)
        self.dtype = "float64" if info.subtype in ("PCM_32", "DOUBLE") else "float32"
        # The library shortens a truncated WAV in silence, and only its log tells.
        sizes = re.search(r"^data : (\d+) \(should be (\d+)\)", info.extra_info, re.MULTILINE)
        if sizes and int(sizes[1]) > int(sizes[2]) and int(sizes[1]) not in _UNKNOWN_SIZES:
            raise Fault(f"is truncated: it promises {int(sizes[1]):,} bytes of sound, but {int(sizes[2]):,} follow.")
        if "Calculated frame count" in info.extra_info:  # RF64, the WAV of large files, words it otherwise.
            raise Fault("is truncated: it holds less sound than its header promises.")
        if not self.length:
            raise Fault("holds no samples.")
        self.read(self.length - 1, self.length, [0])  # A truncated FLAC fails here, and not late in a search.

    def read(self, start: int, stop: int, channels: Sequence[int]) -> Chunk:
        values, _ = _soundfile().read(self.paths[0], start=start, stop=stop, dtype=self.dtype, always_2d=True)
        if len(values) < stop - start:
            raise Fault(f"is truncated: it promises {self.length:,} samples, but ends sooner.")
        return Chunk(take(values, channels))

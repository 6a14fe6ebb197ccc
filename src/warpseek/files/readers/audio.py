"""WAV, FLAC, MP3, Ogg, AIFF and the other formats of libsndfile."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType

from ...inputs.extras import import_extra
from ...inputs.sources import Chunk
from ..options import Options
from ..reader import BLOCK_VALUES, Fault, Reader
from .arrays import take
from .lossy_audio import check_mp3, check_ogg

# A recorder that writes to a pipe cannot go back to fill in the size, and leaves about this much in its place.
_UNKNOWN_SIZES = (0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)
_UNKNOWN_LENGTH = 2**63 - 1
_WRONG_SIZE = re.compile(r"^ *(?:data|SSND|Data Size|Riff size|riff) *: (\d+) \(should be (\d+)\)", re.MULTILINE)


def _soundfile() -> ModuleType:
    return import_extra("soundfile", "audio", "Reading audio")


class AudioReader(Reader):
    """Values from -1 to 1, as float32 where that holds them exactly."""

    reads_concurrently = True

    def __init__(self, path: Path, options: Options) -> None:
        self.paths, info = (path,), _soundfile().info(path)
        self.width, self.rate = info.channels, float(info.samplerate)
        self.dtype = "float64" if info.subtype in ("PCM_32", "DOUBLE") else "float32"
        for promised, held in _WRONG_SIZE.findall(info.extra_info):  # Only the library's log tells of truncation.
            if int(promised) > int(held) and int(promised) not in _UNKNOWN_SIZES:
                raise Fault(f"is truncated: its header promises {int(promised):,} bytes, but {int(held):,} follow.")
        if info.format == "OGG":
            check_ogg(path)
        if info.format == "MP3" and info.frames != _UNKNOWN_LENGTH:
            check_mp3(path, info.frames)
        if not info.frames:
            unfinished = "has a header that gives the size of its sound as 0, as when a recorder is cut off. Repair it."
            raise Fault(unfinished if re.search(r"data : 0\n\*", info.extra_info) else "holds no samples.")
        # A lossy decoder gives other values after a seek than when it plays through.
        self.seekable = info.format not in ("MP3", "OGG") and info.frames != _UNKNOWN_LENGTH
        if self.seekable:
            self.length = info.frames
            self.read(info.frames - 1, info.frames, [0])  # A truncated FLAC fails here, and not late in a search.

    def read(self, start: int, stop: int, channels: Sequence[int]) -> Chunk:
        values, _ = _soundfile().read(self.paths[0], start=start, stop=stop, dtype=self.dtype, always_2d=True)
        if len(values) < stop - start:
            raise Fault(f"is truncated: it promises {self.length:,} samples, but ends sooner.")
        return Chunk(take(values, channels))

    def blocks(self, channels: Sequence[int]) -> Iterator[Chunk]:
        with _soundfile().SoundFile(self.paths[0]) as file:
            file.seekable = lambda: False  # Otherwise the library seeks after each read.
            while len(values := file.read(max(1, BLOCK_VALUES // self.width), self.dtype, always_2d=True)):
                yield Chunk(take(values, channels))

"""Checks that an MP3 or Ogg file will be read whole. libsndfile gives a part of one without a word."""

import re
from pathlib import Path
from typing import BinaryIO

from ..reader import Fault

_OGG_PAGE, _LONGEST_OGG_PAGE = b"OggS\0", 27 + 255 + 255 * 255
_LAST_OGG_PAGE = 4  # A flag in the sixth byte.
_MP3_HEADER = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb][\x10-\xef].", re.DOTALL)  # Layer III, at a listed bit rate.
_MP3_COUNT = re.compile(rb"(?:Xing|Info)\0{3}[\x01\x03\x05\x07\x09\x0b\x0d\x0f]")  # The lowest flag announces a count.
_MPEG_1_KILOBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
_MPEG_2_KILOBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)
_MOST_TRIMMED = 2 * 4095 + 1152  # An encoder's delay and padding, and the silent frame that states them.
_IF_WANTED = "If its recorder left it so, convert it to WAV or FLAC."


def check_ogg(path: Path) -> None:
    with path.open("rb") as file:
        opening = file.read(4096)
        file.seek(max(0, path.stat().st_size - _LONGEST_OGG_PAGE))
        _, mark, rest = file.read().rpartition(_OGG_PAGE)
    page = mark + rest
    table_end = 27 + sum(page[26:27])  # The header ends with the length of a table of the sizes of the page's parts.
    end = table_end + sum(page[27:table_end])
    if mark and (end > len(page) or not page[5] & _LAST_OGG_PAGE):
        raise Fault(f"is truncated: it lacks its last page of sound. {_IF_WANTED}")
    if page[14:18] not in opening:  # The serial number of its stream. Streams that play together all begin the file.
        raise Fault("holds several recordings in a row, and only the first can be read. Convert it to WAV or FLAC.")


def check_mp3(path: Path, length: int) -> None:
    """`length` is where the library stops: at the count in the first frame, or else at a guess from its bit rate."""
    with path.open("rb") as file:
        held, is_stated, ends_in_frame = _count_samples(file, path.stat().st_size)
    if ends_in_frame:
        raise Fault(f"is truncated: it ends in the middle of a frame of sound. {_IF_WANTED}")
    if is_stated and held < length:
        raise Fault(f"is truncated: it promises {length:,} samples, but ends sooner.")
    if held > length + _MOST_TRIMMED:
        cause = "several files were joined" if is_stated else "its bit rate varies and it states no length"
        raise Fault(
            f"holds {held:,} samples, but only {length:,} can be read, as when {cause}. Convert it to WAV or FLAC."
        )


def _count_samples(file: BinaryIO, size: int) -> tuple[int, bool, bool]:
    """The samples in an MP3's whole frames; whether the first states a length instead; and whether the last is cut."""

    def read(start: int, count: int) -> bytes:
        file.seek(start)
        return file.read(count)

    at, held, is_stated, in_step = 0, 0, False, False
    while head := read(at, 64):
        span, samples = _frame(head)
        if in_step and at + span > size:
            return held, is_stated, True
        # Bytes of a picture in a tag can look like a header, but hardly like two in a row.
        in_step = span > 0 and (in_step or _frame(read(at + span, 4))[1] == samples)
        if in_step:
            if not (held or is_stated) and _MP3_COUNT.search(head):
                is_stated, samples = True, 0
            at, held = at + span, held + samples
        elif head.startswith(b"ID3"):  # The tag's size is in four digits of 7 bits.
            at += 10 + sum(digit << 7 * place for place, digit in enumerate(head[9:5:-1]))
        else:
            found = _MP3_HEADER.search(read(at, 4096), 1)
            at += found.start() if found else 4093
    return held, is_stated, False


def _frame(head: bytes) -> tuple[int, int]:
    """The bytes and the samples of the frame that begins so, or zeros if none does."""
    if not _MP3_HEADER.match(head) or (rate_code := head[2] >> 2 & 3) == 3:
        return 0, 0
    halvings = {3: 0, 2: 1, 0: 2}[head[1] >> 3 & 3]  # MPEG 1, 2 and 2.5.
    samples, kilobits = (576, _MPEG_2_KILOBITS) if halvings else (1152, _MPEG_1_KILOBITS)
    rate, padding = (44100, 48000, 32000)[rate_code] >> halvings, head[2] >> 1 & 1
    return samples * 125 * kilobits[head[2] >> 4] // rate + padding, samples
